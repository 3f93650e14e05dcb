//! The host's code for a fabric: launches on an FPGA, or else a thread for each processing element.

use std::collections::{BTreeMap, BTreeSet};

use sdfg_ir::listed;
use sdfg_kernel::{Block, Chip, Fabric, Invocation, Mode, Use, VarId, Variables};

use super::{Printer, Side};
use crate::Target;
use crate::escape::{quoted, quoted_json};
use crate::fpga::circuit::Module;
use crate::fpga::{Design, Passed};

/// On a CPU a shallow FIFO makes threads take turns more often.
const ROOMY_DEPTH: i64 = 1024;

/// Whether one element writes memory that another uses. The depths of FIFOs may be all that keeps the two in step.
fn shares_memory(elements: &Block, variables: &Variables) -> bool {
    let mut users: BTreeMap<VarId, (BTreeSet<usize>, bool)> = BTreeMap::new();
    for (at, (_, body, _)) in elements.elements().enumerate() {
        body.for_each_use(&mut |used| match used {
            Use::Memory(place, _, mode) if !variables.is_fifo(place.variable) => {
                let (users, is_written) = users.entry(variables.memory_of(place.variable)).or_default();
                users.insert(at);
                *is_written |= mode != Mode::Read;
            }
            _ => {}
        });
    }
    users.values().any(|(users, is_written)| *is_written && users.len() > 1)
}

impl Printer<'_> {
    pub(super) fn fabric(&mut self, fabric: &Fabric, elements: &Block) {
        match self.design {
            Some(design) => self.launches(design, fabric),
            None => self.threads(fabric, elements),
        }
    }

    fn launches(&mut self, design: &Design, fabric: &Fabric) {
        let kernels = design.launch_of(fabric);
        let mut start = format!("{}.run(", self.device());
        let mut end = ");".to_owned();
        if fabric.is_timed {
            self.include("fpga_timer.h");
            let names =
                kernels.iter().map(|it| format!("Kernel {}", it.name)).chain([format!("Kernels of {}", fabric.title)]);
            let names = names.map(|name| quoted_json(&name));
            (start, end) = (
                format!("sdfg::fpga::record(state.{}, {start}", self.fields.trace()),
                format!("), {{{}}});", listed(names)),
            );
        }
        self.out.line(&format!("{start}{{"));
        self.out.indent();
        for kernel in kernels {
            let argument = |it: &Passed| match it {
                Passed::Value(variable) => self.single(*variable),
                Passed::Buffer(port, _) => self.address(&port.start),
            };
            let arguments = listed(kernel.arguments.iter().map(argument));
            self.out.line(&format!("{{\"{}\", {{{arguments}}}, {{{}}}}},", kernel.name, listed(&kernel.after)));
        }
        self.out.close(&end);
    }

    /// What a buffer's constructor takes: how the runtime finds each of its banks.
    pub(super) fn banks_of(&self, design: &Design, variable: VarId) -> String {
        let banks = self.kernel.variables[variable].banks.as_ref();
        let wiring = |bank: i64| {
            let is_it = |it: &Passed| matches!(it, Passed::Buffer(port, _) if port.start.variable == variable && port.bank == bank);
            let found = design.kernels().find_map(|it| Some((&it.name, it.arguments.iter().position(is_it)?)));
            found.map(|(kernel, argument)| format!("sdfg::fpga::Bank{{\"{kernel}\", {argument}}}"))
        };
        let bank = |at: i64| match banks {
            _ if self.target == Target::Xilinx => wiring(at),
            Some(banks) if banks.is_hbm => Some("sdfg::fpga::intel_hbm()".into()),
            _ => banks.map(|banks| format!("sdfg::fpga::intel_ddr({})", banks.range.start + at)),
        };
        listed((0..banks.map_or(1, |it| it.count())).map(|at| bank(at).unwrap_or("sdfg::fpga::Bank{}".into())))
    }

    pub(super) fn depth(&self, fifo: VarId) -> i64 {
        if let Some(Chip::Fifo { depth }) = self.kernel.variables[fifo].chip { depth } else { 1 }
    }

    /// With the brackets of an array.
    pub(super) fn declarator(&self, variable: VarId, name: &str, count: i64) -> String {
        if self.kernel.variables[variable].is_array { format!("{name}[{count}]") } else { name.into() }
    }

    fn threads(&mut self, fabric: &Fabric, elements: &Block) {
        self.out.open("");
        let mark = self.namer.mark();
        let least_depth = if shares_memory(elements, &self.kernel.variables) { 1 } else { ROOMY_DEPTH };
        for &(fifo, count) in &fabric.fifos {
            let (name, declared) = (self.declare_name(fifo), &self.kernel.variables[fifo]);
            self.out.line(&format!("{} {};", self.ty(declared.ty), self.declarator(fifo, &name, count)));
            self.out.line(&format!(
                "sdfg::bound({name}, {}, {});",
                self.depth(fifo).max(least_depth),
                quoted(&declared.name)
            ));
        }
        let [tasks, started] = ["tasks", "started"].map(|name| self.namer.fresh(name));
        self.out.line(&format!("sdfg::Tasks {tasks}(true);"));
        self.out.line(&format!("std::list<sdfg::Tasks::Handle> {started};"));
        for (element, body, statement) in elements.elements() {
            let (start, call) = (self.out.position(), format!("{tasks}.start({}, [&]", quoted(&element.name)));
            if let Some(circuit) = &element.circuit {
                let name = self.module_name(&element.name);
                let module = Module::new(name, statement.origin, circuit, body, &self.kernel.variables);
                let fifos: Vec<_> = module.ports.iter().map(|port| self.place(&port.fifo)).collect();
                self.include("circuit.h");
                self.out.open(&call);
                module.simulate(&mut self.out, fifos.into_iter());
                self.out.close(");");
                self.circuits.push(module);
            } else {
                self.out.open(&format!("{started}.push_back({call}"));
                self.block(body);
                self.out.close("));");
            }
            self.out.trace(start, statement.origins());
        }
        let task = self.namer.fresh("task");
        self.out.line(&format!("for (const auto {task} : {started}) {tasks}.join({task});"));
        self.namer.release(mark);
        self.out.close("");
    }

    /// Verilator's classes are global, so the graph's name keeps them apart from another library's.
    pub(super) fn module_name(&mut self, label: &str) -> String {
        self.kernel_namer.short("", &format!("{label}_{}", self.kernel.name))
    }

    /// A push or a pop.
    pub(super) fn fifo_call(&self, invocation: &Invocation) -> Option<String> {
        let (fifo, word) = (self.place(invocation.fifo()?), invocation.arguments.get(1).map(|it| self.value(it)));
        Some(match (self.side, word) {
            (Side::Host, Some(word)) => format!("{fifo}.push({word})"),
            (Side::Host, None) => format!("{fifo}.pop()"),
            (Side::Hls, Some(word)) => format!("{fifo}.write({word})"),
            (Side::Hls, None) => format!("{fifo}.read()"),
            (Side::OpenCl, Some(word)) => format!("write_channel_intel({fifo}, {word})"),
            (Side::OpenCl, None) => format!("read_channel_intel({fifo})"),
        })
    }
}
