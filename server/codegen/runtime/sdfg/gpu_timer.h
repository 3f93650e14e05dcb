// Times a GPU's work with its events.
#pragma once

#include "gpu.h"
#include "trace.h"

namespace sdfg::gpu {

// Measures what the device is given during its life, and waits for that.
class Timer {
public:
    Timer(const Device& device, Trace& trace, const char* name) : device(device), trace(trace), name(name) {
        check(cudaEventCreate(&start));
        check(cudaEventCreate(&stop));
        check(cudaEventRecord(start, device.stream()));
    }
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;

    ~Timer() {
        float milliseconds = 0;
        check(cudaEventRecord(stop, device.stream()));
        check(cudaEventSynchronize(stop));
        check(cudaEventElapsedTime(&milliseconds, start, stop));
        trace.record(name, Trace::Clock::now() - std::chrono::nanoseconds(int64_t(1e6 * milliseconds)));
        check(cudaEventDestroy(start));
        check(cudaEventDestroy(stop));
    }

private:
    const Device& device;
    Trace& trace;
    const char* name;
    cudaEvent_t start, stop;
};

}  // namespace sdfg::gpu
