//! Prints kernels as source files, with their runtime headers.

mod cmake;
mod cpp;
mod gpu;
mod header;
mod namer;
mod output;
mod runtime;
mod targets;
mod types;
mod writer;

use rustc_hash::FxHashSet;
use sdfg_analysis::{Facts, Signature};
use sdfg_ir::{Diagnostic, NodeKind, Origin, Part, Program, UNSUPPORTED};
use sdfg_passes::Settings;

pub use output::*;

/// The files for a program that has no errors. The same program and options always give the same bytes.
pub fn generate(program: &Program, facts: &Facts, options: &Options) -> Result<Generated, Vec<Diagnostic>> {
    let graph = &program[program.root];
    let target = targets::resolve(program, facts, options.target).map_err(|error| vec![*error])?;
    let has_gpu = target != Target::Cpu;
    if !namer::is_identifier(&graph.name) {
        let message = format!("`{}` cannot name a library: use only ASCII letters, digits and `_`", graph.name);
        return Err(vec![Diagnostic::new(&UNSUPPORTED, graph.origin.part(Part::Property("name".into())), message)]);
    }
    let signature = Signature::of(program, facts);
    let mut kernel = sdfg_kernel::lower(program, facts, &signature, has_gpu)?;
    let settings = Settings { optimize: options.optimize, strict_fp: options.strict_fp };
    if has_gpu {
        gpu::prepare(&mut kernel, target, settings, !targets::is_for_gpu(program, facts))?;
    } else {
        sdfg_passes::prepare_for_cpu(&mut kernel, settings);
    }
    let mut profiled = Vec::new();
    if options.profile {
        let dataflow = bulk_dataflow(program);
        profiled = sdfg_passes::time_loops(&mut kernel, &|origin| dataflow.contains(&origin));
    }

    let name = graph.name.to_string();
    let types = types::TypeNames::new(&kernel.variables.types, &name);
    let interface = header::Interface::new(&kernel, &types, &signature, &graph.argument_names);
    let source = cpp::print(&kernel, &types, &interface, options, target)?;
    let blas = match kernel.hooks.calls_cblas.clone() {
        Some(by) => BlasUse::Required { by, lapacke: kernel.hooks.calls_lapacke },
        None if source.headers.iter().any(|header| header.name == "blas.h") => BlasUse::Optional,
        None => BlasUse::None,
    };
    let (compiler_flags, gcc_flags) = cpp::flags(&kernel, options);
    let (mpi, has_timers) = (kernel.hooks.calls_mpi.clone(), source.headers.iter().any(|it| it.name == "trace.h"));

    let source_name = writer::harmless(&options.source_name);
    let from = if source_name.is_empty() { "its graph" } else { &source_name };
    let notice = format!("{GENERATED_MARK}. Do not edit: change {from} and generate again.");
    let file = |path: String, comment: &str, text: &str| File { path, text: format!("{comment} {notice}\n{text}") };
    let mut out = writer::Writer::default();
    out.verbatim(&format!("// {notice}"));
    out.append(source.out);
    let (text, traces, quotations) = out.finish_traced();
    let (name_of_library, files) = (name.clone(), Vec::new());
    let mut generated = Generated {
        name: name_of_library,
        files,
        blas,
        compiler_flags,
        gcc_flags,
        gpu: has_gpu.then(|| gpu::needs(&kernel, target, &source.headers, options)),
        mpi,
        has_timers,
        profiled,
        traces,
        quotations,
    };
    generated.files = vec![
        File { path: format!("{name}.{}", target.extension()), text },
        file(format!("{name}.h"), "//", &interface.header()),
        file("CMakeLists.txt".into(), "#", &cmake::lists(&generated)),
    ];
    generated.files.extend(source.headers.iter().map(|it| file(format!("sdfg/{}", it.name), "//", it.text)));
    Ok(generated)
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
