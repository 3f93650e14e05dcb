//! A count as a number, or as the shortest formula that comes to hand.

use std::collections::{BTreeMap, BTreeSet};

use sdfg_ir::Expr;
use sdfg_ir::poly::{Op, Poly};

use super::count::{Count, Product, Ratio, Value, Variable, gcd};

/// A longer polynomial is not worth tidying.
const MOST_PARTS: usize = 128;

/// Its factors, and their weight.
type Term = (Vec<Value>, Ratio);

/// `N - 1` where DaCe wrote `-1 + N`. Only for integers.
pub fn tidy(expr: &Expr) -> String {
    Poly::of_names(expr).map_or_else(|| expr.to_string(), |poly| poly.to_string())
}

/// `None` if it names a variable.
pub fn number(count: &Count) -> Option<u128> {
    match count.terms.iter().collect::<Vec<_>>()[..] {
        [] => Some(0),
        [(product, &Ratio(number, 1))] if product.values().next().is_none() => number.try_into().ok(),
        _ => None,
    }
}

/// An expression of the text syntax, whose divisions leave no remainder.
pub fn formula(count: &Count) -> String {
    let terms: Vec<Term> = count.terms.iter().map(|(product, weight)| (factors(product), *weight)).collect();
    // Multiplying out a factor of several names makes many terms.
    let mut groups: BTreeMap<Vec<&Value>, Vec<Term>> = BTreeMap::new();
    for term in &terms {
        groups.entry(term.0.iter().filter(|it| names(it).len() > 1).collect()).or_default().push(term.clone());
    }
    let grouped = groups.into_values().flat_map(|group| gathered(&group).map_or(group, |term| vec![term])).collect();
    let forms = gathered(&terms).map(|term| vec![term]).into_iter().chain([terms.clone(), grouped]);
    forms.map(written).min_by_key(String::len).unwrap_or_default()
}

fn names(value: &Value) -> BTreeSet<Variable> {
    let mut names = BTreeSet::new();
    value.for_each_variable(&mut |variable| _ = names.insert(variable.clone()));
    names
}

/// The terms of a polynomial without divisions and the like.
fn monomials(value: &Value) -> Option<Vec<Term>> {
    let Some(name) = names(value).pop_first() else {
        let number = value.as_constant()?;
        return Some(Vec::from_iter((number != 0).then(|| (Vec::new(), Ratio(number.into(), 1)))));
    };
    let (rest, name) = (value.substitute(&name, &0.into()), Value::variable(name));
    let mut terms = monomials(&(value - &rest).divided_exactly(&name)?)?;
    terms.iter_mut().for_each(|(factors, _)| factors.push(name.clone()));
    Some([terms, monomials(&rest)?].concat())
}

/// With powers, and the highest first.
fn expanded(value: &Value) -> String {
    let is_short = value.parts(MOST_PARTS) <= MOST_PARTS;
    (is_short && value.is_sum() && value.is_plain())
        .then(|| monomials(value))
        .flatten()
        .map_or_else(|| value.to_string(), written)
}

/// With its guards as factors that are 1 or 0.
fn factors(product: &Product) -> Vec<Value> {
    let mut factors = product.factors.clone();
    for guard in &product.guards {
        match factors.iter_mut().find(|factor| *factor == guard) {
            Some(factor) => *factor = Value::op(Op::Max, 0.into(), guard.clone()),
            None => factors.push(Value::op(Op::Less, 0.into(), guard.clone() + 1)),
        }
    }
    factors
}

/// As one product: what all terms share, and the rest multiplied out.
fn gathered(terms: &[Term]) -> Option<Term> {
    let (mut rests, mut shared) = (terms.to_vec(), Vec::new());
    for factor in &terms.first()?.0 {
        let positions: Option<Vec<_>> = rests.iter().map(|(rest, _)| rest.iter().position(|it| it == factor)).collect();
        if let Some(positions) = positions {
            rests.iter_mut().zip(positions).for_each(|((rest, _), position)| drop(rest.remove(position)));
            shared.push(factor.clone());
        }
    }
    let multiple = |all: i128, (_, weight): &Term| all.checked_mul(weight.1 / gcd(all, weight.1));
    let denominator = terms.iter().try_fold(1, multiple)?;
    let multiplied = |(rest, weight): Term| {
        let whole = i64::try_from(weight.times(Ratio(denominator, 1))?.0).ok()?;
        Some(rest.into_iter().product::<Value>() * whole)
    };
    shared.push(rests.into_iter().map(multiplied).sum::<Option<Value>>()?);
    shared.last().filter(|sum| sum.parts(MOST_PARTS) <= MOST_PARTS)?;
    let mut term = (Vec::new(), Ratio(1, denominator));
    shared.into_iter().try_for_each(|factor| split(factor, &mut term))?;
    // Polynomials wrap at 64 bits.
    (sampled(std::slice::from_ref(&term))? == sampled(terms)?).then_some(term)
}

/// Multiplies a term by a factor, with the small numbers and the names that divide it as factors of their own.
fn split(mut factor: Value, (factors, weight): &mut Term) -> Option<()> {
    for divisor in [2, 3, 5, 7].map(Value::from).into_iter().chain(names(&factor).into_iter().map(Value::variable)) {
        while let Some(quotient) = factor.divided_exactly(&divisor).filter(|_| factor.as_constant().is_none()) {
            match divisor.as_constant() {
                Some(number) => *weight = weight.times(Ratio(number.into(), 1))?,
                None => factors.push(divisor.clone()),
            }
            factor = quotient;
        }
    }
    match factor.as_constant() {
        Some(number) => *weight = weight.times(Ratio(number.into(), 1))?,
        None => factors.push(factor),
    }
    Some(())
}

/// Where every variable has one small value.
fn sampled(terms: &[Term]) -> Option<Ratio> {
    let times = |product: Ratio, factor: &Value| product.times(Ratio(factor.evaluate(&|_| Some(11))?.into(), 1));
    terms.iter().try_fold(Ratio(0, 1), |sum, (factors, weight)| sum.plus(factors.iter().try_fold(*weight, times)?))
}

fn written(mut terms: Vec<Term>) -> String {
    terms.retain(|(_, weight)| weight.0 != 0);
    terms.iter_mut().for_each(|(factors, _)| factors.sort_by_key(|factor| (factor.is_sum(), factor.clone())));
    terms.sort_by_key(|(factors, weight)| (std::cmp::Reverse(factors.len()), weight.0 < 0));
    let mut text = String::new();
    for (factors, Ratio(numerator, denominator)) in &terms {
        text += match (text.is_empty(), *numerator < 0) {
            (true, is_negative) => ["", "-"][usize::from(is_negative)],
            (false, is_negative) => [" + ", " - "][usize::from(is_negative)],
        };
        let number =
            (numerator.unsigned_abs() != 1 || factors.is_empty()).then(|| numerator.unsigned_abs().to_string());
        let is_alone = factors.len() == 1 && (*numerator, *denominator) == (1, 1);
        let powers = factors.chunk_by(|one, other| one == other).map(|run| match run {
            [only] if is_alone => expanded(only),
            [only] if only.is_sum() => format!("({})", expanded(only)),
            [only] => only.as_factor(),
            _ if run[0].as_variable().is_some() => format!("{}**{}", run[0], run.len()),
            _ => format!("({})**{}", run[0], run.len()),
        });
        text += &number.into_iter().chain(powers).collect::<Vec<_>>().join(" * ");
        if *denominator != 1 {
            text += &format!(" / {denominator}");
        }
    }
    if text.is_empty() { "0".into() } else { text }
}
