//! The files that go with a graph: its `sdfg.toml`, and the sources that it was made from.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::Error;
use crate::graph_file::GraphFile;

pub const SETTINGS_NAME: &str = "sdfg.toml";

/// The nearest `sdfg.toml` in a graph's folder or above it. The graph need not exist yet.
pub fn settings_path(graph: &Path) -> Option<PathBuf> {
    let graph = std::path::absolute(graph).ok()?;
    let folder = graph.parent()?;
    // Above `a/../b` is not `a`.
    let has_step_up = folder.components().any(|step| step == std::path::Component::ParentDir);
    let folder = if has_step_up { fs::canonicalize(folder).ok()? } else { folder.to_owned() };
    folder.ancestors().map(|folder| folder.join(SETTINGS_NAME)).find(|path| path.is_file())
}

pub fn read_settings(path: &Path) -> Result<Arc<str>, Error> {
    let undecodable = |cause| Error::Unreadable(path.to_owned(), io::Error::new(ErrorKind::InvalidData, cause));
    GraphFile::read(path)?.text.map_err(undecodable)
}

/// The file that a graph's debug info names, if it exists. A relative name starts in the graph's folder.
pub fn source_file(graph: &Path, named: &str) -> Option<PathBuf> {
    Some(graph.parent()?.join(named)).filter(|path| path.is_file())
}
