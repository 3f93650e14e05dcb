//! Programs in five languages call two generic libraries.

use std::process::Command;

use crate::documents::in_repository;
use crate::sandbox::{Finished, Sandbox, finish};

/// Has every kind of element that a language may lack.
const AXPY: &str = "sdfg axpy<T: int32 | uint32 | float16 | complex64>(a: T, x: T[N], y: T[N]) { y = a * x + y }";
/// Names that the languages keep or cannot tell apart, and every kind of argument.
const AWKWARD: &str = "structure Row { values: float64[N] }
sdfg awkward(type: float32[N, M] @column_major, Type: int8[N] @strides(S), kernel: bool, `end`: vector(float32, 2)[N],
  row: Row, size: complex128, point: float64[()], __return: float64[1]) {
  symbol report: callback([float64], [])
  symbol steps: int32
  tasklet (a = row.values[0]) -> (b = __return[0]) \"report(a); b = steps\"
}";
const NUMBERS: &str = "-8 -6 -12\n-12 -9 -18\n";
const WRONG_SHAPE: &str = "`sums` must have the shape [M = 2], but has [3]\n";
const WRONG_LENGTH: &str = "`y` must have the length [M * N = 6], but has [3]\n";
const LINKED: &str = "-Lgeneric -Laxpy -lgeneric -laxpy";

fn built(language: Option<&str>, caller: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let read = |path: &str| std::fs::read_to_string(in_repository(path)).unwrap();
    sandbox.write(caller, read(&format!("server/cli/tests/callers/{caller}")));
    let flags = language.map(|language| format!("--bindings {language}")).unwrap_or_default();
    let graphs = [("generic", read("examples/generic.sdfgt")), ("axpy", AXPY.into())];
    let unbuilt = [("awkward", AWKWARD.into()), ("idle", "sdfg idle() {}".into())];
    for (command, graphs) in [("build", graphs), ("gen", unbuilt)] {
        for (name, text) in graphs {
            sandbox.write("g.sdfgt", text);
            sandbox.sdfg(&format!("{command} g.sdfgt -o {name} {flags}")).expect(0, &[]);
        }
    }
    sandbox
}

#[track_caller]
fn run(sandbox: &Sandbox, line: &str) -> Finished {
    let words: Vec<_> = line.split_whitespace().collect();
    let program = if words[0].starts_with('.') { sandbox.path(words[0]) } else { words[0].into() };
    let mut command = Command::new(program);
    command.args(&words[1..]).current_dir(sandbox.path("")).env("LD_LIBRARY_PATH", "generic:axpy");
    finish(command.env("GOCACHE", sandbox.path("go-cache")).env("GOFLAGS", "-buildvcs=false")).expect(0, &[])
}

#[test]
fn from_c() {
    let sandbox = built(None, "caller.c");
    run(&sandbox, &format!("cc -std=c11 -Wall -Wextra -Werror -Igeneric -Iaxpy caller.c -o caller {LINKED}"));
    assert_eq!(run(&sandbox, "./caller").stdout, format!("{NUMBERS}{WRONG_SHAPE}T = float64: y 12 [N] 1\n"));
}

#[test]
fn from_cpp() {
    let sandbox = built(Some("cpp"), "caller.cpp");
    let compiler = "c++ -std=c++17 -Wall -Wextra -Werror";
    run(&sandbox, &format!("{compiler} -pthread -Igeneric -Iaxpy caller.cpp -o caller {LINKED}"));
    assert_eq!(run(&sandbox, "./caller").stdout, format!("{NUMBERS}{WRONG_SHAPE}"));
    sandbox.write("others.cpp", "#include \"awkward/awkward.hpp\"\n#include \"idle/idle.hpp\"\n");
    run(&sandbox, &format!("{compiler} -fsyntax-only others.cpp awkward/awkward.launch.cpp idle/idle.launch.cpp"));
}

#[test]
#[ignore = "needs gfortran"]
fn from_fortran() {
    let sandbox = built(Some("fortran"), "caller.f90");
    let compiler = "gfortran -std=f2018 -Wall -Wextra -Werror -fcheck=bounds";
    run(&sandbox, &format!("{compiler} generic/generic.f90 axpy/axpy.f90 caller.f90 -o caller {LINKED}"));
    assert_eq!(run(&sandbox, "./caller").stdout, format!("{NUMBERS}{WRONG_SHAPE}"));
    run(&sandbox, &format!("{compiler} -c awkward/awkward.f90 idle/idle.f90"));
    for name in ["open", "argument", "a_name_that_is_as_long_as_a_weather_models_names_often_are"] {
        sandbox.write("g.sdfgt", format!("sdfg {name}(column: float64[N, 1]) {{ column = 0 }}"));
        sandbox.sdfg(&format!("gen g.sdfgt -o {name} --bindings fortran")).expect(0, &[]);
        run(&sandbox, &format!("{compiler} -c {name}/{name}.f90"));
        let text = std::fs::read_to_string(sandbox.path(&format!("{name}/{name}.f90"))).unwrap();
        assert!(text.contains("with its indices reversed here"));
    }
}

#[test]
#[ignore = "needs Go"]
fn from_go() {
    let sandbox = built(Some("go"), "caller.go");
    sandbox.write("go.mod", "module caller\n\ngo 1.18\n");
    assert_eq!(run(&sandbox, "gofmt -d caller.go generic axpy awkward idle").stdout, "");
    for name in ["awkward", "idle"] {
        sandbox.write("g.sdfgt", if name == "idle" { "sdfg idle() {}" } else { AWKWARD });
        sandbox.sdfg(&format!("build g.sdfgt -o {name} --bindings go")).expect(0, &[]);
    }
    run(&sandbox, "go vet ./...");
    run(&sandbox, "go build -o caller .");
    assert_eq!(run(&sandbox, "./caller").stdout, format!("{NUMBERS}{WRONG_LENGTH}"));
}

#[test]
#[ignore = "needs GHC"]
fn from_haskell() {
    let sandbox = built(Some("haskell"), "Caller.hs");
    let compiler = "ghc -Wall -Werror -igeneric/haskell:axpy/haskell:awkward/haskell:idle/haskell";
    run(&sandbox, &format!("{compiler} Caller.hs -o caller {LINKED}"));
    assert_eq!(run(&sandbox, "./caller").stdout, format!("{NUMBERS}{WRONG_LENGTH}"));
    run(&sandbox, &format!("{compiler} -fno-code Axpy.Half Axpy.UInt Axpy.ComplexFloat Awkward Idle"));
    assert!(!sandbox.path("axpy/haskell/Axpy/Double.hs").exists());
}

#[test]
fn every_file_says_what_to_edit_instead() {
    let sandbox = Sandbox::with_text(AXPY);
    sandbox.sdfg("gen g.sdfgt -o out --bindings cpp,fortran,go,haskell").expect(0, &[]);
    let files = sandbox.files("out");
    assert!(files.len() > 20);
    for (path, bytes) in files.into_iter().filter(|(path, _)| path.extension().is_none_or(|it| it != "manifest")) {
        let text = String::from_utf8(bytes).unwrap();
        assert!(text.lines().next().unwrap().contains("Do not edit: change g.sdfgt"), "{}", path.display());
    }
}

#[test]
fn instances_with_the_same_arguments_get_no_bindings() {
    let sandbox = Sandbox::with_text("sdfg g<T: float>(x: float32[1]) { x[0] = T(0.1) * 3 }");
    sandbox.sdfg("gen g.sdfgt -o out --bindings go").expect(1, &["cannot tell `T = float32` and `T = float64` apart"]);
    sandbox.sdfg("gen g.sdfgt -o out --bindings go -D T=float64").expect(0, &[]);
}
