//! Numbers of operations or bytes, as sums of products that stay factored.

use std::collections::BTreeMap;
use std::fmt;

use sdfg_ir::Name;
use sdfg_ir::poly::Poly;

/// Conditions within conditions multiply the terms.
const MOST_TERMS: usize = 512;
pub const TOO_INTRICATE: &str = "the sum is too large or too intricate";

pub type Value = Poly<Variable>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variable {
    pub name: Name,
    pub role: Role,
    /// Those of a loop's body come after its counter.
    pub serial: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// The caller chooses it.
    Size,
    Counter,
    /// Only a run can tell its value.
    Opaque,
}

impl fmt::Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)
    }
}

pub fn has(value: &Value, role: Role) -> bool {
    value.any_variable(|variable| variable.role == role)
}

/// In lowest terms, over a positive denominator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ratio(pub i128, pub i128);

pub fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a.wrapping_abs() } else { gcd(b, a.wrapping_rem(b)) }
}

impl Ratio {
    fn reduced(numerator: i128, denominator: i128) -> Ratio {
        let common = gcd(denominator, numerator);
        Ratio(numerator / common, denominator / common)
    }

    pub fn plus(self, other: Ratio) -> Option<Ratio> {
        let numerator = self.0.checked_mul(other.1)?.checked_add(other.0.checked_mul(self.1)?)?;
        Some(Ratio::reduced(numerator, self.1.checked_mul(other.1)?))
    }

    pub fn times(self, other: Ratio) -> Option<Ratio> {
        Some(Ratio::reduced(self.0.checked_mul(other.0)?, self.1.checked_mul(other.1)?))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Product {
    pub factors: Vec<Value>,
    /// The product is 0 unless each of these is at least 0.
    pub guards: Vec<Value>,
    /// It counts something only together with other terms, so it cannot be bounded or left out alone.
    pub is_signed: bool,
}

impl Product {
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.factors.iter().chain(&self.guards)
    }

    pub fn map(&self, replace: impl Fn(&Value) -> Value) -> Product {
        let [factors, guards] = [&self.factors, &self.guards].map(|values| values.iter().map(&replace).collect());
        Product { factors, guards, is_signed: self.is_signed }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Count {
    pub terms: BTreeMap<Product, Ratio>,
    /// Why the truth may be less.
    pub too_high: Option<&'static str>,
    /// Why it may be more.
    pub too_low: Option<&'static str>,
}

impl Count {
    pub fn of(number: usize) -> Count {
        Count::default().rebuilt(|count| count.add(Product::default(), Ratio(number as i128, 1)))
    }

    pub fn unknown(reason: &'static str) -> Count {
        Count { too_low: Some(reason), ..Count::default() }
    }

    /// `None` if the numbers or the terms grow too much.
    pub fn add(&mut self, mut product: Product, mut weight: Ratio) -> Option<()> {
        if product.guards.iter().any(|guard| guard.as_constant().is_some_and(|guard| guard < 0)) {
            return Some(());
        }
        for number in product.factors.iter().filter_map(Value::as_constant) {
            weight = weight.times(Ratio(number.into(), 1))?;
        }
        for values in [&mut product.factors, &mut product.guards] {
            values.retain(|value| value.as_constant().is_none());
            values.sort();
        }
        product.guards.dedup();
        product.is_signed &= product.values().count() > 0;
        let sum = self.terms.remove(&product).map_or(Some(weight), |known| known.plus(weight))?;
        if sum.0 != 0 {
            self.terms.insert(product, sum);
        }
        (self.terms.len() <= MOST_TERMS).then_some(())
    }

    /// With the same doubts, and the terms that `fill` adds.
    pub fn rebuilt(&self, fill: impl FnOnce(&mut Count) -> Option<()>) -> Count {
        let mut count = Count { terms: BTreeMap::new(), ..*self };
        fill(&mut count).map_or_else(|| Count::unknown(TOO_INTRICATE), |()| count)
    }

    pub fn plus(mut self, other: Count) -> Count {
        (self.too_high, self.too_low) = (self.too_high.or(other.too_high), self.too_low.or(other.too_low));
        let added = other.terms.into_iter().try_for_each(|(product, weight)| self.add(product, weight));
        added.map_or_else(|| Count::unknown(TOO_INTRICATE), |()| self)
    }

    pub fn times(&self, factors: &[Value], guards: &[Value], by: Ratio) -> Count {
        if guards.iter().any(|guard| guard.as_constant().is_some_and(|guard| guard < 0)) {
            return Count::default();
        }
        self.rebuilt(|count| {
            self.terms.iter().try_for_each(|(product, weight)| {
                let (factors, guards) = ([&product.factors, factors].concat(), [&product.guards, guards].concat());
                count.add(Product { factors, guards, ..*product }, weight.times(by)?)
            })
        })
    }

    pub fn scaled(&self, by: usize) -> Count {
        self.times(&[], &[], Ratio(by as i128, 1))
    }

    /// Of work that may not happen.
    pub fn at_most(self, reason: &'static str) -> Count {
        Count { too_high: self.too_high.or((!self.terms.is_empty()).then_some(reason)), ..self }
    }

    /// Of work that happens any number of times.
    pub fn however_often(self, reason: &'static str) -> Count {
        if self == Count::default() { self } else { Count::unknown(self.too_low.unwrap_or(reason)) }
    }

    /// Of one of two pieces of work.
    pub fn either(mut self, other: Count, reason: &'static str) -> Count {
        if self == other {
            return self;
        }
        let is_whole = |(product, weight): (&Product, &Ratio)| !product.is_signed && weight.0 > 0;
        if !self.terms.iter().chain(&other.terms).all(is_whole) {
            return self.plus(other).at_most(reason);
        }
        self.terms.retain(|product, own| {
            let theirs = other.terms.get(product).copied().unwrap_or(Ratio(0, 1));
            let Some(excess) = own.plus(Ratio(-theirs.0, theirs.1)) else { return true };
            *own = excess;
            excess.0 > 0
        });
        self.plus(other).at_most(reason)
    }

    /// Leaves out the terms that name a variable.
    pub fn without(mut self, is_unknown: impl Fn(&Variable) -> bool, reason: &'static str) -> Count {
        let is_lost = |product: &Product| product.values().any(|value| value.any_variable(&is_unknown));
        if !self.terms.keys().any(is_lost) {
            return self;
        }
        if self.terms.iter().any(|(product, weight)| product.is_signed || weight.0 < 0) {
            return Count::unknown(reason);
        }
        self.terms.retain(|product, _| !is_lost(product));
        Count { too_low: self.too_low.or(Some(reason)), ..self }
    }
}

/// What some work computes and moves.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub operations: Count,
    pub read: Count,
    pub written: Count,
}

impl Tally {
    pub fn computing(operations: Count) -> Tally {
        Tally { operations, ..Tally::default() }
    }

    pub fn unknown(reason: &'static str) -> Tally {
        Tally::default().map(|_| Count::unknown(reason))
    }

    pub fn map(self, mut change: impl FnMut(Count) -> Count) -> Tally {
        Tally { operations: change(self.operations), read: change(self.read), written: change(self.written) }
    }

    fn zip(self, other: Tally, join: impl Fn(Count, Count) -> Count) -> Tally {
        let operations = join(self.operations, other.operations);
        Tally { operations, read: join(self.read, other.read), written: join(self.written, other.written) }
    }

    pub fn either(self, other: Tally, reason: &'static str) -> Tally {
        self.zip(other, |one, other| one.either(other, reason))
    }

    pub fn at_most(self, reason: &'static str) -> Tally {
        self.map(|count| count.at_most(reason))
    }
}

impl std::ops::Add for Tally {
    type Output = Tally;

    fn add(self, other: Tally) -> Tally {
        self.zip(other, Count::plus)
    }
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Tally>>(tallies: I) -> Tally {
        tallies.fold(Tally::default(), std::ops::Add::add)
    }
}
