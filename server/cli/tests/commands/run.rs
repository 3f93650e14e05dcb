//! How `run` passes arguments, and what it says about wrong ones.

use std::collections::BTreeMap;

use sdfg_tests::{Graph, State};
use serde_json::json;

use crate::npz::{self, Entry, doubles, integer, raw};
use crate::sandbox::{Finished, Sandbox, native, scale};

fn attempt(sandbox: &Sandbox, flags: &str, inputs: &[(&str, Entry)]) -> Finished {
    npz::save(&sandbox.path("in.npz"), inputs);
    sandbox.sdfg(&format!("run g.sdfg --inputs in.npz --outputs out.npz {flags}"))
}

#[track_caller]
fn outputs(sandbox: &Sandbox, flags: &str, inputs: &[(&str, Entry)]) -> BTreeMap<String, Entry> {
    attempt(sandbox, flags, inputs).expect(0, &[]);
    npz::load(&sandbox.path("out.npz"))
}

#[test]
fn outputs_hold_every_array_and_nothing_else() {
    let sandbox = Sandbox::with(&scale());
    let pickled = raw("|O", &[1], *b"anything");
    let inputs = [("A", doubles(&[3], 1..=3)), ("factor", raw("|i1", &[], [0xFE])), ("unneeded", pickled)];
    let expected = [("A".into(), doubles(&[3], 1..=3)), ("B".into(), doubles(&[3], [-2, -4, -6]))];
    assert_eq!(outputs(&sandbox, "", &inputs), expected.into());
    attempt(&sandbox, "", &inputs).expect(0, &["all zeros: `B`"]);
    assert_eq!(outputs(&sandbox, "-D factor=3", &inputs)["B"], doubles(&[3], [3, 6, 9]));
    assert_eq!(outputs(&sandbox, "", &[("A", doubles(&[0], [])), ("factor", integer(1))])["B"], doubles(&[0], []));
}

#[test]
fn arrays_are_laid_out_by_their_descriptors() {
    let state = State::of_map("i = 0:N, j = 0:M", &["a: A[i, j]"], "b = a + 100 * i + 10 * j", &["b: B[i, j]"]);
    let graph = Graph::new("layouts").symbols("N, M").data("A: float64[N, M], B: float64[N, M]").then(state);
    let graph = graph.set("A", "strides", json!(["1", "N + 3"])).set("A", "total_size", "(N + 3) * M");
    let sandbox =
        Sandbox::with(&graph.set("B", "strides", json!(["2 * M + 1", "2"])).set("B", "total_size", "N * (2 * M + 1)"));

    let plain = doubles(&[2, 3], 1..=6);
    let fortran = Entry { fortran: true, ..doubles(&[2, 3], [1, 4, 2, 5, 3, 6]) };
    let big_endian = raw(">f8", &[2, 3], (1..=6).flat_map(|value| f64::from(value).to_be_bytes()));
    for given in [plain.clone(), fortran, big_endian] {
        let found = outputs(&sandbox, "", &[("A", given)]);
        assert_eq!((&found["A"], &found["B"]), (&plain, &doubles(&[2, 3], [1, 12, 23, 104, 115, 126])));
    }
}

#[test]
fn complex_numbers_swap_each_part_on_its_own() {
    let state = State::of_tasklet(&["a: A[0]", "z: factor"], "b = a * z", &["b: B[0]"]);
    let sandbox =
        Sandbox::with(&Graph::new("turn").data("A: complex64[1], B: complex64[1], factor: complex64").then(state));
    let given = raw(">c8", &[1], [1f32, 2.0].into_iter().flat_map(f32::to_be_bytes));
    let factor = raw("<c16", &[], [0f64, 1.0].into_iter().flat_map(f64::to_le_bytes));
    let expected = raw("<c8", &[1], [-2f32, 1.0].into_iter().flat_map(f32::to_le_bytes));
    assert_eq!(outputs(&sandbox, "", &[("A", given), ("factor", factor)])["B"], expected);
}

#[test]
fn symbols_are_solved_from_shapes() {
    let state = State::of_tasklet(&[], "b = 1000 * K + 100 * L + 10 * M + N", &["b: B[0]"]);
    let arrays = "P: float64[M * N], Q: float64[2 * N + 1], R: float64[K * K, L // 2], B: float64[1]";
    let sandbox = Sandbox::with(&Graph::new("sizes").symbols("K, L, M, N").data(arrays).then(state));
    let mut inputs = vec![("P", doubles(&[6], 0..6)), ("Q", doubles(&[5], 0..5)), ("R", doubles(&[16, 2], 0..32))];
    attempt(&sandbox, "", &inputs).expect(1, &["lack `L`", "-D L="]);
    inputs.push(("L", raw(">u2", &[], [0, 5])));
    assert_eq!(outputs(&sandbox, "", &inputs)["B"], doubles(&[1], [4532]));
    assert_eq!(outputs(&sandbox, "-D L=4", &inputs)["B"], doubles(&[1], [4432]));
}

#[test]
fn each_repetition_starts_from_the_inputs() {
    let state = State::of_map("i = 0:2", &["a: A[i]"], "b = a + 1", &["b: A[i]"]);
    let sandbox = Sandbox::with(&Graph::new("count").data("A: float64[2]").then(state));
    let report = attempt(&sandbox, "--repeat 3 --format json", &[("A", doubles(&[2], [5, 7]))]).expect(0, &[]).json();
    assert_eq!(report["seconds"].as_array().unwrap().iter().filter(|seconds| seconds.is_f64()).count(), 3);
    assert_eq!(npz::load(&sandbox.path("out.npz"))["A"], doubles(&[2], [6, 8]));
}

#[test]
fn wrong_inputs_are_named_and_leave_the_outputs_alone() {
    let sandbox = Sandbox::with(&scale());
    sandbox.write("out.npz", "earlier");
    let wrong = [
        (
            ("B", doubles(&[4], 0..4)),
            "`B` must have the shape [N] = [3], but the inputs hold [4] (N = 3 from the shape of `A`)",
        ),
        (("B", doubles(&[3, 1], 0..3)), "`B` must have the shape [N], but the inputs hold [3, 1]"),
        (("N", integer(5)), "`A` must have the shape [N] = [5], but the inputs hold [3] (N = 5)"),
        (("N", doubles(&[2], 0..2)), "`N` must be one number"),
        (("N", raw("<f8", &[], 2.5f64.to_le_bytes())), "`N` must be an integer"),
        (("B", raw("<f4", &[3], [0; 12])), "`B` must have the type float64, but the inputs hold float32"),
        (("B", raw("|O", &[3], [0; 24])), "cannot read `B` from in.npz"),
        (("B", doubles(&[1 << 40], 0..3)), "cannot read `B` from in.npz"),
    ];
    for (entry, message) in wrong {
        attempt(&sandbox, "", &[("A", doubles(&[3], 0..3)), ("factor", integer(2)), entry]).expect(1, &[message]);
    }
    attempt(&sandbox, "", &[("A", doubles(&[3], 0..3))]).expect(1, &["the inputs lack `factor`"]);
    attempt(&sandbox, "", &[("factor", integer(2))]).expect(1, &["the inputs lack `N`"]);
    attempt(&sandbox, "-D N=3 -D factor=2", &[("arr_0", doubles(&[3], 0..3))]).expect(1, &["no names", "A=..."]);
    attempt(&sandbox, "-D N=-1", &[]).expect(1, &["negative", "N = -1"]);
    attempt(&sandbox, "-D N=9000000000000000000", &[]).expect(1, &["too large"]);
    sandbox.sdfg("run g.sdfg --inputs g.sdfg").expect(1, &["g.sdfg is not an .npz archive"]);
    assert_eq!(sandbox.read("out.npz"), "earlier");
}

#[test]
fn a_symbol_must_fit_its_type() {
    let state = State::of_tasklet(&[], "b = k", &["b: B[0]"]);
    let sandbox = Sandbox::with(&Graph::new("narrow").symbols("k: uint8").data("B: float64[1]").then(state));
    attempt(&sandbox, "", &[("k", integer(256))]).expect(1, &["`k` is 256, which its type uint8 cannot hold"]);
}

#[test]
fn without_inputs_the_data_is_made_up_the_same_each_time() {
    let sandbox = Sandbox::with(&scale());
    sandbox.sdfg("run g.sdfg").expect(0, &["N = 8, factor = 0.", "B: float64[8]"]);
    let [first, second] = [(); 2].map(|()| {
        sandbox.sdfg("run g.sdfg -D N=50 -D factor=1 --outputs out.npz").expect(0, &["A: float64[50]"]);
        npz::load(&sandbox.path("out.npz"))
    });
    assert_eq!((&first, &first["A"]), (&second, &first["B"]));
    let values: Vec<_> = first["A"].bytes.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect();
    assert!(values.iter().all(|value| (0.0..1.0).contains(value)) && values[0] != values[1], "{values:?}");
}

#[test]
fn indices_are_not_made_up() {
    let graph = |inputs, code| {
        let state = State::of_map("i = 0:N", inputs, code, &["b: B[i]"]);
        Graph::new("pick").symbols("N").data("A: float64[N], B: float64[N], index: int32[N]").then(state)
    };
    let gather = graph(&["a: A", "k: index[i]"], "b = a[k]");
    Sandbox::with(&gather).sdfg("run g.sdfg").expect(1, &["`index` may hold indices", "--inputs"]);
    let sum = graph(&["a: A[i]", "k: index[i]"], "b = a + k");
    Sandbox::with(&sum).sdfg("run g.sdfg").expect(0, &["index: int32[8]"]);
}

#[test]
fn a_kernel_that_does_not_return_is_reported() {
    for (code, message) in [
        ("__builtin_trap();", "the kernel crashed"),
        ("double* volatile nowhere = nullptr; b = *nowhere;", "an index outside its array"),
        ("__builtin_exit(0);", "did not run to its end"),
    ] {
        let sandbox = Sandbox::with(&native(code));
        sandbox.sdfg("run g.sdfg --outputs out.npz").expect(1, &[message]);
        assert!(!sandbox.path("out.npz").exists());
    }
}

#[test]
fn the_times_get_a_line_of_their_own() {
    let sandbox = Sandbox::with(&native("b = __builtin_printf(\"no line break\");"));
    let printed = sandbox.sdfg("run g.sdfg --format json").expect(0, &[]).stdout;
    assert!(printed.starts_with("no line break\n{\"seconds\":["), "{printed}");
}

#[test]
fn the_compilers_error_is_shown_after_any_number_of_warnings() {
    let code = "{ char narrow = 1000; }\n".repeat(50) + "b = undeclared_name;";
    Sandbox::with(&native(&code)).sdfg("run g.sdfg").expect(1, &["error[compile-error]", "undeclared_name"]);
}

#[test]
fn outputs_that_cannot_be_written_name_the_cause() {
    let sandbox = Sandbox::with(&scale());
    sandbox.sdfg("run g.sdfg --outputs g.sdfg/out.npz").expect(1, &["g.sdfg is a file, not a folder"]);
    sandbox.sdfg("run g.sdfg --outputs cache").expect(1, &["cannot write cache", "directory"]);
}

#[test]
fn vectors_records_and_halves_keep_numpys_layouts() {
    let sandbox = Sandbox::with_text(
        r#"sdfg g(v: vector(float64, 2)[N], r: struct("pair", k = int8, x = float64)[N], h: float16[N]) {
          map i in 0:N { tasklet (a = v[i], p = r[i]) -> (b = v[i], c = h[i]) "b = a * p.x; c = p.k / 2.0" }
        }"#,
    );
    // NumPy packs a record's fields, where C pads them.
    let record = |k: u8, x: f64| [&[k][..], &x.to_le_bytes()].concat();
    let records = raw("[('k', '|i1'), ('x', '<f8')]", &[2], [record(3, 10.0), record(4, -1.0)].concat());
    npz::save(&sandbox.path("in.npz"), &[("v", doubles(&[2, 2], 1..=4)), ("r", records)]);
    sandbox.sdfg("run g.sdfgt --inputs in.npz --outputs out.npz").expect(0, &[]);
    let found = npz::load(&sandbox.path("out.npz"));
    assert_eq!(found["v"], doubles(&[2, 2], [10, 20, -3, -4]));
    assert_eq!(found["h"], raw("<f2", &[2], [0x3E00u16, 0x4000].into_iter().flat_map(u16::to_le_bytes)));
}
