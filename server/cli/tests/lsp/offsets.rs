//! Every request, anywhere in the examples and in their truncations.
//!
//! It takes a sample of the places. `SDFG_TEST_WHOLE=1` takes every offset of every example and of every truncation of
//! the text ones. A truncation of JSON holds no graph, so it is cut only at each token, and asked at its ends and middle.
//! `SDFG_TEST_EXAMPLE=NAME` takes the example with that file name alone, so that several can run at once.

use std::path::Path;

use sdfg_toolchain::GraphFile;
use sdfg_toolchain::search::{COMPRESSED, JSON, TEXT, graph_files};
use serde_json::{Value, json};

use crate::client::{Client, Document};
use crate::commands::REQUEST_FAILED;
use crate::editing::dice;

const AT_POSITION: [&str; 8] = [
    "hover",
    "completion",
    "signatureHelp",
    "definition",
    "declaration",
    "documentHighlight",
    "prepareRename",
    "references",
];
const OF_DOCUMENT: [&str; 5] = ["documentSymbol", "foldingRange", "semanticTokens/full", "codeLens", "formatting"];
const OF_RANGE: [&str; 3] = ["semanticTokens/range", "inlayHint", "codeAction"];
/// Of each example, in a sample.
const TRUNCATIONS: usize = 8;
const OFFSETS: usize = 4;

/// One object holds the members of all requests, as the server ignores those that it does not need.
fn ask_at(client: &mut Client, document: &Document, position: Value) -> Vec<u64> {
    let params = json!({
        "textDocument": {"uri": document.uri},
        "position": position,
        "positions": [position],
        "range": {"start": position, "end": position},
        "context": {"includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false},
        "newName": "renamed",
    });
    let methods = AT_POSITION.iter().chain(&OF_RANGE).chain(&["rename", "selectionRange"]);
    let mut asked: Vec<_> =
        methods.map(|method| client.ask(&format!("textDocument/{method}"), params.clone())).collect();
    asked.push(ask_command(client, "sdfg.accesses", json!({"uri": document.uri, "position": position})));
    asked.push(ask_command(client, "sdfg.graph", json!({"uri": document.uri, "reveal": {"position": position}})));
    asked
}

fn ask_of_whole(client: &mut Client, document: &Document) -> Vec<u64> {
    let params = json!({
        "textDocument": {"uri": document.uri},
        "options": {"tabSize": 2, "insertSpaces": true},
        "range": client.range(&document.text, 0..document.text.len()),
        "context": {"diagnostics": [], "only": ["quickfix", "source"]},
    });
    let methods = OF_DOCUMENT.iter().chain(&OF_RANGE);
    let mut asked: Vec<_> =
        methods.map(|method| client.ask(&format!("textDocument/{method}"), params.clone())).collect();
    asked.push(client.ask("workspace/symbol", json!({"query": "a"})));
    asked.extend(
        ["sdfg.check", "sdfg.text", "sdfg.preview"].map(|it| ask_command(client, it, json!({"uri": document.uri}))),
    );
    asked
}

fn ask_command(client: &mut Client, command: &str, argument: Value) -> u64 {
    client.ask("workspace/executeCommand", json!({"command": command, "arguments": [argument]}))
}

/// A refusal is an answer, and an internal error is none.
fn await_answers(client: &mut Client, asked: Vec<u64>, place: impl Fn() -> String) -> usize {
    for &id in &asked {
        if let Err(error) = client.answer(id) {
            assert_eq!(error["code"], REQUEST_FAILED, "{error} at {}", place());
        }
    }
    asked.len()
}

#[test]
fn every_request_is_answered_everywhere() {
    let is_whole = std::env::var_os("SDFG_TEST_WHOLE").is_some();
    let examples =
        graph_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples"), &[JSON, COMPRESSED, TEXT]);
    let mut examples: Vec<_> = examples.into_iter().map(Result::unwrap).collect();
    assert!(examples.len() > 10);
    if let Some(name) = std::env::var_os("SDFG_TEST_EXAMPLE") {
        examples.retain(|path| path.ends_with(&name));
        assert!(!examples.is_empty(), "no example is called {}", name.display());
    }
    let (mut client, mut roll, mut answered) = (Client::start(), dice(5), 0);
    let mut places = |text: &str, count: usize| -> Vec<usize> {
        let all = text.char_indices().map(|(offset, _)| offset);
        let sample = (0..count).map(|_| text.floor_char_boundary(roll(text.len() + 1)));
        if is_whole { all.chain([text.len()]).collect() } else { sample.chain([0, text.len()]).collect() }
    };
    for path in examples {
        let whole = GraphFile::read(&path).unwrap().text.unwrap();
        for length in places(&whole, TRUNCATIONS) {
            let text = &whole[..length];
            if is_whole
                && text.starts_with('{')
                && !text.ends_with(|last: char| last.is_ascii_punctuation())
                && length < whole.len()
            {
                continue;
            }
            let document = client.open("untitled:cut", text);
            let found = client.diagnostics(&document);
            assert!(found.iter().all(|it| it["code"].is_string()), "{found:?} in {} up to {length}", path.display());
            let asked = ask_of_whole(&mut client, &document);
            answered += await_answers(&mut client, asked, || format!("{} up to {length}", path.display()));
            let offsets = match text.starts_with('{') && length < whole.trim_end().len() {
                true => vec![0, text.floor_char_boundary(length / 2), length],
                false => places(text, if length == whole.len() { 10 * OFFSETS } else { OFFSETS }),
            };
            for offset in offsets {
                let position = client.position(text, offset);
                let asked = ask_at(&mut client, &document, position);
                answered +=
                    await_answers(&mut client, asked, || format!("{offset} of {} up to {length}", path.display()));
            }
            client.close(&document);
            client.published(&document.uri, Value::Null);
            client.unread.clear();
        }
        println!("{answered} requests were answered, up to the end of {}", path.display());
    }
}
