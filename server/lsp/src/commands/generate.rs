//! `sdfg.generate`.

use std::path::{Path, PathBuf};

use lsp_types::Url;
use sdfg_ide::Snapshot;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};

use super::code::CodeRequest;
use super::{WRITING, analyze};
use crate::document::Document;
use crate::failure::failed;
use crate::files::{graph_path, local_path};
use crate::work;
use crate::workspace::Workspace;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Generate {
    uri: Url,
    target: Option<String>,
    output_dir: Option<String>,
}

pub async fn generate(workspace: &Workspace, Generate { uri, target, output_dir }: Generate) -> Result<Value> {
    let request = CodeRequest::new(uri.clone(), target, workspace.encoding())?;
    let folder = output_dir.map(|folder| output_folder(&uri, &folder)).transpose()?;
    let revision = workspace.with(&uri, Document::revision);
    work::run(move |cancellation| {
        let snapshot = analyze(&uri, revision.as_deref())?;
        cancellation.check()?;
        let generated = request.answer(&snapshot, Snapshot::generate)?;
        let folder = folder.map_or_else(|| beside(&uri, Path::new(&format!("{}.generated", generated.name))), Ok)?;
        let _turn = WRITING.lock();
        cancellation.check()?;
        let files = sdfg_toolchain::write_folder(&generated, &folder).map_err(failed)?;
        Ok(json!({"files": files.iter().flat_map(Url::from_file_path).collect::<Vec<_>>()}))
    })
    .await
}

/// `folder` is a file URI, an absolute path, or a path from the graph's folder.
fn output_folder(graph: &Url, folder: &str) -> Result<PathBuf> {
    if Path::new(folder).is_absolute() {
        return Ok(folder.into());
    }
    let unusable = || Error::invalid_params(format!("`outputDir` must name a local folder, not `{folder}`"));
    match Url::parse(folder) {
        Ok(uri) => local_path(&uri).ok_or_else(unusable),
        Err(_) if folder.is_empty() => Err(unusable()),
        Err(_) => beside(graph, Path::new(folder)),
    }
}

fn beside(graph: &Url, relative: &Path) -> Result<PathBuf> {
    let path = graph_path(graph).and_then(|graph| Some(graph.parent()?.join(relative)));
    path.ok_or_else(|| {
        Error::invalid_params(format!("{graph} is in no folder: save it, or give an absolute `outputDir`"))
    })
}
