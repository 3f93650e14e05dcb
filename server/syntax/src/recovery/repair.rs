//! Correct text that stands in for a file, and the way back to the file's offsets.

use std::sync::Arc;

use sdfg_ir::{Diagnostic, TextRange};

use crate::ast::Broken;
use crate::{slice, span};

/// Placeholder text for a part of the file.
pub struct Patch {
    pub range: TextRange,
    pub placeholder: &'static str,
    /// Whether the part reaches the tree as [`Broken`].
    pub is_broken: bool,
}

struct Applied {
    in_text: TextRange,
    in_source: TextRange,
    broken: Option<Broken>,
}

pub struct Repair {
    pub source: Arc<str>,
    pub errors: Vec<Diagnostic>,
    /// Ascending.
    patches: Vec<Applied>,
}

impl Broken {
    pub(crate) fn new(range: TextRange, text: &str) -> Self {
        let mut words = Vec::new();
        // Between backquotes, all is one name.
        for (position, part) in text.split('`').enumerate() {
            let names = part.split(|it: char| position % 2 == 0 && !it.is_alphanumeric() && it != '_');
            words.extend(
                names.filter(|name| name.starts_with(|it: char| position % 2 == 1 || !it.is_numeric())).map(Into::into),
            );
        }
        Self { range, words }
    }
}

impl Repair {
    pub fn needless(text: Arc<str>) -> Self {
        Self { source: text, errors: Vec::new(), patches: Vec::new() }
    }

    /// `patches` ascend.
    pub(super) fn new(text: &str, patches: Vec<Patch>, errors: Vec<Diagnostic>) -> Self {
        let (mut source, mut copied) = (String::with_capacity(text.len()), 0);
        let apply = |Patch { range, placeholder, is_broken }| {
            source.push_str(&text[copied..range.start as usize]);
            source.push_str(placeholder);
            copied = range.end as usize;
            let in_source = span(source.len() - placeholder.len(), source.len());
            Applied { in_text: range, in_source, broken: is_broken.then(|| Broken::new(range, slice(text, range))) }
        };
        let patches = patches.into_iter().map(apply).collect();
        Self { source: (source + &text[copied..]).into(), errors, patches }
    }

    /// The last patch that starts at `offset` of the source, or before.
    fn patch_from(&self, offset: u32) -> Option<&Applied> {
        self.patches[..self.patches.partition_point(|patch| patch.in_source.start <= offset)].last()
    }

    fn patch_at(&self, offset: u32) -> Option<&Applied> {
        self.patch_from(offset).filter(|patch| offset < patch.in_source.end)
    }

    /// Any part of a placeholder stands for all that it replaced.
    pub fn in_text(&self, TextRange { start, end }: TextRange) -> TextRange {
        let behind = |patch: &Applied, offset: u32| patch.in_text.end + offset.saturating_sub(patch.in_source.end);
        let start = match self.patch_from(start) {
            Some(patch) if start < patch.in_source.end => patch.in_text.start,
            Some(patch) => behind(patch, start),
            None => start,
        };
        TextRange { start, end: self.patch_from(end.saturating_sub(1)).map_or(end, |patch| behind(patch, end)) }
    }

    /// What the node at `range` stands for, if it starts in a placeholder.
    pub fn broken_at(&self, range: TextRange) -> Option<&Broken> {
        self.patch_at(range.start)?.broken.as_ref()
    }

    pub fn broken_in(&self, range: TextRange) -> impl Iterator<Item = &Broken> {
        let rest = &self.patches[self.patches.partition_point(|patch| patch.in_source.start < range.start)..];
        rest.iter().take_while(move |patch| patch.in_source.start < range.end).filter_map(|patch| patch.broken.as_ref())
    }

    /// Whether the node at `range` stands for nothing in the file.
    pub fn is_inserted(&self, range: TextRange) -> bool {
        self.patch_at(range.start).is_some()
    }
}
