//! Streams, which are queues without a bound but on an FPGA, and the consume scopes that empty them.

use sdfg_ir::{BinaryOp, Expr, Name, NodeId, Origin, Prim, Scope, UnaryOp};

use super::dataflow::Flow;
use super::{Lowerer, Result};
use crate::{Block, Chip, Compound, Helper, Index, Place, StatementKind, Ty, Value, ValueKind, VarId, Window};

const fn stream(name: &'static str) -> Helper {
    Helper { module: "stream", name }
}

impl<'p> Lowerer<'p> {
    /// The type of the elements, if the window is one of streams.
    pub(super) fn streamed(&self, window: &Window) -> Option<Ty> {
        self.streamed_at(&window.first)
    }

    pub(super) fn streamed_at(&self, place: &Place) -> Option<Ty> {
        self.variables.types.streamed(self.variables[place.variable].ty)
    }

    /// No block has it among its locals: it belongs to each fabric that uses it.
    pub(super) fn new_fifo(&mut self, name: Name, element: Ty, depth: i64, origin: Origin) -> VarId {
        let ty = self.variables.types.intern(Compound::Fifo(element));
        let variable = self.variables.scalar(name, ty, origin);
        self.variables[variable].chip = Some(Chip::Fifo { depth });
        variable
    }

    fn stream_call(&mut self, name: &'static str, queue: &Place, mut others: Vec<Value>, result: Option<VarId>) {
        others.insert(0, self.address(queue.clone()));
        if self.variables.is_fifo(queue.variable) {
            let helper = if result.is_some() { Helper::POP } else { Helper::PUSH };
            return self.emit(StatementKind::invoke(helper, others, result));
        }
        let call = StatementKind::invoke(stream(name), others, result);
        self.in_order(queue.variable, call.at(self.origin).into());
    }

    pub(super) fn clear_streams(&mut self, streams: &Window) -> Result<()> {
        self.for_each_index(&streams.extents(), |this, indices| {
            let arguments = vec![this.address(streams.at(indices))];
            this.invoke(stream("clear"), arguments);
            Ok(())
        })
    }

    pub(super) fn push(&mut self, queue: &Place, value: Value) -> Result<()> {
        let element = self.streamed_at(queue).expect("it is a stream");
        let value = self.convert(value, element)?;
        self.escape(&value);
        self.stream_call("push", queue, vec![value], None);
        Ok(())
    }

    pub(super) fn pop(&mut self, queue: &Place, name: &str) -> VarId {
        let element = self.local(name, self.streamed_at(queue).expect("it is a stream"));
        self.stream_call("pop", queue, Vec::new(), Some(element));
        element
    }

    fn has_elements(&mut self, queue: &Place) -> Value {
        let answer = self.local("has_elements", Prim::Bool);
        self.stream_call("has_elements", queue, Vec::new(), Some(answer));
        self.load_scalar(answer)
    }

    /// Emits `each` for the elements that the stream holds, up to `most`. Returns the variable that counts them.
    fn drain(
        &mut self,
        queue: &Place,
        most: Option<Index>,
        each: impl FnOnce(&mut Self, Value, Index) -> Result<()>,
    ) -> Result<VarId> {
        let count = self.hold("count", Value::size(0.into()));
        let test = self.capture(|this| {
            let has_room = most.map(|most| Value::binary(BinaryOp::Lt, this.load_scalar(count), Value::size(most)));
            let has_elements = this.has_elements(queue);
            Ok(has_room.into_iter().fold(has_elements, |all, next| Value::binary(BinaryOp::And, all, next)))
        })?;
        let body = self.block_of(|this| {
            let element = this.pop(queue, "element");
            each(this, this.load_scalar(element), Index::variable(count))?;
            this.assign(Place::scalar(count), Value::size(Index::variable(count) + 1));
            Ok(())
        })?;
        self.emit_while(test, body);
        Ok(count)
    }

    /// A copy of which one end or both are streams. A stream gives all that it has, as far as there is room.
    pub(super) fn copy_stream(&mut self, from: &Window, to: &Window, wcr: Option<&Expr>) -> Result<()> {
        let is_many = |window: &Window| self.streamed(window).is_some() && !window.is_one_element();
        if self.streamed(from).is_none() {
            let is_scattered = is_many(to) && from.clone().squeezed().extents() == to.clone().squeezed().extents();
            let (from, to) = (from.clone().squeezed(), to.clone().squeezed());
            return self.for_each_index(&from.extents(), |this, indices| {
                let queue = if is_scattered { to.at(indices) } else { to.first.clone() };
                this.push(&queue, this.variables.load(from.at(indices)))
            });
        }
        if is_many(from) && self.variables[from.variable()].is_array && !from.first.layout.size.is(1) {
            return self.unsupported("cannot generate code for a copy out of several streams at once");
        }
        if self.streamed(to).is_some() {
            return self.drain(&from.first, None, |this, element, _| this.push(&to.first, element)).map(drop);
        }
        // As in DaCe, the elements lie side by side from the first of the subset, whatever its extents.
        let room = &to.first.layout.size - &to.first.position();
        let row = to.viewed(vec![crate::Dimension { extent: room.clone(), stride: 1.into() }]);
        let most = Some(room).filter(|room| self.variables.can_evaluate(room));
        self.drain(&from.first, most, |this, element, at| this.write(row.at(&[at]), element, wcr)).map(drop)
    }

    /// One thread does the work of all processing elements, as the first of them.
    pub(super) fn consume(
        &mut self,
        flow: &mut Flow<'p>,
        entry: NodeId,
        scope: &'p Scope,
        (condition, chunk_size): (Option<&Expr>, &Expr),
    ) -> Result<()> {
        let state = flow.state;
        let is_input = |edge: &sdfg_ir::EdgeId| state.flow[*edge].destination_connector.as_deref() == Some("IN_stream");
        let Some(edge) = state.in_edges(entry).into_iter().find(is_input) else {
            return self.unsupported("no stream enters this consume scope");
        };
        let queue = self.array_at(flow, flow.end(edge, super::dataflow::End::Source))?.window;
        let queue = if queue.is_one_element() { queue } else { self.read_window(flow, edge)? };
        let Some(element) = self.streamed(&queue) else {
            return self.unsupported("this scope consumes what is no stream");
        };
        if self.variables.is_fifo(queue.variable()) {
            return self.unsupported("nothing tells a consume scope on an FPGA that its stream has ended; use a map");
        }
        self.frame.parameters.extend(scope.parameters.iter().map(|name| (name.clone(), Value::size(0.into()))));
        let chunk_size = self.index(chunk_size)?;
        let test = self.capture(|this| {
            let has_elements = this.has_elements(&queue.first);
            let Some(condition) = condition else { return Ok(has_elements) };
            let is_done = this.value(condition)?;
            Ok(Value::binary(BinaryOp::And, Value::unary(UnaryOp::Not, this.truth(is_done)?), has_elements))
        })?;
        let body: Block = self.block_of(|this| {
            let taken = if chunk_size.is(1) {
                Place::scalar(this.pop(&queue.first, "element")).into()
            } else {
                let chunk = this.temporary("chunk", element, vec![chunk_size.clone()]);
                let store = |this: &mut Self, element, at| this.write(chunk.at(&[at]), element, None);
                let count = this.drain(&queue.first, Some(chunk_size), store)?;
                let count = Value::new(Prim::Int64, ValueKind::Index(Index::variable(count)));
                let label = &state.flow[entry].label;
                this.frame.parameters.push((format!("__dace_{label}_numelems").into(), count));
                chunk
            };
            flow.pass(edge, taken);
            this.scope(flow, Some(entry));
            Ok(())
        })?;
        self.emit_while(test, body);
        Ok(())
    }
}
