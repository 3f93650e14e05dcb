//! The targets for GPUs, as far as a machine without one can tell.

use std::process::Command;

use crate::documents::in_repository;
use crate::sandbox::{Sandbox, finish};

const SCALE: &str = "sdfg g(y: float64[N]) { map i in 0:N { y[i] = 41 } }";

/// The numbers of the emulation's report: launches, threads, bytes in and bytes out.
fn counts(sandbox: &Sandbox, flags: &str) -> Vec<u64> {
    let finished = sandbox.sdfg(&format!("run g.sdfgt --target cuda --emulate {flags}")).expect(0, &[]);
    let report = finished.stderr.lines().find(|line| line.starts_with("Emulated ")).unwrap();
    report.split(' ').filter_map(|word| word.parse().ok()).collect()
}

#[test]
fn an_offloaded_stencil_fills_the_grid_and_copies_nothing_in_its_time_loop() {
    let sandbox = Sandbox::with_text(&std::fs::read_to_string(in_repository("examples/stencil.sdfgt")).unwrap());
    for steps in [1, 5] {
        let found = counts(&sandbox, &format!("-D M=66 -D N=130 -D STEPS={steps}"));
        assert_eq!(found, [2 * steps, 2 * steps * 64 * 128, 66 * 130 * 8, 66 * 130 * 8]);
    }
}

#[test]
fn a_loop_of_small_maps_is_one_launch() {
    let maps = "for t in 0:9 { map i in 1:N { y[i] = x[i - 1] }; map i in 1:N { x[i] = y[i - 1] } }";
    assert_eq!(counts(&Sandbox::with_text(&format!("sdfg g(x: float64[N], y: float64[N]) {{ {maps} }}")), "")[0], 1);
}

/// DaCe's report 1947.
#[test]
fn a_saved_copy_gives_the_same_code() {
    let sandbox = Sandbox::with_text(
        "sdfg g(A: float64[N] @GPU_Global, B: float64[N] @GPU_Global, C: float64[3 * N] @GPU_Global, D: float64[N] @GPU_Global) {
          dataflow {
            map i in 0:N @GPU_Device { A[i] = 1 }
            map i in 0:N @GPU_Device { B[i] = 2 }
            copy C[0:3 * N:3] -> D
          }
        }",
    );
    sandbox.sdfg("convert g.sdfgt -o first/g.sdfg").expect(0, &[]);
    sandbox.sdfg("convert first/g.sdfg -o again.sdfg --dace 1").expect(0, &[]);
    sandbox.sdfg("convert again.sdfg -o second/g.sdfg --dace 2").expect(0, &[]);
    let [first, second] = ["first", "second"].map(|folder| {
        sandbox.sdfg(&format!("gen {folder}/g.sdfg -o {folder}")).expect(0, &[]);
        sandbox.read(&format!("{folder}/g.cu"))
    });
    assert!(first == second && first.matches("__global__").count() == 3, "{first}{second}");
}

#[test]
fn events_time_a_map() {
    let sandbox = Sandbox::with_text(
        r#"sdfg g(y: float64[N] @GPU_Global) { map i in 0:N @GPU_Device @instrument("GPU_Events") @label(fill) { y[i] = 1 } }"#,
    );
    sandbox.sdfg("run g.sdfgt --emulate --trace t.json").expect(0, &["mean 1.0"]);
    assert!(sandbox.read("t.json").contains("\"Map fill\""));
}

#[test]
fn a_missing_compiler_names_the_way_out() {
    let sandbox = Sandbox::with_text(SCALE);
    finish(sandbox.command("run g.sdfgt --target cuda").env("NVCC", "no-such-nvcc"))
        .expect(1, &["NVCC", "no-such-nvcc"]);
}

#[test]
fn too_little_memory_is_located() {
    let text = "sdfg g(y: int8[2]) {\nsymbol S: int64\ntransient t: int8[S] @GPU_Global\nt := 1\ncopy t[0:2] -> y\n}";
    Sandbox::with_text(text)
        .sdfg("run g.sdfgt --emulate -D S=4000000000000000000")
        .expect(1, &["too little memory", "g.sdfgt:3:"]);
}

#[test]
fn cublas_in_a_tasklet_has_a_stand_in() {
    let sandbox = Sandbox::with_text(
        r#"sdfg g(x: float64[3] @GPU_Global, y: float64[2] @GPU_Global) {
          x := 2.0
          tasklet cpp (a = x) -> (b = y) @environments("dace.libraries.blas.environments.cublas.cuBLAS") """
            cublasHandle_t& handle = __state->cublas_handle.Get();
            cublasSetStream(handle, __dace_current_stream);
            dace::blas::CheckCublasError(cublasDdot(handle, 3, a, 1, a, 1, b + 1));
            """
        }"#,
    );
    for flags in ["--emulate", "--target cpu"] {
        sandbox.sdfg(&format!("run g.sdfgt {flags}")).expect(0, &["max 12.0"]);
    }
    sandbox.sdfg("check g.sdfgt --target hip").expect(1, &["calls cuBLAS", "g.sdfgt:3:"]);
}

#[test]
#[ignore = "needs the address sanitizer"]
fn the_sanitizer_stops_the_host_at_the_devices_memory() {
    let text = "sdfg g(x: float64[N] @GPU_Global, y: float64[1]) {\ntasklet cpp (a = x) -> (b = y[0]) \"const double* p = a; b = *p;\"\n}";
    Sandbox::with_text(text)
        .sdfg("run g.sdfgt --emulate --sanitize")
        .expect(1, &["address sanitizer stopped", "g.sdfgt:2:"]);
}

#[test]
#[ignore = "needs CMake"]
fn the_emulation_runs_the_generated_kernel_itself() {
    let sandbox = Sandbox::with_text(SCALE);
    sandbox.sdfg("gen g.sdfgt --target cuda -o out").expect(0, &[]);
    let project = "cmake_minimum_required(VERSION 3.18)\nproject(p C CXX)\nadd_subdirectory(out)\n\
                   add_executable(main main.c)\ntarget_link_libraries(main sdfg_g)\n";
    sandbox.write("CMakeLists.txt", project);
    sandbox.write(
        "main.c",
        "#include \"g.h\"\nint main(void) { double y[2]; g_run(__dace_init_g(2), y, 2); return y[1]; }\n",
    );
    let rebuilt = |folder: &str| {
        for arguments in [["-DSDFG_EMULATE=ON", "-B", folder], ["--build", folder, "--"]] {
            finish(Command::new("cmake").args(arguments).current_dir(sandbox.path(""))).expect(0, &[]);
        }
        finish(&mut Command::new(sandbox.path(&format!("{folder}/main")))).status
    };
    assert_eq!(rebuilt("before"), Some(41));
    sandbox.write("out/g.cu", sandbox.read("out/g.cu").replace("= 41.0", "= 42.0"));
    assert_eq!(rebuilt("after"), Some(42));
}
