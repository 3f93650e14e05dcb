//! How the vendors' tools build an image: Xilinx's link configuration, its packaging of circuits, and CMake's rules.

use sdfg_ir::Instance;

use super::circuit::Module;
use super::{Design, Passed, image, source_path};
use crate::escape::tcl_word;
use crate::writer::Writer;
use crate::{Target, cmake};

/// That of Xilinx's data-centre cards. A multi-pumped kernel has twice that.
const CLOCK_HERTZ: u64 = 300_000_000;

pub fn link_configuration(design: &Design) -> Writer {
    let mut out = Writer::default();
    out.verbatim("[connectivity]");
    for name in design.kernels().map(|it| &it.name).chain(design.circuits.iter().map(|it| &it.name)) {
        out.verbatim(&format!("nk={name}:1:{name}_1"));
    }
    for kernel in design.kernels() {
        let buffers =
            kernel.arguments.iter().filter_map(|it| if let Passed::Buffer(_, bank) = it { Some(bank) } else { None });
        for (at, bank) in buffers.enumerate().filter_map(|(at, bank)| Some((at, bank.as_ref()?))) {
            out.verbatim(&format!("sp={}_1.m_axi_gmem{at}:{}[{}]", kernel.name, bank.kind(), bank.range.start));
        }
    }
    for link in &design.links {
        let ends: Vec<_> = link.ends.iter().flatten().map(|(kernel, port)| format!("{kernel}_1.{port}")).collect();
        out.verbatim(&format!("stream_connect={}:{}", ends.join(":"), link.depth));
    }
    if design.kernels().any(|kernel| kernel.is_pumped) {
        out.verbatim(&format!("\n[clock]\ndefaultFreqHz={CLOCK_HERTZ}"));
    }
    for kernel in design.kernels().filter(|kernel| kernel.is_pumped) {
        out.verbatim(&format!("freqHz={}:{}_1", 2 * CLOCK_HERTZ, kernel.name));
    }
    out
}

/// Vivado's script that makes a kernel of a circuit.
pub fn packaging(module: &Module) -> Writer {
    let (mut out, name) = (Writer::default(), &module.name);
    out.verbatim(&format!("# vivado -mode batch -source {name}.tcl -tclargs PART"));
    out.verbatim(&format!("create_project -force -part [lindex $argv 0] {name} {name}.project"));
    out.verbatim(&format!("add_files -norecurse [file join [file dirname [info script]] {name}.sv]"));
    for core in &module.circuit.cores {
        let ([kind, vendor, version], core_name) =
            (core.identity.each_ref().map(|it| tcl_word(it)), tcl_word(&core.module));
        out.verbatim(&format!(
            "create_ip -name {kind} -vendor {vendor} -library ip -version {version} -module_name {core_name}"
        ));
        let settings: Vec<_> =
            core.settings.iter().map(|(key, value)| format!("{} {}", tcl_word(key), tcl_word(value))).collect();
        if !settings.is_empty() {
            out.verbatim(&format!("set_property -dict [list {}] [get_ips {core_name}]", settings.join(" ")));
        }
    }
    out.verbatim(&format!("set_property top {name} [current_fileset]\nupdate_compile_order -fileset sources_1"));
    out.verbatim(&format!(
        "ipx::package_project -root_dir {name}.ip -vendor user.org -library kernel -taxonomy /KernelIP -import_files"
    ));
    out.verbatim("set core [ipx::current_core]");
    out.verbatim("set_property sdx_kernel true $core\nset_property sdx_kernel_type rtl $core");
    out.verbatim(
        "set_property vitis_drc {ctrl_protocol ap_ctrl_none} $core\nset_property ipi_drc {ignore_freq_hz true} $core",
    );
    module.ports.iter().for_each(|port| {
        out.verbatim(&format!("ipx::associate_bus_interfaces -busif {} -clock ap_clk $core", port.bus))
    });
    out.verbatim("ipx::update_checksums $core\nipx::save_core $core");
    out.verbatim(&format!(
        "package_xo -force -xo_path {name}.xo -kernel_name {name} -ip_directory {name}.ip -ctrl_protocol ap_ctrl_none"
    ));
    out
}

/// What CMake does for one instance of a graph where `SDFG_HARDWARE` is on.
pub fn hardware_build(design: &Design, graph: &str, instance: &Instance, target: Target, strict_fp: bool) -> String {
    let (library, suffix) = (cmake::library(graph), instance.suffix());
    let name = &format!("{graph}{suffix}");
    let (image, here) = (image(name, target), "${CMAKE_CURRENT_SOURCE_DIR}");
    let source = format!("\"{here}/{}\"", source_path(name, target));
    let rule = |product: &str, command: String, needs: &str| {
        format!("add_custom_command(OUTPUT {product} VERBATIM DEPENDS {needs}\n  COMMAND {command})\n")
    };
    let mut text = format!(
        "find_package(OpenCL REQUIRED)\ntarget_link_libraries({library} PRIVATE OpenCL::OpenCL)\n\
         target_compile_definitions({library} PRIVATE SDFG_HARDWARE)\n"
    );
    if target == Target::Intel {
        let relaxed = if strict_fp { "" } else { " -ffp-reassociate -ffp-contract=fast" };
        let is_banked = design
            .kernels()
            .flat_map(|it| &it.arguments)
            .any(|it| matches!(it, Passed::Buffer(_, Some(bank)) if !bank.is_hbm));
        let banks = if is_banked { " -no-interleaving=default" } else { "" };
        text += "set(SDFG_BOARD \"\" CACHE STRING \"One of `aoc -list-boards`\")\n";
        text += &rule(
            &image,
            format!("aoc -board=${{SDFG_BOARD}}{relaxed}{banks} -I \"{here}\" -o {image} {source}"),
            &source,
        );
    } else {
        text += &format!(
            "target_compile_definitions({library} PRIVATE SDFG_XILINX)\n\
             target_include_directories({library} PRIVATE \"$ENV{{XILINX_XRT}}/include\" /usr/include/xrt)\n\
             set(SDFG_PLATFORM \"\" CACHE STRING \"One of `platforminfo -l`\")\n\
             set(SDFG_VITIS_TARGET hw CACHE STRING \"hw or hw_emu\")\n\
             set(vitis v++ --target ${{SDFG_VITIS_TARGET}} --platform ${{SDFG_PLATFORM}})\n"
        );
        let mut objects = Vec::new();
        for kernel in design.kernels() {
            let (name, hertz) = (&kernel.name, 2 * CLOCK_HERTZ);
            let clock = if kernel.is_pumped { format!(" --hls.clock {hertz}:{name}") } else { String::new() };
            // The instances share the build's folder, and may give their kernels the same names.
            let object = format!("{name}{suffix}.xo");
            text +=
                &rule(&object, format!("${{vitis}} --compile --kernel {name}{clock} -o {object} {source}"), &source);
            objects.push(object);
        }
        if !design.circuits.is_empty() {
            text += "set(SDFG_PART \"\" CACHE STRING \"The platform's chip\")\n";
        }
        for Module { name, .. } in &design.circuits {
            let command = format!("vivado -mode batch -source \"{here}/{name}.tcl\" -tclargs ${{SDFG_PART}}");
            objects.push(format!("{name}.xo"));
            text += &rule(&format!("{name}.xo"), command, &format!("\"{here}/{name}.sv\""));
        }
        let (objects, configuration) = (objects.join(" "), format!("\"{here}/{name}.link.cfg\""));
        let command = format!("${{vitis}} --link --config {configuration} -o {image} {objects}");
        text += &rule(&image, command, &format!("{configuration} {objects}"));
    }
    text + &format!(
        "# It takes hours, so it is built only by name.\nadd_custom_target({}_image DEPENDS {image})\n",
        cmake::library(name)
    )
}
