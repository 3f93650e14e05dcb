//! Compares graphs by meaning, and writes an edited graph back into its JSON.

use std::sync::Arc;

use sdfg_ir::{Diagnostic, Generation, Program, UNSUPPORTED};

/// `None` if the two are the same graph, else where they first differ.
pub fn difference(_left: &Program, _right: &Program) -> Option<String> {
    Some("graphs cannot be compared yet".into())
}

/// The JSON of `edited`, with the bytes of `base_json` wherever the two agree.
pub fn merge(_base: Arc<str>, edited: &Program, _generation: Option<Generation>) -> Result<String, Vec<Diagnostic>> {
    Err(vec![Diagnostic::new(&UNSUPPORTED, edited[edited.root].origin, "graphs cannot be merged yet")])
}
