//! Control flow: regions, their blocks and their transitions.

use sdfg_ir::{Block, BlockId, BlockKind, Branch, Diagnostic, ExprKind, Loop, Name, Region, Transition};

use super::Reader;
use super::code::broken;
use super::fields::Fields;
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
        if let Some((position, id)) = ids.find(|(position, id)| id.text().parse() != Ok(*position)) {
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

    /// The positions that an edge joins, and the attributes of its memlet or transition.
    pub(super) fn edge(&mut self, edge: Value<'a>, nodes: &Nodes) -> Option<(usize, usize, Fields<'a>)> {
        self.typed(edge, Kind::Object)?;
        let [source, destination] =
            ["src", "dst"].map(|end| self.member(edge, end).and_then(|at| self.position(at, nodes)));
        let mut wrapper = self.required_fields(edge);
        let payload = self.require(&mut wrapper, "data").and_then(|payload| self.typed(payload, Kind::Object))?;
        let fields = Some(self.required_fields(payload)).filter(Fields::is_sound)?;
        Some((source?, destination?, fields))
    }

    pub(super) fn region(&mut self, element: Value<'a>) -> Region {
        let nodes = self.nodes(element, "block");
        let blocks: Vec<_> = nodes.values.iter().map(|&block| self.block(block)).collect();
        let edges = self.member(element, "edges").and_then(|edges| self.typed(edges, Kind::List));
        let mut is_whole = edges.is_some();
        let mut is_source = vec![true; blocks.len()];
        let mut transitions = Vec::new();
        for edge in self.items(edges) {
            match self.edge(edge, &nodes) {
                Some((source, destination, fields)) => {
                    is_source[destination] = false;
                    transitions.push(self.transition(edge, blocks[source], blocks[destination], fields));
                }
                None => is_whole = false,
            }
        }
        // As in DaCe, the only block that nothing leads to is first, whatever the file declares.
        let mut sources = (0..blocks.len()).filter(|block| is_source[*block]);
        let start = match (sources.next(), sources.next()) {
            (Some(only), None) => Some(only),
            _ if blocks.is_empty() => None,
            (first, _) => match element.get("start_block").or_else(|| element.get("start_state")) {
                Some(declared) => self.position(declared, &nodes).or(Some(0)),
                None => (!is_whole).then_some(first.unwrap_or(0)),
            },
        };
        Region { start: start.map(|start| blocks[start]), blocks, transitions }
    }

    fn transition(&mut self, edge: Value, source: BlockId, destination: BlockId, mut fields: Fields<'a>) -> Transition {
        let condition = self.condition(fields.take("condition")).filter(|condition| condition.as_int() != Some(1));
        let assignments =
            self.named(fields.take("assignments"), |reader, value| reader.expression(value, Dialect::Code));
        let assignments = assignments.into_iter().collect();
        Transition { origin: edge.origin(), source, destination, condition, assignments, extras: self.extras(fields) }
    }

    fn label(&mut self, element: Value<'a>) -> Name {
        element.get("label").and_then(|label| self.name(label)).unwrap_or_default()
    }

    /// Outer blocks get their ids before inner ones.
    fn block(&mut self, element: Value<'a>) -> BlockId {
        let (origin, label) = (element.origin(), self.label(element));
        let id =
            self.blocks.alloc(Block { origin, label, kind: BlockKind::Unknown(Name::default()), extras: Vec::new() });
        let Some(type_name) = self.type_name(element) else { return id };
        let mut fields = if type_name == "LoopRegion" { self.required_fields(element) } else { self.fields(element) };
        let kind = match &*type_name {
            "SDFGState" => BlockKind::State(self.state(&mut fields)),
            "LoopRegion" => BlockKind::Loop(Box::new(self.repeated_region(&mut fields))),
            "ConditionalBlock" => {
                let branches = self.member(element, "branches");
                BlockKind::Conditional(self.items(branches).filter_map(|branch| self.branch(branch)).collect())
            }
            "BreakBlock" => BlockKind::Break,
            "ContinueBlock" => BlockKind::Continue,
            "ReturnBlock" => BlockKind::Return,
            name if PLAIN_REGIONS.contains(&name) => BlockKind::Region(type_name, self.region(element)),
            name => {
                self.not_understood(element, format!("`{name}` is not a known type of block"));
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
        let condition = self.require(fields, "loop_condition");
        let endless = || if condition.is_some() { ExprKind::Bool(true).into() } else { broken() };
        Loop {
            variable: fields.take("loop_variable").and_then(|name| self.name(name)).filter(|name| !name.is_empty()),
            init,
            condition: self.condition(condition).unwrap_or_else(endless),
            update,
            inverted: self.flag(fields.take("inverted"), false),
            update_before_condition: self.flag(fields.take("update_before_condition"), true),
            body: self.region(fields.element),
        }
    }

    fn branch(&mut self, pair: Value<'a>) -> Option<Branch> {
        let (condition, region) = self.pair(pair)?;
        let region = self.typed(region, Kind::Object)?;
        let fields = self.fields(region);
        Some(Branch {
            origin: region.origin(),
            label: self.label(region),
            condition: self.condition(condition.non_null()),
            body: self.region(region),
            extras: self.extras(fields),
        })
    }
}
