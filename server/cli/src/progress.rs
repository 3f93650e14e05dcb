//! Shows a terminal that long work goes on.

use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::ProgressBar;

use crate::terminal::inert;

/// Shorter work shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

/// The line is gone when this returns. `work` must print nothing.
pub fn during<T>(activity: impl Display, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (activity, (working, ended)) = (inert(&activity.to_string()), mpsc::channel::<()>());
    std::thread::scope(|threads| {
        threads.spawn(move || {
            if ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                let spinner = ProgressBar::new_spinner().with_message(activity);
                spinner.enable_steady_tick(TICK);
                ended.recv().ok();
                spinner.finish_and_clear();
            }
        });
        let _working = working;
        work()
    })
}
