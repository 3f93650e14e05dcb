//! Data descriptors.

use sdfg_ir::{DType, Data, DataKind, DataRole, Expr, Lifetime, Name, Prim, Storage};

use super::Reader;
use super::code::broken;
use super::fields::Fields;
use crate::catalog::trailing_products;
use crate::json::Value;

impl<'a> Reader<'a> {
    pub(super) fn data(&mut self, element: Value<'a>) -> Data {
        let type_name = self.type_name(element);
        let mut fields = if type_name.is_some() { self.required_fields(element) } else { self.fields(element) };
        let (kind, role) = match type_name.filter(|_| fields.is_sound()) {
            Some(name) => self.data_kind(name, &mut fields),
            None => {
                // It may have had members, and it is open whether it is an argument.
                self.lost_declarations = true;
                (DataKind::Unknown(Name::default()), DataRole::Owned)
            }
        };
        let dtype = match (fields.take_nullable("dtype"), &kind) {
            (Some(dtype), _) => self.dtype(dtype),
            (None, DataKind::Unknown(_)) => DType::Unknown("?".into()),
            (None, _) => Prim::Int32.into(),
        };
        let storage = match fields.take("storage") {
            None if matches!(&kind, DataKind::Unknown(name) if name.is_empty()) => Storage::from_name("?"),
            written => self.choice(written, Storage::from_name, Storage::KNOWN),
        };
        let shape = self.shape(&kind, &mut fields);
        let sizes = trailing_products(&shape);
        let strides = self.per_dimension(fields.take("strides"), &shape).unwrap_or_else(|| sizes[1..].to_vec());
        let offset = self.per_dimension(fields.take("offset"), &shape);
        let total_size = Some(self.symbolic_or(fields.take("total_size"), 0)).filter(|size| size.as_int() != Some(0));
        Data {
            origin: element.origin(),
            kind,
            role,
            dtype,
            strides,
            offset: offset.unwrap_or_else(|| vec![Expr::int(0); shape.len()]),
            shape,
            total_size: total_size.unwrap_or_else(|| sizes[0].clone()),
            start_offset: self.symbolic_or(fields.take("start_offset"), 0),
            transient: self.declaring(|reader| reader.flag(fields.take("transient"), false)),
            may_alias: self.flag(fields.take("may_alias"), false),
            storage,
            lifetime: self.choice(fields.take("lifetime"), Lifetime::from_name, Lifetime::KNOWN),
            location: self.location(&mut fields),
            extras: self.extras(fields),
        }
    }

    fn data_kind(&mut self, name: Name, fields: &mut Fields<'a>) -> (DataKind, DataRole) {
        let (base, role) = match (name.strip_suffix("View"), name.strip_suffix("Reference")) {
            (Some(base), _) => (base, DataRole::View),
            (_, Some(base)) => (base, DataRole::Reference),
            _ => (&*name, DataRole::Owned),
        };
        fields.keeps_type = matches!(base, "ParameterArray" | "Tensor");
        let kind = match base {
            "Array" | "ParameterArray" => DataKind::Array,
            // Before 0.16 only arrays had views and references.
            "" if role != DataRole::Owned => DataKind::Array,
            "Scalar" => DataKind::Scalar,
            "Stream" => DataKind::Stream { buffer_size: self.symbolic_or(fields.take("buffer_size"), 0) },
            "Structure" | "Tensor" => DataKind::Structure {
                members: self.declaring(|reader| reader.pairs(fields.take("members"), Self::data)),
            },
            "Container" | "ContainerArray" | "StructArray" => {
                DataKind::Containers { element: fields.take("stype").map(|element| Box::new(self.data(element))) }
            }
            _ => {
                self.not_understood(fields.element, format!("`{name}` is not a known type of data"));
                fields.give_up();
                return (DataKind::Unknown(name), DataRole::Owned);
            }
        };
        (kind, role)
    }

    fn shape(&mut self, kind: &DataKind, fields: &mut Fields<'a>) -> Vec<Expr> {
        // The strides still tell the rank of a descriptor whose shape is lost.
        let strides = fields.peek("strides").map_or(0, |strides| strides.children().count());
        let written = match kind {
            DataKind::Scalar | DataKind::Structure { .. } if fields.peek("shape").is_none() => {
                return vec![Expr::int(1)];
            }
            DataKind::Unknown(_) => fields.take("shape"),
            // DaCe leaves out an empty shape, as it does every default.
            DataKind::Array if strides == 0 && fields.peek("shape").is_none() => return Vec::new(),
            _ => self.require(fields, "shape"),
        };
        let shape = written.and_then(|shape| self.symbolic_list(shape));
        shape.unwrap_or_else(|| vec![broken(); strides.max(1)])
    }

    /// Strides or offsets. `None` if the file leaves them to the default.
    fn per_dimension(&mut self, list: Option<Value<'a>>, shape: &[Expr]) -> Option<Vec<Expr>> {
        let list = list?;
        let values = self.symbolic_list(list).filter(|values| !values.is_empty())?;
        if values.len() == shape.len() {
            return Some(values);
        }
        if !shape.iter().any(Expr::has_error) {
            let (key, found, rank) = (list.key().unwrap_or_default(), values.len(), shape.len());
            self.malformed(list, format!("`{key}` has length {found}, but `shape` has length {rank}"));
        }
        Some(vec![broken(); shape.len()])
    }
}
