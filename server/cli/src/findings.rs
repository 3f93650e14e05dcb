//! Prints what was found in a document.

mod human;
mod json;
pub mod remarks;
pub mod report;
mod sarif;

use std::io;

use annotate_snippets::Level;
use sdfg_ir::Diagnostic;

use crate::document::Document;
use crate::terminal::{self, Failure, Outcome};

impl Document {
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

    /// For a result that describes one instance.
    pub fn note_instance(&self) {
        if let Some((instance, _)) = self.snapshot.instances().next().filter(|_| self.snapshot.is_generic()) {
            terminal::tell(Level::NOTE, format_args!("this is for `{instance}`; -D chooses another instance"));
        }
    }

    /// For a result that was made from the graph, and so lacks what could not be read.
    pub fn warn_of_unread_parts(&self) {
        if !self.snapshot.unread().is_empty() {
            self.show(self.snapshot.unread());
            terminal::tell(Level::WARNING, format_args!("what could not be read of {} is left out", self.name));
        }
    }
}
