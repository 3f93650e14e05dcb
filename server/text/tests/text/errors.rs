use crate::{reading, with_head};

#[test]
fn a_mistake_gives_one_message_at_its_place() {
    for (body, code, place) in [
        ("goto nowhere", "invalid-statement", "nowhere"),
        ("A = C", "invalid-statement", "C"),
        ("A[1:-1] = 0", "invalid-statement", "-1"),
        ("map i in 0:N { i = 1 }", "invalid-statement", "i"),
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
