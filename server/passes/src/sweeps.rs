//! Writes matrix-vector products as loops over the matrix's rows, where they can fuse into one sweep over it.

use sdfg_ir::{BinaryOp, Origin};
use sdfg_kernel::{Block, Call, Fold, Kernel, Routine, Statement, StatementKind, Value, Variables, loop_nest};

use crate::effects::Effects;
use crate::libraries::expansion;

/// How far a product looks for other work on its matrix.
const WINDOW: usize = 16;

fn product(statement: &Statement) -> Option<&Call> {
    let StatementKind::Call(call) = &statement.kind else { return None };
    (call.routine == Routine::Gemv && call.inputs[0].axes.iter().any(|axis| axis.stride.is(1))).then_some(call)
}

/// `fuse` joins loops. A product stays a call unless that leaves fewer passes over its matrix.
/// Returns whether any did not.
pub fn merge(kernel: &mut Kernel, fuse: impl Fn(&mut Block, &Variables)) -> bool {
    let (Kernel { variables, body, remarks, .. }, mut has_merged) = (kernel, false);
    body.for_each_block(&mut |block| {
        let mut matrices: Vec<_> =
            block.statements.iter().filter_map(|it| Some(product(it)?.inputs[0].variable())).collect();
        matrices.sort();
        matrices.dedup();
        for matrix in matrices.into_iter().take(WINDOW) {
            let passes = |block: &Block, variables: &Variables| {
                block.statements.iter().filter(|it| Effects::of(it, variables).mentions(&matrix)).count()
            };
            let (before, mut trial) =
                (passes(block, variables), Block { locals: block.locals.clone(), ..Block::default() });
            if before < 2 || variables[matrix].may_alias() {
                continue;
            }
            let mut origins = Vec::new();
            for statement in &block.statements {
                match product(statement).filter(|call| call.inputs[0].variable() == matrix) {
                    Some(call) => {
                        trial.append(along_memory(call, variables, statement.origin));
                        origins.push(statement.origin);
                    }
                    None => trial.statements.push(statement.clone()),
                }
            }
            fuse(&mut trial, variables);
            let (name, after) = (&variables[matrix].name, passes(&trial, variables));
            for origin in origins {
                match after < before {
                    true => {
                        remarks.did(origin, format!("is loops, so that {before} passes over `{name}` become {after}"))
                    }
                    false => {
                        remarks.could_not(origin, format!("shares no pass over `{name}` with the other uses of it"))
                    }
                }
            }
            if after < before {
                (*block, has_merged) = (trial, true);
            }
        }
    });
    has_merged
}

fn along_memory(call: &Call, variables: &mut Variables, origin: Origin) -> Block {
    let (Call { inputs, output, scalars, .. }, ty) = (call, variables[call.output.variable()].ty);
    let (matrix, vector) = (&inputs[0], &inputs[1]);
    if matrix.axes[1].stride.is(1) {
        return expansion(call, variables, origin);
    }
    let scaled = |factor: &Value, value: Value| value.scaled_by(factor).cast(ty);
    let mut block = loop_nest(variables, &output.extents(), origin, |variables, at| {
        let kept = if scalars[1].is(0) { Value::zero(ty) } else { scaled(&scalars[1], variables.load(output.at(at))) };
        StatementKind::Assign(output.at(at), kept).at(origin).into()
    });
    let matrix = matrix.clone().transposed();
    block.append(loop_nest(variables, &matrix.extents(), origin, |variables, at| {
        let weight = scaled(&scalars[0], variables.load(vector.at(&at[..1])));
        let term = Value::binary(BinaryOp::Mul, weight, variables.load(matrix.at(at))).cast(ty);
        StatementKind::Update(output.at(&at[1..]), Fold::Sum, term).at(origin).into()
    }));
    block
}
