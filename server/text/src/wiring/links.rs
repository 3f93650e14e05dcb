//! Edges that are written out, and the empty ones that keep a node within its scope.

use petgraph::Direction;
use rustc_hash::FxHashSet;
use sdfg_ir::{Edge, Memlet, Name, NodeId, NodeKind, Origin};

use super::{Enclosed, Port, Wiring};
use crate::outline::{Item, Link, Mode, Target, walk};

/// The `x` of each `IN_x` and `OUT_x` that an edge names.
pub fn connectors(items: &[Item]) -> FxHashSet<Name> {
    let mut taken = FxHashSet::default();
    walk(items, &mut |item| {
        let Item::Edge(link) = item else { return };
        let names = link.ends.iter().flat_map(|end| &end.connector);
        taken.extend(names.filter_map(|name| name.strip_prefix("IN_").or(name.strip_prefix("OUT_"))).map(Name::from));
    });
    taken
}

impl Wiring<'_> {
    pub(super) fn link(&mut self, items: &[Item]) {
        walk(items, &mut |item| match item {
            Item::Edge(link) => self.edge(link),
            Item::Node(member) if member.closes.is_some() => {
                let [exit, entry] = [&member.name, &member.closes]
                    .map(|name| name.clone().and_then(|name| self.target(&Target::Node(name), member.node.origin)));
                if let Some(exit) = exit {
                    self.wired.state.flow[exit].kind = NodeKind::Exit { entry };
                }
            }
            _ => {}
        });
        if self.mode == Mode::Explicit {
            return;
        }
        for Enclosed { first, last, entry, exit } in std::mem::take(&mut self.enclosed) {
            for (node, direction, ends) in
                [(first, Direction::Incoming, [entry, first]), (last, Direction::Outgoing, [last, exit])]
            {
                let flow = &self.wired.state.flow;
                if flow.neighbors_directed(node, direction).next().is_none() {
                    self.join(Port::at(ends[0], None), Port::at(ends[1], None), Memlet::default(), flow[node].origin);
                }
            }
        }
    }

    fn edge(&mut self, Link { ends, memlet, origin }: &Link) {
        let [Some(source), Some(destination)] = ends.each_ref().map(|end| self.target(&end.target, *origin)) else {
            return;
        };
        let [source_connector, destination_connector] = ends.each_ref().map(|end| end.connector.clone());
        let flow = &mut self.wired.state.flow;
        for (id, connector, is_input) in
            [(source, &source_connector, false), (destination, &destination_connector, true)]
        {
            let node = &mut flow[id];
            // Code declares its connectors, so that a misspelt one is reported.
            let declares = !matches!(node.kind, NodeKind::Access(_) | NodeKind::Entry(_) | NodeKind::Exit { .. });
            if let Some(name) = connector.clone().filter(|_| !declares && self.mode != Mode::Explicit) {
                if is_input { &mut node.inputs } else { &mut node.outputs }.entry(name).or_default();
            }
        }
        let edge = Edge { origin: *origin, source_connector, destination_connector, memlet: memlet.clone() };
        flow.add_edge(source, destination, edge);
    }

    fn target(&mut self, target: &Target, origin: Origin) -> Option<NodeId> {
        let name = match target {
            Target::Node(name) | Target::Exit(name) => name,
            Target::Access(place) => {
                let (node, _) = match self.tagged.get(&(place.data.clone(), place.tag.clone().unwrap_or_default())) {
                    Some(&known) => known,
                    None => (self.tagged_node(place, &place.tag.clone().unwrap_or_default(), 0).0, None),
                };
                self.wired.mentions.push((place.origin, node));
                return Some(node);
            }
        };
        let (message, help) = match (self.named.get(name), target) {
            (Some(&Some((node, _))), Target::Node(_)) | (Some(&Some((_, Some(node)))), _) => return Some(node),
            (Some(Some(_)), _) => (format!("`{name}` has no exit"), "only a map with a body has one"),
            (Some(None), _) => (format!("several nodes are labelled `{name}`"), "give them different labels"),
            (None, _) => (
                format!("no node of this state is labelled `{name}`"),
                "label a statement as in `first: ...`, or pick an access node as in `A'1`",
            ),
        };
        self.report(origin, message, help);
        None
    }
}
