//! Typed expressions without side effects. The constructors apply C++'s conversions.

use sdfg_ir::poly::Op;
use sdfg_ir::{BinaryOp, Function, Kind, Prim, UnaryOp, arith};

use crate::{Index, Place};

#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    pub ty: Prim,
    pub kind: ValueKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ValueKind {
    /// An integer or a truth value.
    Int(i128),
    Float(f64),
    Complex(f64, f64),
    /// Its value is known to fit the type.
    Index(Index),
    Load(Place),
    Cast(Box<Value>),
    Unary(UnaryOp, Box<Value>),
    /// A power with an integer exponent is repeated multiplication, in the base's type.
    Binary(BinaryOp, Box<[Value; 2]>),
    Select(Box<[Value; 3]>),
    /// A complex number from its parts.
    Compose(Box<[Value; 2]>),
    Call(Function, Vec<Value>),
}

impl Value {
    /// A small whole number in any type.
    pub fn whole(number: i64, ty: Prim) -> Self {
        Value { ty: Prim::Int64, kind: ValueKind::Int(number.into()) }.cast(ty)
    }

    pub fn float(number: f64) -> Self {
        Value { ty: Prim::Float64, kind: ValueKind::Float(number) }
    }

    pub fn truth(holds: bool) -> Self {
        Value::whole(holds.into(), Prim::Bool)
    }

    pub fn index(index: Index, ty: Prim) -> Self {
        index.as_constant().map_or(Value { ty, kind: ValueKind::Index(index) }, |number| Value::whole(number, ty))
    }

    pub fn cast(self, ty: Prim) -> Self {
        let rounded = |number: f64| if ty.real() == Prim::Float32 { number as f32 as f64 } else { number };
        let kind = match (&self.kind, ty.kind()) {
            _ if self.ty == ty => return self,
            (ValueKind::Int(number), Kind::Bool) => ValueKind::Int((*number != 0).into()),
            (ValueKind::Int(number), _) if ty.integer_range().is_some_and(|range| range.contains(number)) => self.kind,
            (ValueKind::Int(number), Kind::Float) => ValueKind::Float(rounded(*number as f64)),
            (ValueKind::Int(number), Kind::Complex) => ValueKind::Complex(rounded(*number as f64), 0.0),
            (ValueKind::Float(number), Kind::Signed | Kind::Unsigned) if (0.0..128.0).contains(number) => {
                ValueKind::Int(*number as i128)
            }
            (ValueKind::Float(number), Kind::Float) => ValueKind::Float(rounded(*number)),
            (ValueKind::Float(number), Kind::Complex) => ValueKind::Complex(rounded(*number), 0.0),
            (ValueKind::Complex(re, im), Kind::Complex) => ValueKind::Complex(rounded(*re), rounded(*im)),
            (ValueKind::Index(_), Kind::Signed) if self.ty == Prim::Int32 && ty == Prim::Int64 => self.kind,
            (_, Kind::Signed | Kind::Unsigned | Kind::Float) if self.ty.is_complex() => {
                return Value::call(Function::Real, vec![self]).cast(ty);
            }
            (_, Kind::Bool) if self.ty.is_complex() => return Value::binary(BinaryOp::Ne, self, Value::float(0.0)),
            (_, Kind::Complex) if !self.ty.is_complex() => ValueKind::Cast(Box::new(self.cast(ty.real()))),
            _ => ValueKind::Cast(Box::new(self)),
        };
        Value { ty, kind }
    }

    pub fn unary(op: UnaryOp, operand: Value) -> Self {
        let ty = arith::unary(op, operand.ty);
        let kind = match (op, &operand.kind) {
            (UnaryOp::Plus, _) => return operand.cast(ty),
            (UnaryOp::Neg, ValueKind::Int(number)) if ty.kind() == Kind::Signed => ValueKind::Int(-number),
            (UnaryOp::Neg, ValueKind::Float(number)) => ValueKind::Float(-number),
            (UnaryOp::Neg, ValueKind::Complex(re, im)) => ValueKind::Complex(-re, -im),
            (UnaryOp::Not, ValueKind::Int(number)) => ValueKind::Int((*number == 0).into()),
            (UnaryOp::Not, ValueKind::Unary(UnaryOp::Not, inner)) => return inner.as_ref().clone(),
            (UnaryOp::Not, ValueKind::Binary(op, sides)) if sides.iter().all(|side| side.ty.is_integer()) => {
                opposite(*op).map_or_else(
                    || ValueKind::Unary(UnaryOp::Not, Box::new(operand.clone().cast(Prim::Bool))),
                    |opposite| ValueKind::Binary(opposite, sides.clone()),
                )
            }
            (UnaryOp::Not, _) => ValueKind::Unary(op, Box::new(operand.cast(Prim::Bool))),
            _ => ValueKind::Unary(op, Box::new(operand.cast(ty))),
        };
        Value { ty, kind }
    }

    pub fn binary(op: BinaryOp, left: Value, right: Value) -> Self {
        let (common, ty) = (arith::common(left.ty, right.ty), arith::binary(op, left.ty, right.ty));
        let scales = matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div);
        let operands = match op {
            BinaryOp::And | BinaryOp::Or => [left.cast(Prim::Bool), right.cast(Prim::Bool)],
            BinaryOp::Shl | BinaryOp::Shr => [left.cast(ty), right],
            BinaryOp::Pow if right.ty.is_integer() => {
                let ty = arith::promoted(left.ty);
                return Value { ty, kind: ValueKind::Binary(op, Box::new([left.cast(ty), right])) };
            }
            // A real operand stays real: scaling a complex number is cheaper than multiplying two.
            _ if scales => [left, right].map(|side| {
                let ty = if side.ty.is_complex() { common } else { common.real() };
                side.cast(ty)
            }),
            _ => [left.cast(common), right.cast(common)],
        };
        Value { ty, kind: ValueKind::Binary(op, Box::new(operands)) }
    }

    pub fn select(condition: Value, then: Value, otherwise: Value) -> Self {
        let ty = arith::either(then.ty, otherwise.ty);
        Value { ty, kind: ValueKind::Select(Box::new([condition.cast(Prim::Bool), then.cast(ty), otherwise.cast(ty)])) }
    }

    pub fn call(function: Function, arguments: Vec<Value>) -> Self {
        let operand = function.operand_type(arguments.iter().map(|it| it.ty)).expect("a function has arguments");
        let arguments = arguments.into_iter().map(|argument| argument.cast(operand)).collect();
        Value { ty: function.result_type(operand), kind: ValueKind::Call(function, arguments) }
    }

    /// Its value, if it is a real literal or a complex one with no imaginary part.
    pub fn as_number(&self) -> Option<f64> {
        match self.kind {
            ValueKind::Int(number) => Some(number as f64),
            ValueKind::Float(number) | ValueKind::Complex(number, 0.0) => Some(number),
            _ => None,
        }
    }

    pub fn is(&self, number: i64) -> bool {
        self.as_number() == Some(number as f64)
    }

    pub fn is_literal(&self) -> bool {
        matches!(self.kind, ValueKind::Int(_) | ValueKind::Float(_) | ValueKind::Complex(..))
    }

    /// The same number as a polynomial, where no step of it can wrap around.
    pub fn as_index(&self) -> Option<Index> {
        let signed = self.ty.kind() == Kind::Signed;
        if !holds_all(Prim::Int64, self.ty) && !self.is_literal() {
            return None;
        }
        let both = |sides: &[Value]| sides[0].as_index().zip(sides[1].as_index());
        match &self.kind {
            ValueKind::Int(number) => i64::try_from(*number).ok().map(Index::from),
            ValueKind::Index(index) => Some(index.clone()),
            ValueKind::Load(place) => place.as_scalar().map(Index::variable),
            ValueKind::Cast(operand) if holds_all(self.ty, operand.ty) => operand.as_index(),
            ValueKind::Unary(UnaryOp::Neg, operand) if signed => Some(-operand.as_index()?),
            ValueKind::Call(Function::Min, sides) => both(sides).map(|(a, b)| Index::op(Op::Min, a, b)),
            ValueKind::Call(Function::Max, sides) => both(sides).map(|(a, b)| Index::op(Op::Max, a, b)),
            ValueKind::Binary(op, sides) if signed => {
                let (left, right) = both(sides.as_slice())?;
                Some(match op {
                    BinaryOp::Add => left + right,
                    BinaryOp::Sub => left - right,
                    BinaryOp::Mul => left * right,
                    BinaryOp::Div | BinaryOp::TruncDiv => Index::op(Op::TruncDiv, left, right),
                    BinaryOp::FloorDiv => Index::op(Op::FloorDiv, left, right),
                    BinaryOp::TruncRem => Index::op(Op::TruncRem, left, right),
                    BinaryOp::FloorRem => Index::op(Op::FloorRem, left, right),
                    _ => return None,
                })
            }
            _ => None,
        }
    }

    pub fn operands(&self) -> &[Value] {
        match &self.kind {
            ValueKind::Cast(operand) | ValueKind::Unary(_, operand) => std::slice::from_ref(operand),
            ValueKind::Binary(_, operands) | ValueKind::Compose(operands) => operands.as_slice(),
            ValueKind::Select(operands) => operands.as_slice(),
            ValueKind::Call(_, operands) => operands,
            _ => &[],
        }
    }

    pub fn operands_mut(&mut self) -> &mut [Value] {
        match &mut self.kind {
            ValueKind::Cast(operand) | ValueKind::Unary(_, operand) => std::slice::from_mut(operand),
            ValueKind::Binary(_, operands) | ValueKind::Compose(operands) => operands.as_mut_slice(),
            ValueKind::Select(operands) => operands.as_mut_slice(),
            ValueKind::Call(_, operands) => operands,
            _ => &mut [],
        }
    }

    /// Visits this value and all within it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Value)) {
        visit(self);
        self.operands().iter().for_each(|operand| operand.walk(visit));
    }
}

/// Whether every value of the integer type `inner` is one of `outer`.
pub fn holds_all(outer: Prim, inner: Prim) -> bool {
    let ranges = outer.integer_range().zip(inner.integer_range());
    ranges.is_some_and(|(outer, inner)| outer.contains(inner.start()) && outer.contains(inner.end()))
}

fn opposite(comparison: BinaryOp) -> Option<BinaryOp> {
    use BinaryOp::{Eq, Ge, Gt, Le, Lt, Ne};
    [(Eq, Ne), (Ne, Eq), (Lt, Ge), (Ge, Lt), (Gt, Le), (Le, Gt)].iter().find(|it| it.0 == comparison).map(|it| it.1)
}
