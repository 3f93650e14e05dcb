//! Diagnostics and hovers while the text changes.

use serde_json::{Value, json};

use crate::client::{Client, Document, find};
use crate::{cpu_graph, faulty_gpu_graph};

const URI: &str = "file:///graphs/a.sdfg";

/// A fixed sequence of numbers below the given bounds.
pub fn dice(mut state: u64) -> impl FnMut(usize) -> usize {
    move |bound| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    }
}

#[test]
fn columns_on_one_long_line_count_the_negotiated_unit() {
    for (offered, chosen) in [(&[][..], "utf-16"), (&["utf-32", "utf-16"], "utf-16"), (&["utf-16", "utf-8"], "utf-8")] {
        let mut client = Client::offering(offered);
        assert_eq!(client.capabilities["positionEncoding"], chosen);
        let mut document = client.open(URI, &faulty_gpu_graph().json().to_string());
        let memlet = find(&document.text, &["\"dst_connector\":\"a\"", "\"A\""]);
        assert_eq!(client.diagnostics(&document)[0]["range"], client.range(&document.text, memlet));
        client.replace(&mut document, &["CPU_Heap"], "GPU_Global");
        assert_eq!(client.diagnostics(&document).len(), 0);
    }
}

/// The edits keep the JSON whole, so a misplaced one either breaks it or moves the diagnostic.
#[test]
fn bursts_of_edits_equal_a_fresh_open() {
    for encoding in ["utf-16", "utf-8"] {
        let (mut client, mut roll) = (Client::offering(&[encoding]), dice(7));
        let mut document = client.open(URI, &faulty_gpu_graph().json().to_string());
        for burst in 0..10 {
            for _ in 0..40 {
                let changes = [(); 3].map(|()| {
                    let text = &document.text;
                    if roll(2) == 0 {
                        let name = find(text, &["filename", ":", "\""]).end;
                        let places: Vec<_> =
                            text[name..=name + text[name..].find('"').unwrap()].char_indices().collect();
                        let first = roll(places.len());
                        let last = (first + roll(3)).min(places.len() - 1);
                        let new = ["😀", "é😀x", "\u{2028}", "𝔘𝔘", ""][roll(5)];
                        client.change(&mut document, name + places[first].0..name + places[last].0, new)
                    } else {
                        let gaps: Vec<_> = text.match_indices([',', '{']).map(|(at, _)| at + 1).collect();
                        let gap = gaps[roll(gaps.len())];
                        let blank = text[gap..].len() - text[gap..].trim_start().len();
                        client.change(&mut document, gap..gap + blank, ["\r\n", "\n", "\r\n\t\r\n ", "", ""][roll(5)])
                    }
                });
                client.send_changes(&mut document, &changes);
            }
            let edited = client.diagnostics(&document);
            let fresh = client.open(&format!("{URI}{burst}"), &document.text);
            let expected = Value::from(client.diagnostics(&fresh)).to_string().replace(&fresh.uri, URI);
            assert_eq!(edited[0]["code"], "inaccessible-storage");
            assert_eq!(Value::from(edited).to_string(), expected);
        }
        let versions: Vec<_> = client.unread.iter().map(|message| message["params"]["version"].as_u64()).collect();
        assert!(versions.is_sorted(), "older diagnostics overtook newer ones: {versions:?}");
    }
}

#[test]
fn bad_input_is_reported_and_the_server_stays_up() {
    let good = cpu_graph().text();
    let mut client = Client::start();
    let mut document = client.open(URI, &good);
    for (bad, place) in [
        (good[..good.len() / 2].to_owned(), None),
        (good.replacen("\"src\"", "\"source\"", 1), None),
        (good.replacen("\"dst\": \"0\"", "\"dst\": \"99\"", 1), Some("\"99\"")),
        (good.replacen("2 * a + 1", "2 * * a +", 1), None),
        (r#"{"name": "a package", "version": 3}"#.into(), None),
        ("[".repeat(100_000), None),
        ("\u{1f}\u{fffd}\u{8}\0\0".into(), None),
        (String::new(), None),
    ] {
        client.send_changes(&mut document, &[json!({"text": bad})]);
        let found = client.diagnostics(&document);
        let error = found.iter().find(|it| it["severity"] == 1).unwrap_or_else(|| panic!("no error in {bad}"));
        assert!(error["code"].is_string(), "{error:#}");
        if let Some(place) = place {
            assert_eq!(error["range"], client.range(&bad, find(&bad, &[place])));
        }
        client.send_changes(&mut document, &[json!({"text": good})]);
        assert_eq!(client.diagnostics(&document).len(), 0);
    }
}

#[test]
fn impossible_edits_and_unknown_documents_do_no_harm() {
    let mut client = Client::start();
    let mut document = client.open(URI, &cpu_graph().text());
    let far = json!({"line": u32::MAX, "character": u32::MAX});
    let end_of_line = json!({"line": 0, "character": 500});
    let changes = [&far, &end_of_line].map(|at| json!({"range": {"start": at, "end": at}, "text": " "}));
    client.send_changes(&mut document, &changes);
    assert_eq!(client.diagnostics(&document).len(), 0);
    let hover = client.ask_hover(&document, far);
    assert_eq!(client.hover_answer(hover), None);

    client.close(&document);
    client.send_changes(&mut document, &changes);
    client.notify("textDocument/didChange", json!({"textDocument": 3}));
    assert_eq!(client.hover(&document, &["MapEntry"]), None);
    assert_eq!(client.request("textDocument/hover", json!({})).unwrap_err()["code"], -32602);
    assert_eq!(client.request("no/such/method", json!({})).unwrap_err()["code"], -32601);
}

#[test]
fn closing_clears_the_diagnostics() {
    let mut client = Client::start();
    let document = client.open(URI, &faulty_gpu_graph().text());
    assert_eq!(client.diagnostics(&document).len(), 1);
    client.close(&document);
    assert_eq!(client.published(URI, Value::Null).len(), 0);
}

#[test]
fn in_broken_json_only_untouched_elements_have_hovers() {
    let mut client = Client::start();
    let mut document = client.open(URI, &cpu_graph().text());
    client.diagnostics(&document);
    let (before, after) = (["\"A\": {"], ["AccessNode", "AccessNode"]);
    let expected = [&before[..], &after].map(|path| client.hover(&document, path).unwrap());

    client.replace(&mut document, &["Tasklet", "b = 2"], &"😀\"\n".repeat(200));
    assert_eq!(client.diagnostics(&document).len(), 1);
    let hovers = [&before[..], &after].map(|path| client.hover(&document, path).unwrap());
    assert_eq!(hovers, expected.map(|hover| hover + "\n\n*From before your latest edits.*"));
    for touched in ["Tasklet", "😀", "* a + 1", "SDFGState"] {
        assert_eq!(client.hover(&document, &[touched]), None, "at {touched}");
    }
}

#[test]
fn hovers_at_every_offset_and_after_cuts_are_answered() {
    let text = faulty_gpu_graph().json().to_string();
    let mut client = Client::offering(&["utf-8"]);
    let mut document = client.open(URI, &text);
    client.diagnostics(&document);
    let whole = hovers_of_line(&mut client, &document);
    assert!(whole[..text.len()].iter().all(Option::is_some));
    for length in [text.len() / 2, 1, 0] {
        let rest = length..document.text.len();
        let cut = client.change(&mut document, rest, "");
        client.send_changes(&mut document, &[cut]);
        client.diagnostics(&document);
        let hovers = hovers_of_line(&mut client, &document);
        assert_eq!(hovers.iter().any(Option::is_some), length > 1, "the declarations lie before the middle");
        for (before, after) in whole.iter().zip(hovers) {
            assert!(after.is_none_or(|after| after.starts_with(before.as_ref().unwrap())));
        }
    }
}

/// At every column of the first line, and one past its end. All are sent before any answer is read.
fn hovers_of_line(client: &mut Client, document: &Document) -> Vec<Option<String>> {
    let columns = 0..=document.text.len() + 1;
    let ids: Vec<_> = columns.map(|at| client.ask_hover(document, json!({"line": 0, "character": at}))).collect();
    ids.into_iter().map(|id| client.hover_answer(id)).collect()
}
