//! What a tasklet's Python and C++ compute.

use sdfg_tests::{Graph, State};
use serde_json::json;

use crate::harness::{Case, case, check_all};

/// `code` reads `a` and `b`, of the given types, and assigns `c`, a `float64`.
fn computes(types: [&str; 2], [a, b]: [f64; 2], code: &str, c: f64) -> Case {
    computes_in("2.0.0b2", types, [a, b], code, c)
}

fn computes_in(version: &str, [x, y]: [&str; 2], [a, b]: [f64; 2], code: &str, c: f64) -> Case {
    let graph = Graph::new("g").version(version).data(&format!("A: {x}[1], B: {y}[1], C: float64[1]"));
    let state = State::of_tasklet(&["a: A[0]", "b: B[0]"], code, &["c: C[0]"]);
    case(graph.then(state)).with("A", a).with("B", b).expect("C", [c])
}

#[test]
fn integer_arithmetic_is_that_of_cpp() {
    const INT: [&str; 2] = ["int32"; 2];
    check_all([
        computes(INT, [-7.0, 2.0], "c = a / b", -3.0),
        computes(INT, [-7.0, 2.0], "c = a // b", -4.0),
        computes_in("1.0.2", INT, [-7.0, 2.0], "c = a // b", -3.0),
        computes(INT, [-7.0, 2.0], "c = a % b", -1.0),
        computes(INT, [-7.0, 2.0], "c = py_mod(a, b)", 1.0),
        computes(INT, [7.0, 2.0], "c = a - (b - 1) - -b", 8.0),
        computes(INT, [7.0, 2.0], "c = a * (5 / b)", 14.0),
        computes(INT, [7.0, 2.0], "c = (a & b == 2) + (a | 8 << b) + ~b", 37.0),
        computes(INT, [7.0, 40.0], "c = dace.int64(1) << b", (1u64 << 40) as f64),
        computes(INT, [0.0, 0.0], "c = dace.int64(100000) * 100000", 1e10),
        computes(["uint8", "uint8"], [200.0, 100.0], "c = a + b", 300.0),
        computes(["uint8", "uint8"], [200.0, 100.0], "c = dace.uint8(a + b)", 44.0),
        computes(["uint32", "int32"], [1.0, 2.0], "c = a - b", 4294967295.0),
        computes(["uint32", "int32"], [1.0, -1.0], "c = a < b", 1.0),
        computes(["uint32", "int64"], [1.0, -1.0], "c = a < b", 0.0),
        computes(INT, [-12.0, 18.0], "c = gcd(a, b) * 1000 + lcm(a, b) + abs(a) / 24.0", 6036.5),
        computes(INT, [5.0, 0.0], "c = b != 0 and a / b > 1", 0.0),
    ]);
}

#[test]
fn floats_keep_their_types_and_their_special_values() {
    const FLOAT: [&str; 2] = ["float64"; 2];
    check_all([
        computes(["float32", "float32"], [16777216.0, 1.0], "c = a + b", 16777216.0),
        computes(["float32", "float32"], [16777216.0, 1.0], "c = a + 1.0", 16777217.0),
        computes(FLOAT, [1e100, 1.0], "c = b + (a - a)", 1.0),
        computes(FLOAT, [f64::NAN, 1.0], "c = a * 0.0", f64::NAN),
        computes(FLOAT, [f64::NAN, 1.0], "c = not (a < b)", 1.0),
        computes(FLOAT, [1.0, 0.0], "c = -a / b", f64::NEG_INFINITY),
        computes(FLOAT, [1.0, 0.0], "c = min(math.inf, a, 3) + isnan(math.nan)", 2.0),
        computes(FLOAT, [-7.5, 2.0], "c = a // b + py_mod(a, b)", -3.5),
        computes(FLOAT, [-7.9, 2.0], "c = dace.int32(a)", -7.0),
        computes(FLOAT, [3.0, 4.0], "c = math.sqrt(a * a + b ** 2) * cos(pi)", -5.0),
        computes(FLOAT, [4.0, 1.5], "c = a ** b + a ** -2 + a ** -0.5", 8.5625),
        computes(["int32", "int32"], [2.0, -2.0], "c = a ** b", 0.25),
        computes(["int32", "int32"], [3.0, 2.0], "c = a ** 3 / b", 13.0),
    ]);
}

#[test]
fn statements_run_as_in_python() {
    const INT: [&str; 2] = ["int64"; 2];
    check_all([
        computes(INT, [3.0, 4.0], "if a > b:\n    t = 1\nelif a == b:\n    t = 2\nelse:\n    t = 3\nc = t", 3.0),
        computes(INT, [3.0, 4.0], "a, b = b, a\nc = a * 10 + b", 43.0),
        computes(INT, [3.0, 4.0], "t: dace.float32 = a\nt /= b\nc = t", 0.75),
        computes(INT, [16777217.0, 0.0], "t: float = a\nc = t", 16777216.0),
        computes(INT, [2.0, 9.0], "s = 0\nfor i in range(b, a, -2):\n    s += i\nc = s * 10 + i", 243.0),
        computes(
            INT,
            [0.0, 9.0],
            "c = 0\nfor i in range(b):\n    if i == 2:\n        continue\n    if i == 5:\n        break\n    c += i",
            8.0,
        ),
        computes(
            INT,
            [27.0, 0.0],
            "while a != 1:\n    a = a // 2 if a % 2 == 0 else 3 * a + 1\n    b += 1\nc = b",
            111.0,
        ),
    ]);
}

#[test]
fn complex_numbers_mix_with_reals() {
    let graph = Graph::new("g").data("Z: complex128[2], W: complex64, R: float64[1], S: complex128[1]");
    let code = "r = abs(z[0]) + z[1].imag\ns = 2 * z[0] ** 2 + conj(z[1]) * 1j - w";
    let each = State::of_tasklet(&["z: Z", "w: W"], code, &["r: R[0]", "s: S[0]"]);
    let sum = State::of_map("i = 0:N", &["z: Z[i]"], "s = z", &["s: S[0] wcr a + b"]);
    let huge = State::of_tasklet(&["z: Z[0]"], "r = abs(z) / 1e200", &["r: R[0]"]);
    check_all([
        case(graph.clone().symbols("N").then(each).then(sum))
            .given("Z", [3, 4, 1, 2])
            .given("W", [1, 1])
            .with("N", 2)
            .expect("R", [7])
            .expect("S", [-9, 54]),
        case(graph.then(huge))
            .given("Z", [3e200, 4e200, 0.0, 0.0])
            .given("W", [0, 0])
            .given("S", [0, 0])
            .expect("R", [5]),
    ]);
}

#[test]
fn connectors_index_their_subsets() {
    let graph = Graph::new("g").data("A: int32[3, 4], I: int32[2], B: int32[4]");
    let with = |state: State| case(graph.clone().then(state)).given("A", 0..12).given("I", [2, 1]).given("B", [0; 4]);
    let guarded = "b = a[0, 0] if k[0] > 2 and a[k[0] * 1000000000, k[1]] > 0 else a[k[0], k[1]]";
    check_all([
        with(State::of_tasklet(&["a: A[1:3, 1:4:2]"], "b = a[1, 1]", &["b: B[0]"])).expect("B", [11, 0, 0, 0]),
        with(State::of_tasklet(&["a: A[0:3, 2]"], "b[1] = a[2]", &["b: B[2:4]"])).expect("B", [0, 0, 0, 10]),
        with(State::of_tasklet(&["a: A", "k: I"], guarded, &["b: B[0]"])).expect("B", [9, 0, 0, 0]),
        with(State::of_map("i = 0:4", &["a: A[1, i]"], "if a % 2:\n    b = a", &["b: B[i] dynamic"]))
            .expect("B", [0, 5, 0, 7]),
        with(State::of_map("i = 0:3, j = 0:4", &["a: A[i, j]"], "b[a % 3] = a", &["b: B wcr a + b"]))
            .expect("B", [18, 22, 26, 0]),
    ]);
}

#[test]
fn cpp_sees_its_connectors_symbols_and_state() {
    let mut state = State::new();
    let tasklet = state.tasklet_in("CPP", "total = twice(A) + row[N - 1] + ++__state->calls; // trailing");
    state.set(tasklet, "code_global", json!({"string_data": "#define twice(x) (2 * x)", "language": "CPP"}));
    state.set(tasklet, "code_init", json!({"string_data": "__state->calls = 100 * N;", "language": "CPP"}));
    state.set(tasklet, "state_fields", json!(["int calls;"]));
    state.connect(&[], &["A: X[0, 1]", "row: X[1, 0:N]"], tasklet, &["total: Y[0]"]);
    let graph = Graph::new("g").symbols("N").data("X: float64[2, N], Y: float64[1]").then(state);
    case(graph).given("X", 0..6).with("N", 3).calls(2).expect("Y", [309]).check();
}

#[test]
fn names_may_be_keywords_of_cpp() {
    let graph = Graph::new("g").symbols("new").data("double: float64[new], std: float64[new], state: float64");
    let map = State::of_map(
        "register = 0:new",
        &["int: double[register]", "NAN: state"],
        "auto = int * NAN",
        &["auto: std[register]"],
    );
    case(graph.then(map)).given("double", [1, 2]).with("new", 2).with("state", 3).expect("std", [3, 6]).check();
}
