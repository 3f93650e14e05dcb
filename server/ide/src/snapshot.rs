//! All that is known about one version of a text.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use sdfg_analysis::Facts;
use sdfg_codegen::{Generated, Options, Remark};
use sdfg_formats::{DecodeError, EXPRESSION_SYNTAX, LineIndex};
use sdfg_ir::{Diagnostic, Instance, Name, NameMap, Prim, Program, UNSUPPORTED};

use crate::element::Elements;
use crate::instances;
use crate::settings::{self, Settings};
use crate::source::{Places, Reading, Source};
use crate::symbols::{self, UnknownSymbol};

/// Optimizing a larger graph would keep a hover waiting.
const MOST_REMARKED_NODES: usize = 5000;

/// Making, using and dropping one needs a stack of [`sdfg_formats::STACK_BYTES`].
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
            found.extend(
                snapshot
                    .generate(&Options { target, optimize: false, ..Options::default() })
                    .err()
                    .into_iter()
                    .flatten(),
            );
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

    /// Those of `gen --remarks` with these settings. A graph that is large, or has errors, has none.
    pub(crate) fn remarks(&self) -> &[Remark] {
        self.remarks.get_or_init(|| {
            let states = self.graphs.iter().flat_map(|it| it.program.blocks.values()).filter_map(|block| block.state());
            if states.map(|state| state.flow.node_count()).sum::<usize>() > MOST_REMARKED_NODES {
                return Vec::new();
            }
            let (target, strict_fp) = (self.settings.target.unwrap_or_default(), self.settings.strict_fp);
            let options = Options { target, strict_fp, remarks: true, ..Options::default() };
            self.generate(&options).map(|generated| generated.remarks).unwrap_or_default()
        })
    }

    /// Refuses, with the errors, a graph that has any. Code generation relies on the rules, so that holds for those too
    /// that a setting or a comment keeps from being shown.
    pub fn generate(&self, options: &Options) -> Result<Generated, Vec<Diagnostic>> {
        // What one target cannot do, another may.
        let shown = self.diagnostics.iter().filter(|found| found.is_error() && found.rule != &UNSUPPORTED);
        let shown: Vec<_> = shown.cloned().collect();
        let (program, _) = self.graph().filter(|_| shown.is_empty()).ok_or(shown)?;
        let mut hidden = self.errors.clone();
        if hidden.is_empty() && !self.settings.symbols_of(program).is_empty() {
            // The code must work for other values too.
            let found = instances::findings(&self.graphs, &self.source, |it| sdfg_rules::check(&it.program, &it.facts));
            hidden.extend(found.into_iter().filter(Diagnostic::is_error));
        }
        if !hidden.is_empty() {
            return Err(in_order(hidden.into_iter().map(unhidden).collect(), &self.source));
        }
        let (mut kernels, unnamed) = (Vec::new(), Instance::default());
        let errors = instances::findings(&self.graphs, &self.source, |Checked { instance, program, facts }| {
            let instance = if self.is_generic() { instance } else { &unnamed };
            sdfg_codegen::compile(program, facts, instance, options)
                .map(|it| kernels.push(it))
                .err()
                .unwrap_or_default()
        });
        if errors.is_empty() { sdfg_codegen::package(kernels, options) } else { Err(in_order(errors, &self.source)) }
    }
}

fn unhidden(error: Diagnostic) -> Diagnostic {
    let note = "no code is generated for an error, whatever a comment or `sdfg.toml` says";
    let help = error.help.as_ref().map_or(note.into(), |help| format!("{help}; {note}"));
    error.help(help)
}

/// Whether a reader's finding means that it left something out. It keeps the text of an expression that it cannot parse.
pub(crate) fn drops_a_part(found: &Diagnostic) -> bool {
    found.is_error() && found.rule != &EXPRESSION_SYNTAX
}

/// Sorted by place, and each once: the edges that text infers from one operand share its place and its mistakes.
pub(crate) fn in_order(mut diagnostics: Vec<Diagnostic>, source: &Source) -> Vec<Diagnostic> {
    let mut seen = HashSet::new();
    diagnostics.retain(|found| seen.insert((source.range(&found.location), found.rule.code, found.message.clone())));
    // Each call of a graph repeats its findings, in the sizes of that call.
    let mut seen = HashMap::new();
    diagnostics.retain(|found| {
        let places: Vec<_> = found.related.iter().map(|(at, _)| source.range(at)).collect();
        let key = (source.range(&found.location), found.rule.code, found.is_error(), places);
        found.related.is_empty() || *seen.entry(key).or_insert_with(|| found.location.clone()) == found.location
    });
    for Diagnostic { location, related, .. } in &mut diagnostics {
        let place = source.range(location);
        let mut seen = HashSet::new();
        related.retain(|(at, note)| source.range(at) != place && seen.insert((source.range(at), note.clone())));
    }
    diagnostics.sort_by_cached_key(|found| (source.range(&found.location), found.rule.code));
    diagnostics
}
