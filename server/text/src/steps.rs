//! The steps that an assignment falls into, and the transients between them. The reader and the printer share them.

use sdfg_ir::*;

use crate::axes::{Axis, broadcast, default_axes, sizes};
use crate::layout::{temporary, whole};
use crate::outline::Place;
use crate::symbolic::{is, same_value, same_values};
use crate::value_types::{common_type, is_cast, value_type};

/// The attribute of a graph whose steps copy array elements before they read them.
pub const LOAD_OPERANDS: &str = "load_operands";

/// Elements of data, as NumPy selects them.
#[derive(Clone)]
pub struct Mention {
    pub place: Place,
    pub axes: Vec<Axis>,
    /// An index reads data, so it is code that names connectors.
    pub is_indirect: bool,
    /// Empty for one that is yet to be printed.
    pub range: TextRange,
}

/// By connector, in the order that they are read.
pub type Operands = NameMap<Mention>;

/// What one node computes.
#[derive(Clone)]
pub enum Step {
    /// A value of connectors.
    Code(Expr, Operands),
    Product(Box<[Mention; 2]>),
    Copy(Mention),
}

impl Step {
    pub fn operands(&self) -> Vec<&Mention> {
        match self {
            Step::Code(_, operands) => operands.values().collect(),
            Step::Product(factors) => factors.iter().collect(),
            Step::Copy(source) => vec![source],
        }
    }

    /// The unnamed transient that holds its value, and what selects all of it. `type_of` knows the symbols.
    pub fn result(&self, graph: &Graph, type_of: &dyn Fn(&Name) -> Option<DType>) -> (Data, Vec<Axis>) {
        let dtype = |mention: &Mention| graph.find_data(&mention.place.data).map(|data| data.dtype.clone());
        match self {
            Step::Copy(source) => transient(dtype(source).unwrap_or(DType::Void), sizes(&source.axes)),
            Step::Product(factors) => {
                let [left, right] = factors.each_ref().map(|factor| dtype(factor).unwrap_or(DType::Void));
                let [rows, columns] = factors.each_ref().map(|factor| sizes(&factor.axes));
                match (common_type(left, right), product_sizes(&rows, &columns)) {
                    // That of two vectors is an array of one.
                    (dtype, sizes) if sizes.is_empty() => {
                        (temporary(dtype, vec![Expr::int(1)]), vec![Axis::Index(Expr::int(0))])
                    }
                    (dtype, sizes) => transient(dtype, sizes),
                }
            }
            Step::Code(value, operands) => transient(
                value_type(value, &|name| operands.get(name).map_or_else(|| type_of(name), dtype)),
                broadcast(operands.values().map(|operand| sizes(&operand.axes))),
            ),
        }
    }
}

/// Whether an operator that reads data takes a step of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum Split {
    Never,
    /// The step has none yet.
    Later,
    Now,
}

/// Whether it takes a step of its own, if it reads data.
pub fn is_operator(expr: &Expr) -> bool {
    match expr.kind() {
        ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Select { .. } => true,
        ExprKind::Call { .. } => !is_cast(expr),
        _ => false,
    }
}

/// Whether a step of a graph with [`LOAD_OPERANDS`] copies these elements first.
pub fn is_loaded(data: &Data, axes: &[Axis]) -> bool {
    data.kind == DataKind::Array && axes.iter().all(|axis| matches!(axis, Axis::Index(_)))
}

/// Whether the last size of `left` is the one of `right` that a product sums over.
pub fn can_multiply(left: &[Expr], right: &[Expr]) -> bool {
    left.last().zip(right.get(right.len().saturating_sub(2))).is_some_and(|(left, right)| same_value(left, right))
}

/// Whether they differ in sizes of 1 at most.
pub fn same_when_squeezed(left: &[Expr], right: &[Expr]) -> bool {
    let long = |sizes: &[Expr]| sizes.iter().filter(|size| !is(size, 1)).cloned().collect::<Vec<_>>();
    same_values(&long(left), &long(right))
}

/// The shape of `left @ right`.
pub fn product_sizes(left: &[Expr], right: &[Expr]) -> Vec<Expr> {
    let batch = |shape: &[Expr]| shape[..shape.len().saturating_sub(2)].to_vec();
    let rows = left.len().checked_sub(2).map(|position| &left[position]);
    let columns = right.last().filter(|_| right.len() > 1);
    broadcast([batch(left), batch(right)]).into_iter().chain(rows.into_iter().chain(columns).cloned()).collect()
}

fn transient(dtype: DType, sizes: Vec<Expr>) -> (Data, Vec<Axis>) {
    let data = temporary(dtype, sizes);
    let axes =
        if data.is_scalar() { default_axes(&data) } else { whole(&data).0.into_iter().map(Axis::Range).collect() };
    (data, axes)
}

/// A `MatMul` node that only multiplies.
pub fn plain_product() -> Library {
    let product = Product { transpose_a: false, transpose_b: false, alpha: Expr::int(1), beta: Expr::int(0) };
    Library {
        class: sdfg_formats::library_class("MatMul").unwrap_or_default().into(),
        operation: Operation::MatMul(product),
        implementation: None,
        schedule: Schedule::Default,
    }
}
