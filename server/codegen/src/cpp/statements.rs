//! Blocks and their statements.

use rustc_hash::FxHashSet;
use sdfg_ir::UnaryOp;
use sdfg_kernel::{Block, Fold, Label, Mode, Place, Routine, Statement, StatementKind, Value, ValueKind, VarId};

use super::{Printer, Side};

impl Printer<'_> {
    /// Each local is declared where it is first used.
    pub(super) fn block(&mut self, block: &Block) {
        let mark = self.namer.mark();
        let mut undeclared: FxHashSet<VarId> = block.locals.iter().copied().collect();
        for statement in &block.statements {
            let mut first_used = Vec::new();
            if !undeclared.is_empty() {
                statement.for_each_use(&mut |used| {
                    used.for_each_variable(&mut |it, mode| {
                        let owners = self.kernel.variables.owners(it).map(|owner| (owner, Mode::Read));
                        first_used.extend(owners.chain([(it, mode)]).filter(|(it, _)| undeclared.remove(it)));
                    });
                });
            }
            let defines = |place: &Place, mode| first_used.last() == Some(&(place.variable, mode));
            let is_declaration = match &statement.kind {
                StatementKind::Assign(place, _) => {
                    place.as_scalar().is_some_and(|it| !self.is_far(it)) && defines(place, Mode::Write)
                }
                StatementKind::Call(call) if call.routine == Routine::Dot => {
                    call.output.first.as_scalar().is_some() && defines(&call.output.first, Mode::Write)
                }
                StatementKind::Invoke(invocation) => {
                    invocation.result.as_ref().is_some_and(|it| defines(it, Mode::Write))
                }
                StatementKind::Reserve(place) => defines(place, Mode::Both),
                _ => false,
            };
            first_used[..first_used.len() - usize::from(is_declaration)].iter().for_each(|(it, _)| self.declare(*it));
            let start = self.out.position();
            if self.hands_over_device_memory(statement) {
                self.out.line(&format!("{}.wait();", self.device()));
            }
            match &statement.kind {
                StatementKind::Assign(place, value) if is_declaration => {
                    self.declare_with(place.variable, &self.value(value))
                }
                StatementKind::Call(call) if is_declaration => {
                    self.declare_with(call.output.variable(), &self.call(call))
                }
                StatementKind::Invoke(invocation)
                    if let Some(result) = invocation.result.as_ref().filter(|_| is_declaration) =>
                {
                    self.declare_with(result.variable, &self.invocation(invocation))
                }
                StatementKind::Reserve(place) if is_declaration => self.declare_reserved(place),
                _ => self.statement(statement),
            }
            self.out.trace(start, statement.origins());
        }
        self.namer.release(mark);
    }

    pub(super) fn traced(&mut self, statement: &Statement) {
        let start = self.out.position();
        self.statement(statement);
        self.out.trace(start, statement.origins());
    }

    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Assign(place, value) => self.assign(place, value),
            StatementKind::AssignPart(place, path, value) => {
                let (mut target, mut ty) = (self.place(place), self.kernel.variables[place.variable].ty);
                for selector in path {
                    target += &self.selector(ty, selector);
                    if let sdfg_kernel::Selector::Field(name) = selector {
                        ty = self.kernel.variables.types.field(ty, name).unwrap_or(ty);
                    }
                }
                self.out.line(&format!("{target} = {};", self.value(value)));
            }
            StatementKind::Update(place, fold, value) => self.update(place, *fold, value),
            StatementKind::For(each) => self.counted_loop(each),
            StatementKind::While(condition, body) => {
                self.out.open(&format!("while ({})", self.value(condition)));
                let is_loop = |it: &Statement| match &it.kind {
                    StatementKind::For(each) => !each.requests.staging.is_unrolled,
                    other => matches!(other, StatementKind::While(..)),
                };
                if self.side == Side::Hls && !body.any(is_loop) {
                    self.out.verbatim("#pragma HLS PIPELINE II=1");
                }
                self.block(body);
                self.out.close("");
            }
            StatementKind::If(condition, then, otherwise) => {
                self.out.open(&format!("if ({})", self.value(condition)));
                self.block(then);
                self.alternatives(otherwise);
            }
            StatementKind::Break => self.out.line("break;"),
            StatementKind::Labelled(sections) => self.labelled(statement, sections),
            StatementKind::Goto(label) => self.out.line(&format!("goto {};", self.labels[&label.id])),
            StatementKind::Call(call) if call.routine == Routine::Dot => {
                self.out.line(&format!("{} = {};", self.place(&call.output.first), self.call(call)));
            }
            StatementKind::Call(call) => self.out.line(&format!("{};", self.call(call))),
            StatementKind::Invoke(invocation) => {
                let target = invocation.result.as_ref().map_or(String::new(), |place| self.place(place) + " = ");
                self.out.line(&format!("{target}{};", self.invocation(invocation)));
            }
            StatementKind::Scoped(scoping, body) => self.scoped(scoping, body),
            StatementKind::Native(native) => self.native(native),
            StatementKind::Reserve(place) => self.reserve(place),
        }
    }

    fn assign(&mut self, place: &Place, value: &Value) {
        if self.bypassed == Some(place.variable) {
            return self.out.line(&format!("return {};", self.value(value)));
        }
        if self.is_far(place.variable) {
            return self.out.line(&format!("{}.store({}, {});", self.device(), self.address(place), self.value(value)));
        }
        self.out.line(&format!("{} = {};", self.place(place), self.value(value)));
    }

    fn update(&mut self, place: &Place, fold: Fold, value: &Value) {
        let (operator, operand) = match (fold, &value.kind) {
            _ if self.is_far(place.variable)
                || self.side == Side::OpenCl && !value.ty.is_float() && !value.ty.is_integer() =>
            {
                return self.assign(place, &fold.apply(self.kernel.variables.load(place.clone()), value.clone()));
            }
            (Fold::Sum, ValueKind::Unary(UnaryOp::Neg, negated)) => ("-", negated.as_ref()),
            (Fold::Sum | Fold::Product | Fold::BitAnd | Fold::BitOr | Fold::BitXor, _)
                if value.ty.bytes() >= Some(4) =>
            {
                (super::loops::reduction_operator(fold), value)
            }
            _ => return self.assign(place, &fold.apply(self.kernel.variables.load(place.clone()), value.clone())),
        };
        self.out.line(&format!("{} {operator}= {};", self.place(place), self.value(operand)));
    }

    /// Ends an `if`.
    fn alternatives(&mut self, otherwise: &Block) {
        match otherwise.statements.as_slice() {
            [] => {}
            [only @ Statement { kind: StatementKind::If(condition, then, next), .. }]
                if otherwise.locals.is_empty() =>
            {
                let start = self.out.position();
                self.out.reopen(&format!("else if ({})", self.value(condition)));
                self.block(then);
                self.alternatives(next);
                return self.out.trace(start, only.origins());
            }
            _ => {
                self.out.reopen("else");
                self.block(otherwise);
            }
        }
        self.out.close("");
    }

    /// Each section has braces, as C++ cannot jump past a declaration.
    fn labelled(&mut self, statement: &Statement, sections: &[(Label, Block)]) {
        let mut targets = FxHashSet::default();
        statement.walk(&mut |inner| {
            if let StatementKind::Goto(label) = &inner.kind {
                targets.insert(label.id);
            }
        });
        for (label, _) in sections.iter().filter(|(label, _)| targets.contains(&label.id)) {
            self.labels.insert(label.id, self.label_namer.fresh(&label.name));
        }
        for (label, block) in sections {
            let name = if targets.contains(&label.id) { format!("{}:", self.labels[&label.id]) } else { String::new() };
            if !block.is_empty() {
                self.out.open(&name);
                self.block(block);
                self.out.close("");
            } else if !name.is_empty() {
                self.out.line(&format!("{name};"));
            }
        }
    }
}
