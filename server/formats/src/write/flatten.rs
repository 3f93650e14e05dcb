//! Turns loops, conditionals and regions into states and transitions.
//!
//! DaCe 1.0.2 loads them, but its code generators fail on every conditional from a file and on most loops.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::{
    BinaryOp, BlockId, BlockKind, Branch, Code, Diagnostic, Expr, ExprKind, Location, Loop, Name, Origin, Part,
    Program, Region, StatementKind, Transition, UnaryOp,
};

use super::edit::empty_state;
use crate::NOT_WRITABLE;

pub fn flattened(original: &Program) -> Result<Cow<'_, Program>, Vec<Diagnostic>> {
    let (mut program, mut refusals) = (Cow::Borrowed(original), Vec::new());
    for (id, graph) in original.graphs.iter() {
        let is_flat = graph.body.blocks.iter().all(|&block| original[block].state().is_some());
        let is_broken = original.regions(id).any(|region| region.start.is_none() && !region.blocks.is_empty());
        if is_flat || is_broken {
            continue;
        }
        let (flat, refusals) = (Region::default(), &mut refusals);
        let mut flattener = Flattener { original, program: program.to_mut(), flat, refusals };
        flattener.flat.start = flattener.region(&graph.body, None, None);
        flattener.program.graphs[id].body = without_dead_states(flattener.flat);
    }
    if refusals.is_empty() { Ok(program) } else { Err(refusals) }
}

/// The states that `break` and `continue` lead to.
#[derive(Clone, Copy)]
struct Jumps {
    exit: BlockId,
    next: BlockId,
}

struct Flattener<'a> {
    original: &'a Program,
    program: &'a mut Program,
    flat: Region,
    refusals: &'a mut Vec<Diagnostic>,
}

impl Flattener<'_> {
    /// Returns its first state. It goes on to `after` wherever none of a block's transitions is taken.
    fn region(&mut self, region: &Region, after: Option<BlockId>, jumps: Option<Jumps>) -> Option<BlockId> {
        let ends: FxHashMap<_, _> = region.blocks.iter().map(|&block| (block, self.block(block, jumps))).collect();
        let mut leaving = region.leaving();
        for block in &region.blocks {
            let Some(source) = ends[block].1 else { continue };
            let leaving = leaving.remove(block).unwrap_or_default();
            let moved = |it: &&Transition| Transition { source, destination: ends[&it.destination].0, ..(*it).clone() };
            self.flat.transitions.extend(leaving.iter().map(moved));
            let conditions: Option<Vec<&Expr>> = leaving.iter().map(|it| it.condition.as_ref()).collect();
            if let (Some(after), Some(conditions)) = (after, conditions.filter(|it| !are_opposite(it))) {
                self.join(source, after, none_of(conditions));
            }
        }
        region.start.map(|start| ends[&start].0).or(after)
    }

    /// Its first state, and the one that its transitions leave from. A jump has none.
    fn block(&mut self, id: BlockId, jumps: Option<Jumps>) -> (BlockId, Option<BlockId>) {
        let block = &self.original[id];
        if let BlockKind::State(_) | BlockKind::Unknown(_) = block.kind {
            self.flat.blocks.push(id);
            return (id, Some(id));
        }
        let first = self.state(block.origin);
        self.program.blocks[first].label = state_label(&block.label);
        let last = match (&block.kind, jumps) {
            (BlockKind::Loop(repeated), _) => Some(self.repeated(repeated, first)),
            (BlockKind::Conditional(branches), _) => Some(self.conditional(branches, first, jumps)),
            (BlockKind::Region(_, region), _) => {
                let last = self.state(block.origin);
                self.enter(first, None, region, last, jumps);
                Some(last)
            }
            (BlockKind::Break | BlockKind::Continue, Some(Jumps { exit, next })) => {
                self.join(first, if matches!(block.kind, BlockKind::Break) { exit } else { next }, None);
                None
            }
            (BlockKind::Break | BlockKind::Continue, None) => {
                self.refuse(block.origin, "this block jumps out of a loop, but lies in none", "remove it");
                None
            }
            // A graph ends at a state without transitions.
            _ => None,
        };
        (first, last)
    }

    fn conditional(&mut self, branches: &[Branch], first: BlockId, jumps: Option<Jumps>) -> BlockId {
        let (mut test, last) = (first, self.state(self.program[first].origin));
        for branch in branches {
            self.enter(test, branch.condition.clone(), &branch.body, last, jumps);
            let Some(condition) = &branch.condition else { return last };
            let otherwise = self.state(branch.origin);
            self.join(test, otherwise, Some(negated(condition)));
            test = otherwise;
        }
        self.join(test, last, None);
        last
    }

    /// In the shape that DaCe takes for a loop again: a guard with two transitions in and two out.
    fn repeated(&mut self, repeated: &Loop, first: BlockId) -> BlockId {
        let origin = self.program[first].origin;
        let [guard, top, next, exit] = [(); 4].map(|()| self.state(origin));
        let (init, update) = ((&repeated.init, Part::Init), (&repeated.update, Part::Update));
        self.assign(first, if repeated.inverted { top } else { guard }, init);
        self.enter(top, None, &repeated.body, next, Some(Jumps { exit, next }));
        let mut again = top;
        if repeated.inverted && !repeated.update_before_condition {
            again = self.state(origin);
            self.join(next, guard, None);
            self.assign(again, top, update);
        } else {
            self.assign(next, guard, update);
        }
        self.join(guard, again, Some(repeated.condition.clone()));
        self.join(guard, exit, Some(negated(&repeated.condition)));
        exit
    }

    /// A transition for each statement, as the assignments of one may not depend on each other.
    fn assign(&mut self, mut source: BlockId, destination: BlockId, (code, part): (&Option<Code>, Part)) {
        let origin = self.program[source].origin;
        let assignments = code.as_ref().filter(|code| !code.is_blank()).map_or(Some(Vec::new()), assignments);
        let Some(mut assignments) = assignments else {
            let message = "DaCe 1.0.2 starts and steps a loop only with assignments to symbols";
            return self.refuse(origin.part(part), message, "move the rest into a state, or convert with `--dace 2`");
        };
        let last = assignments.pop();
        for assignment in assignments {
            let between = self.state(origin);
            self.join(source, between, None).assignments.push(assignment);
            source = between;
        }
        self.join(source, destination, None).assignments.extend(last);
    }

    fn enter(&mut self, source: BlockId, condition: Option<Expr>, body: &Region, after: BlockId, jumps: Option<Jumps>) {
        let start = self.region(body, Some(after), jumps).unwrap_or(after);
        self.join(source, start, condition);
    }

    fn state(&mut self, origin: Origin) -> BlockId {
        let id = empty_state(self.program, origin);
        self.flat.blocks.push(id);
        id
    }

    fn join(&mut self, source: BlockId, destination: BlockId, condition: Option<Expr>) -> &mut Transition {
        let plain = Transition::plain(self.program[source].origin, source, destination);
        self.flat.transitions.push_mut(Transition { condition, ..plain })
    }

    fn refuse(&mut self, at: impl Into<Location>, message: &str, help: &str) {
        self.refusals.push(Diagnostic::new(&NOT_WRITABLE, at, message).help(help));
    }
}

/// A region may have any label, and a state only an identifier.
fn state_label(label: &str) -> Name {
    let lead = label.starts_with(|c: char| c.is_ascii_digit()).then_some('_');
    lead.into_iter().chain(label.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' })).collect()
}

/// `None` if the code does more than assign to names.
fn assignments(code: &Code) -> Option<Vec<(Name, Expr)>> {
    let statements = code.statements.as_ref()?.iter().filter(|statement| statement.kind != StatementKind::Pass);
    let assignments = statements.map(|statement| match &statement.kind {
        StatementKind::Assign { targets, value } if targets.len() == 1 => {
            Some((targets[0].as_name()?.clone(), value.clone()))
        }
        StatementKind::Update { target, op, value } => {
            Some((target.as_name()?.clone(), Expr::binary(*op, target.clone(), value.clone())))
        }
        _ => None,
    });
    assignments.collect()
}

fn negated(condition: &Expr) -> Expr {
    ExprKind::Unary(UnaryOp::Not, condition.clone()).into()
}

pub fn none_of<'a>(conditions: impl IntoIterator<Item = &'a Expr>) -> Option<Expr> {
    conditions.into_iter().map(negated).reduce(|left, right| Expr::binary(BinaryOp::And, left, right))
}

fn are_opposite(conditions: &[&Expr]) -> bool {
    matches!(conditions, [left, right] if negated(left) == **right || negated(right) == **left)
}

/// DaCe refuses a state that cannot be reached, such as the one after two branches that both return.
fn without_dead_states(mut region: Region) -> Region {
    let mut successors = FxHashMap::<BlockId, Vec<BlockId>>::default();
    region.transitions.iter().for_each(|it| successors.entry(it.source).or_default().push(it.destination));
    let (mut reached, mut pending) = (FxHashSet::default(), Vec::from_iter(region.start));
    while let Some(block) = pending.pop() {
        reached.insert(block);
        pending.extend(successors.remove(&block).into_iter().flatten());
    }
    region.blocks.retain(|block| reached.contains(block));
    region.transitions.retain(|transition| reached.contains(&transition.source));
    region
}
