//! Labels for what has none.

use rustc_hash::FxHashSet;
use sdfg_ir::Name;

/// The labels among some siblings.
pub struct Labels<'p> {
    chosen: FxHashSet<&'p Name>,
    given: FxHashSet<&'p Name>,
    count: usize,
}

impl<'p> Labels<'p> {
    pub fn new(chosen: impl IntoIterator<Item = &'p Name>) -> Self {
        Self { chosen: chosen.into_iter().collect(), given: FxHashSet::default(), count: 0 }
    }

    pub fn or_made_up(&mut self, label: &Name, stem: &str) -> Name {
        if label.is_empty() { self.made_up(stem) } else { label.clone() }
    }

    /// The first of equal labels stays as it is.
    pub fn unique(&mut self, label: &'p Name, stem: &str) -> Name {
        if self.given.insert(label) || label.is_empty() { self.or_made_up(label, stem) } else { self.made_up(label) }
    }

    fn made_up(&mut self, stem: &str) -> Name {
        loop {
            let label = Name::from(format!("{stem}_{}", self.count));
            self.count += 1;
            if !self.chosen.contains(&label) {
                return label;
            }
        }
    }
}
