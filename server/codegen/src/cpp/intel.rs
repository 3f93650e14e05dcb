//! Kernels for Intel's FPGAs: one for each processing element, joined by channels.

use std::collections::BTreeSet;

use sdfg_ir::listed;
use sdfg_kernel::{Block, Element, Fabric, StatementKind, VarId};

use super::Printer;
use super::elements::{Function, awaited};
use crate::escape::quoted;
use crate::fpga::{Design, DeviceKernel, Link, Passed};

/// Whether the block pops each time that it runs, and before it pushes anything: then it can be started before its turn.
fn waits_for_input(block: &Block) -> bool {
    fn first_is_pop(block: &Block) -> Option<bool> {
        block.statements.iter().find_map(|statement| match &statement.kind {
            StatementKind::Invoke(call) => Some(call.fifo().is_some() && call.result.is_some()),
            StatementKind::For(each) if each.iterations().as_constant().is_some_and(|it| it > 0) => {
                first_is_pop(&each.body)
            }
            _ => statement
                .blocks()
                .iter()
                .any(|it| it.any(|it| matches!(it.kind, StatementKind::Invoke(_))))
                .then_some(false),
        })
    }
    first_is_pop(block) == Some(true)
}

impl Printer<'_> {
    pub(super) fn intel_kernels(
        &mut self,
        fabric: &Fabric,
        elements: &Block,
        design: &mut Design,
    ) -> Vec<(usize, DeviceKernel)> {
        for &(fifo, count) in &fabric.fifos {
            let (declared, start) = (&self.kernel.variables[fifo], self.out.position());
            let ty = self.ty(self.kernel.variables.types.streamed(declared.ty).expect("it is a FIFO"));
            let (name, depth) = (self.namer.fresh(&format!("{}_channel", declared.name)), self.depth(fifo));
            self.out.line(&format!(
                "channel {ty} {} __attribute__((depth({depth})));",
                self.declarator(fifo, &name, count)
            ));
            self.out.trace(start, [declared.origin]);
            self.names.insert(fifo, name.clone());
            design.links.push(Link { name, label: quoted(&declared.name), ty, depth, ends: [None, None] });
        }
        if !fabric.fifos.is_empty() {
            self.out.verbatim("");
        }
        let mut kernels = Vec::new();
        for (element, body, statement) in elements.elements().filter(|(_, body, _)| !body.is_empty()) {
            let name = self.namer.short("pe_", &element.name);
            let (Function { body: text, outer }, start) = (self.element_function(body), self.out.position());
            let counter = element.replicas.as_ref().map(|replicas| replicas.counter);
            let passed: Vec<_> = outer.iter().filter(|(variable, _)| Some(*variable) != counter).collect();
            let parameters = |this: &Self, all: &[&(VarId, String)]| {
                listed(all.iter().map(|(it, name)| this.opencl_parameter(element, *it, name)))
            };
            let is_autorun = passed.is_empty() && waits_for_input(body);
            let head = |this: &mut Self, name: &str| {
                this.out.verbatim("__attribute__((max_global_work_dim(0)))");
                if is_autorun {
                    this.out.verbatim("__attribute__((autorun))");
                }
                this.out.line(&format!("__kernel void {name}({}) {{", parameters(this, &passed)));
            };
            let mut names = Vec::new();
            if let Some(replicas) = &element.replicas {
                let all = parameters(self, &outer.iter().collect::<Vec<_>>());
                self.out.line(&format!("static inline void {name}({all}) {{"));
                self.out.trace(start, statement.origins());
                self.out.append(text);
                for value in (0..replicas.count).map(|at| replicas.start + at * replicas.step) {
                    let own = self.namer.fresh(&format!("{name}_{value}"));
                    let arguments = outer
                        .iter()
                        .map(|(it, name)| if Some(*it) == counter { value.to_string() } else { name.clone() });
                    head(self, &own);
                    self.out.verbatim(&format!("    {name}({});\n}}\n", listed(arguments)));
                    names.push(own);
                }
            } else {
                head(self, &name);
                self.out.trace(start, statement.origins());
                self.out.append(text);
                names.push(name);
            }
            let argument = |(it, _): &&(VarId, String)| {
                self.port_of(element, *it).map_or(Passed::Value(*it), |(port, bank)| Passed::Buffer(port.clone(), bank))
            };
            for name in names {
                let (arguments, streams, after) = (passed.iter().map(argument).collect(), Vec::new(), Vec::new());
                match is_autorun {
                    true => design.autoruns.push(name),
                    false => kernels
                        .push((element.kernel, DeviceKernel { name, arguments, streams, after, is_pumped: false })),
                }
            }
        }
        let launched: BTreeSet<_> = kernels.iter().map(|(number, _)| *number).collect();
        kernels.iter_mut().for_each(|(number, it)| it.after = awaited(fabric, *number, &|it| launched.contains(&it)));
        kernels
    }

    fn opencl_parameter(&self, element: &Element, variable: VarId, name: &str) -> String {
        let ty = self.ty(self.kernel.variables[variable].ty);
        let Some((port, bank)) = self.port_of(element, variable) else { return format!("const {ty} {name}") };
        let location = bank
            .filter(|it| it.is_hbm)
            .map(|it| format!("__attribute__((buffer_location(\"HBM{}\"))) ", it.range.start));
        let restrict = if self.kernel.variables[port.start.variable].may_alias() { "" } else { " restrict" };
        let constness = if port.is_written { "" } else { "const " };
        format!("__global {}{constness}{ty}*{restrict} {name}", location.unwrap_or_default())
    }
}
