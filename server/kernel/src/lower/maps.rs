//! Scopes by their schedules: loops, teams of threads, and iterations shared among MPI's ranks.

use sdfg_analysis::fpga::LoopStyle;
use sdfg_ir::{BinaryOp, Extras, Name, NodeId, Prim, Range, Schedule, Scope, ScopeKind};

use super::dataflow::Flow;
use super::properties::Properties;
use super::{Lowerer, Result};
use crate::{Block, For, Helper, Index, Mapping, Mode, Requests, Role, Scoping, Staging, StatementKind, Value, VarId};

/// A longer loop is unrolled only by the factor that the graph gives.
const MOST_UNROLLED: i64 = 64;

/// The team of threads that runs the current node.
#[derive(Clone, Copy)]
pub(super) struct Team {
    /// The local variables from this one on belong to one thread.
    first_private: VarId,
    /// A map around the node is shared out among the threads already.
    is_divided: bool,
}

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
        let mut requests = if depth == 0 && is_multicore { openmp_requests(&node.extras) } else { Requests::default() };
        let level = super::gpu::level_of(&schedule).filter(|_| self.is_for_gpu());
        if let Some(level) = level {
            requests = self.gpu_requests(level, &node.extras)?;
            // A map of one point is how a graph asks for a kernel of scalar code.
            requests.insists |= !self.is_in_kernel && scope.ranges.element_count().is_some_and(|count| count.is(1));
        }
        if scope.unroll || schedule == Schedule::Unrolled {
            let whole = Index::count(&start, &last, &step).as_constant().filter(|it| (2..=MOST_UNROLLED).contains(it));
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
        let counter = self.variables.counter(name.clone(), self.origin);
        self.frame.parameters.push((name.clone(), Value::size(Index::variable(counter))));
        let (ordered_writes, thread_queries, team) = (self.ordered_writes, self.thread_queries, self.team);
        let divides_team = is_multicore && team.is_some_and(|team| !team.is_divided);
        self.team = team.map(|team| Team { is_divided: team.is_divided || divides_team, ..team });
        let inner = |this: &mut Self| this.map_loops(flow, entry, scope, depth + 1);
        let copies = requests.staging.is_unrolled && !Index::count(&start, &last, &step).is(1);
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
                let is_empty = Value::binary(BinaryOp::Gt, Value::size(start.clone()), Value::size(last.clone()));
                let least = Value::select(is_empty, Value::size(0.into()), Value::size(1.into()));
                self.fail_if(Value::binary(BinaryOp::Lt, Value::size(step.clone()), least), &complaint);
            }
        }
        Ok([start, last, step])
    }

    /// Every thread runs the scope once, with its number as the first parameter.
    fn team(&mut self, flow: &mut Flow<'p>, entry: NodeId, scope: &'p Scope) -> Result<()> {
        if self.team.is_some() {
            return self.unsupported("cannot generate code for a `CPU_Persistent` map within another");
        }
        let mut first_private = None;
        let body = self.block_of(|this| {
            let names = scope.parameters.iter().take(1).map(|name| (name.clone(), "thread_number"));
            for (name, query) in names.chain([("__omp_num_threads".into(), "team_size")]) {
                let helper = Helper { module: "parallel", name: query };
                let answer =
                    this.hold(name.clone(), Value::new(Prim::Int64, crate::ValueKind::Runtime(helper, Vec::new())));
                first_private.get_or_insert(answer);
                this.frame.parameters.push((name, Value::size(Index::variable(answer))));
            }
            this.team = first_private.map(|first_private| Team { first_private, is_divided: false });
            this.scope(flow, Some(entry));
            Ok(())
        })?;
        let mut shared = Vec::new();
        body.for_each_use(&mut |used| {
            used.for_each_variable(&mut |variable, mode| {
                shared.extend((mode != Mode::Read && !self.is_private(variable)).then_some(variable));
            });
        });
        self.team = None;
        if let Some(variable) = shared.iter().map(|it| &self.variables[*it]).find(|it| it.is_thread_local) {
            let name = &variable.name;
            return self.unsupported(format!("`{name}` is local to a thread, and outlives this map's threads"));
        }
        // Another thread may change them at any time.
        shared.into_iter().for_each(|variable| self.variables.expose(variable));
        self.ordered_writes += 1;
        let threads = Properties(&flow.state.flow[entry].extras).positive("omp_num_threads");
        self.emit(StatementKind::Scoped(Scoping::Team(threads), body));
        Ok(())
    }

    fn is_private(&self, variable: VarId) -> bool {
        self.team.is_none_or(|team| variable >= team.first_private && self.variables[variable].role == Role::Local)
    }

    /// Emits statements that change a variable, and that two threads must not run at once.
    pub(super) fn in_order(&mut self, variable: VarId, statements: Block) {
        if self.is_in_kernel && self.variables.types.streamed(self.variables[variable].ty).is_none() {
            return self.emit(StatementKind::Scoped(Scoping::Exclusive, statements));
        }
        self.ordered_writes += usize::from(self.team.is_none());
        self.exclusively(variable, statements);
    }

    /// Outside a team, passes keep conflicting updates off threads.
    pub(super) fn exclusively(&mut self, variable: VarId, statements: Block) {
        if self.is_private(variable) {
            self.block.append(statements);
        } else {
            self.emit(StatementKind::Scoped(Scoping::Exclusive, statements));
        }
    }

    /// Puts what `work` emits under a timer, if the element asks for one.
    pub(super) fn timed(
        &mut self,
        extras: &Extras,
        (kind, label): (&str, &str),
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let is_timer = |choice: Name| choice == "Timer" || choice == "GPU_Events" || choice == "FPGA";
        if self.is_in_kernel
            || self.is_in_fabric() && self.is_for_fpga()
            || !Properties(extras).choice("instrument").is_some_and(is_timer)
        {
            return work(self);
        }
        let mut body = self.block_of(work)?;
        self.block.locals.append(&mut body.locals);
        self.emit(StatementKind::Scoped(Scoping::Timed(format!("{kind} {label}").trim_end().into()), body));
        Ok(())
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
