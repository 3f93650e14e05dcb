//! A graph file, read and checked.

use std::io;
use std::path::Path;

use annotate_snippets::Level;
use sdfg_formats::Unit;
use sdfg_ide::Snapshot;
use sdfg_ir::{Diagnostic, Name};
use sdfg_toolchain::{Compression, GraphFile};

use crate::human;
use crate::terminal::{self, Failure, Outcome};

pub struct Document {
    /// The path as the user gave it.
    pub name: String,
    pub snapshot: Snapshot,
    pub compression: Compression,
}

impl Document {
    /// `constants` are the symbols to fix.
    pub fn open(path: &Path, constants: &[(Name, i64)]) -> Outcome<Document> {
        let GraphFile { text, compression } = GraphFile::read(path).map_err(|error| Failure::Usage.because(error))?;
        let snapshot = match text {
            Ok(text) => Snapshot::with_symbols(text, constants).map_err(|unknown| Failure::Usage.because(unknown))?,
            Err(error) => Snapshot::undecodable(&error),
        };
        Ok(Document { name: path.display().to_string(), snapshot, compression })
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.snapshot.diagnostics()
    }

    /// The line and the column in characters, both from 1.
    pub fn position(&self, offset: u32) -> (usize, usize) {
        let (line, column) = self.snapshot.lines().position(offset, Unit::Chars);
        (line as usize + 1, column as usize + 1)
    }

    /// On standard error.
    pub fn show(&self, diagnostics: &[Diagnostic]) {
        let renderer = terminal::renderer(&io::stderr());
        diagnostics.iter().for_each(|found| terminal::print_aside(&human::diagnostic(self, found, &renderer)));
    }

    /// Fails by showing the errors, which lie in this document.
    pub fn or_show<T>(&self, result: Result<T, Vec<Diagnostic>>) -> Outcome<T> {
        result.map_err(|errors| {
            self.show(&errors);
            Failure::Failed
        })
    }

    /// For a result that was made from the graph, and so lacks what could not be read.
    pub fn warn_of_unread_parts(&self) {
        if !self.snapshot.unread().is_empty() {
            self.show(self.snapshot.unread());
            terminal::tell(Level::WARNING, format_args!("what could not be read of {} is left out", self.name));
        }
    }
}
