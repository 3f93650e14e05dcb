//! The errors and warnings of each item.

use std::collections::HashMap;

use sdfg_ir::{Diagnostic, Location, Origin, Severity};

use super::tree::{ItemId, ROOT, Tree};
use crate::Snapshot;

/// Each search by place reads all places of a text. Further findings of no element are the graph's.
const MOST_SEARCHES: usize = 200;

pub struct Findings<'a> {
    own: Vec<Vec<&'a Diagnostic>>,
    /// The first of the worst, at any depth within each item.
    within: Vec<Option<&'a Diagnostic>>,
}

impl<'a> Findings<'a> {
    pub fn of(snapshot: &'a Snapshot, tree: &Tree) -> Findings<'a> {
        let mut uses: HashMap<Origin, Vec<ItemId>> = HashMap::new();
        for item in 0..tree.count() {
            if let Some((_, Some(data))) = tree.accessed(item) {
                uses.entry(data.origin).or_default().push(item);
            }
        }
        let (mut own, mut searches) = (vec![Vec::new(); tree.count()], 0..MOST_SEARCHES);
        let source = snapshot.source();
        for found in snapshot.diagnostics().iter().filter(|found| found.severity != Severity::Hint) {
            let items = match &found.location {
                Location::Element(origin, _) => uses.get(origin).map_or(tree.made_from(*origin), Vec::as_slice),
                Location::Text(_) => &[],
            };
            items.iter().for_each(|&item| own[item].push(found));
            if items.is_empty() {
                let around = searches.next().map(|_| source.origins_at(source.range(&found.location).start));
                own[around.and_then(|around| tree.innermost(&around)).unwrap_or(ROOT)].push(found);
            }
        }
        let mut within = vec![None; tree.count()];
        for item in (1..tree.count()).rev() {
            let parent = tree[item].parent;
            within[parent] = worst(own[item].iter().copied().chain(within[item]).chain(within[parent]));
        }
        Findings { own, within }
    }

    pub fn own(&self, item: ItemId) -> &[&'a Diagnostic] {
        &self.own[item]
    }

    pub fn worst_within(&self, item: ItemId) -> Option<&'a Diagnostic> {
        self.within[item]
    }

    pub fn severity(&self, item: ItemId, is_open: bool) -> Option<Severity> {
        let hidden = self.within[item].filter(|_| !is_open);
        worst(self.own[item].iter().copied().chain(hidden)).map(|found| found.severity)
    }
}

fn worst<'a>(found: impl Iterator<Item = &'a Diagnostic>) -> Option<&'a Diagnostic> {
    found.min_by_key(|found| found.severity)
}
