//! The inputs and the outputs of a node, which most checks treat alike.

use sdfg_ir::{Connectors, Edge, EdgeId, Location, Name, Node, NodeId, Part, State};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Input,
    Output,
}

impl Side {
    pub const BOTH: [Side; 2] = [Side::Input, Side::Output];

    pub fn name(self) -> &'static str {
        if self == Side::Input { "input" } else { "output" }
    }

    pub fn connectors(self, node: &Node) -> &Connectors {
        if self == Side::Input { &node.inputs } else { &node.outputs }
    }

    pub fn edges(self, state: &State, node: NodeId) -> Vec<EdgeId> {
        if self == Side::Input { state.in_edges(node) } else { state.out_edges(node) }
    }

    /// That of the node which has the edge on this side.
    pub fn connector(self, edge: &Edge) -> Option<&Name> {
        if self == Side::Input { edge.destination_connector.as_ref() } else { edge.source_connector.as_ref() }
    }

    /// Where a node declares a connector.
    pub fn on_node(self, node: &Node, name: &Name) -> Location {
        node.origin.part(if self == Side::Input { Part::InConnector } else { Part::OutConnector }(name.clone()))
    }

    /// Where an edge names its connector.
    pub fn on_edge(self, edge: &Edge) -> Location {
        edge.origin.part(if self == Side::Input { Part::DestinationConnector } else { Part::SourceConnector })
    }
}

/// Inputs first.
pub(crate) fn edges_at(state: &State, node: NodeId) -> impl Iterator<Item = (EdgeId, Side)> {
    Side::BOTH.into_iter().flat_map(move |side| side.edges(state, node).into_iter().map(move |edge| (edge, side)))
}

/// Whether an edge into an entry gives a value to its range, and does not pass through it.
pub(crate) fn gives_bound(edge: &Edge) -> bool {
    edge.destination_connector.as_ref().is_some_and(|connector| !connector.starts_with("IN_"))
}
