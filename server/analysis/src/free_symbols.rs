//! The symbols that a graph needs from its caller.
//!
//! A library must have DaCe's arguments, so this follows DaCe's judgement, which is not a dataflow analysis: it visits
//! blocks breadth first, and counts only what generated code would mention. The length of an argument is not among that.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::{
    BinaryOp, BlockId, BlockKind, Branch, Code, Data, DataKind, DataRole, EdgeId, Expr, ExprKind, Generation, Graph,
    GraphId, Loop, Name, Node, NodeKind, Operation, Program, Region, ScopeKind, State, Tasklet, Transition, UnaryOp,
};

use crate::names::{self, Use};

type Names = FxHashSet<Name>;

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Assigned {
    #[default]
    Never,
    /// In some branches of a conditional.
    Perhaps,
    Surely,
}

#[derive(Default)]
struct Status {
    used: bool,
    used_before_assignment: bool,
    assigned: Assigned,
}

impl Status {
    fn is_free(&self) -> bool {
        self.used && (self.used_before_assignment || self.assigned == Assigned::Never)
    }
}

struct Walk<'a> {
    program: &'a Program,
    graph: &'a Graph,
    nested: &'a FxHashMap<GraphId, Vec<Name>>,
    symbols: FxHashMap<Name, Status>,
    /// Each change of `assigned` with the value before it, to undo a branch.
    journal: Vec<(Name, Assigned)>,
}

/// `nested` holds the answer for each graph within this one.
pub(crate) fn of(program: &Program, graph: GraphId, nested: &FxHashMap<GraphId, Vec<Name>>) -> Vec<Name> {
    let graph = &program[graph];
    let mut walk = Walk { program, graph, nested, symbols: FxHashMap::default(), journal: Vec::new() };
    let hooks = graph.init_code.values().chain(graph.exit_code.values());
    walk.mark(&hooks.flat_map(|code| declared_words(graph, code)).collect(), false);
    walk.region(&graph.body);
    let free = walk.symbols.into_iter().filter(|(_, status)| status.is_free()).map(|(name, _)| name);
    let mut free: Vec<Name> =
        free.filter(|name| graph.find_data(name).is_none() && !graph.constants.contains_key(name)).collect();
    free.sort_unstable();
    free
}

impl Walk<'_> {
    /// Unless a use is `ordered`, an assignment anywhere satisfies it, even a later one.
    fn mark(&mut self, used: &Names, ordered: bool) {
        for name in used {
            let status = self.symbols.entry(name.clone()).or_default();
            status.used = true;
            status.used_before_assignment |= ordered && status.assigned != Assigned::Surely;
        }
    }

    fn assign(&mut self, name: &Name, assigned: Assigned) {
        let status = self.symbols.entry(name.clone()).or_default();
        if assigned > status.assigned {
            self.journal.push((name.clone(), std::mem::replace(&mut status.assigned, assigned)));
        }
    }

    fn region(&mut self, region: &Region) {
        let mut leaving: FxHashMap<BlockId, Vec<&Transition>> = FxHashMap::default();
        region.transitions.iter().for_each(|transition| leaving.entry(transition.source).or_default().push(transition));
        let mut queue: VecDeque<BlockId> = region.start.map_or(region.blocks.clone(), |start| vec![start]).into();
        let mut seen: FxHashSet<BlockId> = queue.iter().copied().collect();
        while let Some(block) = queue.pop_front() {
            let in_state = self.block(block);
            for transition in leaving.remove(&block).unwrap_or_default() {
                self.transition(transition, in_state.as_ref());
                if seen.insert(transition.destination) {
                    queue.push_back(transition.destination);
                }
            }
        }
    }

    /// Returns the names that it uses, unless it holds regions.
    fn block(&mut self, block: BlockId) -> Option<Names> {
        match &self.program[block].kind {
            BlockKind::State(state) => {
                let used = self.state(state);
                self.mark(&used, self.program.generation == Generation::Two);
                return Some(used);
            }
            BlockKind::Loop(repeated) => self.repeated(repeated),
            BlockKind::Conditional(branches) => self.conditional(branches),
            BlockKind::Region(_, region) => self.region(region),
            _ => return Some(Names::default()),
        }
        None
    }

    fn transition(&mut self, transition: &Transition, in_source: Option<&Names>) {
        let (mut used, mut assigned) = (Names::default(), Vec::new());
        transition.condition.iter().for_each(|condition| self.add_with_layouts(&mut used, condition));
        for (name, value) in &transition.assignments {
            self.add_with_layouts(&mut used, value);
            if !used.contains(name) {
                assigned.push(name);
            }
        }
        for name in &assigned {
            used.remove(*name);
        }
        self.mark(&used, true);
        for name in assigned {
            let was_free = || self.symbols.get(name).is_some_and(Status::is_free);
            if !in_source.map_or_else(was_free, |used| used.contains(name)) {
                self.assign(name, Assigned::Surely);
            }
        }
    }

    fn repeated(&mut self, repeated: &Loop) {
        let mut used = Names::default();
        self.add_with_layouts(&mut used, &repeated.condition);
        for code in repeated.init.iter().chain(&repeated.update) {
            names::in_code(code, &mut |usage, name, _| {
                if usage == Use::Read {
                    used.insert(name.clone());
                }
            });
        }
        self.mark(&used, false);
        let one = self.program.generation == Generation::One;
        if let Some(variable) = repeated.variable.as_ref().filter(|_| one || repeated.init.is_some()) {
            self.assign(variable, Assigned::Surely);
        }
        if let Some(init) = &repeated.init {
            names::in_code(init, &mut |usage, name, _| {
                if usage == Use::Write {
                    self.assign(name, Assigned::Surely);
                }
            });
        }
        self.region(&repeated.body);
    }

    fn conditional(&mut self, branches: &[Branch]) {
        let mut sure_in: FxHashMap<Name, usize> = FxHashMap::default();
        for branch in branches {
            let mut used = Names::default();
            branch.condition.iter().for_each(|condition| self.add_with_layouts(&mut used, condition));
            self.mark(&used, false);
            let start = self.journal.len();
            self.region(&branch.body);
            if self.program.generation == Generation::One {
                continue;
            }
            for (name, before) in self.journal.split_off(start).into_iter().rev() {
                let after = std::mem::replace(&mut self.symbols.entry(name.clone()).or_default().assigned, before);
                *sure_in.entry(name).or_default() += usize::from(after == Assigned::Surely);
            }
        }
        let exhaustive = is_exhaustive(branches);
        for (name, count) in sure_in {
            self.assign(
                &name,
                if exhaustive && count == branches.len() { Assigned::Surely } else { Assigned::Perhaps },
            );
        }
    }

    fn state(&self, state: &State) -> Names {
        let (mut used, mut parameters) = (Names::default(), Names::default());
        for node in state.flow.node_weights() {
            self.node(&mut used, node);
            if let Some(scope) = node.scope() {
                parameters.extend(names::of_scope(node, scope));
            }
        }
        state.flow.edge_indices().for_each(|edge| add_memlet(&mut used, state, edge));
        used.retain(|name| !parameters.contains(name));
        used
    }

    fn node(&self, used: &mut Names, node: &Node) {
        match &node.kind {
            NodeKind::Access(access) => {
                self.graph.find_data(&access.data).into_iter().for_each(|d| add_layout(used, d))
            }
            NodeKind::Tasklet(tasklet) => self.tasklet(used, node, tasklet),
            NodeKind::Entry(scope) => {
                add(used, scope.ranges.expressions());
                match &scope.kind {
                    ScopeKind::Map => {}
                    ScopeKind::Pipeline { init_size, drain_size, iterators } => {
                        add(used, [init_size, drain_size].into_iter().chain(iterators.values()))
                    }
                    ScopeKind::Consume { condition, .. } => add(used, condition),
                }
            }
            NodeKind::Nested(nested) => {
                let needed = self.nested.get(&nested.graph).into_iter().flatten();
                add(used, needed.filter_map(|name| nested.symbol_mapping.get(name)));
            }
            NodeKind::Library(library) => match &library.operation {
                Operation::MatMul(product)
                | Operation::Gemm(product)
                | Operation::BatchedMatMul(product)
                | Operation::Gemv(product) => add(used, [&product.alpha, &product.beta]),
                Operation::TensorTranspose { alpha, beta, .. } => add(used, [alpha, beta]),
                Operation::Other => {
                    let words =
                        node.extras.iter().flat_map(|(_, json)| json.split(|c: char| !c.is_alphanumeric() && c != '_'));
                    used.extend(words.filter(|word| self.graph.symbols.contains_key(*word)).map(Name::from));
                }
                _ => {}
            },
            NodeKind::Exit { .. } | NodeKind::Unknown(_) => {}
        }
    }

    fn tasklet(&self, used: &mut Names, node: &Node, tasklet: &Tasklet) {
        let is_own = |name: &Name| {
            node.inputs.contains_key(name) || node.outputs.contains_key(name) || tasklet.ignored_symbols.contains(name)
        };
        if !names::is_understood(&tasklet.code) {
            return used.extend(declared_words(self.graph, &tasklet.code).filter(|name| !is_own(name)));
        }
        let mut locals = Names::default();
        names::in_code(&tasklet.code, &mut |usage, name, _| match usage {
            Use::Write => drop(locals.insert(name.clone())),
            Use::Read if !locals.contains(name) && !is_own(name) => drop(used.insert(name.clone())),
            Use::Call if self.graph.symbols.contains_key(name) => drop(used.insert(name.clone())),
            _ => {}
        });
    }

    /// Control flow reads data without a memlet, and needs its strides.
    fn add_with_layouts(&self, used: &mut Names, expr: &Expr) {
        names::in_expr(expr, &mut |usage, name, _| match self.graph.data.get(name) {
            Some(data) => add_layout(used, data),
            None if usage == Use::Read || usage == Use::Qualifier && self.graph.symbols.contains_key(name) => {
                used.insert(name.clone());
            }
            None => {}
        });
    }
}

fn declared_words<'a>(graph: &'a Graph, code: &'a Code) -> impl Iterator<Item = Name> {
    code.words().filter(|word| graph.symbols.contains_key(*word)).map(Name::from)
}

fn add<'a>(used: &mut Names, expressions: impl IntoIterator<Item = &'a Expr>) {
    for expr in expressions {
        names::in_expr(expr, &mut |usage, name, _| {
            if usage == Use::Read {
                used.insert(name.clone());
            }
        });
    }
}

/// What it takes to index the data, and to allocate it if the graph does.
fn add_layout(used: &mut Names, data: &Data) {
    let allocated = data.transient && data.role == DataRole::Owned;
    if allocated {
        add(used, &data.shape);
    }
    match &data.kind {
        DataKind::Array | DataKind::Containers { .. } => {
            add(used, data.strides.iter().chain(&data.offset).chain(allocated.then_some(&data.total_size)))
        }
        DataKind::Stream { buffer_size } => add(used, data.offset.iter().chain(allocated.then_some(buffer_size))),
        _ => {}
    }
}

fn add_memlet(used: &mut Names, state: &State, id: EdgeId) {
    let edge = &state.flow[id];
    let (source, destination) = (&state.flow[state.source(id)].kind, &state.flow[state.destination(id)].kind);
    let passes = |connector: &Option<Name>, prefix| connector.as_ref().is_some_and(|name| name.starts_with(prefix));
    if matches!(source, NodeKind::Exit { .. }) && passes(&edge.source_connector, "OUT_")
        || matches!(destination, NodeKind::Entry(_)) && passes(&edge.destination_connector, "IN_")
    {
        return;
    }
    // Code and views get a pointer, for which the start is enough. A library node's expansion loops over the rest.
    let takes_pointer = |kind: &NodeKind, connector: &Option<Name>| match kind {
        NodeKind::Tasklet(_) | NodeKind::Nested(_) => true,
        NodeKind::Access(_) => connector.is_some(),
        _ => false,
    };
    let start_only =
        takes_pointer(source, &edge.source_connector) || takes_pointer(destination, &edge.destination_connector);
    if let (Some(subset), Some(extents)) = (&edge.memlet.subset, extents_of_factor(state, id)) {
        add(used, subset.0.iter().map(|range| &range.start));
        return add(used, subset.0[extents].iter().flat_map(|range| [&range.last, &range.step]));
    }
    for subset in edge.memlet.subset.iter().chain(&edge.memlet.other_subset) {
        if start_only { add(used, subset.0.iter().map(|range| &range.start)) } else { add(used, subset.expressions()) }
    }
}

/// The dimensions of a factor whose lengths a product of matrices asks for. It takes the inner length from the left
/// factor and the others from the result, which matters where equal lengths go by different symbols.
fn extents_of_factor(state: &State, id: EdgeId) -> Option<std::ops::Range<usize>> {
    let product = state.destination(id);
    let NodeKind::Library(library) = &state.flow[product].kind else { return None };
    let matrix_rank = |edge: EdgeId| {
        let subset = state.flow[edge].memlet.subset.as_ref()?;
        Some(subset.rank()).filter(|&rank| rank >= 2 && subset.0.iter().all(|range| range.start != range.last))
    };
    let is_product =
        matches!(library.operation, Operation::MatMul(_) | Operation::Gemm(_) | Operation::BatchedMatMul(_));
    let rank = matrix_rank(id).filter(|_| is_product)?;
    if state.in_edges(product).into_iter().any(|edge| matrix_rank(edge).is_none()) {
        return None;
    }
    match state.flow[id].destination_connector.as_deref()? {
        "_a" => Some(rank - 2..rank),
        "_b" => Some(0..0),
        _ => None,
    }
}

/// Whether there is an `else`, or a second condition that negates the first.
fn is_exhaustive(branches: &[Branch]) -> bool {
    use BinaryOp::{Eq, Ge, Gt, Le, Lt, Ne};
    let negates = |first: &Expr, second: &Expr| match (first.kind(), second.kind()) {
        (ExprKind::Unary(UnaryOp::Not, inner), _) if inner == second => true,
        (_, ExprKind::Unary(UnaryOp::Not, inner)) => inner == first,
        (ExprKind::Binary(op, a, b), ExprKind::Binary(other, c, d)) if a == c && b == d => {
            [(Eq, Ne), (Lt, Ge), (Gt, Le)].iter().any(|&pair| pair == (*op, *other) || pair == (*other, *op))
        }
        _ => false,
    };
    match branches {
        [Branch { condition: Some(first), .. }, Branch { condition: Some(second), .. }] => negates(first, second),
        _ => branches.iter().any(|branch| branch.condition.is_none()),
    }
}
