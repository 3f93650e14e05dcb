//! A nested graph against the node that holds it.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_analysis::names;
use sdfg_ir::{
    Binding, Diagnostic, EdgeId, Generation, Graph, Location, Name, Nested, Node, NodeId, NodeKind, Part, rule,
};

use crate::assignments::assigned_names;
use crate::context::{InGraph, InState};
use crate::family::Family;
use crate::side::Side;
use crate::suggest::Suggester;
use crate::wording::{describe, named};

pub(crate) static FAMILY: Family =
    Family { title: "Nested graphs", rules: &[&NESTED_CONNECTOR, &NESTED_TYPE, &UNMAPPED_SYMBOL], check };

rule! {
    /// The connectors of a nested graph do not match its arguments.
    ///
    /// Each connector names inner data that is not transient, and all such data has a connector. Data that the graph
    /// writes needs an output. A name that is both an input and an output is joined to the same outer data twice.
    NESTED_CONNECTOR = "nested-connector", Error
}

rule! {
    /// A nested graph declares an array with another element type than the outer data has.
    ///
    /// The memory is passed as it is, so its values would be reinterpreted and not converted.
    NESTED_TYPE = "nested-type", Error
}

rule! {
    /// A nested graph has a symbol that its node gives no value.
    ///
    /// It does not see the outer graph's symbols, even those of the same name: each needs an entry in `symbol_mapping`.
    /// DaCe 1 asks that of every symbol that the graph declares and never assigns, and 2.0 of those that it uses.
    /// In JSON for DaCe 2.0.0b2, the graph must also declare each mapped symbol that it uses.
    UNMAPPED_SYMBOL = "unmapped-symbol", Error
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    let mut suggester = Suggester::default();
    for state in &at.states {
        for (id, node) in state.nodes() {
            if let NodeKind::Nested(nested) = &node.kind {
                let inner = &at.program[nested.graph];
                edges(state, id, inner, found);
                if !inner.lost_declarations {
                    connectors(node, inner, &mut suggester, found);
                    symbols(at, node, nested, found);
                }
            }
        }
    }
    if let Some((node, _)) = at.caller().filter(|_| !at.graph.lost_declarations) {
        writes_to_inputs(at, node, found);
    }
}

fn connector_location(node: &Node, name: &Name) -> Location {
    let side = if node.inputs.contains_key(name) { Side::Input } else { Side::Output };
    side.on_node(node, name)
}

fn connectors(node: &Node, inner: &Graph, suggester: &mut Suggester, found: &mut Vec<Diagnostic>) {
    let is_connector = |name: &Name| node.inputs.contains_key(name) || node.outputs.contains_key(name);
    let unconnected: Vec<_> = inner.data.iter().filter(|(name, data)| !data.transient && !is_connector(name)).collect();
    let mut unknown = 0;
    for name in node.inputs.keys().chain(node.outputs.keys().filter(|&name| !node.inputs.contains_key(name))) {
        let report = |message| Diagnostic::new(&NESTED_CONNECTOR, connector_location(node, name), message);
        match (inner.find_data(name), inner.symbols.get(name)) {
            (Some(data), _) if data.transient => found.push(
                report(format!("`{name}` is a connector, but is transient in {}", named("graph", &inner.name)))
                    .label(data.origin.part(Part::Property("transient".into())), "declared here"),
            ),
            (Some(_), _) => {}
            (None, Some(symbol)) => found.push(
                report(format!("`{name}` is a connector, but is a symbol in {}", named("graph", &inner.name)))
                    .label(symbol.origin, "declared here")
                    .help("pass it through `symbol_mapping`"),
            ),
            (None, None) => {
                unknown += 1;
                let diagnostic =
                    report(format!("{} has no data for the connector `{name}`", named("graph", &inner.name)));
                let candidates = unconnected.iter().map(|(name, _)| name.as_str());
                found.push(suggester.help(diagnostic, name, candidates, "declare it among the inner graph's data"));
            }
        }
    }
    // An unknown connector was probably meant for the argument that has none.
    if unconnected.len() > unknown {
        for (name, data) in unconnected {
            let message = format!("`{name}` is not transient, but {} has no connector for it", describe(node));
            let diagnostic = Diagnostic::new(&NESTED_CONNECTOR, data.origin, message).label(node.origin, "the node");
            found.push(diagnostic.help("add the connector, or make the data transient"));
        }
    }
}

fn edges(state: &InState, id: NodeId, inner: &Graph, found: &mut Vec<Diagnostic>) {
    let flow = &state.state.flow;
    let mut read: FxHashMap<&Name, EdgeId> = FxHashMap::default();
    for (edge, connector, side) in state.connected(id) {
        let Some((outer_name, outer)) = state.data_on(edge) else { continue };
        let Some(data) = inner.data.get(connector) else { continue };
        let location = flow[edge].origin.part(Part::Data);
        if side == Side::Input {
            read.insert(connector, edge);
        } else if let Some(&input) = read.get(connector) {
            let source = underlying(state, state.paths.ends(state.state, input).0);
            let destination = underlying(state, state.paths.ends(state.state, edge).1);
            if let Some((source, destination)) = source.zip(destination).filter(|(a, b)| a != b && state.is_whole()) {
                let message = format!("the connector `{connector}` reads `{source}`, but writes `{destination}`");
                let diagnostic = Diagnostic::new(&NESTED_CONNECTOR, location, message);
                found.push(
                    diagnostic.label(flow[input].origin.part(Part::Data), "read here").help("use two connectors"),
                );
            }
            continue;
        }
        if let (Some(inside), Some(outside)) = (data.dtype.prim(), outer.dtype.prim())
            && inside != outside
            && !(side == Side::Input && data.is_scalar())
            && !(inside.is_integer() && outside.is_integer() && inside.bytes() == outside.bytes())
        {
            let message = format!("`{outer_name}` holds `{outside}`, but the nested graph takes it as `{inside}`");
            found.push(
                Diagnostic::new(&NESTED_TYPE, location, message)
                    .label(data.origin.part(Part::DType), "the inner declaration")
                    .label(outer.origin.part(Part::DType), "the outer one"),
            );
        }
    }
}

/// The data of an access node, unless it is a view, which may alias any other.
fn underlying<'a>(state: &InState<'a>, node: NodeId) -> Option<&'a Name> {
    state.data_at(node).filter(|(_, data)| !data.is_view()).map(|(name, _)| name)
}

fn symbols(at: &InGraph, node: &Node, nested: &Nested, found: &mut Vec<Diagnostic>) {
    let inner = &at.program[nested.graph];
    let mut needed: BTreeSet<Name> = at.facts.free_symbols(nested.graph).iter().cloned().collect();
    if at.program.generation == Generation::One {
        let assigned = assigned_names(at.program, nested.graph);
        let is_open = |name: &&Name| !assigned.contains(*name) && !inner.constants.contains_key(*name);
        needed.extend(inner.symbols.keys().filter(is_open).cloned());
    } else if nested.binding == Binding::Whole {
        for extent in
            inner.data.values().filter(|data| !data.transient).flat_map(|data| data.shape.iter().chain(&data.strides))
        {
            names::in_expr(extent, &mut |_, name, _| _ = needed.insert(name.clone()));
        }
    }
    for name in &needed {
        let is_given = nested.symbol_mapping.contains_key(name) || node.inputs.contains_key(name);
        if let Some(symbol) = inner.symbols.get(name).filter(|_| !is_given && !name.starts_with("__dace")) {
            let message = format!("{} gets no value for its symbol `{name}`", describe(node));
            let location = node.origin.part(Part::Property("symbol_mapping".into()));
            let diagnostic = Diagnostic::new(&UNMAPPED_SYMBOL, location, message).label(symbol.origin, "declared here");
            found.push(diagnostic.help(format!("add `{name}` to `symbol_mapping`")));
        } else if at.graph.is_in_release_form
            && nested.symbol_mapping.contains_key(name)
            && !(inner.symbols.contains_key(name)
                || inner.constants.contains_key(name)
                || inner.data.contains_key(name))
        {
            let message = format!("`{name}` gets a value, but {} does not declare it", named("graph", &inner.name));
            let diagnostic =
                Diagnostic::new(&UNMAPPED_SYMBOL, node.origin.part(Part::SymbolMapping(name.clone())), message);
            found.push(diagnostic.help("declare it among the inner graph's symbols"));
        }
    }
}

fn writes_to_inputs(at: &InGraph, caller: &Node, found: &mut Vec<Diagnostic>) {
    let mut reported = FxHashSet::default();
    for state in at.states.iter().filter(|state| state.is_whole()) {
        for (edge, _) in state.edges().filter(|(_, edge)| edge.memlet.data.is_some()) {
            let node = state.state.destination(edge);
            let Some((name, _)) = state.data_at(node).filter(|(_, data)| !data.transient) else { continue };
            let root = Name::from(name.split('.').next().unwrap_or_default());
            if caller.inputs.contains_key(&root) && !caller.outputs.contains_key(&root) && reported.insert(name) {
                let message = format!("`{name}` is written, but is only an input of {}", describe(caller));
                found.push(
                    Diagnostic::new(&NESTED_CONNECTOR, state.node(node).origin, message)
                        .label(connector_location(caller, &root), "the input")
                        .help("add an output of the same name"),
                );
            }
        }
    }
}
