//! Library nodes. Linear algebra becomes calls, which a later pass may expand; the rest becomes loops.

mod axes;
mod comm;
mod contraction;
mod gearbox;
mod lapack;
mod ports;
mod product;
mod sparse;
mod standard;
mod stencil;

use sdfg_ir::{Diagnostic, Expr, Library, NodeId, Operation, UNSUPPORTED};

pub(super) use self::comm::is_distributed;
use self::ports::{Operands, Ports};
use super::dataflow::Flow;
use super::{Lowerer, Result};
use crate::{Axis, Call, Routine, StatementKind, Window};

impl<'p> Lowerer<'p> {
    pub(super) fn library(&mut self, flow: &mut Flow<'p>, node: NodeId, library: &'p Library) -> Result<()> {
        if library.operation != Operation::Other {
            let operands = self.ports(flow, node).and_then(|ports| self.operands(&ports))?;
            return self.common_operation(library, operands);
        }
        if library.class_name() == "Gearbox" {
            return self.gearbox(flow, node);
        }
        let package = library.class.strip_prefix("dace.libraries.").and_then(|rest| rest.split('.').next());
        let class = library.class_name();
        let expansion: Option<fn(&mut Self, &Ports<'p>) -> Result<()>> = match (package.unwrap_or_default(), class) {
            ("mpi" | "comm", _) => comm::expansion(class),
            ("blas", "Axpy") => Some(Self::axpy),
            ("blas", "Ger") => Some(Self::ger),
            ("blas", "Dot") => Some(Self::sized_dot),
            ("blas", "Gemv") => Some(Self::sized_gemv),
            ("blas", "Einsum") => Some(Self::einsum),
            ("linalg", "TensorDot") => Some(Self::tensor_dot),
            ("linalg", "Inv") => Some(Self::inverse),
            ("lapack", "Getrf" | "Getri" | "Getrs" | "Potrf") => Some(Self::lapack),
            ("fft", "FFT" | "IFFT") => Some(Self::fourier),
            ("sparse", "CSRMM" | "CSRMV") => Some(Self::sparse_product),
            ("stencil", "Stencil") => Some(Self::stencil),
            ("standard", _) => standard::expansion(class),
            _ => None,
        };
        let Some(expansion) = expansion else {
            let message = format!("cannot generate code for the library node `{class}`");
            let help = "expand it in DaCe first, with `sdfg.expand_library_nodes()`";
            return Err(Box::new(Diagnostic::new(&UNSUPPORTED, self.origin, message).help(help)));
        };
        let ports = self.ports(flow, node)?;
        expansion(self, &ports)
    }

    /// The nodes that the graph's IR has an operation for.
    fn common_operation(&mut self, library: &Library, operands: Operands) -> Result<()> {
        if !matches!(library.operation, Operation::Reduce { .. } | Operation::Transpose) {
            self.numbers_only(operands.inputs.iter().map(|(_, window)| window).chain([&operands.output]))?;
        }
        let only_input = |this: &Self| match operands.inputs.as_slice() {
            [(_, window)] => Ok(window.clone()),
            _ => this.unsupported(format!("`{}` takes one input", library.class_name())),
        };
        match &library.operation {
            Operation::MatMul(product) => self.matmul(&operands, product),
            Operation::Gemm(product) | Operation::BatchedMatMul(product) => self.gemm(&operands, product),
            Operation::Gemv(product) => self.gemv(&operands, product),
            Operation::Dot => self.dot(&operands),
            Operation::Reduce { wcr, axes, identity } => {
                self.reduce(only_input(self)?, &operands, wcr, axes.as_deref(), identity.as_ref())?;
                match library.implementation.as_deref() {
                    Some("CUDA (block)") => self.across_block(operands.output.first.clone(), wcr),
                    _ => Ok(()),
                }
            }
            Operation::Transpose => {
                let input = self.with_rank(only_input(self)?, 2)?;
                self.transpose(input, self.with_rank(operands.output.clone(), 2)?, operands.wcr)
            }
            Operation::TensorTranspose { axes, alpha, beta } => {
                self.permute(self.input(&operands, "_inp_tensor")?, &operands, axes, [alpha, beta])
            }
            Operation::Cholesky { lower } => {
                let [input, output] = [only_input(self)?, operands.output.clone()].map(|it| self.with_rank(it, 2));
                let [input, output] = [input?, output?].map(|it| it.transposed_if(!lower));
                self.agree(&input.axes[0], &input.axes[1])?;
                self.factorization(Routine::Cholesky, vec![input], output, operands.wcr)
            }
            Operation::Solve => {
                let matrix = self.with_rank(self.input(&operands, "_ain")?, 2)?;
                let as_columns = |side: Window| {
                    let is_a_row =
                        side.axes.first().is_some_and(|rows| rows.extent.is(1)) && !matrix.axes[0].extent.is(1);
                    self.with_rank(if is_a_row { side.squeezed() } else { side }, 2)
                };
                let [given, solution] = [self.input(&operands, "_bin")?, operands.output.clone()].map(as_columns);
                self.agree(&matrix.axes[0], &matrix.axes[1])?;
                self.factorization(Routine::Solve, vec![matrix, given?], solution?, operands.wcr)
            }
            Operation::Other => unreachable!("it has an expansion of its own"),
        }
    }

    /// Drops leading axes of extent 1, or adds trailing ones, to reach `rank`.
    pub(super) fn with_rank(&self, mut window: Window, rank: usize) -> Result<Window> {
        while window.axes.len() > rank {
            let Some(spare) = window.axes.iter().position(|axis| axis.extent.is(1)) else {
                return self.unsupported(format!("an operand has {} dimensions, where {rank} fit", window.axes.len()));
            };
            window.axes.remove(spare);
        }
        window.axes.resize(rank, Axis { extent: 1.into(), stride: 1.into(), along: None });
        Ok(window)
    }

    /// Refuses extents that provably differ, or where an axis of extent 1 has been taken for another.
    pub(super) fn agree(&self, first: &Axis, second: &Axis) -> Result<()> {
        match (&first.extent - &second.extent).as_constant() {
            None if first.extent.is(1) || second.extent.is(1) => {
                self.unsupported("the operands' shapes do not fit: an extent of 1 meets one that can vary")
            }
            Some(0) | None => Ok(()),
            Some(by) => {
                self.unsupported(format!("the operands' shapes do not fit: two extents differ by {}", by.abs()))
            }
        }
    }

    /// Emits a call, through a temporary where it cannot write its output directly.
    pub(super) fn call_routine(&mut self, mut call: Call, wcr: Option<&Expr>) -> Result<()> {
        let output = call.output.clone();
        if wcr.is_none() && call.inputs.iter().all(|input| !self.may_overlap(input, &output)) {
            self.emit(StatementKind::Call(Box::new(call)));
            return Ok(());
        }
        call.output = self.temporary("result", self.variables[output.variable()].ty, output.extents());
        if call.scalars.last().is_some_and(|beta| !beta.is(0)) {
            self.copy(output.clone(), call.output.clone(), None)?;
        }
        let result = call.output.clone();
        self.emit(StatementKind::Call(Box::new(call)));
        self.copy(result, output, wcr)
    }

    /// `input`, or a copy of it if writing `output` could change it.
    pub(super) fn apart_from(&mut self, input: Window, output: &Window) -> Result<Window> {
        if !self.may_overlap(&input, output) {
            return Ok(input);
        }
        let copy = self.temporary("operand", self.variables[input.variable()].ty, input.extents());
        self.copy(input, copy.clone(), None)?;
        Ok(copy)
    }

    /// An input that is the output itself needs no copy, where each part of it is read before that part is written.
    fn same_or_apart_from(&mut self, input: Window, output: &Window) -> Result<Window> {
        if input == *output { Ok(input) } else { self.apart_from(input, output) }
    }

    fn transpose(&mut self, input: Window, output: Window, wcr: Option<&Expr>) -> Result<()> {
        input.axes.iter().zip(output.axes.iter().rev()).try_for_each(|(a, b)| self.agree(a, b))?;
        self.call_routine(Call { routine: Routine::Transpose, inputs: vec![input], output, scalars: Vec::new() }, wcr)
    }

    pub(super) fn factorization(
        &mut self,
        routine: Routine,
        inputs: Vec<Window>,
        output: Window,
        wcr: Option<&Expr>,
    ) -> Result<()> {
        let ty = self.variables[output.variable()].ty;
        if !ty.is_native()
            || ty.integer_range().is_some()
            || inputs.iter().any(|input| self.variables[input.variable()].ty != ty)
        {
            return self
                .unsupported("the operands of this node must all be `float32`, `float64` or complex, and alike");
        }
        inputs.iter().try_for_each(|input| self.agree(&input.axes[0], &output.axes[0]))?;
        self.agree(&inputs[inputs.len() - 1].axes[1], &output.axes[1])?;
        self.call_routine(Call { routine, inputs, output, scalars: Vec::new() }, wcr)
    }

    pub(super) fn may_overlap(&self, first: &Window, second: &Window) -> bool {
        // An edge that is lowered later may point a reference at the other one.
        let is_pointed_to = |it: &Window| matches!(self.variables[it.variable()].role, crate::Role::Target(_));
        self.variables.memory_of(first.variable()) == self.variables.memory_of(second.variable())
            || self.has_references && [first, second].into_iter().any(is_pointed_to)
    }
}
