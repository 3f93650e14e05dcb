//! The conflict resolutions that have a short form.

use sdfg_ir::{BinaryOp, Expr, ExprKind, Name};
use sdfg_syntax::ast::Assignment;

use crate::symbolic::{call, substitute};

#[derive(Clone, Copy)]
pub struct ShortForm {
    pub assignment: Assignment,
    pub operator: &'static str,
    /// In `@wcr`.
    pub name: Option<&'static str>,
}

pub const SHORT_FORMS: [ShortForm; 9] = [
    ShortForm { assignment: Assignment::Combine(BinaryOp::Add), operator: "+=", name: Some("sum") },
    ShortForm { assignment: Assignment::Combine(BinaryOp::Mul), operator: "*=", name: Some("product") },
    ShortForm { assignment: Assignment::Combine(BinaryOp::Sub), operator: "-=", name: None },
    ShortForm { assignment: Assignment::Combine(BinaryOp::Div), operator: "/=", name: None },
    ShortForm { assignment: Assignment::Combine(BinaryOp::BitAnd), operator: "&=", name: None },
    ShortForm { assignment: Assignment::Combine(BinaryOp::BitOr), operator: "|=", name: None },
    ShortForm { assignment: Assignment::Combine(BinaryOp::BitXor), operator: "^=", name: None },
    ShortForm { assignment: Assignment::Min, operator: "min=", name: Some("min") },
    ShortForm { assignment: Assignment::Max, operator: "max=", name: Some("max") },
];

const PARAMETERS: [&str; 2] = ["a", "b"];

pub fn lambda(operator: Assignment) -> Option<Expr> {
    let [old, new] = PARAMETERS.map(Expr::name);
    let body = match operator {
        Assignment::Plain | Assignment::Steps => return None,
        Assignment::Combine(op) => Expr::binary(op, old, new),
        Assignment::Min => call("min", [old, new]),
        Assignment::Max => call("max", [old, new]),
    };
    Some(ExprKind::Lambda(PARAMETERS.map(Name::from).into(), body).into())
}

pub fn short_form(wcr: &Expr) -> Option<ShortForm> {
    SHORT_FORMS.into_iter().find(|form| lambda(form.assignment).is_some_and(|lambda| same(&lambda, wcr)))
}

/// Whether they differ in the names of their parameters at most.
pub fn same(left: &Expr, right: &Expr) -> bool {
    let anonymous = |lambda: &Expr| match lambda.kind() {
        ExprKind::Lambda(parameters, body) => {
            let mut numbered = |name: &Name| Some(Expr::name(parameters.iter().position(|it| it == name)?.to_string()));
            (parameters.len(), substitute(body, &mut numbered))
        }
        _ => (usize::MAX, lambda.clone()),
    };
    anonymous(left) == anonymous(right)
}
