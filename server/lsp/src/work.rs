//! Runs long work away from the thread that reads messages, and contains its panics.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tower_lsp::jsonrpc::{Error, ErrorCode, Result};

/// Tells work whether anyone still waits for it.
#[derive(Clone, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    pub fn check(&self) -> Result<()> {
        if self.0.load(Ordering::Relaxed) { Err(Error::request_cancelled()) } else { Ok(()) }
    }
}

struct CancelOnDrop(Cancellation);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.0.store(true, Ordering::Relaxed);
    }
}

/// `$/cancelRequest` drops the handler's future, and this one with it, which cancels the work.
pub async fn run<T: Send + 'static>(work: impl FnOnce(&Cancellation) -> Result<T> + Send + 'static) -> Result<T> {
    let guard = CancelOnDrop(Cancellation::default());
    let cancellation = guard.0.clone();
    tokio::task::spawn_blocking(move || work(&cancellation)).await.unwrap_or_else(|panic| {
        let message = format!("internal error in sdfg, please report it: {panic}").into();
        Err(Error { code: ErrorCode::InternalError, message, data: None })
    })
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[tokio::test]
    async fn a_panic_costs_one_request() {
        let error = run::<()>(|_| panic!("no such node")).await.unwrap_err();
        assert_eq!(error.code, ErrorCode::InternalError);
        assert!(error.message.contains("no such node"), "{error}");
        assert_eq!(run(|cancellation| cancellation.check().map(|()| 7)).await, Ok(7));
    }

    #[tokio::test]
    async fn dropping_the_request_cancels_its_work() {
        let ((resume, resumed), (report, reported)) = (mpsc::channel(), mpsc::channel());
        let request = run(move |cancellation| {
            resumed.recv().unwrap();
            report.send(cancellation.check()).unwrap();
            Ok(())
        });
        tokio::select! {
            biased;
            _ = request => unreachable!("the work has not been resumed"),
            () = async {} => {}
        }
        resume.send(()).unwrap();
        assert_eq!(reported.recv().unwrap(), Err(Error::request_cancelled()));
    }
}
