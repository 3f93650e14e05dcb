//! The nodes that reorder or reduce the axes of an array.

use sdfg_ir::{BinaryOp, Expr};

use super::Operands;
use crate::lower::{Lowerer, Result};
use crate::{Index, Value, Window};

impl Lowerer<'_> {
    pub(super) fn permute(
        &mut self,
        input: Window,
        operands: &Operands,
        axes: &[i64],
        scalars: [&Expr; 2],
    ) -> Result<()> {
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
            let scaled = |factor: Value, window: &Window| this.variables.load(window.at(indices)).scaled_by(&factor);
            let mut value = scaled(alpha, &input);
            if !beta.is(0) {
                value = Value::binary(BinaryOp::Add, value, scaled(beta, &output));
            }
            this.write(output.at(indices), value, operands.wcr)
        })
    }

    pub(super) fn reduce(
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
}
