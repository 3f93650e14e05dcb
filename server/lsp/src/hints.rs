//! `textDocument/inlayHint`.

use lsp_types::*;
use tower_lsp::jsonrpc::Result;

use crate::workspace::Workspace;

pub async fn answer(_: &Workspace, _: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
    Ok(None)
}
