//! The scope of each node, by rules that do not depend on the order of nodes and edges, even in a broken graph.

use petgraph::Direction;
use petgraph::visit::NodeIndexable;
use sdfg_formats::MAX_NESTING;
use sdfg_ir::{NodeId, NodeKind, State};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Within {
    Top,
    Entry(NodeId),
    /// On or behind a cycle, or behind edges from different scopes.
    Unclear,
}

pub struct Scopes {
    /// For each node, where its incoming edges end and where its outgoing edges start.
    sides: Vec<[Within; 2]>,
}

impl Scopes {
    pub fn of(state: &State) -> Self {
        let flow = &state.flow;
        let mut sides = vec![[Within::Unclear; 2]; flow.node_bound()];
        let mut depths = vec![0; flow.node_bound()];
        let mut waiting = vec![0usize; flow.node_bound()];
        flow.edge_indices().for_each(|edge| waiting[state.destination(edge).index()] += 1);
        let mut ready: Vec<_> = flow.node_indices().filter(|node| waiting[node.index()] == 0).collect();
        while let Some(node) = ready.pop() {
            let sources = flow.neighbors_directed(node, Direction::Incoming).map(|source| sides[source.index()][1]);
            let before = sources.reduce(|a, b| if a == b { a } else { Within::Unclear }).unwrap_or(Within::Top);
            let after = match (&flow[node].kind, before) {
                (NodeKind::Entry(_), Within::Entry(outer)) if depths[outer.index()] == MAX_NESTING => Within::Unclear,
                (NodeKind::Entry(_), Within::Entry(outer)) => {
                    depths[node.index()] = depths[outer.index()] + 1;
                    Within::Entry(node)
                }
                (NodeKind::Entry(_), _) => Within::Entry(node),
                (NodeKind::Exit { entry }, Within::Entry(open)) if *entry == Some(open) => sides[open.index()][0],
                (NodeKind::Exit { .. }, _) => Within::Unclear,
                _ => before,
            };
            sides[node.index()] = [before, after];
            for next in flow.neighbors_directed(node, Direction::Outgoing) {
                waiting[next.index()] -= 1;
                if waiting[next.index()] == 0 {
                    ready.push(next);
                }
            }
        }
        Self { sides }
    }

    pub fn before(&self, node: NodeId) -> Within {
        self.sides[node.index()][0]
    }

    /// The scope of an edge.
    pub fn between(&self, source: NodeId, destination: NodeId) -> Within {
        let after = self.sides[source.index()][1];
        if after == self.before(destination) { after } else { Within::Unclear }
    }
}
