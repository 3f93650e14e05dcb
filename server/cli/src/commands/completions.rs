//! `sdfg completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::arguments::Arguments;
use crate::terminal::{self, Outcome};

pub fn completions(shell: Shell) -> Outcome {
    // The generator panics if its output fails, as a closed pipe does.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "sdfg", &mut script);
    terminal::print(&String::from_utf8_lossy(&script))
}
