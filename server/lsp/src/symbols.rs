//! `workspace/symbol`: the names in the open documents, and in the text files of the workspace's folders.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use lsp_types::*;
use sdfg_ide::{Entry, Notation, outline_of};
use sdfg_toolchain::GraphFile;
use sdfg_toolchain::search::{TEXT, graph_files};
use tower_lsp::jsonrpc::Result;

use crate::buffer::{Buffer, Encoding};
use crate::files::{local_path, normalized};
use crate::structure::symbol_kind;
use crate::work::{self, Cancellation};
use crate::workspace::Workspace;

/// Editors ask again with each letter.
const MOST_MATCHES: usize = 500;

/// A file's size and the time of its last change.
type Stamp = (u64, SystemTime);
type Symbols = Arc<[SymbolInformation]>;

#[derive(Default)]
pub struct Folders {
    paths: Mutex<Vec<PathBuf>>,
    /// Of the files that the last search saw.
    known: Mutex<HashMap<PathBuf, (Stamp, Symbols)>>,
}

impl Folders {
    pub fn change(&self, added: impl IntoIterator<Item = Url>, removed: &[WorkspaceFolder]) {
        let mut paths = self.paths.lock().unwrap_or_else(PoisonError::into_inner);
        paths.retain(|path| removed.iter().all(|folder| local_path(&folder.uri).as_ref() != Some(path)));
        paths.extend(added.into_iter().filter_map(|uri| local_path(&uri)));
    }

    fn symbols(&self, encoding: Encoding, cancellation: &Cancellation) -> Result<Vec<Symbols>> {
        let folders = self.paths.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let mut paths: Vec<_> = folders.iter().flat_map(|folder| graph_files(folder, &[TEXT])).flatten().collect();
        paths.sort();
        paths.dedup();
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        known.retain(|path, _| paths.binary_search(path).is_ok());
        let mut found = Vec::new();
        for path in paths {
            cancellation.check()?;
            let file = path.metadata().ok().filter(|file| file.is_file());
            let Some(stamp) = file.and_then(|file| Some((file.len(), file.modified().ok()?))) else { continue };
            let symbols = known.get(&path).filter(|(then, _)| *then == stamp).map(|(_, symbols)| symbols.clone());
            let symbols = symbols.unwrap_or_else(|| of_file(&path, encoding).unwrap_or_default());
            found.push(symbols.clone());
            known.insert(path, (stamp, symbols));
        }
        Ok(found)
    }
}

fn of_file(path: &Path, encoding: Encoding) -> Option<Symbols> {
    let text = GraphFile::read(path).ok()?.text.ok().filter(|text| Notation::of(text) == Notation::Text)?;
    Some(flattened(outline_of(&text), &Url::from_file_path(path).ok()?, &Buffer::new(&text, encoding)))
}

#[expect(deprecated, reason = "the field `deprecated` must be given")]
pub fn flattened(outline: Vec<Entry>, uri: &Url, buffer: &Buffer) -> Symbols {
    let (mut symbols, mut pending): (Vec<_>, Vec<_>) =
        (Vec::new(), outline.into_iter().rev().map(|it| (it, None)).collect());
    while let Some((Entry { label, topic, is_named, head, children, .. }, container_name)) = pending.pop() {
        let container = if is_named { Some(label.clone()) } else { container_name.clone() };
        pending.extend(children.into_iter().rev().map(|child| (child, container.clone())));
        let (kind, location) = (symbol_kind(topic), Location::new(uri.clone(), buffer.range(head)));
        symbols.extend(is_named.then_some(SymbolInformation {
            name: label,
            kind,
            tags: None,
            deprecated: None,
            location,
            container_name,
        }));
    }
    symbols.into()
}

/// `None` unless the letters of the query stand in the name, in order. Lower is better.
fn rank(name: &str, query: &str) -> Option<(bool, bool, usize)> {
    let name = name.to_lowercase();
    let mut letters = name.chars();
    let is_match = query.chars().all(|wanted| letters.any(|letter| letter == wanted));
    is_match.then(|| (!name.starts_with(query), !name.contains(query), name.len()))
}

pub async fn search(workspace: &Workspace, query: &str) -> Result<Option<Vec<SymbolInformation>>> {
    let (folders, encoding, query) = (workspace.folders.clone(), workspace.encoding(), query.to_lowercase());
    let open = workspace.with_each(|document| (document.revision(), document.readable()));
    work::run(move |cancellation| {
        let uris: Vec<Url> = open.iter().map(|(revision, _)| normalized(&revision.uri)).collect();
        let mut all = folders.symbols(encoding, cancellation)?;
        all.retain(|symbols| symbols.first().is_some_and(|first| !uris.contains(&first.location.uri)));
        for (revision, earlier) in &open {
            cancellation.check()?;
            all.push(flattened(revision.analyze(earlier.as_deref()).outline(), &revision.uri, &revision.buffer));
        }
        let mut found: Vec<_> =
            all.iter().flat_map(|it| it.iter()).filter_map(|it| Some((rank(&it.name, &query)?, it))).collect();
        found.sort_by_key(|(rank, symbol)| (*rank, &symbol.location.uri));
        Ok(Some(found.into_iter().take(MOST_MATCHES).map(|(_, symbol)| symbol.clone()).collect()))
    })
    .await
}
