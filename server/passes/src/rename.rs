//! Puts other variables in the place of some.

use rustc_hash::FxHashMap;
use sdfg_kernel::{Axis, Block, Index, Place, Rewrite, StatementKind, VarId, Variables};

#[derive(Default)]
pub struct Rename(pub FxHashMap<VarId, VarId>);

impl Rename {
    fn apply(&self, variable: &mut VarId) {
        *variable = *self.0.get(variable).unwrap_or(variable);
    }
}

impl Rewrite for Rename {
    fn variable(&mut self, variable: VarId) -> Option<Index> {
        self.0.get(&variable).copied().map(Index::variable)
    }

    fn place(&mut self, place: &mut Place, _: &mut [Axis]) {
        self.apply(&mut place.variable);
    }
}

/// A copy with locals and counters of its own. None of them may alias.
pub fn fresh_copy(block: &Block, variables: &mut Variables) -> Block {
    let mut locals = Vec::from_iter(block.locals_within());
    locals.sort_unstable();
    let mut renamed = Rename(locals.into_iter().map(|it| (it, variables.add(variables[it].clone()))).collect());
    let mut copy = block.clone();
    renamed.block(&mut copy);
    copy.for_each_block(&mut |block| {
        block.locals.iter_mut().for_each(|local| renamed.apply(local));
        for statement in &mut block.statements {
            if let StatementKind::For(each) = &mut statement.kind {
                renamed.apply(&mut each.counter);
                each.mapping.reductions.iter_mut().for_each(|(variable, ..)| renamed.apply(variable));
            }
        }
    });
    copy
}
