//! Data, constants and symbols.

use sdfg_analysis::Types;
use sdfg_ir::poly::Poly;
use sdfg_ir::*;

use super::amounts::{self, Amount, tidy_list};
use super::{Context, label, memlet, node};
use crate::costs::tidy;
use crate::markdown::{Card, Phrase, code, words};
use crate::phrases::resolved;
use crate::symbols::{Assigner, assigners};

/// `A: float64[N, M]`.
pub fn declaration(name: &str, data: &Data) -> String {
    match &data.kind {
        DataKind::Scalar => format!("{name}: {}", data.dtype),
        DataKind::Structure { .. } => name.into(),
        _ => format!("{name}: {}[{}]", data.dtype, tidy_list(&data.shape)),
    }
}

fn kind(data: &Data) -> &'static str {
    match (data.role, &data.kind) {
        (DataRole::View, _) => "View",
        (DataRole::Reference, _) => "Reference",
        (_, DataKind::Scalar) => "Scalar",
        (_, DataKind::Array) => "Array",
        (_, DataKind::Stream { .. }) => "Stream",
        (_, DataKind::Structure { .. }) => "Structure",
        (_, DataKind::Containers { .. }) => "Array of containers",
        (_, DataKind::Unknown(_)) => "Data of an unknown kind",
    }
}

pub fn descriptor(cx: Context, name: &str) -> Option<Card> {
    let data = cx.graph().find_data(name)?;
    let mut card = Card::new(kind(data), code(declaration(name, data)));
    card.fact("Storage", cx.facts.storage(cx.id, name).map_or_else(|| code(&data.storage), resolved));
    if data.role == DataRole::Owned && cx.graph().data.contains_key(name) {
        card.fact("Provided by", provider(cx, name, data));
    }
    match &data.kind {
        DataKind::Scalar => card.fact("Size", amounts::size(&[], Some(&data.dtype))),
        DataKind::Array | DataKind::Containers { .. } => layout(&mut card, data),
        DataKind::Stream { buffer_size } => card.fact("Buffer size", code(tidy(buffer_size))),
        DataKind::Structure { members } => {
            card.facts("Member", members.iter().map(|(name, member)| code(declaration(name, member))));
        }
        DataKind::Unknown(class) => card.fact("Kind", code(class)),
    }
    card.fact("Location", Phrase::list(data.location.iter().map(|(key, value)| code(format!("{key} = {value}")))));
    Some(card)
}

fn provider(cx: Context, name: &str, data: &Data) -> Phrase {
    if data.transient {
        return words("this graph, as a transient with lifetime ").code(&data.lifetime);
    }
    let Some((state, holder)) = cx.holder() else { return words("the caller") };
    let outer = node::joined(state, holder).into_iter().find_map(|side| side.get(&Some(name))?.first().copied());
    match outer.and_then(memlet::subject) {
        Some(outer) => words("the outer graph, as ").code(outer),
        None => words("the outer graph"),
    }
}

fn layout(card: &mut Card, data: &Data) {
    let polys = |exprs: &[Expr]| exprs.iter().map(Poly::of_names).collect::<Option<Vec<_>>>();
    let (shape, strides) = (polys(&data.shape), polys(&data.strides));
    let order = shape.as_ref().zip(strides.as_ref()).map_or("", |(shape, strides)| order(shape, strides));
    card.fact("Strides", code(format!("[{}]", tidy_list(&data.strides))).words(order));
    if data.offset.iter().any(|offset| offset.as_int() != Some(0)) {
        card.fact("Index offset", code(format!("[{}]", tidy_list(&data.offset))));
    }
    let Some(shape) = shape else { return };
    card.fact("Size", amounts::size(&shape, Some(&data.dtype)));
    let padded = Poly::of_names(&data.total_size).filter(|total| *total != shape.into_iter().product());
    if let Some(total) = padded.filter(|_| data.transient && data.role == DataRole::Owned) {
        card.fact("Allocated", amounts::size(&[total], Some(&data.dtype)));
    }
}

fn order(shape: &[Amount], strides: &[Amount]) -> &'static str {
    let dimensions = shape.iter().zip(strides);
    if is_dense(dimensions.clone().rev()) {
        if shape.len() > 1 { ", row-major" } else { ", contiguous" }
    } else if is_dense(dimensions) {
        ", column-major"
    } else {
        ""
    }
}

/// Takes extents with their strides, the fastest first.
fn is_dense<'a>(mut dimensions: impl Iterator<Item = (&'a Amount, &'a Amount)>) -> bool {
    dimensions.try_fold(Amount::from(1), |dense, (extent, stride)| (*stride == dense).then(|| dense * extent)).is_some()
}

pub fn constant(name: &str, constant: &Constant) -> Card {
    let mut card = Card::new("Constant", code(declaration(name, &constant.descriptor)));
    card.fact("Value", Phrase::list(constant.values.iter().map(code)));
    card
}

pub fn symbol(cx: Context, name: &str) -> Option<Card> {
    let graph = cx.graph();
    let declared = graph.symbols.get(name).map(|symbol| symbol.dtype.clone());
    let dtype = declared.or_else(|| Types::of_control(cx.program, cx.id).of_name(name));
    let mut card = Card::new("Symbol", code(dtype.map_or_else(|| name.into(), |dtype| format!("{name}: {dtype}"))));
    if let Some(constant) = graph.constants.get(name) {
        card.fact("Constant", Phrase::list(constant.values.iter().map(code)));
        return Some(card);
    }
    let outer = cx.holder().and_then(|(state, holder)| match &state.flow[holder].kind {
        NodeKind::Nested(nested) => nested.symbol_mapping.get(name),
        _ => None,
    });
    let mut setters =
        Vec::from_iter(outer.map(|value| words("the outer graph, to ").code(symbol_value(graph, name, value))));
    setters.extend(assigners(cx.program, cx.id, name).into_iter().map(|assigner| match assigner {
        Assigner::Loop(block) => words("the loop ").then(label(&block.label)),
        Assigner::Transition(transition, value) => {
            words("the transition into ").then(cx.mention(transition.destination)).words(", to ").code(value)
        }
    }));
    if cx.holder().is_none() && cx.facts.free_symbols(cx.id).iter().any(|free| free == name) {
        setters.insert(0, words("the caller"));
    }
    card.facts("Set by", setters);
    let sized = graph.data.iter().filter(|(_, data)| data.shape.iter().any(|extent| extent.mentions(name)));
    card.fact("In the shape of", Phrase::list(sized.map(|(name, _)| code(name))));
    Some(card)
}

/// What a symbol of `graph` is set to.
pub fn symbol_value(graph: &Graph, name: &str, value: &Expr) -> String {
    let is_integer = graph.symbols.get(name).and_then(|symbol| symbol.dtype.prim()).is_some_and(Prim::is_integer);
    if is_integer { tidy(value) } else { value.to_string() }
}
