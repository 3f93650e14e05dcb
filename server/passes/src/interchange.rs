//! Makes the loop along which memory is contiguous the innermost of its nest.

use sdfg_kernel::{For, Kernel, Mode, Reach, Statement, StatementKind, Use, VarId};

use crate::Settings;
use crate::dependence::{Context, Touches, for_each_block};

/// The cost of an access that lands on a new cache line each time, where a contiguous one costs 1.
const SCATTERED: i64 = 8;
/// A loop this short is not worth vectors.
const SHORT: i64 = 4;

pub fn for_unit_stride(kernel: &mut Kernel, settings: Settings) {
    let Kernel { variables, body, remarks, .. } = kernel;
    for_each_block(body, &mut Context::default(), &mut |block, context| {
        for statement in &mut block.statements {
            let StatementKind::For(each) = &mut statement.kind else { continue };
            let keeps_order = |each: &For, context: &mut Context| {
                !settings.strict_fp || Touches::of(&each.body, variables).shared(each, context).is_empty()
            };
            if should_go_innermost(each) && keeps_order(each, context) {
                remarks.did(
                    statement.origin,
                    format!("has `{}` innermost, for unit stride", variables[each.counter].name),
                );
                sink(statement);
            }
        }
    });
}

/// An independent loop can move inward past any loops whose bounds do not depend on it, or on its running at all.
fn should_go_innermost(outer: &For) -> bool {
    let inner: Vec<&For> = std::iter::successors(outer.inner(), |each| each.inner()).collect();
    let Some(innermost) = inner.last() else { return false };
    let depends = |each: &&For| each.bounds().iter().any(|it| it.mentions(&outer.counter) || !it.is_total());
    outer.independent
        && !outer.requests.insists
        && !inner.iter().any(|each| each.requests.insists)
        && innermost.is_flat()
        && !inner.iter().any(depends)
        && outer.iterations().as_constant().is_none_or(|count| count > SHORT)
        && inner.iter().all(|each| cost(outer.counter, innermost) <= cost(each.counter, innermost))
        && cost(outer.counter, innermost) + SCATTERED / 2 <= cost(innermost.counter, innermost)
}

/// What the accesses of `innermost` cost if `counter` moves fastest.
pub fn cost(counter: VarId, innermost: &For) -> i64 {
    let mut total = 0;
    innermost.body.for_each_use(&mut |used| {
        if let Use::Memory(place, Reach::Element, mode) = used {
            let stride = place.position().linear_in(&counter).and_then(|(slope, _)| slope.as_constant());
            let weight = if mode == Mode::Read { 1 } else { 2 };
            total += weight * stride.map_or(SCATTERED, |stride| stride.saturating_abs().min(SCATTERED));
        }
    });
    total
}

fn sink(statement: &mut Statement) {
    let StatementKind::For(outer) = &mut statement.kind else { return };
    if outer.inner().is_none() {
        return;
    }
    let mut wrapper = std::mem::take(&mut outer.body);
    let below = &mut wrapper.statements[0];
    let StatementKind::For(inner) = &mut below.kind else { unreachable!("it is a perfect nest") };
    outer.body = std::mem::take(&mut inner.body);
    std::mem::swap(outer, inner);
    std::mem::swap(&mut outer.title, &mut inner.title);
    std::mem::swap(&mut statement.origin, &mut below.origin);
    std::mem::swap(&mut statement.absorbed, &mut below.absorbed);
    sink(below);
    outer.body = wrapper;
}
