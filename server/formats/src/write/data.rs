//! Descriptors, element types and constants.

use sdfg_ir::{CallbackValue, Constant, DType, Data, DataKind, DataRole, Expr, ExprKind, Name};

use super::element::Attributes;
use super::symbolic::same_value;
use super::{Writer, location};
use crate::Json;
use crate::catalog::trailing_products;

impl Writer<'_> {
    pub(super) fn data(&self, data: &Data) -> Json {
        let mut attributes = Attributes::default();
        let list = |values: &[Expr]| values.iter().map(|value| self.symbolic(value)).collect::<Json>();
        let is_array = matches!(data.kind, DataKind::Array | DataKind::Containers { .. })
            || data.is_scalar() && data.role != DataRole::Owned;
        // Other classes have no layout, and get one only to lose nothing.
        let packed = trailing_products(&data.shape);
        let is_strided = || !data.strides.iter().zip(&packed[1..]).all(|(stride, usual)| same_value(stride, usual));
        attributes.optional("strides", (is_array || is_strided()).then(|| list(&data.strides)));
        let has_size = is_array || !same_value(&data.total_size, &packed[0]);
        attributes.optional("total_size", has_size.then(|| self.symbolic(&data.total_size)));
        let is_shifted = || data.offset.iter().any(|offset| offset.as_int() != Some(0));
        let has_offset = is_array || data.is_stream() || is_shifted();
        attributes.optional("offset", has_offset.then(|| list(&data.offset)));
        attributes
            .optional("start_offset", (data.start_offset.as_int() != Some(0)).then(|| self.scalar(&data.start_offset)));
        attributes.flag("may_alias", data.may_alias);
        match &data.kind {
            DataKind::Stream { buffer_size } => attributes.add("buffer_size", self.symbolic(buffer_size)),
            DataKind::Structure { members } => attributes.add("members", pairs(members, |member| self.data(member))),
            DataKind::Containers { element } => attributes.optional("stype", element.as_ref().map(|it| self.data(it))),
            DataKind::Scalar | DataKind::Array | DataKind::Unknown(_) => {}
        }
        // The reader stands these in for what an unknown class lacks.
        attributes.optional("dtype", (data.dtype != DType::Unknown("?".into())).then(|| self.dtype(&data.dtype)));
        let lacks_shape = matches!(data.kind, DataKind::Unknown(_)) && data.shape.iter().any(Expr::has_error);
        attributes.optional("shape", (!lacks_shape).then(|| list(&data.shape)));
        attributes.flag("transient", data.transient);
        attributes.choice("storage", &data.storage);
        attributes.choice("lifetime", &data.lifetime);
        attributes.filled("location", location(&data.location));
        self.element(&type_name(data), attributes, &data.extras)
    }

    pub(super) fn dtype(&self, dtype: &DType) -> Json {
        let compound =
            |kind: &str, members: Vec<(&str, Json)>| Json::object([("type", kind.into())].into_iter().chain(members));
        match dtype {
            DType::Prim(prim) => prim.name().into(),
            DType::Void => Json::Null,
            DType::Pointer(target) => compound("pointer", vec![("dtype", self.dtype(target))]),
            DType::Vector(lane, lanes) => {
                compound("vector", vec![("dtype", self.dtype(lane)), ("elements", self.plain_text(lanes).into())])
            }
            DType::Struct(definition) => {
                let fields = pairs(definition.fields.iter().map(|(name, it)| (name, it)), |field| self.dtype(field));
                let lengths = definition.lengths.iter().map(|(name, length)| (name, length));
                let lengths = pairs(lengths, |length| self.plain_text(length).into());
                let (name, bytes) = (Json::from(&definition.name), packed_bytes(dtype).into());
                compound("struct", vec![("name", name), ("data", fields), ("length", lengths), ("bytes", bytes)])
            }
            DType::Callback(callback) => {
                let value = |value: &CallbackValue| match value {
                    CallbackValue::Scalar(dtype) => self.dtype(dtype),
                    CallbackValue::Data(data) => self.data(data),
                };
                let [arguments, returns] =
                    [&callback.arguments, &callback.returns].map(|it| it.iter().map(value).collect());
                compound("callback", vec![("arguments", arguments), ("returntypes", returns)])
            }
            DType::Opaque(name) => compound("opaque", vec![("ctype", name.into())]),
            DType::Unknown(text) => object_or_string(text),
        }
    }

    pub(super) fn constant(&self, Constant { descriptor, values }: &Constant) -> Json {
        let mut values: Vec<Json> = values.iter().map(|value| self.literal(value)).collect();
        let extents: Option<Vec<usize>> = descriptor.shape.iter().map(|n| n.as_int()?.try_into().ok()).collect();
        let count = |extents: &Vec<usize>| extents.iter().try_fold(1usize, |count, extent| count.checked_mul(*extent));
        let value = match extents.filter(|extents| count(extents) == Some(values.len())) {
            Some(extents) if descriptor.kind == DataKind::Array => {
                for &extent in extents.iter().skip(1).rev().filter(|extent| **extent > 0) {
                    values = values.chunks(extent).map(|row| Json::List(row.to_vec())).collect();
                }
                let data = if extents.is_empty() { values.swap_remove(0) } else { Json::List(values) };
                Json::object([("type", "ndarray".into()), ("data", data), ("dtype", self.dtype(&descriptor.dtype))])
            }
            _ if values.len() == 1 => values.swap_remove(0),
            _ => Json::List(values),
        };
        Json::List(vec![self.data(descriptor), value])
    }

    fn literal(&self, value: &Expr) -> Json {
        match value.kind() {
            ExprKind::None => Json::Null,
            ExprKind::Str(text) => text.into(),
            ExprKind::Error(text) => object_or_string(text),
            _ => self.scalar(value),
        }
    }
}

fn type_name(data: &Data) -> String {
    let base = match (&data.kind, data.role) {
        (DataKind::Scalar, DataRole::Owned) => "Scalar",
        (DataKind::Scalar | DataKind::Array, _) => "Array",
        (DataKind::Stream { .. }, _) => "Stream",
        (DataKind::Structure { .. }, _) => "Structure",
        (DataKind::Containers { .. }, DataRole::View) => "Container",
        (DataKind::Containers { .. }, _) => "ContainerArray",
        (DataKind::Unknown(name), _) => return name.to_string(),
    };
    let role = match data.role {
        DataRole::Owned => "",
        DataRole::View => "View",
        DataRole::Reference => "Reference",
    };
    format!("{base}{role}")
}

fn pairs<'a, T: 'a>(entries: impl IntoIterator<Item = (&'a Name, &'a T)>, write: impl Fn(&T) -> Json) -> Json {
    entries.into_iter().map(|(name, entry)| Json::List(vec![name.into(), write(entry)])).collect()
}

/// DaCe counts no padding.
fn packed_bytes(dtype: &DType) -> usize {
    match dtype {
        DType::Struct(definition) => {
            definition.fields.iter().fold(0, |sum: usize, (_, field)| sum.saturating_add(packed_bytes(field)))
        }
        _ => dtype.bytes().unwrap_or_default(),
    }
}

/// For what the reader kept as text.
fn object_or_string(text: &str) -> Json {
    text.starts_with('{').then(|| Json::parse(text.into()).ok()).flatten().unwrap_or_else(|| text.into())
}
