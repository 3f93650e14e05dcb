//! Hovers, also while the text is broken or its analysis still runs.

use std::sync::Arc;
use std::time::Duration;

use lsp_types::{ClientCapabilities, Hover, HoverContents, MarkupContent, MarkupKind, Position, Url};
use sdfg_ide::Snapshot;
use tower_lsp::jsonrpc::Result;

use crate::buffer::Buffer;
use crate::document::{Document, Revision};
use crate::query::PATIENCE;
use crate::work;
use crate::workspace::Workspace;

/// In a text of more bytes, a hover on what the latest edits left alone does not wait for their analysis.
const LONG_TEXT: usize = 64 << 10;
const OUTDATED: &str = "\n\n*From before your latest edits.*";

pub async fn answer(workspace: &Workspace, uri: &Url, position: Position) -> Result<Option<Hover>> {
    let Some(revision) = workspace.with(uri, Document::revision) else { return Ok(None) };
    let is_long_text =
        |snapshot: &Snapshot| snapshot.source().tree().is_some() && revision.buffer.byte_count() > LONG_TEXT;
    let waits = !workspace.with(uri, Document::readable).flatten().is_some_and(|earlier| is_long_text(&earlier));
    if !waits && let Some(hover) = within(Duration::ZERO, workspace, revision.clone(), position).await? {
        return Ok(Some(hover));
    }
    within(PATIENCE, workspace, revision, position).await
}

async fn within(
    patience: Duration,
    workspace: &Workspace,
    revision: Arc<Revision>,
    position: Position,
) -> Result<Option<Hover>> {
    let current = revision.analyzed_within(patience).await.filter(|snapshot| snapshot.graph().is_some());
    let earlier = workspace.with(&revision.uri, Document::readable).flatten();
    let takes_no_markdown = |client: &ClientCapabilities| {
        Some(!client.text_document.as_ref()?.hover.as_ref()?.content_format.as_ref()?.contains(&MarkupKind::Markdown))
    };
    let kind = if workspace.supports(takes_no_markdown) { MarkupKind::PlainText } else { MarkupKind::Markdown };
    work::run(move |_| {
        let offset = revision.buffer.offset(position);
        let markdown = match current {
            Some(snapshot) => snapshot.hover(offset as u32).map(|hover| hover.markdown),
            None => earlier.and_then(|snapshot| of_unchanged_element(&snapshot, &revision.buffer, offset)),
        };
        let contents = markdown.map(|value| HoverContents::Markup(MarkupContent { kind, value }));
        Ok(contents.map(|contents| Hover { contents, range: None }))
    })
    .await
}

/// Answers only for an element that lies before all edits since the snapshot, or after them all.
fn of_unchanged_element(earlier: &Snapshot, now: &Buffer, offset: usize) -> Option<String> {
    let then = earlier.source().text();
    let (head, tail) = now.common_ends(then);
    if head == then.len() && head == now.byte_count() {
        return Some(earlier.hover(offset as u32)?.markdown);
    }
    let (offset_then, nearest_edit) = if offset < head {
        (offset, head)
    } else {
        let from_end = Some(now.byte_count() - offset).filter(|&from_end| from_end <= tail)?;
        (then.len() - from_end, (then.len() - tail).saturating_sub(1))
    };
    let hover = earlier.hover(offset_then as u32)?;
    let is_touched = earlier.source().origins_at(nearest_edit as u32).contains(&hover.origin);
    (!is_touched).then(|| hover.markdown + OUTDATED)
}
