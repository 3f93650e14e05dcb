//! The `sdfg.toml` of each graph.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use sdfg_codegen::Target;
use sdfg_ide::{Settings, Snapshot};
use sdfg_ir::Name;

use crate::document::Document;
use crate::terminal::{Failure, Outcome};

/// Reads each file once.
#[derive(Default)]
pub struct SettingsFiles(HashMap<PathBuf, Outcome<Settings>>);

impl SettingsFiles {
    /// With the file itself, the first time that a graph has it.
    pub fn of_graph(&mut self, graph: &Path) -> Outcome<(Settings, Option<Document>)> {
        let Some(path) = sdfg_toolchain::settings_path(graph) else { return Ok((Settings::default(), None)) };
        if let Some(known) = self.0.get(&path) {
            return known.clone().map(|settings| (settings, None));
        }
        let text = sdfg_toolchain::read_settings(&path).map_err(|error| Failure::Usage.because(error));
        let document = text.map(|text| Document::new(from_here(&path), Snapshot::of_settings(text)));
        let settings = document.as_ref().map(|it| Settings::clone(it.snapshot.settings())).map_err(|failure| *failure);
        self.0.insert(path, settings.clone());
        Ok((settings?, document.ok()))
    }
}

/// The command line wins.
pub fn overridden(mut settings: Settings, target: Option<Target>, defined: &[(Name, i64)]) -> Settings {
    settings.symbols.extend(defined.iter().cloned());
    Settings { target: target.or(settings.target), ..settings }
}

/// Relative, if it is below the current folder.
pub fn from_here(path: &Path) -> &Path {
    std::env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok()).unwrap_or(path)
}
