//! Kernels for Vitis HLS: a function for each processing element, and a dataflow region that joins them.

use std::collections::{BTreeMap, BTreeSet};

use sdfg_ir::{Diagnostic, UNSUPPORTED, listed};
use sdfg_kernel::{Block, Element, Fabric, Replicas, Statement, StatementKind, VarId, Wire};

use super::Printer;
use super::elements::{Function, awaited};
use crate::escape::quoted;
use crate::fpga::circuit::Module;
use crate::fpga::{Design, DeviceKernel, Link, Passed};

/// The call of an element's function.
struct Process<'a> {
    name: String,
    element: &'a Element,
    statement: &'a Statement,
    arguments: Vec<VarId>,
}

/// A kernel of the plan, or the circuit at a position among the elements.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holder {
    Kernel(usize),
    Circuit(usize),
}

/// For each FIFO, who pushes into it and who pops from it.
fn ends(elements: &Block) -> BTreeMap<VarId, [BTreeSet<Holder>; 2]> {
    let mut ends: BTreeMap<VarId, [BTreeSet<Holder>; 2]> = BTreeMap::new();
    for (at, (element, body, _)) in elements.elements().enumerate() {
        let holder = if element.circuit.is_some() { Holder::Circuit(at) } else { Holder::Kernel(element.kernel) };
        let mut note = |fifo: VarId, pops: bool| ends.entry(fifo).or_default()[usize::from(pops)].insert(holder);
        body.walk(&mut |statement| match (&statement.kind, &element.circuit) {
            (StatementKind::Invoke(call), Some(circuit)) => {
                for ((_, wire), argument) in circuit.ports.iter().zip(&call.arguments) {
                    argument.for_each_use(&mut |it| {
                        it.for_each_variable(&mut |fifo, _| _ = note(fifo, *wire != Wire::Output))
                    });
                }
            }
            (StatementKind::Invoke(call), None) => _ = call.fifo().map(|it| note(it.variable, call.result.is_some())),
            (StatementKind::Native(native), _) => {
                native.parameters.iter().for_each(|it| _ = note(it.place.variable, !it.is_output));
            }
            _ => {}
        });
    }
    ends
}

/// Vitis wants a region's processes in the order in which data flows. A cycle is cut at its first process.
fn writers_first(processes: Vec<Process>) -> Vec<Process> {
    let fifos = |process: &Process, pops: bool| {
        let mut fifos = BTreeSet::new();
        process.statement.walk(&mut |it| match &it.kind {
            StatementKind::Invoke(call) if call.result.is_some() == pops => {
                fifos.extend(call.fifo().map(|it| it.variable))
            }
            _ => {}
        });
        fifos
    };
    let mut pending: Vec<_> = processes.into_iter().map(|it| (fifos(&it, false), fifos(&it, true), it)).collect();
    let (mut writers, mut ordered) = (BTreeMap::<VarId, usize>::new(), Vec::new());
    pending.iter().flat_map(|(pushed, ..)| pushed).for_each(|fifo| *writers.entry(*fifo).or_default() += 1);
    while !pending.is_empty() {
        let is_fed = |(pushed, popped, _): &(BTreeSet<VarId>, BTreeSet<VarId>, _)| {
            popped.iter().all(|it| writers.get(it).is_none_or(|count| *count == usize::from(pushed.contains(it))))
        };
        let next = pending.iter().position(is_fed).or(pending.iter().position(|it| !it.0.is_empty()));
        let (pushed, _, process) = pending.remove(next.unwrap_or(0));
        pushed.iter().for_each(|fifo| *writers.entry(*fifo).or_default() -= 1);
        ordered.push(process);
    }
    ordered
}

impl Printer<'_> {
    pub(super) fn xilinx_kernels(
        &mut self,
        fabric: &Fabric,
        elements: &Block,
        design: &mut Design,
        errors: &mut Vec<Diagnostic>,
    ) -> Vec<(usize, DeviceKernel)> {
        let (variables, ends, mut links) = (&self.kernel.variables, ends(elements), BTreeMap::new());
        for (&fifo, [writers, readers]) in ends.iter().filter(|(it, _)| variables.is_fifo(**it)) {
            let (declared, all): (_, Vec<_>) = (&variables[fifo], writers.union(readers).collect());
            if let [Holder::Kernel(_)] = all[..] {
                continue;
            }
            if writers.len() != 1 || readers.len() != 1 || writers == readers || declared.is_array {
                let message =
                    format!("`{}` leaves its kernel, so it must lead from one kernel to one other", declared.name);
                errors.push(Diagnostic::new(&UNSUPPORTED, declared.origin, message));
            }
            let ty = self.ty(variables.types.streamed(declared.ty).expect("it is a FIFO"));
            let (name, label) = (declared.name.to_string(), quoted(&declared.name));
            links.insert(fifo, design.links.len());
            design.links.push(Link { name, label, ty, depth: self.depth(fifo), ends: [None, None] });
        }
        let mut processes: BTreeMap<usize, Vec<Process>> = BTreeMap::new();
        let mark = self.namer.mark();
        for (element, body, statement) in elements.elements().filter(|(_, body, _)| !body.is_empty()) {
            let Some(circuit) = &element.circuit else {
                let process = self.process(fabric, element, body, statement);
                processes.entry(element.kernel).or_default().push(process);
                continue;
            };
            let mut module = Module::new(self.module_name(&element.name), statement.origin, circuit, body, variables);
            for port in &module.ports {
                let link = links[&port.fifo.variable];
                design.links[link].ends[usize::from(port.wire != Wire::Output)] =
                    Some((module.name.clone(), port.bus.clone()));
                module.links.push(link);
            }
            design.circuits.push(module);
            design.headers.push("circuit.h".into());
        }
        let mut kernels = Vec::new();
        let numbers: BTreeSet<_> = processes.keys().copied().collect();
        for (number, own) in processes {
            // Memory that elements share is written and read in the graph's order.
            let own = &if fabric.shared.is_empty() { writers_first(own) } else { own };
            let (mut kernel, ports) = self.top_function(fabric, number, own, &links);
            kernel.after = awaited(fabric, number, &|it| numbers.contains(&it));
            for (fifo, port) in ports {
                let pops = ends[&fifo][1].contains(&Holder::Kernel(number));
                design.links[links[&fifo]].ends[usize::from(pops)] = Some((kernel.name.clone(), port));
            }
            kernels.push((number, kernel));
        }
        self.namer.release(mark);
        kernels
    }

    fn hls_parameter(&self, fabric: &Fabric, element: &Element, variable: VarId, name: &str) -> String {
        let (declared, ty) = (&self.kernel.variables[variable], self.ty(self.kernel.variables[variable].ty));
        let count = fabric.fifos.iter().find(|it| it.0 == variable).map(|it| it.1);
        match (self.port_of(element, variable), count.or(declared.span.as_ref().and_then(|it| it.as_constant()))) {
            (Some((port, _)), _) => format!("{}{ty}* {name}", if port.is_written { "" } else { "const " }),
            (None, _) if declared.chip.is_none() => format!("const {ty} {name}"),
            (None, Some(count)) if declared.is_array => format!("{ty} {name}[{count}]"),
            (None, _) => format!("{ty}& {name}"),
        }
    }

    fn process<'a>(
        &mut self,
        fabric: &Fabric,
        element: &'a Element,
        body: &Block,
        statement: &'a Statement,
    ) -> Process<'a> {
        let name = self.kernel_namer.short("pe_", &element.name);
        self.namer.reserve(&name);
        let Function { body, outer } = self.element_function(body);
        let parameters = listed(outer.iter().map(|(it, name)| self.hls_parameter(fabric, element, *it, name)));
        let start = self.out.position();
        self.out.line(&format!("static void {name}({parameters}) {{"));
        self.out.trace(start, statement.origins());
        self.out.append(body);
        Process { name, element, statement, arguments: outer.into_iter().map(|(variable, _)| variable).collect() }
    }

    /// Returns the kernel, and its streams to others with the names of their ports.
    fn top_function(
        &mut self,
        fabric: &Fabric,
        number: usize,
        processes: &[Process],
        links: &BTreeMap<VarId, usize>,
    ) -> (DeviceKernel, Vec<(VarId, String)>) {
        let (variables, plan, mark) = (&self.kernel.variables, &fabric.kernels[number], self.namer.mark());
        let name =
            self.kernel_namer.short("", &format!("{}_kernel", plan.name.strip_suffix("_kernel").unwrap_or(&plan.name)));
        let mut needed = BTreeMap::new();
        for Process { element, arguments, .. } in processes {
            let is_counter = |it: &&VarId| element.replicas.as_ref().is_some_and(|replicas| replicas.counter == **it);
            for &variable in arguments.iter().filter(|it| !is_counter(it)) {
                let is_value = self.port_of(element, variable).is_none();
                needed.insert(
                    (variables[variable].chip.is_some(), is_value, &variables[variable].name, variable),
                    *element,
                );
            }
        }
        let mut kernel = DeviceKernel {
            name,
            arguments: Vec::new(),
            streams: Vec::new(),
            after: Vec::new(),
            is_pumped: plan.is_pumped,
        };
        let (mut parameters, mut interfaces, mut own, mut streams) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for ((is_on_chip, _, label, variable), element) in needed {
            if is_on_chip && !links.contains_key(&variable) {
                own.push(variable);
                continue;
            }
            // Vitis renames a port that has the name of a keyword of VHDL or Verilog.
            let name = self.namer.fresh(&format!("{label}{}", if is_on_chip { "_axis" } else { "" }));
            self.names.insert(variable, name.clone());
            parameters.push(self.hls_parameter(fabric, element, variable, &name));
            if is_on_chip {
                interfaces.push(format!("axis port={name}"));
                kernel.streams.push(links[&variable]);
                streams.push((variable, name));
                continue;
            }
            let port = self.port_of(element, variable);
            interfaces.extend(
                port.as_ref().map(|_| format!("m_axi port={name} offset=slave bundle=gmem{}", kernel.arguments.len())),
            );
            interfaces.push(format!("s_axilite port={name} bundle=control"));
            kernel
                .arguments
                .push(port.map_or(Passed::Value(variable), |(port, bank)| Passed::Buffer(port.clone(), bank)));
        }
        self.out.open(&format!("SDFG_KERNEL void {}({})", kernel.name, listed(parameters)));
        interfaces.push("s_axilite port=return bundle=control".into());
        interfaces.iter().for_each(|interface| self.out.verbatim(&format!("#pragma HLS INTERFACE {interface}")));
        self.dataflow(fabric, &own, processes);
        self.out.close("");
        self.out.verbatim("");
        self.namer.release(mark);
        (kernel, streams)
    }

    fn dataflow(&mut self, fabric: &Fabric, own: &[VarId], processes: &[Process]) {
        let is_region = processes.len() > 1 || processes[0].element.replicas.is_some();
        if is_region {
            self.out.verbatim("#pragma HLS DATAFLOW");
        }
        for &variable in own {
            let (declared, start) = (&self.kernel.variables[variable], self.out.position());
            match fabric.fifos.iter().find(|it| it.0 == variable) {
                Some((_, count)) => {
                    let (name, depth) = (self.declare_name(variable), self.depth(variable));
                    self.out.line(&format!("{} {};", self.ty(declared.ty), self.declarator(variable, &name, *count)));
                    self.out.verbatim(&format!("#pragma HLS STREAM variable={name} depth={depth}"));
                    self.out.line(&format!("SDFG_DEPTH({name}, {depth}, {});", quoted(&declared.name)));
                }
                None => self.declare_on_chip(variable),
            }
            self.out.trace(start, [declared.origin]);
        }
        if is_region {
            self.out.line("SDFG_BEGIN_DATAFLOW;");
        }
        for Process { name, element, statement, arguments } in processes {
            let (start, mark) = (self.out.position(), self.namer.mark());
            if let Some(Replicas { counter, start, step, count }) = element.replicas {
                let (counter, end) = (self.declare_name(counter), start + count * step);
                self.out.open(&format!("for (int64_t {counter} = {start}; {counter} < {end}; {counter} += {step})"));
                self.out.verbatim("#pragma HLS UNROLL");
            }
            let callee = if is_region { format!("SDFG_PROCESS({name})") } else { name.clone() };
            self.out.line(&format!("{callee}({});", listed(arguments.iter().map(|it| self.name(*it)))));
            if element.replicas.is_some() {
                self.out.close("");
            }
            self.namer.release(mark);
            self.out.trace(start, statement.origins());
        }
        if is_region {
            self.out.line("SDFG_END_DATAFLOW;");
        }
    }
}
