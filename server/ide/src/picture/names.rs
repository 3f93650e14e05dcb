//! Short stand-ins for the names that frontends make up.

use std::collections::HashMap;

use sdfg_ir::{Data, Graph, GraphId, Name, Program};
use sdfg_text::is_generated_name;

use super::text::{LONGEST_WORD, runs};

/// A name such as `x_index` still says something; `A_slice_plus_B_slice_times_2` repeats the code that made it.
const LONGEST_KEPT_SCALAR: usize = 14;

pub struct ShortNames<'a> {
    program: &'a Program,
    numbered: HashMap<(GraphId, &'a str), Name>,
}

impl<'a> ShortNames<'a> {
    pub fn of(program: &'a Program) -> ShortNames<'a> {
        let mut numbered = HashMap::new();
        for (id, graph) in program.graphs.iter() {
            let long = graph.data.iter().filter(|(name, data)| is_intermediate(name, data));
            let is_free = |name: &String| !declares(graph, name) && !declares(graph, &format!("__{name}"));
            let free = (1..).map(|number| format!("tmp{number}")).filter(is_free);
            numbered.extend(long.zip(free).map(|((name, _), short)| ((id, name.as_str()), short.into())));
        }
        ShortNames { program, numbered }
    }

    pub fn within(&self, graph: GraphId, text: &str) -> String {
        let short = |word| {
            let numbered = self.numbered.get(&(graph, word)).map(Name::as_str);
            let bare = word.strip_prefix("__").filter(|bare| bare.starts_with(char::is_alphabetic));
            numbered.or(bare.filter(|bare| is_generated_name(word) && !declares(&self.program[graph], bare)))
        };
        runs(text).map(|word| short(word).unwrap_or(word)).collect()
    }
}

/// Arrays and views more often have a name that a person chose, to which inlining only adds a number.
fn is_intermediate(name: &str, data: &Data) -> bool {
    let longest = if data.is_scalar() { LONGEST_KEPT_SCALAR } else { LONGEST_WORD };
    let stem = name.trim_end_matches(|character: char| character.is_ascii_digit() || character == '_');
    data.transient && !data.is_view() && name.len() > longest && is_generated_name(stem)
}

fn declares(graph: &Graph, name: &str) -> bool {
    graph.data.contains_key(name) || graph.symbols.contains_key(name) || graph.constants.contains_key(name)
}
