//! What the brackets around the cursor take.

use crate::Case;

/// With the active parameter marked.
fn help(line: &str) -> Option<String> {
    let case =
        Case::new(&format!("sdfg axpy(a: float64, x: float64[K]) {{}}\nsdfg g(A: float64[M, 2 * N]) {{\n  {line}\n}}"));
    let mut help = case.snapshot.signature_help(case.before(), case.cursor)?;
    if let Some(active) = help.parameters.get(help.active) {
        help.label.insert(active.end, '»');
        help.label.insert(active.start, '«');
    }
    Some(help.label)
}

#[test]
fn the_innermost_brackets_tell_what_they_take() {
    for (line, expected) in [
        ("call axpy(|", "axpy(«a: float64», x: float64[K])"),
        ("call axpy(max(1, 2),\n |", "axpy(a: float64, «x: float64[K]»)"),
        ("call axpy(x = |", "axpy(a: float64, «x: float64[K]»)"),
        ("call axpy(1, A[0, |", "A: float64[M, «2 * N»]"),
        ("A[0, 0] = atan2(1, (2 + |", "atan2(a, «b»)"),
        ("A[0, 0] = max(1, 2, 3, |", "max(a, b, «...»)"),
        ("map i in 0:M @gpu_block_size(32, |", "@gpu_block_size(X, «Y», Z)"),
        ("library Dot(_x = A, |", "Dot(_x[N], «_y[N]») -> (_result)"),
        ("library Dot(_x = A) -> (|", "Dot(_x[N], _y[N]) -> («_result»)"),
    ] {
        assert_eq!(help(line).as_deref(), Some(expected), "{line}");
    }
    for line in ["A[0, 0] = |", "call unknown(|", "# max(|"] {
        assert_eq!(help(line), None, "{line}");
    }
}
