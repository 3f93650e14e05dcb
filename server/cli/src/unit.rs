//! A graph with its code, which `gen`, `build` and `run` start from.

use annotate_snippets::Level;
use sdfg_codegen::{Generated, Options};
use sdfg_ide::Settings;
use sdfg_ir::{Diagnostic, NameMap};
use sdfg_toolchain::{Builder, Error};

use crate::arguments::{Compilation, Generate, Run};
use crate::definitions::{self, Definition};
use crate::document::Document;
use crate::findings::remarks;
use crate::progress;
use crate::settings::{self, overridden, without_target};
use crate::terminal::{self, Failure, Outcome, inert};

pub struct Unit {
    pub document: Document,
    pub generated: Generated,
    /// The values that `sdfg.toml` gives symbols.
    pub defaults: NameMap<i64>,
}

impl Unit {
    pub fn of_library(
        Generate { compilation, defined, bindings, max_args, remarks, output }: &Generate,
    ) -> Outcome<Unit> {
        if terminal::is_standard_stream(output) {
            return Err(Failure::Usage.because("the code is several files, so `-o` takes a folder and not `-`"));
        }
        let settings = settings::if_correct(&compilation.graph)?;
        let (bindings, max_args) = (bindings.clone(), max_args.map(|limit| limit as usize));
        let options = Options { bindings, max_args, remarks: *remarks, ..compilation.options(&settings) };
        let (defaults, types) = (settings.symbols.clone(), definitions::types(defined));
        let settings = without_target(Settings { types, ..settings });
        let document = Document::configured(&compilation.graph, settings, &definitions::symbols(defined))?;
        let unit = Unit::new(document, &options, defaults)?;
        terminal::print(&inert(&remarks::listing(&unit.document, &unit.generated.remarks)))?;
        Ok(unit)
    }

    pub fn of_call(Run { compilation, defined, inputs, sanitize, profile, .. }: &Run) -> Outcome<Unit> {
        let settings = settings::if_correct(&compilation.graph)?;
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

    pub fn builder(&self, compilation: &Compilation) -> Outcome<Builder<'_>> {
        let builder = self.reported(Builder::new(&self.generated, compilation.blas, compilation.emulate))?;
        if !builder.has_openmp() {
            terminal::tell(Level::WARNING, "the C++ compiler has no working OpenMP, so the kernel will use one thread");
        }
        Ok(builder)
    }

    pub fn compiling<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Outcome<T> {
        self.reported(progress::during(format_args!("Compiling {}", self.generated.name), work))
    }

    pub fn reported<T>(&self, result: Result<T, Error>) -> Outcome<T> {
        reported(&self.document, result)
    }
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
