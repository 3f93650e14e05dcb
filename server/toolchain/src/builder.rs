//! Compiles generated code for this machine.

use std::fs;
use std::path::{Path, PathBuf};

use sdfg_codegen::{File, Generated};

use crate::blas::{self, Blas};
use crate::compiler::{Compiler, Job};
use crate::error::Error;
use crate::folder::{Staged, write_folder};

const OPENMP_PROBE: &str = "#include <omp.h>\nint main() { return omp_get_max_threads() < 1; }\n";

/// Generated code, with the compiler and the libraries that this machine has for it.
pub struct Builder<'a> {
    generated: &'a Generated,
    compiler: Compiler,
    openmp: bool,
    blas: Option<&'static [&'static str]>,
}

impl<'a> Builder<'a> {
    pub fn new(generated: &'a Generated, blas: Blas) -> Result<Self, Error> {
        let compiler = Compiler::find()?;
        let openmp = compiler.accepts(OPENMP_PROBE, &["-fopenmp"], &[])?;
        let blas = blas::libraries(&compiler, &generated.blas, blas)?;
        Ok(Builder { generated, compiler, openmp, blas })
    }

    /// Without OpenMP, the kernel runs on one thread.
    pub fn has_openmp(&self) -> bool {
        self.openmp
    }

    /// Writes the sources and `libNAME.so` into `folder`, and returns the library's path. It compiles first, so that
    /// a failure leaves the earlier sources with the library that was made of them.
    pub fn build_into(&self, folder: &Path) -> Result<PathBuf, Error> {
        let mut job = self.job();
        job.flags.extend(["-shared", "-fPIC"]);
        let cached = self.compiler.build(&job)?;
        let path = folder.join(format!("lib{}.so", self.generated.name));
        let library = Staged::new(&path, &fs::read(&cached).map_err(Error::cannot("read", &cached))?)?;
        write_folder(self.generated, folder)?;
        library.commit()?;
        Ok(path)
    }

    pub(crate) fn name(&self) -> &str {
        &self.generated.name
    }

    /// Links the kernel with `driver`, which has a `main`.
    pub(crate) fn executable(&self, driver: &[File]) -> Result<PathBuf, Error> {
        let mut job = self.job();
        job.add(driver);
        self.compiler.build(&job)
    }

    fn job(&self) -> Job<'_> {
        let mut flags = self.generated.compiler_flags.clone();
        // Only a failure shows the compiler's first lines, where warnings would crowd out the error.
        flags.push("-w");
        if self.compiler.is_gcc() {
            flags.extend(&self.generated.gcc_flags);
        }
        flags.extend(self.openmp.then_some("-fopenmp"));
        flags.extend(self.blas.map(|_| "-DSDFG_USE_BLAS"));
        let mut job = Job { files: Vec::new(), flags, libraries: self.blas.unwrap_or_default() };
        job.add(&self.generated.files);
        job
    }
}
