//! The types of code under DaCe's C mode.

use sdfg_analysis::{Types, Typing, with_c_default_types};
use sdfg_ir::{NodeKind, Prim, Program, StatementKind};
use sdfg_tests::{Graph, Region, State};

fn read(graph: &Graph) -> Program {
    sdfg_formats::read(graph.text().into()).program.unwrap()
}

/// The type of the value that the only tasklet assigns last.
fn computed(program: &Program) -> Option<Prim> {
    let (_, state) = program.states(program.root).next()?;
    state.flow.node_indices().find_map(|id| {
        let NodeKind::Tasklet(tasklet) = &state.flow[id].kind else { return None };
        let StatementKind::Assign { value, .. } = &tasklet.code.statements.as_ref()?.last()?.kind else { return None };
        Types::of_graph(&program[program.root]).in_node(state, id).of_expr(value, Typing::Evaluated)
    })
}

#[test]
fn c_default_types_narrow_pythons_types_but_no_real_literal() {
    for (code, by_default, in_c) in [
        ("b = a * 1j", Prim::Complex128, Prim::Complex64),
        ("b = complex(a, a)", Prim::Complex128, Prim::Complex64),
        ("b = numpy.float(a)", Prim::Float64, Prim::Float32),
        ("t: complex = a\nb = t", Prim::Complex128, Prim::Complex64),
        ("b = a * 0.5", Prim::Float64, Prim::Float64),
    ] {
        let graph = Graph::new("example").data("A: float32[1], B: complex128[1]");
        let mut program = read(&graph.then(State::of_tasklet(&["a: A[0]"], code, &["b: B[0]"])));
        assert_eq!(computed(&program), Some(by_default), "{code}");
        with_c_default_types(&mut program);
        assert_eq!(computed(&program), Some(in_c), "{code}");
    }
}

#[test]
fn c_default_types_narrow_the_symbols_that_nothing_declares() {
    for (assignment, expected) in
        [("k = 1", Prim::Int32), ("k = 0.5", Prim::Float32), ("k = wide + 1", Prim::Int64), ("wide = 1", Prim::Int64)]
    {
        let graph = Graph::new("example").symbols("wide: int64");
        let mut program = read(&graph.body(Region::new().assign_then(assignment, State::new())));
        with_c_default_types(&mut program);
        let name = assignment.split(' ').next().unwrap();
        assert_eq!(program[program.root].symbols[name].dtype, expected.into(), "{assignment}");
    }
}
