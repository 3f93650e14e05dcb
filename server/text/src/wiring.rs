//! Builds a state from its outline: the one definition of what text infers.

mod links;
mod order;
mod paths;
mod propagate;

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::*;

pub use propagate::{Sweep, outer_memlet};

use crate::aliases::root_name;
use crate::outline::{self, Body, Copy, Item, Member, Mode, Place};
use crate::rules::UNCLEAR_DATAFLOW;
use order::{History, Use};
use paths::{Gate, Port};

#[derive(Default)]
pub struct Wired {
    pub state: State,
    pub diagnostics: Vec<Diagnostic>,
    /// The access node that each mention got, by the origin of its place.
    pub mentions: Vec<(Origin, NodeId)>,
    /// The reads whose suffix picks the node that they would get anyway.
    pub needless_tags: FxHashSet<Origin>,
    /// Each path through a scope, in the order of first use.
    pub crossings: Vec<Crossing>,
}

pub struct Crossing {
    pub entry: Origin,
    pub reads: bool,
    /// The first edge that used it.
    pub leaf: Origin,
}

pub fn wire(items: &[Item], mode: Mode, graph: &Graph) -> Wired {
    let mut wiring = Wiring {
        graph,
        mode,
        wired: Wired::default(),
        levels: vec![Level::default()],
        tagged: FxHashMap::default(),
        named: FxHashMap::default(),
        taken_connectors: links::connectors(items),
        viewed: order::viewed_data(items, graph),
        enclosed: Vec::new(),
    };
    wiring.items(items);
    wiring.link(items);
    wiring.wired
}

struct Wiring<'a> {
    graph: &'a Graph,
    mode: Mode,
    wired: Wired,
    /// The state, then the open scopes.
    levels: Vec<Level<'a>>,
    /// With the entry around the node.
    tagged: FxHashMap<(Name, Name), (NodeId, Option<NodeId>)>,
    /// A node and its exit; `None` for a name that several have.
    named: FxHashMap<Name, Option<(NodeId, Option<NodeId>)>>,
    taken_connectors: FxHashSet<Name>,
    viewed: FxHashMap<Name, Name>,
    enclosed: Vec<Enclosed>,
}

/// The first and last node of a scope's member, and that scope's entry and exit.
struct Enclosed {
    first: NodeId,
    last: NodeId,
    entry: NodeId,
    exit: NodeId,
}

#[derive(Default)]
struct Level<'a> {
    /// The entry, then the exit.
    gates: Option<[Gate<'a>; 2]>,
    locals: FxHashSet<&'a Name>,
    /// The nodes that earlier members wrote.
    latest: FxHashMap<Name, NodeId>,
    /// The nodes of data that nothing wrote.
    unwritten: FxHashMap<Name, NodeId>,
    /// The nodes that the current member writes.
    writing: FxHashMap<Name, NodeId>,
    /// The streams that the current member mentions. No later one shares their nodes.
    streams: Vec<Name>,
    uses: Vec<Use>,
    history: FxHashMap<Name, History>,
}

impl<'a> Wiring<'a> {
    fn depth(&self) -> usize {
        self.levels.len() - 1
    }

    fn entry(&self, level: usize) -> Option<NodeId> {
        self.levels[level].gates.as_ref().map(|gates| gates[0].node)
    }

    fn report(&mut self, at: Origin, message: String, help: &str) {
        self.wired.state.damaged = true;
        self.wired.diagnostics.push(Diagnostic::new(&UNCLEAR_DATAFLOW, at, message).help(help));
    }

    fn items(&mut self, items: &'a [Item]) {
        for item in items {
            let floor = self.wired.state.flow.node_count();
            match item {
                Item::Node(member) => {
                    let node = self.member(member);
                    self.enclose(self.depth(), node, node);
                    self.name(member, node, None);
                    self.order(floor, Some(node), Some(node), None);
                }
                Item::Scope(member, body) => {
                    let [entry, exit] = self.scope(member, body);
                    self.order(floor, Some(entry), Some(exit), None);
                }
                Item::Copy(copy) => self.copy(copy, floor),
                Item::Access(place, node) => self.declare(place, node),
                Item::Edge(_) => {}
            }
            let (shares, depth) = (self.mode != Mode::State, self.depth());
            let level = &mut self.levels[depth];
            level.latest.extend(std::mem::take(&mut level.writing));
            for stream in level.streams.drain(..) {
                level.latest.remove(&stream);
                level.unwritten.remove(&stream);
            }
            if !shares && !level.unwritten.is_empty() {
                level.unwritten = FxHashMap::default();
            }
        }
    }

    fn enclose(&mut self, level: usize, first: NodeId, last: NodeId) {
        if let Some([entry, exit]) = &self.levels[level].gates {
            self.enclosed.push(Enclosed { first, last, entry: entry.node, exit: exit.node });
        }
    }

    fn name(&mut self, member: &Member, node: NodeId, exit: Option<NodeId>) {
        if let Some(name) = &member.name {
            self.named.entry(name.clone()).and_modify(|known| *known = None).or_insert(Some((node, exit)));
        }
    }

    fn member(&mut self, member: &Member) -> NodeId {
        let node = self.wired.state.flow.add_node(member.node.clone());
        for operand in &member.inputs {
            let source = self.reach(&operand.place, true, operand.origin);
            self.join(source, Port::at(node, operand.connector.clone()), operand.memlet.clone(), operand.origin);
        }
        for operand in &member.outputs {
            let destination = self.reach(&operand.place, false, operand.origin);
            self.join(Port::at(node, operand.connector.clone()), destination, operand.memlet.clone(), operand.origin);
        }
        node
    }

    fn scope(&mut self, member: &Member, body: &'a Body) -> [NodeId; 2] {
        let entry = self.member(member);
        let exit = Node { kind: NodeKind::Exit { entry: Some(entry) }, ..body.exit.clone() };
        let exit = self.wired.state.flow.add_node(exit);
        self.enclose(self.depth(), entry, exit);
        self.name(member, entry, Some(exit));
        let gates = Some([Gate::new(entry, &body.reads), Gate::new(exit, &body.writes)]);
        self.levels.push(Level { gates, locals: body.locals.iter().collect(), ..Level::default() });
        self.items(&body.items);
        if body.items.is_empty() {
            self.enclosed.push(Enclosed { first: exit, last: entry, entry, exit });
        }
        if let Some(gates) = self.levels.pop().and_then(|level| level.gates) {
            gates.into_iter().for_each(|gate| self.close(gate, entry));
        }
        [entry, exit]
    }

    fn copy(&mut self, copy: &Copy, floor: usize) {
        let (source, source_level) = self.resolve(&copy.source, true, copy.origin);
        let (destination, destination_level) = self.resolve(&copy.destination, false, copy.origin);
        let connector = |of_source| copy.binding.clone().filter(|it| it.is_source == of_source).map(|it| it.connector);
        let from = self.port(self.depth(), source_level, Port::at(source, connector(true)), true, copy.origin);
        let to =
            self.port(self.depth(), destination_level, Port::at(destination, connector(false)), false, copy.origin);
        let edge = self.join(from, to, copy.memlet.clone(), copy.origin);
        let depth = self.depth();
        if copy.binding.as_ref().is_some_and(|alias| alias.connector == "views") {
            // The statements that use the view move the data.
            for level in &mut self.levels {
                while level.uses.pop_if(|it| it.origin == copy.origin).is_some() {}
            }
        }
        let [source, destination] =
            [(source, source_level), (destination, destination_level)].map(|it| (it.1 == depth).then_some(it.0));
        self.order(floor, source.or(destination), destination.or(source), source.map(|_| edge));
    }

    fn declare(&mut self, place: &Place, node: &Node) {
        let id = self.add_access(node.clone(), self.depth());
        self.wired.mentions.push((place.origin, id));
        let key = (place.data.clone(), place.tag.clone().unwrap_or_default());
        if self.tagged.insert(key, (id, self.entry(self.depth()))).is_some() {
            let message = format!("this node of `{}` exists already", place.data);
            self.report(place.origin, message, "`access` stands before the first mention of its node");
        }
    }

    fn add_access(&mut self, node: Node, level: usize) -> NodeId {
        let id = self.wired.state.flow.add_node(node);
        self.enclose(level, id, id);
        id
    }

    fn new_access(&mut self, place: &Place, level: usize) -> NodeId {
        let kind = NodeKind::Access(Access { data: place.data.clone(), set_zero: false });
        self.add_access(outline::node(kind, place.origin), level)
    }

    /// Where an operand's innermost edge starts or ends.
    fn reach(&mut self, place: &Place, reads: bool, origin: Origin) -> Port {
        let (node, level) = self.resolve(place, reads, origin);
        self.port(self.depth(), level, Port::at(node, None), reads, origin)
    }

    /// The access node of a mention, and its level.
    fn resolve(&mut self, place: &Place, reads: bool, origin: Origin) -> (NodeId, usize) {
        let data = &place.data;
        let root = Name::from(root_name(data));
        let home = self.levels.iter().rposition(|level| level.locals.contains(&root)).unwrap_or(0);
        let is_linked = !self.graph.find_data(data).is_some_and(|data| data.is_stream());
        let Level { latest, unwritten, writing, .. } = &self.levels[home];
        let usual = if reads { latest.get(data).or(unwritten.get(data)) } else { writing.get(data) }.copied();
        let (node, level) = match &place.tag {
            Some(tag) => self.tagged_node(place, tag, home),
            None => (usual.unwrap_or_else(|| self.new_access(place, home)), home),
        };
        let is_picked = place.tag.is_some() && !(reads && usual == Some(node));
        if place.tag.is_some() && !is_picked {
            self.wired.needless_tags.insert(origin);
        }
        let remembered = &mut self.levels[level];
        match reads {
            true if place.tag.is_none() && usual.is_none() => drop(remembered.unwritten.insert(data.clone(), node)),
            true => {}
            false if is_picked && remembered.writing.contains_key(data) => {}
            false => drop(remembered.writing.insert(data.clone(), node)),
        }
        if is_linked {
            self.record(level, Use { data: data.clone(), reads, waits: !is_picked, node, origin });
        } else {
            self.levels[level].streams.push(data.clone());
        }
        self.wired.mentions.push((place.origin, node));
        (node, level)
    }

    fn tagged_node(&mut self, place: &Place, tag: &Name, home: usize) -> (NodeId, usize) {
        let key = (place.data.clone(), tag.clone());
        if let Some(&(node, entry)) = self.tagged.get(&key) {
            if let Some(level) = (0..self.levels.len()).find(|&level| self.entry(level) == entry) {
                return (node, level);
            }
            let message = format!("`{}'{tag}` lies in another map", place.data);
            self.report(place.origin, message, "give this mention another suffix");
        }
        let node = self.new_access(place, home);
        self.tagged.insert(key, (node, self.entry(home)));
        (node, home)
    }
}
