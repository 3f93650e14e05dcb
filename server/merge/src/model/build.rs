//! Lists the graphs, declarations and control flow of a program as elements.

use rustc_hash::FxHashMap;
use sdfg_ir::{BlockId, BlockKind, Extras, GraphId, Loop, Name, Origin, Program, Region};

use super::term::{MARK, name_for};
use super::{Element, Id, Key, Kind, Model, Place, Term, key, spell};
use crate::names::{self, Owner};

pub struct Builder<'a> {
    /// Normalized, and with [`name_for`] in place of the names that are elements.
    pub program: &'a Program,
    /// For the names that messages use.
    pub original: &'a Program,
    pub elements: Vec<Element>,
    pub order: Vec<Id>,
    /// The names that each node declares.
    pub locals: FxHashMap<Place, Vec<Id>>,
}

pub fn model(original: &Program, keeps_names: bool) -> Model {
    let mut program = original.clone();
    sdfg_text::normalize(&mut program);
    let elements = number_names(&mut program, keeps_names);
    let mut locals: FxHashMap<Place, Vec<Id>> = FxHashMap::default();
    for (id, element) in elements.iter().enumerate() {
        if let Place::Declared(Owner::Node(block, node) | Owner::Passage(block, node)) = element.place {
            locals.entry(Place::Node(block, node)).or_default().push(id);
        }
    }
    let mut builder = Builder { program: &program, original, elements, order: Vec::new(), locals };
    let root = builder.graph(program.root, None);
    let Builder { mut elements, order, .. } = builder;
    for element in &mut elements {
        element.properties.sort_by(|left, right| (&left.0, &left.1.text).cmp(&(&right.0, &right.1.text)));
    }
    Model { elements, root, order }
}

/// Makes an element of each name that text need not keep.
fn number_names(program: &mut Program, keeps_names: bool) -> Vec<Element> {
    let (mut elements, mut ids) = (Vec::new(), FxHashMap::default());
    names::rename(program, &mut |_, mention| {
        let Some(owner) = mention.owner.filter(|_| !keeps_names) else {
            return mention.name.contains(MARK).then(|| format!("{:?}", mention.name.as_str()).into());
        };
        let id = *ids.entry((owner, mention.name.clone())).or_insert_with(|| {
            let kind = match owner {
                Owner::Graph(_) => Kind::Data,
                Owner::Node(..) => Kind::Local,
                Owner::Passage(..) => Kind::Passage,
            };
            elements.push(Element { is_anonymous: true, ..element(kind, Place::Declared(owner), mention.name) });
            elements.len() - 1
        });
        elements[id].is_anonymous &= !mention.is_fixed;
        Some(name_for(id))
    });
    elements
}

fn element(kind: Kind, place: Place, name: &Name) -> Element {
    let (origin, name) = (Origin::default(), name.clone());
    Element { kind, place, origin, parent: None, name, is_anonymous: false, properties: Vec::new() }
}

impl Builder<'_> {
    pub fn add(&mut self, kind: Kind, place: Place, name: &Name, origin: Origin, parent: Option<Id>) -> Id {
        self.elements.push(element(kind, place, name));
        self.attach(self.elements.len() - 1, origin, parent)
    }

    pub fn attach(&mut self, id: Id, origin: Origin, parent: Option<Id>) -> Id {
        (self.elements[id].origin, self.elements[id].parent) = (origin, parent);
        self.order.push(id);
        self.set_some(id, key::PARENT, parent.map(Term::pointer));
        if matches!(self.elements[id].place, Place::Declared(_)) && !self.elements[id].is_anonymous {
            self.set(id, key::NAME, Term::quoted(&self.elements[id].name));
        }
        id
    }

    pub fn set(&mut self, id: Id, key: &'static str, term: Term) {
        self.elements[id].properties.push((Key::Field(key), term));
    }

    pub fn set_some(&mut self, id: Id, key: &'static str, term: Option<Term>) {
        self.elements[id].properties.extend(term.map(|term| (Key::Field(key), term)));
    }

    pub fn set_quoted(&mut self, id: Id, key: &'static str, names: &[Name]) {
        self.set_some(id, key, (!names.is_empty()).then(|| Term::list(names, |term, name| term.and_quoted(name))));
    }

    pub fn set_label(&mut self, id: Id, key: &'static str, label: &Name) {
        self.set_some(id, key, (!label.is_empty()).then(|| Term::quoted(label)));
    }

    pub fn set_extras(&mut self, id: Id, extras: &Extras) {
        self.elements[id].properties.extend(spell::extras(extras));
    }

    pub fn graph(&mut self, graph_id: GraphId, parent: Option<Id>) -> Id {
        let graph = &self.program[graph_id];
        let id = self.add(Kind::Graph, Place::Graph(graph_id), &self.original[graph_id].name, graph.origin, parent);
        self.set_label(id, "name", &graph.name);
        self.set_quoted(id, "arg_names", &graph.argument_names);
        self.set_extras(id, &graph.extras);
        let hooks =
            [("global_code", &graph.global_code), ("init_code", &graph.init_code), ("exit_code", &graph.exit_code)];
        for (key, hook) in hooks {
            for (file, code) in hook {
                self.set_some(id, key, Term::code(code).map(|code| Term::quoted(file).and(": ").and_term(code)));
            }
        }
        let place = Place::Declared(Owner::Graph(graph_id));
        for (name, data) in &graph.data {
            let own = match super::term::element_named(name) {
                Some(own) => self.attach(own, data.origin, Some(id)),
                None => self.add(Kind::Data, place, name, data.origin, Some(id)),
            };
            self.elements[own].properties.extend(spell::descriptor(data));
        }
        for (name, symbol) in &graph.symbols {
            let own = self.add(Kind::Symbol, place, name, symbol.origin, Some(id));
            self.set(own, "dtype", Term::default().and_dtype(&symbol.dtype));
            self.set(own, "assumptions", Term::word(format_args!("{:?}", symbol.assumptions)));
        }
        for (name, constant) in &graph.constants {
            let own = self.add(Kind::Constant, place, name, constant.descriptor.origin, Some(id));
            self.elements[own].properties.extend(spell::descriptor(&constant.descriptor));
            self.set(own, "values", Term::list(&constant.values, Term::and_expression));
        }
        self.region(id, &graph.body);
        id
    }

    fn region(&mut self, owner: Id, region: &Region) {
        let blocks: FxHashMap<_, _> = region.blocks.iter().map(|&block| (block, self.block(block, owner))).collect();
        let pointer = |block: &BlockId| blocks.get(block).map(|id| Term::pointer(*id));
        self.set_some(owner, "start_block", region.start.as_ref().and_then(pointer));
        let mut turns: FxHashMap<BlockId, usize> = FxHashMap::default();
        for transition in &region.transitions {
            let turn = *turns.entry(transition.source).and_modify(|turn| *turn += 1).or_default();
            let place = Place::Transition(transition.source, turn);
            let id = self.add(Kind::Transition, place, &Name::default(), transition.origin, Some(owner));
            self.set_some(id, "src", pointer(&transition.source));
            self.set_some(id, "dst", pointer(&transition.destination));
            self.set(id, key::TURN, Term::word(turn));
            self.set_some(id, "condition", transition.condition.as_ref().map(Term::expression));
            let assignments = (!transition.assignments.is_empty()).then(|| {
                Term::list(&transition.assignments, |term, (name, value)| {
                    term.and_quoted(name).and("=").and_expression(value)
                })
            });
            self.set_some(id, "assignments", assignments);
            self.set_extras(id, &transition.extras);
        }
    }

    fn block(&mut self, block_id: BlockId, parent: Id) -> Id {
        let (block, label) = (&self.program[block_id], &self.original[block_id].label);
        let id = self.add(Kind::Block, Place::Block(block_id), label, block.origin, Some(parent));
        self.set_label(id, "label", &block.label);
        self.set_extras(id, &block.extras);
        let class = match &block.kind {
            BlockKind::State(state) => {
                self.state(id, block_id, state);
                Term::word("SDFGState")
            }
            BlockKind::Loop(repeated) => {
                self.repeated(id, repeated);
                Term::word("LoopRegion")
            }
            BlockKind::Conditional(branches) => {
                for (turn, branch) in branches.iter().enumerate() {
                    let own =
                        self.add(Kind::Branch, Place::Branch(block_id, turn), &branch.label, branch.origin, Some(id));
                    self.set(own, key::TURN, Term::word(turn));
                    self.set_label(own, "label", &branch.label);
                    self.set_some(own, "condition", branch.condition.as_ref().map(Term::expression));
                    self.set_extras(own, &branch.extras);
                    self.region(own, &branch.body);
                }
                Term::word("ConditionalBlock")
            }
            BlockKind::Region(class, region) => {
                self.region(id, region);
                Term::word("region ").and_quoted(class)
            }
            BlockKind::Break => Term::word("BreakBlock"),
            BlockKind::Continue => Term::word("ContinueBlock"),
            BlockKind::Return => Term::word("ReturnBlock"),
            BlockKind::Unknown(class) => Term::quoted(class),
        };
        self.set(id, key::TYPE, class);
        id
    }

    fn repeated(&mut self, id: Id, repeated: &Loop) {
        self.set_some(id, "loop_variable", repeated.variable.as_deref().map(Term::quoted));
        self.set_some(id, "init_statement", repeated.init.as_ref().and_then(Term::code));
        self.set(id, "loop_condition", Term::expression(&repeated.condition));
        self.set_some(id, "update_statement", repeated.update.as_ref().and_then(Term::code));
        self.set(id, "inverted", Term::word(repeated.inverted));
        self.set(id, "update_before_condition", Term::word(repeated.update_before_condition));
        self.region(id, &repeated.body);
    }
}
