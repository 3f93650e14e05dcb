//! The nodes of a state.

use sdfg_ir::{
    Access, BinaryOp, Binding, Connectors, DType, Diagnostic, Expr, Nested, Node, NodeKind, Range, Schedule, Scope,
    ScopeKind, Subset, Tasklet,
};

use super::Reader;
use super::code::broken;
use super::fields::Fields;
use crate::catalog::notes;
use crate::json::{Kind, MAX_QUOTING, Value};
use crate::{LIMIT_EXCEEDED, MAX_NESTING};

impl<'a> Reader<'a> {
    /// A node that cannot be read is [`NodeKind::Unknown`], and so keeps its position and its edges.
    pub(super) fn node(&mut self, element: Value<'a>) -> Node {
        let type_name = self.type_name(element);
        let mut fields = if type_name.is_some() { self.required_fields(element) } else { self.fields(element) };
        let name = fields.peek("name").filter(|name| name.kind() == Kind::String && element.get("classpath").is_some());
        let label = self.label(fields.take("label").or(name).or_else(|| element.get("label")));
        let kind = type_name.as_ref().filter(|_| fields.is_sound()).and_then(|name| self.node_kind(name, &mut fields));
        if kind.is_none() {
            fields.give_up();
        }
        Node {
            origin: element.origin(),
            label,
            kind: kind.unwrap_or_else(|| NodeKind::Unknown(type_name.unwrap_or_default())),
            inputs: self.connectors(fields.take("in_connectors")),
            outputs: self.connectors(fields.take("out_connectors")),
            extras: self.extras(fields),
        }
    }

    fn node_kind(&mut self, name: &str, fields: &mut Fields<'a>) -> Option<NodeKind> {
        fields.keeps_type = name == "RTLTasklet";
        Some(match name {
            "AccessNode" => NodeKind::Access(Access {
                data: self.require(fields, "data").and_then(|data| self.name(data))?,
                set_zero: self.flag(fields.take("setzero"), false),
            }),
            "Tasklet" | "RTLTasklet" => NodeKind::Tasklet(Box::new(self.tasklet(fields))),
            "MapEntry" => NodeKind::Entry(Box::new(self.map(ScopeKind::Map, fields))),
            "PipelineEntry" => {
                let kind = ScopeKind::Pipeline {
                    init_size: self.symbolic_or(fields.take("init_size"), 0),
                    drain_size: self.symbolic_or(fields.take("drain_size"), 1),
                    iterators: self.named(fields.take("additional_iterators"), Self::symbolic),
                };
                NodeKind::Entry(Box::new(self.map(kind, fields)))
            }
            "ConsumeEntry" => NodeKind::Entry(Box::new(self.consume(fields))),
            "MapExit" | "PipelineExit" | "ConsumeExit" => NodeKind::Exit { entry: None },
            "NestedSDFG" => NodeKind::Nested(Box::new(self.nested(fields)?)),
            // It was a node of its own before there were libraries.
            "Reduce" => self.library("dace.libraries.standard.nodes.reduce.Reduce".into(), fields),
            _ if name == "LibraryNode" || fields.element.get("classpath").is_some() => {
                let class = self.member(fields.element, "classpath").and_then(|class| self.name(class))?;
                self.library(class, fields)
            }
            _ => {
                self.not_understood(fields.element, format!("`{name}` is not a known type of node"));
                return None;
            }
        })
    }

    fn connectors(&mut self, value: Option<Value<'a>>) -> Connectors {
        if value.is_some_and(|value| value.kind() == Kind::List) {
            // Old files give no types.
            return self.names(value).into_iter().map(|name| (name, None)).collect();
        }
        self.named(value, |reader, dtype| Some(reader.dtype(dtype)).filter(|dtype| *dtype != DType::Void))
    }

    pub(super) fn schedule(&mut self, fields: &mut Fields<'a>) -> Schedule {
        self.choice(fields.take("schedule"), Schedule::from_name, Schedule::KNOWN)
    }

    fn tasklet(&mut self, fields: &mut Fields<'a>) -> Tasklet {
        let mut hook = |key| fields.take(key).map(|code| self.code(Some(code))).unwrap_or_default();
        Tasklet {
            global_code: hook("code_global"),
            init_code: hook("code_init"),
            exit_code: hook("code_exit"),
            code: self.code(fields.take("code")),
            state_fields: self.names(fields.take("state_fields")),
            environments: self.names(fields.take("environments")),
            ignored_symbols: self.names(fields.take("ignored_symbols")),
            side_effects: fields.take("side_effects").and_then(|flag| self.boolean(flag)),
        }
    }

    fn map(&mut self, kind: ScopeKind, fields: &mut Fields<'a>) -> Scope {
        let reported = self.diagnostics.len();
        let parameters = self.names(fields.take("params"));
        let mut ranges = fields.take("range").and_then(|range| self.subset(range)).unwrap_or_default();
        if parameters.len() != ranges.rank() && self.diagnostics.len() == reported {
            let (names, rank) = (parameters.len(), ranges.rank());
            self.malformed(fields.element, format!("`params` has length {names}, but `range` has length {rank}"));
        }
        ranges.0.resize_with(parameters.len(), || Range::index(broken()));
        Scope {
            kind,
            schedule: self.schedule(fields),
            parameters,
            ranges,
            unroll: self.flag(fields.take("unroll"), false),
        }
    }

    fn consume(&mut self, fields: &mut Fields<'a>) -> Scope {
        let index = self.required_name(fields, "pe_index");
        let last = Expr::binary(BinaryOp::Sub, self.symbolic_or(fields.take("num_pes"), 1), Expr::int(1));
        Scope {
            kind: ScopeKind::Consume {
                condition: self.condition(fields.take("condition")),
                chunk_size: self.symbolic_or(fields.take("chunksize"), 1),
            },
            schedule: self.schedule(fields),
            parameters: vec![index],
            ranges: Subset(vec![Range { last, ..Range::index(Expr::int(0)) }]),
            unroll: false,
        }
    }

    fn nested(&mut self, fields: &mut Fields<'a>) -> Option<Nested> {
        let elsewhere = match (fields.peek("sdfg"), fields.peek("ext_sdfg_path")) {
            (None, Some(path)) => Some((path, "a nested graph in another file is not read".into())),
            (Some(text), _) if text.holds_graph() && text.unquoted().is_none() => {
                let why = format!("it is not valid JSON, or lies in more than {MAX_QUOTING} levels of strings");
                Some((fields.element, format!("the nested graph in this node's string is not read: {why}")))
            }
            _ => None,
        };
        if let Some((at, message)) = elsewhere {
            self.not_understood(at, message);
            return None;
        }
        let written = self.require(fields, "sdfg")?;
        fields.quotes_graph = written.unquoted().is_some();
        let inner = self.typed(written.unquoted().unwrap_or(written), Kind::Object)?;
        if self.nesting == MAX_NESTING {
            let message = format!("graphs nest deeper than the limit of {MAX_NESTING} levels");
            self.diagnostics.push(Diagnostic::new(&LIMIT_EXCEEDED, fields.element.origin(), message));
            return None;
        }
        let noted = fields.take(notes::BINDING).map(Value::text);
        let is_noted = |binding: &Binding| noted.as_deref() == Some(notes::binding_name(*binding));
        self.notes.bindings.extend(
            [Binding::Window, Binding::Whole].into_iter().find(is_noted).map(|it| (fields.element.origin(), it)),
        );
        self.nesting += 1;
        let graph = self.graph(inner);
        self.nesting -= 1;
        if fields.peek("symbol_mapping").is_none() && inner.get("undefined_symbols").is_some() {
            self.heirs.insert(graph);
        }
        let (mapping, is_lost) = self.watching(|reader| reader.typed(fields.take("symbol_mapping")?, Kind::Object));
        self.graphs[graph].lost_declarations |= is_lost;
        Some(Nested {
            graph,
            symbol_mapping: self.named(mapping, Self::symbolic),
            // Settled when the whole file is read.
            binding: Binding::Window,
            schedule: self.schedule(fields),
            environments: self.names(fields.take("environments")),
        })
    }
}
