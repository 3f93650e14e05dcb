//! Whether two programs are the same graph.

use sdfg_ir::Program;

use crate::compare::{Comparison, Difference};
use crate::model::Model;
use crate::{exact, similar};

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

pub fn between(left: &Model, right: &Model) -> Option<Difference> {
    if exact::pairing(left, right).is_some() {
        return None;
    }
    Comparison { left, right, pairing: &similar::pairing(left, right, []) }.first_difference()
}
