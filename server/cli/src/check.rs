//! `sdfg check`.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use sdfg_ir::Severity;
use walkdir::{DirEntry, WalkDir};

use crate::arguments::Format;
use crate::document::Document;
use crate::terminal::{self, Failure, Outcome, counted};
use crate::{human, json};

const GRAPH_EXTENSIONS: [&str; 2] = ["sdfg", "sdfgz"];

/// A path that cannot be read does not keep the others from being checked.
pub fn check(paths: &[PathBuf], format: Format) -> Outcome {
    let renderer = terminal::renderer(&io::stdout());
    let (mut files, mut severities, mut worst) = (0, Vec::new(), None);
    if format == Format::Json {
        terminal::print("[")?;
    }
    for path in paths.iter().flat_map(|path| graph_files(path)) {
        let document = match path.and_then(|path| Document::open(&path, &[])) {
            Ok(document) => document,
            Err(failure) => {
                worst = worst.max(Some(failure));
                continue;
            }
        };
        files += 1;
        for diagnostic in document.diagnostics() {
            let separator = if severities.is_empty() { "" } else { "," };
            terminal::print(&match format {
                Format::Human => human::diagnostic(&document, diagnostic, &renderer),
                Format::Json => format!("{separator}\n{}", json::diagnostic(&document, diagnostic)),
            })?;
            severities.push(diagnostic.severity);
        }
    }
    terminal::print(&match format {
        Format::Human if files == 0 && worst.is_some() => String::new(),
        Format::Human => format!("Checked {}: {}\n", counted(files, "file"), tally(&severities)),
        Format::Json => format!("{}]\n", if severities.is_empty() { "" } else { "\n" }),
    })?;
    worst.max(severities.contains(&Severity::Error).then_some(Failure::Failed)).map_or(Ok(()), Err)
}

/// A file itself, whatever its name, or the graphs below a folder. Hidden ones, as in `.dacecache`, are left out.
fn graph_files(path: &Path) -> Vec<Outcome<PathBuf>> {
    if !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    let is_visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let is_graph = |path: &Path| {
        let extension = path.extension().and_then(OsStr::to_str).unwrap_or_default();
        GRAPH_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) && !path.is_dir()
    };
    let entries = WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_visible);
    let paths = entries.map(|entry| entry.map(DirEntry::into_path).map_err(|cause| Failure::Usage.because(cause)));
    paths.filter(|path| path.as_deref().map_or(true, is_graph)).collect()
}

fn tally(severities: &[Severity]) -> String {
    let counts = [Severity::Error, Severity::Warning, Severity::Hint].into_iter().filter_map(|severity| {
        let count = severities.iter().filter(|found| **found == severity).count();
        (count > 0).then(|| counted(count, severity.name()))
    });
    if severities.is_empty() { "no findings".to_owned() } else { sdfg_ir::listed(counts) }
}
