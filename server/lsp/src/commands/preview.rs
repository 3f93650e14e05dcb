//! `sdfg.preview`.

use lsp_types::Url;
use sdfg_codegen::Options;
use sdfg_ide::preview::{Link, Listing};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};

use super::analyze;
use super::failure::{Refusal, failed};
use crate::buffer::Buffer;
use crate::document::Document;
use crate::files::file_name;
use crate::preferences::target_named;
use crate::settings::SettingsFile;
use crate::work;
use crate::workspace::Workspace;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preview {
    uri: Url,
    target: Option<String>,
}

pub async fn preview(workspace: &Workspace, Preview { uri, target }: Preview) -> Result<Value> {
    let target = target.map(|name| target_named(&name)).transpose().map_err(Error::invalid_params)?;
    let (revision, encoding) = (workspace.with(&uri, Document::revision), workspace.encoding());
    // A preview follows an edit, whose analysis is under way.
    if let Some(analysis) = workspace.with(&uri, Document::analysis) {
        analysis.await;
    }
    work::run(move |cancellation| {
        let refusal = Refusal { outcome: "nothing was generated", uri: &uri, encoding };
        if let Some(SettingsFile { uri, read }) = SettingsFile::of_graph(&uri) {
            let file = read.map_err(failed)?;
            if !file.diagnostics().is_empty() {
                return Err(Refusal { uri: &uri, ..refusal }.of_file(&file, file.diagnostics()));
            }
        }
        let snapshot = analyze(&uri, revision.as_deref())?;
        cancellation.check()?;
        let target = target.or(snapshot.settings().target).unwrap_or_default();
        let strict_fp = snapshot.settings().strict_fp;
        let options = Options { target, strict_fp, source_name: file_name(&uri), ..Options::default() };
        let listings = snapshot.preview(&options).map_err(|errors| refusal.of_file(&snapshot, &errors))?;
        let buffer = revision.map_or_else(|| Buffer::new(snapshot.source().text(), encoding), |it| it.buffer.clone());
        Ok(json!({"files": listings.into_iter().map(|listing| file(listing, &buffer)).collect::<Vec<_>>()}))
    })
    .await
}

fn file(Listing { name, language, text, links }: Listing, buffer: &Buffer) -> Value {
    let link =
        |Link { lines, source }| json!({"startLine": lines.start, "endLine": lines.end, "range": buffer.range(source)});
    json!({"name": name, "language": language, "text": text, "links": links.into_iter().map(link).collect::<Vec<_>>()})
}
