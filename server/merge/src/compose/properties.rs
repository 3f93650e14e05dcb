//! Which members of an element's JSON an edit replaces.

use rustc_hash::FxHashSet;
use sdfg_formats::{Json, OUTER_PREFIX, Value, notes};
use sdfg_text::same_value;

use super::revise::{Revision, revised};
use super::{Composer, Retyped, Versions};
use crate::changes::Changes;
use crate::model::{Element, Id, Kind, Model, Term, key};
use crate::splice::Piece;

/// They say one thing together: either end of a copy may be its `data`.
const ENDS: &[&str] = &["data", "subset", "other_subset"];

pub fn is_renumbered(changes: &Changes) -> bool {
    let regions = |model: &Model| -> Vec<Id> {
        model.order.iter().copied().filter(|id| model.elements[*id].is_numbered()).collect()
    };
    let partners = regions(changes.new).into_iter().map(|id| changes.partner(id));
    !partners.eq(regions(changes.old).into_iter().map(Some))
}

impl Element {
    fn class(&self) -> &str {
        self.property(key::TYPE).map_or("", |class| &class.text)
    }

    /// Whether all that the JSON has within it is among its extras.
    pub(super) fn is_unknown(&self) -> bool {
        self.class().starts_with('"')
    }

    fn is_numbered(&self) -> bool {
        matches!(self.kind, Kind::Graph | Kind::Branch)
            || self.kind == Kind::Block
                && (self.class().starts_with("region") || ["LoopRegion", "ConditionalBlock"].contains(&self.class()))
    }
}

/// DaCe repeats a memlet's subsets by their sides, for viewers.
fn derive_sides(attributes: &mut Revision, is_turned: bool) {
    let side = attributes.versions.get("is_data_src").old.filter(|_| !is_turned).map(Value::raw);
    for (key, names_data) in [("src_subset", "true"), ("dst_subset", "false")] {
        match side.filter(|side| *side != "null" && attributes.has(key)) {
            Some(side) => attributes.take_as(key, if side == names_data { "subset" } else { "other_subset" }),
            None => attributes.update(key),
        }
    }
    if is_turned {
        attributes.update("is_data_src");
    }
}

impl<'a> Composer<'a> {
    pub(super) fn changed_keys(&self, id: Id, retyped: &Retyped) -> Vec<&'a str> {
        let mut keys: Vec<_> = self.changes.keys(id).collect();
        if self.changes.new.elements[id].kind == Kind::Edge && self.changes.follows_rename(id) {
            keys.retain(|key| *key != "data");
        }
        keys.extend(self.forced(id));
        if !retyped.is_empty() {
            let properties = self.changes.new.elements[id].properties.iter();
            keys.extend(properties.filter(|(_, term)| term.has_symbol(retyped)).map(|(key, _)| key.name()));
        }
        keys
    }

    /// `wrapper` is what lies around the memlet or transition of an edge.
    pub(super) fn take_properties(&self, id: Id, keys: &[&str], retyped: &Retyped, revisions: [&mut Revision<'a>; 3]) {
        let [attributes, outer, wrapper] = revisions;
        let kind = self.changes.new.elements[id].kind;
        for &key in keys {
            match (kind, key) {
                (
                    _,
                    key::PARENT | key::TURN | key::TYPE | key::NAME | "src" | "dst" | "scope_entry" | "start_block",
                ) => {}
                (Kind::Node, "binding") => attributes.take(notes::BINDING),
                (Kind::Node, "operation") | (Kind::Branch, "condition") => {}
                (Kind::Edge, "src_connector" | "dst_connector") => wrapper.take(key),
                (Kind::Block | Kind::Branch, "label") => outer.take(key),
                (Kind::Node, "params") if attributes.has("pe_index") => attributes.take("pe_index"),
                (Kind::Node, "range") if attributes.has("pe_index") => attributes.take("num_pes"),
                _ => match key.strip_prefix(OUTER_PREFIX) {
                    Some(key) => outer.take(key),
                    None => attributes.take(key),
                },
            }
        }
        match kind {
            Kind::Edge => self.derive_memlet(id, keys, retyped, attributes),
            Kind::Node => self.derive_node(id, keys, attributes, outer),
            Kind::Data if keys.contains(&"transient") => attributes.put("optional", None),
            Kind::Graph | Kind::Block | Kind::Branch => self.derive_region(id, keys, attributes, outer),
            _ => {}
        }
        if self.is_changed(id) && matches!(kind, Kind::Edge | Kind::Transition) {
            outer.update("label");
        }
        outer.take_position("id");
        wrapper.take_position("src");
        wrapper.take_position("dst");
    }

    fn derive_memlet(&self, id: Id, keys: &[&str], retyped: &Retyped, attributes: &mut Revision<'a>) {
        let has = |names: &[&str]| names.iter().any(|name| keys.contains(name));
        let is_moved = has(&["is_data_src", "src", "dst"]);
        let has_other_ends = is_moved || has(ENDS);
        // A widened memlet has its subset in a note, and follows the shape of its data.
        let Versions { old, new } = attributes.versions.get(notes::SUBSET);
        if has_other_ends || old.or(new).is_some() {
            ENDS.iter().chain(&[notes::SUBSET]).for_each(|key| attributes.take(key));
            let Versions { old, new } = attributes.versions.get("data");
            // Between two nodes of the same data, normalizing may have turned the memlet around.
            let is_turned = is_moved || old.map(Value::text) != new.map(Value::text) || self.is_within_one_array(id);
            derive_sides(attributes, is_turned);
        } else if let Some(old) = attributes.versions.get("data").old
            && let Some(name) = self.changes.new_name(id, &Term::name(&old.text()))
        {
            attributes.put("data", Some(Piece::New(Json::from(name).to_string().into())));
        }
        let old =
            self.changes.partner(id).and_then(|old| self.changes.old.elements[old].place.volume(&self.base.program));
        let new = self.changes.new.elements[id].place.volume(&self.written.program);
        let is_other = match (old, new) {
            (Some(old), Some(new)) => !same_value(old, new) || Term::value(new).has_symbol(retyped),
            (old, _) => old.is_some() || has_other_ends,
        };
        if is_other || has(&["dynamic"]) {
            attributes.take("volume");
            if attributes.has("num_accesses") {
                attributes.take_as("num_accesses", "volume");
            }
        }
    }

    fn is_within_one_array(&self, edge: Id) -> bool {
        let elements = &self.changes.new.elements;
        let data = |end| Some(&elements[elements[edge].target(end)?].property("data")?.text);
        data("src").is_some() && data("src") == data("dst")
    }

    fn derive_node(&self, id: Id, keys: &[&str], attributes: &mut Revision<'a>, outer: &mut Revision<'a>) {
        let element = &self.changes.new.elements[id];
        let entry = element.target("scope_entry");
        // The label beside the attributes is what viewers show: the data, or a map with its range.
        let shown = ["data", "label", "params", "range", "scope_entry"];
        let of_entry = entry.map(|entry| self.changed_keys(entry, &Retyped::default())).unwrap_or_default();
        if keys.iter().chain(&of_entry).any(|key| shown.contains(key)) {
            outer.update("label");
        }
        if keys.contains(&"label") {
            attributes.update("name");
        }
        if keys.iter().any(|key| ["scope_entry", "code"].contains(key)) {
            outer.take("type");
        }
        if keys.contains(&key::PARENT) || element.parent.is_some_and(|state| self.changes.is_rewired(state)) {
            ["scope_entry", "scope_exit"].into_iter().for_each(|key| outer.take_position(key));
            // Until 2020 a scope could have several exits.
            if let Some(exits) = outer.versions.get("scope_exits").old.filter(|exits| exits.children().next().is_some())
            {
                let exit = outer.versions.get("scope_exit").new.and_then(Value::non_null);
                outer.put("scope_exits", Some(Piece::list(Some(exits), revised(exits.children().next(), exit, false))));
            }
        }
        // Symbols that nothing uses are no part of the comparison.
        let (mapping, inner) = (attributes.versions.get("symbol_mapping"), attributes.versions.get("sdfg"));
        let declared = inner.get("attributes").get("symbols");
        let [was_mapped, is_mapped, was_declared, is_declared] = [mapping.old, mapping.new, declared.old, declared.new]
            .map(|table| table.into_iter().flat_map(Value::children).map(Value::key).collect::<FxHashSet<_>>());
        let is_added = |name| !was_mapped.contains(name) && is_declared.contains(name) && !was_declared.contains(name);
        if !was_mapped.is_subset(&is_mapped) || mapping.old.is_some() && is_mapped.iter().any(is_added) {
            attributes.take("symbol_mapping");
        }
    }

    fn derive_region(&self, id: Id, keys: &[&str], attributes: &mut Revision<'a>, outer: &mut Revision<'a>) {
        let element = &self.changes.new.elements[id];
        if element.parent.is_none() {
            attributes.take(notes::RULES);
        }
        if attributes.has(notes::ASSUMPTIONS) || self.children(id, Kind::Symbol).any(|symbol| self.is_changed(symbol)) {
            attributes.take(notes::ASSUMPTIONS);
        }
        // The blocks of a region need different labels, which the writer has seen to.
        if element.kind == Kind::Block && element.parent.is_some_and(|region| self.changes.has_newcomer(region)) {
            outer.update("label");
        }
        let start = if outer.has("start_state") { "start_state" } else { "start_block" };
        let is_declared = outer.versions.old.is_some_and(|region| region.get(start).is_some());
        let written = outer.versions.get("start_block").new.and_then(Value::integer);
        let is_moved = self.changes.is_rewired(id) && outer.versions.get(start).old.and_then(Value::integer) != written;
        if keys.contains(&"start_block") || is_declared && is_moved {
            outer.take_as(start, "start_block");
        }
        if self.changes.is_rewired(id) {
            outer.update("scope_dict");
        }
        if self.is_renumbered {
            for key in ["cfg_list_id", "sdfg_list_id"] {
                if outer.has(key) {
                    outer.take_as(key, "cfg_list_id");
                }
            }
            let flag = ["using_explicit_control_flow", "using_experimental_blocks"];
            let Some(written) = flag.into_iter().find(|key| attributes.versions.get(key).new.is_some()) else { return };
            attributes.take_as(flag.into_iter().find(|key| attributes.has(key)).unwrap_or(written), written);
        }
    }
}
