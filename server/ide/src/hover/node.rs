//! The nodes of a state.

use std::collections::HashMap;

use sdfg_analysis::Paths;
use sdfg_ir::*;

use super::{Context, amounts, data, label, memlet, named};
use crate::costs::tidy;
use crate::markdown::{Card, Phrase, code, words};
use crate::phrases::resolved;
use crate::ports::{Port, ports};

pub fn describe(cx: Context, block: BlockId, id: NodeId) -> Option<Card> {
    let state = cx.program[block].state()?;
    let node = state.flow.node_weight(id)?;
    let mut card = match &node.kind {
        NodeKind::Access(access) => return self::access(cx, block, id, access),
        NodeKind::Entry(_) => return scope(cx, block, id),
        NodeKind::Exit { entry } => return scope(cx, block, (*entry)?),
        NodeKind::Tasklet(tasklet) => {
            let mut card = Card::new("Tasklet", label(&node.label));
            card.listing(highlighting(&tasklet.code.language), &tasklet.code.text);
            card
        }
        NodeKind::Nested(nested) => {
            let inner = &cx.program[nested.graph];
            let mut card = Card::new("Nested graph", label(&inner.name));
            let mapping =
                nested.symbol_mapping.iter().map(|(name, value)| match data::symbol_value(inner, name, value) {
                    value if value == *name => code(name),
                    value => code(format!("{name} = {value}")),
                });
            card.fact("Symbols", Phrase::list(mapping));
            card
        }
        NodeKind::Library(library) => {
            let mut card = Card::new("Library node", code(library.class_name()));
            operation(&mut card, library);
            card.fact("Schedule", resolved(cx.facts.schedule(block, id)));
            card.facts("Implementation", library.implementation.iter().map(code));
            card
        }
        NodeKind::Unknown(class) => Card::new("Node of an unknown type", code(class)),
    };
    connectors(&mut card, cx, state, id);
    Some(card)
}

/// A node within a sentence.
pub fn mention(node: &Node) -> Phrase {
    match &node.kind {
        NodeKind::Access(access) => code(&access.data),
        NodeKind::Tasklet(_) => named("tasklet", &node.label),
        NodeKind::Entry(_) if node.label.is_empty() => words("the entry of a scope"),
        NodeKind::Exit { .. } if node.label.is_empty() => words("the exit of a scope"),
        NodeKind::Entry(_) => words("the entry of ").code(&node.label),
        NodeKind::Exit { .. } => words("the exit of ").code(&node.label),
        NodeKind::Nested(_) => named("nested graph", &node.label),
        NodeKind::Library(library) => words("library node ").code(library.class_name()),
        NodeKind::Unknown(_) => named("node", &node.label),
    }
}

fn access(cx: Context, block: BlockId, id: NodeId, access: &Access) -> Option<Card> {
    let state = cx.program[block].state()?;
    let mut card = data::descriptor(cx, &access.data)?;
    if cx.graph().find_data(&access.data)?.is_view() {
        card.facts("Looks at", viewed(cx.facts.paths(block), state, id).map(code));
    }
    let moves = |edges: Vec<EdgeId>| edges.iter().any(|&edge| state.flow[edge].memlet.data.is_some());
    let usage = match (moves(state.in_edges(id)), moves(state.out_edges(id))) {
        (true, true) => "written, then read",
        (true, false) => "written",
        (false, true) => "read",
        (false, false) => "neither read nor written",
    };
    card.fact("At this node", words(usage).words(if access.set_zero { "; starts as zeros" } else { "" }));
    Some(card)
}

/// The memlet of a view's edge may name either end.
fn viewed(paths: &Paths, state: &State, view: NodeId) -> Option<String> {
    let data = &state.flow[paths.viewed(state, view)?].access()?.data;
    let memlet = &state.flow[paths.view_edge(state, view)?].memlet;
    let subset = if memlet.data.as_ref() == Some(data) { &memlet.subset } else { &memlet.other_subset };
    Some(memlet::indexed(data, subset.as_ref()))
}

fn scope(cx: Context, block: BlockId, entry: NodeId) -> Option<Card> {
    let state = cx.program[block].state()?;
    let node = state.flow.node_weight(entry)?;
    let scope = node.scope()?;
    let (kind, repeats) = match scope.kind {
        ScopeKind::Map => ("Map", "Iterations"),
        ScopeKind::Pipeline { .. } => ("Pipeline", "Iterations"),
        ScopeKind::Consume { .. } => ("Consume scope", "Processing elements"),
    };
    let mut card = Card::new(kind, label(&node.label));
    let ranges =
        scope.parameters.iter().zip(&scope.ranges.0).map(|(name, range)| {
            code(format!("{name} {} {range}", if range.start == range.last { "=" } else { "in" }))
        });
    card.fact("Ranges", Phrase::list(ranges));
    let [inputs, _] = joined(state, entry);
    let bounds = node.inputs.keys().filter(|name| !name.starts_with("IN_")).filter_map(|name| {
        let subject = memlet::subject(inputs.get(&Some(name.as_str()))?.first()?)?;
        Some(code(format!("{name} = {subject}")))
    });
    card.fact("Where", Phrase::list(bounds));
    card.facts(repeats, amounts::extents(&scope.ranges).map(|extents| amounts::product(&extents)));
    card.fact("Schedule", resolved(cx.facts.schedule(block, entry)));
    card.fact("Unrolled", if scope.unroll { "yes" } else { "" });
    match &scope.kind {
        ScopeKind::Map => {}
        ScopeKind::Pipeline { init_size, drain_size, .. } => {
            card.fact("Iterations to fill and to drain", Phrase::list([init_size, drain_size].map(tidy).map(code)));
        }
        ScopeKind::Consume { condition, .. } => {
            card.fact("Until", condition.as_ref().map_or(words("the stream is empty"), code));
        }
    }
    card.facts("Inside", cx.facts.scopes(block).parent(entry).map(|outer| scope_name(&state.flow[outer])));
    Some(card)
}

fn scope_name(entry: &Node) -> Phrase {
    match entry.scope().filter(|_| entry.label.is_empty()) {
        Some(scope) => words("the scope of ").then(Phrase::list(scope.parameters.iter().map(code))),
        None => code(&entry.label),
    }
}

fn highlighting(language: &Language) -> &'static str {
    match language {
        Language::Python => "python",
        Language::Cpp => "cpp",
        Language::OpenCl => "c",
        Language::SystemVerilog => "systemverilog",
        Language::Mlir => "mlir",
        Language::Unknown(_) => "text",
    }
}

fn operation(card: &mut Card, library: &Library) {
    let computes = match &library.operation {
        Operation::MatMul(product) | Operation::Gemm(product) => matrix_product(product, ["_a", "_b", "_c"]),
        Operation::BatchedMatMul(product) => {
            matrix_product(product, ["_a", "_b", "_c"]).words(", for each matrix of a batch")
        }
        Operation::Gemv(product) => matrix_product(product, ["_A", "_x", "_y"]),
        Operation::Dot => words("the dot product of two vectors"),
        Operation::Reduce { wcr, axes, identity } => {
            let axes = axes.as_ref().map_or(words("all axes"), |axes| words("axes ").code(format!("{axes:?}")));
            let start = identity.as_ref().map_or(words("what the output holds"), code);
            code(wcr).words(" over ").then(axes).words(", starting from ").then(start)
        }
        Operation::Transpose => words("the transpose of a matrix"),
        Operation::TensorTranspose { axes, alpha, beta } => {
            code(scaled_sum(alpha, &format!("transpose(input, {axes:?})"), beta, "output"))
        }
        Operation::Cholesky { lower: true } => words("the lower Cholesky factor"),
        Operation::Cholesky { lower: false } => words("the upper Cholesky factor"),
        Operation::Solve => code("_bout").words(" such that ").code("_ain @ _bout = _bin"),
        Operation::Other => return card.fact("Class", code(&library.class)),
    };
    card.fact("Computes", computes);
}

/// In the names of its connectors, as any others could be those of the user's data.
fn matrix_product(product: &Product, [left, right, output]: [&str; 3]) -> Phrase {
    let [a, b] = [product.transpose_a, product.transpose_b].map(|transposed| if transposed { ".T" } else { "" });
    code(scaled_sum(&product.alpha, &format!("{left}{a} @ {right}{b}"), &product.beta, output))
}

/// `alpha * value + beta * output`, without a factor of 1 or a term of 0.
fn scaled_sum(alpha: &Expr, value: &str, beta: &Expr, output: &str) -> String {
    let is = |expr, number| poly::Poly::of_names(expr).is_some_and(|poly| poly.is(number));
    let scaled = |factor, term: &str| match is(factor, 1) {
        true => term.to_owned(),
        false => Expr::binary(BinaryOp::Mul, Expr::clone(factor), Expr::name(term)).to_string(),
    };
    if is(beta, 0) { scaled(alpha, value) } else { format!("{} + {}", scaled(alpha, value), scaled(beta, output)) }
}

/// Memlets by the node's connector. Some library nodes have theirs on none.
pub type Joined<'a> = HashMap<Option<&'a str>, Vec<&'a Memlet>>;

/// What enters a node, and what leaves it.
pub fn joined(state: &State, node: NodeId) -> [Joined<'_>; 2] {
    let [mut inputs, mut outputs] = [Joined::new(), Joined::new()];
    for Port { connector, memlet, is_input, .. } in ports(state, node) {
        let side = if is_input { &mut inputs } else { &mut outputs };
        side.entry(connector.map(Name::as_str)).or_default().push(memlet);
    }
    [inputs, outputs]
}

fn connectors(card: &mut Card, cx: Context, state: &State, id: NodeId) {
    let node = &state.flow[id];
    let sides = [("Input", " from ", &node.inputs), ("Output", " to ", &node.outputs)];
    for ((side, direction, connectors), joined) in sides.into_iter().zip(joined(state, id)) {
        let memlets = |connector| joined.get(&connector).into_iter().flatten().copied();
        let subjects = |connector| memlets(connector).flat_map(memlet::subject).map(code);
        let lines = connectors.iter().map(|(name, declared)| {
            let head = code(typed(cx, node, name, declared.as_ref(), memlets(Some(name)).next()));
            let mut subjects = subjects(Some(name)).peekable();
            if subjects.peek().is_none() { head } else { head.words(direction).then(Phrase::list(subjects)) }
        });
        card.facts(side, lines.chain(subjects(None)));
    }
}

/// A connector that declares no type has that of its data, with the extents of a subset of several elements.
fn typed(cx: Context, node: &Node, name: &Name, declared: Option<&DType>, memlet: Option<&Memlet>) -> String {
    if let NodeKind::Nested(nested) = &node.kind
        && let Some(inner) = cx.program[nested.graph].data.get(name)
    {
        return data::declaration(name, inner);
    }
    if let Some(dtype) = declared.filter(|dtype| **dtype != DType::Void) {
        return format!("{name}: {dtype}");
    }
    let inferred = memlet.and_then(|memlet| {
        let dtype = &cx.graph().find_data(memlet.data.as_ref()?)?.dtype;
        let mut extents = amounts::extents(memlet.subset.as_ref()?)?;
        extents.retain(|extent| !extent.is(1));
        Some(if extents.is_empty() {
            format!("{name}: {dtype}")
        } else {
            format!("{name}: {dtype}[{}]", listed(extents))
        })
    });
    inferred.unwrap_or_else(|| name.to_string())
}
