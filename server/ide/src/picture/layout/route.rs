//! The heights of the layers, where links meet their nodes, and their curves.

use super::align::extent;
use super::layers::{Chain, Course, DOWN, Layers, UP};
use super::{Curve, Layout, Link, Node, Point, Route, Size};

/// The height between two layers grows with the way that links go sideways there.
const LEAST_GAP: i64 = 11;
const GREATEST_GAP: i64 = 64;
const BETWEEN_PORTS: i64 = 14;
const BETWEEN_LANES: i64 = 8;
/// Upright before a node, for the head of an arrow.
const APPROACH: i64 = 6;
const LOOP_RADIUS: i64 = 6;

struct Router<'a> {
    layers: &'a Layers,
    /// Of both ends of each piece.
    ports: Vec<[i64; 2]>,
    /// The top and the bottom of each layer.
    bands: Vec<(i64, i64)>,
    corners: Vec<Point>,
}

pub fn finish(layers: &Layers, nodes: &[Node], links: &[Link], centres: &[i64]) -> Layout {
    let ports = ports(layers, nodes, centres);
    let bands = bands(layers, &ports);
    let corners = layers.vertices.iter().zip(centres).map(|(vertex, centre)| {
        let (top, bottom) = bands[vertex.layer];
        let spare = bottom - top - vertex.size.height;
        let above = match vertex.pieces.each_ref().map(Vec::is_empty) {
            [true, false] => spare,
            [false, true] => 0,
            _ => spare / 2,
        };
        Point { x: centre - vertex.size.width / 2, y: top + above }
    });
    let mut router = Router { layers, ports, corners: corners.collect(), bands };
    let mut width = extent(layers, centres).1;
    let mut routes = Vec::new();
    for (chain, link) in layers.chains.iter().zip(links) {
        if chain.course == Course::Around {
            width += BETWEEN_LANES;
        }
        let label = Point { x: centres[chain.label] - link.label.width / 2, ..router.corners[chain.label] };
        routes.push(Route { curve: router.curve(chain, width), label });
    }
    router.corners.truncate(nodes.len());
    let height = router.bands.last().map_or(0, |band| band.1);
    Layout { size: Size { width, height }, corners: router.corners, routes }
}

/// Links that are free to choose meet a node straight on, as far as its width and their order allow.
fn ports(layers: &Layers, nodes: &[Node], centres: &[i64]) -> Vec<[i64; 2]> {
    let mut ports: Vec<_> =
        layers.pieces.iter().map(|piece| [UP, DOWN].map(|end| centres[piece.ends[end]] + piece.offset(end))).collect();
    for (id, node) in nodes.iter().enumerate() {
        let reach = (node.size.width / 2 - node.corner).max(0);
        for (side, end) in [(UP, DOWN), (DOWN, UP)] {
            let mut pieces = layers.vertices[id].pieces[side].clone();
            pieces.sort_by_key(|&piece| ports[piece][side]);
            let is_fixed = |piece: &usize| layers.pieces[*piece].ports[end].is_some();
            let mut fixed: Vec<_> = pieces.iter().filter(|it| is_fixed(it)).map(|&piece| ports[piece][end]).collect();
            fixed.sort_unstable();
            // Those that have as many fixed links to their left share the room between two fixed ports.
            for (at, free) in pieces.split(is_fixed).enumerate() {
                let left = fixed[..at].last().map_or(centres[id] - reach, |port| port + BETWEEN_PORTS);
                let right = fixed.get(at).map_or(centres[id] + reach, |port| port - BETWEEN_PORTS);
                let middle = (left + right).div_euclid(2).clamp(centres[id] - reach, centres[id] + reach);
                let (mut least, right) = if left <= right { (left, right) } else { (middle, middle) };
                let gaps = free.len() as i64 - 1;
                let step = BETWEEN_PORTS.min((right - least) / gaps.max(1));
                for (at, &piece) in (0..).zip(free) {
                    ports[piece][end] = ports[piece][side].clamp(least, right - (gaps - at) * step);
                    least = ports[piece][end] + step;
                }
            }
        }
    }
    ports
}

fn bands(layers: &Layers, ports: &[[i64; 2]]) -> Vec<(i64, i64)> {
    let mut sideways = vec![0; layers.rows.len()];
    for (piece, [upper, lower]) in layers.pieces.iter().zip(ports) {
        let widest = &mut sideways[layers.vertices[piece.ends[UP]].layer];
        *widest = (upper - lower).abs().max(*widest);
    }
    let mut top = 0;
    let band = |(row, sideways): (&Vec<usize>, i64)| {
        let band = (top, top + row.iter().map(|&vertex| layers.vertices[vertex].size.height).max().unwrap_or(0));
        top = band.1 + (LEAST_GAP + 2 * sideways.isqrt()).min(GREATEST_GAP);
        band
    };
    layers.rows.iter().zip(sideways).map(band).collect()
}

impl Router<'_> {
    /// `lane` is where it runs if it goes around the side.
    fn curve(&self, chain: &Chain, lane: i64) -> Curve {
        if chain.course == Course::Loop {
            let mut curve = self.descent(chain, lane, -LOOP_RADIUS);
            let back = self.descent(chain, lane, LOOP_RADIUS);
            curve.turn_to(back.end(), 2 * LOOP_RADIUS);
            back.pieces().iter().rev().for_each(|piece| curve.sweep_to(piece[2]));
            curve.sweep_to(back.start());
            return curve;
        }
        let mut curve = self.descent(chain, lane, 0);
        if chain.leads_up {
            curve.reverse();
        }
        curve
    }

    /// From the bottom of the first vertex to the top of the last, `aside` to the right of its place.
    fn descent(&self, chain: &Chain, lane: i64, aside: i64) -> Curve {
        let vertices = &self.layers.vertices;
        let (first, last) = (chain.vertices[0], chain.vertices[chain.vertices.len() - 1]);
        let y = self.corners[first].y + vertices[first].size.height;
        let mut curve = Curve::starting_at(Point { x: self.ports[chain.pieces[0]][UP] + aside, y });
        let arrives_up = chain.leads_up || chain.course == Course::Loop;
        for (at, &piece) in chain.pieces.iter().enumerate() {
            let ([upper, lower], [from, to]) = (self.layers.pieces[piece].ends, self.ports[piece].map(|x| x + aside));
            let layer = vertices[upper].layer;
            if chain.course == Course::Around && at == 1 {
                let left = vertices[chain.vertices[1]].layer;
                curve.sweep_to(Point { y: self.bands[left].1, ..curve.end() });
                curve.sweep_to(Point { x: lane, y: self.bands[left + 1].0 });
                curve.sweep_to(Point { x: lane, y: self.bands[layer - 1].1 });
                curve.sweep_to(Point { x: from, y: self.bands[layer].0 });
            }
            let approach = |is_head: bool| if is_head { APPROACH } else { 0 };
            curve.sweep_to(Point { x: from, y: self.bands[layer].1 + approach(upper == first && arrives_up) });
            curve.sweep_to(Point { x: to, y: self.bands[layer + 1].0 - approach(lower == last && !arrives_up) });
        }
        curve.sweep_to(Point { y: self.corners[last].y, ..curve.end() });
        curve
    }
}
