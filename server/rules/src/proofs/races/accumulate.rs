//! Turns `x = x + value` into a write with conflict resolution.

use sdfg_ir::{BinaryOp, Change, Expr, ExprKind, Fix, NodeKind, StatementKind};

use crate::proofs::trace::Touch;

pub(super) fn fix(write: &Touch) -> Option<Fix> {
    let (state, node, edge) = write.actor?;
    let NodeKind::Tasklet(tasklet) = &state.node(node).kind else { return None };
    let [statement] = tasklet.code.statements.as_deref()? else { return None };
    let StatementKind::Assign { targets, value } = &statement.kind else { return None };
    let written = &state.state.flow[edge];
    let is_output = matches!(&targets[..], [target] if target.as_name() == written.source_connector.as_ref());
    let ExprKind::Binary(op, left, right) = value.kind() else { return None };
    let reading = |operand: &Expr| {
        let mut inputs =
            state.connected(node).filter(|(_, name, is_input)| *is_input && operand.as_name() == Some(name));
        inputs.next().map(|(input, ..)| &state.state.flow[input].memlet).filter(|it| it.data == written.memlet.data)
    };
    let is_old = |operand: &Expr| reading(operand).is_some_and(|memlet| memlet.subset == written.memlet.subset);
    let commutes = matches!(op, BinaryOp::Add | BinaryOp::Mul | BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor);
    let value = match (is_old(left), is_old(right)) {
        (true, false) if commutes || *op == BinaryOp::Sub => right,
        (false, true) if commutes => left,
        _ => return None,
    };
    let mut reads_target = false;
    value.walk(&mut |inner| reads_target |= reading(inner).is_some());
    let wcr =
        ExprKind::Lambda(vec!["a".into(), "b".into()], Expr::binary(*op, Expr::name("a"), Expr::name("b"))).into();
    let change =
        Change::Accumulate { tasklet: state.node(node).origin, edge: written.origin, value: value.range(), wcr };
    (is_output && !reads_target && written.memlet.wcr.is_none())
        .then(|| Fix::safe(format!("Accumulate into `{}`", write.own.id.1), change))
}
