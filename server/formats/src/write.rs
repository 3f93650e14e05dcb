//! From the IR to DaCe's JSON.
//!
//! `support` refuses what a release cannot hold. `flatten`, `backport` and `adapt` rebuild what it holds in another
//! way, and the rest spells each element. What a graph may leave open, such as labels and volumes, is made up on the way.

mod adapt;
mod backport;
mod calls;
mod code;
mod control;
mod copies;
mod data;
mod edit;
mod element;
mod flatten;
mod floats;
mod labels;
mod library;
mod nesting;
mod node;
mod regions;
mod state;
mod support;
mod symbolic;
mod volume;
mod wrapper;

use std::borrow::Cow;
use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::{Binding, Code, Diagnostic, Generation, Graph, GraphId, Language, Name, NameMap, Origin, Program};

use crate::catalog::notes;
use crate::version::{Version, release};
use crate::{Json, Value};
use element::Attributes;
use floats::Floats;
use labels::Labels;

/// JSON for DaCe 1.0.2 or 2.0.0b2.
///
/// Blocks, transitions, nodes and edges are listed in the IR's order. Those that a conversion adds come after them.
/// A program of 2.0 becomes plain state machines for 1.0.2.
pub fn write(program: &Program, generation: Generation) -> Result<Json, Vec<Diagnostic>> {
    let binding = if generation == Generation::One { Binding::Window } else { Binding::Whole };
    let mut program = Cow::Borrowed(program);
    if program.generation > generation {
        program = Cow::Owned(backport::backported(flatten::flattened(&program)?.into_owned()));
    }
    write_binding(&program, generation, Some(binding), &|_| true)
}

/// JSON for the DaCe that wrote the file with this root, which may bind nested graphs unlike its generation's release.
///
/// What that DaCe gets wrong may stay, but not in an element that `is_new`.
pub fn write_like(program: &Program, file: Value, is_new: &dyn Fn(Origin) -> bool) -> Result<Json, Vec<Diagnostic>> {
    let Version { generation, binding, .. } = Version::of(file);
    let mut root = write_binding(program, generation, binding, is_new)?;
    for key in ["dace_version", "source_files"] {
        root.set(key, file.get(key).map(Json::from));
    }
    Ok(root)
}

fn write_binding(
    program: &Program,
    generation: Generation,
    binding: Option<Binding>,
    is_new: &dyn Fn(Origin) -> bool,
) -> Result<Json, Vec<Diagnostic>> {
    let refusals = support::refusals(program, generation, is_new);
    if !refusals.is_empty() {
        return Err(refusals);
    }
    let program = &*adapt::adapted(program, generation, binding)?;
    let mut writer = Writer {
        program,
        generation,
        graph: &program[program.root],
        graph_names: Labels::new(program.graphs.values().map(|graph| &graph.name)),
        regions: 0,
        quoting: 0,
        mentioned: RefCell::default(),
        guids: FxHashMap::default(),
        refusals: Vec::new(),
    };
    let mut root = writer.graph(program.root);
    if let Some(attributes) = root.get_mut("attributes").filter(|_| program.generation != generation) {
        attributes.set(notes::RULES, program.generation as usize + 1);
    }
    root.set("dace_version", release(generation));
    if writer.refusals.is_empty() { Ok(root) } else { Err(writer.refusals) }
}

/// The program's own generation, or the first if only that can hold it.
pub fn fitting_generation(program: &Program) -> Generation {
    let holds = |generation| support::refusals(program, generation, &|_| true).is_empty();
    if holds(program.generation) || !holds(Generation::One) { program.generation } else { Generation::One }
}

struct Writer<'p> {
    program: &'p Program,
    generation: Generation,
    /// The one being written.
    graph: &'p Graph,
    graph_names: Labels<'p>,
    /// How many regions have an id.
    regions: usize,
    /// How many strings lie around the graph being written.
    quoting: usize,
    /// The symbols of that graph whose assumptions have been written.
    mentioned: RefCell<FxHashSet<Name>>,
    /// How often each content has been given a GUID.
    guids: FxHashMap<u128, u64>,
    refusals: Vec<Diagnostic>,
}

impl<'p> Writer<'p> {
    fn graph(&mut self, id: GraphId) -> Json {
        let graph = &self.program[id];
        let outer = std::mem::replace(&mut self.graph, graph);
        let outer_mentions = self.mentioned.take();
        let name = self.graph_names.or_made_up(&graph.name, "nested");
        let mut attributes = Attributes::new([("name", Json::from(&name))]);
        attributes.filled("arg_names", graph.argument_names.iter().collect());
        attributes.filled("constants_prop", table(&graph.constants, |constant| self.constant(constant)));
        attributes.filled("_arrays", table(&graph.data, |data| self.data(data)));
        attributes.filled("symbols", table(&graph.symbols, |symbol| self.dtype(&symbol.dtype)));
        let hooks = [&graph.global_code, &graph.init_code, &graph.exit_code];
        for (key, hooks) in ["global_code", "init_code", "exit_code"].into_iter().zip(hooks) {
            attributes.add(key, self.hooks(hooks));
        }
        let key = match self.generation {
            Generation::One => "using_experimental_blocks",
            Generation::Two => "using_explicit_control_flow",
        };
        let mut outermost = self.program.graphs.values().flat_map(|graph| &graph.body.blocks);
        attributes.flag(key, id == self.program.root && outermost.any(|&block| self.program[block].state().is_none()));
        let mut json = self.identified("SDFG", attributes, &graph.extras);
        self.region(&mut json, &graph.body);
        let mentioned = self.mentioned.replace(outer_mentions);
        note_assumptions(&mut json, graph, &mentioned);
        json.set("label", "");
        json.set("id", Json::Null);
        self.graph = outer;
        json
    }

    /// DaCe expects an entry for the host's file.
    fn hooks(&mut self, hooks: &NameMap<Code>) -> Json {
        let floats = Floats::of_graph(self.graph, self.graph.origin);
        let mut json = table(hooks, |code| self.code(code, &floats));
        if json.get("frame").is_none() {
            json.set("frame", code::code_block("", &Language::Cpp));
        }
        json
    }
}

/// 2.0 has assumptions only where a symbolic expression names the symbol, and 1.0.2 has none.
fn note_assumptions(json: &mut Json, graph: &Graph, mentioned: &FxHashSet<Name>) {
    let unsaid = graph.symbols.iter().filter(|(name, it)| !it.assumptions.is_empty() && !mentioned.contains(*name));
    let noted = Json::object(unsaid.map(|(name, symbol)| {
        (name.clone(), Json::object(symbol.assumptions.iter().map(|(it, holds)| (it.clone(), (*holds).into()))))
    }));
    if let Some(attributes) = json.get_mut("attributes").filter(|_| !noted.members().is_empty()) {
        attributes.set(notes::ASSUMPTIONS, noted);
    }
}

/// An object whose keys are the user's names.
fn table<T>(entries: &NameMap<T>, mut write: impl FnMut(&T) -> Json) -> Json {
    Json::object(entries.iter().map(|(name, entry)| (name.clone(), write(entry))))
}

fn location(location: &NameMap<Name>) -> Json {
    table(location, |value| value.into())
}
