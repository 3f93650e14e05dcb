//! Every access of a program, with the loops and conditions around it.
//!
//! Names are replaced by variables that never change, so one assignment, loop or nested graph cannot be confused with
//! another. What cannot be followed becomes an opaque variable or an unknown condition, about which nothing is proved.

mod aliases;
mod builder;
mod control;
mod dataflow;
mod machine;
mod tasklets;

use rustc_hash::FxHashSet;
use sdfg_ir::poly::Poly;
use sdfg_ir::{BlockId, Data, EdgeId, Expr, GraphId, Location, Memlet, Name, NameMap, NodeId, Origin, Schedule};

use crate::context::{InGraph, InState};

pub(super) type VarId = usize;
pub(super) type FrameId = usize;
pub(super) type Value = Poly<VarId>;
pub(super) type DataId = (GraphId, Name);

#[derive(Default)]
pub(super) struct Trace<'a> {
    pub variables: Vec<Variable>,
    /// The first is the whole program.
    pub frames: Vec<Frame<'a>>,
    /// Each after all that can come before it, other than in an earlier iteration.
    pub touches: Vec<Touch<'a>>,
    /// Data that is also used in ways which no touch shows.
    pub escaped: FxHashSet<DataId>,
    /// Graphs with a part that another rule refuses, and that was left out.
    pub incomplete: FxHashSet<GraphId>,
    /// The graphs that the walk came to.
    pub walked: FxHashSet<GraphId>,
    /// The variables that something depends on.
    pub used: FxHashSet<VarId>,
    pub tests: Vec<Test<'a>>,
    pub endless: Vec<EndlessLoop>,
}

pub(super) struct Variable {
    pub name: Name,
    pub kind: VariableKind,
}

pub(super) enum VariableKind {
    /// The caller chooses it.
    Free {
        is_size: bool,
    },
    /// It takes each value of its span, in the frame that counts it.
    Counter {
        span: Span,
        frame: FrameId,
        place: Location,
    },
    Opaque,
}

/// `start, start + step, ...` as far as `last`, which need not be among them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Span {
    pub start: Value,
    pub last: Value,
    pub step: Value,
}

pub(super) struct Frame<'a> {
    pub parent: FrameId,
    pub depth: usize,
    /// Variables below this one have their values before the frame starts.
    pub first_variable: VarId,
    pub kind: FrameKind<'a>,
}

pub(super) enum FrameKind<'a> {
    /// The whole program, or the members of a state or a scope, which only edges order.
    Members,
    /// One of those members, from the node that starts it to the one that ends it.
    Member {
        state: InState<'a>,
        begin: NodeId,
        end: NodeId,
        origin: Origin,
    },
    /// A loop or a map. Its counters follow.
    Repeats,
    /// A map whose iterations run at once. Its counters follow.
    Parallel {
        origin: Origin,
        schedule: Schedule,
        counters: usize,
        /// The variables from this one on belong to what follows the map.
        variables_end: VarId,
    },
    Counts(VarId),
    /// Runs where the value is not zero, which needs each of the others to be at least 0.
    Holds(Value, Vec<Value>),
    /// Runs under a condition that could not be followed.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Action {
    Read,
    Write,
    /// A write with conflict resolution.
    Accumulate,
}

pub(super) struct Touch<'a> {
    pub action: Action,
    pub frame: FrameId,
    pub place: Location,
    /// The data as the access names it.
    pub own: Elements<'a>,
    /// The memory behind views and the connectors of nested graphs, if that is known.
    pub root: Option<Elements<'a>>,
    /// The memory is private to each iteration of the frames up to this depth.
    pub home: usize,
    /// The outermost edges of the paths that lead to the memory.
    pub paths: Vec<(BlockId, EdgeId)>,
    /// It surely moves all of its elements when its frame runs.
    pub is_certain: bool,
    /// It writes, and some memlet on the way to the memory resolves conflicts.
    pub is_resolved: bool,
    /// `None` in control flow.
    pub actor: Option<Actor<'a>>,
}

/// The node that makes an access, and the edge at that node.
#[derive(Clone, Copy)]
pub(super) struct Actor<'a> {
    pub state: InState<'a>,
    pub node: NodeId,
    pub edge: EdgeId,
}

#[derive(Clone)]
pub(super) struct Elements<'a> {
    pub id: DataId,
    pub data: &'a Data,
    /// For each dimension, counted from 0 whatever the descriptor's offset.
    pub spans: Vec<Option<Span>>,
    pub layout: std::rc::Rc<Layout>,
}

/// For each dimension of a descriptor.
pub(super) struct Layout {
    pub extents: Vec<Option<Value>>,
    pub offsets: Vec<Option<Value>>,
}

/// The condition of a branch.
pub(super) struct Test<'a> {
    pub place: Location,
    pub condition: &'a Expr,
    /// It holds only where all of these are at least 0.
    pub needs: Vec<Value>,
}

/// A loop whose counter does not approach its bound.
pub(super) struct EndlessLoop {
    /// It runs where the loop is entered.
    pub frame: FrameId,
    pub place: Location,
    pub counter: Name,
}

impl<'a> Actor<'a> {
    pub fn memlet(self) -> &'a Memlet {
        &self.state.state.flow[self.edge].memlet
    }
}

impl Elements<'_> {
    /// Other elements of the same data.
    pub fn with(&self, spans: Vec<Option<Span>>) -> Self {
        Self { id: self.id.clone(), data: self.data, spans, layout: self.layout.clone() }
    }
}

impl Span {
    pub fn index(index: Value) -> Self {
        Self { start: index.clone(), last: index, step: 1.into() }
    }

    pub fn shifted(&self, by: &Value) -> Self {
        if by.is(0) { self.clone() } else { Self { start: &self.start + by, last: &self.last + by, ..self.clone() } }
    }

    pub fn parts(&self) -> [&Value; 3] {
        [&self.start, &self.last, &self.step]
    }

    /// The last value that it takes, if it takes any.
    pub fn final_value(&self) -> Value {
        if self.step.is(1) {
            return self.last.clone();
        }
        (Poly::count(&self.start, &self.last, &self.step) - 1) * &self.step + &self.start
    }

    pub fn counts_down(&self) -> bool {
        self.step.as_constant().is_some_and(|step| step < 0)
    }
}

impl<'a> Trace<'a> {
    pub fn of(graphs: &'a [InGraph<'a>], values: &NameMap<i64>) -> Self {
        builder::Builder::new(graphs).build(values)
    }

    /// A frame and those around it, innermost first.
    pub fn outward(&self, frame: FrameId) -> impl Iterator<Item = FrameId> {
        std::iter::successors(Some(frame), |&frame| (frame != 0).then(|| self.frames[frame].parent))
    }

    pub fn counter(&self, variable: VarId) -> Option<&Span> {
        match &self.variables[variable].kind {
            VariableKind::Counter { span, .. } => Some(span),
            _ => None,
        }
    }

    pub fn is_free(&self, variable: VarId) -> bool {
        matches!(self.variables[variable].kind, VariableKind::Free { .. })
    }

    /// For all sizes from `least_size` on.
    pub fn is_never_negative(&self, value: &Value, least_size: i64) -> bool {
        let is_size = |variable: VarId| matches!(self.variables[variable].kind, VariableKind::Free { is_size: true });
        value.is_never_negative(&|&variable| is_size(variable).then_some(least_size))
    }

    pub fn show(&self, value: &Value) -> String {
        value.map(&mut |&variable| Poly::variable(self.variables[variable].name.clone())).to_string()
    }
}
