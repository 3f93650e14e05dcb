//! Loops, conditionals and the assignments of symbols.

use sdfg_analysis::names::{self, Use};
use sdfg_ir::{BinaryOp, BlockId, BlockKind, Branch, Code, Expr, ExprKind, Loop, Name, Program, Region, StatementKind};

use super::count::{Role, Tally, Value, Variable, has};
use super::sum::Span;
use super::walk::{Jump, Walker, may_count};

pub const UNCOUNTED: &str = "a loop does not count up to a known end";
const LEFT_EARLY: &str = "a loop may be left early";

/// A loop that steps one symbol while a condition holds.
pub struct Counting<'e> {
    pub name: &'e Name,
    pub condition: &'e Expr,
    pub next: &'e Expr,
}

/// The symbols that a block may assign, with a name for each assignment.
pub fn assigned_in(program: &Program, id: BlockId) -> Vec<Name> {
    let mut assigned: Vec<_> = program[id].regions().into_iter().flat_map(|it| assigned_within(program, it)).collect();
    if let BlockKind::Loop(repeated) = &program[id].kind {
        assigned.extend(repeated.variable.clone());
        repeated.init.iter().chain(&repeated.update).for_each(|code| assigned.extend(assigned_by(code)));
    }
    assigned
}

pub fn assigned_within(program: &Program, region: &Region) -> Vec<Name> {
    let own = region.transitions.iter().flat_map(|it| &it.assignments).map(|(name, _)| name.clone());
    own.chain(region.blocks.iter().flat_map(|&id| assigned_in(program, id))).collect()
}

pub fn assigned_by(code: &Code) -> Vec<Name> {
    if !names::is_understood(code) {
        return code.words().map(Name::from).collect();
    }
    let mut assigned = Vec::new();
    names::in_code(code, &mut |usage, name, _| assigned.extend((usage == Use::Write).then(|| name.clone())));
    assigned
}

fn only_assignment(code: &Code) -> Option<(Name, Expr)> {
    let [statement] = code.statements.as_deref()? else { return None };
    match &statement.kind {
        StatementKind::Assign { targets, value } if targets.len() == 1 => {
            Some((targets[0].as_name()?.clone(), value.clone()))
        }
        StatementKind::Update { target, op, value } => {
            Some((target.as_name()?.clone(), Expr::binary(*op, target.clone(), value.clone())))
        }
        _ => None,
    }
}

impl<'a> Walker<'a> {
    pub fn block(&mut self, id: BlockId) -> Tally {
        let mut jump = |jump| {
            self.jump = self.jump.max(jump);
            Tally::default()
        };
        match &self.program[id].kind {
            BlockKind::Break => jump(Jump::Break),
            BlockKind::Continue => jump(Jump::Continue),
            BlockKind::Return => jump(Jump::Return),
            BlockKind::State(state) => self.scope(id, state, None),
            BlockKind::Loop(repeated) => self.looped(id, repeated),
            BlockKind::Conditional(branches) => self.branches(branches),
            BlockKind::Region(_, region) => self.region(region),
            BlockKind::Unknown(_) => Tally::unknown("a block is of an unknown type"),
        }
    }

    pub fn assign(&mut self, assignments: &[(Name, Expr)]) {
        let values = self.assigned_values(assignments);
        self.names.extend(values);
    }

    /// All are computed before any is assigned.
    pub fn assigned_values(&mut self, assignments: &[(Name, Expr)]) -> Vec<(Name, Value)> {
        let values: Vec<_> = assignments.iter().map(|(_, value)| self.value_of_code(value)).collect();
        self.serial += 1;
        let kept = |((name, _), value): (&(Name, Expr), Value)| {
            // A symbol whose value only a run can tell goes by its own name.
            let is_known = may_count(self.graph(), name) && !has(&value, Role::Opaque);
            (name.clone(), if is_known { value } else { self.opaque(name.clone()) })
        };
        assignments.iter().zip(values).map(kept).collect()
    }

    fn branches(&mut self, branches: &'a [Branch]) -> Tally {
        let (before, mut furthest) = (self.jump, self.jump);
        let (mut walked, mut assigned) = (Vec::new(), Vec::new());
        for Branch { condition, body, .. } in branches {
            let test = condition.as_ref().map(|it| (self.control(it), self.outcomes(it)));
            let own = assigned_within(self.program, body);
            let kept = own.iter().map(|name| (name.clone(), self.value(&Expr::name(name.clone())))).collect();
            self.jump = before;
            walked.push((test, self.with(kept, |this| this.region(body))));
            furthest = furthest.max(self.jump);
            assigned.extend(own);
        }
        self.jump = furthest;
        self.forget(&assigned);
        walked.into_iter().rfold(Tally::default(), |otherwise, (test, then)| match test {
            Some((tested, outcomes)) => tested + self.choice(outcomes, then, otherwise),
            None => then,
        })
    }

    fn looped(&mut self, id: BlockId, repeated: &'a Loop) -> Tally {
        match repeated.init.as_ref().map(|code| (only_assignment(code), code)) {
            Some((Some(assignment), _)) => self.assign(&[assignment]),
            Some((None, code)) => self.forget(&assigned_by(code)),
            None => {}
        }
        let in_body = assigned_within(self.program, &repeated.body);
        let update = repeated.update.as_ref().and_then(only_assignment);
        let counting = update.as_ref().filter(|(name, _)| !repeated.inverted && !in_body.contains(name));
        let counting = counting.map(|(name, next)| Counting { name, condition: &repeated.condition, next });
        let changing: Vec<_> = in_body.into_iter().chain(repeated.update.iter().flat_map(assigned_by)).collect();
        let before = std::mem::take(&mut self.jump);
        let tally = self.iterations(counting, &changing, |this| this.region(&repeated.body));
        let tally = if self.jump >= Jump::Break { tally.at_most(LEFT_EARLY) } else { tally };
        self.jump = if self.jump == Jump::Return { Jump::Return } else { before };
        self.forget(&assigned_in(self.program, id));
        tally
    }

    /// Of a loop that assigns `changing`.
    pub fn iterations(
        &mut self,
        counting: Option<Counting>,
        changing: &[Name],
        body: impl FnOnce(&mut Self) -> Tally,
    ) -> Tally {
        let counted = counting.and_then(|it| Some((it.name, self.span_of(&it, changing)?)));
        let tally = match counted {
            Some((name, span)) => self.repeat(name, &span, |this| {
                this.forget(changing.iter().filter(|other| *other != name));
                body(this)
            }),
            None => {
                self.forget(changing);
                body(self).map(|count| count.however_often(UNCOUNTED))
            }
        };
        self.forget(changing);
        tally
    }

    fn span_of(&mut self, &Counting { name, condition, next }: &Counting, changing: &[Name]) -> Option<Span> {
        let is_unsteady = |expr: &Expr| {
            let changes = |other: &Name| other != name && changing.contains(other);
            let is_data = |other: &Name| self.graph().data.contains_key(other) && !self.names.contains_key(other);
            expr.any(|it| it.as_name().is_some_and(|other| changes(other) || is_data(other)))
        };
        let ExprKind::Binary(op, left, right) = condition.kind() else { return None };
        if is_unsteady(condition) || is_unsteady(next) {
            return None;
        }
        let start = self.value(&Expr::name(name.clone()));
        let current = Variable { name: name.clone(), role: Role::Counter, serial: u32::MAX };
        let mut values = None;
        self.with(vec![(name.clone(), Value::variable(current.clone()))], |this| {
            values = Some([left, right, next].map(|expr| this.value_of_code(expr)));
            Tally::default()
        });
        let [left, right, next] = values?;
        // The loop runs while this is at least 0.
        let room = match op {
            BinaryOp::Lt => right - left - 1,
            BinaryOp::Le => right - left,
            BinaryOp::Gt => left - right - 1,
            BinaryOp::Ge => left - right,
            _ => return None,
        };
        let ((slope, bound), (growth, step)) = (room.linear_in(&current)?, next.linear_in(&current)?);
        let last = match (slope.as_constant()?, step.as_constant()) {
            (-1, None | Some(1..)) => bound,
            (1, Some(..0)) => -bound,
            _ => return None,
        };
        growth.is(1).then_some(Span { start, last, step })
    }
}
