//! Definitions, references and selections.

use sdfg_ide::{Access, Snapshot, glossary};
use sdfg_tests::{Graph, State};

use crate::Case;

#[track_caller]
fn references(written: &str) {
    let case = Case::valid(written);
    case.assert_marks(case.snapshot.references(case.cursor).iter().map(|mention| mention.range).collect());
}

#[track_caller]
fn definitions(written: &str) {
    let case = Case::valid(written);
    let found = case.snapshot.definitions(case.cursor);
    case.assert_marks(found);
}

#[test]
fn an_array_is_followed_through_nested_graphs_calls_and_views() {
    references(
        "sdfg scale(«v»: float64[K], w: float64[K]) { «v» = «v» * w }
        sdfg g(«A»: float64[M, N], B: float64[N]) {
          view «first»: float64[N]
          map i in 0:M { call scale(«v» = «|A»[i, :], w = B) }
          map i in 0:M {
            nested () -> («row»: float64[L] = «A»[i, :]) with (L = N) @window { for j in 0:L { «row»[j] = B[j] } }
          }
          state { bind «first» <- «A»[0, :]; B[0] = «first»[1] }
        }",
    );
}

#[test]
fn arrays_that_meet_in_a_parameter_stay_apart() {
    references(
        "sdfg clear(«v»: float64[K]) { «v» = 0 }
        sdfg g(«|A»: float64[N], B: float64[N]) { call clear(«A»); call clear(B) }",
    );
}

#[test]
fn a_definition_leads_out_to_the_array_itself() {
    let written = "sdfg g(«A»: float64[M, N]) {
      map i in 0:M {
        nested () -> («row»: float64[N] = A[i, :]) @window {
          view «half»: float64[2]
          state { |half[0] = 1; bind half -> row[0:2] }
        }
      }
    }";
    definitions(written);
    let case = Case::new(written);
    let order: Vec<_> = case.snapshot.definitions(case.cursor).into_iter().map(|range| case.at(range)).collect();
    assert_eq!(order, ["half", "row", "A"]);
    definitions("sdfg g(A: float64[«N»]) { map i in 0:|N { A[i] = 0 } }");
    definitions("sdfg f(y: float64[«|K»]) { y = 0 }\nsdfg g(A: float64[M, «N»]) { call f(A[0, :]) }");
    definitions("sdfg «f»(x: float64[1]) { x[0] = 1 }\nsdfg g(A: float64[1]) { call |f(A) }");
    definitions("sdfg g(A: float64[4]) { set k = 1; «again»: A[k] = 0\ngoto |again if k < 3 set k = k + 1 }");
}

#[test]
fn members_belong_to_their_structure() {
    references(
        "structure Matrix { «values»: float64[Z] }
        structure Other { values: float64[Z] }
        sdfg g(A: Matrix, B: Matrix, C: Other, values: float64[Z]) {
          view «v»: float64[Z]
          values[0] = A.«|values»[0] + B.«values»[1] + C.values[0]
          state { bind «v» <- A.«values»; values[1] = «v»[0] }
        }",
    );
    references("structure S { x: float64[«Z»] }\nsdfg g(s: S, y: float64[«|Z»]) { map i in 0:«Z» { y[i] = s.x[i] } }");
}

#[test]
fn names_have_their_blocks() {
    references(
        "sdfg g(A: float64[N]) {
          map «i» in 0:N { let t = A[«|i»]; if t > 0 { A[«i»] = t } }
          map i in 0:N { A[i] = 1 }
        }",
    );
    references(
        "sdfg g(A: float64[N]) {
          map i in 0:N { let «t» = A[i]; A[i] = «|t» }
          map i in 0:N { let t = A[i]; A[i] = t }
        }",
    );
    references("sdfg g(A: float64[N]) { for «i» in 0:N { A[«|i»] = 0 }\nfor i in 0:N { A[i] = 1 } }");
    references("sdfg g(A: float64[9]) { for «i» in 0:4 { A[«|i»] = 0 }\nA[«i»] = 1 }");
    references("sdfg g(A: float64[N]) { map i in 0:N { A[0] = A[i] @wcr(lambda «A», b: «|A» + b) } }");
}

#[test]
fn a_nested_graph_that_sets_a_symbol_has_its_own() {
    references("sdfg g(A: float64[9]) { set «k» = 1; nested { set k = 2; A[k] = 0 }\nnested { A[«|k»] = 1 } }");
}

#[test]
fn code_sees_connectors_and_symbols() {
    references("sdfg g(A: float64[N]) { map i in 0:N { tasklet («a» = A[i]) -> (b = A[i]) \"b = «|a» * «a» + i\" } }");
    references(
        "sdfg g(a: float64[«N»]) {
          tasklet () -> (b = a[0]) \"\"\"
            t = «N»
            b = t + «|N»
            \"\"\"
          tasklet cpp () -> (b = a[0]) \"b = \\n«N»;\"
        }",
    );
}

#[test]
fn edges_reach_into_maps() {
    let wired = |text: &str| {
        format!(
            "sdfg g(A: float64[N], B: float64[N]) {{
              transient t: float64
              dataflow {{
                {text}
                access A'in
                edge A'in -> m.IN_A: A
              }}
            }}"
        )
    };
    references(&wired(
        "m: map «i» in 0:N { one: tasklet (a) -> (c = B[«|i»]) \"c = a\" }\nedge m.OUT_A -> one.a: A[«i»]",
    ));
    references(&wired(
        "m: map i in 0:N { one: tasklet («a») -> (c = B[i]) \"c = «a»\" }\nedge m.OUT_A -> one.«|a»: A[i]",
    ));
}

#[test]
fn reads_are_apart_from_writes() {
    let case = Case::valid(
        "sdfg set_to(to: float64[K], from: float64[K]) { to = from }
        sdfg g(|A: float64[N], B: float64[N]) {
          A[0] += A[1]
          copy A -> B
          copy B -> A
          call set_to(A, B)
          tasklet (a = A[0]) -> (b = A[1]) \"b = a\"
        }",
    );
    let found = case.snapshot.references(case.cursor);
    let of_array = found.iter().filter(|mention| case.at(mention.range) == "A");
    use Access::*;
    assert_eq!(
        of_array.map(|it| it.access).collect::<Vec<_>>(),
        [Neither, Write, Read, Read, Write, Write, Read, Write]
    );
}

#[test]
fn a_broken_line_keeps_its_mentions() {
    let case = Case::new("sdfg g(«A»: float64[N]) {\n  «|A»[0] = 1\n  «A»[1] = «A»[2] +\n}");
    case.assert_marks(case.snapshot.references(case.cursor).iter().map(|mention| mention.range).collect());
}

#[test]
fn json_has_definitions() {
    let state = State::of_map("i = 0:N", &["a: A[i]"], "b = a * N", &["b: B[i]"]);
    let text = Graph::new("g").symbols("N").data("A: float64[N], B: float64[N]").then(state).json().to_string();
    let snapshot = Snapshot::new(text.as_str().into());
    let definition = |before: &str| {
        let offset = text.find(before).unwrap_or_else(|| panic!("no {before} in {text}")) + before.len();
        let [range] = snapshot.definitions(offset as u32)[..] else { panic!("not one definition after {before}") };
        (&text[range.start as usize..range.end as usize], text[range.end as usize..].chars().next().unwrap())
    };
    assert_eq!(definition("\"data\":\""), ("\"A\"", ':'));
    assert_eq!(definition("b = a * "), ("\"N\"", ':'));
    let index = text.find("\"start\":\"i\"").or(text.find("\"start\":\"$i\"")).unwrap() + "\"start\":\"".len();
    let counter = snapshot.definitions(index as u32 + 1)[0];
    assert_eq!(&text[counter.start as usize..counter.end as usize], "[\"i\"]");
}

#[test]
fn a_selection_grows_with_the_syntax() {
    let case = Case::valid("sdfg g(A: float64[N]) { map i in 1:N { A[i] = 2 * A[|i - 1] } }");
    let grown: Vec<_> = case.snapshot.selections(case.cursor).into_iter().map(|range| case.at(range)).collect();
    assert_eq!(grown[..5], ["i", "i - 1", "A[i - 1]", "2 * A[i - 1]", "A[i] = 2 * A[i - 1]"]);
    assert_eq!(grown.last(), Some(&case.text()));
}

#[test]
fn a_name_outside_the_graph_shows_its_line() {
    for written in ["type |Row = float32[K]\nsdfg g(a: Row) {}", "sdfg f(y: float32[K]) { |y = 0 }\nsdfg g() {}"] {
        let case = Case::valid(written);
        assert!(case.snapshot.hover(case.cursor).unwrap().markdown.contains("float32[K]"), "{written}");
    }
}

#[test]
fn keywords_are_explained_and_names_like_them_are_not() {
    let meaning = |written| {
        let case = Case::new(written);
        glossary::hover_at(case.snapshot.source(), case.cursor)
    };
    assert!(meaning("sdfg g() { |map i in 0:4 {} }").unwrap().contains("any order"));
    assert!(meaning("sdfg g(x: float32 @|GPU_Shared) {}").unwrap().contains("one block"));
    assert!(meaning("sdfg g(x: |uint8[4]) {}").unwrap().contains("from 0 to 255"));
    assert!(meaning("sdfg g() { transient x: int8 @lifetime(|Persistent) }").unwrap().contains("between calls"));
    assert_eq!(meaning("sdfg g(map: int8[1]) { |map[0] = 1 }"), None);
    assert_eq!(meaning("sdfg g() {} # a |map"), None);
}
