//! A GPU's kernels, and the host's calls that launch them.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use sdfg_ir::listed;
use sdfg_kernel::{Block, For, Index, Launch, LaunchMemory, Mode, Owner, Shape, Sharers, Space, StatementKind, VarId};

use super::{Printer, Side};
use crate::writer::Writer;

const USUAL_BLOCK: i64 = 256;

impl Printer<'_> {
    /// The member of the handle through which the host reaches the device.
    pub(super) fn device(&self) -> &'static str {
        self.found.borrow_mut().uses_state = true;
        if self.has_gpu { "state.gpu" } else { "state.fpga" }
    }

    /// Whether this is code of the host, for which the variable lies on the device.
    pub(super) fn is_far(&self, variable: VarId) -> bool {
        !self.is_on_device && self.side == Side::Host && self.kernel.variables[variable].space != Space::Own
    }

    pub(super) fn launch(&mut self, launch: &Launch, body: &Block) {
        let (mark, grid) = (self.namer.mark(), self.grid(launch));
        let slices: Vec<_> = launch.memory.iter().filter(|it| it.is_in_buffer).collect();
        launch.memory.iter().for_each(|it| drop(self.declare_name(it.variable)));
        let grid = if slices.is_empty() { grid } else { self.reserve_slices(&slices, &grid) };
        let (name, arguments) = self.kernel_function(launch, body);
        self.out.line(&format!("{}.launch({});", self.device(), listed([name, grid].into_iter().chain(arguments))));
        if !slices.is_empty() {
            self.out.close("");
        }
        self.namer.release(mark);
    }

    pub(super) fn concurrently(&mut self, launches: &Block) {
        for statement in &launches.statements {
            self.out.line(&format!("{}.branch();", self.device()));
            self.traced(statement);
        }
        self.out.line(&format!("{}.join();", self.device()));
    }

    fn grid(&self, launch: &Launch) -> String {
        let all = |indices: &[Index]| listed(indices.iter().map(|it| self.index(it)));
        let shape = match &launch.shape {
            Shape::OneThread => "threads({1})".into(),
            Shape::Threads { range, block } if block.is_empty() => format!("threads({{{}}})", all(range)),
            Shape::Threads { range, block } => {
                format!("threads({{{}}}, {{{}}})", all(range), listed(axes(range, block)))
            }
            Shape::Blocks { count, size } => format!("blocks({}, {size})", self.index(count)),
            Shape::Team(iterations) => format!("team({})", self.index(iterations)),
        };
        format!("sdfg::gpu::{shape}{}", listed(launch.most_blocks.map(|most| format!(".at_most({most})"))))
    }

    /// Opens a scope, and returns the name of the grid in it.
    fn reserve_slices(&mut self, slices: &[&LaunchMemory], shape: &str) -> String {
        let grid = self.namer.fresh("grid");
        self.out.open("");
        self.out.line(&format!("const sdfg::gpu::Grid {grid} = {shape};"));
        for LaunchMemory { variable, size, owner, .. } in slices {
            let owners = match owner {
                Owner::Thread => format!("{grid}.thread_count() * "),
                Owner::Block => format!("{grid}.block_count() * "),
                Owner::Grid => String::new(),
            };
            let (ty, field) = (self.ty(self.kernel.variables[*variable].ty), self.field(*variable, "Buffer", true));
            let (name, size) = (&self.names[variable], size.written_as_operand(self));
            self.out.line(&format!("{ty}* const {name} = {field}.reserve({}, {owners}{size});", self.device()));
        }
        grid
    }

    /// Returns its name, and the host's arguments for it.
    fn kernel_function(&mut self, launch: &Launch, body: &Block) -> (String, Vec<String>) {
        let title = match &body.statements[0].kind {
            StatementKind::For(each) if !each.title.is_empty() => each.title.as_str(),
            _ if launch.shape == Shape::OneThread => "scalar",
            _ => "loops",
        };
        let name = self.kernel_namer.fresh(&format!("{title}_kernel"));
        let (host_code, host_uses) = (std::mem::take(&mut self.out), std::mem::take(&mut self.found.get_mut().used));
        self.is_on_device = true;
        self.out.indent();
        launch.memory.iter().for_each(|memory| self.declare_within(memory));
        self.block(body);
        self.out.close("");
        let mut passed = std::mem::replace(&mut self.found.get_mut().used, host_uses);
        let private = body.locals_within();
        let is_passed = |variable: &VarId| match launch.memory.iter().find(|it| it.variable == *variable) {
            Some(memory) => memory.is_in_buffer,
            None => !private.contains(variable),
        };
        passed.retain(|it| is_passed(it) && self.names.contains_key(it));
        let parameters = self.kernel_parameters(&passed, launch, body);
        self.is_on_device = false;
        let threads = match &launch.shape {
            Shape::OneThread => 1,
            Shape::Threads { range, block } if !block.is_empty() => axes(range, block).iter().product(),
            Shape::Blocks { size, .. } => *size,
            _ => USUAL_BLOCK,
        };
        let mut function = Writer::default();
        function.line(&format!("__global__ void __launch_bounds__({threads}) {name}({parameters}) {{"));
        function.trace(0, body.statements[0].origins());
        function.append(std::mem::replace(&mut self.out, host_code));
        function.verbatim("");
        self.kernels.append(function);
        // A variable may have the kernel's name.
        let is_hidden = self.names.values().any(|it| *it == name);
        let name = if is_hidden { format!("kernel::{name}") } else { name };
        (name, passed.iter().map(|it| self.name(*it).to_owned()).collect())
    }

    /// `__restrict` would let a compiler keep what another thread writes across a barrier.
    fn kernel_parameters(&self, passed: &BTreeSet<VarId>, launch: &Launch, body: &Block) -> String {
        let mut written = FxHashSet::default();
        body.for_each_use(&mut |used| {
            used.for_each_variable(&mut |it, mode| written.extend((mode != Mode::Read).then_some(it)));
        });
        let mut is_locked = false;
        body.walk(&mut |it| is_locked |= matches!(it.kind, StatementKind::Scoped(..)));
        let has_barriers = is_locked || matches!(launch.shape, Shape::Blocks { .. } | Shape::Team(_));
        listed(passed.iter().map(|variable| {
            let (declared, name) = (&self.kernel.variables[*variable], &self.names[variable]);
            let (ty, is_written) = (self.ty(declared.ty), written.contains(variable));
            if !declared.is_array && declared.space == Space::Own {
                return format!("{ty} {name}");
            }
            let restrict = if declared.may_alias() || is_written && has_barriers { "" } else { " __restrict" };
            format!("{}{ty}*{restrict} {name}", if is_written || ty.ends_with('*') { "" } else { "const " })
        }))
    }

    fn declare_within(&mut self, LaunchMemory { variable, size, owner, is_in_buffer }: &LaunchMemory) {
        if !self.usage.contains_key(variable) {
            return;
        }
        let (ty, name) = (self.ty(self.kernel.variables[*variable].ty), self.names[variable].clone());
        let length = size.as_constant().unwrap_or(1).max(1);
        match (owner, is_in_buffer) {
            (Owner::Grid, _) => {}
            (_, true) => {
                let sharers = if *owner == Owner::Thread { "grid" } else { "block" };
                self.out.line(&format!("{name} += sdfg::gpu::{sharers}::index() * {};", size.written_as_operand(self)));
            }
            (Owner::Thread, _) => self.out.line(&format!("{}{ty} {name}[{length}];", self.attributes(*variable))),
            (Owner::Block, _) => {
                let cells = self.namer.fresh(&format!("{name}_cells"));
                self.out.line(&format!("__shared__ sdfg::gpu::Cells<{ty}, {length}> {cells};"));
                self.out.line(&format!("{ty}* const {name} = {cells}.data();"));
            }
        }
    }

    /// Where this thread starts a loop that it shares with others, and its step.
    pub(super) fn share_of(&self, each: &For, sharers: Sharers) -> (String, String) {
        let sharers = match sharers {
            Sharers::Axis(axis) => ["x", "y", "z"][axis],
            Sharers::Blocks => "block",
            Sharers::Threads => "thread",
        };
        let step = if each.step.is(1) { String::new() } else { format!(" * {}", each.step.written_as_operand(self)) };
        let start = if each.start.is(0) { String::new() } else { format!("{} + ", self.index(&each.start)) };
        (format!("{start}sdfg::gpu::{sharers}::index(){step}"), format!("sdfg::gpu::{sharers}::count(){step}"))
    }
}

/// Threads along an axis that no loop takes would repeat each other's work, so they go to the last one that is taken.
fn axes(range: &[Index], block: &[i64]) -> Vec<i64> {
    let mut axes = block.to_vec();
    let spare: i64 = axes.drain(range.len().min(block.len())..).product();
    axes[if range.len() == 1 { 0 } else { 1.min(block.len() - 1) }] *= spare;
    axes
}
