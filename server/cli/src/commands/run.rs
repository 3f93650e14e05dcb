//! `sdfg run`.

mod profile;

use std::io;
use std::num::NonZeroU32;
use std::time::Duration;

use annotate_snippets::Level;
use sdfg_analysis::Signature;
use sdfg_codegen::Generated;
use sdfg_ir::listed;
use sdfg_toolchain::{Call, Launch, Streams, Values};
use serde_json::json;

use crate::arguments::{Format, Run};
use crate::definitions;
use crate::document::is_same_file;
use crate::terminal::{self, Failure, Outcome, inert};
use crate::unit::Unit;

pub fn run(arguments: &Run) -> Outcome {
    protect_sources(arguments)?;
    let unit = Unit::of_call(arguments)?;
    check_options(arguments, &unit.generated)?;
    let mut call = prepared_call(arguments, &unit)?;
    let builder = unit.builder(&arguments.compilation)?;
    let builder = if arguments.sanitize { unit.reported(builder.sanitizing())? } else { builder };
    let scratch = (arguments.profile && arguments.trace.is_none()).then(|| builder.scratch());
    let scratch = unit.reported(scratch.transpose())?;
    let trace = arguments.trace.clone().or(scratch.as_ref().map(|folder| folder.path().join("trace.json")));
    let ranks = arguments.ranks.unwrap_or(NonZeroU32::MIN);
    let launch = Launch { repeat: arguments.repeat, ranks, trace: trace.as_deref() };
    let executable = unit.compiling(|| call.compile(&builder))?;
    let streams = Streams { output: &mut io::stdout(), errors: &mut io::stderr() };
    let seconds = unit.reported(call.run(&executable, &launch, streams))?;
    let totals =
        trace.filter(|_| arguments.profile && unit.generated.has_timers).map(|it| sdfg_toolchain::read_timers(&it));
    let totals = unit.reported(totals.transpose())?.unwrap_or_default();
    if let Some(path) = &arguments.outputs {
        unit.reported(call.write_npz(path))?;
    }
    let rows = profile::rows(&unit.document, &unit.generated, &totals, arguments.repeat);
    match arguments.format {
        Format::Human => print_for_a_person(arguments, &unit.generated, &call, &rows, seconds),
        Format::Json => print_json(arguments, &call, &rows, &seconds),
    }
}

/// The outputs may replace the inputs, as when a model goes on from its last state.
fn protect_sources(Run { compilation, inputs, outputs, trace, .. }: &Run) -> Outcome {
    let graph = Some(&compilation.graph);
    for (written, read) in [(outputs, graph), (trace, graph), (trace, inputs.as_ref())] {
        if let Some((path, _)) = written.as_ref().zip(read).filter(|(written, read)| is_same_file(written, read)) {
            return Err(
                Failure::Usage.because(format_args!("{} is read by this run, and would be lost", path.display()))
            );
        }
    }
    Ok(())
}

/// Those that need something of the graph.
fn check_options(arguments: &Run, generated: &Generated) -> Outcome {
    if arguments.ranks.is_some_and(|ranks| ranks.get() > 1) && generated.mpi.is_none() {
        let cause = "--ranks needs a graph that uses MPI: a map with the `MPI` schedule, or a node that communicates";
        return Err(Failure::Usage.because(cause));
    }
    if arguments.trace.is_some() && !arguments.profile && !generated.has_timers {
        let cause = "--trace needs timers: add --profile, or `@instrument(\"Timer\")` to the graph";
        return Err(Failure::Usage.because(cause));
    }
    if arguments.trace.is_none() && !arguments.profile && generated.has_timers {
        terminal::tell(Level::NOTE, "the graph has timers; --trace FILE saves them");
    }
    Ok(())
}

fn prepared_call(arguments: &Run, unit: &Unit) -> Outcome<Call> {
    let (program, facts) = unit.document.snapshot.graph().expect("code was generated from it");
    let signature = Signature::of(program, facts);
    let values = Values { defined: &definitions::symbols(&arguments.defined), defaults: &unit.defaults };
    let call = unit.reported(match &arguments.inputs {
        Some(path) => Call::from_npz(program, &signature, values, path),
        None => Call::sampled(program, &signature, values),
    })?;
    if !call.zeroed().is_empty() {
        let names = listed(call.zeroed().iter().map(|name| format!("`{name}`")));
        terminal::tell(Level::NOTE, format_args!("not in the inputs, and so all zeros: {names}"));
    }
    Ok(call)
}

fn print_for_a_person(
    arguments: &Run,
    generated: &Generated,
    call: &Call,
    rows: &[profile::Row],
    seconds: Vec<f64>,
) -> Outcome {
    if arguments.inputs.is_none() || arguments.outputs.is_none() {
        terminal::print(&inert(&call.summary()))?;
    }
    if arguments.profile {
        terminal::print(&inert(&profile::table(rows, seconds.iter().sum::<f64>() / seconds.len() as f64)))?;
    }
    terminal::print(&format!("Ran {}{}\n", generated.name, timing(seconds)))
}

fn print_json(arguments: &Run, call: &Call, rows: &[profile::Row], seconds: &[f64]) -> Outcome {
    if arguments.inputs.is_none() {
        terminal::print_aside(&inert(&call.summary()));
    }
    let mut line = json!({"seconds": seconds});
    if arguments.profile {
        line["profile"] = profile::json(rows);
    }
    terminal::print(&format!("{line}\n"))
}

fn timing(mut seconds: Vec<f64>) -> String {
    seconds.sort_by(f64::total_cmp);
    let [least, median] = [0, seconds.len() / 2].map(|index| Duration::from_secs_f64(seconds[index]));
    match seconds.len() {
        1 => format!(" in {least:.2?}"),
        calls => format!(" {calls} times: fastest {least:.2?}, median {median:.2?}"),
    }
}
