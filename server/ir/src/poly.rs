//! Integer expressions in a normal form: equal polynomials are equal values.
//!
//! Division, remainders, minima and the like are atoms. Arithmetic wraps at 64 bits, as index arithmetic does.

mod arithmetic;
mod convert;
mod display;
mod prove;
mod sign;

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

pub use display::Notation;
pub use prove::Bounds;

const HIGHEST_EXPANDED_DEGREE: usize = 32;

/// What a polynomial's variables are: names in a graph, ids in a kernel.
pub trait Variable: Clone + Ord {}
impl<T: Clone + Ord> Variable for T {}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Op {
    Mul,
    Pow,
    TruncDiv,
    FloorDiv,
    TruncRem,
    FloorRem,
    Min,
    Max,
    Shl,
    Shr,
    BitAnd,
    BitOr,
    BitXor,
    /// 1 or 0.
    Less,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom<V> {
    Variable(V),
    Op(Op, Arc<[Poly<V>; 2]>),
}

/// Most terms have so few that they need no memory of their own.
type Factors<V> = SmallVec<[Atom<V>; 2]>;

/// A sum of terms, each a sorted product of atoms with a coefficient that is not zero.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Poly<V> {
    terms: Vec<(Factors<V>, i64)>,
}

impl Op {
    /// `None` where it is undefined.
    pub fn apply(self, a: i64, b: i64) -> Option<i64> {
        let rounds_up = |remainder: i64| remainder != 0 && (remainder < 0) != (b < 0);
        match self {
            Op::Mul => Some(a.wrapping_mul(b)),
            Op::Pow => a.checked_pow(b.try_into().ok()?),
            Op::TruncDiv => a.checked_div(b),
            Op::FloorDiv => Some(a.checked_div(b)? - i64::from(rounds_up(a % b))),
            Op::TruncRem => a.checked_rem(b),
            Op::FloorRem => a.checked_rem(b).map(|rest| if rounds_up(rest) { rest + b } else { rest }),
            Op::Min => Some(a.min(b)),
            Op::Max => Some(a.max(b)),
            Op::Shl => a.checked_shl(b.try_into().ok()?),
            Op::Shr => a.checked_shr(b.try_into().ok()?),
            Op::BitAnd => Some(a & b),
            Op::BitOr => Some(a | b),
            Op::BitXor => Some(a ^ b),
            Op::Less => Some((a < b).into()),
        }
    }
}

impl<V: Variable> Poly<V> {
    pub fn variable(variable: V) -> Self {
        Self::atom(Atom::Variable(variable))
    }

    fn atom(atom: Atom<V>) -> Self {
        Self { terms: vec![(smallvec![atom], 1)] }
    }

    fn from_terms(terms: impl IntoIterator<Item = (Factors<V>, i64)>) -> Self {
        let mut terms = Vec::from_iter(terms);
        terms.sort_by(|left, right| left.0.cmp(&right.0));
        terms.dedup_by(|(atoms, coefficient), (kept, sum)| {
            let is_like = atoms == kept;
            *sum = sum.wrapping_add(if is_like { *coefficient } else { 0 });
            is_like
        });
        terms.retain(|(_, coefficient)| *coefficient != 0);
        Self { terms }
    }

    /// `left op right`, simplified.
    pub fn op(op: Op, left: Self, right: Self) -> Self {
        let constant = right.as_constant();
        if let Some(value) = left.as_constant().zip(constant).and_then(|(a, b)| op.apply(a, b)) {
            return value.into();
        }
        let simplified = match op {
            Op::Mul => Some(&left * &right),
            Op::Pow => constant
                .and_then(|power| usize::try_from(power).ok())
                .filter(|&power| power <= HIGHEST_EXPANDED_DEGREE)
                .map(|power| std::iter::repeat_n(left.clone(), power).product()),
            Op::TruncDiv | Op::FloorDiv if constant == Some(1) => return left,
            Op::TruncDiv | Op::FloorDiv => left.divided_exactly(&right),
            Op::TruncRem | Op::FloorRem => left.divided_exactly(&right).map(|_| 0.into()),
            Op::Min | Op::Max => (&left - &right)
                .as_constant()
                .map(|excess| if (excess > 0) == (op == Op::Max) { left.clone() } else { right.clone() }),
            Op::Less => (&left - &right).as_constant().map(|excess| i64::from(excess < 0).into()),
            _ => None,
        };
        simplified.unwrap_or_else(|| {
            let mut operands = [left, right];
            if matches!(op, Op::Min | Op::Max) {
                operands.sort();
            }
            Self::atom(Atom::Op(op, Arc::new(operands)))
        })
    }

    /// How many of `start, start + step, ...` do not pass `last`. Zero or negative if none does.
    pub fn count(start: &Self, last: &Self, step: &Self) -> Self {
        Self::op(Op::FloorDiv, last - start, step.clone()) + 1
    }

    /// The quotient by a single term, if it divides every term.
    pub fn divided_exactly(&self, divisor: &Self) -> Option<Self> {
        if self == divisor && !self.terms.is_empty() {
            return Some(1.into());
        }
        let [(factors, by)] = divisor.terms.as_slice() else { return None };
        let divide = |(atoms, coefficient): &(Factors<V>, i64)| {
            let mut atoms = atoms.clone();
            for factor in factors {
                atoms.remove(atoms.iter().position(|atom| atom == factor)?);
            }
            (coefficient.checked_rem(*by)? == 0).then(|| (atoms, coefficient / by))
        };
        Some(Self::from_terms(self.terms.iter().map(divide).collect::<Option<Vec<_>>>()?))
    }

    pub fn as_constant(&self) -> Option<i64> {
        match self.terms.as_slice() {
            [] => Some(0),
            [(atoms, value)] if atoms.is_empty() => Some(*value),
            _ => None,
        }
    }

    pub fn is(&self, value: i64) -> bool {
        self.as_constant() == Some(value)
    }

    pub fn as_variable(&self) -> Option<&V> {
        match self.terms.as_slice() {
            [(atoms, 1)] => match atoms.as_slice() {
                [Atom::Variable(variable)] => Some(variable),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether it is defined for all values of its variables, so that it may be evaluated anywhere.
    pub fn is_total(&self) -> bool {
        self.terms.iter().flat_map(|(atoms, _)| atoms).all(|atom| match atom {
            Atom::Variable(_) => true,
            Atom::Op(op, operands) => {
                let divides = matches!(op, Op::TruncDiv | Op::FloorDiv | Op::TruncRem | Op::FloorRem);
                operands.iter().all(Self::is_total) && (!divides || operands[1].as_constant().is_some_and(|by| by > 0))
            }
        })
    }

    pub fn for_each_variable(&self, visit: &mut impl FnMut(&V)) {
        for atom in self.terms.iter().flat_map(|(atoms, _)| atoms) {
            match atom {
                Atom::Variable(variable) => visit(variable),
                Atom::Op(_, operands) => operands.iter().for_each(|operand| operand.for_each_variable(visit)),
            }
        }
    }

    pub fn any_variable(&self, mut test: impl FnMut(&V) -> bool) -> bool {
        let mut found = false;
        self.for_each_variable(&mut |variable| found = found || test(variable));
        found
    }

    pub fn mentions(&self, variable: &V) -> bool {
        self.any_variable(|other| other == variable)
    }

    /// `(a, b)` such that this is `a * variable + b`, and neither mentions the variable.
    pub fn linear_in(&self, variable: &V) -> Option<(Self, Self)> {
        let atom = Atom::Variable(variable.clone());
        let (with, without) = self.terms.iter().cloned().partition(|(atoms, _)| atoms.contains(&atom));
        let slope = Self { terms: with }.divided_exactly(&Self::atom(atom))?;
        let rest = Self { terms: without };
        (!slope.mentions(variable) && !rest.mentions(variable)).then_some((slope, rest))
    }

    /// Replaces every variable at once.
    pub fn map<W: Variable>(&self, replace: &mut impl FnMut(&V) -> Poly<W>) -> Poly<W> {
        let mut terms = Vec::new();
        for (atoms, coefficient) in &self.terms {
            let factors = atoms.iter().map(|atom| match atom {
                Atom::Variable(variable) => replace(variable),
                Atom::Op(op, operands) => Poly::op(*op, operands[0].map(replace), operands[1].map(replace)),
            });
            terms.extend((factors.product::<Poly<W>>() * *coefficient).terms);
        }
        Poly::from_terms(terms)
    }

    pub fn substitute(&self, variable: &V, value: &Self) -> Self {
        if !self.mentions(variable) {
            return self.clone();
        }
        self.map(&mut |other| if other == variable { value.clone() } else { Self::variable(other.clone()) })
    }

    /// `None` if a variable has no value, or the result is undefined or too large for 64 bits.
    pub fn evaluate(&self, value_of: &impl Fn(&V) -> Option<i64>) -> Option<i64> {
        self.terms.iter().try_fold(0i64, |sum, (atoms, coefficient)| {
            let term = atoms.iter().try_fold(*coefficient, |product, atom| {
                product.checked_mul(match atom {
                    Atom::Variable(variable) => value_of(variable)?,
                    Atom::Op(op, operands) => {
                        op.apply(operands[0].evaluate(value_of)?, operands[1].evaluate(value_of)?)?
                    }
                })
            });
            sum.checked_add(term?)
        })
    }

    /// Its terms and atoms at any depth, counted only until they pass `limit`.
    pub fn parts(&self, limit: usize) -> usize {
        let mut count = self.terms.len();
        for atom in self.terms.iter().flat_map(|(atoms, _)| atoms) {
            if count > limit {
                break;
            }
            count += 1;
            if let Atom::Op(_, operands) = atom {
                operands.iter().for_each(|operand| count += operand.parts(limit.saturating_sub(count)));
            }
        }
        count
    }
}
