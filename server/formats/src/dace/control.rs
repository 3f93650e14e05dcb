//! Control flow: regions, their blocks and their transitions.

use sdfg_ir::{Block, BlockId, BlockKind, Branch, Diagnostic, ExprKind, Loop, Name, Region, Transition};

use super::Reader;
use super::code::broken;
use super::fields::Fields;
use super::values::stand_in_name;
use crate::MISPLACED_ID;
use crate::json::{Kind, Value};
use crate::python::Dialect;

const PLAIN_REGIONS: &[&str] = &["ControlFlowRegion", "NamedRegion", "FunctionCallRegion", "UnstructuredControlFlow"];

/// The `nodes` of a region or a state, which edges refer to by position.
pub struct Nodes<'a> {
    pub values: Vec<Value<'a>>,
    /// What a message calls one of them.
    noun: &'static str,
    /// The list is reported as missing, so an edge to one of them is no further mistake.
    lost: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn nodes(&mut self, element: Value<'a>, noun: &'static str) -> Nodes<'a> {
        let list = self.member(element, "nodes").and_then(|list| self.typed(list, Kind::List));
        let values: Vec<_> = self.items(list).collect();
        let mut ids = values.iter().enumerate().filter_map(|(position, node)| Some((position, node.get("id")?)));
        if let Some((position, id)) = ids.find(|(position, id)| id.integer() != Some(*position as i64)) {
            let message =
                format!("this {noun} has the `id` {}, but edges know it by its position, {position}", id.raw());
            self.diagnostics.push(Diagnostic::new(&MISPLACED_ID, id.origin(), message));
        }
        Nodes { values, noun, lost: list.is_none() }
    }

    fn position(&mut self, value: Value<'a>, nodes: &Nodes) -> Option<usize> {
        let written = self.integer(value)?;
        let position = usize::try_from(written).ok().filter(|position| *position < nodes.values.len());
        if position.is_none() && !nodes.lost {
            let (key, noun) = (value.key().unwrap_or_default(), nodes.noun);
            let present = match nodes.values.len() {
                0 => format!("there are no {noun}s"),
                count => format!("the last is {}", count - 1),
            };
            self.malformed(value, format!("`{key}` names {noun} {written}, which does not exist: {present}"));
        }
        position
    }

    /// The positions that an edge joins, and the attributes of its memlet or transition, as far as they can be read.
    pub(super) fn edge(&mut self, edge: Value<'a>, nodes: &Nodes) -> ([Option<usize>; 2], Option<Fields<'a>>) {
        if self.typed(edge, Kind::Object).is_none() {
            return ([None; 2], None);
        }
        let ends = ["src", "dst"].map(|end| self.member(edge, end).and_then(|at| self.position(at, nodes)));
        let mut wrapper = self.required_fields(edge);
        let payload = self.require(&mut wrapper, "data").and_then(|payload| self.typed(payload, Kind::Object));
        (ends, payload.map(|payload| self.required_fields(payload)).filter(Fields::is_sound))
    }

    pub(super) fn region(&mut self, element: Value<'a>) -> Region {
        let nodes = self.nodes(element, "block");
        let mut blocks: Vec<_> = nodes.values.iter().map(|&block| self.block(block)).collect();
        if nodes.lost {
            blocks.push(self.unknown_block(element, stand_in_name(element)));
        }
        let list = self.member(element, "edges").and_then(|edges| self.typed(edges, Kind::List));
        self.lost_declarations |= nodes.lost || list.is_none();
        let edges: Vec<_> = self.items(list).map(|edge| (edge, self.edge(edge, &nodes))).collect();
        let mut is_source = vec![true; blocks.len()];
        edges.iter().filter_map(|(_, ([_, destination], _))| *destination).for_each(|block| is_source[block] = false);
        let sources: Vec<_> = (0..blocks.len()).filter(|block| is_source[*block]).collect();
        let is_whole = list.is_some() && edges.iter().all(|(_, (ends, _))| !ends.contains(&None));
        // As in DaCe, the only block that nothing leads to is first, whatever the file declares.
        let start = match (&sources[..], element.get("start_block").or_else(|| element.get("start_state"))) {
            _ if blocks.is_empty() => return Region::default(),
            ([only], _) => Some(*only),
            (_, Some(declared)) => self.position(declared, &nodes).or(Some(0)),
            (_, None) => (!is_whole).then(|| sources.first().copied().unwrap_or(0)),
        };
        // A lost end is taken to be whatever leaves no block cut off, or checks would report the same mistake again.
        let first = start.unwrap_or(0);
        let mut cut_off = sources.into_iter().filter(|block| *block != first && !is_whole);
        let mut transitions = Vec::new();
        for (edge, ([source, destination], fields)) in edges {
            let ends = [source, destination.or_else(|| cut_off.next())].map(|end| blocks[end.unwrap_or(first)]);
            transitions.push(self.transition(edge, ends, fields));
        }
        transitions.extend(cut_off.map(|block| self.transition(element, [blocks[first], blocks[block]], None)));
        Region { start: start.map(|start| blocks[start]), blocks, transitions }
    }

    fn transition(
        &mut self,
        edge: Value,
        [source, destination]: [BlockId; 2],
        fields: Option<Fields<'a>>,
    ) -> Transition {
        let unread = Transition { condition: Some(broken()), ..Transition::plain(edge.origin(), source, destination) };
        let Some(mut fields) = fields else {
            self.lost_declarations = true;
            return unread;
        };
        let assignments = self.declaring(|reader| reader.typed(fields.take("assignments")?, Kind::Object));
        let assigned = |reader: &mut Self, value| reader.expression(value, Dialect::Code);
        Transition {
            condition: self.condition(fields.take("condition")).filter(|condition| condition.as_int() != Some(1)),
            assignments: self.named(assignments, assigned).into_iter().collect(),
            extras: self.extras(fields),
            ..unread
        }
    }

    fn unknown_block(&mut self, element: Value, label: Name) -> BlockId {
        let kind = BlockKind::Unknown(Name::default());
        self.blocks.alloc(Block { origin: element.origin(), label, kind, extras: Vec::new() })
    }

    /// Outer blocks get their ids before inner ones.
    fn block(&mut self, element: Value<'a>) -> BlockId {
        let label = self.label(element.get("label"));
        let id = self.unknown_block(element, label);
        let Some(type_name) = self.declaring(|reader| reader.type_name(element)) else { return id };
        let mut fields = match &*type_name {
            "LoopRegion" => self.declaring(|reader| reader.required_fields(element)),
            _ => self.fields(element),
        };
        let kind = match &*type_name {
            "SDFGState" => BlockKind::State(self.state(&mut fields)),
            "LoopRegion" => BlockKind::Loop(Box::new(self.repeated_region(&mut fields))),
            "ConditionalBlock" => {
                let branches = self.declaring(|reader| reader.required_items(element, "branches"));
                BlockKind::Conditional(branches.filter_map(|branch| self.branch(branch)).collect())
            }
            "BreakBlock" => BlockKind::Break,
            "ContinueBlock" => BlockKind::Continue,
            "ReturnBlock" => BlockKind::Return,
            name if PLAIN_REGIONS.contains(&name) => BlockKind::Region(type_name, self.region(element)),
            name => {
                self.not_understood(element, format!("`{name}` is not a known type of block"));
                self.lost_declarations = true;
                fields.give_up();
                BlockKind::Unknown(type_name)
            }
        };
        self.blocks[id].kind = kind;
        self.blocks[id].extras = self.extras(fields);
        id
    }

    fn repeated_region(&mut self, fields: &mut Fields<'a>) -> Loop {
        let mut statement = |key| fields.take(key).map(|code| self.code(Some(code)));
        let (init, update) = (statement("init_statement"), statement("update_statement"));
        let variable = self.declaring(|reader| reader.name(fields.take("loop_variable")?));
        self.lost_declarations |= init.as_ref().is_some_and(|init| init.statements.is_none());
        let condition = self.require(fields, "loop_condition");
        let endless = || if condition.is_some() { ExprKind::Bool(true).into() } else { broken() };
        Loop {
            variable: variable.filter(|name| !name.is_empty()),
            init,
            condition: self.condition(condition).unwrap_or_else(endless),
            update,
            inverted: self.flag(fields.take("inverted"), false),
            update_before_condition: self.flag(fields.take("update_before_condition"), true),
            body: self.region(fields.element),
        }
    }

    fn branch(&mut self, pair: Value<'a>) -> Option<Branch> {
        let (condition, region) = self.declaring(|reader| reader.pair(pair))?;
        let region = self.declaring(|reader| reader.typed(region, Kind::Object))?;
        let fields = self.fields(region);
        Some(Branch {
            origin: region.origin(),
            label: self.label(region.get("label")),
            condition: self.condition(condition.non_null()),
            body: self.region(region),
            extras: self.extras(fields),
        })
    }
}
