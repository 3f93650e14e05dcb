//! Keeps an element that a whole loop updates in a scalar, and folds that into the element once.

use sdfg_kernel::{Block, Fold, For, Index, Kernel, Mode, Place, StatementKind, Variables};

use crate::Settings;
use crate::dependence::{Context, Touches, inside};
use crate::effects::Effects;

pub fn into_scalars(kernel: &mut Kernel, settings: Settings) {
    hoist_in(&mut kernel.body, &mut Context::default(), &mut kernel.variables, settings);
}

/// Inner loops go first, so that an update moves out as far as its element stays the same.
pub fn hoist_in(block: &mut Block, context: &mut Context, variables: &mut Variables, settings: Settings) {
    for mut statement in std::mem::take(&mut block.statements) {
        let origin = statement.origin;
        let StatementKind::For(each) = &mut statement.kind else {
            statement.blocks_mut().into_iter().for_each(|inner| hoist_in(inner, context, variables, settings));
            block.statements.push(statement);
            continue;
        };
        let targets = inside(each, context, |each, context| {
            hoist_in(&mut each.body, context, variables, settings);
            steady_targets(each, context, variables, settings)
        });
        let mut after = Vec::new();
        for (place, fold) in targets {
            let ty = variables[place.variable].ty;
            let total = Place::scalar(variables.scalar(if fold == Fold::Sum { "sum" } else { "partial" }, ty, origin));
            let mut updaters = Vec::new();
            for inner in &mut each.body.statements {
                if let StatementKind::Update(target, ..) = &mut inner.kind
                    && *target == place
                {
                    *target = total.clone();
                    updaters.push(inner.origin);
                }
            }
            block.locals.push(total.variable);
            block.statements.push(StatementKind::Assign(total.clone(), fold.identity(ty)).at(origin));
            let is_safe = fold.identity_keeps(ty) && is_in_bounds(&place, context)
                || each.iterations().as_constant().is_some_and(|count| count > 0);
            let mut update = StatementKind::Update(place, fold, variables.load(total)).at(origin);
            update.absorb(updaters);
            // An empty loop must neither touch an element that may not exist, nor change one.
            after.push(if is_safe {
                update
            } else {
                StatementKind::If(each.runs(), update.into(), Block::default()).at(origin)
            });
        }
        block.statements.push(statement);
        block.statements.extend(after);
    }
}

/// The elements that every iteration updates, and that nothing else in the loop can touch.
fn steady_targets(each: &For, context: &Context, variables: &Variables, settings: Settings) -> Vec<(Place, Fold)> {
    let updates = each.body.statements.iter().filter_map(|statement| match &statement.kind {
        StatementKind::Update(place, fold, _) if place.as_scalar().is_none() => Some((place, *fold)),
        _ => None,
    });
    let updates: Vec<_> = updates.filter(|(place, _)| !place.position().mentions(&each.counter)).collect();
    if updates.is_empty() {
        return Vec::new();
    }
    let (effects, private) = (Effects::of_block(&each.body, variables), each.body.locals_within());
    let touches = Touches::of(&each.body, variables);
    let mut targets = Vec::new();
    for (place, fold) in updates {
        let varies = |index: &Index| index.mentions(&each.counter) || effects.changes(index);
        let others = touches.to(variables.memory_of(place.variable));
        let is_hoistable = settings.may_reorder(variables[place.variable].ty)
            && variables[place.variable].ty.is_native()
            && !private.contains(&place.variable)
            && variables.owners(place.variable).next().is_none()
            && !(effects.is_native && variables[place.variable].may_alias())
            && !place.indices.iter().chain(place.layout.expressions()).any(varies)
            && others.iter().all(|touch| touch.mode == Mode::Update(fold) || touch.avoids(place, context));
        if is_hoistable && !targets.contains(&(place.clone(), fold)) {
            targets.push((place.clone(), fold));
        }
    }
    targets
}

fn is_in_bounds(place: &Place, context: &Context) -> bool {
    place.indices.iter().zip(&place.layout.dimensions).all(|(index, dimension)| {
        context.proves_less(&(-1).into(), index) && context.proves_less(index, &dimension.extent)
    })
}
