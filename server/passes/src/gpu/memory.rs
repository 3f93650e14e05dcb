//! Finds room for the arrays that live within one launch.

use std::collections::BTreeMap;

use sdfg_kernel::{Block, Index, Launch, LaunchMemory, Owner, Space, VarId, Variables};

use crate::effects::VarSet;

const MOST_THREAD_BYTES: i64 = 4096;
/// Every device has 48 KiB for a block, of which reductions take a little.
const MOST_BLOCK_BYTES: i64 = 44 << 10;
/// These bound the memory of a launch whose blocks or threads have slices of a buffer.
const MOST_BLOCKS_WITH_SLICES: i64 = 1024;
const MOST_BLOCKS_WITH_THREAD_SLICES: i64 = 64;

/// `shared` are the variables that the threads of `team` have in common.
pub fn assign(
    launch: &mut Launch,
    body: &mut Block,
    mut sizes: BTreeMap<VarId, Index>,
    (team, shared): (Owner, &VarSet),
    variables: &mut Variables,
) {
    for local in body.locals_within() {
        variables[local].space = if shared.contains(&local) { Space::Shared } else { Space::Own };
    }
    sizes.extend(shared.iter().filter(|it| !variables[**it].is_array).map(|it| (*it, 1.into())));
    body.for_each_block(&mut |block| block.locals.retain(|local| !sizes.contains_key(local)));
    let mut block_bytes = 0;
    for (variable, size) in sizes {
        let owner = if shared.contains(&variable) { team } else { Owner::Thread };
        // The size of a struct is not known here.
        let element = variables[variable].ty.bytes().unwrap_or(256) as i64;
        let bytes = size.as_constant().map_or(i64::MAX, |size| size.max(1).saturating_mul(element).saturating_add(15));
        let is_in_buffer = match owner {
            Owner::Thread => bytes > MOST_THREAD_BYTES,
            Owner::Block => bytes > MOST_BLOCK_BYTES - block_bytes,
            Owner::Grid => true,
        };
        match (owner, is_in_buffer) {
            (Owner::Thread, true) => launch.most_blocks = Some(MOST_BLOCKS_WITH_THREAD_SLICES),
            (Owner::Block, true) => _ = launch.most_blocks.get_or_insert(MOST_BLOCKS_WITH_SLICES),
            (Owner::Block, false) => block_bytes += bytes,
            _ => {}
        }
        launch.memory.push(LaunchMemory { variable, size, owner, is_in_buffer });
    }
}
