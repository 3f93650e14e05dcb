//! Layouts, copies, views, nested graphs, lifetimes and conflict resolution.

use sdfg_tests::{Block, Graph, Region, State};
use serde_json::json;

use crate::harness::{case, check_all};

fn copying(memlet: &str, destination: &str) -> State {
    let mut state = State::new();
    state.copy(memlet, destination);
    state
}

#[test]
fn copies_pair_elements_in_row_major_order() {
    let graph = Graph::new("g").data("A: int32[2, 3], B: int32[3, 2]");
    let copies =
        |graph: &Graph, memlet, to| case(graph.clone().then(copying(memlet, to))).given("A", 1..7).given("B", [0; 6]);
    let column_major = graph.clone().set("B", "strides", json!(["1", "3"]));
    let shifted = graph.clone().set("A", "offset", json!(["-1", "-1"]));
    check_all([
        copies(&graph, "A", "B").expect("B", 1..7),
        copies(&graph, "A[1, 0:3] -> [0:3, 1]", "B").expect("B", [0, 4, 0, 5, 0, 6]),
        copies(&graph, "A[0:2, 0:3:2] -> [1:3, 0:2]", "B").expect("B", [0, 0, 1, 3, 4, 6]),
        copies(&graph, "A[0:2, 1:3]", "B").expect("B", [2, 3, 5, 6, 0, 0]),
        copies(&graph, "A[0:2, 0:2] -> [0:2, 1:3]", "A").expect("A", [1, 1, 2, 4, 4, 5]),
        copies(&graph, "A[0, 0:3] -> [1, 0:3] wcr a * b", "A").expect("A", [1, 2, 3, 4, 10, 18]),
        copies(&column_major, "A[0:2, 0:2] -> [0:2, 0:2]", "B").expect("B", [1, 4, 0, 2, 5, 0]),
        copies(&shifted, "A[2, 1:3] -> [0, 0:2]", "B").expect("B", [4, 5, 0, 0, 0, 0]),
    ]);
}

#[test]
fn views_read_and_write_what_they_look_at() {
    let through = |shape: &str, stride: Option<&str>, subset: &str| {
        let mut state = State::new();
        let (array, view) = (state.access("A"), state.read("V"));
        state.edge(array, "", view, "views", subset);
        state.mapped(&format!("i = 0:{shape}"), &["v: V[i]"], "w = v * 10 + i", &["w: V[i]"]);
        let (view, array) = (state.read("V"), state.access("A"));
        state.edge(view, "views", array, "", subset);
        let graph = Graph::new("g").data("A: int32[2, 3]").view(&format!("V: int32[{shape}]")).then(state);
        case(graph.set("V", "strides", json!([stride.unwrap_or("1")]))).given("A", 1..7)
    };
    check_all([
        through("3", None, "A[1, 0:3]").expect("A", [1, 2, 3, 40, 51, 62]),
        through("2", Some("3"), "A[0:2, 1]").expect("A", [1, 20, 3, 4, 51, 6]),
        through("6", None, "A").expect("A", [10, 21, 32, 43, 54, 65]),
        through("2", Some("4"), "A").expect("A", [10, 2, 3, 4, 51, 6]),
    ]);
}

#[test]
fn a_nested_graph_gets_a_window_or_the_whole_array_by_its_generation() {
    let nesting = |version: &str, inner: Graph, mapping: &str| {
        let mut state = State::new();
        let (map, nested) = (state.map("i = 0:2"), state.nested(&inner.version(version), mapping));
        state.connect(&[map], &["x: A[i, 1:N]"], nested, &["y: B[i]"]);
        let graph = Graph::new("g").version(version).symbols("N").data("A: int64[2, N], B: int64[2]").then(state);
        case(graph).with("N", 3).given("A", 1..7).expect("B", [5, 11])
    };
    let summing = |start: &str, x: &str, y: &str| {
        let add = State::of_map(&format!("i = {start}:N"), &[x], "s = v", &["s: total wcr a + b"]);
        let store = State::of_tasklet(&["t: total"], "r = t", &[y]);
        Graph::new("inner")
            .transient("total: int64")
            .then(State::of_tasklet(&[], "t = 0", &["t: total"]))
            .then(add)
            .then(store)
    };
    check_all([
        nesting("1.0.2", summing("0", "v: x[i]", "r: y[0]").symbols("N").data("x: int64[N], y: int64[1]"), "N = N - 1"),
        nesting(
            "2.0.0b2",
            summing("1", "v: x[row, i]", "r: y[row]").symbols("N, row").data("x: int64[2, N], y: int64[2]"),
            "N = N, row = i",
        ),
    ]);
}

#[test]
fn a_nested_graph_changes_only_its_own_copy_of_a_symbol() {
    let store = |array: &str| State::of_tasklet(&[], "r = N", &[array]);
    let inner = Graph::new("inner")
        .symbols("N")
        .data("y: int64[2]")
        .body(Region::new().assign_then("N = N * 2", store("r: y[0]")));
    let mut state = State::new();
    let nested = state.nested(&inner, "N = N");
    state.connect(&[], &[], nested, &["y: B"]);
    case(Graph::new("g").symbols("N").data("B: int64[2]").then(state).then(store("r: B[1]")))
        .with("N", 4)
        .expect("B", [8, 4])
        .check();
}

#[test]
fn a_nested_graphs_window_stays_where_it_was_when_the_graph_began() {
    let steps = Graph::new("inner").version("1.0.2").data("next: int64, y: int64[1]");
    let inner =
        steps.then(State::of_tasklet(&[], "n = 2", &["n: next"])).then(State::of_tasklet(&[], "r = 9", &["r: y[0]"]));
    let mut state = State::new();
    let nested = state.nested(&inner, "");
    state.connect(&[], &[], nested, &["next: at", "y: B[at]"]);
    let graph = Graph::new("g").version("1.0.2").data("B: int64[3]").transient("at: int64");
    case(graph.then(State::of_tasklet(&[], "n = 1", &["n: at"])).then(state)).expect("B", [71, 9, 71]).check();
}

#[test]
fn conflicts_resolve_under_threads() {
    const N: i32 = 3000;
    let resolving = |code: &str, outputs: &[&str], start: [i32; 3]| {
        let graph = Graph::new("g").symbols("N").data("B: int64[3]").then(State::of_map("i = 0:N", &[], code, outputs));
        case(graph).with("N", N).given("B", start)
    };
    let neighbours = State::of_map("i = 0:N", &[], "x = 1\ny = 2", &["x: B[i] wcr a + b", "y: B[i + 1] wcr a + b"]);
    let neighbours = Graph::new("g").symbols("N").data("B: int64[N + 1]").then(neighbours);
    check_all([
        resolving("b = i", &["b: B[1] wcr a + b"], [5; 3]).expect("B", [5, 5 + N * (N - 1) / 2, 5]),
        resolving("b = i - 9", &["b: B[i % 3] wcr min(a, b)"], [0, -20, 0]).expect("B", [-9, -20, -7]),
        resolving("x = -i - 5\ny = i", &["x: B[0] wcr max(b, a)", "y: B[2] wcr a | b"], [-99, 0, 0])
            .expect("B", [-5, 0, 4095]),
        resolving("b = 1", &["b: B[0] wcr a - b"], [0; 3]).expect("B", [-N, 0, 0]),
        resolving("b = 1", &["b: B[0] wcr a + 2 * b"], [0; 3]).expect("B", [2 * N, 0, 0]),
        case(neighbours)
            .with("N", 300)
            .given("B", [0; 301])
            .expect("B", (0..=300).map(|i| i32::from(i < 300) + 2 * i32::from(i > 0))),
    ]);
}

#[test]
fn map_ranges_may_be_strided_empty_or_read_from_data() {
    let graph = Graph::new("g").symbols("N").data("B: int32[6], ends: int32[2]");
    let marks =
        |state: State, n: i32| case(graph.clone().then(state)).with("N", n).given("B", [0; 6]).given("ends", [2, 4]);
    let over = |range: &str| State::of_map(range, &[], "b = i + 1", &["b: B[i]"]);
    let mut dynamic = State::new();
    let (map, ends) = (dynamic.mapped("i = low:high", &[], "b = i + 1", &["b: B[i]"]), dynamic.access("ends"));
    dynamic.edge(ends, "", map.entry, "low", "ends[0]");
    dynamic.edge(ends, "", map.entry, "high", "ends[1]");
    let mut in_order = State::new();
    let map = in_order.mapped("i = 1:6", &["a: B[i - 1]"], "b = a + N", &["b: B[i]"]);
    in_order.set(map.entry, "schedule", "Sequential");
    check_all([
        marks(over("i = 1:6:N"), 2).expect("B", [0, 2, 0, 4, 0, 6]),
        marks(over("i = 4:N"), 1),
        marks(over("i = 0:floor(N/16 + 1/16)"), 15).expect("B", [1, 0, 0, 0, 0, 0]),
        marks(dynamic, 0).expect("B", [0, 0, 3, 4, 0, 0]),
        marks(in_order, 2).expect("B", [0, 2, 4, 6, 8, 10]),
    ]);
}

#[test]
fn a_temporary_is_allocated_once_its_size_is_known() {
    let size = |value: &str| Region::new().assign_then(&format!("n = {value}"), State::new());
    let fill = State::of_map("i = 0:n", &[], "t = i", &["t: T[i]"]);
    let reverse = State::of_map("i = 0:n", &["t: T[n - 1 - i]"], "b = t * i", &["b: B[0] wcr a + b"]);
    let sized = Region::new()
        .then(Block::Conditional(vec![("k % 2", size("1000 * k")), ("", size("3"))]))
        .then(fill)
        .then(reverse);
    let graph = Graph::new("g")
        .symbols("n, N")
        .data("B: int64[1]")
        .transient("T: int64[n]")
        .then(Block::count("k", "0", "N", sized));
    let total = [3i64, 1000, 3, 3000].into_iter().flat_map(|n| (0..n).map(move |i| (n - 1 - i) * i)).sum::<i64>();
    case(graph).with("N", 4).with("B", 0).expect("B", [total as f64]).check();
}

#[test]
fn a_temporary_is_not_allocated_outside_the_branch_that_guards_its_size() {
    let guarded = |size: &str| {
        let mut state = State::of_map(&format!("i = 0:{size}"), &[], "t = i", &["t: T[i]"]);
        state.copy("T[1] -> [k]", "B");
        let each = Block::count("k", "0", "2", Block::Conditional(vec![("N > 1000000", state.into())]));
        let graph = Graph::new("g").symbols("N").data("B: int64[2]").transient(&format!("T: int64[{size}]"));
        case(graph.then(each)).with("N", 1000).given("B", [0, 0])
    };
    check_all([guarded("int_floor(N, N - 1000)"), guarded("N**6")]);
}

#[test]
fn a_temporary_of_one_state_keeps_what_earlier_iterations_wrote() {
    let mut state = State::of_tasklet(&[], "t = 2 * k + 1", &["t: T[k]"]);
    let reader = state.tasklet("b = t");
    state.connect(&[], &["t: T[int_floor(k, 2)]"], reader, &["b: B[k]"]);
    let graph = Graph::new("g")
        .symbols("N")
        .data("B: int64[N]")
        .transient("T: int64[N]")
        .then(Block::count("k", "0", "N", state));
    case(graph).with("N", 9).expect("B", (0..9).map(|k| k / 2 * 2 + 1)).check();
}

#[test]
fn constant_sizes_past_32_bits_are_folded() {
    let mut state = State::of_map("i = 0:50000, j = 0:50000", &[], "t = i", &["t: T[i, j]"]);
    state.copy("T[49999, 49999] -> [0]", "B");
    let graph = Graph::new("g").data("B: int8[1]").transient("T: int8[50000, 50000]").then(state);
    let code = crate::harness::code(&graph, &Default::default());
    assert!(code.contains("reserve(2500000000)") && code.contains("T[2499999999]"), "{code}");
}

#[test]
fn persistent_data_outlives_a_call_and_zeroed_data_does_not() {
    let counting = |lifetime: &str, shape: &str| {
        let mut state = State::of_tasklet(&[], "t = 5", &["t: T[0] wcr a + b"]);
        let written = state.read("T");
        state.set(written, "setzero", true);
        state.copy("T[0] -> [0]", "B");
        let graph = Graph::new("g").data("B: int32[1]").transient(&format!("T: int32[{shape}]"));
        case(graph.set("T", "lifetime", lifetime).then(state)).calls(3)
    };
    check_all([
        counting("Persistent", "1").expect("B", [15]),
        counting("Persistent", "4").expect("B", [15]),
        counting("Scope", "1").expect("B", [5]),
        counting("Scope", "4000").expect("B", [5]),
    ]);
}

#[test]
fn arguments_that_may_alias_are_not_restricted() {
    let graph = Graph::new("g").symbols("N").data("A: float64[N], B: float64[N]").set("A", "may_alias", true).set(
        "B",
        "may_alias",
        true,
    );
    let shift = State::of_tasklet(&["a: A[i - 1]"], "b = a", &["b: B[i]"]);
    let code = crate::harness::code(&graph.then(Block::count("i", "1", "N", shift)), &Default::default());
    assert!(!code.contains("restrict") && !code.contains("omp"), "{code}");
}
