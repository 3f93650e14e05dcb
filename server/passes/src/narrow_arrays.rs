//! Moves temporary arrays into the loops that use them, and drops the dimensions that are then fixed.
//!
//! After fusion this turns a whole-array temporary into a row, or into a scalar.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use sdfg_kernel::{
    Axis, Block, Dimension, For, Index, Kernel, Layout, Mode, Place, Reach, Rewrite, Role, Statement, StatementKind,
    Use, VarId, Variable, Variables,
};

use crate::effects::{VarSet, Writes};

pub fn narrow(kernel: &mut Kernel) {
    let statics = kernel.statics.iter().copied().filter(|it| can_shrink(&kernel.variables[*it])).collect();
    descend(&mut kernel.body, statics, &mut kernel.variables);
    kernel.statics.retain(|variable| kernel.variables[*variable].role == Role::Static);
}

fn can_shrink(variable: &Variable) -> bool {
    variable.is_array && !variable.may_alias()
}

/// How a block uses an array.
struct Usage {
    first: Place,
    /// For each dimension, whether every access has the same index in it. `None` if their layouts differ.
    agreed: Option<Vec<bool>>,
    first_user: usize,
    /// The statement and its block, if one inner block holds every use.
    confined_to: Option<(usize, usize)>,
}

fn usages(block: &Block, wanted: &VarSet) -> BTreeMap<VarId, Usage> {
    let mut usages = BTreeMap::new();
    if wanted.is_empty() {
        return usages;
    }
    for (position, statement) in block.statements.iter().enumerate() {
        let mut record = |used: Use, inner: Option<usize>| {
            let Use::Memory(place, reach, _) = used else { return };
            if wanted.contains(&place.variable) {
                let confined_to = inner.map(|inner| (position, inner));
                let usage = usages.entry(place.variable).or_insert_with(|| {
                    let agreed = Some(vec![true; place.indices.len()]);
                    Usage { first: place.clone(), agreed, first_user: position, confined_to }
                });
                usage.confined_to = usage.confined_to.filter(|_| usage.confined_to == confined_to);
                usage.add(place, reach);
            }
        };
        statement.for_each_own_use(&mut |used| record(used, None));
        for (at, inner) in statement.blocks().into_iter().enumerate() {
            inner.for_each_use(&mut |used| record(used, Some(at)));
        }
    }
    usages
}

impl Usage {
    fn add(&mut self, place: &Place, reach: Reach) {
        if !(Rc::ptr_eq(&place.layout, &self.first.layout) || place.layout == self.first.layout)
            || matches!(reach, Reach::Anywhere)
        {
            self.agreed = None;
        }
        let axes = reach.axes();
        for (at, agreed) in self.agreed.iter_mut().flatten().enumerate() {
            let spans = |axis: &Axis| axis.along.as_ref().is_some_and(|(along, _)| *along == at) && !axis.extent.is(1);
            *agreed &= place.indices[at] == self.first.indices[at] && !axes.iter().any(spans);
        }
    }

    /// The dimensions in which the block reaches one index only.
    fn fixed(&self, writes: &Writes) -> Option<Vec<bool>> {
        let layout = &self.first.layout;
        let is_steady = !layout.addressing().any(|it| writes.changes(it)) && layout.separates_all();
        let pairs = self.agreed.as_ref().filter(|_| is_steady)?.iter().zip(&self.first.indices);
        Some(pairs.map(|(agreed, index)| *agreed && !writes.changes(index)).collect())
    }

    /// Whether each iteration of the loop, whose body has these writes, has a slice of its own.
    fn is_sliced_by(&self, each: &For, writes: &Writes) -> bool {
        let Some(fixed) = self.fixed(writes) else { return false };
        let layout = &self.first.layout;
        let moves =
            |index: &Index| index.linear_in(&each.counter).is_some_and(|(slope, _)| slope.is(1) || slope.is(-1));
        !layout.addressing().any(|it| it.mentions(&each.counter))
            && fixed.iter().zip(&self.first.indices).any(|(fixed, index)| *fixed && moves(index))
    }
}

/// `offered` arrays belong to an outer block, and are used only within this one. Returns those that moved in.
fn descend(block: &mut Block, offered: VarSet, variables: &mut Variables) -> VarSet {
    let mut wanted = offered.clone();
    wanted.extend(block.locals.iter().filter(|local| can_shrink(&variables[**local])));
    let writes = if wanted.is_empty() { Writes::default() } else { Writes::of_block(block, variables) };
    let (mut claimed, mut shrunk) = (VarSet::default(), Shrink::default());
    let mut passed_on: FxHashMap<(usize, usize), (Vec<VarId>, VarSet)> = FxHashMap::default();
    let mut loop_writes = FxHashMap::default();
    for (variable, usage) in usages(block, &wanted) {
        let fixed = usage.fixed(&writes);
        let first_user = &block.statements[usage.first_user];
        let is_own = !offered.contains(&variable);
        let is_fresh = |fixed: &Vec<bool>| {
            let resizes = usage.first.layout.dimensions.iter().any(|it| writes.changes(&it.extent));
            !resizes && overwrites(first_user, variable, fixed)
        };
        if !is_own && fixed.as_ref().is_some_and(is_fresh) {
            claimed.insert(variable);
            variables[variable].role = Role::Local;
            block.locals.push(variable);
        }
        let is_own = is_own || claimed.contains(&variable);
        if let Some(inner) = usage.confined_to {
            let (moved, offered) = passed_on.entry(inner).or_default();
            if is_own
                && let StatementKind::For(each) = &first_user.kind
                && usage.is_sliced_by(
                    each,
                    loop_writes.entry(inner).or_insert_with(|| Writes::of_block(&each.body, variables)),
                )
            {
                moved.push(variable);
                continue;
            }
            offered.insert(variable);
        }
        if let Some(fixed) = fixed.filter(|fixed| is_own && fixed.contains(&true)) {
            variables[variable].is_array = fixed.contains(&false);
            shrunk.0.insert(variable, (Rc::new(without(&usage.first.layout, &fixed)), fixed));
        }
    }
    if !shrunk.0.is_empty() {
        shrunk.block(block);
    }
    let mut gone = VarSet::default();
    for (position, statement) in block.statements.iter_mut().enumerate() {
        for (at, inner) in statement.blocks_mut().into_iter().enumerate() {
            let (moved, mut offered) = passed_on.remove(&(position, at)).unwrap_or_default();
            offered.retain(|variable| variables[*variable].is_array);
            inner.locals.extend(&moved);
            gone.extend(moved);
            gone.extend(descend(inner, offered, variables));
        }
    }
    block.locals.retain(|local| !gone.contains(local));
    claimed.extend(gone.intersection(&offered));
    claimed
}

/// Whether the statement, without reading the array, writes all of it but for the `fixed` dimensions.
fn overwrites(statement: &Statement, variable: VarId, fixed: &[bool]) -> bool {
    let mut is_read = false;
    statement.for_each_variable(&mut |it, mode| is_read |= it == variable && mode != Mode::Write);
    !is_read && covers(statement, variable, fixed, &mut Vec::new())
}

/// `counters` are those of the loops around the statement that count from 0, each with its number of iterations.
fn covers(statement: &Statement, variable: VarId, fixed: &[bool], counters: &mut Vec<(Index, Index)>) -> bool {
    let whole = |place: &Place, axes: &[Axis]| {
        if place.variable != variable {
            return false;
        }
        let mut unused = counters.clone();
        let dimensions = place.indices.iter().zip(&place.layout.dimensions).enumerate();
        let is_covered = dimensions.filter(|(at, _)| !fixed[*at]).all(|(at, (index, dimension))| {
            let spans = |axis: &Axis| axis.along == Some((at, 1.into())) && axis.extent == dimension.extent;
            match unused.iter().position(|(counter, count)| counter == index && *count == dimension.extent) {
                Some(position) => {
                    unused.remove(position);
                    true
                }
                None => index.is(0) && axes.iter().any(spans),
            }
        });
        // Any other loop might not run at all.
        is_covered && unused.is_empty()
    };
    match &statement.kind {
        StatementKind::Assign(place, _) => whole(place, &[]),
        StatementKind::Call(call) => whole(&call.output.first, &call.output.axes),
        StatementKind::For(each) if each.step.is(1) => {
            counters.push((Index::variable(each.counter) - &each.start, each.iterations()));
            let found = each.body.statements.iter().any(|inner| covers(inner, variable, fixed, counters));
            counters.pop();
            found
        }
        _ => false,
    }
}

/// A dense layout of the other dimensions, column-major if the old one was.
fn without(layout: &Layout, fixed: &[bool]) -> Layout {
    let kept = layout.dimensions.iter().zip(fixed).filter(|(_, fixed)| !**fixed);
    let mut extents: Vec<_> = kept.map(|(dimension, _)| dimension.extent.clone()).collect();
    let is_unit = |dimension: Option<&Dimension>| dimension.is_some_and(|it| it.stride.is(1));
    if !is_unit(layout.dimensions.first()) || is_unit(layout.dimensions.last()) {
        return Layout::row_major(extents);
    }
    extents.reverse();
    let mut dense = Layout::row_major(extents);
    dense.dimensions.reverse();
    dense
}

/// Arrays with their new layouts, and the dimensions that they lose.
#[derive(Default)]
struct Shrink(FxHashMap<VarId, (Rc<Layout>, Vec<bool>)>);

impl Rewrite for Shrink {
    fn place(&mut self, place: &mut Place, axes: &mut [Axis]) {
        let Some((layout, fixed)) = self.0.get(&place.variable) else { return };
        let mut dropped = fixed.iter();
        place.indices.retain(|_| dropped.next() == Some(&false));
        place.layout = layout.clone();
        for axis in axes {
            axis.along = axis.along.take().filter(|(along, _)| !fixed[*along]);
            if let Some((along, step)) = &mut axis.along {
                *along = fixed[..*along].iter().filter(|fixed| !**fixed).count();
                axis.stride = &layout.dimensions[*along].stride * step;
            }
        }
    }
}
