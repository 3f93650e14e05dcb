//! What the user's C++ needs outside the kernel's body: libraries, fields of the handle, and global, init and exit code.

use sdfg_ir::{Code, Language, Name, Part, Tasklet};

use super::{Lowerer, Result};
use crate::UserCode;

/// DaCe's classes for headers and libraries, by their last names. The headers come with the calls that need them.
const ENVIRONMENTS: &[&str] = &["OpenBLAS", "BLAS", "CPU", "MPI", "CUDA", "cuBLAS", "cuSolverDn"];

const CUDA_WORDS: [&str; 4] = ["__dace_current_stream", "DACE_GPU_CHECK", "DACE_DFI", "warpReduce"];
const CUDA_HEADERS: [&str; 3] = ["cuda_runtime.h", "cublas_v2.h", "cusolverDn.h"];

const HOOKS: [&str; 3] = ["global", "init", "exit"];

impl Lowerer<'_> {
    /// Notes the libraries that the code calls.
    pub(super) fn user_code(&mut self, code: &Code, part: Part) -> UserCode {
        let (hooks, location) = (&mut self.hooks, self.origin.part(part));
        let calls = |prefix: &str| code.words().any(|word| word.starts_with(prefix));
        hooks.has_user_code = true;
        hooks.calls_lapacke |= calls("LAPACKE_");
        if calls("cblas_") || calls("LAPACKE_") {
            hooks.calls_cblas.get_or_insert(self.origin.into());
        }
        if calls("MPI_") && code.words().any(|word| word.starts_with("MPI_Comm") || word.starts_with("MPI_COMM")) {
            hooks.calls_mpi.get_or_insert(self.origin.into());
        }
        let is_of_cuda = |word: &str| word.strip_prefix("cuda").is_some_and(|it| it.starts_with(char::is_uppercase));
        hooks.calls_cuda |= code.words().any(is_of_cuda) || CUDA_WORDS.iter().any(|word| calls(word));
        hooks.calls_cusolver |= calls("cusolver");
        if calls("cublas") || calls("cusolver") {
            hooks.calls_cublas.get_or_insert(self.origin.into());
        }
        // The runtime includes these, or what stands in for them.
        let text = CUDA_HEADERS.iter().fold(code.text.to_string(), |text, header| {
            text.replace(&format!("#include <{header}>"), &format!("// <{header}> comes with the runtime."))
        });
        UserCode { text, location }
    }

    pub(super) fn tasklet_hooks(&mut self, tasklet: &Tasklet) -> Result<()> {
        self.environments(&tasklet.environments)?;
        self.has_environment = !tasklet.environments.is_empty();
        self.add_state_fields(&tasklet.state_fields, "state_fields");
        let codes = [&tasklet.global_code, &tasklet.init_code, &tasklet.exit_code];
        self.add_hooks(codes.map(Some), HOOKS.map(|hook| format!("code_{hook}")))
    }

    pub(super) fn add_state_fields(&mut self, fields: &[Name], property: &str) {
        for field in fields {
            if self.hooks.state_fields.iter().all(|known| known.text != field.as_str()) {
                let location = self.origin.part(Part::Property(property.into()));
                self.hooks.state_fields.push(UserCode { text: field.to_string(), location });
            }
        }
    }

    pub(super) fn graph_hooks(&mut self) -> Result<()> {
        let graph = self.frame.graph;
        let outer = std::mem::replace(&mut self.origin, graph.origin);
        // Code for no file in particular goes into every one.
        let mut files = ["null", "None", "frame"].into_iter().chain(self.is_for_gpu().then_some("cuda"));
        let added = files.try_for_each(|file| {
            let codes = [&graph.global_code, &graph.init_code, &graph.exit_code].map(|code| code.get(file));
            self.add_hooks(codes, HOOKS.map(|hook| format!("{hook}_code")))
        });
        self.origin = outer;
        added
    }

    pub(super) fn environments(&mut self, environments: &[Name]) -> Result<()> {
        for class in environments {
            if class.ends_with(".cuBLAS") || class.ends_with(".cuSolverDn") {
                self.hooks.calls_cublas.get_or_insert(self.origin.into());
            }
            match class.rsplit('.').next().filter(|name| ENVIRONMENTS.contains(name)) {
                Some("MPI") => drop(self.hooks.calls_mpi.get_or_insert(self.origin.into())),
                Some("cuBLAS") => {
                    self.add_state_fields(&["dace::blas::CublasHandle cublas_handle;".into()], "environments")
                }
                Some("cuSolverDn") => {
                    self.add_state_fields(
                        &["dace::lapack::CusolverDnHandle cusolverDn_handle;".into()],
                        "environments",
                    );
                    self.hooks.calls_cusolver = true;
                }
                Some(_) => {}
                None => {
                    return self
                        .unsupported(format!("this node needs the environment `{class}`, which the target lacks"));
                }
            }
        }
        Ok(())
    }

    fn add_hooks(&mut self, global_init_exit: [Option<&Code>; 3], properties: [String; 3]) -> Result<()> {
        for (at, (code, property)) in global_init_exit.into_iter().zip(properties).enumerate() {
            let Some(code) = code.filter(|code| !code.is_blank()) else { continue };
            if code.language != Language::Cpp {
                return self.unsupported("global, init and exit code must be C++");
            }
            let code = self.user_code(code, Part::Property(property.into()));
            let hooks = &mut self.hooks;
            // Copies of a node repeat its definitions, which C++ takes only once.
            if at > 0 || hooks.global_code.iter().all(|known| known.text != code.text) {
                [&mut hooks.global_code, &mut hooks.init_code, &mut hooks.exit_code][at].push(code);
            }
        }
        Ok(())
    }
}
