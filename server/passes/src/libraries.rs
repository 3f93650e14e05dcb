//! Expands routines of linear algebra into loops where a call would be wrong or slower.

use sdfg_ir::{BinaryOp, Origin};
use sdfg_kernel::{
    Block, Call, Fold, Index, Kernel, Place, Role, Routine, StatementKind, Value, Variables, Window, loop_nest,
};

use crate::Settings;

pub fn expand_where_needed(kernel: &mut Kernel, settings: Settings) {
    let variables = &mut kernel.variables;
    kernel.body.for_each_block(&mut |block| {
        for statement in std::mem::take(&mut block.statements) {
            match &statement.kind {
                StatementKind::Call(call) if should_expand(call, variables, settings) => {
                    block.append(expansion(call, variables, statement.origin));
                }
                _ => block.statements.push(statement),
            }
        }
    });
}

fn should_expand(call: &Call, variables: &Variables, settings: Settings) -> bool {
    let ty = variables[call.output.variable()].ty;
    let mixes_types = call.inputs.iter().any(|input| variables[input.variable()].ty != ty);
    let reads_temporary = call.inputs.iter().any(|input| variables[input.variable()].role == Role::Local);
    match call.routine {
        Routine::Cholesky | Routine::Solve | Routine::Transfer => false,
        Routine::Transpose => mixes_types || !ty.is_native(),
        _ if mixes_types || ty.bytes() < Some(4) || settings.strict_fp => true,
        // As a loop it can fuse with the one that fills the temporary.
        Routine::Dot => settings.optimize && reads_temporary,
        Routine::Gemm | Routine::Gemv => false,
    }
}

pub fn expansion(call: &Call, variables: &mut Variables, origin: Origin) -> Block {
    let Call { routine, inputs, output, scalars } = call;
    let ty = variables[output.variable()].ty;
    loop_nest(variables, &output.extents(), origin, |variables, at| {
        if *routine == Routine::Transpose {
            let element = variables.load(inputs[0].clone().transposed().at(at));
            return StatementKind::Assign(output.at(at), element.cast(ty)).at(origin).into();
        }
        // Every product is one of a row and a column.
        let row = inputs[0].fixed(&at[..at.len().min(1)]);
        let column = inputs[1].clone().transposed().fixed(&at[at.len().min(1)..]);
        let sum = Place::scalar(variables.scalar("sum", Value::zero(ty).widened().ty, origin));
        let mut block = inner_product(&row, &column, &sum, variables, origin);
        let mut result = variables.load(sum);
        if let [alpha, beta] = scalars.as_slice() {
            result = result.scaled_by(alpha);
            if !beta.is(0) {
                result = Value::binary(BinaryOp::Add, result, variables.load(output.at(at)).scaled_by(beta));
            }
        }
        block.statements.push(StatementKind::Assign(output.at(at), result.cast(ty)).at(origin));
        block
    })
}

fn inner_product(x: &Window, y: &Window, sum: &Place, variables: &mut Variables, origin: Origin) -> Block {
    let ty = variables[sum.variable].ty;
    let clear = StatementKind::Assign(sum.clone(), Value::whole(0, ty)).at(origin);
    let mut block = Block { locals: vec![sum.variable], statements: vec![clear] };
    block.append(loop_nest(variables, &x.extents(), origin, |variables, at: &[Index]| {
        let product = Value::binary(BinaryOp::Mul, variables.load(x.at(at)), variables.load(y.at(at)));
        StatementKind::Update(sum.clone(), Fold::Sum, product.cast(ty)).at(origin).into()
    }));
    block
}
