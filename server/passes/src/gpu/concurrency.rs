//! Lets neighbouring launches that share nothing run side by side. Within a loop the events would cost more than that saves.

use sdfg_kernel::{Block, Scoping, Shape, Statement, StatementKind, Variables};

use crate::effects::Effects;

pub fn overlap(block: &mut Block, variables: &Variables) {
    let (mut group, mut effects) = (Block::default(), Effects::default());
    for statement in std::mem::take(&mut block.statements) {
        let own = effects_alone(&statement, variables);
        // Memory that the group does not use can be reserved before it.
        if let StatementKind::Reserve(_) = statement.kind
            && !Effects::of(&statement, variables).conflicts(&effects)
        {
            block.statements.push(statement);
            continue;
        }
        if own.as_ref().is_none_or(|own| own.conflicts(&effects)) {
            close(&mut group, block);
            effects = Effects::default();
        }
        own.iter().for_each(|own| effects.merge(own));
        if own.is_some() { &mut group } else { &mut *block }.statements.push(statement);
    }
    close(&mut group, block);
}

/// A launch that needs neither the whole device nor a buffer of its own.
fn effects_alone(statement: &Statement, variables: &Variables) -> Option<Effects> {
    let StatementKind::Scoped(Scoping::Launch(launch), body) = &statement.kind else { return None };
    let is_light = !matches!(launch.shape, Shape::Team(_)) && !launch.memory.iter().any(|it| it.is_in_buffer);
    let has_users_code = body.any(|it| matches!(it.kind, StatementKind::Native(_)));
    (is_light && !has_users_code).then(|| Effects { is_native: false, ..Effects::of_block(body, variables) })
}

fn close(group: &mut Block, block: &mut Block) {
    match group.statements.as_slice() {
        [first, _, ..] => {
            let origin = first.origin;
            block.statements.push(StatementKind::Scoped(Scoping::Concurrent, std::mem::take(group)).at(origin));
        }
        _ => block.append(std::mem::take(group)),
    }
}
