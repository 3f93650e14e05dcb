//! `sdfg.toml`, and the sources that a graph was made from.

use std::fs;

use serde_json::{Value, json};

use crate::client::{Client, file_uri};
use crate::commands::{REQUEST_FAILED, assert_fails};
use crate::faulty_gpu_graph;

const WARNED: &str = "sdfg g(A: float64[N]) {\n  A[0] = my_own(A[0])\n}\n";

#[test]
fn settings_are_read_again_when_the_client_sees_them_change() {
    let folder = tempfile::tempdir().unwrap();
    let (path, graph) = (folder.path().join("sdfg.toml"), file_uri(&folder.path().join("deep/g.sdfgt")));
    let mut client = Client::capable_of(json!({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}}));
    let request = client.receive(|message| message["method"] == "client/registerCapability");
    assert_eq!(request["params"]["registrations"][0]["registerOptions"]["watchers"][0]["globPattern"], "**/sdfg.toml");
    client.send(json!({"jsonrpc": "2.0", "id": request["id"], "result": null}));
    let document = client.open(&graph, WARNED);
    assert_eq!(client.diagnostics(&document)[0]["severity"], 2);

    let changed = json!({"changes": [{"uri": file_uri(&path), "type": 2}]});
    fs::write(&path, "targt = 'cpu'\n[rules]\nunknown-function = 'hint'").unwrap();
    client.notify("workspace/didChangeWatchedFiles", changed.clone());
    assert_eq!(client.diagnostics(&document)[0]["severity"], 4);
    assert_eq!(client.published(&file_uri(&path), Value::Null)[0]["code"], "invalid-setting");
    let refusal = client.command("sdfg.generate", json!({"uri": graph})).unwrap_err();
    assert!(refusal["message"].as_str().unwrap().contains("sdfg.toml:1:1"), "{refusal}");

    fs::remove_file(&path).unwrap();
    client.notify("workspace/didChangeWatchedFiles", changed);
    assert_eq!(client.diagnostics(&document)[0]["severity"], 2);
    assert_eq!(client.published(&file_uri(&path), Value::Null), [] as [Value; 0]);
}

#[test]
fn a_client_that_watches_nothing_gets_the_settings_with_its_next_edit_or_command() {
    let folder = tempfile::tempdir().unwrap();
    let mut client = Client::start();
    let on_device = "sdfg g(A: float64[N] @FPGA_Global) {\n  map i in 0:N @FPGA_Device { A[i] = my_own(1.0) }\n}\n";
    let mut document = client.open(&file_uri(&folder.path().join("g.sdfgt")), on_device);
    assert_eq!(client.diagnostics(&document).len(), 1);
    fs::write(folder.path().join("sdfg.toml"), "rules.unknown-function = 'off'").unwrap();
    client.replace(&mut document, &["1.0"], "2.0");
    assert_eq!(client.diagnostics(&document), [] as [Value; 0]);

    client.replace(&mut document, &["my_own"], "sin");
    client.diagnostics(&document);
    client.command("sdfg.generate", json!({"uri": document.uri})).unwrap();
    assert!(folder.path().join("g.generated/g.hls.cpp").exists());
    fs::write(folder.path().join("sdfg.toml"), "target = 'cpu'\nstrict-fp = true").unwrap();
    client.command("sdfg.generate", json!({"uri": document.uri})).unwrap();
    let lists = fs::read_to_string(folder.path().join("g.generated/CMakeLists.txt")).unwrap();
    assert!(lists.contains("-ffp-contract=off") && !lists.contains("v++"), "{lists}");
}

#[test]
fn a_finding_links_to_the_line_of_its_source() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("model.f90");
    fs::write(&source, "").unwrap();
    let mut graph = faulty_gpu_graph().json();
    for node in graph["nodes"][0]["nodes"].as_array_mut().unwrap() {
        node["attributes"]["debuginfo"] = json!({"type": "DebugInfo", "start_line": 12, "filename": source});
    }
    let mut client = Client::start();
    let document = client.open(&file_uri(&folder.path().join("g.sdfg")), &graph.to_string());
    let found = client.diagnostics(&document);
    let link = &found[0]["relatedInformation"].as_array().unwrap().last().unwrap()["location"];
    assert_eq!((&link["uri"], &link["range"]["start"]["line"]), (&json!(file_uri(&source)), &json!(11)));
}

#[cfg(unix)]
#[test]
fn no_setting_makes_the_server_run_a_program() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let [settings, program, trace] = ["sdfg.toml", "program", "ran"].map(|name| folder.path().join(name));
    fs::write(&program, format!("#!/bin/sh\n: > '{}'\n", trace.display())).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    let keys = ["compiler", "cxx", "CXX", "server.path", "run.arguments", "target", "symbols.N"];
    fs::write(&settings, keys.map(|key| format!("{key} = '{}'\n", program.display())).concat()).unwrap();

    let mut client = Client::start();
    let document = client.open(&file_uri(&folder.path().join("g.sdfgt")), WARNED);
    let mistakes = client.published(&file_uri(&settings), Value::Null);
    assert!(mistakes.len() == keys.len() && mistakes.iter().all(|it| it["code"] == "invalid-setting"), "{mistakes:?}");
    let argument = json!({"uri": document.uri});
    for command in ["sdfg.check", "sdfg.graph", "sdfg.text"] {
        client.command(command, argument.clone()).unwrap();
    }
    for command in ["sdfg.preview", "sdfg.generate"] {
        assert_fails(client.command(command, argument.clone()), REQUEST_FAILED, "[invalid-setting]");
    }
    assert!(!trace.exists());
}
