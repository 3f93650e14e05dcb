//! The diagnostics and their registry.
//!
//! Each family of rules is one file, which declares its rules beside their checks and joins in [`registry`]. A check
//! keeps quiet about what the reader or another check reports, so that one mistake gives one message.

mod assignments;
mod connectors;
mod context;
mod control;
mod descriptors;
mod devices;
mod differences;
mod effort;
mod family;
mod instrumentation;
mod library;
mod memlets;
mod nesting;
mod order;
mod ports;
mod proofs;
mod registry;
mod side;
mod spelling;
mod structure;
mod suggest;
mod transitions;
mod typing;
mod unknown;
mod wording;

use std::sync::OnceLock;

use sdfg_analysis::Facts;
use sdfg_ir::{Diagnostic, NameMap, Program, threads};

use context::InGraph;
pub use library::{Port, library_ports};
pub use registry::{all, find, reference};

/// Every finding in a program and in the graphs nested in it.
pub fn check(program: &Program, facts: &Facts) -> Vec<Diagnostic> {
    check_with(program, facts, &NameMap::default())
}

/// Checks may rely on these values of the outermost graph's symbols.
pub fn check_with(program: &Program, facts: &Facts, values: &NameMap<i64>) -> Vec<Diagnostic> {
    let in_graph = |&id| InGraph::new(program, facts, id, values, structure::has_sound_scopes);
    let graphs: Vec<_> = facts.graphs().iter().map(in_graph).collect();
    let (copies, refused) = (graphs.clone(), &OnceLock::new());
    let mut proved = Vec::new();
    // The two take about equally long.
    let ((), mut found) = threads::join(
        || proofs::check(&graphs, values, refused, &mut proved),
        move || {
            refused.get_or_init(|| proofs::refusals(&copies));
            check_families(&copies)
        },
    );
    found.append(&mut proved);
    found
}

fn check_families(graphs: &[InGraph]) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for graph in graphs {
        registry::families().for_each(|family| (family.check)(graph, &mut found));
    }
    found
}
