//! The original's volumes, for the memlets that still move as much.

use rustc_hash::FxHashSet;
use sdfg_ir::{Expr, Name, Program};
use sdfg_text::same_value;

use super::{Printed, graph_id, mentions};
use crate::changes::Changes;
use crate::model::{Id, Kind, Model, Place};

/// What a volume follows from.
const SIZING: &[&str] = &["subset", "other_subset", "dynamic", "volume", "src", "dst"];

/// Whether the text spells out a volume that the original does not have.
pub fn has_other_volume(base: &Program, edited: &Program, changes: &Changes) -> bool {
    changes.pairing.pairs().any(|(old, new)| {
        let original = changes.old.elements[old].place.volume(base);
        changes.new.elements[new].place.volume(edited).is_some_and(|own| original.is_none_or(|it| !same_value(it, own)))
    })
}

/// The writer derives the others.
pub fn adopt(base: &Program, printed: &Printed, program: &mut Program, changes: &Changes) {
    let (stale, mentioned) = (stale_edges(changes), mentions(&mut program.clone()));
    let has_lost_name = |volume: &Expr, old: Id, new: Id| {
        let is_lost = |name: &Name| {
            graph_id(changes.old, old).is_some_and(|graph| printed.mentions.contains(&(graph, name.clone())))
                && graph_id(changes.new, new).is_some_and(|graph| !mentioned.contains(&(graph, name.clone())))
        };
        volume.any(|part| part.as_name().is_some_and(is_lost))
    };
    for (old, new) in changes.pairing.pairs() {
        let Place::Edge(block, edge) = changes.new.elements[new].place else { continue };
        let Some(state) = program.blocks[block].state_mut() else { continue };
        let (own, original) = (&mut state.flow[edge].memlet.volume, changes.old.elements[old].place.volume(base));
        if !stale.contains(&new) && !original.is_some_and(|it| has_lost_name(it, old, new)) {
            *own = own.take().or(original.cloned());
        } else if changes.new.elements[new].property("volume").is_none() {
            // Text that keeps metadata still has the old one.
            own.take_if(|own| original.is_some_and(|original| same_value(own, original)));
        }
    }
}

/// The passages through scopes that an edge lies outside of, and those that it lies inside of.
fn passages(model: &Model, edge: Id) -> [Vec<Id>; 2] {
    let mut found = [Vec::new(), Vec::new()];
    for (key, enters) in [("dst_connector", true), ("src_connector", false)] {
        let passage = model.elements[edge].target(key);
        if let Some(passage) = passage.filter(|id| model.elements[*id].kind == Kind::Passage) {
            let is_entry =
                model.elements[passage].parent.is_some_and(|node| model.elements[node].property("range").is_some());
            found[usize::from(is_entry != enters)].push(passage);
        }
    }
    found
}

/// The edges that changed, and those around a scope that runs more or less often or moves something else.
fn stale_edges(changes: &Changes) -> FxHashSet<Id> {
    let (old, new) = (changes.old, changes.new);
    let edges = |model: &Model| {
        (0..model.elements.len()).filter(|id| model.elements[*id].kind == Kind::Edge).collect::<Vec<_>>()
    };
    let is_resized = |node: Id| {
        let entry = new.elements[node].target("scope_entry").unwrap_or(node);
        changes.partner(entry).is_none() || changes.has(entry, &["range"])
    };
    let (mut outer_edges, mut pending) = (vec![Vec::new(); new.elements.len()], Vec::new());
    for edge in edges(new) {
        let [outside, _] = passages(new, edge);
        outside.iter().for_each(|passage| outer_edges[*passage].push(edge));
        let is_around_change = outside.iter().filter_map(|passage| new.elements[*passage].parent).any(is_resized);
        if changes.partner(edge).is_none() || changes.has(edge, SIZING) || is_around_change {
            pending.push(edge);
        }
    }
    for removed in edges(old).into_iter().filter(|edge| changes.pairing.right_of[*edge].is_none()) {
        let [_, inside] = passages(old, removed);
        let kept = inside.into_iter().filter_map(|passage| changes.pairing.right_of[passage]);
        kept.for_each(|passage| pending.append(&mut outer_edges[passage]));
    }
    let mut stale = FxHashSet::default();
    while let Some(edge) = pending.pop() {
        if stale.insert(edge) {
            let [_, inside] = passages(new, edge);
            inside.into_iter().for_each(|passage| pending.append(&mut outer_edges[passage]));
        }
    }
    stale
}
