//! Changes to JSON, which keep every other byte.

use sdfg_ir::{Change, Prim, Storage};
use sdfg_tests::{Graph, State};
use serde_json::Value;

use crate::{cast, changed, map, rename, schedule, storage};

fn graph(read: &str, code: &str) -> Graph {
    Graph::new("g").symbols("N").data("A: float64[N], B: float32[N]").then(State::of_map(
        "i = 0:N",
        &[read],
        code,
        &["b: B[i]"],
    ))
}

#[test]
fn a_property_is_replaced_or_added_in_the_layout_of_the_file() {
    let mut json = graph("a: A[i]", "b = a").set("A", "storage", "StorageType.Default").json();
    let text = json.to_string();
    assert_eq!(changed(&text, storage("A")), Some(text.replace("StorageType.Default", "StorageType.CPU_Pinned")));

    json["attributes"]["_arrays"]["A"]["attributes"].as_object_mut().unwrap().shift_remove("storage");
    let (before, compact) = (format!("{json:#}"), json.to_string());
    let attributes = json["attributes"]["_arrays"]["A"]["attributes"].as_object_mut().unwrap();
    attributes.shift_insert(0, "storage".into(), "CPU_Pinned".into());
    assert_eq!(changed(&before, storage("A")), Some(format!("{json:#}")));
    assert_eq!(changed(&compact, storage("A")), Some(json.to_string()));

    let scheduled: Value = serde_json::from_str(&changed(&compact, schedule).unwrap()).unwrap();
    assert!(
        scheduled["nodes"][0]["nodes"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["attributes"]["schedule"] == "Sequential")
    );
}

#[test]
fn code_changes_within_its_string() {
    let text = graph("a: A[i]", "é = \"\\\\\"\nb = (a + 1) * (2)").text();
    assert_eq!(
        changed(&text, cast(&[], Prim::Float32)),
        Some(text.replace("(a + 1) * (2)", "dace.float32((a + 1) * (2))"))
    );
    let text = graph("a: A[i]", "t = 1\nb = float32(sqr(a))").text();
    assert_eq!(changed(&text, rename("sqr", "sqrt")), Some(text.replace("sqr", "sqrt")));
}

#[test]
fn what_spans_several_values_is_not_offered() {
    assert_eq!(changed(&graph("a: A[j]", "b = dace.float32(a)").text(), rename("j", "i")), None);
    let stage =
        |it: &_| Change::Stage { user: map(it), data: "A".into(), storage: Storage::GpuGlobal, is_written: false };
    assert_eq!(changed(&graph("a: A[i]", "b = a").text(), stage), None);
}
