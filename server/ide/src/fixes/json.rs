//! The changes to JSON that stay within single values. Every other byte is kept.

use sdfg_formats::{Kind, SourceMap};
use sdfg_ir::{Change, Location, Origin, Part, TextRange};

use crate::Edit;
use crate::scan::{balanced, between, meant, slice};

pub fn edits(map: &SourceMap, change: &Change) -> Option<Vec<Edit>> {
    match change {
        Change::Storage { data, storage } => set_property(map, *data, "storage", storage.name()),
        Change::Schedule { node, schedule } => set_property(map, *node, "schedule", schedule.name()),
        Change::Rename { places, from, to } => {
            needs_no_escape(to).then_some(())?;
            let renamed = places.iter().map(|at| rename(map, at, from, to));
            Some(renamed.collect::<Option<Vec<_>>>()?.concat())
        }
        Change::Cast { tasklet, value, to } => {
            let [code, range] = [None, Some(*value)].map(|within| map.range(&tasklet.part(Part::Code(within))));
            let range = balanced(map.text(), range).filter(|_| value.start < value.end && range != code)?;
            Some(vec![Edit::insert(range.start, format!("dace.{}(", to.name())), Edit::insert(range.end, ")")])
        }
        Change::Accumulate { .. } | Change::Stage { .. } => None,
    }
}

fn needs_no_escape(text: &str) -> bool {
    !text.contains(|character: char| character.is_control() || matches!(character, '"' | '\\'))
}

/// `None` where the name is in several values, as in a subset, or in none.
fn rename(map: &SourceMap, at: &Location, from: &str, to: &str) -> Option<Vec<Edit>> {
    let range = map.range(at);
    let found = match slice(map.text(), range).strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        // Only text has names for conflict resolutions.
        Some(inside) if inside == from && matches!(at, Location::Element(_, Part::Wcr)) => Vec::new(),
        Some(inside) if inside == from => vec![between(range.start + 1, range.end - 1)],
        _ if matches!(at, Location::Element(_, Part::Code(Some(_)))) => meant(map.text(), range, from),
        Some(_) => meant(map.text(), range, from),
        None => Vec::new(),
    };
    (!found.is_empty()).then(|| found.into_iter().map(|range| Edit::replace(range, to)).collect())
}

/// DaCe leaves out a property that has its default.
fn set_property(map: &SourceMap, element: Origin, key: &str, name: &str) -> Option<Vec<Edit>> {
    let attributes = map.value(element)?.get("attributes").filter(|it| it.kind() == Kind::Object)?;
    // Within a graph that stands in a string, ranges do not count in the file.
    let is_in_place = std::ptr::eq(slice(map.text(), attributes.range()), attributes.raw());
    (is_in_place && needs_no_escape(name)).then_some(())?;
    if let Some(value) = attributes.member(key) {
        // Old files name the enum too, as in `StorageType.Default`.
        let text = value.string().unwrap_or_default();
        let prefix = text.rfind('.').map_or("", |dot| &text[..=dot]);
        return needs_no_escape(prefix).then(|| vec![Edit::replace(value.range(), format!("\"{prefix}{name}\""))]);
    }
    let opening = attributes.range().start + 1;
    let Some(first) = attributes.children().next() else {
        return Some(vec![Edit::insert(opening, format!("\"{key}\": \"{name}\""))]);
    };
    let TextRange { start, end } = first.key_range()?;
    let [gap, colon] = [(opening, start), (end, first.range().start)].map(|it| slice(map.text(), between(it.0, it.1)));
    let gap = if gap.is_empty() { colon.trim_start().trim_start_matches(':') } else { gap };
    Some(vec![Edit::insert(start, format!("\"{key}\"{colon}\"{name}\",{gap}"))])
}
