//! A state's dataflow: its edges, their memlets, and which exit closes which entry.

use sdfg_ir::{Edge, Memlet, NodeId, NodeKind, Range, State, Subset};

use super::Reader;
use super::fields::Fields;
use crate::catalog::notes;
use crate::json::Value;

impl<'a> Reader<'a> {
    pub(super) fn state(&mut self, fields: &mut Fields<'a>) -> State {
        let outer_damage = std::mem::take(&mut self.damaged);
        let mut state = State { location: self.location(fields), ..State::default() };
        let nodes = self.nodes(fields.element, "node");
        let mut is_malformed = Vec::new();
        for &node in &nodes.values {
            is_malformed.push(self.watching(|reader| state.flow.add_node(reader.node(node))).1);
        }
        pair_scopes(&mut state, &nodes.values);
        for element in self.required_items(fields.element, "edges") {
            let ([Some(source), Some(destination)], Some(mut memlet)) = self.edge(element, &nodes) else { continue };
            let [source_connector, destination_connector] =
                ["src_connector", "dst_connector"].map(|key| element.get(key).and_then(|name| self.name(name)));
            // What a malformed node lost may be its connectors, so it has any that its edges use.
            if let Some(name) = source_connector.clone().filter(|_| is_malformed[source]) {
                state.flow[NodeId::new(source)].outputs.entry(name).or_default();
            }
            if let Some(name) = destination_connector.clone().filter(|_| is_malformed[destination]) {
                state.flow[NodeId::new(destination)].inputs.entry(name).or_default();
            }
            self.note_subset(element, &mut memlet);
            let memlet = self.memlet(memlet);
            let edge = Edge { origin: element.origin(), source_connector, destination_connector, memlet };
            state.flow.add_edge(NodeId::new(source), NodeId::new(destination), edge);
        }
        state.damaged = std::mem::replace(&mut self.damaged, outer_damage);
        state
    }

    fn note_subset(&mut self, edge: Value, memlet: &mut Fields<'a>) {
        let Some(noted) = memlet.take(notes::SUBSET) else { return };
        let bounds = self.symbolic_list(noted).unwrap_or_default();
        let ranges =
            bounds.as_chunks().0.iter().cloned().map(|[start, last, step, tile]| Range { start, last, step, tile });
        self.notes.subsets.insert(edge.origin(), Subset(ranges.collect()));
    }

    fn memlet(&mut self, mut fields: Fields<'a>) -> Memlet {
        // Before there were `volume` and `dynamic`, -1 accesses meant dynamic. DaCe still writes the count, unread.
        let accesses = fields.take("num_accesses");
        let (volume, side) = (fields.take("volume"), fields.take("is_data_src"));
        let is_unbounded = |count: &Value| count.integer() == Some(-1);
        let was_dynamic = volume.is_none() && side.is_none() && accesses.as_ref().is_some_and(is_unbounded);
        Memlet {
            data: fields.take("data").and_then(|name| self.name(name)),
            subset: fields.take("subset").and_then(|subset| self.subset(subset)),
            other_subset: fields.take("other_subset").and_then(|subset| self.subset(subset)),
            data_is_source: side.and_then(|side| self.boolean(side)),
            volume: volume.or(accesses.filter(|count| !is_unbounded(count))).map(|volume| self.symbolic(volume)),
            dynamic: self.flag(fields.take("dynamic"), was_dynamic),
            wcr: fields.take("wcr").map(|lambda| self.lambda(lambda)),
            extras: self.extras(fields),
        }
    }
}

/// An exit names its entry, and the entry its exit; either is enough. DaCe writes neither for broken scopes.
fn pair_scopes(state: &mut State, nodes: &[Value]) {
    let named =
        |id: Option<Value>| usize::try_from(id?.integer()?).ok().filter(|id| *id < nodes.len()).map(NodeId::new);
    let mut join = |entry: Option<NodeId>, exit: Option<NodeId>| {
        if let (Some(opening), Some(exit)) = (entry.filter(|entry| state.flow[*entry].scope().is_some()), exit)
            && let NodeKind::Exit { entry: unset @ None } = &mut state.flow[exit].kind
        {
            *unset = Some(opening);
        }
    };
    let with_ids = || nodes.iter().enumerate().map(|(position, node)| (Some(NodeId::new(position)), node));
    for (exit, node) in with_ids() {
        join(named(node.get("scope_entry")), exit);
    }
    for (entry, node) in with_ids() {
        join(entry, named(node.get("scope_exit").or_else(|| node.get("scope_exits")?.children().next())));
    }
}
