//! What the targets for FPGAs write besides the host's code, and what that code must know of it.

pub mod circuit;
mod emulation;
mod rules;

use sdfg_kernel::{Banks, Fabric, Port, VarId};

pub use self::rules::hardware_build;
use crate::Target;
use crate::writer::Writer;

/// The device's half of a kernel.
#[derive(Default)]
pub struct Design {
    pub source: Writer,
    /// Of the runtime, for the source and its emulation.
    pub headers: Vec<String>,
    /// The source's `#include` lines.
    pub includes: Vec<String>,
    /// The kernels that the host starts for each fabric, in an order of launch.
    pub launches: Vec<(*const Fabric, Vec<DeviceKernel>)>,
    /// Intel's kernels that start by themselves.
    pub autoruns: Vec<String>,
    /// Intel's channels, or the streams between Xilinx's kernels.
    pub links: Vec<Link>,
    pub circuits: Vec<circuit::Module>,
}

pub struct DeviceKernel {
    pub name: String,
    pub arguments: Vec<Passed>,
    /// Positions among the links. They come after the arguments.
    pub streams: Vec<usize>,
    /// Positions among the fabric's kernels.
    pub after: Vec<usize>,
    pub is_pumped: bool,
}

pub enum Passed {
    Value(VarId),
    /// With its one bank, if the graph names that.
    Buffer(Port, Option<Banks>),
}

pub struct Link {
    /// In the source.
    pub name: String,
    /// The graph's name for it, as a literal.
    pub label: String,
    pub ty: String,
    pub depth: i64,
    /// Xilinx's writer and reader, each as a kernel with its port.
    pub ends: [Option<(String, String)>; 2],
}

impl Design {
    pub fn kernels(&self) -> impl Iterator<Item = &DeviceKernel> {
        self.launches.iter().flat_map(|(_, kernels)| kernels)
    }

    pub fn launch_of(&self, fabric: &Fabric) -> &[DeviceKernel] {
        self.launches.iter().find(|(of, _)| std::ptr::eq(*of, fabric)).map_or(&[], |(_, kernels)| kernels)
    }

    /// The files besides the source, each with its path.
    pub fn companions(&self, name: &str, target: Target) -> Vec<(String, Writer)> {
        let mut files = vec![(format!("{name}.emulation.cpp"), emulation::source(self, name, target))];
        if target == Target::Xilinx {
            files.push((format!("{name}.link.cfg"), rules::link_configuration(self)));
            files.extend(self.circuits.iter().map(|it| (format!("{}.tcl", it.name), rules::packaging(it))));
        }
        files
    }
}

pub fn source_path(name: &str, target: Target) -> String {
    format!("{name}.{}", if target == Target::Intel { "cl" } else { "hls.cpp" })
}

/// The function that puts the kernels on an emulated board.
pub fn loader(name: &str) -> String {
    format!("sdfg_emulate_{name}")
}

pub fn image(name: &str, target: Target) -> String {
    format!("{name}.{}", if target == Target::Intel { "aocx" } else { "xclbin" })
}
