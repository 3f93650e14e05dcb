//! Writes expressions so that the parser, and DaCe, give them their meaning back.

use std::fmt::Write;

use sdfg_ir::precedence::{self, ATOM, SELECT, SIGN};
use sdfg_ir::{BinaryOp, Expr, ExprKind, Generation, Name, Prim};

use super::Dialect;
use super::literal::SUFFIXES;

/// Python's notation with the fewest parentheses. Names are written as they are, and without their traits.
pub fn print_expression(expr: &Expr, dialect: Dialect, generation: Generation) -> String {
    let mut printer = Printer::new(dialect, generation);
    printer.expression(expr, 0);
    printer.text
}

pub(super) struct Printer {
    pub text: String,
    dialect: Dialect,
    generation: Generation,
    in_index: bool,
}

impl Printer {
    pub fn new(dialect: Dialect, generation: Generation) -> Self {
        Self { text: String::new(), dialect, generation, in_index: false }
    }

    /// The function that stands for an operator whose sign would round the other way here.
    pub fn function_for(&self, op: BinaryOp) -> Option<&'static str> {
        let floors = self.dialect.floors(self.generation) && !self.in_index;
        match op {
            BinaryOp::TruncDiv if floors => Some("int_floor"),
            BinaryOp::FloorDiv if !floors => Some("py_floor"),
            BinaryOp::FloorRem if self.generation == Generation::Two => Some("Mod"),
            BinaryOp::FloorRem => Some("py_mod"),
            _ => None,
        }
    }

    fn precedence(&self, expr: &Expr) -> u8 {
        match expr.kind() {
            ExprKind::Binary(op, ..) if self.function_for(*op).is_some() => ATOM,
            ExprKind::Complex(0.0, value, None) if value.is_sign_negative() => SIGN,
            _ => precedence::of(expr),
        }
    }

    /// In parentheses if it binds less tightly than `least`.
    pub fn expression(&mut self, expr: &Expr, least: u8) {
        let is_enclosed = self.precedence(expr) < least;
        self.text.extend(is_enclosed.then_some('('));
        self.bare(expr);
        self.text.extend(is_enclosed.then_some(')'));
    }

    fn bare(&mut self, expr: &Expr) {
        match expr.kind() {
            ExprKind::Int(value, prim) => self.number(&value.to_string(), *prim),
            ExprKind::Float(value, prim) => self.number(&float_text(*value), prim.filter(|_| !value.is_nan())),
            ExprKind::Complex(real, imaginary, prim) => self.complex(*real, *imaginary, *prim),
            ExprKind::Bool(value) => self.text += if *value { "True" } else { "False" },
            ExprKind::Str(text) => self.text += &quoted(text),
            ExprKind::None => self.text += "None",
            ExprKind::Name(name, _) => self.text += name,
            ExprKind::Undefined => self.text += "?",
            ExprKind::Unary(op, operand) => {
                let (sign, least) = op.notation();
                self.text += sign;
                self.expression(operand, least);
            }
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right),
            ExprKind::Select { condition, then, otherwise } => {
                self.expression(then, SELECT + 1);
                self.text += " if ";
                self.expression(condition, SELECT + 1);
                self.text += " else ";
                self.expression(otherwise, SELECT);
            }
            ExprKind::Call { callee, arguments, keywords } => self.call(callee, arguments, keywords),
            ExprKind::Subscript(base, indices) => {
                self.expression(base, ATOM);
                let outer = std::mem::replace(&mut self.in_index, true);
                self.items(if indices.is_empty() { "[()" } else { "[" }, indices, "]");
                self.in_index = outer;
            }
            ExprKind::Slice { start, stop, step } => {
                start.iter().for_each(|start| self.expression(start, SELECT));
                self.text += ":";
                stop.iter().for_each(|stop| self.expression(stop, SELECT));
                if let Some(step) = step {
                    self.text += ":";
                    self.expression(step, SELECT);
                }
            }
            ExprKind::Attribute(base, member) => {
                // The point would belong to the number.
                self.expression(base, ATOM + u8::from(matches!(base.kind(), ExprKind::Int(..))));
                self.text += ".";
                self.text += member;
            }
            ExprKind::Tuple(items) => self.items("(", items, if items.len() == 1 { ",)" } else { ")" }),
            ExprKind::List(items) => self.items("[", items, "]"),
            ExprKind::Lambda(parameters, body) => {
                self.text += format!("lambda {}", parameters.join(", ")).trim_end();
                self.text += ": ";
                self.expression(body, 0);
            }
            ExprKind::Error(text) => self.text += text,
        }
    }

    fn number(&mut self, digits: &str, prim: Option<Prim>) {
        match (prim, self.dialect) {
            (Some(prim), Dialect::Code) => self.text.extend(["dace.", prim.name(), "(", digits, ")"]),
            _ => self.text.extend([digits, suffix(prim)]),
        }
    }

    fn complex(&mut self, real: f64, imaginary: f64, prim: Option<Prim>) {
        let suffix = if self.dialect == Dialect::Symbolic { suffix(prim) } else { "" };
        let sign = if imaginary.is_sign_negative() { '-' } else { '+' };
        self.text += &match (real, suffix, self.dialect) {
            (0.0, "", _) => format!("{}j", float_text(imaginary).trim_end_matches(".0")),
            (_, "", Dialect::Symbolic) => format!("complex({}, {})", float_text(real), float_text(imaginary)),
            _ => format!("({} {sign} {}j){suffix}", float_text(real), float_text(imaginary.abs())),
        };
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr) {
        if let Some(function) = self.function_for(op) {
            self.text += function;
            return self.items("(", [left, right], ")");
        }
        let (sign, level) = op.notation();
        self.expression(left, level + u8::from(op == BinaryOp::Pow || op.is_comparison()));
        self.text.extend([" ", sign, " "]);
        self.expression(right, if op == BinaryOp::Pow { SIGN } else { level + 1 });
    }

    fn call(&mut self, callee: &Expr, arguments: &[Expr], keywords: &[(Name, Expr)]) {
        if callee.as_name().is_some_and(|name| name == "{}") {
            return self.items("{", arguments, "}");
        }
        self.expression(callee, ATOM);
        self.items("(", arguments, "");
        for (position, (keyword, value)) in keywords.iter().enumerate() {
            self.text.extend([if position + arguments.len() > 0 { ", " } else { "" }, keyword, " = "]);
            self.expression(value, 0);
        }
        self.text += ")";
    }

    pub fn items<'a>(&mut self, open: &str, items: impl IntoIterator<Item = &'a Expr>, close: &str) {
        self.text += open;
        for (position, item) in items.into_iter().enumerate() {
            self.text += if position > 0 { ", " } else { "" };
            self.expression(item, 0);
        }
        self.text += close;
    }
}

fn suffix(prim: Option<Prim>) -> &'static str {
    match prim {
        Some(Prim::Complex64) => "c64",
        Some(Prim::Complex128) => "c128",
        _ => SUFFIXES.iter().find(|row| Some(row.1) == prim).map_or("", |row| row.0),
    }
}

fn float_text(value: f64) -> String {
    match value {
        f64::INFINITY => "1e999".into(),
        f64::NEG_INFINITY => "-1e999".into(),
        _ if value.is_nan() => "nan".into(),
        _ => format!("{value:?}"),
    }
}

fn quoted(text: &str) -> String {
    let mut written = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => written.extend(character.escape_default()),
            _ if character.is_control() => _ = write!(written, "\\x{:02x}", u32::from(character)),
            _ => written.push(character),
        }
    }
    written + "\""
}
