//! Diagnostics for other programs.

use sdfg_ir::{Diagnostic, Location};
use serde_json::{Value, json};

use crate::document::Document;

pub fn diagnostic(document: &Document, diagnostic: &Diagnostic) -> Value {
    let pointer = |location| document.snapshot.source().pointer(location);
    let related = diagnostic.related.iter().map(|(location, message)| {
        json!({"message": message, "range": range(document, location), "pointer": pointer(location)})
    });
    json!({
        "file": document.name,
        "code": diagnostic.rule.code,
        "severity": diagnostic.severity.name(),
        "message": diagnostic.message,
        "range": range(document, &diagnostic.location),
        "pointer": pointer(&diagnostic.location),
        "related": related.collect::<Vec<_>>(),
    })
}

fn range(document: &Document, location: &Location) -> Value {
    let range = document.snapshot.source().range(location);
    let [start, end] = [range.start, range.end].map(|offset| {
        let (line, column) = document.position(offset);
        json!({"line": line, "column": column})
    });
    json!({"start": start, "end": end})
}
