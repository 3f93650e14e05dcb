//! Which diagnostics are shown, and in what order.

use std::collections::{HashMap, HashSet};

use sdfg_formats::EXPRESSION_SYNTAX;
use sdfg_ir::Diagnostic;

use crate::Source;

/// Whether a reader's finding means that it left something out. It keeps the text of an expression that it cannot parse.
pub fn drops_a_part(found: &Diagnostic) -> bool {
    found.is_error() && found.rule != &EXPRESSION_SYNTAX
}

/// Sorted by place, and each once: the edges that text infers from one operand share its place and its mistakes.
pub fn in_order(mut diagnostics: Vec<Diagnostic>, source: &Source) -> Vec<Diagnostic> {
    let mut seen = HashSet::new();
    diagnostics.retain(|found| seen.insert((source.range(&found.location), found.rule.code, found.message.clone())));
    // Each call of a graph repeats its findings, in the sizes of that call.
    let mut seen = HashMap::new();
    diagnostics.retain(|found| {
        let places: Vec<_> = found.related.iter().map(|(at, _)| source.range(at)).collect();
        let key = (source.range(&found.location), found.rule.code, found.is_error(), places);
        found.related.is_empty() || *seen.entry(key).or_insert_with(|| found.location.clone()) == found.location
    });
    for Diagnostic { location, related, .. } in &mut diagnostics {
        let place = source.range(location);
        let mut seen = HashSet::new();
        related.retain(|(at, note)| source.range(at) != place && seen.insert((source.range(at), note.clone())));
    }
    diagnostics.sort_by_cached_key(|found| (source.range(&found.location), found.rule.code));
    diagnostics
}
