//! The ranges that maps iterate over.

use rustc_hash::FxHashSet;
use sdfg_ir::poly::Poly;
use sdfg_ir::{Diagnostic, Expr, Name, Part, rule};

use crate::context::InGraph;
use crate::registry::Family;

pub(super) static FAMILY: Family = Family { title: "Ranges", rules: &[&INVALID_STEP], check };

rule! {
    /// A map has a step that is negative or zero.
    ///
    /// A map's iterations have no order, so its ranges count upward. One that ends before it starts is allowed, and
    /// runs nothing. DaCe 2.0 refuses a negative step, and DaCe 1 compiles it to a loop that never runs or never ends.
    /// A step that is a negated size gets a warning.
    INVALID_STEP = "invalid-step", Error
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    let sizes: FxHashSet<&Name> =
        at.graph.data.values().flat_map(|data| &data.shape).filter_map(Expr::as_name).collect();
    for (_, node) in at.states.iter().flat_map(|state| state.nodes()) {
        let Some(scope) = node.scope() else { continue };
        for (parameter, range) in scope.parameters.iter().zip(&scope.ranges.0) {
            let least = |name: &Name| sizes.contains(name).then_some(0);
            if let Some(step) = Poly::of_names(&range.step).filter(|step| (-step.clone()).is_never_negative(&least)) {
                let message = format!("`{parameter}` has the step {step}, but a map must count upward");
                let diagnostic = Diagnostic::new(&INVALID_STEP, node.origin.part(Part::Range), message);
                let diagnostic = if step.as_constant().is_some() { diagnostic } else { diagnostic.as_warning() };
                found.push(diagnostic.help("give it a positive step, or use a loop if the order matters"));
            }
        }
    }
}
