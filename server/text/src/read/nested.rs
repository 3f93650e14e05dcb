//! Nested graphs that are written where they run.

use sdfg_formats::{LIMIT_EXCEEDED, MAX_NESTING};
use sdfg_ir::*;
use sdfg_syntax::ast::{self, Word};

use super::Reader;
use super::attributes::Attributes;
use super::declarations::says_strides;
use super::names::{Frame, Meaning};
use super::operands::data_part;
use crate::layout::{passed_inward, seen_from_outside, whole};
use crate::outline::{self, Item, Member, Operand, Place};
use crate::symbols::undeclared_type;
use crate::usage::Usage;

const MOST_GRAPHS: usize = 200_000;

/// A connector, and what says which data it stands for inside.
struct Port<'a> {
    word: Word,
    declared: Option<&'a ast::Declaration>,
    outer: Option<Data>,
}

impl<'a> Reader<'a> {
    pub(super) fn may_nest(&mut self, added: usize, at: TextRange) -> bool {
        let message = match (self.frames.len(), self.graphs.len().saturating_add(added)) {
            (depth, _) if depth > MAX_NESTING => format!("graphs are nested past the limit of {MAX_NESTING} levels"),
            (_, count) if count > MOST_GRAPHS => {
                format!("there are more nested graphs than the limit of {MOST_GRAPHS}")
            }
            _ => return true,
        };
        self.report(&LIMIT_EXCEEDED, at, message);
        (self.frame().damaged, self.is_past_limit) = (true, true);
        false
    }

    /// For control flow in a map or a state.
    pub(super) fn implicit_graph(&mut self, body: &'a [ast::Statement], owner: &ast::Statement) -> Option<Item> {
        self.may_nest(1, owner.keyword).then_some(())?;
        let head = body.first().map_or(owner.keyword, |first| first.keyword);
        let [node, graph] = [(); 2].map(|()| self.sites.add(TextRange::default(), head));
        self.open_nested(Graph { origin: graph, ..Graph::default() });
        self.frame().is_implicit = true;
        let mut member = Member::of(outline::node(NodeKind::Exit { entry: None }, node), Vec::new(), Vec::new());
        let nested = self.close_nested(body, &mut Attributes::default(), head, &mut member);
        member.node.kind = NodeKind::Nested(Box::new(nested));
        Some(Item::Node(Box::new(member)))
    }

    pub(super) fn nested(
        &mut self,
        statement: &'a ast::Statement,
        name: Option<&Word>,
        written: &'a ast::Ports,
        mapping: &[(Word, Expr)],
        body: &'a [ast::Statement],
        mut attributes: Attributes<'a>,
    ) -> Option<Item> {
        self.may_nest(1, statement.keyword).then_some(())?;
        let graph_origin = self.sites.add(TextRange::default(), name.map_or(statement.keyword, |name| name.range));
        let origin = self.sites.add(statement.range, statement.keyword);
        let (mut node, mut ports) = (outline::node(NodeKind::Exit { entry: None }, origin), Vec::new());
        let [inputs, outputs] = [(&written.inputs, true), (&written.outputs, false)].map(|(operands, is_input)| {
            operands.iter().filter_map(|it| self.nested_port(it, &mut node, is_input, &mut ports)).collect()
        });
        let symbol_mapping = self.mapping(mapping, origin);
        let types: Vec<DType> =
            symbol_mapping.values().map(|it| undeclared_type(it, &|name| self.type_of(name))).collect();
        let name = name.map(|name| name.name.clone()).unwrap_or_default();
        let extras = self.keyword_extras(attributes.take("graph"));
        self.open_nested(Graph { origin: graph_origin, name, extras, ..Graph::default() });
        let frame = self.frame();
        frame.blocks[0].extend(symbol_mapping.keys().map(|name| (name.clone(), Meaning::Symbol)));
        frame.value_types.extend(symbol_mapping.keys().cloned().zip(types));
        let is_packed = |port: &&Port| port.declared.is_some_and(|declared| !says_strides(declared));
        let packed: Vec<Word> = ports.iter().filter(is_packed).map(|port| port.word.clone()).collect();
        self.declare_ports(ports);
        let mut member = Member::of(node, inputs, outputs);
        let nested = self.close_nested(body, &mut attributes, statement.keyword, &mut member);
        let is_window = self.flag(&mut attributes, "window").unwrap_or(false);
        for Word { name, range } in packed.iter().filter(|_| is_window) {
            let operand = member.inputs.iter().chain(&member.outputs).find(|it| it.connector.as_ref() == Some(name));
            if let Some((inside, operand)) = self.graphs[nested.graph].data.get(name).zip(operand) {
                self.check_strides((name, &seen_from_outside(inside, &symbol_mapping)), &operand.memlet, *range);
            }
        }
        member.node.kind = NodeKind::Nested(Box::new(Nested {
            symbol_mapping,
            binding: if is_window { Binding::Window } else { Binding::Whole },
            schedule: self.schedule(&mut attributes, origin),
            environments: self.words_attribute(&mut attributes, "environments"),
            ..nested
        }));
        member.node.extras = self.extras(attributes);
        Some(Item::Node(Box::new(member)))
    }

    pub(super) fn mapping(&mut self, written: &[(Word, Expr)], origin: Origin) -> NameMap<Expr> {
        let mut mapping = NameMap::default();
        for (word, value) in written {
            self.sites.mark(
                origin,
                Part::SymbolMapping(word.name.clone()),
                TextRange { end: value.range().end, ..word.range },
            );
            if mapping.insert(word.name.clone(), self.symbolic(value)).is_some() {
                self.invalid(word.range, format!("`{}` is given twice", word.name));
            }
        }
        mapping
    }

    fn nested_port(
        &mut self,
        written: &'a ast::Operand,
        node: &mut Node,
        is_input: bool,
        ports: &mut Vec<Port<'a>>,
    ) -> Option<Operand> {
        let mut attributes = Attributes::of(&written.attributes);
        let dtype = attributes.take("connector").map(|attribute| self.argument(attribute));
        let dtype = dtype.map(|dtype| self.dtype(&dtype));
        let operand = self.operand(written, None, attributes);
        let word = written.connector.clone().or_else(|| {
            let base = data_part(written.value.as_ref()?);
            Some(Word { name: base.dotted_name()?, range: base.range() })
        })?;
        self.add_connector(node, &word, is_input, dtype);
        let outer = operand.as_ref().and_then(|operand| self.graph().find_data(&operand.place.data)).map(passed_inward);
        ports.push(Port { word: word.clone(), declared: written.declared.as_ref(), outer });
        Some(Operand { connector: Some(word.name), ..operand? })
    }

    /// Of the ports of one name, the first with a type says what it is.
    fn declare_ports(&mut self, mut ports: Vec<Port<'a>>) {
        ports.sort_by_key(|port| port.declared.is_none());
        let mut seen = rustc_hash::FxHashSet::default();
        ports.retain(|port| seen.insert(port.word.name.clone()));
        let is_none = |declared: &ast::Declaration| {
            declared.dtype.as_ref().is_some_and(|it| it.as_name().is_some_and(|it| it == "void"))
        };
        ports.retain(|port| port.declared.map_or(port.outer.is_some(), |declared| !is_none(declared)));
        let names: Vec<Option<Name>> = ports.iter().map(|port| self.reserve_data(&port.word)).collect();
        for (port, name) in ports.into_iter().zip(names) {
            let data = port.declared.map(|declared| {
                let origin = self.sites.add(declared.range, port.word.range);
                self.descriptor(declared, origin, Some(false))
            });
            self.graph_mut().data.extend(name.zip(data.or(port.outer)));
        }
    }

    fn open_nested(&mut self, graph: Graph) {
        let outer = self.frame();
        let mut frame = Frame::of(Graph { lost_declarations: outer.graph.lost_declarations, ..graph });
        (frame.inherits, frame.load_operands) = (true, outer.load_operands);
        self.frames.push(frame);
    }

    /// Reads the body, and passes it the outer data that it mentions.
    fn close_nested(
        &mut self,
        body: &'a [ast::Statement],
        attributes: &mut Attributes<'a>,
        head: TextRange,
        member: &mut Member,
    ) -> Nested {
        let body = self.open_region(body, attributes, head);
        self.refuse_leaks();
        let Frame { graph, captures, .. } = self.frames.pop().expect("a nested graph has its frame");
        let graph = Graph { body, ..graph };
        let usage = if captures.is_empty() { Usage::default() } else { Usage::of(&graph, &self.blocks) };
        for capture in captures {
            let origin = self.sites.add(TextRange::default(), capture.range);
            let operand = |wcr| Operand {
                connector: Some(capture.inner.clone()),
                place: Place { data: capture.outer.clone(), tag: None, origin },
                memlet: Memlet {
                    data: Some(capture.outer.clone()),
                    subset: graph.data.get(&capture.inner).map(whole),
                    wcr,
                    ..Memlet::default()
                },
                origin,
            };
            member.inputs.extend(usage.is_input(&capture.inner).then(|| operand(None)));
            member.outputs.extend(usage.written.get(&capture.inner).map(|wcr| operand(wcr.clone())));
        }
        member.inputs.sort_by(|left, right| left.connector.cmp(&right.connector));
        member.outputs.sort_by(|left, right| left.connector.cmp(&right.connector));
        Nested {
            graph: self.graphs.alloc(graph),
            symbol_mapping: NameMap::default(),
            binding: Binding::Whole,
            schedule: Schedule::Default,
            environments: Vec::new(),
        }
    }
}
