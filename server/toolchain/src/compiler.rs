//! Finds the C++ compiler, and calls it through the cache.

use std::env::consts::EXE_EXTENSION;
use std::fs;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::process::{Command, Output, Stdio};

use sdfg_codegen::Generated;

use crate::blame;
use crate::cache::Cache;
use crate::error::{Error, fail};
use crate::job::Job;

const USUAL_NAMES: [&str; 3] = ["c++", "g++", "clang++"];
/// The flags that ask for this very processor, best first. Some compilers know neither.
const PROCESSOR_FLAGS: [Option<&str>; 3] = [Some("-march=native"), Some("-mcpu=native"), None];
/// These change which headers and libraries the same command finds.
const HEADER_VARIABLES: [&str; 2] = ["CPATH", "CPLUS_INCLUDE_PATH"];
const LIBRARY_VARIABLES: [&str; 2] = ["LIBRARY_PATH", "LD_RUN_PATH"];
const MOST_MESSAGE_LINES: usize = 40;

pub(crate) struct Compiler {
    program: PathBuf,
    /// The rest of `$CXX`, and the processor's flag.
    arguments: Vec<String>,
    /// Its predefined macros, which tell its make, its version and the processor's features.
    macros: String,
    cache: Cache,
}

impl Compiler {
    pub(crate) fn find() -> Result<Compiler, Error> {
        let (program, arguments) = match from_variable("CXX")? {
            Some(named) => named,
            None => match USUAL_NAMES.iter().find_map(|name| which::which(name).ok()) {
                Some(program) => (program, Vec::new()),
                None => {
                    fail!("found no C++ compiler (c++, g++ or clang++) on the PATH; install one, or name it in CXX")
                }
            },
        };
        let mut compiler = Compiler { program, arguments, macros: String::new(), cache: Cache::open()? };
        let mut complaint = String::new();
        let names_processor =
            compiler.arguments.iter().any(|word| word.starts_with("-march=") || word.starts_with("-mcpu="));
        for flag in PROCESSOR_FLAGS.into_iter().filter(|flag| flag.is_none() || !names_processor) {
            let output = compiler.call(compiler.command().args(flag).args(["-dM", "-E", "-x", "c++", "-"]))?;
            compiler.macros = String::from_utf8_lossy(&output.stdout).into_owned();
            if output.status.success() && compiler.defines("__cplusplus") {
                compiler.arguments.extend(flag.map(String::from));
                return Ok(compiler);
            }
            complaint = String::from_utf8_lossy(&output.stderr).into_owned();
        }
        fail!("{} does not work as a C++ compiler; name GCC or Clang in CXX\n{complaint}", compiler.program.display())
    }

    /// `nvcc` or `hipcc`.
    pub(crate) fn for_device(program: PathBuf, arguments: Vec<String>) -> Result<Compiler, Error> {
        let mut compiler = Compiler { program, arguments, macros: String::new(), cache: Cache::open()? };
        let version = compiler.call(compiler.command().arg("--version"))?.stdout;
        // A build for the devices at hand must not be found again beside other ones.
        let devices = Command::new("nvidia-smi").args(["--query-gpu=compute_cap", "--format=csv"]).output();
        compiler.macros =
            String::from_utf8_lossy(&[version, devices.map(|it| it.stdout).unwrap_or_default()].concat()).into();
        Ok(compiler)
    }

    pub(crate) fn is_gcc(&self) -> bool {
        self.defines("__GNUC__")
            && !["__clang__", "__NVCOMPILER", "__INTEL_COMPILER"].iter().any(|name| self.defines(name))
    }

    fn defines(&self, name: &str) -> bool {
        self.macros.lines().any(|line| line.split(' ').nth(1) == Some(name))
    }

    /// Whether a small program builds and runs. Only the build is cached, so that the answer follows what is installed.
    pub(crate) fn accepts(&self, source: &str, flags: &[&str], libraries: &[&str]) -> Result<bool, Error> {
        let (files, sources) = (vec![("probe.cpp", source)], vec!["probe.cpp"]);
        let job = Job { files, sources, flags: flags.to_vec(), libraries: libraries.to_vec() };
        let runs = |program| Command::new(program).stdin(Stdio::null()).output().is_ok_and(|ran| ran.status.success());
        Ok(self.try_build(&job)?.is_ok_and(runs))
    }

    /// A private folder beside the builds.
    pub(crate) fn scratch(&self) -> Result<tempfile::TempDir, Error> {
        self.cache.scratch()
    }

    /// The path, in the cache, of the program or library that holds the generated code.
    pub(crate) fn build(&self, job: &Job, generated: &Generated) -> Result<PathBuf, Error> {
        self.try_build(job)?.or_else(|messages| {
            if let Some(diagnostic) = blame::compile_error(generated, &messages) {
                return Err(Error::Located(Box::new(diagnostic)));
            }
            let messages: Vec<_> = messages.lines().take(MOST_MESSAGE_LINES).collect();
            let program = self.program.display();
            fail!("{program} rejected the generated code, which `sdfg gen` writes out:\n{}", messages.join("\n"))
        })
    }

    /// The inner error holds the compiler's messages.
    fn try_build(&self, job: &Job) -> Result<Result<PathBuf, String>, Error> {
        let searches_more = HEADER_VARIABLES.iter().any(|name| std::env::var_os(name).is_some())
            || self.arguments.iter().any(|word| word.starts_with("-I") || word.starts_with("-i"));
        let preprocessed = match job.includes_foreign_header(searches_more) {
            true => self.call(self.command_for(job, self.cache.scratch()?.path())?.args(self.preprocessing()))?.stdout,
            false => Vec::new(),
        };
        let binary = fs::metadata(&self.program).and_then(|file| Ok((file.len(), file.modified()?))).ok();
        let identity = (&self.program, binary, &self.arguments, &self.macros, LIBRARY_VARIABLES.map(std::env::var_os));
        let entry = self.cache.entry((identity, job, preprocessed)).with_extension(EXE_EXTENSION);
        if entry.is_file() {
            return Ok(Ok(entry));
        }
        let scratch = self.cache.scratch()?;
        let product = scratch.path().join("product").with_extension(EXE_EXTENSION);
        let output = self.call(self.command_for(job, scratch.path())?.args(&job.libraries).arg("-o").arg(&product))?;
        if !output.status.success() {
            let prefix = format!("{}{MAIN_SEPARATOR}", scratch.path().display());
            return Ok(Err(format!(
                "{}{}",
                String::from_utf8_lossy(&output.stderr).replace(&prefix, ""),
                output.status
            )));
        }
        fs::rename(&product, &entry).map_err(Error::cannot("write", &entry))?;
        Ok(Ok(entry))
    }

    /// Writes the job's files into `folder`, and names its sources.
    fn command_for(&self, job: &Job, folder: &Path) -> Result<Command, Error> {
        let mut command = self.command();
        command.args(&job.flags);
        for (name, text) in &job.files {
            let path = folder.join(name);
            let written = fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, text));
            written.map_err(Error::cannot("write", &path))?;
            command.args(job.sources.contains(name).then_some(path));
        }
        Ok(command)
    }

    /// Line markers would name the scratch folder.
    fn preprocessing(&self) -> [&'static str; 2] {
        ["-E", if self.macros.starts_with("nvcc") { "-Xcompiler=-P" } else { "-P" }]
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).stdin(Stdio::null());
        // Its messages are read, so they must not be translated.
        command.env("LC_ALL", "C");
        command
    }

    fn call(&self, command: &mut Command) -> Result<Output, Error> {
        command.output().map_err(Error::cannot("start the C++ compiler", &self.program))
    }
}

/// A variable such as `$CXX` is a path, which may hold spaces, or else a command such as `ccache g++`.
pub(crate) fn from_variable(variable: &str) -> Result<Option<(PathBuf, Vec<String>)>, Error> {
    let Some(command) = std::env::var_os(variable).filter(|command| !command.is_empty()) else { return Ok(None) };
    if let Ok(program) = which::which(&command) {
        return Ok(Some((program, Vec::new())));
    }
    let command = command.to_string_lossy();
    let mut words = command.split_whitespace().map(String::from);
    match which::which(words.next().unwrap_or_default()) {
        Ok(program) => Ok(Some((program, words.collect()))),
        Err(_) => fail!("{variable} names the C++ compiler `{command}`, but there is no such program"),
    }
}
