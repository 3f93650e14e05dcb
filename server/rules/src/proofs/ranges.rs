//! The ranges that maps and loops iterate over.

use rustc_hash::FxHashSet;
use sdfg_ir::poly::Poly;
use sdfg_ir::{BinaryOp, BlockKind, Diagnostic, Expr, ExprKind, Location, Loop, Name, Part, rule};

use crate::assignments::sole_assignment;
use crate::context::InGraph;
use crate::family::Family;

pub(super) static FAMILY: Family = Family { title: "Ranges", rules: &[&INVALID_STEP, &BACKWARD_RANGE], check };

rule! {
    /// A map has a step that is negative or zero.
    ///
    /// A map's iterations have no order, so its ranges count upward. One that ends before it starts is allowed, and
    /// runs nothing. DaCe 2.0 refuses a negative step, and DaCe 1 compiles it to a loop that never runs or never ends.
    /// A step that is a negated size gets a warning.
    INVALID_STEP = "invalid-step", Error
}

rule! {
    /// A map or a loop counts upward from a size to 0 or less, as in `N - 1:0`, so it runs nothing.
    BACKWARD_RANGE = "backward-range", Warning
}

/// Large enough that `N - 3` is positive.
const LARGE_SIZE: i64 = 16;

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    let sizes: FxHashSet<&Name> =
        at.graph.data.values().flat_map(|data| &data.shape).filter_map(Expr::as_name).collect();
    let backward = |name: &Name, start: &Expr, last: Poly<Name>, place: Location| {
        let first = Poly::of_names(start).filter(|it| it.as_constant().is_none())?;
        let is_positive = (first.clone() - 1).is_never_negative(&|name| sizes.contains(name).then_some(LARGE_SIZE));
        (is_positive && last.as_constant()? < 0).then(|| {
            let message = format!("`{name}` counts upward from `{first}` to `{}`, so nothing runs", last + 1);
            Diagnostic::new(&BACKWARD_RANGE, place, message).help("swap the ends, or use a loop with a negative step")
        })
    };
    for block in at.blocks() {
        if let BlockKind::Loop(repeated) = &block.kind
            && let Some((name, start, last)) = upward_course(repeated)
        {
            found.extend(backward(name, &start, last, block.origin.part(Part::Condition)));
        }
    }
    for (_, node) in at.states.iter().flat_map(|state| state.nodes()) {
        let Some(scope) = node.scope() else { continue };
        for (parameter, range) in scope.parameters.iter().zip(&scope.ranges.0) {
            let least = |name: &Name| sizes.contains(name).then_some(0);
            if let Some(step) = Poly::of_names(&range.step).filter(|step| (-step.clone()).is_never_negative(&least)) {
                let message = format!("`{parameter}` has the step {step}, but a map must count upward");
                let diagnostic = Diagnostic::new(&INVALID_STEP, node.origin.part(Part::Range), message);
                let diagnostic = if step.as_constant().is_some() { diagnostic } else { diagnostic.as_warning() };
                found.push(diagnostic.help("give it a positive step, or use a loop if the order matters"));
            } else if let Some(last) = Poly::of_names(&range.last).filter(|_| range.step.as_int().is_some()) {
                found.extend(backward(parameter, &range.start, last, node.origin.part(Part::Range)));
            }
        }
    }
}

/// The counter, its first value and its last.
fn upward_course(repeated: &Loop) -> Option<(&Name, Expr, Poly<Name>)> {
    let (name, start) = sole_assignment(repeated.init.as_ref().filter(|_| !repeated.inverted)?)?;
    let ExprKind::Binary(BinaryOp::Lt, counter, stop) = repeated.condition.kind() else { return None };
    (counter.as_name() == Some(name)).then_some((name, start, Poly::of_names(stop)? - 1))
}
