//! Compiles generated code for this machine.

use std::env::consts::DLL_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};

use sdfg_codegen::{File, Generated, Gpu};

use crate::blas::{self, Blas};
use crate::compiler::Compiler;
use crate::error::{Error, fail};
use crate::folder::write_folder;
use crate::job::Job;
use crate::mpi::Mpi;
use crate::staged::Staged;
use crate::vendor::Vendor;
use crate::verilator::Models;

const OPENMP_PROBE: &str = "#include <omp.h>\nint main() { return omp_get_max_threads() < 1; }\n";
const SANITIZER_PROBE: &str =
    "extern \"C\" const char* __asan_default_options() { return \"detect_leaks=0\"; }\nint main() {}\n";
const SANITIZERS: &str = "-fsanitize=address,integer-divide-by-zero";
/// Less optimization keeps the lines of a report exact, and builds faster.
const SANITIZER_FLAGS: [&str; 5] = [SANITIZERS, "-fno-sanitize-recover=all", "-DSDFG_SANITIZE", "-g1", "-O1"];

/// Generated code, with the compiler and the libraries that this machine has for it.
pub struct Builder<'a> {
    generated: &'a Generated,
    compiler: Compiler,
    openmp: bool,
    blas: Option<&'static [&'static str]>,
    mpi: Option<Mpi>,
    /// Without one, a GPU's code is emulated.
    vendor: Option<Vendor>,
    models: Option<Models>,
    sanitizes: bool,
}

impl<'a> Builder<'a> {
    pub fn new(generated: &'a Generated, blas: Blas, emulates: bool) -> Result<Self, Error> {
        let models = Models::of(generated)?;
        let compiler = Compiler::find()?;
        let openmp = compiler.accepts(OPENMP_PROBE, &["-fopenmp"], &[])?;
        let blas = blas::libraries(&compiler, &generated.blas, blas)?;
        let mpi = generated.mpi.as_ref().map(Mpi::find).transpose()?;
        let vendor = generated.gpu.as_ref().filter(|_| !emulates).map(|gpu| Vendor::find(gpu, openmp)).transpose()?;
        Ok(Builder { generated, compiler, openmp, blas, mpi, vendor, models, sanitizes: false })
    }

    /// Builds with the address sanitizer.
    pub fn sanitizing(self) -> Result<Self, Error> {
        // On a device, the indices are checked all the same.
        if self.vendor.is_some() {
            return Ok(self);
        }
        if !self.compiler.accepts(SANITIZER_PROBE, &[SANITIZERS], &[])? {
            fail!("the C++ compiler has no working address sanitizer (for Clang on Debian: libclang-rt-dev)");
        }
        Ok(Self { sanitizes: true, ..self })
    }

    /// Without OpenMP, the kernel runs on one thread.
    pub fn has_openmp(&self) -> bool {
        self.openmp
    }

    /// Without BLAS, products run on the runtime's own kernels.
    pub fn has_blas(&self) -> bool {
        self.blas.is_some()
    }

    /// Writes the sources and a shared library into `folder`, and returns the library's path. It compiles first, so that
    /// a failure leaves the earlier sources with the library that was made of them.
    pub fn build_into(&self, folder: &Path) -> Result<PathBuf, Error> {
        let movable = format!("{}-fPIC", self.vendor.as_ref().map_or("", |vendor| vendor.host_prefix));
        let mut job = self.job();
        job.flags.extend(["-shared", &movable]);
        let cached = self.compile(&job)?;
        let path = folder.join(format!("lib{}{DLL_SUFFIX}", self.generated.name));
        let library = Staged::new(&path, &fs::read(&cached).map_err(Error::cannot("read", &cached))?)?;
        write_folder(self.generated, folder)?;
        library.commit()?;
        Ok(path)
    }

    pub(crate) fn generated(&self) -> &Generated {
        self.generated
    }

    /// A private folder that all ranks see, as they do the program.
    pub fn scratch(&self) -> Result<tempfile::TempDir, Error> {
        self.compiler.scratch()
    }

    /// Links the kernel with `driver`, which has a `main`.
    pub(crate) fn executable(&self, driver: &[File]) -> Result<PathBuf, Error> {
        let mut job = self.job();
        job.sources.retain(|source| self.generated.files.iter().all(|it| !it.is_launcher() || it.path != *source));
        job.add(driver);
        self.compile(&job)
    }

    fn compile(&self, job: &Job) -> Result<PathBuf, Error> {
        self.vendor.as_ref().map_or(&self.compiler, |vendor| &vendor.compiler).build(job, self.generated)
    }

    fn job(&self) -> Job<'_> {
        let mut flags = self.generated.compiler_flags.clone();
        // Only a failure shows the compiler's first lines, where warnings would crowd out the error.
        flags.push("-w");
        if self.compiler.is_gcc() {
            flags.extend(&self.generated.gcc_flags);
        }
        flags.extend(self.openmp.then_some("-fopenmp"));
        flags.extend(self.generated.gpu.iter().flat_map(|_| Gpu::EMULATION_FLAGS));
        let mut libraries = self.blas.unwrap_or_default().to_vec();
        if let Some(vendor) = &self.vendor {
            flags = vendor.flags.iter().map(String::as_str).collect();
            libraries.extend(vendor.libraries.iter().map(String::as_str));
        }
        flags.extend(self.blas.map(|_| "-DSDFG_USE_BLAS"));
        flags.extend(SANITIZER_FLAGS.into_iter().filter(|_| self.sanitizes));
        let mut job = Job { files: Vec::new(), sources: Vec::new(), flags, libraries };
        if let Some(Mpi { flags, libraries }) = &self.mpi {
            job.flags.extend(flags.iter().map(String::as_str));
            job.libraries.extend(libraries.iter().map(String::as_str));
        }
        if let Some(Models { files, flags }) = &self.models {
            job.flags.extend(flags.iter().map(String::as_str));
            job.add(files);
        }
        job.add(&self.generated.files);
        job
    }
}
