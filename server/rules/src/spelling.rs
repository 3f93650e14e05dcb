//! Names that cannot be used.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::{BlockKind, Diagnostic, Generation, Location, Node, NodeKind, Origin, Part, rule};

use crate::context::InGraph;
use crate::family::Family;
use crate::side::Side;
use crate::wording::named;

pub(crate) static FAMILY: Family = Family { title: "Names", rules: &[&INVALID_NAME, &DUPLICATE_NAME], check };

rule! {
    /// A name is no identifier.
    ///
    /// The names of graphs, states, data, symbols, tasklets, maps and connectors match `[A-Za-z_][A-Za-z0-9_]*` and are
    /// not `True`, `False` or `None`. Dots join the name of a structure to that of its member.
    INVALID_NAME = "invalid-name", Error
}

rule! {
    /// One name stands for two things.
    ///
    /// Data and symbols share their names. The blocks of one region need different labels, and the parameters of one map
    /// different names. Since DaCe 2.0, a tasklet's connector cannot have the name of data, a symbol or a constant, and
    /// a transition cannot assign to data.
    DUPLICATE_NAME = "duplicate-name", Error
}

fn is_valid(name: &str) -> bool {
    let is_word = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    name.split('.').all(is_word) && !matches!(name, "True" | "False" | "None")
}

fn require_valid(name: &str, what: &str, location: impl Into<Location>, found: &mut Vec<Diagnostic>) {
    if !is_valid(name) {
        let diagnostic = Diagnostic::new(&INVALID_NAME, location, format!("`{name}` is not a valid name for {what}"));
        found.push(diagnostic.help("use letters, digits and `_`, and start with no digit"));
    }
}

/// A file may leave a label out.
fn require_label(label: &str, what: &str, origin: Origin, found: &mut Vec<Diagnostic>) {
    if !label.is_empty() {
        require_valid(label, what, origin, found);
    }
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    let graph = at.graph;
    match at.caller() {
        // Text names neither the node nor the graph of control flow within a map.
        Some((node, _)) if node.label.is_empty() => require_label(&graph.name, "a graph", graph.origin, found),
        _ => require_valid(&graph.name, "a graph", graph.origin, found),
    }
    for (name, data) in &graph.data {
        require_valid(name, "data", data.origin, found);
        if let Some(symbol) = graph.symbols.get(name) {
            let diagnostic =
                Diagnostic::new(&DUPLICATE_NAME, data.origin, format!("`{name}` is both data and a symbol"));
            found.push(diagnostic.label(symbol.origin, "declared as a symbol here"));
        }
    }
    for region in at.program.regions(at.id) {
        let mut labels = FxHashMap::default();
        for block in region.blocks.iter().map(|&block| &at.program[block]) {
            if matches!(block.kind, BlockKind::State(_)) {
                require_label(&block.label, "a state", block.origin, found);
            }
            if let Some(earlier) = labels.insert(&block.label, block.origin).filter(|_| is_valid(&block.label)) {
                let message = format!("two blocks of one region are labelled `{}`", block.label);
                found.push(Diagnostic::new(&DUPLICATE_NAME, block.origin, message).label(earlier, "the other one"));
            }
        }
        for transition in &region.transitions {
            for (name, _) in &transition.assignments {
                let location = transition.origin.part(Part::Assignment(name.clone()));
                if let Some(data) = graph.data.get(name).filter(|_| at.program.generation == Generation::Two) {
                    let message = format!("a transition assigns to `{name}`, which is data and no symbol");
                    let diagnostic = Diagnostic::new(&DUPLICATE_NAME, location, message);
                    found.push(diagnostic.label(data.origin, "declared here").help("write it with a tasklet"));
                } else {
                    require_valid(name, "a symbol", location, found);
                }
            }
        }
    }
    at.states.iter().flat_map(|state| state.nodes()).for_each(|(_, node)| check_node(at, node, found));
}

fn check_node(at: &InGraph, node: &Node, found: &mut Vec<Diagnostic>) {
    let what = match &node.kind {
        NodeKind::Tasklet(_) => "a tasklet",
        NodeKind::Nested(_) => "a nested graph",
        NodeKind::Entry(scope) => {
            let mut seen = FxHashSet::default();
            for parameter in &scope.parameters {
                let location = node.origin.part(Part::Property("params".into()));
                if seen.insert(parameter) {
                    require_valid(parameter, "a parameter", location, found);
                } else {
                    let message = format!("{} has two parameters named `{parameter}`", named("scope", &node.label));
                    found.push(Diagnostic::new(&DUPLICATE_NAME, location, message).help("rename one of them"));
                }
            }
            return require_label(&node.label, "a scope", node.origin, found);
        }
        _ => return,
    };
    require_label(&node.label, what, node.origin, found);
    if matches!(node.kind, NodeKind::Nested(_)) {
        // Its connectors are the names of the inner data, which are checked there.
        return;
    }
    for (side, name) in Side::BOTH.into_iter().flat_map(|side| side.connectors(node).keys().map(move |it| (side, it))) {
        let location = side.on_node(node, name);
        let data = || at.graph.data.get(name).map(|data| ("data", data.origin));
        let symbol = || at.graph.symbols.get(name).map(|symbol| ("a symbol", symbol.origin));
        let constant = || at.graph.constants.get(name).map(|constant| ("a constant", constant.descriptor.origin));
        match data().or_else(symbol).or_else(constant).filter(|_| at.program.generation == Generation::Two) {
            Some((other, origin)) => {
                let diagnostic =
                    Diagnostic::new(&DUPLICATE_NAME, location, format!("`{name}` is both a connector and {other}"));
                found.push(diagnostic.label(origin, "declared here").help("rename the connector"));
            }
            None => require_valid(name, "a connector", location, found),
        }
    }
}
