//! The nearest known name to one that is not known.

use sdfg_ir::{Change, Diagnostic, Expr, ExprKind, Fix, Location, Part, TextRange};

/// A search costs a pass over all candidates, so a graph with very many unknown names gets help for the first only.
const SEARCHES: usize = 100;

#[derive(Default)]
pub(crate) struct Suggester {
    searches: usize,
}

struct Nearest<'a> {
    name: &'a str,
    /// No other is near, and the difference looks like a slip of the hand.
    is_evident: bool,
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
        Diagnostic { fixes: diagnostic.fixes.clone(), ..self.rename(diagnostic, name, candidates, otherwise) }
    }

    /// [`Self::help`], with a fix that corrects the name at the diagnostic's place.
    pub fn rename<'a>(
        &mut self,
        diagnostic: Diagnostic,
        name: &str,
        candidates: impl Iterator<Item = &'a str>,
        otherwise: &str,
    ) -> Diagnostic {
        self.searches += 1;
        let Some(nearest) = (self.searches <= SEARCHES).then(|| nearest(name, candidates)).flatten() else {
            return diagnostic.help(otherwise);
        };
        let change =
            Change::Rename { places: vec![diagnostic.location.clone()], from: name.into(), to: nearest.name.into() };
        let fix = Fix { title: format!("Change `{name}` to `{}`", nearest.name), is_safe: nearest.is_evident, change };
        diagnostic.help(format!("did you mean `{}`?", nearest.name)).fix(fix)
    }
}

/// Aims the fix of a diagnostic about `owner.name` at the name, which no search for a word of its own would find.
pub(crate) fn renaming_member(mut diagnostic: Diagnostic, expr: &Expr) -> Diagnostic {
    let ExprKind::Attribute(owner, name) = expr.kind() else { return diagnostic };
    diagnostic.fixes.retain_mut(|fix| {
        let Change::Rename { places, from, to } = &mut fix.change else { return true };
        if let [Location::Element(_, Part::Code(Some(range)))] = &mut places[..] {
            *range = TextRange { start: range.end.saturating_sub(name.len() as u32), ..*range };
            return true;
        }
        let Some(owner) = owner.dotted_name() else { return false };
        (*from, *to) = (format!("{owner}.{from}").into(), format!("{owner}.{to}").into());
        true
    });
    diagnostic
}

fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<Nearest<'a>> {
    const LONGEST: usize = 256;
    /// Among shorter names, one letter makes another name.
    const SHORTEST_EVIDENT: usize = 4;
    let lower = Some(name.to_lowercase()).filter(|name| name.len() <= LONGEST)?;
    let limit = (lower.len() + 1) / 3;
    let mut close: Vec<(usize, usize, &str)> = (candidates
        .filter(|it| *it != name && it.len().abs_diff(lower.len()) <= limit))
    .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), candidate))
    .filter(|&(distance, _)| distance <= limit)
    .map(|(distance, candidate)| (distance, strsim::osa_distance(name, candidate), candidate))
    .collect();
    close.sort_unstable();
    close.dedup();
    let &(distance, _, best) = close.first()?;
    // `tmp2` is not a slip for `tmp1`.
    let digits = |name: &str| name.chars().filter(char::is_ascii_digit).collect::<String>();
    let is_slip = distance <= 1 && name.len().max(best.len()) >= SHORTEST_EVIDENT && digits(name) == digits(best);
    let is_alone = close.get(1).is_none_or(|second| second.0 > distance.max(1));
    Some(Nearest { name: best, is_evident: is_slip && is_alone })
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn a_name_is_evident_only_if_it_is_the_one_slip_away() {
        for (name, candidates, expected) in [
            ("weihgts", &["weights", "bias"][..], Some(("weights", true))),
            ("Weights", &["weights"], Some(("weights", true))),
            ("weight", &["weights", "height"], Some(("height", false))),
            ("tmp2", &["tmp1"], Some(("tmp1", false))),
            ("n", &["N"], Some(("N", false))),
            ("mni", &["Min", "min"], Some(("min", false))),
            ("bias", &["weights"], None),
        ] {
            let found = nearest(name, candidates.iter().copied()).map(|it| (it.name, it.is_evident));
            assert_eq!(found, expected, "{name}");
        }
    }
}
