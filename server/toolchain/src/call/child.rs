//! Runs the kernel in a process of its own, so that a crash is something to report.

use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

use sdfg_analysis::ArgumentKind;
use sdfg_codegen::File;

use super::Slot;
use crate::error::{Error, fail};

/// The sources that turn a kernel into a program. The dots keep their names apart from any graph's.
pub(super) fn sources(name: &str, slots: &[Slot]) -> [File; 2] {
    let passed = |wanted: fn(ArgumentKind) -> bool| -> Vec<String> {
        let slots = slots.iter().enumerate().filter(|(_, slot)| wanted(slot.kind));
        let argument = |(index, slot): (usize, &Slot)| {
            let load = if slot.kind == ArgumentKind::Array { "" } else { "*" };
            format!("{load}static_cast<{}*>(arguments[{index}])", slot.layout.prim.cpp().unwrap_or_default())
        };
        slots.map(argument).collect()
    };
    let symbols = passed(|kind| kind == ArgumentKind::Symbol).join(", ");
    let arguments: String = passed(|_| true).iter().map(|argument| format!(", {argument}")).collect();
    let glue = format!(
        "#include <stdint.h>\n#include \"{name}.h\"\n\
         void* sdfg_runner_init(void** arguments) {{ return __dace_init_{name}({symbols}); }}\n\
         void sdfg_runner_call(void* handle, void** arguments) {{ __program_{name}(handle{arguments}); }}\n\
         int sdfg_runner_exit(void* handle) {{ return __dace_exit_{name}(handle); }}\n"
    );
    [
        File { path: "sdfg.glue.cpp".into(), text: glue },
        File { path: "sdfg.runner.cpp".into(), text: include_str!("runner.cpp").into() },
    ]
}

/// Replaces `memory` by what the last call left in it, and returns the seconds of each call.
pub(super) fn run(
    executable: &Path,
    slots: &[Slot],
    memory: &mut Vec<u8>,
    repeat: u32,
    printed: &mut dyn Write,
) -> Result<Vec<f64>, Error> {
    // A file without a name is not left behind when the run is interrupted.
    let (temporary, size) = (std::env::temp_dir(), memory.len());
    let no_file = Error::cannot("pass the arguments through a file in", &temporary);
    let mut file = tempfile::tempfile().map_err(&no_file)?;
    file.write_all(&std::mem::take(memory)).map_err(&no_file)?;

    let mut command = Command::new(executable);
    command.stdin(file.try_clone().map_err(&no_file)?).args([size.to_string(), repeat.to_string()]);
    command.args(slots.iter().map(|slot| slot.offset.to_string())).stdout(Stdio::piped());
    let mut child = command.spawn().map_err(Error::cannot("start the kernel", executable))?;
    for line in
        child.stdout.take().into_iter().flat_map(|stdout| BufReader::new(stdout).split(b'\n')).map_while(Result::ok)
    {
        // The kernel must finish even if nobody listens.
        printed.write_all(&line).and_then(|()| printed.write_all(b"\n")).ok();
    }
    let status = child.wait().map_err(Error::cannot("wait for the kernel", executable))?;
    if status.code().is_none() {
        fail!("the kernel crashed ({status}){}", likely_cause(status));
    }
    file.rewind().and_then(|()| file.read_to_end(memory)).map_err(&no_file)?;
    if !status.success() || memory.len() != size + repeat as usize * size_of::<f64>() {
        fail!("the kernel did not run to its end ({status})");
    }
    Ok(memory.split_off(size).as_chunks().0.iter().copied().map(f64::from_ne_bytes).collect())
}

fn likely_cause(status: ExitStatus) -> &'static str {
    let causes = [
        ("SIGSEGV", "; the usual cause is an index outside its array"),
        ("SIGFPE", "; the usual cause is an integer division by zero"),
        ("SIGKILL", "; the system may have run out of memory"),
    ];
    let status = status.to_string();
    causes.into_iter().find(|(signal, _)| status.contains(signal)).map_or("", |(_, cause)| cause)
}
