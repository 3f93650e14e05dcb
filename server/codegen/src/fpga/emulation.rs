//! The source that compiles the device's own file for the host, and puts its kernels on an emulated board.

use sdfg_ir::listed;

use super::{Design, Link, loader, source_path};
use crate::Target;
use crate::writer::Writer;

pub fn source(design: &Design, name: &str, target: Target) -> Writer {
    let mut out = Writer::default();
    design.circuits.iter().for_each(|module| out.verbatim(&format!("#include \"V{}.h\"", module.name)));
    if !design.circuits.is_empty() {
        out.verbatim("#include \"sdfg/circuit.h\"");
    }
    let is_intel = target == Target::Intel;
    out.verbatim(&format!("#include \"sdfg/{}\"", if is_intel { "host_channels.h" } else { "host_hls.h" }));
    out.verbatim("\n// What the kernels include, which must not end up in their namespace.");
    design.includes.iter().for_each(|line| out.verbatim(line));
    out.verbatim(&format!("\nnamespace {{\nnamespace device {{\n#include \"{}\"", source_path(name, target)));
    out.verbatim("}  // namespace device\n}  // namespace\n");
    out.open(&format!("void {}([[maybe_unused]] sdfg::emulation::Board& board)", loader(name)));
    for (at, Link { name, label, ty, depth, .. }) in design.links.iter().enumerate() {
        out.line(&match is_intel {
            true => format!("board.add_channel(device::{name}, {depth}, {label});"),
            false => format!("auto& stream_{at} = board.add_stream<{ty}>({depth}, {label});"),
        });
    }
    for kernel in design.kernels() {
        let streams = kernel.streams.iter().map(|at| format!("stream_{at}"));
        let arguments = [format!("\"{}\"", kernel.name), format!("device::{}", kernel.name)].into_iter().chain(streams);
        out.line(&format!("board.add_kernel({});", listed(arguments)));
    }
    design.autoruns.iter().for_each(|name| out.line(&format!("board.add_autorun(\"{name}\", device::{name});")));
    for module in &design.circuits {
        let start = out.position();
        out.open(&format!("board.add_autorun(\"{}\", [&]", module.name));
        module.simulate(&mut out, module.links.iter().map(|at| format!("stream_{at}")));
        out.close(");");
        out.trace(start, [module.origin]);
    }
    out.close("");
    out
}
