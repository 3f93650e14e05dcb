//! Library expansion and optimization of the kernel IR.
//!
//! Each pass is a file, keeps the kernel's meaning, and leaves alone what it cannot prove.

mod accumulate;
mod bypass;
mod counted_loops;
mod dead_code;
mod dependence;
mod effects;
mod fold_operands;
mod forward;
mod fpga;
mod fuse;
mod gpu;
mod independence;
mod interchange;
mod jam;
mod libraries;
mod narrow_arrays;
mod narrow_scalars;
mod offload;
mod outcome;
mod products;
mod profile;
mod propagate;
mod quotients;
mod recompute;
mod recurrences;
mod rename;
mod reserve;
mod snapshots;
mod strides;
mod substitutions;
mod sweeps;
mod thread_local;
mod threads;
mod time_tiles;
mod transpose;
mod work;

use sdfg_kernel::{Kernel, Ty};

pub use fpga::{FpgaSettings, prepare_for_fpga};
pub use gpu::{GpuSettings, prepare_for_gpu};
pub use outcome::{Ranks, remark};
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
        simplify(kernel, settings);
        products::recognize(kernel, settings);
        fuse_all(kernel, settings);
        let has_merged = sweeps::merge(kernel, |block, variables| {
            independence::prove_in(block, variables, settings);
            fuse::fuse_in(block, variables);
        });
        if has_merged {
            fuse_and_tidy(kernel, settings);
        }
        // Each level of a nest takes a round.
        while snapshots::save_lines(kernel) {
            fuse_and_tidy(kernel, settings);
        }
        if recompute::cheap_temporaries(kernel) {
            fuse_and_tidy(kernel, settings);
        }
        interchange::for_unit_stride(kernel, settings);
        accumulate::into_scalars(kernel, settings);
        independence::prove(kernel, settings);
        transpose::for_unit_stride(kernel);
        substitutions::into_batches(kernel);
        recurrences::into_lines(kernel);
        quotients::by_reciprocals(kernel, settings);
    }
    reserve::place_allocations(kernel);
    if settings.optimize {
        time_tiles::tile_stencils(kernel);
    }
    threads::map_loops(kernel, settings);
    if settings.optimize {
        jam::unroll_and_jam(kernel, settings);
        bypass::mark_fills(kernel);
    }
}

/// What serves every target.
fn optimize(kernel: &mut Kernel, settings: Settings) {
    simplify(kernel, settings);
    fuse_all(kernel, settings);
}

fn simplify(kernel: &mut Kernel, settings: Settings) {
    counted_loops::recognize(kernel);
    tidy(kernel);
    fold_operands::into_products(kernel, settings);
    dead_code::remove(kernel);
    independence::prove(kernel, settings);
}

fn fuse_all(kernel: &mut Kernel, settings: Settings) {
    // Fusion shrinks temporaries, which frees the loops around them, which may then fuse in turn.
    fuse_and_tidy(kernel, settings);
    if fuse::fuse_loops(kernel) {
        tidy(kernel);
        independence::prove(kernel, settings);
    }
}

fn fuse_and_tidy(kernel: &mut Kernel, settings: Settings) {
    fuse::fuse_loops(kernel);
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
