//! The names that a graph mentions, binds, reads and writes. Those of its nested graphs are not among them.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_analysis::names::{self, Use};
use sdfg_ir::*;

use crate::aliases::{Aliases, root_name};
use crate::conflicts;
use crate::passages::Passages;

#[derive(Default)]
pub struct Usage {
    /// How often expressions and code name each, beside the descriptors.
    pub mentions: FxHashMap<Name, usize>,
    /// What the descriptors name.
    pub in_layouts: FxHashSet<Name>,
    /// Parameters of scopes and assigned symbols, each with its first value.
    pub bound: BTreeMap<Name, Option<Expr>>,
    /// Data that flows out of an access node or is named in an expression.
    pub read: FxHashSet<Name>,
    /// Data that flows into an access node, with the conflict resolution that all its writes share.
    pub written: FxHashMap<Name, Option<Expr>>,
    pub access_nodes: FxHashMap<Name, usize>,
    pub aliases: Aliases,
}

impl Usage {
    pub fn of(graph: &Graph, blocks: &la_arena::Arena<Block>) -> Usage {
        let mut usage = Usage { in_layouts: names_in_layouts(graph), ..Usage::default() };
        let hooks = [&graph.global_code, &graph.init_code, &graph.exit_code].into_iter().flat_map(NameMap::values);
        hooks.for_each(|code| usage.code(code, &|_| false));
        let mut regions = vec![&graph.body];
        while let Some(region) = regions.pop() {
            for transition in &region.transitions {
                usage.expressions(&transition.condition);
                for (name, value) in &transition.assignments {
                    usage.bound.entry(name.clone()).or_insert_with(|| Some(value.clone()));
                    usage.expressions([value]);
                }
            }
            region.blocks.iter().for_each(|&block| usage.block(&blocks[block]));
            regions.extend(region.blocks.iter().rev().flat_map(|&block| blocks[block].regions()));
        }
        usage.read.extend(graph.data.keys().filter(|name| usage.mentions.contains_key(*name)).cloned());
        usage
    }

    pub fn of_state(state: &State) -> Usage {
        let mut usage = Usage::default();
        usage.state(state);
        usage
    }

    pub fn names(&self, name: &str) -> bool {
        self.mentions.contains_key(name) || self.in_layouts.contains(name)
    }

    /// Whether a nested graph takes the data in. It does so with data that it does not use, too.
    pub fn is_input(&self, name: &str) -> bool {
        self.read.contains(name) || !self.written.contains_key(name)
    }

    fn block(&mut self, block: &Block) {
        match &block.kind {
            BlockKind::State(state) => self.state(state),
            BlockKind::Conditional(branches) => self.expressions(branches.iter().flat_map(|branch| &branch.condition)),
            BlockKind::Loop(repeated) => {
                self.expressions([&repeated.condition]);
                for code in repeated.init.iter().chain(&repeated.update) {
                    self.code(code, &|_| false);
                    if let Some((target, value)) = single_assignment(code)
                        && let Some(name) = target.as_name()
                    {
                        self.bound.entry(name.clone()).or_insert_with(|| Some(value.clone()));
                    }
                }
                if let Some(name) = &repeated.variable {
                    self.bound.entry(name.clone()).or_default();
                }
            }
            _ => {}
        }
    }

    fn bindings(&mut self, state: &State) {
        let is_alias = |node: &Node| node.access().is_some() && node.inputs.len() + node.outputs.len() > 0;
        if !state.flow.node_weights().any(is_alias) {
            return;
        }
        let passages = Passages::of(state);
        for leaf in state.flow.edge_indices().filter(|&edge| passages.is_leaf(edge)) {
            let [first, last] =
                [true, false].map(|to_source| &state.flow[passages.outward(leaf, to_source).last().unwrap_or(leaf)]);
            match passages.ends(leaf).map(|node| state.flow[node].access()) {
                [Some(alias), Some(bound)] if first.source_connector.is_some() => {
                    self.aliases.bind(&alias.data, &bound.data)
                }
                [Some(bound), Some(alias)] if last.destination_connector.is_some() => {
                    self.aliases.bind(&alias.data, &bound.data)
                }
                _ => {}
            }
        }
    }

    fn state(&mut self, state: &State) {
        self.bindings(state);
        for id in state.flow.node_indices() {
            self.node(&state.flow[id]);
            let Some(access) = state.flow[id].access() else { continue };
            let root = Name::from(root_name(&access.data));
            *self.access_nodes.entry(root.clone()).or_default() += 1;
            let moves = |edge: &EdgeId| state.flow[*edge].memlet.data.is_some();
            if state.out_edges(id).iter().any(moves) {
                self.read.insert(root.clone());
            }
            for edge in state.in_edges(id).into_iter().filter(moves) {
                let wcr = &state.flow[edge].memlet.wcr;
                let shared = self.written.entry(root.clone()).or_insert_with(|| wcr.clone());
                shared.take_if(|shared| !wcr.as_ref().is_some_and(|wcr| conflicts::same(shared, wcr)));
            }
        }
        for Edge { memlet, .. } in state.flow.edge_weights() {
            self.expressions(memlet.subset.iter().chain(&memlet.other_subset).flat_map(Subset::expressions));
            self.expressions(&memlet.volume);
        }
    }

    fn node(&mut self, node: &Node) {
        node.extras.iter().for_each(|(_, json)| self.words(json));
        match &node.kind {
            NodeKind::Tasklet(tasklet) => {
                let is_own = |name: &str| {
                    node.inputs.contains_key(name)
                        || node.outputs.contains_key(name)
                        || tasklet.ignored_symbols.iter().any(|ignored| ignored == name)
                };
                let codes = [&tasklet.code, &tasklet.global_code, &tasklet.init_code, &tasklet.exit_code];
                codes.into_iter().for_each(|code| self.code(code, &is_own));
            }
            NodeKind::Entry(scope) => {
                self.bound.extend(names::of_scope(node, scope).into_iter().map(|name| (name, None)));
                self.expressions(scope.ranges.expressions());
                match &scope.kind {
                    ScopeKind::Map => {}
                    ScopeKind::Pipeline { init_size, drain_size, iterators } => {
                        self.expressions([init_size, drain_size].into_iter().chain(iterators.values()))
                    }
                    ScopeKind::Consume { condition, chunk_size } => {
                        self.expressions(condition.iter().chain([chunk_size]))
                    }
                }
            }
            NodeKind::Nested(nested) => self.expressions(nested.symbol_mapping.values()),
            NodeKind::Library(library) => match &library.operation {
                Operation::MatMul(it) | Operation::Gemm(it) | Operation::BatchedMatMul(it) | Operation::Gemv(it) => {
                    self.expressions([&it.alpha, &it.beta])
                }
                Operation::TensorTranspose { alpha, beta, .. } => self.expressions([alpha, beta]),
                Operation::Reduce { identity, .. } => self.expressions(identity),
                _ => {}
            },
            _ => {}
        }
    }

    fn mention(&mut self, name: &str) {
        match self.mentions.get_mut(name) {
            Some(count) => *count += 1,
            None => _ = self.mentions.insert(name.into(), 1),
        }
    }

    fn words(&mut self, text: &str) {
        text.split(|c: char| !c.is_alphanumeric() && c != '_').for_each(|word| self.mention(word));
    }

    fn expressions<'a>(&mut self, expressions: impl IntoIterator<Item = &'a Expr>) {
        for expr in expressions {
            match expr.kind() {
                ExprKind::Error(text) => self.words(text),
                _ => names::in_expr(expr, &mut |_, name, _| self.mention(name)),
            }
        }
    }

    fn code(&mut self, code: &Code, is_own: &dyn Fn(&str) -> bool) {
        if !names::is_understood(code) {
            return code.words().filter(|word| !is_own(word)).for_each(|word| self.mention(word));
        }
        names::in_code(code, &mut |usage, name, _| {
            if usage != Use::Write && !is_own(name) {
                self.mention(name);
            }
        });
    }
}

/// The target and the value, if the code is one plain assignment.
pub fn single_assignment(code: &Code) -> Option<(&Expr, &Expr)> {
    match code.statements.as_deref()? {
        [Statement { kind: StatementKind::Assign { targets, value }, .. }] if targets.len() == 1 => {
            Some((&targets[0], value))
        }
        _ => None,
    }
}

pub fn names_in_layouts(graph: &Graph) -> FxHashSet<Name> {
    let mut found = FxHashSet::default();
    let descriptors = graph.data.values().chain(graph.constants.values().map(|constant| &constant.descriptor));
    descriptors.for_each(|data| add_layout(&mut found, data));
    found
}

fn add_layout(found: &mut FxHashSet<Name>, data: &Data) {
    let mut expressions: Vec<&Expr> = data.layout().chain([&data.start_offset]).collect();
    match &data.kind {
        DataKind::Stream { buffer_size } => expressions.push(buffer_size),
        DataKind::Containers { element: Some(element) } => add_layout(found, element),
        DataKind::Structure { members } => {
            let mut within = FxHashSet::default();
            members.values().for_each(|member| add_layout(&mut within, member));
            found.extend(within.into_iter().filter(|name| !members.contains_key(name)));
        }
        _ => {}
    }
    if let DType::Vector(_, lanes) = &data.dtype {
        expressions.push(lanes);
    }
    found.extend(expressions.into_iter().flat_map(names::read_by));
}
