//! The kernels of an FPGA, and their processing elements.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use sdfg_analysis::fpga::{ElementPlan, Partition, Replication, Site};
use sdfg_ir::{Data, Device, Name, NodeId};

use super::dataflow::Flow;
use super::{Lowerer, Result, unsupported_at};
use crate::{
    Block, Chip, Element, Fabric, Index, KernelPlan, Replicas, Scoping, Space, Statement, StatementKind, Use, Value,
    VarId,
};

/// Each is a thread in the emulation, and no chip has room for more.
const MOST_ELEMENTS: i64 = 4096;

/// The fabric that is being lowered.
#[derive(Default)]
pub(super) struct Assembly {
    pub kernels: Vec<KernelPlan>,
    /// That of the current element.
    pub kernel: usize,
    /// The kernel that resets the circuits.
    pub starter: Option<usize>,
    /// The circuits of the current element, and the elements that feed them.
    pub beside: Vec<Statement>,
    /// They keep their contents for as long as the current element runs.
    pub shift_registers: Vec<VarId>,
    /// The current code lies in an unrolled loop of its element.
    pub is_unrolled: bool,
}

/// One iteration of an unrolled map, or a part of that.
pub(super) struct Instance {
    pub entry: NodeId,
    point: Vec<Index>,
    members: Vec<NodeId>,
    defines_transients: bool,
}

impl<'p> Lowerer<'p> {
    pub(super) fn site(&self, flow: &Flow) -> Site<'p> {
        Site { program: self.program, facts: self.facts, graph: self.frame.id, block: flow.id }
    }

    pub(super) fn is_in_fabric(&self) -> bool {
        self.assembly.is_some()
    }

    pub(super) fn is_for_fpga(&self) -> bool {
        self.goal.device == Device::Fpga
    }

    pub(super) fn is_fifo(&self, name: &str, data: &Data) -> bool {
        data.is_stream() && self.storage(name).owner() == Some(Device::Fpga)
    }

    pub(super) fn launch(
        &mut self,
        flow: &mut Flow<'p>,
        partition: Partition,
        title: &Name,
        is_timed: bool,
    ) -> Result<()> {
        let Partition { kernels, elements } = partition;
        self.fabric(kernels, title, is_timed, |this| {
            for plan in &elements {
                let origin = plan.replication.as_ref().map_or(this.origin, |it| flow.state.flow[it.entry].origin);
                this.attempt(origin, |this| this.planned_element(flow, plan));
            }
            Ok(())
        })
    }

    /// `work` emits the elements, and what the host does before them.
    pub(super) fn fabric(
        &mut self,
        kernels: Vec<KernelPlan>,
        title: &Name,
        is_timed: bool,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.assembly = Some(Assembly { kernels, ..Assembly::default() });
        let body = self.block_of(work);
        let Assembly { mut kernels, starter, .. } = self.assembly.take().unwrap_or_default();
        let mut body = body?;
        self.block.locals.append(&mut body.locals);
        let is_element = |it: &Statement| matches!(it.kind, StatementKind::Scoped(Scoping::Element(_), _));
        self.block.statements.extend(body.statements.extract_if(.., |it| !is_element(it)));
        for (number, kernel) in kernels.iter_mut().enumerate() {
            kernel.after.extend(starter.filter(|starter| *starter != number));
        }
        let fifos = self.fifos_in(&body)?;
        if fifos.is_empty() && !self.is_for_fpga() {
            for statement in body.statements {
                let StatementKind::Scoped(_, code) = statement.kind else { continue };
                self.block.append(code);
            }
        } else if !body.is_empty() {
            self.ordered_writes += 1;
            let fabric = Fabric { title: title.clone(), kernels, is_timed, fifos, shared: Vec::new() };
            self.emit(StatementKind::Scoped(Scoping::Fabric(Box::new(fabric)), body));
        }
        Ok(())
    }

    fn fifos_in(&self, block: &Block) -> Result<Vec<(VarId, i64)>> {
        let mut sizes = BTreeMap::new();
        block.for_each_use(&mut |used| match used {
            Use::Memory(place, ..) if self.variables.is_fifo(place.variable) => {
                sizes.insert(place.variable, place.layout.size.as_constant());
            }
            _ => {}
        });
        let counted = |(variable, size): (VarId, Option<i64>)| match size {
            Some(size @ ..=MOST_ELEMENTS) => Ok((variable, size.max(1))),
            _ => {
                let declared = &self.variables[variable];
                let message =
                    format!("`{}` must be a constant number of streams, up to {MOST_ELEMENTS}", declared.name);
                unsupported_at(declared.origin, message)
            }
        };
        sizes.into_iter().map(counted).collect()
    }

    fn planned_element(&mut self, flow: &mut Flow<'p>, plan: &ElementPlan) -> Result<()> {
        let named = |name: Name| Element { name, kernel: plan.kernel, ..Element::default() };
        let points = plan.replication.as_ref().map(|it| self.points(flow, it.entry)).transpose()?.flatten();
        let (Some(Replication { entry, parts }), Some(points)) = (&plan.replication, points) else {
            let elements = self.element_of(flow, plan, named(plan.name.clone()))?;
            self.block.statements.extend(elements);
            return Ok(());
        };
        let instance = |point: Vec<Index>, members: &Vec<NodeId>| {
            Some(Instance { entry: *entry, point, members: members.clone(), defines_transients: parts.len() == 1 })
        };
        if let ([part], Some(replicas)) = (&parts[..], self.replicas(flow, *entry, &points)) {
            let (errors, assembly) = (self.errors.len(), self.assembly.as_ref().map(|it| it.kernels.len()));
            flow.instance = instance(vec![Index::variable(replicas.counter)], part);
            let trial = self.element_of(flow, plan, Element { replicas: Some(replicas), ..named(plan.name.clone()) });
            match trial {
                Ok(trial) if self.errors.len() == errors && assembly == Some(1) && self.can_be_replicated(&trial) => {
                    self.block.statements.extend(trial);
                    return Ok(());
                }
                _ => self.errors.truncate(errors),
            }
        }
        for point in points {
            let suffix: String = point.iter().map(|it| format!("_{it}")).collect();
            let point: Vec<Index> = point.into_iter().map(Index::from).collect();
            if parts.len() > 1 {
                self.at_point(flow, *entry, &point, |this, flow| this.define_transients(Some((flow.id, Some(*entry)))));
            }
            for part in parts {
                flow.instance = instance(point.clone(), part);
                let elements =
                    self.element_of(flow, plan, named(format!("{}{suffix}", self.site(flow).name_of(part)).into()))?;
                self.block.statements.extend(elements);
            }
        }
        Ok(())
    }

    /// The iterations of a map, if they are constant.
    fn points(&mut self, flow: &Flow<'p>, entry: NodeId) -> Result<Option<Vec<Vec<i64>>>> {
        let mut points = vec![Vec::new()];
        for range in flow.state.flow[entry].scope().iter().flat_map(|scope| &scope.ranges.0) {
            let bounds = [&range.start, &range.last, &range.step]
                .map(|bound| self.capture(|this| this.index(bound)).ok().and_then(|(_, it)| it.as_constant()));
            let [Some(start), Some(last), Some(step @ 1..)] = bounds else { return Ok(None) };
            let count = ((i128::from(last) - i128::from(start)).div_euclid(step.into()) + 1).max(0);
            if count * points.len() as i128 > MOST_ELEMENTS.into() {
                return self
                    .unsupported(format!("this map unrolls into more than {MOST_ELEMENTS} processing elements"));
            }
            let longer =
                |point: &Vec<i64>| (0..count as i64).map(|at| [&point[..], &[start + at * step]].concat()).collect();
            points = points.iter().flat_map::<Vec<_>, _>(longer).collect();
        }
        Ok(Some(points))
    }

    fn replicas(&mut self, flow: &Flow<'p>, entry: NodeId, points: &[Vec<i64>]) -> Option<Replicas> {
        let ([name], [first, second, ..]) = (&flow.state.flow[entry].scope()?.parameters[..], points) else {
            return None;
        };
        let mut has_circuit = false;
        self.site(flow).walk(&[entry], &mut |site, node| has_circuit |= site.is_circuit(node));
        let (start, step, count) = (*first.first()?, second.first()? - first.first()?, points.len() as i64);
        (self.is_for_fpga() && !has_circuit).then(|| Replicas {
            counter: self.variables.counter(name.clone(), self.origin),
            start,
            step,
            count,
        })
    }

    /// Whether one piece of code can serve all iterations: none needs a memory interface or a FIFO of its own.
    fn can_be_replicated(&self, elements: &[Statement]) -> bool {
        let Some(StatementKind::Scoped(Scoping::Element(element), body)) = elements.first().map(|it| &it.kind) else {
            return false;
        };
        let first_own = element.replicas.as_ref().map(|it| it.counter);
        let mut can = true;
        body.for_each_use(&mut |used| {
            let Use::Memory(place, _, mode) = used else { return };
            let (declared, is_own) = (&self.variables[place.variable], Some(place.variable) > first_own);
            can &= match declared.chip {
                Some(Chip::Fifo { .. }) => !is_own,
                Some(_) => is_own && place.layout.size.as_constant().is_some(),
                None if is_own => place.layout.size.as_constant().is_some() && declared.space == Space::Own,
                None => {
                    mode == crate::Mode::Read
                        && (!declared.is_array || matches!(declared.role, crate::Role::Constant(_)))
                }
            };
        });
        can
    }

    fn at_point(
        &mut self,
        flow: &mut Flow<'p>,
        entry: NodeId,
        point: &[Index],
        work: impl FnOnce(&mut Self, &mut Flow<'p>),
    ) {
        let outer = self.frame.parameters.len();
        let names = flow.state.flow[entry].scope().into_iter().flat_map(|scope| &scope.parameters);
        self.frame.parameters.extend(names.cloned().zip(point.iter().cloned().map(Value::size)));
        work(self, flow);
        self.frame.parameters.truncate(outer);
    }

    pub(super) fn instance(&mut self, flow: &mut Flow<'p>, instance: &Instance) {
        self.at_point(flow, instance.entry, &instance.point, |this, flow| {
            if instance.defines_transients {
                this.define_transients(Some((flow.id, Some(instance.entry))));
            }
            this.nodes(flow, Some(instance.entry), &instance.members);
        });
    }

    fn element_of(&mut self, flow: &mut Flow<'p>, plan: &ElementPlan, element: Element) -> Result<Vec<Statement>> {
        let scope = plan.nodes.first().and_then(|node| self.facts.scopes(flow.id).parent(*node));
        let is_own = |node: &&NodeId| !plan.inputs.contains(node);
        let own: FxHashSet<_> = plan.nodes.iter().filter(is_own).copied().collect();
        let is_code = |node: &&NodeId| flow.state.flow[**node].access().is_none();
        let named = plan.nodes.iter().find(is_code).or(plan.nodes.iter().find(is_own));
        let origin = named.map_or(self.origin, |node| flow.state.flow[*node].origin);
        self.assembly.iter_mut().for_each(|assembly| assembly.kernel = plan.kernel);
        let mut inner = flow.restricted(own);
        inner.instance = flow.instance.take();
        let mut body = self.block_of(|this| {
            this.nodes(&mut inner, scope, &plan.nodes);
            Ok(())
        })?;
        let assembly = self.assembly.as_mut().expect("an element lies in a fabric");
        body.locals.append(&mut assembly.shift_registers);
        let beside = std::mem::take(&mut assembly.beside);
        if body.is_empty() {
            return Ok(beside);
        }
        match beside.last() {
            Some(circuit) => unsupported_at(circuit.origin, super::circuits::NOT_ALONE),
            None => Ok(vec![StatementKind::Scoped(Scoping::Element(Box::new(element)), body).at(origin)]),
        }
    }
}
