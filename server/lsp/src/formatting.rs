//! `textDocument/formatting`.

use lsp_types::{TextEdit, Url};
use sdfg_ide::line_edits;
use tower_lsp::jsonrpc::Result;

use crate::work;
use crate::workspace::Workspace;

/// Text with syntax errors gets no edits, and no error either: editors ask on each save, and show those already.
pub async fn answer(workspace: &Workspace, uri: &Url) -> Result<Option<Vec<TextEdit>>> {
    let Some((revision, earlier)) = workspace.with(uri, |open| (open.revision(), open.readable())) else {
        return Ok(None);
    };
    work::run(move |_| {
        let snapshot = revision.analyze(earlier.as_deref());
        let edits = snapshot.formatted().ok().map(|formatted| line_edits(snapshot.source().text(), &formatted));
        Ok(edits.map(|edits| revision.buffer.edits(edits)))
    })
    .await
}
