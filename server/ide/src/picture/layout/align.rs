//! The horizontal centre of each vertex.
//!
//! This is Brandes and Köpf's method, with ports: vertices join their median neighbours in upright blocks, once from
//! each corner, and the four results are balanced. Links are then pulled straight where there is room.

use super::Node;
use super::layers::{Chain, Course, DOWN, Layers, UP};

const STRAIGHTENING_ROUNDS: usize = 4;

pub fn centres(layers: &Layers, nodes: &[Node]) -> Vec<i64> {
    let yielding = yielding_pieces(layers);
    let mut candidates = [(UP, 1), (UP, -1), (DOWN, 1), (DOWN, -1)].map(|(toward, sign)| {
        let centres = compacted(layers, &blocks(layers, &yielding, toward, sign), sign);
        (extent(layers, &centres), centres, sign)
    });
    let (left, right) = candidates.iter().map(|it| it.0).min_by_key(|(left, right)| right - left).unwrap_or_default();
    for (own, centres, sign) in &mut candidates {
        let shift = if *sign > 0 { left - own.0 } else { right - own.1 };
        centres.iter_mut().for_each(|centre| *centre += shift);
    }
    let balanced = |vertex: usize| {
        let mut four = candidates.each_ref().map(|(_, centres, _)| centres[vertex]);
        four.sort_unstable();
        (four[1] + four[2]).div_euclid(2)
    };
    let mut centres: Vec<_> = (0..layers.vertices.len()).map(balanced).collect();

    let mut chains: Vec<_> = layers.chains.iter().filter(|chain| chain.course == Course::Direct).collect();
    chains.sort_by_key(|chain| centres[chain.label]);
    for _ in 0..STRAIGHTENING_ROUNDS {
        chains.iter().for_each(|chain| straighten(layers, nodes, chain, &mut centres));
        chains.reverse();
    }
    let left = extent(layers, &centres).0;
    centres.into_iter().map(|centre| centre - left).collect()
}

/// The leftmost and the rightmost side.
pub fn extent(layers: &Layers, centres: &[i64]) -> (i64, i64) {
    let widths = layers.vertices.iter().map(|vertex| vertex.size.width);
    let sides = centres.iter().zip(widths).map(|(centre, width)| (centre - width / 2, centre - width / 2 + width));
    sides.reduce(|all, one| (all.0.min(one.0), all.1.max(one.1))).unwrap_or_default()
}

/// The pieces that cross the middle of a long link, which is to stay upright.
fn yielding_pieces(layers: &Layers) -> Vec<bool> {
    let mut yielding = vec![false; layers.pieces.len()];
    let upper = |piece: usize| layers.places[layers.pieces[piece].ends[UP]] as i64;
    let is_middle = |piece: usize| !layers.pieces[piece].ends.iter().any(|&end| layers.is_node(end));
    for row in &layers.rows {
        let mut pieces: Vec<_> = row.iter().flat_map(|&vertex| &layers.vertices[vertex].pieces[UP]).collect();
        for sign in [1, -1] {
            let mut barrier = i64::MIN;
            for &&piece in &pieces {
                match is_middle(piece) {
                    true => barrier = barrier.max(sign * upper(piece)),
                    false => yielding[piece] |= sign * upper(piece) < barrier,
                }
            }
            pieces.reverse();
        }
    }
    yielding
}

/// For each vertex, the first of its block and its distance from that. `sign` is 1 from the left, -1 from the right.
fn blocks(layers: &Layers, yielding: &[bool], toward: usize, sign: i64) -> Vec<(usize, i64)> {
    let mut blocks: Vec<_> = (0..layers.vertices.len()).map(|vertex| (vertex, 0)).collect();
    for row in directed(&layers.rows, toward == UP) {
        let mut taken = i64::MIN;
        for &vertex in directed(row, sign > 0) {
            let mut pieces = layers.vertices[vertex].pieces[toward].clone();
            pieces.sort_by_key(|&piece| sign * layers.position(piece, toward));
            let medians = pieces.get(pieces.len().saturating_sub(1) / 2..=pieces.len() / 2).unwrap_or_default();
            let place = |piece: usize| sign * layers.places[layers.pieces[piece].ends[toward]] as i64;
            if let Some(&chosen) = medians.iter().find(|&&piece| !yielding[piece] && place(piece) > taken) {
                taken = place(chosen);
                let piece = &layers.pieces[chosen];
                let (first, distance) = blocks[piece.ends[toward]];
                blocks[vertex] = (first, distance + piece.offset(toward) - piece.offset(1 - toward));
            }
        }
    }
    blocks
}

fn directed<T>(items: &[T], is_forward: bool) -> impl Iterator<Item = &T> {
    (0..items.len()).map(move |at| &items[if is_forward { at } else { items.len() - 1 - at }])
}

/// Packs the blocks toward one side, then lets each close up to the next.
fn compacted(layers: &Layers, blocks: &[(usize, i64)], sign: i64) -> Vec<i64> {
    let (mut after, mut waiting) = (vec![Vec::new(); blocks.len()], vec![0; blocks.len()]);
    for &[left, right] in layers.rows.iter().flat_map(|row| row.array_windows()) {
        let (near, far) = if sign > 0 { (blocks[left], blocks[right]) } else { (blocks[right], blocks[left]) };
        after[near.0].push((far.0, layers.separation(left, right) + sign * (near.1 - far.1)));
        waiting[far.0] += 1;
    }
    let mut order: Vec<_> = (0..blocks.len()).filter(|&block| waiting[block] == 0).collect();
    let (mut depths, mut done) = (vec![0; blocks.len()], 0);
    while let Some(&block) = order.get(done) {
        done += 1;
        for &(next, distance) in &after[block] {
            depths[next] = depths[next].max(depths[block] + distance);
            waiting[next] -= 1;
            order.extend((waiting[next] == 0).then_some(next));
        }
    }
    for &block in order.iter().rev() {
        let room = after[block].iter().map(|&(next, distance)| depths[next] - distance).min();
        depths[block] = room.unwrap_or(depths[block]);
    }
    blocks.iter().map(|&(first, distance)| sign * depths[first] + distance).collect()
}

/// Moves a link, and an end that has no other, to one upright line as near as can be to where its ends want it.
fn straighten(layers: &Layers, nodes: &[Node], chain: &Chain, centres: &mut [i64]) {
    let last = chain.vertices.len() - 1;
    let mut moving: Vec<_> = chain.vertices[1..last].iter().map(|&vertex| (vertex, 0)).collect();
    let mut wishes = Vec::new();
    for (end, piece) in [(UP, chain.pieces[0]), (DOWN, chain.pieces[last - 1])] {
        let piece = &layers.pieces[piece];
        let node = piece.ends[end];
        let pieces = &layers.vertices[node].pieces;
        let at = centres[node] + piece.offset(end);
        let is_shared = pieces[1 - end].len() > 1;
        let play = nodes[node].size.width / 2 - nodes[node].corner;
        let play = if piece.ports[end].is_none() && is_shared { play.max(0) } else { 0 };
        match pieces[end].is_empty() && !is_shared {
            true => moving.push((node, piece.offset(end))),
            false => wishes.push((at - play, at + play)),
        }
    }
    let (mut least, mut most) = (i64::MIN, i64::MAX);
    for &(vertex, offset) in &moving {
        let (row, place) = (&layers.rows[layers.vertices[vertex].layer], layers.places[vertex]);
        if let Some(&left) = row[..place].last() {
            least = least.max(centres[left] + layers.separation(left, vertex) + offset);
        }
        if let Some(&right) = row.get(place + 1) {
            most = most.min(centres[right] - layers.separation(vertex, right) + offset);
        }
    }
    if least <= most {
        let wished = wishes.iter().fold(centres[chain.label], |line, &(left, right)| line.clamp(left, right));
        moving.iter().for_each(|&(vertex, offset)| centres[vertex] = wished.clamp(least, most) - offset);
    }
}
