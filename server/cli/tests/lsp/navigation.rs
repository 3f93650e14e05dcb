//! Navigation, rename and completion, in the protocol's positions.

use std::fs;

use serde_json::{Value, json};

use crate::client::{Client, Document, file_uri, find};
use crate::commands::{REQUEST_FAILED, assert_fails};

const GRAPH: &str = "\
# One
# and two.
sdfg g(é: float64[N], A: float64[N]) {
  map i in 0:N {
    nested () -> (row = A) { row[i] = é[i] + A[0] }
  }
}
";

fn opened() -> (Client, Document) {
    let mut client = Client::start();
    let document = client.open("untitled:g", GRAPH);
    (client, document)
}

fn ranges(found: &Value) -> Vec<Value> {
    found.as_array().unwrap().iter().map(|item| item["range"].clone()).collect()
}

#[test]
fn definitions_and_references_cross_nested_graphs() {
    let (mut client, document) = opened();
    let [outer, port, passed, written, read] = [&["A"][..], &["row"], &["row", "A"], &["row", "row"], &["+", "A"]]
        .map(|it| client.range(GRAPH, find(GRAPH, it)));
    let mut ask = |method, more| client.request_at(method, &document, &["row", "row"], more).unwrap();
    assert_eq!(ranges(&ask("definition", json!({}))), [port.clone(), outer]);
    assert_eq!(ranges(&ask("declaration", json!({}))), [port]);
    let references = ask("references", json!({"context": {"includeDeclaration": false}}));
    assert_eq!(ranges(&references), [passed.clone(), written.clone(), read.clone()]);
    let kinds: Vec<_> =
        ask("documentHighlight", json!({})).as_array().unwrap().iter().map(|it| it["kind"].clone()).collect();
    assert_eq!(kinds, [1, 1, 3, 3, 2]);
    let accesses = client.command("sdfg.accesses", json!({"uri": document.uri, "position": read["start"]})).unwrap();
    assert_eq!((ranges(&accesses["writes"]), ranges(&accesses["reads"])), (vec![passed, written], vec![read]));
}

#[test]
fn rename_gives_edits_or_the_reason() {
    let (mut client, document) = opened();
    let prepared = client.request_at("prepareRename", &document, &["é"], json!({})).unwrap();
    assert_eq!(prepared, json!({"range": client.range(GRAPH, find(GRAPH, &["é"])), "placeholder": "é"}));
    let edit = client.request_at("rename", &document, &["é"], json!({"newName": "x"})).unwrap();
    assert_eq!(
        ranges(&edit["changes"][&document.uri]),
        [&["é"][..], &["é", "é"]].map(|it| client.range(GRAPH, find(GRAPH, it)))
    );
    assert_fails(
        client.request_at("rename", &document, &["é"], json!({"newName": "A"})),
        REQUEST_FAILED,
        "cannot become",
    );
}

#[test]
fn completion_and_signatures_see_the_edit_just_before() {
    let (mut client, mut document) = opened();
    client.replace(&mut document, &["A[0]"], "atan2(é[0], ro");
    let items = client.request_at("completion", &document, &[", ro", " }"], json!({})).unwrap();
    let typed = client.range(&document.text, find(&document.text, &["atan2", "ro"]));
    let item = items.as_array().unwrap().iter().find(|item| item["label"] == "row").expect("the nested graph's data");
    assert_eq!(item["textEdit"], json!({"range": typed, "newText": "row"}));
    let help = client.request_at("signatureHelp", &document, &["atan2", "0]"], json!({})).unwrap();
    assert_eq!(help["signatures"][0]["label"], "é: float64[N]");
    assert_eq!(help["signatures"][0]["parameters"], json!([{"label": [11, 12]}]));
}

#[test]
fn the_structure_is_in_lines_and_columns() {
    let (mut client, document) = opened();
    let mut ask = |method| client.request_at(method, &document, &[], json!({})).unwrap();
    let folds = json!([{"startLine": 0, "endLine": 1, "kind": "comment"}, {"startLine": 2, "endLine": 5}, {"startLine": 3, "endLine": 4}]);
    assert_eq!(ask("foldingRange"), folds);
    assert_eq!(ask("documentSymbol")[0]["children"][2]["name"], "map i in 0:N");
    // The graph, then an argument, a symbol and an argument.
    let tokens = [[2, 5, 1, 4, 1], [0, 2, 1, 1, 1], [0, 11, 1, 2, 0], [0, 4, 1, 1, 1]];
    assert_eq!(ask("semanticTokens/full")["data"].as_array().unwrap()[..20], tokens.concat());
    let position = client.position(GRAPH, find(GRAPH, &["A[0]"]).start);
    let selections = client.request_at("selectionRange", &document, &[], json!({"positions": [position]})).unwrap();
    assert_eq!(selections[0]["parent"]["range"], client.range(GRAPH, find(GRAPH, &["A[0]"])));
}

#[test]
fn a_plain_client_gets_plain_answers() {
    let plain = json!({"hover": {"contentFormat": ["plaintext"]}, "documentSymbol": {}});
    let mut client = Client::capable_of(json!({"textDocument": plain}));
    let document = client.open("untitled:g", GRAPH);
    let mut ask = |method| client.request_at(method, &document, &["A"], json!({})).unwrap();
    assert_eq!(ask("hover")["contents"]["kind"], "plaintext");
    assert_eq!(ask("documentSymbol")[2]["containerName"], "g");
}

#[test]
fn workspace_symbols_come_from_buffers_and_from_files() {
    let (root, mut client) = (tempfile::tempdir().unwrap(), Client::start());
    let [closed, open] = ["closed.sdfgt", "open.sdfgt"].map(|name| root.path().join(name));
    fs::write(&closed, "sdfg heat(temperature: float64[N]) {}").unwrap();
    fs::write(&open, "sdfg saved(temp_on_disk: float64) {}").unwrap();
    let event = json!({"added": [{"uri": file_uri(root.path()), "name": "root"}], "removed": []});
    client.notify("workspace/didChangeWorkspaceFolders", json!({"event": event}));
    client.open(&file_uri(&open), "sdfg typed(Temp: float64, the_map: int8) {}");
    let mut search = || {
        let found = client.request("workspace/symbol", json!({"query": "temp"})).unwrap();
        found
            .as_array()
            .unwrap()
            .iter()
            .map(|it| format!("{}.{}", it["containerName"].as_str().unwrap(), it["name"].as_str().unwrap()))
            .collect::<Vec<_>>()
    };
    assert_eq!(search(), ["typed.Temp", "heat.temperature", "typed.the_map"]);
    fs::write(&closed, "sdfg cold() {}").unwrap();
    assert_eq!(search(), ["typed.Temp", "typed.the_map"]);
}
