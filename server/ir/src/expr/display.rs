//! Prints expressions for people, in Python's notation with the fewest parentheses.

use std::fmt::{self, Display, Formatter};

use super::{BinaryOp, Expr, ExprKind, UnaryOp};

const SELECT: u8 = 1;
const NOT: u8 = 4;
const SIGN: u8 = 12;
const ATOM: u8 = 14;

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

fn precedence(expr: &Expr) -> u8 {
    match expr.kind() {
        ExprKind::Lambda(..) => 0,
        ExprKind::Select { .. } => SELECT,
        ExprKind::Binary(op, ..) => op.notation().1,
        ExprKind::Unary(UnaryOp::Not, _) => NOT,
        ExprKind::Unary(..) | ExprKind::Int(..0, _) => SIGN,
        ExprKind::Float(value, _) if value.is_sign_negative() => SIGN,
        _ => ATOM,
    }
}

fn operand(expr: &Expr, least: u8) -> impl Display {
    fmt::from_fn(move |f| if precedence(expr) < least { write!(f, "({expr})") } else { expr.fmt(f) })
}

/// The items, separated by commas.
pub fn listed<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.kind() {
            ExprKind::Int(value, _) => write!(f, "{value}"),
            ExprKind::Float(value, _) => write!(f, "{value:?}"),
            ExprKind::Complex(0.0, imaginary, _) => write!(f, "{imaginary}j"),
            ExprKind::Complex(real, imaginary, _) => write!(f, "({real}{imaginary:+}j)"),
            ExprKind::Bool(value) => f.write_str(if *value { "True" } else { "False" }),
            ExprKind::Str(text) => write!(f, "{:?}", text.as_str()),
            ExprKind::None => f.write_str("None"),
            ExprKind::Name(name, _) => f.write_str(name),
            ExprKind::Undefined => f.write_str("?"),
            ExprKind::Unary(UnaryOp::Not, inner) => write!(f, "not {}", operand(inner, NOT)),
            ExprKind::Unary(UnaryOp::Neg, inner) => write!(f, "-{}", operand(inner, SIGN)),
            ExprKind::Unary(UnaryOp::Plus, inner) => write!(f, "+{}", operand(inner, SIGN)),
            ExprKind::Unary(UnaryOp::Invert, inner) => write!(f, "~{}", operand(inner, SIGN)),
            ExprKind::Binary(op, left, right) => {
                let (symbol, level) = op.notation();
                let groups_right = *op == BinaryOp::Pow;
                let left = operand(left, level + u8::from(groups_right || op.is_comparison()));
                write!(f, "{left} {symbol} {}", operand(right, level + u8::from(!groups_right)))
            }
            ExprKind::Select { condition, then, otherwise } => {
                let (then, condition) = (operand(then, SELECT + 1), operand(condition, SELECT + 1));
                write!(f, "{then} if {condition} else {}", operand(otherwise, SELECT))
            }
            ExprKind::Call { callee, arguments, keywords } => {
                let keywords = keywords.iter().map(|(name, value)| format!("{name}={value}"));
                let all = arguments.iter().map(Expr::to_string).chain(keywords);
                write!(f, "{}({})", operand(callee, ATOM), listed(all))
            }
            ExprKind::Subscript(base, indices) => write!(f, "{}[{}]", operand(base, ATOM), listed(indices)),
            ExprKind::Slice { start, stop, step } => {
                write!(f, "{}:{}", listed(start), listed(stop))?;
                step.iter().try_for_each(|step| write!(f, ":{step}"))
            }
            ExprKind::Attribute(base, member) => write!(f, "{}.{member}", operand(base, ATOM)),
            ExprKind::Tuple(items) if items.len() == 1 => write!(f, "({},)", items[0]),
            ExprKind::Tuple(items) => write!(f, "({})", listed(items)),
            ExprKind::List(items) => write!(f, "[{}]", listed(items)),
            ExprKind::Lambda(parameters, body) => write!(f, "lambda {}: {body}", listed(parameters)),
            ExprKind::Error(text) => f.write_str(text),
        }
    }
}
