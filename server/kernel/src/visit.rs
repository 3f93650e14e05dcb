//! Walking statements, and the uses of variables in them.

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

impl<'a> Reach<'a> {
    /// Only a window has any.
    pub fn axes(self) -> &'a [Axis] {
        if let Reach::Window(axes) = self { axes } else { &[] }
    }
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

    pub fn for_each_variable(&self, visit: &mut impl FnMut(VarId, Mode)) {
        self.for_each_use(&mut |used| used.for_each_variable(visit));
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

    pub fn for_each_variable(&self, visit: &mut impl FnMut(VarId, Mode)) {
        self.for_each_use(&mut |used| used.for_each_variable(visit));
    }

    pub fn for_each_own_variable(&self, visit: &mut impl FnMut(VarId, Mode)) {
        self.for_each_own_use(&mut |used| used.for_each_variable(visit));
    }

    /// Whether the test holds for this statement or for one within it.
    pub fn any(&self, mut test: impl FnMut(&Statement) -> bool) -> bool {
        test(self) || self.blocks().into_iter().any(|block| block.any(&mut test))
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

    pub fn for_each_variable(&self, visit: &mut impl FnMut(VarId, Mode)) {
        self.for_each_use(&mut |used| used.for_each_variable(visit));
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
