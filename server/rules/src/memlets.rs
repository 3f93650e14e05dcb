//! Memlets against the data at their ends.

use rustc_hash::FxHashSet;
use sdfg_ir::{Data, DataKind, Diagnostic, EdgeId, Name, NodeId, NodeKind, Part, Subset, rule};

use crate::context::{InGraph, InState, describe, dimensions};
use crate::registry::Family;

pub(crate) static FAMILY: Family = Family { title: "Memlets", rules: &[&MEMLET_DATA, &MEMLET_RANK], check };

rule! {
    /// A memlet names data that is at neither end of its path.
    MEMLET_DATA = "memlet-data", Error
}

rule! {
    /// A memlet's subset has not one range for each dimension of its data.
    ///
    /// `subset` belongs to the data that the memlet names, and `other_subset` to the other end of a copy. A scalar has
    /// one dimension.
    MEMLET_RANK = "memlet-rank", Error
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    for state in &at.states {
        // The edges of a path repeat each other, and so their mistakes.
        let mut faulty_paths = FxHashSet::default();
        for (id, _) in state.edges() {
            let Some((name, data)) = state.data_on(id) else { continue };
            if let Some(diagnostic) = wrong_data(state, id, name).or_else(|| wrong_rank(state, id, name, data))
                && faulty_paths.insert((state.paths.first(id), state.paths.last(id)))
            {
                found.push(diagnostic);
            }
        }
    }
}

fn wrong_data(state: &InState, id: EdgeId, name: &Name) -> Option<Diagnostic> {
    let edge = &state.state.flow[id];
    let (source, destination) = state.paths.ends(state.state, id);
    let could_hold = |node: NodeId| match (&state.node(node).kind, state.data_at(node)) {
        (_, Some((end, data))) => end == name || matches!(data.kind, DataKind::Structure { .. } | DataKind::Unknown(_)),
        (NodeKind::Tasklet(_) | NodeKind::Nested(_) | NodeKind::Library(_), _) => false,
        (NodeKind::Entry(_), _) => node == source,
        _ => true,
    };
    let is_connector = [&edge.source_connector, &edge.destination_connector].iter().any(|c| c.as_ref() == Some(name));
    let ends: Vec<NodeId> = [source, destination].into_iter().filter(|&end| state.data_at(end).is_some()).collect();
    if ends.is_empty() || could_hold(source) || could_hold(destination) || !state.is_whole() {
        return None;
    }
    if is_connector && ends.len() == 2 {
        return None;
    }
    let (from, to) = (describe(state.node(source)), describe(state.node(destination)));
    let message = format!("the memlet moves `{name}`, but its path leads from {from} to {to}");
    let diagnostic = Diagnostic::new(&MEMLET_DATA, edge.origin.part(Part::Data), message);
    Some(ends.into_iter().fold(diagnostic, |diagnostic, end| {
        diagnostic.label(state.node(end).origin.part(Part::Data), "the data at this end")
    }))
}

fn wrong_rank(state: &InState, id: EdgeId, name: &Name, data: &Data) -> Option<Diagnostic> {
    let edge = &state.state.flow[id];
    let compare = |subset: &Subset, part: Part, name: &Name, data: &Data| {
        let is_known = !matches!(data.kind, DataKind::Unknown(_))
            && !data.shape.iter().chain(subset.expressions()).any(|expr| expr.has_error());
        (subset.rank() != data.rank() && is_known).then(|| {
            let message = format!("`[{subset}]` has {}, but `{name}` has {}", dimensions(subset.rank()), data.rank());
            let shape = format!("`{name}` has the shape `[{}]`", sdfg_ir::listed(&data.shape));
            Diagnostic::new(&MEMLET_RANK, edge.origin.part(part), message).label(data.origin.part(Part::Shape), shape)
        })
    };
    edge.memlet.subset.as_ref().and_then(|subset| compare(subset, Part::Subset, name, data)).or_else(|| {
        let (source, destination) = state.paths.ends(state.state, id);
        let (source, destination) = (state.data_at(source)?, state.data_at(destination)?);
        let (name, data) =
            if source.0 == name { destination } else { Some(source).filter(|_| destination.0 == name)? };
        compare(edge.memlet.other_subset.as_ref()?, Part::OtherSubset, name, data)
    })
}
