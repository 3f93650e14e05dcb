//! Library nodes.

use sdfg_ir::{Expr, ExprKind, Library, Name, NodeKind, Operation, Product, Program};

use super::Reader;
use super::fields::Fields;
use crate::catalog::{Owner, transposed_dtype};
use crate::json::Value;

/// Other packages have classes of the same names. Among these, classes move between releases.
const LIBRARIES: [&str; 3] = ["dace.libraries.blas.", "dace.libraries.linalg.", "dace.libraries.standard."];

impl<'a> Reader<'a> {
    pub(super) fn library(&mut self, class: Name, fields: &mut Fields<'a>) -> NodeKind {
        fields.owner = if class.starts_with("dace.libraries.") { Owner::DaceLibrary } else { Owner::Foreign };
        fields.class = Some(class.clone());
        // They repeat the label and the connectors.
        ["name", "inputdict", "outputdict"].iter().for_each(|key| self.drop_metadata(fields, key));
        let mut library = Library {
            class,
            operation: Operation::Other,
            implementation: fields.take("implementation").and_then(|name| self.name(name)),
            schedule: self.schedule(fields),
        };
        if LIBRARIES.iter().any(|package| library.class.starts_with(package)) && !changes_operation(fields) {
            library.operation = self.operation(library.class_name(), fields);
        }
        NodeKind::Library(Box::new(library))
    }

    fn operation(&mut self, class: &str, fields: &mut Fields<'a>) -> Operation {
        match class {
            "MatMul" => Operation::MatMul(self.product(fields)),
            "Gemm" => Operation::Gemm(self.product(fields)),
            "BatchedMatMul" => Operation::BatchedMatMul(self.product(fields)),
            "Gemv" => Operation::Gemv(self.product(fields)),
            "Dot" => Operation::Dot,
            "Reduce" => Operation::Reduce {
                wcr: fields.take("wcr").map_or_else(keep_first, |lambda| self.lambda(lambda)),
                axes: fields.take("axes").map(|axes| self.axes(Some(axes))),
                identity: fields.take("identity").map(|identity| self.scalar(identity)),
            },
            "Transpose" => Operation::Transpose,
            "TensorTranspose" => {
                let Product { alpha, beta, .. } = self.product(fields);
                Operation::TensorTranspose { axes: self.axes(fields.take("axes")), alpha, beta }
            }
            "Cholesky" => Operation::Cholesky { lower: self.flag(fields.take("lower"), true) },
            "Solve" => Operation::Solve,
            _ => Operation::Other,
        }
    }

    fn product(&mut self, fields: &mut Fields<'a>) -> Product {
        Product {
            transpose_a: self.flag(fields.take("transA"), false),
            transpose_b: self.flag(fields.take("transB"), false),
            alpha: fields.take("alpha").map_or_else(|| Expr::int(1), |alpha| self.scalar(alpha)),
            beta: fields.take("beta").map_or_else(|| Expr::int(0), |beta| self.scalar(beta)),
        }
    }

    /// A number as Python or NumPy prints it, or else a symbolic expression.
    fn scalar(&mut self, value: Value<'a>) -> Expr {
        let literal = value.string().map(|text| self.literal(&text));
        literal.filter(|literal| !literal.has_error()).unwrap_or_else(|| self.symbolic(value))
    }

    fn axes(&mut self, list: Option<Value<'a>>) -> Vec<i64> {
        self.items(list).filter_map(|axis| self.integer(axis)).collect()
    }
}

/// Takes from each Transpose the `dtype` that is that of its input, which the writer puts back.
pub fn drop_derived(program: &mut Program) {
    for (_, graph) in program.graphs.iter() {
        for block in program.blocks_within(&graph.body) {
            let Some(state) = program.blocks[block].state_mut() else { continue };
            let derived = |node| Some((node, transposed_dtype(graph, state, node)?.prim()?));
            for (node, prim) in state.flow.node_indices().filter_map(derived).collect::<Vec<_>>() {
                state.flow[node].extras.retain(|(key, json)| key != "dtype" || json.trim_matches('"') != prim.name());
            }
        }
    }
}

/// Whether Dot or Gemv has a property that its [`Operation`] cannot express: sizes of its own, or conjugation.
fn changes_operation(fields: &Fields) -> bool {
    ["n", "m", "conjugate"].into_iter().any(|key| fields.peek(key).is_some_and(|value| value.raw() != "false"))
}

fn keep_first() -> Expr {
    ExprKind::Lambda(vec!["a".into(), "b".into()], Expr::name("a")).into()
}
