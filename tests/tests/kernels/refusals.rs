//! What cannot be generated is an error at the element, and the user's text cannot become code.

use sdfg_codegen::{Options, Target};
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
    assert_refused(vector().data("H: float16[N]").then(State::new()), "/attributes/_arrays/H", "`float16`");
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
fn code_that_depends_on_its_threads_is_refused() {
    let mut asking = State::new();
    let tasklet = asking.tasklet_in("CPP", "a = omp_get_thread_num();");
    asking.connect(&[], &[], tasklet, &["a: A[0]"]);
    assert_refused(vector().then(asking), "/nodes/0/nodes/0", "`omp_get_thread_num`");
    let mut persistent = State::new();
    let map = persistent.mapped("i = 0:N", &[], "a = 1", &["a: A[i]"]);
    persistent.set(map.entry, "schedule", "CPU_Persistent");
    assert_refused(vector().then(persistent), "/nodes/0/nodes/0", "`CPU_Persistent`");
}

#[test]
fn all_gaps_come_at_once() {
    let broken = || State::of_tasklet(&[], "a = 1\nreturn", &["a: A[0]"]);
    assert_eq!(errors(&vector().then(broken()).then(broken()), &Options::default()).len(), 2);
}

#[test]
fn a_device_graph_runs_on_the_host_only_when_that_is_asked_for() {
    let graph = vector().set("A", "storage", "GPU_Global").then(State::of_map("i = 0:N", &[], "a = i", &["a: A[i]"]));
    assert_refused(graph.clone(), "/nodes/0/nodes/0", "`GPU_Device`");
    assert!(errors(&graph, &Options { target: Target::Cuda, ..Options::default() })[0].1.contains("`cuda`"));
    assert!(generate(&graph, &Options { target: Target::Cpu, ..Options::default() }).is_ok());
}

#[test]
fn a_file_name_stays_in_its_comment() {
    let graph = vector().then(State::of_map("i = 0:N", &[], "a = i", &["a: A[i]"]));
    let options = Options { source_name: "a\n#error escaped\\".into(), ..Options::default() };
    for file in generate(&graph, &options).unwrap().files {
        assert!(file.text.lines().next().unwrap().contains("change a_#error escaped_ and"), "{}", file.text);
    }
}
