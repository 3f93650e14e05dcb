//! The type-erased call of a generated library.

use std::process::Command;

use crate::sandbox::{Sandbox, finish};

/// Builds the graph `g`, and gives what the statements print. `LAUNCH` prints a status and its message.
#[track_caller]
fn printed(graph: &str, flags: &str, statements: &str) -> String {
    let sandbox = Sandbox::with_text(graph);
    sandbox.sdfg(&format!("build g.sdfgt -o out {flags}")).expect(0, &[]);
    let program = format!(
        "#include <stdio.h>\n#include \"out/g.h\"\n\
         #define LAUNCH(arguments, count) (status = g_launch(&handle, arguments, count, &error), printf(\"%d %s\\n\", status, error.message))\n\
         int main(void) {{\nsdfg_handle handle; sdfg_error error; int status;\ng_open(&handle);\n{statements}\nreturn g_close(&handle);\n}}\n"
    );
    sandbox.write("main.c", program);
    let here = sandbox.path("");
    finish(Command::new("cc").args(["main.c", "-Lout", "-lg", "-o", "main"]).current_dir(&here)).expect(0, &[]);
    finish(Command::new(sandbox.path("main")).env("LD_LIBRARY_PATH", "out").current_dir(&here)).expect(0, &[]).stdout
}

/// Each array gets its position.
fn numbering(count: usize) -> String {
    let parameters: Vec<_> = (0..count).map(|at| format!("a{at}: int32[1]")).collect();
    format!(
        "sdfg g({}) {{\n{}}}",
        parameters.join(", "),
        (0..count).map(|at| format!("a{at}[0] = {at}\n")).collect::<String>()
    )
}

#[test]
fn kernels_take_any_number_of_arguments_and_no_other() {
    for count in [0, 1, 128, 300] {
        let statements = format!(
            "static int32_t values[302]; static sdfg_argument all[302]; const int64_t one = 1;
             for (int at = 0; at < 302; ++at) values[at] = -1, all[at] = (sdfg_argument){{values + at, &one, NULL, SDFG_INT32, 1, 0}};
             LAUNCH(all, {count} + 1);
             if ({count}) LAUNCH(all, {count} - 1);
             if (values[0] != -1) return 1;
             LAUNCH(all, {count});
             for (int at = 0; at < 302; ++at) if (values[at] != (at < {count} ? at : -1)) return 1;"
        );
        let takes = |got| format!("2 `g` takes {count} argument{}, but got {got}\n", if count == 1 { "" } else { "s" });
        let too_many = match count {
            128.. => format!("2 a launch of `g` takes at most {count} arguments, but got {}\n", count + 1),
            _ => takes(count + 1),
        };
        let too_few = usize::checked_sub(count, 1).map(takes).unwrap_or_default();
        assert_eq!(printed(&numbering(count), "", &statements), format!("{too_many}{too_few}0 \n"));
    }
}

#[test]
fn the_limit_is_an_option() {
    let refusal = printed(&numbering(1), "--max-args 2", "LAUNCH(NULL, 3);");
    assert_eq!(refusal, "2 a launch of `g` takes at most 2 arguments, but got 3\n");
    let sandbox = Sandbox::with_text(&numbering(3));
    sandbox.sdfg("gen g.sdfgt -o out --max-args 2").expect(1, &["`g` has 3 arguments", "--max-args"]);
}

#[test]
fn each_wrong_argument_has_its_status_and_message() {
    let graph =
        "sdfg g(x: float64[2 * N + 1], y: float64[N], z: float64[N // K] @may_alias, w: float64[N] @may_alias) {
      symbol N, K: int8
      y = x[1:N + 1] + K
      w[0] = z[0]
    }";
    let statements = "static double memory[2000];
        int64_t sizes[] = {5, 2, 4, 401, 200, -1}, k = 1, wide = 16;
        const sdfg_argument right[] = {{memory, sizes, NULL, SDFG_FLOAT64, 1, SDFG_CONSTANT}, {memory + 500, sizes + 1, NULL, SDFG_FLOAT64, 1, 0},
            {memory + 900, sizes + 1, NULL, SDFG_FLOAT64, 1, 0}, {memory + 901, sizes + 1, NULL, SDFG_FLOAT64, 1, 0}, {&k, NULL, NULL, SDFG_INT64, 0, 0}, {0}};
        sdfg_argument a[6];
        #define TRY(change) for (int at = 0; at < 6; ++at) a[at] = right[at]; change; LAUNCH(a, 6);
        TRY()
        TRY(a[1].dtype = SDFG_FLOAT32)
        TRY(a[0].shape = sizes + 2)
        TRY(a[0].rank = 2)
        TRY(a[0].shape = NULL)
        TRY(a[0].shape = sizes + 5)
        TRY(a[1].strides = &wide)
        TRY(a[1].data = NULL)
        TRY(a[1].data = (char*)a[1].data + 1)
        TRY(a[1].flags = SDFG_CONSTANT)
        TRY(a[1].data = memory + 4)
        TRY(a[1] = right[5])
        TRY(a[0].shape = sizes + 3; a[1].shape = a[2].shape = a[3].shape = sizes + 4)
        TRY(k = 300; a[2].flags = SDFG_UNCHECKED)
        printf(\"%g %d\\n\", memory[500], g_launch(NULL, a, 6, NULL));";
    let expected = "0 \n\
        3 `y` is float64[N], but the argument is float32\n\
        4 `x` must have the shape [2 * N + 1 = 5], but has [4]\n\
        4 `x` is float64[2 * N + 1], but the argument has the rank 2\n\
        4 `x` comes without its shape\n\
        4 `x` has a negative size\n\
        4 `y` must have the strides [1], but has [2]\n\
        5 the address of `y` is null\n\
        5 `y` is not aligned for float64\n\
        5 the kernel writes `y`, which is read-only\n\
        6 `y`, which the kernel writes, overlaps `x`\n\
        5 `y` is missing\n\
        5 the value of `N` does not fit its type, int8\n\
        5 the value of `K` does not fit its type, int8\n\
        1 1\n";
    assert_eq!(printed(graph, "", statements), expected);
}

#[test]
fn instances_launch_on_every_device() {
    let graph = "sdfg g<T: float32 | int64>(x: T[N]) { x = 2 * x }";
    let statements = "float x[] = {1.5, 2}; int64_t y[] = {3, 4}, two = 2;
        sdfg_argument a[][2] = {{{x, &two, NULL, SDFG_FLOAT32, 1, 0}}, {{y, &two, NULL, SDFG_INT64, 1, 0}}, {{y, &two, NULL, SDFG_UINT64, 1, 0}}};
        for (int at = 0; at < 3; ++at) LAUNCH(a[at], 2);
        printf(\"%g %d\\n\", x[0], (int)y[1]);";
    for flags in ["--target cuda --emulate", "--target xilinx", "--target intel"] {
        assert_eq!(
            printed(graph, flags, statements),
            "0 \n0 \n3 no instance of `g` takes uint64 for `x`\n3 8\n",
            "{flags}"
        );
    }
}

#[test]
fn work_goes_to_the_callers_stream() {
    let graph = "sdfg g(seen: int64[1]) { tasklet cpp () -> (o = seen[0]) \"o = (int64_t)__dace_current_stream;\" }";
    let statements = "int64_t seen = -1, one = 1; sdfg_argument a = {&seen, &one, NULL, SDFG_INT64, 1, 0};
        handle.stream = (void*)64; LAUNCH(&a, 1); printf(\"%d\\n\", (int)seen);
        handle.stream = NULL; LAUNCH(&a, 1); printf(\"%d\\n\", (int)seen);";
    assert_eq!(printed(graph, "--target cuda --emulate", statements), "0 \n64\n0 \n0\n");
}

#[test]
fn sizes_that_cannot_be_computed_fit_no_array() {
    let graph = "sdfg g(x: float64[B], y: float64[M * M // K]) {\nconst A: int64 = 2\nconst B: int64 = A + 1\ny[0] = x[2] + M + K\n}";
    let statements = "static double memory[20]; int64_t sizes[] = {3, 2, 4}, k = 1, m = 2;
        sdfg_argument a[] = {{memory, sizes, NULL, SDFG_FLOAT64, 1, 0}, {memory + 9, sizes + 2, NULL, SDFG_FLOAT64, 1, 0},
            {&k, NULL, NULL, SDFG_INT64, 0, 0}, {&m, NULL, NULL, SDFG_INT64, 0, 0}};
        LAUNCH(a, 4);
        k = 0; LAUNCH(a, 4);
        k = 1, m = 1ll << 32; LAUNCH(a, 4);
        m = 2, a[0].shape = sizes + 1; LAUNCH(a, 4);";
    let statuses: Vec<_> =
        printed(graph, "", statements).lines().map(|line| line[..line.len().min(5)].to_owned()).collect();
    assert_eq!(statuses, ["0 ", "4 `y`", "4 `y`", "4 `x`"]);
}

#[test]
fn a_written_array_must_not_overlap_itself() {
    let statements = "static double memory[20]; int64_t shape[] = {2, 3}, strides[][2] = {{24, 8}, {8, 16}, {0, 8}, {16, 8}};
        for (int at = 0; at < 4; ++at) { sdfg_argument a[5] = {{memory, shape, strides[at], SDFG_FLOAT64, 2, 0}}; LAUNCH(a, 5); }";
    let refusal = "6 `x`, which the kernel writes, has strides with which it overlaps itself\n";
    let found = printed("sdfg g(x: float64[M, N] @strides(R, S)) { x = x + 1 }", "", statements);
    assert_eq!(found, format!("0 \n0 \n{refusal}{refusal}"));
}

#[test]
fn instances_share_a_template_in_global_code() {
    let graph = r#"sdfg g<T: float>(x: T[1]) {
      code @global(frame) "template <class T> T width() { return sizeof(T); }"
      tasklet cpp () -> (o = x[0]) "o = width<T>();"
    }"#;
    let statements = "float x; double y; int64_t one = 1;
        sdfg_argument a[] = {{&x, &one, NULL, SDFG_FLOAT32, 1, 0}, {&y, &one, NULL, SDFG_FLOAT64, 1, 0}};
        LAUNCH(a, 1); LAUNCH(a + 1, 1); printf(\"%g %g\\n\", x, y);";
    assert_eq!(printed(graph, "", statements), "0 \n0 \n4 8\n");
    let sandbox = Sandbox::with_text(&graph.replace("template <class T>", "inline").replace("width<T>", "width"));
    sandbox.sdfg("build g.sdfgt -o out").expect(1, &["compile-error", "'T' does not name a type"]);
}
