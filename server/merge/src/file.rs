//! JSON with the program that it holds.

use std::sync::Arc;

use sdfg_formats::{EXPRESSION_SYNTAX, Reading, SourceMap, Value};
use sdfg_ir::{Diagnostic, Generation, Origin, Program};

pub struct File {
    pub program: Program,
    pub source: SourceMap,
}

impl File {
    /// Fails, with the reason, where the program lacks a part of the JSON.
    pub fn of(Reading { program, source, diagnostics }: Reading) -> Result<File, String> {
        // An expression that cannot be parsed keeps its text.
        let loses_a_part = |found: &Diagnostic| found.is_error() && found.rule != &EXPRESSION_SYNTAX;
        match (program, diagnostics.into_iter().find(loses_a_part)) {
            (Some(program), None) => Ok(File { program, source }),
            (_, error) => Err(error.map(|error| error.message).unwrap_or_default()),
        }
    }

    pub fn read(json: impl Into<Arc<str>>) -> Result<File, String> {
        File::of(sdfg_formats::read(json.into()))
    }

    pub fn text(&self) -> &str {
        self.source.text()
    }

    pub fn root(&self) -> Value<'_> {
        self.source.value(Origin::default()).expect("a program was read from it")
    }

    /// That of its syntax. After a conversion its program follows the other one's rules.
    pub fn generation(&self) -> Generation {
        self.source.generation().unwrap_or(self.program.generation)
    }
}
