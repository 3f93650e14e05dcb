//! Faults in CPU code that people have reported against DaCe, each under the number of its report there.

use sdfg_codegen::Options;
use sdfg_ide::Snapshot;

use crate::harness::{check_all, code_of, text};

#[track_caller]
fn assert_refused(source: &str, words: &str) {
    let errors = Snapshot::new(source.into()).generate(&Options::default()).expect_err("it is refused");
    assert!(errors.iter().any(|error| error.message.contains(words)), "{errors:?}");
}

/// 2333. The guard's failure is a test of `sdfg run`.
#[test]
fn a_map_counts_upward_or_not_at_all() {
    assert_refused("sdfg g(y: float64[11]) { map i in 10:0:-1 @Sequential { y[i] = i } }", "step");
    let stepped = "sdfg NAME(y: float64[4]) { symbol a, b, s: int64; map i in a:b:s @Sequential { y[i] = i } }";
    assert!(code_of(stepped).contains("does not count upward"));
    let range = |a: i32, b: i32, s: i32| text(stepped).with("a", a).with("b", b).with("s", s);
    check_all([range(0, 4, 3).expect("y", [0, 71, 71, 3]), range(3, 1, 1).expect("y", [71; 4])]);
}

/// 2411
#[test]
fn a_store_converts_and_a_nested_graph_does_not_reinterpret() {
    text(r#"sdfg NAME(y: float32[2]) { tasklet () -> (b: float64 = y[0]) "b = 0.1" }"#)
        .expect("y", [0.1f32, 71.0])
        .check();
    assert_refused("sdfg g(y: float64[2]) { nested () -> (z: float32[2] = y) { z[0] = 1 } }", "float32");
}

/// 1334
#[test]
fn the_output_of_a_nested_graph_is_no_transient() {
    assert_refused("sdfg g(y: float64[1]) { nested () -> (s: float64 @transient = y[0]) { s = 1 } }", "transient");
}

/// 1868
#[test]
fn a_connector_takes_as_many_indices_as_it_has_dimensions() {
    assert_refused(
        r#"sdfg g(A: float64[4, 4], y: float64[1]) { tasklet (a = A) -> (b = y[0]) "b = a[0, 1, 2]" }"#,
        "but `a` has 2",
    );
}

/// 347
#[test]
fn a_connector_with_the_name_of_an_array_is_reported() {
    assert_refused(r#"sdfg g(A: float64[2], y: float64[1]) { tasklet (A = A[1]) -> (b = y[0]) "b = A" }"#, "`A`");
}

/// 2119
#[test]
fn a_library_node_that_has_no_valid_code_is_blamed() {
    let source = r#"sdfg g(A: float64[2, 3], C: float64[2, 2]) {
      library Einsum(a = A, b = A) -> (c = C) @einsum_str("ij,jk->ik")
    }"#;
    let snapshot = Snapshot::new(source.into());
    let errors = snapshot.generate(&Options::default()).unwrap_err();
    assert_eq!(
        snapshot.lines().position(snapshot.source().range(&errors[0].location).start, sdfg_formats::Unit::Chars).0,
        1
    );
    assert!(errors[0].message.contains("do not fit"), "{errors:?}");
}

/// 118 and 2083
#[test]
fn unexpanded_nodes_and_tasklets_without_data_are_valid() {
    let source = r#"sdfg NAME(A: float64[2, 2], B: float64[2, 2]) {
      library Transpose(_inp = A) -> (_out = B)
      map i in 0:2 { tasklet cpp () -> () "static_assert(true);" }
    }"#;
    text(source).given("A", 1..=4).expect("B", [1, 3, 2, 4]).check();
    assert_refused("sdfg g(y: float64[1]) { transient s: int64; set s = 1; y[0] = s }", "`s`");
}

/// 2391, 2550 and 2451
#[test]
fn bounds_keep_their_integer_meaning() {
    let symbols = |source| text(source).with("N", 15).with("M", 2);
    check_all([
        symbols("sdfg NAME(x: int32[2, 2, M], y: int32[2, 2, M]) { symbol N: int64; copy x[0:Min(2, N), :, Max(0, M - N):M] -> y[0:Min(2, N), :, Max(0, M - N):M] }")
            .given("x", 0..8)
            .expect("y", 0..8),
        symbols("sdfg NAME(y: int32[6]) { symbol M, N: int64; map i in 0:N // 2 - M { y[i] = i } }").expect("y", [0, 1, 2, 3, 4, 71]),
        symbols("sdfg NAME(y: int32[2]) { symbol N: int64; map i in 0:floor(N / 16 + 1 / 16) { y[i] = 5 } }").expect("y", [5, 71]),
    ]);
}

/// 2377
#[test]
fn a_temporary_is_allocated_after_the_branch_that_sizes_it() {
    let source = "sdfg NAME(y: float64[1], big: int32) {
      symbol n: int64
      transient t: float64[n]
      if big > 0 { set n = 100000 } else { set n = 2 }
      map i in 0:n { t[i] = i }
      y[0] = t[n - 1]
    }";
    check_all([text(source).with("big", 1).expect("y", [99999]), text(source).with("big", 0).expect("y", [1])]);
}

/// 1464
#[test]
fn each_declared_local_keeps_its_type() {
    let tasklet = |at: usize| format!(r#"tasklet () -> (b = y[{at}]) "t: dace.float32\nt = 0.1\nb = t""#);
    text(&format!("sdfg NAME(y: float64[2]) {{ state {{\n{}\n{}\n}} }}", tasklet(0), tasklet(1)))
        .expect("y", [0.1f32; 2])
        .check();
}

/// 1528
#[test]
fn updates_that_collide_only_with_each_other_lose_nothing() {
    let source = r#"sdfg NAME(y: int64[N + 1]) {
      map i in 0:N { tasklet () -> (a = y[i] @wcr(sum), b = y[i + 1] @wcr(sum)) "a = 1; b = 2" }
    }"#;
    let code = code_of(source);
    assert!(!code.contains("omp parallel") || code.contains("reduction(+ : y["), "{code}");
    text(source)
        .with("N", 999)
        .expect("y", (0..1000).map(|at| 71 + i32::from(at < 999) + 2 * i32::from(at > 0)))
        .check();
}

/// 1953 and 1967, on the host
#[test]
fn padded_copies_have_either_layout_and_empty_maps_do_nothing() {
    check_all([
        text("sdfg NAME(A: int32[3, 3] @column_major, B: int32[2, 2] @strides(1, 3)) { copy A[:2, :2] -> B }")
            .given("A", 0..9)
            .expect("B", [0, 1, 71, 3, 4]),
        text("sdfg NAME(y: int32[2]) { map i in 1:1 { y[i] = 0 }; map i in 1:0 { y[i] = 0 } }").expect("y", [71; 2]),
    ]);
}

/// 1853 and 1036, on the host
#[test]
fn a_reduction_into_a_scalar_may_start_from_infinity() {
    let source = "sdfg NAME(x: float64[N], y: float64[1]) {
      transient least: float64
      library Reduce(_in = x) -> (_out = least) @wcr(min) @identity(inf)
      y[0] = least
    }";
    text(source).with("N", 3).given("x", [5e300, 2e300, 9e300]).expect("y", [2e300]).check();
}
