//! `--remarks`.

use sdfg_codegen::Remark;

use crate::document::Document;

/// By place, and once for all instances and calls that share one.
pub fn listing(document: &Document, remarks: &[Remark]) -> String {
    let start = |remark: &Remark| document.snapshot.source().range(&remark.origin.into()).start;
    let mut seen = std::collections::HashSet::new();
    let mut placed: Vec<_> =
        remarks.iter().map(|it| (start(it), it)).filter(|(at, it)| seen.insert((*at, &it.text))).collect();
    placed.sort_by_key(|(start, _)| *start);
    let line = |(start, remark): (u32, &Remark)| {
        let (line, column) = document.position(start);
        format!(
            "{}:{line}:{column}: {}: {}\n",
            document.name,
            if remark.is_done { "done" } else { "missed" },
            remark.text
        )
    };
    placed.into_iter().map(line).collect()
}
