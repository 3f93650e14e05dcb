//! Streams, consume scopes, teams of threads, and a map's options for OpenMP.

use crate::harness::{check_all, code_of, text};

#[test]
fn a_stream_keeps_the_order_of_its_elements() {
    check_all([
        text(
            r#"sdfg NAME(x: int32[N], y: int32[N]) {
              stream kept: int32
              state {
                map i in 0:N { tasklet (a = x[i]) -> (b = kept'all @dynamic) "if a % 3 == 0: b = a" }
                copy kept'all -> y
              }
            }"#,
        )
        .with("N", 300)
        .given("x", 0..300)
        .expect("y", (0..300).map(|at| if at < 100 { 3 * at } else { 71 }))
        .calls(2),
        text(
            "sdfg NAME(x: float64[4], y: float64[4]) {
              stream lanes: float64[2]
              map i in 0:4 { lanes[i % 2].push(x[i]) }
              map i in 0:4 { y[i] = lanes[i // 2].pop() }
            }",
        )
        .given("x", 1..=4)
        .expect("y", [1, 3, 2, 4]),
        text(
            r#"sdfg NAME(x: float64[3], y: float64[1]) {
              stream s: float64
              copy x -> s
              tasklet cpp (queue = s @dynamic) -> (b = y[0]) "b = 0; for (double e; queue.pop_try(e);) b = 10 * b + e;"
            }"#,
        )
        .given("x", 1..=3)
        .expect("y", [123]),
    ]);
}

#[test]
fn a_consume_scope_runs_until_its_stream_is_empty_or_its_condition_holds() {
    let leaves = |options: &str, input: &str, code: &str| {
        let source = format!(
            "sdfg NAME(start: int32[1], count: int64[1]) {{
              stream work: int32
              count = 0
              copy start -> work
              consume p in 0:4 {options} @label(pool) {{
                tasklet (n = {input}) -> (more = work @dynamic, leaf = count[0] @wcr(sum) @dynamic) {code:?}
              }}
            }}"
        );
        text(&source).with("start", 10)
    };
    let split = "if n == 1: leaf = 1\nelif n > 1:\n  more = n - 1\n  more = n - 2";
    let in_chunks = "for i in range(__dace_pool_numelems):\n  if n[i] == 1: leaf = 1\n  elif n[i] > 1:\n    more = n[i] - 1\n    more = n[i] - 2";
    check_all([
        leaves("", "work", split).expect("count", [55]),
        leaves("@until(count[0] >= 20)", "work", split).expect("count", [20]),
        leaves("reads (work @allow_oob) @chunk(3)", "work[0:3] @allow_oob", in_chunks).expect("count", [55]),
    ]);
}

#[test]
#[cfg(not(target_os = "macos"))]
fn a_team_runs_its_scope_on_each_thread_and_shares_out_the_maps_in_it() {
    check_all([
        text(
            "sdfg NAME(y: int64[5], total: int64[1]) {
              map t in 0:1 @CPU_Persistent @omp_num_threads(4) { y[t] = 10 * t; total[0] += 1 }
            }",
        )
        .expect("y", [0, 10, 20, 30, 71])
        .expect("total", [75]),
        // The second map reads what other threads wrote in the first.
        text(
            "sdfg NAME(y: float64[N], product: float64[1]) {
              transient t: float64[N]
              map thread in 0:1 @CPU_Persistent {
                map i in 0:N @CPU_Multicore { t[i] = i }
                map i in 0:N @CPU_Multicore { y[i] += t[N - 1 - i] }
                map i in 0:1 @CPU_Multicore { product[0] = 2 @wcr(lambda a, b: a * b + 1) }
              }
            }",
        )
        .with("N", 500)
        .expect("y", (0..500).map(|i| 71 + 499 - i))
        .expect("product", [143]),
        text(
            r#"sdfg NAME(y: int32[8]) {
              map i in 0:8 @omp_num_threads(2) @omp_schedule(Static) @omp_chunk_size(3) {
                tasklet cpp () -> (b = y[i]) "b = 10 * omp_get_num_threads() + omp_get_thread_num();"
              }
            }"#,
        )
        .expect("y", [20, 20, 20, 21, 21, 21, 20, 20]),
    ]);
}

#[test]
fn collapse_and_unroll_reach_the_compiler() {
    let source = "sdfg NAME(y: float64[N, N, 3]) {
      map i in 0:N, j in 0:N @collapse(2) @omp_schedule(Guided) {
        map k in 0:3 @Sequential @unroll { y[i, j, k] = i + j + k }
      }
    }";
    let code = code_of(source);
    assert!(code.contains("parallel for collapse(2) schedule(guided)\n") && code.contains("GCC unroll 3"), "{code}");
    text(source).with("N", 2).expect("y", [0, 1, 2, 1, 2, 3, 1, 2, 3, 2, 3, 4]).check();
}
