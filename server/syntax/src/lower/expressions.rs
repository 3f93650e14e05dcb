//! Expressions, within the limit on their size.

use sdfg_formats::MAX_TERMS;
use sdfg_formats::python::complex_parts;
use sdfg_ir::{BinaryOp, Expr, ExprKind, Name, Prim, SymbolTraits, UnaryOp};

use super::Lowering;
use crate::ast::STEPS;
use crate::nodes::Node;

/// Of the expression that is being lowered.
#[derive(Default)]
pub struct Size {
    operators: usize,
    depth: usize,
    is_past_limit: bool,
}

pub fn binary_operator(text: &str) -> Option<BinaryOp> {
    use BinaryOp::*;

    let written = [
        Add, Sub, Mul, Div, FloorDiv, TruncRem, Pow, MatMul, Shl, Shr, BitAnd, BitOr, BitXor, And, Or, Eq, Ne, Lt, Le,
        Gt, Ge,
    ];
    written.into_iter().find(|operator| operator.notation().0 == text)
}

impl Lowering<'_> {
    pub(super) fn optional_expression(&mut self, owner: Node, field: &'static str) -> Option<Expr> {
        owner.optional(field).map(|node| self.expression(node))
    }

    pub(super) fn expression(&mut self, node: Node) -> Expr {
        if self.size.depth == 0 {
            self.size = Size::default();
        }
        // Each term may have parentheses or a sign of its own.
        self.size.is_past_limit |= self.size.operators >= MAX_TERMS || self.size.depth > 2 * MAX_TERMS;
        if self.size.is_past_limit {
            return ExprKind::None.into();
        }
        self.size.depth += 1;
        let expr = match (node.kind(), node.parts().next()) {
            ("parenthesized", Some(inner)) => self.expression(inner),
            _ => Expr::new(self.expression_kind(node), self.range(node)),
        };
        self.size.depth -= 1;
        if self.size.depth > 0 || !self.size.is_past_limit {
            return expr;
        }
        self.report_limit(node, format!("the expression is past the limit of {MAX_TERMS} terms"));
        Expr::new(ExprKind::Error(node.text().into()), self.range(node))
    }

    fn expression_kind(&mut self, node: Node) -> ExprKind {
        match node.kind() {
            "identifier" | "quoted_name" => ExprKind::Name(self.word(node).name, SymbolTraits::default()),
            "number" => self.number(node),
            "string" | "raw_string" => ExprKind::Str(self.word(node).name),
            "concatenation" => ExprKind::Str(node.parts().map(|part| self.text(part).text).collect()),
            "constant" => match node.text() {
                "None" => ExprKind::None,
                "?" => ExprKind::Undefined,
                truth => ExprKind::Bool(truth == "True"),
            },
            "typed_complex" => self.typed_complex(node),
            "unary" => {
                let operator = match node.get("operator").text() {
                    "-" => UnaryOp::Neg,
                    "+" => UnaryOp::Plus,
                    "~" => UnaryOp::Invert,
                    _ => UnaryOp::Not,
                };
                ExprKind::Unary(operator, self.expression(node.get("operand")))
            }
            "binary" => {
                self.size.operators += 1;
                let last = node.all("operator").last().map_or("", Node::text);
                let operator = binary_operator(last).unwrap_or(if last == "is" { BinaryOp::Eq } else { BinaryOp::Ne });
                let [left, right] = ["left", "right"].map(|field| {
                    let known = self.errors.len();
                    let side = self.expression(node.get(field));
                    let compares = matches!(side.kind(), ExprKind::Binary(inner, ..) if inner.is_comparison());
                    if operator.is_comparison()
                        && compares
                        && node.get(field).kind() == "binary"
                        && self.errors.len() == known
                    {
                        self.report(node, "comparisons do not chain: join them with `and`");
                    }
                    side
                });
                ExprKind::Binary(operator, left, right)
            }
            "conditional" => {
                self.size.operators += 1;
                let [then, condition, otherwise] =
                    ["then", "condition", "otherwise"].map(|field| self.expression(node.get(field)));
                ExprKind::Select { condition, then, otherwise }
            }
            "lambda" => {
                let parameters = node.all("parameter").map(|name| self.word(name).name).collect();
                ExprKind::Lambda(parameters, self.expression(node.get("value")))
            }
            "tuple" => ExprKind::Tuple(self.items(node)),
            "list" => ExprKind::List(self.items(node)),
            "steps" => {
                let callee = Expr::new(ExprKind::Name(STEPS.into(), SymbolTraits::default()), self.range(node));
                let arguments = node.parts().map(|value| self.expression(value)).collect();
                ExprKind::Call { callee, arguments, keywords: Vec::new() }
            }
            "member" => ExprKind::Attribute(self.expression(node.get("base")), self.word(node.get("name")).name),
            "pick" => ExprKind::Attribute(self.expression(node.get("base")), self.suffix(node.get("suffix"))),
            "subscript" => {
                let base = self.expression(node.get("base"));
                let indices: Vec<_> = node.all("index").map(|index| self.expression(index)).collect();
                match (indices.len(), indices[0].kind()) {
                    (1, ExprKind::Tuple(items)) => ExprKind::Subscript(base, items.clone()),
                    _ => ExprKind::Subscript(base, indices),
                }
            }
            "slice" => {
                let [start, stop, step] = ["start", "stop", "step"].map(|field| self.optional_expression(node, field));
                ExprKind::Slice { start, stop, step }
            }
            "call" => {
                let callee = self.expression(node.get("function"));
                let (arguments, keywords) = self.arguments(node.get("arguments"));
                // `max(a, b, c)` folds into a chain.
                self.size.operators += arguments.len().saturating_sub(1);
                self.size.is_past_limit |= self.size.operators >= MAX_TERMS;
                ExprKind::Call { callee, arguments, keywords }
            }
            other => unreachable!("`{other}` is no expression"),
        }
    }

    /// Each has the limit to itself, so that a constant can have any length.
    fn items(&mut self, list: Node) -> Vec<Expr> {
        let around = self.size.operators;
        let item = |item| {
            let item = self.expression(item);
            self.size.operators = around;
            item
        };
        list.parts().map(item).collect()
    }

    pub(super) fn arguments(&mut self, list: Node) -> (Vec<Expr>, Vec<(Name, Expr)>) {
        let (mut arguments, mut keywords) = (Vec::new(), Vec::new());
        for argument in list.parts() {
            match argument.kind() {
                "keyword_argument" => {
                    keywords.push((self.word(argument.get("name")).name, self.expression(argument.get("value"))));
                }
                _ => arguments.push(self.expression(argument)),
            }
        }
        (arguments, keywords)
    }

    fn typed_complex(&mut self, node: Node) -> ExprKind {
        let suffix = node.get("type").text();
        let prim = if suffix == "c64" { Prim::Complex64 } else { Prim::Complex128 };
        let Some((real, imaginary)) = complex_parts(self.expression(node.get("value")).kind()) else {
            self.report(node, format!("expected a complex number before `{suffix}`, as in `(1 + 2j){suffix}`"));
            return ExprKind::Error(node.text().into());
        };
        ExprKind::Complex(real, imaginary, Some(prim))
    }
}
