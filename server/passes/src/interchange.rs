//! Makes the loop along which memory is contiguous the innermost of its nest.

use sdfg_kernel::{For, Kernel, Statement, StatementKind};

use crate::Settings;
use crate::dependence::{Context, Touches, for_each_block};
use crate::strides::{SCATTERED, cost_along};

/// A shorter loop is not worth vectors.
const SHORTEST: i64 = 5;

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
    let inner: Vec<&For> = outer.nest().skip(1).collect();
    let Some(innermost) = inner.last() else { return false };
    let depends = |each: &&For| each.bounds().iter().any(|it| it.mentions(&outer.counter) || !it.is_total());
    outer.independent
        && !outer.requests.insists
        && !inner.iter().any(|each| each.requests.insists)
        && innermost.is_flat()
        && !inner.iter().any(depends)
        && !outer.is_shorter_than(SHORTEST)
        && is_cheapest(outer, &inner, innermost)
}

fn is_cheapest(outer: &For, inner: &[&For], innermost: &For) -> bool {
    let own = cost_along(outer.counter, innermost);
    own + SCATTERED / 2 <= cost_along(innermost.counter, innermost)
        && inner.iter().all(|each| own <= cost_along(each.counter, innermost))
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
