//! Products of a matrix in compressed sparse rows.

use sdfg_ir::Expr;

use super::Ports;
use super::product::broadcast;
use crate::lower::{Lowerer, Result};
use crate::{Fold, For, Index, StatementKind, Value};

impl<'p> Lowerer<'p> {
    /// `c = alpha * a @ b + beta * c`, where `b` and `c` are matrices or vectors.
    pub(super) fn sparse_product(&mut self, ports: &Ports<'p>) -> Result<()> {
        self.numbers_only(ports.windows())?;
        let operands = self.operands(ports)?;
        if operands.wcr.is_some() {
            return self.unsupported("cannot generate code for a sparse product with conflict resolution");
        }
        let rank = if ports.class == "CSRMM" { 2 } else { 1 };
        let mut input = |name, rank| self.safe_input(&operands, name).and_then(|it| self.with_rank(it, rank));
        let (starts, columns, values) = (input("_a_rows", 1)?, input("_a_cols", 1)?, input("_a_vals", 1)?);
        let dense = input("_b", rank)?.transposed_if(ports.properties.flag("transB") == Some(true));
        let output = self.with_rank(operands.output.clone(), rank)?;
        let ty = self.variables[output.variable()].ty;
        let (alpha, beta) = (self.factor(ports, "alpha", Expr::int(1))?, self.factor(ports, "beta", Expr::int(0))?);
        let added = match operands.find("_cin") {
            Some(added) if added.axes.len() > rank => self.with_rank(added, rank)?,
            added => added.unwrap_or(output.clone()),
        };
        let added = if beta.is(0) { added } else { self.same_or_apart_from(added, &output)? };
        self.for_each_index(&output.extents(), |this, at| {
            let old = this.variables.load(added.at(&broadcast(&added, at, 0)));
            let start = if beta.is(0) { Value::zero(ty) } else { this.scaled(&beta, old)? };
            this.write(output.at(at), start, None)
        })?;
        self.for_each_index(&output.extents()[..1], |this, row| {
            let [start, end] =
                [0, 1].map(|next| this.as_index(this.variables.load(starts.at(&[row[0].clone() + next]))));
            let counter = this.variables.counter("entry", this.origin);
            let entry = [Index::variable(counter)];
            let body = this.block_of(|this| {
                let column = this.as_index(this.variables.load(columns.at(&entry)));
                let weight = this.scaled(&alpha, this.variables.load(values.at(&entry)))?;
                let weight = this.named_once(weight);
                this.for_each_index(&output.extents()[1..], |this, across| {
                    let element = this.variables.load(dense.at(&[&[column], across].concat()));
                    let product = Value::binary(sdfg_ir::BinaryOp::Mul, weight, element).cast(ty);
                    this.emit(StatementKind::Update(output.at(&[row, across].concat()), Fold::Sum, product));
                    Ok(())
                })
            })?;
            this.emit(StatementKind::For(Box::new(For { start, ..For::over(counter, &end, body) })));
            Ok(())
        })
    }
}
