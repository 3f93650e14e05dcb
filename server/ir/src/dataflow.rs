//! The dataflow of one state: nodes joined by memlets.

use petgraph::Direction;
use petgraph::stable_graph::{EdgeIndex, NodeIndex, StableDiGraph};
use petgraph::visit::EdgeRef;

use crate::{Code, DType, Expr, Extras, GraphId, Library, Name, NameMap, Origin, Schedule, Subset};

pub type NodeId = NodeIndex;
pub type EdgeId = EdgeIndex;

#[derive(Clone, Debug, Default)]
pub struct State {
    /// Ids follow the file's order, and stay valid when other nodes and edges are removed.
    pub flow: StableDiGraph<Node, Edge>,
    pub location: NameMap<Name>,
    /// The reader dropped a node or an edge and reported it, so a check must not report what is missing here.
    pub damaged: bool,
}

impl State {
    pub fn source(&self, edge: EdgeId) -> NodeId {
        self.flow.edge_endpoints(edge).expect("the edge belongs to this state").0
    }

    pub fn destination(&self, edge: EdgeId) -> NodeId {
        self.flow.edge_endpoints(edge).expect("the edge belongs to this state").1
    }

    /// In the file's order.
    pub fn in_edges(&self, node: NodeId) -> Vec<EdgeId> {
        self.edges(node, Direction::Incoming)
    }

    /// In the file's order.
    pub fn out_edges(&self, node: NodeId) -> Vec<EdgeId> {
        self.edges(node, Direction::Outgoing)
    }

    /// The edges at a node's connectors, inputs first.
    pub fn connected(&self, node: NodeId) -> impl Iterator<Item = Connected<'_>> {
        let inputs = self.in_edges(node).into_iter().map(|edge| (edge, &self.flow[edge].destination_connector, true));
        let outputs = self.out_edges(node).into_iter().map(|edge| (edge, &self.flow[edge].source_connector, false));
        let all = inputs.chain(outputs);
        all.filter_map(|(edge, connector, is_input)| Some(Connected { edge, connector: connector.as_ref()?, is_input }))
    }

    fn edges(&self, node: NodeId, direction: Direction) -> Vec<EdgeId> {
        let mut edges: Vec<_> = self.flow.edges_directed(node, direction).map(|edge| edge.id()).collect();
        edges.sort_unstable();
        edges
    }
}

/// An edge, as one of its nodes sees it.
#[derive(Clone, Copy, Debug)]
pub struct Connected<'a> {
    pub edge: EdgeId,
    pub connector: &'a Name,
    pub is_input: bool,
}

/// Connectors by name, each with its type if one is declared.
pub type Connectors = NameMap<Option<DType>>;

#[derive(Clone, Debug)]
pub struct Node {
    pub origin: Origin,
    pub label: Name,
    pub kind: NodeKind,
    pub inputs: Connectors,
    pub outputs: Connectors,
    pub extras: Extras,
}

#[derive(Clone, Debug)]
pub enum NodeKind {
    Access(Access),
    Tasklet(Box<Tasklet>),
    /// Opens a map, a pipeline or a consume scope.
    Entry(Box<Scope>),
    /// Closes the scope of `entry`, which is `None` if the file names no entry node for it.
    Exit {
        entry: Option<NodeId>,
    },
    Nested(Box<Nested>),
    Library(Box<Library>),
    /// A type of node that the reader does not know. Its properties are the extras.
    Unknown(Name),
}

#[derive(Clone, Debug)]
pub struct Access {
    pub data: Name,
    /// The data is set to zero when it is allocated.
    pub set_zero: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Tasklet {
    pub code: Code,
    pub global_code: Code,
    pub init_code: Code,
    pub exit_code: Code,
    /// C++ declarations that live from init to exit.
    pub state_fields: Vec<Name>,
    /// DaCe's classes for the headers and libraries that the code needs.
    pub environments: Vec<Name>,
    /// Words of the code that only look like the graph's symbols.
    pub ignored_symbols: Vec<Name>,
    pub side_effects: Option<bool>,
}

#[derive(Clone, Debug)]
pub struct Scope {
    pub kind: ScopeKind,
    pub schedule: Schedule,
    /// The names that the scope defines, one for each range. A consume scope has its processing element's index.
    pub parameters: Vec<Name>,
    pub ranges: Subset,
    pub unroll: bool,
}

#[derive(Clone, Debug)]
pub enum ScopeKind {
    Map,
    /// One flat loop on an FPGA, with more counters and their initial values.
    Pipeline {
        init_size: Expr,
        drain_size: Expr,
        iterators: NameMap<Expr>,
    },
    /// Pops a stream until `condition` holds, or until it is empty.
    Consume {
        condition: Option<Expr>,
        chunk_size: Expr,
    },
}

#[derive(Clone, Debug)]
pub struct Nested {
    pub graph: GraphId,
    /// The value of each inner symbol, in the outer graph's names.
    pub symbol_mapping: NameMap<Expr>,
    pub binding: Binding,
    pub schedule: Schedule,
    pub environments: Vec<Name>,
}

/// Where an inner array starts within the outer one that its connector is joined to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// At the first element of the memlet's subset.
    Window,
    /// At the outer array's own start: inner indices are absolute.
    Whole,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub origin: Origin,
    pub source_connector: Option<Name>,
    pub destination_connector: Option<Name>,
    pub memlet: Memlet,
}

impl Edge {
    /// The `x` of the connector `IN_x` that it ends at. An entry or an exit passes the memlet on from `OUT_x`.
    pub fn passage_in(&self) -> Option<&str> {
        self.destination_connector.as_ref()?.strip_prefix("IN_")
    }

    /// The `x` of the connector `OUT_x` that it starts at.
    pub fn passage_out(&self) -> Option<&str> {
        self.source_connector.as_ref()?.strip_prefix("OUT_")
    }
}

/// What moves along an edge. Its parts are located through the edge's origin.
#[derive(Clone, Debug, Default)]
pub struct Memlet {
    /// `None` on an edge that only orders its ends.
    pub data: Option<Name>,
    /// The elements of `data`.
    pub subset: Option<Subset>,
    /// The elements at the other end of a copy.
    pub other_subset: Option<Subset>,
    /// Whether `subset` is the source's. It decides only where both ends of a copy name the same data.
    pub data_is_source: Option<bool>,
    pub volume: Option<Expr>,
    /// Fewer elements than the volume may move.
    pub dynamic: bool,
    /// Write conflict resolution: a lambda of the old and the new value.
    pub wcr: Option<Expr>,
    pub extras: Extras,
}

impl Node {
    pub fn access(&self) -> Option<&Access> {
        match &self.kind {
            NodeKind::Access(access) => Some(access),
            _ => None,
        }
    }

    pub fn scope(&self) -> Option<&Scope> {
        match &self.kind {
            NodeKind::Entry(scope) => Some(scope),
            _ => None,
        }
    }
}
