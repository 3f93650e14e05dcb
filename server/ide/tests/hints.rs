//! Inlay hints, and what accepting them does.

use sdfg_codegen::{Options, Target};
use sdfg_ide::hints::Hint;
use sdfg_ide::{Snapshot, Style};
use sdfg_ir::TextRange;

/// Each hint stands in `«»`, or in `‹›` if it has no edit.
const GRAPHS: [&str; 4] = [
    "sdfg f(A: float64[M, N], x: float32[N], count: int32) { «symbol M, N: int64»
  transient t, u: float64[N] «@CPU_Heap»
  transient placed: float64[N] @CPU_Pinned
  transient unused: float64[N]
  view row: float64[N]
  let doubled«: float32[N]» «@CPU_Heap» = 2 * x
  map i in 0:M «@CPU_Multicore» { # Rows.
    let s«: float64» «@Register» = A[i, 0] * count
    map j in 0:N @unroll «@Sequential» { s += A[i, j] }
    A[i, 0] = s
  }
  map i in 0:N @Sequential { t[i] = doubled[i] }
  u = t
  placed = u
  state { bind row <- A[0, :]; x = row + placed }
}",
    "sdfg f(x: float32[8], y: int32[8]) {
  symbol declared: int32
  set k‹: int64› = 1, half‹: float64› = 0.5, declared = 2
  set k = k + 1
  tasklet (a«: float32» = x[k], all«: pointer(int32)» = y, b: float64 = x[0]) -> (c‹: int32› = y[0] @dynamic) \"c = a + all[1] + b\"
  dataflow {
    first: tasklet () -> (passed‹: float32›) \"passed = 1\"
    second: tasklet (got‹: float32›) -> (kept«: int32» = y[1]) \"kept = got\"
    edge first.passed -> second.got: x[0]
  }
}",
    "sdfg zero(x: float64[K]) {
  map i in 0:K ‹@Sequential | @CPU_Multicore› { x[i] = 0 }
}
sdfg f(A: float64[N, N]) { «symbol N: int64» map r in 0:N «@CPU_Multicore» { call zero(A[r, :]) }; call zero(A[0, :]) }",
    "sdfg f(A: float32[64] @GPU_Global, B: float32[64] @GPU_Global) {
  map block in 0:2 «@GPU_Device» {
    transient tile: float32[32] «@GPU_Shared»
    map t in 0:32 «@GPU_ThreadBlock» { tile[t] = A[32 * block + t] }
    map t in 0:32 «@GPU_ThreadBlock» { B[32 * block + t] = tile[31 - t] }
  }
}",
];

fn bare(marked: &str) -> String {
    let mut pieces = marked.split(['«', '»', '‹', '›']).step_by(2).peekable();
    let mut text = String::new();
    while let Some(piece) = pieces.next() {
        text += if pieces.peek().is_some() { piece.strip_suffix(' ').unwrap_or(piece) } else { piece };
    }
    text
}

fn all_hints(snapshot: &Snapshot) -> Vec<Hint> {
    snapshot.hints(TextRange { start: 0, end: u32::MAX })
}

fn with_inserted(text: &str, insertions: impl DoubleEndedIterator<Item = (u32, String)>) -> String {
    let mut text = text.to_owned();
    insertions.rev().for_each(|(offset, inserted)| text.insert_str(offset as usize, &inserted));
    text
}

#[test]
fn hints_stand_where_the_words_would() {
    for marked in GRAPHS {
        let text = bare(marked);
        let shown =
            all_hints(&Snapshot::new(text.as_str().into())).into_iter().map(|Hint { offset, label, edit, .. }| {
                let (space, [open, close]) = (
                    if label.starts_with(':') { "" } else { " " },
                    if edit.is_some() { ['«', '»'] } else { ['‹', '›'] },
                );
                (offset, format!("{space}{open}{label}{close}"))
            });
        let shown = with_inserted(&text, shown);
        assert!(shown == marked, "{shown}");
    }
}

#[test]
fn accepting_a_hint_removes_it_and_changes_nothing_else() {
    let meaning = |snapshot: &Snapshot| {
        let findings: Vec<_> = snapshot.diagnostics().iter().map(|found| found.message.clone()).collect();
        let files = snapshot.generate(&Options { target: Target::Cpu, ..Options::default() }).unwrap().files;
        (findings, files.into_iter().map(|file| file.text).collect::<Vec<_>>())
    };
    for text in GRAPHS.map(bare).into_iter().flat_map(|text| [text.replace('\n', "\r\n"), text]) {
        let before = Snapshot::new(text.as_str().into());
        let hints = all_hints(&before);
        for edit in hints.iter().flat_map(|hint| hint.edit.clone()) {
            let after = Snapshot::new(with_inserted(&text, [(edit.range.start, edit.text)].into_iter()).into());
            assert_eq!(meaning(&after), meaning(&before), "{}", after.source().text());
            let mut expected: Vec<_> = hints.iter().map(|hint| hint.label.clone()).collect();
            for Hint { label, .. } in all_hints(&after) {
                expected.remove(expected.iter().position(|it| *it == label).expect("no hint is new"));
            }
            assert_eq!(expected.len(), 1, "{}", after.source().text());
        }
    }
}

#[test]
fn a_written_type_or_symbol_leaves_the_same_graph() {
    let text = bare(GRAPHS[0]);
    let before = Snapshot::new(text.as_str().into());
    let edits = all_hints(&before).into_iter().filter(|hint| !hint.label.starts_with('@')).flat_map(|hint| hint.edit);
    let after = with_inserted(&text, edits.map(|edit| (edit.range.start, edit.text)));
    assert!(after.contains("{\n  symbol M, N: int64\n  transient"), "{after}");
    assert_eq!(Snapshot::new(after.into()).print(Style::Canonical).text, before.print(Style::Canonical).text);
}

#[test]
fn a_tooltip_says_why_and_a_range_has_only_its_own() {
    let text = bare(GRAPHS[3]);
    let (snapshot, start) = (Snapshot::new(text.as_str().into()), text.find("transient").unwrap() as u32);
    let tooltips = snapshot.hints(TextRange { start, end: start + 30 }).into_iter().map(|hint| hint.tooltip);
    assert_eq!(Vec::from_iter(tooltips), ["`GPU_Shared`, the default inside a `GPU_Device` scope"]);
}

#[test]
fn half_typed_text_has_hints_hovers_and_lenses_within_it() {
    for text in GRAPHS.map(bare) {
        for end in (0..text.len()).step_by(3) {
            let broken = format!("{}\n}}", &text[..end]);
            let snapshot = Snapshot::new(broken.as_str().into());
            assert!(all_hints(&snapshot).iter().all(|hint| hint.offset as usize <= broken.len()), "{broken}");
            assert!(snapshot.cost_lenses().iter().all(|(range, _)| range.end as usize <= broken.len()), "{broken}");
            snapshot.hover(end.saturating_sub(2) as u32);
        }
    }
}
