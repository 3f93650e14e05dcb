//! How the data of a nested graph lies within that of the graph around it.

use sdfg_ir::poly::Poly;
use sdfg_ir::{
    Binding, BlockId, Connected, Data, DataKind, EdgeId, Expr, Graph, GraphId, Memlet, Name, Nested, NodeId, NodeKind,
    Program, State,
};

/// Where a node lies. Unlike a [`Call`], it can be kept while the program changes.
#[derive(Clone, Copy)]
pub struct Site {
    pub graph: GraphId,
    pub block: BlockId,
    pub node: NodeId,
}

pub struct Call<'a> {
    pub outer: &'a Graph,
    pub inner: &'a Graph,
    pub nested: &'a Nested,
    pub state: &'a State,
    pub node: NodeId,
}

/// An edge of the node whose data both graphs declare.
pub struct Operand<'a> {
    pub edge: EdgeId,
    pub is_input: bool,
    pub connector: &'a Name,
    pub memlet: &'a Memlet,
    pub inner: &'a Data,
    pub outer: &'a Data,
}

impl<'a> Call<'a> {
    /// `None` unless the node is a nested graph.
    pub fn at(program: &'a Program, Site { graph, block, node }: Site) -> Option<Self> {
        let state = program[block].state()?;
        let NodeKind::Nested(nested) = &state.flow[node].kind else { return None };
        Some(Self { outer: &program[graph], inner: &program[nested.graph], nested, state, node })
    }

    pub fn operands(&self) -> impl Iterator<Item = Operand<'a>> {
        self.state.connected(self.node).filter_map(|Connected { edge, connector, is_input }| {
            let memlet = &self.state.flow[edge].memlet;
            let (inner, outer) = (self.inner.find_data(connector)?, self.outer.find_data(memlet.data.as_ref()?)?);
            Some(Operand { edge, is_input, connector, memlet, inner, outer })
        })
    }

    pub fn same_layout(&self, Operand { inner, outer, .. }: &Operand) -> bool {
        let mut pairs = inner.shape.iter().zip(&outer.shape).chain(inner.strides.iter().zip(&outer.strides));
        inner.rank() == outer.rank()
            && pairs.all(|(inner, outer)| match (self.in_outer_names(inner), Poly::of_names(outer)) {
                (Some(inner), Some(outer)) => inner == outer,
                _ => inner == outer,
            })
    }

    /// Whether the inner graph sees something else than the whole outer data, which is all that 2.0 can pass.
    pub fn needs_view(&self, operand: &Operand) -> bool {
        let Operand { inner, outer, .. } = operand;
        let is_one_element = |data: &Data| matches!(&data.shape[..], [extent] if extent.as_int() == Some(1));
        let is_same = match (&inner.kind, &outer.kind) {
            (DataKind::Scalar, _) => is_one_element(outer),
            _ if self.nested.binding == Binding::Whole => return false,
            (_, DataKind::Scalar) => is_one_element(inner),
            (DataKind::Structure { .. }, outer) => return matches!(outer, DataKind::Containers { .. }),
            _ => self.same_layout(operand),
        };
        let is_reinterpreted = self.nested.binding == Binding::Window && inner.dtype != outer.dtype;
        !is_same || is_reinterpreted || !inner.is_scalar() && !operand.starts_at_origin()
    }

    fn in_outer_names(&self, inner: &Expr) -> Option<Poly<Name>> {
        Poly::from_expr(inner, &mut |leaf| {
            let name = leaf.dotted_name()?;
            self.nested.symbol_mapping.get(&name).map_or(Some(Poly::variable(name.clone())), Poly::of_names)
        })
    }
}

impl Operand<'_> {
    /// Whether the memlet's first element is that of the outer data.
    pub fn starts_at_origin(&self) -> bool {
        let mut ranges = self.memlet.subset.iter().flat_map(|subset| &subset.0).zip(&self.outer.offset);
        ranges.all(|(range, offset)| match (range.start.as_int(), offset.as_int()) {
            (Some(start), Some(offset)) => start.checked_add(offset) == Some(0),
            _ => Poly::of_names(&range.start).zip(Poly::of_names(offset)).is_some_and(|(a, b)| (a + b).is(0)),
        })
    }
}
