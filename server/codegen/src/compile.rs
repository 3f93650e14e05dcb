//! From one graph, or one instance of it, to the sources of its kernel.

use rustc_hash::FxHashSet;
use sdfg_analysis::{Facts, Signature};
use sdfg_ir::{Device, Diagnostic, Instance, NodeKind, Origin, Part, Program, UNSUPPORTED};
use sdfg_kernel::{Goal, Kernel};
use sdfg_passes::{FpgaSettings, Settings};

use crate::fpga::circuit::Module;
use crate::launch::Description;
use crate::notice::Notice;
use crate::runtime::Header;
use crate::{BlasUse, CircuitUse, Generated, Options, Target, cpp, fpga, gpu, header, namer, targets, types};

/// A kernel, which [`package`](crate::package) puts into a library.
pub struct Compiled {
    /// With only the kernel's own sources.
    pub(crate) generated: Generated,
    pub(crate) origin: Origin,
    pub(crate) header: String,
    pub(crate) runtime: Vec<&'static Header>,
    pub(crate) description: Description,
    /// CMake's rules for an FPGA.
    pub(crate) hardware: Option<String>,
}

/// For a program that has no errors. The types of `instance` become part of the kernel's name.
pub fn compile(
    program: &Program,
    facts: &Facts,
    instance: &Instance,
    options: &Options,
) -> Result<Compiled, Vec<Diagnostic>> {
    let graph = &program[program.root];
    let target = targets::resolve(program, facts, options.target);
    if !namer::is_identifier(&graph.name) {
        let message = format!("`{}` cannot name a library: use only ASCII letters, digits and `_`", graph.name);
        return Err(vec![Diagnostic::new(&UNSUPPORTED, graph.origin.part(Part::Property("name".into())), message)]);
    }
    let signature = Signature::of(program, facts);
    let goal =
        Goal { device: target.device(), splits_kernels: options.split_kernels && target.device() == Device::Fpga };
    let mut kernel = sdfg_kernel::lower(program, facts, &signature, goal)?;
    let name = format!("{}{}", graph.name, instance.suffix());
    kernel.name = name.as_str().into();
    let ranks = options.remarks.then(|| sdfg_passes::Ranks::of(&kernel.body));
    prepare(&mut kernel, target, !targets::is_for(program, facts, goal.device), options)?;
    let remarks = ranks.map(|before| {
        sdfg_passes::remark(&mut kernel, &before);
        std::mem::take(&mut kernel.remarks).finish()
    });
    let mut profiled = Vec::new();
    if options.profile {
        let dataflow = bulk_dataflow(program);
        profiled = sdfg_passes::time_loops(&mut kernel, &|origin| dataflow.contains(&origin));
    }

    let types = types::TypeNames::new(&kernel.variables.types, &name);
    let interface = header::Interface::new(&kernel, &types, &signature, &graph.argument_names);
    let description = Description::new(graph, &signature, &kernel, &interface, instance);
    let design = (goal.device == Device::Fpga).then(|| cpp::design(&kernel, &types, options, target)).transpose()?;
    let source = cpp::print(&kernel, &types, (&interface, &description), options, target, design.as_ref())?;
    let includes = |name: &str| source.headers.iter().any(|header| header.name == name);
    let blas = match kernel.hooks.calls_cblas.clone() {
        Some(by) => BlasUse::Required { by, lapacke: kernel.hooks.calls_lapacke },
        None if includes("blas.h") => BlasUse::Optional,
        None => BlasUse::None,
    };
    let (mut compiler_flags, gcc_flags) = cpp::flags(&kernel, options);
    compiler_flags.extend(design.as_ref().map(|_| "-Wno-unknown-pragmas"));
    compiler_flags.extend(includes("tasks.h").then_some("-pthread"));
    let (mpi, has_timers) = (kernel.hooks.calls_mpi.clone(), includes("trace.h"));

    let modules = || source.circuits.iter().chain(design.iter().flat_map(|design| &design.circuits));
    let circuit = |it: &Module| CircuitUse {
        module: it.name.clone(),
        origin: it.origin,
        has_ip_cores: !it.circuit.cores.is_empty(),
    };
    let mut generated = Generated {
        name: graph.name.to_string(),
        files: Vec::new(),
        blas,
        compiler_flags,
        gcc_flags,
        gpu: (goal.device == Device::Gpu).then(|| gpu::needs(&kernel, target, &source.headers, options)),
        circuits: modules().map(circuit).collect(),
        mpi,
        has_timers,
        profiled,
        remarks: remarks.unwrap_or_default(),
    };
    let hardware =
        design.as_ref().map(|design| fpga::hardware_build(design, &graph.name, instance, target, options.strict_fp));
    let mut companions = design.as_ref().map(|design| design.companions(&name, target)).unwrap_or_default();
    companions.extend(modules().map(|module| (format!("{}.sv", module.name), module.source())));
    let of_device = design.map(|design| (fpga::source_path(&name, target), design.source));
    let sources = of_device.into_iter().chain([(format!("{name}.{}", target.extension()), source.out)]);
    let notice = Notice::new(options);
    generated.files.extend(sources.chain(companions).map(|(path, text)| notice.traced(path, text)));
    let (header, runtime) = (interface.header(), source.headers);
    Ok(Compiled { generated, origin: graph.origin, header, runtime, description, hardware })
}

/// Runs the target's passes. With `offloads`, the graph was written for another device.
fn prepare(kernel: &mut Kernel, target: Target, offloads: bool, options: &Options) -> Result<(), Vec<Diagnostic>> {
    let common = Settings { optimize: options.optimize, strict_fp: options.strict_fp };
    match target.device() {
        Device::Host => sdfg_passes::prepare_for_cpu(kernel, common),
        Device::Gpu => gpu::prepare(kernel, target, common, offloads)?,
        Device::Fpga => {
            let (splits_interfaces, is_opencl) = (options.split_interfaces, target == Target::Intel);
            sdfg_passes::prepare_for_fpga(kernel, FpgaSettings { common, offloads, splits_interfaces, is_opencl })?;
        }
    }
    Ok(())
}

/// The maps, library nodes and copies.
fn bulk_dataflow(program: &Program) -> FxHashSet<Origin> {
    let mut origins = FxHashSet::default();
    for state in program.blocks.values().filter_map(|block| block.state()) {
        let is_bulk = |kind: &NodeKind| matches!(kind, NodeKind::Entry(_) | NodeKind::Library(_));
        origins.extend(state.flow.node_weights().filter(|node| is_bulk(&node.kind)).map(|node| node.origin));
        let is_copy = |edge: &_| {
            [state.source(*edge), state.destination(*edge)].iter().all(|it| state.flow[*it].access().is_some())
        };
        origins.extend(state.flow.edge_indices().filter(is_copy).map(|edge| state.flow[edge].origin));
    }
    origins
}
