//! Fills in the extents of a launch, from what the host can know of its loops.

use sdfg_ir::poly::Op;
use sdfg_kernel::{Block, For, Index, Launch, Shape, Sharers, Space, StatementKind, Variables};

use super::{WARP, collapse, is_block_loop};
use crate::effects::Effects;
use crate::offload::sizes::Estimator;

/// The guess for a loop whose length the host cannot know.
const UNKNOWN_LENGTH: i64 = 1 << 14;
const UNKNOWN_INNER_LENGTH: i64 = 128;
const LARGEST_BLOCK: i64 = 1024;
const USUAL_BLOCK: i64 = 256;

/// A nest of loops that are shared out as one.
struct Group {
    sharers: Sharers,
    /// At most, if the host can tell.
    length: Option<Index>,
    /// The graph gives it to the threads of a block.
    is_block_loop: bool,
}

/// Returns whether the block has a thread for each iteration of the graph's own loops.
pub fn measure(launch: &mut Launch, body: &Block, is_spelled_out: bool, variables: &Variables) -> bool {
    let mut found: Vec<Group> = Vec::new();
    let mut estimator = Estimator::new(Effects::of_block(body, variables), variables);
    let mut members: Vec<*const For> = Vec::new();
    for outermost in &body.statements {
        estimator.walk(outermost, &mut |estimator, statement| {
            let StatementKind::For(each) = &statement.kind else { return };
            let Some(sharers) = each.mapping.sharers.filter(|_| !members.contains(&std::ptr::from_ref(each))) else {
                return;
            };
            let group: Vec<_> = each.nest().take_while(|it| it.mapping.sharers == Some(sharers)).collect();
            members.extend(group.iter().map(|it| std::ptr::from_ref(*it)));
            let is_root = std::ptr::eq(statement, &body.statements[0]) && !matches!(launch.shape, Shape::Team(_));
            // What lies deeper may divide by zero where it is never reached.
            let count = |(at, each): (usize, &&For)| {
                let most = estimator.greatest(&collapse::count(each, group.len() > 1));
                most.filter(|most| {
                    is_root && at == 0 || most.is_total() && !most.any_variable(|it| variables[*it].space != Space::Own)
                })
            };
            let length = group.iter().enumerate().map(count).product();
            found.push(Group { sharers, length, is_block_loop: is_block_loop(statement) });
        });
    }
    let of = |wanted: Sharers| found.iter().filter(move |it| it.sharers == wanted);
    let extent = |wanted, unknown: i64| of(wanted).next().map(|it| it.length.clone().unwrap_or(unknown.into()));
    match &mut launch.shape {
        Shape::Threads { range, .. } => {
            *range = (0..3).map_while(|at| extent(Sharers::Axis(at), UNKNOWN_INNER_LENGTH)).collect()
        }
        Shape::Blocks { count, size } => {
            *count = extent(Sharers::Blocks, UNKNOWN_LENGTH).unwrap_or(1.into());
            let lengths = of(Sharers::Threads).filter(|it| it.is_block_loop || !is_spelled_out);
            let longest =
                lengths.map(|it| it.length.as_ref().and_then(Index::as_constant).unwrap_or(UNKNOWN_INNER_LENGTH)).max();
            let longest = longest.unwrap_or(WARP).clamp(1, LARGEST_BLOCK);
            if *size == 1 {
                *size = if is_spelled_out { longest } else { ((longest + WARP - 1) / WARP * WARP).min(USUAL_BLOCK) };
            }
        }
        Shape::Team(longest) => {
            let mut lengths: Vec<_> =
                of(Sharers::Axis(0)).map(|it| it.length.clone().unwrap_or(UNKNOWN_LENGTH.into())).collect();
            lengths.sort();
            lengths.dedup();
            *longest = lengths.into_iter().reduce(|a, b| Index::op(Op::Max, a, b)).unwrap_or(1.into());
        }
        Shape::OneThread => {}
    }
    let Shape::Blocks { size, .. } = launch.shape else { return true };
    of(Sharers::Threads)
        .filter(|it| it.is_block_loop)
        .all(|it| it.length.as_ref().and_then(Index::as_constant).is_some_and(|it| it <= size))
}
