//! The original's order, for the blocks and nodes that the edit kept.

use rustc_hash::FxHashMap;
use sdfg_ir::{BlockKind, Program};

use crate::changes::Changes;
use crate::model::{Id, Place};
use crate::rearrange::{rebuilt, regions_mut};

/// Edges know blocks and nodes by position, so the old ones keep their order and the new ones follow.
pub fn reorder(program: &mut Program, changes: &Changes) {
    let ranks: FxHashMap<_, _> =
        changes.pairing.pairs().map(|(old, new)| (changes.new.elements[new].place, old)).collect();
    let rank = |place: Place| ranks.get(&place).copied().unwrap_or(Id::MAX);
    for region in regions_mut(program) {
        region.blocks.sort_by_key(|block| rank(Place::Block(*block)));
    }
    for (id, block) in program.blocks.iter_mut() {
        if let BlockKind::State(state) = &mut block.kind {
            let mut nodes: Vec<_> = state.flow.node_indices().collect();
            nodes.sort_by_key(|node| rank(Place::Node(id, *node)));
            *state = rebuilt(state, &nodes, state.flow.edge_indices());
        }
    }
}
