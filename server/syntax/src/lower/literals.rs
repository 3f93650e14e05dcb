//! The values of numbers, strings and quoted names. They are those that JSON's expressions have.

use sdfg_formats::python::{self, Dialect};
use sdfg_ir::{Diagnostic, ExprKind, Generation, Name};

use super::Lowering;
use crate::ast::Code;
use crate::nodes::Node;
use crate::{span, syntax_error};

/// What stands between two lines of `"""`.
pub struct RawLines<'a> {
    /// Each without its indentation, after its offset in the text.
    pub lines: Vec<(usize, &'a str)>,
    /// The first of them that lacks the indentation of the closing quotes.
    outdented: Option<(usize, &'a str)>,
}

impl<'a> RawLines<'a> {
    /// `text` starts after the opening quotes and ends before the closing ones.
    pub fn new(text: &'a str) -> Self {
        let (mut written, mut start) = (Vec::new(), 0);
        while let Some(length) = text[start..].find(['\r', '\n']) {
            written.push((start, &text[start..start + length]));
            start += length + if text[start + length..].starts_with("\r\n") { 2 } else { 1 };
        }
        let (indentation, mut outdented) = (&text[start..], None);
        let unindent = |(start, line): (usize, &'a str)| {
            let rest = line.strip_prefix(indentation).unwrap_or_else(|| line.trim_start());
            let found = (start + line.len() - rest.len(), rest);
            if !rest.is_empty() && !line.starts_with(indentation) {
                outdented.get_or_insert(found);
            }
            found
        };
        Self { lines: written.into_iter().skip(1).map(unindent).collect(), outdented }
    }
}

fn literal(text: &str) -> Result<ExprKind, String> {
    let mut parsed = python::expression(text, Dialect::Symbolic, Generation::Two);
    parsed.problems.pop().map_or_else(|| Ok(parsed.value.kind().clone()), |problem| Err(problem.message))
}

/// The escape that `text` starts with.
fn first_escape(text: &str) -> &str {
    let digits =
        |most, is_digit: fn(&u8) -> bool, from| text.bytes().skip(from).take(most).take_while(is_digit).count();
    let length = match text.as_bytes().get(1) {
        Some(b'x') => 2 + digits(2, u8::is_ascii_hexdigit, 2),
        Some(b'u') => 2 + digits(4, u8::is_ascii_hexdigit, 2),
        Some(b'U') => 2 + digits(8, u8::is_ascii_hexdigit, 2),
        Some(b'0'..=b'7') => 1 + digits(3, |digit| (b'0'..=b'7').contains(digit), 1),
        _ => text.ceil_char_boundary(2),
    };
    &text[..length]
}

fn escaped_text(escape: &str, is_in_name: bool) -> Option<Name> {
    match escape {
        "\\n" => Some("\n".into()),
        "\\\"" | "\\\\" => Some(escape[1..].into()),
        "\\`" if is_in_name => Some("`".into()),
        _ => match literal(&format!("\"{escape}\"")) {
            Ok(ExprKind::Str(meant)) => Some(meant),
            _ => None,
        },
    }
}

impl Lowering<'_> {
    pub(super) fn number(&mut self, node: Node) -> ExprKind {
        let plain = node.text().parse().map(|value| ExprKind::Int(value, None));
        plain.or_else(|_| literal(node.text())).unwrap_or_else(|message| {
            self.report(node, message);
            ExprKind::Error(node.text().into())
        })
    }

    /// With its `'`.
    pub(super) fn suffix(&mut self, node: Node) -> Name {
        match node.text().strip_prefix("'`") {
            Some(_) => format!("'{}", self.unescaped(node, 2, 1).text).into(),
            None => node.text().into(),
        }
    }

    /// A string of any form, or a quoted name.
    pub(super) fn text(&mut self, node: Node) -> Code {
        if let Some(raw) = node.of_kind("raw_text").next() {
            return Code { range: self.range(node), ..self.raw(raw) };
        }
        let quoted = node.text().trim_start_matches('r');
        let quotes = if quoted.starts_with("\"\"\"") || quoted.starts_with("'''") { 3 } else { 1 };
        if quoted.len() == node.text().len() {
            return self.unescaped(node, quotes, quotes);
        }
        let range = self.range(node);
        let pieces = vec![(0, range.start + 1 + quotes as u32)];
        Code { range, text: quoted[quotes..quoted.len() - quotes].into(), pieces }
    }

    fn raw(&mut self, node: Node) -> Code {
        let (range, raw) = (self.range(node), RawLines::new(node.text()));
        let start = range.start as usize;
        if let Some((offset, line)) = raw.outdented {
            let message = "this line does not start with the indentation of the closing `\"\"\"`";
            let error = syntax_error(span(start + offset, start + offset + line.len()), message);
            let help = "indent it, or close the code before it with a line of `\"\"\"`";
            self.errors.push(Diagnostic { help: Some(help.into()), ..error });
        }
        let mut code = Code { range, text: String::new(), pieces: Vec::new() };
        for (offset, line) in raw.lines {
            if !code.pieces.is_empty() {
                code.text.push('\n');
            }
            code.pieces.push((code.text.len() as u32, (start + offset) as u32));
            code.text.push_str(line);
        }
        code
    }

    /// `opening` and `closing` are the lengths of the quotes.
    fn unescaped(&mut self, node: Node, opening: usize, closing: usize) -> Code {
        let mut code = Code { range: self.range(node), text: String::new(), pieces: Vec::new() };
        let end = code.range.end as usize - closing;
        let mut rest = &node.text()[opening..node.text().len() - closing];
        loop {
            code.pieces.push((code.text.len() as u32, (end - rest.len()) as u32));
            let (plain, escaped) = rest.split_at(rest.find('\\').unwrap_or(rest.len()));
            code.text.push_str(plain);
            if escaped.is_empty() {
                return code;
            }
            let escape = first_escape(escaped);
            rest = &escaped[escape.len()..];
            match escaped_text(escape, node.kind() != "string") {
                Some(meant) => code.text.push_str(&meant),
                None => {
                    let range = span(end - escaped.len(), end - rest.len());
                    self.errors.push(syntax_error(range, format!("`{escape}` stands for no character")));
                    code.text.push_str(escape);
                }
            }
        }
    }
}
