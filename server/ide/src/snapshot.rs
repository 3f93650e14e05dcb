//! All that is known about one version of a text.

mod generate;

use std::sync::{Arc, OnceLock};

use sdfg_analysis::Facts;
use sdfg_codegen::{Options, Remark};
use sdfg_formats::{DecodeError, LineIndex, Unit};
use sdfg_ir::{Diagnostic, Instance, Name, NameMap, Prim, Program, TextRange};
use sdfg_syntax::SYNTAX;

use crate::element::Elements;
use crate::findings::{drops_a_part, in_order};
use crate::instances;
use crate::reading::Reading;
use crate::settings::{self, Settings};
use crate::source::{Places, Source};
use crate::symbols::{self, UnknownSymbol};

/// Making, using and dropping one needs a stack of [`sdfg_ir::threads::STACK_BYTES`].
pub struct Snapshot {
    source: Source,
    settings: Arc<Settings>,
    /// One, unless it is generic or too broken. An editor describes the first.
    graphs: Vec<Checked>,
    type_parameters: NameMap<Vec<Prim>>,
    diagnostics: Vec<Diagnostic>,
    errors: Vec<Diagnostic>,
    unread: Vec<Diagnostic>,
    lines: OnceLock<LineIndex>,
    elements: OnceLock<Elements>,
    remarks: OnceLock<Vec<Remark>>,
}

pub(crate) struct Checked {
    pub instance: Instance,
    pub program: Program,
    pub facts: Facts,
}

impl Snapshot {
    /// Of JSON or of the text syntax.
    pub fn new(text: Arc<str>) -> Snapshot {
        Self::configured(text, Arc::default(), None)
    }

    /// With a snapshot of an earlier version of the text, only what changed is parsed again.
    pub fn configured(text: Arc<str>, settings: Arc<Settings>, earlier: Option<&Snapshot>) -> Snapshot {
        Self::checked(Reading::of_instances(text, earlier.map(Snapshot::source), &settings.types), settings)
    }

    /// Of a later version of this text, with the same settings.
    pub fn edited(&self, text: Arc<str>) -> Snapshot {
        Self::configured(text, self.settings.clone(), Some(self))
    }

    /// Of a file whose bytes are no text.
    pub fn undecodable(error: &DecodeError) -> Snapshot {
        Self::checked(Reading { diagnostics: vec![error.diagnostic()], ..Reading::of("".into(), None) }, Arc::default())
    }

    /// Of an `sdfg.toml`. It has no graph, and its [settings](Self::settings) are those that the text gives.
    pub fn of_settings(text: Arc<str>) -> Snapshot {
        let (settings, diagnostics) = settings::read(&text);
        let source = Source::new(text, Places::Settings);
        Self::checked(Reading { program: None, source, diagnostics, generic: Default::default() }, settings.into())
    }

    /// Makes each of these symbols a constant of the root graph before checking it.
    pub fn with_constants(
        text: Arc<str>,
        settings: Arc<Settings>,
        values: &[(Name, i64)],
    ) -> Result<Snapshot, UnknownSymbol> {
        let mut reading = Reading::of_instances(text, None, &settings.types);
        // The symbol may be what the reader could not read, and its errors say more.
        let is_sound = !reading.diagnostics.iter().any(Diagnostic::is_error);
        if is_sound || !reading.generic.parameters.is_empty() {
            instances::check_choice(&reading.generic.parameters, &settings.types)?;
        }
        if is_sound {
            for program in reading.program.iter_mut().chain(reading.generic.others.iter_mut().map(|it| &mut it.1)) {
                values.iter().try_for_each(|(name, value)| symbols::fix(program, name, *value))?;
            }
        }
        Ok(Self::checked(reading, settings))
    }

    fn checked(reading: Reading, settings: Arc<Settings>) -> Snapshot {
        let Reading { program, source, diagnostics: mut found, generic } = reading;
        let unread = in_order(found.iter().filter(|found| drops_a_part(found)).cloned().collect(), &source);
        let programs = program.map(|program| (generic.first, program)).into_iter().chain(generic.others);
        let graphs = programs.map(|(instance, mut program)| {
            if settings.has_c_default_types {
                sdfg_analysis::with_c_default_types(&mut program);
            }
            Checked { instance, facts: Facts::of(&program), program }
        });
        let (graphs, type_parameters): (Vec<_>, _) = (graphs.collect(), generic.parameters);
        let check = |it: &Checked| sdfg_rules::check_with(&it.program, &it.facts, &settings.symbols_of(&it.program));
        found.extend(instances::findings(&graphs, &source, check).into_iter().filter(|it| !source.is_doubtful(it)));
        let errors: Vec<_> = found.iter().filter(|found| found.is_error()).cloned().collect();
        let (lines, elements, remarks) = Default::default();
        let snapshot = Snapshot {
            source,
            settings,
            graphs,
            type_parameters,
            diagnostics: Vec::new(),
            errors,
            unread,
            lines,
            elements,
            remarks,
        };
        if let Some(target) = snapshot.settings.target.filter(|_| snapshot.errors.is_empty()) {
            let options = Options { target, optimize: false, ..Options::default() };
            found.extend(snapshot.generate(&options).err().unwrap_or_default());
        }
        snapshot.source.silence(&mut found);
        let levelled = found.into_iter().filter_map(|found| snapshot.settings.levelled(found));
        Snapshot { diagnostics: in_order(levelled.collect(), &snapshot.source), ..snapshot }
    }

    pub fn settings(&self) -> &Arc<Settings> {
        &self.settings
    }

    /// Sorted by place.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// As the readers and the rules found them, whatever levels and comments say.
    pub(crate) fn errors(&self) -> &[Diagnostic] {
        &self.errors
    }

    pub(crate) fn syntax_error(&self) -> Option<&Diagnostic> {
        self.errors.iter().find(|error| error.rule == &SYNTAX)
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
        self.graphs.first().map(|it| (&it.program, &it.facts))
    }

    pub(crate) fn graphs(&self) -> &[Checked] {
        &self.graphs
    }

    /// Whether it has a type parameter that the settings leave open.
    pub fn is_generic(&self) -> bool {
        self.type_parameters.keys().any(|name| self.settings.types.get(name).is_none())
    }

    pub(crate) fn elements(&self) -> Option<&Elements> {
        let (program, facts) = self.graph()?;
        Some(self.elements.get_or_init(|| Elements::of(program, facts)))
    }

    /// From 0.
    pub(crate) fn line_of(&self, range: TextRange) -> u32 {
        self.lines().position(range.start, Unit::Bytes).0
    }
}
