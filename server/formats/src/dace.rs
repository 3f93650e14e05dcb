//! From DaCe's JSON to the IR.
//!
//! A property that a file leaves out has DaCe's default. A mistake is reported once, where it is, and something
//! stands in for the broken part so that the rest can be checked.

mod binding;
mod code;
mod constant;
mod control;
mod data;
mod dtype;
mod fields;
mod library;
mod node;
mod state;
mod version;

use std::sync::Arc;

use la_arena::Arena;
use rustc_hash::FxHashMap;
use sdfg_ir::{Block, Diagnostic, Generation, Graph, GraphId, NameMap, Program, Symbol};

use crate::NOT_A_GRAPH;
use crate::json::{Kind, Value};
use version::Version;

pub fn read(root: Value) -> (Option<Program>, Vec<Diagnostic>) {
    if let Some(reason) = why_no_graph(root) {
        let message = format!("this JSON is not a graph: {reason}");
        let help = "a graph is an object whose `type` is `SDFG`, as DaCe's `sdfg.save(path)` writes it";
        return (None, vec![Diagnostic::new(&NOT_A_GRAPH, root.origin(), message).help(help)]);
    }
    let version = Version::of(root);
    let mut reader = Reader {
        generation: version.generation,
        graphs: Arena::new(),
        blocks: Arena::new(),
        diagnostics: Vec::new(),
        nesting: 0,
        damaged: false,
        parsed: code::Cache::default(),
        extra_texts: FxHashMap::default(),
    };
    let root = reader.graph(root);
    let Reader { graphs, blocks, generation, mut diagnostics, .. } = reader;
    let mut program = Program { graphs, blocks, root, generation };
    binding::settle(&mut program, version.binding, &mut diagnostics);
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
    graphs: Arena<Graph>,
    blocks: Arena<Block>,
    diagnostics: Vec<Diagnostic>,
    /// How many graphs lie around the one being read.
    nesting: usize,
    /// Something was malformed in the state being read.
    damaged: bool,
    parsed: code::Cache<'a>,
    extra_texts: FxHashMap<&'a str, Arc<str>>,
}

impl<'a> Reader<'a> {
    /// Outer graphs get their ids before inner ones.
    fn graph(&mut self, element: Value<'a>) -> GraphId {
        let id = self.graphs.alloc(Graph::default());
        let mut fields = self.required_fields(element);
        let name = self.require(&mut fields, "name").and_then(|name| self.name(name));
        let symbols = fields.take("symbols");
        self.graphs[id] = Graph {
            origin: element.origin(),
            name: name.unwrap_or_else(|| fields::stand_in_name(element)),
            argument_names: self.names(fields.take("arg_names")),
            data: self.named(fields.take("_arrays"), Self::data),
            symbols: self.symbols(symbols, element),
            constants: self.named(fields.take("constants_prop"), Self::constant),
            global_code: self.code_by_file(fields.take("global_code")),
            init_code: self.code_by_file(fields.take("init_code")),
            exit_code: self.code_by_file(fields.take("exit_code")),
            body: self.region(element),
            extras: self.extras(fields),
        };
        id
    }

    fn symbols(&mut self, symbols: Option<Value<'a>>, graph: Value<'a>) -> NameMap<Symbol> {
        match (symbols, graph.get("undefined_symbols")) {
            // Files of 2019 describe each symbol as a scalar.
            (None, Some(scalars)) => self.pairs(Some(scalars), |reader, scalar| Symbol {
                origin: scalar.origin(),
                dtype: reader.data(scalar).dtype,
            }),
            _ => self.named(symbols, |reader, dtype| Symbol { origin: dtype.origin(), dtype: reader.dtype(dtype) }),
        }
    }
}
