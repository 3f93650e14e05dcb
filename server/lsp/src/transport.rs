//! Standard input and output, and the end of the process.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::sync::Notify;
use tower::ServiceExt;
use tower_lsp::LspService;
use tower_lsp::jsonrpc::Request;

use crate::server::Server;
use crate::{commands, parent};

/// With tower-lsp's default of four, a few long commands would hold up all edits and hovers.
const CONCURRENT_MESSAGES: usize = 1024;
/// How long answers may still be sent once the client has gone.
const FAREWELL: Duration = Duration::from_secs(1);
const INPUT_BUFFER_BYTES: usize = 1 << 20;

/// Serves one client until it sends `exit`, closes the input or dies. Succeeds if it asked for `shutdown` before.
pub fn serve() -> ExitCode {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    let runtime = match builder.worker_threads(2).thread_stack_size(sdfg_ir::threads::STACK_BYTES).enable_time().build()
    {
        Ok(runtime) => runtime,
        Err(error) => {
            eprintln!("error: cannot start the language server: {error}");
            return ExitCode::FAILURE;
        }
    };
    // Spawned, because a handler may drop a deep graph and so needs a worker's stack.
    let was_shut_down = runtime.block_on(runtime.spawn(session())).unwrap_or(false);
    commands::finish_writing();
    // Waiting would mean waiting for analyses that nobody wants, and for a read of the input that may never end.
    runtime.shutdown_background();
    if was_shut_down { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

#[derive(Default)]
struct Ending {
    shut_down: AtomicBool,
    exit: Notify,
}

impl Ending {
    fn observe(self: &Arc<Self>, request: Request) -> Request {
        match (request.method(), request.id()) {
            ("initialize", _) if let Some(process) = request.params().and_then(|it| it["processId"].as_u64()) => {
                let ending = self.clone();
                tokio::spawn(async move {
                    parent::ended(process).await;
                    ending.exit.notify_one();
                });
            }
            ("exit", _) => self.exit.notify_one(),
            ("shutdown", Some(id)) => {
                self.shut_down.store(true, Ordering::Relaxed);
                // Some clients send `"params": null`, which tower-lsp refuses.
                return Request::build("shutdown").id(id.clone()).finish();
            }
            _ => {}
        }
        request
    }
}

/// tower-lsp goes on reading after `exit`, so it gets its input through a pipe that we can close.
async fn session() -> bool {
    let ending = Arc::new(Ending::default());
    let (service, socket) = LspService::new(Server::new);
    let observer = ending.clone();
    let service = service.map_request(move |request| observer.observe(request));
    let (mut feed, input) = tokio::io::duplex(INPUT_BUFFER_BYTES);
    let client_gone = async {
        let mut stdin = tokio::io::BufReader::with_capacity(INPUT_BUFFER_BYTES, tokio::io::stdin());
        tokio::select! {
            _ = tokio::io::copy_buf(&mut stdin, &mut feed) => {}
            () = ending.exit.notified() => {}
        }
        drop(feed);
        tokio::time::sleep(FAREWELL).await;
    };
    let server = tower_lsp::Server::new(input, tokio::io::stdout(), socket).concurrency_level(CONCURRENT_MESSAGES);
    tokio::select! {
        () = server.serve(service) => {}
        () = client_gone => {}
    }
    ending.shut_down.load(Ordering::Relaxed)
}
