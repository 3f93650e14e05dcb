//! What the reader reports, and where.

use crate::{reading, with_head};

#[test]
fn a_mistake_gives_one_message_at_its_place() {
    for (body, code, place) in [
        ("goto nowhere", "invalid-statement", "nowhere"),
        ("set k = 1, j = 2, k = 3", "invalid-statement", "k"),
        ("A = C", "invalid-statement", "C"),
        ("A[1:-1] = 0", "invalid-statement", "-1"),
        ("map i in 0:N { i = 1 }", "invalid-statement", "i"),
        ("map i in N { A[0] = 1 }", "invalid-statement", "N"),
        ("if N { let t = 7.0 }\nA[0] = t", "invalid-statement", "t"),
        ("A[0] = t\nlet t = 7.0", "invalid-statement", "t"),
        ("state { if N { return } }", "invalid-statement", "return"),
        ("view v: float64[N]\nstate { bind v <- C[:, 1]; A = v }", "invalid-statement", "C[:, 1]"),
        ("nested () -> (v: float64[L] = C[:, 1]) with (L = N) @window { v = 0 }", "invalid-statement", "v"),
        ("if 1 <= N < 3 {}", "syntax", "1 <= N < 3"),
        ("for i in 0:2 { for i in 0:3 { A[i] = 1 } }", "surprising-meaning", "i"),
        ("map N in 0:2 { C[N, 0] = 1 }", "surprising-meaning", "N"),
        ("const c: int32 = 3\nset c = 4", "surprising-meaning", "c"),
        ("set x = 0\nx = x + A[0]", "surprising-meaning", "x"),
        ("for x = 0; x < 1; x += 0.25 {}", "surprising-meaning", "x"),
        ("let mask = A > 0\nB = A[mask]", "surprising-meaning", "mask"),
        ("map i in 0:N, j in 0:at[i] { A[j] = 1 }", "invalid-statement", "at[i]"),
        ("A = C @B", "invalid-attribute", "@B"),
        ("call missing(A)", "invalid-statement", "missing"),
        ("bind A <- B", "invalid-statement", "A"),
        ("transient t: flaot64", "invalid-attribute", "flaot64"),
        ("transient t: float64 @GPU_Globel", "invalid-attribute", "@GPU_Globel"),
        ("transient t: float64[N] @strides(1, N)", "invalid-attribute", "@strides(1, N)"),
        ("transient t: float64[N] @alignmnet(64)", "unknown-property", "@alignmnet(64)"),
        ("dataflow { edge A'1 -> nobody }", "unclear-dataflow", "edge"),
    ] {
        let text = with_head(body);
        let read = reading(&text);
        let shown = |it: &sdfg_ir::Diagnostic| {
            let range = read.sites.range(&it.location);
            (it.rule.code, &text[range.start as usize..range.end as usize])
        };
        assert_eq!(read.diagnostics.iter().map(shown).collect::<Vec<_>>(), [(code, place)], "{body}");
    }
}

#[test]
fn a_later_format_is_refused() {
    let read = reading("format 2\nsdfg g() {}");
    assert!(read.program.is_none());
    assert_eq!(read.diagnostics[0].message, "this release reads format 1, but the file has format 2");
}

#[test]
fn a_graph_that_nothing_calls_is_reported() {
    let read = reading("sdfg f() {}\nsdfg g() {}");
    assert_eq!(read.diagnostics.iter().map(|it| it.rule.code).collect::<Vec<_>>(), ["unused-graph"]);
}

#[test]
fn a_broken_line_hides_only_what_it_may_have_caused() {
    let codes = |body| reading(&with_head(body)).diagnostics.iter().map(|it| it.rule.code).collect::<Vec<_>>();
    assert_eq!(codes("transient t: float64[N\nt = A"), ["syntax"]);
    assert_eq!(codes("dataflow {\nfirst: tasklet (a\nedge A'1 -> first.a: A[0]\n}"), ["syntax"]);
    assert_eq!(codes("transient t: float64[N\nA[0:N] = C"), ["syntax", "invalid-statement"]);
}

#[test]
fn arguments_that_may_overlap_a_written_one_are_reported() {
    let codes = |call| {
        let text = "sdfg f(x: float64[K], y: float64[K]) { y = x }\n".to_owned() + &with_head(call);
        reading(&text).diagnostics.iter().map(|it| it.rule.code).collect::<Vec<_>>()
    };
    assert_eq!(codes("call f(A[0:N - 1], A[1:N])"), ["surprising-meaning"]);
    assert_eq!(codes("call f(C[0, :], C[1, :])"), [""; 0]);
    assert_eq!(codes("call f({A[0:N - 1]}, A[1:N])"), [""; 0]);
}

#[test]
fn a_lambda_in_a_type_is_read() {
    for text in [
        "type T = float64[lambda x: x]\nsdfg g(A: T) {}",
        "structure S @alignment(lambda x: x) {}\nsdfg g(A: S) {}",
        "sdfg g(A: struct(\"s\", p = sized(pointer(int32), lambda x: x))) {}",
    ] {
        assert!(reading(text).program.is_some(), "{text}");
    }
}

#[test]
fn named_types_that_double_on_each_line_are_refused() {
    for line in ["structure NEW { a, b: OLD }\n", "type NEW = struct(\"s\", a = OLD, b = OLD)\n"] {
        let define =
            |level: usize| line.replace("NEW", &format!("S{}", level + 1)).replace("OLD", &format!("S{level}"));
        let codes = |levels: usize| {
            let definitions: String = (0..levels).map(define).collect();
            let read = reading(&format!("type S0 = int32\n{definitions}sdfg g(A: S{levels}) {{}}"));
            read.diagnostics.iter().map(|it| it.rule.code).collect::<Vec<_>>()
        };
        assert_eq!(codes(8), [""; 0], "{line}");
        assert_eq!(codes(80), ["limit-exceeded"], "{line}");
    }
}

#[test]
fn a_very_long_name_gets_no_suggestion() {
    let name = "a".repeat(100_000);
    assert_eq!(sdfg_text::nearest(&format!("{name}b"), [name.as_str()]), None);
    assert_eq!(sdfg_text::nearest("flaot64", [name.as_str(), "float64"]), Some("float64"));
}

#[test]
fn a_doubt_ends_with_its_line_whatever_ends_that() {
    for line_end in ["\n", "\r\n", "\r"] {
        let text = with_head("transient t: float64[N\nt = A\nA[0:N] = C").replace('\n', line_end);
        let codes: Vec<_> = reading(&text).diagnostics.iter().map(|it| it.rule.code).collect();
        assert_eq!(codes, ["syntax", "invalid-statement"], "{line_end:?}");
    }
}
