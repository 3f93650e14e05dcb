//! Rebuilds what a release holds in another way than the program does.

use std::borrow::Cow;

use sdfg_ir::{
    Access, Binding, BlockId, BlockKind, Diagnostic, Edge, EdgeId, Expr, Generation, Graph, GraphId, Memlet, Name,
    NameMap, Node, NodeId, NodeKind, Origin, Prim, Program, State, Symbol,
};

use super::floats::Floats;
use super::{regions, wrapper};
use crate::Json;
use crate::catalog::{misnamed, name_connectors, notes};
use crate::operands::{Call, Operand, whole};
use crate::python::{Dialect, print_expression};

/// `passed` is how the release binds nested graphs, or `None` if their descriptors decide.
pub fn adapted(
    original: &Program,
    generation: Generation,
    passed: Option<Binding>,
) -> Result<Cow<'_, Program>, Vec<Diagnostic>> {
    let mut program = Cow::Borrowed(original);
    let mut refusals = Vec::new();
    for (graph, _) in original.graphs.iter() {
        for (block, state) in original.states(graph) {
            if passed == Some(Binding::Whole) {
                let direct = state.flow.edge_indices().filter(|edge| joins_code(state, *edge));
                direct.for_each(|edge| insert_access(state_mut(&mut program, block), edge));
            }
            for node in state.flow.node_indices() {
                match &state.flow[node].kind {
                    NodeKind::Nested(_) => {
                        if passed == Some(Binding::Whole) {
                            declare_mapped(&mut program, (graph, block, node));
                            map_sizes(&mut program, (graph, block, node));
                        }
                        refusals.extend(bind(&mut program, (graph, block, node), generation, passed))
                    }
                    NodeKind::Library(_) if !misnamed(state, node, generation).is_empty() => {
                        name_connectors(state_mut(&mut program, block), node, generation)
                    }
                    _ => {}
                }
            }
        }
        for (place, region) in regions::all(original, graph) {
            regions::add_detours(&mut program, place, region, passed == Some(Binding::Whole));
            regions::keep_start(&mut program, place, region);
        }
    }
    if refusals.is_empty() { Ok(program) } else { Err(refusals) }
}

pub fn state_mut<'a>(program: &'a mut Cow<Program>, block: BlockId) -> &'a mut State {
    match &mut program.to_mut().blocks[block].kind {
        BlockKind::State(state) => state,
        _ => unreachable!("the block is one of `Program::states`"),
    }
}

pub fn access(origin: Origin, data: &Name) -> Node {
    let kind = NodeKind::Access(Access { data: data.clone(), set_zero: false });
    let (inputs, outputs) = Default::default();
    Node { origin, label: data.clone(), kind, inputs, outputs, extras: Vec::new() }
}

pub fn is_code(state: &State, node: NodeId) -> bool {
    matches!(state.flow[node].kind, NodeKind::Tasklet(_) | NodeKind::Nested(_) | NodeKind::Library(_))
}

/// 2.0 wants an access node between two nodes of code.
fn joins_code(state: &State, edge: EdgeId) -> bool {
    let ends = [state.source(edge), state.destination(edge)];
    state.flow[edge].memlet.data.is_some() && ends.into_iter().all(|node| is_code(state, node))
}

fn insert_access(state: &mut State, id: EdgeId) {
    let (source, destination) = (state.source(id), state.destination(id));
    let Some((edge, Some(data))) = state.flow.remove_edge(id).map(|edge| (edge.clone(), edge.memlet.data)) else {
        return;
    };
    let between = state.flow.add_node(access(edge.origin, &data));
    let read = Memlet { wcr: None, extras: Vec::new(), ..edge.memlet.clone() };
    let onward = Edge { source_connector: None, memlet: read, ..edge.clone() };
    // It takes the id of the one that was just removed.
    state.flow.add_edge(source, between, Edge { destination_connector: None, ..edge });
    state.flow.add_edge(between, destination, onward);
}

/// 2.0 wants each mapped symbol declared in the inner graph.
fn declare_mapped(program: &mut Cow<Program>, (graph, block, node): (GraphId, BlockId, NodeId)) {
    let Some(call) = Call::at(program, graph, block, node) else { return };
    let Graph { symbols, data, constants, .. } = call.inner;
    let is_declared =
        |name: &Name| symbols.contains_key(name) || data.contains_key(name) || constants.contains_key(name);
    let index = wrapper::index_symbol(&call.state.flow[node]);
    let floats = Floats::of_graph(call.outer, index.origin);
    let symbol = |value: &Expr| match value.as_name().and_then(|name| call.outer.symbols.get(name)) {
        Some(outer) => outer.clone(),
        None if floats.holds(value) => Symbol { dtype: Prim::Float64.into(), ..index.clone() },
        None => index.clone(),
    };
    let missing = call.nested.symbol_mapping.iter().filter(|(name, _)| !is_declared(name));
    let (inner, missing) = (call.nested.graph, Vec::from_iter(missing.map(|(name, it)| (name.clone(), symbol(it)))));
    if !missing.is_empty() {
        program.to_mut().graphs[inner].symbols.extend(missing);
    }
}

/// 2.0 wants a mapped symbol for each name in a connector's descriptor, even for a constant.
fn map_sizes(program: &mut Cow<Program>, (graph, block, node): (GraphId, BlockId, NodeId)) {
    let Some(call) = Call::at(program, graph, block, node) else { return };
    let mut unmapped = NameMap::default();
    let mut add = |expr: &Expr| {
        let Some(name) = expr.as_name().filter(|name| !call.nested.symbol_mapping.contains_key(*name)) else { return };
        let constant = call.inner.constants.get(name).and_then(|constant| constant.values.first().cloned());
        let outer = call.outer.symbols.contains_key(name) || call.outer.constants.contains_key(name);
        unmapped.extend(outer.then(|| expr.clone()).or(constant).map(|value| (name.clone(), value)));
    };
    for Operand { inner, .. } in call.operands() {
        inner.shape.iter().chain(&inner.strides).chain([&inner.total_size]).for_each(|size| size.walk(&mut add));
    }
    let (inner, undeclared) = (call.nested.graph, wrapper::index_symbol(&call.state.flow[node]));
    let symbol =
        |name: &Name| call.inner.symbols.get(name).or(call.outer.symbols.get(name)).unwrap_or(&undeclared).clone();
    for (name, symbol, value) in
        unmapped.into_iter().map(|(name, value)| (name.clone(), symbol(&name), value)).collect::<Vec<_>>()
    {
        program.to_mut().graphs[inner].symbols.insert(name.clone(), symbol);
        if let NodeKind::Nested(nested) = &mut state_mut(program, block).flow[node].kind {
            nested.symbol_mapping.insert(name, value);
        }
    }
}

/// 1.0.2 passes windows to a nested graph, and 2.0 whole arrays.
fn bind(
    program: &mut Cow<Program>,
    (graph, block, node): (GraphId, BlockId, NodeId),
    generation: Generation,
    passed: Option<Binding>,
) -> Option<Diagnostic> {
    let call = Call::at(program, graph, block, node)?;
    let binding = call.nested.binding;
    let note =
        |extras: &mut sdfg_ir::Extras, key: &str, value: Json| extras.push((key.into(), value.to_string().into()));
    match passed? {
        Binding::Whole if call.operands().any(|operand| call.needs_view(&operand)) => {
            return wrapper::wrap(program, graph, block, node).err().map(|refusal| *refusal);
        }
        passed if passed == binding => return None,
        Binding::Whole => {}
        Binding::Window => {
            let shifted = call.operands().filter(|operand| !operand.inner.is_scalar() && !operand.starts_at_origin());
            let widened: Vec<_> = shifted.map(|operand| (operand.edge, whole(operand.outer))).collect();
            for (edge, subset) in widened {
                let memlet = &mut state_mut(program, block).flow[edge].memlet;
                let narrow = memlet.subset.replace(subset).unwrap_or_default();
                let bounds = narrow.expressions().map(|bound| print_expression(bound, Dialect::Symbolic, generation));
                note(&mut memlet.extras, notes::SUBSET, bounds.collect());
            }
        }
    }
    note(&mut state_mut(program, block).flow[node].extras, notes::BINDING, notes::binding_name(binding).into());
    None
}
