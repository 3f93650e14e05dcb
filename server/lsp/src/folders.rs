//! The workspace's folders, and the names in their text files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use lsp_types::{SymbolInformation, Url, WorkspaceFolder};
use sdfg_ide::{Notation, outline_of};
use sdfg_toolchain::GraphFile;
use sdfg_toolchain::search::{TEXT, graph_files};
use tower_lsp::jsonrpc::Result;

use crate::buffer::{Buffer, Encoding};
use crate::files::local_path;
use crate::outline::flattened;
use crate::work::{Cancellation, locked};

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
        let mut paths = locked(&self.paths);
        paths.retain(|path| removed.iter().all(|folder| local_path(&folder.uri).as_ref() != Some(path)));
        paths.extend(added.into_iter().filter_map(|uri| local_path(&uri)));
    }

    pub fn symbols(&self, encoding: Encoding, cancellation: &Cancellation) -> Result<Vec<Symbols>> {
        let folders = locked(&self.paths).clone();
        let mut paths: Vec<_> = folders.iter().flat_map(|folder| graph_files(folder, &[TEXT])).flatten().collect();
        paths.sort();
        paths.dedup();
        let mut known = locked(&self.known);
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
    Some(flattened(outline_of(&text), &Url::from_file_path(path).ok()?, &Buffer::new(&text, encoding)).into())
}
