//! Orders the loops whose iterations share data that the graph has one copy of for each thread.

use sdfg_kernel::{Block, Kernel, Mode, Scoping, StatementKind, Variables};

pub fn keep_order(kernel: &mut Kernel) {
    let variables = &kernel.variables;
    if variables.iter().any(|(_, variable)| variable.is_thread_local) {
        let is_exposed = variables.iter().any(|(_, it)| it.is_thread_local && it.may_alias());
        order_in(&mut kernel.body, variables, is_exposed);
    }
}

/// The threads of a team do have their own copies.
fn order_in(block: &mut Block, variables: &Variables, is_exposed: bool) {
    for statement in &mut block.statements {
        match &mut statement.kind {
            StatementKind::Scoped(Scoping::Team(_), _) => continue,
            StatementKind::For(each) if each.independent => {
                let private = each.body.locals_within();
                each.body.for_each_variable(&mut |variable, mode| {
                    let is_thread_local =
                        variables[variable].is_thread_local || is_exposed && variables[variable].may_alias();
                    each.independent &= mode == Mode::Read || !is_thread_local || private.contains(&variable);
                });
            }
            _ => {}
        }
        statement.blocks_mut().into_iter().for_each(|inner| order_in(inner, variables, is_exposed));
    }
}
