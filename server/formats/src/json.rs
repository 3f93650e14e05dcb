//! JSON as a flat tape of spans. No value is copied or decoded until it is asked for.

mod escapes;
mod parse;
mod quoted;
mod tree;

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use jiter::Jiter;
use sdfg_ir::{Origin, TextRange};

pub use quoted::MAX_QUOTING;
pub use tree::{Json, minified};

const NO_KEY: u32 = 0;

/// One value. What it contains follows it on the tape.
struct Entry {
    /// The offset of its key's opening quote, if it is a member of an object.
    key: u32,
    range: TextRange,
    /// The index of the first entry that it does not contain.
    next: u32,
}

#[derive(Clone, Copy, Default)]
struct Link {
    parent: u32,
    position: u32,
}

pub struct Tape {
    text: Arc<str>,
    entries: Vec<Entry>,
    /// The origin of its first entry.
    first: u32,
    quoted: Vec<quoted::Quoted>,
    /// Only diagnostics and hovers climb, so a clean run never builds these.
    links: OnceLock<Vec<Link>>,
    escapes: escapes::Cache,
}

impl Tape {
    pub fn unparsed(text: Arc<str>) -> Self {
        let (entries, quoted, links, escapes) = Default::default();
        Self { text, entries, first: 0, quoted, links, escapes }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn value(&self, index: u32) -> Value<'_> {
        Value { tape: self, index }
    }

    pub fn find(&self, origin: Origin) -> Option<Value<'_>> {
        let own = origin.0.checked_sub(self.first).filter(|index| (*index as usize) < self.entries.len());
        own.map(|index| self.value(index)).or_else(|| self.holder_of(origin)?.1.find(origin))
    }

    /// The values around an offset, innermost first. A member's key belongs to its value.
    pub fn around(&self, offset: u32) -> Vec<Value<'_>> {
        let first_byte = |entry: &Entry| if entry.key == NO_KEY { entry.range.start } else { entry.key };
        let last_begun = self.entries.partition_point(|entry| first_byte(entry) <= offset).checked_sub(1);
        let outward = std::iter::successors(last_begun.map(|index| self.value(index as u32)), |value| value.parent());
        let around = outward.filter(|value| offset < value.range().end);
        around.flat_map(|value| value.quoted_around(offset).into_iter().chain([value])).collect()
    }

    fn link(&self, index: u32) -> Link {
        let build = || {
            let mut links = vec![Link::default(); self.entries.len()];
            for parent in 0..self.entries.len() as u32 {
                for (position, child) in (0..).zip(self.value(parent).children()) {
                    links[child.index as usize] = Link { parent, position };
                }
            }
            links
        };
        self.links.get_or_init(build)[index as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    Bool,
    Number,
    String,
    List,
    Object,
}

impl Kind {
    pub fn described(self) -> &'static str {
        match self {
            Kind::Null => "null",
            Kind::Bool => "true or false",
            Kind::Number => "a number",
            Kind::String => "a string",
            Kind::List => "a list",
            Kind::Object => "an object",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Value<'a> {
    tape: &'a Tape,
    index: u32,
}

impl<'a> Value<'a> {
    fn entry(self) -> &'a Entry {
        &self.tape.entries[self.index as usize]
    }

    pub fn origin(self) -> Origin {
        Origin(self.tape.first + self.index)
    }

    pub fn range(self) -> TextRange {
        self.entry().range
    }

    /// Its JSON text.
    pub fn raw(self) -> &'a str {
        &self.tape.text[self.range().start as usize..self.range().end as usize]
    }

    pub fn kind(self) -> Kind {
        match self.tape.text.as_bytes()[self.range().start as usize] {
            b'n' => Kind::Null,
            b't' | b'f' => Kind::Bool,
            b'"' => Kind::String,
            b'[' => Kind::List,
            b'{' => Kind::Object,
            _ => Kind::Number,
        }
    }

    pub fn non_null(self) -> Option<Self> {
        (self.kind() != Kind::Null).then_some(self)
    }

    pub fn string(self) -> Option<Cow<'a, str>> {
        (self.kind() == Kind::String).then(|| unquote(self.raw()))
    }

    /// What a string holds, or the JSON text of any other value: DaCe writes numbers both ways.
    pub fn text(self) -> Cow<'a, str> {
        self.string().unwrap_or_else(|| self.raw().into())
    }

    /// Of `3`, `3.0` or `"3"`.
    pub fn integer(self) -> Option<i64> {
        let text = self.text();
        text.strip_suffix(".0").unwrap_or(&text).parse().ok()
    }

    /// The items of a list, or the members of an object.
    pub fn children(self) -> impl Iterator<Item = Value<'a>> {
        let within = move |index: u32| (index < self.entry().next).then_some(self.tape.value(index));
        std::iter::successors(within(self.index + 1), move |child| within(child.entry().next))
    }

    /// With its quotes.
    pub fn key_range(self) -> Option<TextRange> {
        let start = self.entry().key;
        let before_value = &self.tape.text.as_bytes()[..self.range().start as usize];
        let end = || before_value.iter().rposition(|&byte| byte == b'"').map_or(start, |quote| quote as u32 + 1);
        (start != NO_KEY).then(|| TextRange { start, end: end() })
    }

    /// With its quotes and escapes.
    pub fn raw_key(self) -> Option<&'a str> {
        self.key_range().map(|range| &self.tape.text[range.start as usize..range.end as usize])
    }

    pub fn key(self) -> Option<Cow<'a, str>> {
        self.raw_key().map(unquote)
    }

    /// A member that may be null. Of two with the same key, the last counts, as in Python.
    pub fn member(self, key: &str) -> Option<Self> {
        let members = (self.kind() == Kind::Object).then(|| self.children())?;
        members.filter(|member| member.key().as_deref() == Some(key)).last()
    }

    /// A member that is not null.
    pub fn get(self, key: &str) -> Option<Self> {
        self.member(key)?.non_null()
    }

    pub fn parent(self) -> Option<Self> {
        (self.index != 0).then(|| self.tape.value(self.tape.link(self.index).parent))
    }

    /// As RFC 6901 writes it.
    pub fn pointer(self) -> String {
        let path: Vec<_> = std::iter::successors(Some(self), |value| value.parent()).collect();
        let step = |value: &Value| match value.key() {
            Some(key) => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
            None => format!("/{}", self.tape.link(value.index).position),
        };
        path.iter().rev().skip(1).map(step).collect()
    }
}

fn unquote(quoted: &str) -> Cow<'_, str> {
    let inside = &quoted[1..quoted.len() - 1];
    if !inside.as_bytes().contains(&b'\\') {
        return inside.into();
    }
    Jiter::new(quoted.as_bytes()).next_str().map_or(inside.into(), |decoded| decoded.to_owned().into())
}
