//! Library expansion and optimization of the kernel IR.
//!
//! Each pass is a file, keeps the kernel's meaning, and leaves alone what it cannot prove.

mod accumulate;
mod counted_loops;
mod dead_code;
mod dependence;
mod effects;
mod forward;
mod fpga;
mod fuse;
mod gpu;
mod independence;
mod interchange;
mod libraries;
mod narrow_arrays;
mod narrow_scalars;
mod offload;
mod profile;
mod propagate;
mod reserve;
mod thread_local;
mod threads;
mod work;

use sdfg_kernel::{Kernel, Ty};

pub use fpga::{FpgaSettings, prepare_for_fpga};
pub use gpu::{GpuSettings, prepare_for_gpu};
pub use profile::time_loops;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub optimize: bool,
    /// Floating-point sums and products keep their order.
    pub strict_fp: bool,
}

/// Makes a freshly lowered kernel ready for the CPU printer.
pub fn prepare_for_cpu(kernel: &mut Kernel, settings: Settings) {
    thread_local::keep_order(kernel);
    libraries::expand_where_needed(kernel, settings);
    if settings.optimize {
        optimize(kernel, settings);
        interchange::for_unit_stride(kernel, settings);
        accumulate::into_scalars(kernel, settings);
    }
    reserve::place_allocations(kernel);
    threads::map_loops(kernel, settings);
}

fn optimize(kernel: &mut Kernel, settings: Settings) {
    counted_loops::recognize(kernel);
    // Fusion shrinks temporaries, which frees the loops around them, which may then fuse in turn.
    for _ in 0..2 {
        tidy(kernel);
        independence::prove(kernel, settings);
        fuse::fuse_loops(kernel);
    }
    tidy(kernel);
    independence::prove(kernel, settings);
}

fn tidy(kernel: &mut Kernel) {
    propagate::known_integers(kernel);
    dead_code::remove(kernel);
    narrow_arrays::narrow(kernel);
    narrow_scalars::narrow(kernel);
    propagate::known_integers(kernel);
    dead_code::remove(kernel);
    forward::single_uses(kernel);
    dead_code::remove(kernel);
}

impl Settings {
    fn may_reorder(self, ty: Ty) -> bool {
        !self.strict_fp || ty.integer_range().is_some()
    }
}
