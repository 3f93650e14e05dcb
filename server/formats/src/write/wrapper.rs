//! Passes windows in 2.0, through a graph between the outer and the inner one that only holds views.
//!
//! Views in the outer graph would be shorter, but DaCe would then miss that writes through them conflict.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::{
    Binding, Block, BlockKind, Data, DataKind, DataRole, Diagnostic, Edge, Expr, ExprKind, Graph, Lifetime, Memlet,
    Name, Nested, Node, NodeId, NodeKind, Part, Program, Range, Region, State, Subset, Symbol,
};

use super::edit::{access, index_symbol, state_mut, whole};
use crate::NOT_WRITABLE;
use crate::operands::{Call, Operand, Site};

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

pub fn wrap(program: &mut Cow<Program>, site: Site) -> Result<()> {
    let Some(call) = Call::at(program, site) else { return Ok(()) };
    let mut wrapper = Wrapper::around(&call);
    call.operands().try_for_each(|operand| wrapper.pass(&operand))?;
    let Wrapper { mut graph, state, mut outside, .. } = wrapper;
    let kind = BlockKind::State(state);
    let only =
        program.to_mut().blocks.alloc(Block { origin: graph.origin, label: Name::default(), kind, extras: Vec::new() });
    graph.body = Region { blocks: vec![only], start: Some(only), transitions: Vec::new() };
    outside.graph = program.to_mut().graphs.alloc(graph);
    let node = &mut state_mut(program, site.block).flow[site.node];
    node.kind = NodeKind::Nested(Box::new(outside));
    node.inputs.values_mut().chain(node.outputs.values_mut()).for_each(|dtype| *dtype = None);
    node.extras.retain(|(key, _)| key != "unique_name");
    Ok(())
}

/// It has the inner graph's symbols and connectors by their names, and those of the outer graph that the views need.
struct Wrapper<'a> {
    call: &'a Call<'a>,
    graph: Graph,
    state: State,
    inside: NodeId,
    /// What the outer node becomes.
    outside: Nested,
    /// The connectors that get a view, with its name.
    views: FxHashMap<&'a Name, Name>,
    imported: FxHashMap<Name, Name>,
    taken: FxHashSet<Name>,
}

impl<'a> Wrapper<'a> {
    fn around(call: &'a Call<'a>) -> Self {
        let (node, mapping) = (&call.state.flow[call.node], &call.nested.symbol_mapping);
        let mut graph = Graph { origin: node.origin, ..Graph::default() };
        for name in mapping.keys() {
            let symbol = call.inner.symbols.get(name).cloned();
            graph.symbols.insert(name.clone(), symbol.unwrap_or_else(|| index_symbol(node)));
        }
        let identity = mapping.keys().map(|name| (name.clone(), Expr::name(name.clone()))).collect();
        let inside = Nested { symbol_mapping: identity, binding: Binding::Whole, ..call.nested.clone() };
        let extras = node.extras.iter().filter(|(key, _)| key != "guid").cloned().collect();
        let mut state = State::default();
        let inside = state.flow.add_node(Node { kind: NodeKind::Nested(Box::new(inside)), extras, ..node.clone() });
        let outside = Nested { binding: Binding::Whole, ..call.nested.clone() };
        let taken = mapping.keys().chain(node.inputs.keys()).chain(node.outputs.keys()).cloned().collect();
        let (views, imported) = Default::default();
        let mut wrapper = Self { call, graph, state, inside, outside, views, imported, taken };
        for operand in call.operands().filter(|operand| call.needs_view(operand)) {
            if !wrapper.views.contains_key(operand.connector) {
                let view = wrapper.fresh(&format!("{}_window", operand.connector));
                wrapper.views.insert(operand.connector, view);
            }
        }
        wrapper
    }

    fn fresh(&mut self, wanted: &str) -> Name {
        let mut name = wanted.to_owned();
        while !self.taken.insert(name.as_str().into()) {
            name.push('_');
        }
        name.into()
    }

    fn pass(&mut self, operand: &Operand) -> Result<()> {
        let (origin, name) = (self.call.state.flow[operand.edge].origin, operand.connector);
        let Some(view) = self.views.get(name).cloned() else {
            self.graph.data.insert(name.clone(), operand.inner.clone());
            let data = self.state.flow.add_node(access(origin, name));
            self.join(operand, [data, self.inside], name, memlet(name, whole(operand.inner), operand));
            return Ok(());
        };
        if [operand.inner, operand.outer]
            .iter()
            .any(|data| matches!(data.kind, DataKind::Stream { .. } | DataKind::Unknown(_)))
        {
            let message = format!("DaCe 2.0 has no view that could pass this part of its data as `{name}`");
            let help = "give the nested graph all of it, with the same shape, or convert with `--dace 1`";
            return Err(Diagnostic::new(&NOT_WRITABLE, origin.part(Part::Subset), message).help(help).into());
        }
        let (role, lifetime, extras) = (DataRole::View, Lifetime::Scope, operand.inner.extras.clone());
        let (storage, offset) = (operand.outer.storage.clone(), vec![Expr::int(0); operand.inner.rank()]);
        let viewed = Data { role, transient: true, lifetime, storage, offset, extras, ..operand.inner.clone() };
        let array = Data {
            role: DataRole::Owned,
            transient: false,
            lifetime: Lifetime::Scope,
            ..self.import_data(operand.outer)
        };
        let subset = operand.memlet.subset.as_ref().map_or_else(|| whole(&array), |subset| self.import_subset(subset));
        let (through, onward) = (memlet(name, subset, operand), memlet(&view, whole(&viewed), operand));
        self.graph.data.extend([(name.clone(), array), (view.clone(), viewed)]);
        let mut viewing = access(origin, &view);
        if operand.is_input { &mut viewing.inputs } else { &mut viewing.outputs }.insert("views".into(), None);
        let [array, view] = [access(origin, name), viewing].map(|node| self.state.flow.add_node(node));
        self.join(operand, [array, view], &"views".into(), through);
        self.join(operand, [view, self.inside], name, onward);
        Ok(())
    }

    /// An edge in the operand's direction, with a connector on the node that is nearer to the inner graph.
    fn join(&mut self, operand: &Operand, [farther, nearer]: [NodeId; 2], connector: &Name, memlet: Memlet) {
        let origin = self.call.state.flow[operand.edge].origin;
        let mut edge = Edge { origin, source_connector: None, destination_connector: None, memlet };
        if operand.is_input {
            edge.destination_connector = Some(connector.clone());
            self.state.flow.add_edge(farther, nearer, edge);
        } else {
            edge.source_connector = Some(connector.clone());
            self.state.flow.add_edge(nearer, farther, edge);
        }
    }

    fn import_data(&mut self, outer: &Data) -> Data {
        let mut data = outer.clone();
        let sizes = data.shape.iter_mut().chain(&mut data.strides).chain(&mut data.offset);
        sizes.chain([&mut data.total_size]).for_each(|size| *size = self.import(size));
        match &mut data.kind {
            DataKind::Structure { members } => members.values_mut().for_each(|it| *it = self.import_data(it)),
            DataKind::Containers { element: Some(element) } => **element = self.import_data(element),
            _ => {}
        }
        data
    }

    fn import_subset(&mut self, subset: &Subset) -> Subset {
        let range = |range: &Range| {
            let [start, last, step, tile] = range.bounds().map(|it| self.import(it));
            Range { start, last, step, tile }
        };
        Subset(subset.0.iter().map(range).collect())
    }

    /// An outer expression in the wrapper's names.
    fn import(&mut self, expr: &Expr) -> Expr {
        match expr.kind() {
            ExprKind::Name(name, _) => Expr::name(self.import_name(name)),
            ExprKind::Call { callee, arguments, keywords } => {
                let arguments = arguments.iter().map(|argument| self.import(argument)).collect();
                ExprKind::Call { callee: callee.clone(), arguments, keywords: keywords.clone() }.into()
            }
            _ => expr.map_children(|child| self.import(child)),
        }
    }

    fn import_name(&mut self, name: &Name) -> Name {
        if let Some(known) = self.imported.get(name) {
            return known.clone();
        }
        let (outer, node) = (self.call.outer, &self.call.state.flow[self.call.node]);
        let symbol = outer.symbols.get(name).cloned();
        let is_passed = self.call.nested.symbol_mapping.get(name).is_some_and(|value| value.as_name() == Some(name));
        let is_alike = |outer: &Symbol| {
            self.graph
                .symbols
                .get(name)
                .is_some_and(|it| (&it.dtype, &it.assumptions) == (&outer.dtype, &outer.assumptions))
        };
        if is_passed && symbol.as_ref().is_none_or(is_alike) {
            return name.clone();
        }
        let inside = self.fresh(name);
        self.graph.symbols.insert(inside.clone(), symbol.unwrap_or_else(|| index_symbol(node)));
        self.outside.symbol_mapping.insert(inside.clone(), Expr::name(name.clone()));
        self.imported.insert(name.clone(), inside.clone());
        inside
    }
}

fn memlet(data: &Name, subset: Subset, Operand { memlet: outer, .. }: &Operand) -> Memlet {
    Memlet {
        data: Some(data.clone()),
        subset: Some(subset),
        dynamic: outer.dynamic,
        wcr: outer.wcr.clone(),
        ..Memlet::default()
    }
}
