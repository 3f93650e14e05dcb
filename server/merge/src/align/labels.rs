//! The original's labels, for the elements whose text gives them no other.

use rustc_hash::FxHashSet;
use sdfg_ir::{BlockKind, Name, Program};

use crate::changes::Changes;
use crate::model::{Id, Place};

pub fn adopt(base: &Program, program: &mut Program, changes: &Changes, typed: &FxHashSet<Id>) {
    for (old, new) in changes.pairing.pairs() {
        if !changes.has(new, &["label", "name"])
            && !typed.contains(&new)
            && let Some(original) = label(base, changes.old.elements[old].place)
            && let Some(own) = label_mut(program, changes.new.elements[new].place)
        {
            own.clone_from(original);
        }
    }
}

fn label(program: &Program, place: Place) -> Option<&Name> {
    match place {
        Place::Graph(graph) => Some(&program[graph].name),
        Place::Block(block) => Some(&program[block].label),
        Place::Node(block, node) => Some(&program[block].state()?.flow[node].label),
        Place::Branch(block, turn) => match &program[block].kind {
            BlockKind::Conditional(branches) => Some(&branches[turn].label),
            _ => None,
        },
        Place::Transition(..) | Place::Edge(..) | Place::Declared(_) => None,
    }
}

fn label_mut(program: &mut Program, place: Place) -> Option<&mut Name> {
    match place {
        Place::Graph(graph) => Some(&mut program.graphs[graph].name),
        Place::Block(block) => Some(&mut program.blocks[block].label),
        Place::Node(block, node) => Some(&mut program.blocks[block].state_mut()?.flow[node].label),
        Place::Branch(block, turn) => match &mut program.blocks[block].kind {
            BlockKind::Conditional(branches) => Some(&mut branches[turn].label),
            _ => None,
        },
        Place::Transition(..) | Place::Edge(..) | Place::Declared(_) => None,
    }
}
