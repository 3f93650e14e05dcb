//! What DaCe's releases have: their library nodes, their properties and the types that they derive.

mod classes;
mod derived;
mod properties;

pub use classes::*;
pub use derived::*;
pub use properties::*;
