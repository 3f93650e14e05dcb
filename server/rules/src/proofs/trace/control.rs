//! Follows loops, conditionals and assignments.

use sdfg_analysis::names::{self, Use};
use sdfg_ir::poly::{Op, Poly};
use sdfg_ir::{
    BinaryOp, BlockId, BlockKind, Branch, Expr, ExprKind, Location, Loop, Name, NodeKind, Origin, Part, Program,
    UnaryOp,
};

use super::builder::Builder;
use super::{EndlessLoop, FrameId, FrameKind, Span, Test, Value};
use crate::assignments::{assigned_by, assigned_in, assigned_within, sole_assignment};

/// For a later branch or transition, that none before it is taken is an unknown condition. A frame for each of those
/// would take quadratic time.
pub(super) const MOST_ALTERNATIVES: usize = 32;

/// What a loop does with one symbol.
pub(super) struct Counting<'a> {
    pub name: &'a Name,
    pub start: Value,
    pub condition: &'a Expr,
    /// The symbol's value in the next iteration.
    pub next: Expr,
    pub place: Location,
}

/// Whether a block may be left by a jump of a kind that `counts`.
pub(super) fn jumps(program: &Program, id: BlockId, counts: fn(&BlockKind) -> bool) -> bool {
    let block = &program[id];
    let inner: fn(&BlockKind) -> bool = match block.kind {
        BlockKind::Break | BlockKind::Continue | BlockKind::Return | BlockKind::Unknown(_) => {
            return counts(&block.kind);
        }
        BlockKind::Loop(_) => |kind| matches!(kind, BlockKind::Return),
        _ => counts,
    };
    block.regions().into_iter().flat_map(|region| &region.blocks).any(|&id| jumps(program, id, inner))
}

impl<'a> Builder<'a> {
    pub fn graph(&mut self, frame: FrameId) {
        let at = self.names.at;
        let hooks = [&at.graph.global_code, &at.graph.init_code, &at.graph.exit_code];
        hooks.into_iter().flat_map(|hooks| hooks.values()).for_each(|code| self.escape_words(code));
        self.trace.walked.insert(at.id);
        if at.graph.lost_declarations {
            self.trace.incomplete.insert(at.id);
        }
        for outer in at.outward().filter(|outer| !outer.constants.is_empty()) {
            at.graph.data.keys().filter(|name| outer.constants.contains_key(*name)).for_each(|name| self.escape(name));
        }
        self.region(&at.graph.body, frame);
        self.trace.used.extend(self.names.used.take());
    }

    pub fn block(&mut self, id: BlockId, frame: FrameId) {
        let program = self.names.at.program;
        let (block, mark) = (&program[id], self.names.mark());
        match &block.kind {
            BlockKind::State(_) => return self.state(self.states[&id], frame),
            BlockKind::Loop(repeated) => self.repeat(repeated, block.origin, frame),
            BlockKind::Conditional(branches) => self.choose(branches, frame),
            BlockKind::Region(_, region) => self.region(region, frame),
            BlockKind::Unknown(_) => drop(self.trace.incomplete.insert(self.names.at.id)),
            BlockKind::Break | BlockKind::Continue | BlockKind::Return => {}
        }
        self.names.undo(mark);
        assigned_in(program, id).iter().for_each(|name| self.forget(name));
    }

    fn choose(&mut self, branches: &'a [Branch], outer: FrameId) {
        let mut frame = outer;
        for (position, branch) in branches.iter().enumerate() {
            if position >= MOST_ALTERNATIVES {
                frame = self.frame(outer, FrameKind::Unknown);
            }
            let Some(condition) = &branch.condition else { return self.region(&branch.body, frame) };
            let place = branch.origin.part(Part::Condition);
            self.control_reads(condition, &place, frame);
            self.test(condition, place);
            let taken = self.assuming(frame, condition, true);
            self.region(&branch.body, taken);
            frame = self.assuming(frame, condition, false);
        }
    }

    pub fn test(&mut self, condition: &'a Expr, place: Location) {
        let needs = self.needs(condition, true);
        if !needs.is_empty() {
            self.trace.tests.push(Test { place, condition, needs });
        }
    }

    /// Values that are at least 0 wherever a condition has this outcome.
    pub fn needs(&self, condition: &Expr, outcome: bool) -> Vec<Value> {
        use BinaryOp::*;
        let (op, left, right) = match condition.kind() {
            ExprKind::Unary(UnaryOp::Not, inner) => return self.needs(inner, !outcome),
            ExprKind::Binary(op, left, right) => (*op, left, right),
            _ => return Vec::new(),
        };
        if matches!((op, outcome), (And, true) | (Or, false)) {
            return [self.needs(left, outcome), self.needs(right, outcome)].concat();
        }
        let sides = self.names.value_of_code(left).zip(self.names.value_of_code(right));
        let Some(excess) = sides.map(|(left, right)| left - right) else { return Vec::new() };
        match (op, outcome) {
            (Lt, true) | (Ge, false) => vec![-excess - 1],
            (Le, true) | (Gt, false) => vec![-excess],
            (Gt, true) | (Le, false) => vec![excess - 1],
            (Ge, true) | (Lt, false) => vec![excess],
            (Eq, true) | (Ne, false) => vec![-excess.clone(), excess],
            _ => Vec::new(),
        }
    }

    fn repeat(&mut self, repeated: &'a Loop, origin: Origin, outer: FrameId) {
        let program = self.names.at.program;
        let place = origin.part(Part::Condition);
        let in_body = assigned_within(program, &repeated.body);
        let [init, update] = [&repeated.init, &repeated.update].map(|code| code.as_ref().and_then(sole_assignment));
        let counting = init.zip(update).and_then(|((name, start), (updated, next))| {
            let start = self.names.value_of_code(&start);
            let is_plain = name == updated && !repeated.inverted && !in_body.contains(name);
            let (condition, place) = (&repeated.condition, place.clone());
            is_plain.then(|| Counting { name, start: self.or_opaque(name, start), condition, next, place })
        });
        let mut frame = self.frame(outer, FrameKind::Repeats);
        let leaves = |kind: &BlockKind| !matches!(kind, BlockKind::Continue);
        let breaks = repeated.body.blocks.iter().any(|&id| jumps(program, id, leaves));
        if !breaks && let Some(counter) = self.stands_still(repeated, &in_body) {
            let entered = self.assuming(frame, &repeated.condition, true);
            self.trace.endless.push(EndlessLoop { frame: entered, place: place.clone(), counter });
        }
        for code in repeated.init.iter().chain(&repeated.update) {
            assigned_by(program, code).iter().for_each(|name| self.forget(name));
            self.escape_words(code);
        }
        in_body.iter().chain(&repeated.variable).for_each(|name| self.forget(name));
        let tested = if repeated.inverted { self.frame(frame, FrameKind::Unknown) } else { frame };
        self.control_reads(&repeated.condition, &place, tested);
        frame = match counting.filter(|_| !breaks) {
            Some(counting) => self.count(counting, frame),
            None => self.frame(frame, FrameKind::Unknown),
        };
        self.region(&repeated.body, frame);
    }

    /// The first symbol of a condition that names only symbols, none of which the loop assigns.
    fn stands_still(&self, repeated: &Loop, in_body: &[Name]) -> Option<Name> {
        let at = self.names.at;
        // The reader may have lost what assigns it.
        let has_update = repeated.update.as_ref().and_then(sole_assignment).is_some();
        if at.graph.lost_declarations || !has_update && (repeated.variable.is_some() || repeated.update.is_some()) {
            return None;
        }
        let updated: Vec<Name> = repeated.update.iter().flat_map(|code| assigned_by(at.program, code)).collect();
        let (mut tested, mut may_change) = (Vec::new(), false);
        names::in_expr(&repeated.condition, &mut |usage, name, _| {
            tested.push(name.clone());
            may_change |= usage != Use::Read
                || at.graph.data.contains_key(name)
                || in_body.contains(name)
                || updated.contains(name);
        });
        let first = tested.first().filter(|_| !may_change)?;
        let states = at.program.blocks_within(&repeated.body).into_iter().filter_map(|id| self.states.get(&id));
        let mut assigned = states.flat_map(|state| state.nodes()).flat_map(|(_, node)| match &node.kind {
            NodeKind::Tasklet(tasklet) => assigned_by(at.program, &tasklet.code),
            _ => Vec::new(),
        });
        (!assigned.any(|name| tested.contains(&name))).then(|| first.clone())
    }

    /// The frame of the body of a loop that only its condition ends. What the loop assigns has been forgotten.
    pub fn count(&mut self, counting: Counting, repeats: FrameId) -> FrameId {
        let Counting { name, start, condition, next, place } = counting;
        let first_variable = self.trace.frames[repeats].first_variable;
        let is_fixed = |value: &Value| !value.any_variable(|&variable| variable >= first_variable);
        let course = || {
            let current = *self.names.get(name)?.as_variable()?;
            let [need] = <[Value; 1]>::try_from(self.needs(condition, true)).ok()?;
            let (slope, bound) = need.linear_in(&current)?;
            let step = self.names.value_of_code(&next)? - Poly::variable(current);
            let is_whole = !matches!(condition.kind(), ExprKind::Binary(BinaryOp::And, ..));
            let rises = slope.as_constant().filter(|slope| slope.abs() == 1)? < 0;
            (is_whole && is_fixed(&bound) && is_fixed(&step)).then_some((rises, bound, step))
        };
        let span = course().and_then(|(rises, bound, step)| match step.as_constant() {
            Some(step) if step == 0 || (step > 0) != rises => {
                let entered = if rises { bound - &start } else { bound + &start };
                let entered = Poly::op(Op::Less, (-1).into(), entered);
                let frame = self.frame(repeats, FrameKind::Holds(entered, Vec::new()));
                self.trace.endless.push(EndlessLoop { frame, place: place.clone(), counter: name.clone() });
                None
            }
            None if !rises => None,
            _ => Some(Span { start, last: if rises { bound } else { -bound }, step }),
        });
        self.counting(repeats, name, span, place)
    }
}
