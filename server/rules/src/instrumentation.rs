//! Measurements that a graph asks for, and that generated code does not make.

use sdfg_ir::{Diagnostic, Extras, Origin, Part, rule};

use crate::context::InGraph;
use crate::family::Family;

pub(crate) static FAMILY: Family = Family { title: "Instrumentation", rules: &[&IGNORED_INSTRUMENTATION], check };

rule! {
    /// An element asks for hardware counters, or for its data to be saved or restored, and generated code does neither.
    ///
    /// `Timer` instrumentation is generated. For counters, run the kernel under a tool such as `perf stat`.
    IGNORED_INSTRUMENTATION = "ignored-instrumentation", Warning
}

const IGNORED: &[&str] = &["PAPI_Counters", "LIKWID_CPU", "LIKWID_GPU", "Save", "Restore"];

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    let nodes = at.states.iter().flat_map(|state| state.state.flow.node_weights());
    let elements = at.blocks().map(|it| (it.origin, &it.extras)).chain(nodes.map(|it| (it.origin, &it.extras)));
    found.extend([(at.graph.origin, &at.graph.extras)].into_iter().chain(elements).filter_map(ignored));
}

fn ignored((origin, extras): (Origin, &Extras)) -> Option<Diagnostic> {
    let mut asked = extras.iter().filter(|(key, _)| key == "instrument" || key == "symbol_instrument");
    asked.find_map(|(key, json)| {
        let kind = json.trim_matches('"').rsplit('.').next().filter(|kind| IGNORED.contains(kind))?;
        let message = format!("generated code leaves out the `{kind}` instrumentation");
        let diagnostic = Diagnostic::new(&IGNORED_INSTRUMENTATION, origin.part(Part::Property(key.clone())), message);
        Some(diagnostic.help("only `Timer` is generated; for hardware counters, run the kernel under `perf stat`"))
    })
}
