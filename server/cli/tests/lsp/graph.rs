//! `sdfg.graph`.

use std::fs;

use serde_json::{Value, json};

use crate::client::{Client, file_uri, find};
use crate::commands::{INVALID_PARAMS, REQUEST_FAILED, assert_fails, gzip};
use crate::faulty_gpu_graph;

const GRAPH: &str = "sdfg.graph";
const TEXT: &str = "sdfg f(A: float64[N], `é😀`: float64[N]) {\r\n  map i in 0:N { `é😀`[i] = 2 * A[i] }\r\n}\r\n";

#[track_caller]
fn labelled<'a>(elements: &'a Value, label: &str) -> &'a Value {
    let found = elements.as_array().unwrap().iter().find(|element| element["label"] == label);
    found.unwrap_or_else(|| panic!("no `{label}` among {elements:#}"))
}

#[test]
fn a_view_folds_reveals_searches_and_follows_edits() {
    for encoding in ["utf-8", "utf-16"] {
        let mut client = Client::offering(&[encoding]);
        let mut document = client.open("untitled:f.sdfgt", TEXT);
        let uri = document.uri.clone();
        let first = client.command(GRAPH, json!({"uri": uri})).unwrap();
        let viewbox = format!("viewBox=\"0 0 {} {}\"", first["width"], first["height"]);
        assert!(first["svg"].as_str().unwrap().contains(&viewbox));
        assert_eq!([&first["revealed"], &first["expanded"], &first["matches"]], [&Value::Null, &json!([]), &json!([])]);
        let (map, read) =
            (labelled(&first["elements"], "map i in 0:N @CPU_Multicore"), labelled(&first["elements"], "A[i]"));
        let range = client.range(TEXT, find(TEXT, &["A[i]"]));
        assert_eq!(
            *read,
            json!({"id": read["id"], "kind": "memlet", "label": "A[i]", "range": range, "severity": null})
        );

        let closed = json!({"uri": uri, "theme": "dark", "collapse": [map["id"]], "search": "a[I]"});
        let closed = client.command(GRAPH, closed).unwrap();
        let toggle = format!("data-toggle={} data-collapsed=\"true\"", map["id"]);
        assert!(
            closed["svg"].as_str().unwrap().contains(&toggle) && !closed["elements"].as_array().unwrap().contains(read)
        );
        assert_eq!(labelled(&closed["matches"], "A[i]")["range"], range);

        for reveal in [json!({"position": range["start"]}), json!({"id": read["id"]})] {
            let opened = client.command(GRAPH, json!({"uri": uri, "collapse": [map["id"]], "reveal": reveal})).unwrap();
            assert_eq!([&opened["revealed"], &opened["expanded"]], [&read["id"], &json!([map["id"]])]);
            assert_eq!(opened["svg"], first["svg"]);
        }

        client.replace(&mut document, &["A[i]"], "A[i + N]");
        let edited = client.command(GRAPH, json!({"uri": uri})).unwrap();
        let wrong = labelled(&edited["elements"], "A[N + i]");
        assert_eq!([&wrong["id"], &wrong["severity"]], [&read["id"], &json!("warning")]);
    }
}

#[test]
fn a_closed_json_file_is_drawn_with_its_errors() {
    let (folder, text) = (tempfile::tempdir().unwrap(), faulty_gpu_graph().text());
    let (path, mut client) = (folder.path().join("g.sdfgz"), Client::start());
    fs::write(&path, gzip(&text)).unwrap();
    let range = client.range(&text, find(&text, &["\"dst_connector\": \"a\"", "\"A\""]));
    let picture =
        client.command(GRAPH, json!({"uri": file_uri(&path), "reveal": {"position": range["start"]}})).unwrap();
    let wrong = labelled(&picture["elements"], "a = A[i]");
    assert_eq!([&wrong["id"], &wrong["range"], &wrong["severity"]], [&picture["revealed"], &range, &json!("error")]);
}

#[test]
fn what_cannot_be_drawn_is_refused_with_its_cause() {
    let mut client = Client::start();
    let uri = client.open("file:///broken.sdfg", "{\"type\": ").uri;
    let cause = "nothing was drawn, because of 1 error in broken.sdfg";
    assert_fails(client.command(GRAPH, json!({"uri": uri})), REQUEST_FAILED, cause);
    assert_fails(client.command(GRAPH, json!({"uri": uri, "theme": "blue"})), INVALID_PARAMS, "light, dark");
    assert_fails(
        client.command(GRAPH, json!({"uri": uri, "reveal": {"line": 1}})),
        INVALID_PARAMS,
        "`position` or `id`",
    );
    assert_fails(client.command(GRAPH, json!({"uri": "untitled:other"})), INVALID_PARAMS, "neither open");
}
