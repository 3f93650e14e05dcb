//! A piece of code with the types of its names, and how messages point into it.

use rustc_hash::FxHashMap;
use sdfg_analysis::{Typed, Types, Typing, names};
use sdfg_ir::{
    BinaryOp, Change, Code, DType, Data, Diagnostic, Edge, Expr, ExprKind, Fix, Location, Name, NodeId, Origin, Part,
    Prim, StatementKind, Tasklet,
};

use crate::context::{Control, ControlText, InState};
use crate::side::Side;

pub(super) struct Site<'a> {
    pub types: Types<'a>,
    place: Place,
    /// A tasklet's connectors that lead to data, in the file's order.
    pub operands: Vec<Operand<'a>>,
    positions: FxHashMap<&'a Name, usize>,
    /// It has an environment, whose headers may declare anything.
    pub has_headers: bool,
}

enum Place {
    Tasklet(Origin),
    /// Code whose parts have no places of their own.
    Whole(Location),
}

pub(super) struct Operand<'a> {
    pub connector: &'a Name,
    pub declared: Option<&'a DType>,
    pub side: Side,
    pub edge: &'a Edge,
    pub name: &'a Name,
    pub data: &'a Data,
}

/// What one statement computes.
pub(super) struct Step {
    pub target: Option<Typed>,
    pub value: Typed,
    pub kind: StepKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum StepKind {
    Store,
    /// `target op= operand`, whose value is `target op operand`.
    Update,
    /// An annotation converts the value.
    Declare,
    Condition,
    Iterate,
    /// The value is dropped.
    Effect,
}

impl Step {
    /// Each expression that is written, once.
    pub fn trees(&self) -> impl Iterator<Item = &Typed> {
        self.target.iter().filter(|_| self.kind != StepKind::Update).chain([&self.value])
    }
}

impl Operand<'_> {
    /// The data, with its indices if they pick one element and a person chose them.
    fn as_written(&self) -> Expr {
        let (data, mut is_made_up) = (Expr::name(self.name.clone()), false);
        let Some(subset) = self.edge.memlet.subset.as_ref().filter(|_| !self.data.is_scalar()) else { return data };
        for range in &subset.0 {
            is_made_up |= range.start != range.last;
            names::in_expr(&range.start, &mut |_, name, _| is_made_up |= name.starts_with("__"));
        }
        let indices = subset.0.iter().map(|range| range.start.clone()).collect();
        if is_made_up { data } else { ExprKind::Subscript(data, indices).into() }
    }
}

impl<'a> Site<'a> {
    pub fn at(types: Types<'a>, location: Location) -> Self {
        let (operands, positions) = Default::default();
        Self { types, place: Place::Whole(location), operands, positions, has_headers: false }
    }

    pub fn of_control(types: &Types<'a>, control: &Control) -> Self {
        Self::at(types.clone(), control.location.clone())
    }

    pub fn of_tasklet(scope: &Types<'a>, state: &InState<'a>, id: NodeId, tasklet: &Tasklet) -> Self {
        let node = state.node(id);
        let operand = |(edge, connector, side): (_, &'a Name, Side)| {
            let declared = side.connectors(node).get(connector)?.as_ref();
            let (name, data) = state.data_on(edge)?;
            Some(Operand { connector, declared, side, edge: &state.state.flow[edge], name, data })
        };
        let operands: Vec<Operand> = state.connected(id).filter_map(operand).collect();
        Self {
            types: scope.in_node(state.state, id),
            place: Place::Tasklet(node.origin),
            positions: operands.iter().enumerate().map(|(position, it)| (it.connector, position)).collect(),
            operands,
            has_headers: !tasklet.environments.is_empty(),
        }
    }

    pub fn is_tasklet(&self) -> bool {
        matches!(self.place, Place::Tasklet(_))
    }

    pub fn typed(&self, expr: &Expr) -> Typed {
        self.types.typed(expr, Typing::Evaluated)
    }

    pub fn control_steps(&self, control: &Control) -> Vec<Step> {
        match (&control.text, &control.location) {
            (ControlText::Code(code), _) => self.steps(code),
            (ControlText::Expr(value), Location::Element(_, Part::Assignment(name))) => {
                vec![self.step(Some(&Expr::name(name.clone())), value, StepKind::Store)]
            }
            (ControlText::Expr(condition), _) => vec![self.step(None, condition, StepKind::Condition)],
        }
    }

    pub fn steps(&self, code: &Code) -> Vec<Step> {
        let mut steps = Vec::new();
        names::for_each_statement(code, |statement| {
            steps.push(match &statement.kind {
                StatementKind::Assign { targets, value } => self.step(targets.last(), value, StepKind::Store),
                StatementKind::Update { target, op, value } => {
                    let updated = Expr::new(ExprKind::Binary(*op, target.clone(), value.clone()), statement.range);
                    self.step(Some(target), &updated, StepKind::Update)
                }
                StatementKind::Declare { target, value: Some(value), .. } => {
                    self.step(Some(target), value, StepKind::Declare)
                }
                StatementKind::If { condition, .. } | StatementKind::While { condition, .. } => {
                    self.step(None, condition, StepKind::Condition)
                }
                // DaCe's frontend leaves `a << A[i]`, which only names a memlet.
                StatementKind::Expr(it) if matches!(it.kind(), ExprKind::Binary(BinaryOp::Shl | BinaryOp::Shr, ..)) => {
                    return;
                }
                StatementKind::Expr(value) => self.step(None, value, StepKind::Effect),
                StatementKind::For { iterable, .. } => self.step(None, iterable, StepKind::Iterate),
                _ => return,
            })
        });
        steps
    }

    fn step(&self, target: Option<&Expr>, value: &Expr, kind: StepKind) -> Step {
        Step { target: target.map(|target| self.typed(target)), value: self.typed(value), kind }
    }

    /// The connector that an expression names, or takes an element of.
    pub fn operand(&self, typed: &Typed) -> Option<&Operand<'a>> {
        self.positions.get(root_name(typed)?).map(|&position| &self.operands[position])
    }

    pub fn location(&self, typed: &Typed) -> Location {
        match &self.place {
            Place::Tasklet(origin) => {
                let range = Some(typed.expr.range()).filter(|range| range.start < range.end);
                origin.part(Part::Code(range))
            }
            Place::Whole(location) => location.clone(),
        }
    }

    /// An expression as messages quote it: briefly, and with data in place of the connectors that a frontend named.
    pub fn shown(&self, typed: &Typed) -> String {
        const LONGEST: usize = 60;
        let text = self.with_data_names(&typed.expr).to_string();
        match text.char_indices().nth(LONGEST) {
            Some((end, _)) => format!("`{}...`", &text[..end]),
            None => format!("`{text}`"),
        }
    }

    fn with_data_names(&self, expr: &Expr) -> Expr {
        match expr.as_name().filter(|name| name.starts_with("__")).and_then(|name| self.positions.get(name)) {
            Some(&position) => self.operands[position].as_written(),
            None => expr.map_children(|child| self.with_data_names(child)),
        }
    }

    /// Offers to cast a part of a tasklet's code.
    pub fn with_cast(&self, diagnostic: Diagnostic, typed: &Typed, to: Prim) -> Diagnostic {
        let Location::Element(tasklet, Part::Code(Some(value))) = self.location(typed) else { return diagnostic };
        let title = format!("Cast {} to {to}", self.shown(typed));
        diagnostic.fix(Fix::offered(title, Change::Cast { tasklet, value, to }))
    }
}

/// The `a` of `a` and of `a[i]`.
pub(super) fn root_name(typed: &Typed) -> Option<&Name> {
    match typed.expr.kind() {
        ExprKind::Subscript(base, _) => base.as_name(),
        _ => typed.expr.as_name(),
    }
}
