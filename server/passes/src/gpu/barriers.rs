//! Lets the threads of a block, or of a whole grid, run one piece of code together.
//!
//! All of them compute the scalars and follow the control flow, and they share out the parallel loops. What else writes
//! memory is left to the first. A barrier stands between any two steps that depend on each other through memory.

use sdfg_ir::{BinaryOp, Origin, Prim};
use sdfg_kernel::{Block, Helper, Mode, Owner, Scoping, Space, Statement, StatementKind, Value, ValueKind, Variables};

use super::updates::is_shared_out;
use crate::effects::Effects;
use crate::offload::ability::{for_each_outer, knows_threads};

pub struct Team<'a> {
    pub variables: &'a Variables,
    pub owner: Owner,
}

/// What has happened to memory since the last barrier.
#[derive(Clone, Default)]
pub struct Pending {
    by_any: Effects,
    by_first: Effects,
}

impl Pending {
    fn merge(&mut self, other: &Pending) {
        self.by_any.merge(&other.by_any);
        self.by_first.merge(&other.by_first);
    }

    fn conflicts(&self, effects: &Effects) -> bool {
        self.by_any.conflicts(effects) || self.by_first.conflicts(effects)
    }

    fn is_empty(&self) -> bool {
        self.by_any.mentioned().chain(self.by_first.mentioned()).next().is_none()
    }
}

impl Team<'_> {
    pub fn block(&self, block: &mut Block, pending: &mut Pending) {
        let mut guard: Option<usize> = None;
        for mut statement in std::mem::take(&mut block.statements) {
            let (origin, (effects, writes_registers)) = (statement.origin, self.effects(&statement));
            let is_for_all = statement.any(knows_threads);
            let is_whole =
                is_shared_out(&statement) || matches!(statement.kind, StatementKind::Scoped(Scoping::Exclusive, _));
            let jumps = Effects::of(&statement, self.variables).jumps;
            let steers = statement.any(is_shared_out) || jumps || writes_registers && !effects.writes.is_empty();
            if jumps && statement.blocks().is_empty() {
                self.wait_if(!pending.is_empty(), block, pending, origin);
            } else if steers && !is_whole && !statement.blocks().is_empty() {
                self.control(&mut statement, &effects, block, pending);
            } else if steers || is_for_all || effects.writes.is_empty() {
                self.wait_if(pending.conflicts(&effects), block, pending, origin);
                pending.by_any.merge(&effects);
            } else {
                self.wait_if(pending.by_any.conflicts(&effects), block, pending, origin);
                pending.by_first.merge(&effects);
                if guard.is_none_or(|at| at + 1 != block.statements.len()) {
                    guard = Some(block.statements.len());
                    block
                        .statements
                        .push(StatementKind::If(self.is_first(), Block::default(), Block::default()).at(origin));
                }
                let guarded = block.statements.last_mut().expect("it is the guard");
                guarded.blocks_mut()[0].statements.push(statement);
                continue;
            }
            block.statements.push(statement);
        }
    }

    fn control(&self, statement: &mut Statement, effects: &Effects, around: &mut Block, pending: &mut Pending) {
        let (origin, mut own) = (statement.origin, Effects::default());
        statement.for_each_own_variable(&mut |it, mode| _ = self.note(&mut own, it, mode));
        let has_labels = matches!(statement.kind, StatementKind::Labelled(_));
        let repeats = matches!(statement.kind, StatementKind::For(_) | StatementKind::While(..));
        self.wait_if(pending.conflicts(&own) || has_labels && !pending.is_empty(), around, pending, origin);
        pending.by_any.merge(&own);
        let before = pending.clone();
        for body in statement.blocks_mut() {
            let (mut within, mut next_round) = (before.clone(), effects.clone());
            // The locals of a loop's body have the same memory in each round.
            body.for_each_variable(&mut |it, mode| _ = self.note(&mut next_round, it, mode));
            self.block(body, &mut within);
            let must_wait = has_labels && !within.is_empty() || repeats && within.conflicts(&next_round);
            self.wait_if(must_wait, body, &mut within, origin);
            pending.merge(&within);
        }
    }

    /// Its effects on memory, and whether it also writes what each thread has a copy of.
    fn effects(&self, statement: &Statement) -> (Effects, bool) {
        let (mut effects, mut writes_registers) = (Effects::default(), false);
        for_each_outer(statement, |variable, mode| {
            writes_registers |= !self.note(&mut effects, variable, mode) && mode != Mode::Read;
        });
        (effects, writes_registers)
    }

    /// Returns whether the variable is in memory.
    fn note(&self, effects: &mut Effects, variable: sdfg_kernel::VarId, mode: Mode) -> bool {
        let is_in_memory = self.variables[variable].space != Space::Own;
        if is_in_memory {
            let set = if mode == Mode::Read { &mut effects.reads } else { &mut effects.writes };
            set.insert(self.variables.memory_of(variable));
        }
        is_in_memory
    }

    fn wait_if(&self, is_needed: bool, block: &mut Block, pending: &mut Pending, origin: Origin) {
        if is_needed {
            let barrier = match self.owner {
                Owner::Grid => Helper { module: "gpu_team", name: "gpu::grid_barrier" },
                _ => Helper::of_threads("gpu::barrier"),
            };
            block.statements.push(StatementKind::invoke(barrier, Vec::new(), None).at(origin));
            *pending = Pending::default();
        }
    }

    fn is_first(&self) -> Value {
        let number = Helper::of_threads(if self.owner == Owner::Grid { "gpu::x::index" } else { "gpu::thread::index" });
        Value::binary(
            BinaryOp::Eq,
            Value::new(Prim::Int64, ValueKind::Runtime(number, Vec::new())),
            Value::size(0.into()),
        )
    }
}
