//! Says what a broken piece lacks, by trying what the grammar would take where it stops.

use sdfg_ir::{Diagnostic, TextRange};

use super::judge::{Context, Judge};
use super::pieces::{BLOCK_WORDS, Piece};
use super::spelling;
use super::tokens::{Kind, Token};
use crate::parser::Parser;
use crate::{slice, syntax_error};

const BRACES: &str = "a body stands in braces";
const COMMENTS: &str = "a comment starts with `#`";
const LINE_END: &str = "the end of the line";

/// Tokens to try, the likeliest to be missing first. Of the first group that has any that fit, all those are named.
const GROUPS: &[&[(&str, &str)]] = &[
    &[("~", "an expression")],
    &[("0", "a number")],
    &[("]", "`]`"), (")", "`)`")],
    &[("_", "a name"), ("\"\"", "a string"), ("{", "`{`")],
    &[("else", "`else`"), ("in", "`in`"), (";", "`;`")],
    &[("=", "`=`")],
    &[("->", "`->`")],
    &[(":", "`:`")],
    &[("}", "`}`")],
    &[("(", "`(`")],
];

pub fn explain(piece: Piece, context: Context, judge: &mut Judge) -> Diagnostic {
    if ends_in_pythons_colon(piece, context, judge) {
        return Diagnostic { help: Some(BRACES.into()), ..expected("`{`", piece.last()) };
    }
    let (opening, start) = (context.opening(piece.is_branch()), piece.range().start as usize);
    let text = [opening, slice(judge.text, piece.range()), "\n"].concat();
    // Only a comma lets the parser pass the line's end.
    let stop = text.floor_char_boundary(judge.parser.first_error(&text).unwrap_or(text.len()).min(text.len() - 1));
    let offset = (start + stop).saturating_sub(opening.len());
    let (before, after) = piece.tokens.split_at(piece.tokens.partition_point(|it| it.range.end as usize <= offset));

    // A line end is what stops the parser outside brackets, even where a later line belongs to the piece.
    let at_line_end =
        |next: &&Token| next.starts_line && !is_in_brackets(before) && before.last().is_some_and(|it| it.text != ",");
    let found = after.first().or(piece.next).filter(|next| !at_line_end(next));
    if let Some(unclosed) = before.iter().chain(found).find(|token| token.kind == Kind::Unclosed) {
        return never_closed(unclosed);
    }
    let has_code_below = found.is_some_and(|found| found.kind == Kind::Unopened);
    let found = found.filter(|_| !has_code_below);
    let mut error = match before.last() {
        None if piece.first().kind == Kind::Unopened => syntax_error(piece.first().range, "this code is never opened"),
        None => expected(first_words(context), piece.first()),
        Some(last) => {
            let correct = [opening, &abridged(before, judge.text, offset)].concat();
            let mut probe = Probe { parser: &mut judge.parser, text: &correct };
            if let Some(error) = probe.half_typed_attribute(last, after) {
                return error;
            }
            let what = probe.expectation(before, found.is_some());
            match found {
                Some(found) => expected(&what, found),
                None if has_code_below && !is_in_brackets(before) && (probe.takes("\"\"") || probe.takes("\n")) => {
                    syntax_error(last.range, "expected the `\"\"\"` that opens the code below")
                }
                None if what.starts_with('a') => {
                    syntax_error(last.range, format!("expected {what} after {}", describe(last)))
                }
                None => syntax_error(last.range, format!("expected {what}, found {LINE_END}")),
            }
        }
    };
    error.help = help(piece, context, before, found).map(Into::into).or_else(|| {
        let mut suspects = before.last().into_iter().chain(after.first());
        let keyword = suspects.find_map(|word| spelling::meant_keyword(piece, word, context, judge))?;
        Some(format!("did you mean `{keyword}`?"))
    });
    error
}

fn ends_in_pythons_colon(piece: Piece, context: Context, judge: &mut Judge) -> bool {
    let [earlier @ .., colon] = piece.tokens else { return false };
    // In `i in 0:`, it is the end of the range that is missing.
    let is_in_range = earlier.iter().rfind(|token| matches!(token.text, "in" | ":")).is_some_and(|it| it.text == "in");
    colon.text == ":"
        && !is_in_range
        && !earlier.is_empty()
        && judge.fits_before(Piece { tokens: earlier, ..piece }, " {}", context)
}

fn never_closed(token: &Token) -> Diagnostic {
    let (what, help) = match token.text {
        quoted if quoted.starts_with('`') => ("name", None),
        raw if raw.starts_with("\"\"\"") => (
            "string",
            Some("the lines of code stand between a `\"\"\"` that ends its line and one that starts its line".into()),
        ),
        _ => ("string", None),
    };
    let first_line = token.text.lines().next().unwrap_or_default();
    let range = TextRange { end: token.range.start + first_line.len() as u32, ..token.range };
    Diagnostic { help, ..syntax_error(range, format!("this {what} is never closed")) }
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
        _ if matches!(token.kind, Kind::String | Kind::Unopened) => "a string".into(),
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

/// The text of `tokens` and on to `end`, without the middle of their longest list. That changes nothing about what
/// may follow, and spares each probe a graph's thousand parameters.
fn abridged(tokens: &[Token], text: &str, end: usize) -> String {
    let (mut first_commas, mut middle) = (Vec::new(), end..end);
    for token in tokens {
        match (token.text, first_commas.last_mut()) {
            ("(" | "[", _) => first_commas.push(None),
            (")" | "]", _) => drop(first_commas.pop()),
            // Its commas are not the list's.
            ("lambda", _) => break,
            (",", Some(first)) => {
                let list = *first.get_or_insert(token.range.end as usize)..token.range.end as usize;
                middle = if list.len() > middle.len() { list } else { middle };
            }
            _ => {}
        }
    }
    [&text[tokens[0].range.start as usize..middle.start], &text[middle.end..end]].concat()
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

    /// An `@` that nothing follows yet. The grammar takes that for a product, or not at all.
    fn half_typed_attribute(&mut self, last: &Token, after: &[Token]) -> Option<Diagnostic> {
        let is_bare = |rest: &[Token]| rest.first().is_none_or(|next| matches!(next.text, ")" | "," | "{"));
        match (after, self.text.strip_suffix(" @")) {
            ([sign, rest @ ..], _) if sign.text == "@" && is_bare(rest) && self.takes("@_") => {
                Some(syntax_error(sign.range, "expected an attribute after `@`"))
            }
            (_, Some(text)) if is_bare(after) && Probe { parser: self.parser, text }.takes("@_") => {
                Some(syntax_error(last.range, "expected an attribute or an expression after `@`"))
            }
            _ => None,
        }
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
                ["a name"] if before.last().is_some_and(|last| last.text == ".") => {}
                ["a name", ..] if self.takes("while _ {") => names = vec!["a statement"],
                // The code of a `for` is for graphs from JSON.
                ["a name", "a string", ..] if self.takes("_ = 0") => drop(names.remove(1)),
                ["`->`"] if self.takes("<-") => names.insert(0, "`<-`"),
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
fn help(piece: Piece, context: Context, before: &[Token], found: Option<&Token>) -> Option<&'static str> {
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
        (_, Some(":")) if BLOCK_WORDS.contains(&piece.keyword()) && !piece.opens && !is_in_brackets(before) => BRACES,
        (None, _) if context == Context::File && BLOCK_WORDS.contains(&piece.keyword()) => {
            "statements stand in a graph: `sdfg name(A: float64[N]) { ... }`"
        }
        (Some("else"), Some("if")) => "write `elif`",
        (_, Some("&&" | "||" | "!")) => "write `and`, `or` and `not`",
        (None, Some("//" | "/")) => COMMENTS,
        (None, _) if piece.first().kind == Kind::String => COMMENTS,
        (_, Some("@")) | (Some("@"), _) => "an attribute has a space before its `@` and none after it",
        (_, Some("=")) if matches!(piece.keyword(), "if" | "elif" | "while") => "`==` compares",
        _ => return None,
    })
}
