//! Turns circuits in SystemVerilog into C++ that is compiled with the kernel.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use sdfg_codegen::{CircuitUse, File, Generated};
use sdfg_ir::{Diagnostic, UNSUPPORTED};

use crate::blame;
use crate::cache::Cache;
use crate::error::{Error, fail};

const FOLDER: &str = "verilated";

pub(crate) struct Models {
    /// Each is included by the last, which alone is compiled.
    pub files: Vec<File>,
    pub flags: Vec<String>,
}

fn located(circuit: &CircuitUse, message: &str, help: &str) -> Error {
    Error::Located(Box::new(Diagnostic::new(&UNSUPPORTED, circuit.origin, message).help(help)))
}

impl Models {
    /// `None` if the code has no circuit.
    pub fn of(generated: &Generated) -> Result<Option<Models>, Error> {
        let Some(first) = generated.circuits.first() else { return Ok(None) };
        if let Some(circuit) = generated.circuits.iter().find(|circuit| circuit.has_ip_cores) {
            let message = "this tasklet uses cores from Xilinx's catalogue, of which Verilator has no model";
            return Err(located(
                circuit,
                message,
                "`sdfg gen --target xilinx` writes the rules that build it with Vivado",
            ));
        }
        let program = which::which("verilator").map_err(|_| {
            located(
                first,
                "this needs Verilator, but there is no `verilator` on the PATH",
                "install it (on Debian: verilator)",
            )
        })?;
        let (folder, mut files) = (Cache::open()?.scratch()?, Vec::new());
        for circuit in &generated.circuits {
            translate(&program, generated, circuit, folder.path())?;
        }
        let translated = folder.path().join(FOLDER);
        for entry in fs::read_dir(&translated).map_err(Error::cannot("read", &translated))?.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.ends_with(".h") || name.ends_with(".cpp") {
                let text = fs::read_to_string(entry.path()).map_err(Error::cannot("read", &entry.path()))?;
                files.push(File::new(name.replace(".cpp", ".inc"), text));
            }
        }
        files.sort_by(|first, second| first.path.cmp(&second.path));
        let models =
            files.iter().filter(|it| it.path.ends_with(".inc")).map(|it| format!("#include \"{}\"\n", it.path));
        let all = format!("#include <verilated.cpp>\n#include <verilated_threads.cpp>\n{}", String::from_iter(models));
        files.push(File::new("sdfg.models.cpp".into(), all));
        let root = root(&program)?;
        let flags = ["include", "include/vltstd"].map(|it| format!("-I{}", root.join(it).display())).into();
        Ok(Some(Models { files, flags }))
    }
}

fn root(program: &Path) -> Result<PathBuf, Error> {
    let shown = Command::new(program).args(["--getenv", "VERILATOR_ROOT"]).stdin(Stdio::null()).output();
    Ok(String::from_utf8_lossy(&shown.map_err(Error::cannot("start", program))?.stdout).trim().into())
}

fn translate(program: &Path, generated: &Generated, circuit: &CircuitUse, folder: &Path) -> Result<(), Error> {
    let name = format!("{}.sv", circuit.module);
    let source = generated.files.iter().find(|file| file.path == name).expect("each circuit has a file");
    fs::write(folder.join(&name), &source.text).map_err(Error::cannot("write", &folder.join(&name)))?;
    let mut command = Command::new(program);
    command.args(["--cc", "--Mdir", FOLDER, "--top-module", &circuit.module]).args(CircuitUse::FLAGS).arg(&name);
    let output = command.current_dir(folder).stdin(Stdio::null()).output().map_err(Error::cannot("start", program))?;
    let messages = String::from_utf8_lossy(&output.stderr);
    match blame::circuit_error(generated, &messages) {
        _ if output.status.success() => Ok(()),
        Some(diagnostic) => Err(Error::Located(Box::new(diagnostic))),
        None => fail!("Verilator rejected {name}, which `sdfg gen` writes out:\n{messages}"),
    }
}
