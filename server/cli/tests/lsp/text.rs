//! Documents in the text syntax, and editing JSON as text.

use std::fs;
use std::io::Read;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::client::{Client, Document, file_uri, find};
use crate::commands::{INVALID_PARAMS, REQUEST_FAILED, assert_fails, gzip};
use crate::cpu_graph;

const DOUBLE: &str = "\
# é😀
sdfg double(A: float64[N] @CPU_Heap, B: float64[N] @GPU_Global) {
  map i in 0:N @GPU_Device { B[i] = 2 * A[i] }
}
";

#[test]
fn fix_mistakes_in_text_then_generate() {
    let (root, mut client) = (tempfile::tempdir().unwrap(), Client::start());
    let mut document = client.open(&file_uri(&root.path().join("a.sdfgt")), DOUBLE);
    let [error] = &client.diagnostics(&document)[..] else { panic!("expected one diagnostic") };
    assert_eq!(error["code"], "inaccessible-storage");
    assert_eq!(error["range"]["start"], client.position(DOUBLE, find(DOUBLE, &["A[i]"]).start));

    // A half-typed line leaves the others checked, and their hovers working.
    client.replace(&mut document, &["\n  map"], "\n  B[0] = 1 +\n  map");
    let codes: Vec<_> = client.diagnostics(&document).iter().map(|found| found["code"].clone()).collect();
    assert_eq!(codes, ["syntax", "inaccessible-storage"]);
    assert!(client.hover(&document, &["map"]).unwrap().contains("Schedule: `GPU_Device`"));
    let argument = json!({"uri": document.uri, "target": "cpu"});
    assert_fails(client.command("sdfg.generate", argument.clone()), REQUEST_FAILED, "a.sdfgt:3:");

    client.replace(&mut document, &["  B[0] = 1 +\n"], "");
    client.replace(&mut document, &["CPU_Heap"], "GPU_Global");
    assert_eq!(client.diagnostics(&document).len(), 0);
    client.command("sdfg.generate", argument).unwrap();
    assert!(root.path().join("double.generated/double.h").is_file());
    assert_eq!(client.command("sdfg.text", json!({"uri": document.uri})), Ok(json!({"text": document.text})));
}

#[test]
fn typing_a_graph_gives_the_diagnostics_of_a_fresh_open() {
    let mut client = Client::start();
    let mut typed = client.open("untitled:typed", "");
    for (step, piece) in DOUBLE.replace('\n', "\r\n").split_inclusive([' ', '[', '\n']).enumerate() {
        let end = typed.text.len();
        let change = client.change(&mut typed, end..end, piece);
        client.send_changes(&mut typed, &[change]);
        let fresh = client.open(&format!("untitled:{step}"), &typed.text);
        let expected = Value::from(client.diagnostics(&fresh)).to_string().replace(&fresh.uri, &typed.uri);
        assert_eq!(Value::from(client.diagnostics(&typed)).to_string(), expected, "{}", typed.text);
    }
}

fn formatting(client: &mut Client, document: &Document) -> Value {
    let params = json!({"textDocument": {"uri": document.uri}, "options": {"tabSize": 8, "insertSpaces": false}});
    client.request("textDocument/formatting", params).unwrap()
}

#[test]
fn formatting_edits_only_the_untidy_lines_of_sound_text() {
    let mut client = Client::start();
    let mut document = client.open("untitled:text", &DOUBLE.replace("2 * A", "2*A"));
    let range = json!({"start": {"line": 2, "character": 0}, "end": {"line": 3, "character": 0}});
    let edits = json!([{"range": range, "newText": "  map i in 0:N @GPU_Device { B[i] = 2 * A[i] }\n"}]);
    assert_eq!(formatting(&mut client, &document), edits);
    client.replace(&mut document, &["0:N"], "0:N,,");
    assert_eq!(formatting(&mut client, &document), Value::Null);
    let json = client.open("untitled:json", &cpu_graph().text());
    assert_eq!(formatting(&mut client, &json), json!([]));
}

/// A JSON file, and a client that edits it as text.
struct Editing {
    client: Client,
    path: PathBuf,
    _folder: TempDir,
}

impl Editing {
    fn of(contents: impl AsRef<[u8]>) -> Editing {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("é.sdfg");
        fs::write(&path, contents).unwrap();
        Editing { client: Client::start(), path, _folder: folder }
    }

    fn text(&mut self) -> String {
        let result = self.client.command("sdfg.text", json!({"uri": file_uri(&self.path)})).unwrap();
        result["text"].as_str().unwrap().into()
    }

    fn save(&mut self, text: &str) -> Result<Value, Value> {
        self.client.command("sdfg.save", json!({"uri": file_uri(&self.path), "text": text}))
    }

    fn file(&self) -> String {
        fs::read_to_string(&self.path).unwrap()
    }
}

fn stamped(release: &str) -> String {
    let mut graph = cpu_graph().json();
    graph["dace_version"] = release.into();
    graph["nodes"][0]["attributes"]["guid"] = "3f2a-state".into();
    graph.to_string()
}

#[test]
fn saving_keeps_the_generation_the_compression_and_the_metadata() {
    for release in ["1.0.2", "2.0.0b2"] {
        let mut editing = Editing::of(gzip(&stamped(release)));
        let text = editing.text();
        assert_eq!(editing.save(&text), Ok(Value::Null));
        assert_eq!(fs::read(&editing.path).unwrap(), gzip(&stamped(release)), "an unchanged file is not written");

        for range in ["i in 1:N", "i in 2:N"] {
            editing.save(&text.replace("i in 0:N", range)).unwrap();
        }
        let mut json = String::new();
        flate2::read::GzDecoder::new(fs::File::open(&editing.path).unwrap()).read_to_string(&mut json).unwrap();
        assert!(json.contains("3f2a-state") && json.contains(release), "{json}");
        assert!(editing.text().contains("i in 2:N"));
    }
}

#[test]
fn a_refused_save_leaves_the_file_alone() {
    let original = stamped("2.0.0b2");
    let mut editing = Editing::of(&original);
    assert_fails(editing.save(DOUBLE), REQUEST_FAILED, "`sdfg.text` gave no text");
    let text = editing.text();
    let error = assert_fails(editing.save(&text.replace("0:N", "0:N,,")), REQUEST_FAILED, "[syntax]");
    let line = text[..find(&text, &["0:N"]).start].matches('\n').count();
    assert_eq!(error["data"]["diagnostics"][0]["range"]["start"]["line"], line);
    assert_fails(editing.save(""), REQUEST_FAILED, "empty");
    assert_fails(editing.client.command("sdfg.save", json!({"uri": "untitled:a"})), INVALID_PARAMS, "`text`");
    assert_eq!(editing.file(), original);

    let theirs = original.replace("2 * a", "3 * a");
    fs::write(&editing.path, &theirs).unwrap();
    assert_fails(editing.save(&text), REQUEST_FAILED, "has changed");
    assert_eq!(editing.file(), theirs);
    let text = editing.text();
    editing.save(&text.replace("0:N", "1:N")).unwrap();
}

#[test]
fn an_open_buffer_is_the_original_and_its_edits_are_never_lost() {
    let original = stamped("2.0.0b2");
    let mut editing = Editing::of(&original);
    let mut buffer = editing.client.open(&file_uri(&editing.path), &original);
    editing.client.replace(&mut buffer, &["3f2a-state"], "unsaved-guid");
    let text = editing.text();
    // The second save comes before the editor has reloaded the file, and the third after.
    editing.save(&text.replace("0:N", "1:N")).unwrap();
    editing.save(&text.replace("0:N", "2:N")).unwrap();
    let reloaded = json!({"text": editing.file()});
    buffer.text = editing.file();
    editing.client.send_changes(&mut buffer, &[reloaded]);
    editing.save(&text.replace("0:N", "3:N")).unwrap();
    let saved = editing.file();
    assert!(saved.contains("unsaved-guid"), "{saved}");

    editing.client.replace(&mut buffer, &["unsaved-guid"], "newer-guid");
    assert_fails(editing.save(&text), REQUEST_FAILED, "has changed");
    assert_eq!(editing.file(), saved);
}

#[test]
fn json_with_a_part_that_cannot_be_read_is_shown_but_not_saved() {
    let mut graph = cpu_graph().json();
    graph["nodes"][0]["edges"][0]["dst"] = "99".into();
    let mut editing = Editing::of(graph.to_string());
    let text = editing.text();
    let warning = editing.client.receive(|message| message["method"] == "window/showMessage");
    assert!(warning["params"]["message"].as_str().unwrap().contains("could not be read"), "{warning}");
    assert_fails(editing.save(&text), REQUEST_FAILED, "[malformed-element]");
    assert_eq!(editing.file(), graph.to_string());
}
