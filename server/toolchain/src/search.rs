//! The files that a path stands for.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

pub const JSON: &str = "sdfg";
pub const COMPRESSED: &str = "sdfgz";
pub const TEXT: &str = "sdfgt";

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().and_then(OsStr::to_str).is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// A file or `-` itself, whatever its name, or those with one of the extensions below a folder. Hidden ones, as in
/// `.dacecache`, are left out.
pub fn graph_files(path: &Path, extensions: &[&str]) -> Vec<walkdir::Result<PathBuf>> {
    if path.as_os_str() == "-" || !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    let is_visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    // Reading a pipe could take for ever. A link to nothing is worth an error.
    let is_graph =
        |path: &Path| extensions.iter().any(|known| has_extension(path, known)) && (path.is_file() || !path.exists());
    let entries = WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_visible);
    let paths = entries.map(|entry| entry.map(DirEntry::into_path));
    paths.filter(|path| path.as_deref().map_or(true, is_graph)).collect()
}
