//! Element types, and data that is reached through pointers.

use crate::harness::{check_all, code_of, text};

#[test]
fn narrow_floats_round_when_they_are_stored() {
    let through = |ty: &str, given: [f64; 6], expected: [f64; 6]| {
        let source = format!("sdfg NAME(x: float64[6], y: float64[6]) {{ transient t: {ty}[6]; t = x; y = t }}");
        text(&source).given("x", given).expect("y", expected)
    };
    let (inf, nan, tiny) = (f64::INFINITY, f64::NAN, 2f64.powi(-24));
    check_all([
        through("float16", [2049.0, 2051.0, 65519.0, 65520.0, 1.5 * tiny, nan], [2048.0, 2052.0, 65504.0, inf, 2.0 * tiny, nan]),
        through("bfloat16", [257.0, 259.0, -3.15, 1e39, 0.0, -inf], [256.0, 260.0, -3.15625, inf, 0.0, -inf]),
        through("float8_e4m3fn", [17.0, 19.0, 460.0, 500.0, 0.002, -1.0], [16.0, 20.0, 448.0, nan, 0.001953125, -1.0]),
        through("float8_e5m2", [9.0, 11.0, 57344.0, 1e5, 1e-9, -0.3], [8.0, 12.0, 57344.0, inf, 0.0, -0.3125]),
        // In half precision the first sum would lose its 1.
        text("sdfg NAME(x: float16[3], y: float16[2]) { y[0] = x[0] + x[1] + x[2]; map i in 0:3 { y[1] min= sqrt(x[i]) } }")
            .given("x", [2048, 1, 1])
            .expect("y", [2050, 1]),
    ]);
}

#[test]
fn vectors_compute_lane_by_lane() {
    let vectors = |statement: &str| {
        let source = format!(
            "sdfg NAME(x: vector(float32, 2)[2], y: vector(float32, 2)[2]) {{ map i in 0:2 {{ {statement} }} }}"
        );
        text(&source).given("x", [1, 4, 9, 16])
    };
    check_all([
        vectors("y[i] = 2.0 * x[i] - x[1 - i] / 2").expect("y", [-2.5, 0.0, 17.5, 30.0]),
        vectors("y[i] = sqrt(x[i]) if x[i] > 2 else -x[i]").expect("y", [-1, 2, 3, 4]),
        vectors("y[0] += x[i]").expect("y", [81, 91, 71, 71]),
        vectors(r#"tasklet (a = x[i]) -> (b = y[i]) "b[0] = a[1]; b[1] = a[i]""#).expect("y", [4, 1, 16, 16]),
        vectors(r#"tasklet cpp (a = x[i]) -> (b = y[i]) "dace::vec<float, 2> c = a * 2; b = c + a[0];""#)
            .expect("y", [3, 9, 27, 41]),
        text(
            r#"sdfg NAME(x: float32[4], y: float32[4], total: float32[1]) {
              map i in 0:4:2 {
                tasklet (a: vector(float32, 2) = x[i:i + 2]) -> (
                  b: vector(float32, 2) = y[i:i + 2], c: vector(float32, 2) = total[0] @wcr(sum),
                ) "b = a * a; c = a"
              }
            }"#,
        )
        .given("x", 1..=4)
        .expect("y", [1, 4, 9, 16])
        .expect("total", [81]),
    ]);
}

#[test]
fn structs_are_built_read_and_resolved() {
    text(
        r#"sdfg NAME(x: float64[N], at: int32[1], most: float64[1]) {
          transient best: struct("NAME_pair", index = int32, new = float64)[1]
          tasklet () -> (b = best[0]) "b.index = -1; b.new = -1e38"
          map i in 0:N {
            tasklet (a = x[i]) -> (
              b = best[0] @wcr(lambda p, q: p if p.new >= q.new else q),
            ) "b = NAME_pair(new=a, index=i)"
          }
          tasklet (b = best[0]) -> (i = at[0], m = most[0]) "i = b.index; m = b.new"
        }"#,
    )
    .given("x", [3, 9, 2, 9])
    .with("N", 4)
    .expect("at", [1])
    .expect("most", [9])
    .check();
}

#[test]
fn a_reference_shares_the_memory_that_it_was_set_to() {
    check_all([
        // Neither loop may be fused with the other, nor the temporary be dropped.
        text(
            "sdfg NAME(x: float64[N], y: float64[N], pick: int32) {
              transient t: float64[N]
              reference r: float64[N]
              t = 0
              if pick > 0 { bind r <- t } else { bind r <- y }
              map i in 0:N { r[i] = x[i] }
              map i in 0:N { y[i] = t[N - 1 - i] + 1 }
            }",
        )
        .given("x", 1..=3)
        .with("N", 3)
        .with("pick", 1)
        .expect("y", [4, 3, 2]),
        text(
            "sdfg NAME(y: int64[2]) {
              transient s: int64
              reference r: int64[1]
              s = 1
              bind r <- s
              y[0] = s
              r[0] = 5
              y[1] = s
            }",
        )
        .expect("y", [1, 5]),
        text(
            "sdfg NAME(y: float64[3]) {
              reference r: float64[1]
              for i in 0:3 { bind r <- y[i]; r[0] += i }
            }",
        )
        .expect("y", [71, 72, 73]),
    ]);
}

#[test]
fn a_view_may_have_another_type() {
    text(
        "sdfg NAME(x: float32[2], y: uint32[2]) {
          view bits: uint32[2]
          x = 2 * x
          state { bind bits <- x; y = bits >> 23 }
        }",
    )
    .given("x", [1, 4])
    .expect("x", [2, 8])
    .expect("y", [128, 130])
    .check();
}

#[test]
fn a_transient_structure_has_memory_for_its_members() {
    text(
        "structure NAME_inner { values: float64[N, 2]; count: int32 }
        structure NAME_outer { inner: NAME_inner; scale: float64 }
        sdfg NAME(x: float64[N], y: float64[N]) {
          transient s: NAME_outer
          view count: int32[1]
          s.scale = 10
          s.inner.count = N - 1
          map i in 0:N, j in 0:2 { s.inner.values[i, j] = x[i] + j }
          state { bind count <- s.inner.count }
          for i in 0:count { y[i] = s.scale * s.inner.values[i, 1] }
        }",
    )
    .given("x", 1..=3)
    .with("N", 3)
    .expect("y", [20, 30, 71])
    .check();
}

#[test]
fn tiles_and_thread_local_data_keep_their_elements() {
    check_all([
        text("sdfg NAME(x: int32[10], y: int32[4]) { copy x[tiled(1, 8, 5, 2)] -> y }")
            .given("x", 0..10)
            .expect("y", [1, 2, 6, 7]),
        text(
            "sdfg NAME(y: float64[N]) {
              transient scratch: float64[2] @CPU_ThreadLocal
              scratch = 0
              map i in 0:N {
                map j in 0:2 @Sequential { scratch[j] = i + j }
                y[i] = scratch[0] * scratch[1]
              }
            }",
        )
        .with("N", 3000)
        .expect("y", (0..3000).map(|i| i * (i + 1))),
    ]);
}

#[test]
fn a_temporary_has_the_alignment_that_it_asks_for() {
    let source = r#"sdfg NAME(y: int64[2], n: int64) {
      symbol N: int64
      transient small: float64[2] @alignment(256)
      transient large: float64[N] @alignment(4096)
      tasklet cpp () -> (a = small, b = large, c = y) "c[0] = uintptr_t(a) % 256; c[1] = uintptr_t(b) % 4096;"
    }"#;
    text(source).with("N", 5).with("n", 0).expect("y", [0, 0]).check();
    assert!(code_of(source).contains("alignas(256)"));
}
