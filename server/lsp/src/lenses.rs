//! `textDocument/codeLens`.

use lsp_types::*;
use tower_lsp::jsonrpc::Result;

use crate::workspace::Workspace;

pub async fn answer(_: &Workspace, _: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
    Ok(None)
}
