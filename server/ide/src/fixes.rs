//! A finding's fixes as edits of its source.

mod accumulate;
mod attributes;
mod json;
mod stage;
mod text;

use std::collections::{BTreeMap, HashSet};

use sdfg_ir::{Change, Diagnostic, Fix};
use sdfg_text::can_be_allowed;

use crate::source::Places;
use crate::{Edit, Snapshot, scan};

/// One fix can bring another finding to light, but no chain of them is this long.
const MOST_ROUNDS: usize = 32;
/// Each costs a check of the whole graph.
const MOST_SINGLE_TRIES: usize = 16;

/// A fix that the source can express.
pub struct Repair<'a> {
    pub fix: &'a Fix,
    /// Ascending and apart.
    pub edits: Vec<Edit>,
}

/// What the safe fixes make of a text.
pub struct Fixed {
    pub snapshot: Snapshot,
    /// The titles of those that were applied.
    pub applied: Vec<String>,
}

impl Snapshot {
    /// The best comes first.
    pub fn repairs<'a>(&self, found: &'a Diagnostic) -> Vec<Repair<'a>> {
        found.fixes.iter().filter_map(|fix| Some(Repair { fix, edits: self.edits(&fix.change)? })).collect()
    }

    /// `None` if this source has no way to say the change.
    pub fn edits(&self, change: &Change) -> Option<Vec<Edit>> {
        let source = self.source();
        let mut edits = match (source.places(), change) {
            (Places::Json(map), _) => json::edits(map, change)?,
            (Places::Text(_, sites), _) => text::Text::new(self, sites)?.edits(change)?,
            (Places::Settings, Change::Rename { places, from, to }) => {
                let mentions = places.iter().flat_map(|at| scan::mentions(source.text(), source.range(at), from));
                mentions.map(|range| Edit::replace(range, to.as_str())).collect()
            }
            (Places::Settings, _) => return None,
        };
        edits.retain(|edit| scan::slice(source.text(), edit.range) != edit.text);
        edits.sort_by_key(|edit| edit.range);
        edits.dedup();
        let are_apart = edits.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start);
        (are_apart && !edits.is_empty()).then_some(edits)
    }

    /// Applies the safe fixes and checks again, until none is left. `None` if nothing changes.
    ///
    /// A text that cannot be read whole gets none: what makes a fix safe may not hold for the part that is missing.
    pub fn fixed(&self) -> Option<Fixed> {
        let mut done = self.fixed_once()?;
        for _ in 1..MOST_ROUNDS {
            let Some(next) = done.snapshot.fixed_once() else { break };
            done.applied.extend(next.applied);
            done.snapshot = next.snapshot;
        }
        Some(done)
    }

    /// Whether [`Self::fixed`] would try to mend it.
    pub fn is_fixable(&self, found: &Diagnostic) -> bool {
        self.safe_repair(found).is_some()
    }

    fn safe_repair<'a>(&self, found: &'a Diagnostic) -> Option<Repair<'a>> {
        let mut fixes = found.fixes.iter().filter(|fix| fix.is_safe && self.unread().is_empty());
        fixes.find_map(|fix| Some(Repair { fix, edits: self.edits(&fix.change)? }))
    }

    fn fixed_once(&self) -> Option<Fixed> {
        let safe: Vec<_> = self.diagnostics().iter().filter_map(|it| Some((it, self.safe_repair(it)?))).collect();
        // One fix that does not help must not hold the others back.
        let singles = safe.chunks(1).filter(|_| safe.len() > 1).take(MOST_SINGLE_TRIES);
        [&safe[..]].into_iter().chain(singles).find_map(|batch| self.improved_by(batch))
    }

    /// `None` unless the findings get fewer. What touches an earlier repair is left for the next round.
    fn improved_by(&self, batch: &[(&Diagnostic, Repair)]) -> Option<Fixed> {
        // The end of each chosen edit, by its start.
        let mut chosen: BTreeMap<u32, u32> = BTreeMap::new();
        let (mut codes, mut staged, mut applied) = (HashSet::new(), HashSet::new(), Vec::new());
        for (found, Repair { fix, edits }) in batch {
            let touches = |edit: &Edit| {
                let before = chosen.range(..=edit.range.end).next_back();
                before.is_some_and(|(_, end)| edit.range.start <= *end)
            };
            // Two copies of the same data would get the same name.
            let is_repeated = matches!(&fix.change, Change::Stage { data, .. } if !staged.insert(data));
            if !is_repeated && !edits.iter().any(touches) {
                chosen.extend(edits.iter().map(|edit| (edit.range.start, edit.range.end)));
                codes.insert(found.rule.code);
                applied.push((&fix.title, edits));
            }
        }
        let mut edits: Vec<_> = applied.iter().flat_map(|(_, edits)| edits.iter().cloned()).collect();
        edits.sort_by_key(|edit| edit.range);
        (!edits.is_empty()).then_some(())?;
        let snapshot = self.edited(Edit::apply(self.source().text(), &edits).into());
        let count = |of: &Snapshot| of.diagnostics().iter().filter(|found| codes.contains(found.rule.code)).count();
        let misread = |of: &Snapshot| of.diagnostics().iter().filter(|found| !can_be_allowed(found.rule)).count();
        let is_better = misread(&snapshot) <= misread(self) && count(&snapshot) < count(self);
        is_better.then(|| Fixed { snapshot, applied: applied.into_iter().map(|(title, _)| title.clone()).collect() })
    }
}
