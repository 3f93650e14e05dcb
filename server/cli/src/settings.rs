//! The `sdfg.toml` of each graph.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use sdfg_codegen::Target;
use sdfg_ide::{Settings, Snapshot};

use crate::definitions::{self, Definition};
use crate::document::Document;
use crate::terminal::{Failure, Outcome};

/// Reads each file once.
#[derive(Default)]
pub struct SettingsFiles(HashMap<PathBuf, Outcome<Document>>);

impl SettingsFiles {
    /// With whether this is the first graph that has it.
    pub fn of_graph(&mut self, graph: &Path) -> Outcome<Option<(&Document, bool)>> {
        let Some(path) = sdfg_toolchain::settings_path(graph) else { return Ok(None) };
        let is_new = !self.0.contains_key(&path);
        let file = self.0.entry(path).or_insert_with_key(|path| {
            let text = sdfg_toolchain::read_settings(path).map_err(|error| Failure::Usage.because(error))?;
            Ok(Document::new(from_here(path), Snapshot::of_settings(text)))
        });
        file.as_ref().map(|file| Some((file, is_new))).map_err(|failure| *failure)
    }
}

/// Shows the file's mistakes, and says whether it has none.
fn shown(graph: &Path) -> Outcome<(Settings, bool)> {
    let mut files = SettingsFiles::default();
    let file = files.of_graph(graph)?.map(|(file, _)| file);
    file.inspect(|file| file.show(file.diagnostics()));
    Ok((of_file(file), file.is_none_or(|file| file.diagnostics().is_empty())))
}

/// For a command that only describes the graph.
pub fn as_far_as_correct(graph: &Path) -> Outcome<Settings> {
    Ok(shown(graph)?.0)
}

/// For a command that generates code, which a misspelt setting would silently change.
pub fn if_correct(graph: &Path) -> Outcome<Settings> {
    let (settings, is_correct) = shown(graph)?;
    is_correct.then_some(settings).ok_or(Failure::Failed)
}

/// With a target, checking also generates code for it.
pub fn without_target(settings: Settings) -> Settings {
    Settings { target: None, ..settings }
}

pub fn of_file(file: Option<&Document>) -> Settings {
    file.map(|file| Settings::clone(file.snapshot.settings())).unwrap_or_default()
}

/// The command line wins.
pub fn overridden(mut settings: Settings, target: Option<Target>, defined: &[Definition]) -> Settings {
    settings.symbols.extend(definitions::symbols(defined));
    settings.types = definitions::types(defined);
    Settings { target: target.or(settings.target), ..settings }
}

/// Relative, if it is below the current folder.
fn from_here(path: &Path) -> &Path {
    std::env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok()).unwrap_or(path)
}
