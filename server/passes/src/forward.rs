//! Joins the chains of one-operator tasklets back into expressions.

use std::mem::take;

use rustc_hash::FxHashMap;
use sdfg_ir::Origin;
use sdfg_kernel::{Block, Kernel, Mode, Rewrite, Role, Statement, StatementKind, Value, ValueKind, VarId, Variables};

use crate::effects::{Writes, is_native, reads_outside};

/// A longer expression keeps its name, for the reader's sake.
const MOST_OPERANDS: usize = 8;
/// Copies and functions of one argument add no operand. A chain of them ends here, or joining it would take cubic time
/// and nest deeper than compilers allow.
const LONGEST_CHAIN: usize = 128;

pub fn single_uses(kernel: &mut Kernel) {
    let mut counts: FxHashMap<VarId, Count> = FxHashMap::default();
    kernel.body.for_each_variable(&mut |variable, mode| {
        let count = counts.entry(variable).or_default();
        count.reads += usize::from(mode != Mode::Write);
        count.writes += usize::from(mode != Mode::Read);
    });
    let (pending, written_at, outside, literals, origins, joined) = Default::default();
    Forwarder { variables: &kernel.variables, counts, pending, written_at, outside, literals, origins, joined }
        .run(&mut kernel.body);
}

#[derive(Default)]
struct Count {
    reads: usize,
    writes: usize,
}

struct Forwarder<'a> {
    variables: &'a Variables,
    counts: FxHashMap<VarId, Count>,
    /// Values from earlier in the current block, each with its statement's position.
    pending: FxHashMap<VarId, (Value, usize)>,
    written_at: FxHashMap<VarId, usize>,
    /// Those pending whose values the user's C++ may change.
    outside: Vec<VarId>,
    literals: FxHashMap<VarId, Value>,
    /// Of the statements that compute the pending values and the literals.
    origins: FxHashMap<VarId, Vec<Origin>>,
    /// The variables whose values have just gone into the current statement.
    joined: Vec<VarId>,
}

impl Forwarder<'_> {
    fn run(&mut self, block: &mut Block) {
        let outer = (take(&mut self.pending), take(&mut self.written_at), take(&mut self.outside));
        for (position, statement) in block.statements.iter_mut().enumerate() {
            self.join_copy(statement);
            // A `while` evaluates its condition again and again.
            if !matches!(statement.kind, StatementKind::While(..)) {
                self.own_parts(statement);
            }
            statement.absorb(self.joined.drain(..).flat_map(|variable| &self.origins[&variable]).copied());
            statement.blocks_mut().into_iter().for_each(|inner| self.run(inner));
            self.written_at.extend(Writes::of(statement, self.variables).0.iter().map(|it| (*it, position)));
            if !self.outside.is_empty() && statement.any(is_native) {
                self.outside.drain(..).for_each(|variable| _ = self.pending.remove(&variable));
            }
            if let StatementKind::Assign(place, value) = &statement.kind
                && let Some(variable) = place.as_scalar()
                && statement.absorbed.len() < LONGEST_CHAIN
            {
                self.offer(variable, value, position);
                self.origins.insert(variable, statement.origins().collect());
            }
        }
        (self.pending, self.written_at, self.outside) = outer;
    }

    /// However long an expression is, it needs no name just to be stored.
    fn join_copy(&mut self, statement: &mut Statement) {
        if let StatementKind::Assign(_, value) | StatementKind::Update(_, _, value) = &mut statement.kind
            && let ValueKind::Load(place) = &value.kind
            && let Some(known) = self.pending_value(&place.variable).filter(|known| !is_short(known))
        {
            let (variable, known) = (place.variable, known.clone());
            self.joined.push(variable);
            *value = known;
        }
    }

    fn pending_value(&self, variable: &VarId) -> Option<&Value> {
        self.pending.get(variable).filter(|(known, at)| self.still_holds(known, *at)).map(|(known, _)| known)
    }

    fn offer(&mut self, variable: VarId, value: &Value, position: usize) {
        let count = &self.counts[&variable];
        if count.writes > 1 || self.variables[variable].role != Role::Local || self.variables[variable].may_alias() {
            return;
        }
        let is_a_name = matches!(&value.kind, ValueKind::Load(place) if place.as_scalar().is_some());
        if value.is_literal() {
            self.literals.insert(variable, value.clone());
        } else if is_a_name || count.reads == 1 {
            self.pending.insert(variable, (value.clone(), position));
            self.outside.extend(reads_outside(value).then_some(variable));
        }
    }

    fn still_holds(&self, value: &Value, since: usize) -> bool {
        let mut holds = true;
        value.for_each_variable(&mut |variable, _| {
            holds &= self.written_at.get(&self.variables.memory_of(variable)).is_none_or(|at| *at < since);
        });
        holds
    }
}

fn is_short(value: &Value) -> bool {
    let (mut parts, mut operands) = (0, 0);
    value.walk(&mut |part| {
        parts += 1;
        operands += usize::from(part.operands().is_empty());
    });
    operands <= MOST_OPERANDS && parts <= LONGEST_CHAIN
}

impl Rewrite for Forwarder<'_> {
    fn value(&mut self, value: &mut Value) {
        let variable = match &value.kind {
            ValueKind::Load(place) => Some(&place.variable),
            ValueKind::Index(index) => index.as_variable(),
            ValueKind::Cast(operand) if operand.is_literal() => return *value = operand.clone().cast(value.ty),
            _ => None,
        };
        let Some(&variable) = variable else { return };
        if let Some(known) =
            self.pending_value(&variable).filter(|known| is_short(known)).or(self.literals.get(&variable))
        {
            *value = known.clone().cast(value.ty);
            self.joined.push(variable);
        }
    }
}
