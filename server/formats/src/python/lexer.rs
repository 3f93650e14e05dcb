//! Python's tokens, and those that DaCe 2.0 adds for symbolic expressions.

use sdfg_ir::TextRange;

use super::{Dialect, Problem, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// In a symbolic expression, with its `$` if it has one.
    Name,
    Keyword,
    /// With any letters that follow it, as in `1i64`.
    Number,
    String,
    Operator,
    /// This and the kinds below have no text.
    Newline,
    Indent,
    Dedent,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub range: TextRange,
}

/// Whether line breaks and indentation are tokens.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Significant,
    Ignored,
}

const KEYWORDS: &[&str] = &[
    "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue", "def", "del",
    "elif", "else", "except", "finally", "for", "from", "global", "if", "import", "in", "is", "lambda", "nonlocal",
    "not", "or", "pass", "raise", "return", "try", "while", "with", "yield",
];

/// Longest first.
const LONG_OPERATORS: &[&str] = &[
    "**=", "//=", "<<=", ">>=", "...", "**", "//", "<<", ">>", "<=", ">=", "==", "!=", "->", ":=", "+=", "-=", "*=",
    "/=", "%=", "&=", "|=", "^=", "@=",
];

const STRING_PREFIXES: &[&str] = &["r", "u", "b", "f", "t", "br", "rb", "fr", "rf", "tr", "rt"];

pub fn tokenize(text: &str, dialect: Dialect, layout: Layout) -> Result<Vec<Token>> {
    let (tokens, brackets, indents) = Default::default();
    let mut lexer = Lexer { text, at: 0, dialect, tokens, brackets, indents };
    let mut line_start = Some(0);
    while let Some(first) = lexer.rest().chars().next() {
        let rest = lexer.rest();
        match first {
            ' ' | '\t' | '\x0c' => lexer.at += 1,
            '#' => lexer.at += rest.find(['\n', '\r']).unwrap_or(rest.len()),
            '\\' if rest[1..].starts_with("\r\n") => lexer.at += 3,
            '\\' if rest[1..].starts_with('\n') => lexer.at += 2,
            '\n' | '\r' if !lexer.brackets.is_empty() => lexer.at += 1,
            '\n' | '\r' => {
                if line_start.is_none() && layout == Layout::Significant {
                    lexer.push(TokenKind::Newline, 0);
                }
                lexer.at += 1;
                line_start = Some(lexer.at);
            }
            _ => {
                if let (Some(start), Layout::Significant) = (line_start.take(), layout) {
                    lexer.indent_to(width(&text[start..lexer.at]))?;
                }
                lexer.token(first)?;
            }
        }
    }
    if let Some(&(offset, bracket)) = lexer.brackets.last() {
        return Err(Problem::syntax(span(offset, 1), format!("this `{bracket}` is never closed")));
    }
    if line_start.is_none() && layout == Layout::Significant {
        lexer.push(TokenKind::Newline, 0);
    }
    lexer.indent_to(0)?;
    lexer.push(TokenKind::End, 0);
    Ok(lexer.tokens)
}

fn span(start: usize, length: usize) -> TextRange {
    TextRange { start: start as u32, end: (start + length) as u32 }
}

fn width(indentation: &str) -> usize {
    indentation.bytes().fold(0, |width, byte| if byte == b'\t' { width / 8 * 8 + 8 } else { width + 1 })
}

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn name_length(text: &str) -> usize {
    text.find(|character| !is_name_part(character)).unwrap_or(text.len())
}

/// The length of the digits, point and exponent that a decimal number starts with.
pub fn decimal_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let digits = |from: usize| from + bytes[from..].iter().take_while(|b| b.is_ascii_digit() || **b == b'_').count();
    let mut end = digits(0);
    if bytes.get(end) == Some(&b'.') {
        end = digits(end + 1);
    }
    match &bytes[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => digits(end + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits(end + 2),
        _ => end,
    }
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    dialect: Dialect,
    tokens: Vec<Token>,
    brackets: Vec<(usize, char)>,
    indents: Vec<usize>,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn push(&mut self, kind: TokenKind, length: usize) {
        self.tokens.push(Token { kind, range: span(self.at, length) });
        self.at += length;
    }

    fn indent_to(&mut self, width: usize) -> Result<()> {
        if width > self.indents.last().copied().unwrap_or(0) {
            self.indents.push(width);
            self.push(TokenKind::Indent, 0);
        }
        while self.indents.pop_if(|open| *open > width).is_some() {
            self.push(TokenKind::Dedent, 0);
        }
        if width != self.indents.last().copied().unwrap_or(0) {
            return Err(Problem::syntax(span(self.at, 0), "this line is not indented like any block around it"));
        }
        Ok(())
    }

    fn token(&mut self, first: char) -> Result<()> {
        let rest = self.rest();
        let symbolic = self.dialect == Dialect::Symbolic;
        let (kind, length) = match rest.as_bytes() {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
                let digits = decimal_length(rest);
                let letters = &rest[digits..][..name_length(&rest[digits..])];
                (TokenKind::Number, digits + if KEYWORDS.contains(&letters) { 0 } else { letters.len() })
            }
            [b'"' | b'\'', ..] => (TokenKind::String, self.string_length(0)?),
            [b'?', ..] if symbolic => (TokenKind::Name, 1),
            [b'$', b'?', ..] if symbolic => (TokenKind::Name, 2),
            [b'$', ..] if symbolic && name_length(&rest[1..]) > 0 => (TokenKind::Name, 1 + name_length(&rest[1..])),
            _ if is_name_part(first) => {
                let (word, after) = rest.split_at(name_length(rest));
                if after.starts_with(['"', '\'']) && STRING_PREFIXES.contains(&&*word.to_ascii_lowercase()) {
                    (TokenKind::String, self.string_length(word.len())?)
                } else {
                    (if KEYWORDS.contains(&word) { TokenKind::Keyword } else { TokenKind::Name }, word.len())
                }
            }
            _ => (TokenKind::Operator, self.operator_length(first)?),
        };
        self.push(kind, length);
        Ok(())
    }

    fn operator_length(&mut self, first: char) -> Result<usize> {
        let here = span(self.at, first.len_utf8());
        if let Some(operator) = LONG_OPERATORS.iter().find(|operator| self.rest().starts_with(**operator)) {
            return Ok(operator.len());
        }
        match first {
            '(' | '[' | '{' => self.brackets.push((self.at, first)),
            ')' | ']' | '}' => match (self.brackets.pop(), first) {
                (Some((_, '(')), ')') | (Some((_, '[')), ']') | (Some((_, '{')), '}') => {}
                (Some((_, open)), _) => return Err(Problem::syntax(here, format!("this `{first}` closes a `{open}`"))),
                (None, _) => return Err(Problem::syntax(here, format!("this `{first}` closes nothing"))),
            },
            _ if "+-*/%@&|^~<>=.,:;".contains(first) => {}
            _ => return Err(Problem::syntax(here, format!("unexpected character `{}`", first.escape_debug()))),
        }
        Ok(1)
    }

    fn string_length(&self, prefix: usize) -> Result<usize> {
        let bytes = self.rest().as_bytes();
        let tripled = [bytes[prefix]; 3];
        let quote = &tripled[..if bytes[prefix..].starts_with(&tripled) { 3 } else { 1 }];
        let mut end = prefix + quote.len();
        while end < bytes.len() && (quote.len() == 3 || bytes[end] != b'\n') {
            if bytes[end..].starts_with(quote) {
                return Ok(end + quote.len());
            }
            end += if bytes[end] == b'\\' { 2 } else { 1 };
        }
        Err(Problem::syntax(span(self.at + prefix, quote.len()), "this string is never closed"))
    }
}
