//! Diagnostics in the protocol's form.

use std::path::Path;

use lsp_types::*;
use sdfg_ide::{MADE_FROM, Snapshot, SourceLine};
use sdfg_ir::Severity;

use crate::buffer::{Buffer, Encoding};
use crate::files::local_path;

const SOURCE: &str = "sdfg";

/// `buffer` holds the snapshot's text.
pub fn convert(found: &[sdfg_ir::Diagnostic], snapshot: &Snapshot, buffer: &Buffer, uri: &Url) -> Vec<Diagnostic> {
    let range = |location| buffer.range(snapshot.source().range(location));
    let path = local_path(uri);
    let located = found.iter().map(|diagnostic| {
        let related = diagnostic.related.iter().map(|(location, message)| DiagnosticRelatedInformation {
            location: Location::new(uri.clone(), range(location)),
            message: message.clone(),
        });
        let related: Vec<_> =
            related.chain(path.as_deref().and_then(|path| made_from(diagnostic, snapshot, path))).collect();
        Diagnostic {
            range: range(&diagnostic.location),
            related_information: (!related.is_empty()).then_some(related),
            ..unplaced(diagnostic)
        }
    });
    located.collect()
}

/// For a text that is not open.
pub fn without_buffer(
    found: &[sdfg_ir::Diagnostic],
    snapshot: &Snapshot,
    encoding: Encoding,
    uri: &Url,
) -> Vec<Diagnostic> {
    convert(found, snapshot, &Buffer::new(snapshot.source().text(), encoding), uri)
}

fn made_from(found: &sdfg_ir::Diagnostic, snapshot: &Snapshot, graph: &Path) -> Option<DiagnosticRelatedInformation> {
    snapshot.source_lines(&found.location).into_iter().find_map(|SourceLine { file, line }| {
        let uri = Url::from_file_path(sdfg_toolchain::source_file(graph, &file)?).ok()?;
        let start = Position::new(line - 1, 0);
        Some(DiagnosticRelatedInformation {
            location: Location::new(uri, Range::new(start, start)),
            message: MADE_FROM.into(),
        })
    })
}

fn unplaced(diagnostic: &sdfg_ir::Diagnostic) -> Diagnostic {
    let help = diagnostic.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
    let severity = match diagnostic.severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
        Severity::Hint => DiagnosticSeverity::HINT,
    };
    Diagnostic {
        severity: Some(severity),
        code: Some(NumberOrString::String(diagnostic.rule.code.into())),
        ..failure(diagnostic.message.clone() + &help)
    }
}

/// An error of the whole file, so that one which could not be checked does not look clean.
pub fn failure(message: String) -> Diagnostic {
    Diagnostic { severity: Some(DiagnosticSeverity::ERROR), source: Some(SOURCE.into()), message, ..Default::default() }
}
