//! Whether anything makes one node of a state wait for another.

use petgraph::visit::{Dfs, NodeIndexable, Walker};
use rustc_hash::FxHashMap;
use sdfg_ir::{BlockId, NodeId, State};

use crate::context::InState;
use crate::effort::affordable_passes;

/// Most questions are settled within so many edges.
const NEARBY: usize = 32;

#[derive(Default)]
pub(super) struct Order {
    /// The state that was searched last, with what each of some nodes leads to.
    state: Option<BlockId>,
    reached: FxHashMap<NodeId, Vec<bool>>,
    searches: FxHashMap<BlockId, usize>,
    has_stream: FxHashMap<BlockId, bool>,
}

impl Order {
    /// False only if no path leads from one node to the other.
    pub fn may_lead(&mut self, state: &InState, from: NodeId, to: NodeId) -> bool {
        leads_nearby(state.state, from, to)
            .or_else(|| Some(self.reached_from(state, from)?[to.index()]))
            .unwrap_or(true)
    }

    /// A stream can make one node wait for another, without a path between them.
    pub fn has_stream(&mut self, state: &InState) -> bool {
        let is_stream = |(id, _)| state.data_at(id).is_some_and(|(_, data)| data.is_stream());
        *self.has_stream.entry(state.block).or_insert_with(|| state.nodes().any(is_stream))
    }

    /// `None` once the state has had all its searches.
    fn reached_from(&mut self, state: &InState, from: NodeId) -> Option<&Vec<bool>> {
        if self.state.replace(state.block) != Some(state.block) {
            self.reached.clear();
        }
        let (flow, searches) = (&state.state.flow, self.searches.entry(state.block).or_default());
        if !self.reached.contains_key(&from) && *searches < affordable_passes(flow.node_bound()) {
            *searches += 1;
            let mut reached = vec![false; flow.node_bound()];
            Dfs::new(flow, from).iter(flow).for_each(|node| reached[node.index()] = true);
            self.reached.insert(from, reached);
        }
        self.reached.get(&from)
    }
}

/// `None` if the answer lies further away.
fn leads_nearby(state: &State, from: NodeId, to: NodeId) -> Option<bool> {
    let (mut reached, mut next) = (vec![from], 0);
    while let Some(&node) = reached.get(next) {
        if node == to || reached.len() > NEARBY {
            return reached.contains(&to).then_some(true);
        }
        reached.extend(state.flow.neighbors(node).take(NEARBY));
        next += 1;
    }
    Some(false)
}
