// Moves an argument to where the graph keeps it, or back. None of this counts toward the call.
#include "sdfg/gpu_api.h"

static void move(int at, bool is_pinned, bool is_inward, void** host, const size_t* sizes, void** arguments) {
    const size_t bytes = sizes[at];
    if (arguments[at] == host[at]) {
        sdfg::gpu::check(is_pinned ? cudaMallocHost(&arguments[at], bytes + 1) : cudaMalloc(&arguments[at], bytes + 1));
    }
#ifdef SDFG_EMULATED
    const auto counts = sdfg::emulation::machine.counts;
#endif
    void *const to = is_inward ? arguments[at] : host[at], *const from = is_inward ? host[at] : arguments[at];
    sdfg::gpu::check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
    sdfg::gpu::check(cudaDeviceSynchronize());
#ifdef SDFG_EMULATED
    sdfg::emulation::machine.counts = counts;
#endif
}
