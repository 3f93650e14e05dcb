//! Types and descriptors.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_formats::{Json, container_dtype, structure_dtype};
use sdfg_ir::*;

use super::Printer;
use super::attributes::{attribute, extras, flag, location_keys};
use super::expressions::bracketed;
use super::words::{filled, name, string};
use crate::equality::same_dtype;
use crate::layout::{column_major, row_major, selected_strides, total_size};
use crate::symbolic::{is, same_value, same_values};

/// Where a descriptor is written, which decides the keywords that it can have.
#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    /// Also a connector, a member or a named type: not transient unless it says so.
    Parameter,
    Statement,
    Constant,
}

/// The definitions that stand before the graph.
#[derive(Default)]
pub struct NamedTypes {
    pub text: String,
    by_definition: FxHashMap<(Name, String), String>,
    taken: FxHashSet<String>,
}

impl NamedTypes {
    /// `write` gets the name that was found for it.
    fn define(&mut self, wanted: &str, definition: String, write: impl FnOnce(&str, &str) -> String) -> String {
        let key = (wanted.into(), definition);
        if let Some(known) = self.by_definition.get(&key) {
            return known.clone();
        }
        let is_free = |it: &String| Prim::from_name(it).is_none() && it != "void" && !self.taken.contains(it);
        let mut candidates = [wanted.to_owned()].into_iter().chain((2..).map(|count| format!("{wanted}{count}")));
        let chosen = candidates.find(is_free).unwrap_or_default();
        self.text += &write(&chosen, &key.1);
        self.by_definition.insert(key, name(&chosen));
        self.taken.insert(chosen.clone());
        name(&chosen)
    }
}

pub struct Described {
    /// With a space after it.
    pub keyword: &'static str,
    pub dtype: String,
    pub attributes: String,
}

impl Printer<'_> {
    pub(super) fn declaration(&mut self, names: &[&Name], data: &Data, position: Position) -> String {
        let Described { keyword, dtype, attributes } = self.describe(data, position);
        format!("{keyword}{}: {dtype}{attributes}", filled(names.iter().map(|it| name(it))))
    }

    pub(super) fn describe(&mut self, data: &Data, position: Position) -> Described {
        let keyword = match (position, data.role, &data.kind) {
            (Position::Constant, ..) => "const ",
            (_, DataRole::View, _) => "view ",
            (_, DataRole::Reference, _) => "reference ",
            (_, _, DataKind::Stream { .. }) => "stream ",
            (Position::Statement, ..) => "transient ",
            _ => "",
        };
        let (mut own, mut attributes) = (data.extras.clone(), String::new());
        let is_single = matches!(&data.shape[..], [size] if is(size, 1));
        let has_shape = match data.kind {
            DataKind::Scalar | DataKind::Structure { .. } => false,
            DataKind::Array | DataKind::Containers { .. } => true,
            DataKind::Stream { .. } | DataKind::Unknown(_) => !is_single,
        };
        let (element, implied) = match &data.kind {
            DataKind::Structure { members } => {
                let given = own.extract_if(.., |extra| extra.0 == "name").next().and_then(|it| Json::parse(it.1).ok());
                let given = given.as_ref().and_then(Json::as_str).unwrap_or("Structure");
                (self.structure(given, members, &data.dtype), data.dtype.clone())
            }
            DataKind::Containers { element: None } => ("array(None)".into(), Prim::Int8.into()),
            DataKind::Containers { element: Some(it) } => (format!("array({})", self.element(it)), container_dtype(it)),
            _ => (self.dtype(&data.dtype), data.dtype.clone()),
        };
        match &data.kind {
            DataKind::Unknown(kind) => attributes += &attribute("kind", [string(kind)]),
            DataKind::Stream { .. } if keyword != "stream " => attributes += &attribute("kind", [string("Stream")]),
            _ => {}
        }
        attributes += &self.other_dtype(&data.dtype, &implied);
        let shape = self.symbolic_list(&data.shape);
        if !has_shape && !is_single {
            attributes += &attribute("shape", shape.clone());
        }
        attributes += &(self.placement(data) + &self.layout(data));
        attributes += match (position == Position::Statement, data.transient) {
            (true, false) => " @transient(False)",
            (false, true) => " @transient",
            _ => "",
        };
        attributes += &(flag("may_alias", data.may_alias) + &extras(&own));
        Described { keyword, dtype: if has_shape { element + &bracketed(shape) } else { element }, attributes }
    }

    /// The reader then wants its strides spelled out, even if they are packed.
    pub(super) fn has_other_strides(&self, inside: &Data, memlet: &Memlet) -> bool {
        let outside = memlet.data.as_ref().and_then(|data| self.graph().find_data(data));
        outside.zip(memlet.subset.as_ref()).is_some_and(|(it, subset)| selected_strides(inside, it, subset).is_some())
    }

    /// What [`Self::describe`] leaves out.
    pub(super) fn packed_strides(&mut self, data: &Data) -> String {
        let is_packed = same_values(&data.strides, &row_major(&data.shape));
        if is_packed { attribute("strides", self.symbolic_list(&data.strides)) } else { String::new() }
    }

    fn layout(&mut self, data: &Data) -> String {
        let mut attributes = match &data.strides {
            strides if same_values(strides, &row_major(&data.shape)) => String::new(),
            strides if same_values(strides, &column_major(&data.shape)) => flag("column_major", true),
            strides => attribute("strides", self.symbolic_list(strides)),
        };
        if !data.offset.iter().all(|offset| is(offset, 0)) {
            attributes += &attribute("offset", self.symbolic_list(&data.offset));
        }
        if !same_value(&data.total_size, &total_size(&data.shape, &data.strides)) {
            attributes += &attribute("total_size", [self.symbolic(&data.total_size)]);
        }
        if !is(&data.start_offset, 0) {
            attributes += &attribute("start_offset", [self.symbolic(&data.start_offset)]);
        }
        attributes
    }

    fn placement(&mut self, data: &Data) -> String {
        let mut location = data.location.clone();
        if location.contains_key("bank") && location.get("memorytype").is_some_and(|kind| kind == "DDR") {
            location.shift_remove("memorytype");
        }
        let depth = match &data.kind {
            DataKind::Stream { buffer_size } if !is(buffer_size, 1) => Some(self.symbolic(buffer_size)),
            _ => None,
        };
        let (keys, storage) = (location_keys(&location), &data.storage);
        let apart = |keys: Vec<String>| {
            let location = (!keys.is_empty()).then(|| attribute("location", keys));
            depth.iter().map(|depth| attribute("depth", [depth.clone()])).chain(location).collect::<String>()
        };
        let placed = match storage {
            Storage::Default => apart(keys),
            Storage::Unknown(text) => attribute("storage", [string(text)]) + &apart(keys),
            _ if location.contains_key("depth") || keys.is_empty() && depth.is_none() => {
                format!(" @{storage}{}", apart(keys))
            }
            _ => attribute(storage.name(), depth.iter().map(|depth| format!("depth = {depth}")).chain(keys)),
        };
        match &data.lifetime {
            Lifetime::Scope => placed,
            Lifetime::Unknown(text) => placed + &attribute("lifetime", [string(text)]),
            known => placed + &attribute("lifetime", [known.to_string()]),
        }
    }

    fn other_dtype(&mut self, dtype: &DType, implied: &DType) -> String {
        if same_dtype(dtype, implied) { String::new() } else { attribute("dtype", [self.dtype(dtype)]) }
    }

    fn structure(&mut self, given: &str, members: &NameMap<Data>, dtype: &DType) -> String {
        let lines = members.iter().map(|(name, member)| self.declaration(&[name], member, Position::Parameter) + "\n");
        let lines: String = lines.collect();
        let body = format!(
            "{} {{{}{lines}}}",
            self.other_dtype(dtype, &structure_dtype(given, members)),
            if lines.is_empty() { "" } else { "\n" }
        );
        self.types.define(given, body, |chosen, body| {
            let renamed = if chosen == given { String::new() } else { attribute("name", [string(given)]) };
            format!("structure {}{renamed}{body}\n\n", name(chosen))
        })
    }

    /// A descriptor where only a type can stand. One with more to say gets a name.
    fn element(&mut self, data: &Data) -> String {
        let Described { keyword, dtype, attributes } = self.describe(data, Position::Parameter);
        if keyword.is_empty() && attributes.is_empty() && !data.is_scalar() {
            return dtype;
        }
        let definition = format!("{keyword}{dtype}{attributes}");
        self.types.define("Element", definition, |chosen, definition| format!("type {chosen} = {definition}\n\n"))
    }

    pub(super) fn dtype(&mut self, dtype: &DType) -> String {
        match dtype {
            DType::Prim(_) | DType::Void => dtype.to_string(),
            DType::Pointer(target) => format!("pointer({})", self.dtype(target)),
            DType::Vector(lane, lanes) => format!("vector({}, {})", self.dtype(lane), self.symbolic(lanes)),
            DType::Opaque(text) => format!("opaque({})", string(text)),
            DType::Unknown(text) => format!("unknown({})", string(text)),
            DType::Struct(definition) => {
                let field = |(field, dtype): &(Name, DType)| match definition.lengths.iter().find(|it| it.0 == *field) {
                    Some((_, length)) => {
                        format!(", {} = sized({}, {})", name(field), self.dtype(dtype), self.symbolic(length))
                    }
                    None => format!(", {} = {}", name(field), self.dtype(dtype)),
                };
                format!(
                    "struct({}{})",
                    string(&definition.name),
                    definition.fields.iter().map(field).collect::<String>()
                )
            }
            DType::Callback(callback) => {
                let [arguments, returns] = [&callback.arguments, &callback.returns].map(|values| {
                    let value = |value: &CallbackValue| match value {
                        CallbackValue::Scalar(dtype) => self.dtype(dtype),
                        CallbackValue::Data(data) => self.element(data),
                    };
                    values.iter().map(value).collect::<Vec<_>>().join(", ")
                });
                format!("callback([{arguments}], [{returns}])")
            }
        }
    }
}
