//! Gives each launch its shape, and each of its parallel loops the threads or blocks that share it out.

mod collapse;
mod extents;
mod locals;
mod nests;

use sdfg_ir::{Diagnostic, UNSUPPORTED};
use sdfg_kernel::{Block, Kernel, Level, Owner, Scoping, Shape, Sharers, Statement, StatementKind, Variables};

use self::locals::{Cooperation, Locals};
use self::nests::Nests;
use super::GpuSettings;
use super::barriers::{Pending, Team};
use super::memory;
use super::updates::Updates;
use crate::dependence::{Context, inside};
use crate::effects::VarSet;
use crate::offload::ability::knows_threads;
use crate::offload::sizes;
use crate::{Settings, accumulate};

const WARP: i64 = 32;
/// Beyond this many blocks, a reduction does better with more work for each thread.
const MOST_REDUCING_BLOCKS: i64 = 1024;

struct Shaper<'a> {
    variables: &'a mut Variables,
    settings: Settings,
    errors: Vec<Diagnostic>,
}

pub fn shape_launches(kernel: &mut Kernel, settings: GpuSettings) -> Vec<Diagnostic> {
    let mut shaper = Shaper { variables: &mut kernel.variables, settings: settings.common, errors: Vec::new() };
    shaper.host(&mut kernel.body, &mut Context::default());
    shaper.errors
}

fn is_block_loop(statement: &Statement) -> bool {
    matches!(&statement.kind, StatementKind::For(each) if each.requests.level == Some(Level::Block))
}

impl Shaper<'_> {
    fn host(&mut self, block: &mut Block, context: &mut Context) {
        for statement in &mut block.statements {
            match &mut statement.kind {
                StatementKind::For(each) => inside(each, context, |each, it| self.host(&mut each.body, it)),
                StatementKind::Scoped(Scoping::Launch(_), _) => self.launch(statement, context),
                _ => statement.blocks_mut().into_iter().for_each(|inner| self.host(inner, context)),
            }
        }
    }

    fn launch(&mut self, statement: &mut Statement, context: &mut Context) {
        let sizes = sizes::of_private_arrays(statement, self.variables)
            .expect("it was launched because the host can tell them");
        let (origin, knows_threads) = (statement.origin, statement.any(knows_threads));
        let StatementKind::Scoped(Scoping::Launch(launch), body) = &mut statement.kind else { return };
        // The graph has given each thread its part, and means a register to be each thread's own.
        let is_spelled_out = body.statements[0].blocks().into_iter().any(|inner| inner.any(is_block_loop));
        let may_rearrange =
            self.settings.optimize && !knows_threads && !body.any(|it| matches!(it.kind, StatementKind::Native(_)));
        if let (Shape::Threads { .. }, StatementKind::For(root)) = (&launch.shape, &mut body.statements[0].kind) {
            if may_rearrange {
                inside(root, context, |root, it| {
                    accumulate::hoist_in(&mut root.body, it, self.variables, self.settings)
                });
            }
            let nests = Nests { variables: self.variables, settings: self.settings, is_spelled_out };
            if is_spelled_out || may_rearrange && nests.is_better_within(root, context) {
                nests.among_blocks(root, context);
                launch.shape = Shape::Blocks { count: 0.into(), size: root.requests.block.iter().product() };
            } else {
                let block = if root.requests.block.is_empty() && knows_threads {
                    vec![WARP]
                } else {
                    root.requests.block.clone()
                };
                nests.along_axes(root, context, block.is_empty());
                launch.shape = Shape::Threads { range: Vec::new(), block };
            }
        } else if may_rearrange {
            accumulate::hoist_in(body, context, self.variables, self.settings);
        }
        if let Shape::Team(_) = launch.shape {
            Nests { variables: self.variables, settings: self.settings, is_spelled_out }.in_team(
                body,
                context,
                Sharers::Axis(0),
            );
        }
        let fits_block = extents::measure(launch, body, is_spelled_out, self.variables);
        let owner = match launch.shape {
            Shape::Blocks { .. } => Owner::Block,
            Shape::Team(_) => Owner::Grid,
            _ => Owner::Thread,
        };
        let locals = Locals::of(body, context, Cooperation { owner, is_spelled_out, knows_threads }, self.variables);
        if let Some(message) = locals.objection(body, fits_block) {
            self.errors.push(Diagnostic::new(&UNSUPPORTED, origin, message));
        }
        let Locals { shared, replicated, .. } = locals;
        memory::assign(launch, body, sizes, (owner, &shared), self.variables);
        let always_runs = owner == Owner::Thread;
        let mut updates =
            Updates { variables: self.variables, replicated: &replicated, always_runs, has_reduction: false };
        updates.protect(body, context, &VarSet::default(), true);
        if updates.has_reduction {
            launch.most_blocks.get_or_insert(MOST_REDUCING_BLOCKS);
        }
        if owner != Owner::Thread {
            Team { variables: self.variables, owner }.block(body, &mut Pending::default());
        }
        collapse::nests_in(body, self.variables);
    }
}
