//! What an edit did to each element.

use rustc_hash::FxHashMap;
use sdfg_ir::Name;

use crate::compare::Comparison;
use crate::model::{Id, Key, Kind, Model, Pairing, Term, key};

pub struct Changes<'a> {
    pub old: &'a Model,
    pub new: &'a Model,
    pub pairing: Pairing,
    /// By the new element, as are the flags.
    keys: Vec<Vec<&'a Key>>,
    is_touched: Vec<bool>,
    is_rewired: Vec<bool>,
    has_newcomer: Vec<bool>,
    /// The data that got another name, by its graph and its old name as a term.
    renamed: FxHashMap<(Id, String), &'a Name>,
}

impl<'a> Changes<'a> {
    pub fn between(old: &'a Model, new: &'a Model, pairing: Pairing) -> Self {
        let comparison = Comparison { left: old, right: new, pairing: &pairing };
        let changed =
            |(id, partner): (Id, &Option<Id>)| partner.map(|it| comparison.changes(it, id)).unwrap_or_default();
        let keys: Vec<_> = pairing.left_of.iter().enumerate().map(changed).collect();
        let (mut is_touched, mut is_rewired) = (vec![false; keys.len()], vec![false; keys.len()]);
        let mut mark = |parent: Option<Id>, kind: Kind| {
            if let Some(parent) = parent {
                is_touched[parent] = true;
                is_rewired[parent] |= !matches!(kind, Kind::Data | Kind::Symbol | Kind::Constant);
            }
        };
        let has = |id: Id, names: &[&str]| keys[id].iter().any(|key| names.contains(&key.name()));
        for (element, partner) in old.elements.iter().zip(&pairing.right_of) {
            if partner.is_none_or(|id| has(id, &[key::PARENT])) {
                mark(element.parent.and_then(|parent| pairing.right_of[parent]), element.kind);
            }
        }
        let mut has_newcomer = vec![false; keys.len()];
        for (id, element) in new.elements.iter().enumerate() {
            let is_newcomer = pairing.left_of[id].is_none() || has(id, &[key::PARENT]);
            element
                .parent
                .into_iter()
                .for_each(|parent| has_newcomer[parent] |= is_newcomer && element.kind == Kind::Block);
            if is_newcomer || has(id, &[key::TURN, "src", "dst", "scope_entry"]) {
                mark(element.parent, element.kind);
            }
        }
        for &id in new.order.iter().rev() {
            is_touched[id] |= !keys[id].is_empty();
            if let Some(parent) = new.elements[id].parent {
                is_touched[parent] |= is_touched[id];
            }
        }
        let renamed = pairing.pairs().filter_map(|(partner, id)| {
            let (before, data) = (&old.elements[partner].name, &new.elements[id]);
            let is_renamed = data.kind == Kind::Data && data.name != *before;
            is_renamed.then(|| ((new.graph_of(id), Term::name(before).text), &data.name))
        });
        let renamed = renamed.collect();
        Self { old, new, pairing, keys, is_touched, is_rewired, has_newcomer, renamed }
    }

    /// What data that an element's partner could name is called now, if that changed.
    pub fn new_name(&self, id: Id, old_name: &Term) -> Option<&'a Name> {
        let graph = (!self.renamed.is_empty()).then(|| self.new.graph_of(id))?;
        self.renamed.get(&(graph, old_name.text.clone())).copied()
    }

    /// Whether its `data` is the same under another name.
    pub fn follows_rename(&self, id: Id) -> bool {
        let before = self.partner(id).and_then(|partner| self.old.elements[partner].property("data"));
        let expected = before.and_then(|name| self.new_name(id, name));
        expected.zip(self.new.elements[id].property("data")).is_some_and(|(it, own)| Term::name(it).text == own.text)
    }

    /// The old element that a new one stands for.
    pub fn partner(&self, id: Id) -> Option<Id> {
        self.pairing.left_of[id]
    }

    pub fn keys(&self, id: Id) -> impl Iterator<Item = &'a str> {
        self.keys[id].iter().map(|key| key.name())
    }

    pub fn has(&self, id: Id, names: &[&str]) -> bool {
        self.keys(id).any(|key| names.contains(&key))
    }

    /// Whether it is new, or has a property that changed.
    pub fn is_changed(&self, id: Id) -> bool {
        self.partner(id).is_none() || !self.keys[id].is_empty()
    }

    /// Whether anything in it changed.
    pub fn is_touched(&self, id: Id) -> bool {
        self.is_touched[id]
    }

    /// Whether blocks, nodes or edges directly in it came, went or have other ends.
    pub fn is_rewired(&self, id: Id) -> bool {
        self.is_rewired[id]
    }

    /// Whether it has a block that is new or came from another region.
    pub fn has_newcomer(&self, id: Id) -> bool {
        self.has_newcomer[id]
    }
}
