//! The type that a value has where text declares none.

use sdfg_ir::*;

fn callee(expr: &Expr) -> Option<Callee> {
    let ExprKind::Call { callee, .. } = expr.kind() else { return None };
    Callee::of(callee)
}

pub fn is_cast(expr: &Expr) -> bool {
    matches!(callee(expr), Some(Callee::Cast(_)))
}

/// A literal's type yields to that of any data of its kind, as in NumPy.
#[derive(Clone)]
struct Typed {
    dtype: DType,
    is_literal: bool,
}

/// The type of a transient that holds this value. A name without a type is an `int64` symbol.
pub fn value_type(expr: &Expr, type_of: &dyn Fn(&Name) -> Option<DType>) -> DType {
    typed(expr, type_of).dtype
}

/// Of an operation on data of these types.
pub fn common_type(left: DType, right: DType) -> DType {
    let [left, right] = [left, right].map(|dtype| Typed { dtype, is_literal: false });
    join(left, right).dtype
}

fn typed(expr: &Expr, type_of: &dyn Fn(&Name) -> Option<DType>) -> Typed {
    let fixed = |dtype: DType| Typed { dtype, is_literal: false };
    let literal = |prim: Prim| Typed { dtype: prim.into(), is_literal: true };
    let joined = |operands: &mut dyn Iterator<Item = &Expr>| {
        operands.map(|operand| typed(operand, type_of)).reduce(join).unwrap_or_else(|| literal(Prim::Float64))
    };
    match expr.kind() {
        ExprKind::Float(..) => literal(Prim::Float64),
        ExprKind::Complex(..) => literal(Prim::Complex128),
        ExprKind::Bool(_) | ExprKind::Unary(UnaryOp::Not, _) => fixed(Prim::Bool.into()),
        ExprKind::Binary(op, ..) if op.is_comparison() || matches!(op, BinaryOp::And | BinaryOp::Or) => {
            fixed(Prim::Bool.into())
        }
        ExprKind::Name(..) | ExprKind::Attribute(..) => {
            let name = expr.dotted_name().unwrap_or_default();
            match (type_of(&name), expr.kind()) {
                (Some(dtype), _) => fixed(dtype),
                _ if sdfg_ir::named_constant(&name).is_some() => literal(Prim::Float64),
                (_, ExprKind::Attribute(base, member)) => fixed(member_type(typed(base, type_of).dtype, member)),
                _ => fixed(Prim::Int64.into()),
            }
        }
        ExprKind::Subscript(inner, _) => typed(inner, type_of),
        ExprKind::Unary(op, inner) => match typed(inner, type_of) {
            Typed { dtype: DType::Prim(Prim::Bool), .. } if *op != UnaryOp::Plus => fixed(Prim::Int64.into()),
            other => other,
        },
        ExprKind::Binary(op, left, right) => match joined(&mut [left, right].into_iter()) {
            Typed { dtype: DType::Prim(Prim::Bool), .. } if matches!(op, BinaryOp::Add | BinaryOp::Sub) => {
                fixed(Prim::Int64.into())
            }
            both => both,
        },
        ExprKind::Select { then, otherwise, .. } => joined(&mut [then, otherwise].into_iter()),
        ExprKind::Call { arguments, .. } => {
            let operands = joined(&mut arguments.iter().skip(usize::from(callee(expr) == Some(Callee::Select))));
            match (callee(expr), operands.dtype.prim()) {
                (Some(Callee::Cast(prim)), _) => fixed(prim.into()),
                (Some(Callee::Function(function)), Some(prim)) => {
                    let result = function.result_type(function.operand_type([prim]).unwrap_or(prim));
                    Typed { dtype: result.into(), ..operands }
                }
                _ => operands,
            }
        }
        _ => literal(Prim::Int64),
    }
}

fn member_type(owner: DType, member: &str) -> DType {
    match &owner {
        DType::Struct(it) => it.fields.iter().find(|field| field.0 == member).map_or(DType::Void, |it| it.1.clone()),
        DType::Prim(prim) => prim.real().into(),
        _ => owner,
    }
}

fn join(left: Typed, right: Typed) -> Typed {
    let (Some(a), Some(b)) = (left.dtype.prim(), right.dtype.prim()) else {
        return if left.dtype.prim().is_none() { left } else { right };
    };
    let rank = |prim: Prim| [prim != Prim::Bool, prim.is_float() || prim.is_complex(), prim.is_complex()];
    let prim = match (left.is_literal, right.is_literal) {
        (true, false) if rank(b) >= rank(a) => b,
        (false, true) if rank(a) >= rank(b) => a,
        _ if a == Prim::Bool => b,
        _ if b == Prim::Bool => a,
        _ => sdfg_ir::promote(a, b, Generation::Two),
    };
    Typed { dtype: prim.into(), is_literal: left.is_literal && right.is_literal }
}
