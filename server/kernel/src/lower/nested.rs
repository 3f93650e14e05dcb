//! Nested graphs, which are lowered in place with names of their own.

use sdfg_ir::{Binding, DType, Data, DataKind, Expr, Name, Nested, NodeId, Prim};

use super::dataflow::{End, Flow};
use super::names::{Frame, Store};
use super::{Lowerer, Result};
use crate::{Place, Value, Window};

/// A longer mapping is computed once: substituted, it could double in length with each level of nesting.
const MOST_PARTS: usize = 32;

impl<'p> Lowerer<'p> {
    pub(super) fn nested(&mut self, flow: &mut Flow<'p>, node: NodeId, nested: &'p Nested) -> Result<()> {
        self.environments(&nested.environments)?;
        let mut inner = Frame::new(self.program, self.facts, nested.graph);
        inner.constants = self.frame.constants.clone();
        for (name, expr) in &nested.symbol_mapping {
            // A caller passes only the callbacks that are called.
            let is_callback = inner.graph.symbols.get(name).is_some_and(|it| matches!(it.dtype, DType::Callback(_)));
            if is_callback && !self.facts.free_symbols(nested.graph).contains(name) {
                continue;
            }
            let value = self.mapped_symbol(&inner, name, expr)?;
            inner.symbols.insert(name.clone(), value);
        }
        let state = flow.state;
        let (mut arguments, mut pushes) = (Vec::new(), Vec::new());
        let inputs =
            state.in_edges(node).into_iter().map(|it| (it, &state.flow[it].destination_connector, End::Source));
        let outputs =
            state.out_edges(node).into_iter().map(|it| (it, &state.flow[it].source_connector, End::Destination));
        for (edge, connector, end) in inputs.chain(outputs) {
            let Some(name) = connector else { continue };
            let mut base = if let Some(window) = flow.passed(edge) {
                window
            } else {
                let (array, window) = self.reached(flow, edge, end)?;
                let is_one = |data: &Data| matches!(data.kind, DataKind::Scalar | DataKind::Structure { .. });
                if nested.binding == Binding::Whole && !inner.graph.data.get(name).is_some_and(is_one) {
                    array.window
                } else {
                    window
                }
            };
            base.first.indices = base.first.indices.into_iter().map(|index| self.frozen(index)).collect();
            // A scalar within stands for one element of a stream.
            if let Some(element) =
                self.streamed(&base).filter(|_| inner.graph.data.get(name).is_some_and(Data::is_scalar))
            {
                let held =
                    if end == End::Source { self.pop(&base.first, name) } else { self.local(name.clone(), element) };
                pushes.extend((end == End::Destination).then(|| (base.first.clone(), held)));
                base = Place::scalar(held).into();
            }
            arguments.push((name, base));
        }
        let outer = std::mem::replace(&mut self.frame, inner);
        let result = self.inner_graph(arguments);
        self.frame = outer;
        result?;
        pushes.into_iter().try_for_each(|(queue, held)| self.push(&queue, self.load_scalar(held)))
    }

    fn inner_graph(&mut self, arguments: Vec<(&Name, Window)>) -> Result<()> {
        self.define_constants()?;
        for (name, base) in arguments {
            let window = self.reinterpreted(&base, name, self.descriptor(name)?)?;
            self.frame.data.insert(name.clone(), Store::Borrowed(window));
        }
        self.graph_body()
    }

    /// Where the inner graph leaves an integer symbol alone, it stands for the outer expression itself.
    fn mapped_symbol(&mut self, inner: &Frame, name: &Name, expr: &Expr) -> Result<Value> {
        let declared = inner.graph.symbols.get(name);
        let declared = declared.map(|symbol| self.ty(&symbol.dtype, name, symbol.origin)).transpose()?;
        let natural = self.capture(|this| this.value(expr)).ok().map(|(_, value)| value.ty);
        let value = match declared.or(natural) {
            Some(ty) if !ty.is_integer() => self.value(expr).and_then(|value| self.convert(value, ty))?,
            ty => {
                let index = self.size(expr)?;
                let value = Value::index(self.frozen(index), Prim::Int64);
                match ty {
                    Some(ty) if ty == Prim::Int32 => Value { ty, ..value },
                    Some(ty) => value.cast(ty),
                    None => value,
                }
            }
        };
        if !inner.assigned.contains(name)
            && (value.is_literal() || value.as_index().is_some_and(|index| index.parts(MOST_PARTS) <= MOST_PARTS))
        {
            return Ok(value);
        }
        let variable = self.hold(name.clone(), value);
        Ok(self.variables.load(Place::scalar(variable)))
    }
}
