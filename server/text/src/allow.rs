//! Comments that silence a rule on a statement: `# allow(CODE)`.

use rustc_hash::FxHashMap;
use sdfg_ir::{Diagnostic, Location, Rule, Severity, TextRange, UNSUPPORTED};
use sdfg_syntax::Tree;

use crate::rules::{RULES, USELESS_ALLOW};
use crate::sites::Sites;
use crate::suggest::suggest;

const KEYWORD: &str = "allow";

struct Allowance {
    /// Of the rule's code.
    range: TextRange,
    subject: Option<TextRange>,
    is_used: bool,
}

/// Whether a rule's findings can be silenced or lowered. A reader's errors cannot, as they leave parts unchecked.
pub fn can_be_allowed(rule: &Rule) -> bool {
    let is_of_reader = [sdfg_formats::RULES, sdfg_syntax::RULES, RULES].iter().any(|rules| rules.contains(&rule));
    !(is_of_reader && rule.severity == Severity::Error)
}

/// Takes the findings that comments allow out of `found`, and adds one for each comment that is useless.
pub fn silence(tree: &Tree, sites: &Sites, rules: &[&'static Rule], found: &mut Vec<Diagnostic>) {
    let text = tree.text();
    if !text.contains(KEYWORD) {
        return;
    }
    let mut allowances: FxHashMap<&str, Vec<Allowance>> = FxHashMap::default();
    let mut mistakes = Vec::new();
    for comment in tree.comments() {
        for (code, range) in codes_in(text, comment.range) {
            match rules.iter().find(|rule| rule.code == code) {
                Some(rule) if can_be_allowed(rule) => allowances.entry(code).or_default().push(Allowance {
                    range,
                    subject: comment.subject,
                    is_used: false,
                }),
                Some(_) => mistakes.push(
                    useless(range, format!("`{code}` cannot be allowed: what it reports is left out of the graph"))
                        .help("correct the statement"),
                ),
                None => mistakes.push(unknown_rule(code, range, rules)),
            }
        }
    }
    let mut places: FxHashMap<&str, Vec<(u32, usize)>> = FxHashMap::default();
    for (position, it) in found.iter().enumerate().filter(|(_, it)| allowances.contains_key(it.rule.code)) {
        places.entry(it.rule.code).or_default().push((sites.range(&it.location).start, position));
    }
    let mut is_allowed = vec![false; found.len()];
    for (code, mut places) in places {
        places.sort_unstable();
        for allowance in allowances.get_mut(code).into_iter().flatten() {
            let Some(TextRange { start, end }) = allowance.subject else { continue };
            let [first, last] = [start, end].map(|bound| places.partition_point(|place| place.0 < bound));
            allowance.is_used = first < last;
            places[first..last].iter().for_each(|place| is_allowed[place.1] = true);
        }
    }
    let mut verdicts = is_allowed.into_iter();
    found.retain(|_| !verdicts.next().unwrap_or_default());

    // An error may keep a rule from being checked, and so does the lack of a target.
    if !found.iter().any(Diagnostic::is_error) {
        for (code, allowances) in allowances.iter().filter(|(code, _)| **code != UNSUPPORTED.code) {
            mistakes.extend(allowances.iter().filter(|it| !it.is_used).map(|unused| {
                useless(unused.range, format!("this comment silences nothing: its statement gets no `{code}`"))
                    .help("remove it, or move it to the end of the line that is reported, or just above")
            }));
        }
    }
    mistakes.sort_by_key(|mistake| sites.range(&mistake.location));
    found.extend(mistakes);
}

/// What stands between the commas of `# allow(...)`. A reason may follow the parenthesis.
fn codes_in(text: &str, comment: TextRange) -> Vec<(&str, TextRange)> {
    let comment_text = text.get(comment.start as usize..comment.end as usize).unwrap_or_default();
    let words = comment_text.trim_start_matches(['#', ' ', '\t']);
    let Some(rest) = words.strip_prefix(KEYWORD).and_then(|rest| rest.strip_prefix('(')) else { return Vec::new() };
    let mut offset = comment.end - rest.len() as u32;
    let located = |item| {
        let item: &str = item;
        let start = offset + (item.len() - item.trim_start().len()) as u32;
        offset += item.len() as u32 + 1;
        (item.trim(), TextRange { start, end: start + item.trim().len() as u32 })
    };
    rest.split(')').next().unwrap_or_default().split(',').map(located).collect()
}

fn useless(range: TextRange, message: String) -> Diagnostic {
    Diagnostic::new(&USELESS_ALLOW, Location::Text(range), message)
}

fn unknown_rule(code: &str, range: TextRange, rules: &[&'static Rule]) -> Diagnostic {
    let message = if code.is_empty() { "this names no rule".into() } else { format!("no rule has the code `{code}`") };
    let mut mistake = useless(range, message).help("`sdfg explain` lists the rules");
    suggest(&mut mistake, code, rules.iter().map(|rule| rule.code));
    mistake
}
