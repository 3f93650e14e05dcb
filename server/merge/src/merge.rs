//! Writes an edited program into the JSON that its text was printed from.
//!
//! 1. The edited program is paired with the base, and takes over what its text left out (`align`).
//! 2. It is written as JSON and read again, which gives every element as the base's DaCe spells it.
//! 3. The merged file takes from that JSON what differs from the base (`compose`), and must read back the same.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_formats::{NOT_WRITABLE, notes, read_with_metadata, write, write_like};
use sdfg_ir::{Diagnostic, Extras, Generation, Location, Name, Origin, Program};

use crate::changes::Changes;
use crate::compare::Comparison;
use crate::compose::{Forced, compose};
use crate::difference::between;
use crate::file::File;
use crate::model::{Id, Key, Kind, Model, key};
use crate::splice::{self, Piece};
use crate::{align, exact, similar, trace};

type Merged<T> = Result<T, Vec<Diagnostic>>;

/// The JSON of `edited`, with the bytes of `base_json` wherever the two agree.
///
/// It is of the base's generation unless another is given. The errors lie in `edited`.
pub fn merge(base_json: Arc<str>, edited: &Program, generation: Option<Generation>) -> Merged<String> {
    let origin = edited[edited.root].origin;
    let base = File::read(base_json).map_err(|reason| {
        let message = format!("nothing was merged, as the original cannot be read whole: {reason}");
        vec![Diagnostic::new(&NOT_WRITABLE, origin, message)]
    })?;
    let Some(generation) = generation.filter(|it| *it != base.generation()) else { return merge_into(&base, edited) };
    // Either of the two graphs may be one that only its own generation can hold.
    let merged = merge_into(&base, edited).and_then(|merged| converted(&merged, generation, origin));
    merged.or_else(|errors| match converted(base.text(), generation, origin).map(File::read) {
        Ok(Ok(base)) => merge_into(&base, edited),
        _ => Err(write(edited, generation).err().unwrap_or(errors)),
    })
}

/// With its metadata and its white space.
fn converted(json: &str, generation: Generation, origin: Origin) -> Merged<String> {
    let file = File::of(read_with_metadata(json.into())).map_err(|reason| failure(origin, &reason))?;
    let relocate = |error: Diagnostic| Diagnostic { location: origin.into(), related: Vec::new(), ..error };
    let json =
        write(&file.program, generation).map_err(|errors| errors.into_iter().map(relocate).collect::<Vec<_>>())?;
    Ok(splice::print(file.text(), file.root(), &Piece::New(json.to_string().into())))
}

fn failure(origin: Origin, reason: &str) -> Vec<Diagnostic> {
    let message = format!("this cannot be merged into the original, which would then hold another graph: {reason}");
    vec![Diagnostic::new(&NOT_WRITABLE, origin, message).help("convert the text to a new file, without a base")]
}

fn merge_into(base: &File, edited: &Program) -> Merged<String> {
    let mut wrapped = None;
    let merged = with_written(base, edited, |written, edit| {
        wrapped = (written.program.graphs.len() > edited.graphs.len()).then(|| written.program.clone());
        combine(base, written, edit)
    })?;
    // The writer wrapped a nested graph, as it may have when it wrote the base. That form pairs better with it.
    let Some(mut wrapped) = wrapped else { return Ok(merged) };
    sdfg_text::normalize(&mut wrapped);
    Ok(with_written(base, &wrapped, |written, edit| combine(base, written, edit)).unwrap_or(merged))
}

/// Hands the aligned program's JSON to `finish`, unless nothing was edited.
fn with_written(
    base: &File,
    edited: &Program,
    finish: impl FnOnce(&File, &Changes) -> Merged<String>,
) -> Merged<String> {
    // Text leaves out `dace 1` where it changes nothing, so only its presence is an edit.
    let rules = edited.generation.min(base.program.generation);
    let with_metadata = has_metadata(edited).then(|| read_with_metadata(base.text().into()).program).flatten();
    let original = with_metadata.as_ref().unwrap_or(&base.program);
    let (old, new) = (&Model::of(original), &Model::of(edited));
    let same = exact::pairing(old, new);
    let is_same = same.is_some() && rules == base.program.generation;
    let edit = Changes::between(old, new, same.unwrap_or_else(|| similar::pairing_despite_renames(old, new)));
    if is_same && align::chosen_names(&edit).is_empty() && !align::has_other_volume(original, edited, &edit) {
        return Ok(base.text().into());
    }
    let mut program = align::adopt(original, edited, &edit);
    if let Some(difference) = between(new, &Model::of(&program)) {
        return Err(failure(new.elements[difference.left.unwrap_or(new.root)].origin, &difference.message));
    }
    trace::mark(&mut program, new);
    align::reorder(&mut program, &edit);
    finish(&write_for(base, program, rules, &edit)?, &edit)
}

/// Whether it is of text that keeps metadata.
fn has_metadata(program: &Program) -> bool {
    let tells = |extras: &Extras| extras.iter().any(|(key, _)| ["guid", "debuginfo", "hash"].contains(&key.as_str()));
    let mut nodes = program.blocks.values().filter_map(|block| block.state()).flat_map(|it| it.flow.node_weights());
    program.graphs.values().any(|graph| tells(&graph.extras))
        || program.blocks.values().any(|block| tells(&block.extras))
        || nodes.any(|node| tells(&node.extras))
}

fn write_for(base: &File, mut program: Program, rules: Generation, edit: &Changes) -> Merged<File> {
    let origin = program[program.root].origin;
    let changed = edit.new.order.iter().filter(|id| edit.is_changed(**id));
    let changed: FxHashSet<_> = changed.map(|id| edit.new.elements[*id].origin).collect();
    let write = |program: &Program| write_like(program, base.root(), &|origin| changed.contains(&origin));
    let mut json = write(&program).or_else(|mut refusals| {
        // A fork of 1.x may have what 1.0.2 lacks. That stays, but the edit must not add more.
        refusals.retain(|it| !matches!(it.location, Location::Element(at, _) if !changed.contains(&at)));
        program.generation = rules;
        if refusals.is_empty() { write(&program) } else { Err(refusals) }
    })?;
    if rules == base.generation() {
        json.get_mut("attributes").map(|attributes| attributes.remove(notes::RULES));
    } else if let Some(attributes) = json.get_mut("attributes") {
        attributes.set(notes::RULES, rules as usize + 1);
    }
    File::read(json.to_string()).map_err(|reason| failure(origin, &reason))
}

fn combine(base: &File, written: &File, edit: &Changes) -> Merged<String> {
    let (old, new) = (&Model::with_names(&base.program), &Model::with_names(&written.program));
    let sources: Vec<_> = new.elements.iter().map(|element| trace::source(written, element)).collect();
    let by_place: FxHashMap<_, _> = old.order.iter().map(|&id| (old.elements[id].place, id)).collect();
    let partner = |id: Id| by_place.get(&edit.old.elements[edit.partner(sources[id]?)?].place).copied();
    let known = new.order.iter().filter_map(|&id| Some([partner(id)?, id]));
    let changes = Changes::between(old, new, similar::pairing(old, new, known));
    let origin = |id: Option<Id>| {
        let source = new.outward(id.unwrap_or(new.root)).find_map(|id| sources[id]);
        edit.new.elements[source.unwrap_or(edit.new.root)].origin
    };
    let (mut forced, chosen) = (Forced::default(), align::chosen_names(edit));
    for (id, source) in sources.iter().enumerate().filter_map(|(id, source)| Some((id, (*source)?))) {
        forced.extend(edited_extras(edit, source).map(|key| (id, key.clone())));
        if chosen.contains(&source) {
            forced.insert((id, if new.elements[id].kind == Kind::Graph { "name" } else { "label" }.into()));
        }
    }
    forced.extend(rebound_connectors(&changes));
    // What normalizing hid may have come to matter, as a connector's inferred type does when its data gets another.
    loop {
        let merged = compose(base, written, &changes, &forced);
        let read = File::read(merged.as_str()).map_err(|reason| failure(origin(None), &reason))?;
        if read.program.generation != written.program.generation {
            return Err(failure(origin(None), "it would follow the rules of another DaCe"));
        }
        let read = &Model::with_names(&read.program);
        if exact::pairing(new, read).is_some() {
            return Ok(merged);
        }
        let comparison = Comparison { left: new, right: read, pairing: &similar::pairing(new, read, []) };
        let Some(difference) = comparison.first_difference() else { return Ok(merged) };
        let before = forced.len();
        for &id in &new.order {
            match comparison.pairing.right_of[id] {
                Some(other) => forced.extend(comparison.changes(id, other).iter().map(|key| (id, key.name().into()))),
                None => _ = forced.insert((id, key::NAME.into())),
            }
        }
        if forced.len() == before {
            return Err(failure(origin(difference.left), &difference.message));
        }
    }
}

/// DaCe infers a value or a pointer for a nested graph's connector, and no comparison tells which it had.
fn rebound_connectors(changes: &Changes) -> impl Iterator<Item = (Id, Name)> {
    let elements = &changes.new.elements;
    let is_rebound = |id| changes.has(id, &["subset"]) || changes.has(id, &["data"]) && !changes.follows_rename(id);
    let rebound = (0..elements.len()).filter(move |&id| elements[id].kind == Kind::Edge && is_rebound(id));
    let ends = rebound.flat_map(|edge| [("src", "out_connectors"), ("dst", "in_connectors")].map(|keys| (edge, keys)));
    let ends = ends.filter_map(|(edge, (end, key))| Some((elements[edge].target(end)?, key.into())));
    ends.filter(|(node, _)| elements[*node].property("binding").is_some())
}

/// Metadata is among them, which no other comparison sees.
fn edited_extras<'a>(edit: &'a Changes, id: Id) -> impl Iterator<Item = &'a Name> {
    edit.new.elements[id].properties.iter().filter_map(move |(key, _)| match key {
        Key::Extra(name) if edit.has(id, &[name]) => Some(name),
        _ => None,
    })
}
