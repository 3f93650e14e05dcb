//! Pairs the elements of two models that may differ: outward from pairs already made, on the best evidence first.

mod likeness;
mod renames;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use rustc_hash::FxHashSet;

use crate::model::{Id, Kind, Model, Pairing};
use likeness::{Level, Side};
pub use renames::pairing_despite_renames;

/// In a long list of changed elements, how many at about the same position each is compared with.
const WINDOW: usize = 8;

/// The share of properties and children, in thousandths, that makes an element the same one at another place.
const LEAST_LIKENESS: usize = 400;

/// What a pair says of its neighbours that look alike at some level. The first is the surest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    /// Each is the only one on its side.
    Only(Level),
    /// There are several, and any will do.
    Any(Level),
    /// They are of one class, and the most alike go first.
    Changed,
}

const EVIDENCE: [Evidence; 8] = [
    Evidence::Only(Level::Far),
    Evidence::Only(Level::Near),
    Evidence::Only(Level::Content),
    Evidence::Any(Level::Far),
    Evidence::Any(Level::Near),
    Evidence::Any(Level::Placed),
    Evidence::Any(Level::Content),
    Evidence::Changed,
];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Task {
    /// Looks at the neighbours of a pair.
    Survey([Id; 2]),
    /// Pairs the last free ones of two lists. Rare and very alike ones have a low rank.
    Choose { rank: usize, candidates: [Vec<Id>; 2] },
}

/// It has the `known` pairs, as far as they are of one class and do not overlap.
pub fn pairing(left: &Model, right: &Model, known: impl IntoIterator<Item = [Id; 2]>) -> Pairing {
    let sides = [Side::of(left), Side::of(right)];
    let (pairing, weighed) = (Pairing::new(left, right), FxHashSet::default());
    let mut matcher = Matcher { sides: &sides, pairing, tasks: BinaryHeap::new(), weighed };
    matcher.join([left.root, right.root]);
    let is_alike =
        |[left, right]: &[Id; 2]| sides[0].colour(*left, Level::Class) == sides[1].colour(*right, Level::Class);
    known.into_iter().filter(is_alike).for_each(|pair| matcher.join(pair));
    matcher.run();
    matcher.follow_moves();
    matcher.follow_renames();
    matcher.run();
    matcher.pair_unused_names();
    matcher.pairing
}

struct Matcher<'a> {
    sides: &'a [Side<'a>; 2],
    pairing: Pairing,
    /// With a position in [`EVIDENCE`].
    tasks: BinaryHeap<Reverse<(usize, Task)>>,
    weighed: FxHashSet<([Id; 2], bool)>,
}

impl Matcher<'_> {
    fn is_free(&self, side: usize, id: Id) -> bool {
        [&self.pairing.right_of, &self.pairing.left_of][side][id].is_none()
    }

    fn join(&mut self, pair: [Id; 2]) {
        if self.is_free(0, pair[0]) && self.is_free(1, pair[1]) {
            self.pairing.join(pair[0], pair[1]);
            self.tasks.push(Reverse((0, Task::Survey(pair))));
            if self.sides[0].model.elements[pair[0]].kind == Kind::Graph {
                self.join_namesakes(pair, |name| !name.starts_with('_'));
            }
        }
    }

    /// Pairs the generated data of two graphs by name. Text keeps such names as `x_0`, and numbers the others anew.
    fn join_namesakes(&mut self, graphs: [Id; 2], is_telling: fn(&str) -> bool) {
        let sides = self.sides;
        let keyed = |side: usize| {
            let named = sides[side].children[graphs[side]].iter().map(move |&id| (&sides[side].model.elements[id], id));
            named.filter(move |(it, _)| it.is_anonymous && is_telling(&it.name)).map(|(it, id)| (&it.name, id))
        };
        self.groups(keyed).into_iter().for_each(|[left, right]| self.join([left[0], right[0]]));
    }

    fn run(&mut self) {
        while let Some(Reverse((step, task))) = self.tasks.pop() {
            match task {
                Task::Survey(pair) => self.survey(step, pair),
                Task::Choose { rank, mut candidates } => {
                    let [left, right] = [0, 1]
                        .map(|side| std::iter::from_fn(|| candidates[side].pop()).find(|id| self.is_free(side, *id)));
                    if let (Some(left), Some(right)) = (left, right) {
                        self.join([left, right]);
                        self.tasks.push(Reverse((step, Task::Choose { rank, candidates })));
                    }
                }
            }
        }
    }

    /// The free elements by a key, where both sides have some, in the order given.
    fn groups<K: Ord, I: Iterator<Item = (K, Id)>>(&self, keyed: impl Fn(usize) -> I) -> Vec<[Vec<Id>; 2]> {
        let mut groups: BTreeMap<K, [Vec<Id>; 2]> = BTreeMap::new();
        for side in [0, 1] {
            for (key, id) in keyed(side).filter(|(_, id)| self.is_free(side, *id)) {
                groups.entry(key).or_default()[side].push(id);
            }
        }
        groups.into_values().filter(|group| group.iter().all(|members| !members.is_empty())).collect()
    }

    fn survey(&mut self, step: usize, pair: [Id; 2]) {
        let sides = self.sides;
        let has_free = |side: usize| sides[side].neighbours[pair[side]].iter().any(|(_, id)| self.is_free(side, *id));
        if !has_free(0) || !has_free(1) {
            return;
        }
        let level = match EVIDENCE[step] {
            Evidence::Only(level) | Evidence::Any(level) => level,
            Evidence::Changed => Level::Class,
        };
        let keyed = |side: usize| {
            let keyed = move |&(role, id): &(u64, Id)| ((role, sides[side].colour(id, level)), id);
            sides[side].neighbours[pair[side]].iter().map(keyed)
        };
        for mut group in self.groups(keyed) {
            match (EVIDENCE[step], &group[0][..], &group[1][..]) {
                (Evidence::Only(_), [left], [right]) => self.join([*left, *right]),
                (Evidence::Only(_), ..) => {}
                // Edges that look alike are told apart by their ends, once those are paired.
                (Evidence::Any(_), [left, ..], _) if sides[0].is_edge_in(*left, pair[0]) => {}
                (Evidence::Any(_), ..) => {
                    group.iter_mut().for_each(|members| members.reverse());
                    let rank = group[0].len() + group[1].len();
                    self.tasks.push(Reverse((step, Task::Choose { rank, candidates: group })));
                }
                (Evidence::Changed, lefts, rights) => self.weigh(step, pair, lefts, rights),
            }
        }
        if step + 1 < EVIDENCE.len() {
            self.tasks.push(Reverse((step + 1, Task::Survey(pair))));
        }
    }

    fn weigh(&mut self, step: usize, anchor: [Id; 2], lefts: &[Id], rights: &[Id]) {
        for (position, &left) in lefts.iter().enumerate() {
            let middle = position * rights.len() / lefts.len();
            for &right in &rights[middle.saturating_sub(WINDOW)..rights.len().min(middle + WINDOW)] {
                let pair = [left, right];
                let is_in_place = [0, 1].iter().all(|&side| self.sides[side].is_located_by(pair[side], anchor[side]));
                if !self.weighed.insert((pair, is_in_place)) {
                    continue;
                }
                let likeness = likeness::between(self.sides, pair, &self.pairing);
                if is_in_place || likeness >= LEAST_LIKENESS {
                    let rank = 2 * (1000 - likeness) + usize::from(!is_in_place);
                    self.tasks.push(Reverse((step, Task::Choose { rank, candidates: pair.map(|id| vec![id]) })));
                }
            }
        }
    }

    /// Pairs the blocks and then the computations that are unchanged, but have another parent.
    fn follow_moves(&mut self) {
        for (kind, level) in [(Kind::Block, Level::Content), (Kind::Node, Level::Near)] {
            let sides = self.sides;
            let keyed = |side: usize| {
                let side = &sides[side];
                let movable = side.model.order.iter().filter(move |id| side.is_distinctive(**id, kind));
                movable.map(move |&id| (side.colour(id, level), id))
            };
            let unique = self.groups(keyed).into_iter().filter(|group| group.iter().all(|members| members.len() == 1));
            let mut moves: Vec<_> = unique.map(|group| group.map(|members| members[0])).collect();
            moves.sort_unstable();
            for pair in moves {
                self.join(pair);
                self.run();
            }
        }
    }

    /// Names are paired through their uses, which leaves those without any.
    fn pair_unused_names(&mut self) {
        let graphs = self.pairing.pairs().filter(|(left, _)| self.sides[0].model.elements[*left].kind == Kind::Graph);
        graphs.collect::<Vec<_>>().into_iter().for_each(|(left, right)| self.join_namesakes([left, right], |_| true));
        let (sides, left_of) = (self.sides, self.pairing.left_of.clone());
        let keyed = |side: usize| {
            let left_of = &left_of;
            let elements = sides[side].model.elements.iter().enumerate().filter(|(_, element)| element.is_anonymous);
            elements.filter_map(move |(id, element)| {
                let parent = if side == 0 { element.parent? } else { left_of[element.parent?]? };
                Some(((parent, sides[side].colour(id, Level::Near)), id))
            })
        };
        for [lefts, rights] in self.groups(keyed) {
            lefts.into_iter().zip(rights).for_each(|(left, right)| self.pairing.join(left, right));
        }
    }
}
