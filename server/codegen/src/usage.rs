//! How often a kernel's code reads, writes and reserves each variable.

use rustc_hash::FxHashMap;
use sdfg_kernel::{Kernel, Mode, StatementKind, VarId};

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub reads: usize,
    pub writes: usize,
    pub reservations: usize,
}

impl Usage {
    /// A variable that the code never names has no entry.
    pub fn of_all(kernel: &Kernel) -> FxHashMap<VarId, Usage> {
        let mut usage: FxHashMap<VarId, Usage> = FxHashMap::default();
        kernel.body.walk(&mut |statement| match &statement.kind {
            StatementKind::Reserve(place) => usage.entry(place.variable).or_default().reservations += 1,
            _ => statement.for_each_own_use(&mut |used| {
                used.for_each_variable(&mut |variable, mode| {
                    kernel.variables.owners(variable).for_each(|owner| usage.entry(owner).or_default().reads += 1);
                    let usage = usage.entry(variable).or_default();
                    usage.reads += usize::from(matches!(mode, Mode::Read | Mode::Both));
                    usage.writes += usize::from(mode != Mode::Read);
                });
            }),
        });
        usage
    }
}
