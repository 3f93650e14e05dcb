//! States, views, and what lies at the ends of memlet paths.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_analysis::Paths;
use sdfg_ir::Scopes;
use sdfg_ir::{BlockId, DataKind, EdgeId, Memlet, Name, NodeId, NodeKind, ScopeKind, State, Subset};

use super::data::Array;
use super::fabric::Instance;
use super::names::Store;
use super::properties::Properties;
use super::{Lowerer, Result};
use crate::{Index, Value, Window};

/// One state while it is lowered.
pub(super) struct Flow<'p> {
    pub id: BlockId,
    pub state: &'p State,
    pub scopes: &'p Scopes,
    pub paths: &'p Paths,
    /// `None` while a view is being resolved.
    views: FxHashMap<NodeId, Option<Array>>,
    /// What goes from a tasklet or a consume scope straight to other code, by the first edge of its path.
    passed: FxHashMap<EdgeId, Window>,
    /// The outermost nodes of the current processing element, without those that it only reads.
    element: Option<FxHashSet<NodeId>>,
    pub instance: Option<Instance>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Source,
    Destination,
}

impl<'p> Flow<'p> {
    /// The state as one processing element sees it.
    pub fn restricted(&self, element: FxHashSet<NodeId>) -> Self {
        Flow { views: self.views.clone(), passed: self.passed.clone(), element: Some(element), instance: None, ..*self }
    }

    /// Whether another processing element makes the copies into this node.
    pub fn is_foreign(&self, node: NodeId) -> bool {
        let is_outermost = self.scopes.parent(node).is_none() && self.data_at(node).is_some();
        is_outermost && self.element.as_ref().is_some_and(|own| !own.contains(&node))
    }

    pub fn memlet(&self, edge: EdgeId) -> &'p Memlet {
        &self.state.flow[edge].memlet
    }

    /// The node at one end of the edge's path.
    pub fn end(&self, edge: EdgeId, end: End) -> NodeId {
        let (source, destination) = self.paths.ends(self.state, edge);
        if end == End::Source { source } else { destination }
    }

    pub fn pass(&mut self, edge: EdgeId, window: Window) {
        self.passed.insert(self.paths.first(edge), window);
    }

    pub fn passed(&self, edge: EdgeId) -> Option<Window> {
        self.passed.get(&self.paths.first(edge)).cloned()
    }

    pub fn data_at(&self, node: NodeId) -> Option<&'p Name> {
        self.state.flow[node].access().map(|access| &access.data)
    }

    /// Whether the edge's path ends by making a reference point to its source.
    pub fn sets_reference(&self, edge: EdgeId) -> bool {
        let last = self.paths.last(edge);
        self.state.flow[last].destination_connector.as_deref() == Some("set")
            && self.data_at(self.state.destination(last)).is_some()
    }

    /// The members that lead from the data at one end to the data that the memlet names: none if it names that data.
    fn path_to_named(&self, edge: EdgeId, end: End) -> Option<&'p str> {
        let rest = self.memlet(edge).data.as_ref()?.strip_prefix(self.data_at(self.end(edge, end))?.as_str())?;
        if rest.is_empty() { Some(rest) } else { rest.strip_prefix('.') }
    }

    /// The subset that a memlet between two access nodes gives for one of them.
    pub fn subset_at(&self, edge: EdgeId, end: End) -> Option<&'p Subset> {
        let memlet = self.memlet(edge);
        let names = |end| self.path_to_named(edge, end).is_some();
        let is_source = match (names(End::Source), names(End::Destination)) {
            (true, true) => memlet.data_is_source.unwrap_or(true),
            (is_source, _) => is_source,
        };
        if is_source == (end == End::Source) { memlet.subset.as_ref() } else { memlet.other_subset.as_ref() }
    }
}

impl<'p> Lowerer<'p> {
    pub(super) fn state(&mut self, id: BlockId, state: &'p State) -> Result<()> {
        let (scopes, paths) = (self.facts.scopes(id), self.facts.paths(id));
        let (views, passed, element, instance) = Default::default();
        let flow = &mut Flow { id, state, scopes, paths, views, passed, element, instance };
        if self.is_in_fabric() || !self.site(flow).is_kernel() {
            self.scope(flow, None);
            return Ok(());
        }
        self.define_transients(Some((id, None)));
        let (block, partition) = (&self.program[id], self.site(flow).partition(self.goal.splits_kernels));
        let is_timed = Properties(&block.extras).choice("instrument").is_some_and(|it| it == "FPGA");
        self.launch(flow, partition, &block.label, is_timed)
    }

    pub(super) fn scope(&mut self, flow: &mut Flow<'p>, entry: Option<NodeId>) {
        self.define_transients(Some((flow.id, entry)));
        self.nodes(flow, entry, flow.scopes.children(entry));
        entry.into_iter().for_each(|entry| self.copies_through(flow, entry));
    }

    pub(super) fn nodes(&mut self, flow: &mut Flow<'p>, entry: Option<NodeId>, members: &[NodeId]) {
        let state = flow.state;
        let outer_views = self.frame.views.len();
        for &id in members {
            // A view is resolved in its own scope, where the names in its subset have their meaning.
            let written =
                state.out_edges(flow.scopes.exit(id).unwrap_or(id)).into_iter().map(|it| state.destination(it));
            for view in [id].into_iter().chain(written) {
                if self.is_view(flow, view) && flow.scopes.parent(view) == entry && !flow.is_foreign(view) {
                    self.attempt(state.flow[view].origin, |this| this.view(flow, view).map(drop));
                }
            }
            let node = &state.flow[id];
            self.attempt(node.origin, |this| {
                let kind = match &node.kind {
                    NodeKind::Access(_) => return this.copies_at(flow, id),
                    NodeKind::Entry(scope) if matches!(scope.kind, ScopeKind::Consume { .. }) => "Consume",
                    NodeKind::Entry(_) => "Map",
                    NodeKind::Tasklet(_) => "Tasklet",
                    _ => "Node",
                };
                this.timed(&node.extras, (kind, &node.label), |this| match &node.kind {
                    _ if !this.is_in_fabric() && this.site(flow).launches(id) => {
                        this.launch(flow, this.site(flow).partition_of(id), &node.label, false)
                    }
                    NodeKind::Tasklet(tasklet) => this.tasklet(flow, id, tasklet),
                    NodeKind::Entry(scope) => this.map(flow, id, scope),
                    NodeKind::Nested(nested) => this.nested(flow, id, nested),
                    NodeKind::Library(library) => this.library(flow, id, library),
                    NodeKind::Access(_) | NodeKind::Exit { .. } => Ok(()),
                    NodeKind::Unknown(kind) => this.unsupported(format!("cannot generate code for a `{kind}` node")),
                })
            });
        }
        self.frame.views.truncate(outer_views);
    }

    /// The value as it is now, whatever the dataflow goes on to write.
    pub(super) fn frozen(&mut self, index: Index) -> Index {
        if !index.any_variable(|variable| self.data_scalars.contains(variable)) {
            return index;
        }
        Index::variable(self.hold("bound", Value::size(index)))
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
        let viewed = self.side(flow, edge, end)?;
        let mut base = self.subset(&viewed, flow.subset_at(edge, end))?;
        // Older files name a structure's member by the connector.
        let outermost =
            &flow.state.flow[if end == End::Source { flow.paths.first(edge) } else { flow.paths.last(edge) }];
        let connector = if end == End::Source { &outermost.source_connector } else { &outermost.destination_connector };
        if let Some((owner, member)) = flow.data_at(flow.end(edge, end)).zip(connector.as_ref())
            && flow.path_to_named(edge, end).is_none_or(str::is_empty)
            && let Some(described) = self.frame.graph.find_data(&format!("{owner}.{member}"))
        {
            base = self.member(&base, member, described)?.window;
        }
        let array = Array { window: self.reinterpreted(&base, name, data)?, offsets: self.sizes(&data.offset)? };
        // Control flow reads a view through a pointer, as it runs outside the state.
        if let Some(&Store::Own(target)) = self.frame.data.get(name) {
            let (kept, address) = (self.laid_out(target, data)?, self.address(array.window.first.clone()));
            self.point(&kept, address)?;
        }
        self.frame.views.push((name.clone(), array.clone()));
        Ok(array)
    }

    /// All of the data of an access node.
    pub(super) fn array_at(&mut self, flow: &mut Flow<'p>, node: NodeId) -> Result<Array> {
        match flow.data_at(node) {
            Some(_) if self.is_view(flow, node) => self.view(flow, node),
            Some(name) => self.array(name),
            None => self.unsupported("a memlet of this node leads to no data"),
        }
    }

    /// All of the data at one end of an edge's path, or of the member of it that the memlet names.
    pub(super) fn side(&mut self, flow: &mut Flow<'p>, edge: EdgeId, end: End) -> Result<Array> {
        let node = flow.end(edge, end);
        let array = self.array_at(flow, node)?;
        match flow.data_at(node).zip(flow.path_to_named(edge, end)).filter(|(_, path)| !path.is_empty()) {
            Some((name, path)) => self.members(array, name, path),
            None => Ok(array),
        }
    }

    /// The data that an edge of a code node reaches, and which part of it.
    pub(super) fn reached(&mut self, flow: &mut Flow<'p>, edge: EdgeId, end: End) -> Result<(Array, Window)> {
        if end == End::Destination && flow.sets_reference(edge) {
            return self.unsupported("only data and tasklets can set a reference");
        }
        let memlet = flow.memlet(edge);
        let array = match &memlet.data {
            Some(name) if flow.path_to_named(edge, end).is_none() => self.array(name)?,
            _ => self.side(flow, edge, end)?,
        };
        let data = memlet.data.as_ref().and_then(|name| self.frame.graph.find_data(name));
        let has_elements = data.is_none_or(|data| !matches!(data.kind, DataKind::Unknown(_)));
        let window = self.subset(&array, memlet.subset.as_ref().filter(|_| has_elements))?;
        Ok((array, window))
    }

    pub(super) fn read_window(&mut self, flow: &mut Flow<'p>, edge: EdgeId) -> Result<Window> {
        match flow.passed(edge) {
            Some(window) => Ok(window),
            None => Ok(self.reached(flow, edge, End::Source)?.1),
        }
    }
}
