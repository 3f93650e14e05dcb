//! What a rename changes, and what it refuses.

use sdfg_ide::{Edit, NameKind, Snapshot};

use crate::Case;

#[track_caller]
fn renames(written: &str) {
    let case = Case::valid(written);
    case.assert_marks(case.snapshot.rename(case.cursor, "fresh").unwrap().iter().map(|edit| edit.range).collect());
}

#[track_caller]
fn refuses(written: &str, name: &str, reason: &str) {
    let case = Case::new(written);
    let refusal = case.snapshot.rename(case.cursor, name).map(|edits| Edit::apply(case.text(), &edits)).unwrap_err();
    assert!(refusal.contains(reason), "{refusal}");
}

#[test]
fn nested_graphs_follow_where_the_name_is_the_same() {
    renames(
        "sdfg f(A: float64[K]) { A = 0 }
        sdfg g(«|A»: float64[N]) {
          nested () -> («A»: float64[N] = «A») { «A»[0] = 1 }
          nested () -> (inner = «A») { inner[0] = 1 }
          nested { «A»[0] = 1 }
          call f(«A»)
        }",
    );
    renames("sdfg f(«|x»: float64[K]) { «x» = 0 }\nsdfg g(x: float64[N]) { call f(«x» = x) }");
}

#[test]
fn a_called_graph_follows_a_symbol_that_it_takes_by_name() {
    renames(
        "sdfg f(x: float64[N]) { x[0] = «T» }
        sdfg g(A: float64[N]) { symbol «|T»: int64\ncall f(A) }",
    );
    renames("sdfg f(x: float64[N]) { x[0] = N }\nsdfg g(A: float64[«|N»]) { call f(A) }");
}

#[test]
fn attributes_follow() {
    renames(
        "sdfg g(A: float64[«|N», 2] @strides(1, «N»)) {
          stream s: float64 @CPU_Heap(depth = «N»)
          map i in 0:«N» @label(N) { s.push(A[i, 0]) }
        }",
    );
}

#[test]
fn what_frontends_write_follows() {
    renames("sdfg g(A: float64[N], «|sum»: float64[1]) { library Reduce(A) -> («sum») @wcr(sum) }");
    renames("sdfg g(A: float64[1]) { const «c»: float64 = 1.0; transient «c»: float64; A[0] = «|c» }");
    renames(
        "sdfg g(A: float64[3], B: float64[3]) { state {
          m: map i in 0:1 { transient «|t»: float64[3]; copy «t»'1 -> B }
          edge A'1 -> m.IN_1: «t»
          edge m.OUT_1 -> «t»'1: «t»
        } }",
    );
    refuses("sdfg g() { pipeline |i in 0:4, j in 0:4 { tasklet cpp \"f(__ij_init);\" } }", "k", "C++");
}

#[test]
fn a_name_that_needs_quotes_gets_them() {
    let case = Case::valid("sdfg g(|A: float64[1]) { A[0] = 1 }");
    for name in ["in", "`in`"] {
        let renamed = Edit::apply(case.text(), &case.snapshot.rename(case.cursor, name).unwrap());
        assert_eq!(renamed, "sdfg g(`in`: float64[1]) { `in`[0] = 1 }");
    }
}

#[test]
fn a_name_that_cpp_uses_is_refused() {
    let tasklet = "tasklet cpp (a = A[0]) -> (b = A[1]) \"b = a * N + M;\"";
    refuses(&format!("sdfg g(A: float64[|N]) {{ {tasklet} }}"), "K", "C++");
    refuses(&format!("sdfg g(A: float64[N]) {{ {} }}", tasklet.replace("(a", "(|a")), "x", "C++");
    refuses(&format!("sdfg g(A: float64[|K]) {{ {tasklet} }}"), "M", "means something else");
    refuses("sdfg g(|A: float64[N]) { code @init \"setup(A);\"\nA[0] = 1 }", "B", "C++");
    refuses("structure S { |x: float64[1] }\nsdfg g(s: S) { tasklet cpp (p = s) \"use(p->x);\" }", "y", "C++");
    renames(&format!("sdfg g(«|A»: float64[N]) {{ {} }}", tasklet.replace("A[", "«A»[")));
}

#[test]
fn a_name_that_would_change_the_meaning_is_refused() {
    let nest = "sdfg g(A: float64[N, N], B: float64) { map i in 0:N { map |j in 0:N { A[i, j] = B } } }";
    refuses(nest, "i", "cannot become `i`");
    refuses(nest, "B", "cannot become `B`");
    refuses(nest, " ", "empty");
    refuses(nest, "A.b", "names a member");
    refuses(
        "sdfg g(A: float64[2]) { for i = 0.5; i < 3; i += 1 { A[0] = i }\nfor |j in 0:2 { A[1] = j / 2 } }",
        "i",
        "something else",
    );
    refuses("sdfg g(A: float64[N]) { tasklet () -> (b = A[0]) \"|t = 1.5; b = t\" }", "N", "something else");
    refuses("sdfg g(|A: float64) {}", "my array", "not a valid name");
    refuses("sdfg g(|x: float64, y: float64[1]) { y[0] = x * pi }", "pi", "means something else");
    refuses("sdfg g(|A: float64[1]) {\n  A[0] = \n}", "B", "syntax error on line 2");
    refuses("sdfg g(A: float64[1]) { A[0] = |sqrt(2.0) }", "root", "no name");
}

/// Every graph in the language reference and in the examples.
fn documented_graphs() -> Vec<String> {
    let reference = include_str!("../../../../docs/language.md").split("```sdfg\n").skip(1);
    let examples = [
        include_str!("../../../../examples/devices/fpga_pipeline.sdfgt"),
        include_str!("../../../../examples/spmv.sdfgt"),
    ];
    reference.filter_map(|rest| rest.split("```").next()).chain(examples).map(String::from).collect()
}

#[test]
fn renaming_any_name_and_back_gives_the_same_text_and_findings() {
    let (mut renamed, codes) =
        (0, |snapshot: &Snapshot| snapshot.diagnostics().iter().map(|it| it.rule.code).collect::<Vec<_>>());
    for text in documented_graphs() {
        let snapshot = Snapshot::new(text.as_str().into());
        let names = snapshot.source().names().unwrap();
        for entity in 0..names.entities.len() {
            let (Some(at), own) = (names.mentions_of(&[entity]).next(), &names.entities[entity]) else { continue };
            let edits = match snapshot.rename(at.range.start, "fresh") {
                Err(refusal) if own.kind == NameKind::Connector && refusal.contains("C++") => continue,
                edits => edits.unwrap_or_else(|refusal| panic!("{refusal}\n{text}")),
            };
            let after = Snapshot::new(Edit::apply(&text, &edits).into());
            assert_eq!(codes(&after), codes(&snapshot), "{}", after.source().text());
            let back = after.rename(edits[0].range.start, &own.name).unwrap();
            assert_eq!(Edit::apply(after.source().text(), &back), text);
            renamed += 1;
        }
    }
    assert!(renamed > 100, "{renamed}");
}
