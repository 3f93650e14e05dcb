//! The layered layout of the direct members of one box, from top to bottom.
//!
//! Nodes lie in the even layers and labels in the odd ones. A link runs upright through each layer, in a place of its
//! own, and moves sideways only between two layers, so it never meets a node.

mod align;
mod layers;
mod order;
mod rank;
mod route;

use petgraph::unionfind::UnionFind;

use self::layers::Layers;
use super::geometry::{Curve, Point, Size};

const BETWEEN_PARTS: i64 = 20;
/// Parts that no link joins fill a row of at least this width before they start another.
const ROW_WIDTH: i64 = 1200;

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub size: Size,
    /// The width of each corner, where no link ends.
    pub corner: i64,
    /// The border that it lies on. Links only leave the top, and only enter the bottom.
    pub border: Option<Side>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Top,
    Bottom,
}

#[derive(Clone, Copy, Debug)]
pub struct End {
    pub node: usize,
    /// Its distance from the node's left side, if that is not the layout's to choose.
    pub port: Option<i64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub from: End,
    pub to: End,
    pub label: Size,
}

#[derive(Clone, Debug, Default)]
pub struct Route {
    pub curve: Curve,
    /// The top left corner of the label.
    pub label: Point,
}

#[derive(Debug, Default)]
pub struct Layout {
    pub size: Size,
    /// The top left corner of each node.
    pub corners: Vec<Point>,
    pub routes: Vec<Route>,
}

impl Route {
    pub fn shift(&mut self, by: Point) {
        self.curve.shift(by);
        self.label = self.label + by;
    }
}

/// Where cycles leave a choice, earlier nodes lie higher.
pub fn lay_out(nodes: &[Node], links: &[Link]) -> Layout {
    let parts = parts(nodes, links);
    let layouts: Vec<_> = parts.iter().map(|part| layered(&part.nodes, &part.links)).collect();
    let area: i128 = layouts.iter().map(|it| i128::from(it.size.width) * i128::from(it.size.height)).sum();
    let row_width = ROW_WIDTH.max((2 * area).isqrt() as i64);
    let (corners, routes) = (vec![Point::default(); nodes.len()], vec![Route::default(); links.len()]);
    let mut whole = Layout { size: Size::default(), corners, routes };
    let mut at = Point::default();
    for (part, layout) in parts.iter().zip(layouts) {
        if at.x > 0 && at.x + layout.size.width / 2 > row_width {
            at = Point { x: 0, y: whole.size.height + BETWEEN_PARTS };
        }
        part.node_ids.iter().zip(layout.corners).for_each(|(&node, corner)| whole.corners[node] = corner + at);
        for (&link, mut route) in part.link_ids.iter().zip(layout.routes) {
            route.shift(at);
            whole.routes[link] = route;
        }
        whole.size.width = whole.size.width.max(at.x + layout.size.width);
        whole.size.height = whole.size.height.max(at.y + layout.size.height);
        at.x += layout.size.width + BETWEEN_PARTS;
    }
    whole
}

fn layered(nodes: &[Node], links: &[Link]) -> Layout {
    let mut layers = Layers::of(nodes, links, &rank::ranks(nodes, links));
    order::reduce_crossings(&mut layers);
    route::finish(&layers, nodes, links, &align::centres(&layers, nodes))
}

#[derive(Default)]
struct Part {
    nodes: Vec<Node>,
    links: Vec<Link>,
    node_ids: Vec<usize>,
    link_ids: Vec<usize>,
}

/// The connected parts. Nodes on a border keep all together, as they must reach it.
fn parts(nodes: &[Node], links: &[Link]) -> Vec<Part> {
    let mut joined = UnionFind::new(nodes.len());
    for link in links {
        joined.union(link.from.node, link.to.node);
    }
    let is_one = nodes.iter().any(|node| node.border.is_some());
    let (mut parts, mut numbers, mut places) = (Vec::new(), vec![None; nodes.len()], Vec::new());
    for (id, node) in nodes.iter().enumerate() {
        let number = *numbers[if is_one { 0 } else { joined.find_mut(id) }].get_or_insert_with(|| {
            parts.push(Part::default());
            parts.len() - 1
        });
        places.push((number, parts[number].nodes.len()));
        parts[number].nodes.push(*node);
        parts[number].node_ids.push(id);
    }
    for (id, link) in links.iter().enumerate() {
        let [from, to] = [link.from, link.to].map(|end| End { node: places[end.node].1, ..end });
        let part = &mut parts[places[link.from.node].0];
        part.links.push(Link { from, to, ..*link });
        part.link_ids.push(id);
    }
    parts
}
