//! Stores that convert without saying so, and lose values.

use sdfg_analysis::{Typed, Typing};
use sdfg_ir::{
    BinaryOp, Callee, Data, Diagnostic, ExprKind, Function, Kind, Name, Part, Prim, UnaryOp, named_constant, rule,
};

use super::promotion::LOSSY_PROMOTION;
use super::site::{Site, Step, StepKind, root_name};
use crate::context::InGraph;

rule! {
    /// A value is stored in a type that cannot hold it, and nothing says that this is meant.
    ///
    /// It covers tasklets, transitions, copies, library nodes, constants and the symbols that a nested graph is given.
    /// A tasklet's variable has the type of its first value, so `s = 0` makes an integer. A write with conflict
    /// resolution converts its value first, so `*= 0.5` multiplies integers by 0.
    ///
    /// Lost precision is reported only where it comes from data: a `float64` literal gives no warning, nor does an
    /// integer symbol. A cast, such as `dace.float32(x)`, says that the loss is meant.
    LOSSY_STORE = "lossy-store", Warning
}

/// How much an operand's type says about its values.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Trust {
    /// Whether they are whole, real or complex.
    Kind,
    Width,
}

/// What a conversion does to some values, and what must be known of them to say so.
pub(super) fn loss(source: Prim, target: Prim) -> Option<(&'static str, Trust)> {
    let is_narrower = target.real().bytes() < source.real().bytes();
    match (source.kind(), target.kind()) {
        (Kind::Bool, _) => None,
        (_, Kind::Bool) => Some(("keeps only whether it is zero", Trust::Kind)),
        (Kind::Complex, kind) if kind != Kind::Complex => Some(("drops the imaginary part", Trust::Kind)),
        (Kind::Float, Kind::Signed | Kind::Unsigned) => Some(("drops the fraction", Trust::Kind)),
        (Kind::Float | Kind::Complex, _) => is_narrower.then_some(("loses precision", Trust::Width)),
        (_, Kind::Float | Kind::Complex) => None,
        _ => is_narrower.then_some(("drops the high bits", Trust::Width)),
    }
}

/// A literal, or a name such as `inf`.
pub(super) fn constant(value: &Typed) -> Option<f64> {
    match value.expr.kind() {
        ExprKind::Unary(UnaryOp::Neg, _) => Some(-constant(&value.parts[0])?),
        _ => value.literal().or_else(|| named_constant(&value.expr.dotted_name()?).filter(|it| !it.is_finite())),
    }
}

/// What a literal becomes in an integer type, if that is another number. `-1` is how people write the greatest
/// unsigned.
pub(super) fn literal_loss(value: f64, target: Prim) -> Option<String> {
    let range = target.integer_range().filter(|_| target != Prim::Bool)?;
    if !value.is_finite() || value != -1.0 && !(*range.start() as f64..=*range.end() as f64).contains(&value.trunc()) {
        return Some(format!("lies outside {} to {}", range.start(), range.end()));
    }
    (value.fract() != 0.0).then(|| format!("becomes {}", value.trunc() as i128))
}

pub(super) fn lossy(at: &InGraph, site: &Site, step: &Step, is_whole: &dyn Fn(&Name) -> bool) -> Option<Diagnostic> {
    let target = step.target.as_ref().filter(|_| step.kind != StepKind::Declare)?;
    let (value, operand) = (&step.value, site.operand(target));
    let symbol = root_name(target).filter(|_| !site.is_tasklet()).map(|name| (name, at.graph.symbols.get(name)));
    if let Some((name, None)) = symbol {
        let promoted = site.types.of_expr(&value.expr, Typing::Promoted(at.program.generation))?;
        let (source, lost) = stored_loss(site, value, promoted, is_whole)?;
        let message = format!("DaCe's promotion makes `{name}` a `{promoted}`; for a `{source}` that {lost}");
        return Some(
            Diagnostic::new(&LOSSY_PROMOTION, site.location(value), message).help("declare the symbol's type"),
        );
    }
    let stored = target.prim()?;
    let name = || operand.map_or_else(|| site.shown(target), |operand| format!("`{}`", operand.name));
    let message = match constant(value) {
        Some(number) => {
            let lost = literal_loss(number, stored)?;
            format!("stored in {}, which holds `{stored}`, {} {lost}", name(), site.shown(value))
        }
        None => {
            let (source, lost) = stored_loss(site, value, stored, is_whole)?;
            // A variable's width is its author's choice more often than a slip.
            if operand.is_none() && site.is_tasklet() && loss(source, stored)?.1 == Trust::Width {
                return None;
            }
            format!("storing `{source}` in {}, which holds `{stored}`, {lost}", name())
        }
    };
    let diagnostic = Diagnostic::new(&LOSSY_STORE, site.location(value), message);
    let cast = format!("if that is meant, write `dace.{stored}(...)`");
    Some(match (operand, symbol) {
        (Some(operand), _) => {
            let diagnostic = diagnostic.label(operand.data.origin.part(Part::DType), "declared here");
            match &operand.edge.memlet.wcr {
                _ if step.kind == StepKind::Update
                    || value.literal().is_some() && operand.edge.memlet.wcr.is_none() =>
                {
                    diagnostic.help("change the value or the type")
                }
                Some(_) if value.literal().is_some() => {
                    diagnostic.help("it is converted before it meets the old value: read that, and assign the result")
                }
                _ => site.with_cast(diagnostic.help(cast), value, stored),
            }
        }
        (_, Some((_, Some(symbol)))) => diagnostic.label(symbol.origin, "declared here").help(cast),
        _ if target.expr.as_name().is_some() => {
            diagnostic.help("a variable has the type of its first value: start with a wider one, such as `0.0`")
        }
        _ => site.with_cast(diagnostic.help(cast), value, stored),
    })
}

/// The type of a value and what storing it loses, if an operand that it is computed from loses the same.
/// `is_whole` knows the floating-point data that holds only whole numbers.
pub(super) fn stored_loss(
    site: &Site,
    value: &Typed,
    target: Prim,
    is_whole: &dyn Fn(&Name) -> bool,
) -> Option<(Prim, &'static str)> {
    let source = value.prim()?;
    let (lost, needed) = loss(source, target)?;
    let is_wide = |leaf: &Typed| match leaf.expr.kind() {
        ExprKind::Float(number, _) => target.is_integer() && number.fract() != 0.0,
        ExprKind::Complex(_, imaginary, _) => !target.is_complex() && *imaginary != 0.0,
        ExprKind::Int(..) | ExprKind::Bool(_) => false,
        _ if target.is_integer()
            && leaf.prim().is_some_and(Prim::is_float)
            && data_name(site, leaf).is_some_and(is_whole) =>
        {
            false
        }
        _ => trust(site, leaf) >= needed && leaf.prim().is_some_and(|prim| loss(prim, target) == Some((lost, needed))),
    };
    has_wide_operand(value, target, &is_wide).then_some((source, lost))
}

fn data_name<'t>(site: &'t Site, leaf: &'t Typed) -> Option<&'t Name> {
    site.operand(leaf).map(|operand| operand.name).or_else(|| root_name(leaf).filter(|_| !site.is_tasklet()))
}

/// Frontends keep literals and counters in symbols, variables and transient scalars of the widest type.
fn trust(site: &Site, leaf: &Typed) -> Trust {
    match site.operand(leaf) {
        Some(operand) if !is_temporary(operand.data) => Trust::Width,
        _ => Trust::Kind,
    }
}

pub(super) fn is_temporary(data: &Data) -> bool {
    data.transient && data.shape.iter().all(|extent| extent.as_int() == Some(1))
}

fn has_wide_operand(value: &Typed, target: Prim, is_wide: &dyn Fn(&Typed) -> bool) -> bool {
    use BinaryOp::{BitAnd, FloorDiv, FloorRem, Shr, TruncDiv, TruncRem};
    let any = |operands: &[Typed]| operands.iter().any(|operand| has_wide_operand(operand, target, is_wide));
    match value.operation {
        // These give whole numbers, or bound their result.
        Some(Callee::Binary(TruncDiv | FloorDiv)) if target.is_integer() => false,
        Some(Callee::Binary(TruncRem | FloorRem | BitAnd | Shr) | Callee::Cast(_)) => false,
        Some(Callee::Function(function)) if function.rounds() => false,
        Some(Callee::Function(Function::Min))
            if value.prim().is_some_and(Prim::is_integer)
                && value.operands().iter().filter_map(constant).any(|limit| literal_loss(limit, target).is_none()) =>
        {
            false
        }
        _ if value.prim() == Some(Prim::Bool) => false,
        Some(Callee::Select) => any(value.operands().get(1..).unwrap_or_default()),
        // `sqrt` and its like make fractions of integers.
        Some(Callee::Function(_)) if value.operands().iter().all(|it| it.prim().is_some_and(Prim::is_integer)) => {
            value.prim().is_some_and(Prim::is_float) && target.is_integer() || any(value.operands())
        }
        Some(_) => any(value.operands()),
        None => is_wide(value),
    }
}
