//! Navigation, rename and completion. In a case, `|` is the cursor, and `«»` enclose what is expected.

mod completion;
mod navigation;
mod outline;
mod rename;
mod signature;

use sdfg_ide::Snapshot;
use sdfg_ir::TextRange;

struct Case {
    snapshot: Snapshot,
    cursor: u32,
    marked: Vec<TextRange>,
}

impl Case {
    fn new(written: &str) -> Case {
        let (mut text, mut cursor, mut marked) = (String::new(), None, Vec::<TextRange>::new());
        for character in written.chars() {
            let offset = text.len() as u32;
            match character {
                '|' => cursor = Some(offset),
                '«' => marked.push(TextRange { start: offset, end: offset }),
                '»' => marked.last_mut().unwrap().end = offset,
                _ => text.push(character),
            }
        }
        Case { snapshot: Snapshot::new(text.into()), cursor: cursor.expect("a cursor"), marked }
    }

    fn valid(written: &str) -> Case {
        let case = Case::new(written);
        let errors: Vec<_> = case.snapshot.diagnostics().iter().filter(|found| found.is_error()).collect();
        assert!(errors.is_empty(), "{errors:#?}\n{written}");
        case
    }

    fn text(&self) -> &str {
        self.snapshot.source().text()
    }

    fn before(&self) -> &str {
        &self.text()[..self.cursor as usize]
    }

    fn at(&self, range: TextRange) -> &str {
        &self.text()[range.start as usize..range.end as usize]
    }

    /// The text with the ranges marked, which makes a failure readable.
    fn with_marks(&self, mut ranges: Vec<TextRange>) -> String {
        ranges.sort();
        ranges.iter().rev().fold(self.text().into(), |mut text: String, range| {
            text.insert(range.end as usize, '»');
            text.insert(range.start as usize, '«');
            text
        })
    }

    #[track_caller]
    fn assert_marks(&self, found: Vec<TextRange>) {
        let (found, expected) = (self.with_marks(found), self.with_marks(self.marked.clone()));
        assert!(found == expected, "found:\n{found}\nexpected:\n{expected}");
    }
}
