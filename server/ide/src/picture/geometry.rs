//! Points, boxes and curves, in whole pixels. `y` grows downward.

use std::ops::Add;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Point {
    pub x: i64,
    pub y: i64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub width: i64,
    pub height: i64,
}

impl Add for Point {
    type Output = Point;

    fn add(self, other: Point) -> Point {
        Point { x: self.x + other.x, y: self.y + other.y }
    }
}

/// Cubic Bézier pieces: the start, then two control points and an end for each.
#[derive(Clone, Debug, Default)]
pub struct Curve(Vec<Point>);

impl Curve {
    pub fn starting_at(start: Point) -> Curve {
        Curve(vec![start])
    }

    pub fn start(&self) -> Point {
        self.0[0]
    }

    pub fn end(&self) -> Point {
        self.0[self.0.len() - 1]
    }

    /// Leaves and arrives upright, and stays within the box of its two ends.
    pub fn sweep_to(&mut self, to: Point) {
        let from = self.end();
        if from.x != to.x {
            let y = (from.y + to.y) / 2;
            return self.0.extend([Point { y, ..from }, Point { y, ..to }, to]);
        }
        match &mut self.0[..] {
            [.., start, first, second, end] if start == first && start.x == to.x => (*second, *end) = (to, to),
            _ if from == to => {}
            _ => self.0.extend([from, to, to]),
        }
    }

    /// A U that opens upward.
    pub fn turn_to(&mut self, to: Point, depth: i64) {
        let from = self.end();
        self.0.extend([Point { y: from.y + depth, ..from }, Point { y: to.y + depth, ..to }, to]);
    }

    pub fn reverse(&mut self) {
        self.0.reverse();
    }

    pub fn shift(&mut self, by: Point) {
        self.0.iter_mut().for_each(|point| *point = *point + by);
    }

    /// The control points and the end of each piece.
    pub fn pieces(&self) -> &[[Point; 3]] {
        self.0[1..].as_chunks().0
    }

    pub fn arrives_upward(&self) -> bool {
        let end = self.end().y;
        self.0.iter().rev().find(|point| point.y != end).is_some_and(|before| before.y > end)
    }
}
