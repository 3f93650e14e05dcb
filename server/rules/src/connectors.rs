//! Connectors against the edges that use them.

use rustc_hash::FxHashMap;
use sdfg_ir::{Diagnostic, Edge, EdgeId, Generation, Name, Node, NodeId, NodeKind, rule};

use crate::context::{InGraph, InState};
use crate::family::Family;
use crate::side::Side;
use crate::suggest::Suggester;
use crate::wording::describe;

pub(crate) static FAMILY: Family = Family {
    title: "Connectors",
    rules: &[&UNKNOWN_CONNECTOR, &MISSING_CONNECTOR, &DANGLING_CONNECTOR, &DUPLICATE_CONNECTOR, &UNMATCHED_CONNECTOR],
    check,
};

rule! {
    /// An edge names a connector that its node does not have.
    UNKNOWN_CONNECTOR = "unknown-connector", Error
}

rule! {
    /// An edge moves data to or from a scope, or out of a tasklet, without naming a connector.
    ///
    /// Only an empty memlet, which orders its ends, needs none.
    MISSING_CONNECTOR = "missing-connector", Error
}

rule! {
    /// No edge uses a connector, or only an empty memlet does.
    ///
    /// An empty memlet carries a value only from one tasklet directly to another.
    DANGLING_CONNECTOR = "dangling-connector", Error
}

rule! {
    /// A connector has several edges, or is both an input and an output.
    ///
    /// Only the inside of a scope may share a connector: several nodes may read one output of an entry, or write one
    /// input of an exit. Only nested graphs and library nodes may use one name in both directions.
    DUPLICATE_CONNECTOR = "duplicate-connector", Error
}

rule! {
    /// A connector of an entry or an exit lacks its other half.
    ///
    /// Data passes such a node from `IN_x` to `OUT_x`. An entry's other inputs give values to its range.
    UNMATCHED_CONNECTOR = "unmatched-connector", Error
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    let mut suggester = Suggester::default();
    for state in &at.states {
        for (id, node) in state.nodes().filter(|(_, node)| !matches!(node.kind, NodeKind::Unknown(_))) {
            let before = found.len();
            if is_scope_node(node) {
                unmatched(node, found);
            } else if !matches!(node.kind, NodeKind::Nested(_) | NodeKind::Library(_)) {
                for name in node.outputs.keys().filter(|&name| node.inputs.contains_key(name)) {
                    let message = format!("`{name}` is both an input and an output of {}", describe(node));
                    found.push(Diagnostic::new(&DUPLICATE_CONNECTOR, Side::Output.on_node(node, name), message));
                }
            }
            if found.len() == before {
                Side::BOTH.into_iter().for_each(|side| edges(at, state, id, side, &mut suggester, found));
            }
        }
    }
}

fn is_scope_node(node: &Node) -> bool {
    matches!(node.kind, NodeKind::Entry(_) | NodeKind::Exit { .. })
}

fn unmatched(node: &Node, found: &mut Vec<Diagnostic>) {
    let lone = |side: Side, other: Side, prefix: &str, other_prefix: &str| -> Vec<Diagnostic> {
        let report = |name: &Name| {
            let message = match name.strip_prefix(prefix).map(|rest| format!("{other_prefix}{rest}")) {
                Some(partner) if other.connectors(node).contains_key(partner.as_str()) => return None,
                Some(partner) => format!("{} has `{name}`, but no {} `{partner}`", describe(node), other.name()),
                None if side == Side::Input && node.scope().is_some() => return None,
                None => format!("the {} `{name}` of {} does not start with `{prefix}`", side.name(), describe(node)),
            };
            Some(Diagnostic::new(&UNMATCHED_CONNECTOR, side.on_node(node, name), message))
        };
        side.connectors(node).keys().filter_map(report).collect()
    };
    let inputs = lone(Side::Input, Side::Output, "IN_", "OUT_");
    let outputs = lone(Side::Output, Side::Input, "OUT_", "IN_");
    match (&inputs[..], &outputs[..]) {
        // One half was misspelled.
        ([input], [output]) => {
            found.push(input.clone().label(output.location.clone(), "this one has no partner either"))
        }
        _ => found.extend(inputs.into_iter().chain(outputs)),
    }
}

fn edges(
    at: &InGraph,
    state: &InState,
    id: NodeId,
    side: Side,
    suggester: &mut Suggester,
    found: &mut Vec<Diagnostic>,
) {
    let node = state.node(id);
    let connectors = side.connectors(node);
    let is_shared = match node.kind {
        NodeKind::Exit { .. } => side == Side::Input,
        NodeKind::Entry(_) | NodeKind::Access(_) => side == Side::Output,
        _ => false,
    };
    let mut used: FxHashMap<&Name, &Edge> = FxHashMap::default();
    let mut strays = Vec::new();
    for id in side.edges(state.state, id) {
        let edge = &state.state.flow[id];
        match side.connector(edge) {
            Some(name) if connectors.contains_key(name) => {
                let location = side.on_edge(edge);
                if let Some(earlier) = used.insert(name, edge).filter(|_| !is_shared) {
                    let message = format!("the {} `{name}` of {} has a second edge", side.name(), describe(node));
                    let diagnostic = Diagnostic::new(&DUPLICATE_CONNECTOR, location, message);
                    found.push(diagnostic.label(side.on_edge(earlier), "the first"));
                } else if carries_nothing(state, id) && needs_value(at, node, name) || breaks_path(at, state, id, side)
                {
                    let message = format!("the {} `{name}` of {} has an empty memlet", side.name(), describe(node));
                    found.push(Diagnostic::new(&DANGLING_CONNECTOR, location, message));
                }
            }
            Some(_) => strays.push(edge),
            None if edge.memlet.data.is_some() && needs_connector(node, side) && !state.state.damaged => {
                strays.push(edge)
            }
            None => {}
        }
    }
    let unused: Vec<&Name> = connectors.keys().filter(|name| !used.contains_key(name)).collect();
    for edge in &strays {
        let (name, location) = (side.connector(edge), side.on_edge(edge));
        let diagnostic = match name {
            Some(name) => {
                let message = format!("{} has no {} `{name}`", describe(node), side.name());
                Diagnostic::new(&UNKNOWN_CONNECTOR, location, message)
            }
            None => {
                let message = format!("this edge moves data, but names no {} of {}", side.name(), describe(node));
                Diagnostic::new(&MISSING_CONNECTOR, location, message)
            }
        };
        found.push(match unused[..] {
            [meant] => diagnostic
                .label(side.on_node(node, meant), "this one has no edge")
                .help(format!("did you mean `{meant}`?")),
            _ => {
                let (name, candidates) = (name.map_or("", Name::as_str), connectors.keys().map(Name::as_str));
                suggester.help(diagnostic, name, candidates, "add the connector to the node, and name it on the edge")
            }
        });
    }

    // DaCe's `Fill` drops its optional connector, and so may a class that is not known.
    let may_dangle = matches!(&node.kind, NodeKind::Library(library)
        if matches!(sdfg_formats::library_name(&library.class), Some("FillLibraryNode") | None));
    // A stray edge was probably meant for the unused connector.
    if unused.len() > strays.len() && !state.state.damaged && !may_dangle {
        for name in unused {
            let message = format!("the {} `{name}` of {} has no edge", side.name(), describe(node));
            found.push(Diagnostic::new(&DANGLING_CONNECTOR, side.on_node(node, name), message));
        }
    }
}

fn needs_connector(node: &Node, side: Side) -> bool {
    is_scope_node(node) || side == Side::Output && matches!(node.kind, NodeKind::Tasklet(_))
}

/// DaCe 1 lets a tasklet have a connector that only orders it.
fn needs_value(at: &InGraph, node: &Node, connector: &str) -> bool {
    match &node.kind {
        NodeKind::Tasklet(tasklet) => {
            at.program.generation == Generation::Two || tasklet.code.words().any(|word| word == connector)
        }
        other => matches!(other, NodeKind::Nested(_)),
    }
}

/// Whether a memlet on the outside of a scope is empty, while a tasklet within moves data along its path.
fn breaks_path(at: &InGraph, state: &InState, edge: EdgeId, side: Side) -> bool {
    let flow = &state.state.flow;
    let (inner, end) = match side {
        Side::Input => (state.paths.last(edge), state.state.destination(state.paths.last(edge))),
        Side::Output => (state.paths.first(edge), state.state.source(state.paths.first(edge))),
    };
    at.program.generation == Generation::Two
        && state.is_whole()
        && flow[edge].memlet.data.is_none()
        && flow[inner].memlet.data.is_some()
        && matches!(state.node(end).kind, NodeKind::Tasklet(_))
}

fn carries_nothing(state: &InState, edge: EdgeId) -> bool {
    let is_tasklet = |node| matches!(state.node(node).kind, NodeKind::Tasklet(_));
    let joins_tasklets = is_tasklet(state.state.source(edge)) && is_tasklet(state.state.destination(edge));
    state.state.flow[edge].memlet.data.is_none() && !joins_tasklets && !state.state.damaged
}
