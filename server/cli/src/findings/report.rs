//! What `sdfg check` prints, in any format.

use std::io;

use annotate_snippets::Renderer;
use sdfg_ir::Severity;

use super::{human, json, sarif};
use crate::arguments::ReportFormat;
use crate::document::Document;
use crate::terminal::{self, Outcome, counted};

/// Findings are printed as they come, so a folder of large graphs takes the memory of one.
pub struct Report {
    format: ReportFormat,
    renderer: Renderer,
    severities: Vec<Severity>,
    /// The findings that `--fix` would mend.
    fixable: usize,
    pub files: usize,
    pub fixes: usize,
}

impl Report {
    pub fn begin(format: ReportFormat) -> Outcome<Report> {
        terminal::print(&match format {
            ReportFormat::Human => String::new(),
            ReportFormat::Json => "[".into(),
            ReportFormat::Sarif => sarif::opening(),
        })?;
        let renderer = terminal::renderer(&io::stdout());
        Ok(Report { format, renderer, severities: Vec::new(), fixable: 0, files: 0, fixes: 0 })
    }

    pub fn add(&mut self, document: &Document) -> Outcome {
        for diagnostic in document.diagnostics() {
            let separator = if self.severities.is_empty() { "" } else { "," };
            terminal::print(&match self.format {
                ReportFormat::Human => human::diagnostic(document, diagnostic, &self.renderer),
                ReportFormat::Json => format!("{separator}\n{}", json::diagnostic(document, diagnostic)),
                ReportFormat::Sarif => format!("{separator}\n{}", sarif::result(document, diagnostic)),
            })?;
            self.severities.push(diagnostic.severity);
            self.fixable += usize::from(document.snapshot.is_fixable(diagnostic));
        }
        Ok(())
    }

    /// For a person, and so never within JSON.
    pub fn say(&self, text: &str) -> Outcome {
        if self.format == ReportFormat::Human {
            return terminal::print(text);
        }
        terminal::print_aside(text);
        Ok(())
    }

    pub fn has_errors(&self) -> bool {
        self.severities.contains(&Severity::Error)
    }

    /// `is_complete` unless a file could not be read or written.
    pub fn finish(self, is_complete: bool) -> Outcome {
        let last_break = if self.severities.is_empty() { "" } else { "\n" };
        terminal::print(&match self.format {
            ReportFormat::Human if self.files == 0 && !is_complete => String::new(),
            ReportFormat::Human => format!("Checked {}: {}\n", counted(self.files, "file"), self.tally()),
            ReportFormat::Json => format!("{last_break}]\n"),
            ReportFormat::Sarif => format!("{last_break}{}\n", sarif::closing(is_complete)),
        })
    }

    fn tally(&self) -> String {
        let counts = [Severity::Error, Severity::Warning, Severity::Hint].into_iter().filter_map(|severity| {
            let count = self.severities.iter().filter(|found| **found == severity).count();
            (count > 0).then(|| counted(count, severity.name()))
        });
        let findings = if self.severities.is_empty() { "no findings".to_owned() } else { sdfg_ir::listed(counts) };
        match (self.fixes, self.fixable) {
            (0, 0) => findings,
            (0, fixable) => format!("{findings}; `--fix` mends {fixable}"),
            (1, _) => format!("{findings} after 1 fix"),
            (fixes, _) => format!("{findings} after {fixes} fixes"),
        }
    }
}
