//! Runs a few iterations of a loop side by side, so that the vector loops within it load and store what they have in
//! common once, and keep several sums going.

use sdfg_ir::{BinaryOp, Origin};
use sdfg_kernel::{
    Block, Fold, For, Index, Kernel, Mode, Reach, Statement, StatementKind, Use, Value, VarId, Variables,
};

use crate::Settings;
use crate::dependence::{Context, Sharing, Touches, enter, for_each_block};
use crate::effects::{Effects, VarSet};
use crate::rename::fresh_copy;
use crate::work::cost;

const COPIES: i64 = 4;
/// A costlier vector loop does not wait for its loads, and its copies would run out of registers.
const MOST_COST: i64 = 16;
const MOST_STATEMENTS: usize = 8;

/// For loops that already have their threads and lanes.
pub fn unroll_and_jam(kernel: &mut Kernel, settings: Settings) {
    let (Kernel { variables, body, remarks, .. }, mut done) = (kernel, VarSet::default());
    for_each_block(body, &mut Context::default(), &mut |block, context| {
        for statement in &mut block.statements {
            let StatementKind::For(each) = &mut statement.kind else { continue };
            if settings.strict_fp || done.contains(&each.counter) || !has_form(each, variables) || !has_reuse(each) {
                continue;
            }
            let (origin, group) = (statement.origin, variables.counter("group", statement.origin));
            let (first, name) = (Index::variable(group), variables[each.counter].name.clone());
            let mut copies: Vec<_> = (0..COPIES).map(|_| fresh_copy(&each.body, variables)).collect();
            copies.iter_mut().zip(0..).for_each(|(copy, at)| copy.substitute(each.counter, &(first.clone() + at)));
            let mut groups = For { counter: group, step: COPIES.into(), body: Block::default(), ..For::clone(each) };
            enter(&groups, context);
            let jammed = side_by_side(copies, variables, context);
            context.pop();
            let Some(jammed) = jammed else {
                remarks.could_not(origin, format!("takes one `{name}` at a time, as several would meet in a vector"));
                continue;
            };
            let is_whole = Value::compare(BinaryOp::Le, first.clone() + (COPIES - 1), each.last.clone());
            let (mapping, title) = Default::default();
            let rest =
                StatementKind::For(Box::new(For { start: first, mapping, title, ..For::clone(each) })).at(origin);
            groups.body = StatementKind::If(is_whole, jammed, rest.into()).at(origin).into();
            done.insert(each.counter);
            **each = groups;
            remarks.did(origin, format!("takes {COPIES} values of `{name}` at a time, which share their loads"));
        }
    });
}

fn inner_loops(each: &For) -> impl Iterator<Item = &For> {
    each.body
        .statements
        .iter()
        .filter_map(|it| if let StatementKind::For(inner) = &it.kind { Some(&**inner) } else { None })
}

/// An independent loop over plain statements and short vector loops, whose bounds are the same in each iteration.
fn has_form(each: &For, variables: &Variables) -> bool {
    let is_plain = |it: &Statement| matches!(it.kind, StatementKind::Assign(..) | StatementKind::Update(..));
    let is_part = |statement: &Statement| match &statement.kind {
        StatementKind::For(inner) => {
            inner.mapping.vectorized
                && inner.mapping.threads.is_none()
                && inner.body.statements.iter().all(is_plain)
                && inner.body.statements.iter().flat_map(Statement::values).map(cost).sum::<i64>() <= MOST_COST
        }
        _ => is_plain(statement),
    };
    let has_statements = each.body.statements.len() <= MOST_STATEMENTS && each.body.statements.iter().all(is_part);
    let is_free = each.independent && each.requests == Default::default() && !each.mapping.in_team && each.step.is(1);
    let is_long = !each.is_shorter_than(2 * COPIES);
    has_statements && is_free && is_long && each.mapping.threads.iter().all(|threads| threads.depth == 1) && {
        let effects = Effects::of_block(&each.body, variables);
        let is_fixed = |bound: &Index| !bound.mentions(&each.counter) && !effects.changes(bound);
        inner_loops(each).flat_map(For::bounds).all(is_fixed)
            && !effects.mentioned().any(|it| variables[*it].may_alias())
            && !each.body.locals_within().iter().any(|local| variables[*local].is_array)
    }
}

/// Whether a vector loop updates a line that is the same in each iteration, or reads one for a sum.
fn has_reuse(each: &For) -> bool {
    let (mut found, private) = (false, each.body.locals_within());
    for inner in inner_loops(each) {
        inner.body.for_each_use(&mut |used| {
            let Use::Memory(place, Reach::Element, mode) = used else { return };
            let (position, sums) = (place.position(), !inner.mapping.reductions.is_empty());
            let varies =
                position.any_variable(|it| *it == each.counter || *it != inner.counter && private.contains(it));
            found |= position.mentions(&inner.counter) && !varies && (sums || mode != Mode::Read);
        });
    }
    found
}

/// Each statement of the copies, then the next. `None` if a joined loop cannot use vectors.
fn side_by_side(mut copies: Vec<Block>, variables: &Variables, context: &mut Context) -> Option<Block> {
    let mut joined =
        Block { locals: copies.iter_mut().flat_map(|it| it.locals.drain(..)).collect(), ..Block::default() };
    let mut copies: Vec<_> = copies.into_iter().map(|copy| copy.statements.into_iter()).collect();
    while let Some(mut alike) = copies.iter_mut().map(Iterator::next).collect::<Option<Vec<_>>>() {
        if let StatementKind::For(first) = &alike[0].kind {
            let (counter, origin) = (first.counter, alike[0].origin);
            alike = vec![joined_loop(alike, counter, origin, variables, context)?];
        }
        joined.statements.extend(as_one_sum(&alike).map_or(alike, |sum| vec![sum]));
    }
    Some(joined)
}

fn joined_loop(
    mut alike: Vec<Statement>,
    counter: VarId,
    origin: Origin,
    variables: &Variables,
    context: &mut Context,
) -> Option<Statement> {
    let body = |statement: &mut Statement| {
        let StatementKind::For(each) = &mut statement.kind else { unreachable!("the copies are alike") };
        each.body.substitute(each.counter, &Index::variable(counter));
        std::mem::take(&mut each.body)
    };
    let body = side_by_side(alike.iter_mut().map(body).collect(), variables, context)?;
    let Statement { kind: StatementKind::For(mut each), absorbed, .. } = alike.swap_remove(0) else { return None };
    let reduction = |(variable, sharing): (VarId, Sharing)| match sharing {
        Sharing::Reduction(fold) if !variables[variable].is_array && fold.identity_keeps(variables[variable].ty) => {
            Some((variable, fold, None))
        }
        _ => None,
    };
    each.mapping.reductions =
        Touches::of(&body, variables).shared(&each, context).into_iter().map(reduction).collect::<Option<_>>()?;
    each.body = body;
    Some(Statement { kind: StatementKind::For(each), origin, absorbed })
}

/// One update, if all add to the same element.
fn as_one_sum(alike: &[Statement]) -> Option<Statement> {
    let [first, rest @ ..] = alike else { return None };
    let StatementKind::Update(place, Fold::Sum, value) = &first.kind else { return None };
    let total = rest.iter().try_fold(value.clone(), |total, next| match &next.kind {
        StatementKind::Update(other, _, term) if other == place && term.ty.is_float() => {
            Some(Value::binary(BinaryOp::Add, total, term.clone()).cast(term.ty))
        }
        _ => None,
    })?;
    Some(Statement { kind: StatementKind::Update(place.clone(), Fold::Sum, total), ..first.clone() })
}
