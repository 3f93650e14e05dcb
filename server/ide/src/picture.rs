//! The picture of a graph, as SVG.
//!
//! ```text
//! program ──▶ tree of items ──fold──▶ drawn items ──caption, arrange──▶ figures ──▶ SVG
//! ```

mod arrange;
mod caption;
mod code;
mod findings;
mod folding;
mod geometry;
mod layout;
mod legend;
mod names;
mod shapes;
mod summary;
mod svg;
mod text;
mod theme;
mod tooltip;
mod tree;

use sdfg_ir::{Severity, TextRange};

use self::findings::Findings;
use self::folding::Folding;
pub use self::theme::Theme;
pub use self::tree::Kind;
use self::tree::{ItemId, Tree};
use crate::Snapshot;
use crate::source::Places;

const MOST_MATCHES: usize = 200;

/// What to show. Ids that the graph does not have are ignored.
#[derive(Clone, Debug, Default)]
pub struct View {
    pub theme: Theme,
    /// Boxes start expanded, however large the graph is.
    pub expands_all: bool,
    /// It wins over `collapse`.
    pub expand: Vec<String>,
    pub collapse: Vec<String>,
    pub reveal: Option<Reveal>,
    pub search: Option<String>,
    /// For a viewer that answers clicks: boxes that can fold get a button, and edges a margin to hit.
    pub is_interactive: bool,
}

#[derive(Clone, Debug)]
pub enum Reveal {
    /// The innermost element at this byte of the text.
    At(u32),
    Id(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    pub svg: String,
    pub width: i64,
    pub height: i64,
    /// What is drawn, each after the box that holds it.
    pub elements: Vec<Element>,
    /// How many of the drawn boxes hide their members.
    pub collapsed_count: usize,
    pub revealed: Option<String>,
    /// The boxes that had to open for that.
    pub expanded: Vec<String>,
    /// The first elements whose label contains what is searched for, drawn or not.
    pub matches: Vec<Element>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Element {
    pub id: String,
    pub kind: Kind,
    pub label: String,
    pub range: TextRange,
    /// A collapsed box has the worst within it.
    pub severity: Option<Severity>,
}

impl Snapshot {
    /// `None` if the text is too broken to hold a graph.
    pub fn picture(&self, view: &View) -> Option<Picture> {
        let (program, facts) = self.graph()?;
        let tree = Tree::of(program, facts);
        let findings = Findings::of(self, &tree);
        let revealed = view.reveal.as_ref().and_then(|reveal| match reveal {
            Reveal::At(offset) => tree.innermost(&self.source().origins_at(*offset)),
            Reveal::Id(id) => tree.named(id),
        });
        let folding = Folding::of(&tree, view, revealed);
        let figures = arrange::figures(&tree, &folding, view.is_interactive);
        let (svg, size) = svg::document(&tree, &figures, &findings, view);

        let element = |item: ItemId, label: String| Element {
            id: tree.name(item),
            kind: tree[item].kind,
            label,
            range: self.range_of(&tree, item),
            severity: findings.severity(item, folding.is_open(item)),
        };
        let sought = view.search.iter().filter(|sought| !sought.is_empty()).map(|sought| sought.to_lowercase());
        let matches = sought.flat_map(|sought| {
            let tree = &tree;
            let labels = tree.in_order(|_| true).into_iter().map(|item| (item, caption::of(tree, item).label()));
            labels.filter(move |(item, label)| {
                let has = |text: &str| text.to_lowercase().contains(&sought);
                has(label) || has(&tree.names.within(tree[*item].graph, label))
            })
        });
        Some(Picture {
            svg,
            width: size.width,
            height: size.height,
            elements: figures.iter().map(|figure| element(figure.item, figure.label.clone())).collect(),
            collapsed_count: figures.iter().filter(|figure| figure.fold == Some(arrange::Fold::Collapsed)).count(),
            revealed: revealed.map(|item| tree.name(item)),
            expanded: folding.opened.iter().map(|&item| tree.name(item)).collect(),
            matches: matches.take(MOST_MATCHES).map(|(item, label)| element(item, label)).collect(),
        })
    }

    /// A whole statement or operand, but only the head of what has a body.
    fn range_of(&self, tree: &Tree, item: ItemId) -> TextRange {
        let origin = tree[item].origin;
        let whole = match self.source().places() {
            Places::Text(_, sites) if !tree[item].kind.is_box() => sites.whole(origin),
            _ => TextRange::default(),
        };
        if whole.start < whole.end { whole } else { self.source().range(&origin.into()) }
    }
}
