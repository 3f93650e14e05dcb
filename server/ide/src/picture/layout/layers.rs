//! Nodes and links, cut into layers so that each piece of a link joins two neighbouring ones.

use super::{End, Link, Node, Side, Size};

/// How many layers links may cross, on average and in all. The longest beyond that go around the side, which keeps the
/// work linear.
const CROSSED_PER_LINK: usize = 16;
const CROSSED_ANYWAY: usize = 4000;

const BETWEEN_NODES: i64 = 20;
const BESIDE_LINKS: i64 = 14;

/// A node, or the place where a link passes a layer.
pub struct Vertex {
    pub layer: usize,
    pub size: Size,
    /// Its pieces, by [`UP`] and [`DOWN`].
    pub pieces: [Vec<usize>; 2],
}

pub const UP: usize = 0;
pub const DOWN: usize = 1;

/// Its ends are indexed by [`UP`] and [`DOWN`].
pub struct Piece {
    pub ends: [usize; 2],
    /// From the centre of each end, where it is fixed.
    pub ports: [Option<i64>; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Course {
    Direct,
    /// Leaves the layers after its second vertex, and comes back for the last but one.
    Around,
    /// Goes down to its label, and back to where it came from.
    Loop,
}

/// A link, from its upper end down.
pub struct Chain {
    pub vertices: Vec<usize>,
    pub pieces: Vec<usize>,
    pub label: usize,
    pub course: Course,
    pub leads_up: bool,
}

pub struct Layers {
    /// The nodes come first.
    pub vertices: Vec<Vertex>,
    pub node_count: usize,
    pub pieces: Vec<Piece>,
    /// One for each link.
    pub chains: Vec<Chain>,
    /// The vertices of each layer, from left to right.
    pub rows: Vec<Vec<usize>>,
    /// Of each vertex in its row.
    pub places: Vec<usize>,
}

impl Piece {
    pub fn offset(&self, end: usize) -> i64 {
        self.ports[end].unwrap_or(0)
    }
}

impl Layers {
    /// The rows are left empty.
    pub fn of(nodes: &[Node], links: &[Link], ranks: &[usize]) -> Layers {
        let vertex =
            |(node, rank): (&Node, &usize)| Vertex { layer: 2 * rank, size: node.size, pieces: [vec![], vec![]] };
        let vertices = nodes.iter().zip(ranks).map(vertex).collect();
        let (pieces, chains, rows, places) = Default::default();
        let mut layers = Layers { vertices, node_count: nodes.len(), pieces, chains, rows, places };
        let span = |link: &Link| 2 * ranks[link.from.node].abs_diff(ranks[link.to.node]);
        let longest = longest_direct(links.iter().map(span).collect());
        for link in links {
            let course = match span(link) {
                0 => Course::Loop,
                span if span > longest => Course::Around,
                _ => Course::Direct,
            };
            layers.add_chain(link, course, nodes[link.from.node].border == Some(Side::Top));
        }
        layers.rows = vec![Vec::new(); layers.vertices.iter().map(|vertex| vertex.layer + 1).max().unwrap_or(0)];
        layers.places = vec![0; layers.vertices.len()];
        layers
    }

    fn add_chain(&mut self, link: &Link, course: Course, is_from_border: bool) {
        let leads_up = self.vertices[link.from.node].layer > self.vertices[link.to.node].layer;
        let (upper, lower) = if leads_up { (link.to, link.from) } else { (link.from, link.to) };
        let [top, bottom] = [upper, lower].map(|end| self.vertices[end.node].layer);
        let passed = match course {
            Course::Direct => (top + 1..bottom).collect(),
            Course::Around => vec![top + 1, bottom - 1],
            Course::Loop => vec![top + 1],
        };
        let first = self.vertices.len();
        let waypoint = |layer| Vertex { layer, size: Size::default(), pieces: Default::default() };
        self.vertices.extend(passed.into_iter().map(waypoint));
        // A label stays with the node that it says most about.
        let label = if leads_up || is_from_border { self.vertices.len() - 1 } else { first };
        self.vertices[label].size = link.label;
        if course == Course::Loop {
            self.vertices[label].size = Size { width: link.label.width.max(20), height: link.label.height.max(10) };
        }

        let mut vertices: Vec<_> = [upper.node].into_iter().chain(first..self.vertices.len()).collect();
        vertices.extend((course != Course::Loop).then_some(lower.node));
        let mut pieces = Vec::new();
        for (at, &[above, below]) in vertices.array_windows().enumerate() {
            if course == Course::Around && at == 1 {
                continue;
            }
            // Ports lie on the side that a link takes when it leads down.
            let port = |end: End, vertex: usize| {
                let port = end.port.filter(|_| end.node == vertex && !leads_up && course != Course::Loop);
                port.map(|port| port - self.vertices[vertex].size.width / 2)
            };
            let ports = [port(upper, above), port(lower, below)];
            self.vertices[above].pieces[DOWN].push(self.pieces.len());
            self.vertices[below].pieces[UP].push(self.pieces.len());
            pieces.push(self.pieces.len());
            self.pieces.push(Piece { ends: [above, below], ports });
        }
        self.chains.push(Chain { vertices, pieces, label, course, leads_up });
    }

    pub fn is_node(&self, vertex: usize) -> bool {
        vertex < self.node_count
    }

    /// The least distance between the centres of two neighbours.
    pub fn separation(&self, one: usize, other: usize) -> i64 {
        let gap = if self.is_node(one) && self.is_node(other) { BETWEEN_NODES } else { BESIDE_LINKS };
        (self.vertices[one].size.width + self.vertices[other].size.width + 1) / 2 + gap
    }

    /// Orders the ends of pieces along their row.
    pub fn position(&self, piece: usize, end: usize) -> i64 {
        const STEPS: i64 = 1 << 12;
        let piece = &self.pieces[piece];
        let vertex = piece.ends[end];
        self.places[vertex] as i64 * STEPS + piece.offset(end) * STEPS / (self.vertices[vertex].size.width + 2)
    }
}

fn longest_direct(mut spans: Vec<usize>) -> usize {
    spans.sort_unstable();
    let mut left = CROSSED_ANYWAY + CROSSED_PER_LINK * spans.len();
    let too_long = spans.into_iter().find(|&span| left.checked_sub(span).map(|rest| left = rest).is_none());
    too_long.map_or(usize::MAX, |span| span - 1)
}
