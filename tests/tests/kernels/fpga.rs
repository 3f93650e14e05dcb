//! Graphs for an FPGA, in both emulations and on the host, and graphs for a CPU that go to an FPGA.

use sdfg_codegen::{Options, Target};
use sdfg_ide::Snapshot;

use crate::harness::{Case, check_on, text};

fn on_every_target(cases: &[Case]) {
    [Target::Xilinx, Target::Intel, Target::Cpu].into_iter().for_each(|target| check_on(target, cases.to_vec()));
}

fn file(source: &str, options: &Options, ending: &str) -> String {
    let files = Snapshot::new(source.into()).generate(options).unwrap().files;
    files.into_iter().find(|file| file.path.ends_with(ending)).unwrap().text
}

fn to(target: Target) -> Options {
    Options { target, ..Options::default() }
}

#[track_caller]
fn assert_has(text: &str, lines: &[&str]) {
    let code = text.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    lines.iter().for_each(|line| assert!(code.contains(line), "no `{line}` in:\n{text}"));
}

fn through_streams() -> Vec<Case> {
    let feedback = "sdfg NAME(x: float64[N] @FPGA_Global, y: float64[N] @FPGA_Global) {
      stream question, answer: float64 @FPGA_Local
      state {
        nested {
          for i in 0:N { question.push(x[i]); y[i] = answer.pop() }
        }
        map i in 0:N @FPGA_Device { answer.push(question.pop() + i) }
      }
    }";
    let dealt = "sdfg NAME(x: int32[6] @FPGA_Global, y: int32[6] @FPGA_Global) {
      stream lanes: int32[3] @FPGA_Local(depth = 2)
      state {
        map i in 0:6 @FPGA_Device { lanes[i % 3].push(x[i]) }
        map i in 0:6 @FPGA_Device { y[i] = lanes[i // 2].pop() }
      }
    }";
    let regrouped = "sdfg NAME(x: vector(float32, 4)[2] @FPGA_Global, y: float32[8] @FPGA_Global) {
      stream wide: vector(float32, 4) @FPGA_Local
      stream pairs, doubled: vector(float32, 2) @FPGA_Local
      dataflow {
        copy x -> wide
        library Gearbox(from_memory = wide'1) -> (to_kernel = pairs) @size(\"2\")
        map i in 0:4 @FPGA_Multi_Pumped { doubled.push(2 * pairs'1.pop()) }
        copy doubled'1 -> y
      }
    }";
    let private = "sdfg NAME(x: int32[4] @FPGA_Global, y: int32[4] @FPGA_Global) {
      stream chain: int32[4] @FPGA_Local
      state {
        map i in 0:4 @FPGA_Device { chain[0].push(x[i]) }
        map p in 0:3 @FPGA_Device @unroll {
          transient held: int32[4] @FPGA_Local
          map i in 0:4 @FPGA_Device { held[i] = chain[p].pop() }
          map i in 0:4 @FPGA_Device { chain[p + 1].push(held[3 - i] + 10 * p) }
        }
        map i in 0:4 @FPGA_Device { y[i] = chain[3].pop() }
      }
    }";
    vec![
        text(feedback).with("N", 3).given("x", [5, 6, 7]).expect("y", [5, 7, 9]).calls(2),
        text(dealt).given("x", 0..6).expect("y", [0, 3, 1, 4, 2, 5]),
        text(regrouped).given("x", 0..8).expect("y", (0..8).map(|it| 2 * it)),
        text(private).given("x", 0..4).expect("y", [33, 32, 31, 30]).calls(3),
    ]
}

fn in_memory() -> Vec<Case> {
    let banked = "sdfg NAME(x: int32[2, 3], y: int32[2, 3]) {
      transient a: int32[2, 3] @FPGA_Global(memorytype = HBM, bank = \"0:2\")
      transient b: int32[2, 3] @FPGA_Global(bank = \"1:3\")
      transient c: int32[2, 3] @FPGA_Global(memorytype = HBM, bank = \"4:6\")
      copy x -> a
      map i in 0:3 @FPGA_Device { map k in 0:2 @Unrolled { b[1 - k, i] = a[k, i] } }
      copy b -> c
      copy c -> y
    }";
    let counted = "sdfg NAME(y: int64[8] @FPGA_Global) {
      pipeline i in 0:2, j in 1:4 @FPGA_Device @init_size(1) @drain_size(1) @init_overlap(False) @drain_overlap(False) @iterators(at = 0) {
        tasklet () -> (out = y) \"\"\"
          out[at] = -1 if __ij_init else -2 if __ij_drain else 10 * i + j
          at = at + 1
          \"\"\"
      }
    }";
    let steered = "sdfg NAME(x: float64[4], y: float64[1]) {
      const weights: float64[4] = [1, 2, 3, 4]
      transient data: float64[4] @FPGA_Global
      transient total: float64 @FPGA_Global
      copy x -> data
      transient seen: float64
      total = 0
      seen = 0
      while seen < 100 {
        map i in 0:4 @FPGA_Device { if i > 0 { total += weights[i] * data[i] } }
        state @location(is_FPGA_kernel = \"False\") { copy total -> seen }
      }
      copy total -> y
    }";
    let reinterpreted = "sdfg NAME(x: float32[8], y: float32[8]) {
      transient packed: vector(float32, 4)[2] @FPGA_Global @total_size(8)
      copy x -> packed
      map i in 0:2 @FPGA_Device { tasklet cpp (v = packed[i]) -> (w = packed[i]) \"w = v;\" }
      copy packed -> y
    }";
    let turned = "sdfg NAME(x: vector(float64, 2)[2] @FPGA_Global, y: vector(float64, 2)[2] @FPGA_Global) {
      map i in 0:2 @FPGA_Device {
        transient given, taken: float64[2] @FPGA_Registers
        tasklet (a = x[i]) -> (b = given) \"b = a\"
        map w in 0:2 @FPGA_Device @unroll { taken[w] = given[1 - w] }
        tasklet (a = taken) -> (b = y[i]) \"b = a\"
      }
    }";
    let stencil = "sdfg NAME(a: vector(float32, 2)[2] @FPGA_Global, b: vector(float32, 2)[2] @FPGA_Global) {
      library Stencil(a = a) -> (b = b) @FPGA_Device @code(string_data = \"b[0] = a[-1] + a[1]\", language = \"Python\")
    }";
    vec![
        text(turned).given("x", 0..4).expect("y", [1, 0, 3, 2]),
        text(stencil).given("a", [1, 2, 4, 8]).given("b", [0; 4]).expect("b", [0, 5, 10, 0]),
        text(banked).given("x", 0..6).expect("y", [3, 4, 5, 0, 1, 2]),
        text(counted).expect("y", [-1, 1, 2, 3, 11, 12, 13, -2]),
        text(steered).given("x", [9, 1, 2, 8]).expect("y", [120]),
        text(reinterpreted).given("x", 0..8).expect("y", 0..8),
    ]
}

/// DaCe's report 1036.
fn reduced_into_a_scalar() -> Case {
    let source = "sdfg NAME(x: float32[N] @FPGA_Global, y: float32[1] @FPGA_Global) {
      transient total: float32 @FPGA_Registers
      state {
        library Reduce(x) -> (total) @wcr(sum) @identity(0) @FPGA_Device
        y[0] = total
      }
    }";
    text(source).with("N", 4).given("x", 1..=4).expect("y", [10])
}

#[test]
fn graphs_for_an_fpga() {
    on_every_target(&[through_streams(), in_memory(), vec![reduced_into_a_scalar()]].concat());
}

#[test]
fn graphs_for_a_cpu() {
    let growing = "sdfg NAME(A: float64[N, N], y: float64[N]) {
      for k in 1:N {
        transient row: float64[k]
        map j in 0:k { row[j] = A[k, j] * 2 }
        map j in 0:k { y[k] += row[k - 1 - j] }
      }
    }";
    let numbers = "sdfg NAME(z: complex128[2], k: int8[2], flags: bool[2]) {
      map local in 0:2 {
        z[local] = (z[local] ** 2 + 1) / (z[local] + 1j)
        k[local] = min(k[local] // 2, 3)
        flags[local] = k[local] < 0
      }
    }";
    let cases = [
        text(growing).with("N", 3).given("A", 0..9).given("y", [0; 3]).expect("y", [0, 6, 26]),
        text(numbers)
            .given("z", [1, 2, 3, 0])
            .expect("z", [1, 1, 3, -1])
            .given("k", [-3, 9])
            .expect("k", [-2, 3])
            .expect("flags", [1, 0]),
        text("sdfg NAME(A: float64[2, 2], B: float64[2, 2]) { B := A @ A }")
            .given("A", 1..=4)
            .expect("B", [7, 10, 15, 22]),
    ];
    [Target::Xilinx, Target::Intel].into_iter().for_each(|target| check_on(target, cases.clone()));
}

const LOOPS: &str = "sdfg g(x: float32[N, 8] @FPGA_Global, y: float32[8] @FPGA_Global) {
  transient sums: float32[8] @FPGA_Local
  transient taps: float32[4] @FPGA_Registers
  state {
    map k in 0:8 @FPGA_Device { sums[k] = 0 }
    map i in 0:N, k in 0:8 @FPGA_Device {
      map u in 0:4 @FPGA_Device @unroll { taps[u] = u * x[i, k] }
      map once in 3:4 @FPGA_Device { sums[k] = sums[k] + taps[once] }
    }
    copy sums -> y
  }
}";

#[test]
fn loops_and_memory_have_their_pragmas() {
    let pipeline = "++k) {\n#pragma HLS PIPELINE II=1\n#pragma HLS LOOP_FLATTEN\n#pragma HLS DEPENDENCE variable=sums inter false\n";
    let registers = "float taps[4];\n#pragma HLS ARRAY_PARTITION variable=taps complete";
    let code = file(LOOPS, &to(Target::Xilinx), ".hls.cpp");
    assert_has(
        &code,
        &[pipeline, registers, "++u) {\n#pragma HLS UNROLL", "taps[3]", "m_axi port=x_fpga offset=slave bundle=gmem0"],
    );
    let lines = [
        "#pragma loop_coalesce\nfor (int64_t i",
        "#pragma ivdep array(sums)\nfor (int64_t k",
        "#pragma unroll\nfor (int64_t u",
    ];
    assert_has(&file(LOOPS, &to(Target::Intel), ".cl"), &lines);
    let resolved = LOOPS.replace("sums[k] = sums[k] +", "sums[k] +=");
    assert!(!file(&resolved, &to(Target::Xilinx), ".hls.cpp").contains("DEPENDENCE"));
}

#[test]
fn split_kernels_wait_for_each_other_and_are_linked_by_their_streams() {
    let source = "sdfg g(x: float32[N] @FPGA_Global(bank = 1), y: float32[N] @FPGA_Global) {
      transient a, b: float32[N] @FPGA_Global
      stream s: float32 @FPGA_Local(depth = 8)
      state k {
        map i in 0:N @FPGA_Device { a[i] = x[i] + 1 }
        map i in 0:N @FPGA_Device { b[i] = x[i] + 2 }
        map i in 0:N @FPGA_Device { s.push(a[i] * b[i]) }
        map i in 0:N @FPGA_Device { y[i] = s.pop() }
      }
    }";
    assert_eq!(file(source, &to(Target::Xilinx), ".hls.cpp").matches("SDFG_KERNEL").count(), 1);
    let options = Options { split_kernels: true, ..to(Target::Xilinx) };
    assert_has(
        &file(source, &options, ".cfg"),
        &["sp=k_0_kernel_1.m_axi_gmem1:DDR[1]", "stream_connect=k_2_kernel_1.s_axis:k_3_kernel_1.s_axis:8"],
    );
    assert_has(&file(source, &options, "g.cpp"), &["{\"k_2_kernel\", {a, b, N}, {0, 1}}"]);
}

#[test]
fn interfaces_are_split_only_where_no_read_needs_a_write() {
    let ports = |body: &str| {
        let source = format!("sdfg g(x: float32[N] @FPGA_Global) {{ state {{ {body} }} }}");
        file(&source, &Options { split_interfaces: true, ..to(Target::Xilinx) }, ".hls.cpp").matches("m_axi").count()
    };
    let step = "map i in 0:N @FPGA_Device { x[i] = x[i] + 1 }";
    assert_eq!([ports(step), ports(&format!("{step}; {step}"))], [2, 1]);
    let recurrences = [
        "pipeline i in 1:N @FPGA_Device { x[i] = x[i - 1] + x[i] }",
        "map i in 1:N @Sequential { x[i] = x[i - 1] + x[i] }",
        "map i in 0:N @FPGA_Device { x[i % 2] = i @wcr(lambda a, b: a * a + b) }",
    ];
    assert_eq!(recurrences.map(ports), [1; 3]);
}

#[test]
fn a_custom_conflict_resolution_keeps_its_dependence() {
    let source = "sdfg g(x: float32[N] @FPGA_Global, y: float32[4] @FPGA_Global) {
      transient t: float32[4] @FPGA_Local
      state {
        t = 0
        map i in 0:N @FPGA_Device { t[i % 2] = x[i] @wcr(lambda a, b: 0.5 * a + b * b) }
        copy t -> y
      }
    }";
    assert!(!file(source, &to(Target::Xilinx), ".hls.cpp").contains("DEPENDENCE"));
}

#[test]
fn data_arrives_through_bare_copies_and_across_launches() {
    let graph = |body: &str| {
        let parameters = "x: float32[4] @FPGA_Global, y: float32[4] @FPGA_Global";
        text(&format!("sdfg NAME({parameters}) {{\n{body}\n}}")).given("x", 1..5)
    };
    let reversed = "sdfg NAME(x: float32[4], y: float32[4]) { map i in 0:4 { copy x[i] -> y[3 - i] } }";
    let streamed = "stream s: float32 @FPGA_Local
      state {
        map i in 0:4 @FPGA_Device { copy x[i] -> s }
        map i in 0:4 @FPGA_Device { y[i] = s.pop() }
      }";
    let repeated = "transient t: float32[4] @FPGA_Local
      for k in 0:3 {
        state {
          map i in 0:4 @FPGA_Device { t[i] = x[i] + (t[i] if k > 0 else 0) }
          map i in 0:4 @FPGA_Device { y[i] = t[i] }
        }
      }";
    let resumed = "transient t: float32[4] @FPGA_Local
      map i in 0:4 @FPGA_Device { t[i] = x[i] }
      state { t = t + 1; y = 2 * t }";
    let truths = "transient t: bool[4] @FPGA_Local
      state {
        map i in 0:4 @FPGA_Device { tasklet cpp (a = x[i]) -> (b = t[i]) \"b = a / 10 - 0.1f;\" }
        map i in 0:4 @FPGA_Device { y[i] = t[i] }
      }";
    let inherited = "const P: int64 = 3
      const weights: float32[2] = [10, 20]
      map i in 0:4 @FPGA_Device { if i < P { y[i] = x[i] * weights[i % 2] } else { y[i] = 0 } }";
    on_every_target(&[
        text(reversed).given("x", 1..5).expect("y", [4, 3, 2, 1]),
        graph(streamed).expect("y", 1..5),
        graph(repeated).expect("y", [3, 6, 9, 12]),
        graph(resumed).expect("y", [4, 6, 8, 10]),
        graph(truths).expect("y", [0, 1, 1, 1]),
        graph(inherited).expect("y", [10, 40, 30, 0]),
    ]);
}

#[test]
fn only_an_element_that_waits_for_input_runs_by_itself() {
    let autoruns = |middle: &str| {
        let source = format!(
            "sdfg g(y: int32[4] @FPGA_Global) {{
              stream a, b: int32 @FPGA_Local
              state {{
                map i in 0:4 @FPGA_Device {{ a.push(i) }}
                map i in 0:{middle} @FPGA_Device {{ b.push(a.pop()) }}
                map i in 0:4 @FPGA_Device {{ y[i] = b.pop() }}
              }}
              symbol N: int64
            }}"
        );
        file(&source, &to(Target::Intel), ".cl").matches("((autorun))").count()
    };
    assert_eq!([autoruns("4"), autoruns("N")], [1, 0]);
}

#[test]
fn what_a_kernel_cannot_do_is_located() {
    let shared = "transient t: float16[4] @FPGA_Local\ndataflow {\nmap i in 0:4 @FPGA_Device { t[i] = 1 }\nmap i in 0:4 @FPGA_Device { x[i] = t'1[i] }\n}";
    let cases = [
        (
            Target::Xilinx,
            "map i in 0:4 @FPGA_Device { tasklet () -> (a = x[i]) \"print(i); a = 0\" }",
            "function of the host",
        ),
        (
            Target::Xilinx,
            "transient t: float32[100000000] @FPGA_Local\nstate { t := 1; x[0] = t[5] }",
            "larger than any chip",
        ),
        (Target::Xilinx, "stream s: float32 @FPGA_Local\nmap p in 0:5000 @Unrolled { s.push(x[0]) }", "more than 4096"),
        (
            Target::Xilinx,
            "map i in 0:2 @FPGA_Device { map p in 0:2 @Unrolled {\ntransient w: float32[2] @FPGA_ShiftRegister\n\
             copy x[i] -> w[1]\nx[2 + p] = w[0] } }",
            "within an unrolled map",
        ),
        (Target::Intel, "tasklet cpp (a = x[0]) -> (b = x[1]) \"b = std::sqrt(a);\"", "OpenCL C"),
        (Target::Intel, shared, "no type `float16`"),
        (Target::Intel, &shared.replace("float16", "float32"), "cannot share memory"),
        (Target::Intel, "tasklet systemverilog (a = x[0]) -> (b = x[1]) \"\"", "SystemVerilog"),
        (
            Target::Xilinx,
            "map i in 0:2 @FPGA_Device { tasklet systemverilog (a = x[i]) -> (b = x[2 + i]) \"\" }",
            "alone",
        ),
    ];
    for (target, body, words) in cases {
        let snapshot = Snapshot::new(format!("sdfg g(x: float32[4] @FPGA_Global) {{\n{body}\n}}").into());
        let errors = snapshot.generate(&to(target)).expect_err(body);
        let start = snapshot.source().range(&errors[0].location).start;
        assert!(errors[0].message.contains(words) && start > 35, "{body}: {errors:?}");
    }
}
