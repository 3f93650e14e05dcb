//! Diagnostics in the protocol's form.

use lsp_types::*;
use sdfg_formats::SourceMap;
use sdfg_ir::Severity;

use crate::buffer::Buffer;

const SOURCE: &str = "sdfg";

/// `buffer` holds the text of `source`.
pub fn convert(found: &[sdfg_ir::Diagnostic], source: &SourceMap, buffer: &Buffer, uri: &Url) -> Vec<Diagnostic> {
    let range = |location| buffer.range(source.range(location));
    let located = found.iter().map(|diagnostic| {
        let related = diagnostic.related.iter().map(|(location, message)| DiagnosticRelatedInformation {
            location: Location::new(uri.clone(), range(location)),
            message: message.clone(),
        });
        Diagnostic {
            range: range(&diagnostic.location),
            related_information: (!diagnostic.related.is_empty()).then(|| related.collect()),
            ..at_start(diagnostic)
        }
    });
    located.collect()
}

/// For a file that has no text to point into.
pub fn at_start(diagnostic: &sdfg_ir::Diagnostic) -> Diagnostic {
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
