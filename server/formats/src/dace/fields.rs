//! An element's attributes. What the reader does not take from them becomes the extras.

use std::borrow::Cow;

use sdfg_ir::{Name, NameMap};

use super::Reader;
use super::values::stand_in_name;
use crate::catalog::{Owner, notes};
use crate::json::{Kind, Value};

/// The attributes of an element that have not been taken yet.
pub struct Fields<'a> {
    pub element: Value<'a>,
    members: Vec<(Cow<'a, str>, Value<'a>)>,
    /// The element or its `attributes` were reported, so no single one is missed.
    reported: bool,
    pub owner: Owner,
    /// The reader knows its type, and so what lies beside its attributes.
    pub is_understood: bool,
    /// Its type is a subclass that the IR does not tell from its base.
    pub keeps_type: bool,
    /// Its nested graph stands inside a string.
    pub quotes_graph: bool,
    /// Of a library node.
    pub class: Option<Name>,
}

impl<'a> Fields<'a> {
    pub fn is_sound(&self) -> bool {
        !self.reported
    }

    pub fn into_members(self) -> impl Iterator<Item = (Cow<'a, str>, Value<'a>)> {
        self.members.into_iter()
    }

    /// Says that the reader does not know the element's type.
    pub fn give_up(&mut self) {
        (self.owner, self.is_understood) = (Owner::Foreign, false);
    }

    pub fn take_nullable(&mut self, key: &str) -> Option<Value<'a>> {
        let position = self.members.iter().position(|member| member.0 == key)?;
        Some(self.members.remove(position).1)
    }

    pub fn take(&mut self, key: &str) -> Option<Value<'a>> {
        self.take_nullable(key)?.non_null()
    }

    /// Looks at an attribute, and leaves it for the extras.
    pub fn peek(&self, key: &str) -> Option<Value<'a>> {
        self.members.iter().find(|member| member.0 == key)?.1.non_null()
    }

    /// Takes an attribute if it has that type, and leaves it for the extras otherwise.
    pub fn take_if(&mut self, key: &str, kind: Kind) -> Option<Value<'a>> {
        self.peek(key).filter(|value| value.kind() == kind).and_then(|_| self.take(key))
    }
}

impl<'a> Reader<'a> {
    pub(super) fn fields(&mut self, element: Value<'a>) -> Fields<'a> {
        let written = element.get("attributes");
        let attributes = written.and_then(|attributes| self.typed(attributes, Kind::Object));
        let mut members: Vec<_> = (attributes.into_iter().flat_map(Value::children))
            .map(|value| (value.key().unwrap_or_default(), value))
            .filter(|(key, _)| {
                !key.starts_with("_meta") || [notes::BINDING, notes::SUBSET, notes::ASSUMPTIONS].contains(&&**key)
            })
            .collect();
        // Sorted, so that the order of keys leaves no trace in the IR, and so that equal keys meet.
        members.sort_by(|left, right| left.0.cmp(&right.0));
        members.dedup_by(|later, earlier| {
            let repeats = later.0 == earlier.0;
            if repeats {
                self.repeated(later.1, earlier.1);
                earlier.1 = later.1;
            }
            repeats
        });
        Fields {
            element,
            members,
            owner: Owner::Element,
            is_understood: true,
            keeps_type: false,
            quotes_graph: false,
            class: None,
            reported: element.kind() != Kind::Object || written.is_some() != attributes.is_some(),
        }
    }

    /// For an element that means nothing without attributes.
    pub(super) fn required_fields(&mut self, element: Value<'a>) -> Fields<'a> {
        let mut fields = self.fields(element);
        fields.reported = fields.reported || self.member(element, "attributes").is_none();
        fields
    }

    pub(super) fn require(&mut self, fields: &mut Fields<'a>, key: &str) -> Option<Value<'a>> {
        let found = fields.take(key);
        if found.is_none() && !fields.reported {
            self.missing(fields.element, key);
        }
        found
    }

    pub(super) fn required_name(&mut self, fields: &mut Fields<'a>, key: &str) -> Name {
        self.require(fields, key).and_then(|name| self.name(name)).unwrap_or_else(|| stand_in_name(fields.element))
    }

    /// Memory banks and devices. Before it was an object, it was a string that nothing reads now.
    pub(super) fn location(&mut self, fields: &mut Fields<'a>) -> NameMap<Name> {
        self.named(fields.take_if("location", Kind::Object), |_, value| Name::new(value.text()))
    }
}
