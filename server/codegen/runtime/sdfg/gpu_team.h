// The barrier of a kernel whose blocks all run at once.
#pragma once

#include "gpu_threads.h"

#if defined(__CUDACC__)
#include <cooperative_groups.h>
#elif defined(__HIP__)
#include <hip/hip_cooperative_groups.h>
#endif

namespace sdfg::gpu {

inline __device__ void grid_barrier() {
    if (gridDim.x == 1) return barrier();
#ifdef SDFG_EMULATED
    emulation::scheduler.wait_for_grid();
#else
    cooperative_groups::this_grid().sync();
#endif
}

}  // namespace sdfg::gpu
