//! As a part of a shell: pipes, completions, help and the terminal.

use crate::documents::in_repository;
use crate::npz::{doubles, save};
use crate::sandbox::{Sandbox, finish, scale};

const UNTIDY: &str = "sdfg g(x: float64[N]) {\nx[0]=1\n}\n";

#[test]
fn a_graph_from_standard_input_means_what_its_file_does() {
    let sandbox = Sandbox::with(&scale());
    sandbox.sdfg("convert g.sdfg -o g.sdfgz").expect(0, &[]);
    for line in ["hash -", "convert - -o -", "draw - -o -", "diff - g.sdfg", "check -"] {
        let from_file = sandbox.sdfg(&line.replacen(" -", " g.sdfgz", 1)).expect(0, &[]).stdout;
        assert_eq!(sandbox.shell(&format!("cat g.sdfgz | \"$SDFG\" {line}")).expect(0, &[]).stdout, from_file);
    }
    sandbox.shell("\"$SDFG\" gen - -o out < g.sdfg").expect(0, &[]);
    assert!(sandbox.read("out/scale.h").contains("change standard input and"));
    sandbox.shell("echo 'sdfg g() { x[0] = 1 }' | \"$SDFG\" check -").expect(1, &["--> <stdin>:1:12"]);
    sandbox.shell("\"$SDFG\" check --fix - < g.sdfg").expect(2, &["cannot rewrite standard input"]);
}

#[test]
fn standard_input_is_read_once_and_never_lost() {
    let (sandbox, mut graph) = (Sandbox::new(), scale().json());
    graph["nodes"][0]["edges"][0]["dst"] = "99".into();
    sandbox.write("g.sdfgt", graph.to_string());
    sandbox.shell("\"$SDFG\" diff - - < g.sdfgt").expect(2, &["`-` is given twice"]);
    sandbox.shell("\"$SDFG\" convert - -o g.sdfgt < g.sdfgt").expect(1, &["would be lost"]);
    sandbox.shell("mkdir ./- && \"$SDFG\" check - < g.sdfgt").expect(1, &["<stdin>"]);
}

#[test]
fn a_generic_graph_from_standard_input_runs() {
    let sandbox = Sandbox::with_text("sdfg g<T: float>(x: T[N]) { x = 2 * x }");
    save(&sandbox.path("in.npz"), &[("x", doubles(&[2], [3, 3]))]);
    sandbox.shell("\"$SDFG\" run - --inputs in.npz < g.sdfgt").expect(0, &["x: float64[2]  min 6.0"]);
}

#[test]
fn fmt_prints_what_it_reads_from_standard_input() {
    let sandbox = Sandbox::with_text(UNTIDY);
    let printed = sandbox.shell("\"$SDFG\" fmt - < g.sdfgt | \"$SDFG\" fmt -").expect(0, &[]).stdout;
    assert_eq!(printed, "sdfg g(x: float64[N]) {\n  x[0] = 1\n}\n");
    sandbox.shell("\"$SDFG\" fmt --check - < g.sdfgt").expect(1, &["<stdin> is not formatted"]);
    assert_eq!(sandbox.files("."), [("g.sdfgt".into(), UNTIDY.into())]);
}

#[test]
fn bash_completes_options_and_their_values() {
    let complete = "source <(\"$SDFG\" completions bash); COMP_WORDS=(sdfg gen --target c); COMP_CWORD=3; \
                    _sdfg sdfg c --target; echo ${COMPREPLY[@]}";
    assert_eq!(Sandbox::new().shell(&format!("bash -c '{complete}'")).expect(0, &[]).stdout, "cpu cuda\n");
}

#[test]
fn the_examples_of_the_help_are_valid_commands() {
    let sandbox = Sandbox::new();
    for command in "help check gen build run convert fmt diff hash info draw explain completions".split(' ') {
        let help = sandbox.sdfg(&format!("help {}", command.replace("help", ""))).expect(0, &["Examples:"]).stdout;
        for example in help.lines().filter_map(|line| line.strip_prefix("  sdfg ")) {
            let words = example.split("  ").next().unwrap().split(['<', '>']).next().unwrap();
            let complaints = sandbox.sdfg(words).stderr;
            assert!(!complaints.contains("try '--help'"), "sdfg {words}\n{complaints}");
        }
    }
}

#[test]
fn the_hooks_of_pre_commit_check_and_format_the_files_that_they_get() {
    let hooks = std::fs::read_to_string(in_repository(".pre-commit-hooks.yaml")).unwrap();
    let entries: Vec<_> = hooks.lines().filter_map(|line| line.strip_prefix("  entry: sdfg ")).collect();
    let sandbox = Sandbox::new();
    sandbox.write("-g.sdfgt", UNTIDY);
    let printed: Vec<_> = entries.iter().map(|entry| sandbox.sdfg(&format!("{entry} -g.sdfgt")).stdout).collect();
    assert_eq!(printed, ["Checked 1 file: no findings\n", "Formatted -g.sdfgt\n"]);
}

/// util-linux's `script` lends a terminal.
#[cfg(target_os = "linux")]
#[test]
fn only_a_terminal_gets_colour_and_progress() {
    let sandbox = Sandbox::with_text("sdfg g(x: float64[N]) { map i in 0:N { x[0] = x[0] + 1 } }");
    sandbox.write("slow", "case \"$*\" in *-shared*) sleep 2;; esac\nexec c++ \"$@\"\n");
    let piped = finish(sandbox.command("build g.sdfgt -o out").env("CXX", "sh slow")).expect(0, &["write-conflict"]);
    assert!(!piped.stderr.contains(['\x1b', '\r']) && !piped.stderr.contains("Compiling"), "{}", piped.stderr);

    let line = "rm -r cache; unset NO_COLOR CLICOLOR; CXX='sh slow' TERM=xterm \
                script --quiet --return --command '\"$SDFG\" build g.sdfgt -o out' screen";
    sandbox.shell(line).expect(0, &["\x1b[1m", "Compiling g", "Built out"]);
}
