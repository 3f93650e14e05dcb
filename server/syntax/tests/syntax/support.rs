//! Sample texts, and ways to look at what they parse to.

use std::fs;
use std::ops::Range;
use std::path::Path;

use sdfg_ir::{Diagnostic, Location, TextRange};
use sdfg_syntax::Tree;
use sdfg_syntax::ast::{Definition, File, Statement, StatementKind};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

pub fn parse(text: &str) -> (File, Vec<Diagnostic>) {
    Tree::parse(text.into()).file()
}

pub fn correct(text: &str) -> File {
    let (file, errors) = parse(text);
    assert_eq!(errors, [], "in\n{text}");
    file
}

pub fn in_graph(body: &str) -> String {
    format!("sdfg f() {{\n{body}\n}}\n")
}

pub fn bytes(range: TextRange) -> Range<usize> {
    range.start as usize..range.end as usize
}

pub fn place(error: &Diagnostic) -> Range<usize> {
    let Location::Text(range) = error.location else { panic!("{error:?} has no place in the text") };
    bytes(range)
}

fn read_folder(folder: &str, extension: &str) -> Vec<String> {
    let entries = walkdir::WalkDir::new(Path::new(ROOT).join(folder)).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.unwrap().into_path());
    let wanted = paths.filter(|path| path.extension().is_some_and(|found| found == extension));
    wanted.map(|path| fs::read_to_string(path).unwrap()).collect()
}

/// The examples of the reference and of `examples/`.
pub fn examples() -> Vec<String> {
    let reference = fs::read_to_string(Path::new(ROOT).join("docs/language.md")).unwrap();
    let blocks = reference.split("```sdfg\n").skip(1).map(|block| block.split("```").next().unwrap().to_string());
    let examples: Vec<_> = blocks.chain(read_folder("examples", "sdfgt")).collect();
    assert!(examples.len() >= 10);
    examples
}

/// The examples, and the correct texts of the grammar's own tests, which have every form.
pub fn samples() -> Vec<String> {
    let mut samples = examples();
    for file in read_folder("grammar/test/corpus", "txt") {
        let bodies = file.split("=\n\n").skip(1).map(|test| test.split_once("\n---").unwrap());
        samples.extend(bodies.filter(|(_, tree)| tree.contains("(source_file")).map(|(text, _)| text.to_string()));
    }
    samples
}

/// All that a file says, without where it says it.
pub fn meaning(file: &File) -> String {
    let mut shown = format!("{file:?}");
    for (opening, closing) in [("TextRange {", "}"), ("pieces: [", "]")] {
        let mut parts = shown.split(opening);
        let first = parts.next().unwrap().to_string();
        shown = parts.fold(first, |kept, part| kept + part.split_once(closing).unwrap().1);
    }
    shown
}

/// Each before those in its body.
pub fn statements(file: &File) -> Vec<&Statement> {
    let mut found = Vec::new();
    for definition in &file.definitions {
        if let Definition::Graph(graph) = definition {
            collect(&graph.body, &mut found);
        }
    }
    found
}

fn collect<'a>(body: &'a [Statement], found: &mut Vec<&'a Statement>) {
    use StatementKind::*;

    for statement in body {
        found.push(statement);
        match &statement.kind {
            State { body, .. } | ForIn { body, .. } | For { body, .. } | Nested { body, .. } => collect(body, found),
            Region(body) | Broken(_, Some(body)) => collect(body, found),
            Scope(scope) => collect(scope.body.as_deref().unwrap_or_default(), found),
            If(branches) => branches.iter().for_each(|branch| collect(&branch.body, found)),
            _ => {}
        }
    }
}

/// The words and the other characters of a text, without the spaces.
pub fn tokens(text: &str) -> Vec<Range<usize>> {
    let mut tokens: Vec<Range<usize>> = Vec::new();
    let is_letter = |character: char| character.is_alphanumeric() || character == '_';
    for (at, character) in text.char_indices().filter(|(_, character)| !character.is_whitespace()) {
        match tokens.last_mut() {
            Some(last) if is_letter(character) && text[..at].ends_with(is_letter) => last.end += character.len_utf8(),
            _ => tokens.push(at..at + character.len_utf8()),
        }
    }
    tokens
}
