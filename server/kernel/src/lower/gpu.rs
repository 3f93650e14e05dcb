//! What only a GPU's graph has: its schedules, and code that knows its threads.

use sdfg_ir::{Expr, Extras, NodeId, Prim, Schedule, Scope};

use super::dataflow::Flow;
use super::properties::Properties;
use super::{Lowerer, Result};
use crate::{Helper, Level, Place, Requests, Scoping, StatementKind, Value, ValueKind};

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
        self.emit(StatementKind::invoke(Helper::block_total(fold), vec![own], Some(total)));
        self.write(place, self.load_scalar(total), None)
    }
}
