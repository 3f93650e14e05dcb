//! Kernels for a GPU, run by the emulation. A number above a test is that of DaCe's report of the fault.

use sdfg_codegen::{Options, Target};
use sdfg_ide::Snapshot;

use crate::harness::{Case, check_on, text};

fn emulate(cases: impl IntoIterator<Item = Case>) {
    check_on(Target::Cuda, cases);
}

/// `gx` and `gy` are the device's copies of `x` and `y`.
fn on_device(x: &str, y: &str, body: &str) -> Case {
    text(&format!(
        "sdfg NAME(x: {x}, y: {y}) {{
          transient gx: {x} @GPU_Global
          transient gy: {y} @GPU_Global
          copy x -> gx
          copy y -> gy
          {body}
          copy gy -> y
        }}"
    ))
}

fn cuda(source: &str) -> String {
    let options = Options { target: Target::Cuda, ..Options::default() };
    Snapshot::new(source.into()).generate(&options).unwrap().files.remove(0).text
}

#[test]
fn a_map_of_any_rank_covers_its_range() {
    let five = "map a in 0:2, b in 0:3:2, c in 0:1, d in 0:2, e in 0:3 @GPU_Device { gy[12 * a + 3 * b + 3 * d + e] = gx[0] + e + 10 * d }";
    let triangle = "map i in 0:3 @GPU_Device { map j in 0:i @Sequential { gy[3 * i + j] = gx[0] } }";
    emulate([
        on_device("int32[1]", "int32[24]", five).with("x", 1).expect("y", [1, 2, 3, 11, 12, 13].repeat(4)),
        on_device("int32[1]", "int32[9]", triangle).with("x", 1).expect("y", [71, 71, 71, 1, 71, 71, 1, 1, 71]),
    ]);
}

#[test]
fn shared_memory_gets_its_barriers() {
    let reverse = |size: &str| {
        let body = format!(
            "map b in 0:80:40 @GPU_Device {{
              transient tile: int32[{size}] @GPU_Shared
              copy gx[b:b + 40] -> tile[0:40]
              map i in 0:40 @GPU_ThreadBlock {{ gy[b + i] = tile[39 - i] }}
            }}"
        );
        on_device("int32[N]", "int32[80]", &body)
            .given("x", 0..80)
            .with("N", 80)
            .expect("y", (0..40).rev().chain((40..80).rev()))
    };
    emulate([reverse("40"), reverse("N")]);
}

#[test]
fn conflicts_are_resolved_for_every_width_and_operation() {
    let fold = |ty: &str, wcr: &str, start: i32, expected: [i32; 2]| {
        let body = format!("map i in 0:70 @GPU_Device {{ gy[i % 2] = gx[i] @wcr({wcr}) }}");
        let ones = (0..70).map(|i| if i == 33 { 3 } else { 1 });
        on_device(&format!("{ty}[70]"), &format!("{ty}[2]"), &body)
            .given("x", ones)
            .given("y", [start; 2])
            .expect("y", expected)
    };
    let complex =
        on_device("complex128[3]", "complex128[2]", "map i in 0:3 @GPU_Device { gy[i % 2] = gx[i] @wcr(product) }");
    emulate([
        fold("int8", "sum", 1, [36, 38]),
        fold("float16", "sum", 1, [36, 38]),
        fold("int64", "sum", -50, [-15, -13]),
        fold("float32", "max", 2, [2, 3]),
        fold("float64", "product", 2, [2, 6]),
        fold("int32", "lambda a, b: a % 1000 + 2 * b", 0, [70, 74]),
        complex.given("x", [0, 1, 2, 0, 0, 1]).given("y", [1, 0, 1, 1]).expect("y", [-1, 0, 2, 2]),
    ]);
}

#[test]
fn reductions_go_by_warp_and_block() {
    let sum = "map i in 0:700 @GPU_Device @gpu_block_size(50) { gy[0] += gx[i] }";
    let by_warp = r#"map b in 0:2 @GPU_Device { map t in 0:32 @GPU_ThreadBlock {
      tasklet cpp (a = gx[32 * b + t]) -> (o = gy[32 * b + t]) "o = dace::warpReduce<dace::ReductionType::Max, int>::reduce(a);"
    } }"#;
    let by_block = r#"map b in 0:1 @GPU_Device { map t in 0:40 @GPU_ThreadBlock {
      transient total: int32[1] @Register
      library Reduce(_in = gx[2 * t:2 * t + 2]) -> (_out = total) @wcr(sum) @identity(0) @implementation("CUDA (block)")
      tasklet (a = total[0]) -> (o = gy[0] @dynamic) "if t == 0: o = a"
    } }"#;
    emulate([
        on_device("int32[700]", "int32[1]", sum).given("x", 0..700).expect("y", [71 + 699 * 350]),
        on_device("int32[64]", "int32[64]", by_warp).given("x", 0..64).expect("y", [[31; 32], [63; 32]].concat()),
        on_device("int32[80]", "int32[1]", by_block).given("x", 0..80).expect("y", [79 * 40]),
    ]);
    let code = cuda("sdfg g(x: float64[N], y: float64[1]) { map i in 0:N { y[0] += x[i] } }");
    assert!(code.contains("reduce_into") && !code.contains("atomic"), "{code}");
}

#[test]
fn a_persistent_kernel_waits_for_its_whole_grid() {
    let body = "map p in 0:0 @GPU_Persistent { for t in 0:3 {
      map i in 0:600 @GPU_Device { gy[i] = gx[599 - i] + 1 }
      map i in 0:600 @GPU_Device { gx[i] = gy[i] }
    } }";
    emulate([on_device("int32[600]", "int32[600]", body).given("x", 0..600).expect("y", (3..603).rev())]);
}

#[test]
fn an_offloaded_graph_keeps_scalars_and_host_code_right() {
    let scalars = "sdfg NAME(x: float64[N], y: float64[N]) {
      transient total: float64
      total = 0
      map i in 0:N { total += x[i] }
      while total > 1 { total = total / 2; x := x + total }
      tasklet cpp (a = x) -> (b = y[0]) \"b = a[1];\"
      map i in 1:N { y[i] = y[0] * x[i] }
    }";
    let rows = "sdfg NAME(A: float64[M, N], y: float64[M]) { map i in 0:M {
      transient row: float64[N]
      map j in 0:N { row[j] = 2 * A[i, j] }
      y[i] = 0
      map j in 0:N { y[i] += row[N - 1 - j] * j }
    } }";
    emulate([
        text(scalars).given("x", [1, 3]).with("N", 2).expect("x", [4, 6]).expect("y", [6, 36]),
        text(rows).given("A", 1..=6).with("M", 2).with("N", 3).expect("y", [8, 26]),
    ]);
}

#[test]
fn complex_functions_agree_with_the_hosts() {
    let pairs = ["sqrt(z) * sqrt(z)", "log(exp(z))", "asin(sin(z))", "acos(cos(z))", "atan(tan(z))", "asinh(sinh(z))"];
    let more = [
        "acosh(cosh(z))",
        "atanh(tanh(z))",
        "log1p(expm1(z))",
        "z ** z / exp((z - 1) * log(z))",
        "abs(z) ** 2 / conj(z)",
    ];
    let same = |value: &&str| {
        let body = format!("map i in 0:2 @GPU_Device {{ tasklet (z = gx[i]) -> (b = gy[i]) \"b = {value}\" }}");
        let numbers = [0.5, 0.25, 1.25, -0.75];
        on_device("complex128[2]", "complex128[2]", &body).given("x", numbers).expect("y", numbers)
    };
    emulate(pairs.iter().chain(&more).map(same));
}

#[test]
fn the_contiguous_index_goes_along_the_warp_whatever_the_layout() {
    for (layout, along) in [("", "j"), ("@column_major", "i")] {
        let code = cuda(&format!("sdfg g(A: float64[M, N] {layout}) {{ map i in 0:M, j in 0:N {{ A[i, j] = 1 }} }}"));
        assert!(code.contains(&format!("int64_t {along} = sdfg::gpu::x::index()")), "{code}");
    }
}

#[test]
fn only_what_is_read_or_partly_written_is_copied_in() {
    let copies_in = |range: &str| {
        let code = cuda(&format!("sdfg g(x: float64[N], y: float64[N]) {{ map i in {range} {{ y[i] = x[i] }} }}"));
        code.matches("HostToDevice").count()
    };
    assert_eq!([copies_in("0:N"), copies_in("1:N"), copies_in("0:N:2")], [1, 2, 2]);
}

#[test]
fn launches_that_share_nothing_overlap() {
    let code = |second: &str| {
        cuda(&format!(
            "sdfg g(x: float64[N], y: float64[M]) {{ map i in 0:N {{ x[i] += 1 }}; map i in 0:M {{ y[i] += {second} }} }}"
        ))
    };
    assert_eq!([code("1"), code("x[0]")].map(|code| code.matches("branch()").count()), [2, 0]);
}

/// 1953
#[test]
fn a_padded_copy_works_in_both_layouts() {
    let corner = |wide: &str, padded: &str| {
        text(&format!(
            "sdfg NAME(x: int32[4, 4], y: int32[2, 2]) {{
              transient a: int32[4, 4] @GPU_Global {wide}
              transient b: int32[2, 2] @GPU_Global {padded} @total_size(8)
              copy x -> a
              copy a[0:2, 0:2] -> b
              copy b -> y
            }}"
        ))
        .given("x", 0..16)
        .expect("y", [0, 1, 4, 5])
    };
    emulate([corner("", "@strides(4, 1)"), corner("@column_major", "@strides(1, 4)")]);
}

/// 1266
#[test]
fn a_grid_past_the_hardwares_limit_covers_its_range() {
    let body = "transient big: int8[N, 8] @GPU_Global
    big := 0 @GPU_Device
    map i in 0:N, j in 0:8 @GPU_Device @gpu_block_size(32, 2) { big[i, j] = gx[0] }
    map k in 0:N @GPU_Device { gy[0] += big[k, 7] }";
    emulate([on_device("int8[1]", "int32[1]", body).with("x", 1).with("N", 131071).expect("y", [71 + 131071])]);
}

/// 1967
#[test]
fn an_empty_range_launches_nothing() {
    let over = |range: &str| {
        on_device("int32[N]", "int32[2]", &format!("map i in {range} @GPU_Device {{ gy[i] = gx[0] }}"))
            .with("N", 1)
            .with("x", 1)
            .expect("y", [71, 71])
    };
    emulate(["1:1", "1:0", "N:1", "1:N - 1"].map(over));
}

/// 2120
#[test]
fn a_call_waits_for_its_kernels() {
    let code = cuda("sdfg g(A: float64[N] @GPU_Global) { map i in 0:N @GPU_Device { A[i] = 1 } }");
    assert!(
        code.contains("N, A);\n    state.gpu.wait();\n}") || code.contains("A, N);\n    state.gpu.wait();\n}"),
        "{code}"
    );
}

#[test]
fn what_a_block_computes_together_reaches_all_of_its_threads() {
    let halves = "sdfg NAME(A: float16[M, N], y: float16[M]) { map i in 0:M {
      let s: float16 = 0
      map j in 0:N { s += A[i, j] }
      y[i] = s
    } }";
    let filled = "map i in 0:2 @GPU_Device {
      transient t: int32[4] @Register
      t := gx[i, :] * 2
      gy[i] = t[0] + t[3]
    }";
    let set_once = "map i in 0:2 @GPU_Device {
      let s: int32 = 0
      map j in 0:N @GPU_Device { if j == 2 { s = gx[i, j] } }
      gy[i] = s
    }";
    let by_hand = r#"map b in 0:1 @GPU_Device { map t in 0:4 @GPU_ThreadBlock {
      transient tile: int32[4] @GPU_Shared
      tasklet cpp (a = gx[t]) -> (s = tile, o = gy[t]) "s[t] = a; __syncthreads(); o = s[3 - t];"
    } }"#;
    emulate([
        text(halves).given("A", 1..=6).with("M", 2).with("N", 3).expect("y", [6, 15]),
        on_device("int32[2, 4]", "int32[2]", filled).given("x", 0..8).expect("y", [6, 22]),
        on_device("int32[2, N]", "int32[2]", set_once).given("x", 0..8).with("N", 4).expect("y", [2, 6]),
        on_device("int32[4]", "int32[4]", by_hand).given("x", 0..4).expect("y", [3, 2, 1, 0]),
    ]);
}

#[test]
fn all_updates_of_an_array_take_the_lock_if_one_does() {
    let code = cuda(
        r#"sdfg g(y: int32[2] @GPU_Global) { map i in 0:64 @GPU_Device {
          tasklet () -> (a = y[i % 2] @wcr(sum), b = y[i % 2] @wcr(lambda p, q: p % 9 + q)) "a = 1; b = 1"
        } }"#,
    );
    assert!(code.matches("exclusively").count() == 2 && !code.contains("atomic"), "{code}");
}

#[test]
fn code_that_counts_on_its_thread_is_refused_where_that_is_not_sure() {
    let bodies = [
        (r#"map t in 0:N @GPU_ThreadBlock { tasklet cpp () -> (o = y[t]) "o = threadIdx.x;" }"#, "must be constants"),
        (r#"map t in 0:4 @GPU_ThreadBlock { tasklet cpp () -> (o = y[t]) "o = blockIdx.x;" }"#, "can name only"),
        (
            r#"transient r: int32 @Register
            tasklet cpp () -> (p = r, o = y) "p = 5; o[0] += 1;"
            map t in 1:4 @GPU_ThreadBlock { y[t] = r }"#,
            "both through a pointer",
        ),
    ];
    for (body, phrase) in bodies {
        let source = format!("sdfg g(y: int32[N] @GPU_Global) {{ map b in 0:1 @GPU_Device {{ {body} }} }}");
        let errors = Snapshot::new(source.into()).generate(&Options::default()).unwrap_err();
        assert!(errors[0].message.contains(phrase), "{errors:?}");
    }
}
