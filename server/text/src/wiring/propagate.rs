//! The memlet outside a scope that covers those inside.

use sdfg_analysis::names;
use sdfg_ir::poly::Poly;
use sdfg_ir::{BinaryOp, Expr, Graph, Memlet, Name, Node, Range, Subset};

use crate::conflicts;
use crate::layout::{divides, is_index, whole_range};
use crate::symbolic::{
    add, constant_difference, is, mentions, multiply, same_range, shifted, substitute, subtract, tidy,
};

/// It does not depend on the order of `inner`.
pub fn outer_memlet(graph: &Graph, data: &Name, entry: &Node, inner: &[&Memlet]) -> Memlet {
    fn moved<'a>(memlet: &'a Memlet, data: &Name) -> Option<&'a Subset> {
        if memlet.data.as_ref() == Some(data) { &memlet.subset } else { &memlet.other_subset }.as_ref()
    }
    let defined = entry.scope().map(|scope| names::of_scope(entry, scope)).unwrap_or_default();
    let subset = graph.find_data(data).map(|descriptor| {
        let cover = |dimension| {
            let mut ranges = inner.iter().map(|memlet| {
                let subset = moved(memlet, data).filter(|subset| subset.rank() == descriptor.rank())?;
                swept(&subset.0[dimension], entry, &defined)
            });
            let first = ranges.next()??;
            ranges.try_fold(first, |covered, range| union(covered, range?))
        };
        Subset((0..descriptor.rank()).filter_map(|it| cover(it).or_else(|| whole_range(descriptor, it))).collect())
    });
    let first = inner.first().copied().cloned().unwrap_or_default();
    let resolves_alike = |wcr: &Expr| inner.iter().all(|it| it.wcr.as_ref().is_some_and(|it| conflicts::same(it, wcr)));
    Memlet {
        data: Some(data.clone()),
        subset,
        dynamic: inner.iter().any(|memlet| memlet.dynamic),
        wcr: first.wcr.filter(resolves_alike),
        extras: first.extras.into_iter().filter(|extra| inner.iter().all(|it| it.extras.contains(extra))).collect(),
        ..Memlet::default()
    }
}

/// The indices that a range takes over all iterations. `None` where they are not linear in the parameters.
fn swept(range: &Range, entry: &Node, defined: &[Name]) -> Option<Range> {
    let scope = entry.scope()?;
    let varies = |range: &Range| {
        [&range.start, &range.last, &range.step, &range.tile]
            .iter()
            .any(|it| mentions(it, |name| defined.contains(name)))
    };
    let mut range = range.clone();
    for (parameter, over) in scope.parameters.iter().zip(&scope.ranges.0).rev() {
        if [&range.start, &range.last].iter().any(|bound| mentions(bound, |name| name == parameter)) {
            range = swept_over(&range, parameter, over)?;
        }
    }
    Some(range).filter(|range| !varies(range))
}

fn swept_over(range: &Range, parameter: &Name, over: &Range) -> Option<Range> {
    let counts_up = |range: &Range| Some(tidy(&range.step).as_int()? > 0).filter(|_| is(&range.tile, 1));
    let slope = |bound: &Expr| Poly::of_names(bound)?.linear_in(parameter)?.0.as_constant();
    let (slopes, is_one) = ([slope(&range.start)?, slope(&range.last)?], is_index(range));
    counts_up(range).filter(|up| *up)?;
    let span = shifted(&subtract(&over.last, &over.start), 1);
    let ends = match counts_up(over)? {
        false => [over.last.clone(), over.start.clone()],
        true if is_one || is(&over.step, 1) => [over.start.clone(), over.last.clone()],
        true if divides(&over.step, &span) => [over.start.clone(), shifted(&subtract(&over.last, &over.step), 1)],
        true => {
            let steps = Expr::binary(BinaryOp::TruncDiv, shifted(&span, -1), over.step.clone());
            [over.start.clone(), add(&over.start, &multiply(&over.step, &steps))]
        }
    };
    let at = |bound: &Expr, greatest: bool| {
        tidy(&substitute(bound, &mut |name| (name == parameter).then(|| ends[usize::from(greatest)].clone())))
    };
    let is_regular = is_one && slopes[0] > 0 && counts_up(over)?;
    Some(Range {
        start: at(&range.start, slopes[0] < 0),
        last: at(&range.last, slopes[1] > 0),
        step: if is_regular { multiply(&over.step, &Expr::int(slopes[0])) } else { Expr::int(1) },
        tile: Expr::int(1),
    })
}

fn union(left: Range, right: Range) -> Option<Range> {
    if same_range(&left, &right) {
        return Some(left);
    }
    let is_plain = |range: &Range| is(&range.tile, 1) && tidy(&range.step).as_int().is_some_and(|step| step > 0);
    (is_plain(&left) && is_plain(&right)).then_some(())?;
    Some(Range {
        start: if constant_difference(&left.start, &right.start)? < 0 { left.start } else { right.start },
        last: if constant_difference(&left.last, &right.last)? > 0 { left.last } else { right.last },
        step: Expr::int(1),
        tile: Expr::int(1),
    })
}
