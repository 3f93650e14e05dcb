//! What a release cannot hold in any form.

use sdfg_ir::{
    Data, DataKind, Device, Diagnostic, EdgeId, Expr, ExprKind, Generation, Graph, Library, Location, Node, NodeId,
    NodeKind, Operation, Origin, Part, Prim, Program, Schedule, Scope, ScopeKind, State, Transition,
};

use super::copies;
use crate::NOT_WRITABLE;
use crate::catalog::class_in;
use crate::version::release;

/// 1.0.2 tells SymPy that these are plain symbols, and then fails on a subscript of one.
const NEVER_SUBSCRIPTED: [&str; 10] = ["E", "I", "N", "O", "Q", "S", "beta", "gamma", "pi", "zeta"];

/// What DaCe loads but gets wrong is refused only in an element that `is_new`.
pub fn refusals(program: &Program, generation: Generation, is_new: &dyn Fn(Origin) -> bool) -> Vec<Diagnostic> {
    let mut check = Check { generation, is_foreign: program.generation != generation, is_new, found: Vec::new() };
    for (id, graph) in program.graphs.iter() {
        graph.data.values().for_each(|data| check.data(data));
        for (block, state) in program.states(id) {
            if state.damaged {
                check.refuse(program[block].origin, "a part of this state could not be read", "mend its errors first");
            }
            state.flow.node_weights().for_each(|node| check.node(graph, node));
            state.flow.edge_indices().for_each(|edge| check.edge(graph, state, edge));
        }
        program.regions(id).flat_map(|region| &region.transitions).for_each(|it| check.transition(graph, it));
    }
    check.found
}

struct Check<'a> {
    generation: Generation,
    /// The program is of the other generation. One of this generation is written as it is, even if DaCe refuses it.
    is_foreign: bool,
    is_new: &'a dyn Fn(Origin) -> bool,
    found: Vec<Diagnostic>,
}

impl Check<'_> {
    fn refuse(&mut self, at: impl Into<Location>, message: impl Into<String>, help: impl Into<String>) {
        self.found.push(Diagnostic::new(&NOT_WRITABLE, at, message).help(help));
    }

    fn lacks(&mut self, at: impl Into<Location>, what: &str, remedy: Option<&str>) {
        let other = if self.generation == Generation::One { 2 } else { 1 };
        let remedy = remedy.map(|remedy| format!("{remedy}, or ")).unwrap_or_default();
        let message = format!("DaCe {} has no {what}", release(self.generation));
        self.refuse(at, message, format!("{remedy}convert with `--dace {other}`"));
    }

    fn is_for_two(&self) -> bool {
        self.generation == Generation::Two
    }

    fn goes_back(&self) -> bool {
        self.is_foreign && !self.is_for_two()
    }

    fn data(&mut self, data: &Data) {
        if self.is_for_two() && data.storage.owner() == Some(Device::Fpga) {
            self.lacks(data.origin.part(Part::Storage), &format!("storage `{}`", data.storage), None);
        }
        if self.goes_back() && matches!(data.dtype.prim(), Some(Prim::BFloat16 | Prim::Float8E4M3 | Prim::Float8E5M2)) {
            self.lacks(data.origin.part(Part::DType), &format!("dtype `{}`", data.dtype), None);
        }
        if self.is_for_two() && data.strides.iter().any(copies::is_negative) && (self.is_new)(data.origin) {
            self.lacks(data.origin, "negative strides", Some("assign the elements to a transient first"));
        }
        if self.goes_back() && data.shape.iter().any(Expr::has_undefined) {
            self.lacks(data.origin.part(Part::Shape), "size `?`", Some("name a symbol for it"));
        }
        match &data.kind {
            DataKind::Structure { members } => members.values().for_each(|member| self.data(member)),
            DataKind::Containers { element: Some(element) } => self.data(element),
            _ => {}
        }
    }

    fn transition(&mut self, graph: &Graph, transition: &Transition) {
        for (name, value) in &transition.assignments {
            let at = transition.origin.part(Part::Assignment(name.clone()));
            if self.is_foreign && self.is_for_two() && graph.data.contains_key(name) {
                self.lacks(at.clone(), "transitions that assign to data", Some("write it with a tasklet"));
            }
            self.subscripts(at, value);
        }
        transition.condition.iter().for_each(|it| self.subscripts(transition.origin.part(Part::Condition), it));
    }

    fn subscripts(&mut self, at: Location, expr: &Expr) {
        let mut taken = None;
        expr.walk(&mut |it| {
            if let ExprKind::Subscript(array, _) = it.kind() {
                taken = taken.or(array.as_name().filter(|name| NEVER_SUBSCRIPTED.contains(&name.as_str())));
            }
        });
        if let Some(name) = taken.filter(|_| self.goes_back()) {
            self.lacks(at, &format!("control flow that reads an array named `{name}`"), Some("rename the array"));
        }
    }

    fn node(&mut self, graph: &Graph, node: &Node) {
        match &node.kind {
            NodeKind::Entry(scope) => self.scope(node, scope),
            NodeKind::Library(library) => self.library(node, library),
            NodeKind::Nested(nested) if self.is_foreign && nested.schedule == Schedule::GpuDefault => {
                self.schedule(node, &nested.schedule)
            }
            NodeKind::Tasklet(_) if self.is_foreign && self.is_for_two() => {
                let inputs = node.inputs.keys().map(|name| (name, Part::InConnector(name.clone())));
                let outputs = node.outputs.keys().map(|name| (name, Part::OutConnector(name.clone())));
                for (name, part) in inputs.chain(outputs) {
                    if graph.declares(name) {
                        let what = format!("connectors that are named as data or a symbol is, like `{name}`");
                        self.lacks(node.origin.part(part), &what, Some("rename the connector"));
                    }
                }
            }
            _ => {}
        }
    }

    fn edge(&mut self, graph: &Graph, state: &State, id: EdgeId) {
        let edge = &state.flow[id];
        if let Some(message) = copies::fault(graph, state, id, self.generation).filter(|_| (self.is_new)(edge.origin)) {
            self.refuse(edge.origin, message, "assign the elements instead, as in `B[...] = A[...]`");
        }
        let is_tasklet = |node: NodeId| matches!(state.flow[node].kind, NodeKind::Tasklet(_));
        let passes_value = edge.source_connector.is_some() && edge.destination_connector.is_some();
        let is_direct = passes_value && [state.source(id), state.destination(id)].into_iter().all(is_tasklet);
        if self.is_foreign && self.is_for_two() && is_direct && edge.memlet.data.is_none() {
            self.lacks(edge.origin, "values that pass between tasklets without data", Some("give the memlet a scalar"));
        }
    }

    fn schedule(&mut self, node: &Node, schedule: &Schedule) {
        use Schedule::*;
        let remedy = match schedule {
            FpgaDevice | FpgaMultiPumped if self.is_for_two() => None,
            Unrolled if self.is_for_two() => Some("make it `Sequential` with `unroll`"),
            GpuDefault if self.is_for_two() => Some("choose `GPU_Device`"),
            GpuChiplet | GpuThreadBlockCluster | GpuWarp if self.goes_back() => None,
            _ => return,
        };
        self.lacks(node.origin.part(Part::Schedule), &format!("schedule `{schedule}`"), remedy);
    }

    fn scope(&mut self, node: &Node, scope: &Scope) {
        self.schedule(node, &scope.schedule);
        match (&scope.kind, &scope.ranges.0[..]) {
            (ScopeKind::Pipeline { .. }, _) if self.is_for_two() => self.lacks(node.origin, "pipelines", None),
            (ScopeKind::Consume { .. }, [range])
                if (range.start.as_int(), range.step.as_int()) == (Some(0), Some(1)) => {}
            (ScopeKind::Consume { .. }, _) => {
                let message = "DaCe numbers the processing elements of a consume scope from 0, in steps of 1";
                self.refuse(node.origin.part(Part::Range), message, "give it one range such as `0:P`");
            }
            _ => {}
        }
    }

    fn library(&mut self, node: &Node, library: &Library) {
        self.schedule(node, &library.schedule);
        if !self.is_foreign {
            return;
        }
        if class_in(&library.class, self.generation).is_none() {
            self.lacks(node.origin, &format!("library node `{}`", library.class_name()), None);
        }
        let transposes = matches!(&library.operation, Operation::MatMul(it) if it.transpose_a || it.transpose_b);
        if self.goes_back() && transposes {
            self.lacks(node.origin, "`MatMul` that transposes", Some("use `Gemm` or `Gemv`"));
        }
        if self.goes_back() && library.class_name() == "Dot" && node.extras.iter().any(|(key, _)| key == "conjugate") {
            self.lacks(node.origin, "`Dot` that conjugates", None);
        }
    }
}
