//! The pipeline from text to diagnostics and code.

use sdfg_analysis::Signature;
use sdfg_codegen::Options;
use sdfg_ide::Snapshot;
use sdfg_tests::{Block, Graph, State};

fn steps() -> Graph {
    let fill = State::of_map("i = 0:N", &[], "a = t", &["a: A[i]"]);
    Graph::new("steps").symbols("N, T: uint8, t").data("A: int64[N]").then(Block::count("t", "0", "T", fill))
}

#[test]
fn a_symbol_that_is_set_is_no_argument() {
    let snapshot = Snapshot::with_constants(steps().text().into(), Default::default(), &[("N".into(), 64)]).unwrap();
    assert_eq!(snapshot.diagnostics(), []);
    let (program, facts) = snapshot.graph().unwrap();
    let names: Vec<_> = Signature::of(program, facts).arguments.into_iter().map(|argument| argument.name).collect();
    assert_eq!(names, ["A", "T"]);
}

#[test]
fn only_a_free_symbol_can_be_set_and_only_within_its_type() {
    for (name, value, expected) in [
        ("M", 1, "cannot set `M`: the graph has no such symbol, only `N`, `T`, `t`"),
        ("t", 1, "cannot set `t`: the graph assigns it"),
        ("T", 256, "cannot set `T`: its type, `uint8`, cannot hold 256"),
    ] {
        let error = Snapshot::with_constants(steps().text().into(), Default::default(), &[(name.into(), value)]).err();
        assert_eq!(error.map(|error| error.to_string()).as_deref(), Some(expected));
    }
}

#[test]
fn diagnostics_are_sorted_by_place_and_stop_generation() {
    let graph = steps().then(State::of_tasklet(&["x: X[0]"], "y = x", &["y: Y[0]"])).data("last: no_such_type");
    let snapshot = Snapshot::new(graph.text().into());
    let places: Vec<_> = snapshot.diagnostics().iter().map(|found| snapshot.source().range(&found.location)).collect();
    assert!(places.len() >= 3 && places.is_sorted(), "{:#?}", snapshot.diagnostics());
    let errors: Vec<_> = snapshot.diagnostics().iter().filter(|found| found.is_error()).cloned().collect();
    assert_eq!(snapshot.generate(&Options::default()).unwrap_err(), errors);
}

#[test]
fn a_graph_that_is_called_twice_has_its_mistake_once() {
    let text = "sdfg fill(A: float64[K]) { for i in 0:K { A[i + 1] = 1 } }
        sdfg twice(A: float64[N], B: float64[8]) { call fill(A); call fill(B) }";
    let snapshot = Snapshot::new(text.into());
    assert_eq!(Vec::from_iter(snapshot.diagnostics().iter().map(|it| it.rule.code)), ["out-of-bounds"]);
}
