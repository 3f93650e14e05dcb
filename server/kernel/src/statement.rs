//! Statements and blocks.

use sdfg_ir::{BinaryOp, Name, Origin};

use crate::{
    Call, Element, Fabric, Fold, Helper, Index, Invocation, Invoked, Launch, Level, Native, Place, Selector, Sharers,
    Staging, Value, VarId, Variables,
};

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// Variables whose contents are undefined each time that the block is entered.
    pub locals: Vec<VarId>,
    pub statements: Vec<Statement>,
}

impl Block {
    pub fn append(&mut self, other: Block) {
        self.locals.extend(other.locals);
        self.statements.extend(other.statements);
    }

    pub fn is_empty(&self) -> bool {
        self.statements.is_empty()
    }
}

impl From<Statement> for Block {
    fn from(statement: Statement) -> Self {
        Block { locals: Vec::new(), statements: vec![statement] }
    }
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub origin: Origin,
    /// The other elements whose work a pass has moved into it.
    pub absorbed: Vec<Origin>,
}

impl Statement {
    /// Its own comes first.
    pub fn origins(&self) -> impl Iterator<Item = Origin> {
        [self.origin].into_iter().chain(self.absorbed.iter().copied())
    }

    pub fn absorb(&mut self, origins: impl IntoIterator<Item = Origin>) {
        for origin in origins {
            if origin != self.origin && !self.absorbed.contains(&origin) {
                self.absorbed.push(origin);
            }
        }
    }
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    /// The value has the place's type.
    Assign(Place, Value),
    /// Assigns a field or a lane of the place, and keeps the rest.
    AssignPart(Place, Vec<Selector>, Value),
    /// Folds a value of the place's type into it. Updates with one operation may run in any order.
    Update(Place, Fold, Value),
    For(Box<For>),
    While(Value, Block),
    If(Value, Block, Block),
    /// Leaves the innermost `While`; a `For` never holds one of its own.
    Break,
    /// Sections that run in order, but for jumps to their labels from within them.
    Labelled(Vec<(Label, Block)>),
    Goto(Label),
    Call(Box<Call>),
    Invoke(Box<Invocation>),
    Native(Box<Native>),
    Scoped(Scoping, Block),
    /// Gives the place's array room for the size in its layout, and keeps what it holds.
    Reserve(Place),
}

/// How a block runs.
#[derive(Clone, Debug, PartialEq)]
pub enum Scoping {
    /// Once on each thread of a new team, of this size if one is given.
    Team(Option<i64>),
    /// Once for the whole team, whose threads then wait for each other.
    Shared,
    /// On one thread of the team at a time.
    Exclusive,
    /// Under a timer of this name.
    Timed(Name),
    /// In one kernel of a GPU, as the graph asks.
    Persistent,
    Launch(Box<Launch>),
    /// Its statements are launches that may run at the same time.
    Concurrent,
    /// On an FPGA, or on the host with a thread for each element.
    Fabric(Box<Fabric>),
    Element(Box<Element>),
}

impl StatementKind {
    pub fn at(self, origin: Origin) -> Statement {
        Statement { kind: self, origin, absorbed: Vec::new() }
    }

    /// A call of the runtime, whose result goes to a scalar.
    pub fn invoke(helper: Helper, arguments: Vec<Value>, result: Option<VarId>) -> Self {
        let (callee, result) = (Invoked::Runtime(helper, None), result.map(Place::scalar));
        StatementKind::Invoke(Box::new(Invocation { callee, arguments, result }))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub id: usize,
    pub name: Name,
}

/// A loop whose bounds do not change while it runs.
#[derive(Clone, Debug)]
pub struct For {
    pub counter: VarId,
    pub start: Index,
    /// Included.
    pub last: Index,
    /// The loop counts down only if this is a negative constant.
    pub step: Index,
    /// No iteration touches an element that another writes, but for updates with the same operation.
    pub independent: bool,
    pub requests: Requests,
    pub mapping: Mapping,
    /// What the user calls it, for a comment.
    pub title: Name,
    pub body: Block,
}

/// What the graph says about how a loop is to run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Requests {
    /// It gets threads however little work it has, and passes keep it as it is.
    pub insists: bool,
    pub threads: Option<i64>,
    /// OpenMP's name for a way to share out iterations, with a chunk size.
    pub schedule: Option<(&'static str, Option<i64>)>,
    /// How many loops of its nest share the threads.
    pub collapse: Option<usize>,
    pub unroll: Option<i64>,
    pub level: Option<Level>,
    /// The extents of a GPU's block, if the graph gives them.
    pub block: Vec<i64>,
    pub staging: Staging,
}

/// How a loop's iterations go to the hardware. A target's own pass fills it in.
#[derive(Clone, Debug, Default)]
pub struct Mapping {
    pub threads: Option<Threads>,
    /// The threads of the team around it share it.
    pub in_team: bool,
    pub vectorized: bool,
    /// It heads a perfect nest whose last statement is its one store, which may go past the cache.
    pub may_bypass_cache: bool,
    pub sharers: Option<Sharers>,
    /// The arrays on an FPGA's chip through which no iteration waits for another.
    pub independent_of: Vec<VarId>,
    /// What all iterations update: scalars, and arrays with their sizes.
    pub reductions: Vec<(VarId, Fold, Option<Index>)>,
}

#[derive(Clone, Debug)]
pub struct Threads {
    /// Factors of about how many operations the whole loop has. Threads start only where that pays.
    pub work: Vec<Index>,
    /// Iterations differ in cost.
    pub uneven: bool,
    /// How many loops of a perfect nest share the threads.
    pub depth: usize,
    /// The loop runs so often that asking OpenMP for a single thread would cost too much.
    pub hot: bool,
}

impl For {
    /// From 0 up to `extent`, which is excluded.
    pub fn over(counter: VarId, extent: &Index, body: Block) -> Self {
        let (start, last, step) = (0.into(), extent.clone() - 1, 1.into());
        let (requests, mapping) = Default::default();
        Self { counter, start, last, step, independent: false, requests, mapping, title: "".into(), body }
    }

    /// What its header evaluates: the start, the last value and the step.
    pub fn bounds(&self) -> [&Index; 3] {
        [&self.start, &self.last, &self.step]
    }

    /// Whether its body only assigns, updates and branches.
    pub fn is_flat(&self) -> bool {
        !self
            .body
            .any(|it| !matches!(it.kind, StatementKind::Assign(..) | StatementKind::Update(..) | StatementKind::If(..)))
    }

    pub fn counts_down(&self) -> bool {
        self.step.as_constant().is_some_and(|step| step < 0)
    }

    /// Zero or negative if it never runs.
    pub fn iterations(&self) -> Index {
        Index::count(&self.start, &self.last, &self.step)
    }

    /// Whether it is known to have fewer iterations.
    pub fn is_shorter_than(&self, count: i64) -> bool {
        self.iterations().as_constant().is_some_and(|own| own < count)
    }

    /// The condition that it has any iteration. It does not divide, as an empty range may have a step of 0.
    pub fn runs(&self) -> Value {
        let (least, greatest) = self.range();
        Value::compare(BinaryOp::Le, least, greatest)
    }

    /// Bounds of the counter: the least, then the greatest.
    pub fn range(&self) -> (Index, Index) {
        let (start, last) = (self.start.clone(), self.last.clone());
        if self.counts_down() { (last, start) } else { (start, last) }
    }

    /// The loop that is the whole of its body.
    pub fn inner(&self) -> Option<&For> {
        match self.body.statements.as_slice() {
            [Statement { kind: StatementKind::For(inner), .. }] if self.body.locals.is_empty() => Some(inner),
            _ => None,
        }
    }

    /// The perfect nest that it heads, outermost first.
    pub fn nest(&self) -> impl Iterator<Item = &For> + Clone {
        std::iter::successors(Some(self), |each| each.inner())
    }
}

/// Loops over `extents`, outermost first, around what `body` makes of their counters.
pub fn loop_nest(
    variables: &mut Variables,
    extents: &[Index],
    origin: Origin,
    body: impl FnOnce(&mut Variables, &[Index]) -> Block,
) -> Block {
    let name = |depth: usize| ["i", "j", "k", "l", "m", "n"][depth % 6];
    let counters = extents.iter().enumerate().map(|(at, n)| (!n.is(1)).then(|| variables.counter(name(at), origin)));
    let counters: Vec<_> = counters.collect();
    let indices: Vec<_> = counters.iter().map(|counter| counter.map_or(0.into(), Index::variable)).collect();
    counters.iter().zip(extents).rfold(body(variables, &indices), |body, (counter, extent)| match counter {
        Some(counter) => StatementKind::For(Box::new(For::over(*counter, extent, body))).at(origin).into(),
        None => body,
    })
}
