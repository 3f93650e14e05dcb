//! Cuts tokens into simple statements, the first lines of blocks, and closing braces.

use sdfg_ir::TextRange;

use super::judge::{Context, Judge};
use super::tokens::{Kind, OPERATOR_WORDS, Token};

pub const BLOCK_WORDS: &[&str] = &[
    "consume",
    "dataflow",
    "elif",
    "else",
    "for",
    "if",
    "map",
    "nested",
    "pipeline",
    "region",
    "sdfg",
    "state",
    "structure",
    "while",
];

/// How many broken statements may reach over one line before it is no longer tried as the start of a long one.
const MOST_ATTEMPTS: usize = 3;

#[derive(Clone, Copy)]
pub struct Piece<'a> {
    /// At least one.
    pub tokens: &'a [Token<'a>],
    /// It ends with the `{` of a block.
    pub opens: bool,
    /// The token after it, in the same line.
    pub next: Option<&'a Token<'a>>,
}

impl<'a> Piece<'a> {
    pub fn first(self) -> &'a Token<'a> {
        &self.tokens[0]
    }

    pub fn last(self) -> &'a Token<'a> {
        &self.tokens[self.tokens.len() - 1]
    }

    pub fn range(self) -> TextRange {
        TextRange { start: self.first().range.start, end: self.last().range.end }
    }

    pub fn closes(self) -> bool {
        self.first().text == "}"
    }

    pub fn is_branch(self) -> bool {
        matches!(self.first().text, "elif" | "else")
    }

    pub fn is_definition(self) -> bool {
        matches!(self.first().text, "dace" | "format" | "sdfg" | "structure" | "type")
    }

    pub fn keyword(self) -> &'a str {
        without_label(self.tokens)[0].text
    }
}

fn without_label<'a>(tokens: &'a [Token<'a>]) -> &'a [Token<'a>] {
    match tokens {
        [label, colon, rest @ ..]
            if colon.text == ":" && !colon.ends_line && !rest.is_empty() && label.kind == Kind::Word =>
        {
            rest
        }
        _ => tokens,
    }
}

pub fn cut<'a>(tokens: &'a [Token<'a>], judge: &mut Judge) -> Vec<Piece<'a>> {
    let (mut pieces, mut at) = (Vec::new(), 0);
    let mut failed_until: Vec<usize> = Vec::new();
    while let Some(first) = tokens.get(at) {
        let rest = &tokens[at..];
        failed_until.retain(|end| *end > at);
        let piece = if matches!(first.text, "}" | ";") {
            piece_of(rest, 1, false)
        } else {
            let may_go_on = failed_until.len() < MOST_ATTEMPTS;
            let whole = scan(rest, false, |place| may_go_on && place.goes_on());
            if judge.fits_anywhere(whole) {
                whole
            } else {
                failed_until.push(at + whole.tokens.len());
                scan(rest, true, |place| belongs_to_broken(place, judge))
            }
        };
        at += piece.tokens.len();
        if first.text != ";" {
            pieces.push(piece);
        }
    }
    pieces
}

fn piece_of<'a>(tokens: &'a [Token<'a>], length: usize, opens: bool) -> Piece<'a> {
    Piece { tokens: &tokens[..length], opens, next: tokens.get(length).filter(|next| !next.starts_line) }
}

/// A line break within what may be one piece.
struct LineBreak<'a> {
    before: &'a [Token<'a>],
    after: &'a [Token<'a>],
    /// The outermost `(` or `[` that is open.
    bracket: Option<&'a Token<'a>>,
}

impl LineBreak<'_> {
    fn follows(&self, text: &str) -> bool {
        self.before.last().is_some_and(|last| last.text == text)
    }

    /// As it does in correct text.
    fn goes_on(&self) -> bool {
        self.bracket.map_or(self.follows(","), |bracket| bracket.is_closed)
    }
}

/// The next line is part of a broken statement if that spares it a message of its own.
fn belongs_to_broken(place: LineBreak, judge: &mut Judge) -> bool {
    match place.after[0].text {
        _ if place.bracket.is_some_and(|bracket| bracket.is_closed) => true,
        "}" | ";" => false,
        "{" | ")" | "]" => true,
        _ => {
            let (first, is_listed) = (&place.before[0], place.follows(","));
            if place.after[0].indent + u32::from(is_listed) <= first.indent || place.follows(":") {
                return false;
            }
            // Looking past a line of a list would read the list once for each of its lines.
            let next =
                scan(place.after, false, |further| further.goes_on() && (!is_listed || further.bracket.is_some()));
            let context = if first.text == "structure" { Context::Structure } else { Context::Graph };
            !judge.fits(next, context) && !judge.fits(next, Context::File)
        }
    }
}

/// The piece that `tokens` start with. In one that `is_broken`, a `{` opens a block wherever it looks so.
fn scan<'a>(tokens: &'a [Token<'a>], is_broken: bool, mut goes_on: impl FnMut(LineBreak<'a>) -> bool) -> Piece<'a> {
    let statement = without_label(tokens);
    let is_for = statement[0].text == "for" && statement.get(2).is_none_or(|third| third.text != "in");
    let mut semicolons = if is_for { 2 } else { 0 };
    let (mut brackets, mut outermost, mut braces) = (0_usize, None, 0_usize);
    for (index, token) in tokens.iter().enumerate() {
        let (before, after) = tokens.split_at(index);
        if index > 0 && token.starts_line && !goes_on(LineBreak { before, after, bracket: outermost }) {
            return piece_of(tokens, index, false);
        }
        match token.text {
            "(" | "[" => (brackets, outermost) = (brackets + 1, outermost.or(Some(token))),
            ")" | "]" => (brackets, outermost) = (brackets.saturating_sub(1), outermost.filter(|_| brackets > 1)),
            "{" => {
                let is_enclosed = outermost.is_some_and(|bracket| bracket.is_closed);
                let is_spaced = after.get(1).is_none_or(|next| next.range.start > token.range.end || next.text == "}");
                let looks_so = is_broken && is_spaced && BLOCK_WORDS.contains(&statement[0].text);
                let is_value = awaits_value(before) && !token.ends_line && !looks_so;
                if !is_enclosed && !is_value {
                    return piece_of(tokens, index + 1, true);
                }
                braces += 1;
            }
            "}" if braces > 0 => braces -= 1,
            ";" if semicolons > 0 => semicolons -= 1,
            ";" if brackets > 0 => {}
            "}" if outermost.is_some_and(|bracket| bracket.is_closed) => {}
            "}" if is_broken
                && tokens[0].starts_line
                && !token.ends_line
                && !matches!(after[1].text, "elif" | "else" | "}" | ";") => {}
            "}" | ";" => return piece_of(tokens, index, false),
            _ => {}
        }
    }
    piece_of(tokens, tokens.len(), false)
}

fn awaits_value(before: &[Token]) -> bool {
    match before {
        [] => false,
        [only] if only.text == "else" => false,
        [.., sign, name] if matches!(sign.text, "." | "'") && name.kind == Kind::Word => false,
        // The condition of a `for`, as against its body.
        [earlier @ .., last] if last.text == ";" => earlier.iter().rev().all(|token| token.text != ";"),
        [.., last] if last.kind == Kind::Mark => !matches!(last.text, ")" | "]" | "}" | "?" | "."),
        [.., last] => OPERATOR_WORDS.contains(&last.text),
    }
}
