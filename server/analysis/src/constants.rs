//! The values that are known when code is generated.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use sdfg_ir::poly::Poly;
use sdfg_ir::{
    BlockId, Callee, Expr, ExprKind, Function, GraphId, Name, NameMap, NodeId, NodeKind, Program, Range, Schedule,
};

use crate::{Caller, Facts};

#[derive(Clone)]
pub struct Constants<'a> {
    program: &'a Program,
    facts: &'a Facts,
    /// What the user says of the outermost graph's symbols.
    given: &'a NameMap<i64>,
    values: RefCell<FxHashMap<(GraphId, Name), Option<i64>>>,
    fixed: RefCell<FxHashMap<(GraphId, Name), bool>>,
}

impl<'a> Constants<'a> {
    pub fn new(program: &'a Program, facts: &'a Facts, given: &'a NameMap<i64>) -> Self {
        Self { program, facts, given, values: RefCell::default(), fixed: RefCell::default() }
    }

    pub fn program(&self) -> &'a Program {
        self.program
    }

    pub fn value(&self, graph: GraphId, expr: &Expr) -> Option<i64> {
        self.evaluate(graph, &Poly::of_names(expr)?)
    }

    pub fn count(&self, graph: GraphId, range: &Range) -> Option<i64> {
        self.evaluate(graph, &range.count()?)
    }

    pub fn evaluate(&self, graph: GraphId, poly: &Poly<Name>) -> Option<i64> {
        poly.evaluate(&|name| self.of_name(graph, name))
    }

    /// The polynomial with numbers for its constants.
    pub fn folded(&self, graph: GraphId, poly: &Poly<Name>) -> Poly<Name> {
        poly.map(&mut |name| self.of_name(graph, name).map_or_else(|| Poly::variable(name.clone()), Poly::from))
    }

    fn of_name(&self, graph: GraphId, name: &Name) -> Option<i64> {
        if let Some(constant) = self.program[graph].constants.get(name) {
            let [value] = &constant.values[..] else { return None };
            return value.as_int()?.try_into().ok();
        }
        let Some(caller) = self.facts.caller(graph) else { return self.given.get(name).copied() };
        let key = (graph, name.clone());
        if let Some(known) = self.values.borrow().get(&key) {
            return *known;
        }
        let value = match self.mapped(caller, name) {
            Some(outer) => self.value(caller.graph, outer),
            None => self.of_name(caller.graph, name),
        };
        self.values.borrow_mut().insert(key, value);
        value
    }

    fn mapped(&self, caller: Caller, name: &Name) -> Option<&'a Expr> {
        let NodeKind::Nested(nested) = &self.program[caller.state].state()?.flow[caller.node].kind else { return None };
        nested.symbol_mapping.get(name)
    }

    /// A name in `expr` that gets its value only at run time. Unrolling fixes a map's parameters, and a minimum with a
    /// fixed value has that for a bound.
    pub fn varying(&self, graph: GraphId, block: BlockId, scope: Option<NodeId>, expr: &Expr) -> Option<Name> {
        let within = |inner: &Expr| self.varying(graph, block, scope, inner);
        match expr.kind() {
            ExprKind::Name(name, _) => (!self.is_fixed(graph, block, scope, name)).then(|| name.clone()),
            ExprKind::Call { callee, arguments, .. } => {
                let callee = Callee::of(callee);
                let mut names: Vec<Option<Name>> = arguments.iter().map(within).collect();
                if callee == Some(Callee::Function(Function::Min)) && names.contains(&None) {
                    names.clear();
                }
                names.into_iter().flatten().next()
            }
            _ => {
                let mut found = None;
                expr.for_each_child(|child| found = found.take().or_else(|| within(child)));
                found
            }
        }
    }

    fn is_fixed(&self, graph: GraphId, block: BlockId, scope: Option<NodeId>, name: &Name) -> bool {
        let Some(state) = self.program[block].state() else { return false };
        for map in self.facts.scopes(block).outward(scope).filter_map(|entry| state.flow[entry].scope()) {
            if let Some((_, range)) = map.parameters.iter().zip(&map.ranges.0).find(|it| it.0 == name) {
                return map.unroll || map.schedule == Schedule::Unrolled || self.count(graph, range) == Some(1);
            }
        }
        if self.program[graph].constants.contains_key(name) {
            return true;
        }
        let Some(caller) = self.facts.caller(graph) else { return self.given.contains_key(name) };
        let key = (graph, name.clone());
        if let Some(known) = self.fixed.borrow().get(&key) {
            return *known;
        }
        let around = self.facts.scopes(caller.state).parent(caller.node);
        let same = Expr::name(name.clone());
        let outer = self.mapped(caller, name).unwrap_or(&same);
        let is_fixed = self.varying(caller.graph, caller.state, around, outer).is_none();
        self.fixed.borrow_mut().insert(key, is_fixed);
        is_fixed
    }
}
