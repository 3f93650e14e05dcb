//! A graph file, read and checked.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use sdfg_formats::Unit;
use sdfg_ide::{Settings, Snapshot};
use sdfg_ir::{Diagnostic, Location, Name};
use sdfg_toolchain::{Error, GraphFile, Packing};

use crate::progress;
use crate::terminal::{Failure, Outcome, is_standard_stream, one_line};

pub struct Document {
    /// As the user gave it.
    pub path: PathBuf,
    /// For a person: it stays on one line, and a terminal obeys none of it.
    pub name: String,
    pub snapshot: Snapshot,
    pub packing: Packing,
}

impl Document {
    pub fn new(path: &Path, snapshot: Snapshot) -> Document {
        Document { path: path.to_owned(), name: one_line(&exact_name(path)), snapshot, packing: Packing::default() }
    }

    /// For a command that `sdfg.toml` has no bearing on.
    pub fn open(path: &Path) -> Outcome<Document> {
        Self::configured(path, Settings::default(), &[])
    }

    /// `constants` are the symbols to fix.
    pub fn configured(path: &Path, settings: Settings, constants: &[(Name, i64)]) -> Outcome<Document> {
        let file = match is_standard_stream(path) {
            true => read_standard_input(),
            false => GraphFile::read(path),
        };
        let GraphFile { text, packing } = file.map_err(|error| Failure::Usage.because(error))?;
        let snapshot = match text {
            Ok(text) => checked(path, text, settings, constants)?,
            Err(error) => Snapshot::undecodable(&error),
        };
        Ok(Document { packing, ..Document::new(path, snapshot) })
    }

    /// Reads nothing, as standard input cannot be read twice.
    pub fn reconfigure(&mut self, settings: Settings) -> Outcome {
        self.snapshot = checked(&self.path, self.snapshot.source().text().clone(), settings, &[])?;
        Ok(())
    }

    /// The line that an element was made from, in a file that exists.
    pub fn source_line(&self, at: &Location) -> Option<(PathBuf, u32)> {
        let mut lines = self.snapshot.source_lines(at).into_iter();
        lines.find_map(|it| Some((sdfg_toolchain::source_file(&self.path, &it.file)?, it.line)))
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.snapshot.diagnostics()
    }

    /// The line and the column in characters, both from 1.
    pub fn position(&self, offset: u32) -> (usize, usize) {
        let (line, column) = self.snapshot.lines().position(offset, Unit::Chars);
        (line as usize + 1, column as usize + 1)
    }
}

/// For a program.
pub fn exact_name(path: &Path) -> String {
    if is_standard_stream(path) { "<stdin>".into() } else { path.display().to_string() }
}

pub fn is_same_file(first: &Path, second: &Path) -> bool {
    let [first, second] = [first, second].map(|path| std::fs::canonicalize(path).ok());
    first.is_some() && first == second
}

fn checked(path: &Path, text: Arc<str>, settings: Settings, constants: &[(Name, i64)]) -> Outcome<Snapshot> {
    let check = || Snapshot::with_constants(text, settings.into(), constants);
    progress::during(format_args!("Checking {}", path.display()), check)
        .map_err(|unknown| Failure::Usage.because(unknown))
}

fn read_standard_input() -> Result<GraphFile, Error> {
    static IS_SPENT: AtomicBool = AtomicBool::new(false);
    if IS_SPENT.swap(true, Ordering::Relaxed) {
        return Err(Error::Usage("`-` is given twice, but standard input holds one graph".into()));
    }
    GraphFile::from_reader(io::stdin()).map_err(|cause| Error::Unreadable("-".into(), cause))
}
