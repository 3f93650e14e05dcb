//! Finds the arrays whose old contents need not cross the bus.

use rustc_hash::FxHashSet;
use sdfg_kernel::{Block, For, Index, Layout, Mode, Place, Statement, StatementKind, VarId, Variables};

use crate::effects::Effects;

/// The arrays that the block never reads, each with a number of leading elements that it is sure to write.
pub fn overwritten(block: &Block, variables: &Variables) -> FxHashSet<(VarId, Index)> {
    let (mut covered, mut read) = (FxHashSet::default(), FxHashSet::default());
    if !block.any(|it| matches!(it.kind, StatementKind::Goto(_))) {
        add_covered(block, &mut Vec::new(), &mut covered);
    }
    block.for_each_variable(&mut |it, mode| read.extend((mode != Mode::Write).then_some(it)));
    let effects = Effects::of_block(block, variables);
    covered.retain(|(array, size)| !read.contains(array) && !effects.changes(size));
    covered
}

fn add_covered<'a>(block: &'a Block, loops: &mut Vec<&'a For>, covered: &mut FxHashSet<(VarId, Index)>) {
    let whole = |place: &Place| {
        let dense = Layout::row_major(place.layout.extents());
        (dense.dimensions == place.layout.dimensions && place.layout.offset.is(0))
            .then_some((place.variable, dense.size))
    };
    for Statement { kind, .. } in &block.statements {
        match kind {
            StatementKind::Assign(place, _) if visits_all(place, loops) => covered.extend(whole(place)),
            StatementKind::Call(call) if loops.is_empty() => {
                covered.extend(whole(&call.output.first).filter(|(_, size)| *size == call.output.element_count()));
            }
            StatementKind::Scoped(_, body) => add_covered(body, loops, covered),
            StatementKind::For(each) => {
                loops.push(each);
                add_covered(&each.body, loops, covered);
                loops.pop();
            }
            _ => {}
        }
    }
}

/// Each loop runs along a dimension of its own.
fn visits_all(place: &Place, loops: &[&For]) -> bool {
    let mut unused = loops.to_vec();
    place.indices.iter().zip(&place.layout.dimensions).all(|(index, dimension)| {
        let is_along = |each: &&For| {
            index.as_variable() == Some(&each.counter)
                && each.start.is(0)
                && each.step.is(1)
                && each.last.clone() + 1 == dimension.extent
        };
        unused.iter().position(is_along).map(|at| unused.swap_remove(at)).is_some()
            || index.is(0) && dimension.extent.is(1)
    }) && unused.is_empty()
}
