//! Scopes by their schedules, and maps as loops.

use sdfg_analysis::fpga::LoopStyle;
use sdfg_ir::{BinaryOp, Extras, Name, NodeId, Range, Schedule, Scope, ScopeKind};

use super::dataflow::Flow;
use super::properties::Properties;
use super::teams::Team;
use super::{Lowerer, Result};
use crate::{For, Index, Mapping, Requests, Scoping, Staging, StatementKind, Value};

/// A longer loop is unrolled only by the factor that the graph gives.
const MOST_UNROLLED: i64 = 64;

impl<'p> Lowerer<'p> {
    pub(super) fn map(&mut self, flow: &mut Flow<'p>, entry: NodeId, scope: &'p Scope) -> Result<()> {
        let outer_parameters = self.frame.parameters.len();
        if let Some(instance) = flow.instance.take_if(|it| it.entry == entry) {
            self.instance(flow, &instance);
            return Ok(());
        }
        let result = self.dynamic_ranges(flow, entry).and_then(|()| match &scope.kind {
            ScopeKind::Consume { condition, chunk_size } => {
                self.consume(flow, entry, scope, (condition.as_ref(), chunk_size))
            }
            _ if scope.parameters.len() != scope.ranges.rank() => {
                self.unsupported("this map does not have one range for each parameter")
            }
            ScopeKind::Pipeline { init_size, drain_size, iterators } => {
                self.pipeline(flow, (entry, scope), [init_size, drain_size], iterators)
            }
            _ if self.is_in_fabric() => self.map_loops(flow, entry, scope, 0),
            _ if self.facts.schedule(flow.id, entry).value == Schedule::CpuPersistent => self.team(flow, entry, scope),
            _ if self.facts.schedule(flow.id, entry).value == Schedule::GpuPersistent => {
                self.persistent(flow, entry, scope)
            }
            _ => self.map_loops(flow, entry, scope, 0),
        });
        self.frame.parameters.truncate(outer_parameters);
        result
    }

    /// Connectors of an entry that no path goes through give values to its ranges.
    fn dynamic_ranges(&mut self, flow: &mut Flow<'p>, entry: NodeId) -> Result<()> {
        for edge in flow.state.in_edges(entry) {
            let Some(name) = &flow.state.flow[edge].destination_connector else { continue };
            if !name.starts_with("IN_") {
                let window = self.read_window(flow, edge)?;
                let held = match self.streamed(&window) {
                    Some(_) => self.pop(&window.first, name),
                    None => self.hold(name.clone(), self.variables.load(window.first)),
                };
                self.frame.parameters.push((name.clone(), self.load_scalar(held)));
            }
        }
        Ok(())
    }

    fn map_loops(&mut self, flow: &mut Flow<'p>, entry: NodeId, scope: &'p Scope, depth: usize) -> Result<()> {
        let Some((name, range)) = scope.parameters.get(depth).zip(scope.ranges.0.get(depth)) else {
            self.scope(flow, Some(entry));
            return Ok(());
        };
        let (node, schedule) = (&flow.state.flow[entry], self.facts.schedule(flow.id, entry).value);
        let is_ignored = self.is_in_fabric() && schedule != Schedule::Unrolled;
        let schedule = if is_ignored { Schedule::Sequential } else { schedule };
        let [mut start, last, mut step] = self.bounds(name, range)?;
        if depth == 0 && schedule == Schedule::Mpi {
            let [rank, ranks] = [("rank", "rank"), ("ranks", "size")].map(|(name, query)| {
                let value = self.world(query);
                Index::variable(self.hold(name, value))
            });
            (start, step) = (start + rank * &step, step * ranks);
        }
        let is_multicore = schedule == Schedule::CpuMulticore;
        let count = Index::count(&start, &last, &step);
        let mut requests = self.requests(flow, (entry, scope), depth, &schedule, &count)?;
        let level = requests.level;
        let counter = self.variables.counter(name.clone(), self.origin);
        self.frame.parameters.push((name.clone(), Value::size(Index::variable(counter))));
        let (ordered_writes, thread_queries, team) = (self.ordered_writes, self.thread_queries, self.team);
        let divides_team = is_multicore && team.is_some_and(Team::is_undivided);
        self.team = team.map(|team| if divides_team { team.divided() } else { team });
        let inner = |this: &mut Self| this.map_loops(flow, entry, scope, depth + 1);
        let copies = requests.staging.is_unrolled && !count.is(1);
        let (resolutions, unrolled) = (self.resolutions, self.assembly.as_ref().is_some_and(|it| it.is_unrolled));
        self.assembly.iter_mut().for_each(|assembly| assembly.is_unrolled |= copies);
        let body = self.within_kernel(level.is_some(), |this| this.block_of(inner));
        self.assembly.iter_mut().for_each(|assembly| assembly.is_unrolled = unrolled);
        requests.staging.has_no_dependence &= self.resolutions == resolutions;
        self.team = team;
        // DaCe runs only the first dimension of a multicore map at once. Graphs count on the order of the others.
        let parallel = Properties(&node.extras).positive("collapse").unwrap_or(1);
        let independent =
            (level.is_some() || is_multicore && (depth as i64) < parallel) && self.ordered_writes == ordered_writes;
        requests.insists |= is_multicore && depth == 0 && self.thread_queries != thread_queries;
        let title = if depth == 0 { node.label.clone() } else { Name::default() };
        let (mapping, body) = (Mapping::default(), body?);
        let each = For { counter, start, last, step, independent, requests, mapping, title, body };
        let each = StatementKind::For(Box::new(each));
        self.emit(if divides_team {
            StatementKind::Scoped(Scoping::Shared, each.at(self.origin).into())
        } else {
            each
        });
        Ok(())
    }

    /// What the graph asks of the loop at `depth` of a map, which has `count` iterations.
    fn requests(
        &self,
        flow: &Flow<'p>,
        (entry, scope): (NodeId, &Scope),
        depth: usize,
        schedule: &Schedule,
        count: &Index,
    ) -> Result<Requests> {
        let (node, is_multicore) = (&flow.state.flow[entry], *schedule == Schedule::CpuMulticore);
        let mut requests = if depth == 0 && is_multicore { openmp_requests(&node.extras) } else { Requests::default() };
        if let Some(level) = super::gpu::level_of(schedule).filter(|_| self.is_for_gpu()) {
            requests = self.gpu_requests(level, &node.extras)?;
            // A map of one point is how a graph asks for a kernel of scalar code.
            requests.insists |= !self.is_in_kernel && scope.ranges.element_count().is_some_and(|count| count.is(1));
        }
        if scope.unroll || *schedule == Schedule::Unrolled {
            let whole = count.as_constant().filter(|it| (2..=MOST_UNROLLED).contains(it));
            let factor = Properties(&node.extras).positive("unroll_factor").map(|it| it.min(u8::MAX.into()));
            requests.unroll = factor.or(whole).filter(|_| !is_multicore);
        }
        if self.is_for_fpga() {
            let style = self.site(flow).loop_style(&self.constants, entry);
            let is_last =
                scope.ranges.0[depth + 1..].iter().all(|it| self.constants.count(self.frame.id, it) == Some(1));
            requests.staging = Staging {
                is_unrolled: style == Some(LoopStyle::Unrolled),
                is_pipelined: self.is_in_fabric() && is_last && style == Some(LoopStyle::Pipelined),
                has_no_dependence: self.is_in_fabric(),
            };
        }
        Ok(requests)
    }

    /// The start, the last index and the step. A step that may not be positive is checked when the map runs.
    pub(super) fn bounds(&mut self, name: &Name, range: &Range) -> Result<[Index; 3]> {
        let [start, last, step] = [&range.start, &range.last, &range.step].map(|bound| self.index(bound));
        let [start, last, step] = [start?, last?, step?].map(|bound| self.frozen(bound));
        let complaint = format!("the range `{range}` of `{name}` does not count upward");
        match step.as_constant() {
            Some(1..) => {}
            Some(_) => return self.unsupported(complaint),
            None => {
                // An empty range may have a step of 0, as `0:N:N` has where N is.
                let is_empty = Value::compare(BinaryOp::Gt, start.clone(), last.clone());
                let least = Value::select(is_empty, Value::size(0.into()), Value::size(1.into()));
                self.fail_if(Value::binary(BinaryOp::Lt, Value::size(step.clone()), least), &complaint);
            }
        }
        Ok([start, last, step])
    }
}

fn openmp_requests(extras: &Extras) -> Requests {
    let properties = Properties(extras);
    let schedule = properties.choice("omp_schedule").map(|choice| choice.to_lowercase());
    let schedule = ["static", "dynamic", "guided"].into_iter().find(|known| Some(*known) == schedule.as_deref());
    let requests = Requests {
        threads: properties.positive("omp_num_threads"),
        schedule: schedule.map(|kind| (kind, properties.positive("omp_chunk_size"))),
        collapse: properties.positive("collapse").filter(|depth| *depth > 1).map(|depth| depth as usize),
        ..Requests::default()
    };
    Requests { insists: requests != Requests::default(), ..requests }
}
