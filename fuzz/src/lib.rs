//! What every fuzzer does with its text.

pub mod tree;
pub mod words;

use std::sync::Arc;

use sdfg_codegen::{Options, Target};
use sdfg_ide::Snapshot;

/// As `sdfg check` and `sdfg gen` do. The text's length chooses the target and whether to optimize.
pub fn check_and_generate(text: Arc<str>) {
    let work = move || {
        let target = Target::ALL[text.len() % Target::ALL.len()];
        let snapshot = Snapshot::new(text.clone());
        let options = Options { target, optimize: !text.len().is_multiple_of(5), ..Options::default() };
        let refusals = snapshot.generate(&options).err().unwrap_or_default();
        for found in snapshot.diagnostics().iter().chain(&refusals) {
            let edits = snapshot.repairs(found).into_iter().flat_map(|repair| repair.edits);
            for range in edits.map(|edit| edit.range).chain([snapshot.source().range(&found.location)]) {
                let is_placed = text.get(range.start as usize..range.end as usize).is_some();
                assert!(is_placed, "`{}` has no place in the text", found.message);
            }
            // A terminal shows JSON's elements as text.
            snapshot.excerpt(&found.location);
        }
    };
    let thread = sdfg_ir::threads::builder().spawn(work);
    thread.expect("a thread").join().expect("no panic");
}

/// Puts a changed input into libFuzzer's buffer, if it fits, and returns its length.
pub fn store(text: &str, buffer: &mut [u8]) -> Option<usize> {
    buffer.get_mut(..text.len())?.copy_from_slice(text.as_bytes());
    Some(text.len())
}
