//! A snapshot's graph as text and as JSON.
//!
//! A graph with errors converts. Text with [unread](Snapshot::unread) parts does not, as its author can mend them;
//! JSON does, without those parts, and the caller tells the user.

use std::borrow::Cow;
use std::sync::Arc;

use sdfg_ir::{Diagnostic, Generation, Program};

use crate::findings::in_order;
use crate::reading::Reading;
use crate::{Notation, Printing, Snapshot, Style};

impl Snapshot {
    /// The graph, printed anew: comments are not part of it. A generic one gives each of its instances.
    pub fn print(&self, style: Style) -> Printing {
        if self.is_generic() && self.unread().is_empty() {
            let titled = |(instance, program)| Ok(format!("# {instance}\n{}", Printing::of(program, style).text?));
            let texts: Result<Vec<_>, Vec<_>> = self.instances().map(titled).collect();
            return Printing { text: texts.map(|texts| texts.join("\n")), rejected: Vec::new() };
        }
        match self.convertible(matches!(style, Style::Metadata)) {
            Ok(program) => Printing::of(&program, style),
            Err(errors) => Printing { text: Err(errors), rejected: Vec::new() },
        }
    }

    /// The text in the formatter's layout, or its syntax errors. JSON stays as it is, and so do Windows' line ends.
    pub fn formatted(&self) -> Result<Arc<str>, Vec<Diagnostic>> {
        match self.source().notation() {
            Notation::Text => {
                let text = self.source().text();
                let formatted = sdfg_syntax::format(text)?;
                let has_crlf = text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
                Ok(if has_crlf { formatted.replace('\n', "\r\n") } else { formatted }.into())
            }
            Notation::Json if self.graph().is_some() => Ok(self.source().text().clone()),
            Notation::Json => Err(self.unread().to_vec()),
        }
    }

    /// What the text may not mean as its author does: a graph that is left out, an attribute that DaCe will ignore.
    pub fn doubts(&self) -> Vec<Diagnostic> {
        let is_doubt = |found: &&Diagnostic| {
            !found.is_error() && sdfg_text::RULES.contains(&found.rule) && found.rule != &sdfg_text::USELESS_ALLOW
        };
        self.diagnostics().iter().filter(is_doubt).cloned().collect()
    }

    /// Whether the text already is JSON for the release that is written for that generation, or for any.
    pub fn is_json_of(&self, generation: Option<Generation>) -> bool {
        let is_json = self.source().notation() == Notation::Json && self.graph().is_some();
        is_json && generation.is_none_or(|generation| self.source().is_of_release(generation))
    }

    /// By default in the generation that fits the graph. JSON that [needs no change](Self::is_json_of) gets none.
    pub fn json(&self, generation: Option<Generation>, keeps_metadata: bool) -> Result<Arc<str>, Vec<Diagnostic>> {
        if self.is_json_of(generation) {
            return Ok(self.source().text().clone());
        }
        let program = self.convertible(keeps_metadata)?;
        let generation = generation.unwrap_or_else(|| sdfg_formats::fitting_generation(&program));
        let json = sdfg_formats::write(&program, generation).map_err(|errors| in_order(errors, self.source()))?;
        Ok(json.to_string().into())
    }

    /// The graph as JSON, with the bytes of `base` wherever the two agree. The errors lie in this snapshot.
    pub fn merged_into(&self, base: Base, generation: Option<Generation>) -> Result<Arc<str>, Vec<Diagnostic>> {
        let merged = sdfg_merge::merge(base.0, &*self.convertible(false)?, generation);
        merged.map(Arc::from).map_err(|errors| in_order(errors, self.source()))
    }

    /// `None` unless it is JSON that was read whole.
    pub fn as_base(&self) -> Option<Base> {
        (self.is_json_of(None) && self.unread().is_empty()).then(|| Base(self.source().text().clone()))
    }

    fn convertible(&self, keeps_metadata: bool) -> Result<Cow<'_, Program>, Vec<Diagnostic>> {
        let program = match self.source().notation() {
            Notation::Text if !self.unread().is_empty() => None,
            Notation::Json if keeps_metadata => {
                sdfg_formats::read_with_metadata(self.source().text().clone()).program.map(Cow::Owned)
            }
            // A setting has changed this snapshot's own graph.
            _ if self.settings().has_c_default_types => {
                Reading::of_instances(self.source().text().clone(), Some(self.source()), &self.settings().types)
                    .program
                    .map(Cow::Owned)
            }
            _ => self.graph().map(|(program, _)| Cow::Borrowed(program)),
        };
        let program = program.ok_or_else(|| self.unread().to_vec())?;
        self.refuse_generic().map(|()| program)
    }
}

/// JSON that an edit can be merged into without loss.
pub struct Base(Arc<str>);
