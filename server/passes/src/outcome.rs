//! Remarks on what all passes together have made of each loop and each temporary.

use std::collections::BTreeMap;

use sdfg_kernel::{Block, Kernel, Scoping, StatementKind, Use, VarId, Variables};

use crate::dependence::{Context, Sharing, Touches, for_each_block};
use crate::effects::has_native;

/// How many indices each variable in use has.
pub struct Ranks(BTreeMap<VarId, usize>);

impl Ranks {
    pub fn of(body: &Block) -> Ranks {
        let mut ranks = BTreeMap::new();
        body.for_each_use(&mut |used| {
            if let Use::Memory(place, ..) = used {
                ranks.insert(place.variable, place.indices.len());
            }
        });
        Ranks(ranks)
    }
}

/// `before` is from before the passes.
pub fn remark(kernel: &mut Kernel, before: &Ranks) {
    let Kernel { variables, body, remarks, .. } = kernel;
    let after = Ranks::of(body);
    for (variable, rank) in before.0.iter().filter(|(_, rank)| **rank > 0) {
        let (origin, name) = (variables[*variable].origin, &variables[*variable].name);
        match after.0.get(variable) {
            None | Some(0) => remarks.did(origin, format!("`{name}` needs no array")),
            Some(left) if left < rank => remarks.did(origin, format!("`{name}` keeps {left} of its {rank} dimensions")),
            Some(_) => {}
        }
    }
    for_each_block(body, &mut Context::default(), &mut |block, context| {
        for statement in &block.statements {
            let each = match &statement.kind {
                StatementKind::For(each) => each,
                StatementKind::Scoped(Scoping::Launch(_), _) => {
                    remarks.did(statement.origin, "runs as a kernel on the GPU");
                    continue;
                }
                _ => continue,
            };
            let (origin, counter) = (statement.origin, &variables[each.counter].name);
            if each.mapping.threads.is_some() {
                remarks.did(origin, format!("shares `{counter}` among threads, if there is enough work"));
            }
            if each.mapping.vectorized {
                remarks.did(origin, format!("runs `{counter}` on vector lanes"));
            }
            if !each.independent {
                remarks
                    .could_not(origin, format!("runs `{counter}` in order, as {}", obstacle(each, context, variables)));
            }
        }
    });
}

fn obstacle(each: &sdfg_kernel::For, context: &mut Context, variables: &Variables) -> String {
    if has_native(&each.body) {
        return "it calls code that may have side effects".into();
    }
    let shared = Touches::of(&each.body, variables).shared(each, context);
    match shared.iter().find(|(_, sharing)| *sharing == Sharing::Conflict).or(shared.first()) {
        Some((variable, _)) => format!("its iterations may meet in `{}`", variables[*variable].name),
        None => "it was not proved independent".into(),
    }
}
