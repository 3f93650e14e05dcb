//! How alike elements look.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::compare::Comparison;
use crate::model::{Element, Id, Kind, Model, Pairing, Place, hash, key};

/// How much a colour depends on. The first depends on the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Also the nodes or blocks up to three edges away.
    Far,
    /// Also those that are one edge away.
    Near,
    /// Also how many transitions lead to a block from its region's start.
    Placed,
    /// Its properties and all within it.
    Content,
    /// Its type, and the name that it declares.
    Class,
}

pub struct Side<'a> {
    pub model: &'a Model,
    /// The elements that a pair with this one says something about, by their roles.
    pub neighbours: Vec<Vec<(u64, Id)>>,
    pub children: Vec<Vec<Id>>,
    own_colours: Vec<u64>,
    /// By level.
    colours: [Vec<u64>; 5],
}

impl<'a> Side<'a> {
    pub fn of(model: &'a Model) -> Self {
        let elements = &model.elements;
        let children = model.children();
        let own_colours = model.colours();
        let mut content = own_colours.clone();
        for &id in model.order.iter().rev() {
            content[id] =
                hash((content[id], children[id].iter().map(|child| content[*child]).fold(0, u64::wrapping_add)));
        }
        let mut neighbours = model.arcs(|key| key.name() != key::PARENT);
        let spread = |colours: &Vec<u64>| {
            let around = |id: Id| neighbours[id].iter().map(|&(role, other)| hash((role, colours[other])));
            (0..colours.len()).map(|id| hash((colours[id], around(id).fold(0, u64::wrapping_add)))).collect()
        };
        let near = spread(&spread(&content));
        let far = spread(&spread(&spread(&spread(&near))));
        for (id, element) in elements.iter().enumerate() {
            // Data is used anywhere, so it says nothing of where its users are.
            neighbours[id].retain(|(_, other)| element.kind != Kind::Data && Some(*other) != element.parent);
            neighbours[id]
                .extend(children[id].iter().filter(|child| !elements[**child].is_anonymous).map(|id| (0, *id)));
        }
        let class = |element: &Element| {
            let text = |key| element.property(key).map(|term| &term.text);
            hash((element.kind, text(key::TYPE), text(key::NAME)))
        };
        let placed = content.iter().zip(distances(model)).map(hash).collect();
        let colours = [far, near, placed, content, elements.iter().map(class).collect()];
        Self { model, neighbours, children, own_colours, colours }
    }

    pub fn colour(&self, id: Id, level: Level) -> u64 {
        self.colours[level as usize][id]
    }

    /// Whether its link to a neighbour says where it is, as being one of many children does not.
    pub fn is_located_by(&self, id: Id, neighbour: Id) -> bool {
        let element = &self.model.elements[id];
        element.parent != Some(neighbour)
            || matches!(element.place, Place::Declared(_) | Place::Graph(_) | Place::Branch(..))
            || self.model.elements[neighbour].target("start_block") == Some(id)
    }

    pub fn is_edge_in(&self, id: Id, region: Id) -> bool {
        let element = &self.model.elements[id];
        matches!(element.kind, Kind::Edge | Kind::Transition) && element.parent == Some(region)
    }

    /// Whether it is of that kind, and has more to it than an empty state or an access node.
    pub fn is_distinctive(&self, id: Id, kind: Kind) -> bool {
        let element = &self.model.elements[id];
        element.kind == kind
            && (!self.children[id].is_empty() || kind == Kind::Node && element.property("data").is_none())
    }
}

/// Of each block from its region's start, if it can be reached.
fn distances(model: &Model) -> Vec<Option<usize>> {
    let (mut successors, mut pending) = (vec![Vec::new(); model.elements.len()], VecDeque::new());
    for element in &model.elements {
        let target = |key| element.target(key);
        pending.extend(target("start_block").map(|start| (start, 0)));
        if let (Kind::Transition, Some(source)) = (element.kind, target("src")) {
            successors[source].extend(target("dst"));
        }
    }
    let mut distances = vec![None; successors.len()];
    while let Some((block, distance)) = pending.pop_front() {
        distances[block].get_or_insert(distance);
        pending.extend(successors[block].drain(..).map(|next| (next, distance + 1)));
    }
    distances
}

/// The share of their properties and children that two elements have in common, in thousandths.
pub fn between([left, right]: &[Side; 2], pair: [Id; 2], pairing: &Pairing) -> usize {
    let changes = Comparison { left: left.model, right: right.model, pairing }.changes(pair[0], pair[1]);
    let properties = left.model.elements[pair[0]].properties.iter().map(|(key, _)| key);
    let telling = properties.filter(|key| !matches!(key.name(), key::PARENT | key::TYPE));
    let mut common = 2 * telling.filter(|key| !changes.contains(key)).count();
    let mut all = common + 2 * changes.len();
    let mut excess: FxHashMap<u64, isize> = FxHashMap::default();
    for (side, id, sign) in [(left, pair[0], 1), (right, pair[1], -1)] {
        for &child in &side.children[id] {
            for colour in [side.own_colours[child], side.colour(child, Level::Content)] {
                *excess.entry(colour).or_default() += sign;
                (all, common) = (all + 1, common + 1);
            }
        }
    }
    common -= excess.values().map(|count| count.unsigned_abs()).sum::<usize>();
    (1000 * common).checked_div(all).unwrap_or(1000)
}
