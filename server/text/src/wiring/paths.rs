//! The paths of memlets through entries and exits.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use sdfg_ir::{Edge, EdgeId, Memlet, Name, NodeId, Origin, ScopeKind};

use super::{Crossing, Sweep, Wiring, outer_memlet};
use crate::outline::Boundary;

/// An end of an edge.
#[derive(Clone)]
pub struct Port {
    node: NodeId,
    connector: Option<Name>,
    /// Its level, and which of that scope's passages it is the inner side of.
    passage: Option<(usize, usize)>,
}

impl Port {
    pub fn at(node: NodeId, connector: Option<Name>) -> Self {
        Self { node, connector, passage: None }
    }
}

/// An open scope's entry or exit.
pub struct Gate<'a> {
    pub node: NodeId,
    boundary: &'a Boundary,
    passages: Vec<Passage>,
    shared: FxHashMap<(NodeId, Option<Name>), Port>,
    /// How many names were tried for each array's connectors.
    counts: FxHashMap<Name, usize>,
}

struct Passage {
    data: Name,
    outer: EdgeId,
    inner: Vec<EdgeId>,
}

impl<'a> Gate<'a> {
    pub fn new(node: NodeId, boundary: &'a Boundary) -> Self {
        Self { node, boundary, passages: Vec::new(), shared: FxHashMap::default(), counts: FxHashMap::default() }
    }
}

impl<'a> Wiring<'a> {
    fn gate(&mut self, level: usize, reads: bool) -> &mut Gate<'a> {
        &mut self.levels[level].gates.as_mut().expect("only the first level is no scope")[usize::from(!reads)]
    }

    pub(super) fn join(&mut self, from: Port, to: Port, memlet: Memlet, origin: Origin) -> EdgeId {
        let flow = &mut self.wired.state.flow;
        from.connector.iter().for_each(|name| _ = flow[from.node].outputs.entry(name.clone()).or_default());
        to.connector.iter().for_each(|name| _ = flow[to.node].inputs.entry(name.clone()).or_default());
        let edge = Edge { origin, source_connector: from.connector, destination_connector: to.connector, memlet };
        let edge = flow.add_edge(from.node, to.node, edge);
        for (passage, reads) in [(from.passage, true), (to.passage, false)] {
            if let Some((level, position)) = passage {
                self.gate(level, reads).passages[position].inner.push(edge);
            }
        }
        edge
    }

    /// Where an access node of the level `home` is reached from within `level`.
    pub(super) fn port(&mut self, level: usize, home: usize, access: Port, reads: bool, origin: Origin) -> Port {
        if level == home {
            return access;
        }
        let data = self.wired.state.flow[access.node].access().map(|it| it.data.clone()).unwrap_or_default();
        let (key, gate) = ((access.node, access.connector.clone()), self.gate(level, reads));
        if let Some(port) = gate.shared.get(&key).filter(|_| !gate.boundary.separate.contains(&data)) {
            return port.clone();
        }
        let node = gate.node;
        let beyond = self.port(level - 1, home, access, reads, origin);
        let name = self.passage_name(level, reads, &data);
        let [before, after] = ["IN_", "OUT_"].map(|prefix| Port::at(node, Some(format!("{prefix}{name}").into())));
        let (from, to, inside) = if reads { (beyond, before, after) } else { (after, beyond, before) };
        let outer = self.join(from, to, Memlet::default(), origin);
        let entry = self.gate(level, true).node;
        self.wired.crossings.push(Crossing { entry: self.wired.state.flow[entry].origin, reads, leaf: origin });
        let gate = self.gate(level, reads);
        let inside = Port { passage: Some((level, gate.passages.len())), ..inside };
        gate.passages.push(Passage { data, outer, inner: Vec::new() });
        gate.shared.insert(key, inside.clone());
        inside
    }

    fn passage_name(&mut self, level: usize, reads: bool, data: &Name) -> Name {
        let is_stream = self.graph.find_data(data).is_some_and(|data| data.is_stream());
        let node = self.gate(level, reads).node;
        let scope = self.wired.state.flow[node].scope();
        let consumes = is_stream && scope.is_some_and(|scope| matches!(scope.kind, ScopeKind::Consume { .. }));
        let stem: Name = match consumes {
            true => "stream".into(),
            false => data.replace(|c: char| !c.is_ascii_alphanumeric(), "_").into(),
        };
        loop {
            let count = self.gate(level, reads).counts.entry(stem.clone()).or_default();
            let name = if *count == 0 { stem.clone() } else { format!("{stem}_{count}").into() };
            *count += 1;
            let is_used = self.wired.state.flow[node].inputs.contains_key(&*format!("IN_{name}"));
            if !is_used && !self.taken_connectors.contains(&name) {
                return name;
            }
        }
    }

    /// Gives the outer edges their memlets, now that the inner ones have theirs.
    pub(super) fn close(&mut self, gate: Gate, entry: NodeId) {
        let mut given: FxHashMap<&Name, VecDeque<&(Memlet, Origin)>> = FxHashMap::default();
        for it in &gate.boundary.memlets {
            it.0.data.iter().for_each(|name| given.entry(name).or_default().push_back(it));
        }
        let sweep = Sweep::of(&self.wired.state, entry);
        for Passage { data, outer, inner } in &gate.passages {
            let state = &mut self.wired.state;
            let given = given.get_mut(data).and_then(VecDeque::pop_front).cloned();
            let inferred = || (outer_memlet(self.graph, state, data, &sweep, inner), state.flow[*outer].origin);
            (state.flow[*outer].memlet, state.flow[*outer].origin) = given.unwrap_or_else(inferred);
        }
        let mut unused: Vec<_> =
            given.into_iter().flat_map(|(name, all)| all.into_iter().map(move |it| (it.1, name))).collect();
        unused.sort();
        for (origin, name) in unused {
            let verb = if gate.node == entry { "read" } else { "write" };
            let message = format!("the body has no {verb} of `{name}` for this memlet");
            self.report(origin, message, "remove it, or use the data in the body");
        }
    }
}
