//! Gives a nest a transposed copy of a matrix that it walks across again and again.
//!
//! If the nest walks it both ways, both stay, and each write goes to the two.

use std::collections::BTreeMap;
use std::rc::Rc;

use sdfg_ir::Origin;
use sdfg_kernel::{
    Axis, Block, Call, Dimension, For, Index, Kernel, Layout, Mode, Place, Reach, Rewrite, Role, Routine, Statement,
    StatementKind, Use, Value, ValueKind, VarId, Variable, Variables, Window,
};

use crate::dependence::{Context, enter};
use crate::effects::{Effects, VarSet, add_unguarded};

/// Within this many long loops, each element of a matrix is used often enough to repay a copy.
const LEAST_DEPTH: usize = 3;
const SHORTEST_LOOP: i64 = 6;
/// How near to its edges the indices must come for the nest to count as using all of a matrix.
const MOST_MARGIN: i64 = 4;

/// How a nest uses a matrix.
struct Usage {
    layout: Rc<Layout>,
    /// Every access has that layout, and names its elements.
    is_plain: bool,
    is_written: bool,
    /// By what cannot be repeated for a second copy, or too often for that.
    is_written_deeply: bool,
    goes_along: bool,
    goes_across: bool,
}

/// The loops around a statement.
#[derive(Default)]
struct Position {
    bounds: Context,
    long_loops: Vec<VarId>,
}

enum Direction {
    Along,
    Across,
}

impl Position {
    fn within<T>(&mut self, each: &For, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.long_loops.len();
        self.long_loops.extend((!each.is_shorter_than(SHORTEST_LOOP)).then_some(each.counter));
        enter(each, &mut self.bounds);
        let result = work(self);
        self.bounds.pop();
        self.long_loops.truncate(outer);
        result
    }

    /// `None` unless the access is frequent, and moves in one dimension. `axes` are those of a dot product's operand.
    fn direction(&self, place: &Place, axes: &[Axis]) -> Option<Direction> {
        let moving = match axes {
            [Axis { along: Some((dimension, _)), .. }] => *dimension,
            [] => {
                let counter = self.long_loops.last()?;
                let [first, second] = [0, 1].map(|at| place.indices[at].mentions(counter));
                (first != second).then_some(usize::from(second))?
            }
            _ => return None,
        };
        let is_frequent = self.long_loops.len() + axes.len() >= LEAST_DEPTH;
        is_frequent
            .then(|| if place.layout.dimensions[moving].stride.is(1) { Direction::Along } else { Direction::Across })
    }

    fn spans_all(&self, place: &Place, axes: &[Axis]) -> bool {
        let is_near = |gap: Option<Index>| gap.and_then(|gap| gap.as_constant()).is_some_and(|gap| gap <= MOST_MARGIN);
        place.indices.iter().zip(&place.layout.dimensions).enumerate().all(|(at, (index, dimension))| {
            let reach =
                |axis: &Axis| axis.along.as_ref().filter(|it| it.0 == at).map(|it| (axis.extent.clone() - 1) * &it.1);
            let last = axes.iter().filter_map(reach).sum::<Index>() + index;
            is_near(self.bounds.least(index))
                && is_near(self.bounds.greatest(&(last - &dimension.extent)).map(|it| -it))
        })
    }
}

fn is_dot(statement: &Statement) -> bool {
    matches!(&statement.kind, StatementKind::Call(call) if call.routine == Routine::Dot)
}

fn survey(statement: &Statement, position: &mut Position, found: &mut BTreeMap<VarId, Usage>) {
    statement.for_each_own_use(&mut |used| {
        let Use::Memory(place, reach, mode) = used else { return };
        let usage = found.entry(place.variable).or_insert_with(|| Usage {
            layout: place.layout.clone(),
            is_plain: place.indices.len() == 2,
            is_written: false,
            is_written_deeply: false,
            goes_along: false,
            goes_across: false,
        });
        usage.is_plain &= usage.layout == place.layout && !matches!(reach, Reach::Anywhere);
        let is_store = matches!(statement.kind, StatementKind::Assign(..) | StatementKind::Update(..));
        usage.is_written |= mode != Mode::Read;
        usage.is_written_deeply |= mode != Mode::Read && (!is_store || position.long_loops.len() >= LEAST_DEPTH);
        let axes = reach.axes();
        match (usage.is_plain && (axes.is_empty() || is_dot(statement))).then(|| position.direction(place, axes)) {
            Some(Some(Direction::Along)) => usage.goes_along = true,
            Some(Some(Direction::Across)) => usage.goes_across |= position.spans_all(place, axes),
            _ => {}
        }
    });
    let mut inner = |position: &mut Position| {
        statement.blocks().iter().flat_map(|block| &block.statements).for_each(|it| survey(it, position, found));
    };
    match &statement.kind {
        StatementKind::For(each) => position.within(each, inner),
        _ => inner(position),
    }
}

pub fn for_unit_stride(kernel: &mut Kernel) {
    let Kernel { variables, body, remarks, .. } = kernel;
    for mut nest in std::mem::take(&mut body.statements) {
        let (mut usages, origin, mut after) = (BTreeMap::new(), nest.origin, Vec::new());
        let private = if let StatementKind::For(each) = &nest.kind { Some(each.body.locals_within()) } else { None };
        private.iter().for_each(|_| survey(&nest, &mut Position::default(), &mut usages));
        usages.retain(|matrix, usage| {
            usage.is_plain && usage.goes_across && private.iter().all(|it| !it.contains(matrix))
        });
        let effects = if usages.is_empty() { Effects::default() } else { Effects::of(&nest, variables) };
        // Behind a branch, a matrix may have no memory.
        let mut certain = VarSet::default();
        add_unguarded(&nest, variables, &mut certain);
        for (matrix, usage) in usages {
            let declared = &variables[matrix];
            let name = declared.name.clone();
            let is_movable = matches!(declared.role, Role::Argument | Role::Local | Role::Static)
                && declared.ty.is_native()
                && !declared.may_alias()
                && !declared.is_thread_local
                && certain.contains(&matrix)
                && is_whole_matrix(&usage.layout)
                && usage
                    .layout
                    .expressions()
                    .all(|it| !effects.changes(it) && it.is_total() && variables.can_evaluate(it));
            if !is_movable || effects.jumps || effects.is_native || usage.goes_along && usage.is_written_deeply {
                remarks.could_not(origin, format!("walks across `{name}`, of which it cannot use a transposed copy"));
                continue;
            }
            let copy = Copy::of(matrix, &usage, variables, origin);
            body.locals.push(copy.variable);
            body.statements.push(transposition(copy.original.clone(), copy.window(), origin));
            after.extend(
                (usage.is_written && !usage.goes_along)
                    .then(|| transposition(copy.window(), copy.original.clone(), origin)),
            );
            let mut wrapper = Block::from(nest);
            copy.redirect(&mut wrapper, &mut Position::default(), variables);
            nest = wrapper.statements.pop().expect("the nest is still there");
            remarks.did(origin, format!("walks along a transposed copy of `{name}`"));
        }
        body.statements.push(nest);
        body.statements.extend(after);
    }
}

/// Whether the rows or the columns fill the variable. A view may declare extents that reach beyond it.
fn is_whole_matrix(layout: &Layout) -> bool {
    let fills = |outer: &Dimension, inner: &Dimension| {
        let padding = (&outer.stride - &inner.extent).as_constant();
        inner.stride.is(1) && padding.is_some_and(|it| it >= 0) && &outer.extent * &outer.stride == layout.size
    };
    let [first, second] = &layout.dimensions[..] else { return false };
    layout.offset.is(0) && fills(first, second) != fills(second, first)
}

fn transposition(from: Window, to: Window, origin: Origin) -> Statement {
    let call = Call { routine: Routine::Transpose, inputs: vec![from], output: to.transposed(), scalars: Vec::new() };
    StatementKind::Call(Box::new(call)).at(origin)
}

/// It has the same indices as the original, and the other order in memory.
struct Copy {
    original: Window,
    variable: VarId,
    layout: Rc<Layout>,
    keeps_original: bool,
}

impl Copy {
    fn of(matrix: VarId, usage: &Usage, variables: &mut Variables, origin: Origin) -> Copy {
        let mut extents = usage.layout.extents();
        let is_row_major = usage.layout.dimensions[1].stride.is(1);
        extents.rotate_left(usize::from(is_row_major));
        let mut layout = Layout::row_major(extents);
        layout.dimensions.rotate_left(usize::from(is_row_major));
        let name = format!("{}_transposed", variables[matrix].name);
        let variable = variables.add(Variable::new(name, variables[matrix].ty, true, Role::Local, origin));
        let original = Window::whole(matrix, Layout::clone(&usage.layout));
        Copy { original, variable, layout: Rc::new(layout), keeps_original: usage.goes_along }
    }

    fn window(&self) -> Window {
        Window::whole(self.variable, Layout::clone(&self.layout))
    }

    fn take(&self, place: &mut Place, axes: &mut [Axis]) {
        (place.variable, place.layout) = (self.variable, self.layout.clone());
        for axis in axes {
            axis.along.iter().for_each(|(along, step)| axis.stride = &self.layout.dimensions[*along].stride * step);
        }
    }

    fn redirect(&self, block: &mut Block, position: &mut Position, variables: &mut Variables) {
        for mut statement in std::mem::take(&mut block.statements) {
            Redirect { copy: self, position, is_dot: is_dot(&statement) }.own_parts(&mut statement);
            let origin = statement.origin;
            match &mut statement.kind {
                StatementKind::For(each) => {
                    let mut body = std::mem::take(&mut each.body);
                    position.within(each, |position| self.redirect(&mut body, position, variables));
                    each.body = body;
                }
                StatementKind::Assign(place, value) | StatementKind::Update(place, _, value)
                    if place.variable == self.original.variable() =>
                {
                    let held = Place::scalar(variables.scalar("value", value.ty, origin));
                    let value = std::mem::replace(value, Value::new(value.ty, ValueKind::Load(held.clone())));
                    block.locals.push(held.variable);
                    block.statements.push(StatementKind::Assign(held, value).at(origin));
                    let mut second = statement.clone();
                    if let StatementKind::Assign(place, _) | StatementKind::Update(place, ..) = &mut second.kind {
                        self.take(place, &mut []);
                    }
                    block.statements.push(second);
                }
                _ => statement.blocks_mut().into_iter().for_each(|inner| self.redirect(inner, position, variables)),
            }
            block.statements.push(statement);
        }
    }
}

struct Redirect<'a> {
    copy: &'a Copy,
    position: &'a Position,
    is_dot: bool,
}

impl Rewrite for Redirect<'_> {
    /// Where both stay, no write is frequent, so none goes to the copy alone.
    fn place(&mut self, place: &mut Place, axes: &mut [Axis]) {
        let goes_across = || {
            (axes.is_empty() || self.is_dot) && matches!(self.position.direction(place, axes), Some(Direction::Across))
        };
        if place.variable == self.copy.original.variable() && (!self.copy.keeps_original || goes_across()) {
            self.copy.take(place, axes);
        }
    }
}
