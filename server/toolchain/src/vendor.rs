//! Finds a GPU's compiler, and says what it needs.

use std::path::{Path, PathBuf};

use sdfg_codegen::{Gpu, Target};

use crate::compiler::{Compiler, from_variable};
use crate::error::{Error, fail};

pub(crate) struct Vendor {
    pub compiler: Compiler,
    pub flags: Vec<String>,
    pub libraries: Vec<String>,
    /// Goes before a flag that is meant for the host's compiler.
    pub host_prefix: &'static str,
}

impl Vendor {
    pub fn find(gpu: &Gpu, has_openmp: bool) -> Result<Vendor, Error> {
        let is_cuda = gpu.target == Target::Cuda;
        let (variable, name, usual) = if is_cuda {
            ("NVCC", "nvcc", "/usr/local/cuda/bin/nvcc")
        } else {
            ("HIPCC", "hipcc", "/opt/rocm/bin/hipcc")
        };
        let (program, arguments) = match from_variable(variable)? {
            Some(named) => named,
            None => match which::which(name).or_else(|_| which::which(usual)) {
                Ok(program) => (program, Vec::new()),
                Err(_) => fail!("found no `{name}` on the PATH; install it, name it in {variable}, or use `--emulate`"),
            },
        };
        let mut flags: Vec<String> = ["-std=c++17", "-w"].iter().chain(&gpu.flags).map(|it| it.to_string()).collect();
        let mut libraries: Vec<_> = gpu.libraries.iter().map(|library| format!("-l{library}")).collect();
        if is_cuda {
            let names_device =
                arguments.iter().any(|it| ["-arch", "-gencode", "--g"].iter().any(|flag| it.starts_with(flag)));
            flags.extend((!names_device).then(|| "-arch=native".into()));
            flags.extend(has_openmp.then(|| "-Xcompiler=-fopenmp".into()));
            libraries.extend(library_folders(&program).map(|folder| format!("-Xlinker=-rpath={}", folder.display())));
        }
        let host_prefix = if is_cuda { "-Xcompiler=" } else { "" };
        Ok(Vendor { compiler: Compiler::for_device(program, arguments)?, flags, libraries, host_prefix })
    }
}

/// A toolkit's libraries are seldom where the system looks.
fn library_folders(nvcc: &Path) -> impl Iterator<Item = PathBuf> {
    let root = nvcc.parent().and_then(Path::parent).unwrap_or(nvcc);
    ["lib64", "lib"].map(|name| root.join(name)).into_iter().filter(|folder| folder.join("libcublas.so").exists())
}
