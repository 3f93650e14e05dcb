//! The items of a state. A map is one box, from its entry to its exit.

use std::collections::HashMap;

use sdfg_analysis::Caller;
use sdfg_ir::*;
use sdfg_text::is_generated_name;

use super::{End, InState, ItemId, Kind, Side, Subject, Tree};

impl<'a> Tree<'a> {
    pub(super) fn add_dataflow(&mut self, parent: ItemId, graph: GraphId, within: InState<'a>) {
        let (state, scopes) = (within.state, self.facts.scopes(within.block));
        let closed_by = |node: NodeId| match state.flow[node].kind {
            NodeKind::Exit { entry } => entry.filter(|&entry| scopes.exit(entry) == Some(node)),
            _ => None,
        };
        let mut nodes: Vec<_> = state.flow.node_indices().collect();
        nodes.sort_by_key(|&node| (closed_by(node).is_some(), scopes.depth(scopes.parent(node))));
        let mut items: HashMap<NodeId, ItemId> = HashMap::new();
        for node in nodes {
            let item = match closed_by(node) {
                Some(entry) => items[&entry],
                None => self.add_node(scopes.parent(node).map_or(parent, |entry| items[&entry]), graph, within, node),
            };
            self.stands_for(item, state.flow[node].origin);
            items.insert(node, item);
        }

        for id in state.flow.edge_indices() {
            let (edge, source, destination) = (&state.flow[id], state.source(id), state.destination(id));
            let end = |node: NodeId, within, connector: &'a Option<Name>, prefix| {
                let passage = connector.as_ref().and_then(|connector| connector.strip_prefix(prefix));
                End { item: items[&node], within, passage }
            };
            let ends = [
                end(source, state.flow[source].scope().map(|_| Side::Top), &edge.source_connector, "OUT_"),
                end(destination, closed_by(destination).map(|_| Side::Bottom), &edge.destination_connector, "IN_"),
            ];
            self.add_edge(graph, Subject::Edge(within, id), Kind::Memlet, ends, chosen(edge.memlet.data.as_ref()));
        }
    }

    fn add_node(&mut self, parent: ItemId, graph: GraphId, within: InState<'a>, id: NodeId) -> ItemId {
        let (state, node) = (within.state, &within.state.flow[id]);
        let written = || state.out_edges(id).into_iter().find_map(|edge| state.flow[edge].memlet.data.as_ref());
        let (kind, key) = match &node.kind {
            NodeKind::Access(access) => (Kind::Access, chosen(Some(&access.data))),
            NodeKind::Tasklet(_) => (Kind::Tasklet, chosen(written())),
            NodeKind::Entry(scope) => (Kind::Map, chosen(scope.parameters.first())),
            NodeKind::Nested(_) => (Kind::Nested, chosen(Some(&node.label))),
            NodeKind::Library(library) => (Kind::Library, library.class_name()),
            NodeKind::Exit { .. } | NodeKind::Unknown(_) => (Kind::Unknown, ""),
        };
        let item = self.add(parent, graph, Subject::Node(within, id), kind, key);
        if let NodeKind::Nested(nested) = &node.kind
            && self.facts.caller(nested.graph) == Some(Caller { graph, state: within.block, node: id })
        {
            let inner = &self.program[nested.graph];
            self.stands_for(item, inner.origin);
            self.add_region(item, nested.graph, &inner.body);
        }
        item
    }
}

/// Generated names are numbered through the graph, so any edit may change them.
fn chosen(name: Option<&Name>) -> &str {
    name.filter(|name| !is_generated_name(name)).map_or("", Name::as_str)
}
