//! Tiles stencils in time: a band of rows takes many steps while it is in one core's cache.
//!
//! A band narrows at each stage, so that it never needs its neighbours. A second phase fills the widening gaps between
//! the bands. Threads meet twice for all those steps, and not once for each stage.

mod stages;

use sdfg_ir::poly::Op;
use sdfg_ir::{BinaryOp, Origin, Prim};
use sdfg_kernel::{
    Block, For, Helper, Index, Kernel, Place, Remarks, Statement, StatementKind, Threads, Value, ValueKind, VarId,
    Variables,
};

use crate::effects::{Effects, own_variables};
use crate::rename::fresh_copy;
use crate::work::Work;
use stages::{Fields, Stage};

const MOST_STATEMENTS: usize = 32;

/// For a kernel whose arrays have their reservations.
pub fn tile_stencils(kernel: &mut Kernel) {
    tile_in(&mut kernel.body, &mut kernel.variables, &mut kernel.remarks);
}

fn tile_in(block: &mut Block, variables: &mut Variables, remarks: &mut Remarks) {
    for mut statement in std::mem::take(&mut block.statements) {
        match &statement.kind {
            StatementKind::Scoped(..) => {}
            StatementKind::For(each) if each.independent || each.requests.insists => {}
            StatementKind::For(steps) if Plan::of(steps, variables).is_some() => {
                let copy = For { body: fresh_copy(&steps.body, variables), ..For::clone(steps) };
                let plan = Plan::of(&copy, variables).expect("a copy has the same form");
                remarks.did(statement.origin, "is tiled in time, if it has enough rows and steps");
                block.append(Emitter { variables, origin: statement.origin }.tiled_or(copy, &plan, statement));
                continue;
            }
            _ => statement.blocks_mut().into_iter().for_each(|inner| tile_in(inner, variables, remarks)),
        }
        block.statements.push(statement);
    }
}

struct Plan {
    /// For each statement of a step. The others reserve arrays, or compute scalars from what no stage writes.
    stages: Vec<Option<Stage>>,
    /// The rows that a step takes from each side of a band.
    period: i64,
    first_row: Index,
    rows: Index,
    bytes: Index,
    /// Of one step.
    work: Vec<Index>,
}

impl Plan {
    fn of(steps: &For, variables: &Variables) -> Option<Plan> {
        let Block { locals, statements } = &steps.body;
        (steps.step.is(1) && statements.len() <= MOST_STATEMENTS).then_some(())?;
        let effects = Effects::of_block(&steps.body, variables);
        let is_special =
            |it: &_| variables[*it].may_alias() || variables[*it].is_thread_local || !variables[*it].ty.is_native();
        let insists = steps.body.any(|it| matches!(&it.kind, StatementKind::For(each) if each.requests.insists));
        (!effects.is_native && !effects.jumps && !insists && !effects.mentioned().any(is_special)).then_some(())?;
        let (mut fields, mut stages) = (Fields::new(steps, &effects, variables), Vec::new());
        for statement in statements {
            let is_own = |it: &_| !effects.writes.contains(it) || locals.contains(it) && !variables[*it].is_array;
            stages.push(match &statement.kind {
                StatementKind::Reserve(place) if fields.is_steady(&place.layout.size) => None,
                StatementKind::Assign(..) if own_variables(statement).iter().all(is_own) => None,
                _ => Some(fields.stage(statement)?),
            });
        }
        let loops = statements.iter().zip(&stages).filter_map(|pair| match pair {
            (Statement { kind: StatementKind::For(each), .. }, Some(stage)) if stage.is_loop => Some((each, stage)),
            _ => None,
        });
        let loops: Vec<_> = loops.collect();
        let (widest, stage) = loops.iter().max_by_key(|(each, _)| Work::of(each, variables).factors.len())?;
        let (first_row, rows) = (stage.row.substitute(&widest.counter, &widest.start), widest.iterations());
        let work = loops.iter().map(|(each, _)| Work::of(each, variables)).reduce(Work::plus)?;
        let work: Vec<_> = [work.constant.into()].into_iter().chain(work.factors).collect();
        let size = |(array, layout): (&_, &std::rc::Rc<sdfg_kernel::Layout>)| {
            Some(layout.size.clone() * variables[*array].ty.bytes()? as i64)
        };
        let bytes = fields.layouts.iter().map(size).sum::<Option<Index>>()?;
        work.iter().all(|it| fields.is_steady(it)).then_some(())?;
        let period = stages::set_lags(&mut stages.iter_mut().flatten().collect::<Vec<_>>());
        Some(Plan { stages, period, first_row, rows, bytes, work })
    }
}

struct Emitter<'a> {
    variables: &'a mut Variables,
    origin: Origin,
}

/// The rows of a tile at one step: from `low` up to `high`, less a stage's lag times `sign` on each side.
struct Band {
    low: Index,
    high: Index,
    sign: Index,
}

fn runtime(name: &'static str, arguments: Vec<Value>) -> Value {
    Value::new(Prim::Int64, ValueKind::Runtime(Helper { module: "tiles", name }, arguments))
}

impl Emitter<'_> {
    fn define(&mut self, name: &str, value: Value, block: &mut Block) -> Index {
        let variable = self.variables.counter(name, self.origin);
        block.locals.push(variable);
        block.statements.push(StatementKind::Assign(Place::scalar(variable), value).at(self.origin));
        Index::variable(variable)
    }

    fn looped(&self, each: For) -> Statement {
        StatementKind::For(Box::new(each)).at(self.origin)
    }

    /// The tiles, or else `untiled` where the sizes at run time leave too few of them.
    fn tiled_or(&mut self, mut steps: For, plan: &Plan, untiled: Statement) -> Block {
        let (mut all, mut tiled, mut one_tile) = <(Block, Block, Block)>::default();
        let real = |index: &Index| Value::size(index.clone()).cast(Prim::Float64);
        let work = plan.work.iter().map(real).reduce(|a, b| Value::binary(BinaryOp::Mul, a, b));
        let sizes = [plan.rows.clone(), plan.period.into(), steps.iterations(), plan.bytes.clone()];
        let count = self.define(
            "tiles",
            runtime("tile_count", sizes.map(Value::size).into_iter().chain(work).collect()),
            &mut all,
        );
        let width =
            self.define("width", Value::size(Index::op(Op::TruncDiv, plan.rows.clone(), count.clone())), &mut tiled);
        let depth = self.define(
            "depth",
            runtime("tile_depth", [width.clone(), plan.period.into()].map(Value::size).into()),
            &mut tiled,
        );

        let counters = ["first_step", "phase", "tile"].map(|name| self.variables.counter(name, self.origin));
        let [first_step, phase, tile] = counters.map(Index::variable);
        let edge = |at: Index| {
            runtime("tile_edge", [at, count.clone(), width.clone(), plan.first_row.clone()].map(Value::size).into())
        };
        let sign = self.define("sign", Value::size(Index::from(1) - phase.clone() * 2), &mut one_tile);
        let low = self.define("low", edge(tile.clone()), &mut one_tile);
        let high = self.define("high", edge(tile + 1 - &phase), &mut one_tile);
        let mut one_step = Block::default();
        let lag = (Index::variable(steps.counter) - &first_step) * plan.period * &sign;
        let lag = self.define("lag", Value::size(lag), &mut one_step);
        let band = Band { low: low + &lag, high: high - &lag, sign };

        let (arrays, scalars) = steps.body.locals.iter().partition::<Vec<VarId>, _>(|it| self.variables[**it].is_array);
        tiled.locals.extend(arrays);
        one_step.locals.extend(scalars);
        for (statement, stage) in std::mem::take(&mut steps.body).statements.into_iter().zip(&plan.stages) {
            match stage {
                Some(stage) => one_step.statements.push(band.part_of(statement, stage)),
                None if matches!(statement.kind, StatementKind::Reserve(_)) => tiled.statements.push(statement),
                None => one_step.statements.push(statement),
            }
        }

        let last = Index::op(Op::Min, &first_step + &depth - 1, steps.last.clone());
        one_tile.statements.push(self.looped(For { start: first_step, last, body: one_step, ..steps.clone() }));
        let mut tiles = For { start: phase, independent: true, ..For::over(counters[2], &count, one_tile) };
        let work = plan.work.iter().chain([&depth]).cloned().collect();
        tiles.mapping.threads = Some(Threads { work, uneven: false, depth: 1, hot: false });
        let phases = For::over(counters[1], &2.into(), self.looped(tiles).into());
        let body = self.looped(phases).into();
        tiled.statements.push(self.looped(For { counter: counters[0], step: depth, title: "".into(), body, ..steps }));
        let has_tiles = Value::compare(BinaryOp::Gt, count, 1.into());
        all.statements.push(StatementKind::If(has_tiles, tiled, untiled.into()).at(self.origin));
        all
    }
}

impl Band {
    fn part_of(&self, mut statement: Statement, stage: &Stage) -> Statement {
        let lag = self.sign.clone() * stage.lag;
        let (first, last) = (&self.low + &lag, &self.high - &lag - 1);
        if let (StatementKind::For(each), true) = (&mut statement.kind, stage.is_loop) {
            let shift = Index::variable(each.counter) - &stage.row;
            each.start = Index::op(Op::Max, each.start.clone(), first + &shift);
            each.last = Index::op(Op::Min, each.last.clone(), last + &shift);
            return statement;
        }
        let in_order = |a: &Index, b: &Index| Value::compare(BinaryOp::Le, a.clone(), b.clone());
        let holds_row = Value::binary(BinaryOp::And, in_order(&first, &stage.row), in_order(&stage.row, &last));
        let origin = statement.origin;
        StatementKind::If(holds_row, statement.into(), Block::default()).at(origin)
    }
}
