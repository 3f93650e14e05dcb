//! Whether different iterations of a loop can touch one element.
//!
//! Each access is summed up as a box: for every dimension, the least and greatest index of one iteration. Two boxes
//! stay apart if, in some dimension, one provably ends before the other begins.

use std::collections::BTreeMap;
use std::rc::Rc;

use sdfg_ir::poly::Bounds;
use sdfg_kernel::{Block, Fold, For, Index, Layout, Mode, Place, Reach, StatementKind, Use, VarId, Variables};

use crate::effects::{SeenLayouts, VarSet, Writes};

/// Past this many different accesses to one variable, pairs are not compared but taken to meet.
const MOST_COMPARED: usize = 128;

/// The counters of the loops around a statement.
pub type Context = Bounds<VarId>;

#[derive(PartialEq)]
pub struct Touch {
    pub mode: Mode,
    pub layout: Rc<Layout>,
    /// `None` for a dimension where it can be anywhere.
    pub ranges: Vec<Option<(Index, Index)>>,
}

/// What one run of a block does to the variables that outlive it.
pub struct Touches(BTreeMap<VarId, Vec<Touch>>);

/// How the iterations of a loop share a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// They only update it, with one operation.
    Reduction(Fold),
    /// The order of the iterations may matter.
    Conflict,
}

struct Collector<'a> {
    variables: &'a Variables,
    writes: Writes,
    private: VarSet,
    inner: Context,
    seen: SeenLayouts,
    found: BTreeMap<VarId, Vec<Touch>>,
}

impl Touches {
    pub fn of(block: &Block, variables: &Variables) -> Self {
        let (writes, private) = (Writes::of_block(block, variables), block.locals_within());
        let (inner, seen, found) = Default::default();
        let mut collector = Collector { variables, writes, private, inner, seen, found };
        collector.block(block);
        Touches(collector.found)
    }

    pub fn all(&self) -> impl Iterator<Item = (VarId, &Touch)> {
        self.0.iter().flat_map(|(variable, touches)| touches.iter().map(|touch| (*variable, touch)))
    }

    pub fn to(&self, variable: VarId) -> &[Touch] {
        self.0.get(&variable).map_or(&[], Vec::as_slice)
    }

    /// The variables on which iterations of `each`, whose body this is, may meet.
    pub fn shared(&self, each: &For, context: &mut Context) -> Vec<(VarId, Sharing)> {
        let sharing = |touches: &[Touch]| match touches[0].mode {
            Mode::Update(fold) if touches.iter().all(|touch| touch.mode == touches[0].mode) => Sharing::Reduction(fold),
            _ => Sharing::Conflict,
        };
        let meeting = self.0.iter().filter(|(_, touches)| may_meet(touches, touches, each, context));
        meeting.map(|(variable, touches)| (*variable, sharing(touches))).collect()
    }

    /// Whether one iteration of this body and another iteration of `other` may depend on each other.
    pub fn crosses(&self, other: &Touches, each: &For, context: &mut Context) -> bool {
        self.0.iter().any(|(variable, mine)| {
            let theirs = other.to(*variable);
            may_meet(mine, theirs, each, context) || may_meet(theirs, mine, each, context)
        })
    }
}

impl Collector<'_> {
    fn block(&mut self, block: &Block) {
        for statement in &block.statements {
            statement.for_each_own_use(&mut |used| match used {
                Use::Memory(place, reach, mode) => self.add(place, reach, mode),
                _ if self.seen.is_repeated(used) => {}
                _ => used.for_each_variable(&mut |it, mode| self.add(&Place::scalar(it), Reach::Element, mode)),
            });
            if let StatementKind::For(each) = &statement.kind {
                enter(each, &mut self.inner);
                self.block(&each.body);
                self.inner.pop();
            } else {
                statement.blocks().into_iter().for_each(|inner| self.block(inner));
            }
        }
    }

    fn add(&mut self, place: &Place, reach: Reach, mode: Mode) {
        if self.private.contains(&place.variable) {
            return;
        }
        let is_steady = |index: &Index| !self.writes.changes(index);
        let is_known = !self.variables[place.variable].may_alias()
            && !matches!(reach, Reach::Anywhere)
            && place.layout.addressing().all(is_steady);
        let separates = place.layout.separating();
        let range = |(dimension, first): (usize, &Index)| {
            let (mut least, mut greatest) = (first.clone(), first.clone());
            for axis in reach.axes() {
                if let Some((_, step)) = axis.along.as_ref().filter(|(along, _)| *along == dimension) {
                    let end = if step.as_constant()? < 0 { &mut least } else { &mut greatest };
                    *end = (axis.extent.clone() - 1) * step + &*end;
                }
            }
            let (least, greatest) = (self.inner.least(&least)?, self.inner.greatest(&greatest)?);
            (is_known && separates(dimension) && is_steady(&least) && is_steady(&greatest)).then_some((least, greatest))
        };
        let ranges = place.indices.iter().enumerate().map(range).collect();
        let touch = Touch { mode, layout: place.layout.clone(), ranges };
        let touches = self.found.entry(self.variables.memory_of(place.variable)).or_default();
        if touches.len() > MOST_COMPARED || !touches.contains(&touch) {
            touches.push(touch);
        }
    }
}

pub fn enter(each: &For, context: &mut Context) {
    let (least, greatest) = each.range();
    context.push(each.counter, least, greatest);
}

/// Runs `work` with the loop's counter in the context.
pub fn inside<T>(each: &mut For, context: &mut Context, work: impl FnOnce(&mut For, &mut Context) -> T) -> T {
    enter(each, context);
    let result = work(each, context);
    context.pop();
    result
}

/// Visits each block with the loops around it, outer blocks first.
pub fn for_each_block(block: &mut Block, context: &mut Context, visit: &mut impl FnMut(&mut Block, &mut Context)) {
    visit(block, context);
    for statement in &mut block.statements {
        match &mut statement.kind {
            StatementKind::For(each) => inside(each, context, |each, it| for_each_block(&mut each.body, it, visit)),
            _ => statement.blocks_mut().into_iter().for_each(|inner| for_each_block(inner, context, visit)),
        }
    }
}

/// Whether an access of `lower`, and one of `higher` at a greater value of the counter, may conflict.
fn may_meet(lower: &[Touch], higher: &[Touch], each: &For, context: &mut Context) -> bool {
    if lower.is_empty() || higher.is_empty() || lower.iter().chain(higher).all(|touch| touch.mode == Mode::Read) {
        return false;
    }
    if lower.len().max(higher.len()) > MOST_COMPARED {
        return true;
    }
    let (least, greatest) = each.range();
    let step = if each.counts_down() { -each.step.clone() } else { each.step.clone() };
    let later = VarId::from_raw(u32::MAX.into());
    context.push(each.counter, least, &greatest - &step);
    context.push(later, Index::variable(each.counter) + step, greatest);
    let shifted = |index: &Index| index.substitute(&each.counter, &Index::variable(later));
    let is_fixed = |touch: &Touch| !touch.layout.addressing().any(|index| index.mentions(&each.counter));
    let meet = |a: &Touch, b: &Touch| {
        (a.mode != Mode::Read || b.mode != Mode::Read) && !(is_fixed(a) && are_apart(a, b, &shifted, context))
    };
    let found = lower.iter().any(|a| higher.iter().any(|b| meet(a, b)));
    context.pop();
    context.pop();
    found
}

fn are_apart(a: &Touch, b: &Touch, shifted: &impl Fn(&Index) -> Index, context: &Context) -> bool {
    a.layout.addressing().eq(b.layout.addressing())
        && a.ranges.iter().zip(&b.ranges).any(|ranges| {
            let (Some((a_least, a_greatest)), Some((b_least, b_greatest))) = ranges else { return false };
            context.proves_less(a_greatest, &shifted(b_least)) || context.proves_less(&shifted(b_greatest), a_least)
        })
}

impl Touch {
    /// Whether it can never reach `place`, in any iteration of the context's loops.
    pub fn avoids(&self, place: &Place, context: &Context) -> bool {
        let ranges = place.indices.iter().map(|index| Some((index.clone(), index.clone()))).collect();
        self.misses(&Touch { mode: Mode::Read, layout: place.layout.clone(), ranges }, context)
    }

    pub fn misses(&self, other: &Touch, context: &Context) -> bool {
        are_apart(self, other, &Index::clone, context)
    }
}
