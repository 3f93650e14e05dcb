//! Types and descriptors.

use std::sync::Arc;

use sdfg_formats::{NOT_UNDERSTOOD, container_dtype};
use sdfg_ir::*;
use sdfg_syntax::ast::{Attribute, Declaration, Declared};

use super::Reader;
use super::attributes::{Attributes, arguments};
use super::expressions::{broken, plain_call};
use super::operands::unsubscripted;
use crate::layout::{column_major, descriptor, row_major, total_size};
use crate::normalize::settle_bank;
use crate::suggest::suggest;

impl<'a> Reader<'a> {
    /// Without `transient`, a named type says whether it is.
    pub(super) fn descriptor(&mut self, declaration: &'a Declaration, origin: Origin, transient: Option<bool>) -> Data {
        let written = declaration.dtype.clone().unwrap_or_else(|| broken(declaration.range));
        let data = Data { origin, ..self.shaped(&written) };
        let element = unsubscripted(&written);
        self.note_if_varying(origin, element);
        self.sites.mark(origin, Part::DType, element.range());
        self.sites.mark(origin, Part::Shape, written.range());
        self.declared_as(data, declaration, transient)
    }

    /// Applies a declaration's keyword and attributes.
    pub(super) fn declared_as(
        &mut self,
        mut data: Data,
        declaration: &'a Declaration,
        transient: Option<bool>,
    ) -> Data {
        data.transient = transient.unwrap_or(data.transient);
        match declaration.keyword {
            Some(Declared::Stream) => data.kind = DataKind::Stream { buffer_size: Expr::int(1) },
            Some(Declared::View) => data.role = DataRole::View,
            Some(Declared::Reference) => data.role = DataRole::Reference,
            Some(Declared::Transient) => data.transient = true,
            _ => {}
        }
        self.describe(&mut data, Attributes::of(&declaration.attributes));
        data
    }

    fn shaped(&mut self, written: &Expr) -> Data {
        let (element, shape) = match written.kind() {
            ExprKind::Subscript(element, sizes) => (element, Some(sizes.iter().map(|it| self.size(it)).collect())),
            _ => (written, None),
        };
        let named = element.as_name().filter(|name| self.bound(name).is_none());
        let named = named.and_then(|name| self.types.by_name.get(name)).cloned();
        let containers = |element: Option<Data>, shape: Option<Vec<Expr>>| {
            let dtype = element.as_ref().map_or(Prim::Int8.into(), container_dtype);
            let kind = DataKind::Containers { element: element.map(Box::new) };
            descriptor(kind, dtype, shape.unwrap_or_else(|| vec![Expr::int(1)]))
        };
        match (named, plain_call(element), shape) {
            (Some(named), _, None) => named,
            (Some(named), _, shape) if !named.is_scalar() => containers(Some(named), shape),
            (_, Some(("array", [inner])), shape) => {
                containers((*inner.kind() != ExprKind::None).then(|| self.shaped(inner)), shape)
            }
            (_, _, Some(shape)) => descriptor(DataKind::Array, self.dtype(element), shape),
            (_, _, None) => descriptor(DataKind::Scalar, self.dtype(element), vec![Expr::int(1)]),
        }
    }

    fn size(&mut self, written: &Expr) -> Expr {
        if let ExprKind::Slice { .. } = written.kind() {
            self.misfit(written.range(), "a shape holds sizes, not ranges");
            return broken(written.range());
        }
        self.symbolic(written)
    }

    pub(super) fn dtype(&mut self, written: &Expr) -> DType {
        let name = written.dotted_name().unwrap_or_default();
        if let Some(prim) = self.number_type(written) {
            return prim.into();
        }
        match (written.kind(), plain_call(written), self.types.by_name.get(&name)) {
            _ if name == "void" => DType::Void,
            (_, _, Some(named)) if !matches!(named.kind, DataKind::Array) => named.dtype.clone(),
            (_, Some(("pointer", [target])), _) => DType::Pointer(Arc::new(self.dtype(target))),
            (_, Some(("vector", [lane, lanes])), _) => DType::Vector(Arc::new(self.dtype(lane)), self.symbolic(lanes)),
            (_, Some(("opaque", [text])), _) => DType::Opaque(self.word(text)),
            (_, Some(("unknown", [text])), _) => {
                let text = self.word(text);
                self.report(&NOT_UNDERSTOOD, written.range(), format!("`{text}` is not a known type"));
                DType::Unknown(text)
            }
            (_, Some(("callback", [arguments, returns])), _) => {
                let [arguments, returns] = [arguments, returns].map(|list| self.callback_values(list));
                DType::Callback(Arc::new(CallbackType { arguments, returns }))
            }
            (ExprKind::Call { callee, arguments, keywords }, ..)
                if *callee == Expr::name("struct") && arguments.len() == 1 =>
            {
                self.struct_type(&arguments[0], keywords)
            }
            _ => self.unknown_type(written, &name),
        }
    }

    fn unknown_type(&mut self, written: &Expr, name: &str) -> DType {
        let text = self.source(written.range());
        if !written.has_error() && (name.is_empty() || !self.has_broken_definition) {
            let parameters = self.instances.last().into_iter().flat_map(|instance| &instance.0).map(|it| &it.0);
            let named: Vec<_> = self.types.by_name.keys().chain(parameters).cloned().collect();
            let error = self.misfit(written.range(), format!("`{text}` is no type of an element"));
            error.help = (name == "double").then(|| "write `float64`".into());
            suggest(error, name, Prim::ALL.iter().map(|prim| prim.name()).chain(named.iter().map(Name::as_str)));
        }
        DType::Unknown(text.into())
    }

    fn struct_type(&mut self, name: &Expr, fields: &[(Name, Expr)]) -> DType {
        let mut definition = StructType { name: self.word(name), fields: Vec::new(), lengths: Vec::new() };
        for (field, written) in fields {
            let dtype = match plain_call(written) {
                Some(("sized", [dtype, length])) => {
                    // A length names other fields, and no data of the graph.
                    let frames = std::mem::take(&mut self.frames);
                    definition.lengths.push((field.clone(), self.symbolic(length)));
                    self.frames = frames;
                    dtype
                }
                _ => written,
            };
            definition.fields.push((field.clone(), self.dtype(dtype)));
        }
        DType::Struct(Arc::new(definition))
    }

    fn callback_values(&mut self, list: &Expr) -> Vec<CallbackValue> {
        let ExprKind::List(items) = list.kind() else {
            self.misfit(list.range(), "expected a list of types, as in `[float64, int32[N]]`");
            return Vec::new();
        };
        let value = |item: &Expr| match item.kind() {
            ExprKind::Name(name, _) if self.types.by_name.contains_key(name) => {
                CallbackValue::Data(Box::new(self.shaped(item)))
            }
            ExprKind::Subscript(..) => CallbackValue::Data(Box::new(self.shaped(item))),
            _ => CallbackValue::Scalar(self.dtype(item)),
        };
        items.iter().map(value).collect()
    }

    pub(super) fn describe(&mut self, data: &mut Data, mut attributes: Attributes<'a>) {
        if let Some(kind) = self.word_attribute(&mut attributes, "kind") {
            data.kind = match &*kind {
                "Scalar" => DataKind::Scalar,
                "Array" => DataKind::Array,
                "Stream" => DataKind::Stream { buffer_size: Expr::int(1) },
                _ => {
                    let message = format!("`{kind}` is not a known type of data");
                    self.diagnostics.push(Diagnostic::new(&NOT_UNDERSTOOD, data.origin, message));
                    DataKind::Unknown(kind)
                }
            };
        }
        if let Some(attribute) = attributes.take("dtype") {
            let written = self.argument(attribute);
            data.dtype = self.dtype(&written);
        }
        self.lay_out(data, &mut attributes);
        self.place(data, &mut attributes);
        data.transient = self.flag(&mut attributes, "transient").unwrap_or(data.transient);
        data.may_alias = self.flag(&mut attributes, "may_alias").unwrap_or(data.may_alias);
        let extras = self.extras(attributes);
        data.extras.retain(|(key, _)| extras.iter().all(|(given, _)| given != key));
        data.extras.extend(extras);
        data.extras.sort();
    }

    fn lay_out(&mut self, data: &mut Data, attributes: &mut Attributes<'a>) {
        if let Some(shape) = attributes.take("shape") {
            data.shape = self.positional(shape).iter().map(|size| self.size(size)).collect();
            (data.strides, data.offset) = (row_major(&data.shape), vec![Expr::int(0); data.rank()]);
            data.total_size = total_size(&data.shape, &data.strides);
        }
        let is_column_major = self.flag(attributes, "column_major").unwrap_or(false);
        let strides = attributes.take("strides").map(|strides| self.per_dimension(strides, data.rank()));
        if let Some(strides) = strides.or_else(|| is_column_major.then(|| column_major(&data.shape))) {
            (data.total_size, data.strides) = (total_size(&data.shape, &strides), strides);
        }
        if let Some(offset) = attributes.take("offset") {
            data.offset = self.per_dimension(offset, data.rank());
        }
        for (name, field) in [("total_size", &mut data.total_size), ("start_offset", &mut data.start_offset)] {
            *field = self.symbolic_attribute(attributes, name).unwrap_or_else(|| field.clone());
        }
        if let DataKind::Stream { buffer_size } = &mut data.kind {
            *buffer_size = self.symbolic_attribute(attributes, "depth").unwrap_or_else(|| buffer_size.clone());
        }
    }

    fn per_dimension(&mut self, attribute: &'a Attribute, rank: usize) -> Vec<Expr> {
        let values: Vec<Expr> = self.positional(attribute).iter().map(|value| self.symbolic(value)).collect();
        if values.len() == rank {
            return values;
        }
        let message = format!("`@{}` has {} values, but the shape has {rank}", attribute.name, values.len());
        self.misfit(attribute.range, message);
        vec![broken(attribute.range); rank]
    }

    fn place(&mut self, data: &mut Data, attributes: &mut Attributes<'a>) {
        let is_storage = |name: &str| name == "storage" || !matches!(Storage::from_name(name), Storage::Unknown(_));
        if let Some(attribute) = attributes.take_any(is_storage) {
            self.sites.mark(data.origin, Part::Storage, attribute.range);
            data.storage = match (&*attribute.name, arguments(attribute)) {
                ("storage", [name]) => self.choice(name, Storage::from_name, Storage::KNOWN, Storage::name),
                (name, values) => {
                    if name == "storage" || !values.is_empty() {
                        self.misfit(attribute.range, "a storage takes `key = value`, as in `bank = 0`");
                    }
                    Storage::from_name(name)
                }
            };
            for (key, value) in &attribute.keywords {
                match &mut data.kind {
                    DataKind::Stream { buffer_size } if key == "depth" => *buffer_size = self.symbolic(value),
                    _ if key == "depth" => _ = self.misfit(value.range(), "only a stream has a depth"),
                    _ => _ = data.location.insert(key.clone(), self.word(value)),
                }
            }
        }
        if let Some(attribute) = attributes.take("location") {
            data.location.extend(self.location(attribute));
        }
        settle_bank(&mut data.location);
        if let Some(attribute) = attributes.take("lifetime") {
            self.sites.mark(data.origin, Part::Lifetime, attribute.range);
            let name = self.argument(attribute);
            data.lifetime = self.choice(&name, Lifetime::from_name, Lifetime::KNOWN, Lifetime::name);
        }
    }

    /// A value that DaCe does not have must be a string.
    fn choice<T: PartialEq>(&mut self, written: &Expr, parse: fn(&str) -> T, known: &[T], name: fn(&T) -> &str) -> T {
        let word = self.word(written);
        let value = parse(&word);
        if !known.contains(&value) && !word.is_empty() {
            let is_string = matches!(written.kind(), ExprKind::Str(_));
            let rule = if is_string { &NOT_UNDERSTOOD } else { &crate::rules::INVALID_ATTRIBUTE };
            suggest(
                self.report(rule, written.range(), format!("DaCe has no `{word}` here")),
                &word,
                known.iter().map(name),
            );
        }
        value
    }
}
