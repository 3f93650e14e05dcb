//! Finds the system's BLAS and LAPACK.

use sdfg_codegen::BlasUse;
use sdfg_ir::{Diagnostic, UNSUPPORTED};

use crate::compiler::Compiler;
use crate::error::Error;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Blas {
    /// The system's, if there is one.
    #[default]
    Auto,
    None,
}

/// The ways that systems package the libraries, best first.
const PACKAGINGS: [&[&str]; 6] = [
    &["-lopenblas"],
    &["-llapacke", "-lopenblas"],
    &["-llapacke", "-llapack", "-lopenblas"],
    &["-llapack", "-lblas"],
    &["-llapacke", "-llapack", "-lblas"],
    &["-llapacke", "-llapack", "-lcblas", "-lblas"],
];

/// The libraries to link, or `None` to build with the runtime's own kernels.
pub(crate) fn libraries(
    compiler: &Compiler,
    need: &BlasUse,
    choice: Blas,
) -> Result<Option<&'static [&'static str]>, Error> {
    let (by, lapacke) = match (need, choice) {
        (BlasUse::None, _) | (BlasUse::Optional, Blas::None) => return Ok(None),
        (BlasUse::Optional, Blas::Auto) => return find(compiler, &[]),
        (BlasUse::Required { by, lapacke }, _) => (by, *lapacke),
    };
    let refusal = |why: &str, help: &str| {
        let message = format!("this code calls {} itself, but {why}", if lapacke { "LAPACKE" } else { "CBLAS" });
        Error::Located(Box::new(Diagnostic::new(&UNSUPPORTED, by.clone(), message).help(help)))
    };
    if choice == Blas::None {
        return Err(refusal("`--blas none` rules that out", "build with `--blas auto`"));
    }
    let interfaces = [("cblas.h", "cblas_dgemm"), ("lapacke.h", "LAPACKE_dpotrf")];
    find(compiler, &interfaces[..if lapacke { 2 } else { 1 }])?.map(Some).ok_or_else(|| {
        let help = "install OpenBLAS and LAPACKE (on Debian: libopenblas-dev liblapacke-dev)";
        refusal("the compiler does not find its header and library", help)
    })
}

/// The first packaging that has Fortran's interface, and each header with a function that it declares.
fn find(compiler: &Compiler, interfaces: &[(&str, &str)]) -> Result<Option<&'static [&'static str]>, Error> {
    // These declarations would clash with those of a header, so each probe is a program of its own.
    let fortran = "extern \"C\" void dgemm_();\nextern \"C\" void dpotrf_();\n\
                   int main() { auto volatile a = &dgemm_; auto volatile b = &dpotrf_; return !a || !b; }\n";
    let uses = |(header, function): &(&str, &str)| {
        format!("#include <{header}>\nint main() {{ auto volatile used = &{function}; return !used; }}\n")
    };
    let probes: Vec<_> = [fortran.to_owned()].into_iter().chain(interfaces.iter().map(uses)).collect();
    'packagings: for libraries in PACKAGINGS {
        for probe in &probes {
            if !compiler.accepts(probe, &["-std=c++17"], libraries)? {
                continue 'packagings;
            }
        }
        return Ok(Some(libraries));
    }
    Ok(None)
}
