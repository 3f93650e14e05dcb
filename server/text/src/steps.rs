//! How an expression falls into steps, and the types and shapes of the values between them.

use std::mem::discriminant;

use sdfg_ir::*;

use crate::layout::{size, temporary, whole};
use crate::symbolic::{is, same_subset};

/// The attribute of a graph whose steps copy array elements before they read them.
pub const LOAD_OPERANDS: &str = "load_operands";

/// One item of a subscript.
#[derive(Clone, Debug)]
pub enum Axis {
    Index(Expr),
    Range(Range),
    /// NumPy's `None`.
    New,
}

/// Whether an operator that reads data takes a step of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum Split {
    Never,
    /// The step has none yet.
    Later,
    Now,
}

/// What data without a subscript stands for: its one element, or all of them.
pub fn default_axes(data: &Data) -> Vec<Axis> {
    match &whole(data).0[..] {
        [only] if is(&data.shape[0], 1) => vec![Axis::Index(only.start.clone())],
        ranges => ranges.iter().cloned().map(Axis::Range).collect(),
    }
}

/// Whether it takes a step of its own, if it reads data.
pub fn is_operator(expr: &Expr) -> bool {
    match expr.kind() {
        ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Select { .. } => true,
        ExprKind::Call { .. } => !is_cast(expr),
        _ => false,
    }
}

/// Whether a step of a graph with [`LOAD_OPERANDS`] copies these elements first.
pub fn is_loaded(data: &Data, axes: &[Axis]) -> bool {
    data.kind == DataKind::Array && axes.iter().all(|axis| matches!(axis, Axis::Index(_)))
}

/// NumPy's shape of the selected elements.
pub fn sizes(axes: &[Axis]) -> Vec<Expr> {
    let size = |axis: &Axis| match axis {
        Axis::Index(_) => None,
        Axis::Range(range) => Some(size(range)),
        Axis::New => Some(Expr::int(1)),
    };
    axes.iter().filter_map(size).collect()
}

pub fn subset(axes: &[Axis]) -> Subset {
    let range = |axis: &Axis| match axis {
        Axis::Index(index) => Some(Range::index(index.clone())),
        Axis::Range(range) => Some(range.clone()),
        Axis::New => None,
    };
    Subset(axes.iter().filter_map(range).collect())
}

/// DaCe's products ignore the steps of their operands.
pub fn has_steps(axes: &[Axis]) -> bool {
    axes.iter().any(|axis| matches!(axis, Axis::Range(range) if !is(&range.step, 1)))
}

pub fn same_axes(left: &[Axis], right: &[Axis]) -> bool {
    left.iter().map(discriminant).eq(right.iter().map(discriminant)) && same_subset(&subset(left), &subset(right))
}

/// The shape that these broadcast to, if they do.
pub fn broadcast(shapes: impl IntoIterator<Item = Vec<Expr>>) -> Vec<Expr> {
    let mut reversed: Vec<Expr> = Vec::new();
    for (position, size) in shapes.into_iter().flat_map(|shape| shape.into_iter().rev().enumerate()) {
        match reversed.get_mut(position) {
            None => reversed.push(size),
            Some(known) if is(known, 1) => *known = size,
            Some(_) => {}
        }
    }
    reversed.into_iter().rev().collect()
}

/// The shape of `left @ right`.
fn product_sizes(left: &[Expr], right: &[Expr]) -> Vec<Expr> {
    let batch = |shape: &[Expr]| shape[..shape.len().saturating_sub(2)].to_vec();
    let rows = left.len().checked_sub(2).map(|position| &left[position]);
    let columns = right.last().filter(|_| right.len() > 1);
    broadcast([batch(left), batch(right)]).into_iter().chain(rows.into_iter().chain(columns).cloned()).collect()
}

fn callee(expr: &Expr) -> Option<Callee> {
    let ExprKind::Call { callee, .. } = expr.kind() else { return None };
    Callee::from_name(&callee.dotted_name()?)
}

fn is_cast(expr: &Expr) -> bool {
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

/// An unnamed transient, and what selects all of it.
pub fn result(dtype: DType, sizes: Vec<Expr>) -> (Data, Vec<Axis>) {
    let data = temporary(dtype, sizes);
    let axes =
        if data.is_scalar() { default_axes(&data) } else { whole(&data).0.into_iter().map(Axis::Range).collect() };
    (data, axes)
}

/// As [`result`], for the product of factors with these types and shapes. That of two vectors is an array of one.
pub fn product_result([left, right]: [(Option<DType>, Vec<Expr>); 2]) -> (Data, Vec<Axis>) {
    let [a, b] = [left.0, right.0].map(|dtype| Typed { dtype: dtype.unwrap_or(DType::Void), is_literal: false });
    match product_sizes(&left.1, &right.1) {
        sizes if sizes.is_empty() => (temporary(join(a, b).dtype, vec![Expr::int(1)]), vec![Axis::Index(Expr::int(0))]),
        sizes => result(join(a, b).dtype, sizes),
    }
}

/// A `MatMul` node that only multiplies.
pub fn plain_product() -> Library {
    let product = Product { transpose_a: false, transpose_b: false, alpha: Expr::int(1), beta: Expr::int(0) };
    Library {
        class: sdfg_formats::library_class("MatMul").unwrap_or_default().into(),
        operation: Operation::MatMul(product),
        implementation: None,
        schedule: Schedule::Default,
    }
}
