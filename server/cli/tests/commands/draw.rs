//! `sdfg draw`.

use crate::sandbox::{Sandbox, scale};

#[test]
fn a_picture_is_written_or_printed() {
    let sandbox = Sandbox::with(&scale());
    let quiet = sandbox.sdfg("draw g.sdfg -o g.svg").expect(0, &[]);
    assert_eq!(quiet.stdout + &quiet.stderr, "");
    let light = sandbox.read("g.svg");
    assert!(light.starts_with("<svg xmlns=") && light.contains(">b = f * a</text>") && !light.contains("toggle"));
    assert_eq!(sandbox.sdfg("draw g.sdfg -o -").expect(0, &[]).stdout, light);
    let dark = sandbox.sdfg("draw g.sdfg -o - --theme dark").expect(0, &[]).stdout;
    assert!(dark != light && dark.len() == light.len());
}

#[test]
fn errors_are_drawn_at_the_level_that_the_settings_give() {
    let sandbox = Sandbox::new();
    sandbox.write("g.sdfgt", "sdfg f(A: float64[2]) { A[2] = 1 }\n");
    sandbox.sdfg("draw g.sdfgt -o -").expect(0, &["class=\"element memlet error\"", "error[out-of-bounds]"]);
    sandbox.write("sdfg.toml", "[rules]\nout-of-bounds = \"warning\"\n");
    sandbox.sdfg("draw g.sdfgt -o -").expect(0, &["class=\"element memlet warning\""]);
}

#[test]
fn a_large_graph_is_collapsed_unless_asked() {
    let sandbox = Sandbox::new();
    sandbox.write("g.sdfgt", format!("sdfg f(A: float64[2]) {{\n{}}}\n", "A[0] = A[1]\n".repeat(100)));
    let tasklets = |svg: &str| svg.matches("element tasklet").count();
    assert_eq!(tasklets(&sandbox.sdfg("draw g.sdfgt -o -").expect(0, &["`--expand-all`"]).stdout), 0);
    let all = sandbox.sdfg("draw g.sdfgt -o - --expand-all").expect(0, &[]);
    assert_eq!((tasklets(&all.stdout), all.stderr.as_str()), (100, ""));
}

#[test]
fn what_cannot_be_drawn_leaves_the_files_alone() {
    let sandbox = Sandbox::with(&scale());
    sandbox.write("broken.sdfg", "{\"type\": ");
    sandbox.write("old.svg", "earlier");
    let before = sandbox.files("");
    sandbox.sdfg("draw broken.sdfg -o old.svg").expect(1, &["error[", "broken.sdfg:1:"]);
    sandbox.sdfg("draw missing.sdfg -o old.svg").expect(2, &["missing.sdfg"]);
    sandbox.sdfg("draw g.sdfg -o g.sdfg").expect(2, &["does not end with .svg"]);
    sandbox.sdfg("draw g.sdfg -o old.svg --theme blue").expect(2, &["light, dark"]);
    sandbox.sdfg("draw g.sdfg -o old.svg/g.svg").expect(1, &["old.svg"]);
    assert_eq!(sandbox.files(""), before);
}
