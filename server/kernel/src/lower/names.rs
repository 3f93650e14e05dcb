//! What the names of one graph stand for.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_analysis::Facts;
use sdfg_ir::{BlockKind, Graph, GraphId, Name, Prim, Program, StatementKind};

use super::data::Array;
use super::homes::Homes;
use super::{Lowerer, Result};
use crate::{Index, Label, Layout, Place, Role, Ty, Value, ValueKind, VarId, Variable, Window};

pub(super) struct Frame<'p> {
    pub id: GraphId,
    pub graph: &'p Graph,
    pub symbols: FxHashMap<Name, Value>,
    /// The parameters of the scopes around the current node, innermost last. They hide symbols.
    pub parameters: Vec<(Name, Value)>,
    pub data: FxHashMap<Name, Store>,
    /// The views that are bound in the scopes around the current node, latest last.
    pub views: Vec<(Name, Array)>,
    /// Nested graphs see these too.
    pub constants: FxHashMap<Name, Constant>,
    /// The symbols that transitions and loops assign.
    pub assigned: FxHashSet<Name>,
    /// Variables that live as long as the graph runs.
    pub locals: Vec<VarId>,
    pub homes: Homes,
    /// Where `continue` goes in each loop around the current block, innermost last.
    pub loops: Vec<Label>,
    pub end: Option<Label>,
}

#[derive(Clone)]
pub(super) enum Store {
    /// A variable, laid out as the descriptor says.
    Own(VarId),
    /// Part of a variable of an outer graph.
    Borrowed(Window),
}

#[derive(Clone)]
pub(super) enum Constant {
    Scalar(Value),
    Array(Window),
}

impl<'p> Frame<'p> {
    pub fn new(program: &'p Program, facts: &Facts, id: GraphId) -> Self {
        Self {
            id,
            graph: &program[id],
            symbols: FxHashMap::default(),
            parameters: Vec::new(),
            data: FxHashMap::default(),
            views: Vec::new(),
            constants: FxHashMap::default(),
            assigned: assigned_symbols(program, id),
            locals: Vec::new(),
            homes: Homes::of(program, facts, id),
            loops: Vec::new(),
            end: None,
        }
    }
}

fn assigned_symbols(program: &Program, graph: GraphId) -> FxHashSet<Name> {
    let transitions = program.regions(graph).flat_map(|region| &region.transitions);
    let mut assigned: FxHashSet<_> = transitions.flat_map(|it| &it.assignments).map(|it| it.0.clone()).collect();
    for block in program.blocks_within(&program[graph].body) {
        let BlockKind::Loop(repeated) = &program[block].kind else { continue };
        let code = repeated.init.iter().chain(&repeated.update).flat_map(|code| code.statements.as_deref());
        for statement in code.flatten() {
            let targets = match &statement.kind {
                StatementKind::Assign { targets, .. } => targets.as_slice(),
                StatementKind::Update { target, .. } => std::slice::from_ref(target),
                _ => &[],
            };
            assigned.extend(targets.iter().filter_map(|target| target.as_name().cloned()));
        }
    }
    assigned
}

impl Lowerer<'_> {
    pub(super) fn define_constants(&mut self) -> Result<()> {
        let graph = self.frame.graph;
        for (name, constant) in &graph.constants {
            let (descriptor, origin) = (&constant.descriptor, constant.descriptor.origin);
            let ty = self.ty(&descriptor.dtype, name, origin)?;
            let values =
                constant.values.iter().map(|value| self.value(value).and_then(|value| self.convert(value, ty)));
            let mut values = values.collect::<Result<Vec<_>>>()?;
            let layout = Layout::row_major(self.indices(&descriptor.shape)?);
            if !layout.size.is(values.len() as i64) || values.is_empty() {
                return super::unsupported_at(origin, format!("the values of constant `{name}` do not fill its shape"));
            }
            let defined = if descriptor.is_scalar() {
                Constant::Scalar(values.remove(0))
            } else {
                let variable = Variable::new(name.clone(), ty, true, Role::Constant(values), origin);
                Constant::Array(Window::whole(self.variables.add(variable), layout))
            };
            self.frame.constants.insert(name.clone(), defined);
        }
        Ok(())
    }

    /// The value of a scope parameter, a symbol or a scalar constant.
    pub(super) fn symbol(&mut self, name: &Name) -> Result<Option<Value>> {
        let parameter = self.frame.parameters.iter().rfind(|(other, _)| other == name).map(|(_, value)| value);
        if let Some(value) = parameter.or(self.frame.symbols.get(name)) {
            return Ok(Some(value.clone()));
        }
        if self.frame.assigned.contains(name) && !self.frame.graph.data.contains_key(name) {
            let variable = self.symbol_variable(name, Prim::Int64.into())?;
            return Ok(Some(self.load_scalar(variable)));
        }
        Ok(match self.frame.constants.get(name) {
            Some(Constant::Scalar(value)) => Some(value.clone()),
            _ if name == "__dace_comm_rank" => Some(self.world("rank")),
            _ if name == "__dace_comm_size" => Some(self.world("size")),
            _ => None,
        })
    }

    /// The variable of a symbol that the graph assigns. If nothing declares it, its first value gives it a type.
    pub(super) fn symbol_variable(&mut self, name: &Name, first_value: Ty) -> Result<VarId> {
        if let Some(Value { kind: ValueKind::Load(place), .. }) = self.frame.symbols.get(name) {
            return Ok(place.variable);
        }
        let (ty, origin) = match self.frame.graph.symbols.get(name) {
            Some(symbol) => (self.ty(&symbol.dtype, name, symbol.origin)?, symbol.origin),
            None if first_value == Prim::Int32 => (Prim::Int64.into(), self.origin),
            None if first_value == Ty::Deduced => {
                return self.unsupported(format!("nothing gives the symbol `{name}` a type: declare it"));
            }
            None => (first_value, self.origin),
        };
        let variable = self.variables.scalar(name.clone(), ty, origin);
        self.frame.locals.push(variable);
        self.frame.symbols.insert(name.clone(), self.variables.load(Place::scalar(variable)));
        Ok(variable)
    }

    pub(super) fn unknown_size(&mut self) -> Index {
        let variable = self.variables.counter("?", self.origin);
        self.variables[variable].role = Role::Unavailable;
        Index::variable(variable)
    }

    /// Stands for a size that the graph declares and never needs.
    pub(super) fn unavailable_symbol(&mut self, name: &Name) {
        let variable = self.variables.counter(name.clone(), self.origin);
        self.variables[variable].role = Role::Unavailable;
        self.frame.symbols.insert(name.clone(), self.load_scalar(variable));
    }
}
