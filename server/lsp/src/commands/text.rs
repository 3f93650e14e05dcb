//! `sdfg.text` and `sdfg.save`: editing a JSON file as text.

use std::path::Path;
use std::sync::Arc;

use lsp_types::Url;
use sdfg_ide::{Notation, Snapshot, Style};
use sdfg_toolchain::{GraphFile, Packing, write_graph};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};

use super::{Subject, WRITING, analyze};
use crate::document::Document;
use crate::failure::{Refusal, failed};
use crate::files::{file_name, local_path};
use crate::originals::{Original, digest};
use crate::work;
use crate::workspace::Workspace;

const NOT_SAVED: &str = "nothing was saved";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Save {
    uri: Url,
    text: String,
}

pub async fn text(workspace: &Workspace, Subject { uri }: Subject) -> Result<Value> {
    let (revision, encoding) = (workspace.with(&uri, Document::revision), workspace.encoding());
    let (originals, name) = (workspace.originals.clone(), file_name(&uri));
    let printed = work::run(move |cancellation| {
        let snapshot = analyze(&uri, revision.as_deref())?;
        let source = snapshot.source();
        if source.notation() == Notation::Text {
            return Ok((source.text().to_string(), true));
        }
        let json = digest(source.text());
        let original = match revision {
            Some(_) => {
                let file = local_path(&uri).and_then(|path| GraphFile::read(&path).ok()?.text.ok());
                Original { json, file: file.as_deref().map(digest), buffer: Some(json) }
            }
            None => Original { json, file: Some(json), buffer: None },
        };
        let refusal = Refusal { outcome: "there is no text", uri: &uri, encoding };
        let text = snapshot.print(Style::Plain).text.map_err(|errors| refusal.of_file(&snapshot, &errors))?;
        cancellation.check()?;
        originals.set(&uri, original);
        Ok((text, snapshot.unread().is_empty()))
    });
    let (text, is_whole) = printed.await?;
    if !is_whole {
        workspace.warn(&format!("Parts of {name} could not be read. Its text lacks them, and cannot be saved.")).await;
    }
    Ok(json!({"text": text}))
}

pub async fn save(workspace: &Workspace, Save { uri, text }: Save) -> Result<()> {
    let path = local_path(&uri).ok_or_else(|| Error::invalid_params(format!("{uri} is no local file")))?;
    let (revision, encoding) = (workspace.with(&uri, Document::revision), workspace.encoding());
    let originals = workspace.originals.clone();
    work::run(move |cancellation| {
        // Saves take turns, so that each merges into the result of the one before.
        let _turn = WRITING.lock();
        let (name, refusal) = (file_name(&uri), Refusal { outcome: NOT_SAVED, uri: &uri, encoding });
        let original = originals
            .get(&uri)
            .ok_or_else(|| failed(format!("{NOT_SAVED}: `sdfg.text` gave no text of JSON in {name}")))?;
        let changed = || failed(format!("{NOT_SAVED}: {name} has changed since its text was made; open it again"));

        // A client may show the text in the file's own buffer.
        let is_json = |buffer: &Arc<str>| **buffer != *text && Notation::of(buffer) == Notation::Json;
        let buffer = revision.map(|revision| revision.buffer.text()).filter(is_json);
        let (file, packing) = read_if_present(&path)?;
        let base = Snapshot::new(original.json_among(&file, &buffer).ok_or_else(changed)?);
        let base = base.as_base().ok_or_else(|| refusal.of_file(&base, base.unread()))?;
        let edited = Snapshot::new(text.into());
        let merged = edited.merged_into(base, None).map_err(|errors| refusal.of("text", &edited, &errors))?;

        cancellation.check()?;
        // Merging a large graph leaves another program time to write the file.
        if read_if_present(&path)?.0 != file {
            return Err(changed());
        }
        if file.as_ref() != Some(&merged) {
            write_graph(&path, &merged, packing).map_err(failed)?;
        }
        let json = digest(&merged);
        let saved = Original { json, file: Some(json), buffer: buffer.as_deref().map(digest) };
        originals.set(&uri, saved);
        Ok(())
    })
    .await
}

/// A new buffer has no file yet.
fn read_if_present(path: &Path) -> Result<(Option<Arc<str>>, Packing)> {
    if !path.exists() {
        return Ok((None, Packing::default()));
    }
    let GraphFile { text, packing } = GraphFile::read(path).map_err(failed)?;
    Ok((Some(text.map_err(|error| failed(format!("{NOT_SAVED}: {}: {error}", path.display())))?), packing))
}
