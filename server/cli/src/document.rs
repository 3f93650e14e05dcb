//! A graph file, read and checked.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use sdfg_formats::Unit;
use sdfg_ide::Snapshot;
use sdfg_ir::{Diagnostic, Name};

use crate::terminal::{Failure, Outcome};

pub struct Document {
    /// The path as the user gave it.
    pub name: String,
    pub snapshot: Snapshot,
    /// Why the bytes are no text. The snapshot is then of an empty one.
    undecodable: Option<Diagnostic>,
}

impl Document {
    /// `constants` are the symbols to fix.
    pub fn open(path: &Path, constants: &[(Name, i64)]) -> Outcome<Document> {
        let name = path.display().to_string();
        let bytes =
            fs::read(path).map_err(|cause| Failure::Usage.because(format_args!("cannot read {name}: {cause}")))?;
        let (text, undecodable) = match sdfg_formats::decode(&bytes) {
            Ok(text) => (Arc::from(text), None),
            Err(error) => (Arc::from(""), Some(error.diagnostic())),
        };
        drop(bytes);
        let snapshot = Snapshot::with_symbols(text, constants).map_err(|unknown| Failure::Usage.because(unknown))?;
        Ok(Document { name, snapshot, undecodable })
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.undecodable.as_ref().map_or(self.snapshot.diagnostics(), std::slice::from_ref)
    }

    /// The line and the column in characters, both from 1.
    pub fn position(&self, offset: u32) -> (usize, usize) {
        let (line, column) = self.snapshot.lines().position(offset, Unit::Chars);
        (line as usize + 1, column as usize + 1)
    }
}
