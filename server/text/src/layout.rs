//! What text assumes of descriptors and ranges where it says nothing.

use sdfg_ir::poly::Poly;
use sdfg_ir::*;

use crate::symbolic::{add, is, multiply, same_subset, same_value, same_values, shifted, substitute, subtract, tidy};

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

pub fn same_descriptor(left: &Data, right: &Data) -> bool {
    let same_kind = match (&left.kind, &right.kind) {
        (DataKind::Stream { buffer_size: left }, DataKind::Stream { buffer_size: right }) => same_value(left, right),
        (DataKind::Structure { members: left }, DataKind::Structure { members: right }) => {
            left.keys().eq(right.keys()) && left.values().zip(right.values()).all(|(a, b)| same_descriptor(a, b))
        }
        (DataKind::Containers { element: Some(left) }, DataKind::Containers { element: Some(right) }) => {
            same_descriptor(left, right)
        }
        (left, right) => left == right,
    };
    same_kind
        && (left.role, left.transient, left.may_alias) == (right.role, right.transient, right.may_alias)
        && same_dtype(&left.dtype, &right.dtype)
        && (&left.storage, &left.lifetime) == (&right.storage, &right.lifetime)
        && (&left.location, &left.extras) == (&right.location, &right.extras)
        && same_values(&left.shape, &right.shape)
        && same_values(&left.strides, &right.strides)
        && same_values(&left.offset, &right.offset)
        && same_value(&left.total_size, &right.total_size)
        && same_value(&left.start_offset, &right.start_offset)
}

pub fn same_dtype(left: &DType, right: &DType) -> bool {
    fn pairwise<T>(left: &[T], right: &[T], same: impl Fn(&T, &T) -> bool) -> bool {
        left.len() == right.len() && left.iter().zip(right).all(|(left, right)| same(left, right))
    }
    let same_argument = |left: &CallbackValue, right: &CallbackValue| match (left, right) {
        (CallbackValue::Scalar(left), CallbackValue::Scalar(right)) => same_dtype(left, right),
        (CallbackValue::Data(left), CallbackValue::Data(right)) => same_descriptor(left, right),
        _ => false,
    };
    match (left, right) {
        (DType::Pointer(left), DType::Pointer(right)) => same_dtype(left, right),
        (DType::Vector(left, lanes), DType::Vector(right, others)) => {
            same_dtype(left, right) && same_value(lanes, others)
        }
        (DType::Struct(left), DType::Struct(right)) => {
            left.name == right.name
                && pairwise(&left.fields, &right.fields, |a, b| a.0 == b.0 && same_dtype(&a.1, &b.1))
                && left.lengths.len() == right.lengths.len()
                && left.lengths.iter().all(|a| right.lengths.iter().any(|b| a.0 == b.0 && same_value(&a.1, &b.1)))
        }
        (DType::Callback(left), DType::Callback(right)) => {
            pairwise(&left.arguments, &right.arguments, same_argument)
                && pairwise(&left.returns, &right.returns, same_argument)
        }
        _ => left == right,
    }
}

pub fn is_stream(data: &Data) -> bool {
    matches!(data.kind, DataKind::Stream { .. })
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

/// A step whose sign is not known counts up.
pub fn direction(step: &Expr) -> i64 {
    if tidy(step).as_int().is_some_and(|step| step < 0) { -1 } else { 1 }
}

/// Without `stop` itself.
pub fn range(start: Expr, stop: &Expr, step: Expr) -> Range {
    Range { start, last: shifted(stop, -direction(&step)), step, tile: Expr::int(1) }
}

pub fn stop(range: &Range) -> Expr {
    shifted(&range.last, direction(&range.step))
}

pub fn is_index(range: &Range) -> bool {
    is(&range.step, 1) && is(&range.tile, 1) && same_value(&range.start, &range.last)
}

pub fn is_element(subset: &Subset) -> bool {
    subset.0.iter().all(is_index)
}

/// How many indices a range without tiles holds.
pub fn size(range: &Range) -> Expr {
    let sign = Expr::int(direction(&range.step));
    let (span, step) = (multiply(&subtract(&stop(range), &range.start), &sign), multiply(&range.step, &sign));
    if divides(&step, &span) {
        return tidy(&Expr::binary(BinaryOp::Div, span, step));
    }
    Expr::binary(BinaryOp::TruncDiv, shifted(&add(&span, &step), -1), step)
}

pub fn divides(divisor: &Expr, dividend: &Expr) -> bool {
    let quotient = || Poly::of_names(dividend)?.divided_exactly(&Poly::of_names(divisor)?);
    is(divisor, 1) || (divisor.as_int().is_some() && quotient().is_some())
}
