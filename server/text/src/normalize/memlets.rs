//! Memlets and connectors.

use rustc_hash::FxHashMap;
use sdfg_ir::*;

use crate::layout::{is_whole, whole};
use crate::passages::Passages;
use crate::ranges::{is_element, size};
use crate::symbolic::{multiply, same_value, same_values};

/// What an edge is to its path.
enum Role {
    Outer,
    Operand,
    /// Between access nodes of these names, and whether no scope lies between them.
    Copy([Name; 2], bool),
}

fn roles(state: &State) -> Vec<(EdgeId, Role)> {
    let passages = Passages::of(state);
    let role = |edge| {
        let ends = passages.is_leaf(edge).then(|| passages.ends(edge))?;
        let is_direct = ends == [state.source(edge), state.destination(edge)];
        Some(match ends.map(|node| state.flow[node].access()) {
            [Some(from), Some(to)] => Role::Copy([from.data.clone(), to.data.clone()], is_direct),
            _ => Role::Operand,
        })
    };
    state.flow.edge_indices().map(|edge| (edge, role(edge).unwrap_or(Role::Outer))).collect()
}

pub fn settle(graph: &Graph, state: &mut State) {
    for (edge, role) in roles(state) {
        let memlet = &mut state.flow[edge].memlet;
        let Some(name) = &memlet.data else {
            *memlet = Memlet { extras: std::mem::take(&mut memlet.extras), ..Memlet::default() };
            continue;
        };
        memlet.subset = memlet.subset.take().or_else(|| graph.find_data(name).map(whole));
        let is_within_one = matches!(&role, Role::Copy([from, to], _) if from == to);
        memlet.data_is_source.take_if(|is_source| *is_source || !is_within_one);
    }
}

pub fn drop_derived(graph: &Graph, state: &mut State) {
    settle(graph, state);
    for (edge, role) in roles(state) {
        let Edge { memlet, source_connector, destination_connector, .. } = &mut state.flow[edge];
        let data = memlet.data.as_ref().and_then(|name| graph.find_data(name));
        // How many elements a stream moves decides whether code gets a value or the stream.
        let counts = !matches!(role, Role::Outer) && !memlet.dynamic && data.is_some_and(|data| data.is_stream());
        let sizes = memlet.subset.iter().flat_map(|subset| &subset.0).map(size);
        memlet.volume.take_if(|it| !counts || same_value(it, &sizes.fold(Expr::int(1), |a, b| multiply(&a, &b))));
        match role {
            Role::Outer => memlet.other_subset = None,
            Role::Operand => {}
            Role::Copy(ends, is_direct) => {
                let is_plain = is_direct && source_connector.is_none() && destination_connector.is_none();
                simplify_copy(graph, memlet, ends, is_plain)
            }
        }
    }
    infer_dynamic_reads(graph, state);
    for node in state.flow.node_indices().collect::<Vec<_>>() {
        drop_inferred_types(graph, state, node);
    }
}

/// DaCe calls a read outside a map dynamic where it cannot count the elements, which is a matter of volume.
fn infer_dynamic_reads(graph: &Graph, state: &mut State) {
    let passages = Passages::of(state);
    let mut inferred: FxHashMap<EdgeId, bool> = FxHashMap::default();
    for leaf in state.flow.edge_indices().filter(|&edge| passages.is_leaf(edge)) {
        for outer in passages.outward(leaf, true).skip(1) {
            *inferred.entry(outer).or_default() |= state.flow[leaf].memlet.dynamic;
        }
    }
    for (edge, is_dynamic) in inferred {
        let memlet = &mut state.flow[edge].memlet;
        if memlet.data.as_ref().and_then(|name| graph.find_data(name)).is_some_and(|data| !data.is_stream()) {
            memlet.dynamic = is_dynamic;
        }
    }
}

fn simplify_copy(graph: &Graph, memlet: &mut Memlet, [from, to]: [Name; 2], is_plain: bool) {
    let (Some(source), Some(destination)) = (graph.find_data(&from), graph.find_data(&to)) else { return };
    let is_ordinary =
        |data: &Data| data.role == DataRole::Owned && matches!(data.kind, DataKind::Array | DataKind::Scalar);
    let names_destination = memlet.data.as_ref() == Some(&to) && (from != to || memlet.data_is_source.is_some());
    if names_destination && is_plain && is_ordinary(source) && is_ordinary(destination) && memlet.other_subset.is_some()
    {
        std::mem::swap(&mut memlet.subset, &mut memlet.other_subset);
        (memlet.data, memlet.data_is_source) = (Some(from.clone()), None);
    }
    let other = if memlet.data.as_ref() == Some(&from) { destination } else { source };
    let Some(subset) = &memlet.subset else { return };
    let fills =
        |range_sizes: Vec<Expr>| is_element(subset) && other.is_scalar() || same_values(&range_sizes, &other.shape);
    if !source.is_stream() && !destination.is_stream() && from != to && fills(subset.0.iter().map(size).collect()) {
        memlet.other_subset.take_if(|subset| is_whole(subset, other));
    }
}

/// DaCe stores the types that it inferred for connectors, and infers the same again.
fn drop_inferred_types(graph: &Graph, state: &mut State, id: NodeId) {
    let inputs = state.in_edges(id).into_iter().map(|edge| (edge, true));
    for (edge, is_input) in inputs.chain(state.out_edges(id).into_iter().map(|edge| (edge, false))).collect::<Vec<_>>()
    {
        let Edge { memlet, source_connector, destination_connector, .. } = &state.flow[edge];
        let Some(connector) = if is_input { destination_connector } else { source_connector }.clone() else { continue };
        let data = memlet.data.as_ref().and_then(|name| graph.find_data(name));
        let is_one = memlet.subset.as_ref().is_some_and(is_element);
        let is_value = is_one && (is_input || !memlet.dynamic || memlet.wcr.is_some());
        let node = &mut state.flow[id];
        let is_inferred = |dtype: &mut DType| {
            let is_as = |is_value: bool| match (data, &*dtype) {
                (Some(data), DType::Pointer(target)) if !is_value => **target == data.dtype,
                (Some(data), dtype) => is_value && *dtype == data.dtype,
                (None, _) => false,
            };
            match node.kind {
                NodeKind::Entry(_) if is_input && !connector.starts_with("IN_") => is_as(true),
                NodeKind::Entry(_) | NodeKind::Exit { .. } | NodeKind::Access(_) => true,
                NodeKind::Nested(_) => is_as(true) || is_as(false),
                _ => is_as(is_value),
            }
        };
        let connectors = if is_input { &mut node.inputs } else { &mut node.outputs };
        connectors.get_mut(&connector).map(|dtype| dtype.take_if(is_inferred));
    }
}
