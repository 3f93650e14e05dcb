//! `$/progress`: tells the user of work that takes a while.

use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Duration;

use lsp_types::notification::Progress;
use lsp_types::request::WorkDoneProgressCreate;
use lsp_types::*;
use tokio::sync::oneshot;
use tower_lsp::Client;

/// A notice of shorter work would only flicker.
const DELAY: Duration = Duration::from_millis(500);

pub async fn during<F: Future>(
    client: &Client,
    token: Option<ProgressToken>,
    may_create: bool,
    title: String,
    work: F,
) -> F::Output {
    // Dropped when the work ends, and when it is cancelled.
    let (running, ended) = oneshot::channel::<()>();
    let Some(token) = token else {
        if may_create {
            tokio::spawn(report_if_slow(client.clone(), title, ended));
        }
        return work.await;
    };
    begin(client, &token, title).await;
    let ending = tokio::spawn(end_after(client.clone(), token, ended));
    let outcome = work.await;
    // The request's token is void once it is answered.
    drop(running);
    ending.await.ok();
    outcome
}

async fn report_if_slow(client: Client, title: String, mut ended: oneshot::Receiver<()>) {
    static COUNT: AtomicI32 = AtomicI32::new(0);
    if tokio::time::timeout(DELAY, &mut ended).await.is_ok() {
        return;
    }
    let token = ProgressToken::String(format!("sdfg/{}", COUNT.fetch_add(1, Ordering::Relaxed)));
    let request = WorkDoneProgressCreateParams { token: token.clone() };
    if client.send_request::<WorkDoneProgressCreate>(request).await.is_ok() {
        begin(&client, &token, title).await;
        end_after(client, token, ended).await;
    }
}

async fn begin(client: &Client, token: &ProgressToken, title: String) {
    send(client, token.clone(), WorkDoneProgress::Begin(WorkDoneProgressBegin { title, ..Default::default() })).await;
}

async fn end_after(client: Client, token: ProgressToken, ended: oneshot::Receiver<()>) {
    ended.await.ok();
    send(&client, token, WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
}

async fn send(client: &Client, token: ProgressToken, step: WorkDoneProgress) {
    client.send_notification::<Progress>(ProgressParams { token, value: ProgressParamsValue::WorkDone(step) }).await;
}
