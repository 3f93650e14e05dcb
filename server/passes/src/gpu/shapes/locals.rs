//! Which of a kernel's variables its threads have in common, and which each has a copy of.

use sdfg_kernel::{Block, Owner, Space, Statement, StatementKind, VarId, Variables};

use crate::dependence::{Context, Sharing, Touches, enter};
use crate::effects::{VarSet, written_by_name};
use crate::gpu::updates::is_shared_out;
use crate::offload::ability::{knows_threads, names};

#[derive(Clone, Copy)]
pub struct Cooperation {
    pub owner: Owner,
    pub is_spelled_out: bool,
    pub knows_threads: bool,
}

/// Those outside the loops that threads share out.
#[derive(Default)]
pub struct Locals {
    pub shared: VarSet,
    pub replicated: VarSet,
    written: VarSet,
    /// Several iterations of one loop set the same element, which makes sense if each thread has its own.
    overwritten: VarSet,
    has_mixed_tasklet: bool,
}

impl Locals {
    pub fn of(body: &Block, context: &mut Context, how: Cooperation, variables: &Variables) -> Self {
        let mut locals = Locals::default();
        if how.owner == Owner::Thread {
            return locals;
        }
        locals.collect(body, context, variables);
        let is_shared = |local: &VarId| {
            let declared = &variables[*local];
            match how.owner {
                // A register that the threads fill side by side is of use only if they can see each other's parts.
                Owner::Block if how.is_spelled_out => {
                    let is_filled = locals.written.contains(local) && !locals.overwritten.contains(local);
                    declared.space != Space::Own || declared.is_array && is_filled && !how.knows_threads
                }
                Owner::Grid if locals.written.contains(local) => true,
                _ => declared.is_array,
            }
        };
        let (mut shared, replicated): (VarSet, VarSet) = locals.replicated.iter().copied().partition(is_shared);
        // Code that waits for other threads means what it declares as shared, wherever it does.
        shared.extend(
            body.locals_within().into_iter().filter(|it| how.knows_threads && variables[*it].space == Space::Shared),
        );
        locals.has_mixed_tasklet = has_mixed_tasklet(body, &replicated);
        Locals { shared, replicated, ..locals }
    }

    fn collect(&mut self, block: &Block, context: &mut Context, variables: &Variables) {
        self.replicated.extend(&block.locals);
        for statement in &block.statements {
            match &statement.kind {
                StatementKind::For(each) if is_shared_out(statement) => self.note_writes(each, context, variables),
                StatementKind::For(each) => {
                    enter(each, context);
                    self.collect(&each.body, context, variables);
                    context.pop();
                }
                _ => statement.blocks().into_iter().for_each(|inner| self.collect(inner, context, variables)),
            }
        }
    }

    fn note_writes(&mut self, each: &sdfg_kernel::For, context: &mut Context, variables: &Variables) {
        self.written.extend(written_by_name(&each.body));
        let shared = Touches::of(&each.body, variables).shared(each, context);
        self.overwritten.extend(shared.into_iter().filter(|it| it.1 == Sharing::Conflict).map(|it| it.0));
        if let Some(inner) = each.inner().filter(|inner| inner.mapping.sharers.is_some()) {
            enter(each, context);
            self.note_writes(inner, context, variables);
            context.pop();
        }
    }

    /// Why the kernel would not mean what the graph does. With `fits_block`, each iteration has a thread of its own.
    pub fn objection(&self, body: &Block, fits_block: bool) -> Option<&'static str> {
        let is_deep = |statement: &Statement| match &statement.kind {
            StatementKind::For(each) if is_shared_out(statement) && each.requests.level.is_some() => {
                each.inner().is_some_and(|inner| inner.mapping.sharers.is_some())
            }
            _ => false,
        };
        let has = |words: &[&str]| body.any(|it| names(it, words));
        if has(&["blockIdx", "gridDim", "Idx.y", "Idx.z", "Dim.y", "Dim.z"])
            || body.any(is_deep) && has(&["threadIdx", "blockDim"])
        {
            Some("code can name only `threadIdx.x` and `blockDim.x`, and only where blocks have one dimension")
        } else if !fits_block && (body.any(knows_threads) || !self.overwritten.is_disjoint(&self.replicated)) {
            Some(
                "this kernel counts on a thread for each iteration of its thread-block maps, so their sizes must be constants that fit a block",
            )
        } else if self.has_mixed_tasklet {
            Some(
                "outside the maps that threads share, a C++ tasklet cannot write both through a pointer and to a register",
            )
        } else {
            None
        }
    }
}

/// One thread would have to run it for the memory, and all of them for their registers.
fn has_mixed_tasklet(block: &Block, replicated: &VarSet) -> bool {
    block.statements.iter().any(|statement| match &statement.kind {
        StatementKind::Native(native) if !knows_threads(statement) => {
            let writes = |is_own| {
                native.parameters.iter().any(|it| it.written && replicated.contains(&it.place.variable) == is_own)
            };
            writes(true) && writes(false)
        }
        _ => {
            !is_shared_out(statement)
                && statement.blocks().into_iter().any(|inner| has_mixed_tasklet(inner, replicated))
        }
    })
}
