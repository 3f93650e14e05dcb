//! Writes graphs for each release through the crate's public API.

mod code;
mod control;
mod nesting;
mod refusals;
mod same;
mod unknown;

use sdfg_formats::{read, write};
use sdfg_ir::{Generation, Program};
use sdfg_tests::Graph;
use serde_json::Value;

fn program(json: &Value) -> Program {
    let reading = read(json.to_string().into());
    assert!(!reading.diagnostics.iter().any(|found| found.is_error()), "{:#?}", reading.diagnostics);
    reading.program.unwrap()
}

fn json_of(program: &Program, generation: Generation) -> Value {
    serde_json::from_str(&write(program, generation).unwrap().to_string()).unwrap()
}

fn written(graph: &Graph, generation: Generation) -> Value {
    json_of(&program(&graph.json()), generation)
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

/// The nodes of a state, or the blocks of a region, that have this type.
fn of_type<'a>(parent: &'a Value, name: &str) -> Vec<&'a Value> {
    items(&parent["nodes"]).iter().filter(|node| node["type"] == name).collect()
}

/// The attributes of an edge's memlet or transition.
fn payload(edge: &Value) -> &Value {
    &edge["attributes"]["data"]["attributes"]
}

/// Each as `source -> destination: label`.
fn transitions(region: &Value) -> Vec<String> {
    let line = |edge: &Value| {
        let [source, destination, label] =
            [&edge["src"], &edge["dst"], &edge["attributes"]["data"]["label"]].map(|it| it.as_str().unwrap());
        format!("{source} -> {destination}: {label}").trim_end_matches(": ").to_owned()
    };
    items(&region["edges"]).iter().map(line).collect()
}
