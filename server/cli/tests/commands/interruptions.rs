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
