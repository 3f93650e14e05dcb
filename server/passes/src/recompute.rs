//! Computes the elements of a cheap temporary where they are read, so that a chain of stencils needs no array between
//! its links. Fusion cannot join those, as each reads its neighbours' elements.

use rustc_hash::FxHashMap;
use sdfg_kernel::{
    Block, For, Index, Kernel, Mode, Place, Reach, Rewrite, Statement, StatementKind, Use, Value, ValueKind, VarId,
    Variables,
};

use crate::dependence::{Context, enter};
use crate::effects::Effects;
use crate::rename::fresh_copy;
use crate::work::cost;

/// About the operations that a core does while it stores an element of a large array and loads it again.
const MOST_ADDED_COST: i64 = 48;
/// Each round may multiply the code, and looks at every statement of a block for each temporary.
const MOST_STATEMENTS: usize = 64;

/// A perfect nest that computes scalars, and then one element of `filled` for each iteration.
struct Producer<'a> {
    /// For each dimension of `filled`.
    loops: Vec<&'a For>,
    body: &'a Block,
    filled: &'a Place,
}

/// Returns whether it changed anything.
pub fn cheap_temporaries(kernel: &mut Kernel) -> bool {
    let (Kernel { variables, body, remarks, .. }, mut has_changed) = (kernel, false);
    body.for_each_block(&mut |block| {
        // Last first, so that the reads which replace a later temporary count toward an earlier one.
        for at in (0..block.statements.len()).rev() {
            let (earlier, [statement, later @ ..]) = block.statements.split_at_mut(at) else { continue };
            let Some(producer) = Producer::of(statement, variables) else { continue };
            let array = producer.filled.variable;
            if block.locals.contains(&array) && producer.can_replace(statement, earlier, later, variables) {
                let readers = later.iter_mut().flat_map(Statement::blocks_mut);
                readers.for_each(|inner| inner.for_each_block(&mut |it| producer.replace_in(it, variables)));
                remarks
                    .did(statement.origin, format!("computes `{}` again wherever it is read", variables[array].name));
                block.statements.remove(at);
                has_changed = true;
            }
        }
    });
    has_changed
}

fn is_load_of(value: &Value, array: VarId) -> Option<&Place> {
    if let ValueKind::Load(place) = &value.kind { Some(place).filter(|it| it.variable == array) } else { None }
}

impl<'a> Producer<'a> {
    fn of(statement: &'a Statement, variables: &Variables) -> Option<Self> {
        let StatementKind::For(outer) = &statement.kind else { return None };
        let nest: Vec<&For> = outer.nest().collect();
        let body = &nest.last()?.body;
        let (Statement { kind: StatementKind::Assign(filled, _), .. }, before) = body.statements.split_last()? else {
            return None;
        };
        let is_own = |it: &Statement| matches!(&it.kind, StatementKind::Assign(place, _) if body.locals.contains(&place.variable));
        let along = |index: &Index| {
            nest.iter().copied().find(|it| (index - &Index::variable(it.counter)).as_constant().is_some())
        };
        let loops: Vec<_> = filled.indices.iter().map(along).collect::<Option<_>>()?;
        let is_counter = |it: &VarId| nest.iter().any(|each| each.counter == *it);
        let is_box = nest.iter().all(|each| {
            let is_plain = each.step.is(1)
                && !each.requests.insists
                && !each.bounds().iter().any(|it| it.any_variable(is_counter));
            is_plain && loops.iter().any(|it| it.counter == each.counter)
        });
        let is_dense =
            filled.layout.separates_all() && !filled.layout.expressions().any(|it| it.any_variable(is_counter));
        let is_private = body.locals.iter().all(|it| !variables[*it].is_array && !variables[*it].may_alias());
        let has_form = loops.len() == nest.len() && is_box && is_dense && is_private && before.iter().all(is_own);
        (has_form && !variables[filled.variable].may_alias()).then_some(Producer { loops, body, filled })
    }

    fn can_replace(&self, own: &Statement, earlier: &[Statement], later: &[Statement], variables: &Variables) -> bool {
        if earlier.len() + later.len() > MOST_STATEMENTS {
            return false;
        }
        let (array, inputs) = (self.filled.variable, Effects::of(own, variables));
        let effects: Vec<_> = later.iter().map(|it| Effects::of(it, variables)).collect();
        let Some(last) = effects.iter().rposition(|it| it.mentions(&array)) else { return false };
        let disturbs = |it: &Effects| {
            it.jumps || it.is_native || it.writes.contains(&array) || !it.writes.is_disjoint(&inputs.reads)
        };
        if inputs.reads.contains(&array)
            || effects[..=last].iter().any(disturbs)
            || earlier.iter().any(|it| Effects::of(it, variables).mentions(&array))
        {
            return false;
        }
        let mut reads = Vec::new();
        let is_plain = later[..=last].iter().all(|it| self.collect_reads(it, &mut Context::default(), 0, &mut reads));
        let once: i64 = self.body.statements.iter().flat_map(Statement::values).map(cost).sum();
        is_plain && (reads.len() as i64 - 1) * once <= MOST_ADDED_COST
    }

    /// Whether each read is in a nest as deep as the producer's, and is of an element that it provably fills.
    fn collect_reads(
        &self,
        statement: &Statement,
        context: &mut Context,
        depth: usize,
        reads: &mut Vec<Place>,
    ) -> bool {
        let mut is_plain = true;
        statement.for_each_own_use(&mut |used| match used {
            Use::Memory(place, reach, mode) if place.variable == self.filled.variable => {
                is_plain &= matches!(statement.kind, StatementKind::Assign(..) | StatementKind::Update(..))
                    && matches!((reach, mode), (Reach::Element, Mode::Read))
                    && depth == self.loops.len()
                    && place.layout == self.filled.layout
                    && self.counters_at(place).all(|(each, value)| {
                        context.proves_less(&(each.start.clone() - 1), &value)
                            && context.proves_less(&value, &(each.last.clone() + 1))
                    });
                reads.extend((!reads.contains(place)).then(|| place.clone()));
            }
            _ => {}
        });
        let mut inner = statement.blocks().into_iter().flat_map(|block| &block.statements);
        match &statement.kind {
            StatementKind::For(each) => {
                enter(each, context);
                is_plain &= inner.all(|it| self.collect_reads(it, context, depth + 1, reads));
                context.pop();
                is_plain
            }
            // Too deep for any read: it would be repeated.
            StatementKind::While(..) | StatementKind::Labelled(_) => {
                is_plain && inner.all(|it| self.collect_reads(it, context, usize::MAX / 2, reads))
            }
            _ => is_plain && inner.all(|it| self.collect_reads(it, context, depth, reads)),
        }
    }

    /// The iteration that fills `place`.
    fn counters_at(&self, place: &Place) -> impl Iterator<Item = (&'a For, Index)> {
        let indices = self.filled.indices.iter().zip(&place.indices);
        self.loops
            .iter()
            .zip(indices)
            .map(|(each, (own, wanted))| (*each, wanted - own + Index::variable(each.counter)))
    }

    fn replace_in(&self, block: &mut Block, variables: &mut Variables) {
        for mut statement in std::mem::take(&mut block.statements) {
            let mut places = Vec::new();
            for value in statement.values() {
                value.walk(&mut |it| {
                    places.extend(is_load_of(it, self.filled.variable).filter(|it| !places.contains(*it)).cloned())
                });
            }
            let mut held = Held(FxHashMap::default(), self.filled.variable);
            for place in places {
                let mut copy = fresh_copy(self.body, variables);
                self.counters_at(&place).for_each(|(each, value)| copy.substitute(each.counter, &value));
                let declared = variables[place.variable].clone();
                let scalar = variables.scalar(declared.name, declared.ty, declared.origin);
                if let Some(Statement { kind: StatementKind::Assign(target, _), .. }) = copy.statements.last_mut() {
                    *target = Place::scalar(scalar);
                }
                copy.locals.push(scalar);
                block.append(copy);
                held.0.insert(place.indices, scalar);
            }
            held.own_parts(&mut statement);
            block.statements.push(statement);
        }
    }
}

/// The scalars that stand for elements of an array.
struct Held(FxHashMap<Vec<Index>, VarId>, VarId);

impl Rewrite for Held {
    fn value(&mut self, value: &mut Value) {
        if let Some(scalar) = is_load_of(value, self.1).and_then(|place| self.0.get(&place.indices)) {
            value.kind = ValueKind::Load(Place::scalar(*scalar));
        }
    }
}
