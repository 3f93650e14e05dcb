//! The order within each layer: sweeps that sort vertices by the mean place of their neighbours.

use super::layers::{DOWN, Layers, UP};

const SWEEPS: usize = 12;

pub fn reduce_crossings(layers: &mut Layers) {
    fill_depth_first(layers);
    let (mut best, mut fewest) = (layers.rows.clone(), crossings(layers));
    for sweep in 0..SWEEPS {
        if fewest == 0 {
            break;
        }
        let count = layers.rows.len();
        for step in 1..count {
            let (row, toward) = if sweep % 2 == 0 { (count - 1 - step, DOWN) } else { (step, UP) };
            sort_row(layers, row, toward, sweep % 4 >= 2);
        }
        let found = crossings(layers);
        if found < fewest {
            (best, fewest) = (layers.rows.clone(), found);
        }
    }
    layers.rows = best;
    (0..layers.rows.len()).for_each(|row| number(layers, row));
}

/// From the results upward, which draws an expression's tree without a crossing and its operands in their order.
fn fill_depth_first(layers: &mut Layers) {
    let mut seen = vec![false; layers.vertices.len()];
    let results = (0..seen.len()).rev().filter(|&vertex| layers.vertices[vertex].pieces[DOWN].is_empty());
    let mut pending: Vec<_> = results.collect();
    while let Some(vertex) = pending.pop() {
        if !std::mem::replace(&mut seen[vertex], true) {
            let row = &mut layers.rows[layers.vertices[vertex].layer];
            layers.places[vertex] = row.len();
            row.push(vertex);
            let mut pieces = layers.vertices[vertex].pieces[UP].clone();
            pieces.sort_by_key(|&piece| layers.pieces[piece].offset(DOWN));
            pending.extend(pieces.iter().rev().map(|&piece| layers.pieces[piece].ends[UP]));
        }
    }
}

/// Vertices without a neighbour on that side keep their places.
fn sort_row(layers: &mut Layers, row: usize, toward: usize, swaps_ties: bool) {
    let (mut places, mut moving) = (Vec::new(), Vec::new());
    for (place, &vertex) in layers.rows[row].iter().enumerate() {
        let pieces = &layers.vertices[vertex].pieces[toward];
        if !pieces.is_empty() {
            let sum: i64 = pieces.iter().map(|&piece| layers.position(piece, toward)).sum();
            places.push(place);
            moving.push((sum / pieces.len() as i64, vertex));
        }
    }
    if swaps_ties {
        moving.reverse();
    }
    moving.sort_by_key(|&(mean, _)| mean);
    places.into_iter().zip(moving).for_each(|(place, (_, vertex))| layers.rows[row][place] = vertex);
    number(layers, row);
}

fn number(layers: &mut Layers, row: usize) {
    layers.rows[row].iter().enumerate().for_each(|(place, &vertex)| layers.places[vertex] = place);
}

fn crossings(layers: &Layers) -> usize {
    let below = |row: &Vec<usize>| {
        let pieces = row.iter().flat_map(|&vertex| &layers.vertices[vertex].pieces[DOWN]);
        let mut ends: Vec<_> = pieces.map(|&piece| [UP, DOWN].map(|end| layers.position(piece, end))).collect();
        ends.sort_unstable();
        inversions(&mut ends.into_iter().map(|ends| ends[DOWN]).collect::<Vec<_>>())
    };
    layers.rows.iter().map(below).sum()
}

/// Sorts them as well.
fn inversions(values: &mut [i64]) -> usize {
    if values.is_sorted() {
        return 0;
    }
    let (left, right) = values.split_at_mut(values.len() / 2);
    let within = inversions(left) + inversions(right);
    let across: usize = left.iter().map(|value| right.partition_point(|other| other < value)).sum();
    values.sort();
    within + across
}
