//! Nested graphs. Their heads are written last, since what the body mentions need not be listed.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use sdfg_ir::*;

use super::attributes::{attribute, extras, flag, keyword_extras, names, schedule};
use super::control::start_attribute;
use super::dataflow::Within;
use super::label::Label;
use super::nodes::{connected, port_lists};
use super::types::{Described, Position};
use super::words::{enclosed, name};
use super::{Frame, Printer, Style};
use crate::equality::{same_descriptor, same_memlet};
use crate::layout::{is_whole, passed_inward, seen_from_outside, whole};
use crate::outline::{Member, Operand};
use crate::symbols::{free_names, has_symbol, is_free};

impl<'a> Printer<'a> {
    pub(super) fn nested(&mut self, member: &Member, nested: &Nested, label: &Label, within: Within) {
        let (node, header) = (&member.node, self.line(""));
        let inner = self.open_graph(nested.graph);
        let is_passed = |name: &Name| node.inputs.contains_key(name) || node.outputs.contains_key(name);
        let has_control = self.graph_body(&is_passed, Some(&nested.symbol_mapping));
        let frame = self.frames.pop().expect("a nested graph has its frame");
        let ports = self.nested_ports(member, nested, &frame);
        let mapping = self.mapping(nested, &frame);
        let mut head = String::new();
        head.extend((!inner.name.is_empty()).then(|| format!(" {}", name(&inner.name))));
        head.extend(ports.iter().any(|ports| !ports.is_empty()).then(|| format!(" {}", port_lists(ports))));
        head.extend((!mapping.is_empty()).then(|| enclosed(" with (", mapping, ")")));
        head += &(flag("window", nested.binding == Binding::Window) + &schedule(&nested.schedule));
        head += &(names("environments", &nested.environments) + &extras(&node.extras) + &label.attribute);
        head += &(keyword_extras("graph", &inner.extras) + start_attribute(&inner.body));
        let is_implied = within.is_body && has_control && head.is_empty() && label.word.is_none();
        let returns = || {
            self.program.blocks_within(&inner.body).iter().any(|&it| matches!(self.program[it].kind, BlockKind::Return))
        };
        if !is_implied || returns() || self.sets_outer_name(nested.graph) {
            self.lines[header] = format!("{}nested{head} {{", label.prefix());
            self.line("}");
        }
    }

    fn sets_outer_name(&self, inner: GraphId) -> bool {
        let transitions = self.program.regions(inner).flat_map(|region| &region.transitions);
        transitions.flat_map(|transition| &transition.assignments).any(|(name, _)| {
            self.frames.iter().any(|Frame { graph, usage, .. }| {
                has_symbol(graph, usage, name) || graph.data.contains_key(name) || graph.constants.contains_key(name)
            })
        })
    }

    fn nested_ports(
        &mut self,
        Member { node, inputs, outputs, .. }: &Member,
        nested: &Nested,
        inner: &Frame,
    ) -> [Vec<String>; 2] {
        let sides = [(&node.inputs, inputs), (&node.outputs, outputs)];
        let ports = sides.map(|(connectors, operands)| connected(connectors, operands));
        let mut by_name: BTreeMap<&Name, [Vec<Option<&Operand>>; 2]> = BTreeMap::new();
        for (side, ports) in ports.iter().enumerate() {
            ports.iter().for_each(|&(name, operand)| by_name.entry(name).or_default()[side].push(operand));
        }
        let is_typed =
            |name: &Name| sides.iter().any(|(connectors, _)| connectors.get(name).is_some_and(Option::is_some));
        by_name.retain(|name, operands| !is_typed(name) && self.is_captured(name, operands, inner));
        by_name.keys().for_each(|name| _ = self.mention(name));
        let mut described = FxHashSet::default();
        [0, 1].map(|side| {
            let listed = ports[side].iter().filter(|(name, _)| !by_name.contains_key(name));
            let port = |&(connector, operand): &(&Name, Option<&Operand>)| {
                let needs_type = described.insert(connector.clone()) || operand.is_none();
                let port =
                    self.nested_port(nested, connector, operand, needs_type.then(|| inner.graph.data.get(connector)));
                let dtype = sides[side].0.get(connector).and_then(Option::as_ref);
                let typed = dtype.map(|dtype| attribute("connector", [self.dtype(dtype)]));
                typed
                    .into_iter()
                    .fold(port, |port, typed| port + if operand.is_none() { " = None" } else { "" } + &typed)
            };
            listed.map(port).collect()
        })
    }

    /// `inside` is `None` if an earlier port says what the connector stands for.
    fn nested_port(
        &mut self,
        nested: &Nested,
        connector: &Name,
        operand: Option<&Operand>,
        inside: Option<Option<&Data>>,
    ) -> String {
        let outside = operand.and_then(|operand| self.graph().find_data(&operand.place.data)).map(passed_inward);
        let declared = inside.and_then(|inside| match inside {
            Some(data) if outside.as_ref().is_some_and(|outside| same_descriptor(data, outside)) => None,
            Some(data) => {
                let Described { keyword, dtype, mut attributes } = self.describe(data, Position::Parameter);
                let inside = seen_from_outside(data, &nested.symbol_mapping);
                if nested.binding == Binding::Window
                    && operand.is_some_and(|it| self.has_other_strides(&inside, &it.memlet))
                {
                    attributes += &self.packed_strides(data);
                }
                Some(format!(": {keyword}{dtype}{attributes}"))
            }
            None => Some(": void".to_owned()),
        });
        let value = operand.map(|operand| self.memlet(&operand.place, &operand.memlet));
        match (declared, value) {
            (None, Some(value)) if operand.is_some_and(|operand| operand.place.data == *connector) => value,
            (declared, value) => {
                name(connector)
                    + &declared.unwrap_or_default()
                    + &value.map(|it| format!(" = {it}")).unwrap_or_default()
            }
        }
    }

    /// Whether the body's mention of the name gives these inputs and outputs.
    fn is_captured(&self, name: &Name, [inputs, outputs]: &[Vec<Option<&Operand>>; 2], inner: &Frame) -> bool {
        let (Some(inside), Some(outside)) = (inner.graph.data.get(name), self.graph().data.get(name)) else {
            return false;
        };
        let are_implied = |operands: &[Option<&Operand>], wcr: Option<Option<Expr>>| match (operands, wcr) {
            ([], None) => true,
            ([Some(Operand { place, memlet, .. })], Some(wcr)) => {
                let implied =
                    Memlet { data: Some(name.clone()), subset: Some(whole(outside)), wcr, ..Memlet::default() };
                place.tag.is_none()
                    && memlet.subset.as_ref().is_some_and(|it| is_whole(it, outside))
                    && same_memlet(memlet, &implied)
            }
            _ => false,
        };
        self.has_short_forms()
            && inner.declarations.seen.contains_key(name)
            && !inner.graph.symbols.contains_key(name)
            && !inner.graph.constants.contains_key(name)
            && same_descriptor(inside, &passed_inward(outside))
            && are_implied(inputs, inner.usage.is_input(name).then_some(None))
            && are_implied(outputs, inner.usage.written.get(name).cloned())
    }

    /// The symbols that are not inherited as they are mapped, and the names that must not reach outward.
    fn mapping(&mut self, nested: &Nested, inner: &Frame) -> Vec<String> {
        let (graph, usage, given) = (self.graph(), self.frame().usage, &nested.symbol_mapping);
        let is_inherited = |name: &Name, value: &Expr| {
            value.as_name() == Some(name)
                && is_free(inner.graph, inner.usage, name)
                && (has_symbol(graph, usage, name)
                    || graph.constants.get(name).is_some_and(|it| it.descriptor.is_scalar()))
                && !self.frames.iter().any(|frame| frame.graph.data.contains_key(name))
        };
        let mut listed: BTreeMap<Name, Option<&Expr>> = BTreeMap::new();
        let needed = given.iter().filter(|(name, value)| self.style == Style::Explicit || !is_inherited(name, value));
        listed.extend(needed.map(|(name, value)| (name.clone(), Some(value))));
        let free = free_names(inner.graph, inner.usage);
        let is_symbol = |name: &&Name| {
            self.frames.iter().any(|it| has_symbol(it.graph, it.usage, name) || it.graph.constants.contains_key(*name))
        };
        let is_data = |name: &&Name| {
            let own = inner.graph;
            !(own.data.contains_key(*name) || own.symbols.contains_key(*name) || own.constants.contains_key(*name))
                && self.frames.iter().any(|frame| frame.graph.data.contains_key(*name))
        };
        let hidden = free.iter().filter(is_symbol).chain(inner.declarations.seen.keys().filter(is_data));
        listed.extend(hidden.filter(|name| !given.contains_key(*name)).map(|name| (name.clone(), None)));
        let binding = |(key, value): (Name, Option<&Expr>)| {
            format!("{} = {}", name(&key), value.map_or("None".into(), |value| self.symbolic(value)))
        };
        listed.into_iter().map(binding).collect()
    }
}
