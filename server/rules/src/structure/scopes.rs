//! Scopes without a clear inside.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use sdfg_formats::{LIMIT_EXCEEDED, MAX_NESTING};
use sdfg_ir::{Diagnostic, EdgeId, Node, NodeId, NodeKind, ScopeKind};

use super::BROKEN_SCOPE;
use crate::context::InState;
use crate::wording::{describe, named};

pub(super) fn broken_scopes(state: &InState) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let closed: FxHashSet<NodeId> = (state.nodes())
        .filter_map(|(_, node)| if let NodeKind::Exit { entry } = node.kind { entry } else { None })
        .collect();
    let has_lost_exit = state.nodes().any(|(_, node)| matches!(node.kind, NodeKind::Exit { entry: None }));
    for (id, node) in state.nodes() {
        match &node.kind {
            NodeKind::Entry(_) if !closed.contains(&id) && !has_lost_exit => {
                found.push(Diagnostic::new(
                    &BROKEN_SCOPE,
                    node.origin,
                    format!("{} has no exit", named("scope", &node.label)),
                ));
            }
            NodeKind::Entry(_) => found.extend(entry(state, id, node)),
            NodeKind::Exit { entry } => found.extend(exit(state, id, node, *entry)),
            _ => {}
        }
    }
    if found.is_empty() {
        // Whatever follows a stray edge lies in the wrong scope too, so only one is reported.
        found.extend(state.edges().find_map(|(id, _)| crossing(state, id)).or_else(|| bypass(state)));
    }
    found
}

fn entry(state: &InState, id: NodeId, node: &Node) -> Option<Diagnostic> {
    let scope = node.scope()?;

    if state.scopes.depth(Some(id)) == MAX_NESTING + 1 {
        let message = format!("scopes nest deeper than the limit of {MAX_NESTING} here");
        return Some(Diagnostic::new(&LIMIT_EXCEEDED, node.origin, message));
    }
    let message = if scope.parameters.is_empty() {
        format!("{} has no parameter", named("scope", &node.label))
    } else if matches!(scope.kind, ScopeKind::Consume { .. }) && !node.inputs.contains_key("IN_stream") {
        format!("{} has no connector `IN_stream`", named("consume scope", &node.label))
    } else {
        return None;
    };
    Some(Diagnostic::new(&BROKEN_SCOPE, node.origin, message))
}

fn exit(state: &InState, id: NodeId, node: &Node, entry: Option<NodeId>) -> Option<Diagnostic> {
    let report = |message: String| Some(Diagnostic::new(&BROKEN_SCOPE, node.origin, message));
    let Some(entry) = entry.filter(|&entry| state.state.flow.node_weight(entry).and_then(Node::scope).is_some()) else {
        return report(format!("{} belongs to no entry", describe(node)));
    };
    let opening = state.node(entry);
    let is_inside = |edge: EdgeId| {
        let scope = state.scopes.after(state.state, state.state.source(edge));
        state.scopes.outward(scope).take(MAX_NESTING).any(|scope| scope == entry)
    };
    match state.scopes.exit(entry) {
        Some(other) if other != id => report(format!("{} has two exits", named("scope", &opening.label)))
            .map(|diagnostic| diagnostic.label(state.node(other).origin, "the other one")),
        Some(_) if state.state.in_edges(id).into_iter().any(is_inside) => None,
        _ => report(format!("no path leads from {} to its exit", describe(opening))).map(|diagnostic| {
            diagnostic.label(opening.origin, "the entry").help("where no data flows, join the nodes by empty memlets")
        }),
    }
}

fn crossing(state: &InState, id: EdgeId) -> Option<Diagnostic> {
    let (source, destination) = (state.state.source(id), state.state.destination(id));
    let (from, to) = (state.scopes.after(state.state, source), state.scopes.before(state.state, destination));
    let edge = &state.state.flow[id];
    let lies_in =
        |inner, outer: Option<NodeId>| outer.is_none_or(|outer| state.scopes.outward(inner).any(|s| s == outer));
    if from == to || edge.memlet.data.is_none() && (lies_in(from, to) || lies_in(to, from)) {
        return None;
    }
    let (scope, how, end) = if lies_in(to, from) { (to?, "enters", "entry") } else { (from?, "leaves", "exit") };
    let scope = state.node(scope);
    let message = format!("this edge {how} {} without passing its {end}", named("scope", &scope.label));
    let diagnostic = Diagnostic::new(&BROKEN_SCOPE, edge.origin, message).label(scope.origin, "the scope");
    Some(diagnostic.help(format!("route it through the {end}, from a connector `IN_x` to `OUT_x`")))
}

/// DaCe finds scopes by a search from the state's sources. An empty memlet that passes by an entry or an exit is
/// harmless only if that search comes to each node from within the node's own scope.
fn bypass(state: &InState) -> Option<Diagnostic> {
    let flow = state.state;
    let is_bypass = |edge: &EdgeId| {
        state.scopes.after(flow, flow.source(*edge)) != state.scopes.before(flow, flow.destination(*edge))
    };
    let edge = state.edges().map(|(id, _)| id).find(is_bypass)?;
    let sources = state.nodes().map(|(id, _)| id).filter(|&id| flow.in_edges(id).is_empty());
    // For each open scope, its entry, the nodes to visit in it and those that follow its exit.
    let mut open = vec![(None, VecDeque::from_iter(sources), Vec::new())];
    let mut seen = FxHashSet::default();
    loop {
        let &mut (scope, ref mut waiting, ref mut after) = open.last_mut()?;
        let Some(node) = waiting.pop_front() else {
            let (.., after) = open.pop()?;
            match open.last_mut() {
                Some((_, outer, _)) => outer.extend(after),
                None if after.is_empty() => return None,
                None => break,
            }
            continue;
        };
        // Each scope has a search of its own, and is opened once.
        let key = |node| (if state.node(node).scope().is_some() { None } else { scope }, node);
        if seen.insert(key(node)) {
            let next = flow
                .out_edges(node)
                .into_iter()
                .map(|edge| flow.destination(edge))
                .filter(|it| !seen.contains(&key(*it)));
            match state.node(node).kind {
                NodeKind::Entry(_) => open.push((Some(node), next.collect(), Vec::new())),
                NodeKind::Exit { .. } => after.extend(next),
                _ => waiting.extend(next),
            }
        }
    }
    let message = "this empty memlet passes by the entry or the exit of a scope, which leaves open what lies inside";
    Some(
        Diagnostic::new(&BROKEN_SCOPE, flow.flow[edge].origin, message)
            .help("join it to the entry or the exit instead"),
    )
}
