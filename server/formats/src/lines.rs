//! Between byte offsets and lines and columns. DaCe saves one line by default, so nothing here scans a line.

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Bytes,
    Utf16,
    Chars,
}

/// A place, counted from the start of the text in each [`Unit`].
type Counts = [u32; 3];

/// A character of more than one byte.
#[derive(Clone, Debug)]
struct Wide {
    start: Counts,
    end: Counts,
}

/// Lines end at `\n`, `\r\n` or `\r`, as in the Language Server Protocol. Lines and columns count from 0.
#[derive(Clone, Debug)]
pub struct LineIndex {
    /// The bytes of each line, without its line break.
    lines: Vec<std::ops::Range<u32>>,
    wide: Vec<Wide>,
}

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let mut lines = Vec::new();
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            if end >= start {
                lines.push(start as u32..end as u32);
                start = end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 };
            }
        }
        lines.push(start as u32..bytes.len() as u32);
        Self { lines, wide: if text.is_ascii() { Vec::new() } else { wide_characters(text) } }
    }

    /// An offset past the end of a line, or inside a character, moves back.
    pub fn position(&self, offset: u32, unit: Unit) -> (u32, u32) {
        let line = self.lines.partition_point(|line| line.start <= offset) - 1;
        let bytes = &self.lines[line];
        let [start, place] = [bytes.start, offset.min(bytes.end)].map(|at| self.convert(at, Unit::Bytes, unit));
        (line as u32, place - start)
    }

    /// A column past the end of its line means that end, and a line past the last one means the end of the text.
    pub fn offset(&self, line: u32, column: u32, unit: Unit) -> u32 {
        let Some(bytes) = self.lines.get(line as usize) else { return self.lines.last().map_or(0, |last| last.end) };
        let [start, end] = [bytes.start, bytes.end].map(|at| self.convert(at, Unit::Bytes, unit));
        self.convert(start.saturating_add(column).min(end), unit, Unit::Bytes)
    }

    fn convert(&self, count: u32, from: Unit, to: Unit) -> u32 {
        let (from, to) = (from as usize, to as usize);
        match self.wide[..self.wide.partition_point(|wide| wide.start[from] <= count)].last() {
            None => count,
            Some(wide) if count < wide.end[from] => wide.start[to],
            Some(wide) => wide.end[to] + (count - wide.end[from]),
        }
    }
}

fn wide_characters(text: &str) -> Vec<Wide> {
    let mut found = Vec::new();
    let mut start: Counts = [0; 3];
    for character in text.chars() {
        let end = [start[0] + character.len_utf8() as u32, start[1] + character.len_utf16() as u32, start[2] + 1];
        if !character.is_ascii() {
            found.push(Wide { start, end });
        }
        start = end;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_in_each_unit() {
        let text = "é\r\na😀é!\rz\n";
        let lines = LineIndex::new(text);
        let mark = text.find('!').unwrap() as u32;
        for (unit, column) in [(Unit::Bytes, 7), (Unit::Utf16, 4), (Unit::Chars, 3)] {
            assert_eq!(lines.position(mark, unit), (1, column));
            assert_eq!(lines.offset(1, column, unit), mark);
            assert_eq!(lines.position(mark + 2, unit), (2, 0));
            assert_eq!(lines.position(text.len() as u32, unit), (3, 0));
        }
    }

    #[test]
    fn places_that_do_not_exist_move_back() {
        let lines = LineIndex::new("a😀\r\nb");
        assert_eq!(lines.offset(0, 2, Unit::Utf16), 1);
        assert_eq!(lines.offset(0, 3, Unit::Bytes), 1);
        assert_eq!(lines.offset(0, u32::MAX, Unit::Chars), 5);
        assert_eq!(lines.offset(9, 0, Unit::Chars), 8);
        assert_eq!(lines.position(6, Unit::Chars), (0, 2));
        assert_eq!(LineIndex::new("").position(4, Unit::Bytes), (0, 0));
    }
}
