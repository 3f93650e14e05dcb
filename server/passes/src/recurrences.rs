//! Turns a loop of steps, each over many independent lines, into a loop over lines that each take all their steps.
//!
//! A line then stays in the cache, and the threads start once.

use sdfg_ir::poly::Op;
use sdfg_kernel::{Block, For, Index, Kernel, Statement, StatementKind, Variables};

use crate::dependence::{Context, Touches, for_each_block};
use crate::effects::{Effects, VarSet};
use crate::strides::cost_along;

/// So many recurrences side by side hide each other's latency, and their rows fit the ways of a cache.
const STRIP: i64 = 8;

pub fn into_lines(kernel: &mut Kernel) {
    let (Kernel { variables, body, remarks, .. }, mut done) = (kernel, VarSet::default());
    for_each_block(body, &mut Context::default(), &mut |block, context| {
        for statement in &mut block.statements {
            let StatementKind::For(steps) = &mut statement.kind else { continue };
            let Some(lines) = lines_of(steps, variables).filter(|it| done.insert(it.counter)) else { continue };
            let (is_flat, origin) = (lines.is_flat(), steps.body.statements.last().expect("it has the lines").origin);
            let mut swapped = For { body: Block::default(), ..lines.clone() };
            let one_line = with_lines(steps, lines.body.clone());
            swapped.body = StatementKind::For(Box::new(one_line)).at(statement.origin).into();
            if !Touches::of(&swapped.body, variables).shared(&swapped, context).is_empty() {
                remarks.could_not(
                    origin,
                    "stays within the loop around it, as an iteration may need another's earlier step",
                );
                continue;
            }
            if is_flat {
                let first = variables.counter("strip", origin);
                let last = Index::op(Op::Min, Index::variable(first) + (STRIP - 1), lines.last.clone());
                let strip = For { start: Index::variable(first), last, ..lines.clone() };
                let one_strip = with_lines(steps, StatementKind::For(Box::new(strip)).at(origin).into());
                let body = StatementKind::For(Box::new(one_strip)).at(statement.origin).into();
                swapped = For { counter: first, step: STRIP.into(), title: "".into(), body, ..swapped };
            }
            remarks.did(origin, "moved out of the loop around it, so that each iteration takes all its steps");
            *statement = StatementKind::For(Box::new(swapped)).at(origin);
        }
    });
}

/// The independent loop that is all of a step, but for scalars that it computes first.
fn lines_of<'a>(steps: &'a For, variables: &Variables) -> Option<&'a For> {
    let (Statement { kind: StatementKind::For(lines), .. }, before) = steps.body.statements.split_last()? else {
        return None;
    };
    let is_own_scalar = |it: &Statement| matches!(&it.kind, StatementKind::Assign(place, _) if place.as_scalar().is_some_and(|it| steps.body.locals.contains(&it)));
    let is_long = |each: &For| !each.is_shorter_than(2);
    let has_form = !steps.independent && lines.independent && !lines.requests.insists && !steps.requests.insists;
    (has_form && lines.step.is(1) && is_long(steps) && is_long(lines) && before.iter().all(is_own_scalar))
        .then_some(())?;
    let pays = match lines.inner() {
        Some(inner) => inner.is_flat(),
        None => lines.is_flat() && cost_along(steps.counter, lines) + STRIP <= cost_along(lines.counter, lines),
    };
    let (all, inner) = (Effects::of_block(&steps.body, variables), Effects::of_block(&lines.body, variables));
    let is_fixed = |bound: &&Index| bound.is_total() && !bound.mentions(&steps.counter) && !all.changes(bound);
    let shares_local =
        steps.body.locals.iter().any(|local| inner.writes.contains(local) || variables[*local].may_alias());
    let is_fixed = lines.bounds().iter().chain(&steps.bounds()).all(is_fixed);
    (pays && is_fixed && !shares_local && !all.is_native && !all.jumps).then_some(lines)
}

fn with_lines(steps: &For, lines: Block) -> For {
    let mut steps = steps.clone();
    steps.body.statements.pop();
    steps.body.append(lines);
    steps
}
