//! The names within a state.

use std::mem::take;

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_formats::MAX_NESTING;
use sdfg_ir::{
    BlockId, Connectors, Language, Memlet, Name, Node, NodeId, NodeKind, Operation, Scope, ScopeKind, Scopes, State,
    Subset,
};
use sdfg_text::is_generated_name;

use super::{Owner, Renamer};

const INPUT: &str = "IN_";
const OUTPUT: &str = "OUT_";

pub struct Flow {
    block: BlockId,
    /// `None` where the edges do not agree on them.
    scopes: Option<Scopes>,
    /// The names that nodes declare, and whether text may replace each.
    declared: FxHashMap<(NodeId, Name), bool>,
    passages: FxHashSet<(NodeId, Name)>,
    /// The entries that declare each name.
    entries: FxHashMap<Name, Vec<NodeId>>,
    /// The tasklet or entry whose own names are in sight.
    node: Option<NodeId>,
    /// The parameters of that entry which a range cannot see: its own and the later ones.
    hidden: FxHashSet<Name>,
    within: Option<NodeId>,
}

impl Flow {
    fn of(block: BlockId, state: &State) -> Self {
        let (mut declared, mut passages) = (FxHashMap::default(), FxHashSet::default());
        let mut entries: FxHashMap<Name, Vec<NodeId>> = FxHashMap::default();
        for id in state.flow.node_indices() {
            let Node { kind, inputs, outputs, .. } = &state.flow[id];
            if let NodeKind::Tasklet(tasklet) = kind {
                let is_python = tasklet.code.language == Language::Python && tasklet.code.statements.is_some();
                declared.extend(inputs.keys().chain(outputs.keys()).map(|name| ((id, name.clone()), is_python)));
            }
            if let NodeKind::Entry(_) | NodeKind::Exit { .. } = kind {
                let stems = inputs.keys().filter_map(|name| name.strip_prefix(INPUT));
                let stems = stems.chain(outputs.keys().filter_map(|name| name.strip_prefix(OUTPUT)));
                passages.extend(stems.map(|stem| (id, Name::new(stem))));
            }
            if let NodeKind::Entry(scope) = kind {
                let dynamic = inputs.keys().filter(|name| !name.starts_with(INPUT)).map(|name| (name, true));
                for (name, may_change) in dynamic.chain(scope.parameters.iter().map(|p| (p, is_generated_name(p)))) {
                    declared.insert((id, name.clone()), may_change);
                    entries.entry(name.clone()).or_default().push(id);
                }
                if let ScopeKind::Consume { .. } = scope.kind {
                    // DaCe finds the stream that is consumed by this name.
                    passages.remove(&(id, Name::new("stream")));
                }
            }
        }
        let (scopes, hidden) =
            (Some(Scopes::of(state)).filter(|scopes| are_clear(scopes, state)), FxHashSet::default());
        Self { block, scopes, declared, passages, entries, node: None, hidden, within: None }
    }

    /// `None` if the node does not declare the name.
    fn owner(&self, node: NodeId, name: &Name) -> Option<Option<Owner>> {
        let may_change = self.declared.get(&(node, name.clone()))?;
        Some(may_change.then_some(Owner::Node(self.block, node)))
    }
}

/// In a broken state, scopes depend on the order of nodes and edges.
fn are_clear(scopes: &Scopes, state: &State) -> bool {
    let stays_within = |edge| scopes.after(state, state.source(edge)) == scopes.before(state, state.destination(edge));
    let follows_its_entry = |node: NodeId| match state.flow[node].kind {
        NodeKind::Exit { entry: Some(entry) } => scopes.exit(entry) == Some(node) && !state.in_edges(node).is_empty(),
        _ => true,
    };
    !scopes.is_cyclic()
        && state.flow.node_indices().all(follows_its_entry)
        && state.flow.edge_indices().all(stays_within)
        && state.flow.node_indices().all(|node| scopes.depth(scopes.parent(node)) <= MAX_NESTING)
}

impl Renamer<'_, '_> {
    /// `None` if no node around declares the name.
    pub(super) fn local_owner(&mut self, name: &Name) -> Option<Option<Owner>> {
        let flow = self.flow.as_ref()?;
        if let Some(owner) = flow.node.filter(|_| !flow.hidden.contains(name)).and_then(|node| flow.owner(node, name)) {
            return Some(owner);
        }
        flow.entries.get(name)?;
        match &flow.scopes {
            Some(scopes) => scopes.outward(flow.within).find_map(|entry| flow.owner(entry, name)),
            None => {
                self.fix_everywhere(name);
                None
            }
        }
    }

    /// For a mention that may mean any scope's parameter.
    fn fix_everywhere(&mut self, name: &Name) {
        let Some(flow) = &mut self.flow else { return };
        let entries = flow.entries.get_mut(name).map(take).unwrap_or_default();
        let owners: Vec<_> = entries.into_iter().filter_map(|entry| flow.owner(entry, name)).collect();
        owners.into_iter().for_each(|owner| _ = self.report(name, owner, true));
    }

    fn look_from(&mut self, node: Option<NodeId>, within: impl FnOnce(&Scopes) -> Option<NodeId>) {
        if let Some(flow) = &mut self.flow {
            (flow.node, flow.within) = (node, flow.scopes.as_ref().and_then(within));
        }
    }

    pub(super) fn state(&mut self, block: BlockId, state: &mut State) {
        self.flow = Some(Flow::of(block, state));
        for id in state.flow.node_indices().collect::<Vec<_>>() {
            self.look_from(Some(id), |scopes| scopes.before(state, id));
            self.node(id, &mut state.flow[id]);
        }
        for id in state.flow.edge_indices().collect::<Vec<_>>() {
            let (source, destination) = (state.source(id), state.destination(id));
            self.look_from(None, |scopes| scopes.after(state, source));
            let edge = &mut state.flow[id];
            edge.source_connector.iter_mut().for_each(|name| self.connector(source, OUTPUT, name));
            edge.destination_connector.iter_mut().for_each(|name| self.connector(destination, INPUT, name));
            self.memlet(&mut edge.memlet);
        }
        self.flow = None;
    }

    fn connector(&mut self, node: NodeId, prefix: &str, name: &mut Name) {
        let Some(flow) = &self.flow else { return };
        let stem = name.strip_prefix(prefix).map(Name::new);
        let replacement = match stem.filter(|stem| flow.passages.contains(&(node, stem.clone()))) {
            Some(stem) => {
                let stem = self.report(&stem, Some(Owner::Passage(flow.block, node)), false);
                stem.map(|stem| format!("{prefix}{stem}").into())
            }
            None => self.report(name, flow.owner(node, name).flatten(), false),
        };
        replace(name, replacement);
    }

    fn connectors(&mut self, node: NodeId, prefix: &str, connectors: &mut Connectors) {
        for (mut name, dtype) in take(connectors) {
            self.connector(node, prefix, &mut name);
            connectors.insert(name, dtype);
        }
    }

    fn node(&mut self, id: NodeId, node: &mut Node) {
        self.connectors(id, INPUT, &mut node.inputs);
        self.connectors(id, OUTPUT, &mut node.outputs);
        self.extras(&node.extras);
        match &mut node.kind {
            NodeKind::Access(access) => self.data(&mut access.data),
            NodeKind::Tasklet(tasklet) => {
                self.code(&mut tasklet.code);
                self.look_from(None, |_| None);
                let hooks = [&mut tasklet.global_code, &mut tasklet.init_code, &mut tasklet.exit_code];
                hooks.into_iter().for_each(|hook| self.code(hook));
            }
            NodeKind::Entry(scope) => self.scope(scope),
            NodeKind::Nested(nested) => nested.symbol_mapping.values_mut().for_each(|value| self.expression(value)),
            NodeKind::Library(library) => self.operation(&mut library.operation),
            NodeKind::Exit { .. } | NodeKind::Unknown(_) => {}
        }
    }

    fn scope(&mut self, scope: &mut Scope) {
        self.flow.iter_mut().for_each(|flow| flow.hidden.extend(scope.parameters.iter().cloned()));
        let mut ranges = scope.ranges.0.iter_mut();
        for parameter in &mut scope.parameters {
            if let Some(range) = ranges.next() {
                self.range(range);
            }
            self.flow.iter_mut().for_each(|flow| _ = flow.hidden.remove(parameter));
            if self.in_descriptors.contains(parameter) {
                self.mention(parameter, true);
            }
            let replacement = self.mention(parameter, false);
            replace(parameter, replacement);
        }
        ranges.for_each(|range| self.range(range));
        let others = match &mut scope.kind {
            ScopeKind::Map => Vec::new(),
            ScopeKind::Pipeline { init_size, drain_size, iterators } => {
                [init_size, drain_size].into_iter().chain(iterators.values_mut()).collect()
            }
            ScopeKind::Consume { condition, chunk_size } => condition.iter_mut().chain([chunk_size]).collect(),
        };
        others.into_iter().for_each(|expr| self.expression(expr));
    }

    fn operation(&mut self, operation: &mut Operation) {
        use Operation::*;

        let values = match operation {
            MatMul(it) | Gemm(it) | BatchedMatMul(it) | Gemv(it) => vec![&mut it.alpha, &mut it.beta],
            Reduce { wcr, identity, .. } => [wcr].into_iter().chain(identity).collect(),
            TensorTranspose { alpha, beta, .. } => vec![alpha, beta],
            Dot | Transpose | Cholesky { .. } | Solve | Other => Vec::new(),
        };
        values.into_iter().for_each(|value| self.expression(value));
    }

    fn data(&mut self, name: &mut Name) {
        let replacement = self.data_name(name);
        replace(name, replacement);
    }

    fn range(&mut self, range: &mut sdfg_ir::Range) {
        let bounds = [&mut range.start, &mut range.last, &mut range.step, &mut range.tile];
        bounds.into_iter().for_each(|bound| self.expression(bound));
    }

    fn memlet(&mut self, memlet: &mut Memlet) {
        self.extras(&memlet.extras);
        memlet.data.iter_mut().for_each(|name| self.data(name));
        for Subset(ranges) in memlet.subset.iter_mut().chain(&mut memlet.other_subset) {
            ranges.iter_mut().for_each(|range| self.range(range));
        }
        memlet.volume.iter_mut().chain(&mut memlet.wcr).for_each(|expr| self.expression(expr));
    }
}

fn replace(name: &mut Name, replacement: Option<Name>) {
    if let Some(replacement) = replacement {
        *name = replacement;
    }
}
