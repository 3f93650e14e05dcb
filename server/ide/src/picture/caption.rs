//! What an item says, in the words of the text syntax.

use sdfg_ir::*;
use sdfg_text::excerpt::{Excerpts, wcr_attribute};

use super::code::{self, place};
use super::text::{Line, Tone, fitted};
use super::tree::{InState, ItemId, Subject, Tree};

const COLUMNS: usize = 60;
const LABEL_COLUMNS: usize = 44;
const MOST_CODE_LINES: usize = 8;
const MOST_LINES: usize = 5;

/// Nothing in it is shortened.
pub struct Caption {
    text: String,
    /// `None` if the text would only repeat its neighbour's, and is not drawn.
    tone: Option<Tone>,
    /// A second line, such as a map's schedule.
    note: String,
}

impl Caption {
    fn new(text: String, tone: Tone) -> Caption {
        Caption { text, tone: Some(tone), note: String::new() }
    }

    fn heading(keyword: &str, label: &str) -> Caption {
        let name = if sdfg_text::is_generated_label(label) { "" } else { label };
        Caption::new(format!("{keyword} {name}").trim_end().into(), Tone::Heading)
    }

    fn note(self, note: String) -> Caption {
        Caption { note, ..self }
    }

    pub fn label(&self) -> String {
        if self.note.is_empty() { self.text.clone() } else { format!("{} {}", self.text, self.note) }
    }

    /// As it is drawn, with a `summary` below it.
    pub fn lines(&self, summary: &str, with_short_names: impl Fn(&str) -> String) -> Vec<Line> {
        let Some(tone) = self.tone else { return Vec::new() };
        let (width, most_lines) = match tone {
            Tone::Plain => (COLUMNS, MOST_CODE_LINES),
            Tone::Heading => (COLUMNS, MOST_LINES),
            Tone::Label | Tone::Note => (LABEL_COLUMNS, MOST_LINES),
        };
        let mut lines = fitted(&with_short_names(&self.text), tone, width, most_lines);
        // Only the first line starts with a keyword.
        lines.iter_mut().skip(1).filter(|line| line.tone == Tone::Heading).for_each(|line| line.tone = Tone::Plain);
        lines.extend(
            [&self.note, summary].into_iter().flat_map(|it| fitted(&with_short_names(it), Tone::Note, COLUMNS, 1)),
        );
        lines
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
    match &node.kind {
        NodeKind::Access(access) => Caption::new(access.data.to_string(), Tone::Plain),
        NodeKind::Tasklet(tasklet) if tasklet.code.is_blank() => Caption::heading("tasklet", &node.label),
        NodeKind::Tasklet(tasklet) => {
            Caption::new(code::statements(&tree.program[graph], state, id, &tasklet.code), Tone::Plain)
        }
        NodeKind::Entry(scope) => {
            let header = Excerpts { program: tree.program, graph }.node(state, id);
            let header = header.replacen(&format!(" @{}", scope.schedule), "", 1);
            let header = code::with_operands(&tree.program[graph], state, id, &header);
            Caption::new(header, Tone::Heading).note(format!("@{}", tree.facts.schedule(block, id).value))
        }
        NodeKind::Exit { .. } => Caption::heading("exit", &node.label),
        NodeKind::Nested(nested) => {
            let changed = nested.symbol_mapping.iter().filter(|(symbol, value)| value.as_name() != Some(symbol));
            let mapping = listed(changed.map(|(symbol, value)| format!("{symbol} = {value}")));
            let caption = Caption::heading("nested", &tree.program[nested.graph].name);
            if mapping.is_empty() { caption } else { caption.note(format!("with ({mapping})")) }
        }
        NodeKind::Library(library) => {
            let caption = Caption::new(library.class_name().into(), Tone::Heading);
            match &library.operation {
                Operation::Reduce { wcr, axes, .. } => {
                    let axes = axes.as_ref().map(|axes| format!(" @axes({})", listed(axes)));
                    caption.note((wcr_attribute(wcr) + &axes.unwrap_or_default()).trim_start().into())
                }
                _ => caption,
            }
        }
        NodeKind::Unknown(class) => Caption::new(format!("node {class}"), Tone::Heading),
    }
}

fn memlet(graph: &Graph, state: &State, id: EdgeId) -> Caption {
    let Edge { memlet, source_connector, destination_connector, .. } = &state.flow[id];
    let Some(data) = &memlet.data else { return Caption::new(String::new(), Tone::Label) };
    let [source, destination] = [state.source(id), state.destination(id)].map(|end| &state.flow[end]);
    let names = |node: &Node| node.access().is_some_and(|access| access.data == *data);
    let mut label = place(graph, data, memlet.subset.as_ref());
    if let (Some(from), Some(to), Some(other)) = (source.access(), destination.access(), &memlet.other_subset) {
        let is_source = names(source) && !(names(destination) && memlet.data_is_source == Some(false));
        let far = if is_source { &to.data } else { &from.data };
        match place(graph, far, Some(other)) {
            other if other == *far => {}
            other if label == *data => label = other,
            other if is_source => label = format!("{label} -> {other}"),
            other => label = format!("{other} -> {label}"),
        }
    }
    let needs_name = |node: &Node, connector: &Name| match node.kind {
        NodeKind::Entry(_) if connector.starts_with("IN_") || connector.starts_with("OUT_") => false,
        NodeKind::Entry(_) | NodeKind::Tasklet(_) => code::stand_in(graph, connector, memlet).is_none(),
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
        return Caption { tone: None, ..Caption::new(label, Tone::Label) };
    }
    Caption::new(label, Tone::Label)
}
