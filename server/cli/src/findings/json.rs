//! Diagnostics for other programs.

use sdfg_ide::Repair;
use sdfg_ir::{Diagnostic, TextRange};
use serde_json::{Value, json};

use crate::document::{Document, exact_name};

pub fn diagnostic(document: &Document, diagnostic: &Diagnostic) -> Value {
    let pointer = |location| document.snapshot.source().pointer(location);
    let place = |location| range(document, document.snapshot.source().range(location));
    let related = diagnostic
        .related
        .iter()
        .map(|(location, message)| json!({"message": message, "range": place(location), "pointer": pointer(location)}));
    let fixes = document.snapshot.repairs(diagnostic).into_iter().map(|Repair { fix, edits }| {
        let edits = edits.iter().map(|edit| json!({"range": range(document, edit.range), "text": edit.text}));
        json!({"title": fix.title, "safe": fix.is_safe, "edits": Value::from_iter(edits)})
    });
    let source = document.source_line(&diagnostic.location);
    json!({
        "file": exact_name(&document.path),
        "code": diagnostic.rule.code,
        "severity": diagnostic.severity.name(),
        "message": diagnostic.message,
        "range": place(&diagnostic.location),
        "pointer": pointer(&diagnostic.location),
        "related": related.collect::<Vec<_>>(),
        "help": diagnostic.help,
        "fixes": Value::from_iter(fixes),
        "source": source.map(|(path, line)| json!({"file": path.display().to_string(), "line": line})),
    })
}

fn range(document: &Document, range: TextRange) -> Value {
    let [start, end] = [range.start, range.end].map(|offset| {
        let (line, column) = document.position(offset);
        json!({"line": line, "column": column})
    });
    json!({"start": start, "end": end})
}
