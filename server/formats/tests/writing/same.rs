//! A graph that is written for its own release.

use std::collections::HashSet;

use sdfg_formats::read;
use sdfg_ir::Generation::{One, Two};
use sdfg_tests::{Block, Graph, Region, State};
use serde_json::{Value, json};

use crate::{items, json_of, of_type, payload, program, written};

/// Its blocks are a map, a loop, a conditional, a nested graph and a reduction.
fn sample(version: &str) -> Graph {
    let inner = Graph::new("inner").symbols("M").data("x: float64[M]");
    let mut call = State::new();
    let nested = call.nested(&inner.then(State::of_tasklet(&[], "o = 1", &["o: x[0]"])), "M = N");
    call.connect(&[], &[], nested, &["x: B"]);
    let mut sum = State::new();
    let reduce = json!({"wcr": "lambda a, b: a + b", "axes": [0], "identity": 0});
    let reduce = sum.library("standard.nodes.reduce.Reduce", reduce);
    sum.connect(&[], &["A"], reduce, &["B[0]"]);
    let body = Region::from(State::of_map("i = 0:N", &["a: A[i]"], "b = a  # é😀", &["b: B[0] wcr a + b"]))
        .assign_then("k = N // 2", Block::count("t", "0", "k", State::new()))
        .then(Block::Conditional(vec![("k > 3", Block::Return.into()), ("", State::new().into())]))
        .then(call)
        .then(sum);
    let constant = json!([{"type": "Scalar", "attributes": {"dtype": "int64", "shape": ["1"]}}, 4]);
    let graph = Graph::new("sample").version(version).symbols("N").data("A: float64[N], B: float64[N]");
    graph.set("A", "storage", "CPU_Heap").property("constants_prop", json!({"four": constant})).body(body)
}

#[test]
fn every_part_is_written_and_reads_back() {
    for (version, generation) in [("1.0.2", One), ("2.0.0b2", Two)] {
        let json = written(&sample(version), generation);
        let types: Vec<_> = items(&json["nodes"]).iter().map(|block| &block["type"]).collect();
        assert_eq!(types, ["SDFGState", "LoopRegion", "ConditionalBlock", "SDFGState", "SDFGState"]);
        assert_eq!(json["dace_version"], version);
        assert_eq!(json["attributes"]["_arrays"]["A"]["attributes"]["storage"], "CPU_Heap");
        assert_eq!(json["attributes"]["constants_prop"]["four"][1], 4);
        let tasklet = of_type(&json["nodes"][0], "Tasklet")[0];
        assert_eq!(tasklet["attributes"]["code"]["string_data"], "b = a  # é😀");
        assert_eq!(json_of(&program(&json), generation), json);
    }
}

#[test]
fn symbols_are_in_the_syntax_of_the_release() {
    let shape = |generation| written(&sample("1.0.2"), generation)["attributes"]["_arrays"]["A"]["attributes"].take();
    assert_eq!(shape(One)["shape"], json!(["N"]));
    assert_eq!(shape(Two)["shape"], json!(["symbol($N, dtype=dace.int64)"]));
}

#[test]
fn a_graph_comes_back_from_the_other_generation() {
    let there = written(&sample("1.0.2"), Two);
    assert_eq!(program(&there).generation, One);
    let back = json_of(&program(&there), One);
    assert_eq!(
        [&there, &back].map(|json| &payload(&json["edges"][0])["assignments"]["k"]),
        ["int_floor(N, 2)", "N // 2"]
    );
    assert_eq!(json_of(&program(&back), Two), there);
}

#[test]
fn equal_elements_get_different_guids() {
    fn collect<'a>(json: &'a Value, guids: &mut Vec<&'a Value>) {
        guids.extend(json.get("guid"));
        let members = json.as_object().into_iter().flat_map(|object| object.values());
        members.chain(json.as_array().into_iter().flatten()).for_each(|child| collect(child, guids));
    }
    let step = || State::of_tasklet(&["a: A[0]"], "b = a", &["b: A[0]"]);
    let (json, mut guids) = (written(&Graph::new("g").data("A: int32[1]").then(step()).then(step()), Two), Vec::new());
    collect(&json, &mut guids);
    assert_eq!((guids.len(), guids.iter().collect::<HashSet<_>>().len()), (14, 14));
}

#[test]
fn a_missing_volume_is_summed_over_the_map() {
    let state = State::of_map("i = 0:5, j = 0:3", &["a: A[i, 0:2]"], "b = a[0]", &["b: A[i, j]"]);
    let mut json = Graph::new("g").data("A: int32[5, 3]").then(state).json();
    for edge in json["nodes"][0]["edges"].as_array_mut().unwrap() {
        edge["attributes"]["data"]["attributes"].as_object_mut().unwrap().remove("volume");
    }
    let json = json_of(&program(&json), One);
    let volumes: Vec<_> = items(&json["nodes"][0]["edges"]).iter().map(|edge| &payload(edge)["volume"]).collect();
    assert_eq!(volumes, ["30", "2", "1", "15"]);
}

#[test]
fn only_a_file_with_its_stamp_is_of_a_release() {
    for (version, expected) in [("1.0.2", [true, false]), ("2.0.0b2", [false, true]), ("2.0.0a3", [false; 2])] {
        let source = read(Graph::new("g").version(version).text().into()).source;
        assert_eq!([One, Two].map(|generation| source.is_of_release(generation)), expected);
    }
}
