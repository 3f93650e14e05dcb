//! Generated code, with the statement behind each line.

use std::collections::HashSet;
use std::ops::Range;

use sdfg_codegen::{File, Options, Trace};
use sdfg_formats::{LineIndex, Unit};
use sdfg_ir::{Diagnostic, Origin, TextRange};

use crate::Snapshot;
use crate::element::Element;

/// The folder of the runtime's headers, which are the same for every graph.
const RUNTIME: &str = "sdfg/";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub name: String,
    pub language: &'static str,
    pub text: String,
    /// By their first line, outer ones first. Of those with the same lines, the first says the most about them.
    pub links: Vec<Link>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// From 0.
    pub lines: Range<u32>,
    /// What they come from, in the snapshot's text.
    pub source: TextRange,
}

impl Snapshot {
    /// What [`Self::generate`] gives, without the runtime. The kernel comes first.
    pub fn preview(&self, options: &Options) -> Result<Vec<Listing>, Vec<Diagnostic>> {
        let generated = self.generate(options)?;
        let listing = |File { path, text, traces, .. }| {
            let language = match path.rsplit('.').next() {
                Some("txt") => "cmake",
                Some("h" | "cl") => "c",
                Some("cfg") => "ini",
                Some("sv") => "systemverilog",
                Some("tcl") => "tcl",
                _ => "cpp",
            };
            let links = self.links(&text, traces);
            Listing { name: path, language, text, links }
        };
        Ok(generated.files.into_iter().filter(|file| !file.path.starts_with(RUNTIME)).map(listing).collect())
    }

    fn links(&self, text: &str, mut traces: Vec<Trace>) -> Vec<Link> {
        traces.retain(|trace| !trace.bytes.is_empty());
        traces.extend(self.of_dissolved_nodes(&traces));
        let mut links: Vec<_> = traces.iter().map(|it| (self.extent(it.origin), it.bytes.clone())).zip(0..).collect();
        links.retain(|((source, _), _)| source.start < source.end);
        // One statement of the graph often makes several in a row, and a map a loop within a loop.
        links.sort_by_key(|((source, bytes), _)| (*source, bytes.start));
        links.dedup_by(|((source, bytes), rank), ((kept_source, kept), kept_rank)| {
            let joins = source == kept_source && bytes.start <= kept.end;
            if joins {
                (kept.end, *kept_rank) = (kept.end.max(bytes.end), usize::min(*rank, *kept_rank));
            }
            joins
        });
        links.sort_by_key(|((_, bytes), rank)| (bytes.start, std::cmp::Reverse(bytes.end), *rank));
        let index = LineIndex::new(text);
        let line = |offset: usize| index.position(offset as u32, Unit::Bytes).0;
        links.into_iter().map(|((source, it), _)| Link { lines: line(it.start)..line(it.end), source }).collect()
    }

    /// A call, or a map of one iteration, leaves no code but that of its members.
    fn of_dissolved_nodes(&self, traces: &[Trace]) -> Vec<Trace> {
        let own: HashSet<_> = traces.iter().map(|trace| trace.origin).collect();
        let mut added = Vec::new();
        for Trace { bytes, origin } in traces {
            let holders =
                self.holders(*origin).into_iter().filter(|(origin, is_call)| *is_call || !own.contains(origin));
            added.extend(holders.map(|(origin, _)| Trace { bytes: bytes.clone(), origin }));
        }
        added
    }

    /// The scopes and the nested graphs' nodes around an element, innermost first, and which of them are the latter.
    fn holders(&self, origin: Origin) -> Vec<(Origin, bool)> {
        let (Some((program, facts)), Some((graph, element))) =
            (self.graph(), self.elements().and_then(|elements| elements.at(origin)))
        else {
            return Vec::new();
        };
        let own = match *element {
            Element::Node(block, node) => Some((block, node, false)),
            Element::Edge(block, edge) => program[block].state().map(|state| (block, state.destination(edge), false)),
            _ => None,
        };
        let callers = std::iter::successors(facts.caller(*graph), |caller| facts.caller(caller.graph));
        let mut holders = Vec::new();
        for (block, node, is_call) in own.into_iter().chain(callers.map(|it| (it.state, it.node, true))) {
            let (Some(state), scopes) = (program[block].state(), facts.scopes(block)) else { continue };
            holders.extend(is_call.then_some((state.flow[node].origin, true)));
            holders.extend(scopes.outward(scopes.parent(node)).map(|entry| (state.flow[entry].origin, false)));
        }
        holders
    }

    /// All the text of an element. The root graph has only its name, and what is inferred the place of its cause.
    fn extent(&self, origin: Origin) -> TextRange {
        let is_root = self.graph().is_some_and(|(program, _)| program[program.root].origin == origin);
        let whole = Some(self.source().whole(origin)).filter(|whole| whole.start < whole.end && !is_root);
        whole.unwrap_or_else(|| self.source().range(&origin.into()))
    }
}
