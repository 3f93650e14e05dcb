//! The elements within an element.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_formats::Value;

use super::revise::{Revision, quoted_key, revised};
use super::{Composer, Retyped, Versions};
use crate::model::{Id, Kind, Place, Term, key};
use crate::splice::Piece;

const TABLES: [(&str, Kind); 3] =
    [("_arrays", Kind::Data), ("symbols", Kind::Symbol), ("constants_prop", Kind::Constant)];

impl<'a> Composer<'a> {
    pub(super) fn put_children(
        &self,
        id: Id,
        retyped: &Retyped,
        attributes: &mut Revision<'a>,
        outer: &mut Revision<'a>,
    ) {
        let element = &self.changes.new.elements[id];
        let list = |key: &str, ids: Vec<Id>| {
            Piece::list(outer.versions.get(key).old, ids.into_iter().map(|id| self.element(id, retyped)))
        };
        let is_region = outer.versions.get("nodes").new.is_some() && !element.is_unknown();
        match element.kind {
            Kind::Graph | Kind::Block | Kind::Branch if is_region => {
                let nodes = self.children(id, Kind::Node).chain(self.children(id, Kind::Block)).collect();
                let (nodes, edges) = (list("nodes", nodes), list("edges", self.edges(id)));
                outer.put("nodes", Some(nodes));
                outer.put("edges", Some(edges));
            }
            Kind::Node if attributes.versions.get("sdfg").is_quoted() => {
                let is_edited = |graph| self.changes.is_touched(graph) || self.is_changed(graph);
                if self.children(id, Kind::Graph).any(is_edited) {
                    attributes.take("sdfg");
                }
            }
            Kind::Node => self
                .children(id, Kind::Graph)
                .for_each(|graph| attributes.put("sdfg", Some(self.element(graph, retyped)))),
            _ => {}
        }
        if outer.versions.get("branches").new.is_some() && !element.is_unknown() {
            let branches = self.children(id, Kind::Branch).map(|branch| self.branch(branch, retyped));
            outer.put("branches", Some(Piece::list(outer.versions.get("branches").old, branches)));
        }
        for (key, kind) in TABLES.into_iter().filter(|_| element.kind == Kind::Graph) {
            let table = self.table(id, kind, attributes.versions.get(key), retyped);
            attributes.put(key, table);
        }
    }

    /// In the original's order, except that a block's transitions keep the order that they are tried in.
    fn edges(&self, id: Id) -> Vec<Id> {
        let written: Vec<_> = self.children(id, Kind::Edge).chain(self.children(id, Kind::Transition)).collect();
        let mut edges = written.clone();
        edges.sort_by_cached_key(|edge| self.versions(*edge).old.map_or(u32::MAX, |old| old.origin().0));
        let source = |edge: Id| match self.changes.new.elements[edge].place {
            Place::Transition(source, _) => Some(source),
            _ => None,
        };
        let has_other_turn = |edge: &Id| {
            let keys = self.changed_keys(*edge, &Retyped::default());
            self.changes.partner(*edge).is_none() || keys.contains(&key::TURN) || keys.contains(&"src")
        };
        let changed: FxHashSet<_> = written.iter().copied().filter(has_other_turn).filter_map(source).collect();
        let mut turns: FxHashMap<_, Vec<Id>> = FxHashMap::default();
        for edge in written.into_iter().rev().filter(|edge| source(*edge).is_some_and(|it| changed.contains(&it))) {
            turns.entry(source(edge)).or_default().push(edge);
        }
        edges.into_iter().map(|edge| turns.get_mut(&source(edge)).and_then(Vec::pop).unwrap_or(edge)).collect()
    }

    /// A list of the condition and the region.
    fn branch(&self, id: Id, retyped: &Retyped) -> Piece<'a> {
        let Versions { old, new } = self.versions(id);
        let pairs = [old, new].map(|region| region.and_then(Value::parent));
        let [old, new] = pairs.map(|pair| pair.and_then(|pair| pair.children().next()));
        let condition = match old {
            Some(old) if !self.changed_keys(id, retyped).contains(&"condition") => Some(Piece::Kept(old)),
            _ => revised(old, new, false),
        };
        Piece::list(pairs[0], [condition.unwrap_or(Piece::New("null".into())), self.element(id, retyped)])
    }

    fn table(&self, graph: Id, kind: Kind, table: Versions<'a>, retyped: &Retyped) -> Option<Piece<'a>> {
        let ids: FxHashMap<&str, Id> =
            self.children(graph, kind).map(|id| (&*self.changes.new.elements[id].name, id)).collect();
        let id = |member: Value| ids.get(&*member.key()?).copied();
        let entry = |old: Option<Value<'a>>, new: Value<'a>| match id(new) {
            Some(id) => self.element_of(
                id,
                Versions { old: old.filter(|_| self.changes.partner(id).is_some()), new: Some(new) },
                retyped,
            ),
            // A symbol that nothing uses.
            None => old.map_or(Piece::new(new), Piece::Kept),
        };
        let written = || table.new.into_iter().flat_map(Value::children);
        let mut unplaced: FxHashMap<_, _> = written().map(|member| (member.key(), member)).collect();
        let mut members = Vec::new();
        for old in table.old.into_iter().flat_map(Value::children) {
            let name = old.key().filter(|_| kind == Kind::Data);
            let renamed = name.and_then(|name| self.changes.new_name(graph, &Term::name(&name)));
            members.extend(match unplaced.remove(&renamed.map(|name| name.as_str().into()).or(old.key())) {
                Some(new) => Some((quoted_key(if renamed.is_some() { new } else { old }), entry(Some(old), new))),
                // The symbol of a shape, which the writer may leave undeclared.
                None => id(old).filter(|id| !self.changes.is_changed(*id)).map(|_| (quoted_key(old), Piece::Kept(old))),
            });
        }
        // The original may leave the symbol of a shape undeclared too.
        let is_needed = |new: &Value| id(*new).is_none_or(|id| self.is_changed(id));
        let added = written().filter(|new| unplaced.contains_key(&new.key())).filter(is_needed);
        members.extend(added.map(|new| (quoted_key(new), entry(None, new))));
        match table.old {
            Some(old) if members.is_empty() && old.children().next().is_none() => Some(Piece::Kept(old)),
            old => (old.is_some() || !members.is_empty()).then(|| Piece::object(old, members)),
        }
    }
}
