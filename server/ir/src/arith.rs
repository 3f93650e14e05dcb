//! The types that C++ gives to expressions, which is how DaCe evaluates a tasklet's Python.

use crate::{BinaryOp, ExprKind, Kind, Prim, UnaryOp};

/// Anything narrower than `int` computes as `int`.
pub fn promoted(prim: Prim) -> Prim {
    if prim.integer_range().is_some() && prim.bytes() < 4 { Prim::Int32 } else { prim }
}

/// The usual arithmetic conversions, extended to complex numbers.
pub fn common(left: Prim, right: Prim) -> Prim {
    let (left, right) = (promoted(left), promoted(right));
    if left.is_complex() || right.is_complex() {
        return if common(left.real(), right.real()) == Prim::Float64 { Prim::Complex128 } else { Prim::Complex64 };
    }
    std::cmp::max_by_key(left, right, |prim| (prim.is_float(), prim.bytes(), prim.kind() == Kind::Unsigned))
}

/// The type of `min`, `max` and a conditional expression: equal types are not promoted.
pub fn either(left: Prim, right: Prim) -> Prim {
    if left == right { left } else { common(left, right) }
}

/// What a mathematical function computes in: integers become `float64`.
pub fn floating(prim: Prim) -> Prim {
    if prim.integer_range().is_some() { Prim::Float64 } else { prim }
}

pub fn unary(op: UnaryOp, operand: Prim) -> Prim {
    if op == UnaryOp::Not { Prim::Bool } else { promoted(operand) }
}

pub fn binary(op: BinaryOp, left: Prim, right: Prim) -> Prim {
    match op {
        BinaryOp::And | BinaryOp::Or => Prim::Bool,
        _ if op.is_comparison() => Prim::Bool,
        BinaryOp::Shl | BinaryOp::Shr => promoted(left),
        _ => common(left, right),
    }
}

/// Whether an operator means anything for operands whose [`common`] type this is.
pub fn is_defined(op: BinaryOp, common: Prim) -> bool {
    use BinaryOp::*;
    match op {
        Add | Sub | Mul | Div | Pow | Eq | Ne | And | Or => true,
        TruncDiv | FloorDiv | TruncRem | FloorRem | Lt | Le | Gt | Ge => !common.is_complex(),
        Shl | Shr | BitAnd | BitOr | BitXor => common.is_integer(),
        MatMul => false,
    }
}

/// `None` if the expression is no number.
pub fn literal(kind: &ExprKind) -> Option<Prim> {
    const WIDTHS: [Prim; 4] = [Prim::Int32, Prim::UInt32, Prim::Int64, Prim::UInt64];
    match kind {
        ExprKind::Int(value, declared) => declared
            .or_else(|| WIDTHS.into_iter().find(|prim| prim.integer_range().is_some_and(|fits| fits.contains(value)))),
        ExprKind::Float(_, declared) => Some(declared.unwrap_or(Prim::Float64)),
        ExprKind::Complex(_, _, declared) => Some(declared.unwrap_or(Prim::Complex128)),
        ExprKind::Bool(_) => Some(Prim::Bool),
        _ => None,
    }
}
