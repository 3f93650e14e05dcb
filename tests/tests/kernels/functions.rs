//! The functions that tasklets call, and the Python around the calls.

use std::f64::consts::{LN_2, PI};

use crate::harness::{Case, check_all, text};

/// Each row is an expression of `a`, a value for `a`, and the result.
fn table(ty: &str, rows: &[(&str, f64, f64)]) -> Case {
    let lines: String =
        rows.iter().enumerate().map(|(at, row)| format!("a = v[{at}]; w[{at}] = {}\n", row.0)).collect();
    let count = rows.len();
    text(&format!("sdfg NAME(x: {ty}[{count}], y: float64[{count}]) {{ tasklet (v = x) -> (w = y) {lines:?} }}"))
        .given("x", rows.iter().map(|row| row.1))
        .expect("y", rows.iter().map(|row| row.2))
}

#[test]
fn every_element_wise_function_has_its_value() {
    const EULER: f64 = 0.577_215_664_901_532_9;
    const ZETA_3: f64 = 1.202_056_903_159_594_2;
    let reals = [
        ("sigmoid(a)", LN_2, 2.0 / 3.0),
        ("rsqrt(a)", 16.0, 0.25),
        ("frac(a)", -2.75, -0.75),
        ("lerp(2, 10, a)", 0.25, 4.0),
        ("reciprocal(a)", 8.0, 0.125),
        ("neg(a)", 3.0, -3.0),
        ("erfinv(erf(a))", 0.3, 0.3),
        ("erfinv(erf(a))", -2.0, -2.0),
        ("erfinv(a)", 1e-300, 0.0),
        ("erfinv(a)", 1.0, f64::INFINITY),
        ("erfinv(a)", 1.0 - 2f64.powi(-53), 5.863_584_748_755_168),
        ("digamma(a)", 1.0, -EULER),
        ("digamma(a)", -0.5, 2.0 - EULER - 2.0 * LN_2),
        ("trigamma(a)", 1.0, PI * PI / 6.0),
        ("trigamma(a)", -0.5, PI * PI / 2.0 + 4.0),
        ("polygamma(2, a)", 1.0, -2.0 * ZETA_3),
        ("polygamma(3, a)", 0.5, PI.powi(4)),
        ("lgamma(a)", 3.0, LN_2),
        ("heaviside(a, 0.5)", 0.0, 0.5),
        ("heaviside(a, 0.5)", -1.0, 0.0),
        ("deg2rad(a)", 90.0, PI / 2.0),
        ("rad2deg(a)", PI, 180.0),
        ("logaddexp(a, a)", 1000.0, 1000.0 + LN_2),
        ("logaddexp2(a, 0)", 3.0, 9f64.log2()),
        ("ldexp(a, 3)", 1.5, 12.0),
        ("fma(a, a, 1)", 3.0, 10.0),
        ("iround(a) / 2", 2.6, 1.0),
        ("ifloor(a)", -0.5, -1.0),
        ("np_float_pow(a, -1)", 4.0, 0.25),
        ("sqrtf(a)", 2.0, 2f32.sqrt().into()),
        ("expm1(complex(a, pi)).real", 0.0, -2.0),
        ("log2(complex(a, 0)).real", 8.0, 3.0),
        ("log1p(complex(a, 0)).real * 1e20", 1e-20, 1.0),
        ("sign_numpy_2(complex(3, a)).imag + sign_numpy_2(-a)", 4.0, -0.2),
        ("sign(complex(0, a)).real + 10 * sign(complex(3, a)).real", -4.0, 9.0),
        ("round(complex(3, a)).imag", 4.6, 5.0),
        ("isnan(complex(1, a))", f64::NAN, 1.0),
    ];
    let integers =
        [("logical_right_shift(a, 28)", -1.0, 15.0), ("ftn_modulo(a, 3)", -1.0, 2.0), ("ipow(a, 3)", -2.0, -8.0)];
    check_all([table("float64", &reals), table("int32", &integers)]);
}

fn script(code: &str) -> Case {
    let source = format!(
        r##"sdfg NAME(x: float64[2], y: float64[4]) {{
          code @global(frame) "inline long NAME_half(long n) {{ return n / 2; }}"
          tasklet (a = x) -> (b = y) {code:?}
        }}"##
    );
    text(&source).given("x", [-7.5, 2.0])
}

#[test]
fn python_has_lambdas_two_results_and_the_users_functions() {
    check_all([
        script("py_divmod(a[0], a[1], b[0], b[1])\nnp_frexp(a[0], b[2], b[3])").expect("y", [-4.0, 0.5, -0.9375, 3.0]),
        script("f = lambda p, q: p * q + a[1]\nb[0] = f(a[0], f(1, 1))").expect("y", [-20.5, 71.0, 71.0, 71.0]),
        // The result has the function's own type, so the division is one of integers.
        script("n = NAME_half(15)\nb[0] = n / 2\nb[3] = max(n, 9) + sqrt(NAME_half(8))").expect("y", [3, 71, 71, 11]),
        script("for i in range(3, -1, -int(a[1])):\n  assert i > 0, 'odd'\n  b[i] = i").expect("y", [71, 1, 71, 3]),
        script("p = a + 1\nb[0] = p[0]\nb[1] = a is None").expect("y", [2, 0, 71, 71]),
    ]);
}

#[test]
fn a_tasklet_may_step_a_symbol_of_the_control_flow() {
    let stepping = |tasklet: &str| {
        let source = format!("sdfg NAME(y: int64[1]) {{ set k = 1; while k < 20 {{ {tasklet} }} }}");
        text(&source).expect("y", [71 + 1 + 3 + 9])
    };
    check_all([
        stepping(r#"tasklet () -> (b = y[0] @wcr(sum)) "b = k; k *= 3""#),
        stepping(r#"tasklet cpp () -> (b = y[0] @wcr(sum)) "b = k; k *= 3;""#),
        text(r#"sdfg NAME(y: int64[2]) { for k in 0:2 { tasklet cpp () -> (b = y[k]) "int k = 5; k += 1; b = k;" } }"#)
            .expect("y", [6, 6]),
    ]);
}
