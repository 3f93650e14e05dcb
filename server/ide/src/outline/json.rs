//! The outline of DaCe's JSON. It nests as the file does, so the maps of a state stand side by side.

use sdfg_ir::*;

use super::{Entry, Topic};
use crate::{Snapshot, Source};

pub fn outline(snapshot: &Snapshot) -> Vec<Entry> {
    let graph =
        snapshot.graph().map(|(program, _)| Outliner { program, source: snapshot.source() }.graph(program.root));
    Vec::from_iter(graph)
}

struct Outliner<'a> {
    program: &'a Program,
    source: &'a Source,
}

impl Outliner<'_> {
    fn entry(&self, topic: Topic, label: &str, detail: &str, origin: Origin, mut children: Vec<Entry>) -> Entry {
        children.sort_by_key(|child| child.range.start);
        let own = Entry::new(topic, label, detail, self.source.whole(origin), self.source.range(&origin.into()));
        Entry { children, ..own }
    }

    fn graph(&self, id: GraphId) -> Entry {
        let graph = &self.program[id];
        let data = graph.data.iter().map(|(name, data)| self.data(Topic::Data, name, data));
        let constants = graph.constants.iter().map(|(name, it)| self.data(Topic::Constant, name, &it.descriptor));
        // A symbol that the file only uses has its graph's origin.
        let symbols = graph.symbols.iter().filter(|(_, symbol)| symbol.origin != graph.origin);
        let symbols =
            symbols.map(|(name, it)| self.entry(Topic::Symbol, name, &it.dtype.to_string(), it.origin, vec![]));
        let children = data.chain(constants).chain(symbols).chain(self.region(&graph.body)).collect();
        self.entry(Topic::Graph, &graph.name, "", graph.origin, children)
    }

    fn data(&self, topic: Topic, name: &str, data: &Data) -> Entry {
        let (detail, members) = match &data.kind {
            DataKind::Scalar => (data.dtype.to_string(), Vec::new()),
            DataKind::Structure { members } => {
                ("structure".into(), members.iter().map(|(name, it)| self.data(Topic::Member, name, it)).collect())
            }
            _ => (format!("{}[{}]", data.dtype, listed(&data.shape)), Vec::new()),
        };
        self.entry(topic, name, &detail, data.origin, members)
    }

    fn region(&self, region: &Region) -> Vec<Entry> {
        region.blocks.iter().map(|&block| self.block(&self.program[block])).collect()
    }

    fn block(&self, block: &Block) -> Entry {
        let (topic, detail) = match &block.kind {
            BlockKind::State(_) => (Topic::Block, "state".into()),
            BlockKind::Loop(repeated) => (Topic::Control, format!("while {}", repeated.condition)),
            BlockKind::Conditional(_) => (Topic::Control, "if".into()),
            BlockKind::Region(..) => (Topic::Block, "region".into()),
            _ => (Topic::Block, String::new()),
        };
        let nodes = block.state().into_iter().flat_map(|state| state.flow.node_weights());
        let inner = block.regions().into_iter().flat_map(|region| self.region(region));
        self.entry(
            topic,
            &block.label,
            &detail,
            block.origin,
            nodes.filter_map(|it| self.node(it)).chain(inner).collect(),
        )
    }

    fn node(&self, node: &Node) -> Option<Entry> {
        let (topic, detail) = match &node.kind {
            NodeKind::Nested(nested) => return Some(self.graph(nested.graph)),
            NodeKind::Entry(scope) => {
                let dimensions = scope.parameters.iter().zip(&scope.ranges.0);
                (Topic::Map, listed(dimensions.map(|(name, range)| format!("{name} in {range}"))))
            }
            NodeKind::Library(library) => (Topic::Node, library.class_name().into()),
            _ => return None,
        };
        Some(self.entry(topic, &node.label, &detail, node.origin, Vec::new()))
    }
}
