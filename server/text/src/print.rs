//! From the IR to text. Lines are written without indentation, which the formatter adds.

mod assign;
mod attributes;
mod block_order;
mod control;
mod dataflow;
mod declarations;
pub mod excerpt;
mod expressions;
mod label;
mod loops;
mod nested;
mod nodes;
mod scope;
mod types;
mod words;

use la_arena::ArenaMap;
use rustc_hash::FxHashMap;
use sdfg_ir::*;

use crate::normalize::{is_result, normalize, parameters, settle};
use crate::sketch::prefers_loads;
use crate::steps::LOAD_OPERANDS;
use crate::symbols::usages;
use crate::usage::Usage;
use attributes::{attribute, extras};
use declarations::Declarations;
use types::{NamedTypes, Position};
use words::{WIDTH, enclosed, name, word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Short forms first.
    Plain,
    /// Keeps every label, name and extra.
    Metadata,
    /// Every node, edge and symbol by name.
    Explicit,
}

pub fn print(program: &Program, style: Style) -> String {
    let mut program = program.clone();
    match style {
        Style::Plain => normalize(&mut program),
        Style::Metadata | Style::Explicit => settle(&mut program),
    }
    let mut printer = Printer {
        program: &program,
        usages: &usages(&program),
        style,
        load_operands: style == Style::Plain && prefers_loads(&program),
        lines: Vec::new(),
        frames: Vec::new(),
        types: NamedTypes::default(),
    };
    printer.root();
    let generation = if program.generation == Generation::One { "dace 1\n" } else { "" };
    let text = format!("format 1\n{generation}\n{}{}", printer.types.text, joined(printer.lines));
    // Whoever reads the text back gets the same errors.
    sdfg_syntax::format(&text).unwrap_or(text)
}

struct Printer<'a> {
    program: &'a Program,
    usages: &'a ArenaMap<GraphId, Usage>,
    style: Style,
    load_operands: bool,
    /// One that depends on what follows is filled in later. Empty ones are dropped.
    lines: Vec<String>,
    /// The graphs being printed, outermost first.
    frames: Vec<Frame<'a>>,
    types: NamedTypes,
}

struct Frame<'a> {
    graph: &'a Graph,
    usage: &'a Usage,
    declarations: Declarations,
    /// How many blocks got a number as their label.
    numbered: usize,
    /// The names of the current state's nodes, by their handles.
    labels: FxHashMap<Name, String>,
    /// The access nodes with a suffix, for each data of the current state.
    suffixes: FxHashMap<Name, FxHashMap<Name, usize>>,
}

impl<'a> Frame<'a> {
    fn of(graph: &'a Graph, usage: &'a Usage) -> Self {
        let (declarations, labels, suffixes) = Default::default();
        Self { graph, usage, declarations, numbered: 0, labels, suffixes }
    }
}

impl<'a> Printer<'a> {
    fn has_short_forms(&self) -> bool {
        self.style == Style::Plain
    }

    fn root(&mut self) {
        let graph = self.open_graph(self.program.root);
        let header = self.line("");
        let listed = parameters(graph);
        let declared = listed.iter().map(|it| self.declaration(&[it], &graph.data[*it], Position::Parameter)).collect();
        let mut attributes = extras(&graph.extras);
        if !listed.iter().copied().filter(|name| !is_result(name)).eq(&graph.argument_names) {
            attributes += &attribute("arg_names", graph.argument_names.iter().map(|it| word(it)));
        }
        if self.load_operands {
            attributes += &format!(" @{LOAD_OPERANDS}");
        }
        attributes += control::start_attribute(&graph.body);
        self.graph_body(&|name| graph.data.get(name).is_some_and(|data| !data.transient), None);
        self.frames.pop();
        self.lines[header] = format!("sdfg {}{}{attributes} {{", name(&graph.name), enclosed("(", declared, ")"));
        self.line("}");
    }

    fn open_graph(&mut self, id: GraphId) -> &'a Graph {
        let graph = &self.program[id];
        self.frames.push(Frame::of(graph, &self.usages[id]));
        graph
    }

    fn frame(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().expect("statements lie in a graph")
    }

    fn graph(&self) -> &'a Graph {
        self.frames.last().expect("statements lie in a graph").graph
    }

    /// Its position.
    fn line(&mut self, text: impl Into<String>) -> usize {
        self.lines.push(text.into());
        self.lines.len() - 1
    }
}

/// A block stays on one line if it is empty, or if it is short and holds one simple statement.
fn joined(lines: Vec<String>) -> String {
    let mut kept: Vec<String> = Vec::new();
    for line in lines.into_iter().filter(|line| !line.is_empty()) {
        let fits = |header: &str, only: &str| {
            let is_simple = !only.starts_with('}') && [" }", "{}"].iter().all(|end| !only.ends_with(end));
            let is_short = header.len() + only.len() < WIDTH && [header, only].iter().all(|it| !it.contains('\n'));
            is_simple && is_short && header.ends_with(" {") && ["}", "sdfg "].iter().all(|it| !header.starts_with(it))
        };
        match &mut kept[..] {
            [.., header] if line == "}" && header.ends_with(" {") => header.push('}'),
            [.., header, only] if line == "}" && fits(header, only) => {
                *header += &format!(" {only} }}");
                kept.pop();
            }
            _ => kept.push(line),
        }
    }
    kept.join("\n") + "\n"
}
