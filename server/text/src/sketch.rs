//! Finds an outline that wires back into a given state, with as little spelled out as it can.
//!
//! The origins in an outline are the ids of the state's nodes and edges.

mod elementwise;
mod fit;
mod forms;
mod inline;
mod items;
mod order;
mod paths;

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::*;

pub use forms::{Assignment, is_bare, is_plain};
pub use inline::prefers_loads;

use crate::outline::{Item, Mode};
use crate::usage::Usage;
use paths::Paths;

/// What a state's outline depends on, beside the state.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub graph: &'a Graph,
    pub usage: &'a Usage,
    pub has_short_forms: bool,
    pub load_operands: bool,
}

pub struct Sketch {
    pub mode: Mode,
    pub items: Vec<Item>,
    pub short: ShortForms,
}

#[derive(Default)]
pub struct ShortForms {
    /// The items that are written as assignments.
    pub statements: FxHashMap<Key, Assignment>,
    /// The items that are a step of a later one.
    pub steps: FxHashSet<Key>,
    /// The step that writes each unnamed transient.
    pub temporaries: FxHashMap<Name, Assignment>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Key {
    Node(NodeId),
    Edge(EdgeId),
}

impl Key {
    pub fn of(item: &Item) -> Key {
        match item {
            Item::Node(member) | Item::Scope(member, _) => Key::Node(node_id(member.node.origin)),
            Item::Access(_, node) => Key::Node(node_id(node.origin)),
            Item::Copy(copy) => Key::Edge(edge_id(copy.origin)),
            Item::Edge(link) => Key::Edge(edge_id(link.origin)),
        }
    }
}

fn node_id(origin: Origin) -> NodeId {
    NodeId::new(origin.0 as usize)
}

fn edge_id(origin: Origin) -> EdgeId {
    EdgeId::new(origin.0 as usize)
}

/// A state whose scopes are sound.
struct Survey<'a> {
    setting: Setting<'a>,
    state: &'a State,
    scopes: Scopes,
    paths: Paths<'a>,
    /// The entry of the scope that declares each.
    locals: FxHashMap<Name, NodeId>,
}

/// `may_stand_alone` tells whether the state needs no braces of its own.
pub fn sketch(state: &State, setting: Setting, may_stand_alone: bool) -> Sketch {
    let inferred = || {
        let scopes = Scopes::of(state);
        let paths = Paths::of(setting.graph, state, &scopes)?;
        let locals = items::locals(state, &scopes, setting);
        let survey = Survey { setting, state, scopes, paths, locals };
        let mut short = ShortForms::default();
        let items = survey.items(None, &mut survey.copies(), &mut short);
        let (mode, items) = survey.fit(items, &short, may_stand_alone)?;
        Some(Sketch { mode, items, short })
    };
    inferred().unwrap_or_else(|| spelled_out(state))
}

/// Every node and edge by name.
pub fn spelled_out(state: &State) -> Sketch {
    Sketch { mode: Mode::Explicit, items: items::flat(state), short: ShortForms::default() }
}
