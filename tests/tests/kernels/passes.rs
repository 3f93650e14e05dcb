//! Each pass on a graph that it improves, and on those like it that it must leave alone.

use crate::harness::{Case, check_all, text};

const N: usize = 19;

/// Over the matrices `A` to `C`, the vectors `x` to `z` and the scalar `a`.
fn graph(body: &str) -> Case {
    let arguments = "A: float64[N, N], B: float64[N, N], C: float64[N, N], x: float64[N], y: float64[N], z: float64[N]";
    let mut rng = fastrand::Rng::with_seed(1);
    let case = text(&format!("sdfg NAME({arguments}, a: float64) {{\n{}\n}}", body.replace("; ", "\n")));
    let arrays = [("A", N * N), ("B", N * N), ("C", N * N), ("x", N), ("y", N), ("z", N)];
    let case = arrays.iter().fold(case, |case, (name, size)| case.given(name, (0..*size).map(|_| rng.f64() / 8.0)));
    case.with("N", N as f64).with("a", 1.5).compared()
}

fn check(remark: &str, improved: &[&str], left: &[&str]) {
    for (bodies, is_improved) in [(improved, true), (left, false)] {
        for body in bodies {
            let remarks = graph(body).remarks();
            assert_eq!(remarks.contains(remark), is_improved, "{body}\n{remarks}");
        }
    }
    check_all(improved.iter().chain(left).map(|body| graph(body)));
}

#[test]
fn loops_that_multiply_matrices_become_a_call() {
    check(
        "is a matrix product",
        &[
            "map i in 0:N, j in 0:N, k in 0:N { C[i, j] += A[i, k] * B[k, j] }",
            "map k in 2:N, j in 1:N - 1, i in 0:N - 3 { C[i + 3, j] += a * B[j - 1, k] * A[k - 2, i] }",
            "map i in 0:N, j in 0:N { let s: float64 = 0; map k in 0:N { s += A[i, k] * A[j, k] }; C[i, j] = s }",
            "map i in 0:N, j in 0:N { let s: float64 = 0; map k in 30:N { s += A[i, k] * B[k, j] }; C[i, j] = s }",
        ],
        &[
            "map i in 0:N, j in 0:N { map k in 0:i { C[i, j] += A[i, k] * B[k, j] } }",
            "map i in 0:N, j in 0:N, k in 0:N { C[i, j] += A[k, k] * B[i, j] }",
            "map i in 0:N, j in 0:N, k in 0:N { C[i, j] += A[i, k] * B[k, j] * x[k] }",
            "for i in 0:N { for j in 0:N { for k in 0:N { C[i, j] = C[i, j] + C[i, k] * B[k, j] } } }",
        ],
    );
}

#[test]
fn a_product_reads_past_a_scaled_or_transposed_copy() {
    let around =
        |between| format!("transient T: float64[N, N]; map i in 0:N, j in 0:N {{ T[i, j] = a * A[j, i] }}; {between}");
    check(
        "reads the source of `T`",
        &[&around("C = T @ B")],
        &[&around("A[0, 1] = 5; C = T @ B"), &around("A = T @ B")],
    );
}

#[test]
fn products_with_one_matrix_share_a_sweep() {
    check(
        "passes over `A` become 1",
        &["transient t: float64[N]; t = A @ x; y = t @ A", "y = A @ x; z = x @ A", "A = A + B; y = A @ x"],
        &["y = A @ x; z = A @ y", "y = x @ A; z = A @ y"],
    );
}

#[test]
fn a_nest_that_walks_across_a_matrix_gets_a_transposed_copy() {
    check(
        "along a transposed copy of `A`",
        &[
            "for i in 0:N { for k in 0:N { let s: float64 = a * A[i, k]; map j in 0:i + 1 { C[i, j] += s * A[j, k] } } }",
            "for i in 1:N { for j in 0:N { let s: float64 = 0; map k in 0:i { s += A[i, k] * A[k, j] }; A[i, j] = A[i, j] - s } }",
        ],
        &[
            "for j in 0:N { for i in 1:N { A[i, j] = A[i - 1, j] * 2 } }",
            "for i in 0:N { if a > 0 { for k in 0:N { let s: float64 = B[i, k]; map j in 0:N { C[i, j] += s * A[j, k] } } } }",
            "nested (W: float64[N, N] = A[2:N, :]) -> () @window { for i in 0:N { for k in 0:N {
                let s: float64 = B[i, k]; map j in 0:N - 2 { C[i, j] += s * W[j, k] } } } }",
        ],
    );
}

#[test]
fn recurrences_along_rows_run_in_strips() {
    check(
        "so that each iteration takes all its steps",
        &["for j in 1:N { map i in 0:N { A[i, j] = A[i, j - 1] + B[i, j] } }"],
        &["for j in 1:N { map i in 1:N { A[i, j] = A[i - 1, j - 1] + B[i, j] } }"],
    );
}

#[test]
fn iterations_that_share_a_line_run_side_by_side() {
    check(
        "which share their loads",
        &[
            "map i in 0:N, j in 0:N { y[j] += x[i] * A[i, j] }",
            "map i in 2:N { map j in 0:N { y[i] += A[i, j] * x[j] }; z[i] = x[i] + 1 }",
        ],
        &[
            "map i in 0:N { map j in 0:i { y[j] += x[i] * A[i, j] } }",
            "for i in 0:N { map j in 0:N { y[j] = y[j] * x[i] + A[i, j] } }",
            "map i in 0:N - 9 { let s: float64 = 0; map j in 0:9 { y[i + j] += x[j]; s += x[j] }; z[i] = s }",
        ],
    );
}

#[test]
fn a_cheap_temporary_between_stencils_is_computed_where_it_is_read() {
    let chain = |value: &str, between: &str| {
        format!(
            "transient t: float64[N]; map i in 0:N - 1 {{ t[i] = {value} }}; {between}map i in 1:N - 1 {{ y[i] = t[i] - t[i - 1] }}"
        )
    };
    check(
        "computes `t` again",
        &[&chain("x[i + 1] - x[i]", "")],
        &[&chain("x[i + 1] - x[i]", "x[3] = 7; "), &chain("y[i + 1]", ""), &chain("exp(x[i]) * sin(x[i])", "")],
    );
}

#[test]
fn stencils_are_tiled_in_time_only_if_they_stay_near_their_row() {
    let steps =
        |second: &str| format!("for t in 0:5 {{ map i in 1:N - 1 {{ y[i] = x[i - 1] + x[i + 1] }}; {second} }}");
    check(
        "tiled in time",
        &[&steps("x = y"), &steps("map i in 1:N - 1 { x[i] = y[i] + z[t] }; x[0] = x[1]")],
        &[
            &steps("x = y; x[0] = x[N - 2]"),
            &steps("x = y; z[0] = x[t]"),
            &steps("x = y; map i in 0:N { z[0] += x[i] }"),
        ],
    );
}

#[test]
fn a_recurrence_divides_by_a_literal_without_losing_an_exact_quotient() {
    let body = "for i in 1:N { x[i] = floor((x[i - 1] + 1) * 49 / 49.0) }";
    check("reciprocal", &[body], &["map i in 0:N { x[i] = x[i] / 49.0 }"]);
}

#[test]
fn products_that_add_to_one_matrix_do_not_share_threads() {
    let body = "map b in 0:N, i in 0:N, j in 0:N, k in 0:N { C[i, j] += A[i, k] * B[k, j] }";
    let remarks = graph(body).remarks();
    assert!(remarks.contains("is a matrix product") && remarks.contains("runs `b` in order"), "{remarks}");
    graph(body).check();
}

#[test]
fn only_a_nest_that_just_fills_an_argument_stores_past_the_cache() {
    let filling = [
        "map i in 1:N - 2 { y[i + 1] = a * x[i] + z[i - 1] }",
        "map i in 0:N, j in 3:N { let t: float64 = A[i, j] - x[i]; C[i, j - 1] = t * t }",
    ];
    check(
        "past the cache",
        &filling,
        &[
            "map i in 0:N { y[i] = a * x[i] + y[i] }",
            "map i in 0:N { C[i, 0] = x[i] }",
            "map i in 0:N { y[i] = x[i]; z[i] = x[i] }",
            "map i in 0:N { map j in 0:i { C[i, j] = A[i, j] } }",
            "map i in 0:N { let k: int64 = x[i] > 9; C[k + 1, i - N * k] = x[i] }",
            "map i in 0:N { if x[i] > 0.05 { y[i] = x[i] } }",
        ],
    );
    // Rows of several blocks, which start at every offset in a line.
    let long = |(body, n): (&str, usize)| {
        let case = text(&format!("sdfg NAME(A: float32[M, N], C: float32[M, N]) {{\n{body}\n}}"));
        case.given("A", (0..17 * n).map(|at| at as f64))
            .given("C", vec![-1.0; 17 * n])
            .with("M", 17.0)
            .with("N", n as f64)
    };
    let rows = "map i in 0:M, j in 2:N - 1 { C[i, j + 1] = A[i, j] + 1 }";
    let cases = [(rows, 163), (rows, 2), ("map j in 1:N { C[3, j] = 2 * A[1, j - 1] }", 701)].map(long);
    assert!(cases.iter().all(|case| case.remarks().contains("past the cache")));
    check_all(cases.map(Case::compared));
}

#[test]
fn a_saved_line_lets_a_nest_overwrite_what_it_reads() {
    let through_temporary = |ranges: &str, value: &str| {
        format!(
            "transient T: float64[N, N]; for k in 0:N {{ map {ranges} {{ T[i, j] = {value} }}; map {ranges} {{ A[i, j] = T[i, j] }} }}"
        )
    };
    check(
        "saves what it would overwrite",
        &[
            &through_temporary("i in 0:N, j in 0:N", "min(A[i, j], A[i, k] - A[k, j])"),
            &through_temporary("i in 1:N, j in 2:N - 1", "A[i, j] - A[k, j + 1] * A[j, k] * A[k, k]"),
            &through_temporary("i in k + 1:N, j in 0:N", "A[i, j] - A[k + 1, j]"),
            &through_temporary("i in 0:N, j in k + 3:N", "A[i, j] - A[k, j]"),
            "transient t: float64[N]; map i in 0:N { t[i] = x[i] - x[4] }; map i in 0:N { x[i] = t[i] }",
        ],
        &[
            &through_temporary("i in 1:N, j in 0:N", "A[i - 1, j] - A[k, j]"),
            &through_temporary("i in 0:N, j in 0:N", "A[i, j] - A[k + 1, j] if k < N - 1 else 0"),
            &through_temporary("i in 0:N, j in 0:N", "A[j, i]"),
            &through_temporary("i in 0:N, j in 0:N // (k + 1)", "A[i, j] - A[k, j]"),
        ],
    );
}

#[test]
fn growing_dot_products_run_in_batches_if_their_heads_stay() {
    let solving = |then: &str| format!("for i in 0:N {{ z[i] = A[i, 0:i] @ x[0:i]; x[i] = y[i] - z[i]; {then} }}");
    let improved = [
        &solving(""),
        &solving("A[i, i] = x[i]"),
        "for i in 2:N { z[0] = x[1:i - 1] @ A[i - 1, 2:i]; x[i - 1] = y[i] - z[0] }",
        "for i in 1:N { for j in 0:i { z[0] = A[i, 0:j] @ A[j, 0:j]; A[i, j] = A[i, j] - z[0] } }",
    ];
    // Enough rows for batches, of whole numbers that stay small.
    let long = |body: &str| {
        let fill =
            "transient A: int64[N, N] @lifetime(Persistent); map i in 0:N, j in 0:N { A[i, j] = (i * i + 3 * j) % 11 }";
        let body = body.replace("y[i] - z[i]", "z[i] % 7 + 1").replace("- z[0]", "- z[0] % 7");
        let body = format!("{fill}; {body}; y = A[N - 1, :]").replace("; ", "\n");
        let case = text(&format!("sdfg NAME(x: int64[N], y: int64[N], z: int64[N]) {{\n{body}\n}}"));
        assert!(case.remarks().contains("dot products at once"), "{body}");
        ["x", "y", "z"].iter().fold(case, |case, it| case.given(it, vec![2.0; 531])).with("N", 531.0).compared()
    };
    check_all(improved.map(long));
    check(
        "dot products at once",
        &improved,
        &[
            &solving("x[0] = x[i]"),
            &solving("A[N - 1, 0] = x[i]"),
            "for i in 1:N { z[i] = A[i, 0:i] @ x[0:i]; x[i - 1] = y[i] - z[i] }",
            "for i in 0:N { x[i] = A[i, i:N] @ y[i:N] + x[0] }",
        ],
    );
}

#[test]
fn a_temporary_of_both_branches_leaves_a_map_its_threads() {
    let body = "transient T: float64[N, N]
        map m in 0:N { for i in 0:N { T[m, i] = A[i, 0:i] @ B[m, 0:i]; B[m, i] = y[i] - T[m, i] } }
        map m in 0:N, i in 0:N { C[m, i] = T[N - 1 - m, i] }";
    let remarks = graph(body).remarks();
    assert!(remarks.contains("dot products at once") && !remarks.contains("`m` in order"), "{remarks}");
    assert_eq!(remarks.matches("shares `m` among threads").count(), 2, "{remarks}");
    graph(body).check();
}

#[test]
fn a_sum_over_indirect_reads_stays_off_vector_lanes() {
    check(
        "on vector lanes",
        &["let s: float64 = 0; map i in 0:N { s += x[i] * y[i] }; z[0] = s"],
        &["let s: float64 = 0; map i in 0:N { let k: int64 = x[i] > 0.05; s += x[i] * y[k] }; z[0] = s"],
    );
}
