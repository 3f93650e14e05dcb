//! What was inferred, shown as the text would say it and where it would stand.

mod fpga;
mod placement;
mod types;

use sdfg_analysis::Facts;
use sdfg_analysis::fpga::Site;
use sdfg_ir::{GraphId, NodeKind, Origin, Program, TextRange};
use sdfg_syntax::ast::{Declaration, File};

use crate::markdown::Phrase;
use crate::{Edit, Snapshot, statements};

/// In the order of hints at one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum HintKind {
    Type,
    Storage,
    Schedule,
    /// On an FPGA, as are those below.
    Kernel,
    Element,
    Loop,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    pub offset: u32,
    pub kind: HintKind,
    /// A space belongs before it, unless it starts with `:`.
    pub label: String,
    /// Why, in Markdown.
    pub tooltip: String,
    /// Writes it down, which changes neither the graph's meaning nor its findings.
    pub edit: Option<Edit>,
}

/// A hint for one element. A declaration may have several names, and a graph several calls.
struct Inferred {
    offset: u32,
    kind: HintKind,
    label: String,
    reason: Phrase,
    inserted: Option<String>,
    /// It only stands in the way of an edit.
    is_silent: bool,
}

impl Inferred {
    fn new(offset: u32, kind: HintKind, label: String, reason: Phrase, can_be_written: bool) -> Self {
        let inserted = can_be_written.then(|| if label.starts_with(':') { label.clone() } else { format!(" {label}") });
        Self { offset, kind, label, reason, inserted, is_silent: false }
    }
}

struct Finder<'a> {
    snapshot: &'a Snapshot,
    program: &'a Program,
    facts: &'a Facts,
    file: &'a File,
    within: TextRange,
    found: Vec<Inferred>,
}

impl Snapshot {
    /// Those in a range of a text, by their places. JSON has none.
    pub fn hints(&self, within: TextRange) -> Vec<Hint> {
        let (Some((program, facts)), Some(file)) = (self.graph(), self.source().file()) else { return Vec::new() };
        let mut finder = Finder { snapshot: self, program, facts, file, within, found: Vec::new() };
        facts.graphs().iter().for_each(|&id| finder.graph(id));
        let mut found = finder.found;
        found.retain(|it| (within.start..=within.end).contains(&it.offset));
        found.sort_by_key(|it| (it.offset, it.kind));
        found.chunk_by(|one, other| (one.offset, one.kind) == (other.offset, other.kind)).filter_map(merged).collect()
    }
}

/// Where they disagree, no one word could be written.
fn merged(all: &[Inferred]) -> Option<Hint> {
    let (mut labels, mut reasons) = (Vec::new(), Vec::new());
    for Inferred { label, reason, .. } in all.iter().filter(|it| !it.is_silent) {
        labels.extend((!labels.contains(&label.as_str())).then_some(label.as_str()));
        reasons.extend((!reasons.contains(&reason.markdown())).then_some(reason.markdown()));
    }
    let Inferred { offset, kind, inserted, .. } = all.iter().find(|it| !it.is_silent)?;
    let text = inserted.clone().filter(|_| all.iter().all(|it| it.inserted == *inserted));
    let edit = text.map(|text| Edit::insert(*offset, text));
    Some(Hint { offset: *offset, kind: *kind, label: labels.join(" | "), tooltip: reasons.join("\n\n"), edit })
}

impl<'a> Finder<'a> {
    fn graph(&mut self, id: GraphId) {
        let program = self.program;
        for (name, data) in program[id].data.iter().filter(|(_, data)| data.transient) {
            if let Some(declaration) = self.declaration(data.origin) {
                self.type_of_let(id, declaration, data);
                self.storage(id, declaration, name, data);
            }
        }
        let types = std::cell::LazyCell::new(|| sdfg_analysis::Types::of_control(program, id));
        for (block, state) in program.states(id) {
            self.fpga(Site { program, facts: self.facts, graph: id, block });
            for node in state.flow.node_indices() {
                match &state.flow[node].kind {
                    _ if !self.is_shown(self.snapshot.source().whole(state.flow[node].origin)) => {}
                    NodeKind::Entry(scope) => self.schedule(block, node, state.flow[node].origin, scope),
                    NodeKind::Tasklet(_) => self.connectors(id, self.facts.paths(block), state, node, &types),
                    _ => {}
                }
            }
        }
        self.assigned_symbols(id, &types);
        if id == program.root {
            self.shape_symbols();
        }
    }

    /// What is only inferred has no text.
    fn is_shown(&self, range: TextRange) -> bool {
        range.start < range.end && range.start <= self.within.end && self.within.start <= range.end
    }

    fn declaration(&self, data: Origin) -> Option<&'a Declaration> {
        let name = self.snapshot.source().whole(data);
        let head = (name.start < name.end).then(|| self.snapshot.source().range(&data.into()))?;
        let statement = statements::around(self.file, head).pop().filter(|it| self.is_shown(it.range))?;
        match &statement.kind {
            sdfg_syntax::ast::StatementKind::Declaration(declaration) => Some(declaration),
            _ => None,
        }
    }
}
