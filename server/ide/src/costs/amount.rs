//! A count as it is shown.

use std::fmt;

use super::count::Count;
use super::formula::{formula, number};

const LONGEST_READABLE: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Exactly,
    AtMost,
    AtLeast,
}

/// So many operations or bytes. It has neither a formula nor a number if it is unknown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Amount {
    /// In the sizes, and in the counters and the data around a map.
    pub formula: Option<(Bound, String)>,
    /// If the given values of the sizes decide it.
    pub number: Option<(Bound, u128)>,
    /// Why it is not exact.
    pub doubt: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Operations,
    Bytes,
}

impl Amount {
    /// Of one count, with names for the sizes and with their values.
    pub(super) fn of(symbolic: &Count, given: &Count) -> Amount {
        let bound = |count: &Count| match (count.too_high, count.too_low) {
            (None, None) => Some(Bound::Exactly),
            (Some(_), None) => Some(Bound::AtMost),
            (None, Some(_)) if !count.terms.is_empty() => Some(Bound::AtLeast),
            _ => None,
        };
        let number = bound(given).zip(number(given));
        let doubt = |count: &Count| count.too_low.or(count.too_high);
        let formula = bound(symbolic).map(|bound| (bound, formula(symbolic)));
        let is_settled = number.is_some() && formula.is_none();
        Amount { formula, number, doubt: doubt(given).or(doubt(symbolic).filter(|_| !is_settled)) }
    }

    /// The number with its unit, as in `at most 1.5 MiB`.
    pub fn figure(&self, unit: Unit) -> Option<String> {
        let (bound, number) = self.number?;
        let shifts = [(60, "EiB"), (50, "PiB"), (40, "TiB"), (30, "GiB"), (20, "MiB"), (10, "KiB")];
        Some(match shifts.into_iter().find(|(shift, _)| unit == Unit::Bytes && number >> shift > 0) {
            Some((shift, name)) => format!("{bound}{:.1} {name}", number as f64 / (1u64 << shift) as f64),
            None => format!("{bound}{} {}", crate::markdown::grouped(number), unit.name(number == 1)),
        })
    }

    /// The formula, unless it is only the number again, or too long to read.
    pub fn telling_formula(&self) -> Option<(Bound, &str)> {
        let (bound, formula) = self.formula.as_ref().filter(|(_, formula)| formula.len() <= LONGEST_READABLE)?;
        self.number.is_none_or(|(_, number)| number.to_string() != *formula).then_some((*bound, formula))
    }
}

impl Unit {
    pub fn name(self, is_one: bool) -> &'static str {
        match self {
            Unit::Operations => ["operations", "operation"][usize::from(is_one)],
            Unit::Bytes => ["bytes", "byte"][usize::from(is_one)],
        }
    }
}

impl Bound {
    /// What stands before the amount.
    pub fn prefix(self) -> &'static str {
        match self {
            Bound::Exactly => "",
            Bound::AtMost => "at most ",
            Bound::AtLeast => "at least ",
        }
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.prefix())
    }
}
