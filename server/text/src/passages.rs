//! How a memlet's path passes through entries and exits.

use rustc_hash::FxHashMap;
use sdfg_ir::{EdgeId, NodeId, NodeKind, State};

/// The edges at one pair of `IN_x` and `OUT_x`.
#[derive(Default)]
pub struct Passage {
    pub outer: Vec<EdgeId>,
    pub inner: Vec<EdgeId>,
}

/// An entry or an exit, and the `x` of its connectors.
pub type Gate<'a> = (NodeId, &'a str);

pub struct Passages<'a> {
    state: &'a State,
    pub by_gate: FxHashMap<Gate<'a>, Passage>,
}

pub fn is_entry(state: &State, node: NodeId) -> bool {
    matches!(state.flow[node].kind, NodeKind::Entry(_))
}

pub fn is_exit(state: &State, node: NodeId) -> bool {
    matches!(state.flow[node].kind, NodeKind::Exit { .. })
}

impl<'a> Passages<'a> {
    pub fn of(state: &'a State) -> Self {
        let mut passages = Self { state, by_gate: FxHashMap::default() };
        for edge in state.flow.edge_indices() {
            for (gate, leaves) in [(passages.gate_before(edge), true), (passages.gate_after(edge), false)] {
                let Some(gate) = gate else { continue };
                let Passage { outer, inner } = passages.by_gate.entry(gate).or_default();
                if leaves == is_entry(state, gate.0) { inner } else { outer }.push(edge);
            }
        }
        passages
    }

    fn gate(&self, node: NodeId, connector: Option<&'a str>) -> Option<Gate<'a>> {
        Some((node, connector?)).filter(|_| is_entry(self.state, node) || is_exit(self.state, node))
    }

    pub fn gate_before(&self, edge: EdgeId) -> Option<Gate<'a>> {
        let connector = self.state.flow[edge].source_connector.as_ref()?;
        self.gate(self.state.source(edge), connector.strip_prefix("OUT_"))
    }

    pub fn gate_after(&self, edge: EdgeId) -> Option<Gate<'a>> {
        let connector = self.state.flow[edge].destination_connector.as_ref()?;
        self.gate(self.state.destination(edge), connector.strip_prefix("IN_"))
    }

    /// Whether it is the innermost edge of its path.
    pub fn is_leaf(&self, edge: EdgeId) -> bool {
        !self.gate_before(edge).is_some_and(|gate| is_exit(self.state, gate.0))
            && !self.gate_after(edge).is_some_and(|gate| is_entry(self.state, gate.0))
    }

    /// The edge, then those further out on the side of its source or of its destination.
    pub fn outward(&self, leaf: EdgeId, to_source: bool) -> impl Iterator<Item = EdgeId> {
        let next = move |&edge: &EdgeId| {
            let gate = if to_source { self.gate_before(edge) } else { self.gate_after(edge) }?;
            let outer = &self.by_gate.get(&gate).filter(|_| is_entry(self.state, gate.0) == to_source)?.outer;
            outer.first().copied().filter(|_| outer.len() == 1)
        };
        // A cycle would never end.
        std::iter::successors(Some(leaf), next).take(sdfg_formats::MAX_NESTING + 2)
    }

    /// The nodes at the two ends of a leaf's path.
    pub fn ends(&self, leaf: EdgeId) -> [NodeId; 2] {
        let [first, last] = [true, false].map(|to_source| self.outward(leaf, to_source).last().unwrap_or(leaf));
        [self.state.source(first), self.state.destination(last)]
    }
}
