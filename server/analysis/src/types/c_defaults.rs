//! DaCe's `compiler.default_data_types = C`, under which Python's `int`, `float` and `complex` are half as wide.

use sdfg_ir::{
    BlockKind, Code, Expr, ExprKind, GraphId, NodeKind, Operation, Prim, Program, Region, Statement, StatementKind,
    Symbol,
};

use super::{Types, Typing, symbol_assignments};

/// Spells out what DaCe's C mode changes, so that checks and generated code follow it without knowing of it.
///
/// Imaginary literals are `complex64`, and `int`, `float` and `complex` in casts and annotations are the narrow types.
/// A symbol that nothing declares takes `int32` and `float32` from the literals of its first value. Within an
/// expression a real literal stays a C++ `double`, and declared types stay as they are.
pub fn with_c_default_types(program: &mut Program) {
    for (_, graph) in program.graphs.iter_mut() {
        narrow_region(&mut graph.body);
    }
    for (_, block) in program.blocks.iter_mut() {
        narrow_block(&mut block.kind);
    }
    let graphs: Vec<GraphId> = program.graphs.iter().map(|(id, _)| id).collect();
    graphs.into_iter().for_each(|graph| declare_assigned_symbols(program, graph));
}

fn declare_assigned_symbols(program: &mut Program, id: GraphId) {
    let assignments = symbol_assignments(program, id);
    let typing = Typing::Promoted(program.generation);
    let graph = &mut program.graphs[id];
    for (origin, name, value) in assignments {
        if !graph.data.contains_key(&name)
            && let Some(prim) = Types::of_graph(graph).of_expr(&with_narrow_reals(&value), typing)
        {
            graph.symbols.entry(name).or_insert(Symbol { origin, dtype: prim.into(), assumptions: Vec::new() });
        }
    }
}

fn with_narrow_reals(expr: &Expr) -> Expr {
    match expr.kind() {
        ExprKind::Float(value, None) if value.abs() <= f32::MAX.into() => {
            ExprKind::Float(*value, Some(Prim::Float32)).into()
        }
        _ => expr.map_children(with_narrow_reals),
    }
}

fn narrow_block(block: &mut BlockKind) {
    match block {
        BlockKind::State(state) => {
            for node in state.flow.node_weights_mut() {
                match &mut node.kind {
                    NodeKind::Tasklet(tasklet) => narrow_code(&mut tasklet.code),
                    NodeKind::Library(library) => {
                        if let Operation::Reduce { wcr, .. } = &mut library.operation {
                            narrow(wcr);
                        }
                    }
                    _ => {}
                }
            }
            state.flow.edge_weights_mut().flat_map(|edge| &mut edge.memlet.wcr).for_each(narrow);
        }
        BlockKind::Loop(repeated) => {
            repeated.init.iter_mut().chain(&mut repeated.update).for_each(narrow_code);
            narrow(&mut repeated.condition);
            narrow_region(&mut repeated.body);
        }
        BlockKind::Conditional(branches) => {
            for branch in branches {
                branch.condition.iter_mut().for_each(narrow);
                narrow_region(&mut branch.body);
            }
        }
        BlockKind::Region(_, region) => narrow_region(region),
        _ => {}
    }
}

fn narrow_region(region: &mut Region) {
    for transition in &mut region.transitions {
        transition.assignments.iter_mut().map(|(_, value)| value).chain(&mut transition.condition).for_each(narrow);
    }
}

fn narrow_code(code: &mut Code) {
    if let Some(statements) = &mut code.statements {
        std::sync::Arc::make_mut(statements).iter_mut().for_each(narrow_statement);
    }
}

fn narrow_statement(statement: &mut Statement) {
    match &mut statement.kind {
        StatementKind::Expr(value) | StatementKind::Assign { value, .. } | StatementKind::Update { value, .. } => {
            narrow(value)
        }
        StatementKind::Declare { annotation, value, .. } => {
            *annotation = narrow_type(annotation);
            value.iter_mut().for_each(narrow);
        }
        StatementKind::If { condition, then, otherwise } => {
            narrow(condition);
            then.iter_mut().chain(otherwise).for_each(narrow_statement);
        }
        StatementKind::While { condition: head, body } | StatementKind::For { iterable: head, body, .. } => {
            narrow(head);
            body.iter_mut().for_each(narrow_statement);
        }
        _ => {}
    }
}

fn narrow(expr: &mut Expr) {
    *expr = narrowed(expr);
}

fn narrowed(expr: &Expr) -> Expr {
    let kind = match expr.kind() {
        ExprKind::Complex(re, im, None) => ExprKind::Complex(*re, *im, Some(Prim::Complex64)),
        ExprKind::Call { callee, arguments, keywords } => ExprKind::Call {
            callee: narrow_type(callee),
            arguments: arguments.iter().map(narrowed).collect(),
            keywords: keywords.clone(),
        },
        _ => return expr.map_children(narrowed),
    };
    Expr::new(kind, expr.range())
}

fn narrow_type(name: &Expr) -> Expr {
    let prim = match name.dotted_name().as_deref().and_then(|name| name.rsplit('.').next()) {
        Some("int") => Prim::Int32,
        Some("float") => Prim::Float32,
        Some("complex") => Prim::Complex64,
        _ => return name.clone(),
    };
    Expr::new(ExprKind::Attribute(Expr::name("dace"), prim.name().into()), name.range())
}
