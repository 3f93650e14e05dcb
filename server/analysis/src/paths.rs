//! Memlet paths: a memlet passes an entry or an exit from its connector `IN_x` to `OUT_x`.

mod views;

use std::sync::OnceLock;

use petgraph::Direction::{self, Incoming, Outgoing};
use petgraph::visit::EdgeIndexable;
use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::{EdgeId, NodeId, NodeKind, State};

/// The scope node at one end of an edge, with the `x` of the connector through which the memlet goes on.
fn passage(state: &State, edge: EdgeId, toward: Direction) -> Option<(NodeId, &str)> {
    let (node, name) = match toward {
        Incoming => (state.source(edge), state.flow[edge].passage_out()?),
        Outgoing => (state.destination(edge), state.flow[edge].passage_in()?),
    };
    matches!(state.flow[node].kind, NodeKind::Entry(_) | NodeKind::Exit { .. }).then_some((node, name))
}

/// The edges that continue a path, in the file's order.
fn continuations(state: &State, edge: EdgeId) -> Vec<EdgeId> {
    let Some(through) = passage(state, edge, Outgoing) else { return Vec::new() };
    state.out_edges(through.0).into_iter().filter(|&next| passage(state, next, Incoming) == Some(through)).collect()
}

/// The last edges of a memlet's path, which may branch at each entry. It looks at every edge of the scopes on its way.
pub fn path_destinations(state: &State, edge: EdgeId) -> Vec<EdgeId> {
    let (mut ends, mut pending, mut seen) = (Vec::new(), vec![edge], FxHashSet::default());
    while let Some(edge) = pending.pop() {
        let next = continuations(state, edge);
        if next.is_empty() {
            ends.push(edge);
        }
        pending.extend(next.into_iter().rev().filter(|&next| seen.insert(next)));
    }
    ends
}

/// The ends of all the paths of a state.
#[derive(Clone, Debug, Default)]
pub struct Paths {
    first: Vec<EdgeId>,
    last: Vec<EdgeId>,
    /// Found at the first question, as most states have no view.
    view_edges: OnceLock<FxHashMap<NodeId, EdgeId>>,
}

impl Paths {
    pub fn of(state: &State) -> Paths {
        Paths { first: all_ends(state, Incoming), last: all_ends(state, Outgoing), view_edges: OnceLock::new() }
    }

    /// Where several writes meet at an exit, the start of the first of them.
    pub fn first(&self, edge: EdgeId) -> EdgeId {
        self.first[edge.index()]
    }

    /// Where the path branches, the end of its first branch.
    pub fn last(&self, edge: EdgeId) -> EdgeId {
        self.last[edge.index()]
    }

    /// The nodes at which the path starts and ends.
    pub fn ends(&self, state: &State, edge: EdgeId) -> (NodeId, NodeId) {
        (state.source(self.first(edge)), state.destination(self.last(edge)))
    }
}

fn all_ends(state: &State, toward: Direction) -> Vec<EdgeId> {
    let mut onward = FxHashMap::default();
    for edge in state.flow.edge_indices() {
        if let Some(through) = passage(state, edge, toward.opposite()) {
            onward.entry(through).or_insert(edge);
        }
    }
    let mut ends: Vec<EdgeId> = (0..state.flow.edge_bound()).map(EdgeId::new).collect();
    let mut seen = vec![false; ends.len()];
    let mut trail = Vec::new();
    for mut edge in state.flow.edge_indices() {
        while !std::mem::replace(&mut seen[edge.index()], true)
            && let Some(&next) = passage(state, edge, toward).and_then(|through| onward.get(&through))
        {
            trail.push(std::mem::replace(&mut edge, next));
        }
        let end = ends[edge.index()];
        trail.drain(..).for_each(|passed| ends[passed.index()] = end);
    }
    ends
}
