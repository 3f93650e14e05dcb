//! Prints kernels as source files, with their runtime headers.

mod cmake;
mod cpu;
mod header;
mod namer;
mod output;
mod runtime;
mod targets;
mod writer;

use sdfg_analysis::{Facts, Signature};
use sdfg_ir::{Diagnostic, Part, Program, UNSUPPORTED};
use sdfg_passes::Settings;

pub use output::*;

/// The files for a program that has no errors. The same program and options always give the same bytes.
pub fn generate(program: &Program, facts: &Facts, options: &Options) -> Result<Generated, Vec<Diagnostic>> {
    Ok(generate_traced(program, facts, options)?.0)
}

/// Also says where the lines of the first file come from. Of traces with the same bytes, the first made the most of them.
pub fn generate_traced(
    program: &Program,
    facts: &Facts,
    options: &Options,
) -> Result<(Generated, Vec<Trace>), Vec<Diagnostic>> {
    let graph = &program[program.root];
    targets::check_available(program, facts, options.target).map_err(|error| vec![*error])?;
    if !namer::is_identifier(&graph.name) {
        let message = format!("`{}` cannot name a library: use only ASCII letters, digits and `_`", graph.name);
        return Err(vec![Diagnostic::new(&UNSUPPORTED, graph.origin.part(Part::Property("name".into())), message)]);
    }
    let signature = Signature::of(program, facts);
    let mut kernel = sdfg_kernel::lower(program, facts, &signature)?;
    sdfg_passes::prepare_for_cpu(&mut kernel, Settings { optimize: options.optimize, strict_fp: options.strict_fp });

    let name = graph.name.to_string();
    let interface = header::Interface::new(&name, &signature, &graph.argument_names);
    let source = cpu::print(&kernel, &interface, options)?;
    let blas = match kernel.hooks.calls_cblas {
        Some(by) => BlasUse::Required { by, lapacke: kernel.hooks.calls_lapacke },
        None if source.headers.iter().any(|header| header.name == "blas.h") => BlasUse::Optional,
        None => BlasUse::None,
    };
    let (compiler_flags, gcc_flags) = cpu::flags(options);
    let mut generated = Generated { name: name.clone(), files: Vec::new(), blas, compiler_flags, gcc_flags };

    let source_name = writer::harmless(&options.source_name);
    let from = if source_name.is_empty() { "its graph" } else { &source_name };
    let notice = format!("{GENERATED_MARK}. Do not edit: change {from} and generate again.");
    let file = |path: String, comment: &str, text: &str| File { path, text: format!("{comment} {notice}\n{text}") };
    let mut out = writer::Writer::default();
    out.verbatim(&format!("// {notice}"));
    out.append(source.out);
    let (text, traces) = out.finish_traced();
    generated.files = vec![
        File { path: format!("{name}.cpp"), text },
        file(format!("{name}.h"), "//", &interface.header()),
        file("CMakeLists.txt".into(), "#", &cmake::lists(&generated)),
    ];
    generated.files.extend(source.headers.iter().map(|it| file(format!("sdfg/{}", it.name), "//", it.text)));
    Ok((generated, traces))
}
