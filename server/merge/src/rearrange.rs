//! Reaches into a program's regions and states, to put their parts into another order.

use petgraph::stable_graph::StableDiGraph;
use rustc_hash::FxHashMap;
use sdfg_ir::{BlockKind, EdgeId, NodeId, NodeKind, Program, Region, State};

pub fn regions_mut(program: &mut Program) -> Vec<&mut Region> {
    let mut regions: Vec<_> = program.graphs.values_mut().map(|graph| &mut graph.body).collect();
    for block in program.blocks.values_mut() {
        match &mut block.kind {
            BlockKind::Loop(repeated) => regions.push(&mut repeated.body),
            BlockKind::Conditional(branches) => regions.extend(branches.iter_mut().map(|branch| &mut branch.body)),
            BlockKind::Region(_, region) => regions.push(region),
            _ => {}
        }
    }
    regions
}

/// The same state, with its nodes and edges numbered in the order given.
pub fn rebuilt(state: &State, nodes: &[NodeId], edges: impl IntoIterator<Item = EdgeId>) -> State {
    let mut flow = StableDiGraph::with_capacity(nodes.len(), state.flow.edge_count());
    let ids: FxHashMap<_, _> = nodes.iter().map(|&node| (node, flow.add_node(state.flow[node].clone()))).collect();
    for node in flow.node_weights_mut() {
        if let NodeKind::Exit { entry } = &mut node.kind {
            *entry = entry.and_then(|entry| ids.get(&entry).copied());
        }
    }
    for edge in edges {
        flow.add_edge(ids[&state.source(edge)], ids[&state.destination(edge)], state.flow[edge].clone());
    }
    State { flow, location: state.location.clone(), damaged: state.damaged }
}
