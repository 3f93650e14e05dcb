//! Which operation takes which type.

use sdfg_analysis::Typed;
use sdfg_ir::{BinaryOp, Callee, DType, Diagnostic, Expr, ExprKind, Function, Part, Prim, UnaryOp, arith, rule};

use super::Checker;
use super::site::Site;

rule! {
    /// An operator or a function is not defined for the type of its operand.
    ///
    /// Bit operations, `gcd` and `lcm` take integers. Complex numbers have no order, so no `<`, `min`, `max`, `//`, `%`
    /// or rounding: use `abs(z)` or `z.real`. Structs, callbacks, lists, slices and strings are no numbers, and `@` is
    /// a library node, which code cannot hold. It is a warning where an integer is divided by a literal 0, or shifted
    /// by as many bits as it has.
    INVALID_OPERAND = "invalid-operand", Error
}

rule! {
    /// Code uses a whole array as a number, or indexes a number.
    ///
    /// Conditions and tasklets compute one number at a time: an array is only an address there. Pick an element, or put
    /// the tasklet in a map whose memlets move one element each. It is a warning where a condition tests the address,
    /// and where a tasklet combines two whole arrays, as graphs for tile processors do with a back end of their own.
    ARRAY_AS_NUMBER = "array-as-number", Error
}

rule! {
    /// Vectors of different widths meet, or a vector meets a place that has not its width.
    ///
    /// A scalar beside a vector is repeated for each lane. A vector connector on an array of scalars needs a memlet of
    /// as many elements as it has lanes, or a conflict resolution, which folds the lanes into one element.
    VECTOR_WIDTH = "vector-width", Error
}

impl Checker<'_, '_> {
    pub(super) fn operation(&self, site: &Site, typed: &Typed) -> Option<Diagnostic> {
        let (operation, operands) = (typed.operation?, typed.operands());
        if operation == Callee::Select {
            return tested_array(site, operands.first()?).or_else(|| mixed_widths(site, typed, operands.get(1..)?));
        }
        whole_array(site, operation, operands)
            .or_else(|| mixed_widths(site, typed, operands))
            .or_else(|| {
                operands.iter().filter(|_| !is_equality(operation)).find_map(|operand| python_value(site, operand))
            })
            .or_else(|| self.no_number(site, operation, operands))
            .or_else(|| undefined(site, typed, operation))
            .or_else(|| undefined_value(site, typed, operation))
    }

    fn no_number(&self, site: &Site, operation: Callee, operands: &[Typed]) -> Option<Diagnostic> {
        operands.iter().find_map(|operand| {
            let help = match operand.dtype.as_ref()? {
                DType::Struct(_) if !self.may_be_overloaded(site, "operator") => "use one of its fields",
                DType::Callback(_) if !is_equality(operation) => "call it",
                _ => return None,
            };
            let message = format!("{} is a `{}`, and no number", site.shown(operand), operand.dtype.as_ref()?);
            Some(Diagnostic::new(&INVALID_OPERAND, site.location(operand), message).help(help))
        })
    }
}

fn is_equality(operation: Callee) -> bool {
    matches!(operation, Callee::Binary(BinaryOp::Eq | BinaryOp::Ne))
}

pub(super) fn is_module(site: &Site, expr: &Expr) -> bool {
    expr.as_name().is_some_and(|name| matches!(name.as_str(), "math" | "numpy" | "np") && !site.types.defines(name))
}

/// A value that only Python could compute with, where a number belongs.
pub(super) fn python_value(site: &Site, typed: &Typed) -> Option<Diagnostic> {
    let is_slice = |index: &Expr| matches!(index.kind(), ExprKind::Slice { .. });
    let (what, help) = match typed.expr.kind() {
        ExprKind::List(_) | ExprKind::Tuple(_) => {
            ("a sequence", "pass the values one by one, or declare a `const` array")
        }
        ExprKind::None => ("nothing", "write `0` or `nan`"),
        ExprKind::Lambda(..) => ("a function", "write out what it computes"),
        ExprKind::Attribute(module, name) if is_module(site, module) && Callee::from_name(name).is_some() => {
            ("a function", "call it")
        }
        ExprKind::Str(_) => ("a string", "write the number without quotes"),
        // A transition may write one element as a range.
        ExprKind::Subscript(_, indices) if site.is_tasklet() && indices.iter().any(is_slice) => {
            ("a slice", "index one element, in a loop or a map")
        }
        _ => return None,
    };
    let message = format!("{} is {what}, and no number", site.shown(typed));
    Some(Diagnostic::new(&INVALID_OPERAND, site.location(typed), message).help(help))
}

pub(super) fn is_array(typed: &Typed) -> bool {
    matches!(&typed.dtype, Some(DType::Pointer(element)) if matches!(**element, DType::Prim(_) | DType::Vector(..)))
}

pub(super) fn array_as_number(site: &Site, array: &Typed, but: &str) -> Diagnostic {
    let message = format!("{} is a whole array, but {but}", site.shown(array));
    let diagnostic = Diagnostic::new(&ARRAY_AS_NUMBER, site.location(array), message);
    match site.operand(array).and_then(|operand| Some((operand, operand.edge.memlet.subset.as_ref()?))) {
        Some((operand, subset)) => diagnostic
            .label(operand.edge.origin.part(Part::Subset), format!("it stands for `{}[{subset}]`", operand.name))
            .help("index it, or let its memlet move one element"),
        None => diagnostic.help("index it, or reduce it to a scalar first"),
    }
}

pub(super) fn tested_array(site: &Site, condition: &Typed) -> Option<Diagnostic> {
    let diagnostic = is_array(condition).then(|| array_as_number(site, condition, "only its address is tested"));
    diagnostic.map(Diagnostic::as_warning)
}

/// C++ can move an address by an integer, test it, and compare it with another.
fn whole_array(site: &Site, operation: Callee, operands: &[Typed]) -> Option<Diagnostic> {
    let array = operands.iter().find(|operand| is_array(operand))?;
    let is_refused = match operation {
        Callee::Binary(BinaryOp::Add) => operands.iter().all(is_array) || operands.iter().any(is_fractional),
        Callee::Binary(BinaryOp::Sub) => operands.iter().any(is_fractional) || operands[0].prim().is_some(),
        Callee::Binary(op) if op.is_comparison() => operands.iter().any(|operand| operand.prim().is_some()),
        Callee::Binary(BinaryOp::And | BinaryOp::Or) | Callee::Unary(UnaryOp::Not) => return tested_array(site, array),
        Callee::Cast(prim) => !prim.is_integer() || prim.bytes() < 8,
        _ => true,
    };
    let but = || format!("`{}` takes numbers", spelling(operation));
    let diagnostic = is_refused.then(|| array_as_number(site, array, &but()))?;
    let is_on_tiles = site.is_tasklet() && matches!(operands, [left, right] if is_array(left) && is_array(right));
    Some(if is_on_tiles { diagnostic.as_warning() } else { diagnostic })
}

fn is_fractional(typed: &Typed) -> bool {
    typed.prim().is_some_and(|prim| prim.integer_range().is_none())
}

fn spelling(operation: Callee) -> &'static str {
    match operation {
        Callee::Function(function) => function.name(),
        Callee::Cast(prim) => prim.name(),
        Callee::Binary(op) => op.notation().0,
        Callee::Unary(UnaryOp::Neg) => "-",
        Callee::Unary(UnaryOp::Plus) => "+",
        Callee::Unary(UnaryOp::Not) => "not",
        Callee::Unary(UnaryOp::Invert) => "~",
        Callee::Select => "if",
    }
}

pub(super) fn lanes(dtype: &DType) -> Option<i128> {
    if let DType::Vector(_, lanes) = dtype { lanes.as_int() } else { None }
}

fn mixed_widths(site: &Site, typed: &Typed, operands: &[Typed]) -> Option<Diagnostic> {
    let mut vectors = operands.iter().filter_map(|operand| Some((operand, lanes(operand.dtype.as_ref()?)?)));
    let (first, width) = vectors.next()?;
    let (second, other) = vectors.find(|&(_, other)| other != width)?;
    let message = format!("{} has {width} lanes, but {} has {other}", site.shown(first), site.shown(second));
    Some(Diagnostic::new(&VECTOR_WIDTH, site.location(typed), message).help("give both the same width"))
}

fn undefined(site: &Site, typed: &Typed, operation: Callee) -> Option<Diagnostic> {
    let report = |message| Diagnostic::new(&INVALID_OPERAND, site.location(typed), message);
    if operation == Callee::Binary(BinaryOp::MatMul) {
        return Some(report("code cannot multiply matrices with `@`".into()).help("use a `MatMul` node, or `*`"));
    }
    let (culprit, prim) = typed.operands().iter().find_map(|operand| {
        let prim = operand.prim()?;
        let is_defined = match operation {
            Callee::Binary(op) => arith::is_defined(op, arith::promoted(prim)),
            Callee::Unary(UnaryOp::Invert) => prim.integer_range().is_some(),
            Callee::Function(function) => function.takes(prim),
            _ => true,
        };
        (!is_defined).then_some((operand, prim))
    })?;
    let name = spelling(operation);
    let diagnostic = report(format!("`{name}` is not defined for {}, which is `{prim}`", site.shown(culprit)));
    let orders = match operation {
        Callee::Binary(op) => op.is_comparison(),
        other => matches!(other, Callee::Function(Function::Min | Function::Max | Function::FMin | Function::FMax)),
    };
    Some(match operation {
        _ if orders => diagnostic.help("complex numbers have no order: compare their `abs` or their `.real`"),
        _ if prim.is_complex() => diagnostic.help("take its `.real` and `.imag` apart"),
        Callee::Binary(BinaryOp::BitXor) => diagnostic.help("`^` is the exclusive or of integers; a power is `**`"),
        _ if matches!(culprit.expr.kind(), ExprKind::Name(..) | ExprKind::Subscript(..)) => {
            site.with_cast(diagnostic.help("it takes integers: cast the operand"), culprit, Prim::Int64)
        }
        _ => diagnostic.help("it takes integers: cast the operand"),
    })
}

/// What C++ compiles, and leaves undefined.
fn undefined_value(site: &Site, typed: &Typed, operation: Callee) -> Option<Diagnostic> {
    use BinaryOp::{Div, FloorDiv, FloorRem, Shl, Shr, TruncDiv, TruncRem};
    let (Callee::Binary(op), [left, right]) = (operation, typed.operands()) else { return None };
    let (prim, by) = (typed.prim().filter(|prim| prim.is_integer())?, right.expr.as_int()?);
    let report = |message| Diagnostic::new(&INVALID_OPERAND, site.location(typed), message).as_warning();
    let bits = 8 * prim.bytes() as i128;
    match op {
        Div | FloorDiv | FloorRem | TruncDiv | TruncRem if by == 0 => {
            Some(report(format!("{} divides an integer by 0", site.shown(typed))).help("change the divisor"))
        }
        Shl | Shr if !(0..bits).contains(&by) => {
            let diagnostic = report(format!("{} has {bits} bits, and cannot be shifted by {by}", site.shown(left)));
            Some(match by {
                32..64 => site.with_cast(diagnostic.help("cast it to a type of 64 bits"), left, Prim::Int64),
                _ => diagnostic.help(format!("shift by 0 to {}", bits - 1)),
            })
        }
        _ => None,
    }
}
