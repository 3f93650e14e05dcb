//! Gives a graph odd wiring, odd names and errors. It works on the JSON, so that each result is one that a file can hold.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::json::for_each_object;

const NAMES: [&str; 22] = [
    "",
    "x",
    "N",
    "i",
    "k",
    "sdfg",
    "in",
    "exit",
    "None",
    "float64",
    "sqrt",
    "a b",
    "a.b",
    "a'b",
    "`",
    "\"\\",
    "1",
    "two\nlines",
    "#{",
    "é𝛼",
    "__tmp0",
    "__return",
];
const CONNECTORS: [&str; 7] = ["IN_1", "OUT_1", "IN_x", "IN_", "views", "set", "__out"];
const SYMBOLIC: [&str; 14] =
    ["0", "1", "-1", "N", "N - 1", "2 * N", "undeclared", "x", "at[k]", "N / 2", "Min(N, 4)", "N % 3", "?", "1 +"];
const CODE: [&str; 11] = [
    "",
    "1",
    "b = (",
    "pass",
    "not (N > 3)",
    "k = 0",
    "__out = x[0] + N",
    "a = b = -(2 ** -1) ** 2",
    "def f():\n    return '\"\"\"'",
    "  # indented\r\n\tb = \"\\\\\"  \n",
    "k, b = 1 < N < 3, 1e999",
];

/// Several at once, as some go wrong only together.
pub fn add(mut json: Value, rng: &mut Rng) -> Value {
    for _ in 0..rng.usize(1..6) {
        match rng.u8(..10) {
            0..=2 => rewire(&mut json, rng),
            3 => rename(&mut json, rng),
            4 => redeclare(&mut json, rng),
            _ => set_property(&mut json, rng),
        }
    }
    json
}

fn pick<T: Clone>(choices: &[T], rng: &mut Rng) -> T {
    choices[rng.usize(..choices.len())].clone()
}

/// Changes one of the objects that have the key, if there is any.
fn with_one(json: &mut Value, key: &str, rng: &mut Rng, change: impl FnOnce(&mut Value, &mut Rng)) {
    let mut count = 0;
    for_each_object(json, &mut |object| count += usize::from(object.get(key).is_some()));
    let (mut turns, mut change) = ((0..count).rev().skip(rng.usize(..count.max(1))), Some(change));
    for_each_object(json, &mut |object| {
        if object.get(key).is_some() && turns.next() == Some(0) {
            change.take().unwrap()(object, rng);
        }
    });
}

/// In a state or in a state machine.
fn rewire(json: &mut Value, rng: &mut Rng) {
    with_one(json, "edges", rng, |region, rng| {
        let (nodes, edges) = (region["nodes"].as_array().unwrap().len(), region["edges"].as_array().unwrap().len());
        if edges == 0 {
            return;
        }
        let (edge, node) = (rng.usize(..edges), rng.usize(..nodes));
        let (end, mut copy) = (pick(&["src", "dst"], rng), region["edges"][edge].clone());
        copy[end] = node.to_string().into();
        match rng.u8(..6) {
            0 => return drop(region["edges"].as_array_mut().unwrap().remove(edge)),
            1 => return region["edges"][edge] = copy,
            2 => copy = region["edges"][edge].clone(),
            3 if region["type"] == "SDFGState" => {
                copy["attributes"]["data"]["attributes"] = json!({});
                (copy["src_connector"], copy["dst_connector"]) = (Value::Null, Value::Null);
            }
            4 => {
                let mut twin = region["nodes"][node].clone();
                (twin["id"], copy[end]) = (nodes.into(), nodes.to_string().into());
                region["nodes"].as_array_mut().unwrap().push(twin);
            }
            _ => {}
        }
        region["edges"].as_array_mut().unwrap().push(copy);
    });
}

/// Wherever the name is a whole string or a key, which leaves it in code and in indices.
fn rename(json: &mut Value, rng: &mut Rng) {
    let mut names = Vec::new();
    for_each_object(json, &mut |object| {
        let tables = ["_arrays", "symbols", "in_connectors", "out_connectors"].map(|key| object.get(key));
        names.extend(tables.into_iter().flatten().filter_map(Value::as_object).flat_map(|it| it.keys().cloned()));
    });
    let (old, new) = (Value::from(pick(&names, rng)), Value::from(pick(&NAMES, rng)));
    *json = serde_json::from_str(&json.to_string().replace(&old.to_string(), &new.to_string())).unwrap();
}

fn redeclare(json: &mut Value, rng: &mut Rng) {
    let key = pick(&["_arrays", "symbols", "symbol_mapping", "assignments", "in_connectors", "out_connectors"], rng);
    with_one(json, key, rng, |holder, rng| {
        let Some(table) = holder[key].as_object_mut().filter(|table| !table.is_empty()) else { return };
        let name = table.keys().nth(rng.usize(..table.len())).unwrap().clone();
        match rng.u8(..3) {
            0 => table.shift_remove(&name),
            1 => table.insert(pick(&NAMES, rng).into(), table[&name].clone()),
            _ if ["symbol_mapping", "assignments"].contains(&key) => table.insert(name, pick(&SYMBOLIC, rng).into()),
            _ if key == "_arrays" => None,
            _ => table.insert(name, pick(&[json!("float32"), json!({"type": "pointer", "dtype": "float64"})], rng)),
        };
    });
}

/// To an odd value, or to the one that another element has.
fn set_property(json: &mut Value, rng: &mut Rng) {
    let (name, symbolic) = (pick(&NAMES, rng), pick(&SYMBOLIC, rng));
    let connector = pick(&[json!(null), json!(name), json!(pick(&CONNECTORS, rng))], rng);
    // Each with a key that the elements which can have it do have.
    let properties = [
        ("src_connector", "src_connector", connector.clone()),
        ("dst_connector", "dst_connector", connector),
        ("subset", "data", json!(name)),
        ("subset", "subset", json!(null)),
        ("subset", "other_subset", json!(null)),
        ("subset", "dynamic", json!(true)),
        ("subset", "is_data_src", json!(rng.bool())),
        ("subset", "volume", json!(symbolic)),
        ("subset", "wcr", json!(pick(&["lambda a, b: b + a", "lambda a: a", "lambda a, b: a + N", "sum"], rng))),
        ("tile", pick(&["start", "end", "step", "tile"], rng), json!(symbolic)),
        ("params", "params", json!([name])),
        ("params", "range", json!({"type": "Range", "ranges": []})),
        ("params", "schedule", json!(pick(&["GPU_Device", "FPGA_Device", "Of_A_Fork"], rng))),
        ("scope_entry", "scope_entry", json!(null)),
        ("in_connectors", "data", json!(name)),
        ("in_connectors", "setzero", json!(true)),
        ("in_connectors", "label", json!(name)),
        ("nodes", "label", json!(name)),
        ("nodes", "start_block", pick(&[json!(null), json!(1)], rng)),
        ("id", "type", json!("OfAFork")),
        ("string_data", "string_data", json!(pick(&CODE, rng))),
        ("string_data", "language", json!(pick(&["CPP", "MLIR", "Fortran"], rng))),
        ("loop_condition", "loop_variable", json!(name)),
        ("loop_condition", "inverted", json!(true)),
        ("loop_condition", pick(&["init_statement", "update_statement"], rng), json!(null)),
        ("_arrays", "name", json!(name)),
        ("_arrays", "arg_names", json!([name, "x"])),
        ("shape", "transient", json!(rng.bool())),
        ("shape", "dtype", json!(pick(&["bool", "int8", "complex64", "float7"], rng))),
        ("shape", "storage", json!(pick(&["Register", "GPU_Shared", "Of_A_Fork"], rng))),
        ("shape", pick(&["shape", "strides", "offset"], rng), json!([symbolic])),
        ("shape", "total_size", json!(symbolic)),
        ("shape", "location", json!({name: "1"})),
        (pick(&["shape", "subset", "in_connectors", "_arrays"], rng), name, json!({name: [1.5, -2, null, name]})),
    ];
    let (telling, key, mut value) = pick(&properties, rng);
    if rng.u8(..3) == 0 || key.ends_with("subset") && rng.bool() {
        with_one(json, telling, rng, |other, _| value = other[key.trim_start_matches("other_")].clone());
    }
    with_one(json, telling, rng, |element, _| element[key] = value);
}
