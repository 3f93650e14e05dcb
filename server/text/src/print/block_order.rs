//! The order in which a region's blocks are written, and the transitions which that order implies.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::{BlockId, Expr, ExprKind, Region, Transition, UnaryOp};

use crate::symbolic::{negated, none_of};

/// How control leaves a block.
pub struct Leaving<'a> {
    pub jumps: Vec<&'a Transition>,
    /// The one that leads to the next block when no jump is taken.
    falling: Option<&'a Transition>,
    pub stops: bool,
}

impl<'a> Leaving<'a> {
    pub fn of(transitions: &[&'a Transition], next: Option<BlockId>) -> Self {
        let falls = |it: &Transition| Some(it.destination) == next;
        match transitions {
            [first, second] if are_opposite(first, second) && falls(first) => {
                Leaving { jumps: vec![second], falling: Some(first), stops: false }
            }
            [others @ .., last] if is_default(others, last) && falls(last) => {
                Leaving { jumps: others.to_vec(), falling: Some(last), stops: false }
            }
            all => {
                let stops = next.is_some() && all.iter().all(|it| it.condition.is_some());
                Leaving { jumps: all.to_vec(), falling: None, stops }
            }
        }
    }

    pub fn change(&self) -> Option<&'a Transition> {
        self.falling.filter(|it| !it.assignments.is_empty() || !it.extras.is_empty())
    }
}

/// Their order then says nothing, and `settle` puts them back into this one.
fn are_opposite(first: &Transition, second: &Transition) -> bool {
    let condition = first.condition.as_ref().filter(|it| !matches!(it.kind(), ExprKind::Unary(UnaryOp::Not, _)));
    condition.is_some_and(|condition| second.condition == Some(negated(condition)))
}

fn is_default(others: &[&Transition], last: &Transition) -> bool {
    let conditions: Option<Vec<Expr>> = others.iter().map(|it| it.condition.clone()).collect();
    conditions.is_some_and(|conditions| none_of(&conditions) == last.condition)
}

/// Reverse postorder, from the start and then from what that does not reach.
pub fn block_order(region: &Region, leaving: &FxHashMap<BlockId, Vec<&Transition>>) -> Vec<BlockId> {
    let entered: FxHashSet<BlockId> = region.transitions.iter().map(|it| it.destination).collect();
    let sources = region.blocks.iter().filter(|block| !entered.contains(block));
    // The one that is visited last comes next.
    let successors = |block: BlockId| {
        let mut all: Vec<&Transition> = leaving.get(&block).cloned().unwrap_or_default();
        match &all[..] {
            [first, second] if are_opposite(first, second) => {}
            [others @ .., last] if is_default(others, last) => all.reverse(),
            _ => {}
        }
        all
    };
    let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
    for &root in region.start.iter().chain(sources).chain(&region.blocks) {
        let (mut pending, earlier) = (Vec::from_iter(seen.insert(root).then(|| (root, successors(root)))), order.len());
        while let Some((block, unvisited)) = pending.last_mut() {
            match unvisited.pop().map(|it| it.destination) {
                Some(next) => pending.extend(seen.insert(next).then(|| (next, successors(next)))),
                None => {
                    order.push(*block);
                    pending.pop();
                }
            }
        }
        order[earlier..].reverse();
    }
    order
}
