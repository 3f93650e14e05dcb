//! Help for a name that is likely misspelt.

use sdfg_ir::{Change, Diagnostic, Fix};

pub fn nearest<'n>(name: &str, known: impl IntoIterator<Item = &'n str>) -> Option<&'n str> {
    let distance = |other: &str| strsim::damerau_levenshtein(&name.to_lowercase(), &other.to_lowercase());
    let (distance, nearest) = known.into_iter().map(|other| (distance(other), other)).min()?;
    (distance <= 1 + name.len() / 4).then_some(nearest)
}

/// For a finding whose place holds the name. If a known one is near, it becomes the help and a fix.
pub fn suggest<'n>(found: &mut Diagnostic, name: &str, known: impl IntoIterator<Item = &'n str>) {
    let Some(meant) = nearest(name, known) else { return };
    let change = Change::Rename { places: vec![found.location.clone()], from: name.into(), to: meant.into() };
    found.help = Some(format!("did you mean `{meant}`?"));
    found.fixes.push(Fix::offered(format!("Write `{meant}`"), change));
}
