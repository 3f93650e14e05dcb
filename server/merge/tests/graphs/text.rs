//! Reads the text syntax.

use sdfg_formats::EXPRESSION_SYNTAX;
use sdfg_ir::{Generation, Program};
use sdfg_syntax::Tree;
use serde_json::Value;

use crate::json::parsed;

/// Fails, with the first message and its line, where the program would lack a part of the text.
pub fn read(text: &str) -> Result<Program, String> {
    let reading = sdfg_text::read(&Tree::parse(text.into()));
    match reading.diagnostics.iter().find(|found| found.is_error() && found.rule != &EXPRESSION_SYNTAX) {
        Some(error) => {
            let start = reading.sites.range(&error.location).start as usize;
            let line = text[text[..start].rfind('\n').map_or(0, |end| end + 1)..].lines().next().unwrap_or_default();
            Err(format!("{} in `{}`", error.message, line.trim()))
        }
        None => Ok(reading.program.unwrap()),
    }
}

pub fn from_text(text: &str) -> Program {
    read(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

pub fn as_json(text: &str, generation: Generation) -> Value {
    parsed(&sdfg_formats::write(&from_text(text), generation).unwrap().to_string())
}
