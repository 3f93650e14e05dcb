//! The conflict resolutions that have a short form.

use sdfg_ir::{BinaryOp, Expr, ExprKind, Name};
use sdfg_syntax::ast::Assignment;

use crate::symbolic::{call, substitute};

/// With the operator that writes so, and its name in `@wcr`.
pub const SHORT_FORMS: [(Assignment, &str, Option<&str>); 9] = [
    (Assignment::Combine(BinaryOp::Add), "+=", Some("sum")),
    (Assignment::Combine(BinaryOp::Mul), "*=", Some("product")),
    (Assignment::Combine(BinaryOp::Sub), "-=", None),
    (Assignment::Combine(BinaryOp::Div), "/=", None),
    (Assignment::Combine(BinaryOp::BitAnd), "&=", None),
    (Assignment::Combine(BinaryOp::BitOr), "|=", None),
    (Assignment::Combine(BinaryOp::BitXor), "^=", None),
    (Assignment::Min, "min=", Some("min")),
    (Assignment::Max, "max=", Some("max")),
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

/// Its operator and its name.
pub fn short_form(wcr: &Expr) -> Option<(&'static str, Option<&'static str>)> {
    let form = SHORT_FORMS.iter().find(|form| lambda(form.0).is_some_and(|lambda| same(&lambda, wcr)))?;
    Some((form.1, form.2))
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
