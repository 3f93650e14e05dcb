//! `sdfg check`.

use std::path::Path;

use annotate_snippets::Level;
use sdfg_ide::Fixed;
use sdfg_toolchain::search::{COMPRESSED, JSON, TEXT, graph_files};
use sdfg_toolchain::{GraphFile, write_graph};

use crate::arguments::Check;
use crate::document::Document;
use crate::findings::report::Report;
use crate::settings::{self, SettingsFiles, overridden};
use crate::terminal::{self, Failure, Outcome, inert};

/// A path that cannot be read or written does not keep the others from being checked.
pub fn check(arguments: &Check) -> Outcome {
    if arguments.fix && arguments.paths.iter().any(|path| terminal::is_standard_stream(path)) {
        return Err(Failure::Usage.because("`--fix` rewrites files, and cannot rewrite standard input"));
    }
    let mut checker = Checker { arguments, report: Report::begin(arguments.format)?, settings: Default::default() };
    let paths = arguments
        .paths
        .iter()
        .flat_map(|path| graph_files(path, &[JSON, COMPRESSED, TEXT]))
        .map(|found| found.map_err(|cause| Failure::Usage.because(cause)));
    let worst = paths.filter_map(|path| path.and_then(|path| checker.check(&path)).err()).max();
    let has_errors = checker.report.has_errors();
    checker.report.finish(worst.is_none())?;
    worst.max(has_errors.then_some(Failure::Failed)).map_or(Ok(()), Err)
}

struct Checker<'a> {
    arguments: &'a Check,
    report: Report,
    settings: SettingsFiles,
}

impl Checker<'_> {
    fn check(&mut self, path: &Path) -> Outcome {
        let (file, is_new) = self.settings.of_graph(path)?.unzip();
        // The mistake may be in the line that turns a rule off.
        let fixes = self.arguments.fix && file.is_none_or(|file| file.diagnostics().is_empty());
        if let (Some(file), Some(true)) = (file, is_new) {
            self.report.add(file)?;
            if self.arguments.fix && !fixes {
                terminal::tell(Level::NOTE, format_args!("no graph gets a fix until {} is correct", file.name));
            }
        }
        let settings = overridden(settings::of_file(file), self.arguments.target, &self.arguments.defined);
        let mut document = Document::configured(path, settings, &[])?;
        let fixing = if fixes { self.fix(&mut document) } else { Ok(()) };
        self.report.files += 1;
        self.report.add(&document).and(fixing)
    }

    /// If the file is not written, the document stays as the file is.
    fn fix(&mut self, document: &mut Document) -> Outcome {
        let Some(Fixed { snapshot, applied }) = document.snapshot.fixed() else {
            let has_safe_fix = document.diagnostics().iter().flat_map(|found| &found.fixes).any(|fix| fix.is_safe);
            if has_safe_fix && !document.snapshot.unread().is_empty() {
                terminal::tell(Level::NOTE, format_args!("{} gets no fix until it can be read whole", document.name));
            }
            return Ok(());
        };
        let on_disk = GraphFile::read(&document.path).ok().and_then(|file| file.text.ok());
        if on_disk.as_ref() != Some(document.snapshot.source().text()) {
            let name = &document.name;
            return Err(Failure::Failed.because(format_args!("{name} was not fixed: it changed while it was checked")));
        }
        let written = write_graph(&document.path, snapshot.source().text(), document.packing);
        written.map_err(|error| Failure::Failed.because(error))?;
        document.snapshot = snapshot;
        self.report.fixes += applied.len();
        applied.iter().try_for_each(|title| self.report.say(&inert(&format!("Fixed {}: {title}\n", document.name))))
    }
}
