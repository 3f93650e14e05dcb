//! The client's process. If it dies, a child of its own may still hold our input open.

use std::time::Duration;

const CHECK_EVERY: Duration = Duration::from_secs(1);

/// Never for a process that is unknown here from the start, as the client of a server in a container is.
pub async fn ended(process: u64) {
    if is_gone(process) {
        std::future::pending().await
    }
    while !is_gone(process) {
        tokio::time::sleep(CHECK_EVERY).await;
    }
}

/// A process of another user lives, though it may not be signalled.
#[cfg(unix)]
fn is_gone(process: u64) -> bool {
    use rustix::io::Errno;
    use rustix::process::{Pid, test_kill_process};

    i32::try_from(process).ok().and_then(Pid::from_raw).is_some_and(|it| test_kill_process(it) == Err(Errno::SRCH))
}

#[cfg(not(unix))]
fn is_gone(_: u64) -> bool {
    false
}
