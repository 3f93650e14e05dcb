//! A state's dataflow: where its nodes lie, and its edges.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use sdfg_ir::{Expr, Memlet, NodeId, NodeKind, Scopes, State};

use super::Writer;
use super::control::edge;
use super::element::Attributes;
use super::floats::Floats;
use super::labels::Labels;
use super::volume::volumes;
use crate::Json;

impl<'p> Writer<'p> {
    pub(super) fn state(&mut self, json: &mut Json, state: &'p State) {
        let flow = &state.flow;
        let scopes = Scopes::of(state);
        let positions: FxHashMap<NodeId, usize> = flow.node_indices().zip(0..).collect();
        let id = |node: Option<NodeId>| Json::from(node.and_then(|node| positions.get(&node)).map(usize::to_string));
        let mut made_up = Labels::new(flow.node_weights().map(|node| &node.label));
        let labels: FxHashMap<_, _> =
            flow.node_indices().map(|node| (node, super::node::label(&flow[node], &mut made_up))).collect();
        let mut members = BTreeMap::<Option<usize>, Vec<usize>>::from([(None, Vec::new())]);
        let nodes = flow.node_indices().enumerate().map(|(position, node)| {
            // DaCe counts an exit among what its scope holds.
            let (entry, exit) = match flow[node].kind {
                NodeKind::Exit { entry } => (entry, entry.and(Some(node))),
                NodeKind::Entry(_) => (scopes.parent(node), scopes.exit(node)),
                _ => (scopes.parent(node), scopes.parent(node).and_then(|entry| scopes.exit(entry))),
            };
            members.entry(entry.and_then(|entry| positions.get(&entry).copied())).or_default().push(position);
            let mut json = self.node(state, node, &labels);
            json.set("id", position);
            json.set("scope_entry", id(entry));
            json.set("scope_exit", id(exit));
            json
        });
        let nodes: Json = nodes.collect();
        let key = |entry: Option<usize>| entry.map_or("-1".into(), |entry| entry.to_string());
        let members = members.into_iter().map(|(entry, nodes)| (key(entry), nodes.into_iter().collect()));
        json.set("scope_dict", Json::object(members));
        json.set("nodes", nodes);
        let volumes = volumes(self.graph, state, &scopes);
        let edges = flow.edge_indices().map(|id| {
            let floats = Floats::of_graph(self.graph, flow[id].origin);
            let memlet = self.memlet(&flow[id].memlet, flow[id].memlet.volume.as_ref().or(volumes.get(&id)), floats);
            let ends = [state.source(id), state.destination(id)].map(|node| positions[&node]);
            let mut json = edge("MultiConnectorEdge", memlet, ends);
            json.set("dst_connector", flow[id].destination_connector.as_ref());
            json.set("src_connector", flow[id].source_connector.as_ref());
            json
        });
        json.set("edges", edges.collect::<Json>());
    }

    fn memlet(&mut self, memlet: &Memlet, volume: Option<&Expr>, floats: Floats) -> Json {
        let mut attributes = Attributes::default();
        attributes.optional("volume", volume.map(|volume| self.symbolic(volume)));
        attributes.flag("dynamic", memlet.dynamic);
        attributes.optional("subset", memlet.subset.as_ref().map(|subset| self.subset(subset)));
        attributes.optional("other_subset", memlet.other_subset.as_ref().map(|subset| self.subset(subset)));
        attributes.optional("data", memlet.data.as_ref());
        attributes.optional("wcr", memlet.wcr.as_ref().map(|wcr| self.lambda(wcr, floats, memlet.data.as_ref())));
        attributes.add("is_data_src", memlet.data_is_source);
        self.identified("Memlet", attributes, &memlet.extras)
    }
}
