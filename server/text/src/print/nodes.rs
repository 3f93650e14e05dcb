//! Tasklets, library nodes, and nodes that are not known.

use sdfg_formats::{library_class, library_name};
use sdfg_ir::*;

use super::Printer;
use super::attributes::{attribute, extras, flag, library_extras, names, schedule};
use super::dataflow::{Flow, Within};
use super::declarations::hook_attribute;
use super::label::Label;
use super::words::{WIDTH, code, enclosed, name, string};
use crate::outline::{Member, Operand};
use crate::spelling::language_word;

/// The inputs and the outputs, each in parentheses.
pub fn port_lists([inputs, outputs]: [Vec<String>; 2]) -> String {
    let is_long = inputs.iter().chain(&outputs).map(|port| port.len() + 2).sum::<usize>() > WIDTH;
    let has_outputs = !outputs.is_empty();
    let [inputs, outputs] = [inputs, outputs].map(|ports| match is_long && !ports.is_empty() {
        true => format!("(\n{},\n)", ports.join(",\n")),
        false => enclosed("(", ports, ")"),
    });
    if has_outputs { format!("{inputs} -> {outputs}") } else { inputs }
}

/// Each operand with its connector, then the connectors that have none.
pub fn connected<'m>(connectors: &'m Connectors, operands: &'m [Operand]) -> Vec<(&'m Name, Option<&'m Operand>)> {
    let mut ports: Vec<_> = operands.iter().filter_map(|it| Some((it.connector.as_ref()?, Some(it)))).collect();
    let used: rustc_hash::FxHashSet<&Name> = ports.iter().map(|port| port.0).collect();
    let count = ports.len();
    ports.extend(connectors.keys().filter(|name| !used.contains(name)).map(|name| (name, None)));
    ports[count..].sort_by_key(|port| port.0);
    ports
}

impl Printer<'_> {
    pub(super) fn node(&mut self, member: &Member, label: &Label, flow: &Flow, within: Within) {
        match &member.node.kind {
            NodeKind::Nested(nested) => self.nested(member, nested, label, within),
            NodeKind::Entry(_) => self.scope(member, None, label, flow),
            _ => {
                let text = self.bodiless(member, label);
                self.line(label.prefix() + &text);
            }
        }
    }

    pub(super) fn bodiless(&mut self, member: &Member, label: &Label) -> String {
        let node = &member.node;
        let head = match &node.kind {
            NodeKind::Tasklet(tasklet) => return self.tasklet(member, tasklet, label),
            NodeKind::Library(library) => {
                let known = library_name(&library.class).filter(|it| library_class(it) == Some(library.class.as_str()));
                format!("library {}", known.map_or_else(|| string(&library.class), name))
            }
            NodeKind::Exit { .. } => {
                format!("exit {}", member.closes.as_ref().map(|it| self.node_name(it)).unwrap_or_default())
            }
            NodeKind::Unknown(class) => format!("node {}", string(class)),
            NodeKind::Access(_) | NodeKind::Entry(_) | NodeKind::Nested(_) => {
                unreachable!("each has a form of its own")
            }
        };
        let ports = self.ports(member);
        let attributes = match &node.kind {
            NodeKind::Library(library) => self.library_attributes(library) + &library_extras(&node.extras),
            _ => extras(&node.extras),
        };
        format!("{head} {ports}{attributes}{}", label.attribute)
    }

    /// Nothing for a node without connectors.
    pub(super) fn ports(&mut self, Member { node, inputs, outputs, .. }: &Member) -> String {
        let ports = [(&node.inputs, inputs), (&node.outputs, outputs)].map(|(connectors, operands)| {
            let port = |(connector, operand): (&Name, Option<&Operand>)| {
                let dtype =
                    connectors.get(connector).and_then(Option::as_ref).map(|it| format!(": {}", self.dtype(it)));
                let value = match operand {
                    Some(operand) => format!(" = {}", self.memlet(&operand.place, &operand.memlet)),
                    None if dtype.is_some() || matches!(node.kind, NodeKind::Tasklet(_)) => String::new(),
                    None => " = None".into(),
                };
                name(connector) + &dtype.unwrap_or_default() + &value
            };
            let mut ports: Vec<String> = connected(connectors, operands).into_iter().map(port).collect();
            ports.extend(
                operands.iter().filter(|it| it.connector.is_none()).map(|it| self.memlet(&it.place, &it.memlet)),
            );
            ports
        });
        if ports.iter().all(Vec::is_empty) { String::new() } else { port_lists(ports) }
    }

    fn tasklet(&mut self, member: &Member, tasklet: &Tasklet, label: &Label) -> String {
        let language = match &tasklet.code.language {
            Language::Python => String::new(),
            other => name(&language_word(other)),
        };
        let hooks = [("global", &tasklet.global_code), ("init", &tasklet.init_code), ("exit", &tasklet.exit_code)];
        let hooks = hooks.into_iter().filter(|(_, hook)| !hook.is_blank());
        let attributes = hooks.map(|(key, hook)| hook_attribute(key, code(hook), &hook.language)).collect::<String>()
            + &names("state_fields", &tasklet.state_fields)
            + &names("environments", &tasklet.environments)
            + &names("ignored_symbols", &tasklet.ignored_symbols)
            + tasklet.side_effects.map_or("", |it| if it { " @side_effects" } else { " @side_effects(False)" })
            + &extras(&member.node.extras);
        let parts =
            ["tasklet".into(), language, self.ports(member) + &attributes + &label.attribute, code(&tasklet.code)];
        parts.iter().map(|part| part.trim_start()).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
    }

    fn library_attributes(&mut self, library: &Library) -> String {
        use Operation::*;

        let listed = |axes: &Vec<i64>| attribute("axes", axes.iter().map(i64::to_string));
        let operation = match &library.operation {
            MatMul(it) | Gemm(it) | BatchedMatMul(it) | Gemv(it) => {
                flag("transA", it.transpose_a) + &flag("transB", it.transpose_b) + &self.factors(&it.alpha, &it.beta)
            }
            Reduce { wcr, axes, identity } => {
                let identity = identity.as_ref().map(|identity| attribute("identity", [self.literal(identity)]));
                self.wcr(wcr) + &axes.as_ref().map(listed).unwrap_or_default() + &identity.unwrap_or_default()
            }
            TensorTranspose { axes, alpha, beta } => listed(axes) + &self.factors(alpha, beta),
            Cholesky { lower: false } => " @lower(False)".into(),
            Cholesky { .. } | Dot | Transpose | Solve | Other => String::new(),
        };
        operation + &names("implementation", library.implementation.as_slice()) + &schedule(&library.schedule)
    }

    fn factors(&mut self, alpha: &Expr, beta: &Expr) -> String {
        let given = [("alpha", alpha, 1), ("beta", beta, 0)].into_iter().filter(|it| it.1.as_int() != Some(it.2));
        given.map(|(key, value, _)| attribute(key, [self.literal(value)])).collect()
    }
}
