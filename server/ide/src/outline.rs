//! A file's declarations and blocks, as a tree.

mod json;
mod text;

use std::sync::Arc;

use sdfg_ir::TextRange;
use sdfg_syntax::Tree;

use crate::Snapshot;

/// A longer line would not be shown whole.
const LONGEST_LABEL: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Graph,
    Type,
    Member,
    Data,
    Symbol,
    Constant,
    /// A state or a region.
    Block,
    /// A loop or a conditional.
    Control,
    Map,
    /// A tasklet, a library node or a call.
    Node,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Never empty.
    pub label: String,
    pub detail: String,
    pub topic: Topic,
    /// Whether the label is a name that the user chose, and may search for.
    pub is_named: bool,
    pub range: TextRange,
    /// Within `range`.
    pub head: TextRange,
    pub children: Vec<Entry>,
}

impl Entry {
    fn new(topic: Topic, label: &str, detail: &str, range: TextRange, head: TextRange) -> Entry {
        let label = Some(shortened(label)).filter(|label| !label.is_empty()).unwrap_or_else(|| "``".into());
        let range = TextRange { start: range.start.min(head.start), end: range.end.max(head.end) };
        Entry { label, detail: shortened(detail), topic, is_named: true, range, head, children: Vec::new() }
    }
}

/// On one line.
fn shortened(text: &str) -> String {
    let words = text.split_whitespace().flat_map(|word| word.chars().chain([' ']));
    let mut line: String = words.take(LONGEST_LABEL + 2).collect();
    let is_cut = line.chars().count() > LONGEST_LABEL + 1;
    line.pop();
    if is_cut { line + "…" } else { line }
}

impl Snapshot {
    pub fn outline(&self) -> Vec<Entry> {
        match self.source().file() {
            Some(file) => text::outline(file, self.source().text()),
            None => json::outline(self),
        }
    }
}

/// Of a file in the text syntax, which it parses and does not check.
pub fn outline_of(text: &Arc<str>) -> Vec<Entry> {
    text::outline(&Tree::parse(text.clone()).file().0, text)
}
