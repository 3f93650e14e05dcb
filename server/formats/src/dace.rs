//! From DaCe's JSON to the IR.
//!
//! A property that a file leaves out has DaCe's default. A mistake is reported once, where it is, and something
//! stands in for the broken part so that the rest can be checked.

mod assumptions;
mod binding;
mod code;
mod constant;
mod control;
mod data;
mod dtype;
mod extras;
mod fields;
mod inherit;
mod library;
mod node;
mod state;
mod values;

use std::mem::{replace, take};
use std::sync::Arc;

use la_arena::Arena;
use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::{Binding, Block, Diagnostic, Generation, Graph, GraphId, Name, NameMap, Program, Symbol};

use crate::NOT_A_GRAPH;
use crate::catalog::notes;
use crate::json::{Kind, Value};
use crate::version::Version;
use assumptions::Assumptions;

pub fn read(root: Value, keeps_metadata: bool) -> (Option<Program>, Vec<Diagnostic>) {
    if let Some(reason) = why_no_graph(root) {
        let message = format!("this JSON is not a graph: {reason}");
        let help = "a graph is an object whose `type` is `SDFG`, as DaCe's `sdfg.save(path)` writes it";
        return (None, vec![Diagnostic::new(&NOT_A_GRAPH, root.origin(), message).help(help)]);
    }
    let version = Version::of(root);
    let mut reader = Reader {
        generation: version.generation,
        is_in_release_form: version.binding == Some(Binding::Whole) && version.rules == Generation::Two,
        keeps_metadata,
        notes: binding::Notes::default(),
        heirs: FxHashSet::default(),
        assumptions: Assumptions::default(),
        graphs: Arena::new(),
        blocks: Arena::new(),
        diagnostics: Vec::new(),
        unknown_choices: FxHashSet::default(),
        nesting: 0,
        damaged: false,
        lost_declarations: false,
        parsed: code::Cache::default(),
        extra_texts: FxHashMap::default(),
    };
    let (generation, root) = (version.rules, reader.graph(root));
    let Reader { graphs, blocks, notes: noted, heirs, mut diagnostics, .. } = reader;
    let mut program = Program { graphs, blocks, root, generation };
    inherit::inherit_symbols(&mut program, &heirs);
    binding::settle(&mut program, version.binding, &noted, &mut diagnostics);
    library::drop_derived(&mut program);
    (Some(program), diagnostics)
}

fn why_no_graph(root: Value) -> Option<String> {
    match (root.kind(), root.get("type").and_then(Value::string)) {
        (Kind::Object, Some(name)) => (name != "SDFG").then(|| format!("its `type` is `{name}`")),
        (Kind::Object, None) => Some("it has no `type`".into()),
        (kind, _) => Some(format!("it is {}", kind.described())),
    }
}

struct Reader<'a> {
    generation: Generation,
    is_in_release_form: bool,
    keeps_metadata: bool,
    notes: binding::Notes,
    /// The nested graphs that see every symbol around them.
    heirs: FxHashSet<GraphId>,
    /// Of the graph being read.
    assumptions: Assumptions,
    graphs: Arena<Graph>,
    blocks: Arena<Block>,
    diagnostics: Vec<Diagnostic>,
    /// The unknown storages, schedules and lifetimes that were reported, each with its key.
    unknown_choices: FxHashSet<(Name, Name)>,
    /// How many graphs lie around the one being read.
    nesting: usize,
    /// Something was malformed in the state being read.
    damaged: bool,
    /// The graph being read has lost a part that may have declared names.
    lost_declarations: bool,
    parsed: code::Cache<'a>,
    extra_texts: FxHashMap<&'a str, Arc<str>>,
}

impl<'a> Reader<'a> {
    /// Outer graphs get their ids before inner ones.
    fn graph(&mut self, element: Value<'a>) -> GraphId {
        let id = self.graphs.alloc(Graph::default());
        let (outer_damage, outer_loss) = (take(&mut self.damaged), take(&mut self.lost_declarations));
        let outer_assumptions = take(&mut self.assumptions);
        let mut fields = self.declaring(|reader| reader.required_fields(element));
        let name = self.required_name(&mut fields, "name");
        let [data, symbols, constants] = ["_arrays", "symbols", "constants_prop"]
            .map(|key| self.declaring(|reader| reader.typed(fields.take(key)?, Kind::Object)));
        let noted = fields.take(notes::ASSUMPTIONS);
        self.graphs[id] = Graph {
            origin: element.origin(),
            name,
            argument_names: self.names(fields.take("arg_names")),
            data: self.named(data, Self::data),
            symbols: self.symbols(symbols, element),
            constants: self.named(constants, Self::constant),
            global_code: self.code_by_file(fields.take("global_code")),
            init_code: self.code_by_file(fields.take("init_code")),
            exit_code: self.code_by_file(fields.take("exit_code")),
            body: self.region(element),
            lost_declarations: replace(&mut self.lost_declarations, outer_loss),
            is_in_release_form: self.is_in_release_form,
            extras: self.extras(fields),
        };
        replace(&mut self.assumptions, outer_assumptions).declare(&mut self.graphs[id].symbols, noted);
        self.damaged = outer_damage;
        id
    }

    /// Also tells whether anything that it read was malformed.
    fn watching<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let before = take(&mut self.damaged);
        let (value, is_malformed) = (read(self), self.damaged);
        self.damaged |= before;
        (value, is_malformed)
    }

    /// For a part that declares names, or holds others that do.
    fn declaring<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let (value, is_malformed) = self.watching(read);
        self.lost_declarations |= is_malformed;
        value
    }

    fn symbols(&mut self, symbols: Option<Value<'a>>, graph: Value<'a>) -> NameMap<Symbol> {
        match (symbols, graph.get("undefined_symbols")) {
            // Files of 2019 describe each symbol as a scalar.
            (None, Some(scalars)) => self.pairs(Some(scalars), |reader, scalar| Symbol {
                origin: scalar.origin(),
                dtype: reader.data(scalar).dtype,
                assumptions: Vec::new(),
            }),
            _ => self.named(symbols, |reader, dtype| Symbol {
                origin: dtype.origin(),
                dtype: reader.dtype(dtype),
                assumptions: Vec::new(),
            }),
        }
    }
}
