//! Symbolic expressions, in the syntax that each release parses.

use sdfg_ir::poly::Poly;
use sdfg_ir::{BinaryOp, Expr, ExprKind, Generation, MODULES, Name, Prim, Subset, SymbolTraits, UnaryOp};

use super::Writer;
use crate::Json;
use crate::python::{Dialect, complex_parts, print_expression};

pub fn call(function: &str, arguments: impl IntoIterator<Item = Expr>) -> Expr {
    let (callee, arguments) = (Expr::name(function), arguments.into_iter().collect());
    ExprKind::Call { callee, arguments, keywords: Vec::new() }.into()
}

pub fn same_value(left: &Expr, right: &Expr) -> bool {
    left == right || Poly::of_names(left).is_some_and(|left| Some(left) == Poly::of_names(right))
}

/// 1.0.2 floors only in functions that want both operands of one type.
pub fn on_wide_integers(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    Expr::binary(op, call("int64_t", [left]), call("int64_t", [right]))
}

impl Writer<'_> {
    pub(super) fn symbolic(&self, expr: &Expr) -> Json {
        self.symbolic_text(expr).into()
    }

    pub(super) fn symbolic_text(&self, expr: &Expr) -> String {
        match self.generation {
            Generation::One => self.plain_text(expr),
            Generation::Two => print_expression(&self.marked(expr), Dialect::Symbolic, Generation::Two),
        }
    }

    /// For SymPy's own parser, which 2.0 still uses in a few places.
    pub(super) fn plain_text(&self, expr: &Expr) -> String {
        print_expression(&self.plain(expr), Dialect::Symbolic, self.generation)
    }

    /// For a property that takes any Python value: a number if JSON has one for it.
    pub(super) fn scalar(&self, expr: &Expr) -> Json {
        let has_float = |expr: &Expr| matches!(expr.kind(), ExprKind::Float(..));
        let float = match expr.kind() {
            ExprKind::Bool(value) => return (*value).into(),
            ExprKind::Float(value, _) => Some(*value),
            ExprKind::Unary(UnaryOp::Neg, inner) if has_float(inner) => complex_parts(inner.kind()).map(|it| -it.0),
            _ => None,
        };
        match (expr.as_int(), float, complex_parts(expr.kind())) {
            (Some(integer), ..) => Json::Number(integer.to_string().into()),
            (_, Some(float), _) if float.is_finite() => Json::Number(format!("{float:?}").into()),
            (_, Some(float), _) => float.to_string().to_lowercase().into(),
            (.., Some((real, imaginary))) if imaginary != 0.0 || matches!(expr.kind(), ExprKind::Complex(..)) => {
                format!("({real:?}{imaginary:+?}j)").into()
            }
            _ => self.plain_text(expr).into(),
        }
    }

    pub(super) fn subset(&self, subset: &Subset) -> Json {
        let ranges = subset.0.iter().map(|range| {
            let bounds = range.bounds().map(|bound| self.symbolic(bound));
            Json::object(["start", "end", "step", "tile"].into_iter().zip(bounds))
        });
        Json::object([("type", "Range".into()), ("ranges", ranges.collect())])
    }

    fn plain(&self, expr: &Expr) -> Expr {
        match expr.kind() {
            ExprKind::Int(value, Some(_)) => ExprKind::Int(*value, None).into(),
            ExprKind::Float(value, Some(_)) => ExprKind::Float(*value, None).into(),
            ExprKind::Complex(real, imaginary, Some(_)) => ExprKind::Complex(*real, *imaginary, None).into(),
            ExprKind::Binary(op @ (BinaryOp::FloorDiv | BinaryOp::FloorRem), left, right)
                if self.generation == Generation::One =>
            {
                on_wide_integers(*op, self.plain(left), self.plain(right))
            }
            ExprKind::Call { callee, arguments, .. } if let Some(function) = without_module(callee) => {
                call(function, arguments.iter().map(|argument| self.plain(argument)))
            }
            _ => expr.map_children(|child| self.plain(child)),
        }
    }

    /// 2.0 marks symbols, and has functions in place of subscripts and bitwise operators.
    fn marked(&self, expr: &Expr) -> Expr {
        let function =
            |name: &str, arguments: &mut dyn Iterator<Item = &Expr>| call(name, arguments.map(|it| self.marked(it)));
        match expr.kind() {
            ExprKind::Name(name, traits) => Expr::name(self.mention(name, traits)),
            ExprKind::Undefined => Expr::name("$?"),
            ExprKind::Subscript(base, indices) => function("Subscript", &mut [base].into_iter().chain(indices)),
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, ..) => self.marked_sum(expr),
            ExprKind::Binary(op, left, right) if let Some(name) = bitwise_function(*op) => {
                function(name, &mut [left, right].into_iter())
            }
            ExprKind::Call { callee, arguments, keywords } => match (without_module(callee), callee.dotted_name()) {
                (Some(name), _) => function(name, &mut arguments.iter()),
                (_, Some(name)) if keywords.is_empty() => function(&name, &mut arguments.iter()),
                _ => expr.map_children(|child| self.marked(child)),
            },
            _ => expr.map_children(|child| self.marked(child)),
        }
    }

    /// 2.0 builds a sum as it is written, and SymPy takes two for equal only with the constant first, as it keeps it.
    fn marked_sum(&self, sum: &Expr) -> Expr {
        let (mut constant, mut terms) = (0i128, Vec::new());
        let mut pending = vec![(BinaryOp::Add, sum)];
        while let Some((sign, term)) = pending.pop() {
            let is_plain = || !matches!(term.kind(), ExprKind::Int(_, Some(_)));
            let signed = |value: i128| if sign == BinaryOp::Add { Some(value) } else { value.checked_neg() };
            match (term.kind(), term.as_int().filter(|_| is_plain()).and_then(|it| constant.checked_add(signed(it)?))) {
                (_, Some(total)) => constant = total,
                (ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), left, right), _) => {
                    pending.extend([(if *op == sign { BinaryOp::Add } else { BinaryOp::Sub }, right), (sign, left)])
                }
                _ => terms.push((sign, self.marked(term))),
            }
        }
        let leads = constant != 0 || terms.is_empty();
        let mut terms = leads.then(|| (BinaryOp::Add, ExprKind::Int(constant, None).into())).into_iter().chain(terms);
        let first = match terms.next() {
            Some((BinaryOp::Sub, term)) => ExprKind::Unary(UnaryOp::Neg, term).into(),
            first => first.map_or_else(|| Expr::int(0), |(_, term)| term),
        };
        terms.fold(first, |sum, (sign, term)| Expr::binary(sign, sum, term))
    }

    /// Symbols of one name and different traits are different symbols to 2.0, so a declaration decides for all.
    fn mention(&self, name: &Name, traits: &SymbolTraits) -> String {
        let (dtype, assumptions) = match self.graph.symbols.get(name) {
            Some(symbol) => (symbol.dtype.prim(), &symbol.assumptions),
            None if matches!(&**name, "pi" | "oo" | "nan") && !self.graph.data.contains_key(name) => {
                return name.to_string();
            }
            None => (traits.dtype, &traits.assumptions),
        };
        self.mentioned.borrow_mut().extend((!assumptions.is_empty()).then(|| name.clone()));
        let dtype = dtype.filter(|dtype| *dtype != Prim::Int32).map(|dtype| format!(", dtype=dace.{dtype}"));
        let assumed = assumptions.iter().map(|(it, holds)| format!(", {it}={}", if *holds { "True" } else { "False" }));
        match dtype.into_iter().chain(assumed).collect::<String>() {
            traits if traits.is_empty() => format!("${name}"),
            traits => format!("symbol(${name}{traits})"),
        }
    }
}

/// SymPy knows `math.floor` only as `floor`. `dace.int64` is a cast, which keeps its module.
fn without_module(callee: &Expr) -> Option<&str> {
    let ExprKind::Attribute(module, function) = callee.kind() else { return None };
    module.as_name().filter(|module| *module != "dace" && MODULES.contains(&module.as_str())).map(|_| &**function)
}

fn bitwise_function(op: BinaryOp) -> Option<&'static str> {
    Some(match op {
        BinaryOp::BitAnd => "__bitwise_and",
        BinaryOp::BitOr => "__bitwise_or",
        BinaryOp::BitXor => "__bitwise_xor",
        BinaryOp::Shl => "__left_shift",
        BinaryOp::Shr => "__right_shift",
        _ => return None,
    })
}
