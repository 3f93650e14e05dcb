//! The timers that a graph's instrumentation asks for.

use sdfg_ir::{Extras, Name};

use super::properties::Properties;
use super::{Lowerer, Result};
use crate::{Scoping, StatementKind};

impl Lowerer<'_> {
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
