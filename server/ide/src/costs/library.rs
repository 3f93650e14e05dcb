//! Library nodes, by their textbook algorithms. Each operand moves once.

use sdfg_ir::{Expr, ExprKind, Library, Memlet, NodeId, Operation, Product, Range, State, Subset};

use super::count::{Count, Ratio, Tally};
use super::dataflow::Conflicts;
use super::walk::Walker;

impl Walker<'_> {
    pub fn library(&self, state: &State, id: NodeId, library: &Library) -> Tally {
        let operations = self.arithmetic(state, id, &library.operation);
        let operations =
            operations.unwrap_or_else(|| Count::unknown("sdfg does not know what a library node computes"));
        Tally::computing(operations)
            + self.operands(state, id, Conflicts::ResolvedHere, |_, memlet| self.elements(memlet))
    }

    fn arithmetic(&self, state: &State, id: NodeId, operation: &Operation) -> Option<Count> {
        let inputs: Vec<_> = state.in_edges(id).into_iter().map(|edge| &state.flow[edge]).collect();
        let named =
            |name| inputs.iter().find(|it| it.destination_connector.as_deref() == Some(name))?.memlet.subset.as_ref();
        let only = || inputs.iter().find_map(|edge| edge.memlet.subset.as_ref());
        let outputs = state.out_edges(id).into_iter().map(|edge| &state.flow[edge].memlet);
        let output = outputs.into_iter().find_map(|memlet: &Memlet| memlet.subset.as_ref())?;
        let each = |subset: &Subset, operations| self.times(Count::of(operations), subset);
        let side = |matrix: &Subset| long(matrix).first().map_or(1.into(), |range| self.span(range).length());
        Some(match operation {
            Operation::MatMul(product) | Operation::Gemm(product) | Operation::BatchedMatMul(product) => {
                let inner = contracted(named("_a")?, named("_b")?, output, product);
                self.times(each(output, 2), &inner).plus(each(output, scalings(&product.alpha, &product.beta)))
            }
            Operation::Gemv(product) => {
                each(named("_A")?, 2).plus(each(output, scalings(&product.alpha, &product.beta)))
            }
            Operation::Dot => each(named("_x")?, 2),
            Operation::Reduce { .. } => each(only()?, 1),
            Operation::Transpose => Count::default(),
            Operation::TensorTranspose { alpha, beta, .. } => each(output, scalings(alpha, beta)),
            Operation::Cholesky { .. } => {
                let n = side(only()?);
                Count::of(1).times(&[n.clone() + 1, n.clone() * 2 + 1, n], &[], Ratio(1, 6))
            }
            Operation::Solve => {
                let n = side(named("_ain")?);
                let substitution = each(output, 1).times(&[n.clone() * 2 - 1], &[], Ratio(1, 1));
                Count::of(1).times(&[n.clone() - 1, n.clone() * 4 + 1, n], &[], Ratio(1, 6)).plus(substitution)
            }
            Operation::Other => return None,
        })
    }
}

/// The ranges of more than one index.
fn long(subset: &Subset) -> Vec<&Range> {
    subset.0.iter().filter(|range| !range.count().is_some_and(|count| count.is(1))).collect()
}

/// What a product sums over. Where the operands do not fit as they are written, their ranges of one index are dropped.
fn contracted(a: &Subset, b: &Subset, output: &Subset, product: &Product) -> Subset {
    fn from_end<'r>(ranges: &[&'r Range], skips_one: bool) -> Option<&'r Range> {
        ranges.iter().rev().nth(usize::from(skips_one && ranges.len() > 1)).copied()
    }
    if long(output).is_empty() {
        return a.clone();
    }
    let of_a = from_end(&Vec::from_iter(&a.0), product.transpose_a);
    let of_b = from_end(&Vec::from_iter(&b.0), !product.transpose_b);
    let fits = of_a.map(Range::count) == of_b.map(Range::count);
    Subset(if fits { of_a } else { from_end(&long(a), product.transpose_a) }.into_iter().cloned().collect())
}

/// The operations for one element of `alpha * value + beta * output`.
fn scalings(alpha: &Expr, beta: &Expr) -> usize {
    let is = |expr: &Expr, number: f64| match *expr.kind() {
        ExprKind::Int(value, _) => value as f64 == number,
        ExprKind::Float(value, _) | ExprKind::Complex(value, 0.0, _) => value == number,
        _ => false,
    };
    usize::from(!is(alpha, 1.0)) + if is(beta, 0.0) { 0 } else { 1 + usize::from(!is(beta, 1.0)) }
}
