//! Promotion against DaCe's recorded answers.

use sdfg_ir::{Generation, Prim, promote};

/// `recorded/promotion.py` prints the tables.
#[test]
fn every_pair_promotes_as_in_dace() {
    let tables = [
        (Generation::One, include_str!("recorded/promotion-1.txt"), 14),
        (Generation::Two, include_str!("recorded/promotion-2.txt"), Prim::ALL.len()),
    ];
    let (prim, mut wrong) = (|name| Prim::from_name(name).unwrap(), Vec::new());
    for (generation, table, count) in tables {
        let rows: Vec<_> = table.lines().skip(1).map(|line| line.split_once(": ").unwrap()).collect();
        assert_eq!(rows.len(), count);
        for (left, results) in &rows {
            assert_eq!(results.split(' ').count(), count);
            for ((right, _), expected) in rows.iter().zip(results.split(' ')) {
                let found = promote(prim(left), prim(right), generation);
                if found != prim(expected) {
                    wrong.push(format!("{generation:?}: {left} with {right} gives {found}, not {expected}"));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
