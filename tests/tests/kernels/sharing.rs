//! Memory that threads, pointers and C++ reach behind the optimizer's back.

use crate::harness::{check_all, code_of, text};

#[test]
fn a_private_array_may_be_first_used_behind_a_branch() {
    text(
        "sdfg NAME(y: float64[N]) { map i in 0:N { nested () -> () {
          transient t: float64[64]
          if i % 2 == 0 { map j in 0:32 { t[j] = i + j }; y[i] = t[i] }
        } } }",
    )
    .with("N", 4)
    .expect("y", [0, 71, 4, 71])
    .check();
}

#[test]
fn iterations_that_share_thread_local_data_keep_their_order() {
    text(
        r#"sdfg NAME(x: float64[N, N], y: float64[N, N]) {
          transient s: float64[1] @CPU_ThreadLocal
          s[0] = 0
          map i in 0:N @CPU_Multicore { map j in 0:N @Sequential {
            tasklet (a = x[j, i], p = s[0]) -> (b = y[j, i], q = s[0]) "q = a + (p if j > 0 else 0.0); b = q"
          } }
        }"#,
    )
    .given("x", 1..=4)
    .with("N", 2)
    .expect("y", [1, 2, 4, 6])
    .check();
    let through_reference = "sdfg g(y: float64[N]) {
      transient s: float64[8] @CPU_ThreadLocal
      reference r: float64[8]
      s = 0
      bind r <- s
      map i in 0:N { r[0] = i; y[i] = r[i % 8] }
    }";
    assert!(!code_of(through_reference).contains("omp parallel"));
}

#[test]
fn a_team_updates_one_element_under_one_kind_of_lock() {
    let code = code_of(
        r#"sdfg g(y: int64[1]) { map t in 0:1 @CPU_Persistent {
          tasklet () -> (a = y[0] @wcr(sum), b = y[0] @wcr(max)) "a = 1; b = 0"
        } }"#,
    );
    assert!(code.contains("omp critical") && !code.contains("omp atomic"), "{code}");
}

#[test]
fn callbacks_are_called_in_order() {
    let code =
        code_of("sdfg g(y: float64[N]) { symbol f: callback([float64], [float64]); map i in 0:N { y[i] = f(y[i]) } }");
    assert!(code.contains("f(y[i])") && !code.contains("#pragma omp"), "{code}");
}

#[test]
fn a_stream_of_one_state_starts_empty_each_time() {
    text(
        r#"sdfg NAME(y: int64[3]) {
          stream s: int64
          for t in 0:3 { state {
            map i in 0:2 @Sequential { tasklet () -> (b = s'q) "b = 10 * t + i" }
            tasklet (a = s'q) -> (b = y[t]) "b = a"
          } }
        }"#,
    )
    .expect("y", [0, 10, 20])
    .check();
}

#[test]
fn addresses_that_are_kept_see_later_writes() {
    check_all([
        text(
            r#"sdfg NAME(y: float64[N], seen: float64[1]) {
              transient t: float64[N]
              t = 1
              tasklet cpp (a = t) -> () @state_fields("double* p;") @side_effects "__state->p = a;"
              map i in 0:N { t[i] = 2 }
              tasklet cpp () -> (b = seen[0]) "b = __state->p[0];"
              map i in 0:N { y[i] = t[i] + 1 }
            }"#,
        )
        .with("N", 2)
        .expect("y", [3, 3])
        .expect("seen", [2]),
        text(
            "sdfg NAME(y: int64[4]) {
              transient u: int64[4]
              reference r: int64[4]
              map i in 0:4 { y[i] = i; u[i] = i }
              bind r <- u
              for t in 0:2 { copy r[0:3] -> y[1:4]; bind r <- y }
            }",
        )
        .expect("y", [0, 0, 0, 1]),
        text(
            r#"sdfg NAME(y: int64[2]) {
              code @global(frame) "inline void NAME_put(int64_t& a) { a = 5; }"
              symbol K: int64
              set K = 1
              tasklet cpp () -> (b = y[0]) "NAME_put(K); b = K;"
              y[1] = K
            }"#,
        )
        .expect("y", [5, 5]),
    ]);
}

#[test]
fn rows_that_overlap_keep_their_loop_in_order() {
    let equal = "sdfg NAME(W: float64[N, 2] @strides(1, 1)) { for i in 0:N { W[i, 1] = W[i, 0] + 1 } }";
    let constant = "sdfg NAME(W: float64[9, 3] @strides(2, 1)) { for i in 0:9 { W[i, 2] = W[i, 0] + 1 } }";
    let summed = "sdfg NAME(W: float64[N, 2, 2] @strides(3, 2, 1)) { for i in 0:N { W[i, 1, 1] = W[i, 0, 0] + 1 } }";
    let short = "sdfg NAME(W: float64[N, K] @strides(K - 1, 1)) { for i in 0:N { W[i, K - 1] = W[i, 0] + 1 } }";
    let padded = "sdfg NAME(W: float64[N, K] @strides(1024, 1)) { for i in 0:N { W[i, 2] = W[i, 0] + 1 } }";
    assert!(code_of(padded).contains("#pragma omp"));
    for source in [equal, constant, summed, short] {
        assert!(!code_of(source).contains("#pragma omp"), "{source}");
    }
    assert!(code_of(&constant.replace("(2, 1)", "(3, 1)")).contains("#pragma omp"));
    text(
        "sdfg NAME(x: float64[N], y: float64[N]) {
          transient W: float64[N, 2] @strides(1, 1) @total_size(N + 1)
          W[0, 0] = 1
          for i in 0:N { W[i, 1] = W[i, 0] + x[i] }
          for i in 0:N { y[i] = W[i, 1] }
        }",
    )
    .with("N", 9)
    .given("x", [1; 9])
    .expect("y", 2..=10)
    .check();
}

#[test]
fn a_logical_reduction_over_nothing_leaves_a_number_as_it_is() {
    let reduced = |operator: &str, count: i32, result: i32| {
        text(&format!(
            "sdfg NAME(x: int32[4], y: int32[2]) {{
              symbol K: int64
              let s: int32 = 5
              map i in 0:K {{ y[0] = x[i] @wcr(lambda a, b: a {operator} b) }}
              map i in 0:K {{ s = x[i] @wcr(lambda a, b: a {operator} b) }}
              y[1] = s
            }}"
        ))
        .with("K", count)
        .given("x", [3, 0, 2, 7])
        .given("y", [5, 0])
        .expect("y", [result; 2])
    };
    let skipped = || {
        text(
            "sdfg NAME(x: int32[4], y: int32[1]) { map i in 0:4 {
              tasklet (a = x[i]) -> (b = y[0] @wcr(lambda a, b: a and b) @dynamic) \"if a > 9: b = a\"
            } }",
        )
        .given("x", [3, 0, 2, 7])
        .given("y", [5])
        .expect("y", [5])
    };
    crate::harness::check_on(sdfg_codegen::Target::Cuda, [skipped()]);
    crate::harness::check_all([
        skipped(),
        reduced("and", 0, 5),
        reduced("or", 0, 5),
        reduced("and", 4, 0),
        reduced("or", 4, 1),
    ]);
}

#[test]
fn a_variable_of_the_users_cpp_is_read_on_its_side_of_a_call() {
    let around = |body: &str| {
        text(&format!(
            r#"sdfg NAME(x: float64[N]) {{
              code @global(frame) "static int NAME_count = 0; inline void NAME_bump() {{ ++NAME_count; }}"
              {body}
            }}"#
        ))
        .with("N", 2)
        .given("x", [10, 20])
    };
    let add =
        r#"map i in 0:N { tasklet (a = x[i]) -> (b = x[i]) @ignored_symbols("NAME_count") "b = a + NAME_count" }"#;
    check_all([
        around(r#"tasklet () -> (b = x[1]) @ignored_symbols("NAME_count") "a = NAME_count; NAME_bump(); b = a""#)
            .expect("x", [10, 0]),
        around(&format!("{add}\ntasklet () -> () @side_effects \"NAME_bump()\"\n{add}")).expect("x", [11, 21]),
    ]);
}

#[test]
fn a_member_needs_a_fixed_size() {
    let source = "structure S { v: float64[M] }
    sdfg g(y: float64[N]) { symbol M: int64; transient s: S; set M = N; map i in 0:M { s.v[i] = i; y[i] = s.v[i] } }";
    let errors = sdfg_ide::Snapshot::new(source.into()).generate(&Default::default()).unwrap_err();
    assert!(errors[0].message.contains("is set while the graph runs"), "{errors:?}");
}
