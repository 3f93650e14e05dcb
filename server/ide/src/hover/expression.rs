//! The operator, call, literal or variable under the cursor, with its type.

use sdfg_analysis::{Typed, Types, Typing, names};
use sdfg_ir::*;

use super::{Context, promotion};
use crate::element::Element;
use crate::markdown::{Card, Phrase, code, words};
use crate::scan::{balanced, slice};
use crate::{Notation, Source};

/// An expression of a statement, and where its value goes.
struct Computed {
    value: Expr,
    target: Option<Expr>,
}

/// The code of one element.
struct Site<'a> {
    cx: Context<'a>,
    source: &'a Source,
    types: Types<'a>,
    /// Without one, the ranges of expressions count in the file.
    tasklet: Option<(&'a State, NodeId)>,
}

pub fn describe(cx: Context, source: &Source, element: &Element, offset: u32) -> Option<Card> {
    let (tasklet, all) = expressions(cx, element)?;
    let is_text = source.notation() == Notation::Text;
    let mut site = Site { cx, source, types: Types::of_graph(cx.graph()), tasklet };
    let mut all = all.into_iter().filter(|_| is_text || tasklet.is_some());
    let (Computed { value, target }, path) =
        all.find_map(|it| site.path_to(&it.value, offset).map(|path| (it, path)))?;
    site.types = types_in(cx, element);
    let whole = site.types.typed(&value, Typing::Evaluated);
    let trail = path.iter().scan(&whole, |typed, &position| {
        *typed = typed.parts.get(position)?;
        Some(*typed)
    });
    let trail: Vec<&Typed> = [&whole].into_iter().chain(trail).collect();
    // The name of a function stands for its call.
    let is_callee = |depth: &usize| matches!(trail[*depth].expr.kind(), ExprKind::Call { callee, .. } if path[*depth] == 0 && callee.dotted_name().is_some());
    let depth = (0..trail.len() - 1).find(is_callee).unwrap_or(trail.len() - 1);
    let mut card = site.card(trail[depth], offset)?;
    card.facts("Stored", target.filter(|_| depth == 0).and_then(|target| site.store(&target, &whole)));
    Some(card)
}

/// Adds the stores of a tasklet that change a value's type.
pub fn conversions(card: &mut Card, cx: Context, source: &Source, element: &Element) {
    let Some((tasklet @ Some(_), all)) = expressions(cx, element) else { return };
    let site = Site { cx, source, types: types_in(cx, element), tasklet };
    let converted = all.iter().filter_map(|Computed { value, target }| {
        let (target, value) = (target.as_ref()?, site.types.typed(value, Typing::Evaluated));
        let stored = site.types.of_expr(target, Typing::Evaluated)?;
        site.store(target, &value).filter(|_| value.prim() != Some(stored))
    });
    card.facts("Stored", converted);
}

type Found<'a> = (Option<(&'a State, NodeId)>, Vec<Computed>);

fn expressions<'a>(cx: Context<'a>, element: &Element) -> Option<Found<'a>> {
    let tested = |condition: &Expr| Computed { value: condition.clone(), target: None };
    let all = match element {
        Element::Node(block, id) => {
            let state = cx.program[*block].state()?;
            let NodeKind::Tasklet(tasklet) = &state.flow[*id].kind else { return None };
            return Some((Some((state, *id)), of_code(&tasklet.code)));
        }
        Element::Block(block) | Element::Branch(block, _) => match &cx.program[*block].kind {
            BlockKind::Conditional(branches) => branches.iter().flat_map(|it| &it.condition).map(tested).collect(),
            BlockKind::Loop(it) => {
                it.init.iter().chain(&it.update).flat_map(of_code).chain([tested(&it.condition)]).collect()
            }
            _ => return None,
        },
        Element::Transition(transition) => {
            let set =
                |(name, value): &(Name, Expr)| Computed { target: Some(Expr::name(name.clone())), ..tested(value) };
            transition.assignments.iter().map(set).chain(transition.condition.iter().map(tested)).collect()
        }
        _ => return None,
    };
    Some((None, all))
}

fn of_code(code: &Code) -> Vec<Computed> {
    let mut all = Vec::new();
    names::for_each_statement(code, |statement| {
        let (target, value) = match &statement.kind {
            StatementKind::Assign { targets, value } => (targets.last(), value.clone()),
            StatementKind::Declare { target, value: Some(value), .. } => (Some(target), value.clone()),
            StatementKind::Update { target, op, value } => {
                (Some(target), Expr::new(ExprKind::Binary(*op, target.clone(), value.clone()), statement.range))
            }
            StatementKind::Expr(value) | StatementKind::Return(Some(value)) => (None, value.clone()),
            StatementKind::If { condition, .. } | StatementKind::While { condition, .. } => (None, condition.clone()),
            StatementKind::For { iterable, .. } => (None, iterable.clone()),
            _ => return,
        };
        all.push(Computed { value, target: target.cloned() });
        all.extend(target.map(|target| Computed { value: target.clone(), target: None }));
    });
    all
}

fn types_in<'a>(cx: Context<'a>, element: &Element) -> Types<'a> {
    let types = Types::of_control(cx.program, cx.id);
    let Element::Node(block, id) = *element else { return types };
    let (Some(state), scopes) = (cx.program[block].state(), cx.facts.scopes(block)) else { return types };
    types.in_scope(state, scopes, scopes.parent(id)).in_node(state, id)
}

/// In the order of evaluation, each with its expression.
fn promoting_steps<'a>(typed: &'a Typed, found: &mut Vec<(Option<&'a Expr>, Phrase)>) {
    typed.parts.iter().for_each(|part| promoting_steps(part, found));
    if let Some((step, true)) = promotion::step(typed) {
        found.push((Some(&typed.expr), step));
    }
}

impl Site<'_> {
    /// `None` for what the reader made up.
    fn place(&self, expr: &Expr) -> Option<TextRange> {
        let range = Some(expr.range()).filter(|range| range.start < range.end)?;
        let Some((state, id)) = self.tasklet else { return Some(range) };
        Some(self.source.range(&state.flow[id].origin.part(Part::Code(Some(range)))))
    }

    /// The positions of the children that lead to the innermost expression around an offset.
    fn path_to(&self, expr: &Expr, offset: u32) -> Option<Vec<usize>> {
        let is_inside = self.place(expr).map(|range| (range.start..range.end).contains(&offset));
        let mut children = Vec::new();
        if is_inside != Some(false) {
            expr.for_each_child(|child| children.push(child));
        }
        let below = |(position, child)| Some([vec![position], self.path_to(child, offset)?].concat());
        children.into_iter().enumerate().find_map(below).or_else(|| is_inside?.then(Vec::new))
    }

    /// As it is written, where text has made up the names of its operands.
    fn shown(&self, expr: &Expr) -> String {
        let (text, is_text) = (self.source.text(), self.source.notation() == Notation::Text);
        let written = self.place(expr).filter(|_| is_text).and_then(|range| balanced(text, range));
        written.map_or_else(|| expr.to_string(), |it| Vec::from_iter(slice(text, it).split_whitespace()).join(" "))
    }

    fn card(&self, typed: &Typed, offset: u32) -> Option<Card> {
        let character = self.source.text().get(offset as usize..)?.chars().next()?;
        let shown = self.shown(&typed.expr);
        let kind = match typed.expr.kind() {
            _ if character.is_whitespace() => return None,
            ExprKind::Name(name, _) if shown == *name && self.is_own(name) => "Variable",
            ExprKind::Int(..) | ExprKind::Float(..) | ExprKind::Complex(..) | ExprKind::Bool(_) => "Literal",
            ExprKind::Call { .. } => "Call",
            ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Select { .. } => "Expression",
            _ => return None,
        };
        let mut card = Card::new(kind, code(shown));
        card.fact("Type", typed.dtype.as_ref().map_or(words("unknown"), code).then(promotion::of_literal(typed)));
        card.facts("Takes", promotion::takes(typed));
        let mut steps = Vec::new();
        typed.parts.iter().for_each(|part| promoting_steps(part, &mut steps));
        steps.extend(promotion::step(typed).map(|(step, _)| (None, step)));
        // Each step of a long sum would quote nearly all of it.
        card.facts_of("Step", steps, |(within, step)| match within {
            Some(expr) => words("in ").code(self.shown(expr)).words(", ").then(step),
            None => step,
        });
        Some(card)
    }

    /// A connector or a variable of a tasklet, which no declaration describes.
    fn is_own(&self, name: &Name) -> bool {
        let Some((state, id)) = self.tasklet else { return false };
        let node = &state.flow[id];
        let mut is_own = node.inputs.contains_key(name) || node.outputs.contains_key(name);
        if let NodeKind::Tasklet(tasklet) = &node.kind {
            names::in_code(&tasklet.code, &mut |usage, other, _| is_own |= usage == names::Use::Write && other == name);
        }
        is_own
    }

    fn store(&self, target: &Expr, value: &Typed) -> Option<Phrase> {
        let (from, to) = (value.prim()?, self.types.of_expr(target, Typing::Evaluated)?);
        let name = if let ExprKind::Subscript(base, _) = target.kind() { base } else { target }.as_name()?;
        let memlet = self.tasklet.and_then(|(state, id)| {
            let mut edges = state.out_edges(id).into_iter().map(|edge| &state.flow[edge]);
            Some(&edges.find(|edge| edge.source_connector.as_ref() == Some(name))?.memlet)
        });
        let name = memlet.and_then(|memlet| memlet.data.as_ref()).unwrap_or(name);
        let data = memlet.and_then(|_| self.cx.graph().find_data(name));
        let is_unnamed = data.is_some_and(|data| self.source.whole(data.origin).end == 0);
        let phrase = if is_unnamed { words("in an unnamed transient") } else { words("in ").code(name) };
        let phrase = phrase.words(", ").then(promotion::conversion(from, to));
        Some(match data.and_then(|data| data.dtype.prim()).filter(|stored| *stored != to) {
            Some(stored) => phrase.words(", and then ").then(promotion::conversion(to, stored)),
            None => phrase,
        })
    }
}
