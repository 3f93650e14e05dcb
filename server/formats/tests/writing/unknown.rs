//! What the reader does not know is written again, and metadata on request.

use sdfg_formats::read_with_metadata;
use sdfg_ir::Generation::{self, One, Two};
use sdfg_tests::{Graph, State};
use serde_json::{Value, json};

use crate::{json_of, program};

fn sample(version: &str) -> Value {
    let mut state = State::of_map("i = 0:4", &["a: A[i]"], "b = a", &["b: A[i]"]);
    let (node, data) = (state.node("Oracle", "ask", json!({"question": [1, {"deep": null}]})), state.read("A"));
    state.edge(data, "", node, "in", "A");
    let graph = Graph::new("g").version(version).data("A: float64[4]").set("A", "storage", "Drum");
    graph.then(state).then(State::new()).json()
}

#[test]
fn an_unknown_property_stays_on_any_element() {
    let elements = [
        "",
        "/attributes/_arrays/A",
        "/nodes/0",
        "/nodes/0/nodes/0",
        "/nodes/0/nodes/1",
        "/nodes/0/nodes/2",
        "/nodes/0/nodes/3",
        "/nodes/0/edges/0/attributes/data",
        "/edges/0/attributes/data",
    ];
    for (version, generation) in [("1.0.2", One), ("1.0.2", Two), ("2.0.0b2", One), ("2.0.0b2", Two)] {
        let mut json = sample(version);
        for pointer in elements {
            let element = json.pointer_mut(pointer).unwrap();
            element["attributes"]["colour"] = json!({"of": pointer});
            element["beside"] = json!([pointer]);
        }
        let json = json_of(&program(&json), generation);
        for pointer in elements {
            let element = json.pointer(pointer).unwrap();
            assert_eq!([&element["attributes"]["colour"]["of"], &element["beside"][0]], [pointer; 2]);
        }
    }
}

#[test]
fn an_unknown_node_and_storage_stay() {
    for generation in [One, Two] {
        let json = json_of(&program(&sample("1.0.2")), generation);
        let (node, edge) = (&json["nodes"][0]["nodes"][5], &json["nodes"][0]["edges"][4]);
        assert_eq!([&node["type"], &node["label"], &edge["dst"], &edge["dst_connector"]], ["Oracle", "ask", "5", "in"]);
        assert_eq!(node["attributes"]["question"], json!([1, {"deep": null}]));
        assert_eq!(json["attributes"]["_arrays"]["A"]["attributes"]["storage"], "Drum");
    }
}

fn debug_info(version: &str, info: Value, generation: Generation) -> Value {
    let mut json = Graph::new("g").version(version).property("debuginfo", info).json();
    json["source_files"] = json!(["a.py", "b.py"]);
    assert_eq!(json_of(&program(&json), generation)["attributes"].get("debuginfo"), None);
    let program = read_with_metadata(json.to_string().into()).program.unwrap();
    json_of(&program, generation)["attributes"]["debuginfo"].take()
}

#[test]
fn debug_info_is_kept_on_request_in_a_form_that_the_release_loads() {
    let whole = json!({
        "type": "DebugInfo", "start_line": 7, "end_line": 7, "start_column": 0, "end_column": 0, "filename": "b.py",
    });
    let short = json!({"type": "DebugInfo", "start_line": 7, "file_index": 1});
    assert_eq!(debug_info("2.0.0b2", short.clone(), Two), short);
    assert_eq!(debug_info("2.0.0b2", short.clone(), One), whole);
    assert_eq!(debug_info("1.0.0", short, One), whole);
    let old = json!({"filename": "b.py", "start_line": 7, "end_line": 7, "start_col": 0, "end_col": 0});
    assert_eq!(debug_info("0.9.0", old, Two), whole);
}
