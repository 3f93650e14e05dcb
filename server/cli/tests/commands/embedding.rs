//! A generated folder alone builds with CMake, and a C program calls it through its header.

use std::process::Command;

use crate::sandbox::{Sandbox, finish};

const PROJECT: &str = "cmake_minimum_required(VERSION 3.18)
project(caller C CXX)
add_subdirectory(generated)
add_executable(caller caller.c)
target_compile_options(caller PRIVATE -std=c11 -Wall -Wextra -Werror)
target_link_libraries(caller sdfg_g)
";

/// What the program prints. The graph is called `g`.
fn called_from_c(graph: &str, program: &str) -> String {
    let sandbox = Sandbox::with_text(graph);
    sandbox.sdfg("gen g.sdfgt -o generated").expect(0, &[]);
    sandbox.write("CMakeLists.txt", PROJECT);
    sandbox.write("caller.c", format!("#include <stdio.h>\n#include <stdlib.h>\n#include \"g.h\"\n{program}"));
    for arguments in [["-B", "build"], ["--build", "build"]] {
        finish(Command::new("cmake").args(arguments).current_dir(sandbox.path(""))).expect(0, &[]);
    }
    finish(&mut Command::new(sandbox.path("build/caller"))).expect(0, &[]).stdout
}

#[test]
#[ignore = "needs CMake"]
fn structures_and_callbacks_are_c_types() {
    let graph = r#"structure Rows { starts: int32[M + 1]; values: float64[Z]; scale: float64 }
    sdfg g(A: Rows, y: float64[M]) {
      symbol report: callback([float64], [float64])
      map i in 0:M {
        y[i] = 0
        for j in A.starts[i]:A.starts[i + 1] { y[i] += A.scale * A.values[j] }
      }
      for i in 0:M { y[i] = report(y[i]) }
    }"#;
    let program = r#"static double report(double sum) { printf("%g ", sum); return -sum; }
    int main(void) {
        int32_t starts[] = {0, 2, 3};
        double values[] = {1, 2, 4}, y[2];
        struct Rows rows = {.starts = starts, .values = values, .scale = 10};
        void* handle = __dace_init_g(2, report);
        g_run(handle, &rows, y, 2, report);
        printf("%g %g", y[0], y[1]);
        return __dace_exit_g(handle);
    }"#;
    assert_eq!(called_from_c(graph, program), "30 40 -30 -40");
}

#[test]
#[ignore = "needs CMake"]
fn the_caller_gives_external_memory() {
    let graph = "sdfg g(y: float64[N]) {
      transient kept: float64[N] @lifetime(External)
      y := kept + 1
      kept := 2 * y
    }";
    let program = r#"int main(void) {
        double y[2], memory[] = {1, 2};
        void* handle = __dace_init_g(2);
        printf("%zu ", __dace_get_external_memory_size_CPU_Heap(handle, 2));
        __dace_set_external_memory_CPU_Heap(handle, (char*)memory, 2);
        g_run(handle, y, 2);
        printf("%g %g %g", y[1], memory[0], memory[1]);
        return __dace_exit_g(handle);
    }"#;
    assert_eq!(called_from_c(graph, program), "16 3 4 6");
}

#[test]
#[ignore = "needs CMake and MPI"]
fn mpi_starts_by_itself() {
    let graph = "sdfg g(ranks: int32[1]) { library CommSize() -> (_size = ranks) }";
    let program = r#"int main(void) {
        int32_t ranks = 0;
        void* handle = __dace_init_g();
        g_run(handle, &ranks);
        printf("%d", ranks);
        return __dace_exit_g(handle);
    }"#;
    assert_eq!(called_from_c(graph, program), "1");
}
