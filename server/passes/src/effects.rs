//! Which variables a statement reads and writes.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_kernel::{Block, Index, Layout, Mode, Statement, StatementKind, Ty, Use, Value, ValueKind, VarId, Variables};

pub type VarSet = FxHashSet<VarId>;

/// Variables that may share memory count as one.
#[derive(Clone, Default)]
pub struct Effects {
    pub reads: VarSet,
    /// With the counters of its loops.
    pub writes: VarSet,
    /// Control may leave by `break` or `goto`.
    pub jumps: bool,
    /// It runs code from outside, a timer or a team, which may do anything to the world outside the kernel.
    pub is_native: bool,
    /// It reads a name of the user's C++, which such code may change.
    pub reads_outside: bool,
}

/// The `writes` of [`Effects`], which alone are much quicker to find.
#[derive(Default)]
pub struct Writes(pub VarSet);

impl Writes {
    pub fn of(statement: &Statement, variables: &Variables) -> Self {
        Self::of_all(std::slice::from_ref(statement), variables)
    }

    pub fn of_block(block: &Block, variables: &Variables) -> Self {
        Self::of_all(&block.statements, variables)
    }

    fn of_all(statements: &[Statement], variables: &Variables) -> Self {
        let (mut writes, mut has_native) = (VarSet::default(), false);
        let mut add = |statement: &Statement| {
            has_native |= is_native(statement);
            if let StatementKind::For(each) = &statement.kind {
                writes.insert(each.counter);
            }
            statement.for_each_own_use(&mut |used| match used {
                Use::Memory(place, _, mode) if mode != Mode::Read => {
                    _ = writes.insert(variables.memory_of(place.variable))
                }
                _ => {}
            });
        };
        statements.iter().for_each(|statement| statement.walk(&mut add));
        if has_native || variables.exposed_memory().next().is_some_and(|memory| writes.contains(&memory)) {
            writes.extend(variables.exposed_memory());
        }
        Writes(writes)
    }

    pub fn changes(&self, index: &Index) -> bool {
        index.any_variable(|variable| self.0.contains(variable))
    }
}

pub fn is_native(statement: &Statement) -> bool {
    matches!(statement.kind, StatementKind::Native(_) | StatementKind::Invoke(_) | StatementKind::Scoped(..))
}

/// Whether it names what only the C++ compiler knows, which may be a variable.
pub fn reads_outside(value: &Value) -> bool {
    match value.kind {
        ValueKind::Named(_) => value.ty == Ty::Deduced,
        _ => value.operands().iter().any(reads_outside),
    }
}

/// Spares a walk the variables of a layout that it has met, which are most of all that it would visit.
#[derive(Default)]
pub struct SeenLayouts(FxHashSet<*const Layout>);

impl SeenLayouts {
    pub fn is_repeated(&mut self, used: Use) -> bool {
        matches!(used, Use::Layout(layout) if !self.0.insert(layout))
    }
}

impl Effects {
    pub fn of(statement: &Statement, variables: &Variables) -> Self {
        Self::of_all(std::slice::from_ref(statement), variables)
    }

    pub fn of_block(block: &Block, variables: &Variables) -> Self {
        Self::of_all(&block.statements, variables)
    }

    fn of_all(statements: &[Statement], variables: &Variables) -> Self {
        let mut effects = Effects { jumps: jumps(statements, false, &[]), ..Effects::default() };
        let mut seen = SeenLayouts::default();
        for statement in statements {
            statement.walk(&mut |inner| effects.add_own(inner, variables, &mut seen));
        }
        let mut exposed = variables.exposed_memory().peekable();
        if let Some(memory) = exposed.peek() {
            let (reads, writes) = (effects.reads.contains(memory), effects.writes.contains(memory));
            for variable in exposed.take_while(|_| effects.is_native || reads || writes) {
                effects.reads.extend((effects.is_native || reads).then_some(variable));
                effects.writes.extend((effects.is_native || writes).then_some(variable));
            }
        }
        effects
    }

    fn add_own(&mut self, statement: &Statement, variables: &Variables, seen: &mut SeenLayouts) {
        self.is_native |= is_native(statement);
        self.reads_outside |= statement.values().iter().any(reads_outside);
        if let StatementKind::For(each) = &statement.kind {
            self.writes.insert(each.counter);
        }
        statement.for_each_own_use(&mut |used| {
            if seen.is_repeated(used) {
                return;
            }
            used.for_each_variable(&mut |variable, mode| {
                let memory = variables.memory_of(variable);
                if mode != Mode::Write {
                    self.reads.insert(memory);
                }
                if mode != Mode::Read {
                    self.writes.insert(memory);
                }
            });
        });
    }

    pub fn merge(&mut self, other: &Effects) {
        self.reads.extend(&other.reads);
        self.writes.extend(&other.writes);
        self.jumps |= other.jumps;
        self.is_native |= other.is_native;
        self.reads_outside |= other.reads_outside;
    }

    pub fn mentions(&self, variable: &VarId) -> bool {
        self.reads.contains(variable) || self.writes.contains(variable)
    }

    pub fn mentioned(&self) -> impl Iterator<Item = &VarId> {
        self.reads.union(&self.writes)
    }

    pub fn changes(&self, index: &Index) -> bool {
        index.any_variable(|variable| self.writes.contains(variable))
    }

    /// Whether the order of the two matters.
    pub fn conflicts(&self, other: &Effects) -> bool {
        self.jumps
            || other.jumps
            || (self.is_native && (other.is_native || other.reads_outside))
            || (self.reads_outside && other.is_native)
            || !self.writes.is_disjoint(&other.reads)
            || !self.writes.is_disjoint(&other.writes)
            || !self.reads.is_disjoint(&other.writes)
    }
}

fn jumps(statements: &[Statement], in_loop: bool, labels: &[usize]) -> bool {
    statements.iter().any(|statement| match &statement.kind {
        StatementKind::Break => !in_loop,
        StatementKind::Goto(label) => labels.binary_search(&label.id).is_err(),
        StatementKind::While(_, body) => jumps(&body.statements, true, labels),
        StatementKind::Labelled(sections) => {
            let mut inner: Vec<_> = labels.iter().copied().chain(sections.iter().map(|(label, _)| label.id)).collect();
            inner.sort_unstable();
            sections.iter().any(|(_, block)| jumps(&block.statements, in_loop, &inner))
        }
        _ => statement.blocks().into_iter().any(|block| jumps(&block.statements, in_loop, labels)),
    })
}

/// Whether its [`Effects`] would say so.
pub fn has_native(block: &Block) -> bool {
    block.any(is_native)
}

/// The variables that a statement names outside its blocks.
pub fn own_variables(statement: &Statement) -> VarSet {
    let mut found = VarSet::default();
    statement.for_each_own_variable(&mut |variable, _| found.extend([variable]));
    found
}

/// Adds the variables that the statement uses whichever way it branches.
pub fn add_unguarded(statement: &Statement, variables: &Variables, found: &mut VarSet) {
    found.extend(own_variables(statement).into_iter().flat_map(|it| variables.owners(it).chain([it])));
    let add = |block: &Block, found: &mut VarSet| {
        block.statements.iter().for_each(|inner| add_unguarded(inner, variables, found))
    };
    match &statement.kind {
        StatementKind::If(_, then, otherwise) if !otherwise.is_empty() => {
            let (mut first, mut second) = Default::default();
            add(then, &mut first);
            add(otherwise, &mut second);
            found.extend(first.intersection(&second));
        }
        StatementKind::If(..) | StatementKind::Labelled(_) => {}
        _ => statement.blocks().into_iter().for_each(|block| add(block, found)),
    }
}

/// The variables that the block writes by their own names.
pub fn written_by_name(block: &Block) -> VarSet {
    let mut written = VarSet::default();
    block.for_each_variable(&mut |variable, mode| written.extend((mode != Mode::Read).then_some(variable)));
    written
}

/// How often the block names each variable.
pub fn use_counts(block: &Block) -> FxHashMap<VarId, usize> {
    let mut counts = FxHashMap::default();
    block.for_each_variable(&mut |variable, _| *counts.entry(variable).or_default() += 1);
    counts
}
