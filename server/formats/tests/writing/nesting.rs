//! 1.0.2 passes windows to a nested graph, and 2.0 whole arrays.

use sdfg_ir::Generation::{One, Two};
use sdfg_tests::{Graph, State};
use serde_json::{Value, json};

use crate::{items, json_of, of_type, payload, program, written};

fn call(version: &str, inner: Graph, mapping: &str, memlet: &str) -> Graph {
    let mut state = State::new();
    let nested = state.nested(&inner.then(State::of_tasklet(&[], "o = 1", &["o: x[2]"])), mapping);
    state.connect(&[], &[], nested, &[&format!("x: {memlet}")]);
    Graph::new("outer").version(version).symbols("N, h: float32").data("A: float64[8]").then(state)
}

fn inner(graph: &Value) -> &Value {
    &of_type(&graph["nodes"][0], "NestedSDFG")[0]["attributes"]["sdfg"]
}

/// The data, the first and the last index of each memlet in the first state.
fn moved(graph: &Value) -> Vec<[&Value; 3]> {
    let memlets = items(&graph["nodes"][0]["edges"]).iter().map(payload);
    memlets.map(|it| [&it["data"], &it["subset"]["ranges"][0]["start"], &it["subset"]["ranges"][0]["end"]]).collect()
}

#[test]
fn a_window_becomes_a_view_in_a_graph_between() {
    let json = written(&call("1.0.2", Graph::new("inner").data("x: float64[4]"), "", "A[3:7]"), Two);
    let arrays = &inner(&json)["attributes"]["_arrays"];
    assert_eq!(
        (&arrays["x"]["attributes"]["shape"], &arrays["x_window"]["type"]),
        (&json!(["8"]), &json!("ArrayView"))
    );
    assert_eq!(moved(inner(&json)), [["x", "3", "6"], ["x_window", "0", "3"]]);
    assert_eq!(inner(inner(&json))["attributes"]["name"], "inner");
}

#[test]
fn a_window_that_is_the_whole_array_needs_no_view() {
    let json = written(&call("1.0.2", Graph::new("inner").data("x: float64[8]"), "", "A"), Two);
    assert_eq!(inner(&json)["attributes"]["name"], "inner");
}

#[test]
fn absolute_indices_get_the_whole_array_and_their_subset_back() {
    let graph = call("2.0.0b2", Graph::new("inner").data("x: float64[8]"), "", "A[2:3]");
    let json = written(&graph, One);
    assert_eq!(moved(&json), [["A", "0", "7"]]);
    assert_eq!(moved(&json_of(&program(&json), Two)), [["A", "2", "2"]]);
}

#[test]
fn each_mapped_symbol_is_declared_for_the_second_generation() {
    let graph = call("1.0.2", Graph::new("inner").data("x: float64[8]"), "a = h, b = h / 2, c = N + 1", "A");
    let declared = json!({"a": "float32", "b": "float64", "c": "int64"});
    assert_eq!(inner(&written(&graph, Two))["attributes"]["symbols"], declared);
}

#[test]
fn a_graph_of_2019_is_read_from_its_string_and_sees_the_symbols_around_it() {
    let mut json = call("0.9.0", Graph::new("inner").data("x: float64[N]"), "", "A").json();
    let attributes = json["nodes"][0]["nodes"][0]["attributes"].as_object_mut().unwrap();
    attributes["sdfg"].as_object_mut().unwrap().insert("undefined_symbols".into(), json!([]));
    attributes["sdfg"]["attributes"].as_object_mut().unwrap().remove("symbols");
    attributes["sdfg"] = attributes["sdfg"].to_string().into();
    attributes.remove("symbol_mapping");
    let json = json_of(&program(&json), One);
    assert_eq!(of_type(&json["nodes"][0], "NestedSDFG")[0]["attributes"]["symbol_mapping"]["N"], "N");
    let inner: Value = serde_json::from_str(inner(&json).as_str().unwrap()).unwrap();
    assert_eq!(inner["attributes"]["symbols"]["N"], "int64");
    assert_eq!(moved(&inner), [["x", "2", "2"]]);
}
