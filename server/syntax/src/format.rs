//! Fixes indentation and spacing. Tokens and line breaks stay as they are.

use sdfg_ir::Diagnostic;

use crate::Tree;
use crate::lower::{self, RawLines};
use crate::nodes::Node;

const INDENT: &str = "  ";

/// Brackets indent a statement's lines no further, or the output could grow with the square of the input.
const MOST_CONTINUED_LEVELS: usize = 16;

/// Before a comment that follows code. A comment that has more keeps its column.
const COMMENT_GAP: usize = 2;

/// Text that has errors gives those. At the limits this needs [`sdfg_ir::threads::STACK_BYTES`] of stack.
pub fn format(text: &str) -> Result<String, Vec<Diagnostic>> {
    let tree = Tree::parse(text.into());
    let nodes = tree.nodes();
    let errors = lower::file(&nodes, &tree.repair).1;
    if !errors.is_empty() {
        return Err(errors);
    }
    let mut formatter = Formatter { text, out: String::with_capacity(text.len()), ..Formatter::default() };
    nodes.tokens().for_each(|token| formatter.token(token));
    Ok(if formatter.out.is_empty() { formatter.out } else { formatter.out + "\n" })
}

struct Open {
    is_block: bool,
    /// The level of its closing line. The lines within it are one deeper.
    level: usize,
}

#[derive(Default)]
struct Formatter<'a> {
    text: &'a str,
    out: String,
    previous: Option<Node<'a>>,
    /// The last token other than a comment is one.
    after_comma: bool,
    open: Vec<Open>,
    line_level: usize,
    /// Of the line in which the current statement starts.
    statement_level: usize,
}

impl<'a> Formatter<'a> {
    fn token(&mut self, token: Node<'a>) {
        let mark = mark(token);
        let is_brace = matches!(mark, "{" | "}") && token.parent().kind() != "steps";
        let closed = if matches!(mark, ")" | "]") || (is_brace && mark == "}") { self.open.pop() } else { None };
        if let Some(previous) = self.previous.replace(token) {
            self.separate(previous, token, closed.as_ref());
        }
        match token.kind() {
            "comment" => self.out.push_str(token.text().trim_end()),
            "raw_text" => self.raw(token.text()),
            _ => self.out.push_str(token.text()),
        }
        match (mark, closed) {
            ("(" | "[", _) => self.open.push(Open { is_block: false, level: self.line_level }),
            ("{", _) if is_brace => self.open.push(Open { is_block: true, level: self.statement_level }),
            ("}", Some(block)) => self.statement_level = block.level,
            _ => {}
        }
        if token.kind() != "comment" {
            self.after_comma = mark == ",";
        }
    }

    fn separate(&mut self, previous: Node, token: Node, closed: Option<&Open>) {
        let (before, gap) = self.text[..token.range().start as usize].split_at(previous.range().end as usize);
        if gap.contains(['\r', '\n']) {
            if gap.matches('\n').count().max(gap.matches('\r').count()) > 1 {
                self.out.push('\n');
            }
            let level = match (closed, self.open.last()) {
                (Some(open), _) => open.level,
                (_, Some(Open { is_block: false, .. })) => self.continuation_level(),
                _ if self.after_comma => self.continuation_level(),
                (_, block) => {
                    self.statement_level = block.map_or(0, |block| block.level + 1);
                    self.statement_level
                }
            };
            self.start_line(level);
        } else if token.kind() == "comment" {
            let column = if gap.len() > COMMENT_GAP { last_line_width(before) + gap.len() } else { 0 };
            let spaces = column.saturating_sub(last_line_width(&self.out)).max(COMMENT_GAP);
            self.out.extend(std::iter::repeat_n(' ', spaces));
        } else if is_spaced(previous, token) {
            self.out.push(' ');
        }
    }

    fn continuation_level(&self) -> usize {
        let level =
            self.open.last().filter(|open| !open.is_block).map_or(self.statement_level, |bracket| bracket.level);
        (level + 1).min(self.statement_level + MOST_CONTINUED_LEVELS)
    }

    fn start_line(&mut self, level: usize) {
        self.out.push('\n');
        self.out.extend(std::iter::repeat_n(INDENT, level));
        self.line_level = level;
    }

    fn raw(&mut self, text: &str) {
        let level = self.continuation_level();
        for (_, line) in RawLines::new(text).lines {
            self.start_line(if line.is_empty() { 0 } else { level });
            self.out.push_str(line);
        }
        self.start_line(level);
    }
}

/// The text of a keyword or of punctuation.
fn mark(token: Node<'_>) -> &str {
    if token.kind().is_empty() { token.text() } else { "" }
}

fn last_line_width(text: &str) -> usize {
    let line = text.rsplit(['\r', '\n']).next().unwrap_or_default();
    line.trim_start_matches('\u{feff}').chars().count()
}

fn is_spaced(previous: Node, token: Node) -> bool {
    let owner = token.parent();
    match (mark(previous), previous.parent().kind(), mark(token), owner.kind()) {
        (_, _, ")" | "]", _) | ("{", _, "}", _) => false,
        ("<", "type_parameters", ..) | (_, _, "<" | ">", "type_parameters") => false,
        ("," | "for", ..) | ("{", "block" | "members", ..) => true,
        ("(" | "[" | "{" | ".", ..) | ("@", "attribute", ..) | (":", "slice", ..) => false,
        (operator, "unary", ..) if !operator.is_empty() => operator == "not",
        (_, "raw_string", _, "raw_string") => false,
        (_, _, "," | ";" | ":" | ".", _) | (_, _, "}", "steps") | (_, _, "[", "subscript") => false,
        (_, _, "(", "arguments" | "parameters") | (_, _, _, "typed_complex") => false,
        (_, _, "(", "operands") => {
            owner.field() != "inputs" || !matches!(owner.parent().kind(), "library" | "invocation")
        }
        _ => token.kind() != "suffix",
    }
}
