//! Control flow, and the statements of states.

use std::collections::HashMap;

use sdfg_ir::{Expr, ExprKind, Name, TextRange};
use sdfg_syntax::ast::{Clause, Declared, Statement, StatementKind as Kind, Word};
use sdfg_text::is_control;

use super::resolver::Resolver;
use super::{Access, Certainty, Id, NameKind};
use crate::scan::slice;

impl<'a> Resolver<'a> {
    /// Blocks that run one after the other. Their declarations join the current block of names.
    pub(super) fn region(&mut self, body: &'a [Statement]) {
        self.hoist(body);
        let mut labels: HashMap<&Name, Id> = HashMap::new();
        for word in body.iter().flat_map(|statement| &statement.label) {
            let label = self.define(word, NameKind::Label, Access::Neither);
            labels.entry(&word.name).or_insert(label);
        }
        for statement in body {
            if let Kind::Goto { target, .. } = &statement.kind
                && let Some(&label) = labels.get(&target.name)
            {
                self.mention(label, target.range, Access::Neither, Certainty::Sure);
            }
            self.in_state(|resolver| resolver.statement(statement, None));
        }
    }

    /// Of a state or a map.
    pub(super) fn dataflow(&mut self, body: &'a [Statement], range: TextRange) {
        if body.iter().any(is_control) {
            return self.in_nested_graph(range, |resolver| resolver.region(body));
        }
        self.hoist(body);
        for statement in body {
            let label = statement.label.as_ref().map(|word| self.label_node(word));
            self.statement(statement, label);
        }
    }

    fn hoist(&mut self, body: &'a [Statement]) {
        let declarations = body.iter().filter_map(|statement| match &statement.kind {
            Kind::Declaration(declaration) if declaration.keyword != Some(Declared::Let) => Some(declaration),
            _ => None,
        });
        self.declare_all(declarations.collect(), NameKind::Data);
    }

    fn statement(&mut self, statement: &'a Statement, label: Option<Id>) {
        let range = statement.range;
        match &statement.kind {
            Kind::Declaration(declaration) if declaration.keyword == Some(Declared::Let) => {
                self.initialized(declaration)
            }
            Kind::Declaration(_) | Kind::Block(_) | Kind::Break | Kind::Continue | Kind::Return | Kind::Stop => {}
            Kind::Code(code) => self.foreign_code(code),
            Kind::State { body, .. } => self.in_block(range, |resolver| resolver.dataflow(body, range)),
            Kind::Region(body) => self.in_block(range, |resolver| resolver.region(body)),
            Kind::ForIn { variable, range: counted, body } => {
                self.read(counted);
                return self.repeated(statement, Some((variable, counted)), |resolver| resolver.region(body));
            }
            Kind::For { init, condition, update, body } => {
                let variable = match init {
                    Some(Clause::Assign { target, value, .. }) => {
                        self.read(value);
                        Some((target, value))
                    }
                    _ => None,
                };
                return self.repeated(statement, variable, |resolver| {
                    init.iter().filter(|_| variable.is_none()).chain(update).for_each(|it| resolver.clause(it));
                    resolver.read(condition);
                    resolver.in_block(range, |resolver| resolver.region(body));
                });
            }
            Kind::If(branches) => {
                for branch in branches {
                    branch.condition.iter().for_each(|condition| self.read(condition));
                    self.attributes(&branch.attributes);
                    self.in_block(branch.range, |resolver| resolver.region(&branch.body));
                }
            }
            Kind::Set(assignments) => self.set(assignments),
            Kind::Goto { condition, assignments, .. } => {
                condition.iter().for_each(|condition| self.read(condition));
                self.set(assignments);
            }
            Kind::Assign { target, value, .. } => {
                self.read(value);
                let assigned = self.place(target, Access::Write).map(|entity| &self.names.entities[entity]);
                if let Some(symbol) = assigned.filter(|entity| entity.kind == NameKind::Symbol) {
                    self.bind(&symbol.name.clone());
                }
            }
            Kind::Call(call) => self.read(call),
            Kind::Copy { source, destination } => {
                self.read(source);
                self.place(destination, Access::Write);
            }
            Kind::Bind { alias, writes, data } => {
                let alias = self.place(alias, Access::Neither);
                let data = self.place(data, if *writes { Access::Write } else { Access::Read });
                alias.zip(data).into_iter().for_each(|(alias, data)| self.link(alias, data, false));
            }
            Kind::Broken(broken, body) => self.in_block(range, |resolver| {
                resolver.broken(broken);
                body.iter().for_each(|body| resolver.region(body));
            }),
            _ => return self.node(statement, label),
        }
        self.attributes(&statement.attributes);
    }

    /// A loop's variable is its own, unless the graph also has that symbol outside the loop.
    fn repeated(&mut self, statement: &'a Statement, variable: Option<(&Word, &Expr)>, walk: impl FnOnce(&mut Self)) {
        self.in_block(statement.range, |resolver| {
            if let Some((word, first)) = variable {
                let first = if let ExprKind::Slice { start: Some(start), .. } = first.kind() { start } else { first };
                // The loops that share a name share its type, which a fraction decides for them all.
                if !resolver.is_whole(first) {
                    let symbol = resolver.symbol(&word.name);
                    resolver.names.entities[symbol].declaration.get_or_insert(word.range);
                }
                let outer = resolver.find(&word.name).filter(|(_, is_own)| *is_own);
                let counter = resolver.declare(word, NameKind::Counter, Access::Write);
                if let Some((outer, _)) = outer.filter(|it| resolver.names.entities[it.0].kind == NameKind::Counter) {
                    resolver.link(counter, outer, true);
                }
                resolver.bind(&word.name);
                resolver.frames.last_mut().into_iter().for_each(|frame| frame.loop_variables.push(counter));
            }
            resolver.attributes(&statement.attributes);
            walk(resolver);
        });
    }

    /// Whether it is evidently an integer.
    fn is_whole(&self, value: &Expr) -> bool {
        let is_integer = |name: &Name| {
            let Some(entity) = self.find(name).map(|(entity, _)| &self.names.entities[entity]) else { return true };
            match entity.written_type {
                Some(written) => slice(self.text, written).trim_start_matches('u').starts_with("int"),
                None => entity.kind == NameKind::Counter || entity.declaration.is_none(),
            }
        };
        !value.any(|part| match part.kind() {
            ExprKind::Name(name, _) => !is_integer(name),
            ExprKind::Call { callee, .. } => {
                !matches!(callee.as_name().map(|it| it.to_lowercase()).as_deref(), Some("min" | "max"))
            }
            kind => matches!(kind, ExprKind::Float(..) | ExprKind::Complex(..) | ExprKind::Attribute(..)),
        })
    }

    fn clause(&mut self, clause: &Clause) {
        match clause {
            Clause::Assign { target, value, .. } => self.set(&[(target.clone(), value.clone())]),
            Clause::Code(code) => self.python(code, false),
        }
    }

    fn set(&mut self, assignments: &[(Word, Expr)]) {
        assignments.iter().for_each(|(_, value)| self.read(value));
        for (word, _) in assignments {
            let own = self.find(&word.name).filter(|(_, is_own)| *is_own);
            let symbol = own.map_or_else(|| self.symbol(&word.name), |(entity, _)| entity);
            self.bind(&word.name);
            match self.names.entities[symbol].declaration {
                Some(_) => self.mention(symbol, word.range, Access::Write, Certainty::Sure),
                None => self.declaration(symbol, word.range, Access::Write),
            }
        }
    }
}
