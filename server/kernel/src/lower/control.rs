//! Graphs, regions, loops and conditionals.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use sdfg_ir::{
    BinaryOp, BlockId, BlockKind, Branch, Code, Expr, Loop, Name, Prim, Region, StatementKind as Python, UnaryOp,
};

use super::structure::{Arm, MOST_ALTERNATIVES, Machine, Step};
use super::{Lowerer, Result};
use crate::{Block, Place, StatementKind, Value, VarId};

impl<'p> Lowerer<'p> {
    /// The current frame's graph, whose arguments are defined.
    pub(super) fn graph_body(&mut self) -> Result<()> {
        let graph = self.frame.graph;
        self.graph_hooks()?;
        self.define_transients(None);
        let end = self.label(format!("end_of_{}", graph.name));
        self.frame.end = Some(end.clone());
        self.timed(&graph.extras, ("SDFG", &graph.name), |this| {
            let body = this.block_of(|this| this.region(&graph.body))?;
            this.emit_escapable(body, end);
            Ok(())
        })?;
        self.block.locals.append(&mut self.frame.locals);
        Ok(())
    }

    fn region(&mut self, region: &'p Region) -> Result<()> {
        let Some(start) = region.start else {
            return if region.blocks.is_empty() { Ok(()) } else { self.unsupported("this region has no start block") };
        };
        let mut leaving: FxHashMap<BlockId, Vec<_>> = FxHashMap::default();
        for transition in &region.transitions {
            leaving.entry(transition.source).or_default().push(transition);
        }
        // Depth first from the start, which is the order in which undeclared symbols get their types.
        let (mut order, mut numbers, mut pending) = (Vec::new(), FxHashMap::default(), vec![start]);
        while let Some(block) = pending.pop() {
            if let Entry::Vacant(number) = numbers.entry(block) {
                number.insert(order.len());
                order.push(block);
                pending.extend(leaving.get(&block).into_iter().flatten().rev().map(|it| it.destination));
            }
        }
        let mut steps = Vec::new();
        for block in order {
            let origin = self.program[block].origin;
            let mut body = self.block_of(|this| {
                this.attempt(origin, |this| this.control_block(block));
                Ok(())
            })?;
            let mut arms = Vec::new();
            for transition in leaving.remove(&block).unwrap_or_default() {
                self.attempt(transition.origin, |this| {
                    let condition = transition.condition.as_ref().map(|it| this.capture(|this| this.value(it)));
                    let (steps, condition) = condition.transpose()?.unwrap_or((Block::default(), Value::truth(true)));
                    body.append(this.unless_taken(&arms, steps));
                    let assignments = this.block_of(|this| {
                        transition.assignments.iter().try_for_each(|(name, value)| this.assign_symbol(name, value))
                    })?;
                    let target = Some(numbers[&transition.destination]);
                    arms.push(Arm { condition: condition.cast(Prim::Bool), body: assignments, target });
                    Ok(())
                });
            }
            steps.push(Step::new(self.label(self.program[block].label.clone()), origin, body, arms));
        }
        for at in 0..steps.len() {
            while steps[at].has_too_many_arms() {
                let number = steps.len();
                let rest = steps[at].split_off(self.label("otherwise"), number);
                steps.push(rest);
            }
        }
        let end = self.label("done");
        let structured = Machine::new(steps).into_block(end);
        self.block.append(structured);
        Ok(())
    }

    /// What a condition loads may exist only when the conditions before it fail.
    fn unless_taken(&self, earlier: &[Arm], mut steps: Block) -> Block {
        let conditions = earlier.iter().map(|arm| arm.condition.clone()).filter(|condition| !condition.is_literal());
        if !steps.is_empty()
            && let Some(taken) = conditions.reduce(|any, next| Value::binary(BinaryOp::Or, any, next))
        {
            let guarded = Block { locals: Vec::new(), statements: std::mem::take(&mut steps.statements) };
            steps
                .statements
                .push(StatementKind::If(Value::unary(UnaryOp::Not, taken), guarded, Block::default()).at(self.origin));
        }
        steps
    }

    fn control_block(&mut self, id: BlockId) -> Result<()> {
        let block = &self.program[id];
        match &block.kind {
            BlockKind::State(state) => {
                self.timed(&block.extras, ("State", &block.label), |this| this.state(id, state))?
            }
            BlockKind::Loop(repeated) => return self.repeat(repeated),
            BlockKind::Conditional(branches) => return self.branches(branches),
            BlockKind::Region(_, region) => return self.region(region),
            BlockKind::Break | BlockKind::Continue if self.frame.loops.is_empty() => {
                return self.unsupported("this block leaves a loop that it is not in");
            }
            BlockKind::Break => self.emit(StatementKind::Break),
            BlockKind::Continue => self.emit(StatementKind::Goto(self.frame.loops[self.frame.loops.len() - 1].clone())),
            BlockKind::Return => self.emit(StatementKind::Goto(self.frame.end.clone().expect("the graph has begun"))),
            BlockKind::Unknown(kind) => return self.unsupported(format!("cannot generate code for a `{kind}` block")),
        }
        Ok(())
    }

    fn assign_symbol(&mut self, name: &Name, value: &Expr) -> Result<()> {
        if self.frame.graph.data.contains_key(name) {
            return self.unsupported(format!("`{name}` is data, and is assigned here as a symbol"));
        }
        let value = self.value(value)?;
        let variable = self.symbol_variable(name, value.ty)?;
        self.write(Place::scalar(variable), value, None)
    }

    /// A loop's init or update.
    fn loop_code(&mut self, code: Option<&Code>) -> Result<Block> {
        let statements = code.and_then(|code| code.statements.as_deref());
        self.block_of(|this| {
            if statements.is_none() && code.is_some_and(|code| !code.is_blank()) {
                return this.unsupported("a loop's init and update must be Python");
            }
            statements.into_iter().flatten().try_for_each(|statement| {
                let (target, value) = match &statement.kind {
                    Python::Pass => return Ok(()),
                    Python::Assign { targets, value } if targets.len() == 1 => (targets[0].as_name(), value.clone()),
                    Python::Update { target, op, value } => {
                        (target.as_name(), Expr::binary(*op, target.clone(), value.clone()))
                    }
                    _ => (None, Expr::int(0)),
                };
                match target {
                    Some(name) => this.assign_symbol(name, &value),
                    None => this.unsupported("a loop's init and update can only assign to symbols"),
                }
            })
        })
    }

    fn repeat(&mut self, repeated: &'p Loop) -> Result<()> {
        let init = self.loop_code(repeated.init.as_ref())?;
        self.block.append(init);
        let next = self.label("next");
        self.frame.loops.push(next.clone());
        let iteration = self.block_of(|this| this.region(&repeated.body));
        self.frame.loops.pop();
        let mut body = self.block_of(|this| {
            this.emit_escapable(iteration?, next);
            Ok(())
        })?;
        let test = self.capture(|this| this.value(&repeated.condition))?;
        let update = self.loop_code(repeated.update.as_ref())?;
        if !repeated.inverted {
            body.append(update);
            self.emit_while(test, body);
            return Ok(());
        }
        let test = self.break_unless(test);
        let ending = if repeated.update_before_condition { [update, test] } else { [test, update] };
        ending.into_iter().for_each(|part| body.append(part));
        self.emit(StatementKind::While(Value::truth(true), body));
        Ok(())
    }

    /// `test` is a condition with the statements that compute it.
    pub(super) fn emit_while(&mut self, test: (Block, Value), body: Block) {
        if test.0.is_empty() {
            return self.emit(StatementKind::While(test.1.cast(Prim::Bool), body));
        }
        let mut tested = self.break_unless(test);
        tested.append(body);
        self.emit(StatementKind::While(Value::truth(true), tested));
    }

    fn break_unless(&self, (mut block, condition): (Block, Value)) -> Block {
        let leave = StatementKind::Break.at(self.origin).into();
        let fails = Value::unary(UnaryOp::Not, condition);
        block.statements.push(StatementKind::If(fails, leave, Block::default()).at(self.origin));
        block
    }

    fn branches(&mut self, branches: &'p [Branch]) -> Result<()> {
        if branches.len() <= MOST_ALTERNATIVES {
            return self.first_that_holds(branches, None);
        }
        let is_open = self.hold("is_undecided", Value::truth(true));
        for part in branches.chunks(MOST_ALTERNATIVES) {
            let choice = self.block_of(|this| {
                this.assign(Place::scalar(is_open), Value::truth(false));
                this.first_that_holds(part, Some(is_open))
            })?;
            self.emit(StatementKind::If(self.variables.load(Place::scalar(is_open)), choice, Block::default()));
        }
        Ok(())
    }

    /// If none does, it sets the flag.
    fn first_that_holds(&mut self, branches: &'p [Branch], flag: Option<VarId>) -> Result<()> {
        let Some((first, others)) = branches.split_first() else {
            flag.into_iter().for_each(|flag| self.assign(Place::scalar(flag), Value::truth(true)));
            return Ok(());
        };
        let Some(condition) = &first.condition else { return self.region(&first.body) };
        let condition = self.value(condition)?.cast(Prim::Bool);
        let then = self.block_of(|this| this.region(&first.body))?;
        let otherwise = self.block_of(|this| this.first_that_holds(others, flag))?;
        self.emit(StatementKind::If(condition, then, otherwise));
        Ok(())
    }
}
