//! Library nodes: which operand is which, and what their properties mean.

use sdfg_tests::{Graph, State};
use serde_json::{Value, json};

use crate::harness::{Case, case, check_all};

fn applying(class: &str, properties: Value, data: &str, inputs: &[&str], output: &str) -> Case {
    let mut state = State::new();
    let node = state.library(class, properties);
    state.connect(&[], inputs, node, &[output]);
    case(Graph::new("g").data(data).then(state)).given("A", 1..7)
}

#[test]
fn matmul_follows_the_ranks_of_its_operands() {
    let product = |data: &str, a: &str, b: &str, c: &str| {
        let inputs = [format!("_a: {a}"), format!("_b: {b}")];
        applying("blas.nodes.matmul.MatMul", json!({}), data, &[&inputs[0], &inputs[1]], &format!("_c: {c}"))
            .given("B", 1..7)
    };
    let data = "A: float64[2, 3], B: float64[3, 2], C: float64[2, 2]";
    check_all([
        product(data, "A", "B", "C").expect("C", [22, 28, 49, 64]),
        product(data, "A", "B[0:3, 1]", "C[0:2, 0]").expect("C", [28, 71, 64, 71]),
        product(data, "A[1, 0:3]", "B", "C[0, 0:2]").expect("C", [49, 64, 71, 71]),
        product(data, "A[1, 0:3]", "B[0:3, 0]", "C[1, 1]").expect("C", [71, 71, 71, 49]),
        product(data, "A[0:2, 1]", "B[2, 0:2]", "C").expect("C", [10, 12, 25, 30]),
        product(data, "A", "B", "C wcr a + b").given("C", [1; 4]).expect("C", [23, 29, 50, 65]),
        product(data, "A[0:2, 0:2]", "B[0:2, 0:2]", "A[0:2, 0:2]")
            .given("C", [0; 4])
            .expect("A", [7, 10, 3, 19, 28, 6]),
        product("A: int8[2, 3], B: float32[3, 2], C: float64[2, 2]", "A", "B", "C").expect("C", [22, 28, 49, 64]),
        product("A: float64[2, 1, 3], B: float64[3, 2], C: float64[2, 1, 2]", "A", "B", "C")
            .expect("C", [22, 28, 49, 64]),
        product("A: float64[3, 1, 2], B: float64[3, 2, 1], C: float64[3, 1, 1]", "A", "B", "C")
            .expect("C", [5, 25, 61]),
    ]);
}

#[test]
fn an_axis_of_one_element_is_a_dimension_where_numpy_says_so() {
    let product = |data: &str| {
        let mut state = State::new();
        let node = state.library("blas.nodes.matmul.MatMul", json!({}));
        state.connect(&[], &["_a: A", "_b: B"], node, &["_c: C"]);
        case(Graph::new("g").symbols("N, M, K").data(data).then(state))
            .with("N", 2)
            .with("M", 2)
            .with("K", 3)
            .given("B", 1..7)
    };
    check_all([
        product("A: float64[N, M], B: float64[K, M, 1], C: float64[K, N, 1]")
            .given("A", 1..5)
            .expect("C", [5, 11, 11, 25, 17, 39]),
        product("A: float64[N, 1], B: float64[K, 1, M], C: float64[K, N, M]")
            .given("A", [1, 10])
            .expect("C", [1, 2, 10, 20, 3, 4, 30, 40, 5, 6, 50, 60]),
        product("A: float64[1], B: float64[1, 2 * K], C: float64[2 * K]")
            .with("A", 2)
            .expect("C", [2, 4, 6, 8, 10, 12]),
    ]);
}

#[test]
fn a_batch_of_rows_is_one_product() {
    let mut state = State::new();
    let node = state.library("blas.nodes.matmul.MatMul", json!({}));
    state.connect(&[], &["_a: A", "_b: B"], node, &["_c: C"]);
    let graph = Graph::new("g").symbols("M, N, K").data("A: float64[M, 1, K], B: float64[K, N], C: float64[M, 1, N]");
    let code = crate::harness::code(&graph.then(state), &Default::default());
    assert!(code.contains("gemm<double>(M, N, K,"), "{code}");
}

#[test]
fn blas_nodes_scale_and_transpose() {
    let data = "A: float64[2, 3], B: float64[2, 3], C: float64[2, 2], D: float64[2]";
    let with = |class: &str, properties: Value, inputs: &[&str], output: &str| {
        applying(class, properties, data, inputs, output).given("B", 1..7).given("C", [1, 2, 3, 4]).given("D", [10, 20])
    };
    let gemm = "blas.nodes.gemm.Gemm";
    check_all([
        with(gemm, json!({"transB": true, "alpha": 2, "beta": 10}), &["_a: A", "_b: B", "_c: C"], "_c: C")
            .expect("C", [38, 84, 94, 194]),
        with(gemm, json!({"transB": true, "beta": 1}), &["_a: A", "_b: B", "_c: D"], "_c: C")
            .expect("C", [24, 52, 42, 97]),
        with(gemm, json!({"transA": true}), &["_a: A[0:2, 0:2]", "_b: B[0:2, 1:3]"], "_c: C")
            .expect("C", [22, 27, 29, 36]),
        with(
            "blas.nodes.gemv.Gemv",
            json!({"transA": true, "alpha": "0.5", "beta": "2"}),
            &["_A: C", "_x: A[0, 0:2]", "_y: D"],
            "_y: D",
        )
        .expect("D", [23.5, 45.0]),
        with("blas.nodes.dot.Dot", json!({}), &["_x: A[0:2, 2]", "_y: D"], "_result: C[0, 1]")
            .expect("C", [1, 150, 3, 4]),
    ]);
}

#[test]
fn reductions_keep_the_other_axes() {
    let reduce = |properties: Value, shape: &str, output: &str| {
        applying(
            "standard.nodes.reduce.Reduce",
            properties,
            &format!("A: int32[2, 1, 3], B: int64[{shape}]"),
            &["A"],
            output,
        )
    };
    let sum = |axes: Value| json!({"wcr": "lambda a, b: a + b", "identity": 0, "axes": axes});
    check_all([
        reduce(sum(json!([0])), "3", "B").expect("B", [5, 7, 9]),
        reduce(sum(json!([1, 2])), "2, 1", "B").expect("B", [6, 15]),
        reduce(sum(json!(null)), "1", "B").expect("B", [21]),
        reduce(sum(json!([1])), "2, 3", "B").expect("B", 1..7),
        reduce(sum(json!([2])), "2", "B wcr a * b").given("B", [2, 3]).expect("B", [12, 45]),
        reduce(json!({"wcr": "lambda a, b: max(a, b)", "axes": [2]}), "2", "B").given("B", [4, 4]).expect("B", [4, 6]),
    ]);
}

#[test]
fn transposes_and_factorizations() {
    let square = |class: &str, properties: Value, inputs: &[&str], output: &str| {
        let data = "A: float64[3, 2], S: float64[2, 2], X: float64[2, 2]";
        applying(class, properties, data, inputs, output).given("S", [4, 2, 2, 10])
    };
    let (cholesky, solve) = ("linalg.nodes.cholesky.Cholesky", "linalg.nodes.solve.Solve");
    let permuted = json!({"axes": [2, 0, 1], "alpha": 2});
    check_all([
        applying(
            "linalg.nodes.transpose.Transpose",
            json!({}),
            "A: int16[2, 3], B: int16[3, 2]",
            &["_inp: A"],
            "_out: B",
        )
        .expect("B", [1, 4, 2, 5, 3, 6]),
        applying(
            "linalg.nodes.ttranspose.TensorTranspose",
            permuted,
            "A: int32[2, 1, 3], B: int32[3, 2, 1]",
            &["_inp_tensor: A"],
            "_out_tensor: B",
        )
        .expect("B", [2, 8, 4, 10, 6, 12]),
        square(cholesky, json!({}), &["_a: S"], "_b: X").expect("X", [2, 0, 1, 3]),
        square(cholesky, json!({"lower": false}), &["_a: S"], "_b: X").expect("X", [2, 1, 0, 3]),
        square(solve, json!({}), &["_ain: S", "_bin: S"], "_bout: X").expect("X", [1, 0, 0, 1]),
        square(solve, json!({}), &["_ain: S", "_bin: A[0:2, 1]"], "_bout: X[1, 0:2]")
            .expect("X", [71.0, 71.0, 1.0 / 3.0, 1.0 / 3.0]),
    ]);
}
