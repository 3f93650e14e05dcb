//! The targets for FPGAs, in their emulation.

use std::process::Command;

use serde_json::json;

use crate::documents::in_repository;
use crate::sandbox::{Sandbox, finish};

/// The reader wants all of `early` before any of `late`, which the writer gives in turn.
const CROSSED: &str = "sdfg g(y: float32[8] @FPGA_Global) {
  stream early, late: float32 @FPGA_Local(depth = DEPTH)
  state {
    map i in 0:8 @FPGA_Device {
      early.push(1)
      fill: late.push(2)
    }
    nested (early, late) -> (y) {
      map i in 0:8 @FPGA_Device { drain: y[i] = early.pop() }
      map i in 0:8 @FPGA_Device { y[i] = y[i] + late.pop() }
    }
  }
}";

const ADDER: &str = r#"sdfg g(x: int32[N], step: int32, y: int32[N]) {
  x := 5
  tasklet systemverilog (a = x, by = step) -> (b = y) """
    assign s_axis_a_tready = m_axis_b_tready;
    assign m_axis_b_tvalid = s_axis_a_tvalid;
    assign m_axis_b_tdata = s_axis_a_tdata + by;
    """
}"#;

#[test]
fn a_fifo_that_is_too_shallow_is_a_deadlock() {
    let sandbox = Sandbox::with_text(&CROSSED.replace("DEPTH", "6"));
    for target in ["xilinx", "intel"] {
        let full = "fill` waits to push into `late`, which is full at its depth of 6";
        let words = ["deadlock", full, "g.sdfgt:6:", "waits to pop from `early`, which is empty", "9 |", "`depth`"];
        sandbox.sdfg(&format!("run g.sdfgt --target {target}")).expect(1, &words);
    }
    sandbox.sdfg("run g.sdfgt --target cpu").expect(0, &["mean 3.0"]);
    sandbox.write("g.sdfgt", CROSSED.replace("DEPTH", "7"));
    sandbox.sdfg("run g.sdfgt --repeat 2").expect(0, &["mean 3.0"]);
}

#[test]
fn a_stream_that_runs_dry_is_a_deadlock_on_the_host_too() {
    let sandbox = Sandbox::with_text(
        &CROSSED.replace("DEPTH", "9").replacen("0:8", "0:M", 1).replace("  stream", "  symbol M: int64\n  stream"),
    );
    sandbox.sdfg("run g.sdfgt --target cpu -D M=7").expect(1, &["deadlock", "pop from `early`", "g.sdfgt:10:"]);
    sandbox.sdfg("run g.sdfgt -D M=9").expect(0, &["nothing popped the last word of `early`"]);
}

#[test]
fn kernels_are_timed_by_their_events() {
    let sandbox = Sandbox::with_text(
        r#"sdfg g(y: float32[N] @FPGA_Global) {
          transient a, b: float32[N] @FPGA_Global
          state work @instrument("FPGA") { a := 1; b := 2; y := a + b }
        }"#,
    );
    sandbox.sdfg("run g.sdfgt --split-kernels --trace t.json").expect(0, &["mean 3.0"]);
    let trace: serde_json::Value = serde_json::from_str(&sandbox.read("t.json")).unwrap();
    let event = |name: &str| {
        let event = trace["traceEvents"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap();
        let [start, length] = ["ts", "dur"].map(|key| event[key].as_f64().unwrap());
        (start, start + length)
    };
    let [first, last, all, state] =
        ["Kernel work_0_kernel", "Kernel work_2_kernel", "Kernels of work", "State work"].map(event);
    assert!(state.0 <= all.0 && all.0 <= first.0 && first.1 <= last.0 && last.1 <= state.1, "{trace}");
}

#[test]
fn info_counts_kernels_and_processing_elements() {
    let counts = |name: &str| {
        let info = finish(Sandbox::new().command("info --format json").arg(in_repository(name))).json();
        json!([info["kernels"], info["processing_elements"], info["fpga"][0]["on_chip_bytes"]])
    };
    // Three arrays of five FIFOs of four words, and a row of A and one of C in each of four elements.
    assert_eq!(counts("examples/devices/fpga_systolic.sdfgt"), json!([1, 4, 4 * (3 * 5 * 4 + 4 * (16 + 32))]));
    assert_eq!(counts("examples/devices/fpga_hbm.sdfgt"), json!([1, 4, 0]));
    assert_eq!(counts("examples/stencil.sdfgt"), json!([0, 0, null]));
}

#[test]
#[ignore = "needs Verilator"]
fn a_circuit_is_simulated() {
    let sandbox = Sandbox::with_text(ADDER);
    for target in ["xilinx", "cpu"] {
        sandbox.sdfg(&format!("run g.sdfgt --target {target} -D N=9 -D step=37 --repeat 2")).expect(0, &["min 42"]);
    }
    sandbox.write("g.sdfgt", ADDER.replace("+ by;", "+ + ;"));
    sandbox.sdfg("build g.sdfgt -o out").expect(1, &["Verilator rejects this", "g.sdfgt:6:"]);
}

#[test]
fn a_missing_verilator_is_located() {
    let sandbox = Sandbox::with_text(ADDER);
    let mut command = sandbox.command("build g.sdfgt -o out");
    finish(command.env("PATH", sandbox.path("nothing"))).expect(1, &["needs Verilator", "g.sdfgt:3:"]);
}

#[test]
#[ignore = "needs CMake"]
fn the_emulation_runs_the_generated_kernel_itself() {
    for (target, kernels) in [("xilinx", "out/g.hls.cpp"), ("intel", "out/g.cl")] {
        let sandbox = Sandbox::with_text("sdfg g(y: float64[N]) { map i in 0:N { y[i] = 41 } }");
        sandbox.sdfg(&format!("gen g.sdfgt --target {target} -o out")).expect(0, &[]);
        let project = "cmake_minimum_required(VERSION 3.18)\nproject(p C CXX)\nadd_subdirectory(out)\n\
                       add_executable(main main.c)\ntarget_link_libraries(main sdfg_g)\n";
        sandbox.write("CMakeLists.txt", project);
        let main = "#include \"g.h\"\nint main(void) { double y[2]; g_run(__dace_init_g(2), y, 2); return y[1]; }\n";
        sandbox.write("main.c", main);
        let rebuilt = || {
            for arguments in [["-B", "build"], ["--build", "build"]] {
                finish(Command::new("cmake").args(arguments).current_dir(sandbox.path(""))).expect(0, &[]);
            }
            finish(&mut Command::new(sandbox.path("build/main"))).status
        };
        assert_eq!(rebuilt(), Some(41));
        sandbox.write(kernels, sandbox.read(kernels).replace("= 41.0", "= 42.0"));
        assert_eq!(rebuilt(), Some(42));
    }
}
