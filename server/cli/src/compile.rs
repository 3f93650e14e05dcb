//! `sdfg gen`, `build` and `run`.

use std::io;
use std::time::Duration;

use annotate_snippets::Level;
use sdfg_analysis::Signature;
use sdfg_codegen::Generated;
use sdfg_ide::Settings;
use sdfg_ir::{Diagnostic, Name, NameMap, listed};
use sdfg_toolchain::{Builder, Call, Error, Values};
use serde_json::json;

use crate::arguments::{Compilation, Format, Generate, Run};
use crate::document::Document;
use crate::settings::{self, SettingsFiles, overridden};
use crate::terminal::{self, Failure, Outcome, counted, inert};

pub fn generate(arguments: &Generate) -> Outcome {
    let unit = Unit::new(&arguments.compilation, &arguments.defined, &[])?;
    let files = unit.reported(sdfg_toolchain::write_folder(&unit.generated, &arguments.output))?;
    terminal::print(&inert(&format!("Wrote {} to {}\n", counted(files.len(), "file"), arguments.output.display())))
}

pub fn build(arguments: &Generate) -> Outcome {
    let unit = Unit::new(&arguments.compilation, &arguments.defined, &[])?;
    let library = unit.reported(unit.builder(&arguments.compilation)?.build_into(&arguments.output))?;
    terminal::print(&inert(&format!("Built {}\n", library.display())))
}

pub fn run(arguments: &Run) -> Outcome {
    let unit = Unit::new(&arguments.compilation, &[], &arguments.defined)?;
    let (program, facts) = unit.document.snapshot.graph().expect("code was generated from it");
    let signature = Signature::of(program, facts);
    let values = Values { defined: &arguments.defined, defaults: &unit.defaults };
    let mut call = unit.reported(match &arguments.inputs {
        Some(path) => Call::from_npz(program, &signature, values, path),
        None => Call::sampled(program, &signature, values),
    })?;
    if !call.zeroed().is_empty() {
        let names = listed(call.zeroed().iter().map(|name| format!("`{name}`")));
        terminal::tell(Level::NOTE, format_args!("not in the inputs, and so all zeros: {names}"));
    }
    let builder = unit.builder(&arguments.compilation)?;
    let seconds = unit.reported(call.run(&builder, arguments.repeat, &mut io::stdout()))?;
    if let Some(path) = &arguments.outputs {
        unit.reported(call.write_npz(path))?;
    }

    let is_summarized = arguments.inputs.is_none() || arguments.outputs.is_none();
    match arguments.format {
        Format::Human if is_summarized => terminal::print(&inert(&call.summary()))?,
        Format::Json if arguments.inputs.is_none() => terminal::print_aside(&inert(&call.summary())),
        _ => {}
    }
    terminal::print(&match arguments.format {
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
    /// `defined` are the values of the symbols in a call.
    fn new(compilation: &Compilation, constants: &[(Name, i64)], defined: &[(Name, i64)]) -> Outcome<Unit> {
        let mut files = SettingsFiles::default();
        let file = files.of_graph(&compilation.graph)?.map(|(file, _)| file);
        if let Some(file) = file.filter(|file| !file.diagnostics().is_empty()) {
            file.show(file.diagnostics());
            return Err(Failure::Failed);
        }
        let settings = settings::of_file(file);
        let (options, defaults) = (compilation.options(&settings), settings.symbols.clone());
        // Generating reports what the target cannot do.
        let settings = Settings { target: None, ..overridden(settings, None, defined) };
        let document = Document::configured(&compilation.graph, settings, constants)?;
        document.show(document.diagnostics());
        if document.diagnostics().iter().any(Diagnostic::is_error) {
            return Err(Failure::Failed);
        }
        let generated = document.or_show(document.snapshot.generate(&options))?;
        Ok(Unit { document, generated, defaults })
    }

    fn builder(&self, compilation: &Compilation) -> Outcome<Builder<'_>> {
        let builder = self.reported(Builder::new(&self.generated, compilation.blas))?;
        if !builder.has_openmp() {
            terminal::tell(Level::WARNING, "the C++ compiler has no working OpenMP, so the kernel will use one thread");
        }
        Ok(builder)
    }

    fn reported<T>(&self, result: Result<T, Error>) -> Outcome<T> {
        result.map_err(|error| match error {
            Error::Located(diagnostic) => {
                self.document.show(&[*diagnostic]);
                Failure::Failed
            }
            Error::Unreadable(..) | Error::Usage(_) => Failure::Usage.because(error),
            Error::Failed(_) => Failure::Failed.because(error),
        })
    }
}
