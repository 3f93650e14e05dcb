//! Until 2019 a nested graph had no `symbol_mapping`, and saw every symbol around it.

use rustc_hash::FxHashSet;
use sdfg_ir::{Expr, GraphId, NameMap, NodeKind, Prim, Program, Scopes, Symbol};

/// Maps to each of the `heirs` the symbols around it that it has no data for.
pub fn inherit_symbols(program: &mut Program, heirs: &FxHashSet<GraphId>) {
    if heirs.is_empty() {
        return;
    }
    // Outer graphs come first, and so pass on what they inherit.
    for outer in program.graphs.iter().map(|(id, _)| id).collect::<Vec<_>>() {
        let (origin, dtype) = (program[outer].origin, Prim::Int32.into());
        let index = Symbol { origin, dtype, assumptions: Vec::new() };
        let assigned = program.regions(outer).flat_map(|region| &region.transitions).flat_map(|it| &it.assignments);
        let mut symbols: NameMap<Symbol> = assigned.map(|(name, _)| (name.clone(), index.clone())).collect();
        symbols.extend(program[outer].symbols.clone());
        for block in program.blocks_within(&program[outer].body) {
            let Some(state) = program.blocks[block].state_mut() else { continue };
            let scopes = Scopes::of(state);
            for node in state.flow.node_indices().collect::<Vec<_>>() {
                let around = scopes.outward(scopes.parent(node)).filter_map(|entry| state.flow[entry].scope());
                let parameters: Vec<_> = around.flat_map(|scope| scope.parameters.clone()).collect();
                let NodeKind::Nested(nested) = &mut state.flow[node].kind else { continue };
                let Some(inner) = heirs.contains(&nested.graph).then(|| &mut program.graphs[nested.graph]) else {
                    continue;
                };
                for (name, symbol) in parameters.iter().map(|name| (name, &index)).chain(&symbols) {
                    if !inner.data.contains_key(name) {
                        inner.symbols.entry(name.clone()).or_insert(Symbol { origin: inner.origin, ..symbol.clone() });
                        nested.symbol_mapping.insert(name.clone(), Expr::name(name.clone()));
                    }
                }
            }
        }
    }
}
