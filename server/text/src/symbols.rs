//! The symbols that text need not declare or map: those of shapes, and those that a nested graph inherits.

use std::collections::BTreeSet;

use la_arena::ArenaMap;
use sdfg_ir::*;

use crate::usage::{Usage, names_in_layouts};
use crate::value_types::value_type;

/// A nested graph's node.
#[derive(Clone, Copy)]
pub struct Call {
    pub outer: GraphId,
    pub inner: GraphId,
    pub state: BlockId,
    pub node: NodeId,
}

impl Call {
    pub fn nested(self, program: &Program) -> &Nested {
        match program[self.state].state().map(|state| &state.flow[self.node].kind) {
            Some(NodeKind::Nested(nested)) => nested,
            _ => unreachable!("a call is made from a nested graph's node"),
        }
    }

    pub fn nested_mut(self, program: &mut Program) -> &mut Nested {
        if let BlockKind::State(state) = &mut program.blocks[self.state].kind
            && let NodeKind::Nested(nested) = &mut state.flow[self.node].kind
        {
            return nested;
        }
        unreachable!("a call is made from a nested graph's node")
    }
}

/// Outer ones first.
pub fn calls(program: &Program) -> Vec<Call> {
    let (mut calls, mut pending) = (Vec::new(), vec![program.root]);
    while let Some(outer) = pending.pop() {
        for (state, State { flow, .. }) in program.states(outer) {
            for node in flow.node_indices() {
                if let NodeKind::Nested(nested) = &flow[node].kind {
                    calls.push(Call { outer, inner: nested.graph, state, node });
                    pending.push(nested.graph);
                }
            }
        }
    }
    calls
}

pub fn usages(program: &Program) -> ArenaMap<GraphId, Usage> {
    program.graphs.iter().map(|(id, graph)| (id, Usage::of(graph, &program.blocks))).collect()
}

/// Whether only a symbol from outside can give the name a value.
pub fn is_free(graph: &Graph, usage: &Usage, name: &str) -> bool {
    usage.names(name)
        && !usage.bound.contains_key(name)
        && !graph.data.contains_key(name)
        && !graph.constants.contains_key(name)
}

pub fn free_names(graph: &Graph, usage: &Usage) -> BTreeSet<Name> {
    usage.mentions.keys().chain(&usage.in_layouts).filter(|name| is_free(graph, usage, name)).cloned().collect()
}

pub fn is_shape_symbol(graph: &Graph, usage: &Usage, name: &str) -> bool {
    usage.in_layouts.contains(name) && is_free(graph, usage, name)
}

pub fn has_symbol(graph: &Graph, usage: &Usage, name: &str) -> bool {
    graph.symbols.contains_key(name) || usage.bound.contains_key(name)
}

/// The type of a symbol that takes a value and has no declaration.
pub fn undeclared_type(value: &Expr, type_of: &dyn Fn(&Name) -> Option<DType>) -> DType {
    match value_type(value, type_of) {
        dtype if value.as_name().is_some() || dtype.prim().is_some_and(|it| it.is_float() || it.is_complex()) => dtype,
        _ => Prim::Int64.into(),
    }
}

pub fn declared_type(graph: &Graph, name: &str) -> Option<DType> {
    (graph.symbols.get(name).map(|symbol| &symbol.dtype))
        .or_else(|| graph.constants.get(name).map(|constant| &constant.descriptor.dtype))
        .or_else(|| graph.find_data(name).map(|data| &data.dtype))
        .cloned()
}

pub fn type_of(graph: &Graph, usage: &Usage, name: &Name) -> Option<DType> {
    let assigned = || {
        let dtype = undeclared_type(usage.bound.get(name)?.as_ref()?, &|name| declared_type(graph, name));
        Some(dtype).filter(|dtype| !dtype.prim().is_some_and(Prim::is_integer))
    };
    declared_type(graph, name).or_else(assigned)
}

/// The declaration that an inner symbol gets from the value that it is mapped to.
pub fn mapped_symbol(outer: &Graph, usage: &Usage, value: &Expr, origin: Origin) -> Symbol {
    let assumptions = value.as_name().and_then(|name| outer.symbols.get(name)).map(|it| it.assumptions.clone());
    let dtype = undeclared_type(value, &|name| type_of(outer, usage, name));
    Symbol { origin, dtype, assumptions: assumptions.unwrap_or_default() }
}

/// Declares the symbols of the root's shapes, and those that nested graphs are given.
pub fn declare(program: &mut Program, calls: &[Call], usages: &ArenaMap<GraphId, Usage>) {
    declare_shape_symbols(program, usages);
    for &call in calls {
        declare_mapped(program, call, &usages[call.outer]);
    }
}

fn declare_shape_symbols(program: &mut Program, usages: &ArenaMap<GraphId, Usage>) {
    let (graph, usage) = (&mut program.graphs[program.root], &usages[program.root]);
    for name in free_names(graph, usage).into_iter().filter(|name| usage.in_layouts.contains(name)) {
        let symbol = Symbol { origin: graph.origin, dtype: Prim::Int64.into(), assumptions: Vec::new() };
        graph.symbols.entry(name).or_insert(symbol);
    }
}

fn declare_mapped(program: &mut Program, call: Call, outer_usage: &Usage) {
    for (name, value) in call.nested(program).symbol_mapping.clone() {
        let symbol = mapped_symbol(&program[call.outer], outer_usage, &value, program[call.inner].origin);
        let inner = &mut program.graphs[call.inner];
        if !inner.data.contains_key(&name) && !inner.constants.contains_key(&name) {
            inner.symbols.entry(name).or_insert(symbol);
        }
    }
}

fn declares_its_sizes(graph: &Graph) -> bool {
    names_in_layouts(graph).iter().all(|name| declared_type(graph, name).is_some())
}

/// Maps each free name of a nested graph to the outer symbol or constant of that name, unless it is mapped to `None`.
pub fn inherit(program: &mut Program) {
    let calls = calls(program);
    // Finding the usages takes a walk over every node.
    if calls.is_empty() && declares_its_sizes(&program[program.root]) {
        return;
    }
    let usages = usages(program);
    let mut wanted: ArenaMap<GraphId, BTreeSet<Name>> =
        program.graphs.iter().map(|(id, graph)| (id, free_names(graph, &usages[id]))).collect();
    for &call in calls.iter().rev() {
        let mapping = &call.nested(program).symbol_mapping;
        wanted[call.inner].retain(|name| !mapping.contains_key(name));
        let (outer, usage) = (&program[call.outer], &usages[call.outer]);
        let is_open = |name: &&Name| {
            !usage.bound.contains_key(*name) && !outer.data.contains_key(*name) && !outer.constants.contains_key(*name)
        };
        let passed: Vec<Name> = wanted[call.inner].iter().filter(is_open).cloned().collect();
        wanted[call.outer].extend(passed);
    }
    declare_shape_symbols(program, &usages);
    for call in calls {
        let (outer, usage) = (&program[call.outer], &usages[call.outer]);
        let constant = |name: &Name| outer.constants.get(name).filter(|_| !has_symbol(outer, usage, name));
        let is_value =
            |name: &&Name| has_symbol(outer, usage, name) || constant(name).is_some_and(|it| it.descriptor.is_scalar());
        let (known, others): (Vec<&Name>, Vec<_>) = wanted[call.inner].iter().partition(is_value);
        // No symbol can stand for an array.
        let tables: Vec<_> =
            others.into_iter().filter_map(|name| Some((name.clone(), constant(name)?.clone()))).collect();
        program.graphs[call.inner].constants.extend(tables);
        let mapping = &mut call.nested_mut(program).symbol_mapping;
        mapping.retain(|_, value| *value.kind() != ExprKind::None);
        mapping.extend(known.into_iter().map(|name| (name.clone(), Expr::name(name.clone()))));
        declare_mapped(program, call, usage);
    }
}
