//! Runs the kernel in a process of its own, so that a crash is something to report.

use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};

use sdfg_codegen::Generated;

use super::{Launch, Slot, glue};
use crate::builder::Builder;
use crate::error::{Error, fail};
use crate::{blame, mpi};

/// Enough of the kernel's standard error for a sanitizer's report.
const MOST_KEPT_BYTES: usize = 1 << 20;
/// For how many cycles an idle thread of OpenBLAS spins, as a power of two.
const BLAS_SPIN: &str = "OPENBLAS_THREAD_TIMEOUT";

/// A kernel, linked into a program that takes the arguments of one [`Call`](super::Call).
pub struct Executable<'a> {
    builder: &'a Builder<'a>,
    path: PathBuf,
}

/// Where what the kernel prints goes, in whole lines.
pub struct Streams<'a> {
    pub output: &'a mut dyn Write,
    pub errors: &'a mut (dyn Write + Send),
}

pub(super) fn compile<'a>(builder: &'a Builder, slots: &[Slot]) -> Result<Executable<'a>, Error> {
    Ok(Executable { builder, path: builder.executable(&glue::sources(builder.generated(), slots))? })
}

/// Replaces `memory` by what the last call left in it, and returns the seconds of each call.
pub(super) fn run(
    Executable { builder, path: executable }: &Executable,
    slots: &[Slot],
    memory: &mut Vec<u8>,
    launch: &Launch,
    streams: Streams,
) -> Result<Vec<f64>, Error> {
    let generated = builder.generated();
    let (temporary, size) = (std::env::temp_dir(), memory.len());
    let no_file = Error::cannot("pass the arguments through a file in", &temporary);
    let mut command = match &generated.mpi {
        Some(needed_by) => mpi::launcher(executable, launch.ranks, needed_by)?,
        None => Command::new(executable),
    };
    // A file without a name is not left behind when the run is interrupted. Ranks can only find one by its name, in a
    // folder that they see as they do the program, and on Windows standard input cannot be written.
    let folder = (generated.mpi.is_some() || cfg!(windows)).then(|| builder.scratch()).transpose()?;
    let mut file = match folder.as_ref().map(|folder| folder.path().join("arguments")) {
        Some(path) => {
            command.arg(&path).stdin(Stdio::null());
            std::fs::File::create_new(path).map_err(&no_file)?
        }
        None => {
            let file = tempfile::tempfile().map_err(&no_file)?;
            command.arg("-").stdin(file.try_clone().map_err(&no_file)?);
            file
        }
    };
    file.write_all(&std::mem::take(memory)).map_err(&no_file)?;

    command.args([size.to_string(), launch.repeat.to_string()]);
    command.args(slots.iter().flat_map(|slot| [slot.offset, slot.layout.bytes]).map(|number| number.to_string()));
    // OpenBLAS's threads spin for about 0.1 s after it loads, and meanwhile crowd OpenMP's onto one core.
    command.env(BLAS_SPIN, std::env::var_os(BLAS_SPIN).unwrap_or("20".into()));
    command.env("SDFG_TRACE", launch.trace.unwrap_or("".as_ref())).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(Error::cannot("start the kernel", executable))?;
    let messages = relay(&mut child, generated, streams);
    let status = child.wait().map_err(Error::cannot("wait for the kernel", executable))?;
    if let Some(diagnostic) = blame::kernel_error(generated, &messages).filter(|_| !status.success()) {
        return Err(Error::Located(Box::new(diagnostic)));
    }
    if status.code().is_none() {
        fail!("the kernel crashed ({status}){}", likely_cause(status));
    }
    // `mpirun` ends as a shell does after a signal.
    if let Some(signal @ 1..=64) = status.code().filter(|_| generated.mpi.is_some()).map(|code| code - 128) {
        fail!("the kernel crashed on a rank (signal {signal}); `--sanitize` may find the statement");
    }
    file.rewind().and_then(|()| file.read_to_end(memory)).map_err(&no_file)?;
    if !status.success() || memory.len() != size + launch.repeat as usize * size_of::<f64>() {
        fail!("the kernel did not run to its end ({status})");
    }
    Ok(memory.split_off(size).as_chunks().0.iter().copied().map(f64::from_ne_bytes).collect())
}

/// Passes on what the child prints, until it is done. Returns the end of its standard error.
fn relay(child: &mut Child, generated: &Generated, Streams { output, errors }: Streams) -> String {
    fn lines(stream: Option<impl Read>) -> impl Iterator<Item = Vec<u8>> {
        stream.into_iter().flat_map(|stream| BufReader::new(stream).split(b'\n')).map_while(Result::ok)
    }
    // The kernel must finish even if nobody listens.
    let pass_on = |line: &[u8], to: &mut dyn Write| drop(to.write_all(&[line, b"\n"].concat()));
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    std::thread::scope(|threads| {
        let listener = threads.spawn(|| {
            let mut kept = String::new();
            for line in lines(stderr) {
                let text = String::from_utf8_lossy(&line);
                if !blame::is_located_failure(generated, &text) {
                    pass_on(&line, errors);
                }
                if kept.len() > 2 * MOST_KEPT_BYTES {
                    kept.drain(..kept.floor_char_boundary(MOST_KEPT_BYTES));
                }
                kept.extend([&text, "\n"]);
            }
            kept
        });
        lines(stdout).for_each(|line| pass_on(&line, output));
        listener.join().unwrap_or_default()
    })
}

fn likely_cause(status: ExitStatus) -> &'static str {
    let causes = [
        ("SIGSEGV", "; the usual cause is an index outside its array, which `--sanitize` finds"),
        ("SIGFPE", "; the usual cause is an integer division by zero, which `--sanitize` finds"),
        ("SIGKILL", "; the system may have run out of memory"),
    ];
    let status = status.to_string();
    causes.into_iter().find(|(signal, _)| status.contains(signal)).map_or("", |(_, cause)| cause)
}
