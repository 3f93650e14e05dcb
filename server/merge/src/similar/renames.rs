//! Pairs elements though names changed, which alters every element that mentions one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Matcher;
use crate::model::{Id, Kind, Model, Pairing, hash, key};

/// The words that only one side has look alike.
pub fn pairing_despite_renames(left: &Model, right: &Model) -> Pairing {
    let [on_left, on_right] = [left, right].map(words);
    if on_left.is_subset(&on_right) || on_right.is_subset(&on_left) {
        return super::pairing(left, right, []);
    }
    super::pairing(&masked(left, &on_right), &masked(right, &on_left), [])
}

fn words(model: &Model) -> FxHashSet<&str> {
    let mut words = FxHashSet::default();
    for (_, term) in model.elements.iter().flat_map(|element| &element.properties) {
        term.for_each_word(&mut |word| _ = words.insert(word));
    }
    words
}

fn masked(model: &Model, known: &FxHashSet<&str>) -> Model {
    let mut model = model.clone();
    let properties = model.elements.iter_mut().flat_map(|element| &mut element.properties);
    for (_, term) in properties.filter(|(key, _)| ![key::NAME, key::TYPE].contains(&key.name())) {
        term.mask(known);
    }
    model
}

impl Matcher<'_> {
    /// By its access nodes, and then by its descriptor.
    pub(super) fn follow_renames(&mut self) {
        let models = self.sides.each_ref().map(|side| side.model);
        let accessed = models.map(accessed_data);
        let class = |side: usize, id: Id| models[side].elements[id].property(key::TYPE).map(|class| &class.text);
        let data = |(left, right)| Some([*accessed[0].get(&left)?, *accessed[1].get(&right)?]);
        for [left, right] in self.pairing.pairs().filter_map(data).collect::<Vec<_>>() {
            let [graph, counterpart] = [models[0].graph_of(left), models[1].graph_of(right)];
            if class(0, left) == class(1, right) && self.pairing.right_of[graph] == Some(counterpart) {
                self.join([left, right]);
            }
        }
        let left_of = &self.pairing.left_of;
        let keyed = |side: usize| {
            let elements = models[side].elements.iter().enumerate();
            elements.filter(|(_, it)| it.kind == Kind::Data && !it.is_anonymous).filter_map(move |(id, data)| {
                let descriptor = data.properties.iter().filter(|(key, _)| key.name() != key::NAME);
                let colour = hash(descriptor.map(|(key, term)| (key, term.colour())).collect::<Vec<_>>());
                Some(((if side == 0 { data.parent? } else { left_of[data.parent?]? }, colour), id))
            })
        };
        for [lefts, rights] in self.groups(keyed) {
            if let ([left], [right]) = (&lefts[..], &rights[..]) {
                self.join([*left, *right]);
            }
        }
    }
}

/// For each access node.
fn accessed_data(model: &Model) -> FxHashMap<Id, Id> {
    let of_kind = |kind| model.order.iter().copied().filter(move |id| model.elements[*id].kind == kind);
    let named = |id: Id| (model.graph_of(id), &model.elements[id].name);
    let declared: FxHashMap<_, _> = of_kind(Kind::Data).map(|id| (named(id), id)).collect();
    let accesses = of_kind(Kind::Node).filter(|id| model.elements[*id].property("data").is_some());
    accesses.filter_map(|id| Some((id, *declared.get(&named(id))?))).collect()
}
