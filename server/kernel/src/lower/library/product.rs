//! Products of matrices and vectors.

use sdfg_ir::{Expr, Product};

use super::Operands;
use crate::lower::{Lowerer, Result};
use crate::{Call, Index, Routine, Value, Window};

impl Lowerer<'_> {
    /// NumPy's `@`. Where the operands' shapes do not fit its rules, axes of extent 1 are dropped first.
    pub(super) fn matmul(&mut self, operands: &Operands, product: &Product) -> Result<()> {
        let (a, b) = (self.input(operands, "_a")?, self.input(operands, "_b")?);
        let fits = fits_as_written(&a, &b, &operands.output, product);
        let rank = |window: &Window| if fits { window.axes.len() } else { window.clone().squeezed().axes.len() };
        match (rank(&a), rank(&b)) {
            _ if a.axes.len() == 2 && b.axes.len() == 2 && rank(&operands.output) == 2 => self.gemm(operands, product),
            (2.., 2..) => self.gemm(operands, product),
            (2, 1) => self.matrix_vector(operands, product, (a, product.transpose_a), b, operands.find("_cin")),
            (1, 2) => self.matrix_vector(operands, product, (b, !product.transpose_b), a, operands.find("_cin")),
            (1, 1) if operands.output.is_one_element() && is_plain(product) => self.inner_product(operands, a, b),
            (1, 1) if operands.output.is_one_element() => {
                let row = self.with_rank(a.squeezed(), 2)?;
                self.matrix_vector(operands, product, (row, true), b, operands.find("_cin"))
            }
            _ => self.gemm(operands, product),
        }
    }

    /// Axes before the last two are a batch, which broadcasts.
    pub(super) fn gemm(&mut self, operands: &Operands, product: &Product) -> Result<()> {
        let matrices = |this: &Self, window: Window, transpose: bool| {
            let window = this.with_rank(window.clone(), window.squeezed().axes.len().max(2))?;
            Ok(window.transposed_if(transpose)) as Result<Window>
        };
        let (a, b, c) = (self.input(operands, "_a")?, self.input(operands, "_b")?, operands.output.clone());
        let ranks_match = c.axes.len() == a.axes.len().max(b.axes.len()) && a.axes.len().min(b.axes.len()) >= 2;
        let is_one_product = [&a, &b, &c].iter().all(|window| Window::clone(window).squeezed().axes.len() == 2);
        // A batch of single rows times one matrix is one product, and much faster as that.
        let stacks_rows = b.axes.len() == 2 && !product.transpose_a;
        let is_one_product = is_one_product && (stacks_rows || !fits_as_written(&a, &b, &c, product));
        let (mut a, mut b, c) = if ranks_match && !is_one_product {
            (a.transposed_if(product.transpose_a), b.transposed_if(product.transpose_b), c)
        } else {
            (
                matrices(self, a, product.transpose_a)?,
                matrices(self, b, product.transpose_b)?,
                matrices(self, c, false)?,
            )
        };
        let batch = c.axes.len() - 2;
        if a.axes.len().max(b.axes.len()) > c.axes.len() {
            return self.unsupported("the output of this product has fewer dimensions than an input");
        }
        for input in [&a, &b] {
            let pairs = input.axes.iter().rev().zip(c.axes.iter().rev()).skip(2);
            pairs.filter(|(axis, _)| !axis.extent.is(1)).try_for_each(|(axis, whole)| self.agree(axis, whole))?;
        }
        if c.axes[..batch].iter().any(|axis| !axis.extent.is(1)) {
            // One product of the batch must not overwrite what a later one reads.
            (a, b) = (self.same_or_apart_from(a, &c)?, self.same_or_apart_from(b, &c)?);
        }
        let added = operands.find("_c").or(operands.find("_cin"));
        let scalars = self.scale(operands, product, [&mut a, &mut b], &c, added)?;
        self.for_each_index(&c.extents()[..batch], |this, indices| {
            let [a, b, output] = [&a, &b, &c].map(|window| window.fixed(&broadcast(window, indices, 2)));
            this.agree(&a.axes[1], &b.axes[0])?;
            this.agree(&a.axes[0], &output.axes[0])?;
            this.agree(&b.axes[1], &output.axes[1])?;
            this.call_routine(Call { routine: Routine::Gemm, inputs: vec![a, b], output, scalars }, operands.wcr)
        })
    }

    pub(super) fn gemv(&mut self, operands: &Operands, product: &Product) -> Result<()> {
        let matrix = (self.input(operands, "_A")?, product.transpose_a);
        self.matrix_vector(operands, product, matrix, self.input(operands, "_x")?, operands.find("_y"))
    }

    fn matrix_vector(
        &mut self,
        operands: &Operands,
        product: &Product,
        (matrix, transpose): (Window, bool),
        vector: Window,
        added: Option<Window>,
    ) -> Result<()> {
        let mut matrix = self.with_rank(matrix, 2)?.transposed_if(transpose);
        let (mut vector, output) = (self.with_rank(vector, 1)?, self.with_rank(operands.output.clone(), 1)?);
        self.agree(&matrix.axes[0], &output.axes[0])?;
        self.agree(&matrix.axes[1], &vector.axes[0])?;
        let scalars =
            self.scale(operands, product, [&mut matrix, &mut vector], &output, added.map(Window::squeezed))?;
        self.call_routine(Call { routine: Routine::Gemv, inputs: vec![matrix, vector], output, scalars }, operands.wcr)
    }

    pub(super) fn dot(&mut self, operands: &Operands) -> Result<()> {
        self.inner_product(operands, self.input(operands, "_x")?, self.input(operands, "_y")?)
    }

    fn inner_product(&mut self, operands: &Operands, x: Window, y: Window) -> Result<()> {
        let (x, y, output) =
            (self.with_rank(x, 1)?, self.with_rank(y, 1)?, self.with_rank(operands.output.clone(), 0)?);
        self.agree(&x.axes[0], &y.axes[0])?;
        self.call_routine(Call { routine: Routine::Dot, inputs: vec![x, y], output, scalars: Vec::new() }, operands.wcr)
    }

    /// `alpha` and `beta`. What `beta` scales is first copied to the output, unless it is there already.
    /// The `inputs` that this could change are saved before.
    fn scale(
        &mut self,
        operands: &Operands,
        product: &Product,
        inputs: [&mut Window; 2],
        output: &Window,
        added: Option<Window>,
    ) -> Result<Vec<Value>> {
        let ty = self.variables[output.variable()].ty;
        let (alpha, mut beta) = (self.value(&product.alpha)?.cast(ty), self.value(&product.beta)?.cast(ty));
        let is_in_place = |added: &Window| added.clone().squeezed() == output.clone().squeezed();
        match added.filter(|added| !beta.is(0) && !is_in_place(added)) {
            Some(added) if added.axes.len() > output.axes.len() || operands.wcr.is_some() => {
                return self.unsupported("cannot generate code for what this product adds to its output");
            }
            Some(added) => {
                for input in inputs {
                    *input = self.apart_from(input.clone(), output)?;
                }
                let added = self.apart_from(added, output)?;
                self.for_each_index(&output.extents(), |this, indices| {
                    this.assign(output.at(indices), this.variables.load(added.at(&broadcast(&added, indices, 0))));
                    Ok(())
                })?;
            }
            // Conflict resolution already takes the old value in.
            None if operands.wcr.is_some() => beta = Value::whole(0, ty),
            None => {}
        }
        Ok(vec![alpha, beta])
    }
}

/// Whether the shapes are provably those of NumPy's product of two vectors, matrices or batches of matrices.
fn fits_as_written(a: &Window, b: &Window, output: &Window, product: &Product) -> bool {
    let turned = |window: &Window, transpose: bool| window.clone().transposed_if(transpose).extents();
    let (a, b, c) = (turned(a, product.transpose_a), turned(b, product.transpose_b), output.extents());
    match (a.as_slice(), b.as_slice(), c.as_slice()) {
        ([.., m, k], [.., inner, n], [.., rows, columns]) => {
            (m, k, n) == (rows, inner, columns) && c.len() == a.len().max(b.len())
        }
        ([m, k], [inner], [rows]) | ([inner], [k, m], [rows]) => (m, k) == (rows, inner),
        ([k], [inner], _) => k == inner && output.is_one_element(),
        _ => false,
    }
}

fn is_plain(product: &Product) -> bool {
    let is = |expr: &Expr, number| Index::from_expr(expr, &mut |_| None).is_some_and(|it| it.is(number));
    is(&product.alpha, 1) && is(&product.beta, 0)
}

/// NumPy's broadcasting of `indices` to the axes of `window` before its last `inner` ones.
pub(super) fn broadcast(window: &Window, indices: &[Index], inner: usize) -> Vec<Index> {
    let axes = &window.axes[..window.axes.len() - inner];
    let pairs = axes.iter().zip(&indices[indices.len() - axes.len()..]);
    pairs.map(|(axis, index)| if axis.extent.is(1) { 0.into() } else { index.clone() }).collect()
}
