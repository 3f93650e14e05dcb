//! Runs long work away from the thread that reads messages, and contains its panics.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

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
    tokio::task::spawn_blocking(move || work(&cancellation)).await.unwrap_or_else(|panic| Err(internal_error(panic)))
}

/// A panic costs one request, and not all later ones that need its lock.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn internal_error(cause: impl Display) -> Error {
    let message = format!("internal error in sdfg, please report it: {cause}").into();
    Error { code: ErrorCode::InternalError, message, data: None }
}

/// One thread for a series of analyses. The allocator keeps memory for each thread, so each analysis then reuses that
/// of the last. The thread ends after this is dropped.
pub struct Worker(mpsc::Sender<Box<dyn FnOnce() + Send>>);

impl Worker {
    pub fn start() -> Worker {
        let (sender, jobs) = mpsc::channel::<Box<dyn FnOnce() + Send>>();
        // Without a thread the jobs are dropped, and so fail.
        let thread = sdfg_ir::threads::builder();
        thread.spawn(move || jobs.into_iter().for_each(|job| job())).ok();
        Worker(sender)
    }

    /// The work starts without the result being awaited.
    pub fn run<T: Send + 'static, W: FnOnce() -> T + Send + 'static>(
        &self,
        work: W,
    ) -> impl Future<Output = Result<T>> + use<T, W> {
        let (reply, outcome) = tokio::sync::oneshot::channel();
        self.0.send(Box::new(move || drop(reply.send(catch_unwind(AssertUnwindSafe(work)))))).ok();
        async {
            outcome.await.map_err(|_| internal_error("no thread could be started"))?.map_err(|panic| {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                internal_error(text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic"))
            })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_costs_one_request() {
        let error = run::<()>(|_| panic!("no such node")).await.unwrap_err();
        assert_eq!(error.code, ErrorCode::InternalError);
        assert!(error.message.contains("no such node"), "{error}");
        assert_eq!(run(|cancellation| cancellation.check().map(|()| 7)).await, Ok(7));
    }

    #[tokio::test]
    async fn a_panic_costs_one_analysis() {
        let worker = Worker::start();
        let error = worker.run(|| -> u8 { panic!("no such node") }).await.unwrap_err();
        assert!(error.message.contains("no such node"), "{error}");
        assert_eq!(worker.run(|| 7).await, Ok(7));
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
