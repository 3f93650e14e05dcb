//! Sums of products over named axes: the vector routines of BLAS, Einsum and TensorDot.

use sdfg_ir::{BinaryOp, Expr, Function, Product};

use super::{Operands, Ports};
use crate::lower::{Lowerer, Result};
use crate::{Axis, Call, Fold, Index, Routine, StatementKind, Value, Window};

/// An array with a letter for each of its axes.
struct Term {
    window: Window,
    letters: Vec<usize>,
}

impl Term {
    /// The window whose first element is at `indices` along `looped`, and that has the axes `kept`.
    fn part(&self, looped: &[usize], indices: &[Index], kept: &[usize]) -> Window {
        let index =
            |letter: &usize| looped.iter().position(|it| it == letter).map_or(0.into(), |at| indices[at].clone());
        let starts: Vec<_> = self.letters.iter().map(index).collect();
        let extent =
            |(axis, letter): (&Axis, &usize)| if kept.contains(letter) { axis.extent.clone() } else { 1.into() };
        let extents = self.window.axes.iter().zip(&self.letters).map(|it| (1.into(), extent(it))).collect();
        let mut window = self.window.slice(&starts, extents);
        let axis = |letter| window.axes[self.letters.iter().position(|it| it == letter).expect("it is kept")].clone();
        window.axes = kept.iter().map(axis).collect();
        window
    }
}

impl<'p> Lowerer<'p> {
    pub(super) fn axpy(&mut self, ports: &Ports<'p>) -> Result<()> {
        let operands = self.operands(ports)?;
        let output = self.with_rank(operands.output.clone(), 1)?;
        let [x, y] =
            ["_x", "_y"].map(|name| self.element_wise_input(&operands, name).and_then(|it| self.with_rank(it, 1)));
        let (x, y, factor) = (x?, y?, self.factor(ports, "a", Expr::name("a"))?);
        // `n` counts lanes, and may stop short of the operands' ends.
        let lanes = i64::from(self.variables[x.variable()].ty.lanes().unwrap_or(1));
        let count = match ports.properties.expression("n").map(|n| self.size(&n)).transpose()? {
            Some(n) if self.variables.can_evaluate(&n) => Index::op(sdfg_ir::poly::Op::TruncDiv, n, lanes.into()),
            _ => output.axes[0].extent.clone(),
        };
        self.for_each_index(&[count], |this, at| {
            let scaled = this.scaled(&factor, this.variables.load(x.at(at)))?;
            let sum = this.operation(BinaryOp::Add, scaled, this.variables.load(y.at(at)), false)?;
            this.write(output.at(at), sum, operands.wcr)
        })
    }

    pub(super) fn ger(&mut self, ports: &Ports<'p>) -> Result<()> {
        let operands = self.operands(ports)?;
        let [x, y] = ["_x", "_y"].map(|name| self.safe_input(&operands, name).and_then(|it| self.with_rank(it, 1)));
        let (x, y, matrix) = (x?, y?, self.element_wise_input(&operands, "_A")?);
        let (matrix, output) = (self.with_rank(matrix, 2)?, self.with_rank(operands.output.clone(), 2)?);
        let alpha = self.factor(ports, "alpha", Expr::int(1))?;
        self.for_each_index(&output.extents(), |this, at| {
            let scaled = this.scaled(&alpha, this.variables.load(x.at(&at[..1])))?;
            let product = this.operation(BinaryOp::Mul, scaled, this.variables.load(y.at(&at[1..])), false)?;
            let sum = this.operation(BinaryOp::Add, product, this.variables.load(matrix.at(at)), false)?;
            this.write(output.at(at), sum, operands.wcr)
        })
    }

    /// A dot product with a length of its own, or with its first operand conjugated.
    pub(super) fn sized_dot(&mut self, ports: &Ports<'p>) -> Result<()> {
        self.numbers_only(ports.windows())?;
        let mut operands = self.operands(ports)?;
        let length = ports.properties.expression("n").map(|n| self.index(&n)).transpose()?;
        for (connector, window) in &mut operands.inputs {
            *window = self.with_rank(window.clone(), 1)?;
            if let Some(length) = &length {
                *window = window.slice(&[0.into()], vec![(1.into(), length.clone())]);
            }
            if *connector == "_x" && ports.properties.flag("conjugate") == Some(true) {
                let conjugate = self.temporary("conjugate", self.variables[window.variable()].ty, window.extents());
                self.for_each_index(&window.extents(), |this, at| {
                    this.write(
                        conjugate.at(at),
                        Value::call(Function::Conj, vec![this.variables.load(window.at(at))]),
                        None,
                    )
                })?;
                *window = conjugate;
            }
        }
        self.dot(&operands)
    }

    /// The sizes `m` and `n` repeat those of the operands.
    pub(super) fn sized_gemv(&mut self, ports: &Ports<'p>) -> Result<()> {
        self.numbers_only(ports.windows())?;
        let factor = |key, default| ports.properties.expression(key).unwrap_or(Expr::int(default));
        let transpose_a = ports.properties.flag("transA") == Some(true);
        let product = Product { transpose_a, transpose_b: false, alpha: factor("alpha", 1), beta: factor("beta", 0) };
        self.gemv(&self.operands(ports)?, &product)
    }

    /// The operands come in the order of their connectors' names.
    pub(super) fn einsum(&mut self, ports: &Ports<'p>) -> Result<()> {
        let mut operands = self.operands(ports)?;
        operands.inputs.sort_by_key(|(connector, _)| *connector);
        let formula = ports.properties.text("einsum_str").unwrap_or_default().replace(' ', "");
        let (inputs, output) = formula.split_once("->").map_or((formula.as_str(), None), |(a, b)| (a, Some(b)));
        let letters = |text: &str| text.bytes().map(usize::from).collect::<Vec<_>>();
        let is_letters = |text: &str| text.bytes().all(|letter| letter.is_ascii_alphabetic());
        if inputs.split(',').count() != operands.inputs.len() || !inputs.split(',').chain(output).all(is_letters) {
            return self
                .unsupported(format!("the formula `{formula}` does not have letters for each of this node's inputs"));
        }
        let once = (b'A'..=b'z').filter(|it| it.is_ascii_alphabetic() && inputs.matches(char::from(*it)).count() == 1);
        let output = output.map_or_else(|| once.map(usize::from).collect(), letters);
        let scalars = [self.factor(ports, "alpha", Expr::int(1))?, self.factor(ports, "beta", Expr::int(0))?];
        self.contract(&operands, inputs.split(',').map(letters).collect(), output, scalars)
    }

    pub(super) fn tensor_dot(&mut self, ports: &Ports<'p>) -> Result<()> {
        let mut operands = self.operands(ports)?;
        let [left, right] = ["_left_tensor", "_right_tensor"].map(|name| Ok((name, self.input(&operands, name)?)));
        operands.inputs = [left, right].into_iter().collect::<Result<_>>()?;
        let [left_rank, right_rank] = [0, 1].map(|at| operands.inputs[at].1.axes.len());
        let axes = |key, rank: usize| {
            let axis = |it: Expr| usize::try_from(it.as_int()?).ok().filter(|axis| *axis < rank);
            ports.properties.expressions(key).unwrap_or_default().into_iter().map(axis).collect::<Option<Vec<_>>>()
        };
        let lists = axes("left_axes", left_rank).zip(axes("right_axes", right_rank));
        let Some((left_axes, right_axes)) = lists.filter(|(left, right)| left.len() == right.len()) else {
            return self.unsupported("the axes of this node are no pairs of its operands' dimensions");
        };
        let paired = |axis| right_axes.iter().position(|it| *it == axis).map_or(left_rank + axis, |at| left_axes[at]);
        let (left, right): (Vec<_>, Vec<_>) = ((0..left_rank).collect(), (0..right_rank).map(paired).collect());
        let mut output: Vec<_> = left.iter().chain(&right).copied().filter(|it| !left_axes.contains(it)).collect();
        match axes("permutation", output.len()) {
            Some(order) if order.len() == output.len() => output = order.into_iter().map(|at| output[at]).collect(),
            Some(order) if order.is_empty() => {}
            _ => return self.unsupported("the permutation of this node does not fit its result"),
        }
        self.contract(&operands, vec![left, right], output, [1, 0].map(|it| Value::size(it.into())))
    }

    fn term(&self, window: Window, letters: Vec<usize>) -> Result<Term> {
        Ok(Term { window: self.with_rank(window, letters.len())?, letters })
    }

    /// `output = alpha * sum of the inputs' products + beta * output`.
    fn contract(
        &mut self,
        operands: &Operands,
        inputs: Vec<Vec<usize>>,
        output: Vec<usize>,
        [alpha, beta]: [Value; 2],
    ) -> Result<()> {
        self.numbers_only(operands.inputs.iter().map(|(_, window)| window).chain([&operands.output]))?;
        let mut terms = Vec::new();
        for ((_, window), letters) in operands.inputs.iter().zip(inputs) {
            let window = self.apart_from(window.clone(), &operands.output)?;
            terms.push(self.term(window, letters)?);
        }
        let target = self.term(operands.output.clone(), output)?;
        let ty = self.variables[target.window.variable()].ty;
        let mut axes: Vec<(usize, &Axis)> = Vec::new();
        for (letter, axis) in [&target].into_iter().chain(&terms).flat_map(|it| it.letters.iter().zip(&it.window.axes))
        {
            match axes.iter().find(|(known, _)| known == letter) {
                Some((_, first)) => self.agree(first, axis)?,
                None => axes.push((*letter, axis)),
            }
        }
        let window = match operands.wcr {
            Some(_) => self.temporary("result", ty, target.window.extents()),
            None => target.window.clone(),
        };
        let result = Term { window, letters: target.letters.clone() };
        if !beta.is(1) || operands.wcr.is_some() {
            self.for_each_index(&result.window.extents(), |this, at| {
                let old = this.variables.load(target.window.at(at));
                let start =
                    if beta.is(0) || operands.wcr.is_some() { Value::zero(ty) } else { this.scaled(&beta, old)? };
                this.write(result.window.at(at), start, None)
            })?;
        }
        let product = matrix_product(&terms, &result);
        axes.retain(|(letter, _)| product.is_none_or(|letters| !letters.contains(letter)));
        let (looped, extents): (Vec<_>, Vec<_>) =
            axes.iter().map(|(letter, axis)| (*letter, axis.extent.clone())).unzip();
        self.for_each_index(&extents, |this, at| {
            if let Some([m, n, k]) = product {
                let inputs = vec![terms[0].part(&looped, at, &[m, k]), terms[1].part(&looped, at, &[k, n])];
                let (output, scalars) = (result.part(&looped, at, &[m, n]), vec![alpha.cast(ty), Value::whole(1, ty)]);
                return this.call_routine(Call { routine: Routine::Gemm, inputs, output, scalars }, None);
            }
            let factors = terms.iter().map(|term| this.variables.load(term.part(&looped, at, &[]).first));
            let product =
                factors.reduce(|all, next| Value::binary(BinaryOp::Mul, all, next)).expect("there is an input");
            let added = this.scaled(&alpha, product)?.cast(ty);
            this.emit(StatementKind::Update(result.part(&looped, at, &[]).first, Fold::Sum, added));
            Ok(())
        })?;
        operands.wcr.map_or(Ok(()), |wcr| self.copy(result.window, target.window, Some(wcr)))
    }
}

/// The letters of the rows, the columns and the sum of a matrix product within the contraction, if it has one.
fn matrix_product(terms: &[Term], result: &Term) -> Option<[usize; 3]> {
    let [a, b] = terms else { return None };
    let count = |term: &Term, letter: usize| term.letters.iter().filter(|it| **it == letter).count();
    let last = |of: &Term, counts: [usize; 3]| {
        let long = of.letters.iter().zip(&of.window.axes).filter(|(_, axis)| !axis.extent.is(1));
        long.map(|(letter, _)| *letter).rfind(|letter| [a, b, result].map(|term| count(term, *letter)) == counts)
    };
    Some([last(a, [1, 0, 1])?, last(b, [0, 1, 1])?, last(a, [1, 1, 0])?])
}
