//! Element types.

use std::sync::Arc;

use sdfg_ir::{CallbackType, CallbackValue, DType, Name, Prim, StructType};

use super::Reader;
use crate::json::{Kind, Value};

impl<'a> Reader<'a> {
    pub(super) fn dtype(&mut self, value: Value<'a>) -> DType {
        let known = match value.kind() {
            Kind::Null => Some(DType::Void),
            Kind::String => self.named_dtype(value),
            Kind::Object => self.compound_dtype(value),
            _ => {
                self.mistyped(value, "a dtype");
                None
            }
        };
        known.unwrap_or_else(|| DType::Unknown(Name::new(value.text())))
    }

    fn named_dtype(&mut self, value: Value<'a>) -> Option<DType> {
        let name = value.text();
        let known = match &*name {
            "void" | "NoneType" => Some(DType::Void),
            "string" | "str" => Some(DType::Pointer(Arc::new(Prim::Int8.into()))),
            "pyobject" => Some(DType::Opaque("pyobject".into())),
            // NumPy's names for C's types.
            "intc" => Some(Prim::Int32.into()),
            "uintc" => Some(Prim::UInt32.into()),
            "longlong" => Some(Prim::Int64.into()),
            "ulonglong" => Some(Prim::UInt64.into()),
            _ => Prim::from_name(&name).map(DType::from),
        };
        if known.is_none() {
            self.not_understood(value, format!("`{name}` is not a known dtype"));
        }
        known
    }

    fn compound_dtype(&mut self, object: Value<'a>) -> Option<DType> {
        Some(match &*self.type_name(object)? {
            "pointer" => DType::Pointer(Arc::new(object.get("dtype").map_or(DType::Void, |target| self.dtype(target)))),
            "vector" => {
                let (lane, lanes) = (self.member(object, "dtype")?, self.member(object, "elements")?);
                DType::Vector(Arc::new(self.dtype(lane)), self.symbolic(lanes))
            }
            "opaque" => DType::Opaque(self.member(object, "ctype").and_then(|ctype| self.name(ctype))?),
            "struct" => {
                let name = self.member(object, "name").and_then(|name| self.name(name))?;
                let fields = self.pairs(object.get("data"), Self::dtype).into_iter().collect();
                let lengths = self.pairs(object.get("length"), |reader, n| n.non_null().map(|n| reader.symbolic(n)));
                let lengths = lengths.into_iter().filter_map(|(field, length)| Some((field, length?))).collect();
                DType::Struct(Arc::new(StructType { name, fields, lengths }))
            }
            "callback" => {
                let arguments = self.items(object.get("arguments")).map(|item| self.callback_value(item)).collect();
                let returns = self.items(object.get("returntypes")).chain(object.get("returntype"));
                let returns = returns.map(|item| self.callback_value(item)).collect();
                DType::Callback(Arc::new(CallbackType { arguments, returns }))
            }
            other => {
                self.not_understood(object, format!("`{other}` is not a known kind of dtype"));
                return None;
            }
        })
    }

    fn callback_value(&mut self, value: Value<'a>) -> CallbackValue {
        match value.get("attributes") {
            Some(_) => CallbackValue::Data(Box::new(self.data(value))),
            None => CallbackValue::Scalar(self.dtype(value)),
        }
    }
}
