//! Moves each scalar into the innermost blocks that write it before they read it, so that iterations stop sharing it.

use sdfg_kernel::{Block, Kernel, Mode, Rewrite, Role, StatementKind, Variable, Variables};

use crate::effects::{VarSet, own_variables};
use crate::rename::Rename;

pub fn narrow(kernel: &mut Kernel) {
    let exposed = if kernel.statics.is_empty() { VarSet::default() } else { Flow::of(&kernel.body).exposed };
    for &variable in &kernel.statics {
        if can_move(&kernel.variables[variable]) && !exposed.contains(&variable) {
            kernel.variables[variable].role = Role::Local;
            kernel.body.locals.push(variable);
        }
    }
    kernel.statics.retain(|variable| kernel.variables[*variable].role == Role::Static);
    push_inward(&mut kernel.body, &mut kernel.variables);
}

fn can_move(variable: &Variable) -> bool {
    !variable.is_array && !variable.may_alias()
}

#[derive(Default)]
struct Flow {
    mentioned: VarSet,
    /// May be read before the block writes them.
    exposed: VarSet,
    /// Written on every path to the block's end.
    defined: VarSet,
}

impl Flow {
    fn of(block: &Block) -> Flow {
        let mut flow = Flow::default();
        for statement in &block.statements {
            statement.for_each_own_variable(&mut |variable, mode| {
                flow.mentioned.insert(variable);
                if mode == Mode::Write {
                    flow.defined.insert(variable);
                } else if !flow.defined.contains(&variable) {
                    flow.exposed.insert(variable);
                }
            });
            let inner: Vec<_> = statement.blocks().into_iter().map(Flow::of).collect();
            for inner in &inner {
                flow.mentioned.extend(&inner.mentioned);
                flow.exposed.extend(inner.exposed.difference(&flow.defined));
            }
            if let (StatementKind::If(..), [then, otherwise]) = (&statement.kind, inner.as_slice()) {
                flow.defined.extend(then.defined.intersection(&otherwise.defined));
            }
        }
        flow
    }
}

fn push_inward(block: &mut Block, variables: &mut Variables) {
    let mut movable: VarSet = block.locals.iter().copied().filter(|local| can_move(&variables[*local])).collect();
    if movable.is_empty() {
        let inner = block.statements.iter_mut().flat_map(|statement| statement.blocks_mut());
        return inner.for_each(|inner| push_inward(inner, variables));
    }
    let mut flows = Vec::new();
    for statement in &block.statements {
        let inner: Vec<_> = statement.blocks().into_iter().map(Flow::of).collect();
        for variable in own_variables(statement).iter().chain(inner.iter().flat_map(|flow| &flow.exposed)) {
            movable.remove(variable);
        }
        flows.extend(inner);
    }
    block.locals.retain(|local| !movable.contains(local));
    let mut taken = VarSet::default();
    for (inner, flow) in block.statements.iter_mut().flat_map(|statement| statement.blocks_mut()).zip(flows) {
        let mut moved: Vec<_> = flow.mentioned.intersection(&movable).copied().collect();
        moved.sort_unstable();
        let mut renamed = Rename::default();
        for variable in moved {
            let own = if taken.insert(variable) { variable } else { variables.add(variables[variable].clone()) };
            inner.locals.push(own);
            if own != variable {
                renamed.0.insert(variable, own);
            }
        }
        if !renamed.0.is_empty() {
            renamed.block(inner);
        }
        push_inward(inner, variables);
    }
}
