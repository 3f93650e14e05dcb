//! The node that joins streams of different widths.

use sdfg_ir::{Expr, NodeId};

use crate::Window;
use crate::lower::dataflow::{End, Flow};
use crate::lower::properties::Properties;
use crate::lower::{Lowerer, Result};

impl<'p> Lowerer<'p> {
    /// Converts `size` wide words between two streams.
    pub(super) fn gearbox(&mut self, flow: &mut Flow<'p>, node: NodeId) -> Result<()> {
        let state = flow.state;
        let ([input], [output]) = (&state.in_edges(node)[..], &state.out_edges(node)[..]) else {
            return self.unsupported("a `Gearbox` has one input and one output");
        };
        let ends = [self.read_window(flow, *input)?, self.reached(flow, *output, End::Destination)?.1];
        if ends.iter().any(|end| self.streamed(end).is_none()) {
            return self.unsupported("both ends of a `Gearbox` must be streams");
        }
        let size = Properties(&state.flow[node].extras).expression("size").unwrap_or(Expr::int(0));
        let ([from, to], words) = (ends.map(|end| Window::from(end.first)), self.index(&size)?);
        self.copy_on_chip(&from, &to, Some(words), None)
    }
}
