//! Reads whole files through the crate's public API.

mod bad_input;
mod elements;
mod generations;
mod places;

use sdfg_formats::{Reading, read};
use sdfg_ir::{Diagnostic, Location, Node, Program};
use sdfg_tests::{Block, Graph, Region, State};
use serde_json::{Value, json};

/// A graph with most kinds of element. Its blocks are a map, a loop, a conditional, a nested graph and a reduction.
fn sample() -> Graph {
    let inner = Graph::new("inner").data("x: float64").then(State::of_tasklet(&[], "o = 1", &["o: x[0]"]));
    let mut call = State::new();
    let nested = call.nested(&inner, "M = N - 1");
    call.connect(&[], &[], nested, &["x: B[1]"]);
    let mut sum = State::new();
    let reduce = json!({"wcr": "lambda a, b: a + b", "axes": [0], "identity": 0});
    let reduce = sum.library("standard.nodes.reduce.Reduce", reduce);
    sum.connect(&[], &["A"], reduce, &["B[0]"]);
    let body =
        Region::from(State::of_map("i = 0:N", &["a: A[i]"], "c = \"é😀\"\nb = a + wrong", &["b: B[0] wcr a + b"]))
            .assign_then("k = N // 2", Block::count("t", "0", "k", State::new()))
            .then(Block::Conditional(vec![("k > 3", Block::Return.into()), ("", State::new().into())]))
            .then(call)
            .then(sum);
    let constant = json!([{"type": "Scalar", "attributes": {"dtype": "int64", "shape": ["1"]}}, 4]);
    let graph = Graph::new("sample").symbols("N").data("A: float64[N], B: float64[N]");
    graph.set("A", "storage", "CPU_Heap").property("constants_prop", json!({"four": constant})).body(body)
}

fn read_json(json: &Value) -> Reading {
    read(json.to_string().into())
}

fn read_clean(json: &Value) -> Program {
    let reading = read_json(json);
    assert_eq!(reading.diagnostics, []);
    reading.program.unwrap()
}

fn state(program: &Program, block: usize) -> &sdfg_ir::State {
    program[program[program.root].body.blocks[block]].state().unwrap()
}

fn nodes(program: &Program, block: usize) -> Vec<&Node> {
    state(program, block).flow.node_weights().collect()
}

fn underlined<'a>(reading: &'a Reading, at: &Location) -> &'a str {
    let range = reading.source.range(at);
    &reading.source.text()[range.start as usize..range.end as usize]
}

fn only_diagnostic(reading: &Reading) -> &Diagnostic {
    assert_eq!(reading.diagnostics.len(), 1, "{:#?}", reading.diagnostics);
    &reading.diagnostics[0]
}

/// Sets the value at a pointer, whose parent must exist, or removes it.
fn edited(mut json: Value, pointer: &str, value: Option<Value>) -> Value {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    match (json.pointer_mut(parent).unwrap(), value) {
        (Value::Array(items), Some(value)) => items[key.parse::<usize>().unwrap()] = value,
        (Value::Array(items), None) => drop(items.remove(key.parse().unwrap())),
        (object, Some(value)) => object[key] = value,
        (object, None) => drop(object.as_object_mut().unwrap().shift_remove(key)),
    }
    json
}
