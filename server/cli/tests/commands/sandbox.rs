//! A folder to run `sdfg` in, with a cache of its own.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use sdfg_tests::{Graph, State};
use tempfile::TempDir;

pub struct Sandbox(TempDir);

pub struct Finished {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// `B = factor * A`, with `A` and `B` of `N` elements.
pub fn scale() -> Graph {
    let state = State::of_map("i = 0:N", &["a: A[i]", "f: factor"], "b = f * a", &["b: B[i]"]);
    Graph::new("scale").symbols("N").data("A: float64[N], B: float64[N], factor: float64").then(state)
}

/// Sets `B[0]` by C++ code.
pub fn native(code: &str) -> Graph {
    let mut state = State::new();
    let tasklet = state.tasklet_in("CPP", code);
    state.connect(&[], &[], tasklet, &["b: B[0]"]);
    Graph::new("native").data("B: float64[1]").then(state)
}

impl Sandbox {
    pub fn new() -> Sandbox {
        Sandbox(tempfile::Builder::new().prefix("sdfg test ").tempdir().unwrap())
    }

    /// Holds the graph as `g.sdfg`.
    pub fn with(graph: &Graph) -> Sandbox {
        let sandbox = Sandbox::new();
        sandbox.write("g.sdfg", graph.text());
        sandbox
    }

    /// Holds the text as `g.sdfgt`.
    pub fn with_text(text: &str) -> Sandbox {
        let sandbox = Sandbox::new();
        sandbox.write("g.sdfgt", text);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Every file below a folder, by its relative path.
    pub fn files(&self, folder: &str) -> Vec<(PathBuf, Vec<u8>)> {
        let folder = self.path(folder);
        let paths =
            walkdir::WalkDir::new(&folder).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
        let entry = |path: PathBuf| (path.strip_prefix(&folder).unwrap().to_owned(), fs::read(path).unwrap());
        paths.filter(|path| path.is_file()).map(entry).collect()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sdfg"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command.env("SDFG_CACHE_DIR", self.path("cache")).env_remove("CLICOLOR_FORCE");
        command
    }

    /// Runs a line of shell, in which `$SDFG` is the binary.
    pub fn shell(&self, line: &str) -> Finished {
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(self.0.path()).env("SDFG", env!("CARGO_BIN_EXE_sdfg"));
        finish(shell.env("SDFG_CACHE_DIR", self.path("cache")).env_remove("CLICOLOR_FORCE"))
    }

    pub fn sdfg(&self, line: &str) -> Finished {
        finish(&mut self.command(line))
    }
}

pub fn finish(command: &mut Command) -> Finished {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Finished { status: output.status.code(), stdout, stderr }
}

impl Finished {
    /// Asserts the exit status, and that each phrase was printed.
    #[track_caller]
    pub fn expect(self, status: i32, phrases: &[&str]) -> Finished {
        let printed = format!("{}{}", self.stdout, self.stderr);
        assert_eq!(self.status, Some(status), "{printed}");
        for phrase in phrases {
            assert!(printed.contains(phrase), "`{phrase}` is missing from:\n{printed}");
        }
        self
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
