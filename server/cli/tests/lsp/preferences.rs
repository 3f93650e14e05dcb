//! The client's settings, progress, and the documents that show a saved graph as text.

use std::fs;

use serde_json::{Value, json};

use crate::client::{Client, file_uri};
use crate::cpu_graph;

fn configure(client: &mut Client, settings: Value) {
    client.notify("workspace/didChangeConfiguration", json!({"settings": settings}));
}

#[test]
fn settings_change_without_a_restart() {
    let mut client = Client::capable_of(json!({"workspace": {"inlayHint": {"refreshSupport": true}}}));
    let document = client.open("untitled:g", "sdfg g(A: float64[1]) {\n  node \"Mine\" (a = A) -> (b = A)\n}");
    let is_refused = |client: &mut Client| client.diagnostics(&document).iter().any(|it| it["code"] == "unsupported");
    assert!(!is_refused(&mut client));
    configure(&mut client, json!({"sdfg": {"target": "cpu"}}));
    assert!(is_refused(&mut client));
    client.receive(|message| message["method"] == "workspace/inlayHint/refresh");

    configure(&mut client, json!({"another": {"target": null}}));
    configure(&mut client, json!({"sdfg": {"target": "abacus"}}));
    let warning = client.receive(|message| message["method"] == "window/showMessage");
    assert!(warning["params"]["message"].as_str().unwrap().contains("unknown target `abacus`"), "{warning}");
    client.command("sdfg.check", json!({"uri": document.uri})).unwrap();
    assert!(is_refused(&mut client));
    configure(&mut client, json!({"sdfg": {}}));
    assert!(!is_refused(&mut client));
}

#[test]
fn a_command_reports_progress_under_its_token() {
    let mut client = Client::start();
    let document = client.open("file:///graphs/a.sdfg", &cpu_graph().json().to_string());
    let params = json!({"command": "sdfg.text", "arguments": [{"uri": document.uri}], "workDoneToken": "mine"});
    client.request("workspace/executeCommand", params).unwrap();
    let [begin, end] = [(); 2].map(|()| client.receive(|message| message["method"] == "$/progress")["params"].take());
    assert_eq!(begin, json!({"token": "mine", "value": {"kind": "begin", "title": "Making the text of a.sdfg"}}));
    assert_eq!(end, json!({"token": "mine", "value": {"kind": "end"}}));
}

#[test]
fn the_text_of_a_saved_graph_has_the_settings_and_the_folder_of_its_file() {
    let root = tempfile::tempdir().unwrap();
    let path = root.path().join("my graph.sdfg");
    fs::write(root.path().join("sdfg.toml"), "rules.unknown-function = 'hint'").unwrap();
    let file = file_uri(&path);
    for uri in
        [file.replace("file://", "sdfg-text:") + ".sdfgt", file.replace("file", "sdfg-text") + ".sdfgt", file.clone()]
    {
        fs::write(&path, cpu_graph().json().to_string()).unwrap();
        let mut client = Client::start();
        let text = client.command("sdfg.text", json!({"uri": file})).unwrap();
        let mut document = client.open(&uri, text["text"].as_str().unwrap());
        let files = client.command("sdfg.generate", json!({"uri": uri})).unwrap();
        assert!(files["files"][0].as_str().unwrap().starts_with(&file_uri(&root.path().join("affine.generated"))));
        client.replace(&mut document, &["+ 1"], "+ my_own(7)");
        assert_eq!(client.diagnostics(&document)[0]["severity"], 4);
        client.command("sdfg.save", json!({"uri": file, "text": document.text})).unwrap();
        assert!(fs::read_to_string(&path).unwrap().contains("my_own(7)"));
    }
}
