//! The state of the walk that makes a trace: its frames, and what each name stands for.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::poly::{Op, Poly};
use sdfg_ir::{BinaryOp, BlockId, Expr, ExprKind, GraphId, Location, Name, NameMap, Prim, Range};

use super::aliases::Alias;
use super::{Frame, FrameId, FrameKind, Layout, Span, Trace, Value, VarId, Variable, VariableKind};
use crate::context::{InGraph, InState};

/// A symbol whose value is larger becomes opaque, so that a chain of assignments cannot make values explode.
const MOST_PARTS: usize = 64;

pub(super) struct Builder<'a> {
    pub trace: Trace<'a>,
    pub graphs: FxHashMap<GraphId, &'a InGraph<'a>>,
    pub states: FxHashMap<BlockId, InState<'a>>,
    pub names: Names<'a>,
}

/// Of the graph that is being walked.
pub(super) struct Names<'a> {
    pub at: &'a InGraph<'a>,
    /// The depth of the frame that runs the graph.
    pub depth: usize,
    /// The outer data behind each connector.
    pub bound: FxHashMap<Name, Option<Alias<'a>>>,
    /// Of the data whose layout names no symbol that changes.
    pub layouts: FxHashMap<Name, Rc<Layout>>,
    /// The symbols that were given a value within the graph.
    pub changing: FxHashSet<Name>,
    /// The variables that a name was looked up for.
    pub used: RefCell<FxHashSet<VarId>>,
    values: FxHashMap<Name, Value>,
    replaced: Vec<(Name, Option<Value>)>,
}

impl<'a> Names<'a> {
    pub fn new(at: &'a InGraph<'a>, depth: usize, mut values: FxHashMap<Name, Value>) -> Self {
        for (name, constant) in at.graph.constants.iter().filter(|(_, it)| it.descriptor.is_scalar()) {
            let value = constant.values.first().and_then(Expr::as_int).and_then(|it| i64::try_from(it).ok());
            values.extend(value.map(|value| (name.clone(), value.into())));
        }
        let (bound, layouts, changing, used) = Default::default();
        Self { at, depth, bound, layouts, changing, used, values, replaced: Vec::new() }
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        let is_integer = |prim: Prim| prim.integer_range().is_some();
        let symbol = self.at.graph.symbols.get(name);
        let value = self.values.get(name)?;
        value.for_each_variable(&mut |&variable| _ = self.used.borrow_mut().insert(variable));
        symbol.is_none_or(|symbol| symbol.dtype.prim().is_some_and(is_integer)).then_some(value)
    }

    pub fn set(&mut self, name: &Name, value: Value) {
        if self.changing.insert(name.clone()) && self.values.contains_key(name) {
            self.layouts.clear();
        }
        self.replaced.push((name.clone(), self.values.insert(name.clone(), value)));
    }

    pub fn mark(&self) -> usize {
        self.replaced.len()
    }

    pub fn undo(&mut self, mark: usize) {
        for (name, value) in self.replaced.drain(mark..).rev() {
            match value {
                Some(value) => self.values.insert(name, value),
                None => self.values.remove(&name),
            };
        }
    }

    pub fn value(&self, expr: &Expr) -> Option<Value> {
        Poly::from_expr(expr, &mut |leaf| self.get(leaf.as_name()?).cloned())
    }

    /// Code divides integers at once, and computes with a float as such.
    pub fn value_of_code(&self, expr: &Expr) -> Option<Value> {
        let (mut has_float, mut divides) = (false, false);
        expr.walk(&mut |inner| {
            has_float |= matches!(inner.kind(), ExprKind::Float(..));
            divides |= matches!(inner.kind(), ExprKind::Binary(BinaryOp::Div, ..));
        });
        if has_float {
            None
        } else if divides {
            self.value(&truncating(expr))
        } else {
            self.value(expr)
        }
    }

    pub fn span(&self, range: &Range) -> Option<Span> {
        let start = self.value(&range.start).filter(|_| range.tile.as_int() == Some(1))?;
        if range.start == range.last {
            return Some(Span::index(start));
        }
        Some(Span { start, last: self.value(&range.last)?, step: self.value(&range.step)? })
    }
}

fn truncating(expr: &Expr) -> Expr {
    match expr.kind() {
        ExprKind::Binary(BinaryOp::Div, left, right) => {
            Expr::binary(BinaryOp::TruncDiv, truncating(left), truncating(right))
        }
        _ => expr.map_children(truncating),
    }
}

impl<'a> Builder<'a> {
    pub fn new(graphs: &'a [InGraph<'a>]) -> Self {
        Self {
            trace: Trace::default(),
            graphs: graphs.iter().map(|at| (at.id, at)).collect(),
            states: graphs.iter().flat_map(|at| &at.states).map(|state| (state.block, *state)).collect(),
            names: Names::new(&graphs[0], 0, FxHashMap::default()),
        }
    }

    pub fn build(mut self, given: &NameMap<i64>) -> Trace<'a> {
        let at = self.names.at;
        let mut sizes = FxHashSet::default();
        let extents = at.graph.data.values().flat_map(|data| &data.shape);
        extents.for_each(|extent| extent.walk(&mut |inner| sizes.extend(inner.as_name())));
        let mut values = FxHashMap::default();
        for name in at.graph.symbols.keys().chain(at.facts.free_symbols(at.id)) {
            if !values.contains_key(name) && !at.graph.data.contains_key(name) {
                let kind = VariableKind::Free { is_size: sizes.contains(name) };
                let value = given.get(name).map_or_else(|| Poly::variable(self.variable(name, kind)), |&it| it.into());
                values.insert(name.clone(), value);
            }
        }
        self.names = Names::new(at, 0, values);
        self.trace.frames.push(Frame { parent: 0, depth: 0, first_variable: 0, kind: FrameKind::Members });
        self.graph(0);
        self.trace
    }

    pub fn frame(&mut self, parent: FrameId, kind: FrameKind<'a>) -> FrameId {
        let (depth, first_variable) = (self.trace.frames[parent].depth + 1, self.trace.variables.len());
        self.trace.frames.push(Frame { parent, depth, first_variable, kind });
        self.trace.frames.len() - 1
    }

    /// The frame in which a condition has the given outcome.
    pub fn assuming(&mut self, parent: FrameId, condition: &Expr, outcome: bool) -> FrameId {
        let less = |left, right| Poly::op(Op::Less, left, right);
        let is_zero = |value: Value| -less(0.into(), value.clone()) - less(value, 0.into()) + 1;
        match self.names.value_of_code(condition).map(|value| if outcome { value } else { is_zero(value) }) {
            Some(value) if value.as_constant().is_some_and(|it| it != 0) => parent,
            Some(value) => self.frame(parent, FrameKind::Holds(value, self.needs(condition, outcome))),
            None => self.frame(parent, FrameKind::Unknown),
        }
    }

    /// The frame in which a name takes each value of a span.
    pub fn counting(&mut self, parent: FrameId, name: &Name, span: Option<Span>, place: Location) -> FrameId {
        let Some(span) = span else {
            let frame = self.frame(parent, FrameKind::Unknown);
            self.forget(name);
            return frame;
        };
        let frame = self.frame(parent, FrameKind::Counts(self.trace.variables.len()));
        let counter = self.variable(name, VariableKind::Counter { span, frame, place });
        self.names.set(name, Poly::variable(counter));
        frame
    }

    pub fn assign(&mut self, name: &Name, value: Option<Value>) {
        let value = self.or_opaque(name, value);
        self.names.set(name, value);
    }

    pub fn or_opaque(&mut self, name: &Name, value: Option<Value>) -> Value {
        let value = value.filter(|value| value.parts(MOST_PARTS) <= MOST_PARTS);
        value.unwrap_or_else(|| Poly::variable(self.variable(name, VariableKind::Opaque)))
    }

    pub fn forget(&mut self, name: &Name) {
        self.assign(name, None);
    }

    fn variable(&mut self, name: &Name, kind: VariableKind) -> VarId {
        self.trace.variables.push(Variable { name: name.clone(), kind });
        self.trace.variables.len() - 1
    }
}
