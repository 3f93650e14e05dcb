//! `sdfg.preview`.

use lsp_types::Url;
use sdfg_ide::Snapshot;
use sdfg_ide::preview::{Link, Listing};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;

use super::code::CodeRequest;
use super::{analyze, buffer_of, settled};
use crate::buffer::Buffer;
use crate::work;
use crate::workspace::Workspace;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preview {
    uri: Url,
    target: Option<String>,
}

pub async fn preview(workspace: &Workspace, Preview { uri, target }: Preview) -> Result<Value> {
    let encoding = workspace.encoding();
    let request = CodeRequest::new(uri.clone(), target, encoding)?;
    let revision = settled(workspace, &uri).await;
    work::run(move |cancellation| {
        let snapshot = analyze(&uri, revision.as_deref())?;
        cancellation.check()?;
        let listings = request.answer(&snapshot, Snapshot::preview)?;
        let buffer = buffer_of(&snapshot, revision.as_deref(), encoding);
        Ok(json!({"files": listings.into_iter().map(|listing| file(listing, &buffer)).collect::<Vec<_>>()}))
    })
    .await
}

fn file(Listing { name, language, text, links }: Listing, buffer: &Buffer) -> Value {
    let link =
        |Link { lines, source }| json!({"startLine": lines.start, "endLine": lines.end, "range": buffer.range(source)});
    json!({"name": name, "language": language, "text": text, "links": links.into_iter().map(link).collect::<Vec<_>>()})
}
