//! What all elements share: a type, attributes, extras and a GUID.

use std::sync::Arc;

use sdfg_ir::{Extras, Generation, Name};
use xxhash_rust::xxh3::{xxh3_128, xxh3_128_with_seed};

use super::Writer;
use crate::catalog::respell_symbols;
use crate::{Json, OUTER_PREFIX};

/// They are in the syntax of the release that wrote them.
const HISTORY: [&str; 2] = ["orig_sdfg", "transformation_hist"];

/// The properties of one element. As in DaCe's own files, those with their default value are left out.
#[derive(Default)]
pub struct Attributes(Vec<(Name, Json)>);

impl Attributes {
    pub fn new(members: impl IntoIterator<Item = (&'static str, Json)>) -> Self {
        Self(members.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    pub fn add(&mut self, key: &str, value: impl Into<Json>) {
        self.0.push((key.into(), value.into()));
    }

    pub fn flag(&mut self, key: &str, is_set: bool) {
        self.optional(key, is_set.then_some(true));
    }

    pub fn optional(&mut self, key: &str, value: Option<impl Into<Json>>) {
        self.0.extend(value.map(|value| (key.into(), value.into())));
    }

    /// A list or an object, unless it is empty.
    pub fn filled(&mut self, key: &str, value: Json) {
        self.optional(key, Some(value).filter(|value| value.items().len() + value.members().len() > 0));
    }

    pub fn choice<T: Default + PartialEq + ToString>(&mut self, key: &str, value: &T) {
        self.optional(key, (*value != T::default()).then(|| value.to_string()));
    }
}

impl Writer<'_> {
    pub(super) fn element(&self, type_name: &str, attributes: Attributes, extras: &Extras) -> Json {
        self.element_of_class(type_name, None, attributes, extras)
    }

    /// `class` is that of a library node.
    pub(super) fn element_of_class(
        &self,
        type_name: &str,
        class: Option<&str>,
        Attributes(mut members): Attributes,
        extras: &Extras,
    ) -> Json {
        let mut json = Json::object([("type", type_name.into())]);
        let own = members.len();
        for (key, text) in extras {
            let is_history = HISTORY.contains(&&**key);
            if is_history && self.program.generation != self.generation {
                continue;
            }
            let value = self.extra(class, key, text);
            match (key.strip_prefix(OUTER_PREFIX), members[..own].iter().position(|member| member.0 == *key)) {
                (Some(key), _) => json.set(key, value),
                (None, Some(position)) => members[position].1 = value,
                (None, None) => members.push((key.clone(), value)),
            }
        }
        json.set("attributes", Json::Object(members));
        json
    }

    fn extra(&self, class: Option<&str>, key: &str, text: &Arc<str>) -> Json {
        let respelled = respell_symbols(class, key, text, |expr| self.symbolic_text(expr));
        let completed = || (key == "debuginfo").then(|| self.debug_info(text))?;
        respelled.or_else(completed).unwrap_or_else(|| Json::Raw(text.clone()))
    }

    /// 2.0 keeps the names of source files in one table, and leaves out defaults that 1.0.2 needs. Files of 2019 give
    /// it no type.
    fn debug_info(&self, text: &Arc<str>) -> Option<Json> {
        let mut info = Json::parse(text.clone()).ok()?;
        let start = info.get("start_line")?.clone();
        info.set("type", "DebugInfo");
        for (old, new) in [("start_col", "start_column"), ("end_col", "end_column")] {
            info.remove(old).into_iter().for_each(|column| info.set(new, column));
        }
        if self.generation == Generation::Two {
            return Some(info);
        }
        if let Some(index) = info.remove("file_index") {
            let extras = &self.program[self.program.root].extras;
            let files = extras.iter().find(|(key, _)| key.strip_prefix(OUTER_PREFIX) == Some("source_files"));
            let name = files.and_then(|(_, files)| {
                Json::parse(files.clone()).ok()?.items().get(index.to_string().parse::<usize>().ok()?).cloned()
            });
            info.set("filename", name);
        }
        let zero = || Json::from(0usize);
        for (key, default) in
            [("end_line", start), ("start_column", zero()), ("end_column", zero()), ("filename", Json::Null)]
        {
            if info.get(key).is_none() {
                info.set(key, default);
            }
        }
        Some(info)
    }

    pub(super) fn identified(&mut self, type_name: &str, attributes: Attributes, extras: &Extras) -> Json {
        let mut json = self.element(type_name, attributes, extras);
        self.identify(&mut json);
        json
    }

    /// A GUID follows from the element's attributes and how many equal ones came before, so an edit changes few.
    pub(super) fn identify(&mut self, element: &mut Json) {
        let label = element.get("label").map(Json::to_string);
        let Some(attributes) = element.get_mut("attributes").filter(|it| it.get("guid").is_none()) else { return };
        let own = attributes.members().iter().filter(|member| member.0 != "sdfg");
        let content: String = label.into_iter().chain(own.map(|member| member.1.to_string())).collect();
        let digest = xxh3_128(content.as_bytes());
        let count = self.guids.entry(digest).or_default();
        *count += 1;
        let hex = format!("{:032x}", xxh3_128_with_seed(&digest.to_le_bytes(), *count));
        attributes.set("guid", [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &hex[part]).join("-"));
    }
}
