//! The size and the place of each drawn item. Boxes are laid out from the inside out, each as one node of the next.

use std::collections::HashMap;

use super::folding::Folding;
use super::geometry::{Curve, Point, Size};
use super::layout::{self, Link, Node, Side};
use super::text::{self, Line};
use super::tree::{End, ItemId, Kind, ROOT, Tree};
use super::{caption, summary};

/// Between the outline of a box and its text, and its members.
pub const PADDING: Size = Size { width: 10, height: 5 };
const MARGIN: i64 = 12;
/// Around the whole graph.
pub const BORDER: i64 = 4;
pub const TOGGLE_WIDTH: i64 = 18;
/// Of the band that stands for a map's exit.
pub const EXIT_HEIGHT: i64 = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    Expanded,
    Collapsed,
}

#[derive(Default)]
pub struct Figure {
    pub item: ItemId,
    pub label: String,
    pub lines: Vec<Line>,
    /// `None` if it has no members.
    pub fold: Option<Fold>,
    /// The outline of a box or a node, or the label of an edge.
    pub corner: Point,
    pub size: Size,
    pub curve: Option<Curve>,
}

impl Figure {
    /// The height of a box's caption.
    pub fn header(&self) -> i64 {
        text::size(&self.lines).height + 2 * PADDING.height
    }
}

/// Where a memlet's path crosses the entry or the exit of a map.
type Passage<'a> = (ItemId, Side, &'a str);

struct Arranger<'a> {
    tree: &'a Tree<'a>,
    figures: Vec<Figure>,
    /// The figure of each item that is drawn.
    numbers: HashMap<ItemId, usize>,
    /// From the left side of their maps.
    passages: HashMap<Passage<'a>, i64>,
    is_interactive: bool,
}

/// Each box is followed by its members.
pub fn figures(tree: &Tree, folding: &Folding, is_interactive: bool) -> Vec<Figure> {
    let drawn = tree.in_order(|item| folding.is_open(item));
    let figure = |&item: &ItemId| {
        let fold = if folding.is_open(item) { Fold::Expanded } else { Fold::Collapsed };
        let fold = (!tree[item].members.is_empty()).then_some(fold);
        let summary = if fold == Some(Fold::Collapsed) { summary::of(tree, item) } else { String::new() };
        let caption = caption::of(tree, item);
        let lines = caption.lines(&summary, |text| tree.names.within(tree[item].graph, text));
        Figure { item, label: caption.label(), lines, fold, ..Figure::default() }
    };
    let (figures, numbers) = (drawn.iter().map(figure).collect(), drawn.iter().copied().zip(0..).collect());
    let mut arranger = Arranger { tree, figures, numbers, passages: HashMap::new(), is_interactive };
    (0..drawn.len()).rev().for_each(|number| arranger.measure(number));
    arranger.figures[ROOT].corner = Point { x: BORDER, y: BORDER };
    for (number, &item) in drawn.iter().enumerate().skip(1) {
        let offset = arranger.figure(tree[item].parent).corner;
        let figure = &mut arranger.figures[number];
        figure.corner = figure.corner + offset;
        figure.curve.iter_mut().for_each(|curve| curve.shift(offset));
    }
    (0..drawn.len()).for_each(|number| arranger.reach_true_ends(number));
    arranger.figures
}

impl<'a> Arranger<'a> {
    fn figure(&self, item: ItemId) -> &Figure {
        &self.figures[self.numbers[&item]]
    }

    fn measure(&mut self, number: usize) {
        let Figure { item, fold, ref lines, .. } = self.figures[number];
        let Size { width, height } = text::size(lines);
        let toggle = if self.is_interactive && fold.is_some() && item != ROOT { TOGGLE_WIDTH } else { 0 };
        let padding = match self.tree[item].kind {
            Kind::Memlet | Kind::Transition if height == 0 => Size::default(),
            Kind::Memlet | Kind::Transition => Size { width: 2, height: 0 },
            Kind::Access | Kind::Library => Size { width: PADDING.width + 4, ..PADDING },
            _ => PADDING,
        };
        let own = Size { width: width + toggle + 2 * padding.width, height: height + 2 * padding.height };
        self.figures[number].size = if fold == Some(Fold::Expanded) { self.fill(item, own) } else { own };
    }

    /// Places the members of a box below its header, relative to its corner, and returns its size.
    fn fill(&mut self, item: ItemId, header: Size) -> Size {
        let tree = self.tree;
        let (edges, members): (Vec<_>, Vec<_>) = tree[item].members.iter().partition(|&&it| tree[it].ends.is_some());
        let node = |&member: &ItemId| Node { size: self.figure(member).size, corner: 14, border: None };
        let mut level = Level {
            item,
            nodes: members.iter().map(node).collect(),
            members: members.iter().copied().zip(0..).collect(),
            gates: HashMap::new(),
        };
        let mut link = |edge: ItemId| {
            let [from, to] = tree[edge].ends?;
            let [from, to] = [(from, Side::Bottom), (to, Side::Top)].map(|(end, side)| self.end(&mut level, end, side));
            Some(Link { from, to, label: self.figure(edge).size })
        };
        let links: Vec<_> = edges.iter().copied().filter_map(&mut link).collect();
        let layout = layout::lay_out(&level.nodes, &links);

        let has_gates = |side| level.nodes.iter().any(|node| node.border == Some(side));
        let [above, below] = [Side::Top, Side::Bottom].map(|side| if has_gates(side) { 0 } else { MARGIN });
        let (above, exit) = if tree[item].kind == Kind::Map { (above, EXIT_HEIGHT) } else { (2, 0) };
        let width = header.width.max(layout.size.width + 2 * MARGIN);
        let offset = Point { x: (width - layout.size.width) / 2, y: header.height + above };
        for (member, &corner) in members.iter().zip(&layout.corners) {
            self.figures[self.numbers[member]].corner = corner + offset;
        }
        for (edge, mut route) in edges.iter().zip(layout.routes) {
            route.shift(offset);
            let figure = &mut self.figures[self.numbers[edge]];
            (figure.corner, figure.curve) = (route.label, Some(route.curve));
        }
        self.passages
            .extend(level.gates.into_iter().map(|(passage, gate)| (passage, layout.corners[gate].x + offset.x)));
        Size { width, height: offset.y + layout.size.height + below + exit }
    }

    /// `side` is where the edge meets a node.
    fn end(&self, level: &mut Level<'a>, end: End<'a>, side: Side) -> layout::End {
        if let Some(border) = end.within.filter(|_| end.item == level.item) {
            let mut gate = || {
                level.nodes.push(Node { size: Size::default(), corner: 0, border: Some(border) });
                level.nodes.len() - 1
            };
            let node = match end.passage {
                Some(name) => *level.gates.entry((end.item, border, name)).or_insert_with(gate),
                None => gate(),
            };
            return layout::End { node, port: None };
        }
        let node = self.tree.outward(end.item).find_map(|item| level.members.get(&item));
        let passage = end.passage.filter(|_| end.within.is_none() && level.members.contains_key(&end.item));
        let port = passage.and_then(|name| self.passages.get(&(end.item, side, name))).copied();
        layout::End { node: *node.expect("an edge belongs to a box around both its ends"), port }
    }

    /// An edge that bypasses an entry or an exit is laid out as far as that map, and cuts through it from there.
    fn reach_true_ends(&mut self, number: usize) {
        let edge = &self.tree[self.figures[number].item];
        let (Some(ends), Some(mut curve)) = (edge.ends, self.figures[number].curve.take()) else { return };
        for (end, is_source) in ends.into_iter().zip([true, false]) {
            curve.reverse();
            let level = if end.within.is_some() { end.item } else { self.tree[end.item].parent };
            let figure = self.numbers.get(&end.item).map(|&number| &self.figures[number]);
            let Some(figure) = figure.filter(|_| level != edge.parent) else { continue };
            let below = match (end.within, is_source) {
                (Some(_), _) if figure.fold != Some(Fold::Expanded) => continue,
                (Some(Side::Top), _) => figure.header(),
                (Some(Side::Bottom), _) => figure.size.height - EXIT_HEIGHT,
                (None, true) => figure.size.height,
                (None, false) => 0,
            };
            curve.sweep_to(figure.corner + Point { x: figure.size.width / 2, y: below });
        }
        self.figures[number].curve = Some(curve);
    }
}

/// The members of one box, as the layout's nodes.
struct Level<'a> {
    item: ItemId,
    nodes: Vec<Node>,
    members: HashMap<ItemId, usize>,
    /// The nodes without a size that stand for a map's own passages.
    gates: HashMap<Passage<'a>, usize>,
}
