//! The nearest known name to one that is not known.

use sdfg_ir::Diagnostic;

/// A search costs a pass over all candidates, so a graph with very many unknown names gets help for the first only.
const SEARCHES: usize = 100;

#[derive(Default)]
pub(crate) struct Suggester {
    searches: usize,
}

impl Suggester {
    /// Adds the help "did you mean", or `otherwise`, to a diagnostic about `name`.
    pub fn help<'a>(
        &mut self,
        diagnostic: Diagnostic,
        name: &str,
        candidates: impl Iterator<Item = &'a str>,
        otherwise: &str,
    ) -> Diagnostic {
        self.searches += 1;
        match (self.searches <= SEARCHES).then(|| nearest(name, candidates)).flatten() {
            Some(nearest) => diagnostic.help(format!("did you mean `{nearest}`?")),
            None => diagnostic.help(otherwise),
        }
    }
}

fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 256;
    let name = Some(name.to_lowercase()).filter(|name| name.len() <= LONGEST)?;
    let limit = (name.len() + 1) / 3;
    let close = candidates.filter(|candidate| candidate.len().abs_diff(name.len()) <= limit);
    let distances = close.map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate));
    distances.filter(|&(distance, _)| distance <= limit).min().map(|(_, candidate)| candidate)
}
