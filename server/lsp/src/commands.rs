//! `workspace/executeCommand`: on the unsaved buffer if the document is open, else on its file.

mod accesses;
mod code;
mod generate;
mod graph;
mod preview;
mod text;

use std::sync::{Arc, Mutex};
use std::task::Poll;

use lsp_types::{ExecuteCommandParams, Url};
use sdfg_ide::Snapshot;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};

use crate::buffer::{Buffer, Encoding};
use crate::document::{Document, Revision};
use crate::failure::failed;
use crate::workspace::Workspace;
use crate::{diagnostics, files, settings, work};

const CHECK: &str = "sdfg.check";
pub const GENERATE: &str = "sdfg.generate";
const TEXT: &str = "sdfg.text";
const SAVE: &str = "sdfg.save";
const PREVIEW: &str = "sdfg.preview";
const GRAPH: &str = "sdfg.graph";
const ACCESSES: &str = "sdfg.accesses";
pub const ALL: [&str; 7] = [CHECK, GENERATE, TEXT, SAVE, PREVIEW, GRAPH, ACCESSES];

/// Held while files are written, so that two commands never mix theirs.
static WRITING: Mutex<()> = Mutex::new(());

#[derive(Deserialize)]
struct Subject {
    uri: Url,
}

pub async fn execute(workspace: &Workspace, params: ExecuteCommandParams) -> Result<Option<Value>> {
    let ExecuteCommandParams { command, arguments, work_done_progress_params: progress } = params;
    let title = title(&command, &arguments);
    let mut work = std::pin::pin!(dispatch(workspace, &command, arguments));
    // The command must take its revision before progress is sent, as a later edit may be applied meanwhile.
    let begun = std::future::poll_fn(|context| Poll::Ready(work.as_mut().poll(context))).await;
    let rest = async {
        match begun {
            Poll::Ready(outcome) => outcome,
            Poll::Pending => work.await,
        }
    };
    workspace.with_progress(progress.work_done_token, title, rest).await
}

fn title(command: &str, arguments: &[Value]) -> String {
    let doing = match command {
        GENERATE | PREVIEW => "Generating code for",
        TEXT => "Making the text of",
        SAVE => "Saving",
        GRAPH => "Drawing",
        _ => "Checking",
    };
    let subject = arguments.first().and_then(|object| Subject::deserialize(object).ok());
    format!("{doing} {}", subject.map_or("a graph".into(), |subject| files::file_name(&subject.uri)))
}

async fn dispatch(workspace: &Workspace, command: &str, arguments: Vec<Value>) -> Result<Option<Value>> {
    match command {
        CHECK => check(workspace, argument(arguments, CHECK, "{uri}")?).await.map(|()| None),
        GENERATE => {
            generate::generate(workspace, argument(arguments, GENERATE, "{uri, target?, outputDir?}")?).await.map(Some)
        }
        TEXT => text::text(workspace, argument(arguments, TEXT, "{uri}")?).await.map(Some),
        SAVE => text::save(workspace, argument(arguments, SAVE, "{uri, text}")?).await.map(|()| None),
        PREVIEW => preview::preview(workspace, argument(arguments, PREVIEW, "{uri, target?}")?).await.map(Some),
        ACCESSES => accesses::accesses(workspace, argument(arguments, ACCESSES, "{uri, position}")?).await,
        GRAPH => {
            let form = "{uri, theme?, expand?, collapse?, reveal?, search?}";
            graph::graph(workspace, argument(arguments, GRAPH, form)?).await.map(Some)
        }
        _ => Err(Error::invalid_params(format!("unknown command `{command}`; the commands are {}", ALL.join(", ")))),
    }
}

/// Waits until nothing is half written, and lets nothing be begun.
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

async fn check(workspace: &Workspace, Subject { uri }: Subject) -> Result<()> {
    let open = workspace.with(&uri, Document::revision);
    workspace.publish_settings(&uri).await;
    if let Some(revision) = open {
        let checked = revision.clone();
        let found = work::run(move |_| Ok(checked.diagnostics(&checked.analyze(None)))).await?;
        workspace.publish_open(&revision, found).await;
    } else {
        let (file, encoding) = (uri.clone(), workspace.encoding());
        let found = work::run(move |_| {
            let snapshot = analyze(&file, None)?;
            Ok(diagnostics::without_buffer(snapshot.diagnostics(), &snapshot, encoding, &file))
        });
        workspace.publish_closed(uri, found.await?).await;
    }
    Ok(())
}

/// The newest revision of an open document, once its own task has analyzed it: a view asks after each edit, and must
/// not start an analysis each time.
async fn settled(workspace: &Workspace, uri: &Url) -> Option<Arc<Revision>> {
    loop {
        let (revision, analysis) = workspace.with(uri, |document| (document.revision(), document.analysis()))?;
        if analysis.await.is_some() || Arc::ptr_eq(&revision, &workspace.with(uri, Document::revision)?) {
            return Some(revision);
        }
    }
}

/// The request fails if the file cannot be read; bytes that are no text are a finding about the file.
fn analyze(uri: &Url, open: Option<&Revision>) -> Result<Arc<Snapshot>> {
    if let Some(revision) = open {
        return Ok(revision.analyze(None));
    }
    let path = files::local_path(uri)
        .ok_or_else(|| Error::invalid_params(format!("{uri} is neither open nor a local file")))?;
    let file = sdfg_toolchain::GraphFile::read(&path).map_err(failed)?;
    let checked = |text| Snapshot::configured(text, settings::of_graph(uri), None);
    Ok(Arc::new(file.text.map_or_else(|error| Snapshot::undecodable(&error), checked)))
}

/// The positions of what [`analyze`] gave.
fn buffer_of(snapshot: &Snapshot, open: Option<&Revision>, encoding: Encoding) -> Buffer {
    open.map_or_else(|| Buffer::new(snapshot.source().text(), encoding), |revision| revision.buffer.clone())
}
