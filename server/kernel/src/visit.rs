//! Walking and rewriting statements.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::{
    Axis, Block, Fold, Index, Layout, Place, Scoping, Selector, Statement, StatementKind, Value, ValueKind, VarId,
    Window,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Read,
    Write,
    Update(Fold),
    /// Read, and perhaps written.
    Both,
}

#[derive(Clone, Copy, Debug)]
pub enum Reach<'a> {
    Element,
    Window(&'a [Axis]),
    Anywhere,
}

/// A mention of variables.
#[derive(Clone, Copy, Debug)]
pub enum Use<'a> {
    Memory(&'a Place, Reach<'a>, Mode),
    /// Reads every variable in it.
    Index(&'a Index),
    /// Reads every variable in it. Most accesses to an array share one.
    Layout(&'a Layout),
}

impl<'a> Use<'a> {
    pub fn for_each_variable(self, visit: &mut impl FnMut(VarId, Mode)) {
        match self {
            Use::Memory(place, _, mode) => visit(place.variable, mode),
            Use::Index(index) => index.for_each_variable(&mut |variable| visit(*variable, Mode::Read)),
            Use::Layout(layout) => {
                layout.expressions().for_each(|index| index.for_each_variable(&mut |it| visit(*it, Mode::Read)));
            }
        }
    }

    fn of_place(place: &'a Place, reach: Reach<'a>, mode: Mode, visit: &mut impl FnMut(Use<'a>)) {
        if place.as_scalar().is_none() {
            place.indices.iter().for_each(|index| visit(Use::Index(index)));
            visit(Use::Layout(&place.layout));
        }
        visit(Use::Memory(place, reach, mode));
    }

    fn of_window(window: &'a Window, mode: Mode, visit: &mut impl FnMut(Use<'a>)) {
        window.axes.iter().flat_map(|axis| [&axis.extent, &axis.stride]).for_each(|index| visit(Use::Index(index)));
        Use::of_place(&window.first, Reach::Window(&window.axes), mode, visit);
    }
}

impl Value {
    pub fn for_each_use<'a>(&'a self, visit: &mut impl FnMut(Use<'a>)) {
        self.walk(&mut |value| match &value.kind {
            ValueKind::Index(index) | ValueKind::Part(_, Selector::Lane(index)) => visit(Use::Index(index)),
            ValueKind::Address(place) => Use::of_place(place, Reach::Anywhere, Mode::Both, visit),
            ValueKind::Load(place) => Use::of_place(place, Reach::Element, Mode::Read, visit),
            _ => {}
        });
    }
}

impl Statement {
    /// The uses outside its blocks, reads before the write.
    pub fn for_each_own_use<'a>(&'a self, visit: &mut impl FnMut(Use<'a>)) {
        self.values().iter().for_each(|value| value.for_each_use(visit));
        match &self.kind {
            StatementKind::Assign(place, _) => Use::of_place(place, Reach::Element, Mode::Write, visit),
            StatementKind::Update(place, fold, _) => Use::of_place(place, Reach::Element, Mode::Update(*fold), visit),
            StatementKind::AssignPart(place, path, _) => {
                for selector in path {
                    if let Selector::Lane(index) = selector {
                        visit(Use::Index(index));
                    }
                }
                Use::of_place(place, Reach::Element, Mode::Both, visit);
            }
            StatementKind::Invoke(invocation) => {
                invocation.result.iter().for_each(|place| Use::of_place(place, Reach::Element, Mode::Write, visit));
            }
            StatementKind::For(it) => it.bounds().into_iter().for_each(|i| visit(Use::Index(i))),
            StatementKind::Scoped(Scoping::Element(element), _) => {
                for port in &element.ports {
                    Use::of_place(
                        &port.start,
                        Reach::Anywhere,
                        if port.is_written { Mode::Both } else { Mode::Read },
                        visit,
                    );
                }
            }
            StatementKind::Reserve(place) => {
                visit(Use::Index(&place.layout.size));
                visit(Use::Memory(place, Reach::Anywhere, Mode::Both));
            }
            StatementKind::Call(call) => {
                call.inputs.iter().for_each(|input| Use::of_window(input, Mode::Read, visit));
                let overwrites = call.scalars.last().is_none_or(|beta| beta.is(0));
                Use::of_window(&call.output, if overwrites { Mode::Write } else { Mode::Both }, visit);
            }
            StatementKind::Native(native) => {
                for parameter in &native.parameters {
                    // C++ can write through any pointer that it is given.
                    let mode = if parameter.written || parameter.by_pointer { Mode::Both } else { Mode::Read };
                    Use::of_place(&parameter.place, Reach::Anywhere, mode, visit);
                }
            }
            _ => {}
        }
    }

    /// The values outside its blocks.
    pub fn values(&self) -> &[Value] {
        match &self.kind {
            StatementKind::Assign(_, value)
            | StatementKind::AssignPart(_, _, value)
            | StatementKind::Update(_, _, value)
            | StatementKind::While(value, _)
            | StatementKind::If(value, ..) => std::slice::from_ref(value),
            StatementKind::Call(call) => &call.scalars,
            StatementKind::Invoke(invocation) => &invocation.arguments,
            _ => &[],
        }
    }

    pub fn blocks(&self) -> Vec<&Block> {
        match &self.kind {
            StatementKind::For(it) => vec![&it.body],
            StatementKind::While(_, body) | StatementKind::Scoped(_, body) => vec![body],
            StatementKind::If(_, then, otherwise) => vec![then, otherwise],
            StatementKind::Labelled(sections) => sections.iter().map(|(_, block)| block).collect(),
            _ => Vec::new(),
        }
    }

    pub fn blocks_mut(&mut self) -> Vec<&mut Block> {
        match &mut self.kind {
            StatementKind::For(it) => vec![&mut it.body],
            StatementKind::While(_, body) | StatementKind::Scoped(_, body) => vec![body],
            StatementKind::If(_, then, otherwise) => vec![then, otherwise],
            StatementKind::Labelled(sections) => sections.iter_mut().map(|(_, block)| block).collect(),
            _ => Vec::new(),
        }
    }

    /// Visits this statement and all within it, in written order.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Statement)) {
        visit(self);
        self.blocks().into_iter().for_each(|block| block.walk(visit));
    }

    pub fn for_each_use<'a>(&'a self, visit: &mut impl FnMut(Use<'a>)) {
        self.walk(&mut |statement| statement.for_each_own_use(visit));
    }
}

impl Block {
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Statement)) {
        self.statements.iter().for_each(|statement| statement.walk(visit));
    }

    pub fn any(&self, mut test: impl FnMut(&Statement) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |statement| found = found || test(statement));
        found
    }

    pub fn for_each_use<'a>(&'a self, visit: &mut impl FnMut(Use<'a>)) {
        self.statements.iter().for_each(|statement| statement.for_each_use(visit));
    }

    /// Its locals and those of all blocks within it, with the counters of its loops.
    pub fn locals_within(&self) -> FxHashSet<VarId> {
        let mut locals: FxHashSet<_> = self.locals.iter().copied().collect();
        self.walk(&mut |statement| {
            if let StatementKind::For(it) = &statement.kind {
                locals.insert(it.counter);
            }
            locals.extend(statement.blocks().into_iter().flat_map(|inner| &inner.locals));
        });
        locals
    }

    /// Visits every block, inner ones first.
    pub fn for_each_block(&mut self, visit: &mut impl FnMut(&mut Block)) {
        for statement in &mut self.statements {
            statement.blocks_mut().into_iter().for_each(|block| block.for_each_block(visit));
        }
        visit(self);
    }
}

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
