// The host's side of an FPGA: its buffers, copies and launches. Every call is checked.
//
// The host's code knows a buffer by a range of addresses that it never reads, and so can compute with them.
#pragma once

#include <algorithm>
#include <cstring>
#include <map>

#include "fpga_api.h"

namespace sdfg::fpga {

// Strides count elements.
struct CopyAxis {
    int64_t extent, from, to;
};

// Xilinx's runtime puts a buffer in the bank that a kernel's argument is wired to, and Intel's takes flags.
struct Bank {
    const char* kernel = nullptr;
    unsigned argument = 0;
    cl_mem_flags flags = 0;
};

inline Bank intel_ddr(int bank) { return {nullptr, 0, cl_mem_flags(bank + 1) << 16}; }
inline Bank intel_hbm() { return {nullptr, 0, cl_mem_flags(1) << 19}; }

struct Argument {
    const char* address = nullptr;
    std::string bytes;

    template <class T>
    Argument(T* buffer) : address(reinterpret_cast<const char*>(buffer)) {}
    template <class T>
    Argument(const T& value) : bytes(reinterpret_cast<const char*>(&value), sizeof value) {}
};

struct Launch {
    const char* kernel;
    std::vector<Argument> arguments;
    // The earlier launches that it waits for.
    std::vector<size_t> after;
};

// Nanoseconds of the device's clock.
struct Span {
    cl_ulong start, end;
};

class Device {
public:
    explicit Device(const Image& image) : device(image.device()) {
        cl_int status;
        context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
        check(status, "open the FPGA");
        transfers = new_queue();
        const std::string bytes = image.bytes();
        const size_t size = bytes.size();
        const unsigned char* binary = reinterpret_cast<const unsigned char*>(bytes.data());
        program = clCreateProgramWithBinary(context, 1, &device, &size, &binary, nullptr, &status);
        check(status, "load the image");
        check(clBuildProgram(program, 1, &device, "", nullptr, nullptr), "load the image");
    }
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;

    ~Device() {
        for (const auto& [name, it] : kernels) clReleaseKernel(it.kernel), clReleaseCommandQueue(it.queue);
        clReleaseCommandQueue(transfers), clReleaseProgram(program), clReleaseContext(context);
    }

    // Starts all, and returns when they have ended.
    std::vector<Span> run(const std::vector<Launch>& launches, SDFG_FROM_CALLER) {
        std::vector<cl_event> events;
        std::vector<cl_mem> parts;
        for (const Launch& launch : launches) {
            const auto [kernel, queue] = kernel_named(launch.kernel);
            for (cl_uint at = 0; at < launch.arguments.size(); ++at) {
                const Argument& argument = launch.arguments[at];
                const cl_mem buffer = argument.bytes.empty() ? buffer_from(argument.address, parts, file, line) : nullptr;
                check(buffer ? clSetKernelArg(kernel, at, sizeof buffer, &buffer)
                             : clSetKernelArg(kernel, at, argument.bytes.size(), argument.bytes.data()),
                      "pass an argument", file, line);
            }
            std::vector<cl_event> after;
            for (const size_t earlier : launch.after) after.push_back(events[earlier]);
            const cl_event* const waited = after.empty() ? nullptr : after.data();
            check(clEnqueueTask(queue, kernel, cl_uint(after.size()), waited, &events.emplace_back()), "launch a kernel", file, line);
            check(clFlush(queue), "launch a kernel", file, line);
        }
        if (!events.empty()) check(clWaitForEvents(cl_uint(events.size()), events.data()), "run the kernels", file, line);
        std::vector<Span> spans;
        for (const cl_event event : events) {
            Span& span = spans.emplace_back();
            check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof span.start, &span.start, nullptr), "time a kernel");
            check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof span.end, &span.end, nullptr), "time a kernel");
            clReleaseEvent(event);
        }
        for (const cl_mem part : parts) clReleaseMemObject(part);
        return spans;
    }

    // Either end may be on either side. It has ended when it returns.
    template <class T>
    void copy(const T* from, T* to, std::vector<CopyAxis> axes, SDFG_FROM_CALLER) {
        if (std::any_of(axes.begin(), axes.end(), [](const CopyAxis& axis) { return axis.extent <= 0; })) return;
        std::sort(axes.begin(), axes.end(), [](const CopyAxis& a, const CopyAxis& b) { return a.to > b.to; });
        int64_t width = 1;
        for (; !axes.empty() && axes.back().from == width && axes.back().to == width; axes.pop_back()) width *= axes.back().extent;
        copy_rows(from, to, width, axes.data(), axes.size(), file, line);
    }

    template <class T>
    T load(const T* from, SDFG_FROM_CALLER) {
        T value;
        copy(from, &value, {}, file, line);
        return value;
    }

    template <class T>
    void store(T* to, const std::common_type_t<T>& value, SDFG_FROM_CALLER) {
        copy(&value, to, {}, file, line);
    }

private:
    template <class T>
    friend class Buffer;

    // Kernels that share a queue would wait for each other.
    struct Kernel {
        cl_kernel kernel;
        cl_command_queue queue;
    };

    struct Range {
        cl_mem memory;
        size_t size;
    };

    // From an address to the end of its buffer. It has no memory if it is the host's.
    struct Rest {
        cl_mem memory;
        size_t offset, size;
    };

    cl_device_id device;
    cl_context context;
    cl_program program;
    cl_command_queue transfers;
    std::map<std::string, Kernel> kernels;
    std::map<const char*, Range> ranges;

    cl_command_queue new_queue() {
        cl_int status;
        const cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status);
        return check(status, "make a queue"), queue;
    }

    Kernel kernel_named(const char* name) {
        if (const auto known = kernels.find(name); known != kernels.end()) return known->second;
        cl_int status;
        const cl_kernel kernel = clCreateKernel(program, name, &status);
        check(status, (std::string("find the kernel ") + name).c_str());
        return kernels[name] = {kernel, new_queue()};
    }

    void add_range(const char* start, size_t size, const Bank& bank, const char* file, int line) {
        cl_int status;
        cl_mem_flags flags = CL_MEM_READ_WRITE | bank.flags;
        void* extension = nullptr;
#if defined(SDFG_HARDWARE) && defined(SDFG_XILINX)
        cl_mem_ext_ptr_t wiring{};
        if (bank.kernel) {
            wiring.argidx = bank.argument, wiring.kernel = kernel_named(bank.kernel).kernel;
            flags |= cl_uint(CL_MEM_EXT_PTR_XILINX), extension = &wiring;
        }
#endif
        ranges[start] = {clCreateBuffer(context, flags, size, extension, &status), size};
        check(status, "allocate a buffer", file, line);
    }

    Rest find(const char* address) const {
        auto range = ranges.upper_bound(address);
        if (range == ranges.begin()) return {nullptr, 0, SIZE_MAX};
        const size_t offset = uintptr_t(address) - uintptr_t((--range)->first), size = range->second.size;
        return offset < size ? Rest{range->second.memory, offset, size - offset} : Rest{nullptr, 0, SIZE_MAX};
    }

    cl_mem buffer_from(const char* address, std::vector<cl_mem>& parts, const char* file, int line) {
        const Rest rest = find(address);
        if (!rest.memory) fail("a kernel gets an address outside the FPGA's memory", file, line);
        if (rest.offset == 0) return rest.memory;
        cl_int status;
        const cl_buffer_region region{rest.offset, rest.size};
        parts.push_back(clCreateSubBuffer(rest.memory, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
        return check(status, "pass a part of a buffer", file, line), parts.back();
    }

    template <class T>
    void copy_rows(const T* from, T* to, int64_t width, const CopyAxis* axes, size_t rank, const char* file, int line) {
        if (rank == 0) return move(reinterpret_cast<const char*>(from), reinterpret_cast<char*>(to), size_t(width) * sizeof(T), file, line);
        for (int64_t at = 0; at < axes->extent; ++at) {
            copy_rows(from + at * axes->from, to + at * axes->to, width, axes + 1, rank - 1, file, line);
        }
    }

    // One transfer for each bank. Between two buffers it goes through the host, as no link may join their banks.
    void move(const char* from, char* to, size_t bytes, const char* file, int line) {
        for (size_t size, done = 0; done < bytes; done += size) {
            const Rest source = find(from + done), target = find(to + done);
            if (done > 0 && (!source.memory != !find(from).memory || !target.memory != !find(to).memory)) {
                fail("this copy runs past the end of its buffer on the FPGA", file, line);
            }
            size = std::min({bytes - done, source.size, target.size});
            std::vector<char> between(source.memory && target.memory ? size : 0);
            char* const fetched = target.memory ? between.data() : to + done;
            const char* const sent = source.memory ? fetched : from + done;
            if (source.memory) check(clEnqueueReadBuffer(transfers, source.memory, CL_TRUE, source.offset, size, fetched, 0, nullptr, nullptr), "read a buffer", file, line);
            if (target.memory) check(clEnqueueWriteBuffer(transfers, target.memory, CL_TRUE, target.offset, size, sent, 0, nullptr, nullptr), "write a buffer", file, line);
            if (!source.memory && !target.memory) std::memmove(to + done, from + done, size);
        }
    }
};

// An array in global memory, divided evenly among its banks. It starts as zeros.
template <class T>
class Buffer {
public:
    Buffer(std::initializer_list<Bank> banks) : banks(banks) {}
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer() { release(); }

    // In one bank it only grows, and keeps what it holds.
    T* reserve(Device& owner, int64_t count, SDFG_FROM_CALLER) {
        const size_t each = size_t(std::max<int64_t>(count / int64_t(banks.size()), 1));
        if (start && (banks.size() == 1 ? each <= length : each == length)) return start;
        // The element past the end keeps two buffers apart.
        T* const fresh = static_cast<T*>(std::calloc(each * banks.size() + 1, sizeof(T)));
        if (!fresh) fail("out of memory for a buffer", file, line);
        if (start && banks.size() == 1) owner.copy(start, fresh, {{int64_t(length), 1, 1}}, file, line);
        release();
        device = &owner, start = fresh, length = each;
        for (size_t at = 0; at < banks.size(); ++at) {
            owner.add_range(bank(at), length * sizeof(T), banks[at], file, line);
            const cl_mem memory = owner.find(bank(at)).memory;
            check(clEnqueueWriteBuffer(owner.transfers, memory, CL_TRUE, 0, length * sizeof(T), bank(at), 0, nullptr, nullptr), "clear a buffer", file, line);
        }
        return start;
    }

private:
    std::vector<Bank> banks;
    Device* device = nullptr;
    T* start = nullptr;
    size_t length = 0;

    const char* bank(size_t at) const { return reinterpret_cast<const char*>(start + at * length); }

    void release() {
        for (size_t at = 0; start && at < banks.size(); ++at) {
            clReleaseMemObject(device->ranges.at(bank(at)).memory);
            device->ranges.erase(bank(at));
        }
        std::free(start);
    }
};

}  // namespace sdfg::fpga
