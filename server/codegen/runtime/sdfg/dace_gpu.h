// The names of DaCe's GPU runtime that C++ tasklets use.
#pragma once

#include "dace.h"
#include "gpu_threads.h"

#define DACE_GPU_CHECK(call) sdfg::gpu::check(call)
#define DACE_DFI __device__ inline

namespace dace {

// Every lane gets the total.
template <ReductionType type, class T>
struct warpReduce {
    static __device__ T reduce(T value) {
        const int lane = int(sdfg::gpu::thread::index() % sdfg::gpu::warp), lanes = sdfg::gpu::lanes_of_warp();
        for (int offset = 1; offset < lanes; offset *= 2) {
            const T other = sdfg::gpu::of_lane(value, lane + offset < lanes ? lane + offset : lane, lanes);
            if (lane + offset < lanes) value = wcr_fixed<type, T>::resolve(value, other);
        }
        return sdfg::gpu::of_lane(value, 0, lanes);
    }
};

}  // namespace dace
