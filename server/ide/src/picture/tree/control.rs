//! The items of a state machine.

use std::collections::HashMap;

use sdfg_ir::*;
use sdfg_text::is_generated_name;

use super::{End, InState, ItemId, Kind, Subject, Tree};

impl<'a> Tree<'a> {
    pub(super) fn add_region(&mut self, parent: ItemId, graph: GraphId, region: &'a Region) {
        // The layout puts the first block at the top.
        let others = region.blocks.iter().copied().filter(|&block| Some(block) != region.start);
        let blocks = region.start.into_iter().chain(others);
        let items: HashMap<_, _> = blocks.map(|block| (block, self.add_block(parent, graph, block))).collect();
        for transition in &region.transitions {
            let end = |block| items.get(&block).map(|&item| End { item, within: None, passage: None });
            if let (Some(source), Some(destination)) = (end(transition.source), end(transition.destination)) {
                self.add_edge(graph, Subject::Transition(transition), Kind::Transition, [source, destination], "");
            }
        }
    }

    fn add_block(&mut self, parent: ItemId, graph: GraphId, id: BlockId) -> ItemId {
        let block = &self.program[id];
        let (kind, key) = match &block.kind {
            BlockKind::State(state) => (Kind::State, first_written(state)),
            BlockKind::Loop(repeated) => (Kind::Loop, repeated.variable.clone()),
            BlockKind::Conditional(branches) => {
                (Kind::Conditional, branches.first().and_then(|branch| first_name(branch.condition.as_ref()?)))
            }
            BlockKind::Region(..) => (Kind::Region, None),
            BlockKind::Break | BlockKind::Continue | BlockKind::Return => (Kind::Jump, None),
            BlockKind::Unknown(_) => (Kind::Unknown, None),
        };
        let is_named = !block.label.is_empty() && !is_generated_name(&block.label);
        let key = if is_named { block.label.clone() } else { key.unwrap_or_default() };
        let item = self.add(parent, graph, Subject::Block(block), kind, &key);
        match &block.kind {
            BlockKind::State(state) => self.add_dataflow(item, graph, InState { block: id, state }),
            // A lone branch needs no box of its own.
            BlockKind::Conditional(branches) if branches.len() == 1 => {
                self.stands_for(item, branches[0].origin);
                self.add_region(item, graph, &branches[0].body);
            }
            BlockKind::Conditional(branches) => {
                for (at, branch) in branches.iter().enumerate() {
                    let inner = self.add(item, graph, Subject::Branch(branches, at), Kind::Branch, "");
                    self.add_region(inner, graph, &branch.body);
                }
            }
            _ => block.regions().into_iter().for_each(|region| self.add_region(item, graph, region)),
        }
        item
    }
}

fn first_written(state: &State) -> Option<Name> {
    let written = state.flow.edge_indices().filter_map(|edge| state.flow[state.destination(edge)].access());
    written.map(|access| &access.data).find(|data| !is_generated_name(data)).cloned()
}

fn first_name(condition: &Expr) -> Option<Name> {
    let mut first = None;
    condition.walk(&mut |part| first = first.or(part.as_name()));
    first.cloned()
}
