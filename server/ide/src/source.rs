//! A text in either notation, and the places of its graph's elements.

use std::sync::{Arc, OnceLock};

use sdfg_formats::SourceMap;
use sdfg_ir::{Diagnostic, Generation, Location, Origin, TextRange};
use sdfg_syntax::{Tree, ast};
use sdfg_text::Sites;

use crate::Notation;
use crate::names::Names;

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

    pub(crate) fn of_text(tree: Tree, sites: Sites, file: ast::File) -> Source {
        Source { file: Some(file), ..Source::new(tree.text().clone(), Places::Text(tree, sites)) }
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

    /// Takes the findings that comments allow out of `found`.
    pub(crate) fn silence(&self, found: &mut Vec<Diagnostic>) {
        if let Places::Text(tree, sites) = &self.places {
            sdfg_text::silence(tree, sites, &sdfg_rules::all().collect::<Vec<_>>(), found);
        }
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
