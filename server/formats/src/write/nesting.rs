//! Gives a nested graph its symbols and its data in the way that a release wants.

use std::borrow::Cow;

use sdfg_ir::{Binding, Diagnostic, Expr, Extras, Generation, Name, NameMap, NodeKind, Prim, Program, Symbol};

use super::edit::{index_symbol, state_mut, whole};
use super::floats::Floats;
use super::wrapper;
use crate::Json;
use crate::catalog::notes;
use crate::operands::{Call, Operand, Site};
use crate::python::{Dialect, print_expression};

/// Returns the refusal, if there is one.
pub fn adapt(program: &mut Cow<Program>, site: Site, generation: Generation, passed: Binding) -> Option<Diagnostic> {
    if passed == Binding::Whole {
        declare_mapped(program, site);
        map_sizes(program, site);
    }
    bind(program, site, generation, passed)
}

/// 2.0 wants each mapped symbol declared in the inner graph.
fn declare_mapped(program: &mut Cow<Program>, site: Site) {
    let Some(call) = Call::at(program, site) else { return };
    let index = index_symbol(&call.state.flow[site.node]);
    let floats = Floats::of_graph(call.outer, index.origin);
    let symbol = |value: &Expr| match value.as_name().and_then(|name| call.outer.symbols.get(name)) {
        Some(outer) => outer.clone(),
        None if floats.holds(value) => Symbol { dtype: Prim::Float64.into(), ..index.clone() },
        None => index.clone(),
    };
    let missing = call.nested.symbol_mapping.iter().filter(|(name, _)| !call.inner.declares(name));
    let (inner, missing) = (call.nested.graph, Vec::from_iter(missing.map(|(name, it)| (name.clone(), symbol(it)))));
    if !missing.is_empty() {
        program.to_mut().graphs[inner].symbols.extend(missing);
    }
}

/// 2.0 wants a mapped symbol for each name in a connector's descriptor, even for a constant.
fn map_sizes(program: &mut Cow<Program>, site: Site) {
    let Some(call) = Call::at(program, site) else { return };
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
    let (inner, undeclared) = (call.nested.graph, index_symbol(&call.state.flow[site.node]));
    let symbol =
        |name: &Name| call.inner.symbols.get(name).or(call.outer.symbols.get(name)).unwrap_or(&undeclared).clone();
    let symbols = Vec::from_iter(unmapped.keys().map(symbol));
    for ((name, value), symbol) in unmapped.into_iter().zip(symbols) {
        program.to_mut().graphs[inner].symbols.insert(name.clone(), symbol);
        if let NodeKind::Nested(nested) = &mut state_mut(program, site.block).flow[site.node].kind {
            nested.symbol_mapping.insert(name, value);
        }
    }
}

/// 1.0.2 passes windows to a nested graph, and 2.0 whole arrays.
fn bind(program: &mut Cow<Program>, site: Site, generation: Generation, passed: Binding) -> Option<Diagnostic> {
    let call = Call::at(program, site)?;
    let binding = call.nested.binding;
    let note = |extras: &mut Extras, key: &str, value: Json| extras.push((key.into(), value.to_string().into()));
    match passed {
        Binding::Whole if call.operands().any(|operand| call.needs_view(&operand)) => {
            return wrapper::wrap(program, site).err().map(|refusal| *refusal);
        }
        passed if passed == binding => return None,
        Binding::Whole => {}
        Binding::Window => {
            let shifted = call.operands().filter(|operand| !operand.inner.is_scalar() && !operand.starts_at_origin());
            let widened: Vec<_> = shifted.map(|operand| (operand.edge, whole(operand.outer))).collect();
            for (edge, subset) in widened {
                let memlet = &mut state_mut(program, site.block).flow[edge].memlet;
                let narrow = memlet.subset.replace(subset).unwrap_or_default();
                let bounds = narrow.expressions().map(|bound| print_expression(bound, Dialect::Symbolic, generation));
                note(&mut memlet.extras, notes::SUBSET, bounds.collect());
            }
        }
    }
    note(
        &mut state_mut(program, site.block).flow[site.node].extras,
        notes::BINDING,
        notes::binding_name(binding).into(),
    );
    None
}
