//! Where data lies, on a GPU or an FPGA, and copies across the bus.

use sdfg_ir::{Data, Expr, Name, Storage};

use super::{Lowerer, Result};
use crate::{Banks, Call, Chip, Index, Routine, Space, StatementKind, VarId, Window};

impl Lowerer<'_> {
    pub(super) fn storage(&self, name: &str) -> Storage {
        self.facts.storage(self.frame.id, name).map_or(Storage::Default, |it| it.value)
    }

    /// Puts a variable where the storage of its data says.
    pub(super) fn place_as(&mut self, variable: VarId, name: &Name) {
        if let Some(data) = self.frame.graph.find_data(name).filter(|_| self.is_for_fpga()) {
            return self.place_on_fpga(variable, name, data);
        }
        let storage = self.facts.storage(self.frame.id, name).filter(|_| self.is_for_gpu()).map(|it| it.value);
        let space = match storage {
            Some(Storage::GpuGlobal) => Space::Device,
            Some(Storage::CpuPinned) => Space::Pinned,
            Some(Storage::GpuShared) => Space::Shared,
            _ => return,
        };
        (self.variables[variable].space, self.variables[variable].is_placed) = (space, true);
    }

    /// A pass puts a copy in the place of an argument.
    fn place_on_fpga(&mut self, variable: VarId, name: &Name, data: &Data) {
        let (storage, banks) = (self.storage(name), Banks::of(&self.constants, self.frame.id, data));
        let declared = &mut self.variables[variable];
        match storage {
            Storage::FpgaGlobal if declared.is_array && (data.transient || !data.may_alias) => {
                declared.space = Space::Device
            }
            Storage::FpgaLocal => declared.chip = Some(Chip::Ram),
            Storage::FpgaRegisters | Storage::FpgaShiftRegister => declared.chip = Some(Chip::Registers),
            _ => {}
        }
        declared.banks = banks.ok().flatten().filter(|_| storage == Storage::FpgaGlobal);
    }

    pub(super) fn crosses_bus(&self, from: &Window, to: &Window) -> bool {
        let [from, to] = [from, to].map(|window| &self.variables[window.variable()]);
        let is_between_buffers = self.is_for_fpga() && from.space == Space::Device;
        !self.is_in_kernel
            && !self.is_in_fabric()
            && (from.space != to.space || is_between_buffers)
            && from.is_array
            && to.is_array
    }

    /// Each end that must change its shape or its type does that on its own side.
    pub(super) fn transfer(&mut self, from: Window, to: Window, extents: &[Index], wcr: Option<&Expr>) -> Result<()> {
        let ty = self.variables[from.variable()].ty;
        let keeps_type = self.variables[to.variable()].ty == ty;
        let mut beside = |window: &Window, is_plain: bool| {
            if is_plain && window.extents() == extents {
                return window.clone();
            }
            let packed = self.temporary("packed", ty, extents.to_vec());
            self.variables[packed.variable()].space = self.variables[window.variable()].space;
            packed
        };
        let (leaving, arriving) = (beside(&from, true), beside(&to, wcr.is_none() && keeps_type));
        if leaving != from {
            self.copy_apart(from, leaving.clone(), extents, None)?;
        }
        let call =
            Call { routine: Routine::Transfer, inputs: vec![leaving], output: arriving.clone(), scalars: Vec::new() };
        self.emit(StatementKind::Call(Box::new(call)));
        if arriving == to { Ok(()) } else { self.copy_apart(arriving, to, extents, wcr) }
    }
}
