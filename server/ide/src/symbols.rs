//! Where a symbol gets its value: in the graph, or from the user.

use std::fmt;

use sdfg_ir::*;

/// What assigns a symbol while the graph runs.
pub(crate) enum Assigner<'a> {
    Loop(&'a Block),
    Transition(&'a Transition, &'a Expr),
}

pub(crate) fn assigners<'a>(program: &'a Program, graph: GraphId, name: &str) -> Vec<Assigner<'a>> {
    let mut found = Vec::new();
    for region in program.regions(graph) {
        let blocks = region.blocks.iter().map(|&block| &program[block]);
        found.extend(blocks.filter(|block| counts_with(block, name)).map(Assigner::Loop));
        for transition in &region.transitions {
            let assignments = transition.assignments.iter().filter(|(target, _)| target == name);
            found.extend(assignments.map(|(_, value)| Assigner::Transition(transition, value)));
        }
    }
    found
}

fn counts_with(block: &Block, name: &str) -> bool {
    matches!(&block.kind, BlockKind::Loop(repeated) if repeated.variable.as_deref() == Some(name))
}

/// The root graph has no symbol or type parameter of this name that could take the value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownSymbol(pub(crate) String);

impl fmt::Display for UnknownSymbol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for UnknownSymbol {}

/// Makes a symbol of the root graph a constant.
pub(crate) fn fix(program: &mut Program, name: &Name, value: i64) -> Result<(), UnknownSymbol> {
    let refuse = |why: String| Err(UnknownSymbol(format!("cannot set `{name}`: {why}")));
    let graph = &program[program.root];
    let Some(Symbol { origin, dtype, .. }) = graph.symbols.get(name) else {
        return refuse(match listed(graph.symbols.keys().map(|known| format!("`{known}`"))) {
            known if known.is_empty() => "the graph has no symbols".into(),
            known => format!("the graph has no such symbol, only {known}"),
        });
    };
    if !assigners(program, program.root, name).is_empty() {
        return refuse("the graph assigns it".into());
    }
    if !dtype.prim().is_some_and(|prim| prim.integer_range().is_none_or(|range| range.contains(&value.into()))) {
        return refuse(format!("its type, `{dtype}`, cannot hold {value}"));
    }
    let constant = Constant { descriptor: Data::scalar(*origin, dtype.clone()), values: vec![Expr::int(value)] };
    program.graphs[program.root].constants.insert(name.clone(), constant);
    Ok(())
}
