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
    let is_alone = close.get(1).is_none_or(|second| second.0 > distance.max(1));
    Some(Nearest { name: best, is_evident: is_slip(&lower, &best.to_lowercase()) && is_alone })
}

/// Only the case or the order of two letters differs. Another letter makes another name: `flux_y`, `rsqrt`, `nlevp`.
fn is_slip(name: &str, meant: &str) -> bool {
    const SHORTEST: usize = 4;
    // `tau_xy` is not `tau_yx`.
    const AXES: &[u8] = b"ijkuvwxyz";
    let pairs = name.bytes().zip(meant.bytes()).enumerate();
    let differences: Vec<_> = pairs.filter(|(_, (typed, wanted))| typed != wanted).collect();
    let has_same_letters = match differences[..] {
        [] => true,
        [(at, (a, b)), (next, swapped)] => {
            let are_letters = [a, b].iter().all(u8::is_ascii_alphabetic);
            next == at + 1 && swapped == (b, a) && are_letters && ![a, b].iter().all(|it| AXES.contains(it))
        }
        _ => false,
    };
    has_same_letters && name.len() == meant.len() && name.len() >= SHORTEST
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
            ("flux_y", &["flux_x"], Some(("flux_x", false))),
            ("tau_yx", &["tau_xy"], Some(("tau_xy", false))),
            ("rsqrt", &["sqrt"], Some(("sqrt", false))),
            ("nlevp", &["nlev"], Some(("nlev", false))),
            ("n", &["N"], Some(("N", false))),
            ("mni", &["Min", "min"], Some(("min", false))),
            ("bias", &["weights"], None),
        ] {
            let found = nearest(name, candidates.iter().copied()).map(|it| (it.name, it.is_evident));
            assert_eq!(found, expected, "{name}");
        }
    }
}
