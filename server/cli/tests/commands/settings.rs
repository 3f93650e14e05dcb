//! `sdfg.toml`, comments that allow a rule, and `check --target`.

use serde_json::json;

use crate::sandbox::Sandbox;

const WARNED: &str = "sdfg g(A: float64[N]) {\n  A[0] = my_own(A[0])\n}\n";
const WRONG: &str = "sdfg g(A: float64[N]) {\n  A[0] = A[0, 0]\n}\n";
const SUM: &str = "sdfg g(A: float64[N], s: float64[1]) {\n  s[0] += A\n}\n";

fn with(settings: &str, graph: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("sdfg.toml", settings);
    sandbox.write("deep/g.sdfgt", graph);
    sandbox
}

#[test]
fn the_nearest_file_sets_the_levels() {
    let sandbox = with("[rules]\nunknown-function = \"error\"", WARNED);
    sandbox.sdfg("check deep").expect(1, &["error[unknown-function]"]);
    sandbox.write("quiet/sdfg.toml", "rules.unknown-function = 'off'");
    sandbox.write("quiet/g.sdfgt", WARNED);
    sandbox.sdfg("check quiet").expect(0, &["no findings"]);
    sandbox.sdfg("check quiet/../deep/g.sdfgt").expect(1, &["error[unknown-function]"]);
}

#[test]
fn a_hidden_error_still_keeps_code_from_being_generated() {
    let allowed = WRONG.replace("0]\n", "0]  # allow(memlet-rank)\n");
    for (settings, graph) in
        [("rules.memlet-rank = 'hint'", WRONG), ("rules.memlet-rank = 'off'", WRONG), ("", &allowed)]
    {
        let sandbox = with(settings, graph);
        sandbox.sdfg("check deep").expect(0, &[]);
        sandbox
            .sdfg("gen deep/g.sdfgt -o out")
            .expect(1, &["error[memlet-rank]", "whatever a comment or `sdfg.toml` says"]);
        assert!(!sandbox.path("out").exists());
    }
}

#[test]
fn each_mistake_is_reported_once_in_its_place() {
    for (settings, column, says) in [
        ("\nstrict_fp = true", 1, "did you mean `strict-fp`?"),
        ("\nstrict-fp = 'yes'", 13, "`true` or `false`"),
        ("\ntarget = 'cpus'", 10, "did you mean `cpu`?"),
        ("\ndefault-types = 32", 17, "`python`"),
        ("\nmemlet-rank = 'off'", 1, "under `[rules]`"),
        ("\nrules = ['cycle']", 9, "a table"),
        ("\nformat = 2", 10, "update sdfg"),
        ("\ntarget = cpu", 10, "not TOML"),
        ("[rules]\nmemlet-rnak = 'off'", 1, "did you mean `memlet-rank`?"),
        ("[rules]\ncycle = 'ignore'", 9, "`off`"),
        ("[rules]\nsyntax = 'off'", 10, "always an error"),
        ("[symbols]\nstrict-fp = true", 1, "move it above"),
        ("[symbols]\nN = 1.5", 5, "whole number"),
        ("[symbols]\nN = 9223372036854775808", 5, "64 bits"),
    ] {
        let sandbox = with(settings, SUM);
        sandbox.write("other.sdfgt", SUM);
        let place = format!("sdfg.toml:2:{column}");
        sandbox.sdfg("check .").expect(1, &["error[invalid-setting]", &place, says, "2 files: 1 error\n"]);
        sandbox.sdfg("gen other.sdfgt -o out").expect(1, &[&place]);
        sandbox.sdfg("fmt other.sdfgt").expect(0, &[]);
    }
    let found = with("stict-fp = true", SUM).sdfg("check deep --format json").json();
    assert_eq!(
        (&found[0]["file"], &found[0]["fixes"][0]["edits"][0]["text"]),
        (&json!("sdfg.toml"), &json!("strict-fp"))
    );
}

#[test]
fn a_target_adds_what_it_cannot_do() {
    let on_device = "sdfg g(A: float64[N] @FPGA_Global) {\n  map i in 0:N @FPGA_Device { tasklet () -> (a = A[i]) \"print(i); a = 0\" }\n}\n";
    let sandbox = with("", on_device);
    sandbox.sdfg("check deep").expect(0, &["no findings"]);
    sandbox.sdfg("check deep --target cpu").expect(0, &["no findings"]);
    sandbox.sdfg("check deep --target auto").expect(1, &["error[unsupported]", "g.sdfgt:2:"]);
    sandbox.sdfg("check deep --target xilinx").expect(1, &["cannot call a function of the host"]);
    sandbox.sdfg("gen deep/g.sdfgt -o out").expect(1, &["error[unsupported]"]);

    sandbox.write("sdfg.toml", "target = 'cpu'");
    sandbox.sdfg("gen deep/g.sdfgt -o out").expect(0, &[]);
    sandbox.write("deep/g.sdfgt", "sdfg g(A: float64[N]) {\n  tasklet mlir () -> (a = A[0]) \"module {}\"\n}\n");
    sandbox.sdfg("check deep").expect(1, &["error[unsupported]", "g.sdfgt:2:"]);
}

#[test]
fn strict_floating_point_is_the_same_as_its_flag() {
    let sandbox = with("", SUM);
    sandbox.sdfg("gen deep/g.sdfgt -o loose").expect(0, &[]);
    sandbox.sdfg("gen deep/g.sdfgt -o flag --strict-fp").expect(0, &[]);
    sandbox.write("sdfg.toml", "strict-fp = true");
    sandbox.sdfg("gen deep/g.sdfgt -o set").expect(0, &[]);
    assert!(sandbox.files("set") == sandbox.files("flag") && sandbox.files("set") != sandbox.files("loose"));
}

#[test]
fn symbol_values_reach_the_checks_unless_the_graph_sets_the_symbol() {
    let graph = "sdfg g(A: float64[N]) {\n  set k = 1\n  A[7] = A[k]\n}\n";
    with("symbols.k = -1", graph).sdfg("check deep").expect(0, &["no findings"]);
    let sandbox = with("symbols.N = 4", graph);
    sandbox.sdfg("check deep").expect(0, &["[out-of-bounds]"]);
    sandbox.sdfg("check deep -D N=8").expect(0, &["no findings"]);
}

#[test]
fn symbol_values_are_the_defaults_of_a_run() {
    let sandbox = with("[symbols]\nN = 0x11\nOTHER = 1", SUM);
    sandbox.sdfg("run deep/g.sdfgt --outputs out.npz").expect(0, &["N = 17"]);
    sandbox.sdfg("run deep/g.sdfgt -D N=3").expect(0, &["N = 3"]);
    sandbox.write("sdfg.toml", "symbols.N = 5");
    sandbox.sdfg("run deep/g.sdfgt --inputs out.npz").expect(0, &["N = 17"]);
}

#[test]
fn c_default_types_change_what_is_computed_but_not_what_is_converted() {
    let sandbox = with("", "sdfg g(A: float64[1]) {\n  set x = 16777217.0\n  A[0] = x - 16777000\n}\n");
    sandbox.sdfg("run deep/g.sdfgt").expect(0, &["217"]);
    let text = sandbox.sdfg("convert deep/g.sdfgt --canonical -o -").stdout;
    sandbox.write("sdfg.toml", "default-types = 'c'");
    sandbox.sdfg("run deep/g.sdfgt").expect(0, &["216"]);
    assert_eq!(sandbox.sdfg("convert deep/g.sdfgt --canonical -o -").stdout, text);
}
