//! Where a new statement goes beside one that is there.

use sdfg_ir::TextRange;

/// How a statement lies on its lines.
pub struct Layout<'a> {
    text: &'a str,
    range: TextRange,
}

impl<'a> Layout<'a> {
    pub fn of(text: &'a str, range: TextRange) -> Self {
        Self { text, range }
    }

    /// `None` unless the statement opens its line.
    fn indentation(&self) -> Option<&'a str> {
        let before = &self.text[..self.range.start as usize];
        let rest = before.trim_end_matches([' ', '\t']);
        rest.ends_with('\n').then(|| &before[rest.len()..])
    }

    /// What stands between it and a new statement next to it.
    pub fn separator(&self) -> String {
        let Some(indentation) = self.indentation() else { return "; ".into() };
        let has_crlf = self.text[..self.range.start as usize - indentation.len()].ends_with("\r\n");
        format!("{}{indentation}", if has_crlf { "\r\n" } else { "\n" })
    }

    /// Its start, or that of the comments just above it.
    pub fn start(&self) -> u32 {
        let Some(indentation) = self.indentation() else { return self.range.start };
        let mut line_start = self.range.start as usize - indentation.len();
        let above = self.text[..line_start].split_inclusive('\n').rev();
        let is_comment = |line: &&str| line.strip_prefix(indentation).is_some_and(|rest| rest.starts_with('#'));
        line_start -= above.take_while(is_comment).map(str::len).sum::<usize>();
        (line_start + indentation.len()) as u32
    }

    /// Its end, or that of the comment after it.
    pub fn end(&self) -> u32 {
        let after = &self.text[self.range.end as usize..];
        let has_comment = self.indentation().is_some() && after.trim_start_matches([' ', '\t']).starts_with('#');
        self.range.end + if has_comment { after.find(['\n', '\r']).unwrap_or(after.len()) as u32 } else { 0 }
    }
}
