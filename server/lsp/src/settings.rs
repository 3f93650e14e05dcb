//! The `sdfg.toml` of a document. It is read for each analysis, so no client needs to watch it.

use std::sync::Arc;

use lsp_types::*;
use sdfg_ide::{Settings, Snapshot};
use sdfg_toolchain::{SETTINGS_NAME, read_settings, settings_path};

use crate::buffer::Encoding;
use crate::files::graph_path;
use crate::{diagnostics, preferences};

pub struct SettingsFile {
    pub uri: Url,
    /// Or why it cannot be read.
    pub read: Result<Snapshot, String>,
}

impl SettingsFile {
    pub fn of_graph(graph: &Url) -> Option<SettingsFile> {
        let path = settings_path(&graph_path(graph)?)?;
        let read = read_settings(&path).map(Snapshot::of_settings).map_err(|error| error.to_string());
        Some(SettingsFile { uri: Url::from_file_path(path).ok()?, read })
    }

    pub fn diagnostics(&self, encoding: Encoding) -> Vec<Diagnostic> {
        match &self.read {
            Ok(snapshot) => diagnostics::without_buffer(snapshot.diagnostics(), snapshot, encoding, &self.uri),
            Err(cause) => vec![diagnostics::failure(cause.clone())],
        }
    }
}

pub fn of_graph(graph: &Url) -> Arc<Settings> {
    let snapshot = SettingsFile::of_graph(graph).and_then(|file| file.read.ok());
    let mut settings = snapshot.map(|snapshot| snapshot.settings().clone()).unwrap_or_default();
    if let Some(target) = preferences::current().target {
        Arc::make_mut(&mut settings).target = Some(target);
    }
    settings
}

/// Asks the client to tell of changes to any `sdfg.toml`, if it can.
pub fn watch(client: &ClientCapabilities) -> Option<Registration> {
    client.workspace.as_ref()?.did_change_watched_files?.dynamic_registration?.then_some(())?;
    let watchers = vec![FileSystemWatcher { glob_pattern: format!("**/{SETTINGS_NAME}").into(), kind: None }];
    Some(Registration {
        id: SETTINGS_NAME.into(),
        method: "workspace/didChangeWatchedFiles".into(),
        register_options: serde_json::to_value(DidChangeWatchedFilesRegistrationOptions { watchers }).ok(),
    })
}
