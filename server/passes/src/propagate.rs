//! Replaces integer variables by what they are known to equal, and drops loops and branches that this decides.

use rustc_hash::FxHashMap;
use sdfg_ir::Prim;
use sdfg_kernel::{Block, Index, Kernel, Place, Rewrite, Statement, StatementKind, Value, ValueKind, VarId, Variables};

use crate::effects::Writes;

/// Longer expressions are better read, and computed, once.
const MOST_VARIABLES: usize = 4;

pub fn known_integers(kernel: &mut Kernel) {
    let (values, written_at) = Default::default();
    Knowledge { variables: &kernel.variables, values, written_at, now: 0 }.run(&mut kernel.body);
}

struct Knowledge<'a> {
    variables: &'a Variables,
    /// Each with the time of its assignment. It holds until the variable, or one in the value, is written again.
    values: FxHashMap<VarId, (Index, usize)>,
    written_at: FxHashMap<VarId, usize>,
    now: usize,
}

impl Knowledge<'_> {
    fn value_of(&self, variable: VarId) -> Option<Index> {
        let (value, time) = self.values.get(&variable)?;
        let is_stale = |other: &VarId| self.written_at.get(other).is_some_and(|written| written >= time);
        (self.written_at[&variable] == *time && !value.any_variable(is_stale)).then(|| value.clone())
    }

    fn forget(&mut self, writes: &Writes) {
        self.now += 1;
        self.written_at.extend(writes.0.iter().map(|variable| (*variable, self.now)));
    }

    fn run(&mut self, block: &mut Block) {
        let mut pending = std::mem::take(&mut block.statements);
        pending.reverse();
        while let Some(mut statement) = pending.pop() {
            let writes = Writes::of(&statement, self.variables);
            if matches!(statement.kind, StatementKind::For(_) | StatementKind::While(..)) {
                self.forget(&writes);
            }
            self.own_parts(&mut statement);
            if let Some(decided) = decided(&mut statement) {
                block.locals.extend(decided.locals);
                pending.extend(decided.statements.into_iter().rev());
                continue;
            }
            let is_labelled = matches!(statement.kind, StatementKind::Labelled(_));
            if is_labelled {
                self.forget(&writes);
            }
            for inner in statement.blocks_mut() {
                self.run(inner);
                self.forget(&Writes::of_block(inner, self.variables));
            }
            self.forget(&writes);
            self.learn(&statement);
            block.statements.push(statement);
        }
    }

    fn learn(&mut self, statement: &Statement) {
        let StatementKind::Assign(place, value) = &statement.kind else { return };
        let Some((variable, index)) = place.as_scalar().zip(value.as_index()) else { return };
        let mut mentions = 0;
        index.for_each_variable(&mut |_| mentions += 1);
        if value.ty.is_integer() && !self.variables[variable].may_alias() && mentions <= MOST_VARIABLES {
            self.values.insert(variable, (index, self.now));
        }
    }
}

impl Rewrite for Knowledge<'_> {
    fn variable(&mut self, variable: VarId) -> Option<Index> {
        self.value_of(variable)
    }

    /// An index computes in 64 bits, which would halve the vector lanes of arithmetic on narrower data.
    fn value(&mut self, value: &mut Value) {
        if let ValueKind::Load(place) = &value.kind
            && let Some(index) = self.value_of(place.variable)
        {
            *value = match index.as_variable() {
                Some(other) if self.variables[*other].ty == value.ty => self.variables.load(Place::scalar(*other)),
                None if value.ty != Prim::Int64 && index.as_constant().is_none() => return,
                _ => Value::index(index, value.ty),
            };
        }
    }
}

/// What remains of a loop that runs once or never, or of a branch on a literal.
fn decided(statement: &mut Statement) -> Option<Block> {
    match &mut statement.kind {
        StatementKind::For(each) => match each.iterations().as_constant()? {
            ..=0 => Some(Block::default()),
            1 if !each.requests.insists => {
                each.body.substitute(each.counter, &each.start);
                Some(std::mem::take(&mut each.body))
            }
            _ => None,
        },
        StatementKind::If(condition, then, otherwise) if condition.is_literal() => {
            Some(std::mem::take(if condition.is(0) { otherwise } else { then }))
        }
        _ => None,
    }
}
