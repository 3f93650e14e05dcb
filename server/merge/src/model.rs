//! A program as a flat list of elements, whose properties point to each other.
//!
//! A name that text need not keep is an element too, so a correspondence of elements is also a renaming.

mod build;
mod dataflow;
mod describe;
mod spell;
mod term;

use std::borrow::Cow;

use sdfg_ir::{BlockId, EdgeId, Expr, GraphId, Name, NodeId, Origin, Program};

use crate::names::Owner;
pub use term::{Term, hash};

/// A position in [`Model::elements`].
pub type Id = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Graph,
    Data,
    Symbol,
    Constant,
    Block,
    Branch,
    Transition,
    Node,
    Edge,
    /// A connector or a parameter.
    Local,
    Passage,
}

/// Where an element is in its program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Graph(GraphId),
    Block(BlockId),
    Branch(BlockId, usize),
    /// By its source and its turn there.
    Transition(BlockId, usize),
    Node(BlockId, NodeId),
    Edge(BlockId, EdgeId),
    Declared(Owner),
}

impl Place {
    /// Of the memlet, if it is an edge's.
    pub fn volume(self, program: &Program) -> Option<&Expr> {
        let Place::Edge(block, edge) = self else { return None };
        program[block].state()?.flow[edge].memlet.volume.as_ref()
    }
}

/// DaCe's name of a property, or one of these.
pub mod key {
    pub const PARENT: &str = "parent";
    /// Of a declaration.
    pub const NAME: &str = "declared name";
    /// The element's class. Elements of different types never stand for each other.
    pub const TYPE: &str = "type";
    /// The position among a block's transitions or branches.
    pub const TURN: &str = "turn";
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    Field(&'static str),
    Extra(Name),
}

impl Key {
    pub fn name(&self) -> &str {
        match self {
            Key::Field(name) => name,
            Key::Extra(name) => name,
        }
    }
}

#[derive(Clone)]
pub struct Element {
    pub kind: Kind,
    pub place: Place,
    pub origin: Origin,
    pub parent: Option<Id>,
    /// As the program has it, even if that bears on nothing.
    pub name: Name,
    /// Another name would do as well.
    pub is_anonymous: bool,
    /// Sorted. A table, such as that of the connectors, repeats its key.
    pub properties: Vec<(Key, Term)>,
}

impl Element {
    pub fn property(&self, key: &'static str) -> Option<&Term> {
        self.properties.iter().find(|(own, _)| *own == Key::Field(key)).map(|(_, term)| term)
    }

    /// The element that a property points to.
    pub fn target(&self, key: &'static str) -> Option<Id> {
        self.property(key)?.element()
    }
}

#[derive(Clone)]
pub struct Model {
    pub elements: Vec<Element>,
    pub root: Id,
    /// Parents first, in the program's order.
    pub order: Vec<Id>,
}

impl Model {
    pub fn of(program: &Program) -> Model {
        build::model(program, false)
    }

    /// Every name counts as it is spelled, and none is an element.
    pub fn with_names(program: &Program) -> Model {
        build::model(program, true)
    }

    /// The element and those around it, innermost first.
    pub fn outward(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |id| self.elements[*id].parent)
    }

    /// The innermost one that is or holds the element.
    pub fn graph_of(&self, id: Id) -> Id {
        self.outward(id).find(|id| self.elements[*id].kind == Kind::Graph).unwrap_or(self.root)
    }

    /// For each element, those directly within it, in the program's order.
    pub fn children(&self) -> Vec<Vec<Id>> {
        let mut children = vec![Vec::new(); self.elements.len()];
        for &id in &self.order {
            if let Some(parent) = self.elements[id].parent {
                children[parent].push(id);
            }
        }
        children
    }

    /// For each element, those that it points to or that point to it, with a hash of how and in which direction.
    pub fn arcs(&self, counts: impl Fn(&Key) -> bool) -> Vec<Vec<(u64, Id)>> {
        let mut arcs = vec![Vec::new(); self.elements.len()];
        for (id, element) in self.elements.iter().enumerate() {
            for (key, term) in element.properties.iter().filter(|(key, _)| counts(key)) {
                term.for_each_pointer(&mut |role, target| {
                    arcs[id].push((hash((key, role, true)), target));
                    arcs[target].push((hash((key, role, false)), id));
                });
            }
        }
        arcs
    }

    /// For each element, a hash of its properties without what they point to.
    pub fn colours(&self) -> Vec<u64> {
        let colour = |element: &Element| {
            let properties = element.properties.iter().map(|(key, term)| hash((key, term.colour())));
            hash((element.kind, properties.fold(0, u64::wrapping_add)))
        };
        self.elements.iter().map(colour).collect()
    }

    fn name_of(&self, id: Id) -> Cow<'_, str> {
        match self.elements[id].kind {
            Kind::Data | Kind::Local | Kind::Passage => self.elements[id].name.as_str().into(),
            _ => self.describe(id).into(),
        }
    }
}

/// Which elements of two models stand for each other.
#[derive(Clone)]
pub struct Pairing {
    pub right_of: Vec<Option<Id>>,
    pub left_of: Vec<Option<Id>>,
}

impl Pairing {
    pub fn new(left: &Model, right: &Model) -> Self {
        Self { right_of: vec![None; left.elements.len()], left_of: vec![None; right.elements.len()] }
    }

    pub fn join(&mut self, left: Id, right: Id) {
        (self.right_of[left], self.left_of[right]) = (Some(right), Some(left));
    }

    pub fn pairs(&self) -> impl Iterator<Item = (Id, Id)> {
        self.right_of.iter().enumerate().filter_map(|(left, right)| Some((left, (*right)?)))
    }
}
