//! Ranges as text writes them, with the end excluded.

use sdfg_ir::poly::Poly;
use sdfg_ir::{BinaryOp, Expr, Range, Subset};

use crate::symbolic::{add, is, multiply, same_value, shifted, subtract, tidy};

/// A step whose sign is not known counts up.
pub fn direction(step: &Expr) -> i64 {
    if tidy(step).as_int().is_some_and(|step| step < 0) { -1 } else { 1 }
}

/// Without `stop` itself.
pub fn range(start: Expr, stop: &Expr, step: Expr) -> Range {
    Range { start, last: shifted(stop, -direction(&step)), step, tile: Expr::int(1) }
}

pub fn stop(range: &Range) -> Expr {
    shifted(&range.last, direction(&range.step))
}

pub fn is_index(range: &Range) -> bool {
    is(&range.step, 1) && is(&range.tile, 1) && same_value(&range.start, &range.last)
}

pub fn is_element(subset: &Subset) -> bool {
    subset.0.iter().all(is_index)
}

/// How many indices a range without tiles holds.
pub fn size(range: &Range) -> Expr {
    let sign = Expr::int(direction(&range.step));
    let (span, step) = (multiply(&subtract(&stop(range), &range.start), &sign), multiply(&range.step, &sign));
    if divides(&step, &span) {
        return tidy(&Expr::binary(BinaryOp::Div, span, step));
    }
    Expr::binary(BinaryOp::TruncDiv, shifted(&add(&span, &step), -1), step)
}

pub fn divides(divisor: &Expr, dividend: &Expr) -> bool {
    let quotient = || Poly::of_names(dividend)?.divided_exactly(&Poly::of_names(divisor)?);
    is(divisor, 1) || (divisor.as_int().is_some() && quotient().is_some())
}
