//! `sdfg.graph`.

use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};

use crate::workspace::Workspace;

pub async fn graph(_: &Workspace, _: Value) -> Result<Value> {
    Err(Error::method_not_found())
}
