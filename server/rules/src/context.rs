//! What a check sees of a graph and of each of its states.

use rustc_hash::FxHashSet;
use sdfg_analysis::{Constants, Facts, Paths};
use sdfg_ir::Scopes;
use sdfg_ir::{
    Block, BlockId, BlockKind, Code, DType, Data, EdgeId, Expr, ExprKind, Graph, GraphId, Location, Name, NameMap,
    Nested, Node, NodeId, NodeKind, Part, Program, State, Transition,
};

use crate::side::{Side, edges_at};

#[derive(Clone)]
pub(crate) struct InGraph<'a> {
    pub program: &'a Program,
    pub facts: &'a Facts,
    pub id: GraphId,
    pub graph: &'a Graph,
    pub states: Vec<InState<'a>>,
    pub constants: Constants<'a>,
}

#[derive(Clone, Copy)]
pub(crate) struct InState<'a> {
    pub graph: &'a Graph,
    pub block: BlockId,
    pub state: &'a State,
    pub scopes: &'a Scopes,
    pub paths: &'a Paths,
    /// Whether checks may rely on which scope each node lies in.
    pub has_sound_scopes: bool,
}

/// An expression or statement that decides what runs next.
pub(crate) struct Control<'a> {
    pub location: Location,
    pub text: ControlText<'a>,
}

pub(crate) enum ControlText<'a> {
    Expr(&'a Expr),
    Code(&'a Code),
}

impl<'a> InGraph<'a> {
    pub fn new(
        program: &'a Program,
        facts: &'a Facts,
        id: GraphId,
        values: &'a NameMap<i64>,
        has_sound_scopes: fn(&InState) -> bool,
    ) -> Self {
        let graph = &program[id];
        let states = program.states(id).map(|(block, state)| {
            let (scopes, paths) = (facts.scopes(block), facts.paths(block));
            let at = InState { graph, block, state, scopes, paths, has_sound_scopes: false };
            InState { has_sound_scopes: has_sound_scopes(&at), ..at }
        });
        Self { program, facts, id, graph, states: states.collect(), constants: Constants::new(program, facts, values) }
    }

    /// The node that holds this graph.
    pub fn caller(&self) -> Option<(&'a Node, &'a Nested)> {
        let caller = self.facts.caller(self.id)?;
        let node = &self.program[caller.state].state()?.flow[caller.node];
        match &node.kind {
            NodeKind::Nested(nested) => Some((node, nested)),
            _ => None,
        }
    }

    /// Whether text made the graph of control flow within a map.
    pub fn is_inferred(&self) -> bool {
        self.caller().is_some_and(|(node, _)| node.label.is_empty())
    }

    /// Whether the graph needs a value for a name that it does not declare, which has a rule of its own.
    pub fn is_undefined(&self, name: &Name) -> bool {
        !self.graph.symbols.contains_key(name) && self.facts.free_symbols(self.id).binary_search(name).is_ok()
    }

    /// At any depth of regions.
    pub fn blocks(&self) -> impl Iterator<Item = &'a Block> {
        let program = self.program;
        program.blocks_within(&self.graph.body).into_iter().map(move |id| &program[id])
    }

    /// At any depth of regions.
    pub fn transitions(&self) -> impl Iterator<Item = &'a Transition> {
        self.program.regions(self.id).flat_map(|region| &region.transitions)
    }

    /// This graph and those around it, innermost first.
    pub fn outward(&self) -> impl Iterator<Item = &'a Graph> {
        let (program, facts) = (self.program, self.facts);
        std::iter::successors(Some(self.id), move |&id| Some(facts.caller(id)?.graph)).map(move |id| &program[id])
    }

    /// The words of the C++ that this graph and those around it bring along, and the names of their structs.
    pub fn own_cpp_words(&self) -> FxHashSet<&'a str> {
        let of_graphs = self.outward().flat_map(|graph| graph.global_code.values());
        let of_tasklets = self.states.iter().flat_map(|state| state.nodes()).filter_map(|(_, node)| match &node.kind {
            NodeKind::Tasklet(tasklet) => Some(&tasklet.global_code),
            _ => None,
        });
        let structs = self.graph.data.values().filter_map(|data| match &data.dtype {
            DType::Struct(definition) => Some(definition.name.as_str()),
            _ => None,
        });
        of_graphs.chain(of_tasklets).flat_map(Code::words).chain(structs).collect()
    }

    /// The conditions and assignments of all transitions, loops and conditionals.
    pub fn controls(&self) -> Vec<Control<'a>> {
        let mut found = Vec::new();
        let mut add = |location, text| found.push(Control { location, text });
        for transition in self.transitions() {
            let values = transition.assignments.iter().map(|(name, value)| (Part::Assignment(name.clone()), value));
            for (part, expr) in transition.condition.iter().map(|expr| (Part::Condition, expr)).chain(values) {
                add(transition.origin.part(part), ControlText::Expr(expr));
            }
        }
        for block in self.blocks() {
            match &block.kind {
                BlockKind::Loop(repeated) => {
                    add(block.origin.part(Part::Condition), ControlText::Expr(&repeated.condition));
                    for (part, code) in [(Part::Init, &repeated.init), (Part::Update, &repeated.update)] {
                        code.iter().for_each(|code| add(block.origin.part(part.clone()), ControlText::Code(code)));
                    }
                }
                BlockKind::Conditional(branches) => {
                    for (branch, condition) in branches.iter().filter_map(|b| Some((b, b.condition.as_ref()?))) {
                        add(branch.origin.part(Part::Condition), ControlText::Expr(condition));
                    }
                }
                _ => {}
            }
        }
        found
    }
}

impl Control<'_> {
    pub fn names(&self, visit: &mut sdfg_analysis::names::Visit) {
        match self.text {
            ControlText::Expr(expr) => sdfg_analysis::names::in_expr(expr, visit),
            ControlText::Code(code) => sdfg_analysis::names::in_code(code, visit),
        }
    }
}

impl<'a> InState<'a> {
    pub fn node(&self, id: NodeId) -> &'a Node {
        &self.state.flow[id]
    }

    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &'a Node)> {
        self.state.flow.node_indices().map(|id| (id, self.node(id)))
    }

    pub fn edges(&self) -> impl Iterator<Item = (EdgeId, &'a sdfg_ir::Edge)> {
        self.state.flow.edge_indices().map(|id| (id, &self.state.flow[id]))
    }

    /// The edges at a node's connectors, inputs first, each with the connector.
    pub fn connected(&self, id: NodeId) -> impl Iterator<Item = (EdgeId, &'a Name, Side)> {
        let state = self.state;
        edges_at(state, id).filter_map(move |(edge, side)| Some((edge, side.connector(&state.flow[edge])?, side)))
    }

    /// The data of an access node, if it is declared.
    pub fn data_at(&self, id: NodeId) -> Option<(&'a Name, &'a Data)> {
        let name = &self.node(id).access()?.data;
        Some((name, self.graph.find_data(name)?))
    }

    /// The data that an edge's memlet names, if it is declared.
    pub fn data_on(&self, id: EdgeId) -> Option<(&'a Name, &'a Data)> {
        let name = self.state.flow[id].memlet.data.as_ref()?;
        Some((name, self.graph.find_data(name)?))
    }

    /// Whether its paths and scopes can be trusted: nothing is missing, and there is no cycle.
    pub fn is_whole(&self) -> bool {
        !self.state.damaged && !self.scopes.is_cyclic()
    }

    /// Whether a memlet's path only says what a view looks at, or sets a reference.
    pub fn is_alias(&self, id: EdgeId) -> bool {
        let (first, last) = (&self.state.flow[self.paths.first(id)], &self.state.flow[self.paths.last(id)]);
        let (source, destination) = self.paths.ends(self.state, id);
        let is_view = |node| self.data_at(node).is_some_and(|(_, data)| data.is_view());
        let marked = |connector: &Option<Name>| matches!(connector.as_deref(), Some("views" | "set"));
        self.node(source).access().is_some()
            && self.node(destination).access().is_some()
            && (marked(&first.source_connector)
                || marked(&last.destination_connector)
                || is_view(source)
                || is_view(destination))
    }
}

/// Each subscript of a plain name in some code, with that name and the number of indices.
pub(crate) fn subscripts(code: &Code) -> Vec<(&Name, &Expr, usize)> {
    let mut found = Vec::new();
    sdfg_analysis::names::for_each_expr(code, |expr| {
        expr.walk(&mut |inner| {
            if let ExprKind::Subscript(base, indices) = inner.kind() {
                found.extend(base.as_name().map(|name| (name, inner, indices.len())));
            }
        })
    });
    found
}
