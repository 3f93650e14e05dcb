//! Expressions and ranges, from how they are written to what they mean.

use sdfg_formats::python::{self, Dialect, ProblemKind, complex_parts};
use sdfg_formats::{EXPRESSION_SYNTAX, LIMIT_EXCEEDED, NOT_UNDERSTOOD};
use sdfg_ir::*;
use sdfg_syntax::ast;

use super::Reader;
use crate::ranges;
use crate::symbolic::{is, map_operands};

/// Stands for what is reported.
pub fn broken(range: TextRange) -> Expr {
    Expr::new(ExprKind::Error("?".into()), range)
}

/// The name and the arguments of a call without keywords.
pub fn plain_call(expr: &Expr) -> Option<(&str, &[Expr])> {
    match expr.kind() {
        ExprKind::Call { callee, arguments, keywords } if keywords.is_empty() => Some((callee.as_name()?, arguments)),
        _ => None,
    }
}

impl Reader<'_> {
    pub(super) fn symbolic(&mut self, expr: &Expr) -> Expr {
        self.expression(expr, Dialect::Symbolic, false)
    }

    pub(super) fn condition(&mut self, expr: &Expr) -> Expr {
        self.expression(expr, Dialect::Code, false)
    }

    fn expression(&mut self, expr: &Expr, dialect: Dialect, in_index: bool) -> Expr {
        let expr = &self.specialized(expr, dialect);
        let converted = match expr.kind() {
            ExprKind::Name(name, _) => match self.use_data(name, expr.range()) {
                Some(name) => Expr::new(ExprKind::Name(name, SymbolTraits::default()), expr.range()),
                None => expr.clone(),
            },
            // A type outside any graph has no names for the parameters to hide.
            ExprKind::Lambda(parameters, _) if !self.frames.is_empty() => self.in_block(|reader| {
                reader.block_names().extend(parameters.iter().map(|it| (it.clone(), super::names::Meaning::Fixed)));
                expr.map_children(|body| reader.expression(body, dialect, in_index))
            }),
            ExprKind::Subscript(..) => {
                let mut is_base = true;
                expr.map_children(|child| self.expression(child, dialect, !std::mem::take(&mut is_base) || in_index))
            }
            _ => map_operands(expr, |child| self.expression(child, dialect, in_index)),
        };
        self.operation(converted, dialect, in_index)
    }

    /// Gives one node its meaning. Its operands have theirs.
    pub(super) fn operation(&mut self, expr: Expr, dialect: Dialect, in_index: bool) -> Expr {
        let range = expr.range();
        let binary = |op, left: &Expr, right: &Expr| ExprKind::Binary(op, left.clone(), right.clone());
        let kind = match (expr.kind(), plain_call(&expr)) {
            (ExprKind::Binary(BinaryOp::FloorDiv, left, right), _) if in_index || dialect == Dialect::Symbolic => {
                binary(BinaryOp::TruncDiv, left, right)
            }
            (_, Some(("int_floor", [left, right]))) => binary(BinaryOp::TruncDiv, left, right),
            (_, Some(("py_floor", [left, right]))) => binary(BinaryOp::FloorDiv, left, right),
            (_, Some(("Mod" | "py_mod", [left, right]))) => binary(BinaryOp::FloorRem, left, right),
            (_, Some(("complex", [real, imaginary]))) if dialect == Dialect::Symbolic => {
                match [real, imaginary].map(|part| literal(part.clone())).map(|part| complex_parts(part.kind())) {
                    [Some(real), Some(imaginary)] => ExprKind::Complex(real.0, imaginary.0, None),
                    _ => return expr,
                }
            }
            (_, Some(("unparsed", [text]))) => return self.unparsed(text, dialect, range),
            (_, Some((ast::STEPS, _))) => {
                self.invalid(range, "braces make a transient only within an assignment's value");
                return broken(range);
            }
            (ExprKind::Attribute(..), _) if ast::picked(&expr).is_some() => {
                self.invalid(range, "a suffix picks an access node, and none is meant here");
                return broken(range);
            }
            // DaCe's code has casts where its symbolic expressions have suffixes.
            (&ExprKind::Int(value, Some(prim)), _) if dialect == Dialect::Code => {
                cast(prim, ExprKind::Int(value, None), range)
            }
            (&ExprKind::Float(value, Some(prim)), _) if dialect == Dialect::Code => {
                cast(prim, ExprKind::Float(value, None), range)
            }
            _ => return expr,
        };
        Expr::new(kind, range)
    }

    fn unparsed(&mut self, text: &Expr, dialect: Dialect, range: TextRange) -> Expr {
        let ExprKind::Str(text) = text.kind() else {
            self.invalid(range, "`unparsed` takes a string");
            return broken(range);
        };
        match python::expression(text, dialect, Generation::Two).problems.first() {
            Some(problem) => self.report(rule_of(problem.kind), range, &problem.message),
            None => self.report(&NOT_UNDERSTOOD, range, "this expression is not understood"),
        };
        Expr::new(ExprKind::Error(text.as_str().into()), range)
    }

    /// A symbolic value in which numbers are literals, as in JSON.
    pub(super) fn value(&mut self, expr: &Expr) -> Expr {
        literal(self.symbolic(expr))
    }

    /// `whole` gives the ends that are left out.
    pub(super) fn range(&mut self, expr: &Expr, whole: Option<Range>) -> Range {
        if let Some(("tiled", bounds @ [_, _, _, _])) = plain_call(expr) {
            let [start, stop, step, tile] = [0, 1, 2, 3].map(|position| self.symbolic(&bounds[position]));
            return Range { tile, ..ranges::range(start, &stop, step) };
        }
        let ExprKind::Slice { start, stop, step } = expr.kind() else { return Range::index(self.symbolic(expr)) };
        let [start, stop, step] = [start, stop, step].map(|bound| bound.as_ref().map(|bound| self.symbolic(bound)));
        let step = step.unwrap_or_else(|| Expr::int(1));
        let ends = whole.map_or([broken(expr.range()), broken(expr.range())], |whole| [whole.start, whole.last]);
        let [first, last] = if ranges::direction(&step) < 0 { [ends[1].clone(), ends[0].clone()] } else { ends };
        let start = start.unwrap_or(first);
        match stop {
            Some(stop) => ranges::range(start, &stop, step),
            None => Range { start, last, step, tile: Expr::int(1) },
        }
    }

    /// Python's `-1` counts from the end, and DaCe's does not.
    pub(super) fn refuse_negative_stop(&mut self, index: &Expr) {
        if let ExprKind::Slice { stop: Some(stop), step, .. } = index.kind()
            && stop.as_int().is_some_and(|stop| stop < 0)
            && step.as_ref().is_none_or(|step| ranges::direction(step) > 0 && !is(step, 0))
        {
            self.invalid(stop.range(), "a negative stop does not count from the end").help =
                Some("subtract from the size, as in `N - 1`".into());
        }
    }
}

pub fn rule_of(kind: ProblemKind) -> &'static Rule {
    match kind {
        ProblemKind::Syntax => &EXPRESSION_SYNTAX,
        ProblemKind::Unsupported => &NOT_UNDERSTOOD,
        ProblemKind::Limit => &LIMIT_EXCEEDED,
    }
}

pub fn cast(prim: Prim, literal: ExprKind, range: TextRange) -> ExprKind {
    let callee = ExprKind::Attribute(Expr::name("dace"), prim.name().into()).into();
    ExprKind::Call { callee, arguments: vec![Expr::new(literal, range)], keywords: Vec::new() }
}

fn literal(expr: Expr) -> Expr {
    let is_complex = |expr: &Expr| expr.any(|part| matches!(part.kind(), ExprKind::Complex(_, _, None)));
    let kind = match expr.kind() {
        ExprKind::Name(name, _) if name == "nan" => ExprKind::Float(f64::NAN, None),
        ExprKind::Unary(UnaryOp::Neg, inner) if !is_complex(inner) => match *inner.kind() {
            ExprKind::Int(value, prim) => ExprKind::Int(value.wrapping_neg(), prim),
            ExprKind::Float(value, prim) => ExprKind::Float(-value, prim),
            _ => return expr,
        },
        kind => match complex_parts(kind).filter(|_| is_complex(&expr)) {
            Some((real, imaginary)) => ExprKind::Complex(real, imaginary, None),
            None => return expr,
        },
    };
    Expr::new(kind, expr.range())
}
