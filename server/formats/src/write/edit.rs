//! Small changes to a program, and the parts that they add.

use std::borrow::Cow;

use sdfg_ir::{
    Access, BinaryOp, Block, BlockId, BlockKind, DType, Data, Edge, EdgeId, Expr, ExprKind, Memlet, Name, Node, NodeId,
    NodeKind, Origin, Prim, Program, Range, State, Subset, Symbol,
};

pub fn state_mut<'a>(program: &'a mut Cow<Program>, block: BlockId) -> &'a mut State {
    program.to_mut().blocks[block].state_mut().expect("the block is one of `Program::states`")
}

pub fn empty_state(program: &mut Program, origin: Origin) -> BlockId {
    let kind = BlockKind::State(State::default());
    program.blocks.alloc(Block { origin, label: Name::default(), kind, extras: Vec::new() })
}

pub fn access(origin: Origin, data: &Name) -> Node {
    let kind = NodeKind::Access(Access { data: data.clone(), set_zero: false });
    let (inputs, outputs) = Default::default();
    Node { origin, label: data.clone(), kind, inputs, outputs, extras: Vec::new() }
}

pub fn is_code(state: &State, node: NodeId) -> bool {
    matches!(state.flow[node].kind, NodeKind::Tasklet(_) | NodeKind::Nested(_) | NodeKind::Library(_))
}

/// Leads an edge through a new access node of `data`, from which `onward` moves on. The first half keeps the edge's id.
pub fn insert_access(state: &mut State, id: EdgeId, data: &Name, onward: Memlet) {
    let (source, destination) = (state.source(id), state.destination(id));
    let Some(mut edge) = state.flow.remove_edge(id) else { return };
    let (origin, destination_connector) = (edge.origin, edge.destination_connector.take());
    let between = state.flow.add_node(access(origin, data));
    state.flow.add_edge(source, between, edge);
    state.flow.add_edge(
        between,
        destination,
        Edge { origin, source_connector: None, destination_connector, memlet: onward },
    );
}

/// For a name without a declaration, such as a map's parameter.
pub fn index_symbol(node: &Node) -> Symbol {
    Symbol { origin: node.origin, dtype: DType::Prim(Prim::Int64), assumptions: Vec::new() }
}

/// All the elements of some data.
pub fn whole(data: &Data) -> Subset {
    let less = |value: &Expr, by: &Expr| match (
        value.as_int().zip(by.as_int()).and_then(|(a, b)| a.checked_sub(b)),
        by.as_int(),
    ) {
        (Some(difference), _) => ExprKind::Int(difference, None).into(),
        (_, Some(0)) => value.clone(),
        _ => Expr::binary(BinaryOp::Sub, value.clone(), by.clone()),
    };
    let range = |(extent, offset)| Range {
        last: less(&less(extent, &Expr::int(1)), offset),
        ..Range::index(less(&Expr::int(0), offset))
    };
    Subset(data.shape.iter().zip(&data.offset).map(range).collect())
}
