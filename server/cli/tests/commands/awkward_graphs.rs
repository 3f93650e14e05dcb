//! Names and sizes that are awkward for generated code: in every target, binding and build file.

use std::process::Command;

use crate::sandbox::{Sandbox, finish};

/// What ends a comment or a string, or starts a substitution, in any language that is written. It has its escapes.
const TEXT: &str = r#"*/ ??/ -} ]] ${X} [exit] \"\n#error escaped\r#error escaped \\"#;
/// Has the text as a symbol, a struct, a field and labels.
const NAMED: &str = r#"sdfg g(a: float64[`TEXT`], p: struct("TEXT", `TEXT` = int8)[2], b: float64[2, 2], c: float64[2, 2]) {
  for t in 0:3 @label("TEXT") { a = a + t }
  b[0, 0] = p[0].`TEXT`
  library MatMul(_a = b, _b = b) -> (_c = c) @label("TEXT") @instrument("Timer")
}"#;
const CORES: &str = r#"sdfg g(x: int32[4], y: int32[4]) {
  tasklet systemverilog (a = x) -> (b = y) @ip_cores(dict(`TEXT` = dict(
    name = "TEXT", vendor = "TEXT", version = "TEXT", params = dict(`TEXT` = "TEXT")))) "assign m_axis_b_tdata = 0;"
}"#;
const BINDINGS: &str = "--bindings cpp,fortran,go,haskell";

#[track_caller]
fn run(sandbox: &Sandbox, line: &str) {
    let words: Vec<_> = line.split_whitespace().collect();
    let mut command = Command::new(words[0]);
    command.args(&words[1..]).current_dir(sandbox.path(""));
    finish(command.env("GOCACHE", sandbox.path("go-cache")).env("GOFLAGS", "-buildvcs=false")).expect(0, &[]);
}

#[track_caller]
fn assert_no_escape(sandbox: &Sandbox, folder: &str) {
    for (path, bytes) in sandbox.files(folder) {
        let Ok(text) = String::from_utf8(bytes) else { continue };
        let is_escape = |line: &&str| line.starts_with("#error escaped") || line.ends_with("escaped \\");
        assert_eq!(text.split('\n').find(is_escape), None, "{path:?}");
        assert!(!text.contains('\r') && !text.contains("??/"), "{path:?}");
    }
}

#[test]
fn any_name_builds_for_every_target() {
    let sandbox = Sandbox::with_text(&NAMED.replace("TEXT", TEXT));
    for target in ["cpu", "cuda", "hip", "xilinx", "intel"] {
        sandbox.sdfg(&format!("build g.sdfgt --target {target} --emulate {BINDINGS} -o {target}")).expect(0, &[]);
        assert_no_escape(&sandbox, target);
        assert!(!sandbox.read(&format!("{target}/CMakeLists.txt")).contains("${X}"));
    }
    run(&sandbox, "c++ -std=c++17 -fsyntax-only -x c++ cpu/g.hpp");
    run(&sandbox, "cc -std=c11 -fsyntax-only -x c cpu/g.h");
}

#[test]
#[ignore = "needs gfortran, Go and GHC"]
fn any_name_compiles_in_every_binding() {
    let sandbox = Sandbox::with_text(&NAMED.replace("TEXT", TEXT));
    sandbox.sdfg(&format!("build g.sdfgt {BINDINGS} -o out")).expect(0, &[]);
    sandbox.write("go.mod", "module caller\n\ngo 1.18\n");
    for line in ["gfortran -std=f2018 -c out/g.f90", "go build ./out/go/g", "ghc -fno-code -iout/haskell G"] {
        run(&sandbox, line);
    }
}

#[test]
fn the_settings_of_a_core_are_words_of_tcl() {
    let sandbox = Sandbox::with_text(&CORES.replace("TEXT", TEXT));
    sandbox.sdfg("gen g.sdfgt --target xilinx -o out").expect(0, &[]);
    assert_no_escape(&sandbox, "out");
    let script = sandbox.read("out/circuit_g.tcl");
    assert_eq!(script.matches(r"\$\{X\}\ \[exit\]").count(), 7, "{script}");
    assert!(!script.contains("[exit]") && !script.contains("${X}"), "{script}");
}

#[test]
fn a_member_that_only_cpp_knows_must_be_a_name() {
    let sandbox = Sandbox::with_text(r#"sdfg g(p: opaque("Point")[1], b: float64[1]) { b[0] = p[0].`x /* y` }"#);
    sandbox.sdfg("gen g.sdfgt -o out").expect(1, &["has no member `x /* y`"]);
}

#[test]
fn a_tasklet_may_end_with_a_backslash_in_a_comment() {
    let sandbox = Sandbox::with_text(r#"sdfg g(b: float64[1]) { tasklet cpp () -> (o = b[0]) "o = 1; // C:\\ " }"#);
    sandbox.sdfg("build g.sdfgt -o out").expect(0, &[]);
}

#[test]
#[ignore = "needs CMake"]
fn a_graphs_header_hides_none_of_the_systems_from_cmakes_callers() {
    let sandbox = Sandbox::with_text("sdfg time(a: float64[N]) { a = a + 1 }");
    sandbox.sdfg("gen g.sdfgt -o out").expect(0, &[]);
    let project = "cmake_minimum_required(VERSION 3.18)\nproject(p C CXX)\nadd_subdirectory(out)\n\
                   add_executable(main main.c)\ntarget_link_libraries(main sdfg_time)\n";
    sandbox.write("CMakeLists.txt", project);
    let main = "#include <time.h>\n#include \"time.h\"\n\
                int main(void) { double a = 1; time_run(__dace_init_time(1), &a, 1); return (time_t)a; }\n";
    sandbox.write("main.c", main);
    run(&sandbox, "cmake -B build");
    run(&sandbox, "cmake --build build");
    finish(&mut Command::new(sandbox.path("build/main"))).expect(2, &[]);
}

#[test]
#[ignore = "needs Go"]
fn a_graphs_header_hides_none_of_the_systems_from_cgo() {
    let sandbox = Sandbox::with_text("sdfg stdint(a: float64[N]) { a = a + 1 }");
    sandbox.sdfg("build g.sdfgt -o out --bindings go").expect(0, &[]);
    sandbox.write("go.mod", "module caller\n\ngo 1.18\n");
    run(&sandbox, "go build ./out/go/stdint");
}

#[test]
fn instances_with_kernels_of_one_name_have_their_own_objects() {
    let graph = "sdfg g<T: float>(a: T[N] @FPGA_Global) { state work { map i in 0:N @FPGA_Device { a[i] = 1 } } }";
    let sandbox = Sandbox::with_text(graph);
    sandbox.sdfg("gen g.sdfgt --target xilinx -o out").expect(0, &[]);
    let lists = sandbox.read("out/CMakeLists.txt");
    for ty in ["float32", "float64"] {
        assert!(lists.contains(&format!("OUTPUT work_kernel_{ty}.xo")), "{lists}");
        assert!(lists.contains(&format!("-o g_{ty}.xclbin work_kernel_{ty}.xo)")), "{lists}");
    }
}

#[test]
fn an_array_over_countless_banks_is_refused() {
    let graph = r#"sdfg g(a: float64[1000000000, N] @FPGA_Global(bank = "0:1000000000", memorytype = "HBM")) {
      map i in 0:N @FPGA_Device { a[0, i] = 1 }
    }"#;
    Sandbox::with_text(graph).sdfg("gen g.sdfgt -o out").expect(1, &["more than 1024 banks"]);
}

/// Trying each symbol anew after each that is solved took minutes.
#[test]
fn bindings_solve_many_symbols() {
    let arrays: Vec<_> = (0..1000).map(|at| format!("a{at}: float64[A{at} * A{at}, N{at}]")).collect();
    let sandbox = Sandbox::with_text(&format!("sdfg g({}) {{ a0[0, 0] = 1 }}", arrays.join(", ")));
    sandbox.sdfg("gen g.sdfgt -o out --bindings cpp").expect(0, &[]);
    let header = sandbox.read("out/g.hpp");
    assert!(header.contains("int64_t A999") && !header.contains("int64_t N999"));
}
