//! Compares graphs by meaning, and writes an edited graph back into its JSON.

mod compare;
mod exact;
mod model;
mod names;
mod scopes;
mod similar;

use std::sync::Arc;

use sdfg_ir::{Diagnostic, Generation, Program, UNSUPPORTED};

use compare::Comparison;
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
    let (left, right) = (&Model::of(left), &Model::of(right));
    if exact::pairing(left, right).is_some() {
        return None;
    }
    let pairing = &similar::pairing(left, right);
    Some(Comparison { left, right, pairing }.first_difference()?.message)
}

/// The JSON of `edited`, with the bytes of `base_json` wherever the two agree.
pub fn merge(_base: Arc<str>, edited: &Program, _generation: Option<Generation>) -> Result<String, Vec<Diagnostic>> {
    Err(vec![Diagnostic::new(&UNSUPPORTED, edited[edited.root].origin, "graphs cannot be merged yet")])
}
