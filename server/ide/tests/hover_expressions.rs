//! Hovers on operators, calls, literals and words.

use sdfg_ide::Snapshot;
use sdfg_tests::{Graph, State};

const HEADER: &str =
    "sdfg f(x: float32[N], n: int64, b: int8, u: uint32, z: complex64, y: int32[N], A: float64[N, N]) {\n";

/// At the `$` of a graph's body.
fn hover(body: &str) -> String {
    let text = format!("{HEADER}{body}\n}}");
    let snapshot = Snapshot::new(text.replace('$', "").into());
    snapshot.hover(text.find('$').unwrap() as u32).unwrap().markdown
}

/// Each has a body, and phrases that its hover must have in that order.
#[track_caller]
fn assert_hovers(cases: &[(&str, &[&str])]) {
    let failures = cases.iter().map(|(body, phrases)| (body, hover(body), phrases)).filter(|(_, markdown, phrases)| {
        phrases.iter().try_fold(markdown.as_str(), |rest, phrase| Some(rest.split_once(phrase)?.1)).is_none()
    });
    let failures: Vec<_> = failures.map(|(body, markdown, _)| format!("{body}\n{markdown}")).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn an_operator_shows_each_promotion_and_the_store() {
    let expected = "**Expression** `(x[i] * n) + 0.5`

- Type: `float64`
- Step: in `x[i] * n`, `float32 * int64` gives `float32`: an integer beside a float becomes that float
- Step: `float32 + float64` gives `float64`: the wider float wins
- Stored: in `y`, converted from `float64` to `int32`: the fraction is dropped";
    assert_eq!(hover("map i in 0:N { y[i] = (x[i] * n) $+ 0.5 }"), expected);
    assert!(!hover("map i in 0:N { y[i] = x[i] $* n + 0.5 }").contains("Stored"));
}

#[test]
fn a_long_product_shows_its_first_steps() {
    let markdown = hover(&format!("x[0] = x[1]{} $* n", " * n".repeat(22)));
    assert!(markdown.contains("- Step: in `x[1] * n`, ") && markdown.contains("- Step: and 3 more"), "{markdown}");
}

#[test]
fn each_rule_of_promotion_is_named() {
    assert_hovers(&[
        ("n = b $+ b", &["`int8 + int8` gives `int32`", "narrower than"]),
        ("n = $-b", &["`-int8` gives `int32`", "narrower than"]),
        ("n = u $- 1", &["`uint32 - int32` gives `uint32`", "becomes unsigned"]),
        ("n = n $/ 2", &["gives `int64`", "the wider integer wins", "dropping the fraction", "in `n`, as `int64`"]),
        ("z = z $* 2.0", &["gives `complex128`", "wider precision", "from `complex128` to `complex64`", "rounded"]),
        ("x = x $** 2", &["gives `float32`", "whole literal exponent"]),
        ("if x[0] $< n { n = 0 }", &["Type: `bool`", "compared as `float32`"]),
        ("set k = n $* 2.5", &["`int64 * float64` gives `float64`", "in `k`, as `float64`"]),
        ("x := x $* n + 1.5", &["`x * n`", "gives `float32`", "in an unnamed transient"]),
        ("x[0] = x[1] $if n > 0 else 0.0", &["Type: `float64`", "the wider float wins"]),
    ]);
}

#[test]
fn calls_literals_and_variables_have_types() {
    assert_hovers(&[
        (
            "x[0] = sq$rt(n)",
            &["**Call** `sqrt(n)`", "Takes: one real or complex number", "`sqrt(int64)` gives `float64`"],
        ),
        ("n = $gcd(n, 4)", &["Takes: two integers"]),
        ("x[0] = $max(x[1], 0)", &["Takes: two or more real numbers", "gives `float32`"]),
        ("n = $int8(n)", &["`int8(int64)` gives `int8`", "wraps around"]),
        ("n = $3000000000", &["**Literal** `3000000000`", "Type: `uint32`"]),
        ("x[0] = $mystery(n)", &["Type: unknown"]),
        ("tasklet (a = x[0]) -> (c = n) \"t = a * 2; c = $t\"", &["**Variable** `t`", "Type: `float32`"]),
        ("tasklet (a = x[0]) -> (c: int8 = n) \"c = a $* 2\"", &["from `float32` to `int8`", "and then", "to `int64`"]),
    ]);
}

#[test]
fn names_and_brackets_within_an_expression_keep_their_hovers() {
    assert_hovers(&[
        ("map i in 0:N { y[i] = $x[i] * n }", &["**Array** `x: float32[N]`"]),
        ("map i in 1:N { y[i] = x[i $- 1] * n }", &["**Memlet**"]),
        ("map i in 1:N { y[i] = x[i] * $i }", &["**Map**"]),
        ("set k = 1\ny[0] = 2 * $k", &["**Symbol** `k: int64`", "Set by: the transition"]),
    ]);
}

#[test]
fn a_keyword_stands_above_its_element_and_a_map_has_costs() {
    assert_hovers(&[
        (
            "$map i in 0:N { y[i] = y[i] + 1 }",
            &["```sdfgt\nmap", "---", "**Map**", "Operations: `N`", "written: `4 * N`"],
        ),
        ("map i in 0:N @$Sequential { y[i] = 1 }", &["```sdfgt\n@Sequential", "**Map**"]),
        ("x $= 2 * x", &["**Tasklet**", "Operations: `N`", "Bytes read: `4 * N`"]),
        ("x = A $@ y", &["**Library node** `MatMul`", "Operations: `2 * N**2`"]),
        ("$map i in 0:4 { if x[i] > 0 { y[i] = 1 } }", &["Bytes written: at most 16, as a condition"]),
    ]);
}

#[test]
fn a_tasklet_in_json_has_them_too() {
    let state = State::of_map("i = 0:N", &["a: A[i]"], "\"quoted\"\nb = a * i", &["b: B[i]"]);
    let text = Graph::new("f").symbols("N").data("A: float32[N], B: float64[N]").then(state).text();
    let markdown = Snapshot::new(text.as_str().into()).hover(text.find("* i").unwrap() as u32).unwrap().markdown;
    assert!(markdown.starts_with("**Expression** `a * i`") && markdown.contains("`float32 * int64`"), "{markdown}");
}
