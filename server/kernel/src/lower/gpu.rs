//! What only a GPU's graph has: its memories, its schedules, and copies across the bus.

use sdfg_ir::{DataKind, Expr, Extras, Name, NodeId, Prim, Schedule, Scope, Storage};

use super::dataflow::Flow;
use super::properties::Properties;
use super::{Lowerer, Result};
use crate::{
    Call, Helper, Index, Level, Place, Requests, Routine, Scoping, Space, StatementKind, Value, ValueKind, VarId,
    Window,
};

const MOST_THREADS_IN_BLOCK: i64 = 1024;
const DEEPEST_BLOCK: i64 = 64;

pub(super) fn level_of(schedule: &Schedule) -> Option<Level> {
    match schedule {
        Schedule::GpuDevice | Schedule::GpuDefault => Some(Level::Grid),
        Schedule::GpuThreadBlock | Schedule::GpuThreadBlockDynamic => Some(Level::Block),
        _ => None,
    }
}

impl<'p> Lowerer<'p> {
    pub(super) fn is_for_gpu(&self) -> bool {
        self.goal.device == sdfg_ir::Device::Gpu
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

    /// Notes where each array that the caller passes lies, and how far it reaches.
    pub(super) fn place_arguments(&mut self, arguments: &[VarId]) {
        for &argument in arguments {
            let name = self.variables[argument].name.clone();
            let data = self.frame.graph.data.get(&name).filter(|data| data.kind == DataKind::Array);
            let Some(data) = data.filter(|_| self.variables[argument].is_array) else { continue };
            self.place_as(argument, &name);
            let Ok(dimensions) = self.dimensions(data) else { continue };
            let last: Index = dimensions.iter().map(|it| (it.extent.clone() - 1) * &it.stride).sum();
            let is_known = !last.any_variable(|it| !arguments.contains(it))
                && dimensions.iter().all(|it| it.stride.as_constant().is_none_or(|stride| stride >= 0));
            self.variables[argument].span = is_known.then(|| last + 1);
        }
    }

    pub(super) fn gpu_requests(&self, level: Level, extras: &Extras) -> Result<Requests> {
        let sizes = Properties(extras).expressions("gpu_block_size").unwrap_or_default();
        let block: Option<Vec<_>> = sizes.iter().map(|size| i64::try_from(size.as_int()?).ok()).collect();
        let block = block.unwrap_or_default();
        let threads = block.iter().try_fold(1i64, |all, size| all.checked_mul(*size).filter(|_| *size > 0));
        if threads.is_none_or(|it| it > MOST_THREADS_IN_BLOCK) || block.len() > 3 || block.get(2) > Some(&DEEPEST_BLOCK)
        {
            return self
                .unsupported("a block has 1 to 1024 threads in up to three dimensions, and at most 64 in the third");
        }
        // Code in a block's loops may count on being run by that very thread.
        Ok(Requests { insists: level == Level::Block, level: Some(level), block, ..Requests::default() })
    }

    pub(super) fn within_kernel<T>(&mut self, enters: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.is_in_kernel;
        self.is_in_kernel |= enters;
        let result = work(self);
        self.is_in_kernel = outer;
        result
    }

    /// The scope runs once, whatever its range.
    pub(super) fn persistent(&mut self, flow: &mut Flow<'p>, entry: NodeId, scope: &'p Scope) -> Result<()> {
        self.frame.parameters.extend(scope.parameters.iter().map(|name| (name.clone(), Value::size(0.into()))));
        let mut contents = |this: &mut Self| {
            this.scope(flow, Some(entry));
            Ok(())
        };
        if !self.is_for_gpu() {
            return contents(self);
        }
        let body = self.within_kernel(true, |this| this.block_of(contents))?;
        self.emit(StatementKind::Scoped(Scoping::Persistent, body));
        Ok(())
    }

    /// `threadIdx.x` and its like.
    pub(super) fn thread_coordinate(&self, name: &str) -> Option<Value> {
        let is_known = ["threadIdx.", "blockDim.", "blockIdx.", "gridDim."].iter().any(|it| name.starts_with(it));
        (is_known && self.is_in_kernel).then(|| Value::new(Prim::UInt32, ValueKind::Named(name.into())))
    }

    /// Combines what each thread of a block holds at `place`.
    pub(super) fn across_block(&mut self, place: Place, wcr: &Expr) -> Result<()> {
        if !self.is_in_kernel {
            return self.unsupported("this reduction is across the threads of a block, which only a GPU's kernel has");
        }
        let own = self.variables.load(place.clone());
        let mut found = None;
        self.block_of(|this| this.write(place.clone(), own.clone(), Some(wcr)))?.walk(&mut |statement| {
            if let StatementKind::Update(_, fold, _) = statement.kind {
                found = Some(fold);
            }
        });
        let Some(fold) = found else {
            return self.unsupported("cannot reduce across a block with a custom operation");
        };
        let total = self.local("total", own.ty);
        self.emit(self.invocation(Helper::block_total(fold), None, vec![own], Some(total)));
        self.write(place, self.load_scalar(total), None)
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
