//! Sees the body of a time loop as stages that each write rows, and read only rows near those.

use std::collections::BTreeMap;
use std::rc::Rc;

use sdfg_kernel::{Block, For, Index, Layout, Mode, Statement, StatementKind, VarId, Variables};

use crate::dependence::Touches;
use crate::effects::Effects;

/// A stencil that reaches further leaves tiles too few steps.
const MOST_REACH: i64 = 8;

pub struct Stage {
    /// The row that it writes: a constant away from the counter if it is a loop over rows, or else fixed.
    pub row: Index,
    pub is_loop: bool,
    /// By how many rows its part of a tile is narrower, on each side, than the first stage's.
    pub lag: i64,
    /// For each array that the time loop writes, whether this stage does, and how far from its row it goes.
    reach: BTreeMap<VarId, (bool, i64)>,
}

/// The arrays that a time loop writes.
pub struct Fields<'a> {
    variables: &'a Variables,
    steps: &'a For,
    effects: &'a Effects,
    pub layouts: BTreeMap<VarId, Rc<Layout>>,
}

/// The dimension along which memory moves most slowly.
fn row_dimension(layout: &Layout) -> usize {
    let last = layout.dimensions.len().saturating_sub(1);
    if layout.dimensions.first().is_some_and(|it| it.stride.is(1)) { last } else { 0 }
}

impl<'a> Fields<'a> {
    pub fn new(steps: &'a For, effects: &'a Effects, variables: &'a Variables) -> Self {
        Fields { variables, steps, effects, layouts: BTreeMap::new() }
    }

    pub fn is_steady(&self, index: &Index) -> bool {
        let varies = index.mentions(&self.steps.counter) || self.effects.changes(index);
        !varies && index.is_total() && self.variables.can_evaluate(index)
    }

    pub fn stage(&mut self, statement: &Statement) -> Option<Stage> {
        let as_loop = match &statement.kind {
            StatementKind::For(each) if each.requests.insists => return None,
            StatementKind::For(each)
                if each.independent && each.step.is(1) && each.bounds().iter().all(|it| self.is_steady(it)) =>
            {
                let stage = self.rows_of(&each.body);
                stage.filter(|stage| (stage.row.clone() - Index::variable(each.counter)).as_constant().is_some())
            }
            _ => None,
        };
        let in_one_row = |this: &mut Self| this.rows_of(&statement.clone().into()).filter(|it| this.is_steady(&it.row));
        as_loop.map(|stage| Stage { is_loop: true, ..stage }).or_else(|| in_one_row(self))
    }

    fn rows_of(&mut self, block: &Block) -> Option<Stage> {
        let (touches, mut rows) = (Touches::of(block, self.variables), Vec::new());
        for (variable, touch) in touches.all().filter(|(variable, _)| self.effects.writes.contains(variable)) {
            // Counters, and the scalars that each tile computes for itself.
            if !self.variables[variable].is_array && touch.mode == Mode::Read {
                continue;
            }
            let layout = self.layouts.entry(variable).or_insert_with(|| touch.layout.clone()).clone();
            (layout == touch.layout && layout.expressions().all(|it| self.is_steady(it))).then_some(())?;
            rows.push((variable, touch.mode != Mode::Read, touch.ranges.get(row_dimension(&layout))?.as_ref()?));
        }
        let row = rows.iter().find(|(_, writes, _)| *writes)?.2.0.clone();
        let mut reach: BTreeMap<_, (bool, i64)> = BTreeMap::new();
        for (variable, writes, (least, greatest)) in rows {
            let [below, above] = [least, greatest].map(|end| (end - &row).as_constant().map(i64::saturating_abs));
            let distance = Some(below?.max(above?)).filter(|it| *it <= if writes { 0 } else { MOST_REACH })?;
            let known = reach.entry(variable).or_default();
            *known = (known.0 || writes, known.1.max(distance));
        }
        Some(Stage { row, is_loop: false, lag: 0, reach })
    }
}

/// How many rows apart two stages can be and still touch one element, which one of them writes.
fn distance(first: &Stage, second: &Stage) -> i64 {
    let through = |(array, (writes, reach)): (&VarId, &(bool, i64))| {
        let (other_writes, other_reach) = second.reach.get(array)?;
        Some((i64::from(*writes) * other_reach).max(i64::from(*other_writes) * reach))
    };
    first.reach.iter().filter_map(through).max().unwrap_or(0)
}

/// Gives each stage a lag that keeps all it depends on within its tile, and returns what a whole step adds to the lags.
pub fn set_lags(stages: &mut [&mut Stage]) -> i64 {
    for at in 0..stages.len() {
        stages[at].lag = stages[..at].iter().map(|it| it.lag + distance(it, stages[at])).max().unwrap_or(0);
    }
    let pairs = stages.iter().flat_map(|earlier| stages.iter().map(move |later| (earlier, later)));
    pairs.map(|(earlier, later)| earlier.lag + distance(earlier, later) - later.lag).fold(1, i64::max)
}
