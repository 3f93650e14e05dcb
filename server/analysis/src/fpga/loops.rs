//! What becomes of a map in an FPGA's kernel.

use sdfg_ir::{NodeId, NodeKind, Schedule, ScopeKind};

use super::Site;
use crate::Constants;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopStyle {
    /// It has one iteration.
    Constant,
    Unrolled,
    Pipelined,
    /// Its iterations run one after another, as it holds another loop.
    Around,
}

impl Site<'_> {
    /// `None` for what is no map or pipeline.
    pub fn loop_style(self, constants: &Constants, entry: NodeId) -> Option<LoopStyle> {
        let style = self.own_style(constants, entry)?;
        if style != LoopStyle::Pipelined || matches!(self.state().flow[entry].scope()?.kind, ScopeKind::Pipeline { .. })
        {
            return Some(style);
        }
        let mut pending = self.within(entry);
        while let Some((site, id)) = pending.pop() {
            let node = &site.state().flow[id];
            if matches!(node.kind, NodeKind::Library(_)) || site.own_style(constants, id) == Some(LoopStyle::Pipelined)
            {
                return Some(LoopStyle::Around);
            }
            pending.extend(site.within(id));
        }
        Some(style)
    }

    fn own_style(self, constants: &Constants, entry: NodeId) -> Option<LoopStyle> {
        let scope = self.state().flow[entry].scope()?;
        Some(match scope.kind {
            ScopeKind::Consume { .. } => return None,
            ScopeKind::Pipeline { .. } => LoopStyle::Pipelined,
            _ if scope.ranges.0.iter().all(|range| constants.count(self.graph, range) == Some(1)) => {
                LoopStyle::Constant
            }
            _ if scope.unroll || self.facts.schedule(self.block, entry).value == Schedule::Unrolled => {
                LoopStyle::Unrolled
            }
            _ => LoopStyle::Pipelined,
        })
    }
}
