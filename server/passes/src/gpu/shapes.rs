//! Gives each launch its shape, and each of its parallel loops the threads or blocks that share it out.

mod collapse;
mod nests;

use sdfg_ir::poly::Op;
use sdfg_ir::{Diagnostic, UNSUPPORTED};
use sdfg_kernel::{
    Block, For, Index, Kernel, Launch, Level, Mode, Owner, Scoping, Shape, Sharers, Space, Statement, StatementKind,
    Variables,
};

use self::nests::{Nests, nest_of};
use super::ability::{knows_threads, names};
use super::barriers::{Pending, Team};
use super::memory::{self, Estimator};
use super::updates::{Updates, is_shared_out};
use super::{GpuSettings, has};
use crate::dependence::{Context, inside};
use crate::effects::{Effects, VarSet};
use crate::{Settings, accumulate};

/// The guess for a loop whose length the host cannot know.
const UNKNOWN_LENGTH: i64 = 1 << 14;
const UNKNOWN_INNER_LENGTH: i64 = 128;
const LARGEST_BLOCK: i64 = 1024;
const USUAL_BLOCK: i64 = 256;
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
        let sizes = memory::sizes(statement, self.variables).expect("it was launched because the host can tell them");
        let (origin, knows_threads) = (statement.origin, has(statement, knows_threads));
        let StatementKind::Scoped(Scoping::Launch(launch), body) = &mut statement.kind else { return };
        // The graph has given each thread its part, and means a register to be each thread's own.
        let is_spelled_out = body.statements[0].blocks().into_iter().any(|inner| inner.any(is_block_loop));
        let may_rearrange = self.settings.optimize && !knows_threads;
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
        self.measure(launch, body, is_spelled_out);
        if knows_threads && !has_known_numbers(body) {
            let message = "code can name only `threadIdx.x` and `blockDim.x`, and only where blocks have one dimension";
            self.errors.push(Diagnostic::new(&UNSUPPORTED, origin, message).help("use the parameters of the maps"));
        }
        let owner = match launch.shape {
            Shape::Blocks { .. } => Owner::Block,
            Shape::Team(_) => Owner::Grid,
            _ => Owner::Thread,
        };
        let (shared, replicated) = self.divide(body, owner, is_spelled_out);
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

    /// Of the locals outside the loops that threads share out: those in common, and those that each thread has a copy of.
    fn divide(&self, body: &Block, owner: Owner, is_spelled_out: bool) -> (VarSet, VarSet) {
        fn collect(block: &Block, locals: &mut VarSet, written: &mut VarSet) {
            locals.extend(&block.locals);
            for statement in &block.statements {
                if is_shared_out(statement) {
                    statement.for_each_use(&mut |used| {
                        used.for_each_variable(&mut |it, mode| written.extend((mode != Mode::Read).then_some(it)));
                    });
                } else {
                    statement.blocks().into_iter().for_each(|inner| collect(inner, locals, written));
                }
            }
        }
        let (mut locals, mut written) = Default::default();
        if owner != Owner::Thread {
            collect(body, &mut locals, &mut written);
        }
        locals.into_iter().partition(|local| match owner {
            Owner::Block if is_spelled_out => self.variables[*local].space != Space::Own,
            Owner::Grid if written.contains(local) => true,
            _ => self.variables[*local].is_array,
        })
    }

    /// Fills in the extents of the shape.
    fn measure(&self, launch: &mut Launch, body: &Block, is_spelled_out: bool) {
        let mut found: Vec<(Sharers, Option<Index>, bool)> = Vec::new();
        let mut estimator = Estimator::new(Effects::of_block(body, self.variables), self.variables);
        let mut members: Vec<*const For> = Vec::new();
        for outermost in &body.statements {
            estimator.walk(outermost, &mut |estimator, statement| {
                let StatementKind::For(each) = &statement.kind else { return };
                let Some(sharers) = each.mapping.sharers.filter(|_| !members.contains(&std::ptr::from_ref(each)))
                else {
                    return;
                };
                let group: Vec<_> = nest_of(each).take_while(|it| it.mapping.sharers == Some(sharers)).collect();
                members.extend(group.iter().map(|it| std::ptr::from_ref(*it)));
                let is_root = std::ptr::eq(statement, &body.statements[0]) && !matches!(launch.shape, Shape::Team(_));
                // What lies deeper may divide by zero where it is never reached.
                let count = |(at, each): (usize, &&For)| {
                    let most = estimator.greatest(&collapse::count(each, group.len() > 1));
                    most.filter(|most| {
                        is_root && at == 0
                            || most.is_total() && !most.any_variable(|it| self.variables[*it].space != Space::Own)
                    })
                };
                found.push((sharers, group.iter().enumerate().map(count).product(), is_block_loop(statement)));
            });
        }
        let of = |wanted: Sharers| found.iter().filter(move |it| it.0 == wanted);
        let extent = |wanted, unknown: i64| of(wanted).next().map(|it| it.1.clone().unwrap_or(unknown.into()));
        match &mut launch.shape {
            Shape::Threads { range, .. } => {
                *range = (0..3).map_while(|at| extent(Sharers::Axis(at), UNKNOWN_INNER_LENGTH)).collect()
            }
            Shape::Blocks { count, size } => {
                *count = extent(Sharers::Blocks, UNKNOWN_LENGTH).unwrap_or(1.into());
                let lengths = of(Sharers::Threads).filter(|it| it.2 || !is_spelled_out);
                let longest =
                    lengths.map(|it| it.1.as_ref().and_then(Index::as_constant).unwrap_or(UNKNOWN_INNER_LENGTH)).max();
                let longest = longest.unwrap_or(WARP).clamp(1, LARGEST_BLOCK);
                if *size == 1 {
                    *size =
                        if is_spelled_out { longest } else { ((longest + WARP - 1) / WARP * WARP).min(USUAL_BLOCK) };
                }
            }
            Shape::Team(longest) => {
                let mut lengths: Vec<_> =
                    of(Sharers::Axis(0)).map(|it| it.1.clone().unwrap_or(UNKNOWN_LENGTH.into())).collect();
                lengths.sort();
                lengths.dedup();
                *longest = lengths.into_iter().reduce(|a, b| Index::op(Op::Max, a, b)).unwrap_or(1.into());
            }
            Shape::OneThread => {}
        }
    }
}

/// Whether the numbers of threads that the user's code names are those that DaCe would give them.
fn has_known_numbers(body: &Block) -> bool {
    let is_deep = |statement: &Statement| match &statement.kind {
        StatementKind::For(each) if is_shared_out(statement) && each.requests.level.is_some() => {
            each.inner().is_some_and(|inner| inner.mapping.sharers.is_some())
        }
        _ => false,
    };
    let names_other = body.any(|it| names(it, &["blockIdx", "gridDim", "Idx.y", "Idx.z", "Dim.y", "Dim.z"]));
    !(names_other || body.any(is_deep) && body.any(|it| names(it, &["threadIdx", "blockDim"])))
}
