//! Single elements in the text syntax, for messages and fixes. Each takes time in proportion to its own size.

use sdfg_formats::python::Dialect;
use sdfg_ir::*;

use super::attributes::{attribute, flag, schedule};
use super::expressions::written;
use super::label::Label;
use super::types::{NamedTypes, Position};
use super::words::{name, string};
use super::{Frame, Printer, Style};
use crate::conflicts::short_form;
use crate::outline::{Member, Operand, Place};
use crate::spelling::EXIT;
use crate::usage::Usage;

/// Prints the elements of one graph. Bodies are left out.
pub struct Excerpts<'a> {
    pub program: &'a Program,
    pub graph: GraphId,
}

impl Excerpts<'_> {
    fn print(&self, print: impl FnOnce(&mut Printer) -> String) -> String {
        let (usage, usages) = (Usage::default(), Default::default());
        print(&mut Printer {
            program: self.program,
            usages: &usages,
            style: Style::Metadata,
            load_operands: false,
            lines: Vec::new(),
            frames: vec![Frame::of(&self.program[self.graph], &usage)],
            types: NamedTypes::default(),
        })
    }

    pub fn graph(&self) -> String {
        format!("sdfg {}", name(&self.program[self.graph].name))
    }

    pub fn data(&self, data_name: &Name, data: &Data) -> String {
        let position = if data.transient { Position::Statement } else { Position::Parameter };
        self.print(|printer| printer.declaration(&[data_name], data, position))
    }

    pub fn constant(&self, constant: &Name, descriptor: &Data) -> String {
        self.print(|printer| printer.declaration(&[constant], descriptor, Position::Constant))
    }

    pub fn symbol(&self, symbol: &Name, dtype: &DType) -> String {
        self.print(|printer| format!("symbol {}: {}", name(symbol), printer.dtype(dtype)))
    }

    pub fn block(&self, block: &Block) -> String {
        let labelled = |word: &str| format!("{word} {}", label(&block.label)).trim_end().to_owned();
        match &block.kind {
            BlockKind::State(_) => labelled("state"),
            BlockKind::Region(..) => labelled("region"),
            BlockKind::Loop(repeated) => self.print(|printer| printer.loop_header(repeated)),
            BlockKind::Conditional(branches) => self.branch(branches, 0),
            BlockKind::Break => "break".into(),
            BlockKind::Continue => "continue".into(),
            BlockKind::Return => "return".into(),
            BlockKind::Unknown(class) => format!("block {}", string(class)),
        }
    }

    pub fn branch(&self, branches: &[Branch], position: usize) -> String {
        match (branches.get(position).and_then(|branch| branch.condition.as_ref()), position) {
            (Some(condition), 0) => self.print(|printer| format!("if {}", printer.condition(condition))),
            (Some(condition), _) => self.print(|printer| format!("elif {}", printer.condition(condition))),
            (None, 0) => "if None".into(),
            (None, _) => "else".into(),
        }
    }

    pub fn transition(&self, transition: &Transition) -> String {
        self.print(|printer| {
            let mut line = format!("goto {}", label(&self.program[transition.destination].label));
            line.extend(transition.condition.as_ref().map(|it| format!(" if {}", printer.condition(it))));
            if !transition.assignments.is_empty() {
                line += &format!(" set {}", printer.assignments(transition));
            }
            line
        })
    }

    pub fn node(&self, state: &State, id: NodeId) -> String {
        let node = &state.flow[id];
        self.print(|printer| match &node.kind {
            NodeKind::Access(access) => {
                format!("access {}{}", printer.data_name(&access.data), flag("setzero", access.set_zero))
            }
            NodeKind::Entry(scope) => header(printer, scope),
            NodeKind::Exit { entry } => {
                format!("exit {}", label(&entry.map_or(node, |entry| &state.flow[entry]).label))
            }
            NodeKind::Nested(nested) => {
                let ports = printer.ports(&member(state, id));
                let changed = nested.symbol_mapping.iter().filter(|(symbol, value)| value.as_name() != Some(symbol));
                let mapping: Vec<_> =
                    changed.map(|(symbol, it)| format!("{} = {}", name(symbol), printer.symbolic(it))).collect();
                let mapping =
                    if mapping.is_empty() { String::new() } else { format!(" with ({})", mapping.join(", ")) };
                let own = label(&self.program[nested.graph].name);
                format!("nested {own} {ports}{mapping}{}", schedule(&nested.schedule))
            }
            _ => printer.bodiless(&member(state, id), &Label::default()),
        })
    }

    pub fn edge(&self, state: &State, id: EdgeId) -> String {
        let edge = &state.flow[id];
        self.print(|printer| {
            let ends =
                [(state.source(id), &edge.source_connector), (state.destination(id), &edge.destination_connector)];
            let [source, destination] = ends.map(|(end, connector)| {
                let node = match &state.flow[end].kind {
                    NodeKind::Access(access) => printer.data_name(&access.data),
                    NodeKind::Exit { entry } => format!("{}'{EXIT}", name(&state.flow[entry.unwrap_or(end)].label)),
                    _ => name(&state.flow[end].label),
                };
                connector.iter().fold(node, |node, connector| node + "." + &name(connector))
            });
            let moved = operand(edge, None).map(|it| format!(": {}", printer.memlet(&it.place, &it.memlet)));
            format!("edge {source} -> {destination}{}", moved.unwrap_or_default())
        })
    }
}

/// The operator of an assignment that writes with this conflict resolution, such as `+=`.
pub fn wcr_operator(wcr: &Expr) -> Option<&'static str> {
    short_form(wcr).map(|form| form.operator)
}

/// With a space before it.
pub fn wcr_attribute(wcr: &Expr) -> String {
    let short = short_form(wcr).and_then(|form| form.name);
    attribute("wcr", [short.map_or_else(|| written(wcr, Dialect::Code), String::from)])
}

fn label(text: &str) -> String {
    if text.is_empty() { String::new() } else { name(text) }
}

fn header(printer: &mut Printer, scope: &Scope) -> String {
    let dimension = |(parameter, range): (&Name, &Range)| {
        format!("{} in {}", name(parameter), printer.span(range, &NameMap::default()))
    };
    let dimensions: Vec<_> = scope.parameters.iter().zip(&scope.ranges.0).map(dimension).collect();
    let (keyword, attributes) = printer.scope_kind(&scope.kind);
    format!("{keyword} {}{}{attributes}", dimensions.join(", "), schedule(&scope.schedule))
}

fn member(state: &State, id: NodeId) -> Member {
    let inputs = state.in_edges(id).into_iter().map(|edge| &state.flow[edge]);
    let outputs = state.out_edges(id).into_iter().map(|edge| &state.flow[edge]);
    let inputs = inputs.filter_map(|edge| operand(edge, edge.destination_connector.clone())).collect();
    let outputs = outputs.filter_map(|edge| operand(edge, edge.source_connector.clone())).collect();
    Member::of(Node { extras: Extras::new(), ..state.flow[id].clone() }, inputs, outputs)
}

/// Without what text infers.
fn operand(edge: &Edge, connector: Option<Name>) -> Option<Operand> {
    let place = Place { data: edge.memlet.data.clone()?, tag: None, origin: edge.origin };
    let memlet = Memlet { volume: None, data_is_source: None, extras: Extras::new(), ..edge.memlet.clone() };
    Some(Operand { connector, place, memlet, origin: edge.origin })
}
