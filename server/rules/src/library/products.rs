//! Products that may have a batch of matrices.

use sdfg_ir::{Diagnostic, Product};

use super::operands::{Call, Extent, Operand, shown, squeezed};
use super::patterns::{self, Signature};
use crate::differences::always_differ;

/// Extents of 1 leave open what is a batch, so any reading that fits will do.
pub(super) fn mismatch(call: &Call, signature: &Signature, product: &Product) -> Option<Diagnostic> {
    let operands = [call.input("_a")?, call.input("_b")?, call.output("_c")?];
    let as_one_product = patterns::mismatch(call, signature)?;
    let [a, b, _] = operands;
    if a.shape.len().max(b.shape.len()) <= 2 {
        return Some(as_one_product);
    }
    let readings = |operand: &Operand| [operand.shape.clone(), squeezed(&operand.shape)];
    let mut first = None;
    for left in readings(a).iter().filter(|shape| shape.len() >= 2) {
        for right in readings(b).iter().filter(|shape| shape.len() >= 2) {
            first.get_or_insert(batch_conflict(operands, [left, right], product)?);
        }
    }
    Some(first.map_or(as_one_product, |problem| call.misfit(problem, "pass subsets whose extents agree")))
}

fn batch_conflict([a, b, c]: [&Operand; 3], [left, right]: [&[Extent]; 2], product: &Product) -> Option<String> {
    let matrix = |shape: &[Extent], transpose: bool| {
        let (rows, columns) = (shape[shape.len() - 2].clone(), shape[shape.len() - 1].clone());
        if transpose { (columns, rows) } else { (rows, columns) }
    };
    let ((rows, inner), (other_inner, columns)) =
        (matrix(left, product.transpose_a), matrix(right, product.transpose_b));
    let meets = |first: &Extent, second: &Extent| format!("`{first}` of `{}` meets `{second}` of `{}`", a.data, b.data);
    if always_differ(&inner, &other_inner) {
        return Some(meets(&inner, &other_inner));
    }
    let one = Extent::from(1);
    let mut result = vec![columns, rows];
    for back in 3..=left.len().max(right.len()) {
        let [first, second] = [left, right].map(|shape| shape.len().checked_sub(back).map_or(&one, |at| &shape[at]));
        if !first.is(1) && !second.is(1) && always_differ(first, second) {
            return Some(meets(first, second));
        }
        result.push(if first.is(1) { second } else { first }.clone());
    }
    result.reverse();
    // The output may have a longer batch, over which both inputs are repeated.
    let fits = |result: &[Extent], output: &[Extent]| {
        let mut pairs = result.iter().rev().zip(output.iter().rev()).enumerate();
        result.len() <= output.len() && pairs.all(|(back, (a, b))| back >= 2 && a.is(1) || !always_differ(a, b))
    };
    (!fits(&result, &c.shape) && !fits(&squeezed(&result), &squeezed(&c.shape)))
        .then(|| format!("the product has the shape {}, but `{}` gives {}", shown(&result), c.data, shown(&c.shape)))
}
