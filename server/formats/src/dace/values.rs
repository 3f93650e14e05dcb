//! Takes typed values out of JSON, and reports those that are missing or of another type.

use sdfg_ir::{Diagnostic, Name, NameMap};

use super::Reader;
use crate::json::{Kind, Value};
use crate::{DUPLICATE_KEY, MALFORMED_ELEMENT, NOT_UNDERSTOOD};

/// How a message speaks of a value.
fn subject(value: Value) -> String {
    match (value.key(), value.parent().and_then(Value::key)) {
        (Some(key), _) => format!("`{key}`"),
        (None, Some(list)) => format!("this item of `{list}`"),
        (None, None) => "this item".into(),
    }
}

/// A valid name in place of one that was reported, so that no check reports it again.
pub fn stand_in_name(element: Value) -> Name {
    format!("unnamed_{}", element.origin().0).into()
}

impl<'a> Reader<'a> {
    pub(super) fn malformed(&mut self, at: Value, message: impl Into<String>) {
        self.damaged = true;
        self.diagnostics.push(Diagnostic::new(&MALFORMED_ELEMENT, at.origin(), message));
    }

    pub(super) fn not_understood(&mut self, at: Value, message: impl Into<String>) {
        self.diagnostics.push(Diagnostic::new(&NOT_UNDERSTOOD, at.origin(), message));
    }

    pub(super) fn mistyped(&mut self, value: Value, expected: &str) {
        let found = if value.kind() == Kind::Bool { value.raw() } else { value.kind().described() };
        self.malformed(value, format!("{} must be {expected}, but is {found}", subject(value)));
    }

    pub(super) fn missing(&mut self, element: Value, key: &str) {
        let owner = match element.get("type").and_then(Value::string) {
            Some(name) => format!("this {name}"),
            None => subject(element),
        };
        self.malformed(element, format!("{owner} has no `{key}`"));
    }

    pub(super) fn typed(&mut self, value: Value<'a>, kind: Kind) -> Option<Value<'a>> {
        if value.kind() != kind {
            self.mistyped(value, kind.described());
            return None;
        }
        Some(value)
    }

    /// A member of an object itself, not of its `attributes`.
    pub(super) fn member(&mut self, object: Value<'a>, key: &str) -> Option<Value<'a>> {
        let found = object.get(key);
        if found.is_none() {
            self.missing(object, key);
        }
        found
    }

    /// The `type` of what must be an object that has one.
    pub(super) fn type_name(&mut self, element: Value<'a>) -> Option<Name> {
        let object = self.typed(element, Kind::Object)?;
        self.member(object, "type").and_then(|name| self.name(name))
    }

    pub(super) fn repeated(&mut self, later: Value, earlier: Value) {
        let message = format!("{} is given twice, and only this one counts", subject(later));
        let diagnostic = Diagnostic::new(&DUPLICATE_KEY, later.origin(), message);
        self.diagnostics.push(diagnostic.label(earlier.origin(), "this one is ignored"));
    }

    pub(super) fn name(&mut self, value: Value<'a>) -> Option<Name> {
        self.typed(value, Kind::String)?.string().map(Name::new)
    }

    pub(super) fn label(&mut self, value: Option<Value<'a>>) -> Name {
        value.map(|value| self.name(value).unwrap_or_else(|| stand_in_name(value))).unwrap_or_default()
    }

    pub(super) fn boolean(&mut self, value: Value<'a>) -> Option<bool> {
        Some(self.typed(value, Kind::Bool)?.raw() == "true")
    }

    pub(super) fn flag(&mut self, value: Option<Value<'a>>, default: bool) -> bool {
        value.and_then(|value| self.boolean(value)).unwrap_or(default)
    }

    pub(super) fn integer(&mut self, value: Value<'a>) -> Option<i64> {
        let parsed = value.integer();
        match (parsed, value.kind()) {
            (Some(_), _) => {}
            (None, Kind::String | Kind::Number) => {
                self.malformed(value, format!("{} must be an integer, but is {}", subject(value), value.raw()))
            }
            (None, _) => self.mistyped(value, "an integer"),
        }
        parsed
    }

    pub(super) fn items(&mut self, list: Option<Value<'a>>) -> impl Iterator<Item = Value<'a>> + use<'a> {
        list.and_then(|list| self.typed(list, Kind::List)).into_iter().flat_map(Value::children)
    }

    pub(super) fn required_items(&mut self, object: Value<'a>, key: &str) -> impl Iterator<Item = Value<'a>> + use<'a> {
        let list = self.member(object, key);
        self.items(list)
    }

    pub(super) fn names(&mut self, list: Option<Value<'a>>) -> Vec<Name> {
        self.items(list).filter_map(|item| self.name(item)).collect()
    }

    pub(super) fn pair(&mut self, list: Value<'a>) -> Option<(Value<'a>, Value<'a>)> {
        let mut items = self.typed(list, Kind::List)?.children();
        if let (Some(first), Some(second), None) = (items.next(), items.next(), items.next()) {
            return Some((first, second));
        }
        self.malformed(list, format!("{} must be a list of two items", subject(list)));
        None
    }

    /// An object whose keys are the user's names.
    pub(super) fn named<T>(&mut self, object: Option<Value<'a>>, read: fn(&mut Self, Value<'a>) -> T) -> NameMap<T> {
        let mut members = NameMap::default();
        for value in object.and_then(|object| self.typed(object, Kind::Object)).into_iter().flat_map(Value::children) {
            if let Some(earlier) = members.insert(Name::new(value.key().unwrap_or_default()), value) {
                self.repeated(value, earlier);
            }
        }
        members.into_iter().map(|(name, value)| (name, read(self, value))).collect()
    }

    /// A list of `[name, value]`, which older files write as an object.
    pub(super) fn pairs<T>(&mut self, list: Option<Value<'a>>, read: fn(&mut Self, Value<'a>) -> T) -> NameMap<T> {
        if list.is_some_and(|list| list.kind() == Kind::Object) {
            return self.named(list, read);
        }
        let items = self.items(list);
        let entry = |item| {
            let (name, value) = self.pair(item)?;
            Some((self.name(name)?, read(self, value)))
        };
        items.filter_map(entry).collect()
    }

    /// A storage, schedule or lifetime. A value from a fork of DaCe is kept, and reported at its first use.
    pub(super) fn choice<T>(&mut self, value: Option<Value<'a>>, from_name: fn(&str) -> T, known: &[T]) -> T
    where
        T: Default + PartialEq + std::fmt::Display,
    {
        let Some(value) = value else { return T::default() };
        let Some(name) = self.name(value) else { return from_name(value.raw()) };
        // Some releases write the enum's class too.
        let chosen = from_name(name.rsplit('.').next().unwrap_or_default());
        if !known.contains(&chosen)
            && self.unknown_choices.insert((value.key().unwrap_or_default().into(), name.clone()))
        {
            let message = format!("`{name}` is not a known {}", value.key().unwrap_or_default());
            let help = format!("DaCe has {}", sdfg_ir::listed(known));
            self.diagnostics.push(Diagnostic::new(&NOT_UNDERSTOOD, value.origin(), message).help(help));
        }
        chosen
    }
}
