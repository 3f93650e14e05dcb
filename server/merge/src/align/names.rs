//! The original's generated names for what the edit kept, and free ones for what it added.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::{GraphId, Name, Program};

use crate::changes::Changes;
use crate::model::{Id, Kind, Place};
use crate::names::{Owner, rename};

/// A declaration of a name that text need not keep.
type Declaration = (Owner, Name);

/// The names that a program has.
#[derive(Default)]
struct Usage {
    all: FxHashSet<Name>,
    /// Each with its graph, in the order of their first mentions.
    declarations: indexmap::IndexMap<Declaration, GraphId, rustc_hash::FxBuildHasher>,
    fixed: FxHashSet<usize>,
    /// The declaration that each mention means, if it can be replaced.
    meanings: Vec<Option<usize>>,
}

impl Usage {
    fn of(program: &Program) -> Self {
        let mut usage = Self::default();
        rename(&mut program.clone(), &mut |graph, mention| {
            usage.all.insert(mention.name.clone());

            let meaning =
                mention.owner.map(|owner| usage.declarations.insert_full((owner, mention.name.clone()), graph).0);
            match mention.is_fixed {
                true => usage.fixed.extend(meaning),
                false => usage.meanings.push(meaning),
            }
            None
        });
        usage
    }
}

struct Naming<'a> {
    edited: &'a Usage,
    base: &'a Usage,
    /// By the position in [`Usage::declarations`].
    chosen: Vec<Name>,
    is_adopted: Vec<bool>,
    counter: usize,
}

pub fn adopt(base: &Program, program: &mut Program, changes: &Changes, typed: &FxHashSet<Id>) {
    let (edited, base_usage) = (Usage::of(program), Usage::of(base));
    let chosen = edited.declarations.keys().map(|(_, name)| name.clone()).collect();
    let is_adopted = vec![false; edited.declarations.len()];
    let mut naming = Naming { edited: &edited, base: &base_usage, chosen, is_adopted, counter: 0 };
    naming.take_original_names(base, program, changes, typed);
    naming.part_equal_names(program);
    loop {
        let mut renamed = program.clone();
        rename(&mut renamed, &mut |_, mention| {
            Some(naming.chosen[edited.declarations.get_index_of(&(mention.owner?, mention.name.clone()))?].clone())
        });

        // A free name captures nothing, so each round leaves fewer that can.
        if !naming.free_captured_names(&Usage::of(&renamed)) {
            *program = renamed;
            return;
        }
    }
}

impl Naming<'_> {
    fn take_original_names(&mut self, base: &Program, program: &Program, changes: &Changes, typed: &FxHashSet<Id>) {
        let graphs: FxHashMap<_, _> = paired_graphs(changes).map(|(old, new)| (new, old)).collect();
        for (partner, id) in changes.pairing.pairs().filter(|(_, id)| !typed.contains(id)) {
            let (old, new) = (&changes.old.elements[partner].name, &changes.new.elements[id]);
            let Place::Declared(owner) = new.place else { continue };
            let Some((index, _, graph)) = self.edited.declarations.get_full(&(owner, new.name.clone())) else {
                continue;
            };
            // DaCe refuses a connector with the name of data or of a symbol, but the original may have had one.
            let is_newly_declared = is_kept_name(program, *graph, old, self.edited)
                && graphs.get(graph).is_none_or(|graph| !is_kept_name(base, *graph, old, self.base));
            if new.is_anonymous
                && changes.old.elements[partner].is_anonymous
                && !self.edited.fixed.contains(&index)
                && (new.kind == Kind::Passage || !is_newly_declared)
            {
                (self.chosen[index], self.is_adopted[index]) = (old.clone(), true);
            }
        }
    }

    /// Names that must stay go first, then the original's.
    fn part_equal_names(&mut self, program: &Program) {
        let mut order: Vec<_> = (0..self.chosen.len()).collect();
        order.sort_by_key(|index| (!self.edited.fixed.contains(index), !self.is_adopted[*index]));
        let (mut taken, mut adopted) = (FxHashSet::default(), FxHashSet::default());
        for index in order {
            let Some(((owner, own), graph)) = self.edited.declarations.get_index(index) else { continue };
            let name = self.chosen[index].clone();
            let is_clear = match owner {
                _ if self.edited.fixed.contains(&index) => true,
                Owner::Graph(_) if self.is_adopted[index] => !is_kept_name(program, *graph, &name, self.edited),
                Owner::Graph(_) => !adopted.contains(&(*graph, own.clone())),
                Owner::Node(..) => self.is_adopted[index] || !taken.contains(&(Owner::Graph(*graph), name.clone())),
                Owner::Passage(..) => true,
            };
            if self.is_adopted[index] && !matches!(owner, Owner::Passage(..)) {
                adopted.insert((*graph, name.clone()));
            }
            if !is_clear || !taken.insert((*owner, name)) {
                self.choose_free(index);
            }
        }
    }

    /// Finds the mentions that mean another declaration after the renaming. False if there is none.
    fn free_captured_names(&mut self, renamed: &Usage) -> bool {
        let owners = self.edited.declarations.keys().map(|(owner, _)| *owner);
        let indices: FxHashMap<Declaration, usize> = owners.zip(self.chosen.iter().cloned()).zip(0..).collect();
        let before = |after: usize| indices.get(renamed.declarations.get_index(after)?.0).copied();
        let mut blamed: Vec<_> = renamed.fixed.iter().filter_map(|after| before(*after)).collect();
        for (meant, meaning) in self.edited.meanings.iter().zip(&renamed.meanings) {
            let both = [meaning.and_then(before), *meant];
            let movable =
                both.into_iter().flatten().filter(|index| !self.edited.fixed.contains(index) && both[0] != both[1]);
            blamed.extend(movable.min_by_key(|index| self.is_adopted[*index]));
        }
        blamed.retain(|index| !self.edited.fixed.contains(index) && self.is_known(&self.chosen[*index]));
        blamed.sort_unstable();
        blamed.dedup();
        blamed.iter().for_each(|index| self.choose_free(*index));
        !blamed.is_empty()
    }

    fn is_known(&self, name: &Name) -> bool {
        self.base.all.contains(name) || self.edited.all.contains(name)
    }

    fn choose_free(&mut self, index: usize) {
        let stem = match self.edited.declarations.get_index(index) {
            Some(((Owner::Graph(_), _), _)) => "__tmp".to_owned(),
            _ => format!(
                "__{}",
                self.chosen[index].trim_start_matches('_').trim_end_matches(|c: char| c.is_ascii_digit())
            ),
        };
        self.is_adopted[index] = false;
        self.chosen[index] = loop {
            let name = Name::from(format!("{}{}", stem.replace("__return", "__result"), self.counter));
            self.counter += 1;
            if !self.is_known(&name) {
                break name;
            }
        };
    }
}

/// Whether a graph declares the name, and no renaming will touch it.
fn is_kept_name(program: &Program, id: GraphId, name: &Name, usage: &Usage) -> bool {
    let graph = &program[id];
    let is_generated = usage.declarations.contains_key(&(Owner::Graph(id), name.clone()));
    graph.symbols.contains_key(name)
        || graph.constants.contains_key(name)
        || graph.data.contains_key(name) && !is_generated
}

/// Outer ones first.
fn paired_graphs(changes: &Changes) -> impl Iterator<Item = (GraphId, GraphId)> {
    changes.new.order.iter().filter_map(|&id| {
        match (changes.old.elements[changes.partner(id)?].place, changes.new.elements[id].place) {
            (Place::Graph(old), Place::Graph(new)) => Some((old, new)),
            _ => None,
        }
    })
}
