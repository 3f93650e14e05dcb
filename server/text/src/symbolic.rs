//! Arithmetic on symbolic expressions, which keeps them as people would write them.

use std::collections::BTreeMap;

use sdfg_ir::poly::Poly;
use sdfg_ir::{BinaryOp, Expr, ExprKind, Name, Range, Subset, UnaryOp, listed};

/// `numerator * factors / (denominator * divisors)`, which is exact in a symbolic expression.
struct Term {
    numerator: i128,
    denominator: i128,
    factors: Vec<Expr>,
    divisors: Vec<Expr>,
}

/// Gathers like terms and orders them: added terms, subtracted ones, then the constant. It is its own fixed point.
pub fn tidy(expr: &Expr) -> Expr {
    let mut terms = Vec::new();
    match expr.kind() {
        ExprKind::Name(name, _) => Expr::name(name.clone()),
        ExprKind::Int(value @ 0.., _) => integer(*value),
        _ if is_arithmetic(expr) => {
            add_terms(expr, 1, &mut terms).and_then(|()| sum(terms)).unwrap_or_else(|| expr.clone())
        }
        _ => expr.map_children(tidy),
    }
}

fn is_arithmetic(expr: &Expr) -> bool {
    use BinaryOp::{Add, Div, Mul, Sub};
    match expr.kind() {
        ExprKind::Int(..) | ExprKind::Binary(Add | Sub | Mul | Div, ..) | ExprKind::Unary(UnaryOp::Neg, _) => true,
        ExprKind::Float(value, _) => *value < 0.0,
        _ => false,
    }
}

fn is_sum(expr: &Expr) -> bool {
    matches!(expr.kind(), ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, ..))
}

fn integer(value: i128) -> Expr {
    i64::try_from(value).map_or_else(|_| ExprKind::Int(value, None).into(), Expr::int)
}

/// `None` after an overflow or a division by zero.
fn add_terms(expr: &Expr, scale: i128, terms: &mut Vec<Term>) -> Option<()> {
    if let ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), left, right) = expr.kind() {
        add_terms(left, scale, terms)?;
        return add_terms(right, if *op == BinaryOp::Add { scale } else { scale.checked_neg()? }, terms);
    }
    let mut term = Term { numerator: scale, denominator: 1, factors: Vec::new(), divisors: Vec::new() };
    term.multiply(expr, false)?;
    term.reduce()?;
    match &term.factors[..] {
        [only] if is_sum(only) && term.denominator == 1 && term.divisors.is_empty() => {
            add_terms(only, term.numerator, terms)
        }
        _ => {
            terms.push(term);
            Some(())
        }
    }
}

impl Term {
    fn multiply(&mut self, expr: &Expr, inverted: bool) -> Option<()> {
        match expr.kind() {
            ExprKind::Int(value, _) if inverted => self.denominator = self.denominator.checked_mul(*value)?,
            ExprKind::Int(value, _) => self.numerator = self.numerator.checked_mul(*value)?,
            ExprKind::Float(value, prim) if *value < 0.0 => {
                self.numerator = self.numerator.checked_neg()?;
                self.multiply(&ExprKind::Float(-value, *prim).into(), inverted)?;
            }
            ExprKind::Unary(UnaryOp::Neg, inner) => {
                self.numerator = self.numerator.checked_neg()?;
                self.multiply(inner, inverted)?;
            }
            ExprKind::Binary(op @ (BinaryOp::Mul | BinaryOp::Div), left, right) => {
                self.multiply(left, inverted)?;
                self.multiply(right, inverted != (*op == BinaryOp::Div))?;
            }
            _ => match tidy(expr) {
                collapsed if is_arithmetic(&collapsed) && !is_sum(&collapsed) => self.multiply(&collapsed, inverted)?,
                factor if inverted => self.divisors.push(factor),
                factor => self.factors.push(factor),
            },
        }
        Some(())
    }

    fn reduce(&mut self) -> Option<()> {
        let (mut a, mut b) = (self.numerator.checked_abs()?, self.denominator.checked_abs()?);
        while b != 0 {
            (a, b) = (b, a % b);
        }
        let common = a * self.denominator.signum();
        (self.numerator, self.denominator) = (self.numerator.checked_div(common)?, self.denominator / common);
        Some(())
    }

    fn is_constant(&self) -> bool {
        self.factors.is_empty() && self.divisors.is_empty()
    }

    fn written(self, negated: bool) -> Expr {
        let product = |coefficient: i128, factors: Vec<Expr>, negated: bool| {
            let leading = (coefficient != 1 || factors.is_empty()).then(|| integer(coefficient));
            let mut all = leading.into_iter().chain(factors);
            let first = all.next().unwrap_or_else(|| integer(1));
            let first = if negated { ExprKind::Unary(UnaryOp::Neg, first).into() } else { first };
            all.fold(first, |left, right| Expr::binary(BinaryOp::Mul, left, right))
        };
        let dividend = product(self.numerator.abs(), self.factors, negated);
        if self.denominator == 1 && self.divisors.is_empty() {
            return dividend;
        }
        Expr::binary(BinaryOp::Div, dividend, product(self.denominator, self.divisors, false))
    }
}

fn sum(terms: Vec<Term>) -> Option<Expr> {
    let (mut gathered, is_alone) = (BTreeMap::<_, Term>::new(), terms.len() == 1);
    for mut term in terms {
        term.factors.sort_by_cached_key(|factor| (is_sum(factor), factor.to_string()));
        term.divisors.sort_by_cached_key(Expr::to_string);
        let key = if is_alone { Default::default() } else { (listed(&term.factors), listed(&term.divisors)) };
        if let Some(like) = gathered.remove(&key) {
            let scaled = [term.numerator.checked_mul(like.denominator)?, like.numerator.checked_mul(term.denominator)?];
            term.numerator = scaled[0].checked_add(scaled[1])?;
            term.denominator = term.denominator.checked_mul(like.denominator)?;
            term.reduce()?;
        }
        gathered.insert(key, term);
    }
    let mut terms: Vec<Term> = gathered.into_values().filter(|term| term.numerator != 0).collect();
    let starts_with_constant = !terms.iter().any(|term| term.numerator > 0 && !term.is_constant());
    terms.sort_by_key(|term| match term.is_constant() {
        true if starts_with_constant && term.numerator > 0 => 0,
        true => 3,
        false => 1 + u8::from(term.numerator < 0),
    });
    let mut terms = terms.into_iter().map(|term| (term.numerator < 0, term));
    let first = terms.next().map_or_else(|| integer(0), |(negated, term)| term.written(negated));
    Some(terms.fold(first, |left, (negated, term)| {
        Expr::binary(if negated { BinaryOp::Sub } else { BinaryOp::Add }, left, term.written(false))
    }))
}

/// Most operands are sizes of scalars, or other literals.
fn combined(op: BinaryOp, left: &Expr, right: &Expr, fold: fn(i128, i128) -> Option<i128>) -> Expr {
    let folded = left.as_int().zip(right.as_int()).and_then(|(left, right)| fold(left, right));
    folded.filter(|value| *value >= 0).map_or_else(|| tidy(&Expr::binary(op, left.clone(), right.clone())), integer)
}

pub fn add(left: &Expr, right: &Expr) -> Expr {
    combined(BinaryOp::Add, left, right, i128::checked_add)
}

pub fn subtract(left: &Expr, right: &Expr) -> Expr {
    combined(BinaryOp::Sub, left, right, i128::checked_sub)
}

pub fn multiply(left: &Expr, right: &Expr) -> Expr {
    combined(BinaryOp::Mul, left, right, i128::checked_mul)
}

pub fn shifted(expr: &Expr, by: i64) -> Expr {
    add(expr, &Expr::int(by))
}

pub fn same_value(left: &Expr, right: &Expr) -> bool {
    // A polynomial rounds a quotient, which a value such as `alpha` must not.
    let is_integral = |expr: &Expr| !expr.any(|part| matches!(part.kind(), ExprKind::Binary(BinaryOp::Div, ..)));
    left == right
        || (is_integral(left) && is_integral(right) && constant_difference(left, right) == Some(0))
        || tidy(left) == tidy(right)
}

pub fn constant_difference(left: &Expr, right: &Expr) -> Option<i64> {
    (Poly::of_names(left)? - Poly::of_names(right)?).as_constant()
}

pub fn same_values(left: &[Expr], right: &[Expr]) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(left, right)| same_value(left, right))
}

pub fn same_range(left: &Range, right: &Range) -> bool {
    [(&left.start, &right.start), (&left.last, &right.last), (&left.step, &right.step), (&left.tile, &right.tile)]
        .into_iter()
        .all(|(left, right)| same_value(left, right))
}

pub fn same_subset(left: &Subset, right: &Subset) -> bool {
    left.rank() == right.rank() && left.0.iter().zip(&right.0).all(|(left, right)| same_range(left, right))
}

pub fn is(expr: &Expr, value: i64) -> bool {
    expr.as_int().map_or_else(|| expr.as_name().is_none() && same_value(expr, &Expr::int(value)), |n| n == value.into())
}

/// Replaces names, but not those of functions.
pub fn substitute(expr: &Expr, value_of: &mut dyn FnMut(&Name) -> Option<Expr>) -> Expr {
    match expr.kind() {
        ExprKind::Name(name, _) => value_of(name).unwrap_or_else(|| expr.clone()),
        _ => map_operands(expr, |child| substitute(child, value_of)),
    }
}

/// As [`Expr::map_children`], but it leaves the name of a called function alone.
pub fn map_operands(expr: &Expr, mut map: impl FnMut(&Expr) -> Expr) -> Expr {
    let mut skips = matches!(expr.kind(), ExprKind::Call { callee, .. } if callee.dotted_name().is_some());
    expr.map_children(|child| if std::mem::take(&mut skips) { child.clone() } else { map(child) })
}

/// Whether it reads a name that passes the test.
pub fn mentions(expr: &Expr, mut test: impl FnMut(&Name) -> bool) -> bool {
    let mut found = false;
    sdfg_analysis::names::in_expr(expr, &mut |usage, name, _| {
        found = found || (usage != sdfg_analysis::names::Use::Call && test(name));
    });
    found
}

pub fn call(name: &str, arguments: impl IntoIterator<Item = Expr>) -> Expr {
    ExprKind::Call { callee: Expr::name(name), arguments: arguments.into_iter().collect(), keywords: Vec::new() }.into()
}

/// `not condition`, without a double negation.
pub fn negated(condition: &Expr) -> Expr {
    match condition.kind() {
        ExprKind::Unary(UnaryOp::Not, inner) => inner.clone(),
        _ => Expr::new(ExprKind::Unary(UnaryOp::Not, condition.clone()), condition.range()),
    }
}

/// What holds where no condition does. `None` if there are none.
pub fn none_of(conditions: &[Expr]) -> Option<Expr> {
    conditions.iter().map(negated).reduce(|left, right| Expr::binary(BinaryOp::And, left, right))
}

#[cfg(test)]
mod tests {
    use sdfg_formats::python::{Dialect, expression};
    use sdfg_ir::Generation;

    use super::*;

    fn parsed(text: &str) -> Expr {
        expression(text, Dialect::Symbolic, Generation::Two).value
    }

    #[test]
    fn tidies_as_people_write() {
        for (written, tidied) in [
            ("-3 + N + 1", "N - 2"),
            ("-start + stop - 1 + 1", "stop - start"),
            ("-i + 31", "31 - i"),
            ("2 * (N - 1) + 2", "2 * N"),
            ("1/4*N", "N / 4"),
            ("N/2 + N/2 - N", "0"),
            ("(N + 1) * M * -1", "-M * (N + 1)"),
            ("Min(-1 + N, 1i64 + i)", "Min(N - 1, i + 1)"),
            ("-(N // 2)", "-(N // 2)"),
            ("N / 0 + 1", "N / 0 + 1"),
        ] {
            assert_eq!(tidy(&parsed(written)).to_string(), tidied);
            assert_eq!(tidy(&parsed(tidied)).to_string(), tidied);
        }
    }

    #[test]
    fn a_quotient_is_not_its_rounded_value() {
        assert!(same_value(&parsed("N * (M + 1)"), &parsed("M * N + N")));
        assert!(!same_value(&parsed("1 / 2"), &parsed("0")));
    }
}
