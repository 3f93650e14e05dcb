//! Conditions whose outcome is settled.

use sdfg_ir::{Diagnostic, rule};

use super::extremes::{End, extremes};
use super::trace::{EndlessLoop, Span, Trace, Value};
use super::witness::may_run;

rule! {
    /// A loop's counter stands still, or moves away from its bound, and nothing else leaves the loop.
    ENDLESS_LOOP = "endless-loop", Warning
}

rule! {
    /// A branch never runs, as its condition is false in every iteration of the loops around it.
    DEAD_BRANCH = "dead-branch", Hint
}

pub(super) fn check(trace: &Trace, found: &mut Vec<Diagnostic>) {
    for EndlessLoop { place, counter, .. } in trace.endless.iter().filter(|it| may_run(trace, it.frame)) {
        let message = format!("the loop never ends: `{counter}` does not move toward its bound");
        found.push(Diagnostic::new(&ENDLESS_LOOP, place.clone(), message).help("check the step and the comparison"));
    }
    let is_negative = |need: &Value| {
        let greatest = extremes(trace, &Span::index(need.clone()), End::Greatest, 0).pop();
        greatest.is_some_and(|it| it.is_bound && it.has_counters() && trace.is_never_negative(&(-it.value - 1), 0))
    };
    for test in trace.tests.iter().filter(|test| test.needs.iter().any(is_negative)) {
        let message = format!("`{}` never holds here, so the branch never runs", test.condition);
        found.push(Diagnostic::new(&DEAD_BRANCH, test.place.clone(), message));
    }
}
