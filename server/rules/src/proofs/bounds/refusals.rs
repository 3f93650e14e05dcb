//! The memlets that DaCe's own test of bounds refuses, which needs no trace.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::poly::Poly;
use sdfg_ir::{BlockId, Data, DataKind, Diagnostic, EdgeId, Expr, Graph, Memlet, Name, Part, Subset};

use super::{OUT_OF_BOUNDS, advice, side, which_index, with_shape};
use crate::context::{InGraph, InState};
use crate::proofs::extremes::End;
use crate::proofs::trace::DataId;

/// An edge at either end of a path.
type Path = (BlockId, EdgeId);

pub(crate) struct Refusals {
    pub refused: Vec<Option<Diagnostic>>,
    /// Positions in `refused`.
    pub by_path: FxHashMap<Path, usize>,
    pub faulty: FxHashSet<DataId>,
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

pub(crate) fn is_unchecked(memlet: &Memlet) -> bool {
    memlet.extras.iter().any(|(key, value)| key == "allow_oob" && &**value == "true")
}

/// Only what a symbol's own assumptions say, since DaCe knows no more.
pub(crate) fn is_evidently_not_negative(graph: &Graph, value: &Poly<Name>) -> bool {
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
pub(crate) fn refuses(state: &InState, id: EdgeId) -> bool {
    refusal(state, id).is_some()
}
