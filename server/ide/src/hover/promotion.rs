//! Why an operation has the type that inference gave it.

use sdfg_analysis::Typed;
use sdfg_ir::{BinaryOp, Callee, ExprKind, Function, Kind, Prim, UnaryOp, arith, listed};

use crate::markdown::{Phrase, code, words};

const NARROW: &str = "what is narrower than `int32` computes as `int32`";

/// "`float32 * int64` gives `float32`: why", and whether an operand is converted.
pub fn step(typed: &Typed) -> Option<(Phrase, bool)> {
    let (operation, result) = (typed.operation?, typed.dtype.as_ref()?);
    let operands = typed.operands().get(usize::from(operation == Callee::Select)..)?;
    let types: Vec<_> = operands.iter().map(|it| it.dtype.as_ref()).collect::<Option<_>>()?;
    let form = match (typed.expr.kind(), &types[..]) {
        (ExprKind::Call { callee, .. }, _) => format!("{}({})", last_name(callee), listed(&types)),
        (ExprKind::Binary(op, ..), [left, right]) => format!("{left} {} {right}", op.notation().0),
        (ExprKind::Unary(op, _), [only]) => {
            sdfg_ir::Expr::from(ExprKind::Unary(*op, sdfg_ir::Expr::name(only.to_string()))).to_string()
        }
        (_, [then, otherwise]) => format!("{then} if … else {otherwise}"),
        _ => return None,
    };
    let prims: Option<Vec<_>> = types.iter().map(|dtype| dtype.prim()).collect();
    let reason = prims.zip(result.prim()).and_then(|(prims, result)| reason(operation, operands, &prims, result));
    let phrase = code(form).words(" gives ").code(result);
    Some(reason.map_or((phrase.clone(), false), |reason| (phrase.words(": ").then(reason), true)))
}

/// Without its module, which text adds to a cast.
fn last_name(callee: &sdfg_ir::Expr) -> String {
    callee.dotted_name().unwrap_or_default().rsplit('.').next().unwrap_or_default().into()
}

fn reason(operation: Callee, operands: &[Typed], prims: &[Prim], result: Prim) -> Option<Phrase> {
    use BinaryOp::*;
    let widened = |prim: Prim| (arith::promoted(prim) != prim).then(|| words(NARROW));
    let (&first, &last) = prims.first().zip(prims.last())?;
    let joined = || prims.iter().find(|prim| **prim != first).and_then(|other| why_common(first, *other)).map(words);
    match operation {
        Callee::Cast(_) => loss(first, result).map(words),
        Callee::Unary(UnaryOp::Not) | Callee::Binary(And | Or) => None,
        Callee::Unary(_) | Callee::Binary(Shl | Shr) => widened(first),
        Callee::Binary(op) if op.is_comparison() => {
            let why = why_common(first, last)?;
            Some(words("both are compared as ").code(arith::common(first, last)).words(", since ").words(why))
        }
        Callee::Binary(Pow) if operands.last()?.literal().is_some_and(|it| it.fract() == 0.0) => {
            Some(words("a whole literal exponent multiplies the base by itself")).filter(|_| first != last)
        }
        Callee::Binary(Pow) if operands.last()?.literal().is_some_and(|it| it.abs() == 0.5) => {
            Some(words("an exponent of a half takes the root of the base"))
        }
        Callee::Binary(Div) if result.is_integer() => {
            let promotion = why_common(first, last).map_or_else(Phrase::default, |why| words(why).words(", and "));
            Some(promotion.words("integers divide as in C, dropping the fraction"))
        }
        Callee::Binary(_) => why_common(first, last).map(words),
        Callee::Select => joined(),
        Callee::Function(_) if result == Prim::Float64 && prims.iter().all(|it| it.integer_range().is_some()) => {
            Some(words("a mathematical function computes integers as `float64`"))
        }
        Callee::Function(_) if first.is_complex() && result == first.real() => {
            Some(words("the result has the type of a complex number's parts"))
        }
        Callee::Function(_) => joined(),
    }
}

/// The rule behind [`arith::common`]. `None` if neither operand changes.
fn why_common(left: Prim, right: Prim) -> Option<&'static str> {
    let (common, is_whole) = (arith::common(left, right), |prim: Prim| prim.integer_range().is_some());
    let is_signed = |prim: Prim| prim.kind() == Kind::Signed;
    Some(match () {
        _ if left == common && right == common => return None,
        _ if common.is_complex() => "beside a complex number, a number becomes complex with the wider precision",
        _ if is_whole(left) != is_whole(right) => "an integer beside a float becomes that float",
        _ if common.is_float() => "the wider float wins",
        _ if common.kind() == Kind::Unsigned && (is_signed(left) || is_signed(right)) => {
            "a signed integer beside an unsigned one that is as wide becomes unsigned"
        }
        _ if left.bytes().min(right.bytes()) < 4 && common == Prim::Int32 => NARROW,
        _ => "the wider integer wins",
    })
}

/// What a conversion can do to a value.
fn loss(from: Prim, to: Prim) -> Option<&'static str> {
    Some(match (from.integer_range(), to.integer_range()) {
        _ if from == to => return None,
        _ if to == Prim::Bool => "all but zero becomes true",
        _ if from.is_complex() && !to.is_complex() => "the imaginary part has no place there",
        (None, Some(_)) => "the fraction is dropped",
        (Some(from), Some(to)) if from.start() < to.start() || from.end() > to.end() => {
            "what does not fit wraps around"
        }
        (Some(_), None) if from.bytes() >= to.real().bytes() => "large values are rounded",
        (None, None) if from.real() != to.real() && from.real().bytes() >= to.real().bytes() => "the value is rounded",
        _ => return None,
    })
}

pub fn conversion(from: Prim, to: Prim) -> Phrase {
    if from == to {
        return words("as ").code(to);
    }
    let converted = words("converted from ").code(from).words(" to ").code(to);
    loss(from, to).map_or(converted.clone(), |loss| converted.words(": ").words(loss))
}

/// Why a literal without a suffix has its type.
pub fn of_literal(typed: &Typed) -> Phrase {
    words(match typed.expr.kind() {
        ExprKind::Int(_, None) => ", the first of `int32`, `uint32`, `int64` and `uint64` that holds it",
        ExprKind::Float(_, None) => ", as any real literal without a suffix",
        _ => "",
    })
}

/// The arguments of the function that is called.
pub fn takes(typed: &Typed) -> Option<Phrase> {
    let Callee::Function(function) = typed.operation? else { return None };
    let count = match (function, function.arity()) {
        (Function::Min | Function::Max, _) => "two or more ",
        (_, 1) => "one ",
        _ => "two ",
    };
    let kinds = match [Prim::Complex128, Prim::Float64].map(|prim| function.takes(prim)) {
        [true, _] => ["real or complex number", "real or complex numbers"],
        [false, true] => ["real number", "real numbers"],
        [false, false] => ["integer", "integers"],
    };
    Some(words(count).words(kinds[usize::from(function.arity() > 1)]))
}
