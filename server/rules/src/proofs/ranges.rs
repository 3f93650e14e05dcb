//! The ranges that maps iterate over.

use sdfg_ir::poly::Poly;
use sdfg_ir::{Diagnostic, Part, rule};

use crate::context::InGraph;
use crate::registry::Family;

pub(crate) static FAMILY: Family = Family { title: "Ranges", rules: &[&INVALID_STEP], check };

rule! {
    /// A map has a step that is negative or zero.
    ///
    /// A map's iterations have no order, so its ranges count upward. One that ends before it starts is allowed, and
    /// runs nothing. DaCe 2.0 refuses a negative step, and DaCe 1 compiles it to a loop that never runs or never ends.
    INVALID_STEP = "invalid-step", Error
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    for (_, node) in at.states.iter().flat_map(|state| state.nodes()) {
        let Some(scope) = node.scope() else { continue };
        for (parameter, range) in scope.parameters.iter().zip(&scope.ranges.0) {
            if let Some(step @ ..=0) = Poly::of_names(&range.step).and_then(|step| step.as_constant()) {
                let message = format!("`{parameter}` has the step {step}, but a map must count upward");
                let diagnostic = Diagnostic::new(&INVALID_STEP, node.origin.part(Part::Range), message);
                found.push(diagnostic.help("give it a positive step, or use a loop if the order matters"));
            }
        }
    }
}
