//! The open documents, and which diagnostics the client holds.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use lsp_types::{ClientCapabilities, Diagnostic, MessageType, ProgressToken, Registration, TextDocumentItem, Url};
use serde_json::Value;
use tower_lsp::Client;

use crate::buffer::{Buffer, Encoding};
use crate::document::{Document, Revision};
use crate::files::{local_path, normalized};
use crate::folders::Folders;
use crate::notice::without_links;
use crate::originals::Originals;
use crate::settings::SettingsFile;
use crate::work::{self, locked};
use crate::{preferences, progress};

pub struct Workspace {
    client: Client,
    capabilities: OnceLock<ClientCapabilities>,
    documents: Mutex<HashMap<Url, Document>>,
    /// Held from deciding that diagnostics are current until they are sent, so that older ones never overtake newer.
    publishing: tokio::sync::Mutex<()>,
    /// What the client holds of each `sdfg.toml` that has mistakes.
    of_settings: tokio::sync::Mutex<HashMap<Url, Vec<Diagnostic>>>,
    pub originals: Arc<Originals>,
    pub folders: Arc<Folders>,
}

impl Workspace {
    pub fn new(client: Client) -> Arc<Self> {
        Arc::new(Self {
            client,
            capabilities: OnceLock::new(),
            documents: Mutex::default(),
            publishing: Default::default(),
            of_settings: Default::default(),
            originals: Arc::default(),
            folders: Arc::default(),
        })
    }

    pub fn set_capabilities(&self, of_client: ClientCapabilities) {
        self.capabilities.get_or_init(|| of_client);
    }

    /// Whether the client has a capability.
    pub fn supports(&self, capability: impl FnOnce(&ClientCapabilities) -> Option<bool>) -> bool {
        self.capabilities.get().and_then(capability).unwrap_or(false)
    }

    pub fn encoding(&self) -> Encoding {
        self.capabilities.get().map(Encoding::negotiate).unwrap_or_default()
    }

    pub async fn prefer(&self, given: Value) {
        match preferences::replace(given) {
            Ok(true) => self.refresh(),
            Ok(false) => {}
            Err(error) => self.warn(&format!("The settings of sdfg were ignored: {error}")).await,
        }
    }

    /// Shows the user that `work` runs: under the request's token, or else once it has taken a while.
    pub async fn with_progress<F: Future>(&self, token: Option<ProgressToken>, title: String, work: F) -> F::Output {
        let may_create = self.supports(|client| client.window.as_ref()?.work_done_progress);
        progress::during(&self.client, token, may_create, without_links(&title), work).await
    }

    pub fn open(self: &Arc<Self>, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        let buffer = Buffer::new(&text, self.encoding());
        // Locked before the document's task starts, which looks the document up to publish.
        let mut documents = locked(&self.documents);
        documents.insert(normalized(&uri), Document::open(self.clone(), uri, version, buffer));
    }

    /// `None` if the document is not open.
    pub fn with<T>(&self, uri: &Url, look: impl FnOnce(&Document) -> T) -> Option<T> {
        locked(&self.documents).get(&normalized(uri)).map(look)
    }

    pub fn with_each<T>(&self, look: impl FnMut(&Document) -> T) -> Vec<T> {
        locked(&self.documents).values().map(look).collect()
    }

    pub async fn close(&self, uri: Url) {
        locked(&self.documents).remove(&normalized(&uri));
        self.publish_closed(uri, Vec::new()).await;
    }

    pub async fn warn(&self, message: &str) {
        self.client.show_message(MessageType::WARNING, without_links(message)).await;
    }

    /// In a task of its own: the client's reply may be queued behind other messages.
    pub fn register(&self, registration: Registration) {
        let client = self.client.clone();
        tokio::spawn(async move { client.register_capability(vec![registration]).await.ok() });
    }

    /// After a change of settings.
    pub fn refresh(&self) {
        if self.with_each(Document::refresh).is_empty() {
            return;
        }
        let hints = self.supports(|client| client.workspace.as_ref()?.inlay_hint.as_ref()?.refresh_support);
        let lenses = self.supports(|client| client.workspace.as_ref()?.code_lens.as_ref()?.refresh_support);
        let client = self.client.clone();
        tokio::spawn(async move {
            if hints {
                client.inlay_hint_refresh().await.ok();
            }
            if lenses {
                client.code_lens_refresh().await.ok();
            }
        });
    }

    /// Sends the mistakes in a graph's `sdfg.toml` if they have changed, and clears those of files that are gone.
    pub async fn publish_settings(&self, graph: &Url) {
        let mut held = self.of_settings.lock().await;
        let (graph, encoding, known) = (graph.clone(), self.encoding(), Vec::from_iter(held.keys().cloned()));
        let current = work::run(move |_| {
            let gone = known.into_iter().filter(|uri| !local_path(uri).is_some_and(|path| path.is_file()));
            let own = SettingsFile::of_graph(&graph).map(|file| (file.uri.clone(), file.diagnostics(encoding)));
            Ok(gone.map(|uri| (uri, Vec::new())).chain(own).collect::<Vec<_>>())
        });
        for (uri, found) in current.await.unwrap_or_default() {
            let before = if found.is_empty() { held.remove(&uri) } else { held.insert(uri.clone(), found.clone()) };
            if before.unwrap_or_default() != found {
                self.client.publish_diagnostics(uri, found, None).await;
            }
        }
    }

    /// Drops the diagnostics if the document has since changed or closed.
    pub async fn publish_open(&self, of: &Arc<Revision>, diagnostics: Vec<Diagnostic>) {
        let _turn = self.publishing.lock().await;
        if self.with(&of.uri, |document| Arc::ptr_eq(&document.revision(), of)) == Some(true) {
            self.client.publish_diagnostics(of.uri.clone(), diagnostics, Some(of.version)).await;
        }
    }

    /// Drops the diagnostics if the file has since been opened.
    pub async fn publish_closed(&self, uri: Url, diagnostics: Vec<Diagnostic>) {
        let _turn = self.publishing.lock().await;
        if self.with(&uri, |_| ()).is_none() {
            self.client.publish_diagnostics(uri, diagnostics, None).await;
        }
    }
}
