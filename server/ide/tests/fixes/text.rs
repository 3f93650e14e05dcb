//! Changes to text, which keep comments and layout.

use sdfg_formats::python::{Dialect, expression};
use sdfg_ide::Snapshot;
use sdfg_ir::{Change, Generation, NodeKind, Prim, Schedule, Storage};

use crate::{cast, changed, map, node, rename, schedule, storage, value};

fn in_graph(body: &str) -> String {
    format!("sdfg g(A: float64[N], B: float64[N], s: float64[1]) {{\n  {}\n}}\n", body.replace('\n', "\n  "))
}

/// With either kind of line end.
#[track_caller]
fn check(before: &str, change: impl Fn(&Snapshot) -> Change, after: &str) {
    for end in ["\n", "\r\n"] {
        let [before, after] = [before, after].map(|body| in_graph(body).replace('\n', end));
        assert_eq!(changed(&before, &change), Some(after));
    }
}

#[test]
fn storage_is_set_where_the_data_is_declared() {
    let text = in_graph("B = A");
    assert_eq!(changed(&text, storage("B")), Some(text.replace("B: float64[N]", "B: float64[N] @CPU_Pinned")));
    check(
        "transient t: float64[N] @may_alias @CPU_Heap  # why",
        storage("t"),
        "transient t: float64[N] @may_alias @CPU_Pinned  # why",
    );
    check("stream t: int32 @CPU_Heap(depth = 4)", storage("t"), "stream t: int32 @CPU_Pinned(depth = 4)");
    check("let t = A[0]", storage("t"), "let t @CPU_Pinned = A[0]");
    check("nested (t: float64[N] = A) { B = t }", storage("t"), "nested (t: float64[N] @CPU_Pinned = A) { B = t }");
}

#[test]
fn the_other_names_of_a_declaration_keep_their_storage() {
    let [t, u, v] = ["t", "u", "v"].map(|name| format!("transient {name}: int32 @CPU_Heap"));
    let pinned = |line: &str| line.replace("Heap", "Pinned");
    check("transient t, u: int32 @CPU_Heap", storage("t"), &format!("{}\n{u}", pinned(&t)));
    check("transient t, u, v: int32 @CPU_Heap", storage("u"), &format!("{t}\n{}\n{v}", pinned(&u)));
    check("transient t,  # a, b\nu: int32 @CPU_Heap", storage("u"), &format!("{t}  # a, b\n{}", pinned(&u)));
    check("state { let t, u = 1 }", storage("u"), "state { let t = 1; let u @CPU_Pinned = 1 }");
}

#[test]
fn a_schedule_is_replaced_or_added() {
    check("map i in 0:N @CPU_Multicore { B[i] = 0 }", schedule, "map i in 0:N @Sequential { B[i] = 0 }");
    check("map i in 0:(N) {  # {\n  B[i] = 0\n}", schedule, "map i in 0:(N) @Sequential {  # {\n  B[i] = 0\n}");
    check(
        "map i in 0:N writes (B) @unroll { B[i] = 0 }",
        schedule,
        "map i in 0:N writes (B) @unroll @Sequential { B[i] = 0 }",
    );
    check("B = 2 * (A)  # all", schedule, "B = 2 * (A) @Sequential  # all");
    let of_library = |snapshot: &Snapshot| {
        let (state, id) = node(snapshot, |kind| matches!(kind, NodeKind::Library(_)));
        Change::Schedule { node: state.flow[id].origin, schedule: Schedule::Sequential }
    };
    let dot = "library Dot(_x = A, _y = B) -> (_result = s)";
    check(dot, of_library, &format!("{dot} @Sequential"));
}

#[test]
fn a_name_is_corrected_as_a_word() {
    check("B[0] = AA[0]  # AA", rename("AA", "A"), "B[0] = A[0]  # AA");
    check("B[0] = `A A`[0]", rename("A A", "let"), "B[0] = `let`[0]");
    check("map i in n:n + N * n { B[0] += 1 }", rename("n", "N"), "map i in N:N + N * N { B[0] += 1 }");
    check(
        r#"tasklet () -> (b = B[0]) "c = 1\nb = sqr(c)""#,
        rename("sqr", "math.sqrt"),
        r#"tasklet () -> (b = B[0]) "c = 1\nb = math.sqrt(c)""#,
    );
    assert_eq!(changed(&in_graph("B[0] = AA[0]"), rename("A", "B")), None);
}

#[test]
fn a_cast_encloses_its_value() {
    check("B[0] = (A[0] + 1) * (A[1])", cast(&[], Prim::Float32), "B[0] = float32((A[0] + 1) * (A[1]))");
    check("B = A / 2", cast(&[0], Prim::Int32), "B = int32(A) / 2");
    check("B[0] = A[0]", cast(&[], Prim::Bool), "B[0] = dace.bool(A[0])");
    let tasklet = |value: &str| format!("tasklet (a = A[0]) -> (b = B[0]) \"\"\"\n  c = 1\n  b = {value}\n  \"\"\"");
    check(&tasklet("(a + c) * 2"), cast(&[], Prim::Int8), &tasklet("dace.int8((a + c) * 2)"));
}

fn accumulate(path: &[usize], body: &str) -> impl Fn(&Snapshot) -> Change {
    move |snapshot| {
        let (tasklet, edge, value) = value(snapshot, path);
        let wcr = expression(&format!("lambda x, y: {body}"), Dialect::Code, Generation::Two).value;
        Change::Accumulate { tasklet, edge, value, wcr }
    }
}

#[test]
fn a_write_accumulates() {
    let mapped = |line: &str| format!("map i in 0:N {{ {line} }}");
    for (before, path, wcr, after) in [
        ("s[0] = s[0] + A[i]", &[1][..], "x + y", "s[0] += A[i]"),
        ("s[0] = (A[i] - 1) * s[0] @dynamic", &[0], "x * y", "s[0] *= A[i] - 1 @dynamic"),
        ("s[0]=max(s[0], A[i])", &[2], "max(x, y)", "s[0] max= A[i]"),
        ("s[0] = s[0] or A[i]", &[1], "x or y", "s[0] = A[i] @wcr(lambda x, y: x or y)"),
        (
            r#"tasklet (t = s[0], a = A[i]) -> (u = s[0]) "u = t + 2 * a""#,
            &[1],
            "x + y",
            r#"tasklet (a = A[i]) -> (u = s[0] @wcr(sum)) "u = 2 * a""#,
        ),
        (
            r#"tasklet (a = A[i], t = s[0]) -> (u = s[0]) "u = min(a, t)""#,
            &[1],
            "min(x, y)",
            r#"tasklet (a = A[i]) -> (u = s[0] @wcr(min)) "u = a""#,
        ),
    ] {
        check(&mapped(before), accumulate(path, wcr), &mapped(after));
    }
    check("s[0] = (s[0] + A[0]  # first\n* 2)", accumulate(&[1], "x + y"), "s[0] += (A[0]  # first\n* 2)");
    assert_eq!(changed(&in_graph("s[0] = (s[0]  # so far\n+ A[0])"), accumulate(&[1], "x + y")), None);
}

fn stage(data: &str, is_written: bool) -> impl Fn(&Snapshot) -> Change {
    move |snapshot| Change::Stage { user: map(snapshot), data: data.into(), storage: Storage::GpuGlobal, is_written }
}

#[test]
fn data_is_staged_around_its_user() {
    let declared = |name: &str| format!("transient {name}: float64[N] @GPU_Global");
    check(
        "# Doubles A.\nmap i in 0:N {\n  tasklet (A = A[i]) -> (b = A[i]) \"b = 2 * A\"\n}  # done\nB = A",
        stage("A", true),
        &format!(
            "{}\ncopy A -> A_gpu\n# Doubles A.\nmap i in 0:N {{\n  tasklet (A = A_gpu[i]) -> (b = A_gpu[i]) \"b = 2 * A\"\n}}  # done\n\
             copy A_gpu -> A\nB = A",
            declared("A_gpu")
        ),
    );
    check(
        "state A_gpu { B = A }",
        stage("A", false),
        &format!("state A_gpu {{ {}; copy A -> A_gpu2; B = A_gpu2 }}", declared("A_gpu2")),
    );
    check(
        "again: B = A\ngoto again if N < 0",
        stage("A", false),
        &format!("{}\nagain: copy A -> A_gpu\nB = A_gpu\ngoto again if N < 0", declared("A_gpu")),
    );
    assert_eq!(changed(&in_graph("state { map i in 0:N { B[i] = A'old[i] } }"), stage("A", false)), None);
}
