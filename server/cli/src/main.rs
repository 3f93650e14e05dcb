//! The `sdfg` command.

mod arguments;
mod commands;
mod definitions;
mod document;
mod findings;
mod help;
mod progress;
mod settings;
mod terminal;
mod unit;

use std::process::ExitCode;

use clap::Parser;

use crate::arguments::{Arguments, Command};
use crate::commands::{check, compare, completions, convert, doctor, draw, explain, format, generate, info, run};
use crate::terminal::Failure;

/// Reading and checking make very many small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The analysis of the next edit needs the memory that the last one freed.
const KEEP_FREED_MILLISECONDS: std::ffi::c_long = 20_000;

fn main() -> ExitCode {
    let command = Arguments::parse().command;
    let worker = sdfg_ir::threads::builder().spawn(|| execute(command));
    match worker {
        Ok(worker) => worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(cause) => Failure::Failed.because(format_args!("cannot start a thread: {cause}")).into(),
    }
}

fn execute(command: Command) -> ExitCode {
    let outcome = match command {
        Command::Check(arguments) => check::check(&arguments),
        Command::Gen(arguments) => generate::generate(&arguments),
        Command::Build(arguments) => generate::build(&arguments),
        Command::Run(arguments) => run::run(&arguments),
        Command::Convert(arguments) => convert::convert(&arguments),
        Command::Fmt { paths, check } => format::format(&paths, check),
        Command::Diff { old, new } => compare::diff(&old, &new),
        Command::Hash { graph } => compare::hash(&graph),
        Command::Info(arguments) => info::info(&arguments),
        Command::Draw(arguments) => draw::draw(&arguments),
        Command::Explain { code } => explain::explain(code.as_deref()),
        Command::Doctor => doctor::doctor(),
        Command::Completions { shell } => completions::completions(shell),
        Command::Lsp { .. } => {
            mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, KEEP_FREED_MILLISECONDS);
            return sdfg_lsp::serve();
        }
    };
    outcome.map_or_else(ExitCode::from, |()| ExitCode::SUCCESS)
}
