//! `sdfg.accesses`.

use lsp_types::{Location, Position, TextDocumentIdentifier, TextDocumentPositionParams, Url};
use sdfg_ide::Access;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;

use crate::query;
use crate::workspace::Workspace;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Accesses {
    uri: Url,
    position: Position,
}

pub async fn accesses(workspace: &Workspace, Accesses { uri, position }: Accesses) -> Result<Option<Value>> {
    let place = TextDocumentPositionParams::new(TextDocumentIdentifier::new(uri.clone()), position);
    query::at(workspace, place, move |snapshot, buffer, offset| {
        let found = snapshot.references(offset);
        let [reads, writes] = [Access::Read, Access::Write].map(|access| {
            let mentions = found.iter().filter(|mention| mention.access == access);
            mentions.map(|mention| Location::new(uri.clone(), buffer.range(mention.range))).collect::<Vec<_>>()
        });
        Ok(Some(json!({"reads": reads, "writes": writes})))
    })
    .await
}
