//! Indices outside their data.

pub(super) mod refusals;

use rustc_hash::FxHashSet;
use sdfg_ir::{Data, Diagnostic, Name, Part, rule};

use super::extremes::{End, extremes};
use super::trace::{DataId, Elements, FrameId, FrameKind, Touch, Trace, Value};
use refusals::{Refusals, is_unchecked};

rule! {
    /// An access reaches before the start or past the end of its data, whatever the sizes are.
    ///
    /// The message names an iteration in which it does, such as `i = N - 1`. Indices are followed through maps, loops,
    /// assignments, conditions, views and nested graphs. An index that depends on data is not reported, nor is one that
    /// is wrong only for some sizes; give the symbols values in `sdfg.toml` to have those checked.
    ///
    /// It is an error where a memlet itself names such elements, as DaCe refuses that unless the memlet is dynamic or
    /// has `allow_oob`. The memlets around a map count, so most such accesses in maps are errors. Otherwise, as in a loop
    /// or under a condition, it is a warning: DaCe runs the graph, and touches memory that is not the array's.
    OUT_OF_BOUNDS = "out-of-bounds", Error
}

/// The spans that are not found outside an extent behind a guard. Statements of one loop mostly share their indices.
type Within<'t> = FxHashSet<(FrameId, [&'t Value; 3], Option<&'t Value>)>;

/// Gives the data that was reported.
pub(super) fn check(refusals: &Refusals, trace: &Trace, found: &mut Vec<Diagnostic>) -> FxHashSet<DataId> {
    let (by_path, mut refused, mut faulty) = (&refusals.by_path, refusals.refused.clone(), refusals.faulty.clone());
    let (mut reported, mut within) = (FxHashSet::default(), Within::default());
    for touch in trace.touches.iter().filter(|touch| touch.is_certain && !allows_it(touch)) {
        let behind = touch.root.as_ref().filter(|root| root.id != touch.own.id);
        let Some(diagnostic) =
            [&touch.own].into_iter().chain(behind).find_map(|it| beyond(trace, touch, it, &mut within))
        else {
            continue;
        };
        if reported.insert(touch.place.clone()) {
            let repeated: Vec<usize> = touch.paths.iter().filter_map(|path| by_path.get(path).copied()).collect();
            repeated.iter().for_each(|&at| refused[at] = None);
            found.push(if repeated.is_empty() { diagnostic.as_warning() } else { diagnostic });
            faulty.extend(touch.root.iter().map(|root| root.id.clone()));
        }
    }
    found.extend(refused.into_iter().flatten());
    faulty
}

fn allows_it(touch: &Touch) -> bool {
    touch.actor.is_some_and(|actor| is_unchecked(actor.memlet()))
}

fn side(end: End) -> &'static str {
    if end == End::Least { "before the start" } else { "past the end" }
}

fn which_index(data: &Data, dimension: usize) -> String {
    if data.rank() == 1 { "the index".into() } else { format!("index {} of {}", dimension + 1, data.rank()) }
}

fn with_shape(diagnostic: Diagnostic, name: &Name, data: &Data) -> Diagnostic {
    let mut shape = format!("`{name}` has the shape `[{}]`", sdfg_ir::listed(&data.shape));
    if data.offset.iter().any(|offset| offset.as_int() != Some(0)) {
        shape += &format!(", and `[{}]` is added to its indices", sdfg_ir::listed(&data.offset));
    }
    diagnostic.label(data.origin.part(Part::Shape), shape)
}

fn beyond<'t>(trace: &Trace, touch: &Touch, elements: &'t Elements, within: &mut Within<'t>) -> Option<Diagnostic> {
    let (name, layout) = (&elements.id.1, &elements.layout);
    // Of the frames around an access, only guards on counters bear on its extremes.
    let is_guard =
        |&frame: &FrameId| matches!(&trace.frames[frame].kind, FrameKind::Holds(_, needs) if !needs.is_empty());
    let guarded = trace.outward(touch.frame).find(is_guard).unwrap_or(0);
    elements.spans.iter().enumerate().find_map(|(dimension, span)| {
        let (span, extent) = (span.as_ref()?, layout.extents[dimension].as_ref());
        let is_within =
            |index: &Value| index.as_constant().zip(extent?.as_constant()).filter(|(at, size)| (0..*size).contains(at));
        if span.start == span.last && is_within(&span.start).is_some() {
            return None;
        }
        let key = Some((guarded, span.parts(), extent)).filter(|key| !within.contains(key))?;
        let outside = [(End::Least, Some(&(-1).into())), (End::Greatest, extent)].map(|(end, limit)| {
            let mut candidates = limit.map(|_| extremes(trace, span, end, touch.frame)).unwrap_or_default();
            candidates
                .retain(|it| limit.is_some_and(|limit| trace.is_never_negative(&end.excess(&it.value, limit), 1)));
            candidates.into_iter().map(move |extreme| (end, extreme))
        });
        within.extend(outside.iter().all(|side| side.len() == 0).then_some(key));
        let (end, extreme) =
            outside.into_iter().flatten().find(|(_, it)| it.is_reached(trace, touch.frame, &elements.spans))?;
        let index = trace.show(&(&extreme.value - layout.offsets[dimension].as_ref()?));
        let message = format!(
            "{} is `{index}`{}, {} of `{name}`",
            which_index(elements.data, dimension),
            extreme.iteration(trace),
            side(end)
        );
        let diagnostic = with_shape(Diagnostic::new(&OUT_OF_BOUNDS, touch.place.clone(), message), name, elements.data);
        let help = if extreme.has_counters() {
            "narrow the range, guard the access, or enlarge the data"
        } else {
            advice(end)
        };
        Some(extreme.explain(trace, diagnostic).help(help))
    })
}

fn advice(end: End) -> &'static str {
    match end {
        End::Least => "indices do not count from the end",
        End::Greatest => "the last index is one less than the size",
    }
}
