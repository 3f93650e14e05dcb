//! Parses and prints the two languages in DaCe's strings: symbolic expressions, and the Python of tasklets and transitions.
//!
//! What comes out has one meaning, whichever DaCe wrote it: this is where `//` and `Mod` get their rounding.

mod calls;
mod expression;
mod lexer;
mod literal;
mod print;
mod print_code;
mod statement;
#[cfg(test)]
mod tests;

use sdfg_ir::{Expr, ExprKind, Generation, Statement, TextRange};

use lexer::{Token, TokenKind};
pub use literal::complex_parts;
pub use print::print_expression;
pub use print_code::print_code;
pub(crate) use print_code::print_code_as;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// Shapes, ranges and symbol mappings: SymPy's text, or DaCe 2.0's own.
    Symbolic,
    /// Python that DaCe translates to C++ operator by operator.
    Code,
}

impl Dialect {
    /// Whether `//` floors integers, outside of a subscript.
    fn floors(self, generation: Generation) -> bool {
        generation == Generation::Two && self == Dialect::Code
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    Syntax,
    /// Valid Python that the IR has no form for.
    Unsupported,
    Limit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub kind: ProblemKind,
    pub range: TextRange,
    pub message: String,
}

impl Problem {
    fn syntax(range: TextRange, message: impl Into<String>) -> Self {
        Self { kind: ProblemKind::Syntax, range, message: message.into() }
    }
}

type Result<T> = std::result::Result<T, Problem>;

#[derive(Clone, Debug)]
pub struct Parsed<T> {
    pub value: T,
    pub problems: Vec<Problem>,
}

/// Text with a problem becomes [`ExprKind::Error`].
pub fn expression(text: &str, dialect: Dialect, generation: Generation) -> Parsed<Expr> {
    let parsed = Parser::new(text, dialect, generation, lexer::Layout::Ignored).and_then(|mut parser| {
        let value = parser.expression_list()?;
        parser.expect_kind(TokenKind::End, "an operator or the end of the expression")?;
        Ok(value)
    });
    match parsed {
        Ok(value) => Parsed { value, problems: Vec::new() },
        Err(problem) => {
            let whole = TextRange { start: 0, end: text.len() as u32 };
            Parsed { value: Expr::new(ExprKind::Error(text.into()), whole), problems: vec![problem] }
        }
    }
}

/// `None` after a syntax error. An unsupported expression costs only itself.
pub fn statements(text: &str, generation: Generation) -> Parsed<Option<std::sync::Arc<[Statement]>>> {
    let parsed = Parser::new(text, Dialect::Code, generation, lexer::Layout::Significant).and_then(|mut parser| {
        let statements = parser.statements_until(TokenKind::End)?;
        Ok(Parsed { value: Some(statements.into()), problems: parser.unsupported })
    });
    parsed.unwrap_or_else(|problem| Parsed { value: None, problems: vec![problem] })
}

struct Parser<'a> {
    text: &'a str,
    /// Ends with [`TokenKind::End`], which is never passed.
    tokens: Vec<Token>,
    next: usize,
    dialect: Dialect,
    generation: Generation,
    /// Symbols have a `$`, so a bare `E` or `I` is SymPy's constant.
    marks_symbols: bool,
    /// Inside a subscript, whose indices DaCe hands to SymPy even in code.
    in_index: bool,
    /// Operators so far in the current expression.
    operators: usize,
    depth: usize,
    unsupported: Vec<Problem>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, dialect: Dialect, generation: Generation, layout: lexer::Layout) -> Result<Self> {
        Ok(Self {
            text,
            tokens: lexer::tokenize(text, dialect, layout)?,
            next: 0,
            dialect,
            generation,
            marks_symbols: dialect == Dialect::Symbolic && text.contains('$'),
            in_index: false,
            operators: 0,
            depth: 0,
            unsupported: Vec::new(),
        })
    }

    fn token(&self, ahead: usize) -> Token {
        self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    fn slice(&self, range: TextRange) -> &'a str {
        &self.text[range.start as usize..range.end as usize]
    }

    /// The text of a token to come. No literal or name looks like an operator or a keyword, so text tells them apart.
    fn peek(&self, ahead: usize) -> &'a str {
        self.slice(self.token(ahead).range)
    }

    fn kind(&self) -> TokenKind {
        self.token(0).kind
    }

    fn start(&self) -> u32 {
        self.token(0).range.start
    }

    /// From `start` to the end of the last token that has text.
    fn since(&self, start: u32) -> TextRange {
        let last = self.tokens[..self.next].iter().rfind(|token| token.range.start < token.range.end);
        TextRange { start, end: last.map_or(start, |token| token.range.end.max(start)) }
    }

    fn advance(&mut self) -> &'a str {
        let text = self.peek(0);
        self.next += usize::from(self.kind() != TokenKind::End);
        text
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.peek(0) == text;
        self.next += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn expect_kind(&mut self, kind: TokenKind, description: &str) -> Result<&'a str> {
        if self.kind() == kind { Ok(self.advance()) } else { Err(self.expected(description)) }
    }

    fn expected(&self, what: &str) -> Problem {
        let found = match self.kind() {
            TokenKind::Newline => "the end of the line".into(),
            TokenKind::Dedent | TokenKind::End => "the end of the text".into(),
            TokenKind::Indent => "an indented line".into(),
            TokenKind::String => "a string".into(),
            _ => format!("`{}`", self.peek(0)),
        };
        Problem::syntax(self.token(0).range, format!("expected {what}, found {found}"))
    }

    fn no_form_for(&self, what: &str) -> Problem {
        let message = format!("{what} is not understood");
        Problem { kind: ProblemKind::Unsupported, range: self.token(0).range, message }
    }

    fn too_large(&self) -> Problem {
        let message = format!("the expression is past the limit of {} terms", crate::MAX_TERMS);
        Problem { kind: ProblemKind::Limit, range: self.token(0).range, message }
    }

    /// Counts what makes a tree taller without recursion in the parser, such as each `+` of a chain.
    fn count_operator(&mut self) -> Result<()> {
        self.operators += 1;
        if self.operators < crate::MAX_TERMS { Ok(()) } else { Err(self.too_large()) }
    }

    /// DaCe puts every operation in parentheses, so a term may take two levels.
    fn deeper<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth > 2 * crate::MAX_TERMS {
            return Err(self.too_large());
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }
}
