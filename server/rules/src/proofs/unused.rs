//! Transients that nothing needs.

use rustc_hash::FxHashSet;
use sdfg_ir::{DataKind, DataRole, Diagnostic, Lifetime, Name, rule};

use super::trace::{Action, Trace};
use crate::context::InGraph;

rule! {
    /// A transient is never used, or is written and never read.
    ///
    /// It may be left over, or a read may name the wrong data. DaCe's frontends leave many such transients, so this is
    /// only a hint.
    UNUSED_DATA = "unused-data", Hint
}

pub(super) fn check(graphs: &[InGraph], trace: &Trace, found: &mut Vec<Diagnostic>) {
    let reads = trace.touches.iter().filter(|touch| touch.action == Action::Read);
    let read: FxHashSet<_> = reads.flat_map(|touch| &touch.root).map(|root| &root.id).chain(&trace.escaped).collect();
    let touched: FxHashSet<_> = trace.touches.iter().flat_map(|touch| &touch.root).map(|root| &root.id).collect();
    for at in graphs.iter().filter(|at| trace.walked.contains(&at.id) && !trace.incomplete.contains(&at.id)) {
        let nodes = || at.states.iter().flat_map(|state| state.nodes());
        let placed: FxHashSet<&Name> = nodes().filter_map(|(_, node)| Some(&node.access()?.data)).collect();
        // Scalars can stand in sizes and ranges.
        let mut in_sizes = FxHashSet::default();
        let ranges = nodes().filter_map(|(_, node)| node.scope()).map(|scope| &scope.ranges);
        let subsets = at.states.iter().flat_map(|state| state.edges()).flat_map(|(_, edge)| &edge.memlet.subset);
        let extents = at.graph.data.values().flat_map(|data| &data.shape);
        for expr in ranges.chain(subsets).flat_map(|subset| subset.formulas()).chain(extents) {
            expr.walk(&mut |inner| in_sizes.extend(inner.as_name()));
        }
        for (name, data) in &at.graph.data {
            let id = (at.id, name.clone());
            let is_plain = data.transient
                && data.role == DataRole::Owned
                && data.lifetime != Lifetime::External
                && matches!(data.kind, DataKind::Array | DataKind::Scalar);
            if !is_plain || read.contains(&id) || in_sizes.contains(name) || at.graph.constants.contains_key(name) {
                continue;
            }
            let message = match (touched.contains(&id), placed.contains(name)) {
                (true, _) => format!("`{name}` is written, but never read"),
                (false, false) => format!("`{name}` is never used"),
                (false, true) => continue,
            };
            found.push(Diagnostic::new(&UNUSED_DATA, data.origin, message).help("remove it, or use it"));
        }
    }
}
