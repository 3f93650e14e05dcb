//! Turns a checked graph into a kernel, one piece of code for each node. It decides nothing about speed.

mod access;
mod arguments;
mod builtins;
mod calls;
mod circuits;
mod control;
mod copy;
mod data;
mod dataflow;
mod expr;
mod fabric;
mod foreign;
mod gpu;
mod homes;
mod hooks;
mod library;
mod maps;
mod names;
mod native;
mod nested;
mod pipelines;
mod pointers;
mod properties;
mod python;
mod spaces;
mod store;
mod streams;
mod structure;
mod tasklet;
mod teams;
mod timers;
mod types;
mod widths;

use rustc_hash::FxHashSet;
use sdfg_analysis::{Constants, Facts, Signature};
use sdfg_ir::{DataRole, Device, Diagnostic, Location, Name, NameMap, Origin, Program, UNSUPPORTED};

use self::names::Frame;
use crate::{
    Block, External, Hooks, Index, Kernel, Label, Place, StatementKind, Ty, Value, ValueKind, VarId, Variables,
};

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

/// What the kernel is for. The schedules and storage of any other device are taken as the host's.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    pub device: Device,
    pub splits_kernels: bool,
}

struct Lowerer<'p> {
    program: &'p Program,
    facts: &'p Facts,
    variables: Variables,
    statics: Vec<VarId>,
    externals: Vec<External>,
    hooks: Hooks,
    /// The names of the graph that is being lowered.
    frame: Frame<'p>,
    /// Where statements go.
    block: Block,
    /// The element that is being lowered.
    origin: Origin,
    labels: usize,
    /// While an expression is lowered, how many more parts it may have.
    steps_left: Option<usize>,
    /// Scalars that hold data. Unlike symbols, they can change within a state.
    data_scalars: FxHashSet<VarId>,
    /// Counts the statements that the maps around them must run in order, such as custom conflict resolutions.
    ordered_writes: usize,
    /// Counts the writes with conflict resolution.
    resolutions: usize,
    /// Counts the questions to OpenMP about the current thread, for which the maps around them need threads.
    thread_queries: usize,
    team: Option<teams::Team>,
    goal: Goal,
    constants: Constants<'p>,
    /// In a kernel of a GPU.
    is_in_kernel: bool,
    assembly: Option<fabric::Assembly>,
    /// The counters of pipeline scopes that tasklets step.
    iterators: FxHashSet<VarId>,
    /// The words of the user's global C++, once they are asked for.
    cpp_words: std::cell::OnceCell<FxHashSet<&'p str>>,
    /// The current tasklet has an environment, whose headers may declare any name.
    has_environment: bool,
    /// Some graph of the program declares a reference.
    has_references: bool,
    errors: Vec<Diagnostic>,
}

/// The kernel of a program that has no errors, or all that cannot be lowered.
pub fn lower(
    program: &Program,
    facts: &Facts,
    signature: &Signature,
    goal: Goal,
) -> std::result::Result<Kernel, Vec<Diagnostic>> {
    let (graph, no_symbols) = (&program[program.root], NameMap::default());
    let mut lowerer = Lowerer {
        program,
        facts,
        variables: Variables::default(),
        statics: Vec::new(),
        externals: Vec::new(),
        hooks: Hooks::default(),
        frame: Frame::new(program, facts, program.root),
        block: Block::default(),
        origin: graph.origin,
        labels: 0,
        steps_left: None,
        data_scalars: FxHashSet::default(),
        ordered_writes: 0,
        resolutions: 0,
        thread_queries: 0,
        team: None,
        goal,
        constants: Constants::new(program, facts, &no_symbols),
        assembly: None,
        iterators: FxHashSet::default(),
        is_in_kernel: false,
        cpp_words: Default::default(),
        has_environment: false,
        has_references: program
            .graphs
            .values()
            .flat_map(|it| it.data.values())
            .any(|it| it.role == DataRole::Reference),
        errors: Vec::new(),
    };
    lowerer.attempt(graph.origin, Lowerer::define_constants);
    let arguments = lowerer.define_arguments(signature);
    if goal.device != Device::Host {
        lowerer.place_arguments(&arguments);
    }
    if lowerer.errors.is_empty() {
        lowerer.attempt(graph.origin, Lowerer::graph_body);
    }
    let Lowerer { variables, statics, externals, hooks, block: body, errors, .. } = lowerer;
    if !errors.is_empty() {
        return Err(errors);
    }
    Ok(Kernel {
        name: graph.name.clone(),
        origin: graph.origin,
        variables,
        arguments,
        statics,
        externals,
        body,
        hooks,
        remarks: Default::default(),
    })
}

fn unsupported_at<T>(location: impl Into<Location>, message: impl Into<String>) -> Result<T> {
    Err(Box::new(Diagnostic::new(&UNSUPPORTED, location, message)))
}

impl Lowerer<'_> {
    /// Lowers one element. A failure is recorded, and lowering goes on to find the others.
    fn attempt(&mut self, origin: Origin, work: impl FnOnce(&mut Self) -> Result<()>) {
        let outer = std::mem::replace(&mut self.origin, origin);
        if let Err(error) = work(self)
            && !self.errors.iter().rev().take(64).any(|earlier| earlier == error.as_ref())
        {
            self.errors.push(*error);
        }
        self.origin = outer;
    }

    fn unsupported<T>(&self, message: impl Into<String>) -> Result<T> {
        unsupported_at(self.origin, message)
    }

    fn emit(&mut self, kind: StatementKind) {
        self.block.statements.push(kind.at(self.origin));
    }

    fn assign(&mut self, place: Place, value: Value) {
        let value = value.cast(self.variables[place.variable].ty);
        self.escape(&value);
        self.emit(StatementKind::Assign(place, value));
    }

    /// Collects what `work` emits into a block of its own.
    fn capture<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<(Block, T)> {
        let outer = std::mem::take(&mut self.block);
        let result = work(self);
        let inner = std::mem::replace(&mut self.block, outer);
        Ok((inner, result?))
    }

    fn block_of(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<Block> {
        Ok(self.capture(work)?.0)
    }

    fn local(&mut self, name: impl Into<Name>, ty: impl Into<Ty>) -> VarId {
        let variable = self.variables.scalar(name, ty, self.origin);
        self.block.locals.push(variable);
        variable
    }

    /// A new scalar that holds the value as it is now.
    fn hold(&mut self, name: impl Into<Name>, value: Value) -> VarId {
        let variable = self.local(name, value.ty);
        self.assign(Place::scalar(variable), value);
        variable
    }

    /// The value in a form that is cheap to repeat, and that no later statement changes.
    fn named_once(&mut self, value: Value) -> Value {
        if value.is_literal() || matches!(value.kind, ValueKind::Text(_)) {
            return value;
        }
        let held = self.hold("value", value);
        self.load_scalar(held)
    }

    fn load_scalar(&self, variable: VarId) -> Value {
        self.variables.load(Place::scalar(variable))
    }

    fn label(&mut self, name: impl Into<Name>) -> Label {
        self.labels += 1;
        Label { id: self.labels, name: name.into() }
    }

    /// Emits `body`, from which jumps to `end` lead to whatever follows.
    fn emit_escapable(&mut self, body: Block, end: Label) {
        if body.any(|statement| matches!(&statement.kind, StatementKind::Goto(label) if *label == end)) {
            let start = self.label("start");
            self.emit(StatementKind::Labelled(vec![(start, body), (end, Block::default())]));
        } else {
            self.block.append(body);
        }
    }

    /// Emits loops over `extents` around what `body` emits.
    fn for_each_index(
        &mut self,
        extents: &[Index],
        body: impl FnOnce(&mut Self, &[Index]) -> Result<()>,
    ) -> Result<()> {
        let (mut variables, mut result) = (std::mem::take(&mut self.variables), Ok(()));
        let nest = crate::loop_nest(&mut variables, extents, self.origin, |variables, indices| {
            std::mem::swap(&mut self.variables, variables);
            let block = self.block_of(|this| body(this, indices));
            std::mem::swap(&mut self.variables, variables);
            block.unwrap_or_else(|error| {
                result = Err(error);
                Block::default()
            })
        });
        self.variables = variables;
        self.block.append(nest);
        result
    }
}
