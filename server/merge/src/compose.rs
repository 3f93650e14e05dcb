//! The merged JSON: the structure of a written file, with the original's text for all that they share.

mod lists;
mod properties;
mod revise;

use std::cell::Cell;
use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use sdfg_formats::{Json, SourceMap, Value};
use sdfg_ir::{Generation, Name};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use crate::changes::Changes;
use crate::file::File;
use crate::model::{Element, Id, Kind};
use crate::splice::{self, Piece};
use crate::trace::MARK;
use revise::{Revision, revised};

/// Properties to write though they seem unchanged, each with its element of the written file.
pub type Forced = BTreeSet<(Id, Name)>;

/// `changes` leads from `base` to `written`.
pub fn compose(base: &File, written: &File, changes: &Changes, forced: &Forced) -> String {
    let composer = Composer {
        base,
        written,
        changes,
        forced,
        children: changes.new.children(),
        is_renumbered: properties::is_renumbered(changes),
        has_guids: base.root().get("attributes").is_some_and(|attributes| attributes.get("guid").is_some()),
        seed: xxh3_64(base.text().as_bytes()) ^ xxh3_64(written.text().as_bytes()),
        guids: Cell::new(0),
    };
    let root = composer.element(changes.new.root, &Retyped::default());
    splice::print(base.text(), base.root(), &root)
}

struct Composer<'a> {
    base: &'a File,
    written: &'a File,
    changes: &'a Changes<'a>,
    forced: &'a Forced,
    children: Vec<Vec<Id>>,
    /// Regions came, went or moved, and DaCe numbers them through the whole file.
    is_renumbered: bool,
    has_guids: bool,
    seed: u64,
    guids: Cell<u64>,
}

/// The symbols of a graph that got another type or other assumptions, which DaCe 2.0 repeats at each mention.
type Retyped = FxHashSet<Name>;

/// One object of the original, if it has it, and of the written file.
#[derive(Clone, Copy)]
struct Versions<'a> {
    old: Option<Value<'a>>,
    new: Option<Value<'a>>,
}

impl<'a> Versions<'a> {
    /// Until 2019 a nested graph stood inside a string.
    fn is_quoted(self) -> bool {
        [self.old, self.new].into_iter().flatten().any(|value| value.kind() == sdfg_formats::Kind::String)
    }

    fn get(self, key: &str) -> Self {
        Self { old: self.old.and_then(|it| it.member(key)), new: self.new.and_then(|it| it.member(key)) }
    }
}

impl<'a> Composer<'a> {
    fn versions(&self, id: Id) -> Versions<'a> {
        let value = |source: &'a SourceMap, element: &Element| source.value(element.origin);
        Versions {
            old: self.changes.partner(id).and_then(|old| value(&self.base.source, &self.changes.old.elements[old])),
            new: value(&self.written.source, &self.changes.new.elements[id]),
        }
    }

    fn children(&self, id: Id, kind: Kind) -> impl Iterator<Item = Id> {
        self.children[id].iter().copied().filter(move |child| self.changes.new.elements[*child].kind == kind)
    }

    fn forced(&self, id: Id) -> impl Iterator<Item = &'a str> {
        self.forced.range((id, Name::default())..(id + 1, Name::default())).map(|(_, key)| key.as_str())
    }

    fn is_changed(&self, id: Id) -> bool {
        self.changes.is_changed(id) || self.forced(id).next().is_some()
    }

    fn element(&self, id: Id, retyped: &Retyped) -> Piece<'a> {
        self.element_of(id, self.versions(id), retyped)
    }

    fn element_of(&self, id: Id, versions: Versions<'a>, retyped: &Retyped) -> Piece<'a> {
        let kind = self.changes.new.elements[id].kind;
        let own = (kind == Kind::Graph).then(|| self.retyped(id));
        let retyped = own.as_ref().unwrap_or(retyped);
        let keys = self.changed_keys(id, retyped);
        if let Kind::Symbol | Kind::Constant = kind {
            return match (versions.old, versions.new) {
                (Some(old), _) if keys.is_empty() => Piece::Kept(old),
                (old, new) => revised(old, new, false).unwrap_or(Piece::New("null".into())),
            };
        }
        // An edge has its properties one level down, in its memlet or transition.
        let is_edge = matches!(kind, Kind::Edge | Kind::Transition);
        let holder = if is_edge { versions.get("attributes").get("data") } else { versions };
        let mut attributes = Revision::new(holder.get("attributes"));
        let (mut outer, mut wrapper) = (Revision::new(holder), Revision::new(versions));
        attributes.keeps_equal_values = retyped.is_empty();
        if versions.old.is_some() {
            self.take_properties(id, &keys, retyped, [&mut attributes, &mut outer, &mut wrapper]);
        } else if attributes.has("guid") {
            // Text that keeps metadata may repeat the GUID of the element that it was copied from.
            attributes.put("guid", self.has_guids.then(|| Piece::New(self.fresh_guid().into())));
        }
        attributes.put(MARK, None);
        self.put_children(id, retyped, &mut attributes, &mut outer);
        outer.put("attributes", attributes.finish());
        let mut piece = outer.finish();
        if is_edge {
            let mut middle = Revision::new(versions.get("attributes"));
            middle.put("data", piece);
            wrapper.put("attributes", middle.finish());
            piece = wrapper.finish();
        }
        piece.unwrap_or(Piece::New("null".into()))
    }

    fn retyped(&self, graph: Id) -> Retyped {
        let symbols = self.children(graph, Kind::Symbol).filter(|_| self.base.generation() == Generation::Two);
        let changed = symbols.filter(|symbol| self.changes.is_changed(*symbol));
        changed.map(|symbol| self.changes.new.elements[symbol].name.clone()).collect()
    }

    /// A version 4 UUID, as JSON. The same edit of the same file gives the same ones.
    fn fresh_guid(&self) -> String {
        let bits = xxh3_128_with_seed(&self.guids.replace(self.guids.get() + 1).to_le_bytes(), self.seed);
        let digits = format!("{:032x}", bits & !(0xf << 76 | 0x3 << 62) | 0x4 << 76 | 0x2 << 62);
        let groups = [0..8, 8..12, 12..16, 16..20, 20..32].map(|group| &digits[group]);
        Json::from(groups.join("-")).to_string()
    }
}
