//! Edits of a text, and those that turn one text into another.

use sdfg_ir::TextRange;
use similar::{DiffOp, DiffTag, TextDiff};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: TextRange,
    pub text: String,
}

impl Edit {
    pub(crate) fn replace(range: TextRange, text: impl Into<String>) -> Edit {
        Edit { range, text: text.into() }
    }

    pub(crate) fn insert(offset: u32, text: impl Into<String>) -> Edit {
        Edit::replace(TextRange { start: offset, end: offset }, text)
    }

    /// The edits are ascending and apart.
    pub fn apply(text: &str, edits: &[Edit]) -> String {
        let (mut edited, mut done) = (String::with_capacity(text.len()), 0);
        for Edit { range, text: new } in edits {
            edited.extend([&text[done..range.start as usize], new]);
            done = range.end as usize;
        }
        edited + &text[done..]
    }
}

/// Turns `old` into `new`. Other lines stay untouched, and with them an editor's cursors and marks.
pub fn line_edits(old: &str, new: &str) -> Vec<Edit> {
    let diff = TextDiff::from_lines(old, new);
    let mut offset = 0;
    let edit = |step: &DiffOp| {
        let start = offset;
        offset += step.old_range().flat_map(|line| diff.old_slice(line)).map(str::len).sum::<usize>() as u32;
        let text = || step.new_range().flat_map(|line| diff.new_slice(line)).collect();
        (step.tag() != DiffTag::Equal).then(|| Edit { range: TextRange { start, end: offset }, text: text() })
    };
    diff.ops().iter().filter_map(edit).collect()
}

/// As [`line_edits`], without what each edit would leave as it is at its ends: one line may be a whole graph.
pub fn narrowest_edits(old: &str, new: &str) -> Vec<Edit> {
    let narrowed = |Edit { range, text }| {
        let before = &old[range.start as usize..range.end as usize];
        let shared =
            |pair: (char, char)| (pair.0 == pair.1 && !matches!(pair.0, '\r' | '\n')).then(|| pair.0.len_utf8());
        let head: usize = before.chars().zip(text.chars()).map_while(shared).sum();
        let tail: usize = before[head..].chars().rev().zip(text[head..].chars().rev()).map_while(shared).sum();
        let range = TextRange { start: range.start + head as u32, end: range.end - tail as u32 };
        Edit::replace(range, &text[head..text.len() - tail])
    };
    line_edits(old, new).into_iter().map(narrowed).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_touch_only_the_lines_that_differ() {
        let edits = line_edits("é\n b\nc\n \nd", "é\nb\nc\nd\n");
        let edits: Vec<_> = edits.iter().map(|edit| (edit.range.start, edit.range.end, edit.text.as_str())).collect();
        assert_eq!(edits, [(3, 6, "b\n"), (8, 11, "d\n")]);
    }
}
