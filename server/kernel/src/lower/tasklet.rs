//! A tasklet's connectors.

use sdfg_analysis::names;
use sdfg_ir::{
    DType, EdgeId, ExprKind, Language, Name, NameMap, Node, NodeId, Prim, Statement, StatementKind, Tasklet,
};

use super::dataflow::{End, Flow};
use super::python::Binding;
use super::{Lowerer, Result};
use crate::{Place, VarId, Window};

/// How a connector reaches its data.
pub(super) struct Connector {
    pub binding: Binding,
    pub is_output: bool,
    /// C++ sees an address, not a number.
    pub is_pointer: bool,
}

/// Whether an input is loaded where it is used, as a condition may keep its index in bounds: `a if i > 0 else 0`.
/// One assignment writes nothing before it has its value.
fn loads_late(node: &Node, tasklet: &Tasklet, input: &Name) -> bool {
    let Some([Statement { kind: StatementKind::Assign { targets, value }, .. }]) = tasklet.code.statements.as_deref()
    else {
        return false;
    };
    let is_indexed =
        value.any(|inner| matches!(inner.kind(), ExprKind::Subscript(base, _) if base.as_name() == Some(input)));
    let is_target = node.outputs.contains_key(input) || targets.iter().any(|target| target.mentions(input));
    tasklet.code.language == Language::Python && !is_indexed && !is_target && names::is_guarded(input, value)
}

impl<'p> Lowerer<'p> {
    pub(super) fn tasklet(&mut self, flow: &mut Flow<'p>, node: NodeId, tasklet: &'p Tasklet) -> Result<()> {
        let state = flow.state;
        let mut connectors: NameMap<Connector> = NameMap::default();
        for edge in state.in_edges(node) {
            let Some(name) = &state.flow[edge].destination_connector else { continue };
            let window = self.read_window(flow, edge)?;
            let (ty, is_pointer) = self.connector_type(name, state.flow[node].inputs.get(name), &window)?;
            let binding = if is_pointer {
                Binding::Memory { window, wcr: None }
            } else if loads_late(&state.flow[node], tasklet, name) {
                Binding::Value(self.variables.load(window.first).cast(ty))
            } else {
                Binding::Scalar(self.hold(name.clone(), self.variables.load(window.first).cast(ty)))
            };
            connectors.insert(name.clone(), Connector { binding, is_output: false, is_pointer });
        }
        let mut stores = Vec::new();
        for edge in state.out_edges(node) {
            let Some(name) = &state.flow[edge].source_connector else { continue };
            let held = match connectors.get(name) {
                Some(Connector { binding: Binding::Scalar(variable), .. }) => Some(*variable),
                Some(Connector { is_output: true, .. }) => {
                    return self.unsupported(format!("`{name}` writes to memory directly, and has several edges"));
                }
                _ => None,
            };
            let connector = self.output(flow, edge, name, held, &mut stores)?;
            connectors.insert(name.clone(), connector);
        }
        match (&tasklet.code.language, &tasklet.code.statements) {
            _ if tasklet.code.is_blank() => {}
            (Language::Python, Some(statements)) => {
                self.script(statements, connectors.into_iter().map(|(name, it)| (name, it.binding)).collect())?;
            }
            (Language::Cpp, _) => self.native(&state.flow[node], tasklet, connectors)?,
            (language, _) => return self.unsupported(format!("cannot generate code for this `{language}` tasklet")),
        }
        self.tasklet_hooks(tasklet)?;
        stores.into_iter().try_for_each(|(edge, place, variable)| {
            self.write(place, self.load_scalar(variable), flow.memlet(edge).wcr.as_ref())
        })
    }

    /// An output is a scalar that is stored after the code, unless the code decides what to write.
    fn output(
        &mut self,
        flow: &mut Flow<'p>,
        edge: EdgeId,
        name: &Name,
        held: Option<VarId>,
        stores: &mut Vec<(EdgeId, Place, VarId)>,
    ) -> Result<Connector> {
        let (state, memlet) = (flow.state, flow.memlet(edge));
        let declared = state.flow[state.source(edge)].outputs.get(name);
        let scalar = |variable| Connector { binding: Binding::Scalar(variable), is_output: true, is_pointer: false };
        if flow.data_at(flow.end(edge, End::Destination)).is_none() {
            let carried = memlet.data.as_ref().and_then(|data| self.frame.graph.find_data(data)).map(|it| &it.dtype);
            let Some(dtype) = declared.and_then(Option::as_ref).or(carried) else {
                return self.unsupported(format!("nothing gives the connector `{name}` a type"));
            };
            let ty = self.primitive(dtype, name, self.origin)?;
            let variable = held.unwrap_or_else(|| self.local(name.clone(), ty));
            flow.pass(edge, variable);
            return Ok(scalar(variable));
        }
        let window = self.reached(flow, edge, End::Destination)?.1;
        let (ty, is_pointer) = self.connector_type(name, declared, &window)?;
        if held.is_none() && (is_pointer || memlet.dynamic) {
            let is_scalar =
                memlet.data.as_ref().is_some_and(|data| self.descriptor(data).is_ok_and(|it| it.is_scalar()));
            let is_inferred = declared.is_none_or(Option::is_none);
            let is_pointer = is_pointer || (is_inferred && !is_scalar && memlet.wcr.is_none());
            let binding = Binding::Memory { window, wcr: memlet.wcr.clone() };
            return Ok(Connector { binding, is_output: true, is_pointer });
        }
        let variable = held.unwrap_or_else(|| self.local(name.clone(), ty));
        stores.push((edge, window.first, variable));
        Ok(scalar(variable))
    }

    /// The type of a connector's elements, and whether it points to them.
    fn connector_type(&self, name: &Name, declared: Option<&Option<DType>>, window: &Window) -> Result<(Prim, bool)> {
        let stored = self.variables[window.variable()].ty;
        match declared.and_then(Option::as_ref) {
            None | Some(DType::Void) => Ok((stored, !window.is_one_element())),
            Some(DType::Pointer(target)) if target.prim() == Some(stored) => Ok((stored, true)),
            Some(dtype) => Ok((self.primitive(dtype, name, self.origin)?, false)),
        }
    }
}
