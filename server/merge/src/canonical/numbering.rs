//! Numbers generated transients in the order that text shows them.

use rustc_hash::{FxHashMap, FxHashSet};
use sdfg_ir::{GraphId, Name, Program};
use sdfg_text::Style;

use crate::names::{self, Owner};

/// Numbers the transients that text shows, each among those whose names differ only in numbers.
pub fn renumber(program: &mut Program, transients: Vec<(GraphId, Name)>) {
    let mut taken = FxHashSet::default();
    let renamed: FxHashSet<(GraphId, &Name)> = transients.iter().map(|(graph, name)| (*graph, name)).collect();
    names::rename(&mut program.clone(), &mut |graph, mention| {
        let is_shown = !matches!(mention.owner, Some(Owner::Passage(..)));
        taken.extend((is_shown && !renamed.contains(&(graph, mention.name))).then(|| mention.name.clone()));
        None
    });
    let mut counts: FxHashMap<String, usize> = FxHashMap::default();
    let mut next = |stem: String| loop {
        let count = counts.entry(stem.clone()).and_modify(|count| *count += 1).or_default();
        let name = Name::from(format!("{stem}_{count}"));
        if taken.insert(name.clone()) {
            break name;
        }
    };
    let unique: Vec<Name> = transients.iter().map(|_| next("__unnamed".into())).collect();
    replace(program, transients.iter().cloned().zip(unique.iter().cloned()).collect());
    // The last mention, as declarations come first and are sorted by name.
    let text = sdfg_text::print(program, Style::Plain);
    let last: FxHashMap<&str, usize> = text.split(|c: char| !c.is_alphanumeric() && c != '_').zip(0..).collect();
    let mut shown: Vec<_> =
        transients.iter().zip(unique).filter_map(|(old, now)| Some((*last.get(&*now)?, old, now))).collect();
    shown.sort();
    replace(program, shown.into_iter().map(|(_, (graph, old), now)| ((*graph, now), next(stem(old)))).collect());
}

fn stem(name: &str) -> String {
    let words = name.split('_').map(|word| word.trim_end_matches(|c: char| c.is_ascii_digit()));
    let leading = &name[..name.len() - name.trim_start_matches('_').len()];
    leading.to_owned() + &words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}

fn replace(program: &mut Program, new_names: FxHashMap<(GraphId, Name), Name>) {
    names::rename(program, &mut |_, mention| match mention.owner? {
        Owner::Graph(graph) => new_names.get(&(graph, mention.name.clone())).cloned(),
        _ => None,
    });
}
