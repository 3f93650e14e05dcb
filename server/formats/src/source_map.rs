//! From the IR's origins to places in DaCe's JSON. An origin is an index into the tape; parts are found on demand.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use sdfg_ir::{Generation, Location, Name, Origin, Part, TextRange};

use crate::json::{Kind, Tape, Value};
use crate::version::{Version, release};

/// The attributes of a graph whose keys declare names.
const DECLARATIONS: [&str; 3] = ["_arrays", "symbols", "constants_prop"];

pub struct SourceMap {
    tape: Tape,
    /// Each table of names that was searched, as one may hold as many findings as entries.
    tables: Mutex<FxHashMap<Origin, FxHashMap<Name, Origin>>>,
}

impl SourceMap {
    pub(crate) fn new(tape: Tape) -> Self {
        Self { tape, tables: Mutex::default() }
    }

    pub fn text(&self) -> &str {
        self.tape.text()
    }

    /// The JSON that an element was read from; the file's root has the default origin. Within a graph that stands in
    /// a string, its ranges count in the decoded string.
    pub fn value(&self, origin: Origin) -> Option<Value<'_>> {
        self.tape.find(origin)
    }

    /// The generation that the file's stamp says. After a conversion its program may follow the other one's rules.
    pub fn generation(&self) -> Option<Generation> {
        self.tape.find(Origin(0)).map(|root| Version::of(root).generation)
    }

    /// Whether the file has the stamp of the release that is written for that generation. That release may refuse or
    /// misread any other file, even one of its generation.
    pub fn is_of_release(&self, generation: Generation) -> bool {
        let stamp = self.tape.find(Origin(0)).and_then(|root| root.get("dace_version")?.string());
        stamp.is_some_and(|stamp| stamp == release(generation))
    }

    /// In bytes of [`Self::text`]. The range of a whole string includes its quotes.
    pub fn range(&self, at: &Location) -> TextRange {
        match at {
            Location::Text(range) => *range,
            Location::Element(origin, part) => self.tape.find(*origin).map_or_else(TextRange::default, |element| {
                let own = self.find_part(element, part).map_or_else(|| head(element), |value| part_range(value, part));
                self.tape.outer_range(*origin, own)
            }),
        }
    }

    /// All the JSON of an element, in bytes of [`Self::text`].
    pub fn whole(&self, origin: Origin) -> TextRange {
        self.tape.find(origin).map_or_else(TextRange::default, |element| self.tape.outer_range(origin, element.range()))
    }

    /// The RFC 6901 pointer of the part, or of its element where the file leaves the part out. No pointer leads into
    /// a string, so all of a graph within one has that of the string.
    pub fn pointer(&self, at: &Location) -> Option<String> {
        let Location::Element(origin, part) = at else { return None };
        if let Some((holder, _)) = self.tape.holder_of(*origin) {
            return Some(holder.pointer());
        }
        let element = self.tape.find(*origin)?;
        Some(self.find_part(element, part).unwrap_or(element).pointer())
    }

    /// The JSON values around an offset, innermost first. The IR's origins there are among them.
    pub fn origins_at(&self, offset: u32) -> Vec<Origin> {
        self.tape.around(offset).into_iter().map(Value::origin).collect()
    }

    fn find_part<'a>(&'a self, element: Value<'a>, part: &Part) -> Option<Value<'a>> {
        let get = |key: &str| property(element, key);
        let code = |value: Value<'a>| value.get("string_data").unwrap_or(value);
        let entry = |key: &str, name: &Name| self.entry(get(key)?, name);
        match part {
            Part::Head => None,
            Part::Code(_) | Part::DType if element.kind() == Kind::String => Some(element),
            Part::Data => get("data"),
            Part::DType => get("dtype"),
            Part::Shape => get("shape"),
            Part::Storage => get("storage"),
            Part::Lifetime => get("lifetime"),
            Part::Schedule => get("schedule"),
            Part::Range => get("range").or_else(|| get("num_pes")),
            Part::Subset => get("subset"),
            Part::OtherSubset => get("other_subset"),
            Part::Wcr => get("wcr"),
            Part::Code(_) => get("code").map(code),
            Part::Condition => (get("condition").or_else(|| get("loop_condition")))
                .or_else(|| partner(element).filter(|condition| condition.get("string_data").is_some()))
                .map(code),
            Part::Init => get("init_statement").map(code),
            Part::Update => get("update_statement").map(code),
            Part::Assignment(name) => entry("assignments", name),
            Part::SymbolMapping(name) => entry("symbol_mapping", name),
            Part::InConnector(name) => entry("in_connectors", name),
            Part::OutConnector(name) => entry("out_connectors", name),
            Part::SourceConnector => element.get("src_connector"),
            Part::DestinationConnector => element.get("dst_connector"),
            Part::Property(key) => get(key),
        }
    }

    /// A member of an object whose keys are the user's names. Old files list their connectors.
    fn entry(&self, table: Value, name: &Name) -> Option<Value<'_>> {
        let named = |entry: Value| (Name::new(entry.key().unwrap_or_else(|| entry.text())), entry.origin());
        let mut tables = self.tables.lock().unwrap_or_else(PoisonError::into_inner);
        let entries = tables.entry(table.origin()).or_insert_with(|| table.children().map(named).collect());
        self.tape.find(*entries.get(name)?)
    }
}

/// An edge keeps its properties one level down, in its memlet or transition.
fn property<'a>(element: Value<'a>, key: &str) -> Option<Value<'a>> {
    let own = element.get("attributes");
    let attributes = if element.get("src").is_some() { own?.get("data")?.get("attributes") } else { own };
    attributes.and_then(|attributes| attributes.get(key)).or_else(|| element.get(key))
}

/// The first item of the list that a value is the second item of, as in `[name, descriptor]`.
fn partner(value: Value) -> Option<Value> {
    let mut items = value.parent().filter(|list| list.kind() == Kind::List)?.children();
    let (first, second) = (items.next()?, items.next()?);
    (second.origin() == value.origin() && items.next().is_none()).then_some(first)
}

fn part_range(value: Value, part: &Part) -> TextRange {
    match (part, value.key_range()) {
        (Part::Code(Some(within)), _) if value.kind() == Kind::String => value.range_within(*within),
        (Part::InConnector(_) | Part::OutConnector(_), Some(key)) => key,
        (Part::Assignment(_) | Part::SymbolMapping(_), Some(key)) => TextRange { end: value.range().end, ..key },
        _ => value.range(),
    }
}

fn head(element: Value) -> TextRange {
    let range = element.range();
    if let Some(key) = declaring_key(element) {
        return key;
    }
    if !matches!(element.kind(), Kind::List | Kind::Object) {
        return range;
    }
    let member_name = partner(element).filter(|name| name.kind() == Kind::String);
    let own_name = || {
        let mut names = ["data", "label", "name", "src"].into_iter().filter_map(|key| property(element, key));
        names.find(|name| name.kind() == Kind::String && name.raw() != "\"\"")
    };
    (member_name.or_else(own_name).map(Value::range))
        .or_else(|| element.key_range())
        .or_else(|| element.get("type").filter(|name| name.kind() == Kind::String).map(Value::range))
        .unwrap_or(TextRange { end: range.start + 1, ..range })
}

/// The key that names data, a symbol, or a constant, whose descriptor is the first item of a list.
fn declaring_key(element: Value) -> Option<TextRange> {
    let member = if element.key_range().is_some() { element } else { element.parent()? };
    let table = member.parent()?.key()?;
    member.key_range().filter(|_| DECLARATIONS.contains(&&*table))
}
