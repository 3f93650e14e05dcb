//! What a release cannot hold is an error at its place.

use sdfg_formats::{fitting_generation, read, write};
use sdfg_ir::Generation::{self, One, Two};
use sdfg_tests::{Block, Graph, Region, State};
use serde_json::json;

use crate::program;

/// The message and the pointer of the only error. The other release must take the graph.
fn refusal(graph: &Graph, generation: Generation) -> [String; 2] {
    let reading = read(graph.text().into());
    let program = reading.program.unwrap();
    assert!(write(&program, if generation == One { Two } else { One }).is_ok());
    let errors = write(&program, generation).unwrap_err();
    let [error] = &errors[..] else { panic!("{errors:#?}") };
    assert_eq!(error.rule.code, "not-writable");
    [error.message.clone(), reading.source.pointer(&error.location).unwrap()]
}

#[test]
fn the_second_generation_has_no_fpga() {
    let graph = Graph::new("g").data("A: float32[4]").set("A", "storage", "FPGA_Global");
    let expected = ["DaCe 2.0.0b2 has no storage `FPGA_Global`", "/attributes/_arrays/A/attributes/storage"];
    assert_eq!(refusal(&graph, Two), expected);
    assert_eq!(fitting_generation(&program(&graph.json())), One);
    assert_eq!(fitting_generation(&program(&Graph::new("g").json())), Two);
}

#[test]
fn a_nested_graph_has_no_schedule_in_the_second_generation() {
    let mut state = State::new();
    let nested = state.nested(&Graph::new("inner"), "");
    state.set(nested, "schedule", "GPU_Default");
    let expected = ["DaCe 2.0.0b2 has no schedule `GPU_Default`", "/nodes/0/nodes/0/attributes/schedule"];
    assert_eq!(refusal(&Graph::new("g").version("1.0.2").then(state), Two), expected);
}

#[test]
fn the_first_generation_lacks_newer_types_and_nodes() {
    assert_eq!(refusal(&Graph::new("g").data("A: bfloat16[4]"), One)[0], "DaCe 1.0.2 has no dtype `bfloat16`");
    let mut state = State::new();
    state.library("standard.nodes.norm2.Norm2", json!({}));
    assert_eq!(
        refusal(&Graph::new("g").then(state), One),
        ["DaCe 1.0.2 has no library node `Norm2`", "/nodes/0/nodes/0"]
    );
}

#[test]
fn the_first_generation_cannot_index_some_names_in_control_flow() {
    let reading = |name: &str| {
        let body = Region::new().assign_then(&format!("k = {name}[0]"), State::new());
        Graph::new("g").data(&format!("{name}: int32[4]")).body(body)
    };
    let [message, pointer] = refusal(&reading("S"), One);
    assert_eq!(message, "DaCe 1.0.2 has no control flow that reads an array named `S`");
    assert_eq!(pointer, "/edges/0/attributes/data/attributes/assignments/k");
    assert!(write(&program(&reading("T").json()), One).is_ok());
}

#[test]
fn a_flat_loop_steps_only_by_assignments() {
    let graph = Graph::new("g").data("A: int32[1]").then(Block::repeat("", "A[0] < 4", "A[0] += 1", State::new()));
    let expected = "DaCe 1.0.2 starts and steps a loop only with assignments to symbols";
    assert_eq!(refusal(&graph, One)[0], expected);
}

#[test]
fn only_the_first_generation_has_negative_strides() {
    let graph = Graph::new("g").data("A: int32[4]").set("A", "strides", json!(["-1"]));
    assert_eq!(refusal(&graph, Two)[0], "DaCe 2.0.0b2 has no negative strides");
}

#[test]
fn no_release_copies_backward_or_between_parts_that_overlap() {
    let overlaps = Some("DaCe cannot copy between parts of an array that overlap");
    for (memlet, destination, expected) in [
        ("A[7:1:-1] -> [0:6]", "B", Some("DaCe cannot copy with a negative step")),
        ("A[0:N - 1] -> [1:N]", "A", overlaps),
        ("A[0:6:2] -> [2:8:2]", "A", overlaps),
        ("A[0:N - 1] -> [1:N]", "B", None),
        ("A[0:4] -> [4:8]", "A", None),
        ("A[0:6:2] -> [1:7:2]", "A", None),
    ] {
        let mut state = State::new();
        state.copy(memlet, destination);
        let program = program(&Graph::new("g").symbols("N").data("A: int32[N], B: int32[N]").then(state).json());
        for generation in [One, Two] {
            let errors = write(&program, generation).err().unwrap_or_default();
            assert_eq!(errors.first().map(|error| error.message.as_str()), expected, "{memlet}");
        }
    }
}

#[test]
fn only_the_first_generation_shifts_an_array_toward_its_start() {
    let mut state = State::new();
    state.copy("A[1:8] -> [0:7]", "A");
    let [message, _] = refusal(&Graph::new("g").data("A: int32[8]").then(state), Two);
    assert_eq!(message, "DaCe cannot copy between parts of an array that overlap");
}
