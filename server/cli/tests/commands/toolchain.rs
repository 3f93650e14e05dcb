//! The compiler, the cache and BLAS.

use sdfg_tests::{Graph, State};
use serde_json::json;

use crate::sandbox::{Finished, Sandbox, finish, native, scale};

/// Runs `line` with a compiler that logs its arguments, and fails where they match the shell pattern `refused`.
fn with_wrapper(sandbox: &Sandbox, refused: &str, line: &str) -> Finished {
    sandbox.write("wrapper", format!("echo \"$*\" >> log\ncase \"$*\" in {refused}) exit 1;; esac\nexec c++ \"$@\"\n"));
    finish(sandbox.command(line).env("CXX", "sh wrapper"))
}

fn compilations(sandbox: &Sandbox, source: &str) -> Vec<String> {
    sandbox.read("log").lines().filter(|line| line.contains(source)).map(String::from).collect()
}

/// Prints 8 for `C` when it runs: each element sums that many ones.
fn product() -> Graph {
    let mut state = State::new();
    state.mapped("i = 0:N, j = 0:N", &[], "a = 1", &["a: A[i, j]"]);
    let node = state.library("blas.nodes.matmul.MatMul", json!({}));
    state.connect(&[], &["_a: A", "_b: A"], node, &["_c: C"]);
    Graph::new("product").symbols("N").data("A: float64[N, N], C: float64[N, N]").then(state)
}

const PRODUCT: &str = "C: float64[8, 8]  min 8.0, mean 8.0, max 8.0";

fn calling_cblas() -> Graph {
    let mut state = State::new();
    let tasklet = state.tasklet_in("CPP", "double x[] = {3, 4}; b = cblas_ddot(2, x, 1, x, 1);");
    state.set(tasklet, "environments", json!(["dace.libraries.blas.environments.openblas.OpenBLAS"]));
    state.connect(&[], &[], tasklet, &["b: B[0]"]);
    Graph::new("direct").data("B: float64[1]").then(state)
}

#[test]
fn a_missing_compiler_is_named() {
    let sandbox = Sandbox::with(&scale());
    for line in ["build g.sdfg -o out", "run g.sdfg"] {
        finish(sandbox.command(line).env_remove("CXX").env("PATH", sandbox.path("empty")))
            .expect(1, &["no C++ compiler"]);
        finish(sandbox.command(line).env("CXX", "absent++")).expect(1, &["`absent++`", "no such program"]);
        finish(sandbox.command(line).env("CXX", "true")).expect(1, &["does not work as a C++ compiler"]);
    }
}

#[test]
fn a_compiler_needs_no_openmp_blas_or_native_tuning() {
    let sandbox = Sandbox::with(&product());
    with_wrapper(&sandbox, "*'-fopenmp '*|*=native*|*-l*blas*", "run g.sdfg").expect(0, &["one thread", PRODUCT]);
    assert!(!compilations(&sandbox, "product.cpp")[0].contains("SDFG_USE_BLAS"));
}

#[test]
fn the_cache_is_used_until_the_code_changes() {
    let sandbox = Sandbox::new();
    for (value, built) in [(1, 1), (1, 1), (2, 2), (1, 2)] {
        sandbox.write("g.sdfg", native(&format!("b = {value};")).text());
        with_wrapper(&sandbox, "never", "run g.sdfg").expect(0, &[&format!("max {value}.0")]);
        assert_eq!(compilations(&sandbox, "native.cpp").len(), built);
    }
}

#[test]
fn the_cache_follows_a_header_of_the_users() {
    let sandbox = Sandbox::new();
    let code = format!("b =\n#include \"{}\"\n;", sandbox.path("value.h").display());
    sandbox.write("g.sdfg", native(&code).text());
    for value in ["1.5", "2.5"] {
        sandbox.write("value.h", value);
        sandbox.sdfg("run g.sdfg").expect(0, &[&format!("max {value}")]);
    }
}

#[test]
fn concurrent_runs_and_builds_share_a_cache() {
    let sandbox = Sandbox::with(&native("b = 7;"));
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| sandbox.sdfg("run g.sdfg").expect(0, &["max 7.0"]));
            scope.spawn(|| sandbox.sdfg("build g.sdfg -o out").expect(0, &["Built"]));
        }
    });
    sandbox.sdfg("build g.sdfg -o alone").expect(0, &[]);
    assert!(sandbox.files("out") == sandbox.files("alone"));
}

#[test]
fn a_cache_that_cannot_be_written_names_the_way_out() {
    let sandbox = Sandbox::with(&scale());
    sandbox.write("cache", "a file");
    sandbox.sdfg("run g.sdfg").expect(1, &["build cache", "SDFG_CACHE_DIR"]);
}

#[test]
fn code_that_calls_cblas_is_located_when_there_is_none() {
    let sandbox = Sandbox::with(&calling_cblas());
    sandbox.sdfg("run g.sdfg --blas none").expect(1, &["calls CBLAS itself", "--blas none", "g.sdfg:"]);
    with_wrapper(&sandbox, "*-l*blas*", "run g.sdfg").expect(1, &["calls CBLAS itself", "install OpenBLAS", "g.sdfg:"]);
}

#[test]
#[ignore = "needs OpenBLAS"]
fn blas_is_linked_unless_it_is_turned_off() {
    let sandbox = Sandbox::with(&product());
    for flags in ["", "--blas none"] {
        with_wrapper(&sandbox, "never", &format!("run g.sdfg {flags}")).expect(0, &[PRODUCT]);
    }
    let linked: Vec<_> =
        compilations(&sandbox, "product.cpp").iter().map(|line| line.contains("-DSDFG_USE_BLAS")).collect();
    assert_eq!(linked, [true, false]);
    Sandbox::with(&calling_cblas()).sdfg("run g.sdfg").expect(0, &["max 25.0"]);
}

#[test]
#[ignore = "needs Clang"]
fn clang_builds_and_runs_it() {
    let sandbox = Sandbox::with(&product());
    finish(sandbox.command("run g.sdfg").env("CXX", "clang++")).expect(0, &[PRODUCT]);
}
