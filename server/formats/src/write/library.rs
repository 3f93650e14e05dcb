//! Library nodes.

use sdfg_ir::{Expr, Library, NodeId, Operation, Product, State};

use super::Writer;
use super::element::Attributes;
use super::floats::Floats;
use crate::Json;
use crate::catalog::transposed_dtype;

impl Writer<'_> {
    pub(super) fn library(&mut self, library: &Library, state: &State, node: NodeId, attributes: &mut Attributes) {
        attributes.optional("implementation", library.implementation.as_ref());
        attributes.choice("schedule", &library.schedule);
        match &library.operation {
            Operation::MatMul(product) | Operation::Gemm(product) | Operation::BatchedMatMul(product) => {
                self.product(product, Self::scalar, attributes)
            }
            Operation::Gemv(product) => self.product(product, Self::symbolic, attributes),
            Operation::Reduce { wcr, axes, identity } => {
                let floats = Floats::of_graph(self.graph, state.flow[node].origin);
                let output = state.out_edges(node).into_iter().find_map(|edge| state.flow[edge].memlet.data.as_ref());
                attributes.optional("axes", axes.as_ref().map(|axes| axes.iter().copied().collect::<Json>()));
                attributes.add("wcr", self.lambda(wcr, floats, output));
                attributes.optional("identity", identity.as_ref().map(|identity| self.scalar(identity)));
            }
            Operation::TensorTranspose { axes, alpha, beta } => {
                attributes.add("axes", axes.iter().copied().collect::<Json>());
                self.factors([alpha, beta], Self::scalar, attributes);
            }
            Operation::Cholesky { lower } => attributes.optional("lower", (!lower).then_some(false)),
            Operation::Transpose => {
                let dtype = transposed_dtype(self.graph, state, node).filter(|dtype| dtype.prim().is_some());
                attributes.optional("dtype", dtype.map(|dtype| self.dtype(dtype)))
            }
            // DaCe's own default is 1.0, a double, which C++ cannot multiply with a complex float.
            Operation::Other if library.class.starts_with("dace.libraries.fft.") => attributes.add("factor", "1"),
            Operation::Dot | Operation::Solve | Operation::Other => {}
        }
    }

    fn product(&self, product: &Product, write: fn(&Self, &Expr) -> Json, attributes: &mut Attributes) {
        attributes.flag("transA", product.transpose_a);
        attributes.flag("transB", product.transpose_b);
        self.factors([&product.alpha, &product.beta], write, attributes);
    }

    fn factors(&self, [alpha, beta]: [&Expr; 2], write: fn(&Self, &Expr) -> Json, attributes: &mut Attributes) {
        attributes.optional("alpha", (alpha.as_int() != Some(1)).then(|| write(self, alpha)));
        attributes.optional("beta", (beta.as_int() != Some(0)).then(|| write(self, beta)));
    }
}
