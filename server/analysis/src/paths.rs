//! Memlet paths: a memlet passes an entry or an exit from its connector `IN_x` to `OUT_x`.

use petgraph::Direction::{self, Incoming, Outgoing};
use petgraph::visit::EdgeIndexable;
use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::{EdgeId, NodeId, NodeKind, State};

/// The scope node at one end of an edge, with the `x` of the connector through which the memlet goes on.
fn passage(state: &State, edge: EdgeId, toward: Direction) -> Option<(NodeId, &str)> {
    let (node, connector, prefix) = match toward {
        Incoming => (state.source(edge), &state.flow[edge].source_connector, "OUT_"),
        Outgoing => (state.destination(edge), &state.flow[edge].destination_connector, "IN_"),
    };
    let is_scope = matches!(state.flow[node].kind, NodeKind::Entry(_) | NodeKind::Exit { .. });
    Some((node, connector.as_deref().filter(|_| is_scope)?.strip_prefix(prefix)?))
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
}

impl Paths {
    pub fn of(state: &State) -> Paths {
        Paths { first: all_ends(state, Incoming), last: all_ends(state, Outgoing) }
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

    /// The edge that says what a view looks at. `None` if no edge leads to data, or if it is open which does.
    pub fn view_edge(&self, state: &State, view: NodeId) -> Option<EdgeId> {
        choose_view_edge(state, view, self)
    }

    /// The access node of the data that a view looks at.
    pub fn viewed(&self, state: &State, view: NodeId) -> Option<NodeId> {
        let edge = self.view_edge(state, view)?;
        let (source, destination) = self.ends(state, edge);
        Some(if state.destination(edge) == view { source } else { destination })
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

fn choose_view_edge(state: &State, view: NodeId, paths: &Paths) -> Option<EdgeId> {
    let flow = &state.flow;
    let name = &flow[view].access()?.data;
    let moving = |edges: Vec<EdgeId>| -> Vec<EdgeId> {
        edges.into_iter().filter(|&edge| flow[edge].memlet.data.is_some()).collect()
    };
    let (inputs, outputs) = (moving(state.in_edges(view)), moving(state.out_edges(view)));
    let from_data = |edge: &EdgeId| flow[state.source(paths.first(*edge))].access().is_some();
    let to_data = |edge: &EdgeId| flow[state.destination(paths.last(*edge))].access().is_some();

    let marked_input = inputs.iter().find(|&&edge| flow[edge].destination_connector.as_deref() == Some("views"));
    let marked_output = outputs.iter().find(|&&edge| flow[edge].source_connector.as_deref() == Some("views"));
    let (input, output) = match (&inputs[..], &outputs[..]) {
        ([input], [output]) => (*input, *output),
        _ if marked_input.is_some() || marked_output.is_some() => {
            return marked_input.copied().filter(from_data).or(marked_output.copied().filter(to_data));
        }
        ([input], _) => return Some(*input).filter(from_data),
        (_, [output]) => return Some(*output).filter(to_data),
        ([input, ..], [output, ..]) if inputs.len() != outputs.len() => (*input, *output),
        _ => return None,
    };
    if !from_data(&input) || !to_data(&output) {
        return Some(input).filter(from_data).or(Some(output).filter(to_data));
    }
    if let Some(marked) = marked_input.or(marked_output) {
        return Some(*marked);
    }
    // Between two containers, the memlet that names the other one is the view's.
    match [input, output].map(|edge| flow[edge].memlet.data.as_ref() == Some(name)) {
        [true, true] => None,
        [true, false] => Some(output),
        [false, true] => Some(input),
        [false, false] => {
            let enters = flow[state.source(input)].scope().is_some();
            let leaves = matches!(flow[state.destination(output)].kind, NodeKind::Exit { .. });
            Some(if leaves && !enters { output } else { input })
        }
    }
}
