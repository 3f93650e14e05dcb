//! The nodes that the runtime computes in place: LAPACK's factorizations, and Fourier transforms.

use sdfg_ir::{BinaryOp, Expr, Prim};

use super::Ports;
use crate::lower::{Lowerer, Result};
use crate::{Helper, Invocation, Invoked, Place, Routine, StatementKind, Value, Window};

impl<'p> Lowerer<'p> {
    /// As the runtime takes a vector or a matrix: its first element, and its strides.
    fn strided(&mut self, window: &Window) -> Value {
        let strides = window.axes.iter().map(|axis| Value::size(axis.stride.clone()));
        Value::list([self.address(window.first.clone())].into_iter().chain(strides).collect())
    }

    pub(super) fn lapack(&mut self, ports: &Ports<'p>) -> Result<()> {
        let (name, given, result) = match ports.class {
            "Getrf" => ("getrf", "_xin", "_xout"),
            "Getri" => ("getri", "_xin", "_xout"),
            "Getrs" => ("getrs", "_rhs_in", "_rhs_out"),
            _ => ("potrf", "_xin", "_xout"),
        };
        let (given, result) = (self.needed(ports.input(given), given)?, self.needed(ports.output(result), result)?);
        let ty = self.variables[result.window.variable()].ty;
        let factors = ports.input("_a").map(|port| &port.window);
        if !ty.is_native()
            || ty.integer_range().is_some()
            || factors.is_some_and(|it| self.variables[it.variable()].ty != ty)
        {
            return self
                .unsupported("the matrices of this node must all be `float32`, `float64` or complex, and alike");
        }
        let pivots = ports.input("_ipiv").or(ports.output("_ipiv"));
        if result.wcr.is_some()
            || pivots.is_some_and(|it| it.wcr.is_some() || self.variables[it.window.variable()].ty != Prim::Int32)
        {
            return self
                .unsupported("this node writes in place, without conflict resolution, and its pivots are `int32`");
        }
        if given.window != result.window {
            self.copy(given.window.clone(), result.window.clone(), None)?;
        }
        let is_upper = name == "potrf" && ports.properties.flag("lower") == Some(false);
        let matrix = self.with_rank(result.window.clone(), 2)?.transposed_if(is_upper);
        let sizes = if matches!(name, "getrf" | "getrs") { 2 } else { 1 };
        let mut arguments: Vec<_> = matrix.extents().into_iter().take(sizes).map(Value::size).collect();
        if name == "getrs" {
            let factors = self.with_rank(self.needed(ports.input("_a"), "_a")?.window.clone(), 2)?;
            self.agree(&factors.axes[0], &matrix.axes[0])?;
            arguments.push(self.strided(&factors));
        }
        arguments.push(self.strided(&matrix));
        if name != "potrf" {
            let pivots = self.with_rank(self.needed(pivots, "_ipiv")?.window.clone(), 1)?;
            arguments.push(self.strided(&pivots));
        }
        let status = self.local("status", Prim::Int32);
        let callee = Invoked::Runtime(Helper { module: "lapack", name }, Some(ty));
        self.emit(StatementKind::Invoke(Box::new(Invocation {
            callee,
            arguments,
            result: Some(Place::scalar(status)),
        })));
        let reported = ports.output("_res");
        reported.map_or(Ok(()), |port| self.write(port.window.first.clone(), self.load_scalar(status), port.wcr))
    }

    pub(super) fn inverse(&mut self, ports: &Ports<'p>) -> Result<()> {
        self.numbers_only(ports.windows())?;
        let operands = self.operands(ports)?;
        let matrix = self.with_rank(self.input(&operands, "_ain")?, 2)?;
        self.agree(&matrix.axes[0], &matrix.axes[1])?;
        let identity = self.temporary("identity", self.variables[matrix.variable()].ty, matrix.extents());
        self.for_each_index(&matrix.extents(), |this, at| {
            let is_diagonal = Value::compare(BinaryOp::Eq, at[0].clone(), at[1].clone());
            this.write(identity.at(at), is_diagonal, None)
        })?;
        let output = self.with_rank(operands.output, 2)?;
        self.factorization(Routine::Solve, vec![matrix, identity], output, operands.wcr)
    }

    /// Along every axis, in double precision.
    pub(super) fn fourier(&mut self, ports: &Ports<'p>) -> Result<()> {
        self.numbers_only(ports.windows())?;
        let operands = self.operands(ports)?;
        let (input, output) = (self.input(&operands, "_inp")?.squeezed(), operands.output.clone().squeezed());
        let output = self.with_rank(output, input.axes.len())?;
        input.axes.iter().zip(&output.axes).try_for_each(|(a, b)| self.agree(a, b))?;
        let spectrum = self.temporary("spectrum", Prim::Complex128, input.extents());
        self.copy(input, spectrum.clone(), None)?;
        let helper = Helper { module: "fft", name: if ports.class == "FFT" { "fft" } else { "inverse_fft" } };
        for axis in 0..spectrum.axes.len() {
            let mut lines = spectrum.clone();
            let along = lines.axes.remove(axis);
            self.for_each_index(&lines.extents(), |this, at| {
                let line = this.strided(&Window { first: lines.at(at), axes: vec![along.clone()] });
                this.invoke(helper, vec![Value::size(along.extent), line]);
                Ok(())
            })?;
        }
        let factor = self.factor(ports, "factor", Expr::int(1))?;
        self.for_each_index(&spectrum.extents(), |this, at| {
            let value = this.scaled(&factor, this.variables.load(spectrum.at(at)))?;
            this.write(output.at(at), value, operands.wcr)
        })
    }
}
