//! Operands that C++ converts to another type than their author expects.

use sdfg_analysis::Typed;
use sdfg_ir::{BinaryOp, Callee, Diagnostic, ExprKind, Function, Kind, Prim, UnaryOp, arith, rule};

use super::site::{Site, Step, StepKind};
use crate::wording::FURTHER_PLACES;

rule! {
    /// Operands meet in a type that cannot hold one of them, or their result.
    ///
    /// A signed integer that is compared with or divided by an unsigned one becomes unsigned, and a difference of
    /// unsigned integers wraps before it is stored in a wider type. A wide integer with a 16-bit float becomes that
    /// float. `~` of a `bool` is an integer that is never zero, and `a < b < c` compares a `bool` with `c`.
    ///
    /// A symbol that is assigned but not declared gets its type from DaCe's [promotion](types.md), in which `bool` with
    /// `int32` gives `bool`. Cast an operand, or declare the symbol.
    LOSSY_PROMOTION = "lossy-promotion", Warning
}

rule! {
    /// `/` divides two integers, and the truncated quotient is then used as a floating-point number.
    ///
    /// Code means what it does in C++, where `1 / 2` is 0. Cast an operand or write `1.0 / 2` for the exact quotient,
    /// and `//` for the whole one.
    INTEGER_DIVISION = "integer-division", Warning
}

rule! {
    /// A literal makes a GPU kernel compute in `float64` on data that is all `float32`.
    ///
    /// `0.1` is a `float64`, and widens what it meets. Most GPUs take 32 or 64 times as long for that, and the best
    /// twice. Cast the literal, as in `dace.float32(0.1)`. There is no warning for a single operation with a literal
    /// that `float32` holds exactly, which compilers narrow themselves.
    WIDENED_FLOAT = "widened-float", Warning
}

/// The first conversion of a statement that is likely not meant.
pub(super) fn trap(site: &Site, step: &Step) -> Option<Diagnostic> {
    let stored = step.target.as_ref().and_then(Typed::prim);
    let mut found = stored.and_then(|stored| converted(site, &step.value, stored));
    let is_tested = step.kind == StepKind::Condition || stored == Some(Prim::Bool);
    found = found.or_else(|| is_tested.then(|| inverted_truth(site, &step.value)).flatten());
    step.value.walk(&mut |typed| {
        if found.is_none() {
            found = chained(site, typed)
                .or_else(|| mixed_operands(site, typed))
                .or_else(|| converted_operands(site, typed));
        }
    });
    found
}

fn converted_operands(site: &Site, typed: &Typed) -> Option<Diagnostic> {
    let operands = typed.operands();
    let to = match typed.operation? {
        Callee::Binary(BinaryOp::And | BinaryOp::Or) | Callee::Unary(UnaryOp::Not) => {
            return operands.iter().find_map(|operand| inverted_truth(site, operand));
        }
        Callee::Select => return inverted_truth(site, operands.first()?),
        // The exponent of `n ** (1 / 2)`.
        Callee::Binary(BinaryOp::Pow) if operands.get(1)?.parts.iter().all(|it| it.literal().is_some()) => {
            Prim::Float64
        }
        Callee::Binary(_) => operands.iter().map(Typed::prim).reduce(|a, b| Some(arith::common(a?, b?)))??,
        Callee::Function(function) if !function.rounds() => typed.prim()?,
        // `ceil(n / 2)` comes too late, but is how DaCe prints the exact quotients of symbols.
        Callee::Function(Function::Ceil) if operands.first()?.parts.iter().any(|it| site.operand(it).is_some()) => {
            Prim::Float64
        }
        _ => return None,
    };
    operands.iter().find_map(|operand| converted(site, operand, to))
}

/// An integer result that has lost something by the time that it is converted to a type which could hold it.
fn converted(site: &Site, value: &Typed, to: Prim) -> Option<Diagnostic> {
    let from = value.prim().filter(|prim| prim.is_integer())?;
    let op = match value.expr.kind() {
        ExprKind::Unary(UnaryOp::Neg, _) => return converted(site, &value.parts[0], to),
        ExprKind::Binary(op, ..) => op,
        _ => return None,
    };
    let [left, right] = &value.parts[..] else { return None };
    let is_real = to.integer_range().is_none();
    match op {
        BinaryOp::Div if is_real => {
            let is_exact = |(dividend, divisor): (f64, f64)| dividend % divisor == 0.0;
            if right.literal() == Some(1.0) || left.literal().zip(right.literal()).is_some_and(is_exact) {
                return None;
            }
            let message = format!("{} divides integers, and drops the fraction", site.shown(value));
            let diagnostic = Diagnostic::new(&INTEGER_DIVISION, site.location(value), message);
            Some(site.with_cast(diagnostic.help("cast an operand, or write `//` if that is meant"), left, to.real()))
        }
        BinaryOp::Sub
            if from.kind() == Kind::Unsigned && (is_real || to.kind() == Kind::Signed && to.bytes() > from.bytes()) =>
        {
            value.parts.iter().all(|operand| site.operand(operand).is_some()).then(|| {
                let message = format!("{} is `{from}`, so a negative result is large as `{to}`", site.shown(value));
                let diagnostic = Diagnostic::new(&LOSSY_PROMOTION, site.location(value), message);
                site.with_cast(diagnostic.help("cast an operand first"), left, to.real())
            })
        }
        BinaryOp::Pow if is_real && right.literal()? < 0.0 => {
            let message = format!("{} divides 1 by an integer, and drops the fraction", site.shown(value));
            let diagnostic = Diagnostic::new(&INTEGER_DIVISION, site.location(value), message);
            Some(site.with_cast(diagnostic.help("cast the base"), left, to.real()))
        }
        BinaryOp::Mul if is_real => {
            converted(site, left, to).filter(|_| left.parts.iter().all(|it| it.literal().is_some()))
        }
        _ => None,
    }
}

/// DaCe hands `a < b < c` to C++ as it is.
fn chained(site: &Site, typed: &Typed) -> Option<Diagnostic> {
    let orders = |it: &Typed| {
        matches!(it.expr.kind(), ExprKind::Binary(BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge, ..))
    };
    let [left, right] = &typed.parts[..] else { return None };
    (orders(typed) && orders(left) && right.prim() != Some(Prim::Bool)).then(|| {
        let message = format!("this compares the 0 or 1 of {} with {}", site.shown(left), site.shown(right));
        Diagnostic::new(&LOSSY_PROMOTION, site.location(typed), message)
            .help("comparisons do not chain: join two with `and`")
    })
}

fn inverted_truth(site: &Site, tested: &Typed) -> Option<Diagnostic> {
    let is_truth =
        tested.operation == Some(Callee::Unary(UnaryOp::Invert)) && tested.operands().first()?.prim()? == Prim::Bool;
    is_truth.then(|| {
        let message = format!("{} inverts the bits of an integer 0 or 1, so it is always true", site.shown(tested));
        Diagnostic::new(&LOSSY_PROMOTION, site.location(tested), message).help("write `not`")
    })
}

/// Only for operands whose values could be any of their type: data, and negative literals.
fn mixed_operands(site: &Site, typed: &Typed) -> Option<Diagnostic> {
    use BinaryOp::{And, Div, FloorDiv, FloorRem, Ge, Gt, Le, Lt, Or, TruncDiv, TruncRem};
    let [left, right] = typed.operands() else { return None };
    let minds_sign = match typed.operation? {
        Callee::Binary(And | Or) => return None,
        Callee::Binary(op) => matches!(op, Lt | Le | Gt | Ge | Div | TruncDiv | FloorDiv | TruncRem | FloorRem),
        Callee::Function(Function::Min | Function::Max) => true,
        _ => return None,
    };
    let common = arith::common(left.prim()?, right.prim()?);
    [(left, right), (right, left)].into_iter().find_map(|(operand, other)| {
        let (prim, beside) = (operand.prim()?, other.prim()?);
        let is_data = site.operand(operand).is_some()
            || !site.is_tasklet() && matches!(operand.expr.kind(), ExprKind::Subscript(..));
        let is_negative = operand.literal().is_some_and(|value| value < 0.0);
        let (lost, cast, to) = match (prim.kind(), common.kind()) {
            (Kind::Signed, Kind::Unsigned) if minds_sign && (is_data || is_negative) => {
                ("which makes a negative value large", other, Prim::Int64)
            }
            (Kind::Signed | Kind::Unsigned, Kind::Float) if is_data && common.bytes() <= 2 && prim.bytes() >= 4 => {
                ("which cannot hold most of its values", other, Prim::Float32)
            }
            _ => return None,
        };
        let message = format!("beside `{beside}`, the `{prim}` {} becomes `{common}`, {lost}", site.shown(operand));
        let diagnostic = Diagnostic::new(&LOSSY_PROMOTION, site.location(typed), message);
        Some(site.with_cast(diagnostic.help("cast an operand to the type that is meant"), cast, to))
    })
}

/// One message for a tasklet, whose data is nowhere wider than `float32`.
pub(super) fn widened(site: &Site, steps: &[&Step]) -> Option<Diagnostic> {
    let is_wide = |prim: Prim| prim.real() == Prim::Float64;
    if !site.is_tasklet() || site.operands.iter().any(|operand| operand.data.dtype.prim().is_some_and(is_wide)) {
        return None;
    }
    let mut literals = Vec::new();
    for step in steps {
        let is_stored = step.target.as_ref().and_then(Typed::prim) == Some(Prim::Float32);
        widening_literals(&step.value, is_stored, &mut literals);
    }
    let (first, others) = literals.split_first()?;
    let message =
        format!("{} is `float64`, and makes this kernel compute its `float32` data in that", site.shown(first));
    let diagnostic = Diagnostic::new(&WIDENED_FLOAT, site.location(first), message).help("write `dace.float32(...)`");
    let further = others.iter().take(FURTHER_PLACES);
    let diagnostic = further.fold(diagnostic, |all, other| all.label(site.location(other), "so does this one"));
    Some(site.with_cast(diagnostic, first, Prim::Float32))
}

/// `is_narrowed`: the value becomes a `float32` again at once.
fn widening_literals<'t>(typed: &'t Typed, is_narrowed: bool, found: &mut Vec<&'t Typed>) {
    use BinaryOp::{Add, Div, Mul, Pow, Sub};
    let is_cast = typed.operation == Some(Callee::Cast(Prim::Float32));
    typed.parts.iter().for_each(|part| widening_literals(part, is_cast, found));
    let (is_selection, is_basic) = match typed.operation {
        Some(Callee::Binary(Pow)) if typed.prim() == Some(Prim::Float32) => return,
        Some(Callee::Binary(op)) => (op.is_comparison(), matches!(op, Add | Sub | Mul | Div)),
        Some(Callee::Function(function)) => (false, matches!(function, Function::Min | Function::Max)),
        _ => return,
    };
    if typed.operands().iter().any(|operand| operand.prim() == Some(Prim::Float32)) {
        found.extend(typed.operands().iter().filter(|operand| {
            let Some(value) = operand.literal().filter(|_| operand.prim() == Some(Prim::Float64)) else { return false };
            f64::from(value as f32) != value || !(is_selection || is_basic && is_narrowed)
        }));
    }
}
