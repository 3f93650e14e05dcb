//! What DaCe's releases have: their library nodes, their properties and the types that they derive.

mod classes;
mod connectors;
mod derived;
pub mod notes;
mod properties;
mod symbols;

pub use classes::*;
pub(crate) use connectors::*;
pub use derived::*;
pub use properties::*;
pub(crate) use symbols::respell_symbols;
