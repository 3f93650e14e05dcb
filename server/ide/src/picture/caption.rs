//! What an item says, in the words of the text syntax.

use std::collections::HashSet;

use sdfg_ir::*;
use sdfg_text::excerpt::{Excerpts, wcr_attribute};
use sdfg_text::is_generated_name;

use super::code::{self, place};
use super::text::{Line, Tone, fitted};
use super::tree::{InState, ItemId, Kind, Subject, Tree};

const COLUMNS: usize = 60;
const LABEL_COLUMNS: usize = 40;
const MOST_CODE_LINES: usize = 8;
const MOST_LINES: usize = 3;
const MOST_NAMES_IN_SUMMARY: usize = 4;

#[derive(Clone, Default)]
pub struct Caption {
    /// Whole, for lists and searches.
    pub label: String,
    pub lines: Vec<Line>,
}

impl Caption {
    fn new(label: String, tone: Tone) -> Caption {
        let (width, most_lines) = match tone {
            Tone::Plain => (COLUMNS, MOST_CODE_LINES),
            Tone::Heading => (COLUMNS, MOST_LINES),
            Tone::Label | Tone::Note => (LABEL_COLUMNS, MOST_LINES),
        };
        let mut lines = fitted(&label, tone, width, most_lines);
        // Only the first line starts with a keyword.
        lines.iter_mut().skip(1).filter(|line| line.tone == Tone::Heading).for_each(|line| line.tone = Tone::Plain);
        Caption { label, lines }
    }

    fn heading(keyword: &str, label: &str) -> Caption {
        let name = if is_generated_name(label) { "" } else { label };
        Caption::new(format!("{keyword} {name}").trim_end().into(), Tone::Heading)
    }

    pub fn note(mut self, note: &str) -> Caption {
        self.lines.extend(fitted(note, Tone::Note, COLUMNS, 1));
        self
    }
}

pub fn of(tree: &Tree, item: ItemId) -> Caption {
    let excerpts = Excerpts { program: tree.program, graph: tree[item].graph };
    let graph = &tree.program[tree[item].graph];
    match tree[item].subject {
        Subject::Graph => Caption::new(format!("sdfg {}", graph.name), Tone::Heading),
        Subject::Block(block) => match &block.kind {
            BlockKind::State(_) => Caption::heading("state", &block.label),
            BlockKind::Region(..) => Caption::heading("region", &block.label),
            BlockKind::Conditional(branches) if branches.len() != 1 => Caption::heading("conditional", &block.label),
            _ => Caption::new(excerpts.block(block), Tone::Heading),
        },
        Subject::Branch(branches, at) => Caption::new(excerpts.branch(branches, at), Tone::Heading),
        Subject::Transition(transition) => {
            let condition = transition.condition.iter().map(|condition| format!("if {condition}"));
            let assignments = transition.assignments.iter().map(|(name, value)| format!("{name} = {value}"));
            Caption::new(condition.chain(assignments).collect::<Vec<_>>().join("\n"), Tone::Label)
        }
        Subject::Node(within, id) => node(tree, item, within, id),
        Subject::Edge(within, id) => memlet(graph, within.state, id),
    }
}

fn node(tree: &Tree, item: ItemId, InState { block, state }: InState, id: NodeId) -> Caption {
    let (node, graph) = (&state.flow[id], tree[item].graph);
    let schedule = || format!("@{}", tree.facts.schedule(block, id).value);
    match &node.kind {
        NodeKind::Access(access) => Caption::new(access.data.to_string(), Tone::Plain),
        NodeKind::Tasklet(tasklet) if tasklet.code.is_blank() => Caption::heading("tasklet", &node.label),
        NodeKind::Tasklet(tasklet) => {
            Caption::new(code::statements(&tree.program[graph], state, id, &tasklet.code), Tone::Plain)
        }
        NodeKind::Entry(scope) => {
            let header = Excerpts { program: tree.program, graph }.node(state, id);
            let header = header.replacen(&format!(" @{}", scope.schedule), "", 1);
            let caption = Caption::new(header, Tone::Heading).note(&schedule());
            Caption { label: format!("{} {}", caption.label, schedule()), ..caption }
        }
        NodeKind::Exit { .. } => Caption::heading("exit", &node.label),
        NodeKind::Nested(nested) => {
            let changed = nested.symbol_mapping.iter().filter(|(symbol, value)| value.as_name() != Some(symbol));
            let mapping = listed(changed.map(|(symbol, value)| format!("{symbol} = {value}")));
            let caption = Caption::heading("nested", &tree.program[nested.graph].name);
            if mapping.is_empty() { caption } else { caption.note(&format!("with ({mapping})")) }
        }
        NodeKind::Library(library) => {
            let caption = Caption::new(library.class_name().into(), Tone::Heading);
            match &library.operation {
                Operation::Reduce { wcr, axes, .. } => {
                    let axes = axes.as_ref().map(|axes| format!(" @axes({})", listed(axes)));
                    caption.note((wcr_attribute(wcr) + &axes.unwrap_or_default()).trim_start())
                }
                _ => caption,
            }
        }
        NodeKind::Unknown(class) => Caption::new(format!("node {class}"), Tone::Heading),
    }
}

fn memlet(graph: &Graph, state: &State, id: EdgeId) -> Caption {
    let Edge { memlet, source_connector, destination_connector, .. } = &state.flow[id];
    let Some(data) = &memlet.data else { return Caption::default() };
    let [source, destination] = [state.source(id), state.destination(id)].map(|end| &state.flow[end]);
    let names = |node: &Node| node.access().is_some_and(|access| access.data == *data);
    let mut label = place(graph, data, memlet.subset.as_ref());
    if let (Some(from), Some(to), Some(other)) = (source.access(), destination.access(), &memlet.other_subset) {
        label = match names(source) && !(names(destination) && memlet.data_is_source == Some(false)) {
            true => format!("{label} -> {}", place(graph, &to.data, Some(other))),
            false => format!("{} -> {label}", place(graph, &from.data, Some(other))),
        };
    }
    let needs_name = |node: &Node, connector: &Name| match node.kind {
        NodeKind::Tasklet(_) => code::stand_in(graph, connector, memlet).is_none(),
        NodeKind::Entry(_) => !connector.starts_with("IN_") && !connector.starts_with("OUT_"),
        NodeKind::Nested(_) | NodeKind::Library(_) | NodeKind::Unknown(_) => connector != data,
        NodeKind::Access(_) | NodeKind::Exit { .. } => false,
    };
    let mut connectors = [(destination, destination_connector), (source, source_connector)].into_iter();
    if let Some(name) = connectors.find_map(|(node, name)| name.as_ref().filter(|name| needs_name(node, name))) {
        label = format!("{name} = {label}");
    }
    label.extend(memlet.wcr.as_ref().map(wcr_attribute));
    label.extend(memlet.dynamic.then_some(" @dynamic"));
    // The node beside it says as much.
    if label == *data && (names(source) || names(destination)) {
        return Caption { label, lines: Vec::new() };
    }
    Caption::new(label, Tone::Label)
}

/// What a collapsed box says of its members.
pub fn summary(tree: &Tree, item: ItemId) -> String {
    let (mut seen, mut written, mut states) = (HashSet::new(), Vec::new(), 0);
    let is_written = |state: &State, edge| {
        matches!(state.flow[state.destination(edge)].kind, NodeKind::Access(_) | NodeKind::Exit { .. })
    };
    for member in tree.within(item, |_| true).skip(1) {
        states += usize::from(tree[member].kind == Kind::State);
        // Nested graphs have names of their own, and what they write leaves them along an edge.
        let is_own = tree[member].graph == tree[item].graph || tree[item].kind == Kind::Nested;
        if let Subject::Edge(InState { state, .. }, edge) = tree[member].subject
            && is_own
            && is_written(state, edge)
            && let Some(data) = &state.flow[edge].memlet.data
        {
            let name = state.flow[state.destination(edge)].access().map_or(data, |access| &access.data);
            written.extend((!is_generated_name(name) && seen.insert(name)).then_some(name));
        }
    }
    let more = if written.len() > MOST_NAMES_IN_SUMMARY { ", …" } else { "" };
    written.truncate(MOST_NAMES_IN_SUMMARY);
    let states = (states > 1).then(|| format!("{states} states"));
    let written = (!written.is_empty()).then(|| format!("writes {}{more}", listed(written)));
    listed(states.into_iter().chain(written))
}
