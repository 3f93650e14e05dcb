//! The names of a kernel's types in C++ and in its C header, and their definitions.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use sdfg_ir::{Prim, listed};
use sdfg_kernel::{Compound, Ty, TypeId, Types};

use crate::namer::Namer;
use crate::writer::Writer;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Cpp,
    /// What C and C++ both read.
    Header,
}

pub struct TypeNames<'k> {
    types: &'k Types,
    /// Of the structs and the callbacks.
    names: FxHashMap<TypeId, String>,
    /// Of each struct's fields, in their order.
    fields: FxHashMap<Ty, Vec<String>>,
}

impl<'k> TypeNames<'k> {
    pub fn new(types: &'k Types, library: &str) -> Self {
        let mut namer = Namer::default();
        let name = |(id, compound): (TypeId, &Compound)| match compound {
            Compound::Struct(name, _) => Some((id, namer.verbatim(name))),
            Compound::Function { .. } => Some((id, namer.verbatim(&format!("{library}_callback")))),
            _ => None,
        };
        let fields = |(id, compound): (TypeId, &Compound)| {
            let Compound::Struct(_, fields) = compound else { return None };
            let mut namer = Namer::for_fields();
            Some((Ty::Compound(id), fields.iter().map(|(name, _)| namer.verbatim(name)).collect()))
        };
        Self {
            types,
            names: types.iter().filter_map(name).collect(),
            fields: types.iter().filter_map(fields).collect(),
        }
    }

    /// The names that no variable may hide.
    pub fn taken(&self) -> impl Iterator<Item = &str> {
        let opaque = self.types.iter().filter_map(|(_, compound)| match compound {
            Compound::Opaque(name) => Some(name.as_str()),
            _ => None,
        });
        self.names.values().map(String::as_str).chain(opaque)
    }

    pub fn name(&self, ty: Ty, dialect: Dialect) -> String {
        match (ty, dialect) {
            (Ty::Number(prim), Dialect::Header) if needs_typedef(prim) => format!("sdfg_{prim}"),
            (Ty::Number(prim), _) => prim.cpp().into(),
            (Ty::Vector(lane, lanes), Dialect::Header) => format!("sdfg_{lane}x{lanes}"),
            (Ty::Vector(lane, lanes), Dialect::Cpp) => format!("sdfg::vec<{}, {lanes}>", lane.cpp()),
            (Ty::Vectors(lane, lanes, count), _) => format!("sdfg::vec<sdfg::vec<{}, {lanes}>, {count}>", lane.cpp()),
            (Ty::Deduced, _) => "auto".into(),
            (Ty::Compound(id), _) => match self.types.compound(ty).expect("it is compound") {
                Compound::Pointer(target) => format!("{}*", target.map_or("void".into(), |it| self.name(it, dialect))),
                Compound::Opaque(name) => name.to_string(),
                Compound::Stream(element) => format!("sdfg::Stream<{}>", self.name(*element, dialect)),
                Compound::Fifo(element) => format!("sdfg::Fifo<{}>", self.name(*element, dialect)),
                Compound::Struct(..) | Compound::Function { .. } => self.names[&id].clone(),
            },
        }
    }

    /// A field keeps its name where C++ allows that, as the user's code knows it by that.
    pub fn field(&self, owner: Ty, field: &str) -> String {
        let Some(Compound::Struct(_, fields)) = self.types.compound(owner) else { return field.into() };
        fields.iter().position(|(name, _)| name == field).map_or(field.into(), |at| self.fields[&owner][at].clone())
    }

    /// These types and all that they are made of, each after its parts.
    pub fn closure(&self, roots: impl IntoIterator<Item = Ty>) -> Vec<Ty> {
        let (mut pending, mut found): (Vec<_>, _) = (roots.into_iter().collect(), BTreeSet::new());
        while let Some(ty) = pending.pop() {
            match self.types.compound(ty).filter(|_| !found.contains(&ty)) {
                Some(Compound::Struct(_, fields)) => pending.extend(fields.iter().map(|field| field.1)),
                Some(Compound::Pointer(target)) => pending.extend(target),
                Some(Compound::Function { parameters, result }) => pending.extend(parameters.iter().chain(result)),
                Some(Compound::Stream(element) | Compound::Fifo(element)) => pending.push(*element),
                Some(Compound::Opaque(_)) | None => pending.extend(ty.part()),
            }
            found.insert(ty);
        }
        found.into_iter().collect()
    }

    /// The part of the runtime that defines a type in C++.
    pub fn runtime_header(&self, ty: Ty) -> Option<&'static str> {
        match (ty, self.types.compound(ty)) {
            (Ty::Number(prim), _) if prim.is_complex() => Some("complex_math.h"),
            (Ty::Number(prim), _) if prim.is_narrow_float() => Some("narrow.h"),
            (Ty::Vector(..) | Ty::Vectors(..), _) => Some("vec.h"),
            (_, Some(Compound::Stream(_))) => Some("stream.h"),
            _ => None,
        }
    }

    pub fn opaque(&self, ty: Ty) -> Option<&str> {
        match self.types.compound(ty)? {
            Compound::Opaque(name) => Some(name),
            _ => None,
        }
    }

    /// Writes what a type needs before it can be named, if anything. Several generated headers may hold the same.
    pub fn define(&self, out: &mut Writer, ty: Ty, dialect: Dialect) {
        let name = self.name(ty, dialect);
        let mut body = Writer::default();
        match self.types.compound(ty) {
            Some(Compound::Struct(_, fields)) => {
                body.open(&if dialect == Dialect::Header {
                    format!("typedef struct {name}")
                } else {
                    format!("struct {name}")
                });
                // The tag lets a field have the name of its type.
                let needs_tags = fields.iter().any(|(field, _)| self.names.values().any(|it| it == field));
                let is_struct = |ty: Ty| matches!(self.types.compound(ty), Some(Compound::Struct(..)));
                for (&(_, ty), field) in fields.iter().zip(&self.fields[&ty]) {
                    let has_tag = needs_tags && (is_struct(ty) || self.types.target(ty).is_some_and(is_struct));
                    body.line(&format!("{}{} {field};", if has_tag { "struct " } else { "" }, self.name(ty, dialect)));
                }
                body.close(&if dialect == Dialect::Header { format!(" {name};") } else { ";".into() });
            }
            Some(Compound::Function { parameters, result }) => {
                let parameters = listed(parameters.iter().map(|it| self.name(*it, dialect)));
                let result = result.map_or("void".into(), |it| self.name(it, dialect));
                let parameters = if parameters.is_empty() { "void" } else { &parameters };
                out.line(&format!("typedef {result} (*{name})({parameters});"));
                return out.verbatim("");
            }
            None if dialect == Dialect::Header && name != self.name(ty, Dialect::Cpp) => {
                let (include, in_c) = match ty {
                    Ty::Vector(lane, lanes) => {
                        ("\"sdfg/vec.h\"", format!("struct {{ {} lanes[{lanes}]; }}", self.name(lane.into(), dialect)))
                    }
                    Ty::Number(prim) if prim.is_complex() => ("<complex>", format!("{} _Complex", prim.real().cpp())),
                    _ => ("\"sdfg/narrow.h\"", format!("struct {{ uint{}_t bits; }}", 8 * ty.bytes().unwrap_or(1))),
                };
                let in_cpp = self.name(ty, Dialect::Cpp);
                let text = format!(
                    "#ifdef __cplusplus\n#include {include}\ntypedef {in_cpp} {name};\n#else\ntypedef {in_c} {name};\n#endif"
                );
                body.lines(&text);
            }
            _ => return,
        }
        if dialect == Dialect::Cpp {
            out.append(body);
            return out.verbatim("");
        }
        // Another definition under the same name has another guard, and so is an error.
        let text = body.finish();
        let hash = text.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        let guard = format!("SDFG_TYPE_{name}_{hash:08X}");
        out.lines(&format!("#ifndef {guard}\n#define {guard}\n{text}#endif\n"));
    }
}

fn needs_typedef(prim: Prim) -> bool {
    prim.is_complex() || prim.is_narrow_float()
}
