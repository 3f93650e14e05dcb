//! Code actions.

use serde_json::{Value, json};

use crate::client::{Client, Document, find};

fn actions(client: &mut Client, document: &Document, at: &str, only: Value) -> Vec<Value> {
    let range = client.range(&document.text, find(&document.text, &[at]));
    let params =
        json!({"textDocument": {"uri": document.uri}, "range": range, "context": {"diagnostics": [], "only": only}});
    client.request("textDocument/codeAction", params).unwrap().as_array().unwrap().clone()
}

/// Sends the edits back, as an editor does, and gives the findings that are left.
fn apply(client: &mut Client, document: &mut Document, action: &Value) -> Vec<Value> {
    let edits = action["edit"]["changes"][&document.uri].as_array().unwrap().iter().rev();
    let changes: Vec<_> = edits.map(|edit| json!({"range": edit["range"], "text": edit["newText"]})).collect();
    client.send_changes(document, &changes);
    client.diagnostics(document)
}

#[test]
fn a_fix_is_offered_at_its_finding_and_mends_it() {
    let mut client = Client::start();
    let text = "sdfg g(A: float64[N]) {\n  A[0] = é語(A[0])  # allow(unknown-functon)\n}\n";
    let mut document = client.open("untitled:g", text);
    assert_eq!(actions(&mut client, &document, "float64", Value::Null), [] as [Value; 0]);
    assert_eq!(actions(&mut client, &document, "functon", json!(["refactor"])), [] as [Value; 0]);
    let [action] = &actions(&mut client, &document, "functon", Value::Null)[..] else { panic!("expected one action") };
    assert_eq!((&action["kind"], &action["diagnostics"][0]["code"]), (&json!("quickfix"), &json!("useless-allow")));
    assert_eq!(apply(&mut client, &mut document, action), [] as [Value; 0]);
}

#[test]
fn all_safe_fixes_come_as_one_action_when_asked_for() {
    let mut client = Client::start();
    let race = "  map i in 0:N { s[0] = s[0] + A[i] }\n";
    let mut document = client.open("untitled:g", &format!("sdfg g(A: float64[N], s: float64[1]) {{\n{race}{race}}}\n"));
    let single = actions(&mut client, &document, race, Value::Null);
    assert!(single[0]["isPreferred"] == true && single.iter().all(|it| it["kind"] == "quickfix"), "{single:?}");
    let [all] = &actions(&mut client, &document, "sdfg", json!(["source.fixAll"]))[..] else { panic!("expected one") };
    assert_eq!(apply(&mut client, &mut document, all), [] as [Value; 0]);
}
