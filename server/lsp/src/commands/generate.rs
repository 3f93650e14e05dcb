//! `sdfg.generate`.

use std::path::{Path, PathBuf};

use lsp_types::Url;
use sdfg_codegen::Options;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};

use super::failure::{Refusal, failed};
use super::{WRITING, analyze};
use crate::document::Document;
use crate::files::{file_name, graph_path, local_path};
use crate::preferences::target_named;
use crate::settings::SettingsFile;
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
    let target = target.map(|name| target_named(&name)).transpose().map_err(Error::invalid_params)?;
    let folder = output_dir.map(|folder| output_folder(&uri, &folder)).transpose()?;
    let (revision, encoding) = (workspace.with(&uri, Document::revision), workspace.encoding());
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
        let generated = snapshot.generate(&options).map_err(|errors| refusal.of_file(&snapshot, &errors))?;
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
