//! What the host can know of the sizes within a launch.

use std::collections::BTreeMap;

use sdfg_ir::poly::Op;
use sdfg_kernel::{Index, Statement, StatementKind, Use, VarId, Variables};

use super::ability::private_to;
use crate::dependence::{Context, enter};
use crate::effects::Effects;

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
pub fn of_private_arrays(statement: &Statement, variables: &Variables) -> Option<BTreeMap<VarId, Index>> {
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
