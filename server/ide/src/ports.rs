//! The edges of a node, each with the connector that it has there.

use sdfg_ir::{EdgeId, Memlet, Name, NodeId, State};

#[derive(Clone, Copy)]
pub struct Port<'a> {
    pub edge: EdgeId,
    pub connector: Option<&'a Name>,
    pub memlet: &'a Memlet,
    pub is_input: bool,
}

/// The inputs come first.
pub fn ports(state: &State, node: NodeId) -> impl Iterator<Item = Port<'_>> {
    let port = move |edge: EdgeId, is_input: bool| {
        let joint = &state.flow[edge];
        let connector = if is_input { &joint.destination_connector } else { &joint.source_connector };
        Port { edge, connector: connector.as_ref(), memlet: &joint.memlet, is_input }
    };
    let inputs = state.in_edges(node).into_iter().map(move |edge| port(edge, true));
    inputs.chain(state.out_edges(node).into_iter().map(move |edge| port(edge, false)))
}
