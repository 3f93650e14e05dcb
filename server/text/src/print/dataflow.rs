//! States, and the statements in them that make no node of code.

use rustc_hash::FxHashMap;
use sdfg_ir::*;

use super::attributes::{attribute, extras, flag, location_keys};
use super::label::{Label, label_attribute};
use super::words::name;
use super::{Printer, Style};
use crate::normalize::counted;
use crate::outline::{Copy, End, Item, Link, Member, Mode, Place, Target, for_each_place, walk};
use crate::sketch::{Key, Setting, ShortForms, sketch, spelled_out};
use crate::spelling::EXIT;
use crate::usage::Usage;

/// What the statements of one state share.
pub struct Flow<'a> {
    pub state: &'a State,
    pub short: ShortForms,
    /// By the origin of the place.
    pub tags: FxHashMap<Origin, Name>,
    labels: FxHashMap<Key, Label>,
    pub usage: std::cell::OnceCell<Usage>,
}

/// Where a statement stands.
#[derive(Clone, Copy, Default)]
pub struct Within<'a> {
    /// The data that the map around it declares. `None` outside any map.
    pub locals: Option<&'a [Name]>,
    /// It is all of that map's body.
    pub is_body: bool,
}

impl<'a> Printer<'a> {
    /// Tells whether it has braces.
    pub(super) fn state(&mut self, state: &State, label: &Label, mut attributes: String) -> bool {
        if !state.location.is_empty() {
            attributes += &attribute("location", location_keys(&state.location));
        }
        let (graph, usage) = (self.graph(), self.frame().usage);
        let setting =
            Setting { graph, usage, has_short_forms: self.has_short_forms(), load_operands: self.load_operands };
        let mut sketch = match self.style {
            Style::Explicit => spelled_out(state),
            _ => sketch(state, setting, attributes.is_empty()),
        };
        let mut tags = FxHashMap::default();
        for_each_place(&mut sketch.items, |place, _| tags.extend(place.tag.clone().map(|tag| (place.origin, tag))));
        self.frame().declarations.unnamed.extend(sketch.short.temporaries.keys().cloned());
        self.frame().suffixes.clear();
        let labels = self.node_labels(&sketch.items);
        let mut flow = Flow { state, short: sketch.short, tags, labels, usage: Default::default() };
        let keyword = match sketch.mode {
            Mode::Alone => {
                let last = sketch.items.last().expect("a statement stands alone");
                let own =
                    if let Item::Node(it) | Item::Scope(it, _) = last { &it.node.label } else { &Name::default() };
                flow.labels.insert(Key::of(last), Label { word: label.word.clone(), attribute: label_attribute(own) });
                self.statements(&sketch.items, &flow, Within::default());
                return false;
            }
            Mode::State => "state",
            Mode::Dataflow | Mode::Explicit => "dataflow",
        };
        let word = label.word.as_ref().map(|word| format!(" {word}")).unwrap_or_default();
        self.line(format!("{keyword}{word}{}{attributes} {{", flag("explicit", sketch.mode == Mode::Explicit)));
        self.in_block(|printer| printer.statements(&sketch.items, &flow, Within::default()));
        self.line("}");
        true
    }

    fn node_labels(&mut self, items: &[Item]) -> FxHashMap<Key, Label> {
        let mut members: Vec<(Key, &Member)> = Vec::new();
        walk(items, &mut |item| {
            if let Item::Node(member) | Item::Scope(member, _) = item {
                members.push((Key::of(item), member));
            }
        });
        let (counts, mut numbers) = (counted(members.iter().map(|(_, it)| it.node.label.clone())), 1..);
        let handles = &mut self.frame().labels;
        handles.clear();
        let labelled = |(key, Member { name, node, .. }): (Key, &Member)| {
            let label =
                Label::of(&node.label, counts[&node.label] == 1, name.is_some(), || numbers.next().unwrap_or(0));
            handles.extend(name.clone().zip(label.word.clone()));
            (key, label)
        };
        members.into_iter().map(labelled).collect()
    }

    pub(super) fn statements(&mut self, items: &[Item], flow: &Flow, within: Within) {
        let unlabelled = Label::default();
        for item in items.iter().filter(|item| !flow.short.steps.contains(&Key::of(item))) {
            let label = flow.labels.get(&Key::of(item)).unwrap_or(&unlabelled);
            let text = match (flow.short.statements.get(&Key::of(item)), item) {
                (Some(assignment), _) => {
                    self.assignment(assignment, label, flow, within);
                    continue;
                }
                (_, Item::Node(member)) => {
                    self.node(member, label, flow, within);
                    continue;
                }
                (_, Item::Scope(member, body)) => {
                    self.scope(member, Some(body), label, flow);
                    continue;
                }
                (_, Item::Copy(copy)) => self.copy(copy),
                (_, Item::Access(place, node)) => self.access(place, node),
                (_, Item::Edge(link)) => self.edge(link),
            };
            self.line(label.prefix() + &text);
        }
    }

    fn copy(&mut self, Copy { source, destination, binding, memlet, .. }: &Copy) -> String {
        let writes_through = binding.as_ref().is_some_and(|alias| alias.is_source);
        let mut places = [source.clone(), destination.clone()];
        let member = memlet.data.clone().filter(|data| places.iter().all(|place| place.data != *data));
        let bound = &mut places[usize::from(writes_through)];
        bound.data = member.unwrap_or(bound.data.clone());
        let alias = &places[usize::from(!writes_through)].data;
        if binding.is_some()
            && self.graph().find_data(alias).is_some_and(|it| it.is_view() && self.has_other_strides(it, memlet))
        {
            self.frame().declarations.strided.insert(alias.clone());
        }
        let [source, destination] = &places;
        let names_destination = memlet.data.as_ref() == Some(&destination.data)
            && (source.data != destination.data || memlet.data_is_source == Some(false));
        let (named, is_usual) =
            (if names_destination { destination } else { source }, names_destination == writes_through);
        let other = memlet.other_subset.as_ref();
        let subset =
            memlet.subset.as_ref().filter(|it| other.is_some() || !is_usual || !self.is_implied(&named.data, it));
        let subsets = if names_destination { [other, subset] } else { [subset, other] };
        let mut ends = [(source, subsets[0]), (destination, subsets[1])];
        let (keyword, arrow) = match binding {
            None => ("copy", "->"),
            Some(_) if writes_through => ("bind", "->"),
            Some(_) => ("bind", "<-"),
        };
        if arrow == "<-" {
            ends.reverse();
        }
        let [first, second] = ends.map(|(place, subset)| self.selection(place, subset));
        let is_told = if subset.is_some() == other.is_some() { is_usual } else { subset.is_some() };
        let chosen = if is_told { String::new() } else { attribute("data", [self.data_name(&named.data)]) };
        let attributes = self.memlet_attributes(&Memlet { other_subset: None, data_is_source: None, ..memlet.clone() });
        format!("{keyword} {first} {arrow} {second}{chosen}{attributes}")
    }

    fn access(&mut self, place: &Place, node: &Node) -> String {
        let set_zero = flag("setzero", node.access().is_some_and(|access| access.set_zero));
        let ports = self.ports(&Member::of(node.clone(), Vec::new(), Vec::new()));
        format!("access {} {ports}{set_zero}{}", self.selection(place, None), extras(&node.extras))
    }

    fn edge(&mut self, Link { ends, memlet, origin }: &Link) -> String {
        let [source, destination] = ends.each_ref().map(|End { target, connector }| {
            let node = match target {
                Target::Node(handle) => self.node_name(handle),
                Target::Exit(handle) => format!("{}'{EXIT}", self.node_name(handle)),
                Target::Access(place) => self.selection(place, None),
            };
            connector.iter().fold(node, |node, connector| node + "." + &name(connector))
        });
        let moved = match memlet.data.clone() {
            Some(data) => format!(": {}", self.memlet(&Place { data, tag: None, origin: *origin }, memlet)),
            None => self.memlet_attributes(memlet),
        };
        format!("edge {source} -> {destination}{moved}")
    }

    pub(super) fn node_name(&mut self, handle: &Name) -> String {
        self.frame().labels.get(handle).cloned().unwrap_or_default()
    }
}
