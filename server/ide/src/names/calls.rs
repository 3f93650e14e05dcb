//! Named graphs, and the calls of them.

use std::collections::{HashMap, HashSet};

use sdfg_ir::{Expr, ExprKind, Name};
use sdfg_syntax::ast::{self, Declared, Operand, Word};

use super::resolver::Resolver;
use super::{Access, Certainty, Id, NameKind};

/// Graphs may call each other in a chain of any length, which the reader refuses long before this.
const DEEPEST_CALL: usize = 2 * sdfg_formats::MAX_NESTING;

pub struct Callee<'a> {
    entity: Id,
    /// Taken when its walk starts.
    unwalked: Option<&'a ast::Graph>,
    /// The block of its symbols, once its walk has ended.
    block: Option<usize>,
    /// The symbols that neither an argument nor its shape gives a value.
    inherited: Vec<Id>,
    types: HashMap<Name, Id>,
}

/// The symbols that a call solves from the shapes of its arguments.
fn solved(graph: &ast::Graph) -> HashSet<&Name> {
    let mut solved = HashSet::new();
    for parameter in &graph.parameters {
        if parameter.keyword == Some(Declared::Symbol) {
            solved.extend(parameter.names.iter().map(|word| &word.name));
        }
        let Some(ExprKind::Subscript(_, sizes)) = parameter.dtype.as_ref().map(Expr::kind) else { continue };
        for size in sizes {
            let mut names = Vec::new();
            size.walk(&mut |part| names.extend(part.as_name()));
            solved.extend(names.first().filter(|_| names.len() == 1));
        }
    }
    solved
}

impl<'a> Resolver<'a> {
    pub(super) fn announce(&mut self, graph: &'a ast::Graph) {
        let entity = self.define(&graph.name, NameKind::Graph, Access::Neither);
        let callee =
            Callee { entity, unwalked: Some(graph), block: None, inherited: Vec::new(), types: HashMap::new() };
        self.callees.insert(graph.name.name.clone(), callee);
    }

    pub(super) fn walk_callee(&mut self, name: &Name) {
        let Some((entity, Some(graph))) = self.callees.get_mut(name).map(|it| (it.entity, it.unwalked.take())) else {
            return;
        };
        let define =
            |it: &ast::TypeParameter| (it.name.name.clone(), self.define(&it.name, NameKind::Type, Access::Neither));
        let own_types = graph.types.iter().map(define).collect();
        let outer_types = std::mem::replace(&mut self.type_parameters, own_types);
        let (block, mut inherited) = self.in_graph(graph.range, false, |resolver| {
            let parameters = resolver.declare_all(graph.parameters.iter().collect(), NameKind::Argument);
            resolver.names.entities[entity].parts = parameters;
            graph.broken.iter().for_each(|parameter| resolver.broken(parameter));
            resolver.attributes(&graph.attributes);
            resolver.region(&graph.body);
        });
        let types = std::mem::replace(&mut self.type_parameters, outer_types);
        let solved = solved(graph);
        inherited.retain(|&symbol| !solved.contains(&self.names.entities[symbol].name));
        self.callees.insert(name.clone(), Callee { entity, unwalked: None, block: Some(block), inherited, types });
    }

    /// A symbol that is solved from a whole dimension is another name for its size.
    fn link_sizes(&mut self, parameter: Id, passed: Id, argument: &Operand) {
        let mut outer = self.names.entities[passed].sizes.clone();
        if let Some(ExprKind::Subscript(_, indices)) = argument.value.as_ref().map(Expr::kind) {
            let kept = |(size, index): (Option<Id>, &Expr)| match index.kind() {
                ExprKind::Slice { start: None, stop: None, step: None } => Some(size),
                ExprKind::Slice { .. } => Some(None),
                _ => None,
            };
            outer = outer.into_iter().zip(indices).filter_map(kept).collect();
        }
        for (inner, outer) in self.names.entities[parameter].sizes.clone().into_iter().zip(outer) {
            inner.zip(outer).into_iter().for_each(|(inner, outer)| self.link(inner, outer, false));
        }
    }

    /// Gives the callee's parameters.
    pub(super) fn call(&mut self, name: &Word, arguments: &'a [Operand], mapping: &[(Word, Expr)]) -> Vec<Id> {
        if self.frames.len() < DEEPEST_CALL {
            self.walk_callee(&name.name);
        }
        let callee = self.callees.get(&name.name).map(|callee| (callee.entity, callee.block, callee.inherited.clone()));
        let (graph, block, mut inherited) = callee.map_or_else(Default::default, |it| (Some(it.0), it.1, it.2));
        graph.into_iter().for_each(|graph| self.mention(graph, name.range, Access::Neither, Certainty::Sure));
        let parameters = graph.map(|graph| self.names.entities[graph].parts.clone()).unwrap_or_default();
        let mut open = parameters.clone();
        for operand in arguments {
            let named = operand.connector.as_ref();
            let position =
                open.iter().position(|&it| named.is_none_or(|word| word.name == self.names.entities[it].name));
            let passed = self.operand(operand, Access::Read);
            let Some(parameter) = position.map(|position| open.remove(position)) else { continue };
            if let Some(passed) = passed {
                // What is passed is mentioned after its indices.
                self.passed.push((self.names.mentions.len() - 1, parameter));
                self.link(parameter, passed, false);
                self.link_sizes(parameter, passed, operand);
            }
            named.into_iter().for_each(|word| self.mention(parameter, word.range, Access::Neither, Certainty::Sure));
        }
        for (word, value) in mapping {
            if let Some(&parameter) = self.callees.get(&name.name).and_then(|it| it.types.get(&word.name)) {
                self.mention(parameter, word.range, Access::Neither, Certainty::Sure);
                self.dtype(value);
                continue;
            }
            let value = self.plain_value(value);
            let Some(&(symbol, _)) = block.and_then(|it| self.names.blocks[it].names.get(&word.name)) else { continue };
            self.mention(symbol, word.range, Access::Write, Certainty::Sure);
            value.into_iter().for_each(|value| self.link(symbol, value, false));
            inherited.retain(|&other| other != symbol);
        }
        self.inherit(&inherited);
        parameters
    }
}

#[cfg(test)]
mod tests {
    use crate::Names;

    #[test]
    fn a_long_chain_of_calls_takes_little_stack() {
        const CALLS: usize = 20_000;
        let resolve = || {
            let callers: String = (0..CALLS).map(|at| format!("sdfg f{at}() {{ call f{}() }}\n", at + 1)).collect();
            let text = format!("{callers}sdfg f{CALLS}() {{}}\n");
            Names::of(&sdfg_syntax::Tree::parse(text.as_str().into()).file().0, &text).mentions.len()
        };
        let mentions = std::thread::Builder::new().stack_size(32 << 20).spawn(resolve).unwrap().join().unwrap();
        assert_eq!(mentions, 2 * CALLS + 1);
    }
}
