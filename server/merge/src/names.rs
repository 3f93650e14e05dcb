//! Visits every name of a program, with the declaration that it means if text need not keep that name.

mod dataflow;
mod rewrite;

use std::mem::take;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use sdfg_ir::{
    BlockId, BlockKind, Code, Data, DataKind, Expr, Extras, Graph, GraphId, Name, NodeId, Program, Region, Statement,
    StatementKind,
};
use sdfg_text::is_generated_name;

use dataflow::Flow;
pub use rewrite::expression as rewrite;

/// Metadata, whose words are not the graph's names.
const OF_THE_PAST: [&str; 4] = ["guid", "debuginfo", "orig_sdfg", "transformation_hist"];

/// What declares names that text need not keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    /// Of generated transients.
    Graph(GraphId),
    /// Of generated parameters, dynamic range inputs, or a Python tasklet's connectors.
    Node(BlockId, NodeId),
    /// Of the `x` in a scope's `IN_x` and `OUT_x`.
    Passage(BlockId, NodeId),
}

pub struct Mention<'a> {
    pub name: &'a Name,
    /// `None` for a name that text keeps.
    pub owner: Option<Owner>,
    /// It stands where it cannot be replaced, such as in C++.
    pub is_fixed: bool,
}

/// Gives a name's replacement, if it has one.
pub type Visit<'a> = dyn FnMut(GraphId, Mention) -> Option<Name> + 'a;

/// Visits declarations and uses alike. Code keeps its old [`Code::text`].
pub fn rename(program: &mut Program, visit: &mut Visit) {
    let graphs: Vec<_> = program.graphs.iter().map(|(id, graph)| (id, program.blocks_within(&graph.body))).collect();
    for (id, blocks) in graphs {
        let graph = &mut program.graphs[id];
        let generated = graph.data.iter().filter(|(name, data)| data.transient && is_generated_name(name));
        let transients = generated.map(|(name, _)| name.clone()).collect();
        let mut renamer = Renamer { graph: id, transients, in_descriptors: FxHashSet::default(), flow: None, visit };
        renamer.declarations(graph);
        for block in blocks {
            renamer.extras(&program.blocks[block].extras);
            renamer.block(block, &mut program.blocks[block].kind);
        }
    }
}

/// The statements of code whose every name is in them.
pub fn parsed(code: &Code) -> Option<&[Statement]> {
    let mut is_whole = true;
    for statement in code.statements.as_deref()? {
        statement.walk(&mut |inner| is_whole &= !matches!(inner.kind, StatementKind::Other(_)));
    }
    code.statements.as_deref().filter(|_| is_whole)
}

struct Renamer<'a, 'v> {
    graph: GraphId,
    transients: FxHashSet<Name>,
    /// The sizes of a map's own data may name its parameters, and do not say which map's.
    in_descriptors: FxHashSet<Name>,
    /// Of the state being visited.
    flow: Option<Flow>,
    visit: &'a mut Visit<'v>,
}

impl Renamer<'_, '_> {
    fn declarations(&mut self, graph: &mut Graph) {
        for (name, mut data) in take(&mut graph.data) {
            self.descriptor(&mut data);
            graph.data.insert(self.data_name(&name).unwrap_or(name), data);
        }
        graph.symbols.keys().for_each(|name| _ = self.in_descriptors.remove(name));
        for name in graph.symbols.keys().chain(graph.constants.keys()).chain(&graph.argument_names) {
            self.mention(name, true);
        }
        let hooks = [&mut graph.global_code, &mut graph.init_code, &mut graph.exit_code];
        hooks.into_iter().flat_map(|hook| hook.values_mut()).for_each(|code| self.code(code));
        self.extras(&graph.extras);
        self.region(&mut graph.body);
    }

    fn descriptor(&mut self, data: &mut Data) {
        self.extras(&data.extras);
        let lists = [&mut data.shape, &mut data.strides, &mut data.offset];
        let mut sizes: Vec<_> = lists.into_iter().flatten().collect();
        sizes.extend([&mut data.total_size, &mut data.start_offset]);
        match &mut data.kind {
            DataKind::Stream { buffer_size } => sizes.push(buffer_size),
            DataKind::Structure { members } => members.values_mut().for_each(|member| self.descriptor(member)),
            DataKind::Containers { element: Some(element) } => self.descriptor(element),
            _ => {}
        }
        for size in sizes {
            size.walk(&mut |part| self.in_descriptors.extend(part.as_name().cloned()));
            self.expression(size);
        }
    }

    fn block(&mut self, id: BlockId, kind: &mut BlockKind) {
        match kind {
            BlockKind::State(state) => self.state(id, state),
            BlockKind::Loop(repeated) => {
                repeated.variable.iter().for_each(|name| _ = self.mention(name, true));
                repeated.init.iter_mut().chain(&mut repeated.update).for_each(|code| self.code(code));
                self.expression(&mut repeated.condition);
                self.region(&mut repeated.body);
            }
            BlockKind::Conditional(branches) => {
                for branch in branches {
                    self.extras(&branch.extras);
                    branch.condition.iter_mut().for_each(|condition| self.expression(condition));
                    self.region(&mut branch.body);
                }
            }
            BlockKind::Region(_, region) => self.region(region),
            BlockKind::Break | BlockKind::Continue | BlockKind::Return | BlockKind::Unknown(_) => {}
        }
    }

    fn region(&mut self, region: &mut Region) {
        for transition in &mut region.transitions {
            self.extras(&transition.extras);
            transition.condition.iter_mut().for_each(|condition| self.expression(condition));
            for (name, value) in &mut transition.assignments {
                self.mention(name, true);
                self.expression(value);
            }
        }
    }

    fn report(&mut self, name: &Name, owner: Option<Owner>, is_fixed: bool) -> Option<Name> {
        (self.visit)(self.graph, Mention { name, owner, is_fixed })
    }

    fn transient_owner(&self, name: &str) -> Option<Owner> {
        self.transients.contains(name).then_some(Owner::Graph(self.graph))
    }

    /// The name of data, which is dotted for a structure's member.
    fn data_name(&mut self, name: &Name) -> Option<Name> {
        match name.split_once('.').filter(|_| !self.transients.contains(name)) {
            Some((whole, member)) => Some(format!("{}.{member}", self.data_name(&whole.into())?).into()),
            None => self.report(name, self.transient_owner(name), false),
        }
    }

    fn mention(&mut self, name: &Name, is_fixed: bool) -> Option<Name> {
        let owner = self.local_owner(name).unwrap_or_else(|| self.transient_owner(name));
        self.report(name, owner, is_fixed)
    }

    fn in_expression(&mut self, name: &Name, is_parameter: bool) -> Option<Name> {
        if is_parameter { self.report(name, None, false) } else { self.mention(name, false) }
    }

    fn expression(&mut self, expr: &mut Expr) {
        rewrite::expression(expr, &mut |name, is_parameter| self.in_expression(name, is_parameter));
    }

    fn words(&mut self, code: &Code) {
        code.words().for_each(|word| _ = self.mention(&word.into(), true));
    }

    /// Any of their words may be a name.
    fn extras(&mut self, extras: &Extras) {
        for (_, json) in extras.iter().filter(|(key, _)| !OF_THE_PAST.contains(&key.as_str())) {
            self.words(&Code { text: json.replace("\\n", " ").replace("\\t", " ").into(), ..Code::default() });
        }
    }

    fn code(&mut self, code: &mut Code) {
        let Some(statements) = parsed(code) else {
            return self.words(code);
        };
        let mut statements = statements.to_vec();
        rewrite::statements(&mut statements, &mut |name, is_parameter| self.in_expression(name, is_parameter));
        code.statements = Some(Arc::from(statements));
    }
}
