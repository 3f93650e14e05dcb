//! How Python spells each operator, and how tightly it binds. A higher level binds tighter.

use super::{BinaryOp, Expr, ExprKind, UnaryOp};

pub const SELECT: u8 = 1;
const NOT: u8 = 4;
pub const SIGN: u8 = 12;
pub const ATOM: u8 = 14;

impl UnaryOp {
    /// What stands before the operand, and how tightly it binds.
    pub fn notation(self) -> (&'static str, u8) {
        match self {
            Self::Not => ("not ", NOT),
            Self::Neg => ("-", SIGN),
            Self::Plus => ("+", SIGN),
            Self::Invert => ("~", SIGN),
        }
    }
}

impl BinaryOp {
    /// Python's spelling, and how tightly it binds.
    pub fn notation(self) -> (&'static str, u8) {
        match self {
            Self::Or => ("or", 2),
            Self::And => ("and", 3),
            Self::Eq => ("==", 5),
            Self::Ne => ("!=", 5),
            Self::Lt => ("<", 5),
            Self::Le => ("<=", 5),
            Self::Gt => (">", 5),
            Self::Ge => (">=", 5),
            Self::BitOr => ("|", 6),
            Self::BitXor => ("^", 7),
            Self::BitAnd => ("&", 8),
            Self::Shl => ("<<", 9),
            Self::Shr => (">>", 9),
            Self::Add => ("+", 10),
            Self::Sub => ("-", 10),
            Self::Mul => ("*", 11),
            Self::Div => ("/", 11),
            Self::TruncDiv | Self::FloorDiv => ("//", 11),
            Self::TruncRem | Self::FloorRem => ("%", 11),
            Self::MatMul => ("@", 11),
            Self::Pow => ("**", 13),
        }
    }
}

pub fn of(expr: &Expr) -> u8 {
    match expr.kind() {
        ExprKind::Lambda(..) => 0,
        ExprKind::Select { .. } => SELECT,
        ExprKind::Binary(op, ..) => op.notation().1,
        ExprKind::Unary(op, _) => op.notation().1,
        ExprKind::Int(..0, _) => SIGN,
        ExprKind::Float(value, _) if value.is_sign_negative() => SIGN,
        _ => ATOM,
    }
}
