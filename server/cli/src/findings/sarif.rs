//! Diagnostics as a SARIF 2.1.0 log, for code scanning.

use std::path::Path;

use sdfg_ide::{MADE_FROM, Repair};
use sdfg_ir::{Diagnostic, Location, Rule, Severity, TextRange};
use sdfg_toolchain::Compression;
use serde_json::{Value, json};
use url::Url;

use crate::document::Document;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// All before the first result.
pub fn opening() -> String {
    let rules: Vec<_> = sdfg_rules::all().map(rule).collect();
    let tool = json!({"driver": {"name": "sdfg", "version": env!("CARGO_PKG_VERSION"), "rules": rules}});
    let counting = r#""columnKind":"unicodeCodePoints","newlineSequences":["\r\n","\n","\r"]"#;
    format!(r#"{{"$schema":"{SCHEMA}","version":"2.1.0","runs":[{{"tool":{tool},{counting},"results":["#)
}

pub fn closing(is_complete: bool) -> String {
    format!(r#"],"invocations":[{{"executionSuccessful":{is_complete}}}]}}]}}"#)
}

fn rule(rule: &Rule) -> Value {
    let page = without_placeholders(rule.explanation().trim_end());
    json!({
        "id": rule.code,
        "shortDescription": message(&rule.summary()),
        "fullDescription": {"text": page},
        "help": {"text": page, "markdown": page},
        "defaultConfiguration": {"level": level(rule.severity)},
    })
}

pub fn result(document: &Document, diagnostic: &Diagnostic) -> Value {
    let help = diagnostic.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
    let mut result = json!({
        "ruleId": diagnostic.rule.code,
        "level": level(diagnostic.severity),
        "message": message(&(diagnostic.message.clone() + &help)),
        "locations": [location(document, &diagnostic.location)],
    });
    let source = document.source_line(&diagnostic.location).map(|(path, line)| {
        (json!({"physicalLocation": {"artifactLocation": artifact(&path), "region": {"startLine": line}}}), MADE_FROM)
    });
    let related = diagnostic.related.iter().map(|(at, note)| (location(document, at), note.as_str())).chain(source);
    let numbered = |(id, (mut place, note)): (usize, (Value, &str))| {
        (place["id"], place["message"]) = (id.into(), message(note));
        place
    };
    let related: Vec<_> = related.enumerate().map(numbered).collect();
    // No consumer can apply a replacement within a compressed file.
    let repairs = document.snapshot.repairs(diagnostic);
    let mut fixes: Vec<_> = repairs.iter().map(|repair| fix(document, repair)).collect();
    fixes.retain(|_| document.packing.compression == Compression::None);
    fixes.dedup();
    for (key, list) in [("relatedLocations", related), ("fixes", fixes)].into_iter().filter(|it| !it.1.is_empty()) {
        result[key] = list.into();
    }
    result
}

fn fix(document: &Document, repair: &Repair) -> Value {
    let replacements = (repair.edits.iter())
        .map(|edit| json!({"deletedRegion": region(document, edit.range), "insertedContent": {"text": edit.text}}));
    json!({
        "description": message(&repair.fix.title),
        "artifactChanges": [{"artifactLocation": artifact(&document.path), "replacements": Value::from_iter(replacements)}],
        "properties": {"safe": repair.fix.is_safe},
    })
}

fn location(document: &Document, at: &Location) -> Value {
    let source = document.snapshot.source();
    let physical = json!({"artifactLocation": artifact(&document.path), "region": region(document, source.range(at))});
    let mut location = json!({"physicalLocation": physical});
    if let Some(pointer) = source.pointer(at).filter(|pointer| !pointer.is_empty()) {
        location["logicalLocations"] = json!([{"fullyQualifiedName": pointer, "kind": "value"}]);
    }
    location
}

fn region(document: &Document, range: TextRange) -> Value {
    let [start, end] = [range.start, range.end].map(|offset| document.position(offset));
    json!({"startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1})
}

/// Relative below the current folder, where a repository's checks run.
fn artifact(path: &Path) -> Value {
    let url = std::path::absolute(path).ok().and_then(|path| Url::from_file_path(path).ok());
    let here = std::env::current_dir().ok().and_then(|here| Url::from_directory_path(here).ok());
    let url = url.as_ref().map_or("", Url::as_str);
    let relative = here.and_then(|here| url.strip_prefix(here.as_str()));
    // A colon would end a scheme, and RFC 3986 is stricter than URLs are.
    let uri = relative.map_or(url.into(), |relative| relative.replace(':', "%3A"));
    json!({"uri": uri.replace('[', "%5B").replace(']', "%5D").replace('|', "%7C").replace('^', "%5E")})
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "note",
    }
}

/// Names from a graph must not become links.
fn message(text: &str) -> Value {
    json!({"text": without_placeholders(text).replace("](", "] (")})
}

fn without_placeholders(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}
