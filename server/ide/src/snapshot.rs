//! All that is known about one version of a text.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use sdfg_analysis::Facts;
use sdfg_codegen::{Generated, Options};
use sdfg_formats::{DecodeError, EXPRESSION_SYNTAX, LineIndex};
use sdfg_ir::{Diagnostic, Name, Program};

use crate::element::Elements;
use crate::hover::{Context, Hover};
use crate::mention::named_at;
use crate::source::{Notation, Reading, Source};
use crate::symbols::{self, UnknownSymbol};

/// Making, using and dropping one needs a stack of [`sdfg_formats::STACK_BYTES`].
pub struct Snapshot {
    source: Source,
    graph: Option<(Program, Facts)>,
    diagnostics: Vec<Diagnostic>,
    unread: Vec<Diagnostic>,
    lines: OnceLock<LineIndex>,
    elements: OnceLock<Elements>,
}

impl Snapshot {
    /// Of JSON or of the text syntax.
    pub fn new(text: Arc<str>) -> Snapshot {
        Self::checked(Reading::of(text, None))
    }

    /// Of a later version of this text. Only what changed is parsed again.
    pub fn edited(&self, text: Arc<str>) -> Snapshot {
        Self::checked(Reading::of(text, Some(&self.source)))
    }

    /// Of a file whose bytes are no text.
    pub fn undecodable(error: &DecodeError) -> Snapshot {
        Self::checked(Reading { diagnostics: vec![error.diagnostic()], ..Reading::of("".into(), None) })
    }

    /// Makes each of these symbols a constant of the root graph before checking it.
    pub fn with_symbols(text: Arc<str>, values: &[(Name, i64)]) -> Result<Snapshot, UnknownSymbol> {
        let mut reading = Reading::of(text, None);
        // The symbol may be what the reader could not read, and its errors say more.
        if let Some(program) =
            reading.program.as_mut().filter(|_| !reading.diagnostics.iter().any(Diagnostic::is_error))
        {
            values.iter().try_for_each(|(name, value)| symbols::fix(program, name, *value))?;
        }
        Ok(Self::checked(reading))
    }

    fn checked(Reading { program, source, mut diagnostics }: Reading) -> Snapshot {
        let unread = in_order(diagnostics.iter().filter(|found| drops_a_part(found)).cloned().collect(), &source);
        let graph = program.map(|program| {
            let facts = Facts::of(&program);
            diagnostics.extend(sdfg_rules::check(&program, &facts).into_iter().filter(|it| !source.is_doubtful(it)));
            (program, facts)
        });
        let diagnostics = in_order(diagnostics, &source);
        Snapshot { source, graph, diagnostics, unread, lines: OnceLock::new(), elements: OnceLock::new() }
    }

    /// Sorted by place.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The errors at parts of the text that the graph lacks, and that all which is made from it lacks too.
    pub fn unread(&self) -> &[Diagnostic] {
        &self.unread
    }

    pub fn source(&self) -> &Source {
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
        sdfg_codegen::generate(program, facts, options).map_err(|errors| in_order(errors, &self.source))
    }

    /// Describes what the name at a byte of the text stands for, or else the innermost element around it.
    pub fn hover(&self, offset: u32) -> Option<Hover> {
        let (program, facts) = self.graph()?;
        let elements = self.elements.get_or_init(|| Elements::of(program, facts));
        let origins = self.source.origins_at(offset).into_iter();
        let (origins, around): (Vec<_>, Vec<_>) = origins.filter_map(|it| Some((it, elements.at(it)?))).unzip();
        let (id, innermost) = around.first()?;
        let named = match self.source.notation() {
            Notation::Text => named_at(offset, &self.source, program, &around),
            Notation::Json => None,
        };
        let card = Context { program, facts, id: *id }.describe(named.as_ref().unwrap_or(innermost))?;
        Some(Hover { markdown: card.finish(), origin: origins[0] })
    }
}

/// Whether a reader's finding means that it left something out. It keeps the text of an expression that it cannot parse.
pub(crate) fn drops_a_part(found: &Diagnostic) -> bool {
    found.is_error() && found.rule != &EXPRESSION_SYNTAX
}

/// Sorted by place, and each once: the edges that text infers from one operand share its place and its mistakes.
pub(crate) fn in_order(mut diagnostics: Vec<Diagnostic>, source: &Source) -> Vec<Diagnostic> {
    let mut seen = HashSet::new();
    diagnostics.retain(|found| seen.insert((source.range(&found.location), found.rule.code, found.message.clone())));
    for Diagnostic { location, related, .. } in &mut diagnostics {
        let place = source.range(location);
        let mut seen = HashSet::new();
        related.retain(|(at, note)| source.range(at) != place && seen.insert((source.range(at), note.clone())));
    }
    diagnostics.sort_by_cached_key(|found| (source.range(&found.location), found.rule.code));
    diagnostics
}
