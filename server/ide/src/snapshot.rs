//! All that is known about one version of a text.

use std::sync::{Arc, OnceLock};

use sdfg_analysis::Facts;
use sdfg_codegen::{Generated, Options};
use sdfg_formats::{LineIndex, Reading, SourceMap};
use sdfg_ir::{Diagnostic, Name, Program};

use crate::element::Elements;
use crate::hover::{Context, Hover};
use crate::symbols::{self, UnknownSymbol};

/// Making, using and dropping one needs a stack of [`sdfg_formats::STACK_BYTES`].
pub struct Snapshot {
    source: SourceMap,
    graph: Option<(Program, Facts)>,
    diagnostics: Vec<Diagnostic>,
    lines: OnceLock<LineIndex>,
    elements: OnceLock<Elements>,
}

impl Snapshot {
    pub fn new(text: Arc<str>) -> Snapshot {
        Self::checked(sdfg_formats::read(text))
    }

    /// Makes each of these symbols a constant of the root graph before checking it.
    pub fn with_symbols(text: Arc<str>, values: &[(Name, i64)]) -> Result<Snapshot, UnknownSymbol> {
        let mut reading = sdfg_formats::read(text);
        // The symbol may be what the reader could not read, and its errors say more.
        if let Some(program) =
            reading.program.as_mut().filter(|_| !reading.diagnostics.iter().any(Diagnostic::is_error))
        {
            values.iter().try_for_each(|(name, value)| symbols::fix(program, name, *value))?;
        }
        Ok(Self::checked(reading))
    }

    fn checked(Reading { program, source, mut diagnostics }: Reading) -> Snapshot {
        let graph = program.map(|program| {
            let facts = Facts::of(&program);
            diagnostics.extend(sdfg_rules::check(&program, &facts));
            (program, facts)
        });
        let diagnostics = by_place(diagnostics, &source);
        Snapshot { source, graph, diagnostics, lines: OnceLock::new(), elements: OnceLock::new() }
    }

    /// Sorted by place.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub fn source(&self) -> &SourceMap {
        &self.source
    }

    pub fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(self.source.text()))
    }

    /// `None` if the text is too broken to hold a graph.
    pub fn graph(&self) -> Option<(&Program, &Facts)> {
        self.graph.as_ref().map(|(program, facts)| (program, facts))
    }

    /// Refuses, with the errors, a graph that has any.
    pub fn generate(&self, options: &Options) -> Result<Generated, Vec<Diagnostic>> {
        let errors: Vec<_> = self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).cloned().collect();
        let (program, facts) = self.graph().filter(|_| errors.is_empty()).ok_or(errors)?;
        sdfg_codegen::generate(program, facts, options).map_err(|errors| by_place(errors, &self.source))
    }

    /// Describes the innermost element around a byte of the text.
    pub fn hover(&self, offset: u32) -> Option<Hover> {
        let (program, facts) = self.graph()?;
        let elements = self.elements.get_or_init(|| Elements::of(program));
        let mut origins = self.source.origins_at(offset).into_iter();
        let (origin, (id, element)) = origins.find_map(|origin| Some((origin, elements.at(origin)?)))?;
        let card = Context { program, facts, id: *id }.describe(element)?;
        Some(Hover { markdown: card.finish(), origin })
    }
}

fn by_place(mut diagnostics: Vec<Diagnostic>, source: &SourceMap) -> Vec<Diagnostic> {
    diagnostics.sort_by_cached_key(|diagnostic| (source.range(&diagnostic.location), diagnostic.rule.code));
    diagnostics
}
