//! Finds the arrays whose old contents need not cross the bus.

use sdfg_kernel::{Block, For, Index, Layout, Mode, Place, Statement, StatementKind, VarId, Variables};

use crate::effects::Effects;

/// Whether the block never reads the array, and is sure to write all of its `size` elements.
pub fn is_overwritten(block: &Block, array: VarId, size: &Index, variables: &Variables) -> bool {
    let mut is_read = false;
    block.for_each_variable(&mut |it, mode| is_read |= it == array && mode != Mode::Write);
    let jumps = || block.any(|it| matches!(it.kind, StatementKind::Goto(_)));
    !is_read
        && !jumps()
        && !Effects::of_block(block, variables).changes(size)
        && covers(block, array, size, &mut Vec::new())
}

fn covers<'a>(block: &'a Block, array: VarId, size: &Index, loops: &mut Vec<&'a For>) -> bool {
    let is_whole = |place: &Place| {
        let dense = Layout::row_major(place.layout.extents());
        place.variable == array
            && dense.size == *size
            && dense.dimensions == place.layout.dimensions
            && place.layout.offset.is(0)
    };
    block.statements.iter().any(|Statement { kind, .. }| match kind {
        StatementKind::Assign(place, _) => is_whole(place) && visits_all(place, loops),
        StatementKind::Call(call) => {
            let count = call.output.element_count();
            loops.is_empty() && is_whole(&call.output.first) && count == *size
        }
        StatementKind::Scoped(_, body) => covers(body, array, size, loops),
        StatementKind::For(each) => {
            loops.push(each);
            let is_covered = covers(&each.body, array, size, loops);
            loops.pop();
            is_covered
        }
        _ => false,
    })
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
