//! Calls, many of which are DaCe's way to write an operator, a subscript or a symbol.

use sdfg_ir::{BinaryOp, Callee, Expr, ExprKind, Generation, Name, Prim, SymbolTraits, UnaryOp};

use super::lexer::TokenKind;
use super::literal::complex_parts;
use super::{Dialect, Parser, Result};

impl Parser<'_> {
    /// Reads what follows the opening parenthesis.
    pub(super) fn call(&mut self, callee: Expr) -> Result<ExprKind> {
        let (mut arguments, mut keywords) = (Vec::new(), Vec::new());
        for (keyword, value) in self.separated(")", Self::argument)? {
            match keyword {
                Some(keyword) => keywords.push((keyword, value)),
                None => arguments.push(value),
            }
        }
        // `Max(a, b, c)` folds into a chain.
        (1..arguments.len()).try_for_each(|_| self.count_operator())?;
        let meant = callee.as_name().and_then(|name| match (&**name, &arguments[..], self.dialect) {
            ("symbol", [symbol], Dialect::Symbolic) => with_traits(symbol, &keywords),
            _ if !keywords.is_empty() => None,
            (_, _, Dialect::Symbolic) => self.division(name, &arguments).or_else(|| symbolic(name, &arguments)),
            ("int64_t", [_], Dialect::Code) => Some(call_of("int64", &arguments)),
            (_, _, Dialect::Code) => self.division(name, &arguments),
        });
        let meant = meant.or_else(|| floored_quotient(&callee, &arguments));
        Ok(meant.unwrap_or(ExprKind::Call { callee, arguments, keywords }))
    }

    fn argument(&mut self) -> Result<(Option<Name>, Expr)> {
        let keyword = (self.kind() == TokenKind::Name && self.peek(1) == "=").then(|| self.advance().into());
        if keyword.is_some() {
            self.advance();
        }
        Ok((keyword, self.expression()?))
    }

    fn division(&self, name: &str, arguments: &[Expr]) -> Option<ExprKind> {
        let [dividend, divisor] = arguments else { return None };
        let op = match name {
            "Mod" if self.generation == Generation::Two => BinaryOp::FloorRem,
            "Mod_float" => return Some(call_of("fmod", arguments)),
            "Mod" | "CMod" | "FtnMod" => BinaryOp::TruncRem,
            "Modulo" | "Modulo_float" | "PyMod" | "FtnModulo" | "py_mod" => BinaryOp::FloorRem,
            "int_floor" => BinaryOp::TruncDiv,
            "py_floor" => BinaryOp::FloorDiv,
            _ => return None,
        };
        let [dividend, divisor] =
            of_one_type([dividend, divisor]).filter(|_| name.starts_with("py_")).unwrap_or([dividend, divisor]);
        Some(ExprKind::Binary(op, dividend.clone(), divisor.clone()))
    }
}

fn call_of(function: &str, arguments: &[Expr]) -> ExprKind {
    ExprKind::Call { callee: Expr::name(function), arguments: arguments.to_vec(), keywords: Vec::new() }
}

/// The operands that the writer gave one type, for the flooring functions of 1.0.2.
fn of_one_type(operands: [&Expr; 2]) -> Option<[&Expr; 2]> {
    let [left, right] = operands.map(|operand| match operand.kind() {
        ExprKind::Select { condition, then, otherwise } if condition.as_int() == Some(1) => {
            Some((then, Some(otherwise)))
        }
        ExprKind::Call { callee, arguments, .. } if let [operand] = &arguments[..] => {
            matches!(callee.as_name()?.as_str(), "int64" | "int64_t").then_some((operand, None))
        }
        _ => None,
    });
    let ((left, beside_left), (right, beside_right)) = (left?, right?);
    (beside_left.is_none_or(|it| it == right) && beside_right.is_none_or(|it| it == left)).then_some([left, right])
}

/// `dace.math.ifloor(a / b)` is what 1.0.2 makes of `a // b`.
fn floored_quotient(callee: &Expr, arguments: &[Expr]) -> Option<ExprKind> {
    let ([quotient], ExprKind::Attribute(..)) = (arguments, callee.kind()) else { return None };
    let ExprKind::Binary(BinaryOp::Div, dividend, divisor) = quotient.kind() else { return None };
    (callee.dotted_name()? == "dace.math.ifloor")
        .then(|| ExprKind::Binary(BinaryOp::TruncDiv, dividend.clone(), divisor.clone()))
}

/// `symbol($N, dtype=dace.int64, positive=True)`.
fn with_traits(symbol: &Expr, keywords: &[(Name, Expr)]) -> Option<ExprKind> {
    let mut traits = SymbolTraits::default();
    for (keyword, value) in keywords {
        match value.kind() {
            ExprKind::Bool(holds) => traits.assumptions.push((keyword.clone(), *holds)),
            _ if keyword == "dtype" => {
                traits.dtype = value.dotted_name().and_then(|name| Prim::from_name(name.trim_start_matches("dace.")))
            }
            _ => {}
        }
    }
    Some(ExprKind::Name(symbol.as_name()?.clone(), traits))
}

fn symbolic(name: &str, arguments: &[Expr]) -> Option<ExprKind> {
    Some(match (name, arguments) {
        // The second argument only overapproximates the first.
        ("SymExpr", [exact, ..]) => exact.kind().clone(),
        ("Subscript", [base, indices @ ..]) => ExprKind::Subscript(base.clone(), indices.to_vec()),
        ("Attr", [base, member]) => attribute(base, member)?,
        ("floor", [operand]) => truncated_quotient(operand)?,
        ("ROUND", [_]) => call_of("round", arguments),
        ("complex", [real, imaginary]) => {
            ExprKind::Complex(complex_parts(real.kind())?.0, complex_parts(imaginary.kind())?.0, None)
        }
        ("BitwiseNot" | "__bitwise_invert", [operand]) => ExprKind::Unary(UnaryOp::Invert, operand.clone()),
        (_, [left, right]) => ExprKind::Binary(symbolic_operator(name)?, left.clone(), right.clone()),
        _ => return None,
    })
}

fn symbolic_operator(name: &str) -> Option<BinaryOp> {
    Some(match name {
        "ipow" => BinaryOp::Pow,
        "Is" => BinaryOp::Eq,
        "IsNot" => BinaryOp::Ne,
        "BitwiseAnd" => BinaryOp::BitAnd,
        "BitwiseOr" => BinaryOp::BitOr,
        "BitwiseXor" => BinaryOp::BitXor,
        "LeftShift" => BinaryOp::Shl,
        "RightShift" => BinaryOp::Shr,
        // Two underscores mark a function that the user wrote as an operator.
        _ => match Callee::from_name(name.strip_prefix("__")?)? {
            Callee::Binary(op) => op,
            _ => return None,
        },
    })
}

/// `Attr(a, b)` is `a.b`, and `Attr(a, b(i))` is `a.b[i]`.
fn attribute(base: &Expr, member: &Expr) -> Option<ExprKind> {
    match member.kind() {
        ExprKind::Name(name, _) => Some(ExprKind::Attribute(base.clone(), name.clone())),
        ExprKind::Call { callee: array, arguments: indices, .. } | ExprKind::Subscript(array, indices) => {
            Some(ExprKind::Subscript(Expr::new(attribute(base, array)?, array.range()), indices.clone()))
        }
        _ => None,
    }
}

/// DaCe turns the `floor` of a quotient into an integer division, which truncates. 2.0 writes `N/4` as `1/4*$N`.
fn truncated_quotient(product: &Expr) -> Option<ExprKind> {
    let (mut dividend, mut divisor) = (Vec::new(), Vec::new());
    let mut rest = product;
    while let ExprKind::Binary(op @ (BinaryOp::Mul | BinaryOp::Div), left, right) = rest.kind() {
        if *op == BinaryOp::Mul { &mut dividend } else { &mut divisor }.push(right);
        rest = left;
    }
    dividend.push(rest);
    let multiplied = |factors: Vec<&Expr>| {
        let factors = factors.into_iter().rev().filter(|factor| factor.as_int() != Some(1)).cloned();
        factors.reduce(|left, right| Expr::binary(BinaryOp::Mul, left, right))
    };
    Some(ExprKind::Binary(BinaryOp::TruncDiv, multiplied(dividend).unwrap_or(Expr::int(1)), multiplied(divisor)?))
}
