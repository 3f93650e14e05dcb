//! Changes that mend a finding. A rule says what changes; only the source knows how that is written.

use crate::{Expr, Location, Name, Origin, Prim, Schedule, Storage, TextRange};

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    /// As a menu shows it, such as "Store `A` in GPU_Global".
    pub title: String,
    /// It is the only evident reading, changes no result that was defined, and asks nothing new of callers.
    pub is_safe: bool,
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// Of the descriptor at `data`.
    Storage { data: Origin, storage: Storage },
    /// Of the entry or library node at `node`.
    Schedule { node: Origin, schedule: Schedule },
    /// Each mention of the name at these places.
    Rename { places: Vec<Location>, from: Name, to: Name },
    /// Converts a part of a tasklet's code, given by its expression's range.
    Cast { tasklet: Origin, value: TextRange, to: Prim },
    /// The tasklet's write along `edge` is `old op value`. It becomes a write of `value` that `wcr` resolves.
    Accumulate { tasklet: Origin, edge: Origin, value: TextRange, wcr: Expr },
    /// The node at `user`, with all in its scope, works on a transient in `storage` instead of `data`. The data is
    /// copied there before it, and back after it if it `is_written`.
    Stage { user: Origin, data: Name, storage: Storage, is_written: bool },
}

impl Fix {
    /// One that a person must choose.
    pub fn offered(title: impl Into<String>, change: Change) -> Self {
        Self { title: title.into(), is_safe: false, change }
    }
}
