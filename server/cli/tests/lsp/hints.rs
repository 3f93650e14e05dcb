//! Inlay hints.

use serde_json::{Value, json};

use crate::client::{Client, Document, find};

const GRAPH: &str = "sdfg f(x: float32[4]) {
  map i in 0:4 {
    tasklet () \"pass # 😀\"; let s = x[i]
    x[i] = s
  }
}
";

fn hints(client: &mut Client, document: &Document, from: &str) -> Vec<Value> {
    let range = client.range(&document.text, find(&document.text, &[from]).start..document.text.len());
    let params = json!({"textDocument": {"uri": document.uri}, "range": range});
    serde_json::from_value(client.request("textDocument/inlayHint", params).unwrap()).unwrap()
}

fn labels(hints: &[Value]) -> Vec<&str> {
    hints.iter().map(|hint| hint["label"].as_str().unwrap()).collect()
}

#[test]
fn hints_follow_the_range_the_edits_and_the_settings() {
    let mut client = Client::start();
    let mut document = client.open("untitled:hints", GRAPH);
    assert_eq!(labels(&hints(&mut client, &document, "sdfg")), ["@CPU_Multicore", ": float32", "@Register"]);

    let (typed, end) = (hints(&mut client, &document, "let").remove(0), find(GRAPH, &["let s"]).end);
    assert_eq!(typed["position"], client.position(GRAPH, end));
    assert_eq!(typed["textEdits"], json!([{"range": client.range(GRAPH, end..end), "newText": ": float32"}]));
    assert_eq!((&typed["tooltip"]["kind"], &typed["paddingLeft"]), (&json!("markdown"), &json!(false)));

    client.replace(&mut document, &["let s"], "let s: float64");
    assert_eq!(labels(&hints(&mut client, &document, "sdfg")), ["@CPU_Multicore", "@Register"]);
    let settings = json!({"settings": {"sdfg": {"inlayHints": {"storage": false}}}});
    client.notify("workspace/didChangeConfiguration", settings);
    assert_eq!(labels(&hints(&mut client, &document, "sdfg")), ["@CPU_Multicore"]);
}
