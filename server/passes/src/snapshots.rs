//! Saves the few elements that keep a nest from overwriting the array that it reads.
//!
//! `A = f(A, A[k, :])` fills a temporary and copies it back. With row `k` saved first, the two loops fuse.

use rustc_hash::FxHashSet;
use sdfg_ir::{BinaryOp, Origin};
use sdfg_kernel::{
    Block, For, Index, Kernel, Layout, Place, Rewrite, Role, Statement, StatementKind, Value, ValueKind, Variable,
    Variables, Window,
};

use crate::effects::{Effects, Writes};
use crate::fuse::{NOT_FUSED, fuse_in};

/// More lines cost as much as the temporary.
const MOST_SAVED: usize = 4;

/// Returns whether any loops fused.
pub fn save_lines(kernel: &mut Kernel) -> bool {
    let (Kernel { variables, body, remarks, .. }, mut gone) = (kernel, FxHashSet::default());
    body.for_each_block(&mut |block| {
        for second in std::mem::take(&mut block.statements) {
            let origin = second.origin;
            match block.statements.last().and_then(|first| fused(first, &second, variables)) {
                Some(replacement) => {
                    remarks.did(origin, "is fused into an earlier loop, which saves what it would overwrite too soon");
                    block.statements.pop();
                    block.append(replacement);
                    gone.insert(origin);
                }
                None => block.statements.push(second),
            }
        }
    });
    remarks.withdraw(|it| it.text == NOT_FUSED && gone.contains(&it.origin));
    !gone.is_empty()
}

fn fused(first: &Statement, second: &Statement, variables: &mut Variables) -> Option<Block> {
    let (StatementKind::For(filling), StatementKind::For(_)) = (&first.kind, &second.kind) else { return None };
    let line = filling.inner().filter(|it| it.step.is(1));
    let innermost = line.unwrap_or(filling);
    (filling.independent && innermost.is_flat()).then_some(())?;
    let (own, later) = (Writes::of(first, variables), Effects::of(second, variables));
    let fills_temporary = own.0.iter().any(|it| variables[*it].role == Role::Local && later.reads.contains(it));
    let is_fixed = |line: &For| line.bounds().iter().all(|it| it.is_total() && !own.changes(it));
    (fills_temporary && line.is_none_or(is_fixed)).then_some(())?;

    let moves = |index: &Index| index.any_variable(|it| own.0.contains(it) && line.is_none_or(|l| l.counter != *it));
    let mut wanted = Vec::new();
    for value in innermost.body.statements.iter().flat_map(Statement::values) {
        for_each_certain_load(value, &mut |place| {
            let array = &variables[place.variable];
            if later.writes.contains(&place.variable)
                && !own.0.contains(&place.variable)
                && (array.is_array && array.ty.is_native() && !array.may_alias() && !array.is_thread_local)
                && !place.indices.iter().any(moves)
                && !place.layout.expressions().any(|it| own.changes(it))
                && !wanted.contains(place)
            {
                wanted.push(place.clone());
            }
        });
    }
    (1..=MOST_SAVED).contains(&wanted.len()).then_some(())?;

    let (mut saving, mut pair) = (Block::default(), Block::from(first.clone()));
    for original in wanted {
        let saved = save(&original, filling, line, first.origin, variables, &mut saving);
        Redirect { original, saved }.block(&mut pair);
    }
    pair.statements.push(second.clone());
    fuse_in(&mut pair, variables);
    (pair.statements.len() == 1).then(|| {
        saving.append(pair);
        saving
    })
}

fn for_each_certain_load(value: &Value, visit: &mut impl FnMut(&Place)) {
    match &value.kind {
        ValueKind::Load(place) => visit(place),
        ValueKind::Select(_) | ValueKind::Binary(BinaryOp::And | BinaryOp::Or, _) => {
            for_each_certain_load(&value.operands()[0], visit)
        }
        _ => value.operands().iter().for_each(|operand| for_each_certain_load(operand, visit)),
    }
}

/// Adds to `saving` what reads `original` if the nest does, and says where the nest then finds it.
fn save(
    original: &Place,
    nest: &For,
    line: Option<&For>,
    origin: Origin,
    variables: &mut Variables,
    saving: &mut Block,
) -> Place {
    let (name, ty) = (format!("{}_saved", variables[original.variable].name), variables[original.variable].ty);
    let runs = line.into_iter().fold(nest.runs(), |outer, line| Value::binary(BinaryOp::And, outer, line.runs()));
    let line = line.filter(|line| original.indices.iter().any(|it| it.mentions(&line.counter)));
    let variable = variables.add(Variable::new(name, ty, line.is_some(), Role::Local, origin));
    saving.locals.push(variable);
    let Some(line) = line else {
        let value = Value::select(runs, variables.load(original.clone()), Value::zero(ty));
        saving.statements.push(StatementKind::Assign(Place::scalar(variable), value).at(origin));
        return Place::scalar(variable);
    };
    let saved = Window::whole(variable, Layout::row_major(vec![line.iterations()]));
    let saved = saved.at(&[Index::variable(line.counter) - &line.start]);
    let counter = variables.counter("j", origin);
    let mut copy = Block::from(StatementKind::Assign(saved.clone(), variables.load(original.clone())).at(origin));
    copy.substitute(line.counter, &(Index::variable(counter) + &line.start));
    let copy = StatementKind::For(Box::new(For::over(counter, &line.iterations(), copy))).at(origin);
    saving.statements.push(StatementKind::If(runs, copy.into(), Block::default()).at(origin));
    saved
}

struct Redirect {
    original: Place,
    saved: Place,
}

impl Rewrite for Redirect {
    fn value(&mut self, value: &mut Value) {
        if matches!(&value.kind, ValueKind::Load(place) if *place == self.original) {
            value.kind = ValueKind::Load(self.saved.clone());
        }
    }
}
