//! Which blocks under a lock become one atomic update, on the host and on a GPU.

use rustc_hash::FxHashSet;
use sdfg_kernel::{Block, Fold, Kernel, Place, Scoping, Statement, StatementKind, Value, VarId};

use super::Printer;

/// The memory that some block uses under the lock. An atomic update does not wait for that, so all updates of such
/// memory must take the lock.
#[derive(Default)]
pub(super) struct Locked {
    on_host: FxHashSet<VarId>,
    on_device: FxHashSet<VarId>,
}

impl Locked {
    pub fn of(kernel: &Kernel) -> Self {
        let mut locked = Self::default();
        kernel.body.walk(&mut |statement| {
            let StatementKind::Scoped(Scoping::Exclusive, body) = &statement.kind else { return };
            let add_to = |memory: &mut FxHashSet<VarId>| {
                body.for_each_use(&mut |used| {
                    used.for_each_variable(&mut |it, _| _ = memory.insert(kernel.variables.memory_of(it)));
                });
            };
            if atomic_target(body).is_none() {
                add_to(&mut locked.on_host);
            }
            if atomic_update(body).is_none() {
                add_to(&mut locked.on_device);
            }
        });
        locked
    }
}

impl Printer<'_> {
    pub(super) fn is_atomic_on_host(&self, body: &Block) -> bool {
        atomic_target(body).is_some_and(|it| !self.locked.on_host.contains(&self.kernel.variables.memory_of(it)))
    }

    pub(super) fn exclusive_on_device(&mut self, body: &Block) {
        if let Some((place, fold, value)) = atomic_update(body)
            && !self.locked.on_device.contains(&self.kernel.variables.memory_of(place.variable))
        {
            let (target, value) = (self.address(place), self.value(value));
            return self.out.line(&format!("sdfg::gpu::atomic<sdfg::gpu::{fold:?}>({target}, {value});"));
        }
        self.out.open("sdfg::gpu::exclusively([&]");
        self.block(body);
        self.out.close(");");
    }
}

/// What the block updates, if OpenMP can do that atomically. The value must not read the target a second time.
fn atomic_target(block: &Block) -> Option<VarId> {
    let [Statement { kind: StatementKind::Update(place, Fold::Sum | Fold::Product, value), .. }] =
        &block.statements[..]
    else {
        return None;
    };
    let mut is_plain = value.ty.is_native() && !value.ty.is_complex() && value.ty.bytes() >= Some(4);
    value.for_each_use(&mut |used| used.for_each_variable(&mut |variable, _| is_plain &= variable != place.variable));
    is_plain.then_some(place.variable)
}

/// The block's one update, if the device can do that without the lock.
fn atomic_update(block: &Block) -> Option<(&Place, Fold, &Value)> {
    let [Statement { kind: StatementKind::Update(place, fold, value), .. }] = &block.statements[..] else {
        return None;
    };
    let is_plain = value.ty.number().is_some() && (!value.ty.is_complex() || *fold == Fold::Sum);
    is_plain.then_some((place, *fold, value))
}
