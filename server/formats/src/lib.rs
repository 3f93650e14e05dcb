//! Reads DaCe's JSON into the IR, maps the IR back to its source, and writes it again.
//!
//! Bytes become text ([`decode`]), text becomes a tape of spans (`json`), and the tape becomes a [`Program`] (`dace`),
//! whose strings hold expressions and code (`python`). Broken input still yields what could be understood.

mod catalog;
mod dace;
mod decode;
mod json;
mod lines;
mod operands;
pub mod python;
mod rules;
mod source_map;
mod version;
mod write;

use std::sync::Arc;

use sdfg_ir::{Diagnostic, Program};

pub use catalog::{
    OUTER_PREFIX, QUOTED_GRAPH, container_dtype, is_known_property, known_properties, library_class, library_name,
    library_names, notes, structure_dtype,
};
pub use decode::{DecodeError, decode, is_lfs_pointer, is_pickle};
pub use json::{Json, Kind, Value, minified};
pub use lines::{LineIndex, Unit};
pub use rules::*;
pub use source_map::SourceMap;
pub use write::{fitting_generation, write, write_like};

/// The most JSON that a file may hold, after gunzip.
pub const MAX_BYTES: usize = 1 << 30;

/// The most levels of graphs below the root.
pub const MAX_NESTING: usize = 256;

/// The most terms in one expression.
pub const MAX_TERMS: usize = 10_000;

pub struct Reading {
    /// `None` if the text is no JSON or no graph, which the diagnostics then say.
    pub program: Option<Program>,
    pub source: SourceMap,
    pub diagnostics: Vec<Diagnostic>,
}

pub fn read(text: Arc<str>) -> Reading {
    read_keeping(text, false)
}

/// The extras also hold GUIDs, debug info, layout, history and what DaCe derives.
pub fn read_with_metadata(text: Arc<str>) -> Reading {
    read_keeping(text, true)
}

fn read_keeping(text: Arc<str>, keeps_metadata: bool) -> Reading {
    let (tape, program, diagnostics) = match json::Tape::parse(text.clone()) {
        Ok(tape) => {
            let (program, diagnostics) = dace::read(tape.value(0), keeps_metadata);
            (tape, program, diagnostics)
        }
        Err(failure) => (json::Tape::unparsed(text), None, vec![*failure]),
    };
    Reading { program, source: SourceMap::new(tape), diagnostics }
}
