//! Assignments: which steps a value falls into, and what each reads.

use sdfg_formats::python::Dialect;
use sdfg_ir::*;
use sdfg_syntax::ast::{self, Assignment, Declaration};

use super::Reader;
use super::attributes::Attributes;
use super::elementwise::Write;
use super::expressions::{broken, plain_call};
use super::operands::data_part;
use crate::axes::{Axis, default_axes, has_steps, sizes};
use crate::conflicts;
use crate::layout::{temporary, whole_range};
use crate::outline::{Item, Place};
use crate::spelling::is_short_cast;
use crate::steps::{Mention, Operands, Split, Step, is_loaded, is_operator};
use crate::symbolic::map_operands;

fn braced(expr: &Expr) -> Option<&Expr> {
    if let Some((ast::STEPS, [inner])) = plain_call(expr) { Some(inner) } else { None }
}

fn with_long_cast(expr: Expr) -> Expr {
    let ExprKind::Call { callee, arguments, keywords } = expr.kind() else { return expr };
    let Some(name) = callee.as_name().filter(|name| is_short_cast(name)) else { return expr };
    let callee = Expr::new(ExprKind::Attribute(Expr::name("dace"), name.clone()), callee.range());
    Expr::new(ExprKind::Call { callee, arguments: arguments.clone(), keywords: keywords.clone() }, expr.range())
}

/// `s` and the arguments, for `s.method(arguments)`.
fn method<'e>(expr: &'e Expr, name: &str) -> Option<(&'e Expr, &'e [Expr])> {
    let ExprKind::Call { callee, arguments, keywords } = expr.kind() else { return None };
    let ExprKind::Attribute(receiver, method) = callee.kind() else { return None };
    (method == name && keywords.is_empty()).then_some((receiver, arguments))
}

impl<'a> Reader<'a> {
    pub(super) fn assign(
        &mut self,
        statement: &ast::Statement,
        target: &Expr,
        operator: Assignment,
        value: &Expr,
        attributes: Attributes<'a>,
        items: &mut Vec<Item>,
    ) {
        if let Some(name) = target.as_name().filter(|name| self.find(name).is_some() && !self.is_data(name)) {
            self.invalid(target.range(), format!("`{name}` is no data, so it cannot change here")).help =
                Some("`set` changes a symbol between states; `let` declares data".into());
            return self.frame().damaged = true;
        }
        let mut operands = Operands::default();
        let Some(target) = self.mention(target, &mut operands, items) else { return };
        let step = self.step(value, operator == Assignment::Steps, operands, items);
        let write =
            Write { wcr: conflicts::lambda(operator), attributes, whole: statement.range, head: statement.keyword };
        self.emit(step, target, write, items);
    }

    pub(super) fn push(
        &mut self,
        statement: &ast::Statement,
        call: &Expr,
        attributes: Attributes<'a>,
        items: &mut Vec<Item>,
    ) {
        let Some((stream, [value])) = method(call, "push") else {
            self.invalid(call.range(), "only `STREAM.push(VALUE)` stands alone as a call").help =
                Some("write `call NAME(...)` for a graph, or `tasklet` for code".into());
            return self.frame().damaged = true;
        };
        self.require_stream(stream);
        self.assign(statement, stream, Assignment::Plain, value, attributes, items);
    }

    fn require_stream(&mut self, expr: &Expr) {
        let base = data_part(expr);
        let name = base.as_name().and_then(|name| self.use_data(name, base.range()));
        if let Some(name) = name.filter(|name| !self.graph().data[name].is_stream()) {
            self.invalid(base.range(), format!("`{name}` is no stream"));
        }
    }

    /// `let`.
    pub(super) fn initialized(
        &mut self,
        statement: &ast::Statement,
        declaration: &'a Declaration,
        items: &mut Vec<Item>,
    ) {
        let Some(value) = &declaration.value else { return };
        for word in &declaration.names {
            let step = self.step(value, false, Operands::default(), items);
            let origin = self.declaration_site(declaration, word);
            let data = match declaration.dtype {
                Some(_) => self.descriptor(declaration, origin, Some(true)),
                None => {
                    let (data, axes) = self.result(&step);
                    self.note_if_derived(origin, &step);
                    // DaCe's conditions cannot take the array of one that a dot product gives.
                    let data = if sizes(&axes).is_empty() { temporary(data.dtype, Vec::new()) } else { data };
                    self.declared_as(Data { origin, ..data }, declaration, Some(true))
                }
            };
            let Some(name) = self.reserve_data(word) else { continue };
            let place = Place { data: name.clone(), tag: None, origin };
            let target = Mention { place, axes: default_axes(&data), is_indirect: false, range: word.range };
            self.graph_mut().data.insert(name, data);
            self.emit(step, target, Write::plain(statement.range, statement.keyword), items);
        }
    }

    /// What a call passes. A value that is no data goes through a transient, of the parameter's type if it is a scalar.
    pub(super) fn argument_data(
        &mut self,
        value: &Expr,
        dtype: Option<Prim>,
        items: &mut Vec<Item>,
    ) -> Option<Mention> {
        let mut operands = Operands::default();
        if self.is_mention(value) {
            let mention = self.mention(value, &mut operands, items)?;
            if mention.is_indirect {
                self.invalid(value.range(), "the index of an argument cannot read data");
            }
            return Some(mention);
        }
        let step = self.step(value, false, operands, items);
        Some(self.through_temporary(step, dtype.map(DType::from), value.range(), items))
    }

    pub(super) fn reads_data(&self, expr: &Expr) -> bool {
        if braced(expr).is_some() || expr.as_name().is_some_and(|name| self.is_data(name)) {
            return true;
        }
        if let ExprKind::Binary(_, left, right) = expr.kind() {
            // From the right, so that a long sum is not searched whole at each of its operators.
            return self.reads_data(right) || self.reads_data(left);
        }
        let mut children = Vec::new();
        expr.for_each_child(|child| children.push(child));
        let is_function = matches!(expr.kind(), ExprKind::Call { callee, .. } if callee.as_name().is_some());
        children.into_iter().skip(usize::from(is_function)).any(|child| self.reads_data(child))
    }

    fn mention(&mut self, expr: &Expr, operands: &mut Operands, items: &mut Vec<Item>) -> Option<Mention> {
        let reference = self.reference(expr)?;
        let data = self.graph().find_data(&reference.place.data).cloned();
        let mut mention =
            Mention { place: reference.place, axes: Vec::new(), is_indirect: false, range: reference.range };
        let Some(indices) = reference.indices else {
            return Some(Mention { axes: data.as_ref().map(default_axes).unwrap_or_default(), ..mention });
        };
        let whole = |dimension| data.as_ref().and_then(|data| whole_range(data, dimension));
        let (mut dimensions, known) = (0.., operands.len());
        mention.is_indirect = indices.iter().any(|index| self.reads_data(index));
        for index in &indices {
            let is_range = matches!(index.kind(), ExprKind::Slice { .. });
            let dimension = if *index.kind() == ExprKind::None { None } else { dimensions.next() };
            mention.axes.push(match dimension {
                None => Axis::New,
                Some(dimension) if is_range => {
                    self.refuse_negative_stop(index);
                    if self.reads_data(index) {
                        self.invalid(index.range(), "the ends of this range cannot read data").help =
                            Some("write a `map` over the range".into());
                    }
                    Axis::Range(self.range(index, whole(dimension)))
                }
                Some(_) if mention.is_indirect => Axis::Index(self.within(index, Split::Never, true, operands, items)),
                Some(_) => Axis::Index(self.symbolic(index)),
            });
        }
        mention.axes.extend(dimensions.map_while(whole).map(Axis::Range));
        if !sizes(&mention.axes).is_empty() && operands[known..].values().any(|it| !sizes(&it.axes).is_empty()) {
            self.invalid(mention.range, "a subscript cannot have both ranges and arrays of indices");
        }
        self.check_indices(&operands[known..].values().cloned().collect::<Vec<_>>());
        Some(mention)
    }

    /// The last step of a value. Those before it are added to the items.
    fn step(&mut self, value: &Expr, in_steps: bool, mut operands: Operands, items: &mut Vec<Item>) -> Step {
        if let (ExprKind::Binary(BinaryOp::MatMul, left, right), true) = (value.kind(), operands.is_empty()) {
            return Step::Product(Box::new([left, right].map(|factor| match self.stored(factor, in_steps, items) {
                strided if has_steps(&strided.axes) => {
                    self.through_temporary(Step::Copy(strided), None, factor.range(), items)
                }
                factor => factor,
            })));
        }
        let is_copy = in_steps && operands.is_empty() && (self.is_mention(value) || braced(value).is_some());
        let split = if in_steps && !is_copy { Split::Later } else { Split::Never };
        let value = self.within(value, split, false, &mut operands, items);
        match operands.first() {
            Some((_, only)) if is_copy && operands.len() == 1 && !only.is_indirect => Step::Copy(only.clone()),
            _ => Step::Code(value, operands),
        }
    }

    /// Data that holds the value.
    fn stored(&mut self, value: &Expr, in_steps: bool, items: &mut Vec<Item>) -> Mention {
        let is_data = self.is_mention(value) || braced(value).is_some();
        match self.step(value, in_steps || is_data, Operands::default(), items) {
            Step::Copy(mention) => mention,
            step => self.through_temporary(step, None, value.range(), items),
        }
    }

    fn within(
        &mut self,
        expr: &Expr,
        split: Split,
        in_index: bool,
        operands: &mut Operands,
        items: &mut Vec<Item>,
    ) -> Expr {
        let expr = &self.specialized(expr, Dialect::Code);
        let (range, is_product) = (expr.range(), matches!(expr.kind(), ExprKind::Binary(BinaryOp::MatMul, ..)));
        let popped = method(expr, "pop").filter(|(stream, arguments)| arguments.is_empty() && self.is_mention(stream));
        let is_operation = split != Split::Never && popped.is_none() && is_operator(expr) && self.reads_data(expr);
        let mention = if let Some(inner) = braced(expr) {
            let step = self.step(inner, true, Operands::default(), items);
            self.through_temporary(step, None, range, items)
        } else if is_product || is_operation && split == Split::Now {
            self.stored(expr, split != Split::Never, items)
        } else if popped.is_some() || self.is_mention(expr) {
            popped.iter().for_each(|(stream, _)| self.require_stream(stream));
            let written = popped.map_or(expr, |(stream, _)| stream);
            let Some(mention) = self.mention(written, operands, items) else { return broken(range) };
            self.loaded(mention, split != Split::Never, items)
        } else {
            expr.as_name().into_iter().for_each(|name| self.doubt(name, range));
            let split = if is_operation { Split::Now } else { split };
            let (is_subscript, mut position) = (matches!(expr.kind(), ExprKind::Subscript(..)), 0);
            // The receiver of a method is an operand, and the name of a function is none.
            let has_receiver = matches!(expr.kind(), ExprKind::Call { callee, .. } if callee.as_name().is_none() && self.reads_data(callee));
            let convert = |child: &Expr| {
                position += 1;
                self.within(child, split, in_index || is_subscript && position > 1, operands, items)
            };
            let converted = if has_receiver { expr.map_children(convert) } else { map_operands(expr, convert) };
            return self.operation(with_long_cast(converted), Dialect::Code, in_index);
        };
        let connector = self.unwritten(format!("__in{}", operands.len() + 1));
        operands.insert(connector.clone(), mention);
        Expr::new(ExprKind::Name(connector, SymbolTraits::default()), range)
    }

    fn loaded(&mut self, mention: Mention, in_steps: bool, items: &mut Vec<Item>) -> Mention {
        let is_element = self.graph().find_data(&mention.place.data).is_some_and(|data| is_loaded(data, &mention.axes));
        if in_steps && is_element && !mention.is_indirect && self.frame().load_operands {
            let range = mention.range;
            return self.through_temporary(Step::Copy(mention), None, range, items);
        }
        mention
    }

    fn note_if_derived(&mut self, origin: Origin, step: &Step) {
        if self.varying.is_empty() {
            return;
        }
        let dtype = self.result(step).0.dtype;
        let alike = step.operands().into_iter().filter_map(|it| self.graph().find_data(&it.place.data));
        let instance =
            alike.filter(|data| data.dtype == dtype).find_map(|data| self.varying.get(&data.origin)).cloned();
        self.varying.extend(instance.map(|instance| (origin, instance)));
    }

    fn result(&self, step: &Step) -> (Data, Vec<Axis>) {
        step.result(self.graph(), &|name| self.type_of(name))
    }

    pub(super) fn through_temporary(
        &mut self,
        step: Step,
        dtype: Option<DType>,
        range: TextRange,
        items: &mut Vec<Item>,
    ) -> Mention {
        let (data, axes) = self.result(&step);
        let data = dtype.filter(|_| data.is_scalar()).map_or(data, |dtype| temporary(dtype, Vec::new()));
        let (name, origin) = (self.fresh("__tmp"), self.sites.add(TextRange::default(), range));
        self.note_if_derived(origin, &step);
        let name = self.frame().unused(&name);
        self.add_data(&name, Data { origin, ..data });
        let target = Mention { place: Place { data: name, tag: None, origin }, axes, is_indirect: false, range };
        self.emit(step, target.clone(), Write::plain(range, range), items);
        target
    }
}
