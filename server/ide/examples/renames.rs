//! Finds mentions that rename would miss, or take for another name's.
//!
//! `renames FILE...` gives every name in each graph's text a new one of its own, all at once, and names the graphs
//! whose findings or whose size in nodes, edges and symbols change.

use std::collections::HashSet;
use std::process::ExitCode;

use sdfg_ide::{Certainty, Edit, Snapshot, Style};

fn main() -> ExitCode {
    let worker = sdfg_ir::threads::builder().spawn(count_changed);
    if worker.expect("a thread").join().is_ok_and(|count| count == 0) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn renamed(snapshot: &Snapshot) -> Option<Snapshot> {
    let names = snapshot.source().names()?;
    let groups = names.tied_groups();
    let foreign = names.mentions.iter().filter(|mention| mention.certainty == Certainty::Foreign);
    let kept: HashSet<_> = foreign.map(|mention| groups[mention.entity]).collect();
    // DaCe gives a meaning to names such as `__return`.
    let is_renamed = |entity: usize| !kept.contains(&groups[entity]) && !names.entities[entity].name.starts_with("__");
    let mentions = names.mentions.iter().filter(|mention| is_renamed(mention.entity));
    let edits: Vec<_> =
        mentions.map(|it| Edit { range: it.range, text: format!("name{}", groups[it.entity]) }).collect();
    Some(Snapshot::new(Edit::apply(snapshot.source().text(), &edits).into()))
}

fn summary(snapshot: &Snapshot) -> (Vec<&'static str>, Option<[usize; 3]>) {
    let size = snapshot.graph().map(|(program, facts)| {
        let flows = || program.blocks.values().filter_map(|block| Some(&block.state()?.flow));
        let (nodes, edges) = (flows().map(|it| it.node_count()).sum(), flows().map(|it| it.edge_count()).sum());
        [nodes, edges, facts.free_symbols(program.root).len()]
    });
    (snapshot.diagnostics().iter().map(|found| found.rule.code).collect(), size)
}

fn count_changed() -> usize {
    let paths: Vec<_> = std::env::args().skip(1).collect();
    let has_changed = |path: &&String| {
        let json = sdfg_formats::decode(&std::fs::read(path).expect(path)).expect(path);
        let Ok(text) = Snapshot::new(json).print(Style::Plain).text else { return false };
        let before = Snapshot::new(text.into());
        let Some(after) = renamed(&before).filter(|after| summary(after) != summary(&before)) else { return false };
        let mut new =
            after.diagnostics().iter().filter(|it| before.diagnostics().iter().all(|old| old.rule != it.rule));
        let sizes = || format!("{:?} became {:?}", summary(&before), summary(&after));
        println!("{path}: {}", new.next().map_or_else(sizes, |found| found.message.clone()));
        true
    };
    let count = paths.iter().filter(has_changed).count();
    println!("{count} of {} changed", paths.len());
    count
}
