//! States, map scopes, views, and what lies at the ends of memlet paths.

use rustc_hash::FxHashMap;
use sdfg_analysis::{Paths, Scopes};
use sdfg_ir::{BlockId, EdgeId, Memlet, Name, NodeId, NodeKind, Prim, Schedule, Scope, ScopeKind, State, Subset};

use super::data::Array;
use super::{Lowerer, Result};
use crate::{For, Index, Mapping, Place, StatementKind, Value, VarId, Window};

/// One state while it is lowered.
pub(super) struct Flow<'p> {
    pub id: BlockId,
    pub state: &'p State,
    scopes: &'p Scopes,
    pub paths: &'p Paths,
    /// `None` while a view is being resolved.
    views: FxHashMap<NodeId, Option<Array>>,
    /// Values that go from a tasklet straight to other code, by the first edge of their path.
    passed: FxHashMap<EdgeId, VarId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Source,
    Destination,
}

impl<'p> Flow<'p> {
    pub fn memlet(&self, edge: EdgeId) -> &'p Memlet {
        &self.state.flow[edge].memlet
    }

    /// The node at one end of the edge's path.
    pub fn end(&self, edge: EdgeId, end: End) -> NodeId {
        let (source, destination) = self.paths.ends(self.state, edge);
        if end == End::Source { source } else { destination }
    }

    pub fn pass(&mut self, edge: EdgeId, variable: VarId) {
        self.passed.insert(edge, variable);
    }

    pub fn passed(&self, edge: EdgeId) -> Option<Window> {
        self.passed.get(&self.paths.first(edge)).map(|variable| Place::scalar(*variable).into())
    }

    pub fn data_at(&self, node: NodeId) -> Option<&'p Name> {
        self.state.flow[node].access().map(|access| &access.data)
    }

    /// The subset that a memlet between two access nodes gives for one of them.
    pub fn subset_at(&self, edge: EdgeId, end: End) -> Option<&'p Subset> {
        let memlet = self.memlet(edge);
        let names = |end| self.data_at(self.end(edge, end)) == memlet.data.as_ref();
        let is_source = match (names(End::Source), names(End::Destination)) {
            (true, true) => memlet.data_is_source.unwrap_or(true),
            (is_source, _) => is_source,
        };
        if is_source == (end == End::Source) { memlet.subset.as_ref() } else { memlet.other_subset.as_ref() }
    }
}

impl<'p> Lowerer<'p> {
    pub(super) fn state(&mut self, id: BlockId, state: &'p State) {
        let (scopes, paths) = (self.facts.scopes(id), self.facts.paths(id));
        self.scope(
            &mut Flow { id, state, scopes, paths, views: FxHashMap::default(), passed: FxHashMap::default() },
            None,
        );
    }

    fn scope(&mut self, flow: &mut Flow<'p>, entry: Option<NodeId>) {
        let (state, children) = (flow.state, flow.scopes.children(entry));
        self.define_transients(Some((flow.id, entry)));
        // Views come first, while their subsets' names still mean what they do in this scope.
        for &node in children {
            if self.is_view(flow, node) {
                self.attempt(state.flow[node].origin, |this| this.view(flow, node).map(drop));
            }
        }
        for &node in children {
            self.attempt(state.flow[node].origin, |this| match &state.flow[node].kind {
                NodeKind::Access(_) => this.copies_at(flow, node),
                NodeKind::Tasklet(tasklet) => this.tasklet(flow, node, tasklet),
                NodeKind::Entry(scope) => this.map(flow, node, scope),
                NodeKind::Nested(nested) => this.nested(flow, node, nested),
                NodeKind::Library(library) => this.library(flow, node, library),
                NodeKind::Exit { .. } => Ok(()),
                NodeKind::Unknown(kind) => this.unsupported(format!("cannot generate code for a `{kind}` node")),
            });
        }
    }

    fn map(&mut self, flow: &mut Flow<'p>, entry: NodeId, scope: &'p Scope) -> Result<()> {
        let schedule = self.facts.schedule(flow.id, entry).value;
        match (&scope.kind, &schedule) {
            (ScopeKind::Consume { .. }, _) => return self.unsupported("cannot generate code for a consume scope"),
            (ScopeKind::Pipeline { .. }, _) => return self.unsupported("cannot generate code for a pipeline scope"),
            (_, Schedule::Mpi | Schedule::CpuPersistent) => {
                return self.unsupported(format!("cannot generate code for the `{schedule}` schedule"));
            }
            _ if scope.parameters.len() != scope.ranges.rank() => {
                return self.unsupported("this map does not have one range for each parameter");
            }
            _ => {}
        }
        let outer_parameters = self.frame.parameters.len();
        let result = self.dynamic_ranges(flow, entry).and_then(|()| self.map_loops(flow, entry, scope, 0));
        self.frame.parameters.truncate(outer_parameters);
        result
    }

    /// Connectors of an entry that no path goes through give values to its ranges.
    fn dynamic_ranges(&mut self, flow: &mut Flow<'p>, entry: NodeId) -> Result<()> {
        for edge in flow.state.in_edges(entry) {
            let Some(name) = &flow.state.flow[edge].destination_connector else { continue };
            if !name.starts_with("IN_") {
                let first = self.read_window(flow, edge)?.first;
                let held = self.hold(name.clone(), self.variables.load(first));
                self.frame.parameters.push((name.clone(), self.load_scalar(held)));
            }
        }
        Ok(())
    }

    fn map_loops(&mut self, flow: &mut Flow<'p>, entry: NodeId, scope: &'p Scope, depth: usize) -> Result<()> {
        let Some((name, range)) = scope.parameters.get(depth).zip(scope.ranges.0.get(depth)) else {
            self.scope(flow, Some(entry));
            return Ok(());
        };
        let [start, last, step] = [&range.start, &range.last, &range.step].map(|bound| self.index(bound));
        let [start, last, step] = [start?, last?, step?].map(|bound| self.frozen(bound));
        if step.as_constant().is_some_and(|step| step <= 0) {
            return self.unsupported(format!("the range `{range}` of `{name}` does not count upward"));
        }
        let counter = self.variables.counter(name.clone(), self.origin);
        self.frame.parameters.push((name.clone(), Value::index(Index::variable(counter), Prim::Int64)));
        let ordered_writes = self.ordered_writes;
        let body = self.block_of(|this| this.map_loops(flow, entry, scope, depth + 1))?;
        // DaCe runs only the first dimension of a multicore map at once. Graphs count on the order of the others.
        let independent = depth == 0
            && self.facts.schedule(flow.id, entry).value == Schedule::CpuMulticore
            && self.ordered_writes == ordered_writes;
        let title = if depth == 0 { flow.state.flow[entry].label.clone() } else { Name::default() };
        let mapping = Mapping::default();
        self.emit(StatementKind::For(Box::new(For { counter, start, last, step, independent, mapping, title, body })));
        Ok(())
    }

    /// The value as it is now, whatever the dataflow goes on to write.
    pub(super) fn frozen(&mut self, index: Index) -> Index {
        if !index.any_variable(|variable| self.data_scalars.contains(variable)) {
            return index;
        }
        Index::variable(self.hold("bound", Value::index(index, Prim::Int64)))
    }

    pub(super) fn is_view(&self, flow: &Flow, node: NodeId) -> bool {
        flow.data_at(node).and_then(|name| self.frame.graph.find_data(name)).is_some_and(|data| data.is_view())
    }

    fn view(&mut self, flow: &mut Flow<'p>, node: NodeId) -> Result<Array> {
        let name = flow.data_at(node).expect("a view is an access node");
        match flow.views.get(&node) {
            Some(Some(array)) => return Ok(array.clone()),
            Some(None) => return self.unsupported(format!("the view `{name}` leads to no data")),
            None => flow.views.insert(node, None),
        };
        let result = self.resolve_view(flow, node, name);
        match &result {
            Ok(array) => flow.views.insert(node, Some(array.clone())),
            Err(_) => flow.views.remove(&node),
        };
        result
    }

    fn resolve_view(&mut self, flow: &mut Flow<'p>, node: NodeId, name: &Name) -> Result<Array> {
        let data = self.descriptor(name)?;
        let Some(edge) = flow.paths.view_edge(flow.state, node) else {
            return self.unsupported(format!("no edge says what the view `{name}` looks at"));
        };
        let end = if flow.state.destination(edge) == node { End::Source } else { End::Destination };
        let viewed = self.array_at(flow, flow.end(edge, end))?;
        let (loads, base) = self.capture(|this| this.subset(&viewed, flow.subset_at(edge, end)))?;
        if !loads.is_empty() {
            return self.unsupported(format!("cannot generate code for `{name}`, whose subset is read from an array"));
        }
        Ok(Array { window: self.reinterpreted(&base, name, data)?, offsets: self.sizes(&data.offset)? })
    }

    /// All of the data of an access node.
    pub(super) fn array_at(&mut self, flow: &mut Flow<'p>, node: NodeId) -> Result<Array> {
        match flow.data_at(node) {
            Some(_) if self.is_view(flow, node) => self.view(flow, node),
            Some(name) => self.array(name),
            None => self.unsupported("a memlet of this node leads to no data"),
        }
    }

    /// The data that an edge of a code node reaches, and which part of it.
    pub(super) fn reached(&mut self, flow: &mut Flow<'p>, edge: EdgeId, end: End) -> Result<(Array, Window)> {
        let node = flow.end(edge, end);
        let memlet = flow.memlet(edge);
        let array = match &memlet.data {
            Some(name) if flow.data_at(node) != Some(name) => self.array(name)?,
            _ => self.array_at(flow, node)?,
        };
        let window = self.subset(&array, memlet.subset.as_ref())?;
        Ok((array, window))
    }

    pub(super) fn read_window(&mut self, flow: &mut Flow<'p>, edge: EdgeId) -> Result<Window> {
        match flow.passed(edge) {
            Some(window) => Ok(window),
            None => Ok(self.reached(flow, edge, End::Source)?.1),
        }
    }
}
