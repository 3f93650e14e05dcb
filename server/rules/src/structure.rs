//! The shape of a state's dataflow.

mod scopes;

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::{BlockId, Data, DataRole, Diagnostic, NodeId, NodeKind, rule};

use crate::context::{InGraph, InState};
use crate::family::Family;
use crate::order::{self, Step};
use crate::wording::describe;
use scopes::broken_scopes;

pub(crate) static FAMILY: Family =
    Family { title: "Dataflow", rules: &[&CYCLE, &BROKEN_SCOPE, &ISOLATED_NODE, &UNBOUND_VIEW], check };

rule! {
    /// The dataflow of a state has a cycle, so nothing in it can run first.
    ///
    /// To read data and then write it, give the write an access node of its own. To repeat work, use a loop.
    CYCLE = "cycle", Error
}

rule! {
    /// A map or consume scope has no clear inside.
    ///
    /// Each entry has one exit that it leads to, and at least one parameter. Data enters a scope through its entry
    /// and leaves through its exit.
    BROKEN_SCOPE = "broken-scope", Error
}

rule! {
    /// An access node has no edge.
    ISOLATED_NODE = "isolated-node", Error
}

rule! {
    /// It is open what a view or a reference looks at.
    ///
    /// One edge of each access node of a view leads to or from other data. Where several could, mark the right one with
    /// the connector `views`. A reference gets its target from an edge to the connector `set`, before its first use.
    UNBOUND_VIEW = "unbound-view", Error
}

pub(crate) fn has_sound_scopes(state: &InState) -> bool {
    state.is_whole() && broken_scopes(state).is_empty()
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    // The edge that sets a reference may be what the reader dropped.
    if !at.graph.lost_declarations && at.states.iter().all(|state| !state.state.damaged) {
        unset_references(at, found);
    }
    for state in &at.states {
        if state.scopes.is_cyclic() {
            cycles(state, found);
        }
        if !state.is_whole() {
            continue;
        }
        if !state.has_sound_scopes {
            found.extend(broken_scopes(state));
        }
        for (id, node) in state.nodes() {
            if node.access().is_some() && is_isolated(state, id) {
                let diagnostic =
                    Diagnostic::new(&ISOLATED_NODE, node.origin, format!("{} has no edge", describe(node)));
                found.push(diagnostic.help("connect it, or remove it"));
            } else if let Some((name, _)) = state.data_at(id).filter(|(_, data)| data.is_view())
                && state.paths.view_edge(state.state, id).is_none()
                && !has_broken_path(state, id)
            {
                let message = format!("no edge says what the view `{name}` looks at");
                let help = "join it to other data, through the connector `views`";
                found.push(Diagnostic::new(&UNBOUND_VIEW, node.origin, message).help(help));
            }
        }
    }
}

fn unset_references(at: &InGraph, found: &mut Vec<Diagnostic>) {
    // The graph that text makes of control flow within a map takes outer references as they are.
    let is_reference = |data: &Data| data.role == DataRole::Reference && (data.transient || !at.is_inferred());
    if !at.graph.data.values().any(is_reference) {
        return;
    }
    let mut ordered = Vec::new();
    order::walk(at.program, &at.graph.body, &mut |step| {
        if let Step::Block(block) = step {
            ordered.push(block);
        }
    });
    let states: FxHashMap<BlockId, &InState> = at.states.iter().map(|state| (state.block, state)).collect();
    let mut settled = FxHashSet::default();
    for state in ordered.iter().filter_map(|block| states.get(block)) {
        let mut uses = Vec::new();
        for (id, node) in state.nodes() {
            match state.data_at(id).filter(|(_, data)| is_reference(data)) {
                Some((name, _)) if node.inputs.contains_key("set") || !state.is_whole() => _ = settled.insert(name),
                Some((name, _)) if !is_isolated(state, id) => uses.push((name, node.origin)),
                _ => {}
            }
        }
        for (name, origin) in uses.into_iter().filter(|(name, _)| settled.insert(name)) {
            let message = format!("the reference `{name}` is used before anything has set it");
            let diagnostic = Diagnostic::new(&UNBOUND_VIEW, origin, message);
            found.push(diagnostic.help("set it first, by an edge to the connector `set`"));
        }
    }
}

fn is_isolated(state: &InState, node: NodeId) -> bool {
    state.state.flow.neighbors_undirected(node).next().is_none()
}

/// A path that ends at an entry or an exit is a mistake in its connectors.
fn has_broken_path(state: &InState, node: NodeId) -> bool {
    let edges = [state.state.in_edges(node), state.state.out_edges(node)].concat();
    let moving = edges.into_iter().filter(|&edge| state.state.flow[edge].memlet.data.is_some());
    let mut ends = moving.flat_map(|edge| <[NodeId; 2]>::from(state.paths.ends(state.state, edge)));
    ends.any(|end| matches!(state.node(end).kind, NodeKind::Entry(_) | NodeKind::Exit { .. }))
}

/// One message for each group of nodes that reach each other, on its last edge in the file.
fn cycles(state: &InState, found: &mut Vec<Diagnostic>) {
    for group in petgraph::algo::kosaraju_scc(&state.state.flow) {
        let members: FxHashSet<NodeId> = group.iter().copied().collect();
        let edges = group.iter().flat_map(|&node| state.state.out_edges(node));
        let Some(edge) = edges.filter(|&edge| members.contains(&state.state.destination(edge))).max() else { continue };
        let (source, destination) = (state.node(state.state.source(edge)), state.node(state.state.destination(edge)));
        let message = format!("the edge from {} to {} closes a cycle", describe(source), describe(destination));
        let diagnostic = Diagnostic::new(&CYCLE, state.state.flow[edge].origin, message);
        found.push(diagnostic.label(destination.origin, "this node waits for itself"));
    }
}
