//! Indices outside their data.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::poly::Poly;
use sdfg_ir::{BlockId, Data, DataKind, Diagnostic, EdgeId, Expr, Graph, Name, Part, Subset, rule};

use super::extremes::{End, extremes};
use super::trace::{DataId, Elements, FrameId, FrameKind, Touch, Trace, Value};
use crate::context::{InGraph, InState};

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

type Path = (BlockId, EdgeId);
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

/// What DaCe's own test of bounds refuses. It needs no trace.
pub(crate) struct Refusals {
    refused: Vec<Option<Diagnostic>>,
    by_path: FxHashMap<Path, usize>,
    faulty: FxHashSet<DataId>,
}

pub(crate) fn refusals(graphs: &[InGraph]) -> Refusals {
    let (mut refused, mut by_path) = (Vec::new(), FxHashMap::<Path, usize>::default());
    let mut faulty = FxHashSet::default();
    for (at, state) in graphs.iter().flat_map(|at| at.states.iter().map(move |state| (at, state))) {
        for (id, _) in state.edges() {
            let Some((name, diagnostic)) = refusal(state, id) else { continue };
            let ends = [state.paths.first(id), state.paths.last(id)].map(|end| (state.block, end));
            // The edges of a path repeat each other.
            if ends.iter().all(|end| !by_path.contains_key(end)) {
                by_path.extend(ends.map(|end| (end, refused.len())));
                refused.push(Some(diagnostic));
                faulty.insert((at.id, name.clone()));
            }
        }
    }
    Refusals { refused, by_path, faulty }
}

pub(super) fn is_unchecked(memlet: &sdfg_ir::Memlet) -> bool {
    memlet.extras.iter().any(|(key, value)| key == "allow_oob" && &**value == "true")
}

fn allows_it(touch: &Touch) -> bool {
    touch.actor.is_some_and(|(state, _, edge)| is_unchecked(&state.state.flow[edge].memlet))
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

/// Only what a symbol's own assumptions say, since DaCe knows no more.
pub(super) fn is_evidently_not_negative(graph: &Graph, value: &Poly<Name>) -> bool {
    let least = |name: &Name| {
        let holding = graph.symbols.get(name)?.assumptions.iter().filter(|(_, holds)| *holds);
        holding
            .filter_map(|(it, _)| ["nonnegative", "positive"].iter().position(|known| it == known))
            .max()
            .map(|it| it as i64)
    };
    value.is_plain() && value.is_never_negative(&least)
}

/// What the memlet says by itself, whether or not it runs.
fn refusal<'a>(state: &InState<'a>, id: EdgeId) -> Option<(&'a Name, Diagnostic)> {
    let edge = &state.state.flow[id];
    let (name, data) = state.data_on(id).filter(|_| !edge.memlet.dynamic && !is_unchecked(&edge.memlet))?;
    let (source, destination) = state.paths.ends(state.state, id);
    let ends = [source, destination].map(|end| state.data_at(end));
    let other = match ends {
        [Some((end, _)), other] | [other, Some((end, _))] if end == name => other,
        _ => return None,
    };
    let outside = |subset: &Subset, part: &Part, name: &'a Name, data: &Data| {
        let is_comparable = subset.rank() == data.rank() && !matches!(data.kind, DataKind::Unknown(_));
        subset.0.iter().enumerate().filter(|_| is_comparable).find_map(|(dimension, range)| {
            // Most memlets are of scalars.
            let numbers =
                [&range.start, &range.last, &data.offset[dimension], &data.shape[dimension]].map(Expr::as_int);
            if let [Some(0), Some(0), Some(0), Some(1)] = numbers {
                return None;
            }
            let offset = Poly::of_names(&data.offset[dimension])?;
            let start = Poly::of_names(&range.start);
            let last = if range.last == range.start { start.clone() } else { Poly::of_names(&range.last) };
            let (end, index) = [(End::Least, start), (End::Greatest, last)].into_iter().find_map(|(end, index)| {
                let index = index?;
                let excess = match end {
                    End::Least => -(&index + &offset) - 1,
                    End::Greatest => &index + &offset - Poly::of_names(&data.shape[dimension])?,
                };
                is_evidently_not_negative(state.graph, &excess).then_some((end, index))
            })?;
            let message = format!("{} is `{index}`, {} of `{name}`", which_index(data, dimension), side(end));
            let diagnostic = Diagnostic::new(&OUT_OF_BOUNDS, edge.origin.part(part.clone()), message);
            Some((name, with_shape(diagnostic, name, data).help(advice(end))))
        })
    };
    outside(edge.memlet.subset.as_ref()?, &Part::Subset, name, data)
        .or_else(|| outside(edge.memlet.other_subset.as_ref()?, &Part::OtherSubset, other?.0, other?.1))
}

/// Whether [`OUT_OF_BOUNDS`] refuses the memlet, whose size then says little.
pub(super) fn refuses(state: &InState, id: EdgeId) -> bool {
    refusal(state, id).is_some()
}
