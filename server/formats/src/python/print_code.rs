//! Writes statements.

use sdfg_ir::{Code, Expr, ExprKind, Generation, Statement, StatementKind};

use super::Dialect;
use super::lexer::{Layout, TokenKind, tokenize};
use super::print::Printer;

const INDENT: &str = "    ";

/// Without comments, and without a line break at the end. Code that is not parsed is its text.
pub fn print_code(code: &Code, generation: Generation) -> String {
    let Some(statements) = &code.statements else { return code.text.to_string() };
    let mut printer = Printer::new(Dialect::Code, generation);
    statements.iter().for_each(|statement| printer.statement(statement, &code.text, 0));
    printer.text
}

impl Printer {
    fn line(&mut self, depth: usize, start: &str) {
        if !self.text.is_empty() {
            self.text += "\n";
        }
        self.text.extend(std::iter::repeat_n(INDENT, depth).chain([start]));
    }

    /// Where a tuple needs no parentheses.
    fn listed(&mut self, before: &str, expr: &Expr) {
        match expr.kind() {
            ExprKind::Tuple(items) if items.len() > 1 => self.items(before, items, ""),
            _ => self.items(before, [expr], ""),
        }
    }

    fn block(&mut self, statements: &[Statement], source: &str, depth: usize) {
        self.text += ":";
        statements.iter().for_each(|statement| self.statement(statement, source, depth + 1));
        if statements.is_empty() {
            self.line(depth + 1, "pass");
        }
    }

    fn statement(&mut self, statement: &Statement, source: &str, depth: usize) {
        self.line(depth, "");
        match &statement.kind {
            StatementKind::Expr(value) => self.listed("", value),
            StatementKind::Assign { targets, value } => {
                for target in targets {
                    self.listed("", target);
                    self.text += " = ";
                }
                self.listed("", value);
            }
            StatementKind::Update { target, op, value } => {
                self.listed("", target);
                match self.function_for(*op) {
                    Some(_) => self.listed(" = ", &Expr::binary(*op, target.clone(), value.clone())),
                    None => self.listed(&format!(" {}= ", op.notation().0), value),
                }
            }
            StatementKind::Declare { target, annotation, value } => {
                self.items("", [target], ": ");
                self.expression(annotation, 0);
                value.iter().for_each(|value| self.listed(" = ", value));
            }
            StatementKind::If { condition, then, otherwise } => {
                self.items("if ", [condition], "");
                self.block(then, source, depth);
                self.otherwise(otherwise, source, depth);
            }
            StatementKind::While { condition, body } => {
                self.items("while ", [condition], "");
                self.block(body, source, depth);
            }
            StatementKind::For { target, iterable, body } => {
                self.listed("for ", target);
                self.listed(" in ", iterable);
                self.block(body, source, depth);
            }
            StatementKind::Return(Some(value)) => self.listed("return ", value),
            StatementKind::Return(None) => self.text += "return",
            StatementKind::Break => self.text += "break",
            StatementKind::Continue => self.text += "continue",
            StatementKind::Pass => self.text += "pass",
            StatementKind::Other(_) => self.verbatim(statement, source, depth),
        }
    }

    fn otherwise(&mut self, mut rest: &[Statement], source: &str, depth: usize) {
        while let [Statement { kind: StatementKind::If { condition, then, otherwise }, .. }] = rest {
            self.line(depth, "elif ");
            self.expression(condition, 0);
            self.block(then, source, depth);
            rest = otherwise;
        }
        if !rest.is_empty() {
            self.line(depth, "else");
            self.block(rest, source, depth);
        }
    }

    /// Moves a statement's own text to this depth. Lines that begin inside a string stay as they are.
    fn verbatim(&mut self, statement: &Statement, source: &str, depth: usize) {
        let (start, end) = (statement.range.start as usize, statement.range.end as usize);
        let (Some(before), Some(text)) = (source.get(..start), source.get(start..end)) else { return };
        if !text.contains('\n') {
            return self.text += text;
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
                Some(rest) => self.text.extend(std::iter::repeat_n(INDENT, depth).chain([rest])),
                None => self.text += line,
            }
            offset += line.len() as u32;
        }
    }
}
