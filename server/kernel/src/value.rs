//! Typed expressions without side effects. The constructors apply C++'s conversions.

use sdfg_ir::poly::Op;
use sdfg_ir::{BinaryOp, Function, Kind, Name, Prim, UnaryOp, arith};

use crate::{Helper, Index, Place, Ty};

#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    pub ty: Ty,
    pub kind: ValueKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ValueKind {
    /// An integer or a truth value.
    Int(i128),
    Float(f64),
    Complex(f64, f64),
    Text(Name),
    /// A name that the C++ around the kernel declares.
    Named(Name),
    /// A field that the user's C++ declares in the handle.
    StateField(Name),
    /// Its value is known to fit the type.
    Index(Index),
    Load(Place),
    /// Whatever gets it may read and write all of the variable.
    Address(Place),
    /// A number becomes a vector by going into every lane.
    Cast(Box<Value>),
    Unary(UnaryOp, Box<Value>),
    /// A power with an integer exponent is repeated multiplication, in the base's type.
    Binary(BinaryOp, Box<[Value; 2]>),
    Select(Box<[Value; 3]>),
    /// A complex number, a vector or a struct from its parts. With a deduced type, whatever takes it says which.
    Compose(Vec<Value>),
    Part(Box<Value>, Selector),
    Call(Function, Vec<Value>),
    Runtime(Helper, Vec<Value>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Selector {
    Field(Name),
    Lane(Index),
}

impl Value {
    pub fn new(ty: impl Into<Ty>, kind: ValueKind) -> Self {
        Value { ty: ty.into(), kind }
    }

    /// A small whole number in any type of numbers.
    pub fn whole(number: i64, ty: impl Into<Ty>) -> Self {
        Value::new(Prim::Int64, ValueKind::Int(number.into())).cast(ty)
    }

    /// Of any type: all its parts are zero.
    pub fn zero(ty: Ty) -> Self {
        if ty.lane().is_some() { Value::whole(0, ty) } else { Value::new(ty, ValueKind::Compose(Vec::new())) }
    }

    pub fn float(number: f64) -> Self {
        Value::new(Prim::Float64, ValueKind::Float(number))
    }

    pub fn truth(holds: bool) -> Self {
        Value::whole(holds.into(), Prim::Bool)
    }

    pub fn named(name: impl Into<Name>) -> Self {
        Value::new(Ty::Deduced, ValueKind::Named(name.into()))
    }

    pub fn text(text: impl Into<Name>) -> Self {
        Value::new(Ty::Deduced, ValueKind::Text(text.into()))
    }

    pub fn list(items: Vec<Value>) -> Self {
        Value::new(Ty::Deduced, ValueKind::Compose(items))
    }

    pub fn index(index: Index, ty: impl Into<Ty> + Copy) -> Self {
        index.as_constant().map_or(Value::new(ty, ValueKind::Index(index)), |number| Value::whole(number, ty))
    }

    /// An index in its own type.
    pub fn size(index: Index) -> Self {
        Value::index(index, Prim::Int64)
    }

    /// One lane of a vector. Anything else is the same in every lane.
    pub fn lane(self, lane: Index) -> Self {
        match self.ty.part() {
            Some(part) => Value::new(part, ValueKind::Part(Box::new(self), Selector::Lane(lane))),
            None => self,
        }
    }

    /// As it is computed with: a narrow float becomes a `float32`.
    pub fn widened(self) -> Self {
        if self.ty.number().is_some_and(Prim::is_narrow_float) { self.cast(Prim::Float32) } else { self }
    }

    pub fn cast(self, ty: impl Into<Ty>) -> Self {
        match (self.ty, ty.into()) {
            (from, to) if from == to || to == Ty::Deduced => self,
            (Ty::Number(from), Ty::Number(to)) if from.is_narrow_float() && to != Prim::Float32 => {
                self.widened().cast(to)
            }
            (Ty::Number(from), Ty::Number(to)) => self.converted(from, to),
            (Ty::Number(_), to @ Ty::Vector(lane, _)) => Value::new(to, ValueKind::Cast(Box::new(self.cast(lane)))),
            (_, to) => Value::new(to, ValueKind::Cast(Box::new(self))),
        }
    }

    fn converted(self, from: Prim, ty: Prim) -> Self {
        let rounded = |number: f64| if ty.real() == Prim::Float32 { number as f32 as f64 } else { number };
        let kind = match (&self.kind, ty.kind()) {
            (_, Kind::Signed | Kind::Unsigned | Kind::Float) if from.is_complex() => {
                return Value::call(Function::Real, vec![self]).cast(ty);
            }
            _ if ty.is_narrow_float() => ValueKind::Cast(Box::new(self)),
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
            (ValueKind::Index(_), Kind::Signed) if from == Prim::Int32 && ty == Prim::Int64 => self.kind,
            (_, Kind::Bool) if from.is_complex() => return Value::binary(BinaryOp::Ne, self, Value::float(0.0)),
            (_, Kind::Complex) if !from.is_complex() => ValueKind::Cast(Box::new(self.cast(ty.real()))),
            _ => ValueKind::Cast(Box::new(self)),
        };
        Value::new(ty, kind)
    }

    pub fn unary(op: UnaryOp, operand: Value) -> Self {
        let operand = operand.widened();
        let ty = match operand.ty {
            _ if op == UnaryOp::Not => Prim::Bool.into(),
            Ty::Number(prim) => arith::unary(op, prim).into(),
            other => other,
        };
        let kind = match (op, &operand.kind) {
            (UnaryOp::Plus, _) => return operand.cast(ty),
            (UnaryOp::Neg, ValueKind::Int(number)) if ty.is_signed() => ValueKind::Int(-number),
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
            _ => ValueKind::Unary(op, Box::new(operand.cast(ty))),
        };
        Value { ty, kind }
    }

    pub fn binary(op: BinaryOp, left: Value, right: Value) -> Self {
        let (left, right) = (left.widened(), right.widened());
        if matches!(op, BinaryOp::And | BinaryOp::Or) {
            return Value::new(
                Prim::Bool,
                ValueKind::Binary(op, Box::new([left, right].map(|it| it.cast(Prim::Bool)))),
            );
        }
        let (Ty::Number(first), Ty::Number(second)) = (left.ty, right.ty) else {
            let ty = if op.is_comparison() { Prim::Bool.into() } else { either(left.ty, right.ty) };
            let sides = [left, right].map(|side| if ty.lanes().is_some() { side.cast(ty) } else { side });
            return Value::new(ty, ValueKind::Binary(op, Box::new(sides)));
        };
        let (common, ty) = (arith::common(first, second), arith::binary(op, first, second));
        let scales = matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div);
        let operands = match op {
            BinaryOp::Shl | BinaryOp::Shr => [left.cast(ty), right],
            BinaryOp::Pow if second.is_integer() => {
                let ty = arith::promoted(first);
                return Value::new(ty, ValueKind::Binary(op, Box::new([left.cast(ty), right])));
            }
            // A real operand stays real: scaling a complex number is cheaper than multiplying two.
            _ if scales => [left, right].map(|side| {
                let ty = if side.ty.is_complex() { common } else { common.real() };
                side.cast(ty)
            }),
            _ => [left.cast(common), right.cast(common)],
        };
        Value::new(ty, ValueKind::Binary(op, Box::new(operands)))
    }

    pub fn compare(op: BinaryOp, left: Index, right: Index) -> Self {
        Value::binary(op, Value::size(left), Value::size(right))
    }

    /// `factor * self`, where a factor of 1 is left out.
    pub fn scaled_by(self, factor: &Value) -> Self {
        if factor.is(1) { self } else { Value::binary(BinaryOp::Mul, factor.clone(), self) }
    }

    pub fn select(condition: Value, then: Value, otherwise: Value) -> Self {
        let ty = either(then.ty, otherwise.ty);
        Value { ty, kind: ValueKind::Select(Box::new([condition.cast(Prim::Bool), then.cast(ty), otherwise.cast(ty)])) }
    }

    /// The arguments are numbers.
    pub fn call(function: Function, arguments: Vec<Value>) -> Self {
        let arguments: Vec<_> = arguments.into_iter().map(Value::widened).collect();
        let operand = function.operand_type(arguments.iter().filter_map(|it| it.ty.number()));
        let operand = operand.expect("a function has arguments");
        let arguments = arguments.into_iter().map(|argument| argument.cast(operand)).collect();
        Value::new(function.result_type(operand), ValueKind::Call(function, arguments))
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
        let signed = self.ty.is_signed();
        if !holds_all(Prim::Int64.into(), self.ty) && !self.is_literal() {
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
            ValueKind::Cast(operand) | ValueKind::Unary(_, operand) | ValueKind::Part(operand, _) => {
                std::slice::from_ref(operand)
            }
            ValueKind::Binary(_, operands) => operands.as_slice(),
            ValueKind::Select(operands) => operands.as_slice(),
            ValueKind::Call(_, operands) | ValueKind::Runtime(_, operands) | ValueKind::Compose(operands) => operands,
            _ => &[],
        }
    }

    pub(crate) fn operands_mut(&mut self) -> &mut [Value] {
        match &mut self.kind {
            ValueKind::Cast(operand) | ValueKind::Unary(_, operand) | ValueKind::Part(operand, _) => {
                std::slice::from_mut(operand)
            }
            ValueKind::Binary(_, operands) => operands.as_mut_slice(),
            ValueKind::Select(operands) => operands.as_mut_slice(),
            ValueKind::Call(_, operands) | ValueKind::Runtime(_, operands) | ValueKind::Compose(operands) => operands,
            _ => &mut [],
        }
    }

    /// Visits this value and all within it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Value)) {
        visit(self);
        self.operands().iter().for_each(|operand| operand.walk(visit));
    }
}

/// The type of a conditional expression. A vector's lanes keep their type beside a number.
pub fn either(first: Ty, second: Ty) -> Ty {
    let wide = |prim: Prim| if prim.is_narrow_float() { Prim::Float32 } else { prim };
    match (first, second) {
        _ if first == second => first,
        (Ty::Number(a), Ty::Number(b)) => arith::either(wide(a), wide(b)).into(),
        (Ty::Vector(a, lanes), Ty::Vector(b, _)) => Ty::Vector(arith::either(wide(a), wide(b)), lanes),
        (Ty::Number(_), _) | (Ty::Deduced, Ty::Compound(_)) => second,
        _ => first,
    }
}

/// Whether every value of the integer type `inner` is one of `outer`.
pub fn holds_all(outer: Ty, inner: Ty) -> bool {
    let ranges = outer.integer_range().zip(inner.integer_range());
    ranges.is_some_and(|(outer, inner)| outer.contains(inner.start()) && outer.contains(inner.end()))
}

fn opposite(comparison: BinaryOp) -> Option<BinaryOp> {
    use BinaryOp::{Eq, Ge, Gt, Le, Lt, Ne};
    [(Eq, Ne), (Ne, Eq), (Lt, Ge), (Ge, Lt), (Gt, Le), (Le, Gt)].iter().find(|it| it.0 == comparison).map(|it| it.1)
}
