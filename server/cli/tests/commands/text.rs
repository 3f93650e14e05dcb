//! The commands on text, `convert` and `fmt`.

use std::fs;
use std::io::Read;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, scale};

pub const SWEEP: &str = "\
# Adds 1 to A, T times.
sdfg sweep(A: float64[N], B: float64[N]) {
  symbol T: int64

  for t in 0:T {
    map i in 0:N { A[i] = A[i] + 1 }
  }
  map i in 0:N { B[i] = 2 * A[i] }
}
";

pub fn with_text(text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("g.sdfgt", text);
    sandbox
}

fn gunzipped(sandbox: &Sandbox, name: &str) -> String {
    let mut text = String::new();
    flate2::read::GzDecoder::new(fs::File::open(sandbox.path(name)).unwrap()).read_to_string(&mut text).unwrap();
    text
}

/// `scale`, with what only JSON keeps.
fn annotated() -> Value {
    let mut graph = scale().json();
    graph["nodes"][0]["attributes"]["guid"] = "3f2a-state".into();
    graph["attributes"]["reviewed_by"] = json!({"team": "ocean"});
    graph
}

#[test]
fn a_mistake_in_text_has_its_line_and_no_pointer() {
    let sandbox = Sandbox::new();
    sandbox.write("graphs/deep/g.sdfgt", SWEEP.replace("2 * A[i]", "2 * A[i, 0]"));
    let [error] = &sandbox.sdfg("check graphs --format json").expect(1, &[]).json().as_array().unwrap().clone()[..]
    else {
        panic!("expected one finding")
    };
    assert_eq!((&error["code"], &error["pointer"]), (&json!("memlet-rank"), &Value::Null));
    assert_eq!(error["range"]["start"]["line"], 8);
    sandbox.sdfg("gen graphs/deep/g.sdfgt -o out").expect(1, &["g.sdfgt:8:", "B[i] = 2 * A[i, 0]"]);
    sandbox.sdfg("explain syntax").expect(0, &["syntax (error)"]);
}

#[test]
fn what_is_inferred_from_one_mistake_is_reported_once() {
    let sandbox = with_text(&SWEEP.replace("B[i] = 2", "C[i] = 2"));
    let found = sandbox.sdfg("check g.sdfgt --format json").expect(1, &["unknown-data"]).json();
    assert_eq!((found.as_array().unwrap().len(), &found[0]["related"]), (1, &json!([])), "{found}");
}

#[test]
fn content_tells_text_from_json() {
    let sandbox = Sandbox::new();
    sandbox.write("text.sdfg", format!("\u{feff}{}", SWEEP.replace('\n', "\r\n").replace("  ", "\t")));
    sandbox.write("json.sdfgt", scale().text());
    sandbox.write("g.sdfgt", SWEEP);
    sandbox.sdfg("check .").expect(0, &["Checked 3 files: no findings"]);
    sandbox.sdfg("diff text.sdfg g.sdfgt").expect(0, &[]);
    for (contents, cause) in [
        (&b""[..], "empty"),
        (b"version https://git-lfs.github.com/spec/v1\nsize 1\n", "Git LFS"),
        (b"\x80\x04\x95", "pickle"),
        (b"import dace\n", "a graph in text starts with `sdfg"),
    ] {
        sandbox.write("other.sdfgt", contents);
        for line in ["check", "fmt", "hash", "convert -o out.sdfg", "convert -o -", "diff g.sdfgt"] {
            sandbox.sdfg(&format!("{line} other.sdfgt")).expect(1, &["not-a-graph", cause]);
        }
    }
}

#[test]
fn text_becomes_json_of_either_generation_and_comes_back() {
    let sandbox = with_text(SWEEP);
    for (flags, stamp) in [("", "2."), ("--dace 1", "1."), ("--dace 2", "2.")] {
        sandbox.sdfg(&format!("convert g.sdfgt -o g.sdfg {flags}")).expect(0, &[]);
        let json: Value = serde_json::from_str(&sandbox.read("g.sdfg")).unwrap();
        assert!(json["dace_version"].as_str().unwrap().starts_with(stamp), "{flags}");
        sandbox.sdfg("check g.sdfg").expect(0, &["no findings"]);
        // For 1.0.2 the loop becomes states and transitions.
        sandbox.sdfg("diff g.sdfgt g.sdfg").expect((stamp == "1.").into(), &[]);
        let printed = sandbox.sdfg("convert g.sdfg -o -").expect(0, &["map i in 0:N { B[i] = 2 * A[i] }"]).stdout;
        assert!(!printed.contains("dace 1"), "{printed}");
        sandbox.sdfg("convert g.sdfg -o back.sdfgt").expect(0, &[]);
        assert_eq!(sandbox.read("back.sdfgt"), printed);
    }
}

#[test]
fn text_says_dace_1_where_its_rules_matter() {
    // Only 1.x lets a transition assign to data.
    let text = "dace 1\nsdfg old(A: float64[1]) {\n  transient k: int64\n  A[0] = 0\n  set k = 1\n  A[0] = k\n}\n";
    let sandbox = with_text(text);
    sandbox.sdfg("convert g.sdfgt -o g.sdfg").expect(0, &[]);
    sandbox.sdfg("check g.sdfg").expect(0, &[]);
    sandbox.sdfg("convert g.sdfg -o -").expect(0, &["dace 1\n"]);
}

#[test]
fn json_stays_as_it_is_and_compresses_to_the_same_bytes() {
    let (sandbox, mut graph) = (Sandbox::new(), annotated());
    graph["nodes"][0]["nodes"].as_array_mut().unwrap().push(json!({"type": "Oracle", "attributes": {"depth": 3}}));
    let original = format!("{graph:#}\n");
    sandbox.write("g.sdfg", &original);
    for line in ["g.sdfg -o a.sdfgz", "a.sdfgz -o b.sdfgz", "b.sdfgz -o c.sdfg"] {
        sandbox.sdfg(&format!("convert {line}")).expect(0, &[]);
    }
    assert_eq!((gunzipped(&sandbox, "a.sdfgz"), sandbox.read("c.sdfg")), (original.clone(), original));
    let [first, second] = ["a.sdfgz", "b.sdfgz"].map(|name| fs::read(sandbox.path(name)).unwrap());
    assert_eq!((&first[4..8], &first), (&[0; 4][..], &second), "no time stamp, and no name");
}

#[test]
fn json_of_the_other_generation_keeps_what_is_unknown() {
    let (sandbox, mut graph) = (Sandbox::new(), annotated());
    graph["nodes"][0]["nodes"].as_array_mut().unwrap().push(json!({"type": "Oracle", "attributes": {"depth": 3}}));
    sandbox.write("g.sdfg", graph.to_string());
    for line in ["g.sdfg -o one.sdfg --dace 1", "one.sdfg -o two.sdfg --dace 2"] {
        sandbox.sdfg(&format!("convert {line}")).expect(0, &[]);
    }
    for name in ["one.sdfg", "two.sdfg"] {
        let converted: Value = serde_json::from_str(&sandbox.read(name)).unwrap();
        assert_eq!(converted["attributes"]["reviewed_by"], json!({"team": "ocean"}));
        let oracle = converted["nodes"][0]["nodes"].as_array().unwrap().iter().find(|node| node["type"] == "Oracle");
        assert_eq!(oracle.unwrap()["attributes"]["depth"], 3);
    }
}

#[test]
fn json_of_another_release_is_written_anew_on_request() {
    let (sandbox, mut graph) = (Sandbox::new(), scale().json());
    graph["dace_version"] = "0.14.4".into();
    sandbox.write("g.sdfg", graph.to_string());
    for (flags, stamp) in [("", "0.14.4"), ("--dace 1", "1.0.2"), ("--dace 2", "2.0.0b2"), ("--dace 1", "1.0.2")] {
        sandbox.sdfg(&format!("convert g.sdfg -o g.sdfg {flags}")).expect(0, &[]);
        assert_eq!(serde_json::from_str::<Value>(&sandbox.read("g.sdfg")).unwrap()["dace_version"], stamp);
    }
}

#[test]
fn a_loop_of_dace_1_stays_a_loop_through_text() {
    let sandbox = with_text(&format!("dace 1\n{SWEEP}"));
    for line in ["g.sdfgt -o g.sdfg", "g.sdfg -o printed.sdfgt", "printed.sdfgt -o back.sdfg --dace 1"] {
        sandbox.sdfg(&format!("convert {line}")).expect(0, &[]);
    }
    assert!(sandbox.read("back.sdfg").contains("LoopRegion"));
}

#[test]
fn metadata_is_kept_on_request() {
    let sandbox = Sandbox::new();
    sandbox.write("g.sdfg", annotated().to_string());
    for (flag, is_kept) in [("", false), ("--keep-metadata", true)] {
        sandbox.sdfg(&format!("convert g.sdfg -o g.sdfgt {flag}")).expect(0, &[]);
        sandbox.sdfg("convert g.sdfgt -o back.sdfg").expect(0, &[]);
        let back = sandbox.read("back.sdfg");
        assert_eq!((back.contains("3f2a-state"), back.contains("ocean")), (is_kept, true), "{back}");
    }
}

#[test]
fn an_edit_is_merged_into_its_base() {
    let (sandbox, original) = (Sandbox::new(), annotated().to_string());
    sandbox.write("g.sdfg", &original);
    let text = sandbox.sdfg("convert g.sdfg -o -").expect(0, &["i in 0:N"]).stdout;
    sandbox.write("g.sdfgt", &text);
    sandbox.sdfg("convert g.sdfgt -o same.sdfg --base g.sdfg").expect(0, &[]);
    assert_eq!(sandbox.read("same.sdfg"), original);

    sandbox.write("g.sdfgt", text.replace("i in 0:N", "i in 1:N"));
    sandbox.sdfg("convert g.sdfgt -o g.sdfg --base g.sdfg").expect(0, &[]);
    assert!(sandbox.read("g.sdfg").contains("3f2a-state"));
    sandbox.sdfg("convert g.sdfg -o -").expect(0, &["i in 1:N"]);
}

#[test]
fn a_graph_with_errors_converts_but_text_that_cannot_be_read_does_not() {
    let sandbox = with_text(&SWEEP.replace("2 * A[i]", "2 * A[i, 0]"));
    sandbox.sdfg("convert g.sdfgt -o g.sdfg").expect(0, &[]);
    sandbox.sdfg("convert g.sdfg -o -").expect(0, &["A[i, 0]"]);

    let earlier = sandbox.read("g.sdfg");
    sandbox.write("g.sdfgt", SWEEP.replace("2 * A[i]", "2 *"));
    for line in ["convert -o g.sdfg", "convert -o g.sdfg --base g.sdfg", "convert -o -", "hash", "diff g.sdfg"] {
        assert_eq!(sandbox.sdfg(&format!("{line} g.sdfgt")).expect(1, &["error[syntax]", "g.sdfgt:8:"]).stdout, "");
    }
    assert_eq!(sandbox.read("g.sdfg"), earlier);
}

#[test]
fn what_cannot_be_read_of_json_is_never_lost_silently() {
    let (sandbox, mut graph) = (with_text(SWEEP), scale().json());
    graph["nodes"][0]["edges"][0]["dst"] = "99".into();
    for name in ["g.sdfg", "misnamed.sdfgt"] {
        sandbox.write(name, graph.to_string());
    }
    sandbox.sdfg("convert g.sdfg -o -").expect(0, &["sdfg scale(", "malformed-element", "is left out"]);
    sandbox.sdfg("hash g.sdfg").expect(0, &["is left out"]);
    sandbox.sdfg("convert misnamed.sdfgt -o ./misnamed.sdfgt").expect(1, &["would be lost"]);
    sandbox.sdfg("convert g.sdfgt -o g.sdfg --base g.sdfg").expect(1, &["g.sdfg cannot be read whole"]);
    assert_eq!([sandbox.read("g.sdfg"), sandbox.read("misnamed.sdfgt")], [graph.to_string(), graph.to_string()]);
    assert_eq!(sandbox.sdfg("convert g.sdfg -o copy.sdfg").expect(0, &[]).stderr, "");
}

#[test]
fn a_graph_that_is_left_out_is_named() {
    let sandbox = with_text(&format!("sdfg spare() {{}}\n\n{SWEEP}"));
    sandbox.sdfg("convert g.sdfgt -o g.sdfg").expect(0, &["warning[unused-graph]: `spare`"]);
    assert!(sandbox.sdfg("convert g.sdfgt -o -").expect(0, &["sdfg spare"]).stderr.is_empty());
}

#[test]
fn wrong_usage_of_convert_writes_nothing() {
    let sandbox = with_text(SWEEP);
    for (line, phrase) in [
        ("g.sdfgt -o out.txt", ".sdfgt for text"),
        ("g.sdfgt -o out.sdfg --dace 3", "possible values: 1, 2"),
        ("g.sdfgt -o out.sdfgt --dace 1", "the output is text"),
        ("g.sdfgt -o out.sdfg --canonical", "the output is JSON"),
        ("g.sdfgt -o out.sdfg --base g.sdfgt", "g.sdfgt is text"),
        ("g.sdfgt -o out.sdfg --base absent.sdfg", "cannot read absent.sdfg"),
    ] {
        sandbox.sdfg(&format!("convert {line}")).expect(2, &[phrase]);
    }
    assert_eq!(sandbox.files("").len(), 1);
}

#[test]
fn fmt_mends_layout_and_leaves_the_rest_alone() {
    let (sandbox, untidy) = (Sandbox::new(), SWEEP.replace("2 * A", "2*A").replace("  for", "for"));
    let (broken, json) = (untidy.replace("0:T", "0:"), scale().text());
    for (name, text) in [("a/broken.sdfgt", &broken), ("a/json.sdfgt", &json), ("a/z/untidy.sdfgt", &untidy)] {
        sandbox.write(name, text);
    }
    sandbox.sdfg("convert a/z/untidy.sdfgt -o tidy.sdfgt").expect(0, &[]);
    assert_eq!(sandbox.read("tidy.sdfgt"), SWEEP);
    sandbox.sdfg("fmt --check tidy.sdfgt a/json.sdfgt").expect(0, &["is JSON"]);
    sandbox.sdfg("fmt --check a/z").expect(1, &["untidy.sdfgt is not formatted"]);
    assert_eq!(sandbox.read("a/z/untidy.sdfgt"), untidy);

    sandbox.sdfg("fmt a").expect(1, &["error[syntax]", "broken.sdfgt:5:", "Formatted a/z/untidy.sdfgt"]);
    let after = ["a/broken.sdfgt", "a/json.sdfgt", "a/z/untidy.sdfgt"].map(|name| sandbox.read(name));
    assert_eq!(after, [broken, json, SWEEP.into()]);
    sandbox.sdfg("fmt absent.sdfgt tidy.sdfgt").expect(2, &["cannot read absent.sdfgt"]);
}

#[test]
fn fmt_keeps_windows_line_ends() {
    let saved = SWEEP.replace('\n', "\r\n");
    let sandbox = with_text(&saved.replace("2 * A", "2*A"));
    sandbox.sdfg("fmt g.sdfgt").expect(0, &["Formatted"]);
    assert_eq!(sandbox.read("g.sdfgt"), saved);
    sandbox.sdfg("fmt --check g.sdfgt").expect(0, &[]);
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_permissions_and_its_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let sandbox = with_text(&SWEEP.replace("2 * A", "2*A"));
    symlink("g.sdfgt", sandbox.path("link.sdfgt")).unwrap();
    let set_mode = |mode| fs::set_permissions(sandbox.path("g.sdfgt"), fs::Permissions::from_mode(mode)).unwrap();
    set_mode(0o440);
    sandbox.sdfg("fmt link.sdfgt").expect(1, &["read-only"]);
    set_mode(0o640);
    sandbox.sdfg("fmt link.sdfgt").expect(0, &[]);
    assert!(sandbox.path("link.sdfgt").is_symlink());
    assert_eq!(sandbox.read("g.sdfgt"), SWEEP);
    assert_eq!(sandbox.path("g.sdfgt").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
