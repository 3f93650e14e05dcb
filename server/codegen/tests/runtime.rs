//! Builds and runs the checks of the runtime's headers. `linalg.cpp` holds linear algebra against naive references,
//! and `linalg_calls.cpp` checks which problems reach BLAS and LAPACK.

use std::path::Path;
use std::process::Command;

fn succeed(command: &mut Command) {
    let output = command.output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    assert!(
        output.status.success(),
        "{command:?}: {}\n{}{}",
        output.status,
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
}

fn build_and_run(name: &str, source: &str, compiler: &str, flags: &[&str]) {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("runtime-{name}"));
    succeed(
        Command::new(compiler)
            .current_dir(env!("CARGO_MANIFEST_DIR"))
            .args(["-std=c++17", "-Wall", "-Wextra", "-Werror", "-pthread"])
            .args(["-Iruntime", &format!("tests/{source}"), "-o"])
            .arg(&program)
            .args(flags),
    );
    // Three threads share work unevenly. They must not spin, as there may be fewer cores.
    succeed(Command::new(&program).env("OMP_NUM_THREADS", "3").env("OMP_WAIT_POLICY", "passive"));
}

#[test]
fn own_kernels_match_the_references() {
    build_and_run("own", "linalg.cpp", "c++", &["-O1", "-march=native", "-fopenmp"]);
}

#[test]
#[ignore = "needs GCC"]
fn fully_optimised_kernels_match_the_references() {
    let flags = [
        "-O3",
        "-march=native",
        "-fopenmp",
        "-fno-math-errno",
        "-fno-trapping-math",
        "-ffp-contract=fast",
        "-fcx-fortran-rules",
    ];
    build_and_run("optimised", "linalg.cpp", "g++", &flags);
}

#[test]
fn large_problems_call_the_library_and_small_ones_do_not() {
    build_and_run("calls", "linalg_calls.cpp", "c++", &["-DSDFG_USE_BLAS"]);
}

#[test]
#[ignore = "needs OpenBLAS and LAPACKE"]
fn openblas_matches_the_references() {
    let flags = ["-O1", "-fopenmp", "-DSDFG_USE_BLAS", "-lopenblas"];
    build_and_run("openblas", "linalg.cpp", "c++", &flags);
}

/// Clang emulates the 64-byte registers that the macro asks for, so any processor checks their tiling.
#[test]
#[ignore = "needs Clang"]
fn clang_with_the_widest_registers_and_no_openmp_matches_the_references() {
    build_and_run("clang", "linalg.cpp", "clang++", &["-O1", "-D__AVX512F__", "-Wno-psabi"]);
}

#[test]
fn quotients_are_exact_where_division_is() {
    build_and_run("quotient", "quotient.cpp", "c++", &["-O2", "-march=native"]);
}
