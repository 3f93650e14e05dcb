//! The code that the passes should give, and code that they must leave alone.

use sdfg_codegen::Options;
use sdfg_tests::{Block, Graph, Region, State};
use serde_json::json;

use crate::harness::{case, check_all, code, code_of, generate};

const BOTH: &str = "i = 0:N, j = 0:N";

fn squares() -> Graph {
    Graph::new("g")
        .symbols("N")
        .data("A: float64[N, N], B: float64[N, N], v: float64[N]")
        .transient("T: float64[N, N], r: float64[N]")
}

fn optimized(graph: &Graph) -> String {
    code(graph, &Options::default())
}

fn chain() -> State {
    let mut state = State::of_map(BOTH, &["a: A[i, j]"], "t = a * a", &["t: T[i, j]"]);
    state.mapped(BOTH, &["t: T[i, j]"], "b = t + 1", &["b: B[i, j]"]);
    state
}

#[test]
fn a_chain_of_maps_becomes_one_vector_loop_without_a_temporary() {
    let code = optimized(&squares().then(Block::count("t", "0", "N", chain())));
    assert!(
        code.contains("B[i * N + j] = a * a + 1.0;") && code.contains("omp simd") && !code.contains("reserve"),
        "{code}"
    );
}

#[test]
fn without_optimization_each_map_keeps_its_loops() {
    let code = code(&squares().then(chain()), &Options { optimize: false, ..Options::default() });
    assert!(code.matches("for (int64_t j").count() == 2 && code.contains("state.T.reserve(N * N)"), "{code}");
}

#[test]
fn a_temporary_that_a_reduction_rereads_shrinks_to_a_row_for_each_thread() {
    let mut state = State::of_map(BOTH, &["a: A[i, j]"], "t = a * a", &["t: T[i, j]"]);
    let sum =
        state.library("standard.nodes.reduce.Reduce", json!({"wcr": "lambda a, b: a + b", "identity": 0, "axes": [1]}));
    state.connect(&[], &["T"], sum, &["r"]);
    state.mapped(BOTH, &["t: T[i, j]", "s: r[i]"], "b = t / s", &["b: B[i, j]"]);
    let graph = squares().then(state);
    let code = optimized(&graph);
    assert!(code.contains("state.T.mine().reserve(N)") && code.contains("reduction(+ : r)"), "{code}");
    case(graph).with("N", 2).given("A", [1, 3, 2, 0]).given("v", [0; 2]).expect("B", [0.1, 0.9, 1.0, 0.0]).check();
}

#[test]
fn conflict_resolution_accumulates_in_a_register_and_never_atomically() {
    let code = optimized(&squares().then(State::of_map(BOTH, &["a: A[i, j]"], "s = a", &["s: v[i] wcr a + b"])));
    assert!(
        code.contains("omp simd reduction(+ : sum)") && code.contains("v[i] += sum;") && !code.contains("atomic"),
        "{code}"
    );
}

#[test]
fn strict_floating_point_keeps_sums_in_order() {
    let graph = squares().then(State::of_map(BOTH, &["a: A[j, i]"], "s = exp(a)", &["s: v[0] wcr a + b"]));
    let strict = Options { strict_fp: true, ..Options::default() };
    let (code, generated) = (code(&graph, &strict), generate(&graph, &strict).unwrap());
    assert!(!code.contains("omp") && code.find("int64_t i") < code.find("int64_t j"), "{code}");
    assert!(generated.compiler_flags.contains(&"-ffp-contract=off"));
    assert!(generated.files.iter().all(|file| !file.path.contains("vector_math")));
}

#[test]
fn the_innermost_loop_follows_the_layout() {
    let column_major = |graph: Graph, name| graph.set(name, "strides", json!(["1", "N"]));
    let graph = ["A", "B"].into_iter().fold(squares(), column_major);
    let code = optimized(&graph.then(State::of_map(BOTH, &["a: A[i, j]"], "b = a", &["b: B[i, j]"])));
    assert!(code.find("int64_t j") < code.find("int64_t i"), "{code}");
}

#[test]
fn only_independent_loops_get_threads() {
    let looped = |input: &str| {
        let row = State::of_map("j = 0:N", &[input], "b = a + 1", &["b: A[i, j]"]);
        let code = optimized(&squares().then(Block::count("i", "1", "N", row)));
        code.find("omp parallel").unwrap() < code.find("int64_t i").unwrap()
    };
    assert!(looped("a: A[0, j]") && looped("a: A[i, j]"));
    assert!(!looped("a: A[i - 1, j]") && !looped("a: A[1, j]"));
}

#[test]
fn temporaries_that_carry_values_are_left_whole() {
    let graph = Graph::new("g").symbols("N").data("v: float64[N]").transient("T: float64[N], s: float64");
    let with = |graph: Graph| case(graph).with("N", 4).given("v", [1, 2, 3, 4]);
    let mut shifted = State::of_map("i = 0:N - 1", &["a: v[i + 1]"], "t = a", &["t: T[i]"]);
    shifted.mapped("i = 0:N - 1", &["t: T[i]"], "b = t", &["b: v[i]"]);
    let mut backward = State::of_map("i = 0:N - 1", &["a: v[i]"], "t = a", &["t: T[i]"]);
    backward.mapped("i = 0:N - 1", &["t: T[i]"], "b = t", &["b: v[i + 1]"]);
    let first_only = |target: &str| {
        Block::Conditional(vec![("k == 0", State::of_tasklet(&["a: v[0]"], "t = a * 9", &[target]).into())])
    };
    let remembered = |name: &str| {
        let used = State::of_tasklet(&[&format!("t: {name}")], "b = t + k", &["b: v[k]"]);
        Block::count("k", "0", "N", Region::new().then(first_only(&format!("t: {name}"))).then(used))
    };
    check_all([
        with(graph.clone().then(shifted)).expect("v", [2, 3, 4, 4]),
        with(graph.clone().then(backward)).expect("v", [1, 1, 2, 3]),
        with(graph.clone().then(remembered("s"))).expect("v", [9, 10, 11, 12]),
        with(graph.then(remembered("T[1]"))).expect("v", [9, 10, 11, 12]),
    ]);
}

#[test]
fn a_temporary_may_be_filled_beside_an_array_of_higher_rank() {
    let outputs = ["d: A[i, i]", "t: r[i]"];
    let fill = State::of_map("i = 0:N", &["x: v[i]"], "d = x\nt = 2 * x", &outputs);
    let reverse = State::of_map("i = 0:N", &["t: r[N - 1 - i]"], "x = t", &["x: v[i]"]);
    let graph = squares().then(Block::count("k", "0", "2", Region::new().then(fill).then(reverse)));
    case(graph)
        .with("N", 2)
        .given("v", [1, 3])
        .given("B", [0; 4])
        .expect("A", [6, 71, 71, 2])
        .expect("v", [4, 12])
        .check();
}

#[test]
fn the_same_graph_gives_the_same_bytes() {
    let graph = squares().then(Block::count("t", "0", "N", chain()));
    assert_eq!(
        generate(&graph, &Options::default()).unwrap().files,
        generate(&graph, &Options::default()).unwrap().files
    );
}

#[test]
fn a_read_stays_behind_its_guard() {
    let state = State::of_map("i = 1:N", &["a: A[i - 1, 0]"], "b = a * a if i > 1 else 0.0", &["b: v[i]"]);
    let graph = squares().then(state);
    for optimize in [false, true] {
        let code = code(&graph, &Options { optimize, ..Options::default() });
        let reads: Vec<_> = code.lines().filter_map(|line| Some(line.split_once("A[")?.0)).collect();
        assert!(!reads.is_empty() && reads.iter().all(|before| before.contains("i > 1 ?")), "{code}");
    }
}

#[test]
fn a_long_chain_of_functions_stays_within_the_nesting_that_compilers_take() {
    let steps: String = (0..400).map(|at| format!("let t{}: float64 = sin(t{at})\n", at + 1)).collect();
    let code = code_of(&format!("sdfg g(x: float64[2]) {{\nlet t0: float64 = x[0]\n{steps}x[1] = t400\n}}"));
    assert_eq!(code.matches("sin(").count(), 400);
    assert!(code.split(';').all(|statement| statement.matches("sin(").count() < 200), "{code}");
}
