//! A tasklet's connectors.

use rustc_hash::FxHashSet;
use sdfg_analysis::names;
use sdfg_ir::{
    BinaryOp, DType, DataKind, EdgeId, Expr, ExprKind, Language, Memlet, Name, NameMap, Node, NodeId, Statement,
    StatementKind, Tasklet,
};

use super::dataflow::{End, Flow};
use super::properties::Properties;
use super::python::{Binding, Locals};
use super::{Lowerer, Result};
use crate::{Place, Ty, Value, VarId, Window};

/// How a connector reaches its data.
pub(super) struct Connector {
    pub binding: Binding,
    pub is_output: bool,
    /// C++ sees an address, not a number.
    pub is_pointer: bool,
}

/// What becomes of an output after the code has run.
enum Delivery {
    Store(Window, VarId),
    /// It is the address that a reference is set to.
    Point(Window, VarId),
    /// It goes on to other code, with the type that the code gave it.
    Pass,
}

/// The inputs that are loaded where they are used, as a condition may keep their index in bounds: `a if i > 0 else 0`.
/// One assignment writes nothing before it has its value.
fn late_inputs<'t>(node: &Node, tasklet: &'t Tasklet) -> FxHashSet<&'t Name> {
    let statements = tasklet.code.statements.as_deref().filter(|_| tasklet.code.language == Language::Python);
    let Some([Statement { kind: StatementKind::Assign { targets, value }, .. }]) = statements else {
        return FxHashSet::default();
    };
    let mut late = names::guarded(value);
    value.walk(&mut |inner| {
        if let ExprKind::Subscript(base, _) = inner.kind()
            && let Some(indexed) = base.as_name()
        {
            late.remove(indexed);
        }
    });
    late.retain(|input| !node.outputs.contains_key(*input) && !targets.iter().any(|target| target.mentions(input)));
    late
}

/// Whether the code uses an input as nothing but a value.
fn is_only_read(node: &Node, tasklet: &Tasklet, input: &Name) -> bool {
    fn only_reads(statements: &[Statement], input: &Name) -> bool {
        let is_indexed = |value: &Expr| {
            value.any(|inner| matches!(inner.kind(), ExprKind::Subscript(base, _) if base.as_name() == Some(input)))
        };
        statements.iter().all(|statement| match &statement.kind {
            StatementKind::Assign { targets, value } => {
                !is_indexed(value) && !targets.iter().any(|it| it.mentions(input))
            }
            StatementKind::If { condition, then, otherwise } => {
                !is_indexed(condition) && only_reads(then, input) && only_reads(otherwise, input)
            }
            _ => false,
        })
    }
    tasklet.code.language == Language::Python
        && !node.outputs.contains_key(input)
        && tasklet.code.statements.as_deref().is_some_and(|statements| only_reads(statements, input))
}

/// Whether exactly one element of a stream moves, so that the code sees the element and not the stream.
fn moves_once(memlet: &Memlet, window: &Window) -> bool {
    !memlet.dynamic && window.is_one_element() && memlet.volume.as_ref().is_none_or(|it| it.as_int() == Some(1))
}

impl<'p> Lowerer<'p> {
    pub(super) fn tasklet(&mut self, flow: &mut Flow<'p>, node: NodeId, tasklet: &'p Tasklet) -> Result<()> {
        if tasklet.code.language == Language::SystemVerilog {
            return self.circuit(flow, node, tasklet);
        }
        let state = flow.state;
        let mut connectors: NameMap<Connector> = NameMap::default();
        let late = late_inputs(&state.flow[node], tasklet);
        for edge in state.in_edges(node) {
            let Some(name) = &state.flow[edge].destination_connector else { continue };
            let is_late = late.contains(name)
                || self.is_in_fabric() && flow.memlet(edge).dynamic && is_only_read(&state.flow[node], tasklet, name);
            let connector = self.tasklet_input(flow, edge, name, is_late)?;
            connectors.insert(name.clone(), connector);
        }
        let mut deliveries = Vec::new();
        for edge in state.out_edges(node) {
            let Some(name) = &state.flow[edge].source_connector else { continue };
            let held = match connectors.get(name) {
                Some(Connector { binding: Binding::Scalar(variable), .. }) => Some(*variable),
                Some(Connector { is_output: true, .. }) => {
                    return self.unsupported(format!("`{name}` writes to memory directly, and has several edges"));
                }
                _ => None,
            };
            let (connector, delivery) = self.tasklet_output(flow, edge, name, held)?;
            connectors.extend(connector.map(|connector| (name.clone(), connector)));
            deliveries.extend(delivery.map(|delivery| (edge, name, delivery)));
        }
        self.tasklet_hooks(tasklet)?;
        let mut locals = Locals::default();
        match (&tasklet.code.language, &tasklet.code.statements) {
            _ if tasklet.code.is_blank() => {}
            (Language::Python, Some(_)) => {
                locals = connectors.into_iter().map(|(name, it)| (name, it.binding)).collect();
                locals = self.script(&tasklet.code, locals)?;
            }
            (Language::Cpp | Language::OpenCl, _) => self.native(&state.flow[node], tasklet, connectors)?,
            (language, _) => return self.unsupported(format!("cannot generate code for this `{language}` tasklet")),
        }
        for (edge, name, delivery) in deliveries {
            match (delivery, locals.get(name)) {
                (Delivery::Store(window, variable), _) => {
                    self.store_in(&window, self.load_scalar(variable), flow.memlet(edge).wcr.as_ref())?
                }
                (Delivery::Point(reference, variable), _) => self.point(&reference, self.load_scalar(variable))?,
                (Delivery::Pass, Some(Binding::Scalar(variable))) => flow.pass(edge, Place::scalar(*variable).into()),
                (Delivery::Pass, _) => return self.unsupported(format!("nothing gives the connector `{name}` a type")),
            }
        }
        Ok(())
    }

    fn tasklet_input(&mut self, flow: &mut Flow<'p>, edge: EdgeId, name: &Name, is_late: bool) -> Result<Connector> {
        let (state, memlet) = (flow.state, flow.memlet(edge));
        let mut window = self.read_window(flow, edge)?;
        self.narrow_to_one_fifo(&mut window);
        if self.streamed(&window).is_some() && moves_once(memlet, &window) {
            window = Place::scalar(self.pop(&window.first, name)).into();
        }
        let declared = state.flow[state.destination(edge)].inputs.get(name).and_then(Option::as_ref);
        let (ty, is_pointer) = self.connector_type(name, declared, memlet, &mut window)?;
        let binding = if is_pointer || self.streamed(&window).is_some() {
            Binding::Memory { window, wcr: None, data: memlet.data.clone() }
        } else {
            let mut value = self.load_as(&window, ty)?;
            if self.is_in_fabric() && !is_late && Properties(&memlet.extras).flag("allow_oob") == Some(true) {
                value = self.where_inside(&window.first, value);
            }
            if is_late { Binding::Value(value) } else { Binding::Scalar(self.hold(name.clone(), value)) }
        };
        Ok(Connector { binding, is_output: false, is_pointer })
    }

    /// The subset of a single FIFO often counts its words.
    fn narrow_to_one_fifo(&self, window: &mut Window) {
        if self.variables.is_fifo(window.variable()) && !self.variables[window.variable()].is_array {
            window.axes.clear();
        }
    }

    /// A pipeline may read outside an array in cycles that drop the result.
    fn where_inside(&self, place: &Place, value: Value) -> Value {
        if place.as_scalar().is_some() || !self.variables.can_evaluate(&place.layout.size) {
            return value;
        }
        let [position, size, zero] = [place.position(), place.layout.size.clone(), 0.into()].map(Value::size);
        let sides = [Value::binary(BinaryOp::Ge, position.clone(), zero), Value::binary(BinaryOp::Lt, position, size)];
        let ([above, below], nothing) = (sides, Value::zero(value.ty));
        Value::select(Value::binary(BinaryOp::And, above, below), value, nothing)
    }

    /// An output is a scalar that is stored after the code, unless the code decides what to write.
    fn tasklet_output(
        &mut self,
        flow: &mut Flow<'p>,
        edge: EdgeId,
        name: &Name,
        held: Option<VarId>,
    ) -> Result<(Option<Connector>, Option<Delivery>)> {
        let (state, memlet) = (flow.state, flow.memlet(edge));
        let declared = state.flow[state.source(edge)].outputs.get(name).and_then(Option::as_ref);
        let scalar = |it| Some(Connector { binding: Binding::Scalar(it), is_output: true, is_pointer: false });
        let destination = flow.end(edge, End::Destination);
        if flow.data_at(destination).is_none() {
            let carried = memlet.data.as_ref().and_then(|data| self.frame.graph.find_data(data)).map(|it| &it.dtype);
            let taken = state.flow[flow.paths.last(edge)].destination_connector.as_ref();
            let taken = taken.and_then(|connector| state.flow[destination].inputs.get(connector)?.as_ref());
            let Some(dtype) = [declared, carried, taken].into_iter().flatten().find(|it| **it != DType::Void) else {
                return Ok((None, Some(Delivery::Pass)));
            };
            let ty = self.ty(dtype, name, self.origin)?;
            let variable = held.unwrap_or_else(|| self.local(name.clone(), ty));
            flow.pass(edge, Place::scalar(variable).into());
            return Ok((scalar(variable), None));
        }
        if flow.sets_reference(edge) {
            let reference = self.side(flow, edge, End::Destination)?.window;
            let ty = self.variables.types.pointer_to(self.variables[reference.variable()].ty);
            let variable = self.local(name.clone(), ty);
            return Ok((scalar(variable), Some(Delivery::Point(reference, variable))));
        }
        let mut window = self.reached(flow, edge, End::Destination)?.1;
        self.narrow_to_one_fifo(&mut window);
        let (mut ty, mut is_pointer) = self.connector_type(name, declared, memlet, &mut window)?;
        let mut is_direct = is_pointer || memlet.dynamic;
        if let Some(element) = self.streamed(&window) {
            (ty, is_direct) = (element, !moves_once(memlet, &window));
        } else if is_direct && declared.is_none() && memlet.wcr.is_none() {
            is_pointer |= memlet.data.as_ref().is_none_or(|data| !self.descriptor(data).is_ok_and(|it| it.is_scalar()));
        }
        if held.is_none() && is_direct {
            let binding = Binding::Memory { window, wcr: memlet.wcr.clone(), data: memlet.data.clone() };
            return Ok((Some(Connector { binding, is_output: true, is_pointer }), None));
        }
        let variable = held.unwrap_or_else(|| self.local(name.clone(), ty));
        Ok((scalar(variable), Some(Delivery::Store(window, variable))))
    }

    /// The type of a connector's elements, and whether it points to them. A pointer to another type changes the window.
    fn connector_type(
        &mut self,
        name: &Name,
        declared: Option<&DType>,
        memlet: &Memlet,
        window: &mut Window,
    ) -> Result<(Ty, bool)> {
        let stored = self.variables[window.variable()].ty;
        let data = memlet.data.as_ref().and_then(|data| self.frame.graph.find_data(data));
        let is_structure = data.is_some_and(|data| matches!(data.kind, DataKind::Structure { .. }));
        let Some(dtype) = declared.filter(|dtype| **dtype != DType::Void && self.streamed(window).is_none()) else {
            let is_one_stream = self.streamed(window).is_some() && window.first.layout.size.is(1);
            if is_one_stream {
                *window = window.first.clone().into();
            }
            return Ok((stored, is_structure || !window.is_one_element()));
        };
        let ty = self.ty(dtype, name, self.origin)?;
        if ty == stored || !matches!(dtype, DType::Pointer(_)) {
            return Ok((ty, false));
        }
        let Some(target) = self.variables.types.target(ty).filter(|target| *target != stored) else {
            return Ok((stored, true));
        };
        let address = self.address(window.first.clone());
        let variable = self.pointee(name, address, target)?;
        *window = if window.is_one_element() {
            Window::whole(
                variable,
                crate::Layout { size: self.unknown_size(), ..crate::Layout::row_major(vec![1.into()]) },
            )
        } else {
            self.unbounded(variable)
        };
        Ok((target, true))
    }
}
