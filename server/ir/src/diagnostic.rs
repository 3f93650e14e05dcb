//! Findings. One value feeds the terminal, JSON and the language server.

use crate::{Fix, Location, Rule, Severity};

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub location: Location,
    pub message: String,
    pub related: Vec<(Location, String)>,
    /// The next step for the user.
    pub help: Option<String>,
    /// The best comes first.
    pub fixes: Vec<Fix>,
}

impl Diagnostic {
    pub fn new(rule: &'static Rule, location: impl Into<Location>, message: impl Into<String>) -> Self {
        let (location, message) = (location.into(), message.into());
        Self { rule, severity: rule.severity, location, message, related: Vec::new(), help: None, fixes: Vec::new() }
    }

    pub fn label(mut self, location: impl Into<Location>, message: impl Into<String>) -> Self {
        self.related.push((location.into(), message.into()));
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn fix(mut self, fix: Fix) -> Self {
        self.fixes.push(fix);
        self
    }

    /// For what would be an error, had DaCe not been seen to run it.
    pub fn as_warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
