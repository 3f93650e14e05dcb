//! The statements that make one node, their connectors, and the edges that name them.

use std::collections::HashMap;

use sdfg_ir::{Expr, ExprKind, Name};
use sdfg_syntax::ast::{self, Operand, Ports, Statement, StatementKind as Kind, Word};

use super::resolver::Resolver;
use super::{Access, Certainty, Id, NameKind};
use crate::scan::slice;

/// What the edges of a state can name. They are walked last, as they reach into its maps.
#[derive(Default)]
pub struct Wiring<'a> {
    labels: HashMap<Name, Id>,
    /// For each label, the block that its node stands in, and that of a map's body.
    blocks: HashMap<Id, (usize, Option<usize>)>,
    /// The innermost block with a node such as `A'1`.
    picks: HashMap<Name, usize>,
    /// While edges are walked: the data that the state's maps declare.
    pub inner_data: HashMap<Name, Id>,
    edges: Vec<(&'a Statement, usize)>,
    exits: Vec<&'a Word>,
}

fn both(ports: &Ports) -> impl Iterator<Item = (&Operand, Access)> {
    let inputs = ports.inputs.iter().map(|operand| (operand, Access::Read));
    inputs.chain(ports.outputs.iter().map(|operand| (operand, Access::Write)))
}

impl<'a> Resolver<'a> {
    pub(super) fn in_state(&mut self, walk: impl FnOnce(&mut Self)) {
        let (outer, first_block) = (std::mem::take(&mut self.wiring), self.names.blocks.len());
        walk(self);
        if !self.wiring.edges.is_empty() {
            let (blocks, entities) = (&self.names.blocks, &self.names.entities);
            let own = blocks[first_block..].iter().filter(|block| block.graph == blocks[self.block].graph);
            let data = own.flat_map(|block| &block.names).filter(|(_, known)| entities[known.0].kind.is_data());
            self.wiring.inner_data = data.map(|(name, known)| (name.clone(), known.0)).collect();
        }
        for (edge, block) in std::mem::take(&mut self.wiring.edges) {
            self.edge(edge, block);
        }
        for entry in std::mem::take(&mut self.wiring.exits) {
            if let Some(&label) = self.wiring.labels.get(&entry.name) {
                self.mention(label, entry.range, Access::Neither, Certainty::Sure);
            }
        }
        self.wiring = outer;
    }

    pub(super) fn label_node(&mut self, word: &Word) -> Id {
        let label = self.define(word, NameKind::Label, Access::Neither);
        self.wiring.labels.entry(word.name.clone()).or_insert(label);
        self.wiring.blocks.insert(label, (self.block, None));
        label
    }

    pub(super) fn note_pick(&mut self, pick: &Expr) {
        if let Some(name) = pick.dotted_name() {
            let block = self.wiring.picks.entry(name).or_default();
            *block = self.block.max(*block);
        }
    }

    pub(super) fn node(&mut self, statement: &'a Statement, label: Option<Id>) {
        let range = statement.range;
        let connectors = match &statement.kind {
            Kind::Scope(scope) => return self.scope(statement, scope, label),
            Kind::Edge { .. } => return self.wiring.edges.push((statement, self.block)),
            Kind::Tasklet { language, ports, code } => {
                let connectors = self.connectors(ports, true);
                self.in_block(code.range, |resolver| {
                    connectors.iter().for_each(|&connector| resolver.make_known(connector, 0));
                    match language.as_ref().is_none_or(|word| word.name == "python") {
                        true => resolver.python(code, true),
                        false => resolver.foreign_code(code),
                    }
                });
                connectors
            }
            Kind::Nested { ports, mapping, body, .. } => self.nested(range, ports, mapping, body),
            Kind::Invoke { graph, arguments, mapping } => self.call(graph, arguments, mapping),
            Kind::Access { data, .. } => self.place(data, Access::Neither).and(None).unwrap_or_default(),
            // Their classes choose the names of their connectors.
            Kind::Library { ports, .. } | Kind::Node { ports, .. } | Kind::Exit(_, ports) => {
                both(ports).for_each(|(operand, access)| _ = self.operand(operand, access));
                Vec::new()
            }
            _ => Vec::new(),
        };
        if let Kind::Exit(Some(entry), _) = &statement.kind {
            self.wiring.exits.push(entry);
        }
        label.into_iter().for_each(|label| self.names.entities[label].parts.clone_from(&connectors));
        self.attributes(&statement.attributes);
    }

    /// Gives the data that it moves.
    pub(super) fn operand(&mut self, operand: &'a Operand, access: Access) -> Option<Id> {
        self.attributes(&operand.attributes);
        self.place(operand.value.as_ref()?, access)
    }

    /// In a tasklet, a name alone is a connector.
    fn connectors(&mut self, ports: &'a Ports, is_tasklet: bool) -> Vec<Id> {
        let mut by_name: HashMap<Name, Id> = HashMap::new();
        for (operand, access) in both(ports) {
            let alone = operand.value.as_ref().filter(|_| is_tasklet && operand.connector.is_none());
            let alone = alone.and_then(|value| Some(Word { name: value.as_name()?.clone(), range: value.range() }));
            let data = if alone.is_none() { self.operand(operand, access) } else { None };
            let Some(word) = operand.connector.clone().or(alone) else { continue };
            let connector =
                *by_name.entry(word.name.clone()).or_insert_with(|| self.entity(&word.name, NameKind::Connector));
            self.declaration(connector, word.range, Access::Neither);
            operand.declared.iter().for_each(|declared| self.describe(&[connector], declared));
            self.share_structure(connector, data);
        }
        let mut connectors: Vec<Id> = by_name.into_values().collect();
        connectors.sort_unstable();
        connectors
    }

    fn share_structure(&mut self, alias: Id, data: Option<Id>) {
        let structure = data.and_then(|data| self.names.entities[data].structure);
        let own = &mut self.names.entities[alias].structure;
        *own = own.or(structure);
    }

    fn scope(&mut self, statement: &'a Statement, scope: &'a ast::Scope, label: Option<Id>) {
        let connectors = scope.ports.as_ref().map(|ports| self.connectors(ports, false)).unwrap_or_default();
        for (memlets, access) in [(&scope.reads, Access::Read), (&scope.writes, Access::Write)] {
            memlets.iter().for_each(|memlet| _ = self.operand(memlet, access));
        }
        // A pipeline defines names that are made of its counters', such as `__ij_init`.
        let flat = scope.dimensions.iter().fold(String::from("__"), |flat, (word, _)| flat + &word.name);
        let is_spelt = scope.kind == ast::ScopeKind::Pipeline && slice(self.text, statement.range).contains(&flat);
        let certainty = if is_spelt { Certainty::Foreign } else { Certainty::Sure };
        let walk = |resolver: &mut Self| {
            connectors.iter().for_each(|&connector| resolver.make_known(connector, 0));
            for (word, range) in &scope.dimensions {
                resolver.read(range);
                resolver.counter(word);
                resolver.names.mentions.last_mut().into_iter().for_each(|declared| declared.certainty = certainty);
            }
            for iterators in statement.attributes.iter().filter(|attribute| attribute.name == "iterators") {
                for (name, _) in &iterators.keywords {
                    let word =
                        resolver.first_name(iterators.range, name).map(|range| Word { name: name.clone(), range });
                    word.iter().for_each(|word| resolver.counter(word));
                }
            }
            resolver.attributes(&statement.attributes);
            let body = scope.body.as_deref().unwrap_or_default();
            resolver.in_block(statement.range, |resolver| {
                resolver.dataflow(body, statement.range);
                resolver.block
            })
        };
        // Only edges say what lies within an entry that stands alone, so its names are the whole state's.
        let inside = if scope.body.is_some() { self.in_block(statement.range, walk) } else { walk(self) };
        if let Some(label) = label {
            self.wiring.blocks.insert(label, (self.block, Some(inside)));
            self.names.entities[label].parts = connectors;
        }
    }

    fn counter(&mut self, word: &Word) {
        let earlier = self.names.blocks[self.block].names.get(&word.name).map(|known| known.0);
        let counter = self.declare(word, NameKind::Counter, Access::Write);
        earlier.into_iter().for_each(|earlier| self.link(counter, earlier, true));
    }

    /// Gives the data that has a connector.
    fn nested(
        &mut self,
        range: sdfg_ir::TextRange,
        ports: &'a Ports,
        mapping: &[(Word, Expr)],
        body: &'a [Statement],
    ) -> Vec<Id> {
        let operands: Vec<_> = both(ports).map(|(operand, access)| (operand, self.operand(operand, access))).collect();
        let values: Vec<_> = mapping.iter().map(|(_, value)| self.plain_value(value)).collect();
        let mut connectors: Vec<Id> = Vec::new();
        self.in_nested_graph(range, |resolver| {
            for ((word, _), value) in mapping.iter().zip(values) {
                let symbol = resolver.symbol(&word.name);
                resolver.bind(&word.name);
                resolver.declaration(symbol, word.range, Access::Write);
                value.into_iter().for_each(|value| resolver.link(symbol, value, true));
            }
            let mut declared = Vec::new();
            for &(operand, outer) in &operands {
                let Some(word) = &operand.connector else {
                    connectors.extend(outer);
                    continue;
                };
                let known = resolver.names.blocks[resolver.block].names.get(&word.name).map(|known| known.0);
                let inner = known.unwrap_or_else(|| resolver.entity(&word.name, NameKind::Argument));
                resolver.declaration(inner, word.range, Access::Neither);
                resolver.make_known(inner, 0);
                outer.into_iter().for_each(|outer| resolver.link(inner, outer, true));
                declared.push((inner, operand, outer));
            }
            for (inner, operand, outer) in declared {
                operand.declared.iter().for_each(|declared| resolver.describe(&[inner], declared));
                resolver.share_structure(inner, outer);
                connectors.push(inner);
            }
            resolver.region(body);
        });
        connectors
    }

    /// Gives what the value is, if it is a name alone.
    pub(super) fn plain_value(&mut self, value: &Expr) -> Option<Id> {
        self.place(value, Access::Read).filter(|_| value.as_name().is_some())
    }

    fn edge(&mut self, statement: &'a Statement, block: usize) {
        let Kind::Edge { source, destination, memlet } = &statement.kind else { return };
        let ends = [(source, Access::Read), (destination, Access::Write)];
        let blocks = ends.map(|(end, access)| self.end(end, access, block));
        let is_written = ast::picked(node_and_connector(destination).0).is_some();
        self.within(blocks.into_iter().fold(block, usize::max), |resolver| {
            memlet.iter().for_each(|it| _ = resolver.place(it, if is_written { Access::Write } else { Access::Read }));
            resolver.attributes(&statement.attributes);
        });
    }

    /// Gives the block that the edge lies in at this end.
    fn end(&mut self, end: &Expr, access: Access, block: usize) -> usize {
        let (node, connector) = node_and_connector(end);
        let (named, is_exit) = match ast::picked(node) {
            Some((entry, "exit")) if entry.as_name().is_some() => (entry, true),
            Some(_) => {
                let block = node.dotted_name().and_then(|name| self.wiring.picks.get(&name).copied()).unwrap_or(block);
                self.within(block, |resolver| resolver.place(node, access));
                return block;
            }
            None => (node, false),
        };
        let Some(&label) = named.as_name().and_then(|name| self.wiring.labels.get(name)) else { return block };
        self.mention(label, named.range(), Access::Neither, Certainty::Sure);
        let (around, inside) = self.wiring.blocks[&label];
        if let Some(name) = connector {
            // A nested graph also has a connector for the outer data that it mentions.
            let captured =
                self.within(around, |it| it.find(name)).filter(|it| self.names.entities[it.0].kind.is_data());
            let named = self.names.part(label, name).or(captured.map(|(data, _)| data));
            if let Some((entity, range)) = named.zip(self.last_name(end.range(), name)) {
                self.mention(entity, range, Access::Neither, Certainty::Sure);
            }
        }
        inside.filter(|_| is_exit == (access == Access::Write)).unwrap_or(around)
    }
}

fn node_and_connector(end: &Expr) -> (&Expr, Option<&Name>) {
    match end.kind() {
        ExprKind::Attribute(node, connector) if ast::picked(end).is_none() => (node, Some(connector)),
        _ => (end, None),
    }
}
