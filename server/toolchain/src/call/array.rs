//! Where the elements of an array lie, and copies between layouts.

use sdfg_ir::{Data, listed};

use super::Parameter;
use super::element::Element;
use super::number::Number;
use crate::error::{Error, fail};

pub(super) struct Layout {
    pub element: Element,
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
    pub fn scalar(element: Element) -> Layout {
        Layout { bytes: element.bytes(), element, shape: Vec::new(), strides: Vec::new() }
    }

    /// `strides` and `total` count elements. `None` if no memory could hold it.
    pub fn strided(element: Element, shape: Vec<usize>, strides: &[usize], total: usize) -> Option<Layout> {
        let in_bytes =
            |count: usize| count.checked_mul(element.bytes()).filter(|bytes| isize::try_from(*bytes).is_ok());
        // The same shape must fit when it is dense: strides of zero make the elements outnumber the span.
        in_bytes(shape.iter().try_fold(1usize, |count, extent| count.checked_mul(*extent.max(&1)))?)?;
        let reach =
            |span: usize, (extent, stride): (&usize, &usize)| span.checked_add((extent - 1).checked_mul(*stride)?);
        let span = if shape.contains(&0) { 0 } else { shape.iter().zip(strides).try_fold(1, reach)? };
        let strides = strides.iter().copied().map(in_bytes).collect::<Option<_>>()?;
        Some(Layout { bytes: in_bytes(span.max(total))?, element, shape, strides })
    }

    pub fn dense(element: Element, shape: Vec<usize>, column_major: bool) -> Option<Layout> {
        let (mut strides, mut total) = (vec![0; shape.len()], 1usize);
        for position in 0..shape.len() {
            let axis = if column_major { position } else { shape.len() - 1 - position };
            strides[axis] = total;
            total = total.checked_mul(shape[axis])?;
        }
        Layout::strided(element, shape, &strides, total)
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
        let layout =
            Layout::dense(self.element.clone(), self.shape.clone(), false).expect("`strided` has checked the count");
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
    let (mut outer, mut run) = (to.shape.len(), to.element.bytes());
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
    /// Of an array without padding.
    pub fn numbers(&self) -> impl Iterator<Item = Number> {
        let parts = self.layout.element.parts();
        let numbers = move |element: &[u8]| {
            parts.iter().map(|(prim, at)| Number::load(*prim, &element[*at..])).collect::<Vec<_>>()
        };
        self.bytes.chunks_exact(self.layout.element.bytes()).flat_map(numbers)
    }

    /// The value of an entry that stands for a scalar or a symbol.
    pub fn number(&self, name: &str) -> Result<Number, Error> {
        match self.layout.element.number().filter(|prim| self.bytes.len() == prim.bytes()) {
            Some(prim) => Ok(Number::load(prim, &self.bytes)),
            None if self.layout.element.number().is_none() => {
                fail!("`{name}` must be one number, but the inputs hold {}", self.layout.element)
            }
            None => fail!(
                "`{name}` must be one number, but the inputs hold an array of shape [{}]",
                listed(&self.layout.shape)
            ),
        }
    }

    /// The same numbers as elements of another type, if that only moves fields or takes the last axis for lanes.
    pub fn as_elements(&self, wanted: &Element) -> Option<Array> {
        let Array { layout: Layout { element: own, mut shape, .. }, bytes } = self.layout.gather(&self.bytes);
        let is_raw = |prim: &sdfg_ir::Prim| prim.is_narrow_float() && own == Element::Bytes(prim.bytes());
        let bytes = match (&own, wanted) {
            (_, Element::Number(prim)) if is_raw(prim) => bytes,
            (_, Element::Vector(prim, lanes)) if own.number() == Some(*prim) || is_raw(prim) => {
                shape.pop_if(|last| last == lanes).map(|_| bytes)?
            }
            (Element::Record(given, from), Element::Record(fields, to)) if given.len() == fields.len() => {
                let mut moved = vec![0; bytes.len() / from * to];
                for field in fields.iter() {
                    let source = given.iter().find(|it| (&it.name, it.prim) == (&field.name, field.prim))?.offset;
                    for (old, new) in bytes.chunks_exact(*from).zip(moved.chunks_exact_mut(*to)) {
                        new[field.offset..][..field.prim.bytes()].copy_from_slice(&old[source..][..field.prim.bytes()]);
                    }
                }
                moved
            }
            _ => return None,
        };
        Some(Array { layout: Layout::dense(wanted.clone(), shape, false)?, bytes })
    }

    fn typed_for(self, Parameter { name, element, .. }: &Parameter) -> Result<Array, Error> {
        if self.layout.element == *element {
            return Ok(self);
        }
        let lanes = if matches!(element, Element::Vector(..)) { ", with its lanes as the last axis" } else { "" };
        let Some(array) = self.as_elements(element) else {
            fail!("`{name}` must have the type {element}{lanes}, but the inputs hold {}", self.layout.element);
        };
        Ok(array)
    }

    /// For a struct or a vector that is passed by value.
    pub fn for_value(self, parameter: &Parameter) -> Result<Array, Error> {
        let Array { layout, bytes } = self.typed_for(parameter)?;
        if bytes.len() != layout.element.bytes() {
            fail!(
                "`{}` must be one value, but the inputs hold an array of shape [{}]",
                parameter.name,
                listed(&layout.shape)
            );
        }
        Ok(Array { layout: Layout::scalar(layout.element), bytes })
    }

    /// Checks what does not depend on symbols: the type and the rank. One number stands for an array of one element.
    pub fn for_descriptor(self, parameter: &Parameter, data: &Data) -> Result<Array, Error> {
        let mut array = self.typed_for(parameter)?;
        if array.layout.shape.is_empty() && data.shape.iter().all(|extent| extent.as_int() == Some(1)) {
            array.layout = Layout { shape: vec![1; data.rank()], strides: vec![0; data.rank()], ..array.layout };
        }
        if array.layout.shape.len() != data.rank() {
            let (expected, found) = (listed(&data.shape), listed(&array.layout.shape));
            fail!("`{}` must have the shape [{expected}], but the inputs hold [{found}]", parameter.name);
        }
        Ok(array)
    }
}
