//! Prints expressions for people, in Python's notation with the fewest parentheses.

use std::fmt::{self, Display, Formatter};

use super::precedence::{self, ATOM, SELECT};
use super::{BinaryOp, Expr, ExprKind};

fn operand(expr: &Expr, least: u8) -> impl Display {
    fmt::from_fn(move |f| if precedence::of(expr) < least { write!(f, "({expr})") } else { expr.fmt(f) })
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
            ExprKind::Unary(op, inner) => {
                let (sign, level) = op.notation();
                write!(f, "{sign}{}", operand(inner, level))
            }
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
