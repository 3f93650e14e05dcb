//! Folds the steps that hand on an unnamed transient into one statement.

use rustc_hash::FxHashMap;
use sdfg_ir::*;

use super::forms::is_plain;
use super::order::Group;
use super::{Assignment, Key, Setting, ShortForms, Survey, node_id};
use crate::axes::{Axis, same_axes};
use crate::equality::same_descriptor;
use crate::generated::is_generated_name;
use crate::outline::{Item, Place};
use crate::ranges::is_element;
use crate::steps::{Mention, Step, is_loaded, is_operator};
use crate::symbolic::mentions;
use crate::symbols::type_of;

/// Whether more steps read array elements through copies than directly.
pub fn prefers_loads(program: &Program) -> bool {
    let mut balance = 0;
    for (id, graph) in program.graphs.iter() {
        for (_, state) in program.states(id) {
            let is_tasklet = |node: NodeId| matches!(state.flow[node].kind, NodeKind::Tasklet(_));
            let is_temporary = |node: NodeId| {
                let name = state.flow[node].access().map(|access| &access.data).filter(|name| is_generated_name(name));
                name.and_then(|name| graph.data.get(name)).is_some_and(|data| data.transient && data.is_scalar())
            };
            for edge in state.flow.edge_indices() {
                let (Memlet { data, subset, .. }, reader) = (&state.flow[edge].memlet, state.destination(edge));
                let is_array = data.as_ref().and_then(|name| graph.find_data(name)).is_some_and(|it| !it.is_scalar());
                if is_array && subset.as_ref().is_some_and(is_element) && !is_tasklet(state.source(edge)) {
                    balance += i64::from(is_temporary(reader) && state.flow.neighbors(reader).any(is_tasklet));
                    balance -= i64::from(is_tasklet(reader) && state.flow.neighbors(reader).any(is_temporary));
                }
            }
        }
    }
    balance > 0
}

/// Of a step.
pub fn written_place(item: &Item) -> Option<&Place> {
    match item {
        Item::Node(member) => Some(&member.outputs.first()?.place),
        Item::Scope(_, body) => written_place(body.items.first()?),
        Item::Copy(copy) => Some(&copy.destination),
        _ => None,
    }
}

impl Assignment {
    /// Whether `:=` and braces leave its code in one piece.
    pub fn is_one_step(&self, graph: &Graph, load_operands: bool) -> bool {
        let Step::Code(value, operands) = &self.step else { return true };
        if let Some(only) = value.as_name().and_then(|name| operands.get(name)) {
            return only.is_indirect;
        }
        let is_copied = |operand: &Mention| {
            !operand.is_indirect && graph.find_data(&operand.place.data).is_some_and(|it| is_loaded(it, &operand.axes))
        };
        let (mut operators, mut loads) = (0, false);
        value.walk(&mut |part| {
            operators += usize::from(is_operator(part) && mentions(part, |name| operands.contains_key(name)));
            loads |= load_operands && part.as_name().and_then(|name| operands.get(name)).is_some_and(is_copied);
        });
        operators <= 1 && !loads
    }
}

impl Survey<'_> {
    /// Whether an `edge` line may have to name it.
    pub(super) fn is_linked(&self, node: NodeId) -> bool {
        let orders = |edge: &EdgeId| self.paths.bare.binary_search(edge).is_ok() && !self.only_encloses(*edge);
        self.has_links(node) || self.edges_at(node).iter().any(orders)
    }

    /// Whether an `edge` line may have to name one of its connectors.
    fn has_links(&self, node: NodeId) -> bool {
        self.edges_at(node).iter().any(|edge| self.paths.links.binary_search(edge).is_ok())
    }

    pub(super) fn shorten(&self, mut items: Vec<Item>, short: &mut ShortForms) -> Vec<Group> {
        if !self.setting.has_short_forms {
            return items.into_iter().map(|item| vec![item]).collect();
        }
        let mut forms: Vec<Option<Assignment>> = items.iter_mut().map(|item| self.form(item, short)).collect();
        let writers: FxHashMap<&Name, usize> = (forms.iter().zip(&items).enumerate())
            .filter_map(|(position, (form, item))| Some((position, form.as_ref()?, item)))
            .filter(|(_, form, item)| self.writes_temporary(form, item))
            .map(|(position, form, _)| (&form.target.place.data, position))
            .collect();
        let writer_of = |operand: &Mention| {
            let position = *writers.get(&operand.place.data)?;
            let (_, axes) = self.result(&forms[position].as_ref()?.step);
            (!operand.is_indirect && same_axes(&operand.axes, &axes)).then_some(position)
        };
        let earlier: Vec<Vec<usize>> = (forms.iter())
            .map(|form| form.iter().flat_map(|it| it.step.operands()).filter_map(writer_of).collect())
            .collect();
        let mut is_step = vec![false; items.len()];
        earlier.iter().flatten().for_each(|&position| is_step[position] = true);
        for (position, item) in items.iter().enumerate() {
            match forms[position].take() {
                Some(form) if is_step[position] => {
                    short.steps.insert(Key::of(item));
                    short.temporaries.insert(form.target.place.data.clone(), form);
                }
                Some(Assignment { step: Step::Copy(_), .. }) if earlier[position].is_empty() => {}
                form => short.statements.extend(form.map(|form| (Key::of(item), form))),
            }
        }
        let mut items: Vec<Option<Item>> = items.into_iter().map(Some).collect();
        let group = |last: usize| {
            let (mut group, mut pending) = (Vec::new(), vec![last]);
            while let Some(position) = pending.pop() {
                group.extend(items[position].take());
                pending.extend(&earlier[position]);
            }
            group.into_iter().rev().collect()
        };
        (0..is_step.len()).filter(|&position| !is_step[position]).map(group).collect()
    }

    /// Puts a tasklet's operands into the order that its assignment reads them in.
    fn form(&self, item: &mut Item, short: &ShortForms) -> Option<Assignment> {
        match item {
            Item::Node(member) if self.has_links(node_id(member.node.origin)) => None,
            Item::Node(member) => {
                let form = self.tasklet_form(member).or_else(|| self.product_form(member))?;
                if let Step::Code(_, operands) = &form.step {
                    member.inputs.sort_by_key(|operand| operands.get_index_of(operand.connector.as_ref()?));
                }
                Some(form)
            }
            Item::Scope(member, body) => self.elementwise_form(member, body, short),
            Item::Copy(copy) => self.copy_form(copy),
            _ => None,
        }
    }

    /// Whether its target is what the reader would make for its value, and is read once.
    fn writes_temporary(&self, form: &Assignment, item: &Item) -> bool {
        let Survey { setting, state, .. } = self;
        let (name, node) = (&form.target.place.data, self.node_at(form.target.place.origin));
        let (Some(data), Some(access)) = (setting.graph.data.get(name), state.flow[node].access()) else {
            return false;
        };
        let is_anonymous = match item {
            Item::Node(member) | Item::Scope(member, _) => {
                let id = node_id(member.node.origin);
                member.node.label.is_empty()
                    && [id].into_iter().chain(self.scopes.exit(id)).all(|it| !self.is_linked(it))
            }
            _ => true,
        };
        let is_read_once = || {
            let [reader] = state.out_edges(node)[..] else { return false };
            let passage = self.paths.passages.gate_after(reader).map(|gate| &self.paths.passages.by_gate[&gate]);
            state.in_edges(node).len() == 1 && passage.is_none_or(|passage| passage.inner.len() == 1)
        };
        let is_implied = || {
            let (implied, axes) = self.result(&form.step);
            same_descriptor(data, &implied) && same_axes(&form.target.axes, &axes)
        };
        let reads_stream =
            |operand: &&Mention| setting.graph.find_data(&operand.place.data).is_some_and(|data| data.is_stream());
        is_generated_name(name)
            && setting.usage.access_nodes.get(name) == Some(&1)
            && !setting.usage.names(name)
            && is_anonymous
            && is_plain(&form.write)
            && form.schedule == Schedule::Default
            && !form.target.is_indirect
            && !self.needs_declaration(node, access)
            && !self.is_linked(node)
            && is_read_once()
            && !form.step.operands().iter().any(reads_stream)
            && form.is_one_step(setting.graph, setting.load_operands)
            && is_implied()
    }

    fn result(&self, step: &Step) -> (Data, Vec<Axis>) {
        let Setting { graph, usage, .. } = self.setting;
        step.result(graph, &|name| type_of(graph, usage, name))
    }
}
