//! Compares graphs by meaning, and writes an edited graph back into its JSON.

mod align;
mod canonical;
mod changes;
mod compare;
mod compose;
mod exact;
mod file;
mod merge;
mod model;
mod names;
mod similar;
mod splice;
mod trace;

use sdfg_ir::Program;

pub use canonical::canonical;
use compare::{Comparison, Difference};
pub use merge::merge;
use model::Model;

/// `None` if the two are the same graph, else where they first differ.
///
/// They are the same if, once normalized, they differ only in order, in the names that text need not keep, and in how
/// symbolic expressions are arranged.
pub fn difference(left: &Program, right: &Program) -> Option<String> {
    if left.generation != right.generation {
        return Some(format!(
            "the generation is {:?} on the left, but {:?} on the right",
            left.generation, right.generation
        ));
    }
    between(&Model::of(left), &Model::of(right)).map(|difference| difference.message)
}

fn between(left: &Model, right: &Model) -> Option<Difference> {
    if exact::pairing(left, right).is_some() {
        return None;
    }
    Comparison { left, right, pairing: &similar::pairing(left, right, []) }.first_difference()
}
