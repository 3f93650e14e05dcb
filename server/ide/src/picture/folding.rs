//! Which boxes show their members.

use std::collections::HashSet;

use super::View;
use super::tree::{ItemId, Kind, ROOT, Tree};

/// A graph of at most this many elements is drawn whole.
const SMALL: usize = 500;
/// How many elements a larger one starts with, and how many appear in a box that is expanded.
const BUDGET: usize = 160;
/// A box that has none beside it opens beyond the budget, up to this many members: a picture of it alone says nothing.
const MOST_ALONE: usize = 1000;

pub struct Folding {
    open: Vec<bool>,
    /// For the item to reveal, outermost first.
    pub opened: Vec<ItemId>,
}

impl Folding {
    /// What a view overrides never changes how boxes elsewhere start, so a click changes one place of the picture.
    pub fn of(tree: &Tree, view: &View, revealed: Option<ItemId>) -> Folding {
        let named = |names: &[String]| names.iter().filter_map(|name| tree.named(name)).collect::<HashSet<_>>();
        let (expand, collapse) = (named(&view.expand), named(&view.collapse));
        let hiding: HashSet<_> = revealed.into_iter().flat_map(|item| tree.outward(item).skip(1)).collect();
        let mut folding =
            Folding { open: vec![view.expands_all || tree.count() <= SMALL; tree.count()], opened: Vec::new() };
        folding.open_within(tree, ROOT);
        for item in ROOT + 1..tree.count() {
            let starts_open = folding.open[item];
            let is_asked_open = expand.contains(&item) || starts_open && !collapse.contains(&item);
            let must_open = !is_asked_open && hiding.contains(&item);
            folding.opened.extend(must_open.then_some(item));
            folding.open[item] = is_asked_open || must_open;
            if folding.open[item] && !starts_open {
                folding.open_within(tree, item);
            }
        }
        folding
    }

    /// Opens a box, and then whole levels within it, so that boxes which are alike look alike. All control flow comes
    /// before any dataflow, as it is the outline of a program.
    fn open_within(&mut self, tree: &Tree, item: ItemId) {
        let (mut level, mut dataflow, mut budget) = (vec![item], Vec::new(), BUDGET);
        while !level.is_empty() {
            let members: Vec<_> = level.iter().flat_map(|&item| &tree[item].members).copied().collect();
            let is_alone = level.len() == 1 && members.len() <= MOST_ALONE;
            if members.len() > budget && !is_alone && level != [item] {
                return;
            }
            level.drain(..).for_each(|item| self.open[item] = true);
            budget = budget.saturating_sub(members.len());
            for member in members.into_iter().filter(|&member| !tree[member].members.is_empty()) {
                let is_dataflow = matches!(tree[member].kind, Kind::State | Kind::Map);
                if is_dataflow { &mut dataflow } else { &mut level }.push(member);
            }
            if level.is_empty() {
                level = std::mem::take(&mut dataflow);
            }
        }
    }

    pub fn is_open(&self, item: ItemId) -> bool {
        self.open[item]
    }
}
