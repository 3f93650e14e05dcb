//! `diff` and `hash`, and graphs in git.

use std::path::Path;
use std::process::Command;

use crate::documents::in_repository;
use crate::sandbox::{Sandbox, finish, scale};
use crate::text::{SWEEP, with_text};

#[test]
fn one_changed_bound_is_one_changed_line() {
    let sandbox = with_text(SWEEP);
    sandbox.write("h.sdfgt", SWEEP.replacen("i in 0:N", "i in 1:N", 1));
    sandbox.sdfg("convert h.sdfgt -o h.sdfgz").expect(0, &[]);
    let shown = sandbox.sdfg("diff g.sdfgt h.sdfgz").expect(1, &[" @@ sdfg sweep: for t in 0:T\n"]).stdout;
    let changed: Vec<_> = shown.lines().filter(|line| line.starts_with(['-', '+'])).collect();
    let expected = [
        "--- g.sdfgt",
        "+++ h.sdfgz",
        "-    map i in 0:N { A[i] = A[i] + 1 }",
        "+    map i in 1:N { A[i] = A[i] + 1 }",
    ];
    assert_eq!(changed, expected);
    assert!(finish(sandbox.command("diff g.sdfgt h.sdfgz").env("CLICOLOR_FORCE", "1")).stdout.contains("\x1b[32m+ "));
    sandbox.sdfg("diff g.sdfgt absent.sdfg").expect(2, &["cannot read absent.sdfg"]);
}

#[test]
fn the_hash_follows_meaning_alone() {
    let sandbox = Sandbox::new();
    let hash = |contents: String| {
        sandbox.write("g", contents);
        sandbox.sdfg("hash g").expect(0, &[]).stdout
    };
    let mut shuffled = scale().json();
    shuffled["nodes"][0]["edges"].as_array_mut().unwrap().reverse();
    shuffled["nodes"][0]["attributes"]["guid"] = "3f2a-state".into();
    let plain = hash(scale().text());
    assert!(plain.len() == 65 && plain.trim_end().bytes().all(|digit| digit.is_ascii_hexdigit()), "{plain}");
    assert_eq!(hash(shuffled.to_string()), plain);
    assert_ne!(hash(scale().text().replace("f * a", "f + a")), plain);
    assert_eq!(hash(SWEEP.into()), hash(SWEEP.replace("# Adds 1", "# Adds one").replace("2 * A", "2*A")));
}

#[test]
fn the_order_of_independent_statements_is_no_difference() {
    let sandbox = Sandbox::new();
    let statements = ["map i in 0:N { B[i] = 2 * A[i] }", "C[0] := A[0] * A[1] + 1"];
    for (name, [first, second]) in [("g.sdfgt", statements), ("h.sdfgt", [statements[1], statements[0]])] {
        let head = "sdfg pair(A: float64[N], B: float64[N], C: float64[N])";
        sandbox.write(name, format!("{head} {{\n  dataflow {{\n    {first}\n    {second}\n  }}\n}}\n"));
    }
    sandbox.sdfg("convert h.sdfgt -o h.sdfg").expect(0, &[]);
    for other in ["h.sdfgt", "h.sdfg"] {
        sandbox.sdfg(&format!("diff g.sdfgt {other}")).expect(0, &[]);
    }
}

/// Follows the steps in `docs/cli.md`.
#[cfg(unix)]
#[test]
fn git_shows_a_compressed_graph_as_text() {
    let sandbox = with_text(SWEEP);
    let binaries = Path::new(env!("CARGO_BIN_EXE_sdfg")).parent().unwrap();
    let shell = |script: &str| {
        let mut command = Command::new("sh");
        command.args(["-ec", script]).current_dir(sandbox.path("")).env_clear().env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()));
        finish(&mut command).expect(0, &[]).stdout
    };
    let page = std::fs::read_to_string(in_repository("docs/cli.md")).unwrap();
    let steps = page.split("```").find_map(|block| block.strip_prefix("sh\n").filter(|it| it.contains("textconv")));
    shell("git init; git config user.name Test; git config user.email test@example.org");
    shell(steps.unwrap());
    shell("sdfg convert g.sdfgt -o g.sdfgz; git add g.sdfgz; git commit -m first");
    assert!(shell("git show").contains("\n+sdfg sweep("));

    sandbox.write("g.sdfgt", SWEEP.replacen("i in 0:N", "i in 1:N", 1));
    let shown = shell("sdfg convert g.sdfgt -o g.sdfgz; git diff");
    let changed: Vec<_> = shown.lines().filter(|line| line.starts_with("- ") || line.starts_with("+ ")).collect();
    assert!(matches!(changed[..], [old, new] if old.contains("i in 0:N") && new.contains("i in 1:N")), "{shown}");
}
