//! The names that code and control flow assign.

use rustc_hash::FxHashSet;
use sdfg_analysis::names::{self, Use};
use sdfg_ir::{BlockId, BlockKind, Code, Expr, GraphId, Name, Program, Region, StatementKind};

/// The symbols that some code may assign.
pub(crate) fn assigned_by(program: &Program, code: &Code) -> Vec<Name> {
    if !names::is_understood(code) {
        let is_symbol = |word: &&str| program.graphs.values().any(|graph| graph.symbols.contains_key(*word));
        return code.words().filter(is_symbol).map(Name::from).collect();
    }
    written_names(code)
}

/// The symbols that a block may assign, at any depth.
pub(crate) fn assigned_in(program: &Program, id: BlockId) -> Vec<Name> {
    let mut assigned: Vec<Name> =
        program[id].regions().into_iter().flat_map(|it| assigned_within(program, it)).collect();
    if let BlockKind::Loop(repeated) = &program[id].kind {
        assigned.extend(repeated.variable.clone());
        assigned.extend(repeated.init.iter().chain(&repeated.update).flat_map(|code| assigned_by(program, code)));
    }
    assigned
}

pub(crate) fn assigned_within(program: &Program, region: &Region) -> Vec<Name> {
    let own = region.transitions.iter().flat_map(|it| &it.assignments).map(|(name, _)| name.clone());
    let mut assigned: Vec<Name> = own.chain(region.blocks.iter().flat_map(|&id| assigned_in(program, id))).collect();
    assigned.sort_unstable();
    assigned.dedup();
    assigned
}

/// The name and value of code that is one assignment.
pub(crate) fn sole_assignment(code: &Code) -> Option<(&Name, Expr)> {
    let [statement] = code.statements.as_deref()? else { return None };
    match &statement.kind {
        StatementKind::Assign { targets, value } if targets.len() == 1 => Some((targets[0].as_name()?, value.clone())),
        StatementKind::Update { target, op, value } => {
            Some((target.as_name()?, Expr::binary(*op, target.clone(), value.clone())))
        }
        _ => None,
    }
}

/// The names that a graph's transitions and loops assign.
pub(crate) fn assigned_names(program: &Program, graph: GraphId) -> FxHashSet<Name> {
    let transitions = program.regions(graph).flat_map(|region| &region.transitions);
    let mut assigned: FxHashSet<Name> =
        transitions.flat_map(|transition| &transition.assignments).map(|(name, _)| name.clone()).collect();
    for block in program.blocks_within(&program[graph].body) {
        if let BlockKind::Loop(repeated) = &program[block].kind {
            assigned.extend(repeated.variable.clone());
            repeated.init.iter().for_each(|init| assigned.extend(written_names(init)));
        }
    }
    assigned
}

/// Only those in the statements that are understood.
pub(crate) fn written_names(code: &Code) -> Vec<Name> {
    let mut written = Vec::new();
    names::in_code(code, &mut |usage, name, _| written.extend((usage == Use::Write).then(|| name.clone())));
    written
}
