//! Chooses which loops get threads, so that neighbouring threads touch neighbouring elements.

use sdfg_kernel::{Block, For, Level, Mode, Sharers, Space, StatementKind, Variables};

use crate::Settings;
use crate::dependence::{Context, Sharing, Touches, enter, inside};
use crate::offload::ability::{is_parallel, knows_threads};
use crate::strides::cost_along;

/// A shorter loop leaves most of a warp idle.
const SHORTEST: i64 = 16;

pub struct Nests<'a> {
    pub variables: &'a Variables,
    pub settings: Settings,
    pub is_spelled_out: bool,
}

/// Gives the loops of a nest their sharers, outermost first, and returns the last.
fn mark<'f>(each: &'f mut For, sharers: &[Option<Sharers>], context: &mut Context) -> &'f mut For {
    each.mapping.sharers = sharers[0];
    enter(each, context);
    if sharers.len() == 1 {
        return each;
    }
    let StatementKind::For(inner) = &mut each.body.statements[0].kind else { unreachable!("it is a nest") };
    mark(inner, &sharers[1..], context)
}

/// How many of the loops can be counted as one.
fn box_depth(loops: &[&For]) -> usize {
    let is_fixed = |at: &usize| {
        let names_outer = |bound: &&sdfg_kernel::Index| loops[..*at].iter().any(|outer| bound.mentions(&outer.counter));
        *at == 0 || !loops[*at].bounds().iter().any(|bound| names_outer(bound) || !bound.is_total())
    };
    (0..loops.len()).take_while(is_fixed).count()
}

fn is_short(each: &For) -> bool {
    each.is_shorter_than(SHORTEST)
}

impl Nests<'_> {
    /// The loop, and those that follow it in its nest and are parallel too.
    fn parallel_nest<'f>(&self, each: &'f For, context: &mut Context) -> Vec<&'f For> {
        let mut nest = vec![each];
        for inner in each.nest().skip(1) {
            enter(nest[nest.len() - 1], context);
            let is_of_block = |it: &For| it.requests.level == Some(Level::Block);
            if is_of_block(inner) != is_of_block(each) || !is_parallel(inner, self.variables, context, self.settings) {
                context.pop();
                break;
            }
            nest.push(inner);
        }
        (1..nest.len()).for_each(|_| context.pop());
        nest
    }

    /// Whether threads do better along a loop deeper within than along the nest, or than with a slice of memory each.
    pub fn is_better_within(&self, each: &For, context: &mut Context) -> bool {
        let nest = self.parallel_nest(each, context);
        let body = &nest[nest.len() - 1].body;
        let (private, mut has_large_array) = (body.locals_within(), false);
        body.for_each_use(&mut |used| {
            if let sdfg_kernel::Use::Memory(place, ..) = used {
                has_large_array |= private.contains(&place.variable) && place.layout.size.as_constant().is_none();
            }
        });
        // Barriers are placed by the names of arrays, which a pointer hides.
        let is_plain = !private.iter().any(|it| self.variables[*it].may_alias());
        body.any(|statement| match &statement.kind {
            StatementKind::For(inner) if inner.independent && !is_short(inner) && is_plain => {
                let outer = nest.iter().filter(|it| !is_short(it)).map(|it| cost_along(it.counter, inner)).min();
                has_large_array || outer.is_none_or(|outer| cost_along(inner.counter, inner) < outer)
            }
            _ => false,
        })
    }

    /// Unless `is_free`, the last loop takes the first axis, as the shape of the graph's blocks expects.
    pub fn along_axes(&self, root: &mut For, context: &mut Context, is_free: bool) {
        let nest = self.parallel_nest(root, context);
        let (last, innermost) = (nest.len() - 1, nest[nest.len() - 1]);
        let fitness = |at: &usize| (is_short(nest[*at]), cost_along(nest[*at].counter, innermost));
        let first = (0..=last).rev().min_by_key(fitness).filter(|_| is_free).unwrap_or(last);
        let second = if first == last { first.checked_sub(1) } else { Some(first + 1) };
        let mut sharers = vec![None; nest.len()];
        sharers[first] = Some(Sharers::Axis(0));
        if let Some(second) = second {
            sharers[second] = Some(Sharers::Axis(1));
            let (before, after) = (0..first.min(second), first.max(second) + 1..nest.len());
            let rest = if before.len() >= after.len() { before } else { after };
            let depth = box_depth(&nest[rest.clone()]);
            sharers[rest][..depth].fill(Some(Sharers::Axis(2)));
        }
        mark(root, &sharers, context);
        sharers.iter().for_each(|_| context.pop());
    }

    pub fn among_blocks(&self, root: &mut For, context: &mut Context) {
        let sharers = vec![Some(Sharers::Blocks); box_depth(&self.parallel_nest(root, context))];
        let innermost = mark(root, &sharers, context);
        self.in_team(&mut innermost.body, context, Sharers::Threads);
        sharers.iter().for_each(|_| context.pop());
    }

    pub fn in_team(&self, block: &mut Block, context: &mut Context, team: Sharers) {
        for statement in &mut block.statements {
            match &mut statement.kind {
                StatementKind::For(each) if self.suits_team(each, context, team) => {
                    let sharers = vec![Some(team); box_depth(&self.parallel_nest(each, context))];
                    mark(each, &sharers, context);
                    sharers.iter().for_each(|_| context.pop());
                }
                StatementKind::For(each) => inside(each, context, |each, it| self.in_team(&mut each.body, it, team)),
                StatementKind::Scoped(..) => {}
                _ => statement.blocks_mut().into_iter().for_each(|inner| self.in_team(inner, context, team)),
            }
        }
    }

    fn suits_team(&self, each: &For, context: &mut Context, team: Sharers) -> bool {
        if !is_parallel(each, self.variables, context, self.settings) {
            return false;
        }
        if !self.is_spelled_out {
            // Each thread of a block has its own copy of the scalars around the loop.
            let shared = Touches::of(&each.body, self.variables).shared(each, context);
            let sets_scalar =
                shared.iter().any(|(it, sharing)| *sharing == Sharing::Conflict && !self.variables[*it].is_array);
            return team != Sharers::Threads || !sets_scalar && !self.is_better_within(each, context);
        }
        // Beside the graph's own loops of a block, only copies and fills of memory are shared out.
        let (private, mut is_of_memory) = (each.body.locals_within(), true);
        each.body.for_each_variable(&mut |variable, mode| {
            is_of_memory &=
                mode == Mode::Read || self.variables[variable].space != Space::Own || private.contains(&variable);
        });
        let has_own = each.body.any(|it| super::is_block_loop(it) || knows_threads(it));
        each.requests.level == Some(Level::Block) || is_of_memory && !has_own
    }
}
