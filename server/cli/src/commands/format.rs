//! `sdfg fmt`.

use std::path::{Path, PathBuf};

use annotate_snippets::Level;
use sdfg_ide::Notation;
use sdfg_toolchain::search::{TEXT, graph_files};
use sdfg_toolchain::write_graph;

use crate::document::Document;
use crate::terminal::{self, Failure, Outcome};

/// A file that fails does not keep the others from being formatted.
pub fn format(paths: &[PathBuf], only_checks: bool) -> Outcome {
    let files = paths
        .iter()
        .flat_map(|path| graph_files(path, &[TEXT]))
        .map(|found| found.map_err(|cause| Failure::Usage.because(cause)));
    files.filter_map(|path| path.and_then(|path| format_file(&path, only_checks)).err()).max().map_or(Ok(()), Err)
}

fn format_file(path: &Path, only_checks: bool) -> Outcome {
    let document = Document::open(path)?;
    let (source, name) = (document.snapshot.source(), &document.name);
    let formatted = document.or_show(document.snapshot.formatted())?;
    if source.notation() == Notation::Json {
        terminal::tell(Level::NOTE, format_args!("{} is JSON, which is left as it is", document.name));
    }
    if terminal::is_standard_stream(path) && !only_checks {
        return terminal::print(&formatted);
    }
    if formatted == *source.text() {
        return Ok(());
    }
    if only_checks {
        terminal::print(&format!("{name} is not formatted\n"))?;
        return Err(Failure::Failed);
    }
    write_graph(path, &formatted, document.packing).map_err(|error| Failure::Failed.because(error))?;
    terminal::print(&format!("Formatted {name}\n"))
}
