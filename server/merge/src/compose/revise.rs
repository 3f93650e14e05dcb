//! An object of the original with some members from the written file.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use sdfg_formats::python::{Dialect, expression};
use sdfg_formats::{Json, Kind, Value, minified};
use sdfg_ir::{Generation, Name, NameMap};
use sdfg_text::same_value;

use super::Versions;
use crate::splice::Piece;

/// The properties whose strings are all symbolic expressions.
const SYMBOLIC: &[&str] = &["subset", "other_subset", "range", "shape", "strides", "offset", "symbol_mapping"];

pub struct Revision<'a> {
    pub versions: Versions<'a>,
    /// Where a property changed in part, the symbolic expressions that did not keep their spelling.
    pub keeps_equal_values: bool,
    /// `None` removes the member.
    replaced: NameMap<Option<Piece<'a>>>,
}

impl<'a> Revision<'a> {
    pub fn new(versions: Versions<'a>) -> Self {
        Self { versions, keeps_equal_values: false, replaced: NameMap::default() }
    }

    /// Whether the object that it starts from has the member.
    pub fn has(&self, key: &str) -> bool {
        self.versions.old.or(self.versions.new).is_some_and(|object| object.member(key).is_some())
    }

    pub fn put(&mut self, key: &str, piece: Option<Piece<'a>>) {
        self.replaced.insert(Name::new(key), piece);
    }

    /// Gives the member the written file's value, or none if that has none.
    pub fn take(&mut self, key: &str) {
        self.take_as(key, key);
    }

    pub fn take_as(&mut self, key: &str, written_key: &str) {
        let (old, new) = (self.versions.get(key).old, self.versions.get(written_key).new);
        self.put(key, revised(old, new, self.keeps_equal_values && SYMBOLIC.contains(&key)));
    }

    /// For a member that older files lack.
    pub fn update(&mut self, key: &str) {
        if self.has(key) {
            self.take(key);
        }
    }

    /// Files give positions as numbers or as strings.
    pub fn take_position(&mut self, key: &str) {
        if let Versions { old: Some(old), new: Some(new) } = self.versions.get(key)
            && old.integer() != new.integer()
        {
            self.take(key);
        }
    }

    /// `None` if neither file has the object.
    pub fn finish(mut self) -> Option<Piece<'a>> {
        let Versions { old, new } = self.versions;
        let mut members = Vec::new();
        for member in old.or(new).into_iter().flat_map(Value::children) {
            let piece = match self.replaced.get_mut(&*member.key().unwrap_or_default()) {
                Some(replacement) => replacement.take(),
                None => Some(if old.is_some() { Piece::Kept(member) } else { Piece::new(member) }),
            };
            members.extend(piece.map(|piece| (quoted_key(member), piece)));
        }
        let added =
            self.replaced.into_iter().filter_map(|(key, piece)| Some((Json::from(&key).to_string().into(), piece?)));
        members.extend(added);
        (old.is_some() || !members.is_empty() || new.is_some()).then(|| Piece::object(old, members))
    }
}

pub fn quoted_key(member: Value<'_>) -> Cow<'_, str> {
    member.raw_key().unwrap_or_default().into()
}

/// The new value, with the old one's text and order as far as they agree.
pub fn revised<'a>(old: Option<Value<'a>>, new: Option<Value<'a>>, is_symbolic: bool) -> Option<Piece<'a>> {
    let Some(new) = new else { return old.filter(|old| is_empty(*old)).map(Piece::Kept) };
    let Some(old) = old else { return (new.kind() != Kind::Null).then(|| Piece::new(new)) };
    let has_children = [old, new].iter().all(|value| value.children().next().is_some());
    let inner = |old, new| revised(old, Some(new), is_symbolic).unwrap_or_else(|| Piece::new(new));
    Some(match (old.kind(), new.kind()) {
        (Kind::List, Kind::List) if has_children => {
            let olds = old.children().map(Some).chain(std::iter::repeat(None));
            Piece::list(Some(old), olds.zip(new.children()).map(|(old, new)| inner(old, new)))
        }
        (Kind::Object, Kind::Object) if has_children => {
            let olds: FxHashMap<_, _> = old.children().map(|member| (member.key(), member)).collect();
            let mut members: Vec<_> = new.children().map(|new| (olds.get(&new.key()).copied(), new)).collect();
            // Only there does the order bear on meaning.
            if new.key().is_none_or(|key| key != "assignments") {
                members.sort_by_key(|(old, _)| old.map_or(u32::MAX, |old| old.origin().0));
            }
            let members = members.into_iter().map(|(old, new)| (quoted_key(old.unwrap_or(new)), inner(old, new)));
            Piece::object(Some(old), members.collect())
        }
        _ if is_same(old, new, is_symbolic) => Piece::Kept(old),
        _ => Piece::new(new),
    })
}

fn is_empty(value: Value) -> bool {
    matches!(value.raw(), "null" | "{}" | "[]")
}

fn is_same(old: Value, new: Value, is_symbolic: bool) -> bool {
    // Which generation's meaning they get does not matter, as both get the same.
    let parsed = |value: Value| expression(&value.text(), Dialect::Symbolic, Generation::Two).value;
    match (old.kind(), new.kind()) {
        (Kind::String, Kind::String) => {
            old.text() == new.text() || is_symbolic && same_value(&parsed(old), &parsed(new))
        }
        _ => minified(old.raw()) == new.raw(),
    }
}
