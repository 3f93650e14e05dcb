//! Chooses the loops that become kernels.

use sdfg_kernel::{Block, For, Kernel, Level, Scoping, Shape, Space, Statement, StatementKind, Variables};

use super::{GpuSettings, launched};
use crate::dependence::{Context, inside};
use crate::offload::ability::{for_each_outer, is_parallel, knows_threads, private_to, runs_on_device};

/// A loop with fewer iterations cannot keep a device busy, so the loops within it are launched instead.
const FEWEST_ITERATIONS: i64 = 32;

struct Chooser<'a> {
    variables: &'a Variables,
    settings: GpuSettings,
}

pub fn form(kernel: &mut Kernel, settings: GpuSettings) {
    Chooser { variables: &kernel.variables, settings }.block(&mut kernel.body, &mut Context::default());
}

fn has_level(statement: &Statement, level: Level) -> bool {
    statement.any(|it| matches!(&it.kind, StatementKind::For(each) if each.requests.level == Some(level)))
}

fn is_loop(statement: &Statement) -> bool {
    matches!(statement.kind, StatementKind::For(_))
}

impl Chooser<'_> {
    fn block(&self, block: &mut Block, context: &mut Context) {
        for mut statement in std::mem::take(&mut block.statements) {
            if let Some(shape) = self.shape(&statement, context) {
                let body = match statement.kind {
                    StatementKind::Scoped(Scoping::Persistent, body) => body,
                    _ => statement.into(),
                };
                block.statements.extend((!body.is_empty()).then(|| launched(body, shape)));
                continue;
            }
            match &mut statement.kind {
                StatementKind::For(each) => inside(each, context, |each, context| self.block(&mut each.body, context)),
                // Its maps mean the same as launches of their own.
                StatementKind::Scoped(Scoping::Persistent, body) => {
                    self.block(body, context);
                    block.append(std::mem::take(body));
                    continue;
                }
                // The host has one thread for the device.
                StatementKind::Scoped(Scoping::Team(_) | Scoping::Fabric(_), _) => {}
                _ => statement.blocks_mut().into_iter().for_each(|inner| self.block(inner, context)),
            }
            block.statements.push(statement);
        }
    }

    /// The kind of launch that the statement becomes, with extents that are yet to be found.
    fn shape(&self, statement: &Statement, context: &mut Context) -> Option<Shape> {
        let (team, threads) = (Shape::Team(0.into()), Shape::Threads { range: Vec::new(), block: Vec::new() });
        let (shape, is_meant) = match &statement.kind {
            StatementKind::Scoped(Scoping::Persistent, _) if !has_level(statement, Level::Block) => (team, true),
            StatementKind::For(each) if each.independent && each.requests.level.is_some() => (threads, true),
            StatementKind::For(_) | StatementKind::While(..) if !self.wants_device(statement) => return None,
            StatementKind::For(each) if self.is_root(each, context) && !has_level(statement, Level::Grid) => {
                (threads, false)
            }
            StatementKind::For(_) | StatementKind::While(..) if self.repeats_small_loops(statement) => (team, false),
            _ => return None,
        };
        runs_on_device(statement, self.variables, is_meant).then_some(shape)
    }

    fn wants_device(&self, statement: &Statement) -> bool {
        let mut wants = false;
        for_each_outer(statement, |variable, _| {
            let declared = &self.variables[variable];
            wants |= declared.is_array && (self.settings.offloads || declared.space == Space::Device);
        });
        wants
    }

    fn is_root(&self, each: &For, context: &mut Context) -> bool {
        let nest = std::iter::successors(Some(each), |it| it.inner().filter(|it| it.independent));
        let count = nest.clone().try_fold(1i64, |all, it| Some(all.saturating_mul(it.iterations().as_constant()?)));
        let innermost = nest.last().unwrap_or(each);
        let has_more = innermost.body.any(|it| matches!(&it.kind, StatementKind::For(it) if it.independent));
        !(has_more && count.is_some_and(|count| count < FEWEST_ITERATIONS))
            && is_parallel(each, self.variables, context, self.settings.common)
    }

    /// Loops of one dimension take about as long as their launches, so a barrier between them is better.
    fn repeats_small_loops(&self, statement: &Statement) -> bool {
        let has_parallel = |is_deep: bool| {
            statement.blocks().into_iter().any(|body| {
                body.any(|it| matches!(&it.kind, StatementKind::For(it) if it.independent && it.body.any(is_loop) == is_deep))
            })
        };
        self.settings.common.optimize
            && !statement.any(|it| knows_threads(it) || matches!(it.kind, StatementKind::Native(_)))
            && !private_to(statement).iter().any(|it| self.variables[*it].may_alias())
            && !has_level(statement, Level::Block)
            && has_parallel(false)
            && !has_parallel(true)
    }
}
