//! The table of primitive types, and its page in the docs.

use sdfg_ir::{ExprKind, Limit, Prim, Spellings};

#[test]
fn names_and_xla_numbers_identify_their_types() {
    for &prim in Prim::ALL {
        assert_eq!(Prim::from_name(prim.name()), Some(prim));
        let same_number = Prim::ALL.iter().filter(|other| other.xla_id() == prim.xla_id());
        assert!(same_number.count() == 1, "{prim}");
    }
    let numbers = [Prim::Bool, Prim::UInt8, Prim::Float64, Prim::BFloat16, Prim::Complex128].map(Prim::xla_id);
    assert_eq!(numbers, [1, 6, 12, 16, 18]);
}

#[test]
fn integers_have_their_limits() {
    assert_eq!(Prim::Int8.integer_range(), Some(-128..=127));
    assert_eq!(Prim::UInt64.integer_range(), Some(0..=u64::MAX.into()));
    assert_eq!([Prim::Float32, Prim::Complex128].map(Prim::integer_range), [None, None]);
}

#[test]
fn the_documented_table_is_current() {
    let row = |prim: &Prim| {
        let Spellings { cpp, fortran, go, haskell, torch } = prim.spellings();
        let limit = |limit: Limit| match limit.of(*prim) {
            Some(ExprKind::Float(value, _)) => format!("{value:.1e}"),
            Some(ExprKind::Int(value, _)) => value.to_string(),
            _ => String::new(),
        };
        let (xla, sum, max, tiny) = (prim.xla_id(), prim.accumulator(), limit(Limit::Max), limit(Limit::Tiny));
        format!(
            "| `{prim}` | {xla} | `{sum}` | {max} | {tiny} | `{cpp}` | `{fortran}` | `{go}` | `{haskell}` | `{torch}` |\n"
        )
    };
    let head = "| Type | XLA | `accumulate` | `max` | `tiny` | C++ | Fortran | Go | Haskell | Its module |\n";
    let table = format!("{head}{}|\n{}", "|---".repeat(10), Prim::ALL.iter().map(row).collect::<String>());
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/types.md");
    let page = std::fs::read_to_string(path).unwrap().replace('\r', "");
    let (before, rest) = page.split_once("-->\n").unwrap();
    let current = format!("{before}-->\n{table}\n{}", rest.split_once("\n\n").unwrap().1);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(path, current).unwrap();
    }
    assert!(page == current, "docs/types.md is stale; run `UPDATE_DOCS=1 cargo test -p sdfg-ir`");
}
