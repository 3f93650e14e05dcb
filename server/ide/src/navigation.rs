//! From a name to its declaration, and to its other mentions.

mod json;

use sdfg_ir::TextRange;

use crate::Snapshot;
use crate::names::{Certainty, Mention};

impl Snapshot {
    /// Where the name at an offset is declared, and then what it is another name for, nearest first.
    pub fn definitions(&self, offset: u32) -> Vec<TextRange> {
        let Some(names) = self.source().names() else { return json::definitions(self, offset) };
        let sources = names.at(offset).map(|mention| names.sources(mention.entity)).unwrap_or_default();
        sources.into_iter().filter_map(|entity| names.origin(entity)).collect()
    }

    /// The mentions of what the name at an offset stands for, under any of its names. They ascend.
    pub fn references(&self, offset: u32) -> Vec<Mention> {
        let Some(names) = self.source().names() else { return Vec::new() };
        let family = names.at(offset).map(|mention| names.family(mention.entity)).unwrap_or_default();
        names.mentions_of(&family).copied().collect()
    }

    /// Each around the one before.
    pub fn selections(&self, offset: u32) -> Vec<TextRange> {
        let source = self.source();
        let mut ranges: Vec<TextRange> = match source.tree() {
            Some(tree) => tree.pieces_at(offset).iter().rev().map(|piece| piece.range).collect(),
            None => source.origins_at(offset).into_iter().map(|origin| source.whole(origin)).collect(),
        };
        // The tree ends at the quotes of code.
        let name = source.names().and_then(|names| names.at(offset)).filter(|it| it.certainty == Certainty::Sure);
        ranges.splice(0..0, name.map(|mention| mention.range).filter(|range| offset < range.end));
        ranges.dedup_by(|outer, inner| outer == inner || !crate::scan::contains(*outer, *inner));
        ranges
    }
}
