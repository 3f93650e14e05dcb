//! Searches for an element that two accesses share.

use std::collections::BTreeSet;

use crate::proofs::trace::{Elements, FrameId, FrameKind, Span, Touch, Trace, VarId};
use crate::proofs::witness::{Pick, Progression, Search, Values, evaluate, frames_between, samples, variables_of};

const MOST_POINTS: usize = 128;

pub(super) struct Collision {
    /// Such as `A[0, 1]`.
    pub element: String,
    /// Such as `i = 0`.
    pub iterations: [String; 2],
    /// Such as " (with `N = 5`)", where the element depends on symbols.
    pub sizes: String,
}

pub(super) fn between_iterations(trace: &Trace, map: FrameId, write: &Touch, other: &Touch) -> Option<Collision> {
    let FrameKind::Parallel { counters, .. } = trace.frames[map].kind else { return None };
    let counter = |frame: &FrameId| match trace.frames[*frame].kind {
        FrameKind::Counts(counter) => Some(counter),
        _ => None,
    };
    let mut counters: Vec<VarId> =
        frames_between(trace, map, write.frame).iter().take(counters).map(counter).collect::<Option<_>>()?;
    let first_variable = trace.frames[map].first_variable;
    let is_own = |counter: &VarId| {
        spans(write).zip(spans(other)).any(|(a, b)| {
            let slope = a.start.linear_in(counter).filter(|(_, rest)| !rest.any_variable(|&it| it >= first_variable));
            a == b && a.start == a.last && slope.is_some_and(|(slope, _)| !slope.is(0))
        })
    };
    // Iterations that differ only in a counter which nothing uses store the same values.
    counters.retain(|counter| !std::ptr::eq(write, other) || trace.used.contains(counter));
    if counters.iter().all(is_own) { None } else { search(trace, map, [write, other], &counters) }
}

pub(super) fn between_members(trace: &Trace, members: FrameId, write: &Touch, other: &Touch) -> Option<Collision> {
    search(trace, members, [write, other], &[])
}

fn spans<'t>(touch: &'t Touch) -> impl Iterator<Item = &'t Span> {
    touch.root.iter().flat_map(|root| &root.spans).flatten()
}

/// Within one run of the frame `shared`, and in iterations that differ in `counters` if there are any. It must
/// succeed for all sizes with which both accesses run.
fn search(trace: &Trace, shared: FrameId, touches: [&Touch; 2], counters: &[VarId]) -> Option<Collision> {
    let outer = frames_between(trace, 0, shared);
    let inner = touches.map(|touch| frames_between(trace, shared, touch.frame));
    let mut indexing = BTreeSet::new();
    let parts = touches.into_iter().flat_map(spans).flat_map(Span::parts);
    parts.for_each(|part| part.for_each_variable(&mut |&it| _ = indexing.insert(it)));
    let mut deciding = variables_of(trace, &inner.concat());
    deciding.extend(&indexing);
    let distance = |(a, b): (&Span, &Span)| (&a.start - &b.start).as_constant().filter(|it| *it != 0);
    let apart = spans(touches[0]).zip(spans(touches[1])).find_map(distance).unwrap_or(0);
    let count = if deciding.iter().filter(|&&it| trace.counter(it).is_some()).count() <= 3 { 3 } else { 1 };
    let pick = |counter: VarId| match (deciding.contains(&counter), counters.contains(&counter)) {
        (true, _) => Pick::Some { count, apart },
        (false, true) => Pick::Some { count: 2, apart: 0 },
        (false, false) => Pick::First,
    };
    let search = Search { trace, pick: &pick, trusted_depth: trace.frames[shared].depth, ignores_guards: false };
    let variables = variables_of(trace, &outer).union(&deciding).copied().collect();
    let differ = |a: &Values, b: &Values| counters.is_empty() || counters.iter().any(|it| a.get(it) != b.get(it));
    let mut first = None;
    for sample in samples(trace, &variables, trace.frames[shared].first_variable) {
        let mut both_run = false;
        let collision = search.points(&outer, &sample, 4).into_iter().find_map(|start| {
            let [ours, theirs] = [0, 1].map(|side| {
                let with_box = |point: Values| {
                    Some((
                        spans(touches[side]).map(|it| Progression::of(it, &point)).collect::<Option<Vec<_>>>()?,
                        point,
                    ))
                };
                search.points(&inner[side], &start, MOST_POINTS).into_iter().filter_map(with_box).collect::<Vec<_>>()
            });
            let mut pairs =
                ours.iter().flat_map(|a| theirs.iter().map(move |b| (a, b))).filter(|(a, b)| differ(&a.1, &b.1));
            pairs.find_map(|(a, b)| {
                both_run = true;
                let element: Option<Vec<i64>> = a.0.iter().zip(&b.0).map(|(a, b)| a.common(*b)).collect();
                Some((element?, [a.1.clone(), b.1.clone()]))
            })
        });
        if both_run && collision.is_none() {
            return None;
        }
        first = first.or(collision);
    }
    let (element, points) = first?;
    let listed = |variables: &mut dyn Iterator<Item = &VarId>, point: &Values| {
        let assignment = |it: &VarId| Some(format!("{} = {}", trace.variables[*it].name, point.get(it)?));
        variables.filter_map(assignment).collect::<Vec<_>>().join(", ")
    };
    let sizes = listed(&mut indexing.iter().filter(|&&it| it < trace.frames[shared].first_variable), &points[0]);
    Some(Collision {
        element: shown(touches[0].root.as_ref()?, &element, &points[0]),
        iterations: points.each_ref().map(|point| listed(&mut counters.iter(), point)),
        sizes: if sizes.is_empty() { sizes } else { format!(" (with `{sizes}`)") },
    })
}

fn shown(root: &Elements, element: &[i64], values: &Values) -> String {
    let offsets =
        root.layout.offsets.iter().map(|offset| offset.as_ref().and_then(|it| evaluate(it, values)).unwrap_or(0));
    let indices: Vec<i64> = element.iter().zip(offsets).map(|(index, offset)| index.wrapping_sub(offset)).collect();
    if root.data.is_scalar() { root.id.1.to_string() } else { format!("{}[{}]", root.id.1, sdfg_ir::listed(&indices)) }
}
