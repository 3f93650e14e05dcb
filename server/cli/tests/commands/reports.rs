//! What `check` tells of a finding: its element, its source, its fixes, and SARIF.

use sdfg_tests::{Graph, State};
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// Its tasklet reads a vector as a matrix.
fn wrong_rank() -> Value {
    let state = State::of_map("i = 0:N", &["a: A[i]"], "b = a", &["b: B[i]"]);
    let mut graph = Graph::new("g").symbols("N").data("A: float64[N], B: float64[N]").then(state).json();
    let mut edges = graph["nodes"][0]["edges"].as_array_mut().unwrap().iter_mut();
    let memlet = &mut edges.find(|edge| edge["dst_connector"] == "a").unwrap()["attributes"]["data"]["attributes"];
    let ranges = memlet["subset"]["ranges"].as_array_mut().unwrap();
    ranges.push(ranges[0].clone());
    graph
}

fn with_debug_info(info: Value) -> Sandbox {
    let (mut graph, sandbox) = (wrong_rank(), Sandbox::new());
    let mut nodes = graph["nodes"][0]["nodes"].as_array_mut().unwrap().iter_mut();
    nodes.find(|node| node["type"] == "Tasklet").unwrap()["attributes"]["debuginfo"] = info;
    graph["source_files"] = json!(["other.py", "src/my model.py"]);
    sandbox.write("graphs/g.sdfg", graph.to_string());
    sandbox
}

#[test]
fn an_element_of_json_is_shown_as_text_with_its_path() {
    let sandbox = Sandbox::new();
    sandbox.write("g.sdfg", wrong_rank().to_string());
    let phrases =
        ["as text: edge ", ".a: A[i, i]\n", "in: sdfg g > state ", " > map i in 0:N\n", "as text: A: float64[N]"];
    sandbox.sdfg("check g.sdfg").expect(1, &phrases);
}

#[test]
fn a_finding_links_to_its_source_only_if_that_exists() {
    for info in [json!({"start_line": 7, "filename": "src/my model.py"}), json!({"start_line": 7, "file_index": 1})] {
        let sandbox = with_debug_info(info);
        assert_eq!(sandbox.sdfg("check graphs --format json").json()[0]["source"], Value::Null);
        sandbox.write("graphs/src/my model.py", "");
        sandbox.sdfg("convert graphs/g.sdfg -o graphs/g.sdfgt --keep-metadata").expect(0, &[]);
        for graph in ["graphs/g.sdfg", "graphs/g.sdfgt"] {
            sandbox.sdfg(&format!("check {graph}")).expect(1, &["from: graphs/src/my model.py:7\n"]);
        }
        let found = sandbox.sdfg("check graphs --format json").json();
        assert_eq!(found[0]["source"], json!({"file": "graphs/src/my model.py", "line": 7}));
        let log = sandbox.sdfg("check graphs --format sarif").json();
        let link =
            &log["runs"][0]["results"][0]["relatedLocations"].as_array().unwrap().last().unwrap()["physicalLocation"];
        assert_eq!(link, &json!({"artifactLocation": {"uri": "graphs/src/my%20model.py"}, "region": {"startLine": 7}}));
    }
    for odd in [json!({"start_line": 0, "filename": "g.sdfg"}), json!({"start_line": 1, "file_index": 9}), json!([1])] {
        assert_eq!(with_debug_info(odd).sdfg("check graphs --format json").json()[0]["source"], Value::Null);
    }
}

#[test]
fn every_format_shows_the_fixes() {
    let sandbox = Sandbox::new();
    sandbox.write("é:g.sdfgt", "sdfg g(A: float64[N]) {\n  A[0] = é(A[0])  # allow(unknown-functon)\n}\n");
    sandbox.sdfg("check .").expect(0, &["possible fix: Write `unknown-function`", "# allow(unknown-function)\n"]);
    let range = json!({"start": {"line": 2, "column": 27}, "end": {"line": 2, "column": 42}});
    let fix = json!({"title": "Write `unknown-function`", "safe": false, "edits": [{"range": range, "text": "unknown-function"}]});
    assert_eq!(sandbox.sdfg("check . --format json").json()[1]["fixes"], json!([fix]));

    let log = sandbox.sdfg("check . --format sarif").expect(0, &[]).json();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][1]);
    assert_eq!((&log["version"], &run["invocations"][0]["executionSuccessful"]), (&json!("2.1.0"), &json!(true)));
    assert!(run["tool"]["driver"]["rules"].as_array().unwrap().iter().any(|rule| rule["id"] == result["ruleId"]));
    let region = json!({"startLine": 2, "startColumn": 27, "endLine": 2, "endColumn": 42});
    let place = json!({"artifactLocation": {"uri": "%C3%A9%3Ag.sdfgt"}, "region": region});
    assert_eq!((&result["level"], &result["locations"][0]["physicalLocation"]), (&json!("warning"), &place));
    let replacement = json!({"deletedRegion": region, "insertedContent": {"text": "unknown-function"}});
    assert_eq!(result["fixes"][0]["artifactChanges"][0]["replacements"], json!([replacement]));
}

#[test]
fn sarif_says_that_a_path_was_not_checked() {
    let log = Sandbox::new().sdfg("check absent.sdfg --format sarif").expect(2, &["cannot read"]).json();
    let run = &log["runs"][0];
    assert_eq!((&run["results"], &run["invocations"][0]["executionSuccessful"]), (&json!([]), &json!(false)));
}

#[test]
fn explain_lists_every_rule() {
    let listed = Sandbox::new().sdfg("explain").expect(0, &["memlet-rank"]).stdout;
    assert_eq!(listed.lines().count(), sdfg_rules::all().count());
}
