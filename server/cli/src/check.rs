//! `sdfg check`.

use std::io;
use std::path::PathBuf;

use sdfg_ir::Severity;

use crate::arguments::Format;
use crate::document::Document;
use crate::folders::{COMPRESSED, JSON, TEXT, graph_files};
use crate::terminal::{self, Failure, Outcome, counted};
use crate::{human, json};

/// A path that cannot be read does not keep the others from being checked.
pub fn check(paths: &[PathBuf], format: Format) -> Outcome {
    let renderer = terminal::renderer(&io::stdout());
    let (mut files, mut severities, mut worst) = (0, Vec::new(), None);
    if format == Format::Json {
        terminal::print("[")?;
    }
    for path in paths.iter().flat_map(|path| graph_files(path, &[JSON, COMPRESSED, TEXT])) {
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

fn tally(severities: &[Severity]) -> String {
    let counts = [Severity::Error, Severity::Warning, Severity::Hint].into_iter().filter_map(|severity| {
        let count = severities.iter().filter(|found| **found == severity).count();
        (count > 0).then(|| counted(count, severity.name()))
    });
    if severities.is_empty() { "no findings".to_owned() } else { sdfg_ir::listed(counts) }
}
