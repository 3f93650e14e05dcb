//! Library nodes: whole operations, such as a matrix product, that a target may expand or call.

use crate::{Expr, Name, Schedule};

#[derive(Clone, Debug, PartialEq)]
pub struct Library {
    /// DaCe's class, such as `dace.libraries.blas.nodes.gemm.Gemm`.
    pub class: Name,
    pub operation: Operation,
    pub implementation: Option<Name>,
    pub schedule: Schedule,
}

/// `alpha * op(A) * op(B) + beta * C`, where `op` transposes or not.
#[derive(Clone, Debug, PartialEq)]
pub struct Product {
    pub transpose_a: bool,
    pub transpose_b: bool,
    pub alpha: Expr,
    pub beta: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    /// NumPy's `@`: the operands' ranks say which product it is.
    MatMul(Product),
    Gemm(Product),
    BatchedMatMul(Product),
    Gemv(Product),
    Dot,
    /// Over `axes`, or all of them. Without an identity, it folds into what the output holds.
    Reduce {
        wcr: Expr,
        axes: Option<Vec<i64>>,
        identity: Option<Expr>,
    },
    Transpose,
    /// `output = alpha * transpose(input, axes) + beta * output`.
    TensorTranspose {
        axes: Vec<i64>,
        alpha: Expr,
        beta: Expr,
    },
    Cholesky {
        lower: bool,
    },
    Solve,
    /// Any other class. Its properties are the node's extras.
    Other,
}

impl Library {
    pub fn class_name(&self) -> &str {
        self.class.rsplit('.').next().unwrap_or_default()
    }

    pub fn product(&self) -> Option<&Product> {
        match &self.operation {
            Operation::MatMul(it) | Operation::Gemm(it) | Operation::BatchedMatMul(it) | Operation::Gemv(it) => {
                Some(it)
            }
            _ => None,
        }
    }
}
