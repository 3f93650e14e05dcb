//! Subscripts as NumPy takes them, and the shapes that they select.

use std::mem::discriminant;

use sdfg_ir::{Data, Expr, Range, Subset};

use crate::layout::whole;
use crate::ranges::size;
use crate::symbolic::{is, same_subset};

/// One item of a subscript.
#[derive(Clone, Debug)]
pub enum Axis {
    Index(Expr),
    Range(Range),
    /// NumPy's `None`.
    New,
}

/// What data without a subscript stands for: its one element, or all of them.
pub fn default_axes(data: &Data) -> Vec<Axis> {
    match &whole(data).0[..] {
        [only] if is(&data.shape[0], 1) => vec![Axis::Index(only.start.clone())],
        ranges => ranges.iter().cloned().map(Axis::Range).collect(),
    }
}

/// NumPy's shape of the selected elements.
pub fn sizes(axes: &[Axis]) -> Vec<Expr> {
    let size = |axis: &Axis| match axis {
        Axis::Index(_) => None,
        Axis::Range(range) => Some(size(range)),
        Axis::New => Some(Expr::int(1)),
    };
    axes.iter().filter_map(size).collect()
}

pub fn subset(axes: &[Axis]) -> Subset {
    let range = |axis: &Axis| match axis {
        Axis::Index(index) => Some(Range::index(index.clone())),
        Axis::Range(range) => Some(range.clone()),
        Axis::New => None,
    };
    Subset(axes.iter().filter_map(range).collect())
}

/// DaCe's products ignore the steps of their operands.
pub fn has_steps(axes: &[Axis]) -> bool {
    axes.iter().any(|axis| matches!(axis, Axis::Range(range) if !is(&range.step, 1)))
}

pub fn same_axes(left: &[Axis], right: &[Axis]) -> bool {
    left.iter().map(discriminant).eq(right.iter().map(discriminant)) && same_subset(&subset(left), &subset(right))
}

/// The shape that these broadcast to, if they do.
pub fn broadcast(shapes: impl IntoIterator<Item = Vec<Expr>>) -> Vec<Expr> {
    let mut reversed: Vec<Expr> = Vec::new();
    for (position, size) in shapes.into_iter().flat_map(|shape| shape.into_iter().rev().enumerate()) {
        match reversed.get_mut(position) {
            None => reversed.push(size),
            Some(known) if is(known, 1) => *known = size,
            Some(_) => {}
        }
    }
    reversed.into_iter().rev().collect()
}
