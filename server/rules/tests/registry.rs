//! The list of rules, and the page that is generated from it.

use std::collections::HashSet;

#[test]
fn the_reference_is_up_to_date() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/rules.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, sdfg_rules::reference()).unwrap();
    }
    let is_current = std::fs::read_to_string(path).is_ok_and(|page| page.lines().eq(sdfg_rules::reference().lines()));
    assert!(is_current, "docs/rules.md is stale; run `UPDATE_DOCS=1 cargo test -p sdfg-rules reference`");
}

#[test]
fn each_code_names_one_rule() {
    let mut codes = HashSet::new();
    for rule in sdfg_rules::all() {
        assert!(codes.insert(rule.code), "`{}` is used twice", rule.code);
        assert!(rule.code.chars().all(|c| c.is_ascii_lowercase() || c == '-'), "`{}`", rule.code);
        assert_eq!(sdfg_rules::find(rule.code), Some(rule));
    }
    assert_eq!(sdfg_rules::find("no-such-rule"), None);
}
