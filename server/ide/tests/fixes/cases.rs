//! Applies every fix of every case in `tests/rules`, and checks again.

use sdfg_ide::{Edit, Snapshot};
use sdfg_ir::{Diagnostic, Fix};
use sdfg_tests::cases;

/// What is wrong with the result of a fix.
fn flaw(before: &Snapshot, found: &Diagnostic, edits: &[Edit]) -> Option<String> {
    let after = before.edited(Edit::apply(before.source().text(), edits).into());
    let count = |of: &Snapshot, like: &Diagnostic| {
        of.diagnostics().iter().filter(|it| it.rule == like.rule && it.severity == like.severity).count()
    };
    let mut errors = after.diagnostics().iter().filter(|it| it.is_error());
    match errors.find(|error| count(&after, error) > count(before, error)) {
        Some(error) => Some(format!("brings error[{}]: {}", error.rule.code, error.message)),
        None => (count(&after, found) >= count(before, found)).then(|| "leaves its finding".into()),
    }
}

fn fixes(snapshot: &Snapshot) -> impl Iterator<Item = (&Diagnostic, &Fix)> {
    snapshot.diagnostics().iter().flat_map(|found| found.fixes.iter().map(move |fix| (found, fix)))
}

#[test]
fn each_fix_can_be_written_in_text_and_mends_its_finding() {
    let (mut failures, mut count) = (Vec::new(), 0);
    for case in cases::all() {
        let snapshot = Snapshot::new(case.text.as_str().into());
        for (found, fix) in fixes(&snapshot) {
            count += 1;
            let flaw = snapshot.edits(&fix.change).map_or(Some("cannot be written".into()), |edits| {
                flaw(&snapshot, found, &edits).map(|flaw| format!("{flaw}\n{}", Edit::apply(&case.text, &edits)))
            });
            failures.extend(flaw.map(|flaw| format!("{}: \"{}\" {flaw}", case.name, fix.title)));
        }
    }
    assert!(count > 0 && failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn each_fix_that_json_can_express_mends_its_finding() {
    let mut failures = Vec::new();
    for case in cases::all() {
        let Ok(json) = Snapshot::new(case.text.as_str().into()).json(None, false) else { continue };
        let snapshot = Snapshot::new(json);
        for (found, fix) in fixes(&snapshot) {
            let flaw = snapshot.edits(&fix.change).and_then(|edits| flaw(&snapshot, found, &edits));
            failures.extend(flaw.map(|flaw| format!("{}: \"{}\" {flaw}", case.name, fix.title)));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn the_safe_fixes_reach_a_fixed_point_and_keep_every_comment() {
    for case in cases::all() {
        let Some(fixed) = Snapshot::new(case.text.as_str().into()).fixed() else { continue };
        let text = fixed.snapshot.source().text();
        assert!(!fixed.snapshot.diagnostics().iter().any(|found| fixed.snapshot.is_fixable(found)), "{text}");
        assert_eq!(text.matches('#').count(), case.text.matches('#').count(), "{text}");
    }
}

#[test]
fn accumulating_is_safe_only_for_a_reduction_that_keeps_its_values() {
    for (body, is_safe) in [
        ("map i in 0:N { F[0] = F[0] + G[i] }", true),
        ("map i in 0:N, j in 0:N { F[i] = F[i] + G[j] }", true),
        ("map i in 0:N { I[0] = I[0] + i }", true),
        ("map i in 0:N { I[0] = I[0] * G[i] }", false),
        ("map t in 0:N:2 { map i in t:min(t + 3, N) { F[i] = F[i] + 1 } }", false),
    ] {
        let snapshot = Snapshot::new(format!("sdfg g(F: float64[N], G: float64[N], I: int64[N]) {{ {body} }}").into());
        let accumulating = fixes(&snapshot).find(|(_, fix)| fix.title.starts_with("Accumulate"));
        assert_eq!(accumulating.map(|(_, fix)| fix.is_safe), Some(is_safe), "{body}");
    }
}
