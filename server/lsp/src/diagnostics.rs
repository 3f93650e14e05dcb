//! Diagnostics in the protocol's form.

use lsp_types::*;
use sdfg_ide::Source;
use sdfg_ir::Severity;

use crate::buffer::{Buffer, Encoding};

const SOURCE: &str = "sdfg";

/// `buffer` holds the text of `source`.
pub fn convert(found: &[sdfg_ir::Diagnostic], source: &Source, buffer: &Buffer, uri: &Url) -> Vec<Diagnostic> {
    let range = |location| buffer.range(source.range(location));
    let located = found.iter().map(|diagnostic| {
        let related = diagnostic.related.iter().map(|(location, message)| DiagnosticRelatedInformation {
            location: Location::new(uri.clone(), range(location)),
            message: message.clone(),
        });
        Diagnostic {
            range: range(&diagnostic.location),
            related_information: (!diagnostic.related.is_empty()).then(|| related.collect()),
            ..unplaced(diagnostic)
        }
    });
    located.collect()
}

/// For a text that is not open.
pub fn without_buffer(
    found: &[sdfg_ir::Diagnostic],
    source: &Source,
    encoding: Encoding,
    uri: &Url,
) -> Vec<Diagnostic> {
    convert(found, source, &Buffer::new(source.text(), encoding), uri)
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
