//! The order in which DaCe's validator meets the parts of a state machine.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::{BlockId, Program, Region, Transition};

pub(crate) enum Step<'a> {
    Block(BlockId),
    Transition(&'a Transition),
}

/// Depth first from the start, with each block before the regions in it. So some path leads to each step on which
/// only earlier steps have run. What no path reaches is left out.
pub(crate) fn walk<'a>(program: &'a Program, region: &'a Region, visit: &mut impl FnMut(Step<'a>)) {
    let mut leaving: FxHashMap<BlockId, Vec<&Transition>> = FxHashMap::default();
    region.transitions.iter().for_each(|transition| leaving.entry(transition.source).or_default().push(transition));
    let mut seen = FxHashSet::default();
    let mut pending = Vec::from_iter(region.start.map(Step::Block));
    while let Some(step) = pending.pop() {
        match step {
            Step::Transition(transition) => {
                visit(step);
                pending.push(Step::Block(transition.destination));
            }
            Step::Block(block) if seen.insert(block) => {
                visit(step);
                program[block].regions().into_iter().for_each(|inner| walk(program, inner, visit));
                pending.extend(leaving.remove(&block).into_iter().flatten().rev().map(Step::Transition));
            }
            Step::Block(_) => {}
        }
    }
}
