//! The `sdfg` command.

mod arguments;
mod check;
mod compare;
mod compile;
mod convert;
mod document;
mod folders;
mod format;
mod human;
mod json;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

use crate::arguments::{Arguments, Command};
use crate::terminal::{Failure, Outcome};

fn main() -> ExitCode {
    let command = Arguments::parse().command;
    let worker = std::thread::Builder::new().stack_size(sdfg_formats::STACK_BYTES).spawn(|| execute(command));
    match worker {
        Ok(worker) => worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(cause) => Failure::Failed.because(format_args!("cannot start a thread: {cause}")).into(),
    }
}

fn execute(command: Command) -> ExitCode {
    let outcome = match command {
        Command::Check { paths, format } => check::check(&paths, format),
        Command::Gen(arguments) => compile::generate(&arguments),
        Command::Build(arguments) => compile::build(&arguments),
        Command::Run(arguments) => compile::run(&arguments),
        Command::Convert(arguments) => convert::convert(&arguments),
        Command::Fmt { paths, check } => format::format(&paths, check),
        Command::Diff { old, new } => compare::diff(&old, &new),
        Command::Hash { graph } => compare::hash(&graph),
        Command::Explain { code } => explain(&code),
        Command::Lsp { .. } => return sdfg_lsp::serve(),
    };
    outcome.map_or_else(ExitCode::from, |()| ExitCode::SUCCESS)
}

fn explain(code: &str) -> Outcome {
    let Some(rule) = sdfg_rules::find(code) else {
        let mut codes: Vec<_> = sdfg_rules::all().map(|rule| rule.code).collect();
        codes.sort_unstable();
        return Err(
            Failure::Usage.because(format_args!("no rule has the code `{code}`; these exist:\n{}", codes.join("\n")))
        );
    };
    terminal::print(&format!("{} ({})\n\n{}", rule.code, rule.severity.name(), rule.explanation()))
}
