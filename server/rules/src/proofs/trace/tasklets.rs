//! Follows the code of tasklets and of control flow to the elements that it reads and writes.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_analysis::names::{self, Use};
use sdfg_ir::{BinaryOp, Code, DType, Expr, ExprKind, Location, Name, Node, Part, Statement, StatementKind, Tasklet};

use super::builder::Builder;
use super::dataflow::Operand;
use super::{Action, Actor, FrameId, FrameKind, Span};

struct Walk<'w, 'a> {
    builder: &'w mut Builder<'a>,
    /// By the names that the code has for them.
    operands: Vec<(Name, Operand<'a>)>,
    /// Of the first operand with each name and action.
    positions: FxHashMap<(Name, Action), usize>,
    /// The tasklet whose code it is.
    node: Option<&'a Node>,
    /// The operands that are values, each with the frames in which it has been used.
    used: FxHashSet<(usize, FrameId)>,
}

/// Whether the code gets one element as a value, and not a pointer.
fn is_value(node: Option<&Node>, name: &Name, operand: &Operand) -> bool {
    let declared = node.and_then(|node| node.inputs.get(name).or(node.outputs.get(name)));
    let is_one = |actor: Actor| {
        actor.memlet().subset.as_ref().is_some_and(|it| {
            it.0.iter().all(|range| range.start == range.last || range.count().is_some_and(|it| it.is(1)))
        })
    };
    !matches!(declared, Some(Some(DType::Pointer(_) | DType::Vector(..))))
        && operand.actor.map_or(operand.elements.data.is_scalar(), is_one)
}

impl<'a> Builder<'a> {
    pub fn tasklet(
        &mut self,
        node: &'a Node,
        tasklet: &'a Tasklet,
        operands: Vec<(Option<&'a Name>, Operand<'a>)>,
        mut frame: FrameId,
    ) {
        tasklet.code.words().for_each(|word| _ = self.names.get(word));
        let operands: Vec<_> = operands.into_iter().filter_map(|(name, it)| Some((name?.clone(), it))).collect();
        let Some(statements) = tasklet.code.statements.as_ref().filter(|_| names::is_understood(&tasklet.code)) else {
            self.escape_words(&tasklet.code);
            for (name, operand) in &operands {
                match is_value(Some(node), name, operand) {
                    true => self.touch(operand, operand.elements.spans.clone(), false, frame),
                    false => self.touch_somehow(operand, frame),
                }
            }
            return;
        };
        let mark = self.names.mark();
        let mut hidden: Vec<Name> = node.inputs.keys().chain(node.outputs.keys()).cloned().collect();
        let mut direct = Vec::new();
        names::in_code(&tasklet.code, &mut |usage, name, _| match usage {
            Use::Write => hidden.push(name.clone()),
            _ if self.names.at.graph.data.contains_key(name) && !hidden.contains(name) => direct.push(name.clone()),
            _ => {}
        });
        direct.iter().for_each(|name| self.escape(name));
        hidden.retain(|name| self.names.get(name).is_some());
        hidden.iter().for_each(|name| self.forget(name));
        let mut returns = false;
        names::for_each_statement(&tasklet.code, |it| returns |= matches!(it.kind, StatementKind::Return(_)));
        if returns {
            frame = self.frame(frame, FrameKind::Unknown);
        }
        let mut walk = Walk::new(self, operands, Some(node));
        walk.statements(statements, frame);
        walk.finish(frame);
        self.names.undo(mark);
    }

    /// Conditions and assignments read data by its name.
    pub fn control_reads(&mut self, expr: &Expr, place: &Location, frame: FrameId) {
        let mut operands: Vec<(Name, Operand)> = Vec::new();
        names::in_expr(expr, &mut |_, name, _| {
            self.names.get(name);
            if let Some(elements) = self.all_elements(name).filter(|_| operands.iter().all(|(known, _)| known != name))
            {
                let (alias, place) = (self.alias_of_name(name, self.names.depth), place.clone());
                let operand = Operand { elements, alias, action: Action::Read, place, is_dynamic: false, actor: None };
                operands.push((name.clone(), operand));
            }
        });
        if !operands.is_empty() {
            Walk::new(self, operands, None).expr(expr, frame);
        }
    }

    /// Code that is not followed may use any data that it names.
    pub fn escape_words(&mut self, code: &Code) {
        let graph = self.names.at.graph;
        code.words().filter_map(|word| graph.data.get_key_value(word)).for_each(|(name, _)| self.escape(name));
    }
}

impl<'w, 'a> Walk<'w, 'a> {
    fn new(builder: &'w mut Builder<'a>, operands: Vec<(Name, Operand<'a>)>, node: Option<&'a Node>) -> Self {
        let positions =
            operands.iter().enumerate().rev().map(|(at, (name, it))| ((name.clone(), it.action), at)).collect();
        Self { builder, operands, positions, node, used: FxHashSet::default() }
    }

    fn statements(&mut self, statements: &[Statement], frame: FrameId) {
        for statement in statements {
            match &statement.kind {
                StatementKind::Expr(value) | StatementKind::Return(Some(value)) => self.expr(value, frame),
                StatementKind::Assign { targets, value } => {
                    self.expr(value, frame);
                    targets.iter().for_each(|target| self.target(target, frame));
                }
                StatementKind::Update { target, value, .. }
                | StatementKind::Declare { target, value: Some(value), .. } => {
                    self.expr(value, frame);
                    self.target(target, frame);
                }
                StatementKind::If { condition, then, otherwise } => {
                    let [taken, skipped] = self.outcomes(condition, frame);
                    self.statements(then, taken);
                    self.statements(otherwise, skipped);
                }
                StatementKind::While { condition: head, body } | StatementKind::For { iterable: head, body, .. } => {
                    self.expr(head, frame);
                    let repeats = self.builder.frame(frame, FrameKind::Repeats);
                    let inner = self.builder.frame(repeats, FrameKind::Unknown);
                    self.statements(body, inner);
                }
                _ => {}
            }
        }
    }

    fn outcomes(&mut self, condition: &Expr, frame: FrameId) -> [FrameId; 2] {
        self.expr(condition, frame);
        [true, false].map(|outcome| self.builder.assuming(frame, condition, outcome))
    }

    fn target(&mut self, target: &Expr, frame: FrameId) {
        match target.kind() {
            ExprKind::Tuple(items) | ExprKind::List(items) => items.iter().for_each(|item| self.target(item, frame)),
            _ => self.mention(target, Action::Write, frame),
        }
    }

    fn expr(&mut self, expr: &Expr, frame: FrameId) {
        match expr.kind() {
            ExprKind::Name(..) | ExprKind::Subscript(..) => self.mention(expr, Action::Read, frame),
            ExprKind::Select { condition, then, otherwise } => {
                let [taken, skipped] = self.outcomes(condition, frame);
                self.expr(then, taken);
                self.expr(otherwise, skipped);
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                let outcomes = self.outcomes(left, frame);
                self.expr(right, outcomes[usize::from(*op == BinaryOp::Or)]);
            }
            _ => expr.for_each_child(|child| self.expr(child, frame)),
        }
    }

    fn mention(&mut self, expr: &Expr, action: Action, frame: FrameId) {
        let (base, indices) = match expr.kind() {
            ExprKind::Subscript(base, indices) => (base, &indices[..]),
            _ => (expr, &[][..]),
        };
        indices.iter().for_each(|index| self.expr(index, frame));
        let Some(name) = base.as_name() else { return base.for_each_child(|child| self.expr(child, frame)) };
        let position = |action| self.positions.get(&(name.clone(), action)).copied();
        let Some(at) = [action, Action::Read, Action::Write].into_iter().find_map(position) else { return };
        let operand = &self.operands[at].1;
        let fits = operand.action == action;
        let is_new = fits && self.used.insert((at, frame));
        if is_value(self.node, name, operand) && indices.iter().all(|index| index.as_int() == Some(0)) {
            if is_new {
                self.builder.touch(operand, operand.elements.spans.clone(), true, frame);
            }
        } else if let Some(spans) = indexed(self.builder, operand, indices).filter(|_| fits) {
            let within = self.node.map(|node| node.origin.part(Part::Code(Some(expr.range()))));
            let place = within.unwrap_or_else(|| operand.place.clone());
            self.builder.touch(&Operand { place, ..operand.clone() }, spans, true, frame);
        } else {
            self.builder.touch_somehow(operand, frame);
        }
    }

    /// An output that the code never names may still be written, as by a callback.
    fn finish(self, frame: FrameId) {
        let used: FxHashSet<usize> = self.used.iter().map(|(at, _)| *at).collect();
        for (_, (_, operand)) in self.operands.iter().enumerate().filter(|(at, _)| !used.contains(at)) {
            self.builder.touch_somehow(operand, frame);
        }
    }
}

/// The element that indices pick from an operand. They leave out the dimensions in which it has one element, or none.
fn indexed(builder: &Builder, operand: &Operand, indices: &[Expr]) -> Option<Vec<Option<Span>>> {
    let elements = &operand.elements;
    let spans: Vec<&Span> = elements.spans.iter().map(Option::as_ref).collect::<Option<_>>()?;
    let is_indexed = |span: &Span| indices.len() == spans.len() || span.start != span.last;
    // The generations differ in whether an index steps as the memlet does, and in whether it counts from an offset.
    let is_plain =
        spans.iter().all(|span| span.step.is(1)) && elements.layout.offsets.iter().flatten().all(|it| it.is(0));
    let has_slice = indices.iter().any(|index| matches!(index.kind(), ExprKind::Slice { .. } | ExprKind::Tuple(_)));
    if indices.is_empty()
        || has_slice
        || !is_plain
        || spans.iter().filter(|span| is_indexed(span)).count() != indices.len()
    {
        return None;
    }
    let mut indices = indices.iter().map(|index| builder.names.value_of_code(index));
    let mut pick = |span: &Span| match is_indexed(span) {
        true => Some(Span::index(indices.next()?? + &span.start)),
        false => Some(span.clone()),
    };
    Some(spans.iter().map(|span| pick(span)).collect())
}
