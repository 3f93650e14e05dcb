//! From a file's tree to the IR. What is reported is left out, and the rest is still read.

mod assign;
mod attributes;
mod blocks;
mod call;
mod code;
mod control;
mod copies;
mod dataflow;
mod declarations;
mod edges;
mod elementwise;
mod expressions;
mod generic;
mod instances;
mod named_types;
mod names;
mod nested;
mod nodes;
mod operands;
mod pitfalls;
mod scope;
mod types;
mod undefined;

use la_arena::Arena;
use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::*;
use sdfg_syntax::Tree;
use sdfg_syntax::ast::{self, Definition};

use crate::doubts::Doubts;
use crate::normalize::is_result;
use crate::rules::{INVALID_STATEMENT, UNUSED_GRAPH};
use crate::sites::Sites;
use crate::steps::LOAD_OPERANDS;
use crate::symbols;
use attributes::Attributes;
use copies::Copies;
pub use dataflow::is_control;
use named_types::NamedTypes;
use names::Frame;

/// The newest version of the syntax.
const FORMAT: i128 = 1;

pub struct Reading {
    /// `None` if the text holds no graph, which the diagnostics then say.
    pub program: Option<Program>,
    /// The entry's type parameters, each with the types that it may be.
    pub type_parameters: NameMap<Vec<Prim>>,
    /// The one that `program` is.
    pub instance: Instance,
    pub other_instances: Vec<(Instance, Program)>,
    /// What the graph was read from.
    pub file: ast::File,
    pub sites: Sites,
    pub diagnostics: Vec<Diagnostic>,
}

pub fn read(tree: &Tree) -> Reading {
    read_instances(tree, &Instance::default())
}

/// Of a generic entry, reads the instances that agree with `chosen`. A choice that it does not offer is ignored.
pub fn read_instances(tree: &Tree, chosen: &Instance) -> Reading {
    let (file, diagnostics) = tree.file();
    let words = tree.text().split(|c: char| !c.is_alphanumeric() && c != '_');
    let has_broken_line = !diagnostics.is_empty();
    let mut reader = Reader {
        text: tree.text(),
        definitions: NameMap::default(),
        types: NamedTypes::default(),
        has_broken_definition: file.definitions.iter().any(|definition| match definition {
            Definition::Graph(graph) => !graph.broken.is_empty(),
            other => matches!(other, Definition::Broken(_)),
        }),
        undeclared: Vec::new(),
        reserved: words.filter(|word| word.starts_with("__")).collect(),
        frames: Vec::new(),
        open_calls: Vec::new(),
        called: FxHashSet::default(),
        copies: Copies::default(),
        is_past_limit: false,
        instances: Vec::new(),
        varying: FxHashMap::default(),
        graphs: Arena::new(),
        blocks: Arena::new(),
        sites: Sites::default(),
        diagnostics,
    };
    let (type_parameters, programs) = reader.file(&file, chosen).unwrap_or_default();
    let mut programs = programs.into_iter();
    let (instance, program) = programs.next().unzip();
    let Reader { mut sites, mut diagnostics, undeclared, .. } = reader;
    let is_in_a_shape = |name: &Name| program.as_ref().is_some_and(|it| it[it.root].symbols.contains_key(name));
    let undeclared = undeclared.into_iter().filter(|(name, _)| !is_in_a_shape(name)).map(|(_, range)| range).collect();
    sites.doubts = Doubts::new(tree.text(), has_broken_line, undeclared);
    diagnostics.retain(|found| !sites.is_doubtful(found));
    let (instance, other_instances) = (instance.unwrap_or_default(), programs.collect());
    Reading { program, type_parameters, instance, other_instances, file, sites, diagnostics }
}

struct Reader<'a> {
    text: &'a str,
    definitions: NameMap<&'a ast::Graph>,
    types: NamedTypes,
    /// A name that is not found may then be its name.
    has_broken_definition: bool,
    /// The mentions of names whose declarations may be on broken lines.
    undeclared: Vec<(Name, TextRange)>,
    /// The file's words that a generated name could be mistaken for.
    reserved: FxHashSet<&'a str>,
    /// The graphs being read, outermost first.
    frames: Vec<Frame>,
    open_calls: Vec<Name>,
    called: FxHashSet<Name>,
    copies: Copies,
    /// A nested graph was refused, so it is open which graphs are called.
    is_past_limit: bool,
    /// For each open call.
    instances: Vec<Instance>,
    /// The data whose type follows from a type parameter, with the instance that it is in.
    varying: FxHashMap<Origin, Instance>,
    graphs: Arena<Graph>,
    blocks: Arena<Block>,
    sites: Sites,
    diagnostics: Vec<Diagnostic>,
}

/// Its type parameters, and its instances.
type Entry = (NameMap<Vec<Prim>>, Vec<(Instance, Program)>);

impl<'a> Reader<'a> {
    fn file(&mut self, file: &'a ast::File, chosen: &Instance) -> Option<Entry> {
        if let Some(format) = file.format.as_ref().filter(|format| format.as_int() != Some(FORMAT)) {
            let message = format!("this release reads format {FORMAT}, but the file has format {format}");
            self.invalid(format.range(), message).help = Some("update sdfg".into());
            return None;
        }
        let generation = match &file.dace {
            Some(version) if version.as_int() == Some(1) => Generation::One,
            Some(version) if version.as_int() != Some(2) => {
                self.invalid(version.range(), "DaCe's generations are 1 and 2");
                Generation::Two
            }
            _ => Generation::Two,
        };
        let mut entry = None;
        for definition in &file.definitions {
            match definition {
                Definition::Graph(graph) => {
                    if self.definitions.insert(graph.name.name.clone(), graph).is_some() {
                        self.invalid(graph.name.range, format!("an earlier graph is named `{}` too", graph.name.name));
                    }
                    entry = Some(graph);
                }
                Definition::Type(declaration) => self.named_type(declaration),
                Definition::Structure(structure) => self.structure(structure),
                Definition::Broken(_) => {}
            }
        }
        if entry.is_none() && self.diagnostics.is_empty() {
            self.invalid(TextRange::default(), "the file holds no graph").help =
                Some("a graph starts with `sdfg NAME(PARAMETERS) {`".into());
        }
        let entry = entry?;
        let type_parameters = self.type_parameters(entry);
        let programs = self.all_instances(entry, &type_parameters, chosen, generation);
        let uncalled = self.definitions.values().rev().copied().collect::<Vec<_>>();
        for graph in uncalled {
            if !self.is_past_limit && !self.called.contains(&graph.name.name) {
                let first = self.type_parameters(graph).into_iter().map(|(name, types)| (name, types[0])).collect();
                self.program(graph, Instance(first), generation);
                let message = format!("`{}` is not called from the entry, `{}`", graph.name.name, entry.name.name);
                self.report(&UNUSED_GRAPH, graph.name.range, message);
            }
        }
        Some((type_parameters, programs))
    }

    fn program(&mut self, definition: &'a ast::Graph, instance: Instance, generation: Generation) -> Program {
        let attributes = self.open_definition(definition, instance);
        let root = self.close_definition(definition, attributes);
        let (graphs, blocks) = (std::mem::take(&mut self.graphs), std::mem::take(&mut self.blocks));
        let mut program = Program { graphs, blocks, root, generation };
        symbols::inherit(&mut program);
        self.check_operations(&program);
        program
    }

    /// Declares the parameters.
    fn open_definition(&mut self, definition: &'a ast::Graph, instance: Instance) -> Attributes<'a> {
        let origin = self.sites.add(definition.range, definition.name.range);
        let mut attributes = Attributes::of(&definition.attributes);
        let mut frame = Frame::of(Graph { origin, name: definition.name.name.clone(), ..Graph::default() });
        frame.load_operands = self.flag(&mut attributes, LOAD_OPERANDS).unwrap_or(false);
        let caller = self.frames.last();
        frame.graph.lost_declarations =
            !definition.broken.is_empty() || caller.is_some_and(|it| it.graph.lost_declarations);
        self.frames.push(frame);
        self.instances.push(instance);
        self.open_calls.push(definition.name.name.clone());
        self.called.insert(definition.name.name.clone());
        self.declare_all(definition.parameters.iter(), false);
        let graph = self.graph_mut();
        graph.argument_names = graph.data.keys().filter(|name| !is_result(name)).cloned().collect();
        attributes
    }

    fn close_definition(&mut self, definition: &'a ast::Graph, mut attributes: Attributes<'a>) -> GraphId {
        if let Some(names) = attributes.take("arg_names") {
            self.graph_mut().argument_names = self.words(names);
        }
        let body = self.open_region(&definition.body, &mut attributes, definition.name.range);
        let extras = self.extras(attributes);
        self.open_calls.pop();
        self.instances.pop();
        self.refuse_leaks();
        let graph = self.frames.pop().expect("a definition has its frame").graph;
        self.graphs.alloc(Graph { body, extras, ..graph })
    }

    fn report(&mut self, rule: &'static Rule, range: TextRange, message: impl Into<String>) -> &mut Diagnostic {
        self.diagnostics.push_mut(Diagnostic::new(rule, Location::Text(range), message))
    }

    fn invalid(&mut self, range: TextRange, message: impl Into<String>) -> &mut Diagnostic {
        self.report(&INVALID_STATEMENT, range, message)
    }

    fn source(&self, range: TextRange) -> &'a str {
        self.text.get(range.start as usize..range.end as usize).unwrap_or_default()
    }
}
