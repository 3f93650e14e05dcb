//! Labels, names and paths stay text in all that is written.

use crate::sandbox::{Sandbox, finish};

const LABELLED: &str = r#"sdfg g(a: float64[N], b: float64[N, N], c: float64[N, N]) {
  for t in 0:3 @label("*/\n#error escaped \\") { a = a + 1 }
  library MatMul(_a = b, _b = b) -> (_c = c) @label("*/ ??/\n#error escaped \"\\") @instrument("Timer")
}"#;

#[cfg(unix)]
#[test]
fn labels_and_paths_reach_neither_a_compiler_nor_a_shell() {
    let (sandbox, name) = (Sandbox::new(), "@$(touch escaped) ${X} \"; ]] -}\n#error escaped\r#error escaped \\");
    sandbox.write(name, LABELLED);
    for target in ["cpu", "cuda", "hip", "xilinx", "intel"] {
        let line = format!("gen --target {target} --bindings cpp,fortran,go,haskell -o {target}");
        finish(sandbox.command(&line).arg(name)).expect(0, &[]);
        for (path, bytes) in sandbox.files(target) {
            let text = String::from_utf8(bytes).unwrap();
            let is_escape = |line: &&str| line.starts_with("#error escaped") || line.ends_with("escaped \\");
            assert_eq!(text.split(['\n', '\r']).find(is_escape), None, "{path:?}");
        }
    }
    finish(sandbox.command("build -o").arg(format!("{name} out")).arg(name)).expect(0, &["Built"]);
    finish(sandbox.command("run --profile --trace trace.json").arg(name)).expect(0, &["Ran g"]);
    serde_json::from_str::<serde_json::Value>(&sandbox.read("trace.json")).unwrap();
    assert!(!sandbox.path("escaped").exists());
}

#[cfg(unix)]
#[test]
fn a_files_name_stays_on_its_line_for_a_person_and_exact_for_a_program() {
    let (sandbox, name) = (Sandbox::new(), "a\nerror: b.sdfgt");
    sandbox.write(name, "sdfg g(a: float64[1]) { a[0] = c }");
    finish(sandbox.command("check").arg(name)).expect(1, &["--> a\\nerror: b.sdfgt:1:32"]);
    assert_eq!(finish(sandbox.command("check --format json").arg(name)).json()[0]["file"], name);
}

#[test]
fn a_graphs_name_cannot_place_a_file() {
    let sandbox = Sandbox::with_text("sdfg `../outside`(a: float64[1]) { a[0] = 1 }");
    sandbox.sdfg("gen g.sdfgt -o out").expect(1, &["error[invalid-name]"]);
    sandbox.write("sdfg.toml", "[rules]\ninvalid-name = \"off\"");
    sandbox.sdfg("gen g.sdfgt -o out").expect(1, &["invalid-name"]);
    assert_eq!(sandbox.files(".").len(), 2);
}

#[test]
fn no_setting_names_a_program() {
    let sandbox = Sandbox::with_text("sdfg g(a: float64[1]) { a[0] = 1 }");
    for setting in ["compiler", "cxx", "CXX", "server", "target"] {
        sandbox.write("sdfg.toml", format!("{setting} = \"touch ran\""));
        sandbox.sdfg("run g.sdfgt").expect(1, &["error[invalid-setting]"]);
    }
    assert!(!sandbox.path("ran").exists());
}
