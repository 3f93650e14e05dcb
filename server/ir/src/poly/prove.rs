//! Inequalities between polynomials, given the ranges of some variables. The answer is "yes" or "unknown".

use super::{Poly, Variable};

/// Variables with their least and greatest values. A bound may mention only variables that were pushed before it.
#[derive(Clone, Debug)]
pub struct Bounds<V> {
    ranges: Vec<(V, Poly<V>, Poly<V>)>,
}

impl<V> Default for Bounds<V> {
    fn default() -> Self {
        Self { ranges: Vec::new() }
    }
}

impl<V: Variable> Bounds<V> {
    pub fn push(&mut self, variable: V, least: Poly<V>, greatest: Poly<V>) {
        self.ranges.push((variable, least, greatest));
    }

    pub fn pop(&mut self) {
        self.ranges.pop();
    }

    /// A lower bound that mentions none of the bounded variables.
    pub fn least(&self, poly: &Poly<V>) -> Option<Poly<V>> {
        let mut poly = poly.clone();
        for (variable, least, greatest) in self.ranges.iter().rev() {
            if poly.mentions(variable) {
                let (slope, rest) = poly.linear_in(variable)?;
                let end = if slope.as_constant()? > 0 { least } else { greatest };
                poly = slope * end + rest;
            }
        }
        Some(poly)
    }

    /// An upper bound that mentions none of the bounded variables.
    pub fn greatest(&self, poly: &Poly<V>) -> Option<Poly<V>> {
        Some(-self.least(&-poly.clone())?)
    }

    pub fn proves_less(&self, left: &Poly<V>, right: &Poly<V>) -> bool {
        self.least(&(right - left)).and_then(|gap| gap.as_constant()).is_some_and(|gap| gap > 0)
    }
}
