//! Changes and compares DaCe's JSON.

use fastrand::Rng;
use sdfg_ir::Program;
use serde_json::{Value, json};

pub fn program(json: &Value) -> Program {
    let reading = sdfg_formats::read(json.to_string().into());
    assert!(!reading.diagnostics.iter().any(|found| found.is_error()), "{:?}", reading.diagnostics);
    reading.program.unwrap()
}

pub fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

pub fn for_each_object(json: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(|item| for_each_object(item, visit)),
        Value::Object(members) => {
            members.values_mut().for_each(|member| for_each_object(member, visit));
            visit(json);
        }
        _ => {}
    }
}

/// With a GUID, debug info and a layout for each element, which text does not keep.
pub fn annotated(mut json: Value) -> Value {
    let mut count = 0;
    for_each_object(&mut json, &mut |element| {
        if element.get("src").is_none() && element.get("type").is_some() && element.get("attributes").is_some() {
            count += 1;
            element["attributes"]["guid"] = format!("original-{count}").into();
            element["attributes"]["debuginfo"] = json!({"type": "DebugInfo", "start_line": count});
            element["attributes"]["_meta_position"] = json!({"dx": 1.5, "dy": count});
        }
    });
    json
}

pub fn guids(json: &Value) -> Vec<String> {
    let mut guids = Vec::new();
    for_each_object(&mut json.clone(), &mut |object| guids.extend(object.get("guid").map(Value::to_string)));
    guids
}

pub fn lost_guids(base: &Value, merged: &Value) -> usize {
    let kept = guids(merged);
    guids(base).iter().filter(|guid| !kept.contains(guid)).count()
}

/// The same graph, with its blocks, nodes and memlets in another order.
pub fn shuffled(mut json: Value, rng: &mut Rng) -> Value {
    for_each_object(&mut json, &mut |region| {
        let Some(nodes) = region.get("nodes").and_then(Value::as_array) else { return };
        let mut order: Vec<usize> = (0..nodes.len()).collect();
        rng.shuffle(&mut order);
        region["nodes"] = order.iter().map(|&old| nodes[old].clone()).collect();
        let renumber = |element: &mut Value, key: &str| {
            let old = element.get(key).and_then(|id| id.to_string().trim_matches('"').parse::<usize>().ok());
            if let Some(new) = order.iter().position(|id| Some(*id) == old) {
                element[key] = if element[key].is_string() { new.to_string().into() } else { new.into() };
            }
        };
        renumber(region, "start_block");
        for (list, keys) in [("nodes", &["id", "scope_entry", "scope_exit"][..]), ("edges", &["src", "dst"])] {
            for element in region[list].as_array_mut().unwrap() {
                keys.iter().for_each(|key| renumber(element, key));
            }
        }
        if region["type"] == "SDFGState" {
            rng.shuffle(region["edges"].as_array_mut().unwrap());
        }
    });
    json
}

/// The pointers of the values that differ, or that only one side has.
pub fn changes(old: &Value, new: &Value) -> Vec<String> {
    let within = |key: String, old: Option<&Value>, new: Option<&Value>| -> Vec<String> {
        let below = old.zip(new).map_or_else(|| vec![String::new()], |(old, new)| changes(old, new));
        below.iter().map(|pointer| format!("/{key}{pointer}")).collect()
    };
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            let keys = old.keys().chain(new.keys().filter(|key| !old.contains_key(*key)));
            keys.flat_map(|key| within(key.clone(), old.get(key), new.get(key))).collect()
        }
        (Value::Array(old), Value::Array(new)) => {
            (0..old.len().max(new.len())).flat_map(|at| within(at.to_string(), old.get(at), new.get(at))).collect()
        }
        _ if old == new => Vec::new(),
        _ => vec![String::new()],
    }
}
