//! A tree-sitter tree as one array, where children and parents are a step away.

use std::sync::LazyLock;

use sdfg_ir::TextRange;
use tree_sitter::Language;

use crate::{slice, span};

/// The names of kinds and of fields, by their ids. Keywords and punctuation have the empty kind.
static NAMES: LazyLock<(Vec<String>, Vec<String>)> = LazyLock::new(|| {
    let language = Language::from(tree_sitter_sdfg::LANGUAGE);
    let kind = |id| language.node_kind_for_id(id).filter(|_| language.node_kind_is_named(id));
    let kinds = (0..language.node_kind_count() as u16).map(|id| kind(id).unwrap_or_default().into());
    let fields =
        (0..=language.field_count() as u16).map(|id| language.field_name_for_id(id).unwrap_or_default().into());
    (kinds.collect(), fields.collect())
});

pub fn kind_and_field(kind: u16, field: u16) -> (&'static str, &'static str) {
    (&NAMES.0[kind as usize], &NAMES.1[field as usize])
}

struct Entry {
    kind: u16,
    field: u16,
    range: TextRange,
    parent: u32,
    /// The index after its last descendant.
    end: u32,
}

/// Parents come before their children.
pub struct Nodes<'a> {
    source: &'a str,
    entries: Vec<Entry>,
    kinds: &'static [String],
    fields: &'static [String],
}

impl<'a> Nodes<'a> {
    pub fn new(tree: &tree_sitter::Tree, source: &'a str) -> Self {
        let mut entries: Vec<Entry> = Vec::with_capacity(tree.root_node().descendant_count());
        let (mut cursor, mut parent) = (tree.walk(), 0);
        loop {
            let (node, index) = (cursor.node(), entries.len() as u32);
            let (field, range) = (cursor.field_id().map_or(0, u16::from), span(node.start_byte(), node.end_byte()));
            entries.push(Entry { kind: node.kind_id(), field, range, parent, end: index + 1 });
            if cursor.goto_first_child() {
                parent = index;
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Self { source, entries, kinds: &NAMES.0, fields: &NAMES.1 };
                }
                entries[parent as usize].end = entries.len() as u32;
                parent = entries[parent as usize].parent;
            }
        }
    }

    pub fn root(&self) -> Node<'_> {
        Node { nodes: self, index: 0 }
    }

    /// Without the root.
    pub fn all(&self) -> impl Iterator<Item = Node<'_>> {
        (1..self.entries.len() as u32).map(|index| Node { nodes: self, index })
    }

    /// Comments too.
    pub fn tokens(&self) -> impl Iterator<Item = Node<'_>> {
        self.all().filter(|node| node.is_token())
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    nodes: &'a Nodes<'a>,
    index: u32,
}

impl<'a> Node<'a> {
    fn entry(self) -> &'a Entry {
        &self.nodes.entries[self.index as usize]
    }

    pub fn is_token(self) -> bool {
        self.entry().end == self.index + 1
    }

    pub fn kind(self) -> &'static str {
        &self.nodes.kinds[self.entry().kind as usize]
    }

    /// What it is to its parent, or nothing.
    pub fn field(self) -> &'static str {
        &self.nodes.fields[self.entry().field as usize]
    }

    /// Within the repaired source.
    pub fn range(self) -> TextRange {
        self.entry().range
    }

    pub fn text(self) -> &'a str {
        slice(self.nodes.source, self.range())
    }

    pub fn parent(self) -> Self {
        Self { index: self.entry().parent, ..self }
    }

    pub fn first_token(mut self) -> Self {
        while !self.is_token() {
            self.index += 1;
        }
        self
    }

    /// Without keywords, punctuation and comments.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| !matches!(child.kind(), "" | "comment"))
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let at = move |index| (index < self.entry().end).then_some(Self { index, ..self });
        std::iter::successors(at(self.index + 1), move |child| at(child.entry().end))
    }

    pub fn all(self, field: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.field() == field)
    }

    pub fn optional(self, field: &'static str) -> Option<Self> {
        self.all(field).next()
    }

    /// A field that the grammar requires.
    pub fn get(self, field: &'static str) -> Self {
        self.optional(field).unwrap_or_else(|| unreachable!("a correct `{}` has a `{field}`", self.kind()))
    }

    pub fn of_kind(self, kind: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.kind() == kind)
    }
}
