//! The graph's dtypes and descriptors as types of the kernel, and conversions between them.

use sdfg_ir::{CallbackType, CallbackValue, DType, Data, DataKind, Origin, Prim};

use super::{Lowerer, Result, unsupported_at};
use crate::{Compound, Ty, Value, ValueKind};

/// Operations on a vector are spelled out lane by lane.
const MOST_LANES: u16 = 1024;

impl Lowerer<'_> {
    /// `name` is what has the type.
    pub(super) fn ty(&mut self, dtype: &DType, name: &str, origin: Origin) -> Result<Ty> {
        let refusal = || unsupported_at(origin, format!("cannot generate code for `{name}`, whose type is `{dtype}`"));
        let compound = match dtype {
            DType::Prim(prim) => return Ok((*prim).into()),
            DType::Vector(lane, lanes) => {
                let lanes = self.capture(|this| this.index(lanes)).ok().and_then(|(_, lanes)| lanes.as_constant());
                let lanes = lanes.and_then(|it| u16::try_from(it).ok()).filter(|it| (1..=MOST_LANES).contains(it));
                return match (self.ty(lane, name, origin), lanes) {
                    (Ok(Ty::Number(lane)), Some(lanes)) => Ok(Ty::Vector(lane, lanes)),
                    (Ok(Ty::Vector(lane, lanes)), Some(count)) => Ok(Ty::Vectors(lane, lanes, count)),
                    _ => refusal(),
                };
            }
            DType::Pointer(target) if **target == DType::Void => Compound::Pointer(None),
            DType::Pointer(target) => Compound::Pointer(Some(self.ty(target, name, origin)?)),
            DType::Struct(definition) => {
                let field = |(field, dtype): &(_, DType)| Ok((Clone::clone(field), self.ty(dtype, name, origin)?));
                Compound::Struct(definition.name.clone(), definition.fields.iter().map(field).collect::<Result<_>>()?)
            }
            DType::Callback(callback) => self.function_type(callback, name, origin)?,
            DType::Opaque(spelled) if spelled == "pyobject" => Compound::Pointer(None),
            DType::Opaque(spelled) if is_type_name(spelled) => {
                if spelled.starts_with("MPI_") {
                    self.hooks.calls_mpi.get_or_insert(origin.into());
                }
                Compound::Opaque(spelled.clone())
            }
            DType::Opaque(_) | DType::Void | DType::Unknown(_) => return refusal(),
        };
        Ok(self.variables.types.intern(compound))
    }

    /// One scalar is returned. Other results are written through pointers, after the arguments.
    fn function_type(&mut self, callback: &CallbackType, name: &str, origin: Origin) -> Result<Compound> {
        let mut passed = |values: &[CallbackValue]| {
            let mut types = Vec::new();
            for value in values {
                match value {
                    CallbackValue::Scalar(DType::Void) => {}
                    CallbackValue::Scalar(dtype) => types.push((self.ty(dtype, name, origin)?, false)),
                    CallbackValue::Data(data) => types.push((self.element_type(name, data)?, !data.is_scalar())),
                }
            }
            Ok(types) as Result<Vec<(Ty, bool)>>
        };
        let (mut parameters, results) = (passed(&callback.arguments)?, passed(&callback.returns)?);
        let result = if let [(ty, false)] = results[..] { Some(ty) } else { None };
        parameters.extend(results.into_iter().filter(|_| result.is_none()).map(|(ty, _)| (ty, true)));
        let types = &mut self.variables.types;
        let parameters =
            parameters.into_iter().map(|(ty, by_address)| if by_address { types.pointer_to(ty) } else { ty });
        Ok(Compound::Function { parameters: parameters.collect(), result })
    }

    /// A structure is an array of one struct, and an array of containers holds pointers.
    pub(super) fn element_type(&mut self, name: &str, data: &Data) -> Result<Ty> {
        match &data.kind {
            DataKind::Containers { element: Some(element) } => {
                let element = self.element_type(name, element)?;
                Ok(self.variables.types.pointer_to(element))
            }
            DataKind::Structure { .. } => {
                let ty = self.ty(&data.dtype, name, data.origin)?;
                Ok(self.variables.types.target(ty).unwrap_or(ty))
            }
            DataKind::Stream { .. } => {
                let element = self.ty(&data.dtype, name, data.origin)?;
                let queue = if self.is_fifo(name, data) { Compound::Fifo } else { Compound::Stream };
                Ok(self.variables.types.intern(queue(element)))
            }
            DataKind::Unknown(kind) if !super::library::is_distributed(data) => {
                unsupported_at(data.origin, format!("cannot generate code for `{name}`, which is a `{kind}`"))
            }
            _ => self.ty(&data.dtype, name, data.origin),
        }
    }

    pub(super) fn describe(&self, ty: Ty) -> String {
        self.variables.types.describe(ty)
    }

    /// The value in another type, where C++ has that conversion.
    pub(super) fn convert(&mut self, value: Value, ty: Ty) -> Result<Value> {
        // DaCe's FPGA code packs an array that is assigned to a vector.
        if let ValueKind::Address(place) = &value.kind
            && self.is_in_fabric()
            && ty.lanes().is_some()
            && self.variables[place.variable].ty.number().is_some()
        {
            return self.load_as(&place.clone().into(), ty);
        }
        let types = &self.variables.types;
        let is_opaque = |ty| ty == Ty::Deduced || matches!(types.compound(ty), Some(Compound::Opaque(_)));
        let is_defined = match (value.ty, ty) {
            (from, to) if from == to || is_opaque(from) || is_opaque(to) => true,
            (Ty::Number(_), Ty::Number(_) | Ty::Vector(..)) => true,
            (Ty::Vector(_, from), Ty::Vector(_, to)) => from == to,
            (Ty::Vector(_, 1), Ty::Number(_)) => return Ok(value.lane(0.into()).cast(ty)),
            (from, to) if types.is_pointer(to) => types.is_pointer(from) || from.is_integer(),
            (from, to) => types.is_pointer(from) && to == Prim::Bool,
        };
        if !is_defined {
            return match &value.kind {
                ValueKind::Address(place) => {
                    let name = &self.variables[place.variable].name;
                    self.unsupported(format!("`{name}` is an array, and is used here without an index"))
                }
                _ => self.unsupported(format!("`{}` cannot become `{}`", self.describe(value.ty), self.describe(ty))),
            };
        }
        self.hooks.reinterprets |= types.target(value.ty).zip(types.target(ty)).is_some_and(|(from, to)| from != to);
        Ok(value.cast(ty))
    }

    pub(super) fn truth(&mut self, value: Value) -> Result<Value> {
        self.convert(value, Prim::Bool.into())
    }
}

/// Such as `MPI_Request` or `const std::pair<int, int>*`.
fn is_type_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_:<>,* ".contains(c))
}
