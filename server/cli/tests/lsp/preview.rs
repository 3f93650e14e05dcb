//! `sdfg.preview`.

use std::fs;

use serde_json::{Value, json};

use crate::client::{Client, file_uri, find};
use crate::commands::{INVALID_PARAMS, REQUEST_FAILED, assert_fails, gzip};
use crate::cpu_graph;

const GRAPH: &str = "sdfg scale(A: float64[N], B: float64[N]) {\r\n  map i in 0:N { B[i] = 2 * A[i] }\r\n}\r\n";

/// The range of the smallest link around the line that holds some code.
fn range_behind(kernel: &Value, code: &str) -> Value {
    let line = kernel["text"].as_str().unwrap().lines().position(|line| line.contains(code)).unwrap() as u64;
    let lines = |link: &&Value| link["startLine"].as_u64().unwrap()..link["endLine"].as_u64().unwrap();
    let around = kernel["links"].as_array().unwrap().iter().filter(|link| lines(link).contains(&line));
    around.min_by_key(|link| lines(link).count()).unwrap()["range"].clone()
}

#[test]
fn a_preview_follows_the_buffer_and_writes_nothing() {
    let (folder, mut client) = (tempfile::tempdir().unwrap(), Client::start());
    let mut document = client.open(&file_uri(&folder.path().join("scale.sdfgt")), GRAPH);
    let argument = json!({"uri": document.uri});
    client.replace(&mut document, &["2 * A[i]"], "A[i] + 41");
    client.replace(&mut document, &["B[i]"], "tasklet (a = A[i]) \"pass # é😀\"; B[i]");
    let kernel = client.command("sdfg.preview", argument.clone()).unwrap()["files"][0].take();
    assert_eq!((&kernel["name"], &kernel["language"]), (&json!("scale.cpp"), &json!("cpp")));
    let statement = find(&document.text, &["B[i] = A[i] + 41"]);
    assert_eq!(range_behind(&kernel, "+ 41"), client.range(&document.text, statement.clone()));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);

    let for_target = |target| json!({"uri": document.uri, "target": target});
    assert_eq!(client.command("sdfg.preview", for_target("cuda")).unwrap()["files"][0]["name"], "scale.cu");
    let kernel = client.command("sdfg.preview", for_target("intel")).unwrap()["files"][0].take();
    assert_eq!(kernel["name"], "scale.cl");
    assert_eq!(range_behind(&kernel, "+ 41"), client.range(&document.text, statement));
    assert_fails(client.command("sdfg.preview", for_target("abacus")), INVALID_PARAMS, "unknown target");
    client.replace(&mut document, &["+ 41"], "+ unknown");
    assert_fails(client.command("sdfg.preview", argument), REQUEST_FAILED, "scale.sdfgt:2:");
}

#[test]
fn a_closed_file_shows_what_generating_writes() {
    let (folder, mut client) = (tempfile::tempdir().unwrap(), Client::start());
    let path = folder.path().join("affine.sdfgz");
    fs::write(&path, gzip(&cpu_graph().text())).unwrap();
    let argument = json!({"uri": file_uri(&path)});
    let files = client.command("sdfg.preview", argument.clone()).unwrap()["files"].take();
    client.command("sdfg.generate", argument).unwrap();
    assert_eq!(files.as_array().unwrap().len(), 4);
    for file in files.as_array().unwrap() {
        let written = folder.path().join("affine.generated").join(file["name"].as_str().unwrap());
        assert_eq!(file["text"], fs::read_to_string(written).unwrap());
    }
}
