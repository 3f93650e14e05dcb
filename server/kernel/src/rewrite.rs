//! Editing the indices, places and values of statements.

use std::rc::Rc;

use crate::{Axis, Block, Index, Place, Selector, Statement, StatementKind, Value, ValueKind, VarId};

/// Edits statements in place. Each hook runs after the parts within its argument are done.
pub trait Rewrite: Sized {
    /// A replacement for a variable in indices.
    fn variable(&mut self, _variable: VarId) -> Option<Index> {
        None
    }

    fn place(&mut self, _place: &mut Place, _axes: &mut [Axis]) {}

    fn value(&mut self, _value: &mut Value) {}

    fn block(&mut self, block: &mut Block) {
        for statement in &mut block.statements {
            self.own_parts(statement);
            statement.blocks_mut().into_iter().for_each(|inner| self.block(inner));
        }
    }

    /// Leaves the statement's blocks alone.
    fn own_parts(&mut self, statement: &mut Statement) {
        match &mut statement.kind {
            StatementKind::Assign(place, value) | StatementKind::Update(place, _, value) => {
                rewrite_value(self, value);
                rewrite_place(self, place, &mut []);
            }
            StatementKind::AssignPart(place, path, value) => {
                rewrite_value(self, value);
                for selector in path {
                    if let Selector::Lane(index) = selector {
                        rewrite_index(self, index);
                    }
                }
                rewrite_place(self, place, &mut []);
            }
            StatementKind::Invoke(invocation) => {
                invocation.arguments.iter_mut().for_each(|argument| rewrite_value(self, argument));
                invocation.result.iter_mut().for_each(|place| rewrite_place(self, place, &mut []));
            }
            StatementKind::While(condition, _) | StatementKind::If(condition, ..) => rewrite_value(self, condition),
            StatementKind::For(it) => {
                [&mut it.start, &mut it.last, &mut it.step].into_iter().for_each(|index| rewrite_index(self, index));
            }
            StatementKind::Reserve(place) => rewrite_place(self, place, &mut []),
            StatementKind::Call(call) => {
                call.scalars.iter_mut().for_each(|scalar| rewrite_value(self, scalar));
                for window in call.inputs.iter_mut().chain([&mut call.output]) {
                    rewrite_place(self, &mut window.first, &mut window.axes);
                }
            }
            StatementKind::Native(native) => {
                native.parameters.iter_mut().for_each(|parameter| rewrite_place(self, &mut parameter.place, &mut []));
            }
            StatementKind::Break | StatementKind::Labelled(_) | StatementKind::Goto(_) | StatementKind::Scoped(..) => {}
        }
    }
}

fn changes(rewrite: &mut impl Rewrite, index: &Index) -> bool {
    index.any_variable(|variable| rewrite.variable(*variable).is_some())
}

fn rewrite_index(rewrite: &mut impl Rewrite, index: &mut Index) {
    if changes(rewrite, index) {
        *index = index.map(&mut |variable| rewrite.variable(*variable).unwrap_or_else(|| Index::variable(*variable)));
    }
}

fn rewrite_place(rewrite: &mut impl Rewrite, place: &mut Place, axes: &mut [Axis]) {
    place.indices.iter_mut().for_each(|index| rewrite_index(rewrite, index));
    for axis in axes.iter_mut() {
        let step = axis.along.as_mut().map(|(_, step)| step);
        [&mut axis.extent, &mut axis.stride].into_iter().chain(step).for_each(|index| rewrite_index(rewrite, index));
    }
    if place.layout.expressions().any(|index| changes(rewrite, index)) {
        let layout = Rc::make_mut(&mut place.layout);
        let dimensions = layout.dimensions.iter_mut().flat_map(|it| [&mut it.extent, &mut it.stride]);
        dimensions.chain([&mut layout.offset, &mut layout.size]).for_each(|index| rewrite_index(rewrite, index));
    }
    rewrite.place(place, axes);
}

fn rewrite_value(rewrite: &mut impl Rewrite, value: &mut Value) {
    value.operands_mut().iter_mut().for_each(|operand| rewrite_value(rewrite, operand));
    match &mut value.kind {
        ValueKind::Index(index) | ValueKind::Part(_, Selector::Lane(index)) => rewrite_index(rewrite, index),
        ValueKind::Load(place) | ValueKind::Address(place) => rewrite_place(rewrite, place, &mut []),
        _ => {}
    }
    rewrite.value(value);
}

struct Substitute<'a>(VarId, &'a Index);

impl Rewrite for Substitute<'_> {
    fn variable(&mut self, variable: VarId) -> Option<Index> {
        (variable == self.0).then(|| self.1.clone())
    }

    fn value(&mut self, value: &mut Value) {
        if matches!(&value.kind, ValueKind::Load(place) if place.variable == self.0) {
            *value = Value::index(self.1.clone(), value.ty);
        }
    }
}

impl Block {
    /// Replaces each read of an integer scalar.
    pub fn substitute(&mut self, variable: VarId, value: &Index) {
        Substitute(variable, value).block(self);
    }
}
