//! Types, expressions and the graph.
//!
//! Every reader produces this one IR, which does not know the syntax that it came from: an element holds only an
//! [`Origin`], which the reader's source map turns into a place. The IR also holds graphs that are wrong, such as one
//! that names data which it never declares; the rules report those.

mod access;
pub mod arith;
mod code;
mod data;
mod dataflow;
mod diagnostic;
mod dtype;
mod expr;
mod fix;
mod function;
mod generic;
mod graph;
mod library;
mod limits;
mod location;
mod placement;
pub mod poly;
mod promotion;
mod rules;
mod scopes;
mod subset;
pub mod threads;

pub use access::*;
pub use code::*;
pub use data::*;
pub use dataflow::*;
pub use diagnostic::*;
pub use dtype::*;
pub use expr::*;
pub use fix::*;
pub use function::*;
pub use generic::*;
pub use graph::*;
pub use library::*;
pub use limits::*;
pub use location::*;
pub use placement::*;
pub use promotion::*;
pub use rules::*;
pub use scopes::*;
pub use subset::*;

/// A name from the user's graph. Cloning is cheap.
pub type Name = smol_str::SmolStr;

/// A map that keeps the file's order, so that nothing is ever emitted in hash order.
pub type NameMap<T> = indexmap::IndexMap<Name, T, rustc_hash::FxBuildHasher>;
