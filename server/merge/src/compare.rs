//! Checks a pairing. However it was found, this alone decides whether two programs are the same.

use crate::model::{Id, Key, Model, Pairing, Term, key};

/// The most characters of a value that a message shows.
const MOST_SHOWN: usize = 600;

pub struct Comparison<'a, 'p> {
    pub left: &'a Model,
    pub right: &'a Model,
    pub pairing: &'p Pairing,
}

impl<'a> Comparison<'a, '_> {
    /// The keys of the properties in which two elements differ.
    pub fn changes(&self, left: Id, right: Id) -> Vec<&'a Key> {
        let (mut lefts, mut rights) =
            (&self.left.elements[left].properties[..], &self.right.elements[right].properties[..]);
        let mut changed = Vec::new();
        while let Some(key) = lefts.first().into_iter().chain(rights.first()).map(|(key, _)| key).min() {
            let take = |rest: &mut &'a [(Key, Term)]| {
                let (taken, later) = rest.split_at(rest.iter().take_while(|(own, _)| own == key).count());
                *rest = later;
                taken
            };
            if !self.are_equal(take(&mut lefts), take(&mut rights)) {
                changed.push(key);
            }
        }
        changed
    }

    /// Entries of a table that read alike are told apart by the element that names them.
    fn are_equal(&self, left: &[(Key, Term)], right: &[(Key, Term)]) -> bool {
        if let ([(_, left)], [(_, right)]) = (left, right) {
            return left.equals(right, self.pairing);
        }
        let [mut left, mut right] =
            [left, right].map(|entries| entries.iter().map(|(_, term)| term).collect::<Vec<_>>());
        left.sort_by_key(|term| (&term.text, term.element().and_then(|id| self.pairing.right_of[id])));
        right.sort_by_key(|term| (&term.text, term.element()));
        left.len() == right.len() && left.iter().zip(right).all(|(left, right)| left.equals(right, self.pairing))
    }

    pub fn is_exact(&self) -> bool {
        let is_same =
            |left: &Id| self.pairing.right_of[*left].is_some_and(|right| self.changes(*left, right).is_empty());
        self.left.order.len() == self.right.order.len() && self.left.order.iter().all(is_same)
    }

    /// A changed property says the most, and an element that one side lacks more than what points to it.
    pub fn first_difference(&self) -> Option<Difference> {
        let mut moved = None;
        for &left in &self.left.order {
            let Some(right) = self.pairing.right_of[left] else { continue };
            for key in self.changes(left, right) {
                if !matches!(key.name(), key::PARENT | key::TURN | "src" | "dst" | "start_block") {
                    return Some(self.changed(left, right, key));
                }
                moved = moved.or(Some((left, right, key)));
            }
        }
        let lone =
            |model: &Model, partners: &[Option<Id>]| model.order.iter().copied().find(|id| partners[*id].is_none());
        let only = |model: &Model, id: Id, side: &str| {
            let properties = model.elements[id].properties.iter().filter(|(key, _)| key.name() != key::PARENT);
            let properties =
                sdfg_ir::listed(properties.map(|(key, term)| format!("{}: {}", key.name(), term.shown(model))));
            format!("{}: only the {side} has it ({})", model.path(id), shortened(properties))
        };
        if let Some(left) = lone(self.left, &self.pairing.right_of) {
            return Some(Difference { left: Some(left), message: only(self.left, left, "left") });
        }
        match lone(self.right, &self.pairing.left_of) {
            Some(right) => Some(Difference { left: None, message: only(self.right, right, "right") }),
            None => moved.map(|(left, right, key)| self.changed(left, right, key)),
        }
    }

    fn changed(&self, left: Id, right: Id, key: &Key) -> Difference {
        let shown = |model: &Model, id: Id| {
            let terms = model.elements[id].properties.iter().filter(|(own, _)| own == key);
            let shown = sdfg_ir::listed(terms.map(|(_, term)| term.shown(model)));
            if shown.is_empty() { "absent".into() } else { shortened(shown) }
        };
        let (path, on_left, on_right) = (self.left.path(left), shown(self.left, left), shown(self.right, right));
        let counterpart = self.right.describe(right);
        let message =
            format!("{path}: `{}` is {on_left} on the left, but {on_right} in {counterpart} on the right", key.name());
        Difference { left: Some(left), message }
    }
}

pub struct Difference {
    /// The element of the left model that it is about.
    pub left: Option<Id>,
    pub message: String,
}

fn shortened(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(MOST_SHOWN) {
        text.replace_range(end.., "...");
    }
    text
}
