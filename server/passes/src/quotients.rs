//! Shortens the chain of a recurrence that divides by a number at each step.

use sdfg_ir::{BinaryOp, Prim};
use sdfg_kernel::{Helper, Kernel, Rewrite, StatementKind, Value, ValueKind};

use crate::Settings;

/// Beyond this, the two parts of a `float32`'s reciprocal could underflow.
const MOST_MAGNITUDE: f64 = 1e12;

pub fn by_reciprocals(kernel: &mut Kernel, settings: Settings) {
    let Kernel { body, remarks, .. } = kernel;
    body.for_each_block(&mut |block| {
        for statement in &mut block.statements {
            let StatementKind::For(each) = &mut statement.kind else { continue };
            let mut replaced = Replaced(false);
            if !settings.strict_fp && !each.independent && each.is_flat() {
                replaced.block(&mut each.body);
            }
            if replaced.0 {
                remarks.did(statement.origin, "multiplies by a reciprocal of twice the precision, and does not divide");
            }
        }
    });
}

struct Replaced(bool);

impl Rewrite for Replaced {
    fn value(&mut self, value: &mut Value) {
        let is_moderate = |divisor: f64| (1.0..MOST_MAGNITUDE).contains(&divisor);
        if let ValueKind::Binary(BinaryOp::Div, sides) = &value.kind
            && (value.ty == Prim::Float32 || value.ty == Prim::Float64)
            && sides[1].as_number().is_some_and(is_moderate)
        {
            value.kind = ValueKind::Runtime(Helper { module: "quotient", name: "quotient" }, sides.to_vec());
            self.0 = true;
        }
    }
}
