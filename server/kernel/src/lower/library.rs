//! Library nodes. Linear algebra becomes calls, which a later pass may expand; the rest becomes loops.

use sdfg_ir::{BinaryOp, Diagnostic, EdgeId, Expr, Library, NodeId, Operation, UNSUPPORTED};

use super::dataflow::{End, Flow};
use super::{Lowerer, Result};
use crate::{Axis, Call, Index, Routine, StatementKind, Value, Window};

/// A library node's edges.
pub(super) struct Operands<'p> {
    inputs: Vec<(&'p str, Window)>,
    pub output: Window,
    pub wcr: Option<&'p Expr>,
}

impl Operands<'_> {
    pub fn find(&self, connector: &str) -> Option<Window> {
        self.inputs.iter().find(|(name, _)| *name == connector).map(|(_, window)| window.clone())
    }
}

impl<'p> Lowerer<'p> {
    pub(super) fn library(&mut self, flow: &mut Flow<'p>, node: NodeId, library: &'p Library) -> Result<()> {
        if library.operation == Operation::Other {
            let message = format!("cannot generate code for the library node `{}`", library.class_name());
            let help = "expand it in DaCe first, with `sdfg.expand_library_nodes()`";
            return Err(Box::new(Diagnostic::new(&UNSUPPORTED, self.origin, message).help(help)));
        }
        let operands = self.operands(flow, node)?;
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
                self.reduce(only_input(self)?, &operands, wcr, axes.as_deref(), identity.as_ref())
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
            Operation::Other => unreachable!("refused above"),
        }
    }

    fn operands(&mut self, flow: &mut Flow<'p>, node: NodeId) -> Result<Operands<'p>> {
        let state = flow.state;
        let moves = |edge: &EdgeId| state.flow[*edge].memlet.data.is_some();
        let mut inputs = Vec::new();
        for edge in state.in_edges(node).into_iter().filter(moves) {
            let connector = state.flow[edge].destination_connector.as_deref().unwrap_or_default();
            inputs.push((connector, self.read_window(flow, edge)?));
        }
        let [edge] = state.out_edges(node).into_iter().filter(moves).collect::<Vec<_>>()[..] else {
            return self.unsupported("this library node must have one output");
        };
        Ok(Operands {
            inputs,
            output: self.reached(flow, edge, End::Destination)?.1,
            wcr: flow.memlet(edge).wcr.as_ref(),
        })
    }

    pub(super) fn input(&self, operands: &Operands, connector: &str) -> Result<Window> {
        operands.find(connector).map_or_else(|| self.unsupported(format!("this node has no input `{connector}`")), Ok)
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
    fn apart_from(&mut self, input: Window, output: &Window) -> Result<Window> {
        if !self.may_overlap(&input, output) {
            return Ok(input);
        }
        let copy = self.temporary("operand", self.variables[input.variable()].ty, input.extents());
        self.copy(input, copy.clone(), None)?;
        Ok(copy)
    }

    fn transpose(&mut self, input: Window, output: Window, wcr: Option<&Expr>) -> Result<()> {
        input.axes.iter().zip(output.axes.iter().rev()).try_for_each(|(a, b)| self.agree(a, b))?;
        self.call_routine(Call { routine: Routine::Transpose, inputs: vec![input], output, scalars: Vec::new() }, wcr)
    }

    fn factorization(
        &mut self,
        routine: Routine,
        inputs: Vec<Window>,
        output: Window,
        wcr: Option<&Expr>,
    ) -> Result<()> {
        let ty = self.variables[output.variable()].ty;
        if ty.integer_range().is_some() || inputs.iter().any(|input| self.variables[input.variable()].ty != ty) {
            return self.unsupported("the operands of this node must all have one floating-point type");
        }
        inputs.iter().try_for_each(|input| self.agree(&input.axes[0], &output.axes[0]))?;
        self.agree(&inputs[inputs.len() - 1].axes[1], &output.axes[1])?;
        self.call_routine(Call { routine, inputs, output, scalars: Vec::new() }, wcr)
    }

    fn permute(&mut self, input: Window, operands: &Operands, axes: &[i64], scalars: [&Expr; 2]) -> Result<()> {
        let output = operands.output.clone();
        let mut input = self.apart_from(input, &output)?;
        let mut sorted = axes.to_vec();
        sorted.sort_unstable();
        if !sorted.into_iter().eq(0..input.axes.len() as i64) || output.axes.len() != axes.len() {
            return self.unsupported("the axes are no permutation of the operands' dimensions");
        }
        input.axes = axes.iter().map(|axis| input.axes[*axis as usize].clone()).collect();
        input.axes.iter().zip(&output.axes).try_for_each(|(a, b)| self.agree(a, b))?;
        let (alpha, beta) = (self.value(scalars[0])?, self.value(scalars[1])?);
        self.for_each_index(&output.extents(), |this, indices| {
            let scaled = |factor: Value, window: &Window| {
                let element = this.variables.load(window.at(indices));
                if factor.is(1) { element } else { Value::binary(BinaryOp::Mul, factor, element) }
            };
            let mut value = scaled(alpha, &input);
            if !beta.is(0) {
                value = Value::binary(BinaryOp::Add, value, scaled(beta, &output));
            }
            this.write(output.at(indices), value, operands.wcr)
        })
    }

    fn reduce(
        &mut self,
        input: Window,
        operands: &Operands,
        wcr: &Expr,
        axes: Option<&[i64]>,
        identity: Option<&Expr>,
    ) -> Result<()> {
        let rank = input.axes.len() as i64;
        if axes.is_some_and(|axes| axes.iter().any(|axis| !(-rank..rank).contains(axis))) {
            return self.unsupported(format!("an axis of this reduction is not among its input's {rank} dimensions"));
        }
        let is_reduced = |at: usize| axes.is_none_or(|axes| axes.iter().any(|axis| axis.rem_euclid(rank) == at as i64));
        let kept: Vec<_> =
            (0..input.axes.len()).filter(|at| !is_reduced(*at) && !input.axes[*at].extent.is(1)).collect();
        let mut output = self.with_rank(operands.output.clone().squeezed(), kept.len())?;
        kept.iter().zip(&output.axes).try_for_each(|(at, axis)| self.agree(&input.axes[*at], axis))?;
        let input = self.apart_from(input, &output)?;
        let resolved_into = (operands.wcr.is_some() && identity.is_some()).then(|| {
            let partial = self.temporary("partial", self.variables[output.variable()].ty, output.extents());
            std::mem::replace(&mut output, partial)
        });
        if input.axes.iter().enumerate().all(|(at, axis)| !is_reduced(at) || axis.extent.is(1)) {
            // As in DaCe, a reduction over nothing is a copy.
            self.copy(input, output.clone(), operands.wcr.filter(|_| resolved_into.is_none()))?;
        } else {
            if let Some(identity) = identity {
                let identity = self.value(identity)?;
                self.fill(&output, identity)?;
            }
            self.for_each_index(&input.extents(), |this, indices| {
                let target: Vec<Index> = kept.iter().map(|at| indices[*at].clone()).collect();
                this.write(output.at(&target), this.variables.load(input.at(indices)), Some(wcr))
            })?;
        }
        resolved_into.map_or(Ok(()), |target| self.copy(output, target, operands.wcr))
    }

    pub(super) fn may_overlap(&self, first: &Window, second: &Window) -> bool {
        self.variables.memory_of(first.variable()) == self.variables.memory_of(second.variable())
    }
}
