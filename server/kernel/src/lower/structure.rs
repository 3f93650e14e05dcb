//! Finds the sequences, conditionals and loops in a state machine. What has no such structure keeps its jumps.

use std::mem::take;

use sdfg_ir::{Origin, UnaryOp};

use crate::{Block, Label, Statement, StatementKind, Value};

/// Structure that would nest deeper than this stays as jumps, which cost passes and compilers no depth.
const DEEPEST: usize = 32;
/// Each alternative of a choice nests within the one before it, so a longer choice is made in parts.
pub(super) const MOST_ALTERNATIVES: usize = 64;

/// A block with the transitions that leave it.
pub(super) struct Step {
    label: Label,
    origin: Origin,
    body: Block,
    /// How deep the conditionals and loops that it has absorbed nest, at most.
    depth: usize,
    /// The first whose condition holds is taken, and the last always holds. Empty once the step is absorbed.
    arms: Vec<Arm>,
}

pub(super) struct Arm {
    pub condition: Value,
    pub body: Block,
    /// `None` leaves the machine.
    pub target: Option<usize>,
}

impl Arm {
    fn always(body: Block, target: Option<usize>) -> Self {
        Arm { condition: Value::truth(true), body, target }
    }
}

impl Step {
    pub fn new(label: Label, origin: Origin, body: Block, mut arms: Vec<Arm>) -> Self {
        // A transition without a condition is the `else` of the others, wherever it is listed.
        arms.sort_by_key(|arm| arm.condition.is(1));
        if let [first, second] = arms.as_mut_slice() {
            let negates = |a: &Arm, b: &Arm| Value::unary(UnaryOp::Not, a.condition.clone()) == b.condition;
            if negates(first, second) || negates(second, first) {
                second.condition = Value::truth(true);
            }
        }
        match arms.iter().position(|arm| arm.condition.is(1)) {
            Some(last) => arms.truncate(last + 1),
            None => arms.push(Arm::always(Block::default(), None)),
        }
        Step { label, origin, body, arms, depth: 0 }
    }

    pub fn has_too_many_arms(&self) -> bool {
        self.arms.len() > MOST_ALTERNATIVES
    }

    /// Moves the last arms to a new step, which will have this number and is reached by a jump.
    pub fn split_off(&mut self, label: Label, number: usize) -> Step {
        let arms = self.arms.split_off(self.arms.len() - MOST_ALTERNATIVES);
        self.arms.push(Arm::always(Block::default(), Some(number)));
        Step { label, origin: self.origin, body: Block::default(), arms, depth: DEEPEST }
    }
}

/// It starts at step 0.
pub(super) struct Machine {
    steps: Vec<Step>,
    /// How many arms lead to each step; the start counts as one.
    entries: Vec<usize>,
}

impl Machine {
    pub fn new(steps: Vec<Step>) -> Self {
        let mut entries = vec![0; steps.len()];
        let targets = steps.iter().flat_map(|step| &step.arms).filter_map(|arm| arm.target);
        targets.chain([0]).for_each(|target| entries[target] += 1);
        Machine { steps, entries }
    }

    pub fn into_block(mut self, end: Label) -> Block {
        let mut changed = true;
        while take(&mut changed) {
            for step in 0..self.steps.len() {
                while self.join_next(step) || self.absorb_branch(step) || self.form_if(step) || self.form_loop(step) {
                    changed = true;
                }
            }
        }
        if let [Arm { target: None, .. }] = self.steps[0].arms.as_slice() {
            let Step { mut body, mut arms, .. } = self.steps.swap_remove(0);
            body.append(arms.remove(0).body);
            return body;
        }
        self.into_jumps(end)
    }

    /// The step that an arm of `from` leads to, if nothing else does.
    fn only_entered_from(&self, from: usize, arm: &Arm) -> Option<usize> {
        arm.target.filter(|&target| target != from && self.entries[target] == 1)
    }

    fn inherit_depth(&mut self, at: usize, absorbed: usize, levels: usize) {
        self.steps[at].depth = self.steps[at].depth.max(self.steps[absorbed].depth + levels);
    }

    fn join_next(&mut self, at: usize) -> bool {
        let [arm] = self.steps[at].arms.as_slice() else { return false };
        let Some(next) = self.only_entered_from(at, arm) else { return false };
        let (body, arms) = (take(&mut self.steps[next].body), take(&mut self.steps[next].arms));
        self.inherit_depth(at, next, 0);
        let step = &mut self.steps[at];
        let arm = std::mem::replace(&mut step.arms, arms).remove(0);
        step.body.append(arm.body);
        step.body.append(body);
        true
    }

    /// Moves straight code into the one arm that leads to it.
    fn absorb_branch(&mut self, at: usize) -> bool {
        let straight = |(index, arm)| {
            let next = self.only_entered_from(at, arm).filter(|next| self.steps[*next].depth < DEEPEST)?;
            matches!(self.steps[next].arms.as_slice(), [only] if only.target != Some(next)).then_some((index, next))
        };
        let Some((index, next)) = self.steps[at].arms.iter().enumerate().find_map(straight) else { return false };
        let (body, leaving) = (take(&mut self.steps[next].body), self.steps[next].arms.remove(0));
        self.inherit_depth(at, next, 1);
        let arm = &mut self.steps[at].arms[index];
        arm.body.append(body);
        arm.body.append(leaving.body);
        arm.target = leaving.target;
        true
    }

    /// Merges the last two arms where they meet again.
    fn form_if(&mut self, at: usize) -> bool {
        let step = &mut self.steps[at];
        let [.., then, otherwise] = step.arms.as_mut_slice() else { return false };
        if then.target != otherwise.target {
            return false;
        }
        let choice = StatementKind::If(then.condition.clone(), take(&mut then.body), take(&mut otherwise.body));
        *then = Arm::always(choice.at(step.origin).into(), then.target);
        if let Some(target) = then.target {
            self.entries[target] -= 1;
        }
        step.arms.pop();
        true
    }

    fn form_loop(&mut self, at: usize) -> bool {
        let step = &mut self.steps[at];
        let [first, second] = step.arms.as_mut_slice() else { return false };
        let (condition, again, onward) = match (first.target == Some(at), second.target == Some(at)) {
            (true, false) => (first.condition.clone(), first, second),
            (false, true) => (Value::unary(UnaryOp::Not, first.condition.clone()), second, first),
            _ => return false,
        };
        // A `break` in here belongs to a loop around the machine.
        if breaks(&step.body) || breaks(&again.body) {
            return false;
        }
        let repeated = if step.body.is_empty() {
            StatementKind::While(condition, take(&mut again.body))
        } else {
            let (mut body, leave) = (take(&mut step.body), StatementKind::Break.at(step.origin).into());
            let test = StatementKind::If(Value::unary(UnaryOp::Not, condition), leave, Block::default());
            body.statements.push(test.at(step.origin));
            body.append(take(&mut again.body));
            StatementKind::While(Value::truth(true), body)
        };
        step.body.statements.push(repeated.at(step.origin));
        step.arms = vec![Arm::always(take(&mut onward.body), onward.target)];
        self.entries[at] -= 1;
        true
    }

    fn into_jumps(self, end: Label) -> Block {
        let labels: Vec<_> = self.steps.iter().map(|step| step.label.clone()).collect();
        let origin = self.steps[0].origin;
        let section = |Step { label, origin, mut body, arms, .. }: Step| {
            let jumps = arms.into_iter().rfold(None, |otherwise, Arm { condition, mut body, target }| {
                body.statements.push(StatementKind::Goto(target.map_or(&end, |it| &labels[it]).clone()).at(origin));
                Some(match otherwise {
                    Some(otherwise) => StatementKind::If(condition, body, otherwise).at(origin).into(),
                    None => body,
                })
            });
            body.append(jumps?);
            Some((label, body))
        };
        let mut sections: Vec<_> = self.steps.into_iter().filter_map(section).collect();
        sections.push((end, Block::default()));
        StatementKind::Labelled(sections).at(origin).into()
    }
}

fn breaks(block: &Block) -> bool {
    block.statements.iter().any(|statement: &Statement| match statement.kind {
        StatementKind::Break => true,
        StatementKind::While(..) | StatementKind::For(_) => false,
        _ => statement.blocks().into_iter().any(breaks),
    })
}
