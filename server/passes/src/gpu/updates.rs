//! Makes the updates of threads that meet safe: as reductions by warp and block where it can, and else atomic.

use sdfg_kernel::{
    Block, Fold, For, Helper, Mode, Place, Scoping, Sharers, Statement, StatementKind, Value, ValueKind, VarId,
    Variables,
};

use crate::dependence::{Context, Sharing, Touches, inside};
use crate::effects::{Effects, VarSet};

pub struct Updates<'a> {
    pub variables: &'a mut Variables,
    /// The variables of which each thread has a copy, though they lie outside the loops that threads share out.
    pub replicated: &'a VarSet,
    /// It is known that every loop that threads share out runs.
    pub always_runs: bool,
    pub has_reduction: bool,
}

impl Updates<'_> {
    /// With `together`, all threads of a block run this block.
    pub fn protect(&mut self, block: &mut Block, context: &mut Context, contended: &VarSet, together: bool) {
        for mut statement in std::mem::take(&mut block.statements) {
            let (origin, mut after) = (statement.origin, Vec::new());
            match &mut statement.kind {
                StatementKind::For(each) => {
                    let divides = each.mapping.sharers.is_some_and(|it| it != Sharers::Blocks);
                    let mut contended = contended.clone();
                    let shared =
                        each.mapping.sharers.map(|_| Touches::of(&each.body, self.variables).shared(each, context));
                    for (variable, sharing) in shared.into_iter().flatten() {
                        match (sharing, self.only_target(each, variable)) {
                            (Sharing::Reduction(fold), Some(target))
                                if together && divides && fold.identity_keeps(self.variables[variable].ty) =>
                            {
                                let partial = self.redirect(each, &target);
                                let identity = fold.identity(self.variables[variable].ty);
                                block.locals.push(partial.variable);
                                block.statements.push(StatementKind::Assign(partial.clone(), identity).at(origin));
                                after.extend(self.combine(partial, target, fold).into_iter().map(|it| it.at(origin)));
                            }
                            _ if self.is_replicated(variable) || !self.is_in_memory(variable) => {}
                            _ => _ = contended.insert(variable),
                        }
                    }
                    let together = together && !divides;
                    inside(each, context, |each, context| self.protect(&mut each.body, context, &contended, together));
                }
                StatementKind::Update(place, ..) if contended.contains(&self.variables.memory_of(place.variable)) => {
                    statement = StatementKind::Scoped(Scoping::Exclusive, statement.into()).at(origin);
                }
                StatementKind::Scoped(Scoping::Exclusive, body) => {
                    if Effects::of_block(body, self.variables).writes.is_disjoint(contended) {
                        block.append(std::mem::take(body));
                        continue;
                    }
                }
                _ => statement.blocks_mut().into_iter().for_each(|it| self.protect(it, context, contended, together)),
            }
            block.statements.push(statement);
            block.statements.extend(after);
        }
    }

    /// One that may alias stands for all of them.
    fn is_replicated(&self, variable: VarId) -> bool {
        self.replicated.contains(&variable) && !self.variables[variable].may_alias()
    }

    /// A partial result is a thread's own.
    fn is_in_memory(&self, variable: VarId) -> bool {
        let declared = &self.variables[variable];
        declared.is_array || declared.may_alias() || declared.space != sdfg_kernel::Space::Own
    }

    /// The one element of the variable that the loop updates, if that is sure to exist.
    fn only_target(&self, each: &For, variable: VarId) -> Option<Place> {
        let declared = &self.variables[variable];
        if declared.may_alias()
            || declared.ty.number().is_none()
            || declared.is_array && self.replicated.contains(&variable)
        {
            return None;
        }
        let mut places = Vec::new();
        each.body.walk(&mut |statement| match &statement.kind {
            StatementKind::Update(place, ..) if place.variable == variable => places.push(place),
            _ => {}
        });
        places.dedup();
        let [place] = places[..] else { return None };
        let position = place.position();
        let is_steady =
            !position.mentions(&each.counter) && !Effects::of_block(&each.body, self.variables).changes(&position);
        let mut is_certain = false;
        for statement in each.body.statements.iter().filter(|_| self.always_runs) {
            statement
                .for_each_own_variable(&mut |it, mode| is_certain |= it == variable && matches!(mode, Mode::Update(_)));
        }
        (position.is(0) || is_steady && is_certain).then(|| place.clone())
    }

    fn redirect(&mut self, each: &mut For, target: &Place) -> Place {
        let declared = &self.variables[target.variable];
        let partial = Place::scalar(self.variables.scalar("partial", declared.ty, declared.origin));
        each.body.for_each_block(&mut |block| {
            for statement in &mut block.statements {
                match &mut statement.kind {
                    StatementKind::Update(place, ..) if place == target => *place = partial.clone(),
                    _ => {}
                }
            }
        });
        partial
    }

    fn combine(&mut self, partial: Place, target: Place, fold: Fold) -> Vec<StatementKind> {
        let value = self.variables.load(partial.clone());
        if self.replicated.contains(&target.variable) {
            let total = StatementKind::invoke(Helper::block_total(fold), vec![value.clone()], Some(partial.variable));
            return vec![total, StatementKind::Update(target, fold, value)];
        }
        self.has_reduction = true;
        let address = Value::new(self.variables.types.pointer_to(value.ty), ValueKind::Address(target));
        vec![StatementKind::invoke(Helper::reduce_into(fold), vec![address, value], None)]
    }
}

pub fn is_shared_out(statement: &Statement) -> bool {
    matches!(&statement.kind, StatementKind::For(each) if each.mapping.sharers.is_some_and(|it| it != Sharers::Blocks))
}
