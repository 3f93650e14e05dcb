//! Memlets against the data at their ends.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::{
    Data, DataKind, Diagnostic, EdgeId, Generation, Name, Node, NodeId, NodeKind, Part, Range, Subset, rule,
};

use crate::context::{InGraph, InState, subscripts};
use crate::family::Family;
use crate::side::gives_bound;
use crate::wording::{describe, dimensions};

pub(crate) static FAMILY: Family =
    Family { title: "Memlets", rules: &[&MEMLET_DATA, &MEMLET_RANK, &MISSING_ACCESS_NODE], check };

rule! {
    /// A memlet names data that is at neither end of its path.
    ///
    /// What leaves a scope must reach an access node.
    MEMLET_DATA = "memlet-data", Error
}

rule! {
    /// A memlet's subset has not one range for each dimension of its data.
    ///
    /// `subset` belongs to the data that the memlet names, and `other_subset` to the other end of a copy. A scalar has
    /// one dimension. In a tasklet, a connector takes one index for each dimension of which its memlet moves a range.
    MEMLET_RANK = "memlet-rank", Error
}

rule! {
    /// Data goes from one node of code straight to another, where the file's DaCe wants an access node between them.
    ///
    /// DaCe 1 asks for one before and after each nested graph. In JSON for DaCe 2.0.0b2 every path of data starts or ends
    /// at one, and an empty memlet between two nodes of code has no connector. Text may join two tasklets directly.
    MISSING_ACCESS_NODE = "missing-access-node", Error
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    for state in &at.states {
        // The edges of a path repeat each other, and so their mistakes.
        let mut faulty_paths = FxHashSet::default();
        for (id, _) in state.edges() {
            let of_data = |(name, data)| wrong_data(state, id, name).or_else(|| wrong_rank(state, id, name, data));
            if let Some(diagnostic) = state.data_on(id).and_then(of_data).or_else(|| without_access_node(at, state, id))
                && faulty_paths.insert((state.paths.first(id), state.paths.last(id)))
            {
                found.push(diagnostic);
            }
        }
        if faulty_paths.is_empty() {
            found.extend(state.nodes().filter_map(|(id, node)| wrong_subscript(at, state, id, node)));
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
    let leaves_scope = matches!(state.node(state.state.source(id)).kind, NodeKind::Exit { .. });
    if leaves_scope && !could_hold(destination) && state.node(destination).access().is_none() && state.has_sound_scopes
    {
        let message =
            format!("`{name}` leaves a scope for {}, and reaches no access node", describe(state.node(destination)));
        return Some(
            Diagnostic::new(&MEMLET_DATA, edge.origin, message)
                .help(format!("put an access node of `{name}` after the exit")),
        );
    }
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

fn without_access_node(at: &InGraph, state: &InState, id: EdgeId) -> Option<Diagnostic> {
    let (edge, is_strict) = (&state.state.flow[id], at.graph.is_in_release_form);
    if !state.has_sound_scopes || !is_strict && at.program.generation == Generation::Two {
        return None;
    }
    let [from, to] = <[NodeId; 2]>::from(state.paths.ends(state.state, id)).map(|node| state.node(node));
    let is_code = |node: &Node| matches!(node.kind, NodeKind::Tasklet(_) | NodeKind::Nested(_) | NodeKind::Library(_));
    let is_bound = || to.scope().is_some() && gives_bound(&state.state.flow[state.paths.last(id)]);
    // What leaves a scope has a rule of its own.
    let leaves_scope = matches!(state.node(state.state.source(state.paths.last(id))).kind, NodeKind::Exit { .. });
    let is_refused = match (&edge.memlet.data, [&from.kind, &to.kind]) {
        _ if leaves_scope || !is_code(from) || !is_code(to) && !is_bound() => false,
        (Some(_), [NodeKind::Nested(_), _] | [_, NodeKind::Nested(_)]) => true,
        (Some(_), _) => is_strict,
        // The connectors of others need a value, which another rule reports.
        (None, [NodeKind::Tasklet(_), NodeKind::Tasklet(_)]) => {
            let has_connector = edge.source_connector.is_some() || edge.destination_connector.is_some();
            is_strict && has_connector && state.paths.first(id) == state.paths.last(id)
        }
        (None, _) => false,
    };
    is_refused.then(|| {
        let message = format!("a value goes from {} to {} without an access node", describe(from), describe(to));
        Diagnostic::new(&MISSING_ACCESS_NODE, edge.origin, message)
            .help("pass it through the access node of a transient")
    })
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

/// A single index may also count through all of the memlet's memory, which DaCe 1 allows.
fn wrong_subscript(at: &InGraph, state: &InState, id: NodeId, node: &Node) -> Option<Diagnostic> {
    let NodeKind::Tasklet(tasklet) = &node.kind else { return None };
    let subscripts = subscripts(&tasklet.code);
    if subscripts.is_empty() {
        return None;
    }
    let edges: FxHashMap<&Name, EdgeId> = state.connected(id).map(|(edge, connector, _)| (connector, edge)).collect();
    subscripts.into_iter().find_map(|(connector, subscript, count)| {
        let edge = *edges.get(connector)?;
        let (name, _) = state.data_on(edge).filter(|(_, data)| data.kind == DataKind::Array)?;
        let subset = state.state.flow[edge].memlet.subset.as_ref()?;
        let counts: Vec<_> = subset.0.iter().map(Range::count).collect::<Option<_>>()?;
        let expected = counts.iter().filter(|count| !count.is(1)).count();
        let is_flat = count == 1 && (expected == 0 || at.program.generation == Generation::One);
        let is_tiled = subset.0.iter().any(|range| range.tile.as_int() != Some(1));
        let is_tolerated = !at.graph.is_in_release_form && (count == subset.rank() || is_flat);
        // DaCe also counts a range whose step skips all but its start.
        let spanned = subset.0.iter().filter(|range| range.start != range.last).count();
        (count != expected && count != spanned && !is_tolerated && !is_tiled).then(|| {
            let message = format!("`{subscript}` indexes {}, but `{connector}` has {expected}", dimensions(count));
            Diagnostic::new(&MEMLET_RANK, node.origin.part(Part::Code(Some(subscript.range()))), message)
                .label(state.state.flow[edge].origin.part(Part::Subset), format!("it stands for `{name}[{subset}]`"))
        })
    })
}
