//! `workspace/executeCommand`: on the unsaved buffer if the document is open, else on its file.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use lsp_types::{Diagnostic, NumberOrString, Url};
use sdfg_codegen::{Options, Target};
use sdfg_ide::Snapshot;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};

use crate::buffer::Buffer;
use crate::document::Document;
use crate::files::{file_name, local_path};
use crate::workspace::Workspace;
use crate::{diagnostics, work};

const CHECK: &str = "sdfg.check";
const GENERATE: &str = "sdfg.generate";
pub const ALL: [&str; 2] = [CHECK, GENERATE];

/// The protocol's `RequestFailed`.
const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);
/// Editors show an error's message in a small notice; its `data` holds all the errors.
const MOST_ERRORS_IN_MESSAGE: usize = 5;

/// Held while an output folder is written, so that two generations never mix their files.
static WRITING: Mutex<()> = Mutex::new(());

#[derive(Deserialize)]
struct Check {
    uri: Url,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Generate {
    uri: Url,
    target: Option<String>,
    output_dir: Option<String>,
}

pub async fn execute(workspace: &Workspace, command: &str, arguments: Vec<Value>) -> Result<Option<Value>> {
    match command {
        CHECK => check(workspace, argument(arguments, CHECK, "{uri}")?).await.map(|()| None),
        GENERATE => generate(workspace, argument(arguments, GENERATE, "{uri, target?, outputDir?}")?).await.map(Some),
        _ => Err(Error::invalid_params(format!("unknown command `{command}`; there are {}", ALL.join(" and ")))),
    }
}

/// Waits until no output folder is half written, and lets none be begun.
pub fn finish_writing() {
    std::mem::forget(WRITING.lock());
}

fn argument<T: DeserializeOwned>(arguments: Vec<Value>, command: &str, form: &str) -> Result<T> {
    let usage = format!("{command} takes one argument, the object {form}");
    let Ok([object @ Value::Object(_)]) = <[Value; 1]>::try_from(arguments) else {
        return Err(Error::invalid_params(usage));
    };
    serde_json::from_value(object).map_err(|error| Error::invalid_params(format!("{usage}: {error}")))
}

async fn check(workspace: &Workspace, Check { uri }: Check) -> Result<()> {
    if let Some(revision) = workspace.with(&uri, Document::revision) {
        let checked = revision.clone();
        let found = work::run(move |_| Ok(checked.diagnostics(&checked.analyze()))).await?;
        workspace.publish_open(&revision, found).await;
    } else {
        let (file, encoding) = (uri.clone(), workspace.encoding());
        let found = work::run(move |_| {
            Ok(match analyze_file(&file)? {
                Ok(snapshot) => {
                    let source = snapshot.source();
                    diagnostics::convert(snapshot.diagnostics(), source, &Buffer::new(source.text(), encoding), &file)
                }
                Err(undecodable) => vec![undecodable],
            })
        });
        workspace.publish_closed(uri, found.await?).await;
    }
    Ok(())
}

async fn generate(workspace: &Workspace, Generate { uri, target, output_dir }: Generate) -> Result<Value> {
    let options = Options { target: target_named(target)?, source_name: file_name(&uri), ..Options::default() };
    let folder = output_dir.map(|folder| output_folder(&uri, &folder)).transpose()?;
    let (revision, encoding) = (workspace.with(&uri, Document::revision), workspace.encoding());
    work::run(move |cancellation| {
        let snapshot = match revision {
            Some(revision) => revision.analyze(),
            None => Arc::new(analyze_file(&uri)?.map_err(|undecodable| refusal(&uri, vec![undecodable]))?),
        };
        cancellation.check()?;
        let generated = snapshot.generate(&options).map_err(|errors| {
            let source = snapshot.source();
            refusal(&uri, diagnostics::convert(&errors, source, &Buffer::new(source.text(), encoding), &uri))
        })?;
        let folder = folder.map_or_else(|| beside(&uri, Path::new(&format!("{}.generated", generated.name))), Ok)?;
        let _turn = WRITING.lock();
        cancellation.check()?;
        let files = sdfg_toolchain::write_folder(&generated, &folder).map_err(|error| failed(error.to_string()))?;
        Ok(json!({"files": files.iter().flat_map(Url::from_file_path).collect::<Vec<_>>()}))
    })
    .await
}

/// The request fails if the file cannot be read; bytes that are no text are a finding about the file.
fn analyze_file(uri: &Url) -> Result<std::result::Result<Snapshot, Diagnostic>> {
    let path =
        local_path(uri).ok_or_else(|| Error::invalid_params(format!("{uri} is neither open nor a local file")))?;
    let bytes = std::fs::read(&path).map_err(|error| failed(format!("cannot read {}: {error}", path.display())))?;
    let text = sdfg_formats::decode(&bytes).map_err(|error| diagnostics::at_start(&error.diagnostic()));
    Ok(text.map(|text| Snapshot::new(text.into())))
}

fn target_named(name: Option<String>) -> Result<Target> {
    let Some(name) = name else { return Ok(Target::default()) };
    Target::from_name(&name).ok_or_else(|| {
        let known = Target::ALL.map(Target::name).join(", ");
        Error::invalid_params(format!("unknown target `{name}`; the targets are {known}"))
    })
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
    let path = local_path(graph).and_then(|graph| Some(graph.parent()?.join(relative)));
    path.ok_or_else(|| {
        Error::invalid_params(format!("{graph} is in no folder: save it, or give an absolute `outputDir`"))
    })
}

fn failed(message: String) -> Error {
    Error { code: REQUEST_FAILED, message: message.into(), data: None }
}

fn refusal(uri: &Url, errors: Vec<Diagnostic>) -> Error {
    let name = file_name(uri);
    let count = if errors.len() == 1 { "1 error".into() } else { format!("{} errors", errors.len()) };
    let mut message = format!("nothing was generated, because of {count} in {name}:");
    for error in errors.iter().take(MOST_ERRORS_IN_MESSAGE) {
        let (start, first_line) = (error.range.start, error.message.lines().next().unwrap_or_default());
        let _ = write!(message, "\n{name}:{}:{}: {first_line}", start.line + 1, start.character + 1);
        if let Some(NumberOrString::String(code)) = &error.code {
            let _ = write!(message, " [{code}]");
        }
    }
    if errors.len() > MOST_ERRORS_IN_MESSAGE {
        let _ = write!(message, "\nand {} more", errors.len() - MOST_ERRORS_IN_MESSAGE);
    }
    Error { data: Some(json!({"diagnostics": errors})), ..failed(message) }
}
