//! Runs cases in one C++ program. Threads start for any work at all, and a warning is an error.

use std::fmt::Write;
use std::process::Command;

use sdfg_analysis::{ArgumentKind, Signature};
use sdfg_codegen::{Generated, Options, Target};
use sdfg_ide::Snapshot;
use sdfg_ir::{DType, Device, Diagnostic};
use sdfg_tests::Graph;

/// Elements before and after each array, which no kernel may change.
const GUARD: usize = 16;
const NAME: &str = "NAME";

#[derive(Clone)]
pub struct Case {
    /// JSON or text, with `NAME` for the name of the graph.
    source: String,
    given: Vec<(String, Vec<f64>)>,
    /// `None` is an element whose value is undefined.
    expected: Vec<(String, Vec<Option<f64>>)>,
    calls: usize,
    /// Optimized code must give what unoptimized code does, whatever that is.
    is_compared: bool,
}

enum Expected {
    Values(Vec<Option<f64>>),
    /// What an earlier line of the output holds.
    AsLine(usize),
}

pub fn case(graph: Graph) -> Case {
    text(&graph.property("name", NAME).text())
}

/// The graph is called `NAME`, and so start the names of its structs, which C++ takes once in a program.
pub fn text(source: &str) -> Case {
    Case { source: source.into(), given: Vec::new(), expected: Vec::new(), calls: 1, is_compared: false }
}

impl Case {
    /// An array as it lies in memory, with two numbers for a complex element and all lanes for a vector.
    pub fn given<T: Into<f64>>(mut self, name: &str, values: impl IntoIterator<Item = T>) -> Self {
        self.given.push((name.into(), values.into_iter().map(Into::into).collect()));
        self
    }

    pub fn with(self, name: &str, value: impl Into<f64>) -> Self {
        self.given(name, [value])
    }

    /// An array that is not given starts as 71s. One that is not expected must keep its values.
    pub fn expect<T: Into<f64>>(self, name: &str, values: impl IntoIterator<Item = T>) -> Self {
        self.expect_some(name, values.into_iter().map(|value| Some(value.into())).collect())
    }

    pub fn expect_some(mut self, name: &str, values: Vec<Option<f64>>) -> Self {
        if !self.given.iter().any(|(other, _)| other == name) {
            self.given.push((name.into(), vec![71.0; values.len()]));
        }
        self.expected.push((name.into(), values));
        self
    }

    pub fn calls(self, calls: usize) -> Self {
        Case { calls, ..self }
    }

    pub fn compared(self) -> Self {
        Case { is_compared: true, ..self }
    }

    pub fn remarks(&self) -> String {
        let generated =
            Snapshot::new(self.source.as_str().into()).generate(&Options { remarks: true, ..Options::default() });
        let generated = generated.unwrap_or_else(|errors| panic!("{}:\n{}", errors[0].message, self.source));
        generated.remarks.into_iter().map(|remark| remark.text + "\n").collect()
    }

    pub fn check(self) {
        check_all([self]);
    }
}

pub fn generate(graph: &Graph, options: &Options) -> Result<Generated, Vec<Diagnostic>> {
    Snapshot::new(graph.text().into()).generate(options)
}

pub fn code_of(source: &str) -> String {
    Snapshot::new(source.into()).generate(&Options::default()).unwrap().files.remove(0).text
}

/// The body of the function that does the work.
pub fn code(graph: &Graph, options: &Options) -> String {
    let source = generate(graph, options).unwrap().files.remove(0).text;
    source.split_once("void run(").unwrap().1.split_once("\n}").unwrap().0.to_owned()
}

/// On the CPU, or on the emulated device of the target that `SDFG_TEST_TARGET` names.
pub fn check_all(cases: impl IntoIterator<Item = Case>) {
    check_on(std::env::var("SDFG_TEST_TARGET").map_or(Target::Cpu, |it| Target::from_name(&it).unwrap()), cases);
}

pub fn check_on(target: Target, cases: impl IntoIterator<Item = Case>) {
    let folder = tempfile::tempdir().unwrap();
    let (mut includes, mut calls, mut flags) = (String::new(), String::new(), Vec::new());
    let mut printed = Vec::new();
    for (number, case) in cases.into_iter().enumerate() {
        for optimize in [false, true] {
            let name = format!("case{number}_O{}", if optimize { 2 } else { 0 });
            let snapshot = Snapshot::new(case.source.replace(NAME, &name).into());
            let generated = snapshot.generate(&Options { optimize, target, ..Options::default() });
            let generated = generated.unwrap_or_else(|errors| panic!("{}:\n{}", errors[0].message, case.source));
            for file in generated.files.iter() {
                std::fs::create_dir_all(folder.path().join("sdfg")).unwrap();
                std::fs::write(folder.path().join(&file.path), &file.text).unwrap();
            }
            let own_names = [("kernel", ""), ("sdfg_image", "_image"), ("device", "_device")];
            let own_names = &own_names[..if target.device() == Device::Fpga { 3 } else { 1 }];
            for file in generated.files.iter().filter(|file| file.is_compiled() && !file.is_launcher()) {
                // The runtime must keep its own names.
                file.text
                    .lines()
                    .filter(|it| it.starts_with("#include \"sdfg/f") || it.starts_with("#include \"sdfg/host_"))
                    .for_each(|it| writeln!(includes, "{it}").unwrap());
                own_names.iter().for_each(|(word, tail)| writeln!(includes, "#define {word} {name}{tail}").unwrap());
                writeln!(includes, "#include \"{}\"", file.path).unwrap();
                own_names.iter().for_each(|(word, _)| writeln!(includes, "#undef {word}").unwrap());
            }
            let (program, facts) = snapshot.graph().unwrap();
            let arrays = write_call(&mut calls, &name, &case, &Signature::of(program, facts));
            let count = arrays.len();
            for (array, values) in arrays {
                let expected = match (case.is_compared, optimize) {
                    (false, _) => Expected::Values(values),
                    (true, false) => Expected::Values(vec![None; values.len()]),
                    (true, true) => Expected::AsLine(printed.len() - count),
                };
                printed.push((format!("`{array}` of {name}"), expected, generated.files[0].text.clone()));
            }
            flags = generated.compiler_flags;
        }
    }
    let main = format!("{includes}#include <cstdio>\n#include <limits>\nint main() {{\n{calls}}}\n");
    std::fs::write(folder.path().join("main.cpp"), main).unwrap();
    let output = compile_and_run(folder.path(), &flags);
    let numbers = |line: &str| line.split_whitespace().map(|number| number.parse().unwrap()).collect();
    let lines: Vec<Vec<f64>> = output.lines().map(numbers).collect();
    assert_eq!(lines.len(), printed.len());
    for (got, (what, expected, source)) in lines.iter().zip(printed) {
        let expected = match expected {
            Expected::Values(values) => values,
            Expected::AsLine(at) => lines[at][GUARD..lines[at].len() - GUARD].iter().copied().map(Some).collect(),
        };
        let is_close = |got: f64, want: f64| {
            got == want || (got.is_nan() && want.is_nan()) || (got - want).abs() <= 1e-12 * want.abs().clamp(1.0, 1e6)
        };
        let guard = [Some(1.0); GUARD];
        let guarded = [&guard, expected.as_slice(), &guard].concat();
        let agrees = got.len() == guarded.len()
            && got.iter().zip(guarded).all(|(got, want)| want.is_none_or(|want| is_close(*got, want)));
        assert!(agrees, "{what}, between guards:\n{got:?}\nexpected:\n{expected:?}\n{source}");
    }
}

/// Returns the arrays in the order that the code prints them, with what they should hold.
fn write_call(out: &mut String, name: &str, case: &Case, signature: &Signature) -> Vec<(String, Vec<Option<f64>>)> {
    let (mut arguments, mut symbols, mut printing, mut arrays) = (Vec::new(), Vec::new(), String::new(), Vec::new());
    *out += "{\n";
    for (at, argument) in signature.arguments.iter().enumerate() {
        let found = case.given.iter().find(|(name, _)| *name == argument.name);
        let (array, values) = found.unwrap_or_else(|| panic!("the case gives no `{}`", argument.name));
        let (ty, part) = match &argument.dtype {
            DType::Vector(lane, lanes) => {
                let lane = lane.prim().unwrap().cpp();
                (format!("sdfg::vec<{lane}, {lanes}>"), lane)
            }
            dtype => dtype.prim().map(|prim| (prim.cpp().into(), prim.real().cpp())).unwrap(),
        };
        let literal = |value: &f64| match value {
            _ if value.is_nan() => "std::numeric_limits<double>::quiet_NaN()".into(),
            _ if value.is_infinite() => format!("{} * std::numeric_limits<double>::infinity()", value.signum()),
            _ => format!("{part}({value:?})"),
        };
        if argument.kind != ArgumentKind::Array {
            arguments.push(format!("{ty}({})", sdfg_ir::listed(values.iter().map(literal))));
            symbols.extend(arguments.last().filter(|_| argument.kind == ArgumentKind::Symbol).cloned());
            continue;
        }
        let guarded = [&[1.0; GUARD], values.as_slice(), &[1.0; GUARD]].concat();
        writeln!(out, "static {part} a{at}[] = {{{}}};", sdfg_ir::listed(guarded.iter().map(literal))).unwrap();
        arguments.push(format!("reinterpret_cast<{ty}*>(a{at} + {GUARD})"));
        writeln!(printing, "for (double x : a{at}) std::printf(\"%.17g \", x);\nstd::puts(\"\");").unwrap();
        let expected = case.expected.iter().find(|(name, _)| name == array).map(|(_, values)| values.clone());
        arrays.push((array.clone(), expected.unwrap_or_else(|| values.iter().copied().map(Some).collect())));
    }
    assert!(case.expected.iter().all(|(name, _)| arrays.iter().any(|(array, _)| array == name)));
    arguments.insert(0, "handle".into());
    let call = format!("__program_{name}({});\n", arguments.join(", ")).repeat(case.calls);
    writeln!(out, "void* handle = __dace_init_{name}({});", symbols.join(", ")).unwrap();
    writeln!(out, "{call}__dace_exit_{name}(handle);\n{printing}}}").unwrap();
    arrays
}

fn compile_and_run(folder: &std::path::Path, flags: &[&str]) -> String {
    let compiler = std::env::var("CXX").unwrap_or("c++".into());
    // Apple's Clang has no OpenMP, and generated code must be right without it too.
    let openmp = if cfg!(target_os = "macos") { "-Wno-unknown-pragmas" } else { "-fopenmp" };
    let strict = [
        "-O1",
        openmp,
        "-DSDFG_PARALLEL_WORK=0",
        "-DSDFG_CACHE_BYTES=2600",
        "-Wall",
        "-Wextra",
        "-Werror",
        "main.cpp",
        "-o",
        "main",
    ];
    let built = Command::new(compiler).current_dir(folder).args(flags).args(strict).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let ran = Command::new(folder.join("main"))
        .envs([("OMP_NUM_THREADS", "3"), ("OMP_WAIT_POLICY", "passive")])
        .output()
        .unwrap();
    assert!(ran.status.success(), "{}\n{}", ran.status, String::from_utf8_lossy(&ran.stderr));
    String::from_utf8(ran.stdout).unwrap()
}
