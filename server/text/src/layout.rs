//! What text assumes of descriptors where it says nothing.

use sdfg_ir::*;

use crate::ranges::{is_index, range, size};
use crate::symbolic::{add, is, multiply, same_subset, same_value, same_values, shifted, substitute, subtract};

/// A packed argument in row-major order.
pub fn descriptor(kind: DataKind, dtype: DType, shape: Vec<Expr>) -> Data {
    let strides = row_major(&shape);
    Data {
        kind,
        offset: vec![Expr::int(0); shape.len()],
        total_size: total_size(&shape, &strides),
        strides,
        shape,
        ..Data::scalar(Origin::default(), dtype)
    }
}

/// An unnamed transient: a scalar if it has no sizes.
pub fn temporary(dtype: DType, sizes: Vec<Expr>) -> Data {
    let data = if sizes.is_empty() {
        Data::scalar(Origin::default(), dtype)
    } else {
        descriptor(DataKind::Array, dtype, sizes)
    };
    Data { transient: true, ..data }
}

/// What a nested graph sees of outer data.
pub fn passed_inward(outer: &Data) -> Data {
    Data { transient: false, role: DataRole::Owned, lifetime: Lifetime::Scope, ..outer.clone() }
}

pub fn column_major<'a>(shape: impl IntoIterator<Item = &'a Expr>) -> Vec<Expr> {
    let mut stride = Expr::int(1);
    let next = |size| {
        let larger = multiply(&stride, size);
        std::mem::replace(&mut stride, larger)
    };
    shape.into_iter().map(next).collect()
}

pub fn row_major(shape: &[Expr]) -> Vec<Expr> {
    column_major(shape.iter().rev()).into_iter().rev().collect()
}

/// The elements from the first to the last that the strides reach.
pub fn total_size(shape: &[Expr], strides: &[Expr]) -> Expr {
    if same_values(strides, &row_major(shape)) || same_values(strides, &column_major(shape)) {
        return shape.iter().fold(Expr::int(1), |product, size| multiply(&product, size));
    }
    let reaches = shape.iter().zip(strides).map(|(size, stride)| multiply(&shifted(size, -1), stride));
    reaches.fold(Expr::int(1), |total, reach| add(&total, &reach))
}

/// All indices of one dimension.
pub fn whole_range(data: &Data, dimension: usize) -> Option<Range> {
    let start = subtract(&Expr::int(0), data.offset.get(dimension)?);
    let stop = add(&start, data.shape.get(dimension)?);
    Some(range(start, &stop, Expr::int(1)))
}

pub fn whole(data: &Data) -> Subset {
    Subset((0..data.rank()).filter_map(|dimension| whole_range(data, dimension)).collect())
}

pub fn is_whole(subset: &Subset, data: &Data) -> bool {
    same_subset(subset, &whole(data))
}

/// The strides of the elements, if they have the shape of `inside` and lie otherwise.
pub fn selected_strides(inside: &Data, outside: &Data, subset: &Subset) -> Option<Vec<Expr>> {
    let mut selected = subset.0.iter().zip(&outside.strides).filter(|(range, _)| !is_index(range));
    let stride = |(extent, own): (&Expr, &Expr)| match is(extent, 1) {
        true => Some(own.clone()),
        false => selected.next().filter(|it| same_value(&size(it.0), extent)).map(|it| multiply(&it.0.step, it.1)),
    };
    let strides: Vec<Expr> = inside.shape.iter().zip(&inside.strides).map(stride).collect::<Option<_>>()?;
    (selected.next().is_none() && inside.dtype == outside.dtype && !same_values(&strides, &inside.strides))
        .then_some(strides)
}

/// A window's descriptor in the names of the outer graph.
pub fn seen_from_outside(inside: &Data, mapping: &NameMap<Expr>) -> Data {
    let [shape, strides] = [&inside.shape, &inside.strides]
        .map(|values| values.iter().map(|it| substitute(it, &mut |name| mapping.get(name).cloned())).collect());
    Data { shape, strides, ..inside.clone() }
}
