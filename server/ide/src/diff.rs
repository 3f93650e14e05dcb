//! What differs between two printed graphs, for a person to read.

use std::fmt::Write;
use std::ops::Range;

use similar::{DiffTag, TextDiff};

const CONTEXT_LINES: usize = 3;
const LONGEST_HEADING: usize = 60;

/// The hunks of a unified diff of two printed graphs, each headed by the graph and the block that it changes.
pub fn unified_diff(old: &str, new: &str) -> String {
    let diff = TextDiff::from_lines(old, new);
    let (old, new) = (Outline::of(diff.iter_old_slices()), Outline::of(diff.iter_new_slices()));
    let mut hunks = String::new();
    for hunk in diff.unified_diff().context_radius(CONTEXT_LINES).iter_hunks() {
        let heading = match hunk.ops().iter().find(|step| step.tag() != DiffTag::Equal) {
            Some(step) if step.tag() == DiffTag::Insert => new.around(step.new_range()),
            Some(step) => old.around(step.old_range()),
            None => continue,
        };
        let _ = writeln!(hunks, "{}", format!("{} {heading}", hunk.header()).trim_end());
        for change in hunk.iter_changes() {
            let _ = write!(hunks, "{}{}", change.tag(), change.value());
        }
    }
    hunks
}

/// The lines of formatted text, each with the one that opens its block.
struct Outline<'a>(Vec<(&'a str, Option<usize>)>);

impl<'a> Outline<'a> {
    fn of(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut open: Vec<(usize, usize)> = Vec::new();
        let with_opener = |(number, line): (usize, &'a str)| {
            let content = line.trim_start();
            // The end of a list that was broken over lines belongs to the line that began it.
            if content.is_empty() || content.starts_with([')', ']']) {
                return (content, open.last().map(|&(opener, _)| opener));
            }
            let indentation = line.len() - content.len();
            open.truncate(open.partition_point(|&(_, outer)| outer < indentation));
            let opener = open.last().map(|&(opener, _)| opener);
            open.push((number, indentation));
            (content, opener)
        };
        Self(lines.enumerate().map(with_opener).collect())
    }

    /// Such as `sdfg smooth: for t in 0:T`.
    fn around(&self, lines: Range<usize>) -> String {
        let openers: Vec<usize> = std::iter::successors(self.0[lines.start].1, |&line| self.0[line].1).collect();
        let Some((&outermost, inner)) = openers.split_last() else { return String::new() };
        let graph = self.0[outermost].0.split(['(', '{']).next().unwrap_or_default().trim_end();
        let head =
            |line: &usize| self.0[*line].0.trim_start_matches(['}', ' ']).trim_end_matches(['{', '(', ' ', '\n']);
        let tells_a_place = |head: &&str| !matches!(*head, "state" | "dataflow");
        let Some(block) = inner.iter().map(head).find(tells_a_place) else { return graph.into() };
        format!("{graph}: {}", &block[..block.floor_char_boundary(LONGEST_HEADING)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GRAPH: &str = "\
sdfg first(
  A: float64[N],
) {
  A[0] = 0

  if N > 1 {
    A[1] = 1
  } else {
    dataflow {
      A[2] = 2
    }
  }
}
";

    #[test]
    fn a_hunk_names_its_graph_and_its_innermost_block() {
        for (from, to, header) in [
            ("first", "second", "@@ -1,4 +1,4 @@"),
            ("= 0", "= 5", "@@ -1,7 +1,7 @@ sdfg first"),
            ("= 1\n", "= 1\n    A[3] = 3\n", "@@ -5,6 +5,7 @@ sdfg first: if N > 1"),
            ("= 2", "= 5", "@@ -7,7 +7,7 @@ sdfg first: else"),
        ] {
            assert_eq!(unified_diff(GRAPH, &GRAPH.replace(from, to)).lines().next(), Some(header));
        }
        assert_eq!(unified_diff(GRAPH, GRAPH), "");
    }
}
