//! The lines of Python or Fortran that a graph's debug info names.

use sdfg_formats::{Json, OUTER_PREFIX};
use sdfg_ir::{BlockId, Extras, Location, NodeId, Origin, Program};

use crate::Snapshot;
use crate::element::Element;
use crate::source::Places;

/// The note beside such a line.
pub const MADE_FROM: &str = "the graph was made from this line";

const DEBUG_INFO: &str = "debuginfo";
/// DaCe 2.0 lists the names of files once, in the root graph.
const FILE_TABLE: &str = "source_files";
/// DaCe blames its own code for the elements that it makes.
const DACE_FOLDERS: [&str; 5] =
    ["dace/frontend/", "dace/sdfg/", "dace/transformation/", "dace/libraries/", "dace/codegen/"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    /// As the graph names it. It need not exist.
    pub file: String,
    /// From 1.
    pub line: u32,
}

impl Snapshot {
    /// What the element at a place was made from, most telling first: its own line, then those of the nodes next to it
    /// and of the scope around it.
    pub fn source_lines(&self, at: &Location) -> Vec<SourceLine> {
        let (Location::Element(origin, _), Some((program, facts))) = (at, self.graph()) else { return Vec::new() };
        let Some((graph, element)) = self.elements().and_then(|elements| elements.at(*origin)) else {
            return Vec::new();
        };
        let graph = &program[*graph];
        let of_nodes = |block: BlockId, nodes: &[NodeId]| {
            let Some(state) = program[block].state() else { return Vec::new() };
            let mut nodes = nodes.to_vec();
            nodes.sort_by_key(|node| state.flow[*node].access().is_some());
            nodes.extend(nodes.first().and_then(|node| facts.scopes(block).parent(*node)));
            nodes.iter().map(|node| (state.flow[*node].origin, &state.flow[*node].extras)).collect()
        };
        let holders = match element {
            Element::Graph => vec![(graph.origin, &graph.extras)],
            Element::Data(name) => graph.find_data(name).map(|data| (data.origin, &data.extras)).into_iter().collect(),
            Element::Block(block) | Element::Branch(block, _) => {
                vec![(program[*block].origin, &program[*block].extras)]
            }
            Element::Node(block, node) => of_nodes(*block, &[*node]),
            Element::Edge(block, edge) => program[*block].state().map_or_else(Vec::new, |state| {
                let own = (*origin, &state.flow[*edge].memlet.extras);
                [own].into_iter().chain(of_nodes(*block, &[state.source(*edge), state.destination(*edge)])).collect()
            }),
            Element::Constant(_) | Element::Symbol(_) | Element::Transition(_) => Vec::new(),
        };
        let lines = holders.into_iter().filter_map(|(origin, extras)| self.source_line(program, origin, extras));
        lines.filter(|it| !DACE_FOLDERS.iter().any(|own| it.file.replace('\\', "/").contains(own))).collect()
    }

    /// Only text has its metadata in the extras.
    fn source_line(&self, program: &Program, origin: Origin, extras: &Extras) -> Option<SourceLine> {
        let info = Json::parse(match self.source().places() {
            Places::Json(map) => {
                let own = map.value(origin)?.get("attributes")?;
                let of_memlet = || own.get("data")?.get("attributes")?.get(DEBUG_INFO);
                own.get(DEBUG_INFO).or_else(of_memlet)?.raw().into()
            }
            _ => extras.iter().find(|(key, _)| key == DEBUG_INFO)?.1.clone(),
        });
        let info = info.ok()?;
        let number = |key| info.get(key)?.to_string().parse::<u32>().ok();
        let line = number("start_line").filter(|line| *line > 0)?;
        let file = match info.get("filename").and_then(Json::as_str) {
            Some(file) => file.to_owned(),
            None => self.listed_file(program, number("file_index")? as usize)?,
        };
        Some(SourceLine { file, line })
    }

    fn listed_file(&self, program: &Program, index: usize) -> Option<String> {
        if let Places::Json(map) = self.source().places() {
            return Some(map.value(Origin::default())?.get(FILE_TABLE)?.children().nth(index)?.string()?.into());
        }
        let mut extras = program[program.root].extras.iter();
        let (_, files) = extras.find(|(key, _)| key.strip_prefix(OUTER_PREFIX) == Some(FILE_TABLE))?;
        Some(Json::parse(files.clone()).ok()?.items().get(index)?.as_str()?.into())
    }
}
