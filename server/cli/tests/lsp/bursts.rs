//! Many random edits of a text, faster than they can be checked.

use std::ops::Range;

use serde_json::{Value, json};

use crate::client::{Client, Document};
use crate::editing::dice;

const URI: &str = "untitled:edited";
const BURSTS: usize = 50;
const EDITS_IN_BURST: usize = 20;
const TYPED: [&str; 14] =
    ["😀", " # é😀𝔘\r\n", "\r\n", "\n", "`😀`", "{", "}", "[", " + 1", "N", " @GPU_Device", "\"", "let x = 1\r\n", ""];

/// These keep the syntax.
const SWAPS: [(&str, &str); 5] =
    [("A[", "B["), ("float32", "complex64"), (" {", " @GPU_Device {"), ("i + 1", "i"), ("[k]", "[k, 0]")];

/// Large enough that one kept analysis shows in the server's memory.
fn graph() -> String {
    let step = |number| {
        format!(
            "  # step {number} 😀\r\n  transient t{number}: float32[N]\r\n  map i in 0:N {{ t{number}[i] = A[i] * A[i + 1] }}\r\n  \
             for k in 0:N {{ A[k] = t{number}[k] }}\r\n"
        )
    };
    format!("sdfg g(A: float32[N]) {{\r\n{}}}\r\n", (0..60).map(step).collect::<String>())
}

/// No position lies within a character or between CR and LF.
fn boundary(text: &str, offset: usize) -> usize {
    let offset = text.floor_char_boundary(offset);
    offset - usize::from(text[..offset].ends_with('\r'))
}

struct Typist<R> {
    roll: R,
    /// Taking edits back keeps the text near a graph, and of one size.
    undo: Vec<(Range<usize>, String)>,
}

impl<R: FnMut(usize) -> usize> Typist<R> {
    fn edit(&mut self, client: &mut Client, document: &mut Document) {
        let takes_back = (self.roll)(8) < self.undo.len();
        let (bytes, text) = self.undo.pop_if(|_| takes_back).unwrap_or_else(|| {
            let start = boundary(&document.text, (self.roll)(document.text.len()));
            let (old, new) = SWAPS[(self.roll)(SWAPS.len())];
            let (start, end, typed) = match document.text[start..].find(old).filter(|_| (self.roll)(2) == 0) {
                Some(distance) => (start + distance, start + distance + old.len(), new),
                None => (start, boundary(&document.text, start + (self.roll)(6)), TYPED[(self.roll)(TYPED.len())]),
            };
            self.undo.push((start..start + typed.len(), document.text[start..end].into()));
            (start..end, typed.into())
        });
        let change = client.change(document, bytes, &text);
        client.send_changes(document, &[change]);
    }
}

#[test]
fn a_thousand_edits_end_as_a_fresh_open_does_and_keep_no_memory() {
    for encoding in ["utf-16", "utf-8"] {
        let [mut client, mut other] = [(); 2].map(|()| Client::offering(&[encoding]));
        let (mut document, mut typist) = (client.open(URI, &graph()), Typist { roll: dice(11), undo: Vec::new() });
        let (mut kinds, mut resident) = (std::collections::HashSet::new(), Vec::new());
        for burst in 0..BURSTS {
            for _ in 0..EDITS_IN_BURST {
                typist.edit(&mut client, &mut document);
            }
            let tokens = json!({"textDocument": {"uri": URI}});
            let fresh = other.open(URI, &document.text);
            let found = client.diagnostics(&document);
            assert_eq!(found, other.diagnostics(&fresh), "burst {burst} of:\n{}", document.text);
            let [edited, opened] =
                [&mut client, &mut other].map(|it| it.request("textDocument/semanticTokens/full", tokens.clone()));
            assert_eq!(edited, opened);
            other.close(&fresh);
            other.published(URI, Value::Null);
            kinds.extend(found.iter().map(|diagnostic| diagnostic["code"].to_string()));
            resident.extend(client.resident_bytes());
        }
        assert!(kinds.len() > 3, "the edits should make many kinds of mistake: {kinds:?}");
        // The allocator settles during the first bursts. Keeping each analysis would take several times as much.
        let [early, late] = [10..20, 40..50].map(|bursts| resident.get(bursts).and_then(|it| it.iter().min()));
        assert!(late.zip(early).is_none_or(|(late, early)| *late < early + early / 3), "{resident:?}");
        println!("{encoding}: {early:?} bytes after 200 to 400 edits, {late:?} after 800 to 1,000");
    }
}
