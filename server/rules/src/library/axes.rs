//! Nodes whose properties say which dimensions they work on.

use rustc_hash::FxHashSet;
use sdfg_ir::{Diagnostic, Part};

use super::INVALID_AXES;
use super::operands::{Call, Extent, Operand, Strictness, shown, squeezed};
use crate::differences::always_differ;
use crate::side::Side;
use crate::wording::dimensions;

fn invalid(call: &Call, key: &str, message: String, operand: &Operand) -> Diagnostic {
    Diagnostic::new(&INVALID_AXES, call.node.origin.part(Part::Property(key.into())), message)
        .label(operand.location.clone(), format!("`{}` gives {}", operand.data, shown(&operand.shape)))
}

/// The axes as positions in the operand's shape.
fn positions(call: &Call, key: &str, axes: &[i64], operand: &Operand) -> Result<Vec<usize>, Box<Diagnostic>> {
    let rank = operand.shape.len();
    let mut seen = FxHashSet::default();
    let position = |&axis: &i64| {
        let message = match usize::try_from(axis).ok().filter(|&axis| axis < rank) {
            Some(axis) if seen.insert(axis) => return Ok(axis),
            Some(_) => format!("`{key}` names the axis {axis} twice"),
            None => format!("`{key}` names the axis {axis}, but `{}` has {}", operand.data, dimensions(rank)),
        };
        Err(Box::new(invalid(call, key, message, operand).help("name each axis at most once, counting from 0")))
    };
    axes.iter().map(position).collect()
}

fn without(shape: &[Extent], positions: &[usize]) -> Vec<Extent> {
    let dropped: FxHashSet<&usize> = positions.iter().collect();
    shape.iter().enumerate().filter(|(at, _)| !dropped.contains(at)).map(|(_, extent)| extent.clone()).collect()
}

fn wrong_output(call: &Call, result: &[Extent], output: &Operand) -> Diagnostic {
    let problem =
        format!("the result has the shape {}, but `{}` gives {}", shown(result), output.data, shown(&output.shape));
    call.misfit(problem, "write to a subset of the result's shape")
}

fn compare(call: &Call, result: &[Extent], output: &Operand) -> Option<Diagnostic> {
    let differs = |(a, b)| Strictness::NotAlwaysEqual.rejects(a, b);
    (result.len() != output.shape.len() || result.iter().zip(&output.shape).any(differs))
        .then(|| wrong_output(call, result, output))
}

pub(super) fn reduction(call: &Call, axes: Option<&[i64]>) -> Option<Diagnostic> {
    let (input, output) = (call.input("")?, call.output("")?);
    let rank = input.shape.len() as i64;
    let from_the_start = |&axis: &i64| if (-rank..0).contains(&axis) { axis + rank } else { axis };
    let axes: Vec<i64> = axes.map_or_else(|| (0..rank).collect(), |axes| axes.iter().map(from_the_start).collect());
    let result = match positions(call, "axes", &axes, input) {
        Ok(reduced) => without(&input.shape, &reduced),
        Err(diagnostic) => return Some(*diagnostic),
    };
    let (kept, written) = (squeezed(&result), squeezed(&output.shape));
    let [needed, given] = [&kept, &written].map(|shape| shape.iter().cloned().product::<Extent>());
    let fits = if kept.len() == written.len() {
        !kept.iter().zip(&written).any(|(a, b)| always_differ(a, b))
    } else {
        !always_differ(&needed, &given)
    };
    // DaCe fills the start of an output that is too large.
    let has_room = kept.is_empty()
        || kept.len() == written.len()
            && kept.iter().zip(&written).all(|(a, b)| (b - a).as_constant().is_none_or(|room| room >= 0));
    let diagnostic = (!fits).then(|| wrong_output(call, &result, output))?;
    Some(if has_room { diagnostic.as_warning() } else { diagnostic })
}

pub(super) fn permutation(call: &Call, axes: &[i64]) -> Option<Diagnostic> {
    let (input, output) = (call.input("_inp_tensor")?, call.output("_out_tensor")?);
    match permuted(call, "axes", axes, input) {
        Ok(result) => compare(call, &result, output),
        Err(diagnostic) => Some(*diagnostic),
    }
}

fn permuted(call: &Call, key: &str, axes: &[i64], operand: &Operand) -> Result<Vec<Extent>, Box<Diagnostic>> {
    let order = positions(call, key, axes, operand)?;
    if order.len() != operand.shape.len() {
        let message =
            format!("`{key}` orders {}, but `{}` has {}", dimensions(order.len()), operand.data, operand.shape.len());
        return Err(Box::new(invalid(call, key, message, operand).help("name each axis once")));
    }
    Ok(order.into_iter().map(|at| operand.shape[at].clone()).collect())
}

/// The numbers of a property that is one number or a list of them. DaCe writes some as strings.
fn numbers(call: &Call, key: &str) -> Option<Vec<i64>> {
    let items = call.property(key).unwrap_or_default().split(['[', ']', ',', '"']);
    items.filter(|item| !item.is_empty()).map(|item| item.parse().ok()).collect()
}

pub(super) fn contraction(call: &Call) -> Option<Diagnostic> {
    let (left, right) = (call.input("_left_tensor")?, call.input("_right_tensor")?);
    let output = call.output("_out_tensor")?;
    let (left_axes, right_axes) = (numbers(call, "left_axes")?, numbers(call, "right_axes")?);
    let (summed, other) =
        match (positions(call, "left_axes", &left_axes, left), positions(call, "right_axes", &right_axes, right)) {
            (Ok(summed), Ok(other)) => (summed, other),
            (Err(diagnostic), _) | (_, Err(diagnostic)) => return Some(*diagnostic),
        };
    if summed.len() != other.len() {
        let message = format!("`left_axes` names {}, but `right_axes` {}", dimensions(summed.len()), other.len());
        return Some(invalid(call, "right_axes", message, right).help("name the axes that are summed in pairs"));
    }
    let mut pairs = summed.iter().zip(&other).map(|(&a, &b)| (&left.shape[a], &right.shape[b]));
    if let Some((a, b)) = pairs.find(|(a, b)| Strictness::NotAlwaysEqual.rejects(a, b)) {
        let problem = format!("`{a}` of `{}` meets `{b}` of `{}`", left.data, right.data);
        return Some(call.misfit(problem, "pass subsets whose extents agree"));
    }
    let result = [without(&left.shape, &summed), without(&right.shape, &other)].concat();
    let order = numbers(call, "permutation")?;
    if result.is_empty() {
        return (!squeezed(&output.shape).is_empty()).then(|| wrong_output(call, &result, output));
    }
    if order.is_empty() || result.len() != output.shape.len() {
        return compare(call, &result, output);
    }
    match permuted(call, "permutation", &order, output) {
        Ok(_) => compare(call, &Vec::from_iter(order.iter().map(|&at| result[at as usize].clone())), output),
        Err(diagnostic) => Some(*diagnostic),
    }
}

fn dimension_outside(call: &Call, operand: &Operand) -> Option<Diagnostic> {
    let ([dimension], rank) = (<[i64; 1]>::try_from(numbers(call, "dim")?).ok()?, operand.shape.len());
    // -1 stands for all.
    (dimension != -1 && !(1..=rank as i64).contains(&dimension)).then(|| {
        let message = format!("`dim` is {dimension}, but `{}` has {}", operand.data, dimensions(rank));
        invalid(call, "dim", message, operand).help("count the dimensions from 1")
    })
}

pub(super) fn fortran_dimension(call: &Call) -> Option<Diagnostic> {
    dimension_outside(call, call.input("_x").or_else(|| call.input(""))?)
}

/// Each input is repeated to the output's shape, as in NumPy. A `dim` first gives it a new axis.
pub(super) fn broadcast(call: &Call) -> Option<Diagnostic> {
    let output = call.output("")?;
    if let Some(diagnostic) = dimension_outside(call, output) {
        return Some(diagnostic);
    }
    let added: Vec<usize> =
        numbers(call, "dim")?.into_iter().filter_map(|it| usize::try_from(it).ok()?.checked_sub(1)).collect();
    let result = without(&output.shape, &added);
    let misfits = |input: &&Operand| {
        let is_wrong_rank =
            if added.is_empty() { input.shape.len() > result.len() } else { input.shape.len() != result.len() };
        let mut pairs = input.shape.iter().rev().zip(result.iter().rev());
        !squeezed(&input.shape).is_empty() && (is_wrong_rank || pairs.any(|(a, b)| !a.is(1) && always_differ(a, b)))
    };
    let input = call.operands.iter().filter(|operand| operand.side == Side::Input).find(misfits)?;
    let problem = format!("{} of `{}` cannot be repeated to {}", shown(&input.shape), input.data, shown(&output.shape));
    Some(call.misfit(problem, "give each dimension the output's extent, or 1"))
}
