//! A state as text sees it: nodes in order, with what they read and write. Access nodes and paths are left out.

use sdfg_ir::{DataRole, Graph, Memlet, Name, Node, Origin};

use crate::aliases::root_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// A statement that is a state of its own.
    Alone,
    State,
    Dataflow,
    Explicit,
}

/// A mention of data, which stands for an access node.
#[derive(Clone, Debug)]
pub struct Place {
    pub data: Name,
    /// The suffix that picks the node.
    pub tag: Option<Name>,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub struct Operand {
    pub connector: Option<Name>,
    pub place: Place,
    pub memlet: Memlet,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub enum Item {
    Node(Box<Member>),
    Scope(Box<Member>, Box<Body>),
    Copy(Box<Copy>),
    /// Puts an access node into this scope.
    Access(Place, Box<Node>),
    Edge(Box<Link>),
}

#[derive(Clone, Debug)]
pub struct Member {
    /// What edges call it.
    pub name: Option<Name>,
    pub node: Node,
    pub inputs: Vec<Operand>,
    pub outputs: Vec<Operand>,
    /// For an exit that stands alone.
    pub closes: Option<Name>,
}

#[derive(Clone, Debug)]
pub struct Body {
    pub items: Vec<Item>,
    /// Data whose access nodes lie in this scope.
    pub locals: Vec<Name>,
    pub reads: Boundary,
    pub writes: Boundary,
    pub exit: Node,
}

/// How paths pass an entry or an exit, where that is not as inferred.
#[derive(Clone, Debug, Default)]
pub struct Boundary {
    /// Outer memlets. The paths of one array take them in the order of their first use.
    pub memlets: Vec<(Memlet, Origin)>,
    /// Data that has a path for each mention.
    pub separate: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct Copy {
    pub source: Place,
    pub destination: Place,
    pub binding: Option<Alias>,
    pub memlet: Memlet,
    pub origin: Origin,
}

/// The end of a binding at which its view or reference lies.
#[derive(Clone, Debug)]
pub struct Alias {
    pub connector: Name,
    pub is_source: bool,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub ends: [End; 2],
    pub memlet: Memlet,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub struct End {
    pub target: Target,
    pub connector: Option<Name>,
}

#[derive(Clone, Debug)]
pub enum Target {
    Node(Name),
    Exit(Name),
    Access(Place),
}

impl Member {
    pub fn of(node: Node, inputs: Vec<Operand>, outputs: Vec<Operand>) -> Self {
        Self { name: None, node, inputs, outputs, closes: None }
    }
}

impl Body {
    pub fn of(items: Vec<Item>, origin: Origin) -> Self {
        let exit = node(sdfg_ir::NodeKind::Exit { entry: None }, origin);
        Self { items, locals: Vec::new(), reads: Boundary::default(), writes: Boundary::default(), exit }
    }
}

pub fn node(kind: sdfg_ir::NodeKind, origin: Origin) -> Node {
    let (inputs, outputs) = Default::default();
    Node { origin, label: Name::default(), kind, inputs, outputs, extras: Vec::new() }
}

/// Visits the items at any depth, parents first.
pub fn walk<'a>(items: &'a [Item], visit: &mut impl FnMut(&'a Item)) {
    for item in items {
        visit(item);
        if let Item::Scope(_, body) = item {
            walk(&body.items, visit);
        }
    }
}

pub fn walk_mut(items: &mut [Item], visit: &mut impl FnMut(&mut Item)) {
    for item in items {
        visit(item);
        if let Item::Scope(_, body) = item {
            walk_mut(&mut body.items, visit);
        }
    }
}

/// Each mention of data, with the origin of its edge if it reads.
pub fn for_each_place(items: &mut [Item], mut visit: impl FnMut(&mut Place, Option<Origin>)) {
    walk_mut(items, &mut |item| match item {
        Item::Node(member) | Item::Scope(member, _) => {
            member.inputs.iter_mut().for_each(|operand| visit(&mut operand.place, Some(operand.origin)));
            member.outputs.iter_mut().for_each(|operand| visit(&mut operand.place, None));
        }
        Item::Copy(copy) => {
            visit(&mut copy.source, Some(copy.origin));
            visit(&mut copy.destination, None);
        }
        Item::Access(place, _) => visit(place, None),
        Item::Edge(link) => link.ends.iter_mut().for_each(|end| {
            if let Target::Access(place) = &mut end.target {
                visit(place, None);
            }
        }),
    });
}

/// A member is bound at the access node of the structure that holds it.
pub fn bound_node(graph: &Graph, data: &Name) -> Name {
    let root = Some(root_name(data)).filter(|root| !graph.data.contains_key(data) && graph.data.contains_key(*root));
    root.map_or_else(|| data.clone(), Name::from)
}

/// The connector at which `bind` joins an alias to its data.
pub fn binding_connector(role: DataRole) -> Option<&'static str> {
    match role {
        DataRole::Owned => None,
        DataRole::View => Some("views"),
        DataRole::Reference => Some("set"),
    }
}
