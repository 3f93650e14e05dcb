//! Whether descriptors, types and memlets are the same, however their symbolic values are arranged.

use sdfg_ir::{CallbackValue, DType, Data, DataKind, Memlet};

use crate::conflicts;
use crate::symbolic::{same_subset, same_value, same_values};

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

pub fn same_memlet(left: &Memlet, right: &Memlet) -> bool {
    fn same<T>(left: &Option<T>, right: &Option<T>, test: fn(&T, &T) -> bool) -> bool {
        left.as_ref().zip(right.as_ref()).map_or(left.is_some() == right.is_some(), |(left, right)| test(left, right))
    }
    (&left.data, left.dynamic, &left.extras) == (&right.data, right.dynamic, &right.extras)
        && left.data_is_source == right.data_is_source
        && same(&left.subset, &right.subset, same_subset)
        && same(&left.other_subset, &right.other_subset, same_subset)
        && same(&left.volume, &right.volume, same_value)
        && same(&left.wcr, &right.wcr, conflicts::same)
}
