//! Gives an edited program what its text left out of the original: names, labels, volumes and order.

mod labels;
mod names;
mod order;
mod symbols;
mod volumes;

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::{GraphId, Name, Program};

use crate::changes::Changes;
use crate::model::{Element, Id, Kind, Model, Place};
use crate::names::rename;
use crate::rearrange::regions_mut;
pub use order::reorder;
pub use volumes::has_other_volume;

/// `changes` leads from the model of `base` to that of `edited`. Every element keeps its place.
pub fn adopt(base: &Program, edited: &Program, changes: &Changes) -> Program {
    let mut program = edited.clone();
    // The model knows a transition by its turn, which normalizing may change.
    for (own, settled) in regions_mut(&mut program).into_iter().zip(regions_mut(&mut normalized(edited))) {
        own.transitions = std::mem::take(&mut settled.transitions);
    }
    let (chosen, printed) = (chosen_names(changes), Printed::of(base));
    names::adopt(base, &mut program, changes, &chosen);
    volumes::adopt(base, &printed, &mut program, changes);
    labels::adopt(base, &mut program, changes, &chosen);
    symbols::restore_unused(base, &printed, &mut program, changes);
    program
}

/// The elements that got a name or a label which someone must have typed, even if it looks generated: the original
/// does not have it, and those that text makes up start with `_`.
pub fn chosen_names(changes: &Changes) -> FxHashSet<Id> {
    let known: FxHashSet<_> = changes.old.elements.iter().map(|element| &element.name).collect();
    // Canonical text numbers generated data anew, which leaves as many names with the same letters.
    let letters = |name: &str| name.replace(|it: char| it == '_' || it.is_ascii_digit(), "");
    let mut surplus: FxHashMap<String, isize> = FxHashMap::default();
    for (model, sign) in [(changes.old, -1), (changes.new, 1)] {
        let data = model.elements.iter().filter(|element| element.kind == Kind::Data);
        data.for_each(|data| *surplus.entry(letters(&data.name)).or_default() += sign);
    }
    let is_chosen = |id: &Id| {
        let Element { kind, name, .. } = &changes.new.elements[*id];
        let is_renumbered = || *kind == Kind::Data && surplus[&letters(name)] <= 0;
        *kind != Kind::Passage && name.starts_with(|first| first != '_') && !known.contains(name) && !is_renumbered()
    };
    changes.pairing.pairs().map(|(_, id)| id).filter(is_chosen).collect()
}

type Mentions = FxHashSet<(GraphId, Name)>;

/// What the text had of the original.
struct Printed {
    program: Program,
    mentions: Mentions,
}

impl Printed {
    fn of(base: &Program) -> Self {
        let mut program = normalized(base);
        Self { mentions: mentions(&mut program), program }
    }
}

fn normalized(program: &Program) -> Program {
    let mut program = program.clone();
    sdfg_text::normalize(&mut program);
    program
}

fn mentions(program: &mut Program) -> Mentions {
    let mut mentions = FxHashSet::default();
    rename(program, &mut |graph, mention| {
        mentions.insert((graph, mention.name.clone()));
        None
    });
    mentions
}

fn graph_id(model: &Model, id: Id) -> Option<GraphId> {
    if let Place::Graph(graph) = model.elements[model.graph_of(id)].place { Some(graph) } else { None }
}
