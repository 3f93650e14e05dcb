//! Data descriptors as variables, and subsets as windows of them.

use sdfg_ir::{Data, DataKind, DataRole, Lifetime, Name, Prim, Storage, Subset};

use super::homes::Home;
use super::names::{Constant, Store};
use super::{Lowerer, Result, unsupported_at};
use crate::{Dimension, Index, Layout, Place, Role, Value, VarId, Variable, Window};

/// All of a descriptor's elements.
#[derive(Clone)]
pub(super) struct Array {
    pub window: Window,
    /// Added to each index.
    pub offsets: Vec<Index>,
}

impl Array {
    pub fn at(&self, indices: &[Index]) -> Place {
        self.window.at(&self.shifted(indices))
    }

    fn shifted(&self, indices: &[Index]) -> Vec<Index> {
        indices.iter().zip(&self.offsets).map(|(index, offset)| index + offset).collect()
    }
}

impl From<Window> for Array {
    fn from(window: Window) -> Self {
        Array { offsets: vec![0.into(); window.axes.len()], window }
    }
}

impl<'p> Lowerer<'p> {
    pub(super) fn descriptor(&self, name: &str) -> Result<&'p Data> {
        match self.frame.graph.find_data(name) {
            Some(data) => Ok(data),
            None => self.unsupported(format!("`{name}` is not data of this graph")),
        }
    }

    pub(super) fn element_type(&self, name: &str, data: &Data) -> Result<Prim> {
        let what = match &data.kind {
            _ if data.role == DataRole::Reference => "a reference",
            _ if data.lifetime == Lifetime::External => "in external memory",
            _ if data.storage == Storage::CpuThreadLocal && data.transient => "local to a thread",
            _ if name.contains('.') => "a member of a structure",
            DataKind::Scalar | DataKind::Array => return self.primitive(&data.dtype, name, data.origin),
            DataKind::Stream { .. } => "a stream",
            DataKind::Structure { .. } => "a structure",
            DataKind::Containers { .. } => "an array of containers",
            DataKind::Unknown(_) => "an unknown kind of data",
        };
        unsupported_at(data.origin, format!("cannot generate code for `{name}`, which is {what}"))
    }

    /// Creates the transients that live in `home`, in the current block.
    pub(super) fn define_transients(&mut self, home: Home) {
        for name in self.frame.homes.residents(home) {
            if self.frame.graph.constants.contains_key(&name) {
                continue;
            }
            self.attempt(self.origin, |this| {
                let data = this.descriptor(&name)?;
                let ty = this.element_type(&name, data)?;
                let is_array = !data.is_scalar() && data.shape.iter().any(|extent| extent.as_int() != Some(1));
                let persists = matches!(data.lifetime, Lifetime::Persistent | Lifetime::Global);
                let role = if persists { Role::Static } else { Role::Local };
                let variable =
                    this.variables.add(Variable { name: name.clone(), ty, is_array, role, origin: data.origin });
                if persists { &mut this.statics } else { &mut this.block.locals }.push(variable);
                this.frame.data.insert(name.clone(), Store::Own(variable));
                // Statics start as zeros.
                if this.frame.homes.is_zeroed(&name) && !persists {
                    let window = this.array(&name)?.window;
                    this.fill(&window, Value::whole(0, ty))?;
                }
                Ok(())
            });
        }
    }

    pub(super) fn fill(&mut self, window: &Window, value: Value) -> Result<()> {
        self.for_each_index(&window.extents(), |this, indices| {
            this.assign(window.at(indices), value);
            Ok(())
        })
    }

    /// A new dense array, or a scalar if there are no extents.
    pub(super) fn temporary(&mut self, name: &str, ty: Prim, extents: Vec<Index>) -> Window {
        let variable = self.local(name, ty);
        self.variables[variable].is_array = !extents.is_empty();
        Window::whole(variable, Layout::row_major(extents))
    }

    /// Data that is no view, or a constant array.
    pub(super) fn array(&mut self, name: &Name) -> Result<Array> {
        let store = self.frame.data.get(name).cloned();
        let window = match (store, self.frame.constants.get(name).cloned()) {
            (Some(Store::Borrowed(window)), _) => window,
            (Some(Store::Own(variable)), _) => self.laid_out(variable, self.descriptor(name)?)?,
            (None, Some(Constant::Array(window))) => return Ok(window.into()),
            (None, Some(Constant::Scalar(value))) => {
                let held = Window::from(Place::scalar(self.hold(name.clone(), value)));
                return Ok(held.viewed(vec![Dimension { extent: 1.into(), stride: 1.into() }]).into());
            }
            (None, None) => {
                self.element_type(name, self.descriptor(name)?)?;
                return self
                    .unsupported(format!("`{name}` has no memory here: no connector or view edge gives it any"));
            }
        };
        Ok(Array { window, offsets: self.sizes(&self.descriptor(name)?.offset)? })
    }

    fn laid_out(&mut self, variable: VarId, data: &Data) -> Result<Window> {
        let dimensions = self.dimensions(data)?;
        if !self.variables[variable].is_array {
            self.data_scalars.insert(variable);
            return Ok(Window::from(Place::scalar(variable)).viewed(dimensions));
        }
        let size = self.size(&data.total_size)?;
        // A caller passes the first element's address, wherever its allocation starts.
        let offset = if data.transient { self.size(&data.start_offset)? } else { 0.into() };
        Ok(Window::whole(variable, Layout { dimensions, size: size + &offset, offset }))
    }

    pub(super) fn dimensions(&mut self, data: &Data) -> Result<Vec<Dimension>> {
        if data.shape.is_empty() {
            return Ok(vec![Dimension { extent: 1.into(), stride: 1.into() }]);
        }
        let (extents, strides) = (self.sizes(&data.shape)?, self.sizes(&data.strides)?);
        Ok(extents.into_iter().zip(strides).map(|(extent, stride)| Dimension { extent, stride }).collect())
    }

    /// `base` as the descriptor of a view or of a nested graph's argument sees it.
    pub(super) fn reinterpreted(&mut self, base: &Window, name: &str, data: &Data) -> Result<Window> {
        let (ty, underlying) = (self.element_type(name, data)?, self.variables[base.variable()].ty);
        if ty != underlying {
            return unsupported_at(data.origin, format!("`{name}` reads `{underlying}` memory as `{ty}`"));
        }
        Ok(base.viewed(self.dimensions(data)?))
    }

    pub(super) fn subset(&mut self, array: &Array, subset: Option<&Subset>) -> Result<Window> {
        let Some(subset) = subset else { return Ok(array.window.clone()) };
        if subset.rank() != array.window.axes.len() {
            if array.window.is_one_element() && subset.element_count().is_some_and(|count| count.is(1)) {
                return Ok(array.window.clone());
            }
            return self.unsupported(format!("the subset `{subset}` does not have the rank of its data"));
        }
        let (mut starts, mut steps_and_extents) = (Vec::new(), Vec::new());
        for range in &subset.0 {
            if range.tile.as_int() != Some(1) {
                return self.unsupported("cannot generate code for a subset with tiles");
            }
            let (start, step) = (self.index(&range.start)?, self.size(&range.step)?);
            let last = if range.last == range.start { start.clone() } else { self.size(&range.last)? };
            let extent = Index::count(&start, &last, &step);
            starts.push(start);
            steps_and_extents.push((step, extent));
        }
        Ok(array.window.slice(&array.shifted(&starts), steps_and_extents))
    }
}
