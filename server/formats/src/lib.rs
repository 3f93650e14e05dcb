//! Reads DaCe's JSON into the IR, and maps the IR back to its source.
//!
//! Bytes become text ([`decode`]), text becomes a tape of spans (`json`), and the tape becomes a [`Program`] (`dace`),
//! whose strings hold expressions and code (`python`). Broken input still yields what could be understood.

mod dace;
mod decode;
mod json;
mod lines;
mod python;
mod rules;
mod source_map;

use std::sync::Arc;

use sdfg_ir::{Diagnostic, Program};

pub use decode::{DecodeError, decode};
pub use lines::{LineIndex, Unit};
pub use rules::*;
pub use source_map::SourceMap;

/// The most JSON that a file may hold, after gunzip.
pub const MAX_BYTES: usize = 1 << 30;

/// The most levels of graphs below the root.
pub const MAX_NESTING: usize = 256;

/// The most terms in one expression.
pub const MAX_TERMS: usize = 10_000;

/// The thread stack that reading, checking and generating need at the limits. Only the part in use takes memory.
pub const STACK_BYTES: usize = 512 << 20;

pub struct Reading {
    /// `None` if the text is no JSON or no graph, which the diagnostics then say.
    pub program: Option<Program>,
    pub source: SourceMap,
    pub diagnostics: Vec<Diagnostic>,
}

pub fn read(text: Arc<str>) -> Reading {
    let (tape, program, diagnostics) = match json::Tape::parse(text.clone()) {
        Ok(tape) => {
            let (program, diagnostics) = dace::read(tape.value(0));
            (tape, program, diagnostics)
        }
        Err(failure) => (json::Tape::unparsed(text), None, vec![*failure]),
    };
    Reading { program, source: SourceMap::new(tape), diagnostics }
}
