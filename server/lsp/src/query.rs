//! Requests that read one document's analysis.

use std::sync::Arc;
use std::time::Duration;

use lsp_types::{TextDocumentPositionParams, Url};
use sdfg_ide::Snapshot;
use tower_lsp::jsonrpc::{Error, Result};

use crate::buffer::Buffer;
use crate::document::{Document, Revision};
use crate::work;
use crate::workspace::Workspace;

/// How long a request that the user waits for waits for the analysis of the newest text, before it takes an earlier one.
pub const PATIENCE: Duration = Duration::from_millis(300);

/// Answers from the analysis of the text as it is now. If an edit comes first, the client is told to ask again.
pub async fn current<T: Send + 'static>(
    workspace: &Workspace,
    uri: &Url,
    answer: impl FnOnce(&Snapshot, &Buffer) -> Result<Option<T>> + Send + 'static,
) -> Result<Option<T>> {
    let Some(analysis) = workspace.with(uri, Document::analysis) else { return Ok(None) };
    let (revision, snapshot) = analysis.await.ok_or_else(Error::content_modified)?;
    work::run(move |_| answer(&snapshot, &revision.buffer)).await
}

/// Like [`current`], with the offset of a position.
pub async fn at<T: Send + 'static>(
    workspace: &Workspace,
    place: TextDocumentPositionParams,
    answer: impl FnOnce(&Snapshot, &Buffer, u32) -> Result<Option<T>> + Send + 'static,
) -> Result<Option<T>> {
    let TextDocumentPositionParams { text_document, position } = place;
    let answer = move |snapshot: &Snapshot, buffer: &Buffer| answer(snapshot, buffer, buffer.offset(position) as u32);
    current(workspace, &text_document.uri, answer).await
}

/// What is being typed, which cannot wait for a slow analysis.
pub struct Typing {
    pub revision: Arc<Revision>,
    pub snapshot: Arc<Snapshot>,
    /// The newest text, up to the cursor.
    pub before: String,
    /// The cursor, in the snapshot's text.
    pub offset: u32,
}

pub async fn while_typing<T: Send + 'static>(
    workspace: &Workspace,
    TextDocumentPositionParams { text_document, position }: TextDocumentPositionParams,
    answer: impl FnOnce(Typing) -> Option<T> + Send + 'static,
) -> Result<Option<T>> {
    let Some(revision) = workspace.with(&text_document.uri, Document::revision) else { return Ok(None) };
    let current = revision.analyzed_within(PATIENCE).await;
    let known = current.or_else(|| workspace.with(&text_document.uri, Document::readable).flatten());
    work::run(move |_| {
        let snapshot = known.unwrap_or_else(|| revision.analyze(None));
        if snapshot.source().text().trim_start().starts_with('{') {
            return Ok(None);
        }
        let (buffer, then) = (&revision.buffer, snapshot.source().text());
        let (cursor, (head, tail)) = (buffer.offset(position), buffer.common_ends(then));
        let from_end = buffer.byte_count() - cursor;
        let offset = if cursor > head && from_end <= tail { then.len() - from_end } else { cursor.min(head) };
        Ok(answer(Typing { before: buffer.text_before(cursor), offset: offset as u32, revision, snapshot }))
    })
    .await
}
