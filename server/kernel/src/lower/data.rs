//! Data descriptors as variables, and subsets as windows of them.

use sdfg_ir::{Data, DataKind, DataRole, Lifetime, Name, Storage, Subset};

use super::homes::Home;
use super::names::{Constant, Store};
use super::properties::Properties;
use super::{Lowerer, Result, unsupported_at};
use crate::{Axis, Dimension, External, Index, Layout, Place, Role, Ty, Value, VarId, Variable, Window};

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

    /// Creates the transients that live in `home`, in the current block.
    pub(super) fn define_transients(&mut self, home: Home) {
        for name in self.frame.homes.residents(home) {
            if !self.frame.graph.constants.contains_key(&name) {
                self.attempt(self.origin, |this| this.define_transient(&name));
            }
        }
    }

    fn define_transient(&mut self, name: &Name) -> Result<()> {
        let data = self.descriptor(name)?;
        let persists = matches!(data.lifetime, Lifetime::Persistent | Lifetime::Global | Lifetime::External);
        let ty = self.element_type(name, data)?;
        if super::library::is_distributed(data) {
            let field = Variable::new(self.field_name(name)?, ty, false, Role::StateField, data.origin);
            let window = Window::from(Place::scalar(self.variables.add(field)));
            self.frame.data.insert(name.clone(), Store::Borrowed(window));
            return Ok(());
        }
        if let DataKind::Stream { buffer_size } = &data.kind
            && self.is_fifo(name, data)
        {
            let Some(depth) = self.capture(|this| this.size(buffer_size))?.1.as_constant() else {
                return unsupported_at(data.origin, format!("the depth of the stream `{name}` is not constant"));
            };
            let element = self.variables.types.streamed(ty).expect("it is a stream");
            let variable = self.new_fifo(name.clone(), element, depth.max(1), data.origin);
            self.variables[variable].is_array =
                data.shape.iter().any(|extent| self.constants.value(self.frame.id, extent) != Some(1));
            self.frame.data.insert(name.clone(), Store::Own(variable));
            return Ok(());
        }
        if data.role != DataRole::Owned {
            let pointer =
                Variable::new(name.clone(), self.variables.types.pointer_to(ty), false, Role::Local, data.origin);
            let pointer = self.add_storage(pointer, persists);
            let target = self.target_of(pointer, ty);
            self.place_as(target, name);
            self.frame.data.insert(name.clone(), Store::Own(target));
            return Ok(());
        }
        let is_array = match data.kind {
            _ if data.lifetime == Lifetime::External => true,
            DataKind::Scalar => false,
            DataKind::Array if self.is_for_fpga() && self.storage(name) == Storage::FpgaGlobal => true,
            DataKind::Array => data.shape.iter().any(|extent| extent.as_int() != Some(1)),
            _ => true,
        };
        // A team has threads of its own, and memory in the handle would be shared among them.
        let persists = persists && !(data.storage == Storage::CpuThreadLocal && self.team.is_some());
        let variable = self.allocate(name, data, is_array, persists)?;
        if self.variables.types.streamed(ty).is_none() {
            self.place_as(variable, name);
        }
        self.frame.data.insert(name.clone(), Store::Own(variable));
        if self.storage(name) == Storage::FpgaShiftRegister
            && let Some(assembly) = self.assembly.as_mut().filter(|_| !persists)
        {
            if assembly.is_unrolled {
                let problem = "is a shift register within an unrolled map; declare one outside it for each iteration";
                return super::unsupported_at(data.origin, format!("`{name}` {problem}"));
            }
            assembly.shift_registers.extend(self.block.locals.pop());
        }
        match data.kind {
            _ if data.lifetime == Lifetime::External => self.define_external(name, variable),
            DataKind::Structure { .. } => {
                let structure = self.array(name)?.window;
                self.allocate_members(&structure, data, persists)
            }
            // Statics start as zeros.
            _ if persists => Ok(()),
            DataKind::Stream { .. } => {
                let streams = self.array(name)?.window;
                self.clear_streams(&streams)
            }
            _ if self.frame.homes.is_zeroed(name)
                && self.variables[variable].chip.is_some()
                && !self.is_in_fabric() =>
            {
                self.variables[variable].is_zeroed = true;
                Ok(())
            }
            _ if self.frame.homes.is_zeroed(name) => {
                let window = self.array(name)?.window;
                self.fill(&window, Value::zero(ty))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn allocate(&mut self, name: &Name, data: &Data, is_array: bool, persists: bool) -> Result<VarId> {
        let mut variable =
            Variable::new(name.clone(), self.element_type(name, data)?, is_array, Role::Local, data.origin);
        variable.is_thread_local = data.storage == Storage::CpuThreadLocal;
        if let Some(bytes) = Properties(&data.extras).positive("alignment") {
            let Some(bytes) = u32::try_from(bytes).ok().filter(|bytes| bytes.is_power_of_two()) else {
                return unsupported_at(data.origin, format!("`{name}` asks for an alignment that is no power of two"));
            };
            variable.alignment = Some(bytes);
        }
        Ok(self.add_storage(variable, persists))
    }

    fn add_storage(&mut self, mut variable: Variable, persists: bool) -> VarId {
        variable.role = if persists { Role::Static } else { Role::Local };
        let variable = self.variables.add(variable);
        if persists { &mut self.statics } else { &mut self.block.locals }.push(variable);
        variable
    }

    fn define_external(&mut self, name: &Name, variable: VarId) -> Result<()> {
        let size = self.array(name)?.window.first.layout.size.clone();
        let is_symbol = |it: &VarId| self.variables[*it].role == Role::Argument && !self.data_scalars.contains(it);
        if size.any_variable(|it| !is_symbol(it)) {
            let message = format!("`{name}` is in external memory, so its size can only name the caller's symbols");
            return unsupported_at(self.variables[variable].origin, message);
        }
        let storage = self.storage(name);
        if self.is_for_fpga() && storage == Storage::FpgaGlobal {
            let message = format!("`{name}` is in external memory, which no caller can supply on an FPGA");
            return unsupported_at(self.variables[variable].origin, message);
        }
        let storage =
            if matches!(storage, Storage::Default | Storage::Unknown(_)) { Storage::CpuHeap } else { storage };
        self.variables.expose(variable);
        self.externals.push(External { storage: storage.name().into(), variable, size });
        Ok(())
    }

    pub(super) fn fill(&mut self, window: &Window, value: Value) -> Result<()> {
        self.for_each_index(&window.extents(), |this, indices| this.write(window.at(indices), value, None))
    }

    /// A new dense array, or a scalar if there are no extents.
    pub(super) fn temporary(&mut self, name: &str, ty: impl Into<Ty>, extents: Vec<Index>) -> Window {
        let variable = self.local(name, ty);
        self.variables[variable].is_array = !extents.is_empty();
        Window::whole(variable, Layout::row_major(extents))
    }

    /// Data by its name, or a constant array. A view is known only after its access node, or through its pointer.
    pub(super) fn array(&mut self, name: &Name) -> Result<Array> {
        if let Some((_, view)) = self.frame.views.iter().rfind(|(view, _)| view == name) {
            return Ok(view.clone());
        }
        let store = self.frame.data.get(name).cloned();
        let window = match (store, self.frame.constants.get(name).cloned()) {
            (Some(Store::Borrowed(window)), _) => window,
            (Some(Store::Own(variable)), _) => self.laid_out(variable, self.descriptor(name)?)?,
            (None, Some(Constant::Array(window))) => return Ok(window.into()),
            (None, Some(Constant::Scalar(value))) => {
                let held = Window::from(Place::scalar(self.hold(name.clone(), value)));
                return Ok(held.viewed(vec![Dimension { extent: 1.into(), stride: 1.into() }]).into());
            }
            (None, None) if let Some((owner, path)) = name.split_once('.') => {
                let structure = self.array(&owner.into())?;
                return self.members(structure, owner, path);
            }
            (None, None) => {
                self.element_type(name, self.descriptor(name)?)?;
                return self
                    .unsupported(format!("`{name}` has no memory here: no connector or view edge gives it any"));
            }
        };
        Ok(Array { window, offsets: self.sizes(&self.descriptor(name)?.offset)? })
    }

    pub(super) fn laid_out(&mut self, variable: VarId, data: &Data) -> Result<Window> {
        let dimensions = self.dimensions(data)?;
        if !self.variables[variable].is_array {
            self.data_scalars.insert(variable);
            return Ok(Window::from(Place::scalar(variable)).viewed(dimensions));
        }
        let is_one = matches!(data.kind, DataKind::Scalar | DataKind::Structure { .. });
        let size = if is_one { 1.into() } else { self.size(&data.total_size)? };
        // A caller passes the first element's address, wherever its allocation starts.
        let is_allocated = matches!(self.variables[variable].role, Role::Local | Role::Static);
        let offset = if is_allocated { self.size(&data.start_offset)? } else { 0.into() };
        Ok(Window::whole(variable, Layout { dimensions, size: size + &offset, offset }))
    }

    pub(super) fn dimensions(&mut self, data: &Data) -> Result<Vec<Dimension>> {
        if data.shape.is_empty() {
            return Ok(vec![Dimension { extent: 1.into(), stride: 1.into() }]);
        }
        let (extents, strides) = (self.sizes(&data.shape)?, self.sizes(&data.strides)?);
        Ok(extents.into_iter().zip(strides).map(|(extent, stride)| Dimension { extent, stride }).collect())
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
            let (start, step) = (self.index(&range.start)?, self.size(&range.step)?);
            let last = if range.last == range.start { start.clone() } else { self.size(&range.last)? };
            let extent = Index::count(&start, &last, &step);
            starts.push(start);
            steps_and_extents.push((step, extent));
        }
        let mut window = array.window.slice(&array.shifted(&starts), steps_and_extents);
        // Each index of a range with tiles stands for its neighbours too, which are an axis of their own.
        for (at, range) in subset.0.iter().enumerate().rev().filter(|(_, range)| range.tile.as_int() != Some(1)) {
            let whole = &array.window.axes[at];
            let tile =
                Axis { extent: self.index(&range.tile)?, stride: whole.stride.clone(), along: whole.along.clone() };
            window.axes.insert(at + 1, tile);
        }
        Ok(window)
    }
}
