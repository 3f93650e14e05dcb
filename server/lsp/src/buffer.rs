//! A text, addressed by the client's positions.

use std::sync::Arc;

use lsp_types::{ClientCapabilities, Position, PositionEncodingKind, Range, TextDocumentContentChangeEvent, TextEdit};
use ropey::{Rope, RopeSlice};
use sdfg_ide::Edit;
use sdfg_ir::TextRange;

/// What a position's column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

impl Encoding {
    pub fn negotiate(client: &ClientCapabilities) -> Self {
        let mut offered = client.general.iter().flat_map(|general| general.position_encodings.iter().flatten());
        if offered.any(|kind| *kind == PositionEncodingKind::UTF8) { Self::Utf8 } else { Self::Utf16 }
    }

    pub fn kind(self) -> PositionEncodingKind {
        match self {
            Self::Utf8 => PositionEncodingKind::UTF8,
            Self::Utf16 => PositionEncodingKind::UTF16,
        }
    }

    fn length(self, text: RopeSlice) -> usize {
        match self {
            Self::Utf8 => text.len_bytes(),
            Self::Utf16 => text.len_utf16_cu(),
        }
    }
}

/// Cloning is cheap, and no conversion scans a line: DaCe saves a whole graph as one.
#[derive(Clone)]
pub struct Buffer {
    rope: Rope,
    encoding: Encoding,
}

impl Buffer {
    pub fn new(text: &str, encoding: Encoding) -> Self {
        Self { rope: Rope::from_str(text), encoding }
    }

    pub fn text(&self) -> Arc<str> {
        String::from(&self.rope).into()
    }

    pub fn text_before(&self, offset: usize) -> String {
        self.rope.byte_slice(..offset).into()
    }

    /// The columns that a text without line ends takes.
    pub fn columns(&self, text: &str) -> u32 {
        self.encoding.length(text.into()) as u32
    }

    pub fn byte_count(&self) -> usize {
        self.rope.len_bytes()
    }

    /// How many bytes it shares with `other` at the start, and how many of the rest at the end.
    pub fn common_ends(&self, other: &str) -> (usize, usize) {
        // Whole chunks are compared at once, since byte by byte a huge text would keep a hover waiting.
        let (mut head, mut tail) = (0, 0);
        for chunk in self.rope.chunks().map(str::as_bytes) {
            let rest = &other.as_bytes()[head..];
            if !rest.starts_with(chunk) {
                head += chunk.iter().zip(rest).take_while(|(ours, theirs)| ours == theirs).count();
                break;
            }
            head += chunk.len();
        }
        for chunk in self.rope.chunks_at_byte(self.byte_count()).0.reversed().map(str::as_bytes) {
            let rest = &other.as_bytes()[..other.len() - tail];
            if !rest.ends_with(chunk) {
                tail += chunk.iter().rev().zip(rest.iter().rev()).take_while(|(ours, theirs)| ours == theirs).count();
                break;
            }
            tail += chunk.len();
        }
        (head, tail.min(self.byte_count().min(other.len()) - head))
    }

    pub fn apply(&mut self, change: &TextDocumentContentChangeEvent) {
        let Some(range) = change.range else { return self.rope = Rope::from_str(&change.text) };
        let (start, end) = (self.char_index(range.start), self.char_index(range.end));
        self.rope.remove(start.min(end)..start.max(end));
        self.rope.insert(start.min(end), &change.text);
    }

    pub fn offset(&self, position: Position) -> usize {
        self.rope.char_to_byte(self.char_index(position))
    }

    pub fn bytes(&self, range: Range) -> TextRange {
        TextRange { start: self.offset(range.start) as u32, end: self.offset(range.end) as u32 }
    }

    /// A position past the end of its line or of the text means that end; one within a character means its start.
    fn char_index(&self, position: Position) -> usize {
        let Some(line) = self.rope.get_line(position.line as usize) else { return self.rope.len_chars() };
        let terminator = line.chars_at(line.len_chars()).reversed().take_while(|c| matches!(c, '\r' | '\n')).count();
        let column = (position.character as usize).min(self.encoding.length(line) - terminator);
        let within = match self.encoding {
            Encoding::Utf8 => line.byte_to_char(column),
            Encoding::Utf16 => line.utf16_cu_to_char(column),
        };
        self.rope.line_to_char(position.line as usize) + within
    }

    pub fn edits(&self, edits: impl IntoIterator<Item = Edit>) -> Vec<TextEdit> {
        edits.into_iter().map(|Edit { range, text }| TextEdit::new(self.range(range), text)).collect()
    }

    pub fn range(&self, range: TextRange) -> Range {
        Range::new(self.position(range.start), self.position(range.end))
    }

    pub fn position(&self, offset: u32) -> Position {
        let index = self.rope.byte_to_char(self.byte_count().min(offset as usize));
        let line = self.rope.char_to_line(index);
        let column = self.encoding.length(self.rope.slice(self.rope.line_to_char(line)..index));
        Position::new(line as u32, column as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "a😀é\r\nb\u{2028}c\rd\n";

    fn edited(encoding: Encoding, start: (u32, u32), end: (u32, u32)) -> String {
        let range = Range::new(Position::new(start.0, start.1), Position::new(end.0, end.1));
        let mut buffer = Buffer::new(TEXT, encoding);
        buffer.apply(&TextDocumentContentChangeEvent { range: Some(range), range_length: None, text: "_".into() });
        buffer.text().to_string()
    }

    #[test]
    fn columns_count_the_negotiated_unit() {
        for (encoding, column) in [(Encoding::Utf16, 3), (Encoding::Utf8, 5)] {
            let buffer = Buffer::new(TEXT, encoding);
            assert_eq!(buffer.position(5), Position::new(0, column));
            assert_eq!(buffer.offset(Position::new(0, column)), 5);
            assert_eq!(edited(encoding, (0, 1), (0, column)), TEXT.replace('😀', "_"));
        }
    }

    #[test]
    fn only_the_protocols_terminators_end_a_line() {
        let buffer = Buffer::new(TEXT, Encoding::Utf16);
        assert_eq!(buffer.position(TEXT.find('c').unwrap() as u32), Position::new(1, 2));
        assert_eq!(buffer.position(TEXT.find('d').unwrap() as u32), Position::new(2, 0));
    }

    #[test]
    fn common_ends_never_overlap() {
        let long = "0123456789".repeat(1000);
        let buffer = Buffer::new(&format!("{long}aa{long}"), Encoding::Utf8);
        assert_eq!(buffer.common_ends(&format!("{long}b{long}")), (10_000, 10_000));
        assert_eq!(buffer.common_ends(&format!("{long}aaa{long}")), (10_002, 10_000));
        assert_eq!(buffer.common_ends(""), (0, 0));
    }

    #[test]
    fn impossible_positions_are_clamped() {
        for encoding in [Encoding::Utf16, Encoding::Utf8] {
            assert_eq!(edited(encoding, (0, 99), (0, u32::MAX)), TEXT.replace('é', "é_"));
            assert_eq!(edited(encoding, (0, 2), (0, 2)), TEXT.replace('a', "a_"));
            assert_eq!(edited(encoding, (3, 5), (u32::MAX, 0)), format!("{TEXT}_"));
            assert_eq!(edited(encoding, (2, 1), (2, 0)), TEXT.replace('d', "_"));
        }
    }
}
