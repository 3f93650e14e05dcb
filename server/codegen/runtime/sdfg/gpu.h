// The host's side of a GPU: its streams, launches, copies and memory. Every call is checked.
#pragma once

#include <cstring>
#include <initializer_list>
#include <tuple>
#include <type_traits>
#include <vector>

#include "gpu_grid.h"
#include "gpu_threads.h"

namespace sdfg::gpu {

// Strides count elements.
struct CopyAxis {
    int64_t extent, from, to;
};

// Work runs in the order that it is given, but for that between `branch` and `join`.
class Device {
public:
    Device() {
        int count = 0, device = 0;
        const cudaError_t status = cudaGetDeviceCount(&count);
        if (status != cudaSuccess || count == 0) {
            std::fprintf(stderr, "no GPU can be used (%s); an emulated build runs without one\n", cudaGetErrorString(status));
            std::exit(1);
        }
        check(cudaGetDevice(&device));
        check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device));
        for (cudaStream_t& stream : streams) check(cudaStreamCreate(&stream));
        own_stream = streams[0];
        for (cudaEvent_t& event : events) check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
#ifdef SDFG_EMULATED
        emulation::machine.separates_memory = true;
#endif
    }
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;

    ~Device() {
        use(nullptr);
        for (cudaEvent_t event : events) check(cudaEventDestroy(event));
        for (cudaStream_t stream : streams) check(cudaStreamDestroy(stream));
#ifdef SDFG_EMULATED
        emulation::machine.report();
#endif
    }

    static bool exists() {
        int count = 0;
        return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
    }

    // Work goes to the caller's stream, and side branches wait for that. Null is the device's own again.
    void use(void* stream) { streams[0] = stream ? static_cast<cudaStream_t>(stream) : own_stream; }

    cudaStream_t stream() const { return streams[current]; }
    void wait(SDFG_CALLER) const { check(cudaStreamSynchronize(stream()), file, line); }

    // What follows runs beside the other branches since the last `join`.
    void branch(SDFG_CALLER) {
        if (branches == 0) check(cudaEventRecord(events[0], streams[0]), file, line);
        current = branches++ % stream_count;
        if (current > 0) check(cudaStreamWaitEvent(stream(), events[0], 0), file, line);
    }

    void join(SDFG_CALLER) {
        for (int side = 1; side < std::min(branches, stream_count); ++side) {
            check(cudaEventRecord(events[side], streams[side]), file, line);
            check(cudaStreamWaitEvent(streams[0], events[side], 0), file, line);
        }
        current = branches = 0;
    }

    template <class... Parameters, class... Arguments>
    void launch(void (*kernel)(Parameters...), Grid grid, Arguments... arguments) const {
        if (grid.is_empty) return;
        if (grid.is_cooperative) {
            int resident = 0;
            check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, int(grid.block.x), 0));
            grid = grid.at_most(std::max(resident, 1) * processors);
        }
        const auto start = [&](Parameters... passed) {
#ifdef SDFG_EMULATED
            (emulation::machine.require_on_device(passed, grid.file, grid.line), ...);
            return emulation::launch(grid.blocks, grid.block, grid.is_cooperative, [&] { kernel(passed...); });
#else
            void* addresses[] = {&passed..., nullptr};
            const void* const function = reinterpret_cast<const void*>(kernel);
            return grid.is_cooperative ? cudaLaunchCooperativeKernel(function, grid.blocks, grid.block, addresses, 0, stream())
                                       : cudaLaunchKernel(function, grid.blocks, grid.block, addresses, 0, stream());
#endif
        };
        check(start(as<Parameters>(arguments)...), grid.file, grid.line);
    }

    // Between the host and the device, in either direction. It has ended when it returns.
    template <class T>
    void copy(const T* from, T* to, std::initializer_list<CopyAxis> given, cudaMemcpyKind kind, SDFG_CALLER) const {
        std::vector<CopyAxis> axes;
        for (const CopyAxis& axis : given) {
            if (axis.extent <= 0) return;
            if (axis.extent > 1) axes.push_back(axis);
        }
        std::sort(axes.begin(), axes.end(), [](const CopyAxis& a, const CopyAxis& b) { return a.to < b.to; });
        int64_t width = 1;
        auto rest = axes.begin();
        for (; rest != axes.end() && rest->from == width && rest->to == width; ++rest) width *= rest->extent;
        check(copy_rows(from, to, width, axes.data() + (rest - axes.begin()), axes.end() - rest, kind), file, line);
        wait(file, line);
    }

    template <class T>
    T load(const T* from, SDFG_CALLER) const {
        T value;
        copy(from, &value, {}, cudaMemcpyDefault, file, line);
        return value;
    }

    template <class T>
    void store(T* to, const std::common_type_t<T>& value, SDFG_CALLER) const {
        copy(&value, to, {}, cudaMemcpyDefault, file, line);
    }

private:
    static constexpr int stream_count = 4;
    cudaStream_t streams[stream_count], own_stream;
    cudaEvent_t events[stream_count];
    int current = 0, branches = 0, processors = 1;

    // Kernels have a complex type of their own, with the same bytes.
    template <class Parameter, class Argument>
    static Parameter as(const Argument& argument) {
        if constexpr (std::is_convertible_v<Argument, Parameter>) {
            return argument;
        } else {
            static_assert(sizeof(Parameter) == sizeof(Argument));
            Parameter parameter;
            std::memcpy(static_cast<void*>(&parameter), &argument, sizeof parameter);
            return parameter;
        }
    }

    // `axes` has the innermost first.
    template <class T>
    cudaError_t copy_rows(const T* from, T* to, int64_t width, const CopyAxis* axes, int64_t rank, cudaMemcpyKind kind) const {
        const size_t bytes = size_t(width) * sizeof(T);
        if (rank == 0) return cudaMemcpyAsync(to, from, bytes, kind, stream());
        const auto [extent, from_stride, to_stride] = axes[rank - 1];
        const auto is_pitch = [&](int64_t stride) { return stride >= width && stride <= int64_t(INT32_MAX / sizeof(T)); };
        if (rank == 1 && is_pitch(from_stride) && is_pitch(to_stride)) {
            return cudaMemcpy2DAsync(to, size_t(to_stride) * sizeof(T), from, size_t(from_stride) * sizeof(T), bytes,
                                     size_t(extent), kind, stream());
        }
        for (int64_t at = 0; at < extent; ++at) {
            const cudaError_t status = copy_rows(from + at * from_stride, to + at * to_stride, width, axes, rank - 1, kind);
            if (status != cudaSuccess) return status;
        }
        return cudaSuccess;
    }
};

// Memory from the device's pool, or pinned memory of the host. It starts as zeros, and only grows.
template <class T, bool is_pinned = false>
class Buffer {
public:
    Buffer() = default;
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer() {
        if (memory && is_own) check(is_pinned ? cudaFreeHost(memory) : cudaFree(memory));
    }

    // Keeps what it holds.
    T* reserve(const Device& device, int64_t count, SDFG_CALLER) {
        if (count > INT64_MAX / int64_t(sizeof(T))) check(cudaErrorMemoryAllocation, file, line);
        const size_t wanted = size_t(std::max<int64_t>(count, 1)) * sizeof(T);
        if (wanted <= bytes) return static_cast<T*>(memory);
        void* grown = nullptr;
        const cudaStream_t stream = device.stream();
        check(is_pinned ? cudaMallocHost(&grown, wanted) : cudaMallocAsync(&grown, wanted, stream), file, line);
        check(cudaMemsetAsync(grown, 0, wanted, stream), file, line);
        if (memory) check(cudaMemcpyAsync(grown, memory, bytes, cudaMemcpyDefault, stream), file, line);
        if (is_pinned) device.wait(file, line);
        if (memory && is_own) check(is_pinned ? cudaFreeHost(memory) : cudaFreeAsync(memory, stream), file, line);
        memory = grown, bytes = wanted, is_own = true;
        return static_cast<T*>(memory);
    }

    // Takes its elements from the caller's memory, and moves `next` past them.
    void borrow(char*& next, int64_t count) {
        if (memory && is_own) check(is_pinned ? cudaFreeHost(memory) : cudaFree(memory));
        memory = next, bytes = size_t(count) * sizeof(T), is_own = false;
        next += bytes;
    }

private:
    void* memory = nullptr;
    size_t bytes = 0;
    bool is_own = true;
};

}  // namespace sdfg::gpu
