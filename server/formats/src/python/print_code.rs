//! Writes statements.

use sdfg_ir::{BinaryOp, Code, Expr, ExprKind, Generation, Statement, StatementKind};

use super::Dialect;
use super::lexer::{Layout, TokenKind, tokenize};
use super::print::Printer;

const INDENT: &str = "    ";

/// Without comments, and without a line break at the end. Code that is not parsed is its text.
pub fn print_code(code: &Code, generation: Generation) -> String {
    print_code_as(code, generation, &mut Expr::clone)
}

/// Prints what `respell` makes of each statement's expressions.
pub fn print_code_as(code: &Code, generation: Generation, respell: &mut dyn FnMut(&Expr) -> Expr) -> String {
    let Some(statements) = &code.statements else { return code.text.to_string() };
    let mut lines = Lines { printer: Printer::new(Dialect::Code, generation), source: &code.text, respell };
    statements.iter().for_each(|statement| lines.statement(statement, 0));
    lines.printer.text
}

struct Lines<'a> {
    printer: Printer,
    source: &'a str,
    respell: &'a mut dyn FnMut(&Expr) -> Expr,
}

impl Lines<'_> {
    fn line(&mut self, depth: usize, start: &str) {
        if !self.printer.text.is_empty() {
            self.printer.text += "\n";
        }
        self.printer.text.extend(std::iter::repeat_n(INDENT, depth).chain([start]));
    }

    fn part(&mut self, before: &str, expr: &Expr) {
        self.printer.items(before, [&(self.respell)(expr)], "");
    }

    /// Where a tuple needs no parentheses.
    fn listed(&mut self, before: &str, expr: &Expr) {
        let expr = (self.respell)(expr);
        match expr.kind() {
            ExprKind::Tuple(items) if items.len() > 1 => self.printer.items(before, items, ""),
            _ => self.printer.items(before, [&expr], ""),
        }
    }

    /// `target op= value` where the operator stays one.
    fn update(&mut self, target: &Expr, op: BinaryOp, value: &Expr) {
        self.listed("", target);
        let result = (self.respell)(&Expr::binary(op, target.clone(), value.clone()));
        match result.kind() {
            ExprKind::Binary(op, _, value) if self.printer.function_for(*op).is_none() => {
                self.printer.items(&format!(" {}= ", op.notation().0), [value], "")
            }
            _ => self.printer.items(" = ", [&result], ""),
        }
    }

    fn block(&mut self, statements: &[Statement], depth: usize) {
        self.printer.text += ":";
        statements.iter().for_each(|statement| self.statement(statement, depth + 1));
        if statements.is_empty() {
            self.line(depth + 1, "pass");
        }
    }

    fn statement(&mut self, statement: &Statement, depth: usize) {
        self.line(depth, "");
        match &statement.kind {
            StatementKind::Expr(value) => self.listed("", value),
            StatementKind::Assign { targets, value } => {
                for target in targets {
                    self.listed("", target);
                    self.printer.text += " = ";
                }
                self.listed("", value);
            }
            StatementKind::Update { target, op, value } => self.update(target, *op, value),
            StatementKind::Declare { target, annotation, value } => {
                self.part("", target);
                self.part(": ", annotation);
                value.iter().for_each(|value| self.listed(" = ", value));
            }
            StatementKind::If { condition, then, otherwise } => {
                self.part("if ", condition);
                self.block(then, depth);
                self.otherwise(otherwise, depth);
            }
            StatementKind::While { condition, body } => {
                self.part("while ", condition);
                self.block(body, depth);
            }
            StatementKind::For { target, iterable, body } => {
                self.listed("for ", target);
                self.listed(" in ", iterable);
                self.block(body, depth);
            }
            StatementKind::Return(Some(value)) => self.listed("return ", value),
            StatementKind::Return(None) => self.printer.text += "return",
            StatementKind::Break => self.printer.text += "break",
            StatementKind::Continue => self.printer.text += "continue",
            StatementKind::Pass => self.printer.text += "pass",
            StatementKind::Other(_) => self.verbatim(statement, depth),
        }
    }

    fn otherwise(&mut self, mut rest: &[Statement], depth: usize) {
        while let [Statement { kind: StatementKind::If { condition, then, otherwise }, .. }] = rest {
            self.line(depth, "");
            self.part("elif ", condition);
            self.block(then, depth);
            rest = otherwise;
        }
        if !rest.is_empty() {
            self.line(depth, "else");
            self.block(rest, depth);
        }
    }

    /// Moves a statement's own text to this depth. Lines that begin inside a string stay as they are.
    fn verbatim(&mut self, statement: &Statement, depth: usize) {
        let (start, end) = (statement.range.start as usize, statement.range.end as usize);
        let (Some(before), Some(text)) = (self.source.get(..start), self.source.get(start..end)) else { return };
        if !text.contains('\n') {
            return self.printer.text += text;
        }
        let line = before.rsplit('\n').next().unwrap_or_default();
        let indentation = &line[..line.len() - line.trim_start().len()];
        let tokens = tokenize(text, Dialect::Code, Layout::Ignored).unwrap_or_default();
        let mut strings = tokens.iter().filter(|token| token.kind == TokenKind::String).peekable();
        let mut offset = 0;
        for line in text.split_inclusive('\n') {
            while strings.next_if(|string| string.range.end <= offset).is_some() {}
            let stays = offset == 0 || strings.peek().is_some_and(|string| string.range.start < offset);
            match line.strip_prefix(indentation).filter(|rest| !stays && !rest.trim().is_empty()) {
                Some(rest) => self.printer.text.extend(std::iter::repeat_n(INDENT, depth).chain([rest])),
                None => self.printer.text += line,
            }
            offset += line.len() as u32;
        }
    }
}
