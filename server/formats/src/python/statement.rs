//! The statements of tasklets and loops.

use sdfg_ir::{Expr, ExprKind, Statement, StatementKind};

use super::lexer::TokenKind;
use super::{Parser, Problem, ProblemKind, Result};

/// Statements without a form in the IR, by whether a block follows.
const OTHER_SIMPLE: &[&str] = &["assert", "del", "from", "global", "import", "nonlocal", "raise"];
const OTHER_COMPOUND: &[&str] = &["@", "async", "class", "def", "try", "with"];

impl Parser<'_> {
    pub(super) fn statements_until(&mut self, end: TokenKind) -> Result<Vec<Statement>> {
        let mut statements = Vec::new();
        while self.kind() != end {
            let start = self.start();
            match self.compound()? {
                Some(kind) => statements.push(Statement { kind, range: self.since(start) }),
                None => self.simple_line(&mut statements)?,
            }
        }
        self.advance();
        Ok(statements)
    }

    fn compound(&mut self) -> Result<Option<StatementKind>> {
        let word = self.peek(0);
        let kind = match word {
            "if" => return self.conditional().map(Some),
            "while" => {
                self.advance();
                StatementKind::While { condition: self.part(Self::expression)?, body: self.block()? }
            }
            "for" => {
                self.advance();
                let target = self.part(Self::target_list)?;
                self.expect("in")?;
                StatementKind::For { target, iterable: self.part(Self::expression_list)?, body: self.block()? }
            }
            "match" if self.line_ends_with_colon() => return Ok(Some(self.skip_compound("match"))),
            _ => return Ok(OTHER_COMPOUND.iter().find(|other| **other == word).map(|other| self.skip_compound(other))),
        };
        Ok(Some(if self.peek(0) == "else" { self.skip_compound("else") } else { kind }))
    }

    fn conditional(&mut self) -> Result<StatementKind> {
        self.advance();
        let (condition, then) = (self.part(Self::expression)?, self.block()?);
        let start = self.start();
        let otherwise = if self.peek(0) == "elif" {
            vec![Statement { kind: self.deeper(Self::conditional)?, range: self.since(start) }]
        } else if self.eat("else") {
            self.block()?
        } else {
            Vec::new()
        };
        Ok(StatementKind::If { condition, then, otherwise })
    }

    fn block(&mut self) -> Result<Vec<Statement>> {
        self.expect(":")?;
        if self.kind() != TokenKind::Newline {
            let mut statements = Vec::new();
            self.simple_line(&mut statements)?;
            return Ok(statements);
        }
        self.advance();
        self.expect_kind(TokenKind::Indent, "an indented block")?;
        self.deeper(|parser| parser.statements_until(TokenKind::Dedent))
    }

    fn simple_line(&mut self, statements: &mut Vec<Statement>) -> Result<()> {
        loop {
            let start = self.start();
            statements.push(Statement { kind: self.simple()?, range: self.since(start) });
            if !self.eat(";") || self.kind() == TokenKind::Newline {
                return self.expect_kind(TokenKind::Newline, "an operator or the end of the statement").map(drop);
            }
        }
    }

    fn at_statement_end(&self) -> bool {
        matches!(self.peek(0), "" | ";")
    }

    fn simple(&mut self) -> Result<StatementKind> {
        let word = self.peek(0);
        let is_alias = word == "type" && self.token(1).kind == TokenKind::Name;
        if let Some(other) = OTHER_SIMPLE.iter().find(|other| **other == word).or(is_alias.then_some(&"type")) {
            while !self.at_statement_end() {
                self.advance();
            }
            return Ok(StatementKind::Other(other));
        }
        let kind = match word {
            "pass" => StatementKind::Pass,
            "break" => StatementKind::Break,
            "continue" => StatementKind::Continue,
            "return" => {
                self.advance();
                let value = (!self.at_statement_end()).then(|| self.part(Self::expression_list)).transpose()?;
                return Ok(StatementKind::Return(value));
            }
            _ => return self.assignment(),
        };
        self.advance();
        Ok(kind)
    }

    fn assignment(&mut self) -> Result<StatementKind> {
        let mut value = self.part(Self::expression_list)?;
        if self.eat(":") {
            let (target, annotation) = (assignable(value)?, self.part(Self::expression)?);
            let value = self.eat("=").then(|| self.part(Self::expression_list)).transpose()?;
            return Ok(StatementKind::Declare { target, annotation, value });
        }
        if let Some(op) = self.update_operator() {
            self.advance();
            return Ok(StatementKind::Update {
                target: assignable(value)?,
                op,
                value: self.part(Self::expression_list)?,
            });
        }
        let mut targets = Vec::new();
        while self.eat("=") {
            targets.push(assignable(value)?);
            value = self.part(Self::expression_list)?;
        }
        Ok(if targets.is_empty() { StatementKind::Expr(value) } else { StatementKind::Assign { targets, value } })
    }

    fn update_operator(&self) -> Option<sdfg_ir::BinaryOp> {
        self.operator(self.peek(0).strip_suffix('=')?).filter(|op| !op.is_comparison())
    }

    /// One expression of a statement. If the IR has no form for it, it is kept as text and the statement goes on.
    fn part(&mut self, parse: fn(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let (first, start) = (self.next, self.start());
        self.operators = 0;
        match parse(self) {
            Err(problem) if problem.kind == ProblemKind::Unsupported => {
                self.unsupported.push(problem);
                self.next = first;
                self.skip_expression(first > 0 && self.slice(self.tokens[first - 1].range) == "for");
                Ok(self.node(start, ExprKind::Error(self.slice(self.since(start)).into())))
            }
            parsed => parsed,
        }
    }

    fn skip_expression(&mut self, ends_at_in: bool) {
        let (mut brackets, mut lambdas) = (0, 0);
        while !self.at_statement_end() {
            match self.peek(0) {
                "(" | "[" | "{" => brackets += 1,
                ")" | "]" | "}" => brackets -= 1,
                _ if brackets > 0 => {}
                "lambda" => lambdas += 1,
                ":" if lambdas > 0 => lambdas -= 1,
                "in" if ends_at_in => return,
                ":" | "=" if lambdas == 0 => return,
                _ if self.update_operator().is_some() => return,
                _ => {}
            }
            self.advance();
        }
    }

    fn line_ends_with_colon(&self) -> bool {
        let line = self.tokens[self.next..].iter().take_while(|token| token.kind != TokenKind::Newline);
        line.last().is_some_and(|token| self.slice(token.range) == ":")
    }

    /// Passes a statement with its blocks and further clauses.
    fn skip_compound(&mut self, keyword: &'static str) -> StatementKind {
        loop {
            let decorates = self.peek(0) == "@";
            while !matches!(self.kind(), TokenKind::Newline | TokenKind::End) {
                self.advance();
            }
            self.advance();
            let mut open_blocks = 0;
            while self.kind() == TokenKind::Indent || (open_blocks > 0 && self.kind() != TokenKind::End) {
                open_blocks +=
                    i32::from(self.kind() == TokenKind::Indent) - i32::from(self.kind() == TokenKind::Dedent);
                self.advance();
            }
            let has_clauses = matches!(keyword, "try" | "async");
            if !(decorates || has_clauses && ["except", "else", "finally"].contains(&self.peek(0))) {
                return StatementKind::Other(keyword);
            }
        }
    }
}

fn assignable(target: Expr) -> Result<Expr> {
    match target.kind() {
        ExprKind::Name(..) | ExprKind::Attribute(..) | ExprKind::Subscript(..) | ExprKind::Error(_) => {}
        ExprKind::Tuple(items) | ExprKind::List(items) => {
            items.iter().try_for_each(|item| assignable(item.clone()).map(drop))?
        }
        _ => return Err(Problem::syntax(target.range(), "this cannot be assigned to")),
    }
    Ok(target)
}
