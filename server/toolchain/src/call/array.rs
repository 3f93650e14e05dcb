//! Where the elements of an array lie, and copies between layouts.

use sdfg_ir::{Data, Prim, listed};

use super::Parameter;
use super::number::Number;
use crate::error::{Error, fail};

pub(super) struct Layout {
    pub prim: Prim,
    pub shape: Vec<usize>,
    /// In bytes.
    strides: Vec<usize>,
    /// All that the array takes, padding included.
    pub bytes: usize,
}

/// Elements in this machine's byte order.
pub(super) struct Array {
    pub layout: Layout,
    pub bytes: Vec<u8>,
}

impl Layout {
    pub fn scalar(prim: Prim) -> Layout {
        Layout { prim, shape: Vec::new(), strides: Vec::new(), bytes: prim.bytes() }
    }

    /// `strides` and `total` count elements. `None` if no memory could hold it.
    pub fn strided(prim: Prim, shape: Vec<usize>, strides: &[usize], total: usize) -> Option<Layout> {
        let in_bytes = |count: usize| count.checked_mul(prim.bytes()).filter(|bytes| isize::try_from(*bytes).is_ok());
        // The same shape must fit when it is dense: strides of zero make the elements outnumber the span.
        in_bytes(shape.iter().try_fold(1usize, |count, extent| count.checked_mul(*extent.max(&1)))?)?;
        let reach =
            |span: usize, (extent, stride): (&usize, &usize)| span.checked_add((extent - 1).checked_mul(*stride)?);
        let span = if shape.contains(&0) { 0 } else { shape.iter().zip(strides).try_fold(1, reach)? };
        let strides = strides.iter().copied().map(in_bytes).collect::<Option<_>>()?;
        Some(Layout { prim, shape, strides, bytes: in_bytes(span.max(total))? })
    }

    pub fn dense(prim: Prim, shape: Vec<usize>, column_major: bool) -> Option<Layout> {
        let (mut strides, mut total) = (vec![0; shape.len()], 1usize);
        for position in 0..shape.len() {
            let axis = if column_major { position } else { shape.len() - 1 - position };
            strides[axis] = total;
            total = total.checked_mul(shape[axis])?;
        }
        Layout::strided(prim, shape, &strides, total)
    }

    /// Where each element starts, in row-major order.
    pub fn offsets(&self) -> impl Iterator<Item = usize> {
        offsets(&self.shape, &self.strides)
    }

    /// `source` has the same shape and type.
    pub fn copy_from(&self, memory: &mut [u8], source: &Array) {
        copy(self, memory, &source.layout, &source.bytes);
    }

    /// The elements in row-major order, without padding.
    pub fn gather(&self, memory: &[u8]) -> Array {
        let layout = Layout::dense(self.prim, self.shape.clone(), false).expect("`strided` has checked the count");
        let mut bytes = vec![0; layout.bytes];
        copy(&layout, &mut bytes, self, memory);
        Array { layout, bytes }
    }
}

fn offsets(shape: &[usize], strides: &[usize]) -> impl Iterator<Item = usize> {
    (0..shape.iter().product()).map(move |mut rest: usize| {
        let mut offset = 0;
        for (extent, stride) in shape.iter().zip(strides).rev() {
            offset += rest % extent * stride;
            rest /= extent;
        }
        offset
    })
}

fn copy(to: &Layout, memory: &mut [u8], from: &Layout, source: &[u8]) {
    if to.shape.contains(&0) {
        return;
    }
    // The last axes move as one run, as far as both sides keep them together.
    let (mut outer, mut run) = (to.shape.len(), to.prim.bytes());
    while let Some(axis) = outer.checked_sub(1)
        && (to.shape[axis] == 1 || [to.strides[axis], from.strides[axis]] == [run, run])
    {
        (outer, run) = (axis, run * to.shape[axis]);
    }
    let [destinations, starts] = [to, from].map(|layout| offsets(&to.shape[..outer], &layout.strides[..outer]));
    for (destination, start) in destinations.zip(starts) {
        memory[destination..][..run].copy_from_slice(&source[start..][..run]);
    }
}

impl Array {
    pub fn numbers(&self) -> impl Iterator<Item = Number> {
        let prim = self.layout.prim;
        self.bytes.chunks_exact(prim.bytes()).map(move |element| Number::load(prim, element))
    }

    /// The value of an entry that stands for a scalar or a symbol.
    pub fn number(&self, name: &str) -> Result<Number, Error> {
        if self.bytes.len() != self.layout.prim.bytes() {
            fail!(
                "`{name}` must be one number, but the inputs hold an array of shape [{}]",
                listed(&self.layout.shape)
            );
        }
        Ok(Number::load(self.layout.prim, &self.bytes))
    }

    /// Checks what does not depend on symbols: the type and the rank. One number stands for an array of one element.
    pub fn for_descriptor(mut self, parameter: &Parameter, data: &Data) -> Result<Array, Error> {
        let (name, expected, found) = (parameter.name, parameter.prim, self.layout.prim);
        if expected != found {
            fail!("`{name}` must have the type {expected}, but the inputs hold {found}");
        }
        if self.layout.shape.is_empty() && data.shape.iter().all(|extent| extent.as_int() == Some(1)) {
            self.layout = Layout { shape: vec![1; data.rank()], strides: vec![0; data.rank()], ..self.layout };
        }
        if self.layout.shape.len() != data.rank() {
            let (expected, found) = (listed(&data.shape), listed(&self.layout.shape));
            fail!("`{name}` must have the shape [{expected}], but the inputs hold [{found}]");
        }
        Ok(self)
    }
}
