//! The findings that a broken line may have caused. They wait until it is mended.

use sdfg_ir::{Rule, TextRange};

/// The rules that report what is missing, which the broken line may hold.
const OF_ABSENCE: [&str; 7] = [
    "dangling-connector",
    "isolated-node",
    "unbound-view",
    "unclear-dataflow",
    "unmatched-connector",
    "unreachable-block",
    "unused-graph",
];

#[derive(Default)]
pub struct Doubts {
    has_broken_line: bool,
    /// Sorted: those that mention a name whose declaration may be lost.
    lines: Vec<TextRange>,
}

impl Doubts {
    pub fn new(text: &str, has_broken_line: bool, mut undeclared: Vec<TextRange>) -> Self {
        undeclared.sort();
        let mut lines: Vec<TextRange> = Vec::new();
        for TextRange { start, .. } in undeclared {
            if lines.last().is_none_or(|line| line.end < start) {
                let (before, after) = text.split_at_checked(start as usize).unwrap_or_default();
                let end = start + after.find(['\n', '\r']).unwrap_or(after.len()) as u32;
                lines.push(TextRange { start: before.rfind(['\n', '\r']).unwrap_or(0) as u32, end });
            }
        }
        Self { has_broken_line, lines }
    }

    pub fn cover(&self, rule: &Rule, at: TextRange) -> bool {
        let line = self.lines.get(self.lines.partition_point(|line| line.end < at.start));
        self.has_broken_line
            && !sdfg_syntax::RULES.contains(&rule)
            && (OF_ABSENCE.contains(&rule.code) || line.is_some_and(|line| line.start <= at.start))
    }
}
