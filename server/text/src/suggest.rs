//! Help for a name that is likely misspelt.

use sdfg_ir::{Change, Diagnostic, Fix};

/// A comparison takes the square of this in time and memory.
const LONGEST_COMPARED: usize = 256;

pub fn nearest<'n>(name: &str, known: impl IntoIterator<Item = &'n str>) -> Option<&'n str> {
    let is_short = |name: &str| name.len() <= LONGEST_COMPARED;
    let lowercase = is_short(name).then(|| name.to_lowercase())?;
    let distance = |other: &str| strsim::damerau_levenshtein(&lowercase, &other.to_lowercase());
    let (distance, nearest) = known.into_iter().filter(|it| is_short(it)).map(|it| (distance(it), it)).min()?;
    (distance <= 1 + name.len() / 4).then_some(nearest)
}

/// For a finding whose place holds the name. If a known one is near, it becomes the help and a fix.
pub fn suggest<'n>(found: &mut Diagnostic, name: &str, known: impl IntoIterator<Item = &'n str>) {
    let Some(meant) = nearest(name, known) else { return };
    let change = Change::Rename { places: vec![found.location.clone()], from: name.into(), to: meant.into() };
    found.help = Some(format!("did you mean `{meant}`?"));
    found.fixes.push(Fix::offered(format!("Write `{meant}`"), change));
}
