//! An open document, and the task that keeps its analysis up to date.

use std::sync::Arc;
use std::time::{Duration, Instant};

use lsp_types::{Diagnostic, TextDocumentContentChangeEvent, Url};
use sdfg_ide::Snapshot;
use tokio::sync::watch;

use crate::buffer::Buffer;
use crate::files::file_name;
use crate::workspace::Workspace;
use crate::{diagnostics, settings, work};

/// An analysis that takes longer waits for a pause in typing, since the next edit would have to wait for it.
const SLOW: Duration = Duration::from_millis(250);
const PAUSE: Duration = Duration::from_millis(100);

/// One version of a document's text.
pub struct Revision {
    /// As the client spelled it.
    pub uri: Url,
    pub version: i32,
    pub buffer: Buffer,
    /// Set once the document's task has analyzed it. Revisions that were soon replaced never are.
    snapshot: watch::Sender<Option<Arc<Snapshot>>>,
    has_failed: watch::Sender<bool>,
}

impl Revision {
    fn new(uri: Url, version: i32, buffer: Buffer) -> Arc<Self> {
        Arc::new(Self {
            uri,
            version,
            buffer,
            snapshot: watch::Sender::new(None),
            has_failed: watch::Sender::new(false),
        })
    }

    /// Its snapshot, if the document's task gets to it in time.
    pub async fn analyzed_within(&self, patience: Duration) -> Option<Arc<Snapshot>> {
        tokio::time::timeout(patience, self.analyzed()).await.ok()?
    }

    /// `None` if its analysis has panicked.
    async fn analyzed(&self) -> Option<Arc<Snapshot>> {
        let (mut snapshot, mut has_failed) = (self.snapshot.subscribe(), self.has_failed.subscribe());
        tokio::select! {
            biased;
            snapshot = snapshot.wait_for(Option::is_some) => snapshot.ok()?.clone(),
            _ = has_failed.wait_for(|has_failed| *has_failed) => None,
        }
    }

    /// Its snapshot, made on this thread if there is none with the settings of now. That is faster with one of an
    /// earlier revision.
    pub fn analyze(&self, earlier: Option<&Snapshot>) -> Arc<Snapshot> {
        let settings = settings::of_graph(&self.uri);
        let known = self.snapshot.borrow().clone().filter(|known| *known.settings() == settings);
        known.unwrap_or_else(|| Snapshot::configured(self.buffer.text(), settings, earlier).into())
    }

    pub fn diagnostics(&self, snapshot: &Snapshot) -> Vec<Diagnostic> {
        diagnostics::convert(snapshot.diagnostics(), snapshot, &self.buffer, &self.uri)
    }
}

/// Dropping it ends its task.
pub struct Document {
    revision: watch::Sender<Arc<Revision>>,
    readable: watch::Receiver<Option<Arc<Snapshot>>>,
}

impl Document {
    pub fn open(workspace: Arc<Workspace>, uri: Url, version: i32, buffer: Buffer) -> Self {
        let (revision, revisions) = watch::channel(Revision::new(uri, version, buffer));
        let (keep_readable, readable) = watch::channel(None);
        tokio::spawn(follow(workspace, revisions, keep_readable));
        Self { revision, readable }
    }

    pub fn edit(&self, version: i32, changes: &[TextDocumentContentChangeEvent]) {
        let before = self.revision();
        let mut buffer = before.buffer.clone();
        changes.iter().for_each(|change| buffer.apply(change));
        self.revision.send_replace(Revision::new(before.uri.clone(), version, buffer));
    }

    /// Has it analyzed again, as its settings may have changed.
    pub fn refresh(&self) {
        self.edit(self.revision().version, &[]);
    }

    /// Waits for the analysis of the current revision. It gives `None` once an edit has replaced that.
    pub fn analysis(&self) -> impl Future<Output = Option<(Arc<Revision>, Arc<Snapshot>)>> + use<> {
        let (revision, mut later) = (self.revision(), self.revision.subscribe());
        async move {
            tokio::select! {
                biased;
                snapshot = revision.analyzed() => Some((revision.clone(), snapshot?)),
                _ = later.changed() => None,
            }
        }
    }

    pub fn revision(&self) -> Arc<Revision> {
        self.revision.borrow().clone()
    }

    /// The latest snapshot that holds a graph. It may be of an earlier revision.
    pub fn readable(&self) -> Option<Arc<Snapshot>> {
        self.readable.borrow().clone()
    }
}

/// Analyzes one revision at a time, always the newest, so that work and memory do not grow with the number of edits.
async fn follow(
    workspace: Arc<Workspace>,
    mut revisions: watch::Receiver<Arc<Revision>>,
    readable: watch::Sender<Option<Arc<Snapshot>>>,
) {
    let worker = work::Worker::start();
    loop {
        let revision = revisions.borrow_and_update().clone();
        let (analyzed, readable, start) = (revision.clone(), readable.clone(), Instant::now());
        // It is freed once the diagnostics are sent, as that takes time too.
        let earlier = readable.borrow().clone();
        let kept = earlier.clone();
        let found = worker.run(move || {
            let snapshot = analyzed.analyze(earlier.as_deref());
            analyzed.snapshot.send_replace(Some(snapshot.clone()));
            drop(snapshot.graph().map(|_| readable.send_replace(Some(snapshot.clone()))));
            analyzed.diagnostics(&snapshot)
        });
        let found = workspace.with_progress(None, format!("Checking {}", file_name(&revision.uri)), found);
        let found = found.await.inspect_err(|_| _ = revision.has_failed.send_replace(true));
        let found = found.unwrap_or_else(|error| vec![diagnostics::failure(error.message.into())]);
        workspace.publish_settings(&revision.uri).await;
        workspace.publish_open(&revision, found).await;
        tokio::task::spawn_blocking(move || drop((revision, kept)));
        if next_edit(&mut revisions, start.elapsed() > SLOW).await.is_err() {
            return;
        }
    }
}

/// Fails once the document is closed.
async fn next_edit(
    revisions: &mut watch::Receiver<Arc<Revision>>,
    awaits_pause: bool,
) -> Result<(), watch::error::RecvError> {
    revisions.changed().await?;
    while awaits_pause && let Ok(changed) = tokio::time::timeout(PAUSE, revisions.changed()).await {
        changed?;
    }
    Ok(())
}
