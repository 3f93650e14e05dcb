//! Resolves `Default` schedules and storage from the outside in. The first use of a container decides its storage.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sdfg_ir::{
    BlockId, Data, Device, EdgeId, Generation, GraphId, Name, NameMap, NodeId, NodeKind, Origin, Program, Schedule,
    State, Storage,
};

use crate::{Caller, Facts, Reason, Resolved, Runner};

#[derive(Clone, Debug, Default)]
pub(crate) struct Defaults {
    pub schedules: FxHashMap<(BlockId, NodeId), Resolved<Schedule>>,
    pub dissent: FxHashMap<(BlockId, NodeId), Resolved<Schedule>>,
    pub runners: FxHashMap<(BlockId, Option<NodeId>), Arc<Runner>>,
    pub graph_runners: FxHashMap<GraphId, Arc<Runner>>,
    storage: FxHashMap<GraphId, NameMap<Resolved<Storage>>>,
}

impl Defaults {
    /// A member of a structure lives where the structure does, unless it says otherwise.
    pub fn storage(&self, graph: GraphId, name: &str) -> Option<&Resolved<Storage>> {
        let known = self.storage.get(&graph)?;
        known.get(name).or_else(|| known.get(name.split_once('.')?.0))
    }
}

/// Each scope of a kernel is searched for thread blocks, which would be quadratic in a nest that the rules refuse anyway.
const SEARCHED_DEPTH: usize = 256;

/// What the scopes around a place hand down to it.
#[derive(Clone)]
struct Surroundings {
    schedule: Option<Resolved<Schedule>>,
    storage: Resolved<Storage>,
    runner: Arc<Runner>,
}

impl Surroundings {
    fn top_level() -> Self {
        let storage = Resolved { value: Storage::CpuHeap, reason: Reason::TopLevel };
        Self { schedule: None, storage, runner: Runner { device: Some(Device::Host), scope: None }.into() }
    }

    fn entering(&self, scope: Origin, schedule: &Resolved<Schedule>, disputed: bool) -> Self {
        let reason = Reason::Inside { scope, schedule: schedule.value.clone() };
        let mut inside = self.clone();
        let (outer, wanted) = (self.runner.device, schedule.value.device());
        let is_foreign = outer.zip(wanted).is_some_and(|(outer, wanted)| outer != Device::Host && outer != wanted);
        if is_foreign && outer == Some(Device::Fpga) && !schedule.value.launches_kernel() {
            // An FPGA ignores it.
            return inside;
        }
        let unrolled_on_device = schedule.value == Schedule::Unrolled && self.runner.device != Some(Device::Host);
        if let Some(value) = schedule.value.inner_schedule().filter(|_| !unrolled_on_device) {
            inside.schedule = Some(Resolved { value, reason: reason.clone() });
        }
        if let Some(value) = schedule.value.inner_storage() {
            inside.storage = Resolved { value, reason };
        }
        let is_nested_kernel = is_foreign && schedule.value.launches_kernel();
        let open =
            disputed || is_nested_kernel || matches!(schedule.value, Schedule::Unknown(_) | Schedule::GpuDefault);
        let device = wanted.filter(|_| !open);
        // Code that is on a device stays there, whatever an inner map calls itself.
        let launches = device.is_some_and(|device| device != Device::Host) && device != self.runner.device;
        if open || launches {
            inside.runner = Runner { device, scope: Some((scope, schedule.clone())) }.into();
        }
        inside
    }
}

enum Task {
    Graph(GraphId, Surroundings),
    Scope(GraphId, BlockId, Option<NodeId>, Surroundings),
    Unused(GraphId),
}

struct Resolver<'a> {
    program: &'a Program,
    facts: &'a Facts,
    found: Defaults,
    /// A stack, so that deep nesting needs none of the thread's.
    tasks: Vec<Task>,
}

pub(crate) fn resolve(program: &Program, facts: &Facts) -> Defaults {
    let tasks = vec![Task::Graph(program.root, Surroundings::top_level())];
    let mut resolver = Resolver { program, facts, found: Defaults::default(), tasks };
    while let Some(task) = resolver.tasks.pop() {
        match task {
            Task::Graph(graph, around) => resolver.graph(graph, around),
            Task::Scope(graph, block, scope, around) => resolver.scope(graph, block, scope, around),
            Task::Unused(graph) => resolver.unused(graph),
        }
    }
    resolver.found
}

impl Resolver<'_> {
    fn graph(&mut self, graph: GraphId, around: Surroundings) {
        let mut known = self.facts.caller(graph).map(|caller| self.arguments(graph, caller)).unwrap_or_default();
        for (name, data) in &self.program[graph].data {
            if data.storage != Storage::Default && !known.contains_key(name) {
                known.insert(name.clone(), Resolved { value: data.storage.clone(), reason: Reason::Declared });
            }
        }
        self.found.storage.insert(graph, known);
        self.tasks.push(Task::Unused(graph));
        self.found.graph_runners.insert(graph, around.runner.clone());
        let states: Vec<BlockId> = self.program.states(graph).map(|(block, _)| block).collect();
        self.tasks.extend(states.into_iter().rev().map(|block| Task::Scope(graph, block, None, around.clone())));
    }

    fn arguments(&self, graph: GraphId, caller: Caller) -> NameMap<Resolved<Storage>> {
        let Some(state) = self.program[caller.state].state() else { return NameMap::default() };
        let outputs = state.out_edges(caller.node).into_iter().map(|edge| (edge, &state.flow[edge].source_connector));
        let inputs =
            state.in_edges(caller.node).into_iter().map(|edge| (edge, &state.flow[edge].destination_connector));
        let bind = |(edge, connector): (EdgeId, &Option<Name>)| {
            let (inner, name) = (connector.as_ref()?, state.flow[edge].memlet.data.as_ref()?);
            self.program[graph].data.get(inner).filter(|data| !data.transient)?;
            let declaration = self.program[caller.graph].find_data(name)?.origin;
            let value = self.found.storage(caller.graph, name)?.value.clone();
            Some((inner.clone(), Resolved { value, reason: Reason::Argument { name: name.clone(), declaration } }))
        };
        outputs.chain(inputs).filter_map(bind).collect()
    }

    fn unused(&mut self, graph: GraphId) {
        for (name, data) in &self.program[graph].data {
            let unused = Resolved { value: Storage::Register, reason: Reason::Unused };
            self.decide(graph, name, &if data.transient { unused } else { Surroundings::top_level().storage });
        }
    }

    fn decide(&mut self, graph: GraphId, name: &Name, storage: &Resolved<Storage>) {
        let known = self.found.storage.entry(graph).or_default();
        if known.contains_key(name) {
            return;
        }
        let Some(data) = self.program[graph].find_data(name) else { return };
        let resolved = match name.split_once('.') {
            _ if data.storage != Storage::Default => Resolved { value: data.storage.clone(), reason: Reason::Declared },
            Some((structure, _)) => known.get(structure).unwrap_or(storage).clone(),
            None => storage.clone(),
        };
        known.insert(name.clone(), resolved);
    }

    fn scope(&mut self, graph: GraphId, block: BlockId, scope: Option<NodeId>, mut around: Surroundings) {
        let Some(state) = self.program[block].state() else { return };
        if scope.is_none() && around.runner.device == Some(Device::Host) {
            let device = self.device_of_state(graph, state);
            if device != Some(Device::Host) {
                around.runner = Runner { device, scope: None }.into();
            }
        }
        self.found.runners.insert((block, scope), around.runner.clone());

        let mut storage = around.storage.clone();
        let is_shallow = self.facts.scopes(block).depth(scope) <= SEARCHED_DEPTH;
        if is_shallow && matches!(storage.reason, Reason::Inside { schedule: Schedule::GpuDevice, .. }) {
            match self.thread_block_schedule(block, scope) {
                None => storage.value = Storage::Register,
                Some(inner) => around.schedule.iter_mut().for_each(|schedule| {
                    if schedule.value == Schedule::GpuThreadBlock {
                        schedule.value = inner.clone();
                    }
                }),
            }
        }
        self.storage_of_members(graph, block, state, scope, &storage);

        for &node in self.facts.scopes(block).children(scope).iter().rev() {
            let origin = state.flow[node].origin;
            match &state.flow[node].kind {
                NodeKind::Entry(entry) => {
                    let schedule = self.schedule(graph, block, state, node, &entry.schedule, &around);
                    let inside = around.entering(origin, &schedule, self.found.dissent.contains_key(&(block, node)));
                    self.tasks.push(Task::Scope(graph, block, Some(node), inside));
                }
                NodeKind::Library(library) => {
                    self.schedule(graph, block, state, node, &library.schedule, &around);
                }
                NodeKind::Nested(nested) if self.facts.is_called_at(nested.graph, block, node) => {
                    let declared = Resolved { value: nested.schedule.clone(), reason: Reason::Declared };
                    let inside = match nested.schedule {
                        Schedule::GpuDefault => around.entering(origin, &declared, false),
                        _ => around.clone(),
                    };
                    self.tasks.push(Task::Graph(nested.graph, inside));
                }
                _ => {}
            }
        }
    }

    fn storage_of_members(
        &mut self,
        graph: GraphId,
        block: BlockId,
        state: &State,
        scope: Option<NodeId>,
        storage: &Resolved<Storage>,
    ) {
        let (program, paths) = (self.program, self.facts.paths(block));
        let data_at = |node: NodeId| {
            let name = &state.flow[node].access()?.data;
            Some((name, program[graph].find_data(name)?))
        };
        let members = self.facts.scopes(block).children(scope);
        let (views, owners): (Vec<_>, Vec<_>) =
            members.iter().filter_map(|&node| Some((node, data_at(node)?))).partition(|(_, (_, data))| data.is_view());
        for (_, (name, _)) in owners {
            self.decide(graph, name, storage);
        }
        // A view that is read follows what it looks at, and one that is written precedes it.
        for &(node, (view, _)) in views.iter().chain(views.iter().rev()) {
            if let Some((name, viewed)) = paths.viewed(state, node).and_then(data_at)
                && let Some(value) = self.found.storage(graph, name).map(|storage| storage.value.clone())
            {
                let reason = Reason::Viewed { name: name.clone(), declaration: viewed.origin };
                self.decide(graph, view, &Resolved { value, reason });
            }
        }
        let edges = members.iter().flat_map(|&node| state.out_edges(node));
        let between_members = edges.filter(|&edge| self.facts.scopes(block).parent(state.destination(edge)) == scope);
        let moved: Vec<&Name> = between_members.filter_map(|edge| state.flow[edge].memlet.data.as_ref()).collect();
        for name in views.into_iter().map(|(_, (name, _))| name).chain(moved) {
            self.decide(graph, name, storage);
        }
    }

    fn schedule(
        &mut self,
        graph: GraphId,
        block: BlockId,
        state: &State,
        node: NodeId,
        declared: &Schedule,
        around: &Surroundings,
    ) -> Resolved<Schedule> {
        let resolved = if *declared != Schedule::Default {
            Resolved { value: declared.clone(), reason: Reason::Declared }
        } else if let Some(inherited) = &around.schedule {
            inherited.clone()
        } else {
            let wishes = self.operand_schedules(graph, block, state, node);
            let first = wishes.first().cloned();
            let first = first.unwrap_or(Resolved { value: Schedule::CpuMulticore, reason: Reason::TopLevel });
            if let Some(other) = wishes.into_iter().find(|wish| wish.value != first.value) {
                self.found.dissent.insert((block, node), other);
            }
            first
        };
        self.found.schedules.insert((block, node), resolved.clone());
        resolved
    }

    /// The schedule that each array which a node moves asks for.
    fn operand_schedules(
        &self,
        graph: GraphId,
        block: BlockId,
        state: &State,
        node: NodeId,
    ) -> Vec<Resolved<Schedule>> {
        let edges = match self.facts.scopes(block).exit(node) {
            Some(exit) if self.program.generation == Generation::One => [state.out_edges(node), state.in_edges(exit)],
            Some(exit) => {
                let passes = |edge: &EdgeId| self.facts.paths(block).last(*edge) != *edge;
                [state.in_edges(node).into_iter().filter(passes).collect(), state.out_edges(exit)]
            }
            None => [state.in_edges(node), state.out_edges(node)],
        };
        let wish = |edge: EdgeId| {
            let name = state.flow[edge].memlet.data.as_ref()?;
            let declaration = self.program[graph].find_data(name).filter(|data| !data.is_scalar())?.origin;
            let storage = self.found.storage(graph, name)?.value.clone();
            let value = storage.implied_schedule()?;
            Some(Resolved { value, reason: Reason::Operand { name: name.clone(), declaration, storage } })
        };
        edges.into_iter().flatten().filter_map(wish).collect()
    }

    /// The kind of thread-block map that a scope of a kernel holds, nested graphs included. A `Default` map becomes one.
    fn thread_block_schedule(&self, block: BlockId, scope: Option<NodeId>) -> Option<Schedule> {
        let mut found = None;
        let mut pending = vec![(block, scope, true)];
        while let Some((block, scope, direct)) = pending.pop() {
            let state = self.program[block].state()?;
            for &node in self.facts.scopes(block).children(scope) {
                match &state.flow[node].kind {
                    NodeKind::Entry(entry) => match entry.schedule {
                        Schedule::GpuThreadBlockDynamic => return Some(Schedule::GpuThreadBlockDynamic),
                        Schedule::GpuThreadBlock => found = Some(Schedule::GpuThreadBlock),
                        Schedule::Default if direct => found = Some(Schedule::GpuThreadBlock),
                        _ => pending.push((block, Some(node), false)),
                    },
                    NodeKind::Nested(nested) if self.facts.is_called_at(nested.graph, block, node) => {
                        pending.extend(self.program.states(nested.graph).map(|(block, _)| (block, None, direct)));
                    }
                    _ => {}
                }
            }
        }
        found
    }

    /// A state is device code, with or without a map, if all its arrays live on the FPGA.
    fn device_of_state(&self, graph: GraphId, state: &State) -> Option<Device> {
        if state.location.get("is_FPGA_kernel").is_some_and(|flag| flag.eq_ignore_ascii_case("false")) {
            return Some(Device::Host);
        }
        let (mut on_fpga, mut unknown) = (false, false);
        for name in state.flow.node_weights().filter_map(|node| Some(&node.access()?.data)) {
            match self.found.storage(graph, name).map(|storage| &storage.value) {
                Some(Storage::Unknown(_)) => unknown = true,
                Some(storage) if storage.owner() == Some(Device::Fpga) => on_fpga = true,
                _ if self.program[graph].find_data(name).is_none_or(Data::is_scalar) => {}
                _ => return Some(Device::Host),
            }
        }
        if on_fpga { (!unknown).then_some(Device::Fpga) } else { Some(Device::Host) }
    }
}
