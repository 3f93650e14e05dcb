//! Says what a broken piece lacks, by trying what the grammar would take where it stops.

use sdfg_ir::Diagnostic;

use super::judge::{Context, Judge};
use super::pieces::Piece;
use super::tokens::{Kind, Token};
use crate::parser::Parser;
use crate::{slice, syntax_error};

const LINE_END: &str = "the end of the line";

/// Tokens to try, the likeliest to be missing first. Of the first group that has any that fit, all those are named.
const GROUPS: &[&[(&str, &str)]] = &[
    &[("~", "an expression")],
    &[("0", "a number")],
    &[("else", "`else`")],
    &[("]", "`]`"), (")", "`)`")],
    &[("_", "a name"), ("\"\"", "a string"), ("{", "`{`"), ("in", "`in`"), (";", "`;`")],
    &[("=", "`=`")],
    &[("<-", "`<-`"), ("->", "`->`")],
    &[(":", "`:`")],
    &[("}", "`}`")],
    &[("(", "`(`")],
];

pub fn explain(piece: Piece, context: Context, judge: &mut Judge) -> Diagnostic {
    let (opening, start) = (context.opening(piece), piece.range().start as usize);
    let text = [opening, slice(judge.text, piece.range()), "\n"].concat();
    // Only a comma lets the parser pass the line's end.
    let stop = text.floor_char_boundary(judge.parser.first_error(&text).unwrap_or(text.len()).min(text.len() - 1));
    let offset = (start + stop).saturating_sub(opening.len());
    let (before, after) = piece.tokens.split_at(piece.tokens.partition_point(|it| it.range.end as usize <= offset));

    // A line end is what stops the parser outside brackets, even where a later line belongs to the piece.
    let at_line_end =
        |next: &&Token| next.starts_line && !is_in_brackets(before) && before.last().is_some_and(|it| it.text != ",");
    let found = after.first().or(piece.next).filter(|next| !at_line_end(next));
    let error = match (before.last(), found) {
        (_, Some(found)) if found.kind == Kind::Unclosed => {
            let what = if found.text.starts_with('`') { "name" } else { "string" };
            syntax_error(found.range, format!("this {what} is never closed"))
        }
        (None, _) => expected(first_words(context), piece.first()),
        (Some(last), _) => {
            let mut probe = Probe { parser: &mut judge.parser, text: &text[..stop] };
            match (probe.expectation(before, found.is_some()), found) {
                (what, Some(found)) => expected(&what, found),
                (what, None) if what.starts_with('a') => {
                    syntax_error(last.range, format!("expected {what} after {}", describe(last)))
                }
                (what, None) => syntax_error(last.range, format!("expected {what}, found {LINE_END}")),
            }
        }
    };
    Diagnostic { help: help(piece, before, found).map(Into::into), ..error }
}

pub fn expected(what: &str, found: &Token) -> Diagnostic {
    syntax_error(found.range, format!("expected {what}, found {}", describe(found)))
}

fn first_words(context: Context) -> &'static str {
    match context {
        Context::File => "`sdfg`, `structure` or `type`",
        Context::Structure => "a member, as in `name: float64[N]`",
        Context::Graph => "a statement",
    }
}

fn describe(token: &Token) -> String {
    match token.text.chars().next() {
        _ if token.kind == Kind::String => "a string".into(),
        Some('`') => "a quoted name".into(),
        Some(odd) if token.kind == Kind::Mark && !odd.is_ascii_graphic() => {
            format!("the character U+{:04X}", u32::from(odd))
        }
        _ => format!("`{}`", token.text),
    }
}

fn is_in_brackets(before: &[Token]) -> bool {
    let count = |marks: [&str; 2]| before.iter().filter(|token| marks.contains(&token.text)).count();
    count(["(", "["]) > count([")", "]"])
}

struct Probe<'a> {
    parser: &'a mut Parser,
    /// As far as it is correct.
    text: &'a str,
}

impl Probe<'_> {
    fn takes(&mut self, token: &str) -> bool {
        let text = format!("{} {token}", self.text);
        self.parser.first_error(&text).is_none_or(|stop| stop >= text.len())
    }

    fn expectation(&mut self, before: &[Token], has_more: bool) -> String {
        let is_in_brackets = is_in_brackets(before);
        if has_more && !is_in_brackets && self.takes("\n") && !self.takes("_") {
            return if self.takes("{") { format!("`{{` or {LINE_END}") } else { LINE_END.into() };
        }
        for group in GROUPS {
            let mut names: Vec<_> =
                group.iter().filter(|(token, _)| self.takes(token)).map(|(_, name)| *name).collect();
            match names[..] {
                [] => continue,
                ["a name", ..] if self.takes("_[0](0) @_") && !self.takes("_ ->") => names = vec!["a type"],
                ["`]`" | "`)`"] if self.takes("_") => names.insert(0, "a name"),
                ["`]`" | "`)`"] if has_more => names.insert(0, "`,`"),
                _ => {}
            }
            return names.join(" or ");
        }
        LINE_END.into()
    }
}

/// For habits from other languages.
fn help(piece: Piece, before: &[Token], found: Option<&Token>) -> Option<&'static str> {
    let has = |text| piece.tokens.iter().any(|token| token.text == text);
    let has_dots = piece.tokens.windows(2).any(|pair| pair[0].text == "." && pair[1].text == ".");
    let is_loop = matches!(piece.keyword(), "for" | "map");
    let after_brace = before.is_empty() && piece.first().text == "{";
    Some(match (before.last().map(|last| last.text), found.map(|found| found.text)) {
        _ if is_loop && (has("range") || has_dots) => {
            "write a range as `start:stop` and the body in braces: `i in 0:N { ... }`"
        }
        _ if has_dots => "write a range as `start:stop`",
        _ if after_brace => "a `{` stands at the end of the line that opens its block",
        _ if piece.last().text == ":" && matches!(piece.keyword(), "if" | "elif" | "else" | "while") => {
            "a body stands in braces"
        }
        (Some("else"), Some("if")) => "write `elif`",
        (_, Some("&&" | "||" | "!")) => "write `and`, `or` and `not`",
        (None, Some("//" | "/")) => "a comment starts with `#`",
        (_, Some("@")) | (Some("@"), _) => "an attribute has a space before its `@` and none after it",
        (_, Some("=")) if matches!(piece.keyword(), "if" | "elif" | "while") => "`==` compares",
        _ => return None,
    })
}
