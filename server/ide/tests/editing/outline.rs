//! The outline of text and of JSON.

use sdfg_ide::{Entry, Snapshot};
use sdfg_tests::{Graph, State};

fn shown(entries: &[Entry], around: Option<&Entry>) -> String {
    let show = |entry: &Entry| {
        assert!(entry.range.start <= entry.head.start && entry.head.end <= entry.range.end, "{entry:?}");
        assert!(around.is_none_or(|it| it.range.start <= entry.range.start && entry.range.end <= it.range.end));
        let detail = if entry.detail.is_empty() { String::new() } else { format!(" <{}>", entry.detail) };
        let children = if entry.children.is_empty() {
            String::new()
        } else {
            format!(" {{{}}}", shown(&entry.children, Some(entry)))
        };
        format!("{}{detail}{children}", entry.label)
    };
    entries.iter().map(show).collect::<Vec<_>>().join("; ")
}

#[test]
fn text_has_its_declarations_and_blocks() {
    let text = "structure S { x: int8[2] }
    sdfg g(A: float64[N]) {
      symbol M, T: int64
      A[0] = +
      for t in 0:T {
        state step { map i in 0:N,
          j in 0:M @Sequential { let s = A[i] } }
      }
    }";
    let expected = "S {x <int8[2]>}; g {A <float64[N]>; M <int64>; T <int64>; \
        for t in 0:T {step <state> {map i in 0:N, j in 0:M @Sequential {s}}}}";
    assert_eq!(shown(&Snapshot::new(text.into()).outline(), None), expected);
}

#[test]
fn json_has_them_too() {
    let state = State::of_map("i = 0:N", &["a: A[i]"], "b = a", &["b: A[i]"]);
    let text = Graph::new("g").symbols("N").data("A: float64[N]").then(state).json().to_string();
    let outline = shown(&Snapshot::new(text.into()).outline(), None);
    for part in ["g {", "A <float64[N]>", "N <int", "<state> {", "<i in 0:N>}"] {
        assert!(outline.contains(part), "no {part} in {outline}");
    }
}
