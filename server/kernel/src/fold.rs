//! The operations of reductions.

use sdfg_ir::Prim;
use sdfg_ir::{BinaryOp, Function};

use crate::{Ty, Value, ValueKind};

/// An associative and commutative operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    Sum,
    Product,
    Min,
    Max,
    And,
    Or,
    BitAnd,
    BitOr,
    BitXor,
}

impl Fold {
    const OPERATORS: [(Fold, BinaryOp); 7] = [
        (Fold::Sum, BinaryOp::Add),
        (Fold::Product, BinaryOp::Mul),
        (Fold::And, BinaryOp::And),
        (Fold::Or, BinaryOp::Or),
        (Fold::BitAnd, BinaryOp::BitAnd),
        (Fold::BitOr, BinaryOp::BitOr),
        (Fold::BitXor, BinaryOp::BitXor),
    ];

    /// The fold that a value is, with its two operands.
    pub fn of(value: &Value) -> Option<(Fold, &[Value])> {
        let fold = match value.kind {
            ValueKind::Call(Function::Min, _) => Fold::Min,
            ValueKind::Call(Function::Max, _) => Fold::Max,
            ValueKind::Binary(op, _) => Self::OPERATORS.iter().find(|row| row.1 == op)?.0,
            _ => return None,
        };
        Some((fold, value.operands()))
    }

    pub fn apply(self, old: Value, new: Value) -> Value {
        let ty = old.ty;
        let folded = match Self::OPERATORS.iter().find(|row| row.0 == self) {
            Some((_, op)) => Value::binary(*op, old, new),
            None => Value::call(if self == Fold::Min { Function::Min } else { Function::Max }, vec![old, new]),
        };
        folded.cast(ty)
    }

    /// Whether folding the identity in changes nothing. `and` and `or` turn a number into 0 or 1.
    pub fn identity_keeps(self, ty: Ty) -> bool {
        ty == Prim::Bool || !matches!(self, Fold::And | Fold::Or)
    }

    /// What a partial result starts from.
    pub fn identity(self, ty: Ty) -> Value {
        let integer = |number: i128| Value { ty, kind: ValueKind::Int(number) };
        match (self, ty.integer_range()) {
            (Fold::Sum | Fold::Or | Fold::BitOr | Fold::BitXor, _) => Value::whole(0, ty),
            (Fold::Product | Fold::And, _) => Value::whole(1, ty),
            (Fold::BitAnd, Some(range)) if *range.start() < 0 => integer(-1),
            (Fold::Min | Fold::BitAnd, Some(range)) => integer(*range.end()),
            (Fold::Max, Some(range)) => integer(*range.start()),
            (Fold::Min | Fold::BitAnd, None) => Value::float(f64::INFINITY).cast(ty),
            (Fold::Max, None) => Value::float(f64::NEG_INFINITY).cast(ty),
        }
    }
}
