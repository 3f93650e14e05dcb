//! Library nodes against their operands.

mod axes;
mod operands;
mod patterns;
mod products;

use sdfg_ir::{Diagnostic, NodeKind, Operation, rule};

use crate::context::InGraph;
use crate::family::Family;
use operands::Call;
pub use patterns::{Port, library_ports};

pub(crate) static FAMILY: Family =
    Family { title: "Library nodes", rules: &[&LIBRARY_OPERAND, &LIBRARY_SHAPE, &INVALID_AXES], check };

rule! {
    /// A library node lacks an operand that its class needs, or has one that its class does not know.
    ///
    /// A class knows its operands by their connectors, such as `_a`, `_b` and `_c` of a matrix product. The classes of
    /// DaCe's dense and sparse linear algebra and of its standard library are checked. A node needs no implementation
    /// until code is generated.
    LIBRARY_OPERAND = "library-operand", Error
}

rule! {
    /// The shapes of a library node's operands do not fit each other.
    ///
    /// An operand has the shape of its memlet's subset, and dimensions of extent 1 may be dropped. A product of matrices
    /// is reported only where two extents cannot be equal, as `K` and `K + 2`. For most other classes DaCe wants
    /// the same expression, so `N` does not fit `M`.
    LIBRARY_SHAPE = "library-shape", Error
}

rule! {
    /// A library node names an axis that its operand does not have, or names one twice.
    ///
    /// Axes count the dimensions of the memlet's subset from 0. A `dim` counts from 1, as in Fortran.
    INVALID_AXES = "invalid-axes", Error
}

fn check(at: &InGraph, found: &mut Vec<Diagnostic>) {
    for state in at.states.iter().filter(|state| state.is_whole()) {
        for (id, node) in state.nodes() {
            if let NodeKind::Library(library) = &node.kind
                && let Some(call) = Call::of(at, state, id, library)
            {
                found.extend(mistake(&call));
            }
        }
    }
}

fn mistake(call: &Call) -> Option<Diagnostic> {
    let signature = patterns::signature(call)?;
    if let Some(diagnostic) = call.missing_or_extra(&signature) {
        return Some(diagnostic);
    }
    if !call.has_shapes() {
        return None;
    }
    match (&call.library.operation, call.class) {
        (Operation::MatMul(product) | Operation::BatchedMatMul(product), _) => {
            products::mismatch(call, &signature, product)
        }
        (Operation::Reduce { axes, .. }, _) => axes::reduction(call, axes.as_deref()),
        (Operation::TensorTranspose { axes, .. }, _) => axes::permutation(call, axes),
        (_, "TensorDot") => axes::contraction(call),
        (_, "Broadcast" | "MergeLibraryNode") => axes::broadcast(call),
        _ => axes::fortran_dimension(call).or_else(|| patterns::mismatch(call, &signature)),
    }
}
