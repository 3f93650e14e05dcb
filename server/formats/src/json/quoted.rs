//! Nested graphs that stand inside strings, as DaCe wrote them until 2019.
//!
//! Each has a tape of its own over the decoded string. Its origins follow those of the tape that holds it.

use sdfg_ir::{Origin, TextRange};

use super::{Kind, Tape, Value};

/// Each level doubles the backslashes before a quote.
pub const MAX_QUOTING: usize = 8;

pub struct Quoted {
    /// The index of the string in the outer tape.
    holder: u32,
    tape: Tape,
}

impl Tape {
    /// Parses the graphs in these strings. One that is no JSON stays a string.
    pub(super) fn unquote(&mut self, holders: Vec<u32>, levels: usize) {
        for holder in holders {
            let text = self.value(holder).text();
            if let Some(Ok(tape)) = levels.checked_sub(1).map(|left| Tape::parse_at(text.into(), self.end(), left)) {
                self.quoted.push(Quoted { holder, tape });
            }
        }
    }

    /// The first origin that is neither its own nor that of a graph within it.
    fn end(&self) -> u32 {
        self.quoted.last().map_or(self.first + self.entries.len() as u32, |last| last.tape.end())
    }

    /// The string around an origin that is not this tape's own, and that string's tape.
    pub fn holder_of(&self, origin: Origin) -> Option<(Value<'_>, &Tape)> {
        let quoted = self.quoted[..self.quoted.partition_point(|it| it.tape.first <= origin.0)].last()?;
        Some((self.value(quoted.holder), &quoted.tape))
    }

    /// Where in this tape's text a range lies that counts within the text around `origin`.
    pub fn outer_range(&self, origin: Origin, range: TextRange) -> TextRange {
        self.holder_of(origin).map_or(range, |(holder, tape)| holder.range_within(tape.outer_range(origin, range)))
    }
}

impl<'a> Value<'a> {
    /// Whether it is a string under the key of a nested graph that starts as a graph does.
    pub fn holds_graph(self) -> bool {
        self.kind() == Kind::String && self.raw().starts_with("\"{") && self.raw_key() == Some("\"sdfg\"")
    }

    /// The graph in this string.
    pub fn unquoted(self) -> Option<Value<'a>> {
        let position = self.tape.quoted.binary_search_by_key(&self.index, |it| it.holder).ok()?;
        Some(self.tape.quoted[position].tape.value(0))
    }

    /// The values of the graph in this string around an offset of the outer text, innermost first.
    pub(super) fn quoted_around(self, offset: u32) -> Vec<Value<'a>> {
        let Some(graph) = self.unquoted() else { return Vec::new() };
        let (mut low, mut high) = (0, graph.range().end);
        while low < high {
            let middle = low + (high - low).div_ceil(2);
            let is_before = self.range_within(TextRange { start: middle, end: middle }).start <= offset;
            (low, high) = if is_before { (middle, high) } else { (low, middle - 1) };
        }
        graph.tape.around(low)
    }
}
