//! Conversions that the graph does not spell out, and that lose values.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_analysis::{Types, Typing, names};
use sdfg_ir::{
    BinaryOp, Callee, Diagnostic, Expr, ExprKind, Function, Kind, Name, Node, NodeId, NodeKind, Part, Prim,
    StatementKind, Tasklet, arith, rule,
};

use crate::context::{InGraph, InState};
use crate::registry::Family;

pub(crate) static FAMILY: Family = Family { title: "Types", rules: &[&LOSSY_STORE, &LOSSY_PROMOTION], check };

rule! {
    /// A value is stored in a type that cannot hold it, and nothing says that this is meant.
    ///
    /// It covers a tasklet's outputs and a transition's assignments, where the wider type comes from data: a literal
    /// alone gives no warning, nor does an integer symbol. A cast, such as `dace.float32(x)`, says that the loss is meant.
    LOSSY_STORE = "lossy-store", Warning
}

rule! {
    /// Two operands meet in a type that cannot hold one of them.
    ///
    /// A signed integer that is compared with or divided by an unsigned one becomes unsigned, and a wide integer with a
    /// 16-bit float becomes that float. A symbol that is assigned but not declared gets its type from DaCe's
    /// [promotion](types.md), in which `bool` with `int32` gives `bool`. Cast an operand, or declare the symbol.
    LOSSY_PROMOTION = "lossy-promotion", Warning
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    for state in &at.states {
        for (id, node) in state.nodes() {
            if let NodeKind::Tasklet(tasklet) = &node.kind {
                check_tasklet(state, id, node, tasklet, found);
            }
        }
    }
    let types = Types::of_graph(at.graph);
    // Symbols are `int32` unless someone says otherwise, and are routinely set from wider integers.
    let trust = |_: &Name| Trust::Kind;
    for transition in at.program.regions(at.id).flat_map(|region| &region.transitions) {
        for (name, value) in &transition.assignments {
            let location = transition.origin.part(Part::Assignment(name.clone()));
            if let Some(symbol) = at.graph.symbols.get(name) {
                if let Some(target) = symbol.dtype.prim()
                    && let Some((source, lost)) = stored_loss(&types, &trust, value, target)
                {
                    let message = format!("storing `{source}` in `{name}`, which is `{target}`, {lost}");
                    found.push(Diagnostic::new(&LOSSY_STORE, location, message).label(symbol.origin, "declared here"));
                }
            } else if let Some(target) = types.of_expr(value, Typing::Promoted(at.program.generation))
                && let Some((source, lost)) = stored_loss(&types, &trust, value, target)
            {
                let message = format!("DaCe's promotion makes `{name}` a `{target}`; for a `{source}` that {lost}");
                found.push(Diagnostic::new(&LOSSY_PROMOTION, location, message).help("declare the symbol's type"));
            }
        }
    }
}

fn check_tasklet(state: &InState, id: NodeId, node: &Node, tasklet: &Tasklet, found: &mut Vec<Diagnostic>) {
    let types = Types::of_node(state.graph, state.state, id);
    let place = |expr: &Expr| node.origin.part(Part::Code(Some(expr.range())));
    let (mut inputs, mut outputs) = (FxHashMap::default(), FxHashMap::default());
    for (edge, connector, is_input) in state.connected(id) {
        let side = if is_input { &mut inputs } else { &mut outputs };
        side.extend(state.data_on(edge).map(|data| (connector, data)));
    }
    // Frontends keep literals and counters in transient scalars of the widest type.
    let trust = |name: &Name| match inputs.get(name) {
        Some((_, data)) if !(data.transient && data.is_scalar()) => Trust::Width,
        _ if inputs.contains_key(name) || state.graph.symbols.contains_key(name) => Trust::Kind,
        _ => Trust::Nothing,
    };
    let mut reported = FxHashSet::default();
    names::for_each_statement(&tasklet.code, |statement| {
        let StatementKind::Assign { targets, value } = &statement.kind else { return };
        for target in targets {
            let connector = match target.kind() {
                ExprKind::Subscript(base, _) => base.as_name(),
                _ => target.as_name(),
            };
            if let Some(&(name, data)) = connector.and_then(|connector| outputs.get(connector))
                && let Some(stored) = data.dtype.prim()
                && let Some((source, lost)) = stored_loss(&types, &trust, value, stored)
                && reported.insert(name)
            {
                let message = format!("storing `{source}` in `{name}`, which holds `{stored}`, {lost}");
                found.push(
                    Diagnostic::new(&LOSSY_STORE, place(value), message)
                        .label(data.origin.part(Part::DType), "declared here")
                        .help(format!("if that is meant, write `dace.{stored}(...)`")),
                );
            }
        }
    });
    let mut promotion = None;
    names::for_each_expr(&tasklet.code, |expr| {
        types.observe(expr, Typing::Evaluated, &mut |operation, left, right| {
            if let Some(message) = promotion_loss(node, operation, left, right) {
                promotion.get_or_insert(Diagnostic::new(&LOSSY_PROMOTION, place(operation), message));
            }
        });
    });
    found.extend(promotion.map(|diagnostic| diagnostic.help("cast an operand to the type that is meant")));
}

/// How much an operand's type says about its values.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Trust {
    Nothing,
    /// Whether they are whole, real or complex.
    Kind,
    Width,
}

/// What a conversion does to some values, and what must be known of them to say so.
fn loss(source: Prim, target: Prim) -> Option<(&'static str, Trust)> {
    let is_narrower = target.real().bytes() < source.real().bytes();
    match (source.kind(), target.kind()) {
        (Kind::Bool, _) => None,
        (_, Kind::Bool) => Some(("keeps only whether it is zero", Trust::Kind)),
        (Kind::Complex, kind) if kind != Kind::Complex => Some(("drops the imaginary part", Trust::Kind)),
        (Kind::Float, Kind::Signed | Kind::Unsigned) => Some(("drops the fraction", Trust::Kind)),
        (Kind::Float | Kind::Complex, _) => is_narrower.then_some(("loses precision", Trust::Width)),
        (_, Kind::Float | Kind::Complex) => None,
        _ => is_narrower.then_some(("drops the high bits", Trust::Width)),
    }
}

/// The type of a value and what storing it loses, if an operand that it is computed from loses the same.
fn stored_loss(
    types: &Types,
    trust: &dyn Fn(&Name) -> Trust,
    value: &Expr,
    target: Prim,
) -> Option<(Prim, &'static str)> {
    let source = types.of_expr(value, Typing::Evaluated)?;
    let (lost, needed) = loss(source, target)?;
    let is_wide = |name: &Name| {
        trust(name) >= needed && types.of_name(name).is_some_and(|prim| loss(prim, target) == Some((lost, needed)))
    };
    has_wide_operand(value, target, &is_wide).then_some((source, lost))
}

fn has_wide_operand(expr: &Expr, target: Prim, is_wide: &dyn Fn(&Name) -> bool) -> bool {
    let wide = |inner: &Expr| has_wide_operand(inner, target, is_wide);
    match expr.kind() {
        ExprKind::Name(name, _) => is_wide(name),
        ExprKind::Subscript(inner, _) | ExprKind::Unary(_, inner) => wide(inner),
        ExprKind::Select { then, otherwise, .. } => wide(then) || wide(otherwise),
        // These give whole numbers, or bound their result.
        ExprKind::Binary(BinaryOp::TruncDiv | BinaryOp::FloorDiv, ..) if target.is_integer() => false,
        ExprKind::Binary(BinaryOp::TruncRem | BinaryOp::FloorRem | BinaryOp::BitAnd, ..) => false,
        ExprKind::Binary(op, left, right) => !op.is_comparison() && (wide(left) || wide(right)),
        ExprKind::Call { callee, arguments, .. } => {
            match callee.dotted_name().and_then(|name| Callee::from_name(&name)) {
                Some(Callee::Function(
                    Function::Floor
                    | Function::Ceil
                    | Function::Trunc
                    | Function::Round
                    | Function::Rint
                    | Function::Sign,
                )) => false,
                Some(Callee::Function(_) | Callee::Binary(BinaryOp::Pow)) => arguments.iter().any(wide),
                _ => false,
            }
        }
        _ => false,
    }
}

/// Only for operands that are the tasklet's inputs, whose values could be any of their type.
fn promotion_loss(node: &Node, operation: &Expr, left: Prim, right: Prim) -> Option<String> {
    let ExprKind::Binary(op, left_operand, right_operand) = operation.kind() else { return None };
    let is_input = |operand: &Expr| match operand.kind() {
        ExprKind::Subscript(base, _) => base.as_name().is_some_and(|name| node.inputs.contains_key(name)),
        _ => operand.as_name().is_some_and(|name| node.inputs.contains_key(name)),
    };
    use BinaryOp::{And, Div, FloorDiv, FloorRem, Ge, Gt, Le, Lt, Or, TruncDiv, TruncRem};
    let common = arith::common(left, right);
    let minds_sign = matches!(op, Lt | Le | Gt | Ge | Div | TruncDiv | FloorDiv | TruncRem | FloorRem);
    [(left_operand, left, right), (right_operand, right, left)].into_iter().find_map(|(operand, prim, other)| {
        let lost = match (prim.kind(), common.kind()) {
            _ if !is_input(operand) || matches!(op, And | Or) => return None,
            (Kind::Signed, Kind::Unsigned) if minds_sign => "which makes a negative value large",
            (Kind::Signed | Kind::Unsigned, Kind::Float) if common.bytes() <= 2 && prim.bytes() >= 4 => {
                "which cannot hold most of its values"
            }
            _ => return None,
        };
        Some(format!("beside `{other}`, the `{prim}` `{operand}` becomes `{common}`, {lost}"))
    })
}
