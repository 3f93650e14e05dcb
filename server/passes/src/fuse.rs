//! Fuses independent loops of equal length that share data, where they meet only within the same iteration.

use rustc_hash::FxHashMap;
use sdfg_kernel::{Block, For, Index, Kernel, Remarks, Role, Statement, StatementKind, VarId, Variables};

use crate::dependence::{Context, Touches, for_each_block};
use crate::effects::Effects;

/// How far back a loop looks for a partner.
const WINDOW: usize = 48;
/// Larger bodies run out of registers, and make this pass slow.
const MOST_VARIABLES: usize = 400;

pub const NOT_FUSED: &str =
    "is not fused with the loop that fills its temporary, as it may need another iteration's element";

/// Why two loops should fuse. A weaker reason waits, as one fusion can rule out another.
#[derive(Clone, Copy)]
enum Reason {
    /// The first fills a temporary that only the second reads.
    Temporary,
    Written,
    Read,
}

/// Returns whether any did.
pub fn fuse_loops(kernel: &mut Kernel) -> bool {
    let (Kernel { variables, body, remarks, .. }, mut has_fused) = (kernel, false);
    for_each_block(body, &mut Context::default(), &mut |block, context| {
        if block.statements.iter().filter(|statement| as_loop(statement).is_some()).count() > 1 {
            let before = block.statements.len();
            fuse_block(block, context, variables, remarks);
            has_fused |= block.statements.len() < before;
        }
    });
    has_fused
}

/// Only the block's own loops, as a trial of which nothing is said.
pub fn fuse_in(block: &mut Block, variables: &Variables) {
    fuse_block(block, &mut Context::default(), variables, &mut Remarks::default());
}

struct Fuser<'a> {
    variables: &'a Variables,
    context: &'a mut Context,
    remarks: &'a mut Remarks,
    done: Vec<(Statement, Effects)>,
    /// How many of the block's statements mention each variable.
    users: FxHashMap<VarId, usize>,
}

fn fuse_block(block: &mut Block, context: &mut Context, variables: &Variables, remarks: &mut Remarks) {
    let with_effects = |statement| {
        let effects = Effects::of(&statement, variables);
        (statement, effects)
    };
    let done: Vec<_> = block.statements.drain(..).map(with_effects).collect();
    let mut users = FxHashMap::default();
    done.iter().flat_map(|(_, effects)| effects.mentioned()).for_each(|it| *users.entry(*it).or_default() += 1);
    let mut fuser = Fuser { variables, context, remarks, done, users };
    for reason in [Reason::Temporary, Reason::Temporary, Reason::Written, Reason::Read] {
        for item in std::mem::take(&mut fuser.done) {
            fuser.done.push(item);
            let mut at = Some(fuser.done.len() - 1);
            while let Some(second) = at {
                at = fuser.fuse_backward(second, reason);
            }
        }
    }
    block.statements = fuser.done.into_iter().map(|(statement, _)| statement).collect();
}

fn as_loop(statement: &Statement) -> Option<&For> {
    match &statement.kind {
        StatementKind::For(each) if each.independent && !each.requests.insists => Some(each),
        _ => None,
    }
}

impl Fuser<'_> {
    /// Fuses the loop at `second` into an earlier one, and says where the result is.
    fn fuse_backward(&mut self, second: usize, reason: Reason) -> Option<usize> {
        as_loop(&self.done[second].0)?;
        (second.saturating_sub(WINDOW)..second).rev().find_map(|first| self.try_pair(first, second, reason))
    }

    fn try_pair(&mut self, first: usize, second: usize, reason: Reason) -> Option<usize> {
        let ((a, a_effects), (b, b_effects)) = (&self.done[first], &self.done[second]);
        let (a, b) = (as_loop(a)?, as_loop(b)?);
        let bounds_change = |each: &For, by: &Effects| each.bounds().iter().any(|it| by.changes(it));
        if a.step != b.step
            || &a.last - &a.start != &b.last - &b.start
            || !self.is_worthwhile(a_effects, b_effects, reason)
            || bounds_change(a, b_effects)
            || bounds_change(b, a_effects)
        {
            return None;
        }
        let follows = self.must_follow(first, second)?;
        let mut body = b.body.clone();
        body.substitute(b.counter, &(Index::variable(a.counter) - &a.start + &b.start));
        if Touches::of(&a.body, self.variables).crosses(&Touches::of(&body, self.variables), a, self.context) {
            if matches!(reason, Reason::Temporary) {
                self.remarks.could_not(self.done[second].0.origin, NOT_FUSED);
            }
            return None;
        }
        let (gone, added) = self.done.remove(second);
        self.remarks.did(gone.origin, "is fused into an earlier loop");
        let (statement, effects) = &mut self.done[first];
        statement.absorb(gone.origins());
        let StatementKind::For(fused) = &mut statement.kind else { unreachable!("it is a loop") };
        fused.body.append(body);
        fused.title = "".into();
        added.mentioned().filter(|it| effects.mentions(it)).for_each(|it| *self.users.entry(*it).or_default() -= 1);
        effects.merge(&added);
        let moved: Vec<_> = self.done.drain(first..second).zip(follows).collect();
        let (after, before): (Vec<_>, Vec<_>) = moved.into_iter().partition(|(_, follows)| *follows);
        let position = first + before.len();
        self.done.splice(first..first, before.into_iter().chain(after).map(|(item, _)| item));
        Some(position)
    }

    /// For the loop at `first` and each statement up to `second`, whether it depends on that loop. The others can go
    /// before the fused loop. `None` if the second loop needs one that cannot.
    fn must_follow(&self, first: usize, second: usize) -> Option<Vec<bool>> {
        // What is in the way is most often a direct user of both, which is quick to find.
        let [earlier, between @ .., later] = &self.done[first..=second] else { return None };
        if between.iter().any(|(_, effects)| earlier.1.conflicts(effects) && effects.conflicts(&later.1)) {
            return None;
        }
        let mut follows = vec![true];
        for (_, effects) in &self.done[first + 1..second] {
            let earlier = self.done[first..].iter().zip(&follows);
            let depends = earlier.into_iter().any(|((_, other), follows)| *follows && other.conflicts(effects));
            if depends && effects.conflicts(&self.done[second].1) {
                return None;
            }
            follows.push(depends);
        }
        Some(follows)
    }

    fn is_worthwhile(&self, first: &Effects, second: &Effects, reason: Reason) -> bool {
        let gains = |variable: &VarId| match reason {
            Reason::Temporary => {
                let is_temporary = matches!(self.variables[*variable].role, Role::Local | Role::Static);
                is_temporary && first.writes.contains(variable) && self.users[variable] == 2
            }
            Reason::Written => first.writes.contains(variable) || second.writes.contains(variable),
            Reason::Read => true,
        };
        first.writes.len() + second.writes.len() <= MOST_VARIABLES
            && !first.is_native
            && !second.is_native
            && second.mentioned().any(|it| self.variables[*it].is_array && first.mentions(it) && gains(it))
    }
}
