//! The memlet outside a scope that covers those inside.

use rustc_hash::FxHashSet;
use sdfg_analysis::names;
use sdfg_ir::poly::Poly;
use sdfg_ir::{BinaryOp, EdgeId, Expr, Graph, Memlet, Name, Node, NodeId, NodeKind, Range, State, Subset};

use crate::conflicts;
use crate::layout::whole_range;
use crate::ranges::{divides, is_index};
use crate::symbolic::{
    add, constant_difference, is, mentions, multiply, same_range, shifted, substitute, subtract, tidy,
};

/// Where a strided scope is taken to end.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    /// As DaCe writes it, though no iteration may get there.
    AtBound,
    AtLastIteration,
}

/// An entry node, with the names that it defines.
pub struct Sweep {
    entry: NodeId,
    defined: Vec<Name>,
}

impl Sweep {
    pub fn of(state: &State, entry: NodeId) -> Self {
        let node = &state.flow[entry];
        Self { entry, defined: node.scope().map(|scope| names::of_scope(node, scope)).unwrap_or_default() }
    }
}

/// It does not depend on the order of `edges`. DaCe refuses a memlet that leaves its data, so one does only if an
/// access does.
pub fn outer_memlet(graph: &Graph, state: &State, data: &Name, sweep: &Sweep, edges: &[EdgeId]) -> Memlet {
    fn moved<'a>(memlet: &'a Memlet, data: &Name) -> Option<&'a Subset> {
        if memlet.data.as_ref() == Some(data) { &memlet.subset } else { &memlet.other_subset }.as_ref()
    }
    let (entry, defined) = (&state.flow[sweep.entry], &sweep.defined);
    let inner: Vec<&Memlet> = edges.iter().map(|&edge| &state.flow[edge].memlet).collect();
    let dynamic = inner.iter().any(|memlet| memlet.dynamic);
    let subset = graph.find_data(data).map(|descriptor| {
        let cover = |dimension, ending| {
            let mut ranges = inner.iter().map(|memlet| {
                let subset = moved(memlet, data).filter(|subset| subset.rank() == descriptor.rank())?;
                swept(&subset.0[dimension], entry, defined, ending)
            });
            let first = ranges.next()??;
            ranges.try_fold(first, |covered, range| union(covered, range?))
        };
        let fitted = |dimension| {
            let leaves = |range: &Range| whole_range(descriptor, dimension).is_some_and(|all| exceeds(range, &all));
            let range = cover(dimension, Ending::AtBound)?;
            if dynamic || !leaves(&range) {
                return Some(range);
            }
            cover(dimension, Ending::AtLastIteration)
                .filter(|it| !leaves(it) || !may_skip(state, sweep.entry, edges, defined))
        };
        Subset((0..descriptor.rank()).filter_map(|it| fitted(it).or_else(|| whole_range(descriptor, it))).collect())
    });
    let first = inner.first().copied().cloned().unwrap_or_default();
    let resolves_alike = |wcr: &Expr| inner.iter().all(|it| it.wcr.as_ref().is_some_and(|it| conflicts::same(it, wcr)));
    Memlet {
        data: Some(data.clone()),
        subset,
        dynamic,
        wcr: first.wcr.filter(resolves_alike),
        extras: first.extras.into_iter().filter(|extra| inner.iter().all(|it| it.extras.contains(extra))).collect(),
        ..Memlet::default()
    }
}

/// For all positive symbols.
fn exceeds(range: &Range, all: &Range) -> bool {
    let is_below = |low: &Expr, high: &Expr| {
        let gap = Poly::of_names(low).zip(Poly::of_names(high)).map(|(low, high)| high - low - 1);
        gap.is_some_and(|gap| gap.is_never_negative(&|_| Some(1)))
    };
    is_below(&range.start, &all.start) || is_below(&all.last, &range.last)
}

/// Whether some iterations may not make the accesses: a range depends on a parameter, or code reads under a condition.
fn may_skip(state: &State, entry: NodeId, edges: &[EdgeId], defined: &[Name]) -> bool {
    let varies = |entry: NodeId| {
        let mut bounds = state.flow[entry].scope().into_iter().flat_map(|scope| scope.ranges.expressions());
        bounds.any(|bound| mentions(bound, |name| defined.contains(name)))
    };
    let reads = edges.iter().any(|&edge| state.source(edge) == entry);
    let (mut pending, mut seen, mut skips) = (edges.to_vec(), FxHashSet::default(), varies(entry));
    while let Some(edge) = pending.pop().filter(|_| !skips) {
        let node = if reads { state.destination(edge) } else { state.source(edge) };
        let inward = match &state.flow[node].kind {
            NodeKind::Entry(_) if reads && seen.insert(node) => {
                skips = varies(node);
                state.out_edges(node)
            }
            NodeKind::Exit { entry } if !reads && seen.insert(node) => {
                skips = entry.is_some_and(varies);
                state.in_edges(node)
            }
            NodeKind::Tasklet(tasklet) if reads => {
                let connector = state.flow[edge].destination_connector.as_ref();
                names::for_each_expr(&tasklet.code, |expr| {
                    skips |= connector.is_some_and(|it| names::guarded(expr).contains(it))
                });
                Vec::new()
            }
            _ => Vec::new(),
        };
        let data = &state.flow[edge].memlet.data;
        pending.extend(inward.into_iter().filter(|&inner| state.flow[inner].memlet.data == *data));
    }
    skips
}

/// The indices that a range takes over all iterations. `None` where they are not linear in the parameters.
fn swept(range: &Range, entry: &Node, defined: &[Name], ending: Ending) -> Option<Range> {
    let scope = entry.scope()?;
    let varies = |range: &Range| {
        [&range.start, &range.last, &range.step, &range.tile]
            .iter()
            .any(|it| mentions(it, |name| defined.contains(name)))
    };
    let mut range = range.clone();
    for (parameter, over) in scope.parameters.iter().zip(&scope.ranges.0).rev() {
        if [&range.start, &range.last].iter().any(|bound| mentions(bound, |name| name == parameter)) {
            range = swept_over(&range, parameter, over, ending)?;
        }
    }
    Some(range).filter(|range| !varies(range))
}

fn swept_over(range: &Range, parameter: &Name, over: &Range, ending: Ending) -> Option<Range> {
    let counts_up = |range: &Range| Some(tidy(&range.step).as_int()? > 0).filter(|_| is(&range.tile, 1));
    let slope = |bound: &Expr| Poly::of_names(bound)?.linear_in(parameter)?.0.as_constant();
    let (slopes, is_one) = ([slope(&range.start)?, slope(&range.last)?], is_index(range));
    counts_up(range).filter(|up| *up)?;
    let span = shifted(&subtract(&over.last, &over.start), 1);
    let ends = match counts_up(over)? {
        false => [over.last.clone(), over.start.clone()],
        true if is_one && ending == Ending::AtBound || is(&over.step, 1) => [over.start.clone(), over.last.clone()],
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
