//! Labels, names and paths stay text in all that an editor shows.

use std::fs;

use pulldown_cmark::{Event, Parser, Tag};
use serde_json::json;

use crate::client::{Client, file_uri};
use crate::commands::{REQUEST_FAILED, assert_fails};
use crate::cpu_graph;

const LABELLED: &str = r"sdfg g(A: float64[N] @FPGA_Global) {
  state `<img src=x> [a](b) \`\` </title><script>` { map i in 0:N @FPGA_Device { A[i] = 1 } }
}
";

#[test]
fn a_label_and_a_path_are_no_markup_in_hovers_hints_or_the_graph_view() {
    let mut client = Client::start();
    let document = client.open("untitled:%22%3E%3Cscript%3E%3Cimg%20src=x%3E", LABELLED);
    let hover = client.hover(&document, &["state"]).unwrap();
    let range = client.range(LABELLED, 0..LABELLED.len());
    let hints = client.request_at("inlayHint", &document, &[], json!({"range": range})).unwrap();
    let mut tooltips = hints.as_array().unwrap().iter().map(|hint| hint["tooltip"]["value"].as_str().unwrap());
    for markdown in [hover.as_str(), tooltips.find(|tooltip| tooltip.contains("<img")).unwrap()] {
        let is_label = |event: Event| matches!(event, Event::Code(code) if code.ends_with("`` </title><script>"));
        let is_markup = |event: Event| {
            matches!(event, Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. } | Tag::Image { .. }))
        };
        assert!(Parser::new(markdown).any(is_label) && !Parser::new(markdown).any(is_markup), "{markdown}");
    }

    let picture = client.command("sdfg.graph", json!({"uri": document.uri})).unwrap();
    let svg = picture["svg"].as_str().unwrap();
    assert!(svg.contains("&lt;/title&gt;&lt;script&gt;") && !svg.contains("<script") && !svg.contains("<img"), "{svg}");
}

#[cfg(unix)]
#[test]
fn a_files_name_is_no_link_in_a_warning_a_refusal_or_progress() {
    let (folder, mut client) = (tempfile::tempdir().unwrap(), Client::start());
    let (path, mut graph) = (folder.path().join("[a](command:b).sdfg"), cpu_graph().json());
    graph["nodes"][0]["edges"][0]["dst"] = "99".into();
    fs::write(&path, graph.to_string()).unwrap();
    let (argument, shown) = (json!({"uri": file_uri(&path)}), "[a] (command:b).sdfg");

    let params = json!({"command": "sdfg.text", "arguments": [argument], "workDoneToken": "mine"});
    client.request("workspace/executeCommand", params).unwrap();
    for method in ["window/showMessage", "$/progress"] {
        let message = client.receive(|message| message["method"] == method).to_string();
        assert!(message.contains(shown), "{message}");
    }
    let refusal = assert_fails(client.command("sdfg.generate", argument), REQUEST_FAILED, shown);
    assert!(!refusal["message"].as_str().unwrap().contains("](command:"), "{refusal}");
}
