//! What makes two graphs the same, and what does not.

use fastrand::Rng;
use sdfg_tests::{Block, Graph, Region, State};
use serde_json::Value;

use crate::json::{annotated, program, shuffled};
use crate::random::{Recipe, seeds};

fn difference(left: &Value, right: &Value) -> Option<String> {
    let (left, right) = (program(left), program(right));
    let found = sdfg_merge::difference(&left, &right);
    assert_eq!(found.is_some(), sdfg_merge::difference(&right, &left).is_some());
    found
}

fn graph(body: impl Into<Region>) -> Graph {
    let graph = Graph::new("g").symbols("N").data("A: float64[N], B: float64[N], C: float64[N, N]");
    graph.transient("__tmp0: float64[N], __tmp1: float64[N], kept: float64[N], other: float64[N]").body(body.into())
}

fn mapped(ranges: &str, inputs: &[&str], code: &str, output: &str) -> Value {
    graph(State::of_map(ranges, inputs, code, &[output])).json()
}

fn copies(pairs: &[(&str, &str)]) -> Value {
    graph(pairs.iter().fold(Region::new(), |region, (from, to)| {
        let mut state = State::new();
        state.copy(from, to);
        region.then(state)
    }))
    .json()
}

#[test]
fn order_metadata_and_generated_names_do_not_count() {
    for seed in seeds(60) {
        let other = shuffled(Recipe { spelling: "other", ..Recipe::of(seed) }.json(), &mut Rng::with_seed(seed));
        assert_eq!(difference(&annotated(Recipe::of(seed).json()), &other), None, "seed {seed}");
    }
}

#[test]
fn symbolic_expressions_count_by_value_and_code_does_not() {
    let with = |range: &str, code: &str| mapped(&format!("i = {range}"), &["a: A[i]"], code, "b: B[i]");
    let original = with("0:2 * (N - 1)", "b = (a + 1) + 2");
    assert_eq!(difference(&original, &with("N - N:N + N - 2", "b = a + 1 + 2")), None);
    assert!(difference(&original, &with("0:2 * N - 1", "b = (a + 1) + 2")).is_some());
    for code in ["b = a + (1 + 2)", "b = (1 + a) + 2", "b = (a + 1.0) + 2"] {
        assert!(difference(&original, &with("0:2 * (N - 1)", code)).is_some(), "{code}");
    }
}

#[test]
fn a_renaming_must_be_one_to_one() {
    let original = copies(&[("A", "__tmp0"), ("B", "__tmp1"), ("__tmp0", "B")]);
    assert_eq!(difference(&original, &copies(&[("A", "__tmp1"), ("B", "__tmp0"), ("__tmp1", "B")])), None);
    assert!(difference(&original, &copies(&[("A", "__tmp0"), ("B", "__tmp1"), ("__tmp1", "B")])).is_some());
    assert!(difference(&original, &copies(&[("A", "__tmp0"), ("B", "__tmp0"), ("__tmp0", "B")])).is_some());
    assert!(difference(&copies(&[("A", "kept")]), &copies(&[("A", "other")])).is_some());
}

#[test]
fn connectors_and_parameters_are_known_by_their_uses() {
    let original = mapped("_i = 0:N, _j = 0:N", &["a: A[_i]", "b: B[_j]"], "c = a - b", "c: C[_i, _j]");
    let with =
        |inputs: [&str; 2], code, output| difference(&original, &mapped("_j = 0:N, _i = 0:N", &inputs, code, output));
    assert_eq!(with(["b: A[_j]", "a: B[_i]"], "d = b - a", "d: C[_j, _i]"), None);
    assert!(with(["b: A[_j]", "a: B[_i]"], "d = a - b", "d: C[_j, _i]").is_some());
    assert!(with(["a: A[_i]", "b: B[_j]"], "c = a - b", "c: C[_i, _j]").is_some());
}

#[test]
fn a_name_stays_if_text_that_is_not_parsed_has_it() {
    let with = |parameter: &str, code: &str, note: &str| {
        let mut state = State::new();
        let (map, tasklet) = (state.map(&format!("{parameter} = 0:N")), state.tasklet_in("CPP", code));
        state.connect(&[map], &[], tasklet, &[&format!("b: B[{parameter}]")]);
        state.set(tasklet, "note_of_a_fork", note);
        graph(state).json()
    };
    for (code, note, is_same) in [("b = 1;", "_k", true), ("b = _i;", "", false), ("b = 1;", "2 *\n_i", false)] {
        assert_eq!(difference(&with("_i", code, note), &with("_j", code, note)).is_none(), is_same, "{code} {note}");
    }
}

#[test]
fn transitions_count_in_the_order_that_they_are_tried() {
    let with = |conditions: [&str; 2]| {
        let region = Region::new().block(State::new()).block(State::new());
        graph(conditions.iter().fold(region, |region, condition| region.transition(0, 1, condition, ""))).json()
    };
    assert!(difference(&with(["N > 1", "N > 2"]), &with(["N > 2", "N > 1"])).is_some());
}

#[test]
fn graphs_whose_elements_all_look_alike_are_told_apart() {
    let cycles = |lengths: &[usize]| {
        let (mut region, mut first) = (Region::new().block(State::new()), 1);
        for &length in lengths {
            for step in 0..length {
                region = region.block(State::new()).transition(first + step, first + (step + 1) % length, "", "");
            }
            first += length;
        }
        graph(region).json()
    };
    assert_eq!(difference(&cycles(&[3, 6, 3]), &cycles(&[6, 3, 3])), None);
    assert!(difference(&cycles(&[3, 3]), &cycles(&[6])).is_some());
}

#[test]
fn order_does_not_count_in_a_broken_scope() {
    let mut broken = mapped("_i = 0:N", &[], "b = 1", "b: B[_i]");
    // Nothing leads from the entry to the exit any more.
    broken["nodes"][0]["edges"].as_array_mut().unwrap().retain(|edge| edge["src"] != "0");
    for seed in seeds(12) {
        assert_eq!(difference(&broken, &shuffled(broken.clone(), &mut Rng::with_seed(seed))), None, "seed {seed}");
    }
}

fn leaves(json: &Value, pointer: String, found: &mut Vec<String>) {
    match json {
        Value::Array(items) => items.iter().zip(0..).for_each(|(it, at)| leaves(it, format!("{pointer}/{at}"), found)),
        Value::Object(members) => members.iter().for_each(|(key, it)| leaves(it, format!("{pointer}/{key}"), found)),
        _ => found.push(pointer),
    }
}

/// Another value for a leaf of the JSON that bears on meaning.
fn altered(pointer: &str, value: &Value) -> Option<Value> {
    let keys: Vec<_> = pointer.rsplit('/').collect();
    Some(match (keys[0], keys[1], value) {
        ("start" | "end" | "step" | "tile" | "total_size" | "buffer_size", _, Value::String(text))
        | (_, "shape" | "strides" | "offset" | "assignments" | "symbol_mapping", Value::String(text)) => {
            format!("{text} + 1").into()
        }
        ("string_data", _, Value::String(text)) => format!("{text} + 1").into(),
        ("wcr", ..) => "(lambda a, b: b - a)".into(),
        ("dtype", ..) => "uint8".into(),
        (_, "symbols", _) if pointer.starts_with("/attributes") => "uint8".into(),
        ("data", ..) => "at".into(),
        ("schedule", ..) => "GPU_Device".into(),
        ("storage", ..) => "Register".into(),
        ("lifetime", ..) => "Global".into(),
        (.., Value::Bool(flag)) => (!flag).into(),
        ("identity" | "alignment", _, Value::Number(number)) | (_, "axes", Value::Number(number)) => {
            (number.as_i64()? + 1).into()
        }
        _ => return None,
    })
    .filter(|altered| altered != value)
}

#[test]
fn every_altered_value_is_seen() {
    let mut count = 0;
    for seed in seeds(30) {
        let (original, mut pointers) = (Recipe::of(seed).json(), Vec::new());
        leaves(&original, String::new(), &mut pointers);
        Rng::with_seed(seed).shuffle(&mut pointers);
        let alterations = pointers.iter().filter_map(|at| Some((at, altered(at, original.pointer(at)?)?)));
        for (pointer, value) in alterations.take(8) {
            let mut changed = original.clone();
            *changed.pointer_mut(pointer).unwrap() = value;
            assert!(
                sdfg_merge::difference(&program(&original), &program(&changed)).is_some(),
                "seed {seed}: {pointer}"
            );
            count += 1;
        }
    }
    assert!(count > 200);
}

#[test]
fn the_message_names_the_element_and_both_values() {
    let with = |stop: &str| {
        graph(Block::count("t", "0", "N", State::of_map(&format!("i = 0:{stop}"), &[], "b = 1", &["b: B[i]"])))
    };
    assert_eq!(
        difference(&with("N").json(), &with("N - 1").json()).unwrap(),
        "graph `g`, LoopRegion 0 `block_0`, SDFGState 1 `block_0`, MapEntry 0 `each`: `range` is [0:N] on the left, \
         but [0:N - 1] in MapEntry 0 `each` on the right"
    );
    let message = difference(&with("N").json(), &with("N").transient("more: int32").json()).unwrap();
    assert!(message.starts_with("graph `g`, data `more`: only the right has it"), "{message}");
    assert!(difference(&with("N").json(), &with("N").version("1.0.2").json()).unwrap().contains("generation"));
}
