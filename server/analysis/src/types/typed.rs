//! The type of an expression and of each of its parts.

use sdfg_ir::{BinaryOp, CallbackValue, Callee, DType, Expr, ExprKind, Generation, Prim, UnaryOp, arith, promote};

use super::Types;

/// How the types of two operands combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typing {
    /// C++'s conversions, by which the value is computed.
    Evaluated,
    /// DaCe's promotion, by which it declares a symbol that the graph only assigns.
    Promoted(Generation),
}

#[derive(Clone, Debug)]
pub struct Typed {
    pub expr: Expr,
    pub dtype: Option<DType>,
    /// What an operator or a call does, if that is known and no name of the graph hides it.
    pub operation: Option<Callee>,
    /// The children, in the order of [`Expr::for_each_child`]. A lambda has none.
    pub parts: Vec<Typed>,
}

impl Typed {
    pub fn prim(&self) -> Option<Prim> {
        self.dtype.as_ref()?.prim()
    }

    /// The operands of an operator, or the arguments of a call that have no keyword.
    pub fn operands(&self) -> &[Typed] {
        match self.expr.kind() {
            ExprKind::Call { arguments, .. } => &self.parts[1..=arguments.len()],
            _ => &self.parts,
        }
    }

    /// Visits this expression and all within it, parents first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Typed)) {
        visit(self);
        self.parts.iter().for_each(|part| part.walk(visit));
    }

    /// The value of a real literal, negated or not.
    pub fn literal(&self) -> Option<f64> {
        match self.expr.kind() {
            ExprKind::Int(value, _) => Some(*value as f64),
            ExprKind::Float(value, _) => Some(*value),
            ExprKind::Unary(UnaryOp::Neg, _) => Some(-self.parts[0].literal()?),
            _ => None,
        }
    }
}

impl Types<'_> {
    pub fn typed(&self, expr: &Expr, typing: Typing) -> Typed {
        let mut parts = Vec::new();
        if !matches!(expr.kind(), ExprKind::Lambda(..)) {
            expr.for_each_child(|child| parts.push(self.typed(child, typing)));
        }
        let mut typed = Typed { expr: expr.clone(), dtype: None, operation: self.operation(expr), parts };
        typed.dtype = match (typed.operation, expr.kind()) {
            (Some(operation), _) => typing.apply(operation, typed.operands()),
            (_, ExprKind::Name(name, _)) => self.of_name(name),
            (_, ExprKind::Attribute(_, name)) => {
                expr.dotted_name().and_then(|dotted| self.of_name(&dotted)).or_else(|| member(&typed.parts[0], name))
            }
            (_, ExprKind::Subscript(_, indices)) => element(&typed.parts[0], indices),
            (_, ExprKind::Call { .. }) => result(&typed.parts[0]),
            (_, other) => arith::literal(other).map(DType::from),
        };
        typed
    }

    fn operation(&self, expr: &Expr) -> Option<Callee> {
        match expr.kind() {
            ExprKind::Unary(op, _) => Some(Callee::Unary(*op)),
            ExprKind::Binary(op, ..) => Some(Callee::Binary(*op)),
            ExprKind::Select { .. } => Some(Callee::Select),
            ExprKind::Call { callee, .. } => {
                let name = callee.dotted_name()?;
                Callee::from_name(&name).filter(|_| !self.defines(name.split('.').next().unwrap_or_default()))
            }
            _ => None,
        }
    }
}

fn member(owner: &Typed, name: &str) -> Option<DType> {
    let owner = match owner.dtype.as_ref()? {
        DType::Pointer(target) if matches!(**target, DType::Struct(_)) => target,
        other => other,
    };
    match owner {
        DType::Prim(prim) if matches!(name, "real" | "imag") => Some(prim.real().into()),
        DType::Struct(definition) => {
            definition.fields.iter().find(|field| field.0 == name).map(|field| field.1.clone())
        }
        _ => None,
    }
}

fn element(array: &Typed, indices: &[Expr]) -> Option<DType> {
    match array.dtype.as_ref()? {
        _ if indices.iter().any(|index| matches!(index.kind(), ExprKind::Slice { .. })) => None,
        DType::Pointer(element) | DType::Vector(element, _) => Some((**element).clone()),
        one => Some(one.clone()),
    }
}

/// Of a callback, of `z.real()`, or of a function of DaCe's runtime that rounds to an integer.
fn result(callee: &Typed) -> Option<DType> {
    let Some(dtype) = &callee.dtype else {
        let rounds = matches!(callee.expr.dotted_name()?.rsplit('.').next()?, "iround" | "ifloor" | "iceil");
        return rounds.then_some(Prim::Int32.into());
    };
    match dtype {
        DType::Callback(callback) => match &callback.returns[..] {
            [CallbackValue::Scalar(dtype)] => Some(dtype.clone()),
            [CallbackValue::Data(data)] if data.is_scalar() => Some(data.dtype.clone()),
            _ => None,
        },
        part @ DType::Prim(_) if matches!(callee.expr.kind(), ExprKind::Attribute(..)) => Some(part.clone()),
        _ => None,
    }
}

impl Typing {
    fn apply(self, operation: Callee, operands: &[Typed]) -> Option<DType> {
        let values = if operation == Callee::Select { operands.get(1..)? } else { operands };
        let lanes = values.iter().find_map(|operand| match &operand.dtype {
            Some(DType::Vector(_, lanes)) => Some(lanes.clone()),
            _ => None,
        });
        let lane = |operand: &Typed| match operand.dtype.as_ref()? {
            DType::Vector(lane, _) => lane.prim(),
            other => other.prim(),
        };
        let prims = || values.iter().map(lane).collect::<Option<Vec<Prim>>>();
        let prim = match operation {
            Callee::Cast(prim) => return Some(prim.into()),
            Callee::Unary(op) => arith::unary(op, lane(values.first()?)?),
            Callee::Binary(BinaryOp::Pow) => self.power(*prims()?.first()?, values.get(1)?)?,
            Callee::Binary(op) => {
                let prim = prims()?.into_iter().reduce(|left, right| self.binary(op, left, right))?;
                // DaCe 1 makes an integer of a `//` of floats.
                Some(prim).filter(|prim| op != BinaryOp::TruncDiv || prim.is_integer())?
            }
            Callee::Select => prims()?.into_iter().reduce(|left, right| self.either(left, right))?,
            Callee::Function(function) => match prims()?[..] {
                [whole] if whole.is_integer() && function.rounds() => whole,
                ref all => function.result_type(function.operand_type(all.iter().copied())?),
            },
        };
        Some(lanes.map_or(prim.into(), |lanes| DType::Vector(DType::from(prim).into(), lanes)))
    }

    /// DaCe multiplies for a whole literal exponent, and takes the root for a half.
    fn power(self, base: Prim, exponent: &Typed) -> Option<Prim> {
        Some(match exponent.literal() {
            Some(value) if value.fract() == 0.0 => arith::promoted(base),
            Some(value) if value.abs() == 0.5 => arith::floating(base),
            _ => self.binary(BinaryOp::Pow, base, exponent.prim()?),
        })
    }

    fn either(self, left: Prim, right: Prim) -> Prim {
        match self {
            Typing::Evaluated => arith::either(left, right),
            Typing::Promoted(generation) => promote(left, right, generation),
        }
    }

    fn binary(self, op: BinaryOp, left: Prim, right: Prim) -> Prim {
        let evaluated = arith::binary(op, left, right);
        if self == Typing::Evaluated || evaluated == Prim::Bool { evaluated } else { self.either(left, right) }
    }
}
