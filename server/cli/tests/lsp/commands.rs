//! `sdfg.generate` and `sdfg.check`.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::client::{Client, file_uri, find};
use crate::{cpu_graph, faulty_gpu_graph};

pub const INVALID_PARAMS: i64 = -32602;
pub const REQUEST_FAILED: i64 = -32803;

pub fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, String> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let within = |path: PathBuf| match path.is_dir() {
        true => contents(&path),
        false => [(path.clone(), fs::read_to_string(path).unwrap())].into(),
    };
    paths.flat_map(within).collect()
}

#[track_caller]
pub fn assert_fails(answer: Result<Value, Value>, code: i64, cause: &str) -> Value {
    let error = answer.unwrap_err();
    assert!(error["code"] == code && error["message"].as_str().unwrap().contains(cause), "{error:#}");
    error
}

#[test]
fn a_closed_gzip_file_is_checked_and_generated_by_path() {
    let root = tempfile::Builder::new().prefix("mes modèles #").tempdir().unwrap();
    let path = root.path().join("été 100%.sdfgz");
    let (uri, mut client) = (file_uri(&path), Client::start());

    let faulty = faulty_gpu_graph().text();
    fs::write(&path, gzip(&faulty)).unwrap();
    assert_eq!(client.command("sdfg.check", json!({"uri": uri})), Ok(Value::Null));
    let memlet = find(&faulty, &["\"dst_connector\": \"a\"", "\"A\""]);
    assert_eq!(client.published(&uri, Value::Null)[0]["range"], client.range(&faulty, memlet));

    fs::write(&path, &gzip(&faulty)[..100]).unwrap();
    client.command("sdfg.check", json!({"uri": uri})).unwrap();
    assert!(client.published(&uri, Value::Null)[0]["message"].as_str().unwrap().contains("gzip"));
    assert_fails(client.command("sdfg.generate", json!({"uri": uri})), REQUEST_FAILED, "gzip");

    fs::write(&path, gzip(&cpu_graph().text())).unwrap();
    client.command("sdfg.check", json!({"uri": uri})).unwrap();
    assert_eq!(client.published(&uri, Value::Null).len(), 0);
    let result = client.command("sdfg.generate", json!({"uri": uri, "target": "cpu"})).unwrap();
    let header = root.path().join("affine.generated/affine.h");
    assert!(result["files"].as_array().unwrap().contains(&file_uri(&header).into()), "{result:#}");
    assert!(fs::read_to_string(header).unwrap().contains("__program_affine"));
}

#[test]
fn commands_use_the_unsaved_buffer_under_any_spelling_of_its_uri() {
    let root = tempfile::tempdir().unwrap();
    let path = root.path().join("é.sdfg");
    fs::write(&path, "not saved yet").unwrap();
    let mut client = Client::start();
    let mut document = client.open(&file_uri(&path).replace("%C3%A9", "%c3%a9"), &cpu_graph().text());
    client.replace(&mut document, &["affine"], "renamed");
    client.command("sdfg.generate", json!({"uri": file_uri(&path)})).unwrap();
    assert!(root.path().join("renamed.generated/renamed.h").is_file());

    assert_eq!(client.diagnostics(&document).len(), 0);
    client.command("sdfg.check", json!({"uri": file_uri(&path)})).unwrap();
    assert_eq!(client.diagnostics(&document).len(), 0);
}

#[test]
fn the_output_folder_is_a_uri_or_a_path() {
    let root = tempfile::tempdir().unwrap();
    let mut client = Client::start();
    let saved = client.open(&file_uri(&root.path().join("a.sdfg")), &cpu_graph().text());
    let untitled = client.open("untitled:Untitled-1", &cpu_graph().text());
    for (document, output, folder) in [
        (&saved, json!("out/à côté"), "out/à côté"),
        (&saved, json!(file_uri(&root.path().join("by uri"))), "by uri"),
        (&untitled, json!(root.path().join("absolute")), "absolute"),
    ] {
        client.command("sdfg.generate", json!({"uri": document.uri, "outputDir": output})).unwrap();
        assert!(root.path().join(folder).join("affine.h").is_file(), "{folder}");
    }
    assert_fails(client.command("sdfg.generate", json!({"uri": untitled.uri})), INVALID_PARAMS, "`outputDir`");
}

#[test]
fn a_refusal_gives_the_errors_and_leaves_earlier_output_whole() {
    let root = tempfile::tempdir().unwrap();
    let mut client = Client::start();
    let mut document = client.open(&file_uri(&root.path().join("a.sdfg")), &cpu_graph().text());
    let argument = json!({"uri": document.uri});
    client.command("sdfg.generate", argument.clone()).unwrap();
    let earlier = contents(root.path());

    client.replace(&mut document, &["2 * a"], "2 * missing");
    let published = client.diagnostics(&document);
    let line = published[0]["range"]["start"]["line"].as_u64().unwrap() + 1;
    let error = assert_fails(client.command("sdfg.generate", argument.clone()), REQUEST_FAILED, "`missing`");
    assert!(error["message"].as_str().unwrap().contains(&format!("\na.sdfg:{line}:")), "{error:#}");
    assert_eq!(error["data"]["diagnostics"][0], published[0]);
    assert_eq!(contents(root.path()), earlier);

    // A valid graph that the target cannot generate.
    client.replace(&mut document, &["2 * missing"], "2 * a");
    client.replace(&mut document, &["Tasklet", "Python"], "MLIR");
    assert_fails(client.command("sdfg.generate", argument), REQUEST_FAILED, "[unsupported]");
    assert_eq!(contents(root.path()), earlier);
}

#[test]
fn bad_arguments_get_errors_that_name_the_cause() {
    let root = tempfile::tempdir().unwrap();
    let path = root.path().join("a.sdfg");
    fs::write(&path, cpu_graph().text()).unwrap();
    let (uri, mut client) = (file_uri(&path), Client::start());
    for (argument, code, cause) in [
        (json!(uri), INVALID_PARAMS, "{uri, target?, outputDir?}"),
        (json!({}), INVALID_PARAMS, "missing field `uri`"),
        (json!({"uri": "a.sdfg"}), INVALID_PARAMS, "a.sdfg"),
        (json!({"uri": uri.replace("file://", "git:")}), INVALID_PARAMS, "neither open nor a local file"),
        (json!({"uri": uri, "target": "gpu"}), INVALID_PARAMS, "unknown target `gpu`; the targets are auto, cpu"),
        (json!({"uri": uri, "outputdir": "out"}), INVALID_PARAMS, "unknown field `outputdir`"),
        (json!({"uri": uri, "outputDir": ""}), INVALID_PARAMS, "must name a local folder"),
        (json!({"uri": uri, "outputDir": "untitled:out"}), INVALID_PARAMS, "must name a local folder"),
        (json!({"uri": uri, "outputDir": "a.sdfg/out"}), REQUEST_FAILED, "a.sdfg/out"),
        (json!({"uri": uri.replace("a.sdfg", "gone.sdfg")}), REQUEST_FAILED, "cannot read"),
    ] {
        assert_fails(client.command("sdfg.generate", argument), code, cause);
    }
    assert_fails(client.command("sdfg.compile", json!({"uri": uri})), INVALID_PARAMS, "unknown command `sdfg.compile`");
    let without_argument = client.request("workspace/executeCommand", json!({"command": "sdfg.check"}));
    assert_fails(without_argument, INVALID_PARAMS, "takes one argument");
    assert_eq!(contents(root.path()).len(), 1);
}
