//! Ranges of indices: what a map iterates over and what a memlet moves.

use std::fmt;

use crate::poly::Poly;
use crate::{Expr, ExprKind, Name, listed};

#[derive(Clone, Debug, PartialEq)]
pub struct Range {
    pub start: Expr,
    /// Included, as in DaCe's JSON.
    pub last: Expr,
    pub step: Expr,
    /// How many neighbours each index stands for; nearly always 1.
    pub tile: Expr,
}

impl Range {
    pub fn index(index: Expr) -> Self {
        Self { start: index.clone(), last: index, step: Expr::int(1), tile: Expr::int(1) }
    }

    /// In the order of the fields.
    pub fn bounds(&self) -> [&Expr; 4] {
        [&self.start, &self.last, &self.step, &self.tile]
    }

    /// How many indices it holds, if its bounds are integer expressions. Negative where the bounds cross.
    pub fn count(&self) -> Option<Poly<Name>> {
        if self.start == self.last && [&self.step, &self.tile].iter().all(|it| it.as_int() == Some(1)) {
            return Poly::of_names(&self.start).map(|_| 1.into());
        }
        let [start, last, step, tile] = self.bounds().map(Poly::of_names);
        Some(Poly::count(&start?, &last?, &step?) * tile?)
    }
}

/// One range for each dimension.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Subset(pub Vec<Range>);

impl Subset {
    pub fn rank(&self) -> usize {
        self.0.len()
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.0.iter().flat_map(Range::bounds)
    }

    /// Those that are no plain integer, with an index once. There are far fewer of them.
    pub fn formulas(&self) -> impl Iterator<Item = &Expr> {
        let ranges = self.0.iter();
        let parts = ranges.flat_map(|it| {
            [Some(&it.start), Some(&it.last).filter(|last| **last != it.start), Some(&it.step), Some(&it.tile)]
        });
        parts.flatten().filter(|part| !matches!(part.kind(), ExprKind::Int(0..=0x7fff_ffff, None)))
    }

    pub fn element_count(&self) -> Option<Poly<Name>> {
        self.0.iter().map(Range::count).product()
    }
}

/// As people write it, with the end excluded: `0:N`.
impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let shifted = |expr: &Expr, by: i64| match Poly::of_names(expr) {
            Some(poly) => (poly + by).to_string(),
            None if by == 0 => expr.to_string(),
            None => Expr::binary(crate::BinaryOp::Add, expr.clone(), Expr::int(by)).to_string(),
        };
        f.write_str(&shifted(&self.start, 0))?;
        if self.start != self.last {
            write!(f, ":{}", shifted(&self.last, self.step.as_int().map_or(1, |step| step.signum() as i64)))?;
            if self.step.as_int() != Some(1) {
                write!(f, ":{}", shifted(&self.step, 0))?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Subset {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&listed(&self.0))
    }
}
