//! Which map or consume scope each node of a state lies in.

use petgraph::Direction;
use petgraph::visit::NodeIndexable;
use rustc_hash::FxHashMap;

use crate::{EdgeId, NodeId, NodeKind, State};

#[derive(Clone, Debug, Default)]
pub struct Scopes {
    parents: Vec<Option<NodeId>>,
    depths: Vec<u32>,
    exits: FxHashMap<NodeId, NodeId>,
    children: FxHashMap<Option<NodeId>, Vec<NodeId>>,
    cyclic: bool,
}

impl Scopes {
    pub fn of(state: &State) -> Scopes {
        let (order, cyclic) = execution_order(state);
        let bound = state.flow.node_bound();
        let mut scopes = Scopes { parents: vec![None; bound], depths: vec![0; bound], cyclic, ..Scopes::default() };
        let mut placed = vec![false; bound];
        for &node in &order {
            let parent = match state.flow[node].kind {
                NodeKind::Exit { entry: Some(entry) } if is_entry(state, entry) && placed[entry.index()] => {
                    scopes.exits.entry(entry).or_insert(node);
                    scopes.parent(entry)
                }
                _ => scopes.scope_from_predecessors(state, node, &placed),
            };
            scopes.parents[node.index()] = parent;
            scopes.depths[node.index()] = scopes.depth(parent) as u32;
            placed[node.index()] = true;
        }
        for &node in &order {
            // A scope takes the place of its exit, which follows all that anything in the scope waits for.
            let member = match state.flow[node].kind {
                NodeKind::Exit { entry } => entry.filter(|&entry| scopes.exit(entry) == Some(node)),
                _ => scopes.exit(node).is_none().then_some(node),
            };
            if let Some(member) = member {
                scopes.children.entry(scopes.parent(member)).or_default().push(member);
            }
        }
        scopes
    }

    /// The entry of the innermost scope around a node. An entry and its exit both lie in the outer scope.
    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        *self.parents.get(node.index())?
    }

    pub fn exit(&self, entry: NodeId) -> Option<NodeId> {
        self.exits.get(&entry).copied()
    }

    /// The edges with data that lead from an entry straight to its exit. Each is a copy.
    pub fn edges_through(&self, state: &State, entry: NodeId) -> Vec<EdgeId> {
        let is_through = |edge: &EdgeId| Some(state.destination(*edge)) == self.exit(entry);
        state
            .out_edges(entry)
            .into_iter()
            .filter(|edge| is_through(edge) && state.flow[*edge].memlet.data.is_some())
            .collect()
    }

    /// The direct members in an order of execution, without exits: an entry stands for its whole scope.
    pub fn children(&self, scope: Option<NodeId>) -> &[NodeId] {
        self.children.get(&scope).map_or(&[], Vec::as_slice)
    }

    /// A scope's entry and those around it, innermost first.
    pub fn outward(&self, scope: Option<NodeId>) -> impl Iterator<Item = NodeId> {
        std::iter::successors(scope, |&entry| self.parent(entry))
    }

    /// How many scopes are open inside `scope`; 0 at the top of the state.
    pub fn depth(&self, scope: Option<NodeId>) -> usize {
        scope.map_or(0, |entry| self.depths[entry.index()] as usize + 1)
    }

    /// The scope in which a node's outgoing edges start.
    pub fn after(&self, state: &State, node: NodeId) -> Option<NodeId> {
        if is_entry(state, node) { Some(node) } else { self.parent(node) }
    }

    /// The scope in which a node's incoming edges end.
    pub fn before(&self, state: &State, node: NodeId) -> Option<NodeId> {
        match state.flow[node].kind {
            NodeKind::Exit { entry: Some(entry) } if self.exit(entry) == Some(node) => Some(entry),
            _ => self.parent(node),
        }
    }

    /// Whether the dataflow has a cycle, which leaves scopes and order without meaning.
    pub fn is_cyclic(&self) -> bool {
        self.cyclic
    }

    /// Predecessors disagree only where an edge bypasses an entry or an exit. A scope that is closed cannot hold the
    /// node then, as the node does not lead to its exit.
    fn scope_from_predecessors(&self, state: &State, node: NodeId, placed: &[bool]) -> Option<NodeId> {
        let predecessors = state.flow.neighbors_directed(node, Direction::Incoming);
        let candidates = predecessors.filter(|source| placed[source.index()]).map(|source| self.after(state, source));
        let is_open = |scope: Option<NodeId>| scope.is_none_or(|entry| self.exit(entry).is_none());
        candidates.max_by_key(|&scope| (is_open(scope), self.depth(scope))).flatten()
    }
}

fn is_entry(state: &State, node: NodeId) -> bool {
    state.flow.node_weight(node).is_some_and(|node| node.scope().is_some())
}

/// DaCe's depth-first topological order, and whether a cycle had to be broken to finish it.
fn execution_order(state: &State) -> (Vec<NodeId>, bool) {
    let flow = &state.flow;
    let mut waiting = vec![0usize; flow.node_bound()];
    flow.edge_indices().for_each(|edge| waiting[state.destination(edge).index()] += 1);
    let sources: Vec<NodeId> = flow.node_indices().filter(|node| waiting[node.index()] == 0).collect();
    let mut visited = vec![false; flow.node_bound()];
    let (mut order, mut cyclic) = (Vec::with_capacity(flow.node_count()), false);
    for start in sources.into_iter().chain(flow.node_indices()) {
        if visited[start.index()] {
            continue;
        }
        cyclic |= std::mem::take(&mut waiting[start.index()]) > 0;
        let mut pending = vec![start];
        while let Some(node) = pending.pop() {
            if waiting[node.index()] > 0 || std::mem::replace(&mut visited[node.index()], true) {
                continue;
            }
            order.push(node);
            for edge in state.out_edges(node).into_iter().rev() {
                let next = state.destination(edge);
                waiting[next.index()] = waiting[next.index()].saturating_sub(1);
                pending.push(next);
            }
        }
    }
    (order, cyclic)
}
