//! Code keeps its meaning. Each expected spelling gives the right value when that release compiles it.

use sdfg_ir::Generation::{self, One, Two};
use sdfg_tests::{Graph, Region, State};

use crate::{json_of, of_type, payload, program, written};

fn declarations(version: &str) -> Graph {
    Graph::new("g").version(version).symbols("n, x: float64").data("A: float64[2], B: int64[2]")
}

/// `a` is a float and `i` an integer.
fn tasklet(version: &str, value: &str, generation: Generation) -> String {
    let state = State::of_tasklet(&["a: A[0]", "i: B[0]"], &format!("o = {value}"), &["o: A[1]"]);
    let json = written(&declarations(version).then(state), generation);
    let code = of_type(&json["nodes"][0], "Tasklet")[0]["attributes"]["code"]["string_data"].as_str().unwrap();
    code.strip_prefix("o = ").unwrap().into()
}

/// `x` is a float and `n` an integer. What is written must stay as it is when it is written again.
fn assigned(value: &str, generation: Generation) -> String {
    let body = Region::new().assign_then(&format!("k = {value}"), State::new());
    let json = written(&declarations("2.0.0b2").body(body), generation);
    let [first, second] = [&json, &json_of(&program(&json), generation)]
        .map(|json| payload(&json["edges"][0])["assignments"]["k"].as_str().unwrap().to_owned());
    assert_eq!(first, second);
    first
}

#[test]
fn a_division_rounds_as_it_did() {
    assert_eq!(tasklet("1.0.2", "i // 2", Two), "int_floor(i, 2)");
    assert_eq!(tasklet("2.0.0b2", "i // 2", Two), "i // 2");
    assert_eq!(tasklet("2.0.0b2", "i // 2", One), "py_floor(i if 1 else 2, 2 if 1 else i)");
    assert_eq!(assigned("n // 2", One), "py_floor(int64_t(n), int64_t(2))");
    assert_eq!(tasklet("2.0.0b2", "a % 2", One), "fmod(a, 2)");
}

#[test]
fn a_function_that_the_module_lacks_is_taken_from_cpp() {
    for (value, one, two) in [
        ("math.sqrt(a)", "math.sqrt(a)", "math.sqrt(a)"),
        ("math.asin(a)", "asin(a)", "math.asin(a)"),
        ("math.floor(a)", "floor(a)", "floor(a)"),
        ("np.arctan(a)", "atan(a)", "atan(a)"),
        ("mine.floor(a)", "mine.floor(a)", "mine.floor(a)"),
    ] {
        assert_eq!([One, Two].map(|generation| tasklet("2.0.0b2", value, generation)), [one, two]);
    }
    assert_eq!(assigned("math.exp(x)", One), "exp(x)");
}

#[test]
fn a_cast_has_a_name_that_the_release_knows() {
    assert_eq!(tasklet("2.0.0b2", "int64(a)", One), "dace.int64(a)");
    assert_eq!(tasklet("2.0.0b2", "int64(a)", Two), "int64(a)");
    assert_eq!(tasklet("2.0.0b2", "uint8(a)", Two), "dace.uint8(a)");
    assert_eq!(assigned("dace.int64(x)", One), "int64_t(x)");
    assert_eq!(assigned("float64(n)", One), "double(n)");
}

#[test]
fn sympy_cannot_change_an_assigned_value() {
    for (value, expected) in [
        ("n / 2", "n / 2"),
        ("n / 2 * 2", "int_floor(n, 2) * 2"),
        ("(x + 1) / 2", "double(x + 1) / 2"),
        ("(x + 1) / n", "(x + 1) / n"),
        ("floor(x)", "floor(double(x))"),
        ("ceil(x)", "-floor(double(-x))"),
        ("math.sqrt(x)", "double(x) ** 0.5"),
        ("x % 0.25", "fmod(x, 0.25)"),
    ] {
        assert_eq!(assigned(value, Two), expected);
    }
    assert_eq!(assigned("ceil(x)", One), "ceil(x)");
}
