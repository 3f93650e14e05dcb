//! Sorts a state's edges into those that operands and copies imply, and those that must be written out.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::*;

use crate::equality::same_memlet;
use crate::outline::{binding_connector, bound_node};
use crate::passages::{Gate, Passages, is_entry, is_exit};
use crate::wiring::{Sweep, outer_memlet};

pub struct Paths<'a> {
    pub passages: Passages<'a>,
    /// The innermost edge of each implied path, with the nodes at its ends.
    pub leaves: FxHashMap<EdgeId, [NodeId; 2]>,
    pub links: Vec<EdgeId>,
    /// The edges that have nothing but their ends.
    pub bare: Vec<EdgeId>,
    /// For an entry or an exit, the data that has a path for each mention.
    pub separate: FxHashMap<NodeId, Vec<Name>>,
    /// For an entry or an exit, the data whose outer memlets are not the inferred ones.
    pub replaced: FxHashMap<NodeId, FxHashSet<Name>>,
}

/// The access node that a path starts or ends at, with its connector.
type Root<'a> = (NodeId, Option<&'a Name>);

impl<'a> Paths<'a> {
    /// `None` if braces cannot say what lies in which scope.
    pub fn of(graph: &Graph, state: &'a State, scopes: &Scopes) -> Option<Self> {
        is_sound(state, scopes).then_some(())?;
        let passages = Passages::of(state);
        let (bare, moving): (Vec<_>, Vec<_>) = state.flow.edge_indices().partition(|&edge| is_bare(&state.flow[edge]));
        let (mut leaves, mut odd, mut roots) = (FxHashMap::default(), Vec::new(), FxHashMap::default());
        for &leaf in moving.iter().filter(|&&edge| passages.is_leaf(edge)) {
            match implied_ends(graph, state, &passages, leaf, &mut roots) {
                Some(ends) => _ = leaves.insert(leaf, ends),
                None => odd.push(leaf),
            }
        }
        let mut groups: FxHashMap<(NodeId, &Name), Vec<Gate>> = FxHashMap::default();
        for (gate, passage) in &passages.by_gate {
            match roots.get(gate).and_then(|root| state.flow[root.0].access()) {
                Some(access) => groups.entry((gate.0, &access.data)).or_default().push(*gate),
                None => odd.extend(passage.inner.iter().chain(&passage.outer)),
            }
        }
        let mut separate: FxHashMap<NodeId, Vec<Name>> = FxHashMap::default();
        for (&(node, data), gates) in &groups {
            let is_shared = gates.iter().map(|gate| roots[gate]).collect::<FxHashSet<_>>().len() == gates.len();
            let is_separate = gates.iter().all(|gate| passages.by_gate[gate].inner.len() == 1);
            if !(is_shared || is_separate) || gates.iter().any(|&gate| is_misnamed(graph, state, gate, data)) {
                odd.extend(gates.iter().flat_map(|gate| &passages.by_gate[gate].outer));
            } else if !is_shared {
                separate.entry(node).or_default().push(data.clone());
            }
        }
        separate.values_mut().for_each(|names| names.sort());
        let links = with_their_trees(&passages, odd);
        leaves.retain(|leaf, _| !links.contains(leaf));
        let mut replaced: FxHashMap<NodeId, FxHashSet<Name>> = FxHashMap::default();
        let mut sweeps = FxHashMap::default();
        for (&(node, data), gates) in &groups {
            let entry = if let NodeKind::Exit { entry: Some(entry) } = state.flow[node].kind { entry } else { node };
            let sweep = sweeps.entry(entry).or_insert_with(|| Sweep::of(state, entry));
            for passage in gates.iter().map(|gate| &passages.by_gate[gate]).filter(|it| !links.contains(&it.outer[0])) {
                let inferred = outer_memlet(graph, state, data, sweep, &passage.inner);
                if !same_memlet(&inferred, &state.flow[passage.outer[0]].memlet) {
                    replaced.entry(node).or_default().insert(data.clone());
                }
            }
        }
        let links = moving.into_iter().filter(|edge| links.contains(edge)).collect();
        Some(Paths { passages, leaves, links, bare, separate, replaced })
    }
}

fn is_bare(Edge { source_connector, destination_connector, memlet, .. }: &Edge) -> bool {
    source_connector.is_none() && destination_connector.is_none() && memlet.data.is_none() && memlet.extras.is_empty()
}

fn is_sound(state: &State, scopes: &Scopes) -> bool {
    let is_paired = |id: NodeId| match state.flow[id].kind {
        NodeKind::Entry(_) => scopes.exit(id).is_some(),
        NodeKind::Exit { entry } => entry.and_then(|entry| scopes.exit(entry)) == Some(id),
        _ => true,
    };
    let stays_within =
        |edge: EdgeId| scopes.after(state, state.source(edge)) == scopes.before(state, state.destination(edge));
    !scopes.is_cyclic()
        && state.flow.node_indices().all(|id| is_paired(id) && has_implied_connectors(state, id))
        && state.flow.edge_indices().all(stays_within)
}

/// Edges give their connectors to access nodes, entries and exits, and text lists no others for a scope's passages.
fn has_implied_connectors(state: &State, id: NodeId) -> bool {
    let (node, is_gate) = (&state.flow[id], is_entry(state, id) || is_exit(state, id));
    if !is_gate && node.access().is_none() {
        return true;
    }
    let inputs = state.in_edges(id).into_iter().filter_map(|edge| state.flow[edge].destination_connector.as_ref());
    let outputs = state.out_edges(id).into_iter().filter_map(|edge| state.flow[edge].source_connector.as_ref());
    let sides: [(_, FxHashSet<&Name>, _); 2] =
        [(&node.inputs, inputs.collect(), is_entry(state, id)), (&node.outputs, outputs.collect(), false)];
    sides.iter().all(|(declared, used, has_operands)| {
        let is_listed = |name: &Name| !is_gate || *has_operands && !name.starts_with("IN_");
        used.iter().all(|name| declared.contains_key(*name))
            && declared.iter().all(|(name, dtype)| is_listed(name) || dtype.is_none() && used.contains(name))
    })
}

/// Notes the root of each gate on the way.
fn implied_ends<'a>(
    graph: &Graph,
    state: &'a State,
    passages: &Passages<'a>,
    leaf: EdgeId,
    roots: &mut FxHashMap<Gate<'a>, Root<'a>>,
) -> Option<[NodeId; 2]> {
    let data = state.flow[leaf].memlet.data.as_ref()?;
    let mut end = |to_source: bool| {
        let path: Vec<EdgeId> = passages.outward(leaf, to_source).collect();
        let last = *path.last()?;
        let (id, connector) = match to_source {
            true => (state.source(last), state.flow[last].source_connector.as_ref()),
            false => (state.destination(last), state.flow[last].destination_connector.as_ref()),
        };
        let node = &state.flow[id];
        let Some(access) = node.access() else {
            let is_declared = connector
                .map_or(matches!(node.kind, NodeKind::Library(_) | NodeKind::Unknown(_)), |name| {
                    if to_source { &node.outputs } else { &node.inputs }.contains_key(name)
                });
            let gives_range =
                !to_source && is_entry(state, id) && connector.is_some_and(|name| !name.starts_with("IN_"));
            let is_code = gives_range || !is_entry(state, id) && !is_exit(state, id);
            return (path.len() == 1 && is_declared && is_code).then_some((id, connector));
        };
        path[1..].iter().all(|&edge| state.flow[edge].memlet.data.as_ref() == Some(&access.data)).then_some(())?;
        for &edge in &path[..path.len() - 1] {
            roots.insert(
                if to_source { passages.gate_before(edge) } else { passages.gate_after(edge) }?,
                (id, connector),
            );
        }
        Some((id, connector))
    };
    let ends = [end(true)?, end(false)?];
    let accessed: Vec<(&Name, Option<&Name>)> =
        ends.iter().filter_map(|&(id, connector)| Some((&state.flow[id].access()?.data, connector))).collect();
    let binds = |name: &Name, connector: &Name| {
        graph.find_data(name).and_then(|data| binding_connector(data.role)) == Some(connector.as_str())
    };
    let is_implied = match accessed[..] {
        [(_, None)] | [(_, None), (_, None)] => accessed.iter().any(|(name, _)| *name == data),
        [(alias, Some(connector)), (bound, None)] | [(bound, None), (alias, Some(connector))] => {
            binds(alias, connector) && bound_node(graph, if data == alias { bound } else { data }) == *bound
        }
        _ => false,
    };
    is_implied.then_some(ends.map(|end| end.0))
}

/// A consume scope pops what passes `IN_stream`, and wiring gives that name to a stream.
fn is_misnamed(graph: &Graph, state: &State, (node, name): Gate, data: &Name) -> bool {
    let consumes = state.flow[node].scope().is_some_and(|scope| matches!(scope.kind, ScopeKind::Consume { .. }));
    consumes && graph.find_data(data).is_some_and(|data| data.is_stream()) != (name == "stream")
}

/// The edges, and all that share a passage with one.
fn with_their_trees(passages: &Passages, mut pending: Vec<EdgeId>) -> FxHashSet<EdgeId> {
    let (mut found, mut passed) = (FxHashSet::default(), FxHashSet::default());
    while let Some(edge) = pending.pop() {
        found.insert(edge);
        let gates = passages.gate_before(edge).into_iter().chain(passages.gate_after(edge));
        for passage in gates.filter(|gate| passed.insert(*gate)).map(|gate| &passages.by_gate[&gate]) {
            pending.extend(passage.inner.iter().chain(&passage.outer));
        }
    }
    found
}
