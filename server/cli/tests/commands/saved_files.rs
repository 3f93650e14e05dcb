//! Files as people save them mean the same as clean ones.

use std::io::Write;

use serde_json::Value;

use crate::npz::{Entry, doubles, load, raw, save};
use crate::sandbox::{Sandbox, finish, scale};

const TEXT: &str = "# é\nsdfg g(x: float64[N]) {\n  map i in 0:N {\n    tasklet (a = x[i]) -> (b = x[i]) \"\"\"\n      \
                    if a > 0:\n        b = a\n      else:\n        b = -a\n      \"\"\"\n  }\n}\n";

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn savings(text: &str) -> [(&'static str, Vec<u8>); 7] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        ("a byte-order mark", format!("\u{feff}{text}").into()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("tabs", text.replace("  ", "\t").into()),
        ("no last line end", text.trim_end().into()),
        ("UTF-16", windows.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("big-endian UTF-16", windows.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("gzip", gzip(windows.as_bytes())),
    ]
}

fn reversed(value: Value) -> Value {
    match value {
        Value::Object(members) => members.into_iter().rev().map(|(key, value)| (key, reversed(value))).collect(),
        Value::Array(items) => items.into_iter().map(reversed).collect(),
        plain => plain,
    }
}

#[test]
fn a_graph_means_the_same_however_it_is_saved_and_named() {
    let (sandbox, name) = (Sandbox::new(), "mes données/modèle (1).txt");
    let hash = |bytes: &[u8]| {
        sandbox.write(name, bytes);
        finish(sandbox.command("check").arg(name)).expect(0, &["no findings"]);
        finish(sandbox.command("hash").arg(name)).expect(0, &[]).stdout
    };
    let json = format!("{:#}\n", scale().json());
    for text in [TEXT, &json] {
        let clean = hash(text.as_bytes());
        savings(text).iter().for_each(|(how, bytes)| assert_eq!(hash(bytes), clean, "{how}"));
    }
    assert_eq!(hash(reversed(scale().json()).to_string().as_bytes()), hash(json.as_bytes()));
    finish(sandbox.command("run").arg(name).env("SDFG_CACHE_DIR", sandbox.path("là bas"))).expect(0, &["Ran scale"]);
}

#[test]
fn settings_mean_the_same_however_they_are_saved() {
    let sandbox = Sandbox::with_text("sdfg g(x: float64[N]) { x[4] = 1 }");
    for (_, bytes) in savings("[symbols]\n  N = 4\n") {
        sandbox.write("sdfg.toml", bytes);
        sandbox.sdfg("check g.sdfgt").expect(0, &["warning[out-of-bounds]", "1 file: 1 warning\n"]);
    }
}

#[test]
fn inputs_may_be_in_fortran_order_and_symbols_of_any_width() {
    let sandbox = Sandbox::with_text("sdfg g(a: float64[2, 3]) { symbol K: int64\n a[0, 1] = a[0, 1] + K }");
    let columns = Entry { fortran: true, ..doubles(&[2, 3], [1, 4, 2, 5, 3, 6]) };
    for width in [raw("|u1", &[], [10]), raw(">i2", &[], [0, 10]), raw("<i4", &[], [10, 0, 0, 0])] {
        save(&sandbox.path("in.npz"), &[("a", columns.clone()), ("K", width)]);
        sandbox.sdfg("run g.sdfgt --inputs in.npz --outputs out.npz").expect(0, &[]);
        assert_eq!(load(&sandbox.path("out.npz"))["a"], doubles(&[2, 3], [1, 12, 3, 4, 5, 6]));
    }
}

#[test]
fn inputs_that_are_no_archive_are_named() {
    let sandbox = Sandbox::with(&scale());
    let kinds: [(&[u8], _); 3] = [
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (b"\x80\x04\x95", "Python pickle"),
        (b"\x93NUMPY\x01\x00", "`numpy.save`"),
    ];
    for (bytes, kind) in kinds {
        sandbox.write("in.npz", bytes);
        sandbox.sdfg("run g.sdfg --inputs in.npz").expect(1, &[kind]);
    }
}
