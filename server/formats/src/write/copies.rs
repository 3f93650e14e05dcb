//! Copies that DaCe loads, and then gets wrong.

use sdfg_ir::poly::Poly;
use sdfg_ir::{DataKind, DataRole, EdgeId, Expr, Generation, Graph, NodeId, Range, State, Subset};

/// What DaCe cannot do, if the edge is such a copy.
pub fn fault(graph: &Graph, state: &State, edge: EdgeId, generation: Generation) -> Option<&'static str> {
    let array = |node: NodeId| {
        let name = &state.flow[node].access()?.data;
        graph.find_data(name).filter(|data| data.kind == DataKind::Array && data.role == DataRole::Owned).map(|_| name)
    };
    let (source, destination) = (array(state.source(edge))?, array(state.destination(edge))?);
    let memlet = &state.flow[edge].memlet;
    let mut ranges = memlet.subset.iter().chain(&memlet.other_subset).flat_map(|subset| &subset.0);
    if ranges.any(|range| is_negative(&range.step) && range.start != range.last) {
        return Some("DaCe cannot copy with a negative step");
    }
    let [own, other] = [memlet.subset.as_ref()?, memlet.other_subset.as_ref()?];
    let [from, to] = if memlet.data_is_source == Some(false) { [other, own] } else { [own, other] };
    // 1.0.2 copies in order, which shift registers rely on. 2.0 copies in parallel.
    let is_harmful = |shift: i64| shift > 0 || generation == Generation::Two;
    (source == destination && overlap(from, to).is_some_and(is_harmful))
        .then_some("DaCe cannot copy between parts of an array that overlap")
}

pub fn is_negative(expr: &Expr) -> bool {
    Poly::of_names(expr).and_then(|value| value.as_constant()).is_some_and(|value| value < 0)
}

/// The first shift from one subset to the other, if all are constant and less than the sizes that are known.
fn overlap(from: &Subset, to: &Subset) -> Option<i64> {
    let shift = |(from, to): (&Range, &Range)| {
        let shift = (Poly::of_names(&to.start)? - Poly::of_names(&from.start)?).as_constant()?;
        let step = i64::try_from(from.step.as_int()?).ok().filter(|step| *step > 0 && from.step == to.step)?;
        let is_within = from.count()?.as_constant().is_none_or(|count| (shift / step).saturating_abs() < count);
        (shift % step == 0 && is_within).then_some(shift)
    };
    let shifts: Option<Vec<i64>> = from.0.iter().zip(&to.0).map(shift).collect();
    shifts.into_iter().flatten().find(|shift| *shift != 0)
}
