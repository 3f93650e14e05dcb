//! A library node's edges and properties.

use sdfg_ir::{BinaryOp, EdgeId, Expr, ExprKind, Name, NodeId, NodeKind, Prim};

use crate::lower::dataflow::{End, Flow};
use crate::lower::properties::Properties;
use crate::lower::{Lowerer, Result};
use crate::{Value, Window};

#[derive(Clone)]
pub(super) struct Port<'p> {
    pub connector: &'p str,
    pub data: &'p Name,
    pub window: Window,
    pub wcr: Option<&'p Expr>,
}

pub(super) struct Ports<'p> {
    pub class: &'p str,
    pub inputs: Vec<Port<'p>>,
    pub outputs: Vec<Port<'p>>,
    pub properties: Properties<'p>,
}

impl<'p> Ports<'p> {
    pub fn input(&self, connector: &str) -> Option<&Port<'p>> {
        self.inputs.iter().find(|port| port.connector == connector)
    }

    pub fn output(&self, connector: &str) -> Option<&Port<'p>> {
        self.outputs.iter().find(|port| port.connector == connector)
    }

    pub fn windows(&self) -> impl Iterator<Item = &Window> {
        self.inputs.iter().chain(&self.outputs).map(|port| &port.window)
    }
}

/// The edges of a node that has one output.
pub(super) struct Operands<'p> {
    pub inputs: Vec<(&'p str, Window)>,
    pub output: Window,
    pub wcr: Option<&'p Expr>,
}

impl Operands<'_> {
    pub fn find(&self, connector: &str) -> Option<Window> {
        self.inputs.iter().find(|(name, _)| *name == connector).map(|(_, window)| window.clone())
    }
}

impl<'p> Lowerer<'p> {
    pub(super) fn ports(&mut self, flow: &mut Flow<'p>, node: NodeId) -> Result<Ports<'p>> {
        let state = flow.state;
        let mut port = |edge: EdgeId, end: End| {
            let (edge_data, memlet) = (&state.flow[edge], flow.memlet(edge));
            let data = memlet.data.as_ref()?;
            let (connector, window) = match end {
                End::Source => (&edge_data.destination_connector, self.read_window(flow, edge)),
                End::Destination => (&edge_data.source_connector, self.reached(flow, edge, end).map(|it| it.1)),
            };
            let connector = connector.as_deref().unwrap_or_default();
            Some(window.and_then(|window| match self.streamed(&window) {
                Some(_) => self.unsupported(format!("cannot generate code for a library node on the stream `{data}`")),
                None => Ok(Port { connector, data, window, wcr: memlet.wcr.as_ref() }),
            }))
        };
        let inputs = state.in_edges(node).into_iter().filter_map(|it| port(it, End::Source)).collect::<Result<_>>()?;
        let outputs = state.out_edges(node).into_iter().filter_map(|it| port(it, End::Destination));
        let class = if let NodeKind::Library(library) = &state.flow[node].kind { library.class_name() } else { "" };
        let properties = Properties(&state.flow[node].extras);
        Ok(Ports { class, inputs, outputs: outputs.collect::<Result<_>>()?, properties })
    }

    pub(super) fn operands(&self, ports: &Ports<'p>) -> Result<Operands<'p>> {
        let [output] = ports.outputs.as_slice() else {
            return self.unsupported("this library node must have one output");
        };
        let inputs = ports.inputs.iter().map(|port| (port.connector, port.window.clone())).collect();
        Ok(Operands { inputs, output: output.window.clone(), wcr: output.wcr })
    }

    pub(super) fn input(&self, operands: &Operands, connector: &str) -> Result<Window> {
        operands.find(connector).map_or_else(|| self.unsupported(format!("this node has no input `{connector}`")), Ok)
    }

    /// An input that writing the output cannot change.
    pub(super) fn safe_input(&mut self, operands: &Operands, connector: &str) -> Result<Window> {
        self.apart_from(self.input(operands, connector)?, &operands.output)
    }

    /// An input of a node that computes each element from those at its own place.
    pub(super) fn element_wise_input(&mut self, operands: &Operands, connector: &str) -> Result<Window> {
        self.same_or_apart_from(self.input(operands, connector)?, &operands.output)
    }

    pub(super) fn needed<'a>(&self, port: Option<&'a Port<'p>>, connector: &str) -> Result<&'a Port<'p>> {
        port.map_or_else(|| self.unsupported(format!("this node has no edge at `{connector}`")), Ok)
    }

    pub(super) fn numbers_only<'a>(&self, windows: impl IntoIterator<Item = &'a Window>) -> Result<()> {
        match windows.into_iter().map(|it| self.variables[it.variable()].ty).find(|ty| ty.number().is_none()) {
            Some(ty) => self.unsupported(format!("this node takes numbers, and an operand is `{}`", self.describe(ty))),
            None => Ok(()),
        }
    }

    /// A coefficient such as `alpha`. Its quotients are exact, as in any symbolic expression: `1 / N` is a fraction.
    pub(super) fn factor(&mut self, ports: &Ports, key: &str, default: Expr) -> Result<Value> {
        fn exact(expr: &Expr) -> Expr {
            let expr = expr.map_children(exact);
            let ExprKind::Binary(op @ (BinaryOp::Div | BinaryOp::Pow), left, right) = expr.kind() else { return expr };
            let real = Expr::binary(BinaryOp::Mul, ExprKind::Float(1.0, None).into(), left.clone());
            Expr::binary(*op, real, right.clone())
        }
        let value = self.value(&exact(&ports.properties.expression(key).unwrap_or(default)))?;
        let value = self.number(value)?;
        Ok(self.named_once(value))
    }

    /// `factor * value`, in the precision of the value where that is a float.
    pub(super) fn scaled(&mut self, factor: &Value, value: Value) -> Result<Value> {
        if factor.is(1) {
            return Ok(value);
        }
        let factor = match value.ty.lane().map(Prim::real) {
            Some(Prim::Float32) if factor.ty.is_complex() => factor.clone().cast(Prim::Complex64),
            Some(Prim::Float32) => factor.clone().cast(Prim::Float32),
            _ => factor.clone(),
        };
        self.operation(BinaryOp::Mul, factor, value, false)
    }
}
