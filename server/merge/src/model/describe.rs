//! Names elements for people.

use super::{Id, Kind, Model, Place, key};

impl Model {
    /// Such as ``Tasklet 3 `add` ``.
    pub fn describe(&self, id: Id) -> String {
        let element = &self.elements[id];
        let shown = |key| element.property(key).map_or_else(String::new, |term| term.shown(self));
        let noun = match (element.kind, element.place) {
            (Kind::Edge | Kind::Transition, _) => {
                let noun = if element.kind == Kind::Edge { "edge" } else { "transition" };
                let end = |end, connector| format!("{} {}", shown(end), shown(connector)).trim_end().to_owned();
                return format!("{noun} from {} to {}", end("src", "src_connector"), end("dst", "dst_connector"));
            }
            (_, Place::Node(_, node)) => format!("{} {}", shown(key::TYPE), node.index()),
            (_, Place::Block(block)) => format!("{} {}", shown(key::TYPE), block.into_raw()),
            (_, Place::Branch(_, turn)) => format!("branch {turn}"),
            (Kind::Local | Kind::Passage, _) => "name".into(),
            (kind, _) => format!("{kind:?}").to_lowercase(),
        };
        if element.name.is_empty() { noun } else { format!("{noun} `{}`", element.name) }
    }

    /// The element and those around it, outermost first.
    pub fn path(&self, id: Id) -> String {
        let outward: Vec<_> = self.outward(id).collect();
        sdfg_ir::listed(outward.into_iter().rev().map(|id| self.describe(id)))
    }
}
