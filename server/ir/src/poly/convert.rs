//! The value of a symbolic expression.

use super::{Op, Poly, Variable};
use crate::{BinaryOp, Callee, Expr, ExprKind, Function, Name, UnaryOp};

/// An exact quotient: SymPy writes `(N + 1) / 2` as `N/2 + 1/2`, whose terms must not be rounded one by one.
struct Fraction<V> {
    numerator: Poly<V>,
    denominator: Poly<V>,
}

impl<V: Variable> From<Poly<V>> for Fraction<V> {
    fn from(numerator: Poly<V>) -> Self {
        Self { numerator, denominator: 1.into() }
    }
}

/// Sums multiply their denominators. Past this one they are reduced, as `N/2 + N/4 + ...` would soon wrap.
const LARGEST_UNREDUCED: u64 = 1 << 24;

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl<V: Variable> Fraction<V> {
    fn reduced(self) -> Option<Self> {
        let denominator = self.denominator.as_constant().map(i64::unsigned_abs);
        let Some(denominator) = denominator.filter(|it| *it > LARGEST_UNREDUCED) else { return Some(self) };
        let common = self.numerator.terms.iter().map(|(_, factor)| factor.unsigned_abs()).fold(denominator, gcd);
        let common = Poly::from(i64::try_from(common).ok()?);
        let numerator = self.numerator.divided_exactly(&common)?;
        Some(Self { numerator, denominator: self.denominator.divided_exactly(&common)? })
    }

    /// `None` where it would wrap, which a quotient does not survive.
    fn common_denominator(&self, other: &Self) -> Option<Poly<V>> {
        match (self.denominator.as_constant(), other.denominator.as_constant()) {
            (Some(left), Some(right)) => left.checked_mul(right).map(Poly::from),
            _ => Some(&self.denominator * &other.denominator),
        }
    }

    fn rounded(self, op: Op) -> Poly<V> {
        if self.denominator.is(1) { self.numerator } else { Poly::op(op, self.numerator, self.denominator) }
    }

    fn truncated(self) -> Poly<V> {
        self.rounded(Op::TruncDiv)
    }

    fn negated(self) -> Self {
        Self { numerator: -self.numerator, ..self }
    }

    fn inverted(self) -> Self {
        Self { numerator: self.denominator, denominator: self.numerator }
    }

    fn times(self, other: Self) -> Option<Self> {
        let denominator = self.common_denominator(&other)?;
        Some(Self { numerator: self.numerator * other.numerator, denominator })
    }

    fn plus(self, other: Self) -> Option<Self> {
        if self.denominator == other.denominator {
            return Some(Self { numerator: self.numerator + other.numerator, ..self });
        }
        let denominator = self.common_denominator(&other)?;
        Some(Self { numerator: self.numerator * other.denominator + other.numerator * self.denominator, denominator })
    }

    fn power(self, exponent: Self) -> Option<Self> {
        let exponent = exponent.numerator.divided_exactly(&exponent.denominator)?;
        let (base, exponent) = match exponent.as_constant() {
            Some(..0) => (self.inverted(), -exponent),
            _ => (self, exponent),
        };
        let raise = |poly: Poly<V>| if poly.is(1) { poly } else { Poly::op(Op::Pow, poly, exponent.clone()) };
        Some(Self { numerator: raise(base.numerator), denominator: raise(base.denominator) })
    }
}

type Leaf<'a, V> = dyn FnMut(&Expr) -> Option<Poly<V>> + 'a;

impl<V: Variable> Poly<V> {
    /// `leaf` gives the value of names, and of anything else that is not integer arithmetic, such as `A[i]`.
    pub fn from_expr(expr: &Expr, leaf: &mut Leaf<V>) -> Option<Self> {
        if let ExprKind::Int(value, _) = expr.kind() {
            return i64::try_from(*value).ok().map(Self::from);
        }
        Some(fraction(expr, leaf)?.truncated())
    }

    fn at_most(self, limit: Self) -> Self {
        if limit.is(i64::MAX) { 1.into() } else { Self::op(Op::Less, self, limit + 1) }
    }

    fn is_not_zero(&self) -> Self {
        Self::op(Op::Less, 0.into(), self.clone()) + Self::op(Op::Less, self.clone(), 0.into())
    }
}

impl Poly<Name> {
    pub fn of_names(expr: &Expr) -> Option<Self> {
        Self::from_expr(expr, &mut |leaf| leaf.dotted_name().map(Self::variable))
    }
}

/// Powers and absolute values repeat their operand, so a short expression can have a huge normal form.
const MOST_PARTS: usize = 4096;

fn fraction<V: Variable>(expr: &Expr, leaf: &mut Leaf<V>) -> Option<Fraction<V>> {
    let is_small = |poly: &Poly<V>| poly.parts(MOST_PARTS) <= MOST_PARTS;
    fraction_of_any_size(expr, leaf).filter(|it| is_small(&it.numerator) && is_small(&it.denominator))?.reduced()
}

fn fraction_of_any_size<V: Variable>(expr: &Expr, leaf: &mut Leaf<V>) -> Option<Fraction<V>> {
    let whole = |value: i64| Some(Poly::from(value).into());
    match expr.kind() {
        ExprKind::Int(value, _) => whole((*value).try_into().ok()?),
        ExprKind::Float(value, _) if *value == (*value as i64) as f64 => whole(*value as i64),
        ExprKind::Bool(value) => whole((*value).into()),
        ExprKind::Unary(op, operand) => Some(unary(*op, fraction(operand, leaf)?)),
        ExprKind::Binary(op, left, right) => binary(*op, fraction(left, leaf)?, fraction(right, leaf)?),
        ExprKind::Select { condition, then, otherwise } => select(condition, then, otherwise, leaf),
        ExprKind::Call { callee, arguments, keywords } if keywords.is_empty() => {
            let called = Callee::of(callee).and_then(|callee| call(callee, arguments, leaf));
            called.or_else(|| leaf(expr).map(Fraction::from))
        }
        _ => leaf(expr).map(Fraction::from),
    }
}

fn unary<V: Variable>(op: UnaryOp, operand: Fraction<V>) -> Fraction<V> {
    match op {
        UnaryOp::Plus => operand,
        UnaryOp::Neg => operand.negated(),
        UnaryOp::Not => (-operand.numerator.is_not_zero() + 1).into(),
        UnaryOp::Invert => (-operand.truncated() - 1).into(),
    }
}

fn binary<V: Variable>(op: BinaryOp, left: Fraction<V>, right: Fraction<V>) -> Option<Fraction<V>> {
    Some(match op {
        BinaryOp::Add => left.plus(right)?,
        BinaryOp::Sub => left.plus(right.negated())?,
        BinaryOp::Mul => left.times(right)?,
        BinaryOp::Div => left.times(right.inverted())?,
        BinaryOp::Pow => left.power(right)?,
        BinaryOp::TruncDiv => left.times(right.inverted())?.truncated().into(),
        BinaryOp::FloorDiv => left.times(right.inverted())?.rounded(Op::FloorDiv).into(),
        _ => on_integers(op, left.truncated(), right.truncated())?.into(),
    })
}

fn on_integers<V: Variable>(op: BinaryOp, left: Poly<V>, right: Poly<V>) -> Option<Poly<V>> {
    Some(match op {
        BinaryOp::TruncRem => Poly::op(Op::TruncRem, left, right),
        BinaryOp::FloorRem => Poly::op(Op::FloorRem, left, right),
        BinaryOp::Shl => Poly::op(Op::Shl, left, right),
        BinaryOp::Shr => Poly::op(Op::Shr, left, right),
        BinaryOp::BitAnd => Poly::op(Op::BitAnd, left, right),
        BinaryOp::BitOr => Poly::op(Op::BitOr, left, right),
        BinaryOp::BitXor => Poly::op(Op::BitXor, left, right),
        BinaryOp::Lt => Poly::op(Op::Less, left, right),
        BinaryOp::Gt => Poly::op(Op::Less, right, left),
        BinaryOp::Le => left.at_most(right),
        BinaryOp::Ge => right.at_most(left),
        BinaryOp::Ne => (left - right).is_not_zero(),
        BinaryOp::Eq => -(left - right).is_not_zero() + 1,
        BinaryOp::And => left.is_not_zero() * right.is_not_zero(),
        BinaryOp::Or => Poly::op(Op::Max, left.is_not_zero(), right.is_not_zero()),
        _ => return None,
    })
}

fn select<V: Variable>(condition: &Expr, then: &Expr, otherwise: &Expr, leaf: &mut Leaf<V>) -> Option<Fraction<V>> {
    let holds = Poly::from_expr(condition, leaf)?.is_not_zero();
    let (then, otherwise) = (Poly::from_expr(then, leaf)?, Poly::from_expr(otherwise, leaf)?);
    // The sum evaluates both branches, so neither may be one that the condition guards.
    (then.is_total() && otherwise.is_total()).then(|| (holds * (then - &otherwise) + otherwise).into())
}

fn call<V: Variable>(callee: Callee, arguments: &[Expr], leaf: &mut Leaf<V>) -> Option<Fraction<V>> {
    let ceiling = |value: Fraction<V>| -value.negated().rounded(Op::FloorDiv);
    Some(match (callee, arguments) {
        (Callee::Select, [condition, then, otherwise]) => select(condition, then, otherwise, leaf)?,
        (Callee::Unary(op), [operand]) => unary(op, fraction(operand, leaf)?),
        (Callee::Binary(op), [first, rest @ ..]) => {
            let first = fraction(first, leaf)?;
            rest.iter().try_fold(first, |left, right| binary(op, left, fraction(right, leaf)?))?
        }
        (Callee::Function(function @ (Function::Min | Function::Max)), [first, rest @ ..]) => {
            let op = if function == Function::Min { Op::Min } else { Op::Max };
            let first = Poly::from_expr(first, leaf)?;
            rest.iter().try_fold(first, |left, right| Some(Poly::op(op, left, Poly::from_expr(right, leaf)?)))?.into()
        }
        (Callee::Function(Function::Floor), [operand]) => fraction(operand, leaf)?.rounded(Op::FloorDiv).into(),
        (Callee::Function(Function::Ceil), [operand]) => ceiling(fraction(operand, leaf)?).into(),
        (Callee::Function(Function::CeilDiv), [dividend, divisor]) => {
            let divisor = Poly::from_expr(divisor, leaf)?;
            Poly::op(Op::TruncDiv, Poly::from_expr(dividend, leaf)? + &divisor - 1, divisor).into()
        }
        (Callee::Function(Function::Abs), [operand]) => {
            let operand = Poly::from_expr(operand, leaf)?;
            Poly::op(Op::Max, operand.clone(), -operand).into()
        }
        (Callee::Cast(prim), [operand]) if prim.is_integer() && prim.bytes() >= 4 => {
            Poly::from_expr(operand, leaf)?.into()
        }
        _ => return None,
    })
}
