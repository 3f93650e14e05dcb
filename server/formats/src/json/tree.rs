//! JSON that can be built, edited and printed.

use std::fmt::{self, Display, Formatter, Write};
use std::sync::Arc;

use sdfg_ir::{Diagnostic, Name};

use super::{Kind, Tape, Value};

/// Keeps the order of keys and the text of numbers, `NaN` and `Infinity` too. It is displayed minified, in ASCII.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Json {
    #[default]
    Null,
    Bool(bool),
    Number(Name),
    String(Name),
    List(Vec<Json>),
    Object(Vec<(Name, Json)>),
    /// Any value, as its minified text.
    Raw(Arc<str>),
}

impl Json {
    /// The attributes `orig_sdfg`, `transformation_hist`, `src_subset` and `dst_subset` stay [`Json::Raw`].
    pub fn parse(text: Arc<str>) -> Result<Json, Box<Diagnostic>> {
        Ok(Tape::parse(text)?.value(0).into())
    }

    pub fn object<K: Into<Name>>(members: impl IntoIterator<Item = (K, Json)>) -> Json {
        Json::Object(members.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    /// Of two members with the same key, the last counts.
    pub fn get(&self, key: &str) -> Option<&Json> {
        self.members().iter().rfind(|member| member.0 == key).map(|member| &member.1)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Json> {
        let Json::Object(members) = self else { return None };
        members.iter_mut().rfind(|member| member.0 == key).map(|member| &mut member.1)
    }

    /// Replaces a member of an object in its place, or appends it.
    pub fn set(&mut self, key: &str, value: impl Into<Json>) {
        if let Some(member) = self.get_mut(key) {
            *member = value.into();
        } else if let Json::Object(members) = self {
            members.push((key.into(), value.into()));
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Json> {
        let Json::Object(members) = self else { return None };
        members.extract_if(.., |member| member.0 == key).last().map(|member| member.1)
    }

    /// Empty unless it is an object.
    pub fn members(&self) -> &[(Name, Json)] {
        if let Json::Object(members) = self { members } else { &[] }
    }

    /// Empty unless it is a list.
    pub fn items(&self) -> &[Json] {
        if let Json::List(items) = self { items } else { &[] }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Json::String(text) = self { Some(text) } else { None }
    }
}

impl From<Value<'_>> for Json {
    fn from(value: Value) -> Self {
        let is_opaque = || value.children().next().is_none() && !value.raw()[1..].trim_start().starts_with([']', '}']);
        match value.kind() {
            Kind::Null => Json::Null,
            Kind::Bool => Json::Bool(value.raw() == "true"),
            Kind::Number => Json::Number(value.raw().into()),
            Kind::String => Json::String(value.text().into()),
            _ if is_opaque() => Json::Raw(minified(value.raw()).into()),
            Kind::List => value.children().collect(),
            Kind::Object => Json::object(value.children().map(|child| (child.key().unwrap_or_default(), child.into()))),
        }
    }
}

/// Valid JSON without the white space between its tokens.
pub fn minified(text: &str) -> String {
    let (mut in_string, mut is_escaped) = (false, false);
    let mut kept = text.to_owned();
    kept.retain(|character| {
        in_string ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        in_string || !character.is_ascii_whitespace()
    });
    kept
}

impl From<bool> for Json {
    fn from(value: bool) -> Self {
        Json::Bool(value)
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Json::String(text.into())
    }
}

impl From<String> for Json {
    fn from(text: String) -> Self {
        Json::String(text.into())
    }
}

impl From<&Name> for Json {
    fn from(text: &Name) -> Self {
        Json::String(text.clone())
    }
}

impl From<i64> for Json {
    fn from(value: i64) -> Self {
        Json::Number(value.to_string().into())
    }
}

impl From<usize> for Json {
    fn from(value: usize) -> Self {
        Json::Number(value.to_string().into())
    }
}

impl<T: Into<Json>> From<Option<T>> for Json {
    fn from(value: Option<T>) -> Self {
        value.map_or(Json::Null, Into::into)
    }
}

impl<T: Into<Json>> FromIterator<T> for Json {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Json::List(items.into_iter().map(Into::into).collect())
    }
}

impl Display for Json {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Json::Null => f.write_str("null"),
            Json::Bool(value) => f.write_str(if *value { "true" } else { "false" }),
            Json::Number(text) => f.write_str(text),
            Json::Raw(text) => f.write_str(text),
            Json::String(text) => write_string(text, f),
            Json::List(items) => {
                f.write_char('[')?;
                for (position, item) in items.iter().enumerate() {
                    f.write_str(if position > 0 { "," } else { "" })?;
                    item.fmt(f)?;
                }
                f.write_char(']')
            }
            Json::Object(members) => {
                f.write_char('{')?;
                for (position, (key, value)) in members.iter().enumerate() {
                    f.write_str(if position > 0 { "," } else { "" })?;
                    write_string(key, f)?;
                    f.write_char(':')?;
                    value.fmt(f)?;
                }
                f.write_char('}')
            }
        }
    }
}

/// With the escapes that Python writes, since DaCe opens a file in the locale's encoding.
fn write_string(mut rest: &str, f: &mut Formatter) -> fmt::Result {
    f.write_char('"')?;
    while let Some((at, special)) = rest.char_indices().find(|(_, c)| matches!(c, '"' | '\\' | ..' ' | '\x7f'..)) {
        f.write_str(&rest[..at])?;
        match special {
            '"' | '\\' | '\n' | '\r' | '\t' => write!(f, "{}", special.escape_default())?,
            '\x08' => f.write_str("\\b")?,
            '\x0c' => f.write_str("\\f")?,
            _ => special.encode_utf16(&mut [0; 2]).iter().try_for_each(|unit| write!(f, "\\u{unit:04x}"))?,
        }
        rest = &rest[at + special.len_utf8()..];
    }
    f.write_str(rest)?;
    f.write_char('"')
}
