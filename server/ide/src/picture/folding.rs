//! Which boxes show their members.

use std::collections::HashSet;

use super::View;
use super::tree::{ItemId, ROOT, Tree};

/// How many elements a picture starts with at most, unless the graph itself has more members.
const BUDGET: usize = 400;
/// The same for a box that started collapsed, and is expanded.
const BUDGET_ON_EXPANDING: usize = 150;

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
        let mut folding = Folding { open: vec![view.expands_all; tree.count()], opened: Vec::new() };
        folding.open_within(tree, ROOT, BUDGET);
        for item in ROOT + 1..tree.count() {
            let starts_open = folding.open[item];
            let is_asked_open = expand.contains(&item) || starts_open && !collapse.contains(&item);
            let must_open = !is_asked_open && hiding.contains(&item);
            folding.opened.extend(must_open.then_some(item));
            folding.open[item] = is_asked_open || must_open;
            if folding.open[item] && !starts_open {
                folding.open_within(tree, item, BUDGET_ON_EXPANDING);
            }
        }
        folding
    }

    /// Opens a box, and then whole levels within it, so that boxes which are alike look alike.
    fn open_within(&mut self, tree: &Tree, item: ItemId, mut budget: usize) {
        let mut level = vec![item];
        while !level.is_empty() {
            let members: Vec<_> = level.iter().flat_map(|&item| &tree[item].members).copied().collect();
            if members.len() > budget && level.len() > 1 {
                return;
            }
            level.iter().for_each(|&item| self.open[item] = true);
            budget = budget.saturating_sub(members.len());
            level = members.into_iter().filter(|&member| !tree[member].members.is_empty()).collect();
        }
    }

    pub fn is_open(&self, item: ItemId) -> bool {
        self.open[item]
    }
}
