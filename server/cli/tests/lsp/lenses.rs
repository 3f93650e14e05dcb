//! Code lenses.

use std::fs;

use serde_json::{Value, json};

use crate::client::{Client, Document, file_uri};
use crate::cpu_graph;

const GRAPH: &str = "sdfg f(x: float64[N]) {\n  x[0] = 1\n  map i in 0:N { x[i] = 2 * x[i] }\n}\n";

fn lenses(client: &mut Client, document: &Document) -> Vec<Value> {
    let params = json!({"textDocument": {"uri": document.uri}});
    serde_json::from_value(client.request("textDocument/codeLens", params).unwrap()).unwrap()
}

/// The line, the title and the command of each.
fn shown(client: &mut Client, document: &Document) -> Vec<String> {
    let row = |it: &Value| {
        format!("{} {} {}", it["range"]["start"]["line"], it["command"]["title"], it["command"]["command"])
    };
    lenses(client, document).iter().map(row).collect()
}

fn prefer(client: &mut Client, settings: Value) {
    client.notify("workspace/didChangeConfiguration", json!({"settings": {"sdfg": settings}}));
}

#[test]
fn the_commands_are_those_that_the_client_can_run() {
    let (folder, mut client) = (tempfile::tempdir().unwrap(), Client::start());
    let document = client.open(&file_uri(&folder.path().join("f.sdfgt")), GRAPH);
    let costs = [r#"0 "N operations · 16 * N + 8 bytes moved" """#, r#"2 "N operations · 16 * N bytes moved" """#];
    assert_eq!(shown(&mut client, &document), [r#"0 "Generate kernels" "sdfg.generate""#, costs[0], costs[1]]);
    let generate = lenses(&mut client, &document)[0]["command"].take();
    client.request("workspace/executeCommand", generate).unwrap();
    assert!(folder.path().join("f.generated/f.cpp").is_file());

    prefer(&mut client, json!({"clientCommands": ["sdfgt.generate", "sdfgt.run"], "lenses": {"costs": false}}));
    assert_eq!(shown(&mut client, &document), [r#"0 "Generate kernels" "sdfgt.generate""#, r#"0 "Run" "sdfgt.run""#]);
    prefer(&mut client, json!({"lenses": {"commands": false}}));
    assert_eq!(shown(&mut client, &document), costs);
}

#[test]
fn json_has_costs_with_the_values_of_the_settings() {
    let (folder, mut client) = (tempfile::tempdir().unwrap(), Client::start());
    fs::write(folder.path().join("sdfg.toml"), "[symbols]\nN = 1024\n").unwrap();
    let document = client.open(&file_uri(&folder.path().join("affine.sdfg")), &cpu_graph().text());
    let titles = lenses(&mut client, &document).into_iter().skip(1).map(|mut lens| lens["command"]["title"].take());
    assert_eq!(Vec::from_iter(titles), ["2,048 operations · 16.0 KiB moved"; 2]);
}
