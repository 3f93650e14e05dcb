//! Starting, long work, and ending.

use serde_json::{Value, json};

use crate::client::Client;

#[test]
fn it_announces_what_it_can_do() {
    let capabilities = Client::start().capabilities.clone();
    let expected = json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": {"openClose": true, "change": 2},
        "hoverProvider": true,
        "codeActionProvider": {"codeActionKinds": ["quickfix", "source.fixAll.sdfg"]},
        "documentFormattingProvider": true,
    });
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&capabilities[key], value));
    let commands = ["check", "generate", "text", "save", "preview", "graph", "accesses"].map(|it| format!("sdfg.{it}"));
    assert_eq!(capabilities["executeCommandProvider"]["commands"], json!(commands));
    let providers = "completion signatureHelp definition declaration references documentHighlight rename documentSymbol \
        workspaceSymbol foldingRange selectionRange semanticTokens inlayHint codeLens";
    providers.split(' ').for_each(|name| assert!(!capabilities[format!("{name}Provider")].is_null(), "{name}"));
}

#[test]
fn it_exits_on_request_though_the_input_stays_open() {
    let mut client = Client::start();
    assert_eq!(client.request("shutdown", Value::Null), Ok(Value::Null));
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_code(), Some(0));

    let mut abrupt = Client::start();
    abrupt.notify("exit", Value::Null);
    assert_eq!(abrupt.exit_code(), Some(1));
}

#[test]
fn it_exits_when_its_input_closes() {
    let mut client = Client::start();
    client.close_input();
    assert_eq!(client.exit_code(), Some(1));
}

#[cfg(unix)]
#[test]
fn it_exits_when_its_clients_process_dies_though_the_input_stays_open() {
    // Another server stands in for the editor.
    let editor = Client::start();
    let mut client = Client::initialized_with(json!({"capabilities": {}, "processId": editor.server_id()}));
    let document = client.open("untitled:graph", &crate::cpu_graph().text());
    assert_eq!(client.diagnostics(&document).len(), 0);
    drop(editor);
    assert_eq!(client.exit_code(), Some(1));
}

#[test]
fn a_client_on_another_machine_keeps_its_server() {
    let mut client = Client::initialized_with(json!({"capabilities": {}, "processId": i32::MAX}));
    let document = client.open("untitled:graph", &crate::cpu_graph().text());
    assert_eq!(client.diagnostics(&document).len(), 0);
}

/// Reading a named pipe that nobody writes is work that never ends, so this needs no clock.
#[cfg(unix)]
#[test]
fn endless_work_holds_up_neither_hovers_nor_cancellation_nor_the_exit() {
    let root = tempfile::tempdir().unwrap();
    let pipe = root.path().join("slow.sdfg");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let mut client = Client::start();
    let check = json!({"command": "sdfg.check", "arguments": [{"uri": crate::client::file_uri(&pipe)}]});
    let stuck = [(); 8].map(|()| client.ask("workspace/executeCommand", check.clone()));

    let document = client.open("untitled:graph", &crate::cpu_graph().text());
    assert_eq!(client.diagnostics(&document).len(), 0);
    assert!(client.hover(&document, &["MapEntry"]).unwrap().starts_with("**Map**"));

    client.notify("$/cancelRequest", json!({"id": stuck[0]}));
    assert_eq!(client.answer(stuck[0]).unwrap_err()["code"], -32800);

    client.close_input();
    assert_eq!(client.exit_code(), Some(1));
}
