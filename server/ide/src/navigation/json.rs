//! Definitions in DaCe's JSON, where a name is a word in a string.

use sdfg_analysis::Facts;
use sdfg_ir::*;

use crate::Snapshot;
use crate::element::Element;
use crate::ports::ports;
use crate::scan::{slice, word_at};

pub fn definitions(snapshot: &Snapshot, offset: u32) -> Vec<TextRange> {
    let Some(((program, facts), elements)) = snapshot.graph().zip(snapshot.elements()) else { return Vec::new() };
    let source = snapshot.source();
    let around: Vec<_> = source.origins_at(offset).into_iter().filter_map(|origin| elements.at(origin)).collect();
    let Some((graph, innermost)) = around.first() else { return Vec::new() };
    let finder = Finder { program, facts };
    let word = word_at(source.text(), offset).map(|range| slice(source.text(), range));
    let own = finder.own_name(innermost);
    // A member's name is several words.
    let word = word.filter(|word| !own.is_some_and(|own| own.split('.').any(|part| part == *word)));
    let of_name = |name: &str| {
        let counted = around.iter().take_while(|(id, _)| id == graph).find_map(|(_, it)| finder.counter(it, name));
        let places = counted.map_or_else(|| finder.declarations(*graph, name), |place| vec![place]);
        Some(places).filter(|places| !places.is_empty())
    };
    let places = word.and_then(of_name).or_else(|| of_name(own?)).unwrap_or_default();
    places.iter().map(|place| source.range(place)).collect()
}

struct Finder<'a> {
    program: &'a Program,
    facts: &'a Facts,
}

impl<'a> Finder<'a> {
    fn own_name(&self, element: &'a Element) -> Option<&'a str> {
        match element {
            Element::Data(name) | Element::Symbol(name) | Element::Constant(name) => Some(name),
            Element::Node(block, node) => Some(&self.program[*block].state()?.flow[*node].access()?.data),
            Element::Edge(block, edge) => self.program[*block].state()?.flow[*edge].memlet.data.as_deref(),
            _ => None,
        }
    }

    /// The loop that the element is, or the map that it lies in, if it counts with the name.
    fn counter(&self, element: &Element, name: &str) -> Option<Location> {
        let (block, scope) = match *element {
            Element::Block(block) => {
                let BlockKind::Loop(repeated) = &self.program[block].kind else { return None };
                return (repeated.variable.as_deref() == Some(name))
                    .then(|| self.program[block].origin.part(Part::Init));
            }
            Element::Node(block, node) => (block, self.facts.scopes(block).after(self.program[block].state()?, node)),
            Element::Edge(block, edge) => {
                let state = self.program[block].state()?;
                (block, self.facts.scopes(block).after(state, state.source(edge)))
            }
            _ => return None,
        };
        let state = self.program[block].state()?;
        let mut entries = self.facts.scopes(block).outward(scope).map(|entry| &state.flow[entry]);
        let counts = |entry: &&Node| entry.scope().is_some_and(|it| it.parameters.iter().any(|own| own == name));
        Some(entries.find(counts)?.origin.part(Part::Property("params".into())))
    }

    /// Its own, then those of what it is another name for.
    fn declarations(&self, graph: GraphId, name: &str) -> Vec<Location> {
        let (mut found, mut next) = (Vec::new(), Some((graph, Name::from(name))));
        while let Some((graph, name)) = next.take() {
            // Views that look at each other lead in a circle.
            let Some(place) = self.declaration(graph, &name).filter(|place| !found.contains(place)) else { break };
            found.push(place);
            next = self.viewed(graph, &name).map(|viewed| (graph, viewed)).or_else(|| self.outer(graph, &name));
            let caller = self.facts.caller(graph).zip(next.as_ref()).filter(|(_, next)| next.0 != graph);
            if let Some(map) = caller.and_then(|(it, next)| self.counter(&Element::Node(it.state, it.node), &next.1)) {
                found.push(map);
                break;
            }
        }
        found
    }

    fn declaration(&self, id: GraphId, name: &str) -> Option<Location> {
        let graph = &self.program[id];
        let data = graph.find_data(name).or_else(|| Some(&graph.constants.get(name)?.descriptor));
        let declared = data.map(|data| data.origin).or_else(|| Some(graph.symbols.get(name)?.origin));
        declared.map(Location::from).or_else(|| {
            let mut transitions = self.program.regions(id).flat_map(|region| &region.transitions);
            let first = transitions.find(|it| it.assignments.iter().any(|(assigned, _)| assigned == name))?;
            Some(first.origin.part(Part::Assignment(name.into())))
        })
    }

    fn viewed(&self, graph: GraphId, name: &str) -> Option<Name> {
        self.program[graph].find_data(name).filter(|data| data.is_view())?;
        self.program.states(graph).find_map(|(block, state)| {
            let data = |node: NodeId| state.flow[node].access().map(|access| &access.data);
            let mut views = state.flow.node_indices().filter(|&node| data(node).is_some_and(|it| it == name));
            views.find_map(|view| data(self.facts.paths(block).viewed(state, view)?).cloned())
        })
    }

    /// What a nested graph's argument or symbol is in the graph around it.
    fn outer(&self, graph: GraphId, name: &str) -> Option<(GraphId, Name)> {
        let caller = self.facts.caller(graph)?;
        let state = self.program[caller.state].state()?;
        let NodeKind::Nested(nested) = &state.flow[caller.node].kind else { return None };
        let port = ports(state, caller.node).find(|port| port.connector.is_some_and(|it| it == name));
        let data = port.and_then(|port| port.memlet.data.as_ref());
        Some((caller.graph, data.or_else(|| nested.symbol_mapping.get(name)?.as_name())?.clone()))
    }
}
