//! Finds the nests that only fill an argument, whose stores need not read the cache lines that they overwrite.

use sdfg_kernel::{For, Index, Kernel, Mode, Role, StatementKind, Use, ValueKind, VarId, Variables};

/// A longer body waits for arithmetic rather than for memory, and is costly to compile twice.
const MOST_STATEMENTS: usize = 8;
/// The runtime has the finer test.
const SHORTEST_ROW: i64 = 1024;

pub fn mark_fills(kernel: &mut Kernel) {
    let Kernel { body, variables, remarks, .. } = kernel;
    for statement in &mut body.statements {
        if let StatementKind::For(each) = &mut statement.kind
            && let Some(array) = filled_by(each, variables)
        {
            each.mapping.may_bypass_cache = true;
            let name = &variables[array].name;
            remarks.did(statement.origin, format!("stores `{name}` past the cache, if it is large and has long rows"));
        }
    }
}

fn filled_by(outer: &For, variables: &Variables) -> Option<VarId> {
    let nest: Vec<_> = outer.nest().collect();
    let (row, threads) = (*nest.last()?, outer.mapping.threads.as_ref()?);
    let is_plain = |each: &&For| {
        each.independent
            && each.step.is(1)
            && each.mapping.reductions.is_empty()
            && !each.requests.insists
            && each.requests.threads.is_none()
            && [&each.start, &each.last]
                .iter()
                .all(|bound| bound.is_total() && !nest.iter().any(|it| bound.mentions(&it.counter)))
    };
    let shares_rows = nest.len() == 1 || threads.depth < nest.len();
    if !(nest.iter().all(is_plain) && shares_rows && row.mapping.vectorized)
        || row.body.statements.len() > MOST_STATEMENTS
        || row.is_shorter_than(SHORTEST_ROW)
    {
        return None;
    }
    let StatementKind::Assign(place, _) = &row.body.statements.last()?.kind else { return None };
    let array = &variables[place.variable];
    let is_inner = |index: &Index| index.any_variable(|it| row.body.locals.contains(it));
    let is_contiguous = place.position().linear_in(&row.counter).is_some_and(|(slope, _)| slope.is(1))
        && !place.layout.expressions().any(|it| it.mentions(&row.counter) || is_inner(it))
        && !place.indices.iter().any(is_inner);
    let is_wanted = array.role == Role::Argument && matches!(array.ty.bytes(), Some(4 | 8));
    (is_contiguous && is_wanted && only_moves_data(row, place.variable, variables)).then_some(place.variable)
}

/// Whether the row reads other arrays along itself, calls no function, has no store to an array but the one, and
/// names only what is cheap to copy: scalars and pointers, and not the handle or an array on the stack.
fn only_moves_data(row: &For, filled: VarId, variables: &Variables) -> bool {
    let (mut stores, mut reads_along, mut is_plain) = (0, false, true);
    row.body.for_each_use(&mut |used| {
        used.for_each_variable(&mut |it, _| {
            is_plain &= variables[it].role != Role::StateField && !variables[it].may_alias()
        });
        let Use::Memory(place, _, mode) = used else { return };
        let declared = &variables[place.variable];
        is_plain &= !(declared.is_array && declared.role == Role::Local && place.layout.size.as_constant().is_some());
        if mode == Mode::Read && place.variable != filled {
            reads_along |= place.position().mentions(&row.counter);
        } else if declared.is_array || !row.body.locals.contains(&place.variable) {
            stores += 1;
        }
    });
    row.body.walk(&mut |statement| {
        for value in statement.values() {
            value.walk(&mut |it| match it.kind {
                ValueKind::Call(..) => is_plain &= !it.ty.is_float(),
                ValueKind::StateField(_) | ValueKind::Address(_) => is_plain = false,
                _ => {}
            });
        }
    });
    stores == 1 && reads_along && is_plain
}
