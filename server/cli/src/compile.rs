//! `sdfg gen`, `build` and `run`.

use std::io;
use std::num::NonZeroU32;
use std::time::Duration;

use annotate_snippets::Level;
use sdfg_analysis::Signature;
use sdfg_codegen::{Generated, Options};
use sdfg_ide::Settings;
use sdfg_ir::{Diagnostic, NameMap, listed};
use sdfg_toolchain::{Builder, Call, Error, Launch, Streams, Values};
use serde_json::json;

use crate::arguments::{Compilation, Format, Generate, Run};
use crate::definitions::{self, Definition};
use crate::document::Document;
use crate::settings::{self, SettingsFiles, overridden};
use crate::terminal::{self, Failure, Outcome, counted, inert};
use crate::{profile, progress, remarks};

pub fn generate(arguments: &Generate) -> Outcome {
    let unit = Unit::of_library(arguments)?;
    let files = unit.reported(sdfg_toolchain::write_folder(&unit.generated, &arguments.output))?;
    terminal::print(&inert(&format!("Wrote {} to {}\n", counted(files.len(), "file"), arguments.output.display())))
}

pub fn build(arguments: &Generate) -> Outcome {
    let unit = Unit::of_library(arguments)?;
    let builder = unit.builder(&arguments.compilation)?;
    let library = unit.compiling(|| builder.build_into(&arguments.output))?;
    terminal::print(&inert(&format!("Built {}\n", library.display())))
}

pub fn run(arguments: &Run) -> Outcome {
    let unit = Unit::of_call(arguments)?;
    if arguments.ranks.is_some_and(|ranks| ranks.get() > 1) && unit.generated.mpi.is_none() {
        return Err(Failure::Usage.because(
            "--ranks needs a graph that uses MPI: a map with the `MPI` schedule, or a node that communicates",
        ));
    }
    match (&arguments.trace, unit.generated.has_timers || arguments.profile) {
        (Some(_), false) => {
            return Err(
                Failure::Usage.because("--trace needs timers: add --profile, or `@instrument(\"Timer\")` to the graph")
            );
        }
        (None, true) if !arguments.profile => {
            terminal::tell(Level::NOTE, "the graph has timers; --trace FILE saves them")
        }
        _ => {}
    }
    let (program, facts) = unit.document.snapshot.graph().expect("code was generated from it");
    let signature = Signature::of(program, facts);
    let values = Values { defined: &definitions::symbols(&arguments.defined), defaults: &unit.defaults };
    let mut call = unit.reported(match &arguments.inputs {
        Some(path) => Call::from_npz(program, &signature, values, path),
        None => Call::sampled(program, &signature, values),
    })?;
    if !call.zeroed().is_empty() {
        let names = listed(call.zeroed().iter().map(|name| format!("`{name}`")));
        terminal::tell(Level::NOTE, format_args!("not in the inputs, and so all zeros: {names}"));
    }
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
    let rows = profile::rows(&unit.document, &unit.generated, &totals, arguments.repeat);
    if let Some(path) = &arguments.outputs {
        unit.reported(call.write_npz(path))?;
    }

    let is_summarized = arguments.inputs.is_none() || arguments.outputs.is_none();
    match arguments.format {
        Format::Human if is_summarized => terminal::print(&inert(&call.summary()))?,
        Format::Json if arguments.inputs.is_none() => terminal::print_aside(&inert(&call.summary())),
        _ => {}
    }
    if arguments.profile && arguments.format == Format::Human {
        terminal::print(&inert(&profile::table(&rows, seconds.iter().sum::<f64>() / seconds.len() as f64)))?;
    }
    terminal::print(&match arguments.format {
        Format::Json if arguments.profile => {
            format!("{}\n", json!({"seconds": seconds, "profile": profile::json(&rows)}))
        }
        Format::Human => format!("Ran {}{}\n", unit.generated.name, timing(seconds)),
        Format::Json => format!("{}\n", json!({"seconds": seconds})),
    })
}

fn timing(mut seconds: Vec<f64>) -> String {
    seconds.sort_by(f64::total_cmp);
    let [least, median] = [0, seconds.len() / 2].map(|index| Duration::from_secs_f64(seconds[index]));
    match seconds.len() {
        1 => format!(" in {least:.2?}"),
        calls => format!(" {calls} times: fastest {least:.2?}, median {median:.2?}"),
    }
}

/// A graph with its code.
struct Unit {
    document: Document,
    generated: Generated,
    /// The values that `sdfg.toml` gives symbols.
    defaults: NameMap<i64>,
}

impl Unit {
    fn of_library(Generate { compilation, defined, bindings, max_args, remarks, .. }: &Generate) -> Outcome<Unit> {
        let settings = settings_for(compilation)?;
        let (bindings, max_args) = (bindings.clone(), max_args.map(|limit| limit as usize));
        let options = Options { bindings, max_args, remarks: *remarks, ..compilation.options(&settings) };
        let (defaults, types) = (settings.symbols.clone(), definitions::types(defined));
        let settings = without_target(Settings { types, ..settings });
        let document = Document::configured(&compilation.graph, settings, &definitions::symbols(defined))?;
        let unit = Unit::new(document, &options, defaults)?;
        terminal::print(&inert(&remarks::listing(&unit.document, &unit.generated.remarks)))?;
        Ok(unit)
    }

    fn of_call(Run { compilation, defined, inputs, sanitize, profile, .. }: &Run) -> Outcome<Unit> {
        let settings = settings_for(compilation)?;
        let options = Options { sanitize: *sanitize, profile: *profile, ..compilation.options(&settings) };
        let settings_with = |defined: &[Definition]| without_target(overridden(settings.clone(), None, defined));
        let mut document = Document::configured(&compilation.graph, settings_with(defined), &[])?;
        if document.snapshot.is_generic() && !document.diagnostics().iter().any(Diagnostic::is_error) {
            let instances: Vec<_> = document.snapshot.instances().collect();
            let instance = match inputs {
                Some(path) => reported(&document, sdfg_toolchain::instance_for(&instances, path))?,
                None => {
                    document.note_instance();
                    instances[0].0
                }
            };
            let types = instance.0.iter().map(|(name, prim)| Definition::Type(name.clone(), *prim));
            document.reconfigure(settings_with(&defined.iter().cloned().chain(types).collect::<Vec<_>>()))?;
        }
        Unit::new(document, &options, settings.symbols.clone())
    }

    fn new(document: Document, options: &Options, defaults: NameMap<i64>) -> Outcome<Unit> {
        document.show(document.diagnostics());
        if document.diagnostics().iter().any(Diagnostic::is_error) {
            return Err(Failure::Failed);
        }
        let generated = progress::during("Generating code", || document.snapshot.generate(options));
        let generated = document.or_show(generated)?;
        Ok(Unit { document, generated, defaults })
    }

    fn builder(&self, compilation: &Compilation) -> Outcome<Builder<'_>> {
        let builder = self.reported(Builder::new(&self.generated, compilation.blas, compilation.emulate))?;
        if !builder.has_openmp() {
            terminal::tell(Level::WARNING, "the C++ compiler has no working OpenMP, so the kernel will use one thread");
        }
        Ok(builder)
    }

    fn compiling<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Outcome<T> {
        self.reported(progress::during(format_args!("Compiling {}", self.generated.name), work))
    }

    fn reported<T>(&self, result: Result<T, Error>) -> Outcome<T> {
        reported(&self.document, result)
    }
}

fn settings_for(compilation: &Compilation) -> Outcome<Settings> {
    let mut files = SettingsFiles::default();
    let file = files.of_graph(&compilation.graph)?.map(|(file, _)| file);
    if let Some(file) = file.filter(|file| !file.diagnostics().is_empty()) {
        file.show(file.diagnostics());
        return Err(Failure::Failed);
    }
    Ok(settings::of_file(file))
}

/// Generating reports what the target cannot do, so the check need not.
fn without_target(settings: Settings) -> Settings {
    Settings { target: None, ..settings }
}

fn reported<T>(document: &Document, result: Result<T, Error>) -> Outcome<T> {
    result.map_err(|error| match error {
        Error::Located(diagnostic) => {
            document.show(&[*diagnostic]);
            Failure::Failed
        }
        Error::Unreadable(..) | Error::Usage(_) => Failure::Usage.because(error),
        Error::Failed(_) => Failure::Failed.because(error),
    })
}
