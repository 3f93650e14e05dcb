//! What a name in text stands for. JSON has an element for each mention, but in text most lie inside an expression.

use sdfg_ir::{BlockKind, Graph, GraphId, Location, Name, Node, Program};

use crate::element::Element;
use crate::scan::{is_in_word, slice};
use crate::source::Source;

/// `around` holds the elements around the offset, innermost first. The result lies in the graph of the first.
pub fn named_at(offset: u32, source: &Source, program: &Program, around: &[&(GraphId, Element)]) -> Option<Element> {
    let name = name_at(source.text(), offset as usize)?;
    let (id, innermost) = around.first()?;
    let node = |element: &Element| match *element {
        Element::Node(block, node) => Some(&program[block].state()?.flow[node]),
        _ => None,
    };
    // The node knows more than the declaration.
    if node(innermost).is_some_and(|node| node.access().is_some()) {
        return None;
    }
    let mut in_graph = around.iter().take_while(|(graph, _)| graph == id).map(|(_, element)| element);
    let binds = |element: &&Element| match element {
        Element::Block(block) => {
            matches!(&program[*block].kind, BlockKind::Loop(it) if it.variable.as_deref() == Some(name))
        }
        _ => node(element).and_then(Node::scope).is_some_and(|scope| scope.parameters.iter().any(|it| it == name)),
    };
    if let Some(scope) = in_graph.find(binds) {
        return Some(scope.clone());
    }
    let graph = &program[*id];
    if let Element::Edge(block, edge) = *innermost
        && let Some(moved) = &program[block].state()?.flow[edge].memlet.data
        && graph.data.get(moved).is_some_and(|data| written(source, data.origin.into()) == name)
    {
        return Some(Element::Data(moved.clone()));
    }
    if graph.constants.contains_key(name) {
        return Some(Element::Constant(name.into()));
    }
    let symbol = || graph.symbols.contains_key(name).then(|| Element::Symbol(name.into()));
    nearest_data(graph, name, offset, source).map(Element::Data).or_else(symbol)
}

/// Data that two blocks declare by one name has two names in the graph.
fn nearest_data(graph: &Graph, name: &str, offset: u32, source: &Source) -> Option<Name> {
    let namesakes = graph.data.iter().filter(|(_, data)| written(source, data.origin.into()) == name);
    let starts = namesakes.map(|(name, data)| (source.range(&data.origin.into()).start, name));
    let nearest = starts.filter(|(start, _)| *start <= offset).max().map(|(_, name)| name.clone());
    nearest.or_else(|| graph.find_data(name).map(|_| name.into()))
}

fn written(source: &Source, at: Location) -> &str {
    slice(source.text(), source.range(&at))
}

/// With the structures that lead to it, as in `B.values`. Attributes and the suffixes of nodes are no names.
fn name_at(text: &str, offset: usize) -> Option<&str> {
    let (before, after) = text.split_at_checked(offset)?;
    let rest = after.len() - after.trim_start_matches(is_in_word).len();
    let before = before.trim_end_matches(|character| is_in_word(character) || character == '.');
    (rest > 0 && !before.ends_with(" @") && !before.ends_with('\'')).then(|| &text[before.len()..offset + rest])
}
