//! Values in a place that takes another kind of value: a target, a condition, a loop or a subscript.

use sdfg_analysis::Typed;
use sdfg_ir::{BinaryOp, DType, DataKind, Diagnostic, Expr, ExprKind, Part};

use super::operands::{
    ARRAY_AS_NUMBER, INVALID_OPERAND, VECTOR_WIDTH, array_as_number, is_array, lanes, python_value, tested_array,
};
use super::site::{Site, Step, StepKind};
use crate::side::Side;

/// A value that cannot go where its statement puts it.
pub(super) fn misfit(site: &Site, step: &Step) -> Option<Diagnostic> {
    let value = &step.value;
    if step.kind == StepKind::Condition {
        return tested_array(site, value);
    }
    if step.kind == StepKind::Iterate && matches!(value.dtype, Some(DType::Prim(_) | DType::Pointer(_))) {
        let message = format!("a loop cannot go over {}", site.shown(value));
        return Some(Diagnostic::new(&INVALID_OPERAND, site.location(value), message).help("count over a `range`"));
    }
    let target = step.target.as_ref()?;
    if let (ExprKind::Tuple(places), ExprKind::Tuple(values)) = (target.expr.kind(), value.expr.kind()) {
        let message = || format!("{} values are assigned to {} places", values.len(), places.len());
        let report = || Diagnostic::new(&INVALID_OPERAND, site.location(value), message()).help("give one to each");
        return (places.len() != values.len()).then(report);
    }
    if let Some(error) = target.prim().and_then(|_| python_value(site, value)) {
        return Some(error);
    }
    let (stored, shown) = (target.dtype.as_ref()?, || site.shown(target));
    let operand = site.operand(target);
    if stored.prim().is_some()
        && let Some(array) = address(value)
    {
        return Some(array_as_number(site, array, &format!("{} holds one number", shown())));
    }
    let is_folded = operand.is_some_and(|operand| operand.edge.memlet.wcr.is_some());
    let report = |rule, given: &DType| {
        let message = format!("{} is a `{given}`, but {} holds a `{stored}`", site.shown(value), shown());
        Diagnostic::new(rule, site.location(value), message)
    };
    match (value.dtype.as_ref()?, stored) {
        (DType::Prim(_), _) if is_array(target) && site.is_tasklet() => {
            let diagnostic = array_as_number(site, target, "is assigned one number");
            // DaCe then writes the first element.
            let is_direct = operand.is_some_and(|it| it.edge.memlet.dynamic || it.data.is_stream());
            operand.map(|_| if is_direct { diagnostic.as_warning() } else { diagnostic })
        }
        (given @ DType::Vector(..), DType::Prim(_)) if !is_folded => {
            Some(report(&VECTOR_WIDTH, given).help("pick a lane, or declare the target as a vector"))
        }
        (given @ DType::Vector(..), DType::Vector(..)) if lanes(given)? != lanes(stored)? => {
            Some(report(&VECTOR_WIDTH, given).help("give both the same width"))
        }
        (given @ DType::Struct(_), DType::Prim(_)) | (given @ DType::Prim(_), DType::Struct(_)) => {
            Some(report(&INVALID_OPERAND, given).help("use a field of the struct"))
        }
        (given @ DType::Callback(_), DType::Prim(_)) => Some(report(&INVALID_OPERAND, given).help("call it")),
        _ => None,
    }
}

/// The array of a value that is only an address, as `A` and `A + 1` are.
fn address(value: &Typed) -> Option<&Typed> {
    match (value.expr.kind(), &value.parts[..]) {
        _ if is_array(value) => Some(value),
        (ExprKind::Binary(BinaryOp::Add, ..), [left, right]) => address(left).or_else(|| address(right)),
        (ExprKind::Binary(BinaryOp::Sub, ..), [left, right]) if right.prim().is_some() => address(left),
        (ExprKind::Select { .. }, [_, then, otherwise]) => address(then).or_else(|| address(otherwise)),
        _ => None,
    }
}

/// An index of what has no elements, or of a lane that a vector lacks.
pub(super) fn not_indexable(site: &Site, typed: &Typed, indices: &[Expr]) -> Option<Diagnostic> {
    let base = &typed.parts[0];
    let report = |rule, message| Diagnostic::new(rule, site.location(typed), message);
    let operand = site.operand(base).filter(|_| base.expr.as_name().is_some());
    let is_address = operand.is_some_and(|it| {
        matches!(it.declared, Some(DType::Pointer(_)))
            || it.data.is_stream()
            || it.side == Side::Output && it.edge.memlet.dynamic
    });
    match (base.dtype.as_ref()?, indices) {
        _ if is_address || !site.is_tasklet() && base.expr.as_name().is_none() => None,
        (vector @ DType::Vector(..), [index]) => {
            let (lane, lanes) = (index.as_int()?, lanes(vector)?);
            let message = format!("{} has {lanes} lanes, so none has the index {lane}", site.shown(base));
            (!(0..lanes).contains(&lane)).then(|| report(&VECTOR_WIDTH, message).help("lanes count from 0"))
        }
        (DType::Prim(prim), [index]) if is_one_number(site, base, index) => {
            let diagnostic =
                report(&ARRAY_AS_NUMBER, format!("{} is one `{prim}`, and has no elements", site.shown(base)));
            Some(match operand {
                Some(operand) => diagnostic
                    .label(operand.edge.origin.part(Part::Subset), "its memlet moves one element")
                    .help("drop the index, or let the memlet move a range"),
                None => diagnostic.help("drop the index"),
            })
        }
        _ => None,
    }
}

/// A connector or data of one element may take the index 0.
fn is_one_number(site: &Site, base: &Typed, index: &Expr) -> bool {
    match base.expr.kind() {
        ExprKind::Name(name, _) => index.as_int() != Some(0) && !site.types.has_elements(name),
        ExprKind::Subscript(..) => {
            site.operand(base).is_some_and(|it| it.data.kind == DataKind::Array && it.data.rank() == 1)
        }
        _ => false,
    }
}
