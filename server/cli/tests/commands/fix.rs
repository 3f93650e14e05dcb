//! `check --fix`.

use std::fs;
use std::io::{Read, Write};

use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use sdfg_tests::{Graph, State};

use crate::sandbox::Sandbox;

const RACES: &str = "# Größen\r\nsdfg g(A: float64[N], s: float64[2]) {\r\n\tmap i in 0:N { s[0] = s[0] + A[i] }   # sum\r\n\
    \tmap i in 0:N {\r\n s[1] = A[i]*s[1]\r\n}\r\n}";

fn mended() -> String {
    RACES.replace("= s[0] + ", "+= ").replace("= A[i]*s[1]", "*= A[i]")
}

#[test]
fn only_the_edited_words_change() {
    let sandbox = Sandbox::new();
    sandbox.write("g.sdfgt", RACES);
    assert!(sandbox.sdfg("check g.sdfgt").stdout.contains("`--fix` mends 2"));
    assert_eq!(sandbox.read("g.sdfgt"), RACES);
    sandbox.sdfg("check g.sdfgt --fix").expect(0, &["Fixed g.sdfgt: Accumulate into `s`", "no findings after 2 fixes"]);
    assert_eq!(sandbox.read("g.sdfgt"), mended());

    let written = || fs::metadata(sandbox.path("g.sdfgt")).unwrap().modified().unwrap();
    let before = written();
    assert_eq!(sandbox.sdfg("check g.sdfgt --fix").stdout, "Checked 1 file: no findings\n");
    assert_eq!(written(), before);
}

#[test]
fn encoding_and_compression_stay() {
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>();
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(&utf16(RACES)).unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("packed.sdfgz", encoder.finish().unwrap());
    sandbox.write("marked.sdfgt", format!("\u{feff}{RACES}"));
    assert_eq!(sandbox.sdfg("check . --fix --format json").expect(0, &["Fixed"]).stdout, "[]\n");
    let mut unpacked = Vec::new();
    GzDecoder::new(fs::File::open(sandbox.path("packed.sdfgz")).unwrap()).read_to_end(&mut unpacked).unwrap();
    assert_eq!((unpacked, sandbox.read("marked.sdfgt")), (utf16(&mended()), format!("\u{feff}{}", mended())));
}

#[test]
fn a_rule_that_is_off_or_meant_to_be_gets_no_fix() {
    for (settings, status) in [("rules.write-conflict = 'off'", 0), ("rules.write-conflct = 'off'", 1)] {
        let sandbox = Sandbox::new();
        sandbox.write("sdfg.toml", settings);
        sandbox.write("g.sdfgt", RACES);
        sandbox.sdfg("check . --fix").expect(status, &[]);
        assert_eq!(sandbox.read("g.sdfgt"), RACES);
    }
}

#[test]
fn a_name_in_json_is_corrected_in_place() {
    let sandbox = Sandbox::new();
    let graph = |code| {
        let state = State::of_map("i = 0:N", &["value: A[i]"], code, &["b: B[i]"]);
        Graph::new("g").symbols("N").data("A: float64[N], B: float64[N]").then(state).text()
    };
    sandbox.write("g.sdfg", graph("b = value * valeu"));
    sandbox.sdfg("check g.sdfg --fix").expect(0, &["after 1 fix"]);
    assert_eq!(sandbox.read("g.sdfg"), graph("b = value * value"));
}

#[test]
fn what_is_unsafe_broken_or_read_only_is_left_alone() {
    let sandbox = Sandbox::new();
    for (text, status) in [(RACES.replace("# sum", "\n(("), 1), (mended().replace("# sum", "# allow(cycel)"), 0)] {
        sandbox.write("g.sdfgt", &text);
        sandbox.sdfg("check g.sdfgt --fix").expect(status, &[]);
        assert_eq!(sandbox.read("g.sdfgt"), text);
    }
    sandbox.write("g.sdfgt", RACES);
    let mut permissions = fs::metadata(sandbox.path("g.sdfgt")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(sandbox.path("g.sdfgt"), permissions).unwrap();
    sandbox.sdfg("check g.sdfgt --fix").expect(1, &["read-only", "safe fix: Accumulate"]);
    assert_eq!(sandbox.read("g.sdfgt"), RACES);
}
