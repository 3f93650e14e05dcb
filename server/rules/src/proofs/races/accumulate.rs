//! Turns `x = x + value` into a write with conflict resolution.

use rustc_hash::FxHashSet;
use sdfg_ir::{BinaryOp, Change, Data, Expr, ExprKind, Fix, NodeKind, Prim, StatementKind};

use crate::proofs::trace::{Actor, FrameId, FrameKind, Span, Touch, Trace};
use crate::side::Side;

pub(super) fn fix(trace: &Trace, map: FrameId, write: &Touch) -> Option<Fix> {
    let Actor { state, node, edge } = write.actor?;
    let NodeKind::Tasklet(tasklet) = &state.node(node).kind else { return None };
    let [statement] = tasklet.code.statements.as_deref()? else { return None };
    let StatementKind::Assign { targets, value } = &statement.kind else { return None };
    let written = &state.state.flow[edge];
    let is_output = matches!(&targets[..], [target] if target.as_name() == written.source_connector.as_ref());
    let ExprKind::Binary(op, left, right) = value.kind() else { return None };
    let reading = |operand: &Expr| {
        let mut inputs =
            state.connected(node).filter(|(_, name, side)| *side == Side::Input && operand.as_name() == Some(name));
        inputs.next().map(|(input, ..)| &state.state.flow[input].memlet).filter(|it| it.data == written.memlet.data)
    };
    let is_old = |operand: &Expr| reading(operand).is_some_and(|memlet| memlet.subset == written.memlet.subset);
    let commutes = matches!(op, BinaryOp::Add | BinaryOp::Mul | BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor);
    let value = match (is_old(left), is_old(right)) {
        (true, false) if commutes || *op == BinaryOp::Sub => right,
        (false, true) if commutes => left,
        _ => return None,
    };
    let reads_target = value.any(|inner| reading(inner).is_some());
    let wcr =
        ExprKind::Lambda(vec!["a".into(), "b".into()], Expr::binary(*op, Expr::name("a"), Expr::name("b"))).into();
    let change =
        Change::Accumulate { tasklet: state.node(node).origin, edge: written.origin, value: value.range(), wcr };
    // The value is converted before it meets the old one, which would drop a fraction.
    let is_whole = |data: &Data| data.dtype.prim().is_some_and(Prim::is_integer);
    let moves_fraction =
        state.connected(node).any(|(edge, ..)| state.data_on(edge).is_some_and(|(_, data)| !is_whole(data)));
    let has_fraction = moves_fraction
        || value.any(|inner| {
            let symbol = inner.as_name().and_then(|name| state.graph.symbols.get(name));
            symbol.is_some_and(|it| !it.dtype.prim().is_some_and(Prim::is_integer))
                || matches!(
                    inner.kind(),
                    ExprKind::Float(..) | ExprKind::Call { .. } | ExprKind::Binary(BinaryOp::Div | BinaryOp::Pow, ..)
                )
        });
    let is_safe = !(is_whole(write.own.data) && has_fraction) && is_reduction(trace, map, write);
    (is_output && !reads_target && written.memlet.wcr.is_none()).then(|| Fix {
        title: format!("Accumulate into `{}`", write.own.id.1),
        is_safe,
        change,
    })
}

/// Whether the element does not depend on some counter of the map. Otherwise the mistake may be in a range, as when
/// tiles overlap.
fn is_reduction(trace: &Trace, map: FrameId, write: &Touch) -> bool {
    let FrameKind::Parallel { counters, .. } = trace.frames[map].kind else { return false };
    let mut pending: Vec<&Span> = write.root.iter().flat_map(|root| root.spans.iter().flatten()).collect();
    let mut deciding = FxHashSet::default();
    while let Some(span) = pending.pop() {
        for part in span.parts() {
            part.for_each_variable(&mut |&it| pending.extend(trace.counter(it).filter(|_| deciding.insert(it))));
        }
    }
    (trace.frames[map].first_variable..).take(counters).any(|counter| !deciding.contains(&counter))
}
