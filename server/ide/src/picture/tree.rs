//! All that can be drawn of a program, nested as the boxes are. It holds no text, so it is cheap for any graph.

mod control;
mod dataflow;

use std::collections::HashMap;
use std::ops::Index;

use sdfg_analysis::Facts;
use sdfg_ir::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::layout::Side;
use super::names::ShortNames;

/// Greater than that of the box around it.
pub type ItemId = usize;
pub const ROOT: ItemId = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Graph,
    State,
    Loop,
    Conditional,
    Branch,
    Region,
    /// `break`, `continue` or `return`.
    Jump,
    Transition,
    /// Pipelines and consume scopes too.
    Map,
    Nested,
    Tasklet,
    Library,
    Access,
    Memlet,
    /// A block or a node of a type that the reader does not know, or an exit that closes nothing.
    Unknown,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Kind::Graph => "graph",
            Kind::State => "state",
            Kind::Loop => "loop",
            Kind::Conditional => "conditional",
            Kind::Branch => "branch",
            Kind::Region => "region",
            Kind::Jump => "jump",
            Kind::Transition => "transition",
            Kind::Map => "map",
            Kind::Nested => "nested",
            Kind::Tasklet => "tasklet",
            Kind::Library => "library",
            Kind::Access => "access",
            Kind::Memlet => "memlet",
            Kind::Unknown => "unknown",
        }
    }

    pub fn is_box(self) -> bool {
        let is_control = matches!(self, Kind::Loop | Kind::Conditional | Kind::Branch | Kind::Region);
        is_control || matches!(self, Kind::Graph | Kind::State | Kind::Map | Kind::Nested)
    }
}

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Graph,
    Block(&'a Block),
    Branch(&'a [Branch], usize),
    Transition(&'a Transition),
    Node(InState<'a>, NodeId),
    Edge(InState<'a>, EdgeId),
}

#[derive(Clone, Copy)]
pub struct InState<'a> {
    pub block: BlockId,
    pub state: &'a State,
}

pub struct Item<'a> {
    pub subject: Subject<'a>,
    pub kind: Kind,
    pub graph: GraphId,
    pub origin: Origin,
    pub parent: ItemId,
    pub depth: usize,
    /// Its boxes and nodes, then its edges.
    pub members: Vec<ItemId>,
    /// Of an edge: its source and its destination.
    pub ends: Option<[End<'a>; 2]>,
    /// A hash of the keys from the root down to it, which an edit elsewhere leaves as it is.
    identity: u64,
}

#[derive(Clone, Copy)]
pub struct End<'a> {
    pub item: ItemId,
    /// The edge meets a map from within, at its entry or its exit.
    pub within: Option<Side>,
    /// What the connectors on both sides of an entry or an exit share, after `IN_` and `OUT_`.
    pub passage: Option<&'a str>,
}

pub struct Tree<'a> {
    pub program: &'a Program,
    pub facts: &'a Facts,
    pub names: ShortNames<'a>,
    items: Vec<Item<'a>>,
    by_identity: HashMap<u64, ItemId>,
    by_origin: HashMap<Origin, Vec<ItemId>>,
    /// How often each key has been given.
    repeats: HashMap<u64, u64>,
}

impl<'a> Tree<'a> {
    pub fn of(program: &'a Program, facts: &'a Facts) -> Tree<'a> {
        let (items, by_identity, by_origin, repeats) = Default::default();
        let mut tree = Tree { program, facts, names: ShortNames::of(program), items, by_identity, by_origin, repeats };
        let (graph, origin) = (program.root, program[program.root].origin);
        let (subject, kind, members) = (Subject::Graph, Kind::Graph, Vec::new());
        tree.push(Item { subject, kind, graph, origin, parent: ROOT, depth: 0, members, ends: None, identity: 0 });
        tree.add_region(ROOT, graph, &program[graph].body);
        tree
    }

    /// `key` tells it from most of its siblings, and their order from the rest.
    fn add(&mut self, parent: ItemId, graph: GraphId, subject: Subject<'a>, kind: Kind, key: &str) -> ItemId {
        let key = xxh3_64_with_seed(format!("{} {key}", kind.name()).as_bytes(), self[parent].identity);
        let repeat = self.repeats.entry(key).and_modify(|count| *count += 1).or_default();
        let identity = xxh3_64_with_seed(&repeat.to_le_bytes(), key);
        let origin = match subject {
            Subject::Graph => self.program[graph].origin,
            Subject::Block(block) => block.origin,
            Subject::Branch(branches, at) => branches[at].origin,
            Subject::Transition(transition) => transition.origin,
            Subject::Node(within, node) => within.state.flow[node].origin,
            Subject::Edge(within, edge) => within.state.flow[edge].origin,
        };
        let (depth, members) = (self[parent].depth + 1, Vec::new());
        let id = self.push(Item { subject, kind, graph, origin, parent, depth, members, ends: None, identity });
        self.items[parent].members.push(id);
        id
    }

    fn push(&mut self, item: Item<'a>) -> ItemId {
        let id = self.items.len();
        self.by_identity.insert(item.identity, id);
        self.stands_for(id, item.origin);
        self.items.push(item);
        id
    }

    fn stands_for(&mut self, item: ItemId, origin: Origin) {
        let items = self.by_origin.entry(origin).or_default();
        if items.last() != Some(&item) {
            items.push(item);
        }
    }

    /// It belongs to the innermost box around both its ends.
    fn add_edge(&mut self, graph: GraphId, subject: Subject<'a>, kind: Kind, ends: [End<'a>; 2], key: &str) {
        let [mut one, mut other] = ends.map(|end| if end.within.is_some() { end.item } else { self[end.item].parent });
        while one != other {
            let deeper = if self[one].depth > self[other].depth { &mut one } else { &mut other };
            *deeper = self[*deeper].parent;
        }
        let key = format!("{:x} {:x} {key}", self[ends[0].item].identity, self[ends[1].item].identity);
        let id = self.add(one, graph, subject, kind, &key);
        self.items[id].ends = Some(ends);
    }

    pub fn count(&self) -> usize {
        self.items.len()
    }

    /// The id that clients see.
    pub fn name(&self, item: ItemId) -> String {
        format!("{:016x}", self[item].identity)
    }

    pub fn named(&self, name: &str) -> Option<ItemId> {
        self.by_identity.get(&u64::from_str_radix(name, 16).ok()?).copied()
    }

    /// Text infers several items from one place.
    pub fn made_from(&self, origin: Origin) -> &[ItemId] {
        self.by_origin.get(&origin).map_or(&[], Vec::as_slice)
    }

    /// Of the first origin that has any: the item that is written there, rather than inferred around it.
    pub fn innermost(&self, origins: &[Origin]) -> Option<ItemId> {
        let preference = |&&item: &&ItemId| (self[item].depth, self[item].kind != Kind::Access);
        let mut found = origins.iter().filter_map(|&origin| self.made_from(origin).iter().rev().max_by_key(preference));
        let first = *found.next()?;
        // An operand's name is the place of its access node, which may lie far from the statement.
        let operand = found.next().filter(|&&next| [self[first].kind, self[next].kind] == [Kind::Access, Kind::Memlet]);
        Some(*operand.unwrap_or(&first))
    }

    /// An item and the boxes around it, innermost first.
    pub fn outward(&self, item: ItemId) -> impl Iterator<Item = ItemId> {
        std::iter::successors(Some(item), |&item| (item != ROOT).then(|| self[item].parent))
    }

    /// Each box, and then what is in it if it `is_open`.
    pub fn in_order(&self, is_open: impl Fn(ItemId) -> bool) -> Vec<ItemId> {
        self.within(ROOT, is_open).collect()
    }

    pub fn within(&self, item: ItemId, is_open: impl Fn(ItemId) -> bool) -> impl Iterator<Item = ItemId> {
        let mut pending = vec![item];
        std::iter::from_fn(move || {
            let item = pending.pop()?;
            if is_open(item) {
                pending.extend(self[item].members.iter().rev());
            }
            Some(item)
        })
    }

    /// The name and the descriptor of an access node's data.
    pub fn accessed(&self, item: ItemId) -> Option<(&'a Name, Option<&'a Data>)> {
        let Subject::Node(within, node) = self[item].subject else { return None };
        let name = &within.state.flow[node].access()?.data;
        Some((name, self.program[self[item].graph].find_data(name)))
    }
}

impl<'a> Index<ItemId> for Tree<'a> {
    type Output = Item<'a>;

    fn index(&self, item: ItemId) -> &Item<'a> {
        &self.items[item]
    }
}
