//! The items that stand for a state's nodes and edges. No mention has a suffix yet, unless it is spelled out.

use petgraph::visit::EdgeIndexable;
use rustc_hash::FxHashMap;
use sdfg_ir::*;

use super::{Setting, ShortForms, Survey, edge_id, node_id};
use crate::aliases::root_name;
use crate::outline::{Alias, Body, Copy, End, Item, Link, Member, Operand, Place, Target};

/// The innermost edges of the copies in each scope.
pub type Copies = FxHashMap<Option<NodeId>, Vec<EdgeId>>;

/// The transients that are used within one scope and nowhere else.
pub fn locals(state: &State, scopes: &Scopes, Setting { graph, usage, .. }: Setting) -> FxHashMap<Name, NodeId> {
    let mut counts: FxHashMap<(&str, NodeId), usize> = FxHashMap::default();
    for id in state.flow.node_indices() {
        if let (Some(access), Some(entry)) = (state.flow[id].access(), scopes.parent(id)) {
            *counts.entry((root_name(&access.data), entry)).or_default() += 1;
        }
    }
    let is_local = |name: &str, count| {
        usage.access_nodes.get(name) == Some(&count)
            && !usage.names(name)
            && graph.data.get(name).is_some_and(|data| data.transient)
    };
    counts.into_iter().filter(|&((name, _), count)| is_local(name, count)).map(|(it, _)| (it.0.into(), it.1)).collect()
}

fn index_origin(index: usize) -> Origin {
    Origin(index as u32)
}

/// What edges call a node, or its suffix, until the printer numbers them.
pub fn handle(node: NodeId) -> Name {
    node.index().to_string().into()
}

/// Its origin tells the edge, and which end of it.
fn place(state: &State, node: NodeId, edge: EdgeId, is_destination: bool) -> Place {
    let data = state.flow[node].access().map(|access| access.data.clone()).unwrap_or_default();
    Place { data, tag: None, origin: index_origin(2 * edge.index() + usize::from(is_destination)) }
}

fn own_node(state: &State, id: NodeId) -> Node {
    Node { origin: index_origin(id.index()), ..state.flow[id].clone() }
}

fn declared(state: &State, id: NodeId, access: &Access) -> Item {
    let origin = index_origin(2 * state.flow.edge_bound() + id.index());
    let (mut node, place) = (own_node(state, id), Place { data: access.data.clone(), tag: Some(handle(id)), origin });
    node.inputs.sort_keys();
    node.outputs.sort_keys();
    Item::Access(place, Box::new(node))
}

/// `has_bodies` tells whether an exit goes by its entry's name.
pub fn link(state: &State, id: EdgeId, has_bodies: bool) -> Item {
    let Edge { source_connector, destination_connector, memlet, .. } = state.flow[id].clone();
    let end = |node: NodeId, connector, is_destination| {
        let target = match state.flow[node].kind {
            NodeKind::Access(_) => {
                Target::Access(Place { tag: Some(handle(node)), ..place(state, node, id, is_destination) })
            }
            NodeKind::Exit { entry: Some(entry) } if has_bodies => Target::Exit(handle(entry)),
            _ => Target::Node(handle(node)),
        };
        End { target, connector }
    };
    let ends =
        [end(state.source(id), source_connector, false), end(state.destination(id), destination_connector, true)];
    Item::Edge(Box::new(Link { ends, memlet, origin: index_origin(id.index()) }))
}

pub fn flat(state: &State) -> Vec<Item> {
    let item = |id: NodeId| match &state.flow[id].kind {
        NodeKind::Access(access) => declared(state, id, access),
        kind => {
            let closes = if let NodeKind::Exit { entry } = kind { entry.map(handle) } else { None };
            let member = Member::of(own_node(state, id), Vec::new(), Vec::new());
            Item::Node(Box::new(Member { name: Some(handle(id)), closes, ..member }))
        }
    };
    state.flow.node_indices().map(item).chain(state.flow.edge_indices().map(|id| link(state, id, false))).collect()
}

impl Survey<'_> {
    /// The access node that a place stands for.
    pub(super) fn node_at(&self, Origin(place): Origin) -> NodeId {
        if let Some(node) = place.checked_sub(2 * self.state.flow.edge_bound() as u32) {
            return node_id(Origin(node));
        }
        let edge = edge_id(Origin(place / 2));
        let ends = self.paths.leaves.get(&edge).copied();
        ends.unwrap_or([self.state.source(edge), self.state.destination(edge)])[place as usize % 2]
    }

    pub(super) fn copies(&self) -> Copies {
        let mut copies = Copies::default();
        for edge in self.state.flow.edge_indices() {
            if self.paths.leaves.get(&edge).is_some_and(|ends| ends.iter().all(|&it| self.is_access(it))) {
                copies.entry(self.scopes.after(self.state, self.state.source(edge))).or_default().push(edge);
            }
        }
        copies
    }

    pub(super) fn edges_at(&self, node: NodeId) -> Vec<EdgeId> {
        [self.state.in_edges(node), self.state.out_edges(node)].concat()
    }

    pub(super) fn is_access(&self, node: NodeId) -> bool {
        self.state.flow[node].access().is_some()
    }

    /// In the order that they are written in.
    pub(super) fn items(&self, scope: Option<NodeId>, copies: &mut Copies, short: &mut ShortForms) -> Vec<Item> {
        let mut children = self.scopes.children(scope).to_vec();
        children.sort_unstable();
        let (mut declarations, mut statements) = (Vec::new(), Vec::new());
        for &id in &children {
            match &self.state.flow[id].kind {
                NodeKind::Access(access) if self.needs_declaration(id, access) => {
                    declarations.push(declared(self.state, id, access))
                }
                NodeKind::Access(_) => {}
                NodeKind::Entry(_) => statements.push(self.scope(id, copies, short)),
                _ => statements.push(Item::Node(Box::new(self.member(id)))),
            }
        }
        statements.extend(copies.remove(&scope).into_iter().flatten().map(|edge| self.copy(edge)));
        let groups = self.shorten(statements, short);
        declarations.extend(self.order(&children, groups));
        declarations
    }

    pub(super) fn needs_declaration(&self, id: NodeId, access: &Access) -> bool {
        let (node, scope) = (&self.state.flow[id], self.scopes.parent(id));
        let edges = self.edges_at(id);
        let is_used = |name: &Name| {
            let mut ends = edges.iter().map(|&edge| &self.state.flow[edge]);
            ends.any(|edge| {
                [&edge.source_connector, &edge.destination_connector].iter().any(|it| it.as_ref() == Some(name))
            })
        };
        let is_implied = |edge: &EdgeId| {
            self.paths.links.binary_search(edge).is_err() && self.paths.bare.binary_search(edge).is_err()
        };
        access.set_zero
            || !node.extras.is_empty()
            || node.inputs.iter().chain(&node.outputs).any(|(name, dtype)| dtype.is_some() || !is_used(name))
            || self.locals.get(root_name(&access.data)).copied() != scope
            || edges.is_empty()
            || scope.is_some() && !edges.iter().any(is_implied)
    }

    fn member(&self, id: NodeId) -> Member {
        let operands = |edges: Vec<EdgeId>, is_output: bool| {
            let operand = |edge: EdgeId| {
                let ends = self.paths.leaves.get(&edge).filter(|ends| ends[usize::from(!is_output)] == id)?;
                let Edge { source_connector, destination_connector, memlet, .. } = &self.state.flow[edge];
                Some(Operand {
                    connector: if is_output { source_connector } else { destination_connector }.clone(),
                    place: place(self.state, ends[usize::from(is_output)], edge, is_output),
                    memlet: memlet.clone(),
                    origin: index_origin(edge.index()),
                })
            };
            let mut operands: Vec<Operand> = edges.into_iter().filter_map(operand).collect();
            if matches!(self.state.flow[id].kind, NodeKind::Nested(_) | NodeKind::Library(_) | NodeKind::Entry(_)) {
                operands.sort_by_key(|operand| (operand.connector.is_none(), operand.connector.clone()));
            }
            operands
        };
        let (inputs, outputs) = (operands(self.state.in_edges(id), false), operands(self.state.out_edges(id), true));
        Member { name: Some(handle(id)), ..Member::of(own_node(self.state, id), inputs, outputs) }
    }

    fn scope(&self, entry: NodeId, copies: &mut Copies, short: &mut ShortForms) -> Item {
        let exit = self.scopes.exit(entry).expect("a sound scope has its exit");
        let mut member = self.member(entry);
        member.node.inputs.retain(|name, _| !name.starts_with("IN_"));
        member.node.outputs.clear();
        if let Some(scope) = member.node.scope() {
            let mut names = Vec::new();
            scope.ranges.expressions().for_each(|bound| bound.walk(&mut |part| names.extend(part.as_name())));
            member
                .inputs
                .sort_by_key(|operand| names.iter().position(|&name| Some(name) == operand.connector.as_ref()));
        }
        let mut body = Body::of(self.items(Some(entry), copies, short), index_origin(exit.index()));
        body.exit.extras = self.state.flow[exit].extras.clone();
        let accessed = self.scopes.children(Some(entry)).iter().filter_map(|&id| self.state.flow[id].access());
        body.locals = accessed.map(|access| Name::from(root_name(&access.data))).collect();
        body.locals.retain(|name| self.locals.contains_key(name));
        body.locals.sort();
        body.locals.dedup();
        [body.reads.separate, body.writes.separate] =
            [entry, exit].map(|gate| self.paths.separate.get(&gate).cloned().unwrap_or_default());
        Item::Scope(Box::new(member), Box::new(body))
    }

    fn copy(&self, edge: EdgeId) -> Item {
        let [source, destination] = self.paths.leaves[&edge];
        let [first, last] = [true, false].map(|to_source| self.paths.passages.outward(edge, to_source).last());
        let [first, last] = [first, last].map(|end| &self.state.flow[end.unwrap_or(edge)]);
        let binding = first.source_connector.clone().map(|connector| Alias { connector, is_source: true });
        Item::Copy(Box::new(Copy {
            source: place(self.state, source, edge, false),
            destination: place(self.state, destination, edge, true),
            binding: binding
                .or(last.destination_connector.clone().map(|connector| Alias { connector, is_source: false })),
            memlet: self.state.flow[edge].memlet.clone(),
            origin: index_origin(edge.index()),
        }))
    }
}
