//! Sums and products. One operand is mostly a constant, and then the other is changed in place.

use std::ops::{Add, Mul, Neg, Sub};
use std::sync::Arc;

use super::{Atom, Factors, HIGHEST_EXPANDED_DEGREE, Op, Poly, Variable};

/// Past this many terms and atoms a product stays factored, so that input cannot make a polynomial explode.
const MOST_EXPANDED_PARTS: usize = 1024;

impl<V: Variable> Poly<V> {
    fn plus(mut self, constant: i64) -> Self {
        // The term without atoms sorts first.
        match self.terms.first_mut().filter(|(atoms, _)| atoms.is_empty()) {
            Some((_, own)) if own.wrapping_add(constant) == 0 => _ = self.terms.remove(0),
            Some((_, own)) => *own = own.wrapping_add(constant),
            None if constant != 0 => self.terms.insert(0, (Factors::new(), constant)),
            None => {}
        }
        self
    }

    fn times(mut self, factor: i64) -> Self {
        self.terms.retain_mut(|(_, coefficient)| {
            *coefficient = coefficient.wrapping_mul(factor);
            *coefficient != 0
        });
        self
    }

    fn degree(&self) -> usize {
        self.terms.iter().map(|(atoms, _)| atoms.len()).max().unwrap_or(0)
    }
}

impl<V> From<i64> for Poly<V> {
    fn from(value: i64) -> Self {
        Self { terms: if value == 0 { Vec::new() } else { vec![(Factors::new(), value)] } }
    }
}

impl<V: Variable> From<&Poly<V>> for Poly<V> {
    fn from(poly: &Poly<V>) -> Self {
        poly.clone()
    }
}

impl<V: Variable, R: Into<Poly<V>>> Add<R> for Poly<V> {
    type Output = Self;

    fn add(mut self, other: R) -> Self {
        let mut other = other.into();
        if let Some(constant) = other.as_constant() {
            return self.plus(constant);
        }
        self.terms.append(&mut other.terms);
        Self::from_terms(self.terms)
    }
}

impl<V: Variable, R: Into<Poly<V>>> Sub<R> for Poly<V> {
    type Output = Self;

    fn sub(self, other: R) -> Self {
        self + other.into().times(-1)
    }
}

impl<V: Variable, R: Into<Poly<V>>> Mul<R> for Poly<V> {
    type Output = Self;

    fn mul(self, other: R) -> Self {
        let other = other.into();
        match (self.as_constant(), other.as_constant()) {
            (_, Some(factor)) => self.times(factor),
            (Some(factor), _) => other.times(factor),
            _ => &self * &other,
        }
    }
}

impl<V: Variable> Add for &Poly<V> {
    type Output = Poly<V>;

    fn add(self, other: Self) -> Poly<V> {
        self.clone() + other
    }
}

impl<V: Variable> Sub for &Poly<V> {
    type Output = Poly<V>;

    fn sub(self, other: Self) -> Poly<V> {
        if self == other { 0.into() } else { self.clone() - other }
    }
}

impl<V: Variable> Mul for &Poly<V> {
    type Output = Poly<V>;

    fn mul(self, other: Self) -> Poly<V> {
        if self.as_constant().is_some() || other.as_constant().is_some() {
            return self.clone() * other;
        }
        let copies = |poly: &Poly<V>, by: &Poly<V>| poly.parts(MOST_EXPANDED_PARTS) * by.terms.len();
        if copies(self, other) + copies(other, self) > MOST_EXPANDED_PARTS
            || self.degree() + other.degree() > HIGHEST_EXPANDED_DEGREE
        {
            return Poly::atom(Atom::Op(Op::Mul, Arc::new([self.clone(), other.clone()])));
        }
        Poly::from_terms(self.terms.iter().flat_map(|(left, a)| {
            other.terms.iter().map(move |(right, b)| {
                let mut atoms: Factors<V> = left.iter().chain(right).cloned().collect();
                atoms.sort();
                (atoms, a.wrapping_mul(*b))
            })
        }))
    }
}

impl<V: Variable> Neg for Poly<V> {
    type Output = Self;

    fn neg(self) -> Self {
        self.times(-1)
    }
}

impl<V: Variable> std::iter::Sum for Poly<V> {
    fn sum<I: Iterator<Item = Self>>(polys: I) -> Self {
        Self::from_terms(polys.flat_map(|poly| poly.terms))
    }
}

impl<V: Variable> std::iter::Product for Poly<V> {
    fn product<I: Iterator<Item = Self>>(polys: I) -> Self {
        polys.reduce(|product, poly| product * poly).unwrap_or_else(|| 1.into())
    }
}
