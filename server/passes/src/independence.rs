//! Marks the loops whose iterations provably do not depend on each other.

use sdfg_ir::{BinaryOp, UnaryOp};
use sdfg_kernel::{Block, Fold, Kernel, Place, StatementKind, Value, ValueKind, Variables};

use crate::Settings;
use crate::dependence::{Context, Sharing, Touches, for_each_block};
use crate::effects::has_native;

pub fn prove(kernel: &mut Kernel, settings: Settings) {
    prove_in(&mut kernel.body, &kernel.variables, settings);
}

pub fn prove_in(body: &mut Block, variables: &Variables, settings: Settings) {
    body.for_each_block(&mut |block| {
        for statement in &mut block.statements {
            if let StatementKind::Assign(place, value) = &statement.kind
                && value.ty.is_native()
                && !variables[place.variable].may_alias()
                && let Some((fold, added)) = as_update(place, value)
            {
                statement.kind = StatementKind::Update(place.clone(), fold, added);
            }
        }
    });
    for_each_block(body, &mut Context::default(), &mut |block, context| {
        for statement in &mut block.statements {
            let StatementKind::For(each) = &mut statement.kind else { continue };
            if !each.independent && !has_native(&each.body) {
                let shared = Touches::of(&each.body, variables).shared(each, context);
                each.independent = shared.iter().all(|(variable, sharing)| {
                    matches!(sharing, Sharing::Reduction(_)) && settings.may_reorder(variables[*variable].ty)
                });
            }
        }
    });
}

/// `x = x + y` as an update of `x`, which a loop may keep in a register or share among threads.
fn as_update(place: &Place, value: &Value) -> Option<(Fold, Value)> {
    let is_old = |operand: &Value| matches!(&operand.kind, ValueKind::Load(loaded) if loaded == place);
    let (fold, added) = match (&value.kind, Fold::of(value)) {
        (ValueKind::Binary(BinaryOp::Sub, sides), _) if is_old(&sides[0]) => {
            (Fold::Sum, Value::unary(UnaryOp::Neg, sides[1].clone()))
        }
        (_, Some((fold @ (Fold::Sum | Fold::Product), [new, old]))) if is_old(old) => (fold, new.clone()),
        // A minimum or maximum with NaN depends on the order of its operands, so those stay as written.
        (_, Some((Fold::Min | Fold::Max, _))) if value.ty.is_float() => return None,
        // The second operand of `and` and `or` may be one that the first guards.
        (_, Some((Fold::And | Fold::Or, _))) => return None,
        (_, Some((fold, [old, new]))) if is_old(old) => (fold, new.clone()),
        _ => return None,
    };
    (added.ty == value.ty).then_some((fold, added))
}
