//! `sdfg doctor`: builds and runs a small graph in each way, so its answers are those that `run` would give.

use std::io;
use std::num::NonZeroU32;

use sdfg_analysis::Signature;
use sdfg_codegen::{Options, Target};
use sdfg_ide::Snapshot;
use sdfg_ir::NameMap;
use sdfg_toolchain::{Blas, Builder, Call, Error, Launch, Streams, Values};

use crate::progress;
use crate::terminal::{self, Failure, Outcome, inert};

const MAP: &str = "sdfg probe(x: float64[N]) { map i in 0:N { x[i] = 2 * x[i] } }";
const PRODUCT: &str = "sdfg probe(a: float64[N, N], b: float64[N, N]) { b = a @ a }";
const RANKS: &str = "sdfg probe(x: float64[N]) { map i in 0:N @MPI { x[i] = 2 * x[i] } }";

#[derive(Clone, Copy)]
struct Trial {
    name: &'static str,
    graph: &'static str,
    target: Target,
    emulates: bool,
    sanitizes: bool,
}

const CPU: Trial = Trial { name: "cpu", graph: PRODUCT, target: Target::Cpu, emulates: false, sanitizes: false };

const OTHERS: [Trial; 7] = [
    Trial { name: "cpu --sanitize", graph: MAP, sanitizes: true, ..CPU },
    Trial { name: "cpu --ranks", graph: RANKS, ..CPU },
    Trial { name: "cuda", graph: MAP, target: Target::Cuda, ..CPU },
    Trial { name: "hip", graph: MAP, target: Target::Hip, ..CPU },
    Trial { name: "cuda or hip --emulate", graph: MAP, target: Target::Cuda, emulates: true, ..CPU },
    Trial { name: "xilinx, emulated", graph: MAP, target: Target::Xilinx, ..CPU },
    Trial { name: "intel, emulated", graph: MAP, target: Target::Intel, ..CPU },
];

/// What each is for, the program, and where it comes from.
const PROGRAMS: [(&str, &str, &str); 4] = [
    ("xilinx, hardware", "v++", "AMD's Vitis"),
    ("intel, hardware", "aoc", "Intel's FPGA SDK for OpenCL"),
    ("SystemVerilog tasklets", "verilator", "Verilator (on Debian: verilator)"),
    ("generated CMakeLists.txt", "cmake", "CMake (on Debian: cmake)"),
];

/// Fails only if nothing runs on the CPU.
pub fn doctor() -> Outcome {
    let cpu = CPU.verdict();
    report(CPU.name, &cpu)?;
    OTHERS.iter().try_for_each(|trial| report(trial.name, &trial.verdict()))?;
    for (purpose, program, package) in PROGRAMS {
        let found = which::which(program).map(|path| format!("found {}", path.display()));
        report(purpose, &found.map_err(|_| format!("no `{program}` on the PATH; install {package}")))?;
    }
    cpu.map(drop).map_err(|_| Failure::Failed)
}

fn report(name: &str, verdict: &Result<String, String>) -> Outcome {
    let (mark, text) = verdict.as_ref().map_or_else(|why| ("no", why), |how| ("yes", how));
    terminal::print(&inert(&format!("{name:25} {mark:4}{}\n", text.trim_end().replace('\n', "\n    "))))
}

fn explained(error: Error) -> String {
    match &error {
        Error::Located(found) if let Some(help) = &found.help => format!("{error}; {help}"),
        _ => error.to_string(),
    }
}

impl Trial {
    fn verdict(&self) -> Result<String, String> {
        progress::during(format_args!("Trying {}", self.name), || self.build_and_run().map_err(explained))
    }

    fn build_and_run(&self) -> Result<String, Error> {
        let snapshot = Snapshot::new(self.graph.into());
        let options = Options { target: self.target, sanitize: self.sanitizes, ..Options::default() };
        let generated = snapshot.generate(&options).expect("every target takes these graphs");
        let (program, facts) = snapshot.graph().expect("code was generated from it");
        let values = Values { defined: &[], defaults: &NameMap::default() };
        let mut call = Call::sampled(program, &Signature::of(program, facts), values)?;

        let builder = Builder::new(&generated, Blas::Auto, self.emulates)?;
        let builder = if self.sanitizes { builder.sanitizing()? } else { builder };
        let executable = call.compile(&builder)?;
        let launch = Launch { repeat: 1, ranks: NonZeroU32::MIN, trace: None };
        let mut messages = Vec::new();
        if let Err(error) = call.run(&executable, &launch, Streams { output: &mut io::sink(), errors: &mut messages }) {
            let messages = String::from_utf8_lossy(&messages);
            let cause = messages.lines().next().map_or_else(|| explained(error), String::from);
            return Err(Error::Failed(format!("it builds, but {cause}")));
        }

        let mut verdict = "builds and runs".to_owned();
        if self.graph == PRODUCT && !builder.has_openmp() {
            verdict += "\nKernels use one thread: install the compiler's OpenMP (for Clang on Debian: libomp-dev)";
        }
        if self.graph == PRODUCT && !builder.has_blas() {
            verdict += "\nProducts use built-in kernels: OpenBLAS is optional (on Debian: libopenblas-dev)";
        }
        Ok(verdict)
    }
}
