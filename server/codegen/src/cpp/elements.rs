//! The file of an FPGA's kernels, and what the two vendors' processing elements have in common.

use std::collections::BTreeSet;

use sdfg_ir::{Diagnostic, listed};
use sdfg_kernel::{
    Banks, Block, Chip, Element, Fabric, For, Invoked, Port, Role, Scoping, StatementKind, Ty, ValueKind, VarId,
};

use super::{Printer, Side};
use crate::fpga::{Design, DeviceKernel};
use crate::types::Dialect;
use crate::writer::Writer;

/// A processing element whose body is printed.
pub(super) struct Function {
    pub body: Writer,
    /// What it needs from outside, in the order of their names, each with its name in the body.
    pub outer: Vec<(VarId, String)>,
}

impl Printer<'_> {
    pub(super) fn into_design(mut self) -> Result<Design, Vec<Diagnostic>> {
        let (kernel, mut design, mut errors) = (self.kernel, Design::default(), Vec::new());
        let mut fabrics: Vec<(&Fabric, &Block)> = Vec::new();
        kernel.body.walk(&mut |statement| {
            if let StatementKind::Scoped(Scoping::Fabric(fabric), elements) = &statement.kind {
                fabrics.push((fabric, elements));
            }
        });
        let constants = self.constants(&fabrics);
        for &(fabric, elements) in &fabrics {
            let kernels = match self.side {
                Side::OpenCl => self.intel_kernels(fabric, elements, &mut design),
                _ => self.xilinx_kernels(fabric, elements, &mut design, &mut errors),
            };
            design.launches.push((fabric, in_launch_order(kernels)));
        }
        errors.extend(self.errors());
        if !errors.is_empty() {
            return Err(errors);
        }
        let has_user_code = fabrics.iter().any(|(_, elements)| has_user_code(elements));
        self.prelude(has_user_code, &mut design);
        design.source.append(constants);
        design.source.append(self.out);
        Ok(design)
    }

    fn prelude(&mut self, has_user_code: bool, design: &mut Design) {
        let (out, is_opencl) = (&mut design.source, self.side == Side::OpenCl);
        let global_code = self.kernel.hooks.global_code.iter().filter(|_| has_user_code);
        let types = self.types.closure(std::mem::take(&mut self.found.get_mut().types));
        types.iter().for_each(|ty| drop(self.ty(*ty)));
        let mut headers = vec![if is_opencl { "opencl.h" } else { "hls.h" }.to_owned()];
        if is_opencl {
            out.verbatim("#pragma OPENCL EXTENSION cl_intel_channels : enable\n");
        } else {
            headers.extend(std::mem::take(&mut self.found.get_mut().headers));
            headers.extend(has_user_code.then(|| "dace.h".into()));
        }
        let lines = global_code.clone().flat_map(|code| code.text.lines()).map(str::trim);
        design.includes.extend(headers.iter().map(|header| format!("#include \"sdfg/{header}\"")));
        design.includes.extend(lines.filter(|line| line.starts_with("#include")).map(String::from));
        design.includes.iter().for_each(|line| out.verbatim(line));
        design
            .headers
            .extend(headers.into_iter().chain([if is_opencl { "host_channels.h" } else { "host_hls.h" }.into()]));
        out.verbatim("");
        self.found.get_mut().definitions.iter().for_each(|(_, text)| out.verbatim(text));
        types.into_iter().for_each(|ty| self.types.define(out, ty, Dialect::Cpp));
        for code in global_code {
            out.foreign(code);
            out.verbatim("");
        }
    }

    /// The constant arrays that the kernels read.
    fn constants(&mut self, fabrics: &[(&Fabric, &Block)]) -> Writer {
        let (mut out, mut used, variables) = (Writer::default(), BTreeSet::new(), &self.kernel.variables);
        for (_, elements) in fabrics {
            elements.for_each_use(&mut |it| it.for_each_variable(&mut |variable, _| used.extend([variable])));
        }
        for variable in used {
            let Role::Constant(values) = &variables[variable].role else { continue };
            let name = self.namer.fresh(&format!("{}_table", variables[variable].name));
            let values = listed(values.iter().map(|value| self.value(value)));
            let storage = if self.side == Side::OpenCl { "__constant" } else { "static const" };
            out.line(&format!("{storage} {} {name}[] = {{{values}}};", self.ty(variables[variable].ty)));
            out.verbatim("");
            self.names.insert(variable, name);
        }
        out
    }

    pub(super) fn element_function(&mut self, body: &Block) -> Function {
        let (variables, private, mut outer) = (&self.kernel.variables, body.locals_within(), BTreeSet::new());
        body.for_each_use(&mut |used| {
            used.for_each_variable(&mut |it, _| outer.extend((!private.contains(&it)).then_some(it)))
        });
        let is_global = |it: VarId| self.side == Side::OpenCl && variables.is_fifo(it);
        let is_passed =
            |it: &VarId| matches!(variables[*it].role, Role::Argument | Role::Local | Role::Static) && !is_global(*it);
        let mut outer: Vec<_> = outer.into_iter().filter(is_passed).collect();
        outer.sort_by_key(|variable| &variables[*variable].name);
        let mark = self.namer.mark();
        let mut outer: Vec<_> = outer.into_iter().map(|variable| (variable, self.declare_name(variable))).collect();
        let around = std::mem::take(&mut self.out);
        self.found.get_mut().used.clear();
        self.note_pointers(body);
        self.out.indent();
        self.block(body);
        self.out.close("");
        self.out.verbatim("");
        self.namer.release(mark);
        outer.retain(|(variable, _)| self.found.get_mut().used.contains(variable));
        Function { body: std::mem::replace(&mut self.out, around), outer }
    }

    /// The port that a variable of the element is, with its bank.
    pub(super) fn port_of<'e>(&self, element: &'e Element, variable: VarId) -> Option<(&'e Port, Option<Banks>)> {
        let port = element.ports.iter().find(|port| port.variable == variable)?;
        let first =
            |banks: Banks| Banks { range: banks.range.start + port.bank..banks.range.start + port.bank + 1, ..banks };
        Some((port, self.kernel.variables[port.start.variable].banks.clone().map(first)))
    }

    /// A variable of a kernel, before its first value.
    pub(super) fn declare_on_chip(&mut self, variable: VarId) {
        let declared = &self.kernel.variables[variable];
        let (name, ty) = (self.declare_name(variable), self.type_of(variable));
        let length = declared.span.as_ref().and_then(|it| it.as_constant()).unwrap_or(1).max(1);
        let zeros = match self.side {
            _ if declared.is_array && !declared.is_zeroed => "",
            Side::OpenCl => " = {0}",
            _ => "{}",
        };
        let is_partitioned = declared.is_array && declared.chip == Some(Chip::Registers);
        let attribute = if is_partitioned && self.side == Side::OpenCl { "__attribute__((register)) " } else { "" };
        self.out.line(&format!("{ty} {attribute}{}{zeros};", self.declarator(variable, &name, length)));
        if is_partitioned && self.side == Side::Hls {
            self.out.verbatim(&format!("#pragma HLS ARRAY_PARTITION variable={name} complete"));
        }
    }

    /// Intel's compiler pipelines every loop that it can, and takes its pragmas before the loop.
    pub(super) fn pragmas_before(&mut self, each: &For) {
        if self.side != Side::OpenCl {
            return;
        }
        if each.requests.staging.is_unrolled {
            return self.out.verbatim("#pragma unroll");
        }
        if each.inner().is_some_and(|inner| !inner.requests.staging.is_unrolled) && !self.is_in_nest {
            self.out.verbatim("#pragma loop_coalesce");
        }
        for array in &each.mapping.independent_of {
            self.out.verbatim(&format!("#pragma ivdep array({})", self.name(*array)));
        }
    }

    pub(super) fn pragmas_within(&mut self, each: &For) {
        let staging = each.requests.staging;
        if self.side == Side::Hls && staging.is_unrolled {
            self.out.verbatim("#pragma HLS UNROLL");
        } else if self.side == Side::Hls && staging.is_pipelined {
            self.out.verbatim("#pragma HLS PIPELINE II=1");
            if self.is_in_nest {
                self.out.verbatim("#pragma HLS LOOP_FLATTEN");
            }
            for array in &each.mapping.independent_of {
                self.out.verbatim(&format!("#pragma HLS DEPENDENCE variable={} inter false", self.name(*array)));
            }
        }
    }

    /// A variable's type, with the address space that it points into.
    pub(super) fn type_of(&self, variable: VarId) -> String {
        let ty: Ty = self.kernel.variables[variable].ty;
        format!("{}{}", self.address_spaces.get(&variable).copied().unwrap_or_default(), self.ty(ty))
    }
}

fn has_user_code(block: &Block) -> bool {
    block.any(|statement| {
        let mut has_name = false;
        statement
            .values()
            .iter()
            .for_each(|it| it.walk(&mut |part| has_name |= matches!(part.kind, ValueKind::Named(_))));
        match &statement.kind {
            StatementKind::Invoke(invocation) => has_name || matches!(invocation.callee, Invoked::Global(_)),
            other => has_name || matches!(other, StatementKind::Native(_)),
        }
    })
}

/// Each comes with the number of its kernel in the fabric's plan, and waits for such numbers so far.
fn in_launch_order(mut kernels: Vec<(usize, DeviceKernel)>) -> Vec<DeviceKernel> {
    kernels.sort_by_key(|(number, kernel)| (!kernel.after.is_empty(), *number));
    let numbers: Vec<_> = kernels.iter().map(|(number, _)| *number).collect();
    let renumbered = |(_, kernel): (usize, DeviceKernel)| DeviceKernel {
        after: (0..numbers.len()).filter(|at| kernel.after.contains(&numbers[*at])).collect(),
        ..kernel
    };
    kernels.into_iter().map(renumbered).collect()
}

/// The kernels that one waits for. Where such a kernel has no code left, it waits for what that one did.
pub(super) fn awaited(fabric: &Fabric, kernel: usize, has_code: &dyn Fn(usize) -> bool) -> Vec<usize> {
    let (mut pending, mut found) = (fabric.kernels[kernel].after.clone(), BTreeSet::new());
    while let Some(earlier) = pending.pop() {
        if found.insert(earlier) && !has_code(earlier) {
            pending.extend(&fabric.kernels[earlier].after);
        }
    }
    found.into_iter().filter(|it| has_code(*it)).collect()
}
