//! Decides which variables move to the device, and sends the scalar code that works on them after them.

use rustc_hash::FxHashMap;
use sdfg_kernel::{Block, Kernel, Mode, Role, Scoping, Shape, Space, Statement, StatementKind, VarId, Variables};

use super::{GpuSettings, is_launch, launched};
use crate::effects::{VarSet, own_variables, use_counts};
use crate::offload::ability::{for_each_outer, is_movable, runs_on_device};
use crate::offload::library_operands;
use crate::offload::staging::stays_whole;

struct Placer<'a> {
    variables: &'a Variables,
    settings: GpuSettings,
    moved: VarSet,
    /// The scalars that steer the host.
    steering: VarSet,
}

/// Returns the variables that must now live on the device, in a steady order.
pub fn place(kernel: &mut Kernel, settings: GpuSettings) -> Vec<VarId> {
    let (moved, steering) = Default::default();
    let mut placer = Placer { variables: &kernel.variables, settings, moved, steering };
    placer.note_steering(&kernel.body);
    loop {
        let known = placer.moved.len();
        placer.claim_in(&kernel.body);
        if placer.moved.len() == known {
            break;
        }
    }
    let uses = use_counts(&kernel.body);
    placer.gather(&mut kernel.body, &uses);
    let mut moved: Vec<_> = placer.moved.into_iter().collect();
    moved.sort_unstable();
    moved
}

impl Placer<'_> {
    fn is_on_device(&self, variable: VarId) -> bool {
        matches!(self.variables[variable].space, Space::Device | Space::Pinned) || self.moved.contains(&variable)
    }

    fn can_follow(&self, statement: &Statement) -> bool {
        let is_meant = statement.any(|it| matches!(&it.kind, StatementKind::Native(it) if it.is_for_device));
        !statement.any(is_launch) && runs_on_device(statement, self.variables, is_meant)
    }

    fn note_steering(&mut self, block: &Block) {
        for statement in &block.statements {
            if let StatementKind::Scoped(Scoping::Launch(launch), body) = &statement.kind {
                if matches!(launch.shape, Shape::Threads { .. }) {
                    self.steering.extend(own_variables(&body.statements[0]));
                }
            } else if !self.can_follow(statement) {
                self.steering.extend(own_variables(statement));
                statement.blocks().into_iter().for_each(|inner| self.note_steering(inner));
            }
        }
    }

    /// Whether scalar code is better run by one thread of the device.
    fn follows(&self, statement: &Statement) -> bool {
        let (mut reads, mut writes, mut serves_host, mut needs_host) = (false, false, false, false);
        for_each_outer(statement, |variable, mode| {
            let (declared, is_on_device) = (&self.variables[variable], self.is_on_device(variable));
            reads |= is_on_device;
            writes |= is_on_device && mode != Mode::Read;
            needs_host |= !is_on_device && declared.is_array;
            serves_host |= !is_on_device && mode != Mode::Read && self.steering.contains(&variable);
        });
        let is_native = statement.any(|it| matches!(it.kind, StatementKind::Native(_)));
        let is_loop = statement.any(|it| matches!(it.kind, StatementKind::For(_) | StatementKind::While(..)));
        let pays = match (needs_host, self.settings.offloads) {
            (true, false) => false,
            (true, true) => writes || reads && is_loop,
            (false, _) => writes || reads && (is_loop || !serves_host),
        };
        (is_native || pays) && self.can_follow(statement)
    }

    fn claim_in(&mut self, block: &Block) {
        for statement in &block.statements {
            let mut claimed = Vec::new();
            match &statement.kind {
                _ if let Some(operands) = library_operands(statement, self.settings.device()) => {
                    let is_wanted = self.settings.offloads || operands.iter().any(|it| self.is_on_device(*it));
                    if is_wanted && operands.iter().all(|it| is_movable(*it, self.variables)) {
                        claimed = operands;
                    }
                }
                StatementKind::Scoped(Scoping::Team(_) | Scoping::Fabric(_), _) => {}
                _ if is_launch(statement) || self.follows(statement) => for_each_outer(statement, |variable, mode| {
                    let declared = &self.variables[variable];
                    let is_own = !matches!(declared.role, Role::Target(_));
                    claimed.extend((is_own && (declared.is_array || mode != Mode::Read)).then_some(variable));
                }),
                _ if stays_whole(statement, self.variables, self.settings.device()) => {}
                _ => statement.blocks().into_iter().for_each(|inner| self.claim_in(inner)),
            }
            claimed.retain(|variable| !self.is_on_device(*variable));
            self.moved.extend(claimed);
        }
    }

    /// Neighbouring statements share one launch, and scalars that only they use stay in its registers.
    fn gather(&mut self, block: &mut Block, uses: &FxHashMap<VarId, usize>) {
        let mut run = Block::default();
        for mut statement in std::mem::take(&mut block.statements) {
            if !is_launch(&statement) && self.follows(&statement) {
                run.statements.push(statement);
                continue;
            }
            self.close(&mut run, block, uses);
            if !is_launch(&statement) && !stays_whole(&statement, self.variables, self.settings.device()) {
                statement.blocks_mut().into_iter().for_each(|inner| self.gather(inner, uses));
            }
            block.statements.push(statement);
        }
        self.close(&mut run, block, uses);
    }

    fn close(&mut self, run: &mut Block, block: &mut Block, uses: &FxHashMap<VarId, usize>) {
        if run.is_empty() {
            return;
        }
        let within = use_counts(run);
        let is_confined = |local: &mut VarId| {
            let declared = &self.variables[*local];
            !declared.is_array && !declared.may_alias() && within.get(local).is_some_and(|count| *count == uses[local])
        };
        run.locals = block.locals.extract_if(.., is_confined).collect();
        run.locals.iter().for_each(|local| _ = self.moved.remove(local));
        block.statements.push(launched(std::mem::take(run), Shape::OneThread));
    }
}
