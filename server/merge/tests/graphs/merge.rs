//! Merges programs that have another order and other generated names, and no metadata, as those from text do.

use fastrand::Rng;
use sdfg_formats::{NOT_WRITABLE, read, write};
use sdfg_ir::{Generation, Location, Program};
use sdfg_merge::{difference, merge};
use sdfg_tests::{Block, Graph, Region, State};
use serde_json::Value;

use crate::json::{annotated, changes, guids, lost_guids, parsed, program, shuffled};
use crate::random::{Recipe, seeds};

fn as_from_text(json: &Value) -> Program {
    let mut program = program(&shuffled(json.clone(), &mut Rng::with_seed(1)));
    sdfg_text::normalize(&mut program);
    program.generation = Generation::Two;
    program
}

fn merged(base: &Value, edited: &Value) -> Value {
    let merged = parsed(&merge(base.to_string().into(), &as_from_text(edited), None).unwrap());
    assert_eq!(difference(&program(&merged), &program(edited)), None);
    merged
}

/// With the states that the writer adds where DaCe would refuse or misread a transition.
fn as_dace_holds_it(recipe: Recipe) -> Value {
    let program = program(&recipe.json());
    parsed(&write(&program, program.generation).unwrap().to_string())
}

fn graph(body: impl Into<Region>) -> Graph {
    Graph::new("g").symbols("N").data("A: float64[N], B: float64[N]").body(body.into())
}

fn fill(value: u32) -> State {
    State::of_map("i = 0:N", &[], &format!("b = {value}"), &["b: B[i]"])
}

fn sequence(values: &[u32]) -> Region {
    values.iter().fold(Region::new(), |region, value| region.then(fill(*value)))
}

#[test]
fn no_edit_gives_the_same_bytes() {
    for seed in seeds(30) {
        let base = format!("\r\n{:#}\n\n", annotated(Recipe::of(seed).json())).replace("1.5,", "15e-1 ,");
        let edited = as_from_text(&Recipe { spelling: "text", ..Recipe::of(seed) }.json());
        assert_eq!(merge(base.as_str().into(), &edited, None).unwrap(), base, "seed {seed}");
    }
}

#[test]
fn any_graph_merges_into_any_other() {
    for seed in seeds(24) {
        let base = annotated(Recipe::of(seed).json());
        let altered = Recipe { spelling: "text", altered: Some(seed as usize % 7), seed };
        // Seeds that are three apart give the same generation.
        for edited in [altered, Recipe::of(seed + 3)] {
            println!("seed {seed}");
            let merged = merged(&base, &as_dace_holds_it(edited));
            let mut guids = guids(&merged);
            guids.sort();
            assert!(guids.is_sorted_by(|left, right| left < right), "a GUID is repeated");
            assert!(!merged.to_string().contains("_meta_edited"));
        }
    }
}

#[test]
fn a_changed_loop_bound_changes_nothing_else_in_any_layout() {
    let with = |stop| graph(sequence(&[1, 2]).then(Block::count("t", "0", stop, sequence(&[1, 2])))).json();
    let base = annotated(with("N"));
    for base in [base.to_string(), format!("{base:#}"), format!("{base:#}").replace("  ", "\t").replace('\n', "\r\n")] {
        let merged = merge(base.as_str().into(), &as_from_text(&with("N - 1")), None).unwrap();
        assert_eq!(merged, base.replace("(t < N)", "t < N - 1"));
    }
}

#[test]
fn a_changed_map_bound_changes_its_range_and_its_captions() {
    let with =
        |range| graph(sequence(&[1]).then(State::of_map(range, &[], "b = 1", &["b: B[i]"])).then(fill(1))).json();
    let base = annotated(with("i = 0:N"));
    let changed = changes(&base, &merged(&base, &with("i = 1:N")));
    assert_eq!(
        changed,
        ["label", "attributes/range/ranges/0/start"]
            .map(|it| format!("/nodes/1/nodes/0/{it}"))
            .into_iter()
            .chain(["/nodes/1/nodes/1/label".into()])
            .collect::<Vec<_>>()
    );
}

#[test]
fn new_elements_take_the_layout_of_the_file() {
    let base = format!("{:#}", annotated(graph(sequence(&[1, 2])).json()));
    let edited = graph(sequence(&[1, 3, 2])).transient("more: int32[4]");
    let merged = merge(base.as_str().into(), &as_from_text(&edited.json()), None).unwrap();
    assert_eq!(merged, format!("{:#}", parsed(&merged)));
    let changed = changes(&parsed(&base), &parsed(&merged));
    assert!(
        changed.iter().all(|at| at.starts_with("/edges/") || ["/nodes/2", "/attributes/_arrays/more"].contains(&&**at)),
        "{changed:?}"
    );
}

#[test]
fn what_is_removed_or_moved_leaves_the_rest_its_identity() {
    let base = annotated(graph(sequence(&[1, 2, 3])).json());
    let guid = |json: &Value, pointer: &str| json.pointer(&format!("{pointer}/attributes/guid")).cloned().unwrap();

    let removed = merged(&base, &graph(sequence(&[1, 3])).json());
    assert_eq!(guid(&removed, "/nodes/1/nodes/2"), guid(&base, "/nodes/2/nodes/2"));

    let swapped = merged(&base, &graph(sequence(&[3, 1, 2])).json());
    assert_eq!(swapped["nodes"], base["nodes"]);

    let looped = merged(&base, &graph(sequence(&[1]).then(Block::count("t", "0", "N", fill(2))).then(fill(3))).json());
    assert_eq!(guid(&looped, "/nodes/2/nodes/0"), guid(&base, "/nodes/1"));
    assert_eq!(lost_guids(&base, &looped), 0);
}

#[test]
fn generated_names_stay_and_new_ones_avoid_them() {
    let with = |names: &[&str]| {
        let mut state = State::new();
        let path: Vec<_> = ["A"].iter().chain(names).chain(&["B"]).collect();
        for (pair, factor) in path.windows(2).rev().zip(2..).collect::<Vec<_>>().into_iter().rev() {
            state.mapped(
                "_i = 0:N",
                &[&format!("a: {}[_i]", pair[0])],
                &format!("b = {factor} * a"),
                &[&format!("b: {}[_i]", pair[1])],
            );
        }
        names.iter().fold(graph(state), |graph, name| graph.transient(&format!("{name}: float64[N]"))).json()
    };
    let base = annotated(with(&["__tmp0"]));
    let merged = merged(&base, &with(&["__tmp0", "__tmp1"]));
    let arrays = |json: &Value| json["attributes"]["_arrays"].as_object().unwrap().clone();
    assert_eq!(arrays(&merged).len(), 4);
    assert_eq!(arrays(&merged)["__tmp0"], arrays(&base)["__tmp0"]);
}

fn calling(value: u32, subset: &str, version: &str) -> Value {
    let inner = Graph::new("inner").symbols("K, N").data("B: float64[K]");
    let mut state = State::new();
    let node =
        state.nested(&inner.then(State::of_tasklet(&[], &format!("b = {value}"), &["b: B[0]"])), "K = N - 1, N = N");
    state.connect(&[], &[], node, &[&format!("B: {subset}")]);
    graph(state).version(version).json()
}

#[test]
fn an_edit_in_a_nested_graph_keeps_its_window_and_its_unused_symbols() {
    for version in ["0.14", "1.0.2", "2.0.0a3"] {
        let base = annotated(calling(1, "B[1:N]", version));
        let changed = changes(&base, &merged(&base, &calling(2, "B[1:N]", version)));
        assert_eq!(changed, ["/nodes/0/nodes/0/attributes/sdfg/nodes/0/nodes/0/attributes/code/string_data"]);
    }
}

#[test]
fn a_window_that_the_base_cannot_hold_is_rebuilt_once() {
    let (base, edited) = (annotated(graph(fill(1)).json()), as_from_text(&calling(1, "B[1:N]", "1.0.2")));
    let once = merge(base.to_string().into(), &edited, None).unwrap();
    assert!(once.contains("ArrayView"));
    assert_eq!(merge(once.as_str().into(), &edited, None).unwrap(), once);
}

#[test]
fn a_type_that_dace_inferred_follows_its_data() {
    let mut base = graph(fill(1)).json();
    base["nodes"][0]["nodes"][2]["attributes"]["out_connectors"]["b"] = "float64".into();
    let changed = changes(&base, &merged(&base, &graph(fill(1)).set("B", "dtype", "int32").json()));
    assert_eq!(changed, ["/attributes/_arrays/B/attributes/dtype", "/nodes/0/nodes/2/attributes/out_connectors/b"]);
}

#[test]
fn a_nested_graph_that_gets_more_data_forgets_the_inferred_type() {
    let mut base = calling(1, "B[1]", "1.0.2");
    base["nodes"][0]["nodes"][0]["attributes"]["out_connectors"]["B"] = "float64".into();
    let merged = merged(&base, &calling(1, "B[1:N]", "1.0.2"));
    assert_eq!(merged["nodes"][0]["nodes"][0]["attributes"]["out_connectors"]["B"], Value::Null);
}

#[test]
fn every_mention_of_a_symbol_gets_its_new_type() {
    let merged = merged(&graph(fill(1)).json(), &graph(fill(1)).symbols("N: uint8").json());
    for pointer in ["/attributes/_arrays/A/attributes/shape/0", "/nodes/0/nodes/0/attributes/range/ranges/0/end"] {
        assert!(merged.pointer(pointer).unwrap().as_str().unwrap().contains("symbol($N, dtype=dace.uint8)"));
    }
}

#[test]
fn the_generation_changes_only_on_request() {
    let base = annotated(graph(fill(1)).version("0.16.1").json());
    let edited = graph(fill(2)).version("0.16.1").json();
    assert_eq!(changes(&base, &merged(&base, &edited)), ["/nodes/0/nodes/2/attributes/code/string_data"]);

    let converted = parsed(&merge(base.to_string().into(), &as_from_text(&edited), Some(Generation::Two)).unwrap());
    assert_eq!((converted["dace_version"].as_str(), lost_guids(&base, &converted)), (Some("2.0.0b2"), 0));
    assert_eq!(difference(&program(&converted), &program(&edited)), None);
}

#[test]
fn what_the_release_lacks_is_refused_where_the_edit_added_it() {
    for (version, property, value, other) in
        [("2.0.0b2", "storage", "FPGA_Global", Generation::One), ("1.0.2", "dtype", "bfloat16", Generation::Two)]
    {
        let base = graph(fill(1)).version(version).text();
        let reading = read(graph(fill(1)).set("B", property, value).text().into());
        let edited = reading.program.unwrap();
        let errors = merge(base.as_str().into(), &edited, None).unwrap_err();
        let places: Vec<_> = errors.iter().map(|it| (it.rule, reading.source.pointer(&it.location).unwrap())).collect();
        assert_eq!(places, [(&NOT_WRITABLE, format!("/attributes/_arrays/B/attributes/{property}"))]);
        assert!(merge(base.into(), &edited, Some(other)).unwrap().contains(value));
    }
}

#[test]
fn a_base_that_cannot_be_read_whole_is_refused() {
    let (edited, mut broken) = (program(&graph(fill(1)).json()), graph(fill(1)).json());
    broken["nodes"][0]["edges"][0]["dst"] = "99".into();
    for base in ["", "[]", "{\"type\": \"SDFG\"", &broken.to_string()] {
        let errors = merge(base.into(), &edited, None).unwrap_err();
        assert_eq!(errors[0].location, Location::from(edited[edited.root].origin));
        assert!(errors[0].message.contains("cannot be read whole"), "{errors:?}");
    }
}
