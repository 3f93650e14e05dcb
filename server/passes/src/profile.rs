//! Puts a timer around each outermost loop or call that a map, a copy or a library node has become.

use sdfg_ir::Origin;
use sdfg_kernel::{Block, Kernel, Scoping, Statement, StatementKind};

/// Runs last, so that the timers measure the code that runs without them. Returns each timer's name, with the
/// elements that it covers.
pub fn time_loops(kernel: &mut Kernel, is_dataflow: &dyn Fn(Origin) -> bool) -> Vec<(String, Vec<Origin>)> {
    let mut timers = Vec::new();
    time_in(&mut kernel.body, is_dataflow, &mut timers);
    timers
}

fn time_in(block: &mut Block, is_dataflow: &dyn Fn(Origin) -> bool, timers: &mut Vec<(String, Vec<Origin>)>) {
    for statement in &mut block.statements {
        let (is_work, has_threads) = match &statement.kind {
            StatementKind::For(each) => (true, each.mapping.threads.is_some()),
            StatementKind::Scoped(
                Scoping::Team(_) | Scoping::Launch(_) | Scoping::Concurrent | Scoping::Fabric(_),
                _,
            ) => (true, true),
            StatementKind::Call(_) | StatementKind::Invoke(_) | StatementKind::While(..) => (true, false),
            _ => (false, false),
        };
        if !(has_threads || is_work && statement.origins().any(is_dataflow)) {
            statement.blocks_mut().into_iter().for_each(|inner| time_in(inner, is_dataflow, timers));
            continue;
        }
        let title = if let StatementKind::For(each) = &statement.kind { each.title.as_str() } else { "" };
        let (name, origin) = (format!("#{} {title}", timers.len() + 1).trim_end().to_owned(), statement.origin);
        timers.push((name.clone(), statement.origins().filter(|it| *it == origin || is_dataflow(*it)).collect()));
        let timed: Statement = std::mem::replace(statement, StatementKind::Break.at(origin));
        statement.kind = StatementKind::Scoped(Scoping::Timed(name.into()), timed.into());
    }
}
