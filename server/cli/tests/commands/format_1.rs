//! What users have stored or built on keeps working. The files in `tests/format_1` never change.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::documents::in_repository;
use crate::sandbox::{Sandbox, finish};

fn frozen() -> Sandbox {
    let sandbox = Sandbox::new();
    for entry in fs::read_dir(in_repository("server/cli/tests/format_1")).unwrap().map(Result::unwrap) {
        sandbox.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    sandbox
}

/// A later release may add members and reword sentences.
fn keeps(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => then.iter().all(|(key, old)| match now.get(key) {
            Some(new) if ["message", "help", "title"].contains(&key.as_str()) => new.is_string() || new == old,
            new => new.is_some_and(|new| keeps(new, old)),
        }),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| keeps(now, then))
        }
        _ => now == then,
    }
}

#[test]
fn text_and_the_json_that_was_written_from_it_are_one_graph() {
    let sandbox = frozen();
    fs::remove_file(sandbox.path("sdfg.toml")).unwrap();
    for name in ["data", "assignments", "states", "maps", "control", "nodes", "nesting", "wired", "stored"] {
        sandbox.sdfg(&format!("check {name}.sdfgt {name}.sdfgz")).expect(0, &["2 files"]);
        sandbox.sdfg(&format!("convert {name}.sdfgt -o now.sdfg")).expect(0, &[]);
        sandbox.sdfg(&format!("diff {name}.sdfgz now.sdfg")).expect(0, &[]);
    }
}

#[test]
fn check_follows_the_settings_and_prints_the_same_json() {
    let sandbox = frozen();
    let now = sandbox.sdfg("check mistakes.sdfgt mistakes.sdfgz --format json").expect(1, &[]).json();
    assert!(keeps(&now, &serde_json::from_str(&sandbox.read("check.json")).unwrap()), "{now:#}");
}

#[test]
fn a_program_that_was_compiled_with_the_old_headers_calls_a_new_library() {
    let sandbox = frozen();
    for header in ["launch.h", "dtypes.h"] {
        sandbox.write(&format!("sdfg/{header}"), sandbox.read(header));
    }
    sandbox.sdfg("build stored.sdfgt -o out").expect(0, &[]);
    let library = sandbox.path(&format!("out/libstored{}", std::env::consts::DLL_SUFFIX));
    let mut compiler = Command::new("cc");
    finish(compiler.arg("caller.c").arg(library).args(["-I.", "-o", "caller"]).current_dir(sandbox.path(".")))
        .expect(0, &[]);
    let printed = finish(&mut Command::new(sandbox.path("caller"))).expect(0, &[]).stdout;
    assert_eq!(printed, "2 4 6: 12\n6 12 18: 36\n24 48 72: 144\n");
}
