//! What differs between the targets for GPUs.

use sdfg_ir::{Diagnostic, UNSUPPORTED};
use sdfg_kernel::{Kernel, Scoping, Space, StatementKind};
use sdfg_passes::{GpuSettings, Settings};

use crate::runtime::Header;
use crate::{Gpu, Options, Target};

pub fn prepare(kernel: &mut Kernel, target: Target, common: Settings, offloads: bool) -> Result<(), Vec<Diagnostic>> {
    if let Some(by) = kernel.hooks.calls_cublas.clone().filter(|_| target == Target::Hip) {
        let error =
            Diagnostic::new(&UNSUPPORTED, by, "this code calls cuBLAS or cuSOLVER, which the `hip` target lacks");
        return Err(vec![error.help("save the graph before its library nodes are expanded")]);
    }
    let mut circuit = None;
    kernel.body.walk(&mut |statement| match &statement.kind {
        StatementKind::Scoped(Scoping::Element(it), _) if it.circuit.is_some() => circuit = Some(statement.origin),
        _ => {}
    });
    if let Some(origin) = circuit {
        let error = Diagnostic::new(&UNSUPPORTED, origin, "a target for a GPU cannot run a SystemVerilog tasklet");
        return Err(vec![error.help("generate for the `xilinx` or the `cpu` target")]);
    }
    sdfg_passes::prepare_for_gpu(kernel, GpuSettings { common, offloads, has_libraries: target == Target::Cuda })
}

pub fn needs(kernel: &Kernel, target: Target, headers: &[&Header], options: &Options) -> Gpu {
    let has = |name: &str| headers.iter().any(|header| header.name == name);
    let libraries = [("host_cusolver.h", "cusolver"), ("host_cublas.h", "cublas")];
    let libraries = libraries.into_iter().filter(|(stand_in, _)| has(stand_in)).map(|(_, name)| name).collect();
    let mut flags = vec!["-O3"];
    if target == Target::Cuda {
        flags.push("--expt-relaxed-constexpr");
        flags.extend(["--fmad=false", "-Xcompiler=-ffp-contract=off"].into_iter().filter(|_| options.strict_fp));
        flags.extend(kernel.hooks.reinterprets.then_some("-Xcompiler=-fno-strict-aliasing"));
    } else {
        flags.extend(options.strict_fp.then_some("-ffp-contract=off"));
        flags.extend(kernel.hooks.reinterprets.then_some("-fno-strict-aliasing"));
    }
    let spaces = kernel.arguments.iter().map(|argument| kernel.variables[*argument].space).enumerate();
    let arguments =
        spaces.filter(|(_, space)| *space != Space::Own).map(|(at, it)| (at, it == Space::Pinned)).collect();
    Gpu { target, libraries, flags, arguments }
}
