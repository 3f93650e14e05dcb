//! Rebuilds what a release holds in another way than the program does.

use std::borrow::Cow;

use sdfg_ir::{
    Access, Binding, Block, BlockId, BlockKind, Diagnostic, Edge, EdgeId, Expr, Generation, GraphId, Memlet, Name,
    NameMap, Node, NodeId, NodeKind, Origin, Program, Region, State, Transition,
};

use super::wrapper;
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
        keep_starts(&mut program, original, graph);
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

/// 2.0 wants an access node between two nodes of code.
fn joins_code(state: &State, edge: EdgeId) -> bool {
    let is_code = |node: NodeId| {
        matches!(state.flow[node].kind, NodeKind::Tasklet(_) | NodeKind::Nested(_) | NodeKind::Library(_))
    };
    state.flow[edge].memlet.data.is_some() && is_code(state.source(edge)) && is_code(state.destination(edge))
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

/// DaCe starts at a region's only block without a predecessor, even if that is one that nothing can reach.
fn keep_starts(program: &mut Cow<Program>, original: &Program, graph: GraphId) {
    let mut add_start = |region: &Region, origin: Origin, region_mut: &dyn Fn(&mut Program) -> Option<&mut Region>| {
        let reached: rustc_hash::FxHashSet<_> = region.transitions.iter().map(|it| it.destination).collect();
        let sources = region.blocks.iter().filter(|block| !reached.contains(block)).count();
        let Some(start) = region.start.filter(|start| sources == 1 && reached.contains(start)) else { return };
        let kind = BlockKind::State(State::default());
        let first = program.to_mut().blocks.alloc(Block { origin, label: Name::default(), kind, extras: Vec::new() });
        let Some(region) = region_mut(program.to_mut()) else { return };
        let (assignments, extras) = (Vec::new(), Vec::new());
        region.transitions.push(Transition {
            origin,
            source: first,
            destination: start,
            condition: None,
            assignments,
            extras,
        });
        region.blocks.push(first);
        region.start = Some(first);
    };
    add_start(&original[graph].body, original[graph].origin, &|program| Some(&mut program.graphs[graph].body));
    for block in original.blocks_within(&original[graph].body) {
        for (position, region) in original[block].regions().into_iter().enumerate() {
            add_start(region, original[block].origin, &|program| match &mut program.blocks[block].kind {
                BlockKind::Loop(repeated) => Some(&mut repeated.body),
                BlockKind::Conditional(branches) => Some(&mut branches[position].body),
                BlockKind::Region(_, region) => Some(region),
                _ => None,
            });
        }
    }
}
