//! As much of the tokens as it takes to see where statements end, in text that the grammar refuses.

use sdfg_ir::TextRange;

use crate::span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A name, a keyword or a number.
    Word,
    String,
    /// A string or a quoted name that lacks its closing quote.
    Unclosed,
    /// Raw code that lacks its opening quotes. It counts as part of the line before it.
    Unopened,
    Mark,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub range: TextRange,
    /// The offset of the line in which it starts, and that line's indentation.
    pub line: u32,
    pub indent: u32,
    pub starts_line: bool,
    pub ends_line: bool,
    /// A `(` or `[` for which a closing bracket comes before the next block starts or ends.
    pub is_closed: bool,
}

/// Longest first.
const LONG_MARKS: &[&str] = &[
    "**=", "//=", "<<=", ">>=", "**", "//", "<<", ">>", "<=", ">=", "==", "!=", "->", ":=", "+=", "-=", "*=", "/=",
    "%=", "&=", "|=", "^=", "&&", "||",
];

const BLANKS: [char; 3] = [' ', '\t', '\x0c'];
const LINE_ENDS: [char; 2] = ['\r', '\n'];
const RAW_QUOTES: &str = "\"\"\"";

/// The words that a value can follow.
pub const OPERATOR_WORDS: &[&str] = &["and", "elif", "else", "if", "in", "is", "not", "or", "while"];

pub fn tokenize(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, raw_ends): (Vec<Token>, _) = (Vec::new(), raw_ends(text));
    let mut at = text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len();
    let (mut line, mut indent, mut starts_line) = (at as u32, 0, true);
    // The indentation of one block, as the first indented line has it.
    let mut step = 0;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        match first {
            ' ' | '\t' | '\x0c' => {
                indent += if starts_line && first == '\t' { 8 - indent % 8 } else { u32::from(starts_line) };
                at += 1;
            }
            '\r' | '\n' => {
                at += 1;
                (line, indent, starts_line) = (at as u32, 0, true);
            }
            '#' => at += line_length(rest),
            _ => {
                if step == 0 {
                    step = indent;
                }
                let (kind, start, end) = if starts_line && let Some(kept) = before_unopened(&tokens, rest, indent, step)
                {
                    let start = tokens.drain(kept..).next().map_or(at, |first| first.range.start as usize);
                    (Kind::Unopened, start, at + RAW_QUOTES.len())
                } else if opens_raw(rest) {
                    match raw_ends.get(raw_ends.partition_point(|(end, _)| *end <= at)) {
                        Some(&(end, true)) => (Kind::String, at, end + RAW_QUOTES.len()),
                        _ => {
                            let blanks = text[line as usize..].find(|it| !BLANKS.contains(&it)).unwrap_or(0);
                            (Kind::Unclosed, at, at + deeper_lines(rest, blanks))
                        }
                    }
                } else {
                    let (kind, length) = token(rest, tokens.last().filter(|last| last.range.end as usize == at));
                    (kind, at, at + length)
                };
                let starts = starts_line && kind != Kind::Unopened;
                if let Some(last) = tokens.last_mut() {
                    last.ends_line = starts;
                }
                let (text, range) = (&text[start..end], span(start, end));
                tokens.push(Token {
                    kind,
                    text,
                    range,
                    line,
                    indent,
                    starts_line: starts,
                    ends_line: true,
                    is_closed: false,
                });
                (at, starts_line) = (end, false);
            }
        }
    }
    pair_brackets(&mut tokens);
    tokens
}

/// If the line that `rest` starts closes raw code whose opening quotes are missing: how many tokens precede that code.
fn before_unopened(tokens: &[Token], rest: &str, indent: u32, step: u32) -> Option<usize> {
    let is_closing = rest.starts_with(RAW_QUOTES) && quoted(rest, RAW_QUOTES.len(), Kind::String).0 == Kind::Unclosed;
    if !is_closing || matches!(tokens.last()?.text, "(" | "[" | ",") {
        return None;
    }
    let may_be_code = |token: &Token| {
        let has_quotes = token.text.starts_with(RAW_QUOTES) || token.text.ends_with(RAW_QUOTES);
        token.indent >= indent.max(1) && !has_quotes && !matches!(token.text, "tasklet" | "code")
    };
    let owner = tokens.iter().rposition(|token| !may_be_code(token))?;
    let kept = (owner + 1..tokens.len()).find(|index| tokens[*index].starts_line).unwrap_or(tokens.len());
    let last = &tokens[kept - 1];
    let are_statements = matches!(last.text, "{" | "}") && indent <= last.indent + step;
    (!are_statements).then_some(kept)
}

fn line_length(text: &str) -> usize {
    memchr::memchr2(b'\r', b'\n', text.as_bytes()).unwrap_or(text.len())
}

fn word_length(text: &str) -> usize {
    text.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(text.len())
}

/// `touching` is the token that ends where `rest` starts.
fn token(rest: &str, touching: Option<&Token>) -> (Kind, usize) {
    let follows_value = touching.is_some_and(|last| match last.kind {
        Kind::Word => !OPERATOR_WORDS.contains(&last.text),
        _ => matches!(last.text, ")" | "]"),
    });
    match rest.as_bytes() {
        [b'\'', ..] if follows_value => (Kind::Mark, 1),
        [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => quoted(rest, 3, Kind::String),
        [b'"' | b'\'', ..] => quoted(rest, 1, Kind::String),
        [b'`', ..] => quoted(rest, 1, Kind::Word),
        _ => match word_length(rest) {
            0 => {
                let long = LONG_MARKS.iter().find(|mark| rest.starts_with(**mark));
                (Kind::Mark, long.map_or(rest.ceil_char_boundary(1), |mark| mark.len()))
            }
            length => (Kind::Word, length),
        },
    }
}

fn quoted(text: &str, quotes: usize, kind: Kind) -> (Kind, usize) {
    let (bytes, mut end, mut is_escaped) = (text.as_bytes(), quotes, false);
    while !matches!(bytes.get(end), None | Some(b'\r' | b'\n')) {
        if !is_escaped && bytes[end..].starts_with(&bytes[..quotes]) {
            return (kind, end + quotes);
        }
        is_escaped = !is_escaped && bytes[end] == b'\\';
        end += 1;
    }
    (Kind::Unclosed, end)
}

fn opens_raw(text: &str) -> bool {
    text.strip_prefix(RAW_QUOTES).is_some_and(|rest| rest.trim_start_matches(BLANKS).starts_with(LINE_ENDS))
}

/// The quotes that end raw code: those that close it (`true`), and those that open the code of a later statement.
fn raw_ends(text: &str) -> Vec<(usize, bool)> {
    let end = |(at, _)| {
        let before = text[..at].trim_end_matches(BLANKS);
        if before.ends_with(LINE_ENDS) {
            return Some((at, true));
        }
        let line = opens_raw(&text[at..]).then(|| before.rsplit(LINE_ENDS).next()).flatten()?;
        line.split([' ', '\t', '(']).any(|word| word == "tasklet").then_some((at, false))
    };
    text.match_indices(RAW_QUOTES).filter_map(end).collect()
}

/// The length of the first line, with those after it that have more than `indent` blanks.
fn deeper_lines(text: &str, indent: usize) -> usize {
    let (mut length, mut start) = (0, 0);
    for line in text.split(LINE_ENDS) {
        match line.trim_start_matches(BLANKS).len() {
            0 => {}
            rest if start == 0 || line.len() - rest > indent => length = start + line.len(),
            _ => break,
        }
        start += line.len() + 1;
    }
    length
}

/// A stray brace in the middle of a line does not keep the brackets around it apart.
fn pair_brackets(tokens: &mut [Token]) {
    let mut open: Vec<usize> = Vec::new();
    for index in 0..tokens.len() {
        let Token { text, starts_line, ends_line, .. } = tokens[index];
        let is_in_bracket = open.last().is_some_and(|opening| tokens[*opening].text != "{");
        match text {
            "{" if ends_line && open.is_empty() => {}
            "(" | "[" | "{" => open.push(index),
            ")" | "]" => {
                let partner = if text == ")" { "(" } else { "[" };
                if let [.., around, brace] = open[..]
                    && tokens[around].text != "{"
                    && tokens[brace].text == "{"
                {
                    open.pop();
                    if tokens[around].text != partner {
                        continue;
                    }
                }
                if let Some(opening) = open.pop_if(|opening| tokens[*opening].text != "{") {
                    tokens[opening].is_closed = true;
                }
            }
            "}" if is_in_bracket && !starts_line && !ends_line => {}
            "}" => while open.pop().is_some_and(|opening| tokens[opening].text != "{") {},
            _ => {}
        }
    }
}
