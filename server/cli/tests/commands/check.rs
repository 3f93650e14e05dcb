//! `check`, `explain`, and what all commands share.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, finish, scale};

fn with_edge_to_no_node() -> Value {
    let mut graph = scale().json();
    graph["nodes"][0]["edges"][0]["dst"] = "99".into();
    graph
}

/// The first diagnostic, with the text of its range.
fn first_error(text: &str) -> (Value, String) {
    let sandbox = Sandbox::new();
    sandbox.write("g.sdfg", text);
    let error = sandbox.sdfg("check g.sdfg --format json").expect(1, &[]).json()[0].take();
    assert_eq!((&error["file"], &error["severity"]), (&json!("g.sdfg"), &json!("error")));
    let number = |end: &str, axis: &str| error["range"][end][axis].as_u64().unwrap() as usize;
    let (line, column) = (number("start", "line"), number("start", "column"));

    let [code, message] = ["code", "message"].map(|key| error[key].as_str().unwrap());
    sandbox.sdfg("check g.sdfg").expect(1, &[&format!("error[{code}]: {message}"), &format!("g.sdfg:{line}:{column}")]);
    sandbox.sdfg("gen g.sdfg -o out").expect(1, &[message]);
    assert!(!sandbox.path("out").exists());
    sandbox.sdfg(&format!("explain {code}")).expect(0, &[&format!("{code} (error)")]);

    let characters = text.split('\n').nth(line - 1).unwrap().chars();
    let marked = characters.take(number("end", "column") - 1).skip(column - 1).collect();
    (error, marked)
}

#[test]
fn a_sound_graph_has_no_findings() {
    let sandbox = Sandbox::with(&scale());
    sandbox.sdfg("check g.sdfg").expect(0, &["Checked 1 file: no findings"]);
    assert_eq!(sandbox.sdfg("check g.sdfg --format json").expect(0, &[]).json(), json!([]));
}

#[test]
fn cut_off_json_is_reported_at_its_end() {
    let text = scale().text().lines().take(20).collect::<Vec<_>>().join("\n");
    let (error, _) = first_error(&text);
    assert_eq!(error["range"]["start"]["line"], 20, "{error}");
}

#[test]
fn a_missing_key_is_named() {
    let mut graph = scale().json();
    graph["nodes"][0]["edges"][1].as_object_mut().unwrap().remove("src");
    let (error, _) = first_error(&format!("{graph:#}"));
    assert!(error["message"].as_str().unwrap().contains("src"), "{error}");
    assert!(error["pointer"].as_str().unwrap().starts_with("/nodes/0/edges/1"), "{error}");
}

#[test]
fn an_edge_to_no_node_is_marked_in_characters() {
    let mut graph = with_edge_to_no_node();
    graph["attributes"]["comment"] = "größer 🙂".into();
    let (error, marked) = first_error(&graph.to_string());
    assert_eq!(marked.trim_matches('"'), "99");
    assert!(error["pointer"].as_str().unwrap().starts_with("/nodes/0/edges/0"), "{error}");
    let keys: Vec<_> = error.as_object().unwrap().keys().collect();
    assert_eq!(keys, ["file", "code", "severity", "message", "range", "pointer", "related", "help", "fixes", "source"]);
}

#[test]
fn what_is_no_graph_is_an_error() {
    for text in [r#"{"name": "a package"}"#, "[1, 2]", "", "hello"] {
        assert_eq!(first_error(text).0["range"]["start"]["line"], 1);
    }
    let sandbox = Sandbox::new();
    sandbox.write("cut.sdfgz", [0x1f, 0x8b, 8, 0, 0]);
    sandbox.sdfg("check cut.sdfgz").expect(1, &["cut.sdfgz", "1 error"]);
}

#[test]
fn a_long_line_is_shown_as_a_window_with_its_json_path() {
    let sandbox = Sandbox::new();
    sandbox.write("g.sdfg", with_edge_to_no_node().to_string());
    let shown = sandbox.sdfg("check g.sdfg").expect(1, &["\"99\"", "^^", "/nodes/0/edges/0"]).stdout;
    assert!(shown.lines().all(|line| line.len() < 160), "{shown}");
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let sandbox = Sandbox::new();
    let text = scale().text().replace("\"data\": \"A\"", "\"data\": \"\\u001b[2J\u{9b}A\"");
    sandbox.write("graphs/\u{1b}[1m.sdfg", text);
    let shown = sandbox.sdfg("check graphs").expect(1, &["[2J"]).stdout;
    assert!(!shown.contains(['\u{1b}', '\u{9b}']), "{shown:?}");
}

#[test]
fn folders_go_by_extension_and_named_files_by_content() {
    let sandbox = Sandbox::new();
    for name in ["graphs/a.sdfg", "graphs/deep/b.sdfgz", "graph.txt"] {
        sandbox.write(name, scale().text());
    }
    for name in ["graphs/notes.json", "graphs/.dacecache/program.sdfg"] {
        sandbox.write(name, "{}");
    }
    sandbox.sdfg("check graphs graph.txt").expect(0, &["Checked 3 files"]);
}

#[test]
fn an_unreadable_path_does_not_hide_other_findings() {
    let sandbox = Sandbox::new();
    sandbox.write("g.sdfg", "{}");
    let finished = sandbox.sdfg("check absent.sdfg g.sdfg --format json").expect(2, &["cannot read absent.sdfg"]);
    assert_eq!(finished.json()[0]["file"], "g.sdfg");
    assert_eq!(sandbox.sdfg("check absent.sdfg").expect(2, &["cannot read absent.sdfg"]).stdout, "");
}

#[test]
fn wrong_usage_exits_with_2() {
    let sandbox = Sandbox::with(&scale());
    for (line, phrase) in [
        ("check", "PATH"),
        ("gen g.sdfg", "--output"),
        ("gen g.sdfg -o out --target tpu", "cpu"),
        ("gen g.sdfg -o out -D N", "N=64"),
        ("gen g.sdfg -o out -D Q=1", "`Q`"),
        ("run g.sdfg -D Q=1", "`Q`"),
        ("run g.sdfg --repeat 0", "--repeat"),
        ("run g.sdfg --inputs absent.npz", "cannot read absent.npz"),
        ("explain no-such-rule", "`sdfg explain` lists"),
        ("explain unsuported", "did you mean `unsupported`?"),
        ("check g.sdfg --target tpu", "cpu"),
    ] {
        sandbox.sdfg(line).expect(2, &[phrase]);
    }
}

#[test]
fn a_closed_pipe_keeps_the_exit_status() {
    let sandbox = Sandbox::new();
    sandbox.write("g.sdfg", "{}");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(finish(sandbox.command("check g.sdfg").stdout(writer)).expect(1, &[]).stderr, "");
}
