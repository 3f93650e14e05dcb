//! The kernel IR that every target prints, and the lowering of graphs to it.
//!
//! A kernel is structured code over typed variables. Nested graphs, views, connectors and memlet paths are gone: each
//! access names the variable that really holds the element, with polynomial indices, so passes can compare them.

mod call;
mod device;
mod fabric;
mod fold;
mod lower;
mod place;
mod remarks;
mod rewrite;
mod statement;
mod ty;
mod value;
mod variable;
mod visit;

use sdfg_ir::poly::Poly;
use sdfg_ir::{Location, Name, Origin};

pub use call::*;
pub use device::*;
pub use fabric::*;
pub use fold::*;
pub use lower::{Goal, lower};
pub use place::*;
pub use remarks::*;
pub use rewrite::*;
pub use statement::*;
pub use ty::*;
pub use value::*;
pub use variable::*;
pub use visit::*;

/// A 64-bit integer expression over scalar variables, evaluated where it stands.
pub type Index = Poly<VarId>;

#[derive(Clone, Debug)]
pub struct Kernel {
    pub name: Name,
    pub origin: Origin,
    pub variables: Variables,
    /// In the order of the graph's signature.
    pub arguments: Vec<VarId>,
    /// Variables that keep their values from call to call.
    pub statics: Vec<VarId>,
    pub externals: Vec<External>,
    pub body: Block,
    pub hooks: Hooks,
    pub remarks: Remarks,
}

/// A static array whose memory the caller may supply.
#[derive(Clone, Debug)]
pub struct External {
    /// The name of its storage: the caller supplies one block for each.
    pub storage: Name,
    pub variable: VarId,
    /// In elements. It names only symbols that are arguments.
    pub size: Index,
}

/// What the kernel needs outside its body.
#[derive(Clone, Debug, Default)]
pub struct Hooks {
    /// There is C++ of the user's, which may name parts of DaCe's runtime.
    pub has_user_code: bool,
    pub global_code: Vec<UserCode>,
    pub init_code: Vec<UserCode>,
    pub exit_code: Vec<UserCode>,
    pub state_fields: Vec<UserCode>,
    /// The first tasklet that calls CBLAS itself.
    pub calls_cblas: Option<Location>,
    pub calls_lapacke: bool,
    /// The first element that needs MPI.
    pub calls_mpi: Option<Location>,
    /// The user's C++ calls CUDA's runtime.
    pub calls_cuda: bool,
    /// The first tasklet that calls cuBLAS or cuSOLVER itself.
    pub calls_cublas: Option<Location>,
    pub calls_cusolver: bool,
    /// Memory is accessed as more than one type.
    pub reinterprets: bool,
}
