//! Calls that a release would not compile as they are written, or would compute wrongly.

use sdfg_ir::{BinaryOp, Callee, Expr, ExprKind, Function, Generation, Prim, UnaryOp};

use super::floats::Floats;
use super::symbolic::call;

/// The callee under a name that the release has, if it is not written so.
pub fn callee_in(callee: &Expr, generation: Generation, is_in_tasklet: bool) -> Option<Expr> {
    let name = callee.dotted_name()?;
    let is_bare = callee.as_name().is_some();
    match Callee::from_name(&name)? {
        Callee::Function(function) => {
            let is_known = is_bare || is_in_tasklet && is_in_module(function, &name, generation);
            (!is_known).then(|| Expr::name(function.name()))
        }
        Callee::Cast(prim) if is_in_tasklet => {
            let is_known = prim == Prim::Bool || generation == Generation::Two && plain_cast(prim).is_some();
            (name == prim.name() && !is_known).then(|| ExprKind::Attribute(Expr::name("dace"), name).into())
        }
        Callee::Cast(prim) if generation == Generation::One => plain_cast(prim).map(Expr::name),
        _ => None,
    }
}

/// C++'s own name for the most common types. The control flow of 1.0.2 knows no other.
fn plain_cast(prim: Prim) -> Option<&'static str> {
    match prim {
        Prim::Int32 => Some("int"),
        Prim::Int64 => Some("int64_t"),
        Prim::Float32 => Some("float"),
        Prim::Float64 => Some("double"),
        _ => None,
    }
}

/// DaCe's `math` holds only a part of C++'s. In 1.0.2, its `asin`, `acos` and `atan` take any number for zero.
fn is_in_module(function: Function, name: &str, generation: Generation) -> bool {
    use Function::*;
    match function {
        _ if name.starts_with("np.") || name.starts_with("numpy.") => false,
        Abs => !name.ends_with(".fabs"),
        Real | Imag | Conj | Sign | Direction | Min | Max | CeilDiv | Gcd | Lcm => true,
        Sqrt | Exp | Log | Log10 | Sin | Cos | Tan | Sinh | Cosh | Tanh => true,
        Floor | Rint | FMin | FMax | CopySign | NextAfter | IsNan | IsInf | IsFinite | SignBit => false,
        _ => generation == Generation::Two && name.ends_with(&format!(".{}", function.name())),
    }
}

/// An assigned value that keeps its meaning when 2.0 loads it.
///
/// 2.0 passes it through SymPy, for which every name is an integer and `/` is exact.
pub fn guarded_from_sympy(value: &Expr, floats: &Floats) -> Expr {
    match value.kind() {
        ExprKind::Binary(BinaryOp::Div, left, right) if is_atom(left) && is_atom(right) => value.clone(),
        _ => guarded(value, floats),
    }
}

fn guarded(expr: &Expr, floats: &Floats) -> Expr {
    let (is_float, inner) = (floats.holds(expr), expr.map_children(|child| guarded(child, floats)));
    match inner.kind() {
        ExprKind::Binary(BinaryOp::Div, left, right) if !is_float => {
            Expr::binary(BinaryOp::TruncDiv, left.clone(), right.clone())
        }
        // Spread over a sum, it would leave a fraction such as `1/2` to C++.
        ExprKind::Binary(BinaryOp::Div, left, right) if !is_atom(left) && right.as_int().is_some() => {
            Expr::binary(BinaryOp::Div, opaque(left), right.clone())
        }
        ExprKind::Binary(BinaryOp::TruncRem, left, right) if is_float => call("fmod", [left.clone(), right.clone()]),
        ExprKind::Binary(BinaryOp::TruncDiv, left, right) if is_float => {
            call("floor", [opaque(&Expr::binary(BinaryOp::Div, opaque(left), right.clone()))])
        }
        ExprKind::Call { callee, arguments, .. } if let [argument] = &arguments[..] => {
            match Callee::of(callee) {
                Some(Callee::Function(Function::Sqrt)) => {
                    Expr::binary(BinaryOp::Pow, opaque(argument), ExprKind::Float(0.5, None).into())
                }
                Some(Callee::Function(Function::Floor)) if floats.holds(argument) => call("floor", [opaque(argument)]),
                // Its `ceiling` of a double is the greatest double.
                Some(Callee::Function(Function::Ceil)) if floats.holds(argument) => {
                    negative(call("floor", [opaque(&negative(argument.clone()))]))
                }
                _ => inner,
            }
        }
        _ => inner,
    }
}

fn is_atom(expr: &Expr) -> bool {
    use ExprKind::*;
    matches!(expr.kind(), Name(..) | Int(..) | Float(..) | Subscript(..) | Attribute(..) | Call { .. })
}

/// A double of which SymPy knows nothing.
fn opaque(expr: &Expr) -> Expr {
    match expr.kind() {
        ExprKind::Call { callee, .. } if callee.as_name().is_some_and(|name| name == "double") => expr.clone(),
        _ => call("double", [expr.clone()]),
    }
}

fn negative(expr: Expr) -> Expr {
    ExprKind::Unary(UnaryOp::Neg, expr).into()
}
