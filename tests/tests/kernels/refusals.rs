//! What cannot be generated is an error at the element, and the user's text cannot become code.

use sdfg_codegen::Options;
use sdfg_ide::Snapshot;
use sdfg_tests::{Graph, State};
use serde_json::json;

use crate::harness::generate;

fn errors(graph: &Graph, options: &Options) -> Vec<(String, String)> {
    let snapshot = Snapshot::new(graph.text().into());
    let errors = snapshot.generate(options).expect_err("it is refused");
    assert!(errors.iter().all(|error| error.rule.code == "unsupported"), "{errors:?}");
    errors.into_iter().map(|error| (snapshot.source().pointer(&error.location).unwrap(), error.message)).collect()
}

#[track_caller]
fn assert_refused(graph: Graph, pointer: &str, words: &str) {
    let errors = errors(&graph, &Options::default());
    assert!(
        matches!(errors.as_slice(), [(at, message)] if at.starts_with(pointer) && message.contains(words)),
        "{errors:?}"
    );
}

fn vector() -> Graph {
    Graph::new("g").symbols("N").data("A: float64[N]")
}

#[test]
fn each_gap_names_its_place_and_cause() {
    let mut unknown = State::new();
    let node = unknown.library("physics.Radiation", json!({}));
    unknown.connect(&[], &[], node, &["out: A"]);
    assert_refused(vector().then(unknown), "/nodes/0/nodes/0", "`Radiation`");
    assert_refused(
        vector().then(State::of_tasklet(&[], "def f():\n    pass\na = 1", &["a: A[0]"])),
        "/nodes/0/nodes/0",
        "`def`",
    );
    assert_refused(
        vector().then(State::of_tasklet(&[], "a = 1\nreturn", &["a: A[0]"])),
        "/nodes/0/nodes/0",
        "`return`",
    );
}

#[test]
fn what_has_no_right_code_is_refused() {
    let deep = format!("tasklet (a = A) -> (b = A[0]) \"b = {}0{}\"", "a[".repeat(40), "]".repeat(40));
    for (body, words) in [
        ("library \"dace.libraries.pblas.nodes.pgemm.Pgemm\"(_a = A) -> (_c = A)", "`Pgemm`"),
        ("tasklet (a = A) -> (b = A[0]) \"b = frobnicate(a[0])\"", "`frobnicate`"),
        ("map i in 0:N { tasklet () -> (b = A[i]) \"i = 0; b = 1\" }", "`i`, which is fixed"),
        ("tasklet cpp () -> (b = A[0]) @environments(\"a.b.Cosmos\") \"b = 1;\"", "`a.b.Cosmos`"),
        ("transient h: opaque(\"int x; int\")\ntasklet cpp () -> (b = h) \"b = 1;\"", "whose type is"),
        (
            "transient s: float64[2] @CPU_ThreadLocal\nmap t in 0:1 @CPU_Persistent { s[0] = t }\nA[0] = s[0]",
            "outlives this map's threads",
        ),
        (
            r#"library Stencil(a = A) -> (b = A) @code(string_data = "assert a[1] > 0\nb[0] = a[0]", language = "Python")"#,
            "only an assertion",
        ),
        (deep.as_str(), "expands to more than"),
    ] {
        let snapshot = Snapshot::new(format!("sdfg g(A: float64[N]) {{\n{body}\n}}").into());
        let errors = snapshot.generate(&Options::default()).expect_err(body);
        assert!(errors.iter().any(|it| it.rule.code == "unsupported" && it.message.contains(words)), "{errors:?}");
    }
}

#[test]
fn all_gaps_come_at_once() {
    let broken = || State::of_tasklet(&[], "a = 1\nreturn", &["a: A[0]"]);
    assert_eq!(errors(&vector().then(broken()).then(broken()), &Options::default()).len(), 2);
}

#[test]
fn a_file_name_stays_in_its_comment() {
    let graph = vector().then(State::of_map("i = 0:N", &[], "a = i", &["a: A[i]"]));
    let options = Options { source_name: "a\n#error escaped\\".into(), ..Options::default() };
    for file in generate(&graph, &options).unwrap().files {
        assert!(file.text.lines().next().unwrap().contains("change a_#error escaped_ and"), "{}", file.text);
    }
}
