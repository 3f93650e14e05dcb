//! Builds `linalg.cpp`, which checks the linear algebra headers against naive references, and runs it.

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

fn build_and_run(name: &str, compiler: &str, flags: &[&str]) {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("linalg-{name}"));
    succeed(
        Command::new(compiler)
            .current_dir(env!("CARGO_MANIFEST_DIR"))
            .args(["-std=c++17", "-Wall", "-Wextra", "-Werror", "-pthread"])
            .args(["-Iruntime", "tests/linalg.cpp", "-o"])
            .arg(&program)
            .args(flags),
    );
    // Three threads share work unevenly. They must not spin, as there may be fewer cores.
    succeed(Command::new(&program).env("OMP_NUM_THREADS", "3").env("OMP_WAIT_POLICY", "passive"));
}

#[test]
fn own_kernels_match_the_references() {
    build_and_run("own", "c++", &["-O1", "-march=native", "-fopenmp"]);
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
    build_and_run("optimised", "g++", &flags);
}

/// Without `-march=native`, even small products go to BLAS.
#[test]
#[ignore = "needs OpenBLAS and LAPACKE"]
fn openblas_matches_the_references() {
    let flags = ["-O1", "-fopenmp", "-DSDFG_USE_BLAS", "-lopenblas"];
    build_and_run("openblas", "c++", &flags);
}

/// Clang emulates the 64-byte registers that the macro asks for, so any processor checks their tiling.
#[test]
#[ignore = "needs Clang"]
fn clang_with_the_widest_registers_and_no_openmp_matches_the_references() {
    build_and_run("clang", "clang++", &["-O1", "-D__AVX512F__", "-Wno-psabi"]);
}
