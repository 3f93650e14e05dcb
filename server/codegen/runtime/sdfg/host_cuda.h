// Stands in for CUDA's runtime on the host. Work is done at once, whatever its stream.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstring>
#include <map>
#include <mutex>

#include "failure.h"

#ifdef SDFG_SANITIZE
extern "C" void __asan_poison_memory_region(void const volatile*, size_t);
extern "C" void __asan_unpoison_memory_region(void const volatile*, size_t);
#endif

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

enum cudaError_t { cudaSuccess, cudaErrorInvalidValue, cudaErrorMemoryAllocation, cudaErrorInvalidConfiguration };
enum cudaMemcpyKind { cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault };
// Code for HIP has its own names for these.
constexpr cudaMemcpyKind hipMemcpyHostToHost = cudaMemcpyHostToHost, hipMemcpyHostToDevice = cudaMemcpyHostToDevice,
                         hipMemcpyDeviceToHost = cudaMemcpyDeviceToHost, hipMemcpyDeviceToDevice = cudaMemcpyDeviceToDevice;
enum cudaDeviceAttr { cudaDevAttrMultiProcessorCount };
constexpr unsigned cudaEventDisableTiming = 2;
using cudaStream_t = void*;
using cudaEvent_t = std::chrono::steady_clock::time_point*;

namespace sdfg::emulation {

inline struct Machine {
    struct Allocation {
        size_t bytes;
        bool is_pinned;
    };

    std::recursive_mutex mutex;
    std::map<const char*, Allocation> allocations;
    // Off where a GPU's graph runs on the host, and all memory is alike.
    bool separates_memory = false;
    struct Counts {
        long long launches = 0, threads = 0, bytes_in = 0, bytes_out = 0;
    } counts;

    const Allocation* find(const void* address) {
        const std::lock_guard guard(mutex);
        auto after = allocations.upper_bound(static_cast<const char*>(address));
        if (after == allocations.begin()) return nullptr;
        --after;
        return static_cast<const char*>(address) <= after->first + after->second.bytes ? &after->second : nullptr;
    }

    bool is_on_device(const void* address) {
        const Allocation* const allocation = find(address);
        return allocation && !allocation->is_pinned;
    }

    template <class T>
    void require_on_device(const T& argument, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
        if constexpr (std::is_pointer_v<T> && !std::is_function_v<std::remove_pointer_t<T>>) {
            if (separates_memory && argument && !find(argument)) fail("the GPU is given memory of the host", file, line);
        }
    }

    // The address sanitizer stops the host where it touches the device's memory.
    void expose([[maybe_unused]] bool is_open) {
#ifdef SDFG_SANITIZE
        for (const auto& [start, allocation] : allocations) {
            const bool is_hidden = !is_open && separates_memory && !allocation.is_pinned;
            (is_hidden ? __asan_poison_memory_region : __asan_unpoison_memory_region)(start, allocation.bytes);
        }
#endif
    }

    void report() {
        const std::lock_guard guard(mutex);
        std::fprintf(stderr, "Emulated %lld launches of %lld threads in all; copied %lld bytes to the device and %lld back\n",
                     counts.launches, counts.threads, counts.bytes_in, counts.bytes_out);
        counts = {};
    }
} machine;

// While it lives, the device works, for one thread of the host.
struct Working {
    const std::lock_guard<std::recursive_mutex> guard{machine.mutex};
    Working() { machine.expose(true); }
    ~Working() { machine.expose(false); }
};

// Fresh memory holds a pattern, as a real device's holds anything.
inline cudaError_t allocate(void** address, size_t bytes, bool is_pinned) {
    const Working working;
    bytes = (bytes + 7) / 8 * 8;
    if (posix_memalign(address, 256, bytes + 8) != 0) return cudaErrorMemoryAllocation;
    std::memset(*address, 0xA5, bytes);
    machine.allocations[static_cast<char*>(*address)] = {bytes, is_pinned};
    return cudaSuccess;
}

}  // namespace sdfg::emulation

template <class T>
cudaError_t cudaMalloc(T** address, size_t bytes) { return sdfg::emulation::allocate(reinterpret_cast<void**>(address), bytes, false); }
template <class T>
cudaError_t cudaMallocHost(T** address, size_t bytes) { return sdfg::emulation::allocate(reinterpret_cast<void**>(address), bytes, true); }
template <class T>
cudaError_t cudaMallocAsync(T** address, size_t bytes, cudaStream_t) { return cudaMalloc(address, bytes); }

inline cudaError_t cudaFree(void* address) {
    const sdfg::emulation::Working working;
    if (address && !sdfg::emulation::machine.allocations.erase(static_cast<char*>(address))) return cudaErrorInvalidValue;
    std::free(address);
    return cudaSuccess;
}

inline cudaError_t cudaFreeHost(void* address) { return cudaFree(address); }
inline cudaError_t cudaFreeAsync(void* address, cudaStream_t) { return cudaFree(address); }

inline cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t rows,
                                     cudaMemcpyKind kind, cudaStream_t = nullptr) {
    using sdfg::emulation::machine;
    const sdfg::emulation::Working working;
    if (width > to_pitch || width > from_pitch) return cudaErrorInvalidValue;
    const bool arrives = machine.is_on_device(to), leaves = machine.is_on_device(from);
    if (machine.separates_memory && kind != cudaMemcpyDefault && kind != 2 * leaves + arrives) return cudaErrorInvalidValue;
    if (arrives != leaves) (arrives ? machine.counts.bytes_in : machine.counts.bytes_out) += (long long)(width * rows);
    for (size_t row = 0; row < rows; ++row) {
        std::memmove(static_cast<char*>(to) + row * to_pitch, static_cast<const char*>(from) + row * from_pitch, width);
    }
    return cudaSuccess;
}

inline cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t = nullptr) {
    return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind);
}

inline cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) { return cudaMemcpyAsync(to, from, bytes, kind); }

inline cudaError_t cudaMemsetAsync(void* address, int byte, size_t bytes, cudaStream_t = nullptr) {
    const sdfg::emulation::Working working;
    std::memset(address, byte, bytes);
    return cudaSuccess;
}

inline cudaError_t cudaMemset(void* address, int byte, size_t bytes) { return cudaMemsetAsync(address, byte, bytes); }

inline const char* cudaGetErrorString(cudaError_t status) {
    const char* const texts[] = {"no error", "invalid argument", "out of memory", "invalid configuration of a launch"};
    return texts[status];
}

// One device, on which few blocks run at once.
inline cudaError_t cudaGetDeviceCount(int* count) { return *count = 1, cudaSuccess; }
inline cudaError_t cudaGetDevice(int* device) { return *device = 0, cudaSuccess; }
inline cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr, int) { return *value = 2, cudaSuccess; }
template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel, int, size_t) { return *blocks = 1, cudaSuccess; }

inline cudaError_t cudaGetLastError() { return cudaSuccess; }
inline cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
inline cudaError_t cudaStreamCreate(cudaStream_t* stream) { return *stream = nullptr, cudaSuccess; }
inline cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
inline cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaSuccess; }
inline cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned = 0) { return cudaSuccess; }
inline cudaError_t cudaEventCreate(cudaEvent_t* event) { return *event = new std::chrono::steady_clock::time_point(), cudaSuccess; }
inline cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) { return cudaEventCreate(event); }
inline cudaError_t cudaEventDestroy(cudaEvent_t event) { return delete event, cudaSuccess; }
inline cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t = nullptr) { return *event = std::chrono::steady_clock::now(), cudaSuccess; }
inline cudaError_t cudaEventSynchronize(cudaEvent_t) { return cudaSuccess; }

inline cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
    *milliseconds = std::chrono::duration<float, std::milli>(*stop - *start).count();
    return cudaSuccess;
}
