//! A text in either notation, and the places of its graph's elements.

use std::sync::{Arc, OnceLock};

use sdfg_formats::{NOT_A_GRAPH, SourceMap};
use sdfg_ir::{Diagnostic, Generation, Instance, Location, NameMap, Origin, Prim, Program, TextRange};
use sdfg_syntax::{Tree, ast};
use sdfg_text::Sites;

use crate::names::Names;

/// The words that can open a file in the text syntax.
const OPENING_WORDS: [&str; 5] = ["format", "dace", "structure", "type", "sdfg"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Json,
    Text,
}

impl Notation {
    /// What is neither counts as JSON, whose reader says what else it is.
    pub fn of(text: &str) -> Notation {
        let content = text.trim_start();
        if content.is_empty() || content.starts_with(['{', '[']) {
            return Notation::Json;
        }
        let mut lines =
            content.split(['\n', '\r']).map(str::trim_start).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let opens_well = |line: &str| {
            let has_misspelt_keyword = line.contains('(') && line.trim_end().ends_with('{');
            has_misspelt_keyword || line.split_whitespace().next().is_some_and(|word| OPENING_WORDS.contains(&word))
        };
        let is_being_typed = !content.trim_end().contains(char::is_whitespace)
            && OPENING_WORDS.iter().any(|word| word.starts_with(content.trim_end()) || content.starts_with(word));
        // A mistake in the first line must not hide the graphs after it.
        let is_text = is_being_typed || lines.next().is_none_or(opens_well) || lines.any(opens_a_graph);
        if is_text { Notation::Text } else { Notation::Json }
    }
}

fn opens_a_graph(line: &str) -> bool {
    let mut words = line.split_whitespace();
    let is_name = |word: &str| word.starts_with(|first: char| first.is_alphabetic() || matches!(first, '_' | '`'));
    words.next() == Some("sdfg") && words.next().is_some_and(is_name) && line.contains('(')
}

pub struct Source {
    text: Arc<str>,
    places: Places,
    file: Option<ast::File>,
    names: OnceLock<Names>,
}

pub(crate) enum Places {
    Json(SourceMap),
    Text(Tree, Sites),
    /// Of an `sdfg.toml`, which has no elements.
    Settings,
}

impl Source {
    pub(crate) fn new(text: Arc<str>, places: Places) -> Source {
        Source { text, places, file: None, names: OnceLock::new() }
    }

    pub(crate) fn places(&self) -> &Places {
        &self.places
    }

    /// `None` unless it is in the text syntax.
    pub fn tree(&self) -> Option<&Tree> {
        if let Places::Text(tree, _) = &self.places { Some(tree) } else { None }
    }

    pub(crate) fn file(&self) -> Option<&ast::File> {
        self.file.as_ref()
    }

    pub fn names(&self) -> Option<&Names> {
        self.file().map(|file| self.names.get_or_init(|| Names::of(file, &self.text)))
    }

    /// Takes the findings that comments allow out of `found`, and returns them.
    pub(crate) fn silence(&self, found: &mut Vec<Diagnostic>) -> Vec<Diagnostic> {
        let Places::Text(tree, sites) = &self.places else { return Vec::new() };
        sdfg_text::silence(tree, sites, &sdfg_rules::all().collect::<Vec<_>>(), found)
    }

    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    pub fn notation(&self) -> Notation {
        match self.places {
            Places::Json(_) => Notation::Json,
            Places::Text(..) | Places::Settings => Notation::Text,
        }
    }

    pub(crate) fn is_of_release(&self, generation: Generation) -> bool {
        matches!(&self.places, Places::Json(map) if map.is_of_release(generation))
    }

    /// In bytes of [`Self::text`].
    pub fn range(&self, at: &Location) -> TextRange {
        match (&self.places, at) {
            (Places::Json(map), _) => map.range(at),
            (Places::Text(_, sites), _) => sites.range(at),
            (Places::Settings, Location::Text(range)) => *range,
            (Places::Settings, Location::Element(..)) => TextRange::default(),
        }
    }

    /// All the text of an element. It is empty for one that is only inferred.
    pub fn whole(&self, origin: Origin) -> TextRange {
        match &self.places {
            Places::Json(map) => map.whole(origin),
            Places::Text(_, sites) => sites.whole(origin),
            Places::Settings => TextRange::default(),
        }
    }

    /// Whether a syntax error elsewhere may be its only cause.
    pub(crate) fn is_doubtful(&self, found: &Diagnostic) -> bool {
        matches!(&self.places, Places::Text(_, sites) if sites.is_doubtful(found))
    }

    /// The RFC 6901 pointer of an element in JSON.
    pub fn pointer(&self, at: &Location) -> Option<String> {
        match &self.places {
            Places::Json(map) => map.pointer(at),
            Places::Text(..) | Places::Settings => None,
        }
    }

    /// Innermost first.
    pub fn origins_at(&self, offset: u32) -> Vec<Origin> {
        match &self.places {
            Places::Json(map) => map.origins_at(offset),
            Places::Text(_, sites) => sites.origins_at(offset),
            Places::Settings => Vec::new(),
        }
    }
}

pub(crate) struct Reading {
    pub program: Option<Program>,
    pub source: Source,
    pub diagnostics: Vec<Diagnostic>,
    pub generic: Generic,
}

/// What a generic graph has beside its first instance.
#[derive(Default)]
pub(crate) struct Generic {
    pub parameters: NameMap<Vec<Prim>>,
    pub first: Instance,
    pub others: Vec<(Instance, Program)>,
}

impl Reading {
    pub fn of(text: Arc<str>, earlier: Option<&Source>) -> Reading {
        Self::of_instances(text, earlier, &Instance::default())
    }

    pub fn of_instances(text: Arc<str>, earlier: Option<&Source>, chosen: &Instance) -> Reading {
        match (Notation::of(&text), earlier.map(|earlier| &earlier.places)) {
            (Notation::Json, _) => Self::of_json(text),
            (Notation::Text, Some(Places::Text(tree, _))) => Self::of_tree(tree.reparse(text), chosen),
            (Notation::Text, _) => Self::of_tree(Tree::parse(text), chosen),
        }
    }

    fn of_json(text: Arc<str>) -> Reading {
        let sdfg_formats::Reading { program, source, mut diagnostics } = sdfg_formats::read(text.clone());
        for neither in diagnostics.iter_mut().filter(|found| found.rule == &NOT_A_GRAPH) {
            neither.help.get_or_insert_with(|| "a graph in text starts with `sdfg NAME(PARAMETERS) {`".into());
        }
        Reading { program, source: Source::new(text, Places::Json(source)), diagnostics, generic: Generic::default() }
    }

    fn of_tree(tree: Tree, chosen: &Instance) -> Reading {
        let sdfg_text::Reading { program, type_parameters, instance, other_instances, file, sites, diagnostics } =
            sdfg_text::read_instances(&tree, chosen);
        let generic = Generic { parameters: type_parameters, first: instance, others: other_instances };
        let source = Source { file: Some(file), ..Source::new(tree.text().clone(), Places::Text(tree, sites)) };
        Reading { program, source, diagnostics, generic }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn content_tells_the_notation() {
        for text in [
            "sd\n",
            "sdfg-g",
            "sdfg f() {}",
            "sdgf f() {\n}",
            "# {\r\n\r\n\tformat\t1",
            "# only a comment",
            "struc\n\nsdfg `a b`() {",
        ] {
            assert_eq!(Notation::of(text), Notation::Text, "{text}");
        }
        let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n";
        for text in
            [" {\nsdfg f() {", " \n", pointer, "# Python\nimport dace\nsdfg = dace.SDFG('f')", "<<<<<<< HEAD\n{"]
        {
            assert_eq!(Notation::of(text), Notation::Json, "{text}");
        }
    }
}
