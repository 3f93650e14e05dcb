//! The two sides of a copy against each other.

use rustc_hash::FxHashSet;
use sdfg_ir::poly::Poly;
use sdfg_ir::{DType, Data, DataKind, Diagnostic, EdgeId, Generation, Name, Part, Subset, rule};

use super::bounds::refusals::{is_evidently_not_negative, is_unchecked, refuses};
use crate::context::{InGraph, InState};
use crate::differences::exceeds;
use crate::family::Family;

pub(super) static FAMILY: Family = Family { title: "Copies", rules: &[&COPY_SIZE], check };

rule! {
    /// The two sides of a copy hold different numbers of elements, or one ends before it starts.
    ///
    /// The shapes may differ, and a vector counts as its lanes. Sizes that go by different symbols are different.
    ///
    /// It is a warning where DaCe does not look: for a copy that gives only one side's subset and moves more than the
    /// other side has, and for a view that is larger than what it is bound to.
    COPY_SIZE = "copy-size", Error
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    for state in at.states.iter().filter(|state| state.is_whole()) {
        let mut reported = FxHashSet::default();
        for (id, _) in state.edges() {
            let path = (state.paths.first(id), state.paths.last(id));
            if let Some(diagnostic) = wrong_size(at, state, id)
                .filter(|_| !reported.contains(&path) && ![id, path.0, path.1].iter().any(|&it| refuses(state, it)))
            {
                reported.insert(path);
                found.push(diagnostic);
            }
        }
    }
}

fn in_lanes(count: Poly<Name>, data: &Data) -> Option<Poly<Name>> {
    match &data.dtype {
        DType::Vector(_, lanes) => Some(count * Poly::of_names(lanes)?),
        _ => Some(count),
    }
}

/// Equal values can have different normal forms, so some values must tell the two apart.
fn differ(one: &Poly<Name>, other: &Poly<Name>) -> bool {
    let difference = one - other;
    let mut names = Vec::new();
    difference.for_each_variable(&mut |name| names.push(name.clone()));
    let at =
        |first: i64| difference.evaluate(&|name| Some(first + 64 * names.iter().position(|it| it == name)? as i64));
    [64, 193].into_iter().all(|first| at(first).is_some_and(|value| value != 0))
}

fn wrong_size(at: &InGraph, state: &InState, id: EdgeId) -> Option<Diagnostic> {
    let edge = &state.state.flow[id];
    let (source, destination) = state.paths.ends(state.state, id);
    let (from, to) = (state.data_at(source)?, state.data_at(destination)?);
    let name = edge.memlet.data.as_ref()?;
    let (own, other) = if from.0 == name { (from, to) } else { (Some(to).filter(|to| to.0 == name)?, from) };
    let fits = |subset: &&Subset, data: &Data| subset.rank() == data.rank();
    let subset = edge.memlet.subset.as_ref().filter(|it| fits(it, own.1))?;
    let is_direct = (source, destination) == (state.state.source(id), state.state.destination(id));
    let sides = [(Some(subset), Part::Subset), (edge.memlet.other_subset.as_ref(), Part::OtherSubset)];
    for (range, part) in
        sides.iter().flat_map(|(subset, part)| subset.iter().flat_map(|it| &it.0).map(move |it| (it, part)))
    {
        if is_direct && is_evidently_not_negative(state.graph, &(-range.count()? - 1)) {
            let diagnostic = Diagnostic::new(
                &COPY_SIZE,
                edge.origin.part(part.clone()),
                format!("the range `{range}` of a copy ends before it starts"),
            );
            return Some(if at.program.generation == Generation::One { diagnostic.as_warning() } else { diagnostic });
        }
    }
    let is_array = |data: &Data| matches!(data.kind, DataKind::Array | DataKind::Scalar);
    if is_unchecked(&edge.memlet) || !is_array(own.1) || !is_array(other.1) {
        return None;
    }
    let count = in_lanes(subset.element_count()?, own.1)?;
    let is_view_of = |view| {
        state.data_at(view).is_some_and(|(_, it)| it.is_view()) && state.paths.view_edge(state.state, view) == Some(id)
    };
    let binds = is_view_of(source) || is_view_of(destination) || edge.destination_connector.as_deref() == Some("set");
    let report = |theirs: String, their_count: &Poly<Name>| {
        let message = format!("`{name}[{subset}]` has {count} elements, but `{theirs}` has {their_count}");
        Diagnostic::new(&COPY_SIZE, edge.origin.part(Part::Subset), message)
    };
    match &edge.memlet.other_subset {
        Some(theirs) if !binds => {
            let their_count = in_lanes(Some(theirs).filter(|it| fits(it, other.1))?.element_count()?, other.1)?;
            let help = "give both sides the same number of elements";
            differ(&count, &their_count).then(|| report(format!("{}[{theirs}]", other.0), &their_count).help(help))
        }
        _ => {
            let whole = in_lanes(other.1.shape.iter().map(Poly::of_names).product::<Option<_>>()?, other.1)?;
            let overruns = if binds {
                !own.1.is_view() && other.1.is_view() && exceeds(&whole, &count)
            } else {
                exceeds(&count, &whole)
            };
            let diagnostic =
                || report(other.0.to_string(), &whole).label(other.1.origin.part(Part::Shape), "declared here");
            ((binds || is_direct) && overruns && own.1.dtype == other.1.dtype).then(|| diagnostic().as_warning())
        }
    }
}
