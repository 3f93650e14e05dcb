//! Counts the loops of a nest that have the same sharers as one.

use sdfg_ir::poly::Op;
use sdfg_kernel::{Block, For, Index, Place, Statement, StatementKind, Value, Variables};

/// With `is_factor`, never negative. An empty range may have a step of 0.
pub fn count(each: &For, is_factor: bool) -> Index {
    let step = match each.step.as_constant() {
        Some(_) => each.step.clone(),
        None => Index::op(Op::Max, each.step.clone(), 1.into()),
    };
    let count = Index::count(&each.start, &each.last, &step);
    if is_factor { Index::op(Op::Max, count, 0.into()) } else { count }
}

pub fn nests_in(block: &mut Block, variables: &mut Variables) {
    for statement in &mut block.statements {
        collapse(statement, variables);
        statement.blocks_mut().into_iter().for_each(|inner| nests_in(inner, variables));
    }
}

fn collapse(statement: &mut Statement, variables: &mut Variables) {
    let (origin, StatementKind::For(each)) = (statement.origin, &mut statement.kind) else { return };
    let sharers = each.mapping.sharers;
    let group: Vec<_> = each.nest().take_while(|it| sharers.is_some() && it.mapping.sharers == sharers).collect();
    let [_, .., innermost] = group[..] else { return };
    let point = variables.counter("point", origin);
    let (mut body, mut rest) = (Block::default(), Index::variable(point));
    for (depth, member) in group.iter().enumerate().rev() {
        let length = count(member, true);
        let position = if depth == 0 { rest.clone() } else { Index::op(Op::TruncRem, rest.clone(), length.clone()) };
        rest = Index::op(Op::TruncDiv, rest, length);
        let value = Value::size(position * &member.step + &member.start);
        body.locals.push(member.counter);
        body.statements.insert(0, StatementKind::Assign(Place::scalar(member.counter), value).at(origin));
    }
    body.append(innermost.body.clone());
    let total: Index = group.iter().map(|member| count(member, true)).product();
    (each.counter, each.start, each.last, each.step, each.body) = (point, 0.into(), total - 1, 1.into(), body);
}
