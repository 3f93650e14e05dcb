//! Teams of threads, and the statements that threads must not run at once.

use sdfg_ir::{NodeId, Prim, Scope};

use super::dataflow::Flow;
use super::properties::Properties;
use super::{Lowerer, Result};
use crate::{Block, Helper, Index, Mode, Role, Scoping, StatementKind, Value, ValueKind, VarId};

/// The team of threads that runs the current node.
#[derive(Clone, Copy)]
pub(super) struct Team {
    /// The local variables from this one on belong to one thread.
    first_private: VarId,
    /// A map around the node is shared out among the threads already.
    is_divided: bool,
}

impl Team {
    /// Whether a multicore map here is the one that the threads share out.
    pub fn is_undivided(self) -> bool {
        !self.is_divided
    }

    pub fn divided(self) -> Team {
        Team { is_divided: true, ..self }
    }
}

impl<'p> Lowerer<'p> {
    /// Every thread runs the scope once, with its number as the first parameter.
    pub(super) fn team(&mut self, flow: &mut Flow<'p>, entry: NodeId, scope: &'p Scope) -> Result<()> {
        if self.team.is_some() {
            return self.unsupported("cannot generate code for a `CPU_Persistent` map within another");
        }
        let mut first_private = None;
        let body = self.block_of(|this| {
            let names = scope.parameters.iter().take(1).map(|name| (name.clone(), "thread_number"));
            for (name, query) in names.chain([("__omp_num_threads".into(), "team_size")]) {
                let helper = Helper { module: "parallel", name: query };
                let answer = this.hold(name.clone(), Value::new(Prim::Int64, ValueKind::Runtime(helper, Vec::new())));
                first_private.get_or_insert(answer);
                this.frame.parameters.push((name, Value::size(Index::variable(answer))));
            }
            this.team = first_private.map(|first_private| Team { first_private, is_divided: false });
            this.scope(flow, Some(entry));
            Ok(())
        })?;
        let mut shared = Vec::new();
        body.for_each_variable(&mut |variable, mode| {
            shared.extend((mode != Mode::Read && !self.is_private(variable)).then_some(variable));
        });
        self.team = None;
        if let Some(variable) = shared.iter().map(|it| &self.variables[*it]).find(|it| it.is_thread_local) {
            let name = &variable.name;
            return self.unsupported(format!("`{name}` is local to a thread, and outlives this map's threads"));
        }
        // Another thread may change them at any time.
        shared.into_iter().for_each(|variable| self.variables.expose(variable));
        self.ordered_writes += 1;
        let threads = Properties(&flow.state.flow[entry].extras).positive("omp_num_threads");
        self.emit(StatementKind::Scoped(Scoping::Team(threads), body));
        Ok(())
    }

    fn is_private(&self, variable: VarId) -> bool {
        self.team.is_none_or(|team| variable >= team.first_private && self.variables[variable].role == Role::Local)
    }

    /// Emits statements that change a variable, and that two threads must not run at once.
    pub(super) fn in_order(&mut self, variable: VarId, statements: Block) {
        if self.is_in_kernel && self.variables.types.streamed(self.variables[variable].ty).is_none() {
            return self.emit(StatementKind::Scoped(Scoping::Exclusive, statements));
        }
        self.ordered_writes += usize::from(self.team.is_none());
        self.exclusively(variable, statements);
    }

    /// Outside a team, passes keep conflicting updates off threads.
    pub(super) fn exclusively(&mut self, variable: VarId, statements: Block) {
        if self.is_private(variable) {
            self.block.append(statements);
        } else {
            self.emit(StatementKind::Scoped(Scoping::Exclusive, statements));
        }
    }
}
