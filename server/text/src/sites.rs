//! From the IR's origins to places in text.

use sdfg_ir::{Diagnostic, Location, Origin, Part, TextRange};

use crate::doubts::Doubts;

#[derive(Default)]
pub struct Sites {
    all: Vec<Site>,
    pub(crate) doubts: Doubts,
}

struct Site {
    whole: TextRange,
    head: TextRange,
    parts: Vec<(Part, TextRange)>,
    /// Where the runs of its code start, in the code and in the file. Without any, ranges of code count in the file.
    pieces: Vec<(u32, u32)>,
}

impl Sites {
    pub(crate) fn add(&mut self, whole: TextRange, head: TextRange) -> Origin {
        self.all.push(Site { whole, head, parts: Vec::new(), pieces: Vec::new() });
        Origin(self.all.len() as u32 - 1)
    }

    pub(crate) fn mark(&mut self, origin: Origin, part: Part, range: TextRange) {
        self.all[origin.0 as usize].parts.push((part, range));
    }

    pub(crate) fn mark_code(&mut self, origin: Origin, code: &sdfg_syntax::ast::Code) {
        self.mark(origin, Part::Code(None), code.range);
        self.all[origin.0 as usize].pieces.clone_from(&code.pieces);
    }

    pub fn range(&self, at: &Location) -> TextRange {
        let (origin, part) = match at {
            Location::Text(range) => return *range,
            Location::Element(origin, part) => (origin, part),
        };
        let Some(site) = self.all.get(origin.0 as usize) else { return TextRange::default() };
        let find = |part: &Part| site.parts.iter().find(|it| it.0 == *part).map_or(site.head, |it| it.1);
        let Part::Code(Some(within)) = part else { return find(part) };
        let in_file = |offset: u32| match site.pieces.partition_point(|piece| piece.0 <= offset).checked_sub(1) {
            Some(position) => site.pieces[position].1 + (offset - site.pieces[position].0),
            None => offset,
        };
        let range = TextRange { start: in_file(within.start), end: in_file(within.end) };
        let is_inside = site.whole.start <= range.start && range.start <= range.end && range.end <= site.whole.end;
        if is_inside { range } else { find(&Part::Code(None)) }
    }

    /// All the text of an element. It is empty for one that is only inferred.
    pub fn whole(&self, origin: Origin) -> TextRange {
        self.all.get(origin.0 as usize).map_or_else(TextRange::default, |site| site.whole)
    }

    /// Whether a syntax error elsewhere may be its only cause.
    pub fn is_doubtful(&self, found: &Diagnostic) -> bool {
        self.doubts.cover(found.rule, self.range(&found.location))
    }

    /// Innermost first.
    pub fn origins_at(&self, offset: u32) -> Vec<Origin> {
        let mut around: Vec<_> =
            self.all.iter().zip(0..).filter(|(site, _)| (site.whole.start..site.whole.end).contains(&offset)).collect();
        around.sort_by_key(|(site, position)| (site.whole.end - site.whole.start, std::cmp::Reverse(*position)));
        around.into_iter().map(|(_, position)| Origin(position)).collect()
    }
}
