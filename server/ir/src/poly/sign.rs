//! Whether a polynomial is never negative, given the least values of some variables. The answer is "yes" or "unknown".

use super::{Atom, Op, Poly, Variable};

/// Each minimum or maximum doubles the cases.
const MOST_STEPS: usize = 64;
/// Beyond these a product could wrap.
const LARGEST_COEFFICIENT: u64 = 1 << 40;
const LARGEST_DIVISOR: i64 = 1 << 20;

struct Prover<'a, V> {
    least_of: &'a dyn Fn(&V) -> Option<i64>,
    steps: usize,
}

impl<V: Variable> Poly<V> {
    /// It holds wherever the polynomial is defined.
    pub fn is_never_negative(&self, least_of: &dyn Fn(&V) -> Option<i64>) -> bool {
        Prover { least_of, steps: 0 }.proves(self)
    }

    /// Whether it has no division, minimum or other such operation.
    pub fn is_plain(&self) -> bool {
        self.terms.iter().flat_map(|(atoms, _)| atoms).all(|atom| matches!(atom, Atom::Variable(_)))
    }

    fn is_small(&self) -> bool {
        self.terms.iter().all(|(_, coefficient)| coefficient.unsigned_abs() <= LARGEST_COEFFICIENT)
    }
}

impl<V: Variable> Prover<'_, V> {
    fn proves(&mut self, poly: &Poly<V>) -> bool {
        if let Some(value) = poly.as_constant() {
            return value >= 0;
        }
        self.steps += 1;
        if self.steps > MOST_STEPS || !poly.is_small() {
            return false;
        }
        let lone = poly.terms.iter().enumerate().find_map(|(at, (atoms, factor))| match atoms.as_slice() {
            [Atom::Op(op, operands)] => Some((at, *factor, *op, operands)),
            _ => None,
        });
        let Some((at, factor, op, operands)) = lone else { return self.has_no_negative_term(poly) };
        let mut rest = poly.clone();
        rest.terms.remove(at);
        factor.abs() <= LARGEST_DIVISOR
            && operands.iter().all(Poly::is_small)
            && self.proves_sum(&rest, factor, op, operands)
    }

    /// Of `rest + factor * (left op right)`.
    fn proves_sum(&mut self, rest: &Poly<V>, factor: i64, op: Op, [left, right]: &[Poly<V>; 2]) -> bool {
        let with = |value: Poly<V>| value * factor + rest;
        let worst = |least: Poly<V>, greatest: Poly<V>| if factor > 0 { least } else { greatest };
        match op {
            Op::Min | Op::Max if (op == Op::Max) == (factor > 0) => {
                self.proves(&with(left.clone())) || self.proves(&with(right.clone()))
            }
            Op::Min | Op::Max => self.proves(&with(left.clone())) && self.proves(&with(right.clone())),
            Op::FloorDiv | Op::TruncDiv => {
                let Some(by @ 1..=LARGEST_DIVISOR) = right.as_constant() else { return false };
                let upward = if op == Op::FloorDiv || self.proves(left) { 0 } else { by - 1 };
                let multiple = worst(left.clone() - (by - 1), left.clone() + upward);
                // A multiple of `by` that is above `-by` is not negative.
                self.proves(&(rest.clone() * by + multiple * factor + (by - 1)))
            }
            Op::FloorRem | Op::TruncRem => {
                let greatest = right.clone() - 1;
                let least = if op == Op::FloorRem || self.proves(left) { 0.into() } else { -greatest.clone() };
                self.proves(&greatest) && self.proves(&with(worst(least, greatest)))
            }
            Op::Less => self.proves(&with(worst(0.into(), 1.into()))),
            _ => false,
        }
    }

    /// With each variable counted from its least value.
    fn has_no_negative_term(&self, poly: &Poly<V>) -> bool {
        if !poly.is_plain() || poly.any_variable(|variable| (self.least_of)(variable).is_none()) {
            return false;
        }
        let from_least = |variable: &V| Poly::variable(variable.clone()) + (self.least_of)(variable).unwrap_or(0);
        let shifted = poly.map(&mut |variable| from_least(variable));
        shifted.is_plain() && shifted.terms.iter().all(|(_, coefficient)| *coefficient > 0)
    }
}
