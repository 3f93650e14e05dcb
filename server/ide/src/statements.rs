//! Finds statements and declarations in a file's tree.

use sdfg_ir::{Expr, TextRange};
use sdfg_syntax::ast::{
    Clause, Declaration, Definition, File, Graph, Operand, Ports, Statement, StatementKind as Kind,
};

use crate::scan::contains;

/// In written order.
pub fn graphs(file: &File) -> impl Iterator<Item = &Graph> {
    file.definitions.iter().filter_map(|it| if let Definition::Graph(graph) = it { Some(graph) } else { None })
}

/// The statements around a range, outermost first.
pub fn around(file: &File, range: TextRange) -> Vec<&Statement> {
    let mut blocks: Vec<&[Statement]> = graphs(file).map(|graph| &graph.body[..]).collect();
    let mut found = Vec::new();
    while let Some(statement) = blocks.iter().find_map(|block| {
        block.get(block.partition_point(|it| it.range.end < range.end)).filter(|it| contains(it.range, range))
    }) {
        found.push(statement);
        blocks = statement.bodies();
    }
    found
}

/// In written order.
pub fn operands(statement: &Statement) -> Vec<&Operand> {
    fn both(ports: &Ports) -> impl Iterator<Item = &Operand> {
        ports.inputs.iter().chain(&ports.outputs)
    }
    match &statement.kind {
        Kind::Tasklet { ports, .. } | Kind::Library { ports, .. } | Kind::Nested { ports, .. } => both(ports).collect(),
        Kind::Node { ports, .. } | Kind::Access { ports, .. } | Kind::Exit(_, ports) => both(ports).collect(),
        Kind::Invoke { arguments, .. } => arguments.iter().collect(),
        Kind::Scope(scope) => scope.ports.iter().flat_map(both).chain(&scope.reads).chain(&scope.writes).collect(),
        _ => Vec::new(),
    }
}

/// Those outside its operands, attributes and bodies.
pub fn expressions(statement: &Statement) -> Vec<&Expr> {
    match &statement.kind {
        Kind::Declaration(declaration) => declaration.dtype.iter().chain(&declaration.value).collect(),
        Kind::ForIn { range: only, .. } | Kind::Call(only) | Kind::Access { data: only, .. } => vec![only],
        Kind::For { init, condition, update, .. } => {
            let clauses = init.iter().chain(update);
            let values =
                clauses.filter_map(|it| if let Clause::Assign { value, .. } = it { Some(value) } else { None });
            values.chain([condition]).collect()
        }
        Kind::If(branches) => branches.iter().flat_map(|branch| &branch.condition).collect(),
        Kind::Set(bindings) | Kind::Nested { mapping: bindings, .. } | Kind::Invoke { mapping: bindings, .. } => {
            bindings.iter().map(|binding| &binding.1).collect()
        }
        Kind::Goto { condition, assignments, .. } => assignments.iter().map(|it| &it.1).chain(condition).collect(),
        Kind::Assign { target: first, value: second, .. }
        | Kind::Copy { source: first, destination: second }
        | Kind::Bind { alias: first, data: second, .. } => vec![first, second],
        Kind::Edge { source, destination, memlet } => [source, destination].into_iter().chain(memlet).collect(),
        Kind::Scope(scope) => scope.dimensions.iter().map(|dimension| &dimension.1).collect(),
        _ => Vec::new(),
    }
}

/// The declaration that has a name at this place.
pub fn declaration(file: &File, name: TextRange) -> Option<&Declaration> {
    let candidates: Vec<&Declaration> = match around(file, name).pop() {
        Some(Statement { kind: Kind::Declaration(declaration), .. }) => vec![declaration],
        Some(statement) => operands(statement).into_iter().flat_map(|operand| &operand.declared).collect(),
        None => (file.definitions.iter())
            .flat_map(|definition| match definition {
                Definition::Graph(graph) => &graph.parameters[..],
                Definition::Structure(structure) => &structure.members,
                Definition::Type(declaration) => std::slice::from_ref(declaration),
                Definition::Broken(_) => &[],
            })
            .collect(),
    };
    candidates.into_iter().find(|declaration| declaration.names.iter().any(|word| word.range == name))
}
