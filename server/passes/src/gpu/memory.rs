//! Finds room for the arrays that live within one launch.

use std::collections::BTreeMap;

use sdfg_ir::poly::Op;
use sdfg_kernel::{Block, Index, Launch, LaunchMemory, Owner, Space, Statement, StatementKind, Use, VarId, Variables};

use super::ability::private_to;
use crate::dependence::{Context, enter};
use crate::effects::{Effects, VarSet, locals_within};

const MOST_THREAD_BYTES: i64 = 4096;
/// Every device has 48 KiB for a block, of which reductions take a little.
const MOST_BLOCK_BYTES: i64 = 44 << 10;
/// These bound the memory of a launch whose blocks or threads have slices of a buffer.
const MOST_BLOCKS_WITH_SLICES: i64 = 1024;
const MOST_BLOCKS_WITH_THREAD_SLICES: i64 = 64;

/// Finds what the host can know of the indices in a launch.
pub struct Estimator<'a> {
    variables: &'a Variables,
    effects: Effects,
    pub loops: Context,
}

impl<'a> Estimator<'a> {
    pub fn new(effects: Effects, variables: &'a Variables) -> Self {
        Self { variables, effects, loops: Context::default() }
    }

    pub fn greatest(&self, index: &Index) -> Option<Index> {
        self.loops.greatest(index).filter(|most| !self.effects.changes(most) && self.variables.can_evaluate(most))
    }

    /// Visits each statement with the loops around it.
    pub fn walk(&mut self, statement: &Statement, visit: &mut impl FnMut(&Self, &Statement)) {
        visit(self, statement);
        let each = if let StatementKind::For(each) = &statement.kind { Some(each) } else { None };
        each.into_iter().for_each(|each| enter(each, &mut self.loops));
        statement.blocks().into_iter().flat_map(|block| &block.statements).for_each(|inner| self.walk(inner, visit));
        each.into_iter().for_each(|_| self.loops.pop());
    }
}

/// The greatest size of each array that lives within the statement, if the host can tell them all.
pub fn sizes(statement: &Statement, variables: &Variables) -> Option<BTreeMap<VarId, Index>> {
    let mut arrays = private_to(statement);
    arrays.retain(|variable| variables[*variable].is_array);
    let (mut sizes, mut are_known) = (BTreeMap::<VarId, Index>::new(), true);
    if arrays.is_empty() {
        return Some(sizes);
    }
    Estimator::new(Effects::of(statement, variables), variables).walk(statement, &mut |estimator, inner| {
        inner.for_each_own_use(&mut |used| match used {
            Use::Memory(place, ..) if arrays.contains(&place.variable) => {
                match estimator.greatest(&place.layout.size) {
                    Some(size) => {
                        let known = sizes.entry(place.variable).or_insert(size.clone());
                        if *known != size {
                            *known = Index::op(Op::Max, known.clone(), size);
                        }
                    }
                    None => are_known = false,
                }
            }
            _ => {}
        });
    });
    are_known.then_some(sizes)
}

/// `shared` are the variables that the threads of `team` have in common.
pub fn assign(
    launch: &mut Launch,
    body: &mut Block,
    mut sizes: BTreeMap<VarId, Index>,
    (team, shared): (Owner, &VarSet),
    variables: &mut Variables,
) {
    for local in locals_within(body) {
        variables[local].space = if shared.contains(&local) { Space::Shared } else { Space::Own };
    }
    sizes.extend(shared.iter().filter(|it| !variables[**it].is_array).map(|it| (*it, 1.into())));
    body.for_each_block(&mut |block| block.locals.retain(|local| !sizes.contains_key(local)));
    let mut block_bytes = 0;
    for (variable, size) in sizes {
        let owner = if shared.contains(&variable) { team } else { Owner::Thread };
        // The size of a struct is not known here.
        let element = variables[variable].ty.bytes().unwrap_or(256) as i64;
        let bytes = size.as_constant().map_or(i64::MAX, |size| size.max(1).saturating_mul(element).saturating_add(15));
        let is_in_buffer = match owner {
            Owner::Thread => bytes > MOST_THREAD_BYTES,
            Owner::Block => bytes > MOST_BLOCK_BYTES - block_bytes,
            Owner::Grid => true,
        };
        match (owner, is_in_buffer) {
            (Owner::Thread, true) => launch.most_blocks = Some(MOST_BLOCKS_WITH_THREAD_SLICES),
            (Owner::Block, true) => _ = launch.most_blocks.get_or_insert(MOST_BLOCKS_WITH_SLICES),
            (Owner::Block, false) => block_bytes += bytes,
            _ => {}
        }
        launch.memory.push(LaunchMemory { variable, size, owner, is_in_buffer });
    }
}
