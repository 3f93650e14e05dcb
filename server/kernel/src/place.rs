//! Elements and windows of variables.

use std::rc::Rc;

use crate::{Index, VarId};

/// How indices map to a variable's memory. It goes with each access, as its sizes can change while the kernel runs.
///
/// Two accesses with equal layouts meet only if their indices do, in each dimension that is [`Layout::separating`].
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    pub dimensions: Vec<Dimension>,
    pub offset: Index,
    /// The elements of the whole variable.
    pub size: Index,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Dimension {
    pub extent: Index,
    pub stride: Index,
}

impl Layout {
    pub fn row_major(extents: Vec<Index>) -> Self {
        let mut size = Index::from(1);
        let dimension = |extent: Index| {
            let stride = size.clone();
            size = &size * &extent;
            Dimension { extent, stride }
        };
        let mut dimensions: Vec<_> = extents.into_iter().rev().map(dimension).collect();
        dimensions.reverse();
        Self { dimensions, offset: 0.into(), size }
    }

    pub fn extents(&self) -> Vec<Index> {
        self.dimensions.iter().map(|it| it.extent.clone()).collect()
    }

    /// Tells of a dimension whether different indices in it name different elements.
    pub fn separating(&self) -> impl Fn(usize) -> bool {
        let overlaps = self.overlaps();
        move |dimension| !overlaps && !self.dimensions[dimension].stride.is(0)
    }

    /// Whether each element has only one set of indices.
    pub fn separates_all(&self) -> bool {
        !self.dimensions.iter().any(|it| it.stride.is(0)) && !self.overlaps()
    }

    /// Whether steps along some dimensions reach as far as a step along another, as in a sliding window. Where that
    /// depends on a symbol, as with a padded row, the strides are taken to leave room.
    fn overlaps(&self) -> bool {
        let moving = || self.dimensions.iter().filter(|it| !it.extent.is(1) && !it.stride.is(0));
        let outruns = |row: &Dimension, outer: &Dimension| {
            let excess = || (row.extent.clone() - &outer.stride).as_constant();
            row.stride.is(1)
                && outer.stride.as_constant().is_none()
                && row.extent != outer.stride
                && excess().is_some_and(|excess| excess > 0)
        };
        let meets = |a: &Dimension, b: &Dimension| a.stride == b.stride || outruns(a, b) || outruns(b, a);
        if moving().enumerate().any(|(at, a)| moving().take(at).any(|b| meets(a, b))) {
            return true;
        }
        let steps = |it: &Dimension| it.extent.as_constant().map_or(0, |extent| extent.max(1).unsigned_abs() - 1);
        let mut known: Vec<_> =
            moving().filter_map(|it| Some((it.stride.as_constant()?.unsigned_abs(), steps(it)))).collect();
        known.sort_unstable();
        let farther = |reach: u64, (stride, steps): (u64, u64)| {
            (stride > reach).then(|| reach.saturating_add(stride.saturating_mul(steps)))
        };
        known.into_iter().try_fold(0, farther).is_none()
    }

    /// What the position of an element depends on, beside its indices.
    pub fn addressing(&self) -> impl Iterator<Item = &Index> {
        self.dimensions.iter().map(|it| &it.stride).chain([&self.offset])
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Index> {
        self.dimensions.iter().flat_map(|d| [&d.extent, &d.stride]).chain([&self.offset, &self.size])
    }
}

/// One element. A scalar has no indices.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub variable: VarId,
    pub layout: Rc<Layout>,
    pub indices: Vec<Index>,
}

impl Place {
    pub fn scalar(variable: VarId) -> Self {
        thread_local! { static SCALAR: Rc<Layout> = Rc::new(Layout::row_major(Vec::new())); }
        Self { variable, layout: SCALAR.with(Rc::clone), indices: Vec::new() }
    }

    /// Of an array that has one.
    pub fn only_element(array: VarId) -> Self {
        Window::whole(array, Layout::row_major(vec![1.into()])).first
    }

    pub fn as_scalar(&self) -> Option<VarId> {
        self.indices.is_empty().then_some(self.variable)
    }

    /// How many elements lie before it in its variable.
    pub fn position(&self) -> Index {
        let terms = self.indices.iter().zip(&self.layout.dimensions).map(|(index, d)| index * &d.stride);
        terms.sum::<Index>() + &self.layout.offset
    }
}

/// A box of elements, from its first.
#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    pub first: Place,
    pub axes: Vec<Axis>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub extent: Index,
    /// Elements of memory between neighbours.
    pub stride: Index,
    /// The dimension of the place that it runs along, and by what step. `None` only where the extent is 1.
    pub along: Option<(usize, Index)>,
}

impl From<Place> for Window {
    fn from(first: Place) -> Self {
        Self { first, axes: Vec::new() }
    }
}

impl Window {
    pub fn whole(variable: VarId, layout: Layout) -> Self {
        let axis = |(at, d): (usize, &Dimension)| Axis {
            extent: d.extent.clone(),
            stride: d.stride.clone(),
            along: Some((at, 1.into())),
        };
        let axes: Vec<_> = layout.dimensions.iter().enumerate().map(axis).collect();
        Self { first: Place { variable, indices: vec![0.into(); axes.len()], layout: Rc::new(layout) }, axes }
    }

    pub fn variable(&self) -> VarId {
        self.first.variable
    }

    pub fn extents(&self) -> Vec<Index> {
        self.axes.iter().map(|axis| axis.extent.clone()).collect()
    }

    pub fn element_count(&self) -> Index {
        self.extents().into_iter().product()
    }

    /// Whether its elements lie side by side, in row-major order.
    pub(crate) fn is_dense(&self) -> bool {
        let step = |count: Index, axis: &Axis| (axis.stride == count).then(|| count * &axis.extent);
        self.axes.iter().rev().filter(|axis| !axis.extent.is(1)).try_fold(Index::from(1), step).is_some()
    }

    /// The same elements along one axis, if it is dense.
    pub(crate) fn flattened(&self) -> Option<Window> {
        let row = || vec![Dimension { extent: self.element_count(), stride: 1.into() }];
        self.is_dense().then(|| self.clone().squeezed().viewed(row()))
    }

    pub fn is_one_element(&self) -> bool {
        self.axes.iter().all(|axis| axis.extent.is(1))
    }

    /// The element at one index for each axis.
    pub fn at(&self, indices: &[Index]) -> Place {
        let strays = |(axis, index): (&Axis, &Index)| axis.along.is_none() && !index.is(0);
        if self.first.as_scalar().is_none() && self.axes.iter().zip(indices).any(strays) {
            return self.relaid(self.dimensions()).at(indices);
        }
        let mut place = self.first.clone();
        for (axis, index) in self.axes.iter().zip(indices) {
            if let Some((dimension, step)) = &axis.along {
                place.indices[*dimension] = &place.indices[*dimension] + &(step * index);
            }
        }
        place
    }

    /// The part that starts at `starts`, with a step and an extent for each axis.
    pub fn slice(&self, starts: &[Index], steps_and_extents: Vec<(Index, Index)>) -> Window {
        let strays = self.axes.iter().zip(starts).zip(&steps_and_extents);
        let mut strays =
            strays.map(|((axis, start), (_, extent))| axis.along.is_none() && !(start.is(0) && extent.is(1)));
        if self.first.as_scalar().is_none() && strays.any(|it| it) {
            return self.relaid(self.dimensions()).slice(starts, steps_and_extents);
        }
        let axis = |(axis, (step, extent)): (&Axis, (Index, Index))| Axis {
            extent,
            stride: &axis.stride * &step,
            along: axis.along.as_ref().map(|(dimension, by)| (*dimension, by * &step)),
        };
        Window { first: self.at(starts), axes: self.axes.iter().zip(steps_and_extents).map(axis).collect() }
    }

    /// The same memory, from the same first element, seen with other dimensions.
    ///
    /// Where each of them is one of the window's own axes, accesses keep the layout that others to the variable have.
    pub fn viewed(&self, dimensions: Vec<Dimension>) -> Window {
        let mut unused: Vec<&Axis> = self.axes.iter().collect();
        let matched = |Dimension { extent, stride }: &Dimension| {
            let fits = |axis: &&Axis| {
                axis.stride == *stride && (&axis.extent - extent).as_constant().is_some_and(|spare| spare >= 0)
            };
            let along = if extent.is(1) || self.first.as_scalar().is_some() {
                None
            } else {
                Some(unused.remove(unused.iter().position(fits)?).along.clone()?)
            };
            Some(Axis { extent: extent.clone(), stride: stride.clone(), along })
        };
        match dimensions.iter().map(matched).collect() {
            Some(axes) => Window { first: self.first.clone(), axes },
            None => self.relaid(dimensions),
        }
    }

    pub(crate) fn dimensions(&self) -> Vec<Dimension> {
        self.axes.iter().map(|axis| Dimension { extent: axis.extent.clone(), stride: axis.stride.clone() }).collect()
    }

    fn relaid(&self, dimensions: Vec<Dimension>) -> Window {
        let layout = Layout { dimensions, offset: self.first.position(), size: self.first.layout.size.clone() };
        Window::whole(self.variable(), layout)
    }

    /// Without the axes of extent 1.
    pub fn squeezed(mut self) -> Window {
        self.axes.retain(|axis| !axis.extent.is(1));
        self
    }

    /// With its last two axes swapped.
    pub fn transposed(mut self) -> Window {
        if let [.., rows, columns] = self.axes.as_mut_slice() {
            std::mem::swap(rows, columns);
        }
        self
    }

    pub(crate) fn transposed_if(self, transpose: bool) -> Window {
        if transpose { self.transposed() } else { self }
    }

    /// What remains when the leading axes are fixed at `indices`.
    pub fn fixed(&self, indices: &[Index]) -> Window {
        let mut starts = indices.to_vec();
        starts.resize(self.axes.len(), 0.into());
        let mut window = self.slice(&starts, self.axes.iter().map(|axis| (1.into(), axis.extent.clone())).collect());
        window.axes.drain(..indices.len());
        window
    }
}
