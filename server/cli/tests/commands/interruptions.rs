//! A write that fails or is killed loses nothing. A limit on the size of files stands in for a full disk; where its
//! signal is not ignored, it kills the process in the middle of the write.
#![cfg(unix)]

use crate::sandbox::Sandbox;

/// Untidy, with a safe fix, and longer than the limit.
fn graph(factor: u32) -> String {
    let comment = "# a remark\n".repeat(400);
    format!("{comment}sdfg g(x: float64[N], s: float64[1]) {{\nmap i in 0:N {{ s[0] = s[0] + {factor} * x[i] }}\n}}\n")
}

#[test]
fn every_command_that_replaces_files_leaves_them_whole() {
    let sandbox = Sandbox::with_text(&graph(2));
    for line in ["convert g.sdfgt -o g.sdfg", "draw g.sdfgt -o g.svg", "gen g.sdfgt -o out"] {
        sandbox.sdfg(line).expect(0, &[]);
    }
    sandbox.write("g.sdfgt", graph(3));
    let before = sandbox.files(".");
    let lines = [
        "fmt g.sdfgt",
        "check --fix g.sdfgt",
        "convert g.sdfgt -o g.sdfg",
        "draw g.sdfgt -o g.svg",
        "gen g.sdfgt -o out",
    ];

    for line in lines {
        sandbox.shell(&format!("trap '' XFSZ; ulimit -f 1; exec \"$SDFG\" {line}")).expect(1, &["cannot write"]);
        assert!(sandbox.files(".") == before, "{line}");
    }
    for line in lines {
        assert_eq!(sandbox.shell(&format!("ulimit -c 0; ulimit -f 1; exec \"$SDFG\" {line}")).status, None, "{line}");
        let after = sandbox.files(".");
        assert!(before.iter().all(|file| after.contains(file)), "{line}");
    }
    for line in lines {
        sandbox.sdfg(line).expect(0, &[]);
    }
}

#[test]
fn a_slip_in_a_path_loses_nothing() {
    let sandbox = Sandbox::with_text(&graph(2));
    sandbox.write("in.npz", "inputs");
    let before = sandbox.files(".");
    for options in ["--outputs ./g.sdfgt", "--profile --trace g.sdfgt", "--inputs in.npz --profile --trace in.npz"] {
        sandbox.sdfg(&format!("run g.sdfgt {options}")).expect(2, &["would be lost"]);
    }
    sandbox.sdfg("gen g.sdfgt -o -").expect(2, &["takes a folder"]);
    assert!(sandbox.files(".") == before);
}

#[test]
fn a_name_that_is_too_long_for_one_file_writes_none() {
    let sandbox = Sandbox::with_text(&format!("sdfg {}(x: float64[1]) {{ x[0] = 1 }}", "g".repeat(250)));
    sandbox.sdfg("gen g.sdfgt -o out").expect(1, &["cannot write"]);
    assert_eq!(sandbox.files("out"), []);
}

#[test]
fn a_link_to_nothing_is_followed_and_a_pipe_in_a_folder_is_passed_over() {
    let sandbox = Sandbox::with_text(&graph(2));
    sandbox.shell("mkfifo pipe.sdfg && ln -s new/g.sdfg link.sdfg").expect(0, &[]);
    sandbox.sdfg("convert g.sdfgt -o link.sdfg").expect(0, &[]);
    assert!(sandbox.path("link.sdfg").is_symlink());
    sandbox.sdfg("check .").expect(0, &["3 files"]);
}
