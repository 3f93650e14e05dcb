//! One mistake gives one message, and the rest is still read.

use sdfg_formats::{MAX_NESTING, read};
use sdfg_ir::{Prim, Severity};
use serde_json::{Value, json};

use crate::{edited, nodes, only_diagnostic, read_json, sample, state, underlined};

#[test]
fn text_that_is_no_graph_is_named() {
    for (text, code, cause) in [
        (" \n", "not-a-graph", "the file is empty"),
        ("version https://git-lfs.github.com/spec/v1\nsize 1\n", "not-a-graph", "Git LFS pointer"),
        ("import dace", "not-a-graph", "not a graph in JSON"),
        ("[{\"type\": \"SDFG\"}]", "not-a-graph", "it is a list"),
        ("{\"name\": \"x\"}", "not-a-graph", "it has no `type`"),
        ("{\"type\": \"SDFGState\"}", "not-a-graph", "its `type` is `SDFGState`"),
        ("{\"a\": 1,}", "json-syntax", "trailing comma"),
        ("{'a': 1}", "json-syntax", "a key in double quotes"),
        ("{\n<<<<<<< HEAD\n", "json-syntax", "merge conflict"),
        ("// saved by hand\n{}", "json-syntax", "no comments"),
        ("{}{}", "json-syntax", "more text follows"),
        (&"[".repeat(100_000), "limit-exceeded", "nests deeper"),
    ] {
        let reading = read(text.into());
        let found = only_diagnostic(&reading);
        assert!(found.rule.code == code && found.message.contains(cause), "{found:?}");
        assert!(reading.program.is_none());
    }
}

#[test]
fn a_file_cut_off_at_any_byte_says_so() {
    let text = sample().json().to_string();
    for length in (1..text.len()).filter(|length| text.is_char_boundary(*length)) {
        let reading = read(text[..length].into());
        let found = only_diagnostic(&reading);
        assert_eq!(found.message, "the file ends in the middle of its JSON", "{length}");
        assert!(text[..length].trim_end().ends_with(underlined(&reading, &found.location)));
    }
}

#[test]
fn a_mistake_is_named_at_its_place() {
    let array = "/attributes/_arrays/A/attributes";
    for (pointer, value, place, message) in [
        ("/nodes/0/edges/0/dst", Some(json!("9")), "\"9\"", "`dst` names node 9, which does not exist: the last is 4"),
        ("/edges/1/src", Some(json!("-1")), "\"-1\"", "`src` names block -1, which does not exist: the last is 4"),
        ("/nodes/0/edges/0/src", Some(json!("A")), "\"A\"", "`src` must be an integer, but is \"A\""),
        ("/nodes/0/nodes/3/attributes/data", None, "\"A\"", "this AccessNode has no `data`"),
        ("/nodes/0/nodes", None, "\"block_0\"", "this SDFGState has no `nodes`"),
        (
            "/nodes/0/nodes/0/attributes/params",
            Some(json!(["i", "j"])),
            "\"each\"",
            "`params` has length 2, but `range` has length 1",
        ),
        (&format!("{array}/shape"), None, "\"A\"", "this Array has no `shape`"),
        (&format!("{array}/shape"), Some(json!("N")), "\"N\"", "`shape` must be a list, but is a string"),
        (&format!("{array}/shape/0"), Some(json!("N +* 1")), "*", "expected an expression, found `*`"),
        (
            &format!("{array}/strides"),
            Some(json!([1, 1])),
            "\"strides\"",
            "`strides` has length 2, but `shape` has length 1",
        ),
        (
            &format!("{array}/transient"),
            Some(json!("no")),
            "\"no\"",
            "`transient` must be true or false, but is a string",
        ),
    ] {
        let reading = read_json(&edited(sample().json(), pointer, value));
        let found = only_diagnostic(&reading);
        assert_eq!((underlined(&reading, &found.location), &*found.message), (place, message));
        assert_eq!(found.severity, Severity::Error);
        let program = reading.program.unwrap();
        assert_eq!((state(&program, 0).damaged, state(&program, 4).damaged), (pointer.starts_with("/nodes/0"), false));
        assert_eq!((nodes(&program, 4).len(), program[program.root].body.start.is_some()), (3, true));
    }
}

fn pointers(json: &Value, here: &str, found: &mut Vec<String>) {
    let members = json.as_object().into_iter().flatten().map(|(key, member)| (key.clone(), member));
    let items = json.as_array().into_iter().flatten().enumerate().map(|(index, item)| (index.to_string(), item));
    for (step, child) in members.chain(items) {
        found.push(format!("{here}/{step}"));
        pointers(child, &format!("{here}/{step}"), found);
    }
}

#[test]
fn no_single_wrong_value_gives_two_errors() {
    let json = sample().json();
    let mut all = Vec::new();
    pointers(&json, "", &mut all);
    let mut reported = 0;
    for pointer in &all {
        let is_item = pointer.ends_with(char::is_numeric);
        // Without an item, those after it move: more than one mistake.
        let removal = (!is_item).then_some(None);
        for value in [json!(null), json!(true), json!(-7), json!("(")].map(Some).into_iter().chain(removal) {
            let reading = read_json(&edited(json.clone(), pointer, value.clone()));
            let errors: Vec<_> = reading.diagnostics.iter().filter(|found| found.is_error()).collect();
            assert!(errors.len() <= 1, "{pointer} = {value:?}: {errors:#?}");
            assert!(errors.iter().all(|found| !underlined(&reading, &found.location).is_empty()), "{pointer}");
            reported += errors.len();
        }
    }
    assert!(reported > 2 * all.len());
}

#[test]
fn stand_ins_leave_nothing_for_a_check_to_report_again() {
    let program = |pointer: &str| read_json(&edited(sample().json(), pointer, Some(json!(99)))).program.unwrap();
    for pointer in ["/edges", "/edges/0", "/edges/0/src", "/edges/0/dst", "/edges/0/attributes"] {
        let program = program(pointer);
        let body = &program[program.root].body;
        assert_eq!(
            body.transitions.iter().map(|transition| transition.destination).collect::<Vec<_>>(),
            body.blocks[1..]
        );
        assert_eq!(
            body.transitions[0].assignments.len(),
            usize::from(pointer.ends_with("src") || pointer.ends_with("dst"))
        );
    }
    assert!(nodes(&program("/nodes/0/nodes/2/attributes/in_connectors"), 0)[2].inputs.contains_key("a"));
    assert!(nodes(&program("/nodes/0/nodes/2/attributes/label"), 0)[2].label.starts_with("unnamed_"));
}

#[test]
fn the_last_of_two_equal_keys_counts() {
    let text = sample().json().to_string().replacen("\"dtype\":", "\"dtyp\\u0065\":\"int8\",\"dtype\":", 1);
    let reading = read(text.into());
    assert_eq!(only_diagnostic(&reading).rule.code, "duplicate-key");
    let program = reading.program.unwrap();
    assert_eq!(program[program.root].data["A"].dtype, Prim::Float64.into());
}

#[test]
fn an_id_that_is_not_the_position_gets_a_warning() {
    let reading = read_json(&edited(sample().json(), "/nodes/0/nodes/2/id", Some(json!(7))));
    assert_eq!(only_diagnostic(&reading).message, "this node has the `id` 7, but edges know it by its position, 2");
}

#[test]
fn graphs_nest_up_to_the_limit() {
    let nested = |levels: usize| {
        let open = r#"{"type": "SDFG", "attributes": {"name": "g"}, "edges": [], "nodes": ["#;
        let down = r#"{"type": "SDFGState", "edges": [], "nodes": [{"type": "NestedSDFG", "attributes": {"sdfg": "#;
        read(format!("{}{open}]}}{}", [open, down].concat().repeat(levels), "}}]}]}".repeat(levels)).into())
    };
    let check = move || {
        let deepest = nested(MAX_NESTING);
        assert_eq!((deepest.diagnostics.len(), deepest.program.unwrap().graphs.len()), (0, MAX_NESTING + 1));
        assert_eq!(
            only_diagnostic(&nested(MAX_NESTING + 1)).message,
            "graphs nest deeper than the limit of 256 levels"
        );
    };
    sdfg_ir::threads::builder().spawn(check).unwrap().join().unwrap();
}
