//! The list of all rules, and the reference that is generated from it.

use sdfg_ir::{COMPILE_ERROR, KERNEL_ERROR, Rule, UNSUPPORTED};

use crate::family::Family;
use crate::{
    connectors, control, descriptors, devices, instrumentation, library, memlets, nesting, ports, proofs, spelling,
    structure, transitions, typing, unknown,
};

static OF_FORM: &[&Family] = &[
    &spelling::FAMILY,
    &unknown::FAMILY,
    &descriptors::FAMILY,
    &control::FAMILY,
    &transitions::FAMILY,
    &structure::FAMILY,
    &connectors::FAMILY,
    &memlets::FAMILY,
    &nesting::FAMILY,
    &ports::FAMILY,
    &library::FAMILY,
    &instrumentation::FAMILY,
];

pub(crate) fn families() -> impl Iterator<Item = &'static Family> {
    [OF_FORM, devices::FAMILIES, typing::FAMILIES, proofs::FAMILIES].into_iter().flatten().copied()
}

static GENERATING: &[&Rule] = &[&UNSUPPORTED, &COMPILE_ERROR, &KERNEL_ERROR];

fn sections() -> impl Iterator<Item = (&'static str, &'static [&'static Rule])> {
    let families = families().map(|family| (family.title, family.rules));
    let reading = [
        ("Reading a file", sdfg_formats::RULES),
        ("Parsing text", sdfg_syntax::RULES),
        ("Reading text and settings", sdfg_text::RULES),
    ];
    reading.into_iter().chain(families).chain(proofs::sections()).chain([("Generating and running code", GENERATING)])
}

/// Every rule, with those that the readers and the code generator report.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    sections().flat_map(|(_, rules)| rules.iter().copied())
}

pub fn find(code: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.code == code)
}

const INTRODUCTION: &str = "\
<!-- Generated from the `rule!` declarations. To update it: UPDATE_DOCS=1 cargo test -p sdfg-rules reference -->
# Rules

An **error** is something that DaCe refuses, or that provably cannot work; `sdfg` generates no code for a graph that has
one. A **warning** is likely wrong. What cannot be proved either way is not reported.

| Rule | Severity | Reports |
|---|---|---|
";

/// The text of `docs/rules.md`.
pub fn reference() -> String {
    let mut page = String::from(INTRODUCTION);
    for rule in all() {
        let summary = rule.explanation().lines().take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
        page += &format!("| [`{0}`](#{0}) | {1} | {summary} |\n", rule.code, rule.severity.name());
    }
    for (title, rules) in sections() {
        page += &format!("\n## {title}\n");
        rules.iter().for_each(|rule| page += &format!("\n### {}\n\n{}", rule.code, rule.explanation()));
    }
    page
}
