//! The text in the examples, the README and the language's reference is what the product accepts.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::sandbox::Sandbox;

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// A page's blocks of the text syntax.
pub fn blocks_of(page: &str) -> Vec<String> {
    let markdown = fs::read_to_string(in_repository(page)).unwrap();
    let (mut events, mut blocks) = (Parser::new(&markdown), Vec::new());
    while let Some(event) = events.next() {
        if event == Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced("sdfg".into()))) {
            let text = |event| if let Event::Text(text) = event { Some(text.into_string()) } else { None };
            blocks.push(events.by_ref().map_while(text).collect());
        }
    }
    blocks
}

/// Each is formatted, has no finding, and is the same graph when printed, as is its JSON.
fn assert_exemplary(texts: &[String], more_lines: &[&str]) {
    let mut failures = Vec::new();
    for text in texts {
        let sandbox = Sandbox::new();
        sandbox.write("g.sdfgt", text);
        if text.contains("<T: ") {
            sandbox.sdfg("fmt --check g.sdfgt").expect(0, &[]);
            sandbox.sdfg("check g.sdfgt").expect(0, &["no findings"]);
            sandbox.sdfg("convert g.sdfgt -o g.sdfgt -D T=float32").expect(0, &[]);
        }
        let lines = [
            "fmt --check g.sdfgt",
            "check g.sdfgt",
            "convert g.sdfgt -o canonical.sdfgt --canonical",
            "diff g.sdfgt canonical.sdfgt",
            "convert g.sdfgt -o g.sdfg",
            "check g.sdfg",
            "convert g.sdfg -o printed.sdfgt",
            "fmt --check printed.sdfgt",
            "diff g.sdfg printed.sdfgt",
        ];
        failures.extend(lines.iter().chain(more_lines).find_map(|line| {
            let finished = sandbox.sdfg(line);
            let printed = finished.stdout + &finished.stderr;
            let is_quiet = printed.is_empty() || printed == "Checked 1 file: no findings\n";
            (finished.status != Some(0) || !is_quiet).then(|| format!("{text}$ sdfg {line}\n{printed}"))
        }));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn the_blocks_of_the_documentation() {
    let blocks = ["docs/language.md", "README.md"].map(blocks_of).concat();
    assert!(blocks.len() >= 10, "{blocks:?}");
    // Their JSON may be another graph: DaCe 2.0 needs a view for a window, and a node between two tasklets.
    assert_exemplary(&blocks, &[]);
}

#[test]
fn the_examples() {
    let paths = walkdir::WalkDir::new(in_repository("examples")).into_iter().map(|entry| entry.unwrap().into_path());
    let is_example = |path: &PathBuf| path.extension() == Some("sdfgt".as_ref());
    let texts: Vec<_> = paths.filter(is_example).map(|path| fs::read_to_string(path).unwrap()).collect();
    assert!(texts.len() >= 6, "{texts:?}");
    assert_exemplary(&texts, &["diff g.sdfgt g.sdfg"]);
}
