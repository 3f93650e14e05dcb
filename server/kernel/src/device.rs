//! Where memory lies and how loops run on a GPU.

use crate::{Fold, Helper, Index, Invocation, Invoked, ValueKind, VarId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Space {
    /// With the code that declares it: on the host, or in one thread of a kernel.
    #[default]
    Own,
    Device,
    /// On the host, where kernels reach it too.
    Pinned,
    /// The threads of a kernel share it.
    Shared,
}

/// The part of a GPU that the graph gives a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Grid,
    Block,
}

/// Who shares out a loop's iterations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharers {
    /// All threads along the first, second or third axis of the grid.
    Axis(usize),
    Blocks,
    /// Those of one block.
    Threads,
}

/// A block that runs on the device. Its indices are for the host to evaluate.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Launch {
    pub shape: Shape,
    pub most_blocks: Option<i64>,
    /// Its own arrays, and the scalars that its threads share. No block has them among its locals.
    pub memory: Vec<LaunchMemory>,
}

/// Only an empty range changes the result: it launches nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Shape {
    #[default]
    OneThread,
    /// A thread for each point of a range, in blocks of a given shape if there is one.
    Threads { range: Vec<Index>, block: Vec<i64> },
    /// The threads of a block work together on each iteration.
    Blocks { count: Index, size: i64 },
    /// All threads work together, on loops of about this many iterations.
    Team(Index),
}

#[derive(Clone, Debug, PartialEq)]
pub struct LaunchMemory {
    pub variable: VarId,
    pub size: Index,
    pub owner: Owner,
    /// It is too large for the chip, or of no constant size, so each owner has a slice of one buffer.
    pub is_in_buffer: bool,
}

/// Who has a copy of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Thread,
    Block,
    Grid,
}

impl Helper {
    /// A function that all threads of a block call together, or that tells them apart.
    pub const fn of_threads(name: &'static str) -> Self {
        Helper { module: "gpu_threads", name }
    }

    pub fn block_total(fold: Fold) -> Self {
        Self::for_fold(fold)[0]
    }

    pub fn reduce_into(fold: Fold) -> Self {
        Self::for_fold(fold)[1]
    }

    fn for_fold(fold: Fold) -> [Self; 2] {
        macro_rules! names {
            ($($fold:ident)+) => {
                match fold {
                    $(Fold::$fold => [
                        concat!("gpu::block_total<sdfg::gpu::", stringify!($fold), ">"),
                        concat!("gpu::reduce_into<sdfg::gpu::", stringify!($fold), ">"),
                    ]),+
                }
            };
        }
        names!(Sum Product Min Max And Or BitAnd BitOr BitXor).map(Self::of_threads)
    }
}

impl Invocation {
    /// The arrays of a factorization that cuSOLVER has too.
    pub fn solver_operands(&self) -> Option<Vec<VarId>> {
        let Invoked::Runtime(Helper { module: "lapack", name: "getrf" | "getrs" | "potrf" }, _) = self.callee else {
            return None;
        };
        let mut operands = Vec::new();
        for argument in &self.arguments {
            argument.walk(&mut |part| {
                if let ValueKind::Address(place) = &part.kind {
                    operands.push(place.variable);
                }
            });
        }
        Some(operands)
    }
}
