//! The element types and layouts that DaCe derives from descriptors.

use std::sync::Arc;

use sdfg_ir::{
    BinaryOp, DType, Data, DataKind, Expr, ExprKind, Graph, NameMap, NodeId, NodeKind, Operation, State, StructType,
};

use crate::MAX_TERMS;

/// A pointer to a struct, in which each array is a pointer with its number of elements.
pub fn structure_dtype(name: &str, members: &NameMap<Data>) -> DType {
    let mut definition = StructType { name: name.into(), fields: Vec::new(), lengths: Vec::new() };
    for (field, member) in members {
        let (dtype, length) = match member.kind {
            DataKind::Structure { .. } => (member.dtype.clone(), Some(Expr::int(-1))),
            DataKind::Array | DataKind::Containers { .. } => {
                let count = member.shape.iter().cloned().reduce(|a, b| Expr::binary(BinaryOp::Mul, a, b));
                (DType::Pointer(Arc::new(member.dtype.clone())), Some(count.unwrap_or_else(|| Expr::int(1))))
            }
            _ => (member.dtype.clone(), None),
        };
        definition.fields.push((field.clone(), dtype));
        definition.lengths.extend(length.map(|length| (field.clone(), length)));
    }
    DType::Pointer(Arc::new(DType::Struct(Arc::new(definition))))
}

/// The type of one element of an array of containers.
pub fn container_dtype(element: &Data) -> DType {
    match element.kind {
        DataKind::Structure { .. } => element.dtype.clone(),
        _ => DType::Pointer(Arc::new(element.dtype.clone())),
    }
}

/// The type of a Transpose's input, without which DaCe cannot expand it. `None` for any other node.
pub(crate) fn transposed_dtype<'g>(graph: &'g Graph, state: &State, node: NodeId) -> Option<&'g DType> {
    let is_transpose = matches!(&state.flow[node].kind, NodeKind::Library(it) if it.operation == Operation::Transpose);
    let inputs = is_transpose.then(|| state.in_edges(node))?;
    inputs.into_iter().find_map(|edge| Some(&graph.find_data(state.flow[edge].memlet.data.as_ref()?)?.dtype))
}

/// The size of the whole shape, then the strides of a packed row-major layout.
pub(crate) fn trailing_products(shape: &[Expr]) -> Vec<Expr> {
    let mut products = vec![Expr::int(1); shape.len() + 1];
    for (dimension, extent) in shape.iter().enumerate().rev() {
        let inner = &products[dimension + 1];
        products[dimension] = match inner.as_int() {
            _ if shape.len() > MAX_TERMS => ExprKind::Error("?".into()).into(),
            Some(1) => extent.clone(),
            _ => Expr::binary(BinaryOp::Mul, extent.clone(), inner.clone()),
        };
    }
    products
}
