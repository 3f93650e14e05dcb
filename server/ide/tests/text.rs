//! What hovers say in the text syntax.

use sdfg_ide::Snapshot;

const GRAPH: &str = "\
structure Sparse {
  row: int32[M + 1]
}

sdfg kinds(S: Sparse, row: int32[M + 1], A: float64[M, N], y: float64[M], x: float64[N]) {
  const depth: int64 = 2
  stream queue: float64 @depth(4)

  map i in 0:M { y[i] = S.row[i] * depth }
  map i in 0:M {
    let s: float64 = 0
    map j in row[i]:row[i + 1] { s += A[i, j] }
    y[i] = s
  }
  map i in 0:M {
    let s: int32 = 1
    if y[i] > s { A[i, 0] = s }
  }
  for i in 0:N {
    state step { y = A @ x }
    x[i] = 0
  }
  set k = 1
  copy A[0:M, k] -> y
}
";

/// Each has a line of the graph with `$` at the cursor, and lines that its hover must have.
#[track_caller]
fn assert_hovers(cases: &[(&str, &[&str])]) {
    let snapshot = Snapshot::new(GRAPH.into());
    assert!(!snapshot.diagnostics().iter().any(|found| found.is_error()), "{:#?}", snapshot.diagnostics());
    let failures = cases.iter().filter_map(|(place, lines)| {
        let offset = GRAPH.find(&place.replace('$', "")).unwrap() + place.find('$').unwrap();
        let markdown = snapshot.hover(offset as u32).map(|hover| hover.markdown).unwrap_or_default();
        let is_right = lines.iter().all(|line| markdown.lines().any(|found| found == *line));
        (!is_right).then(|| format!("{place}\n{markdown}"))
    });
    let failures: Vec<_> = failures.collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_statement_shows_what_is_written_rather_than_what_is_inferred() {
    assert_hovers(&[
        ("$sdfg kinds", &["**Graph** `kinds`"]),
        ("$map j", &["**Map**", "- Where: `__range0 = row[i]`, `__range1 = row[i + 1]`"]),
        ("$let s: float64", &["**Tasklet**"]),
        ("s += A$[i, j]", &["**Memlet** `A[i, j]`", "- Moves: 1 element, 8 bytes"]),
        ("y$[i] = S", &["**Memlet** `y[i]`"]),
        ("$if y", &["**Branch**"]),
        ("$for i", &["**Loop**", "- While: `i < N`"]),
        ("$state step", &["**State** `step`", "- Writes: `y`"]),
        ("A $@ x", &["**Library node** `MatMul`"]),
        ("$set k", &["- Assigns: `k = 1`"]),
        ("$copy A", &["**Memlet** `A[0:M, k]`"]),
    ]);
}

#[test]
fn a_name_shows_what_it_stands_for_in_its_block() {
    assert_hovers(&[
        ("$y: float64[M]", &["**Array** `y: float64[M]`", "- Provided by: the caller"]),
        ("s += $A[i, j]", &["**Array** `A: float64[M, N]`", "- At this node: read"]),
        ("x: float64[$N", &["**Symbol** `N: int64`", "- In the shape of: `A`, `x`"]),
        ("= S.$row[i]", &["**Array** `S.row: int32[M + 1]`"]),
        ("* $depth", &["**Constant** `depth: int64`"]),
        ("@$depth(4)", &["- Buffer size: `4`"]),
        ("y[i] = $s", &["**Scalar** `s: float64`"]),
        ("let $s: int32", &["**Scalar** `s: int32`"]),
        ("y[i] > $s", &["**Scalar** `s: int32`"]),
        ("A[$i, j]", &["**Map**", "- Ranges: `i in 0:M`"]),
        ("x[$i] = 0", &["**Loop**"]),
    ]);
}

#[test]
fn every_byte_of_a_graph_has_a_hover() {
    let text = GRAPH.replace("step", "`é😀`");
    let snapshot = Snapshot::new(text.as_str().into());
    let mut offsets = text.find("sdfg").unwrap()..text.len() - 1;
    assert_eq!(offsets.find(|&offset| snapshot.hover(offset as u32).is_none()), None);
}
