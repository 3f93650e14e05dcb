// The part of OpenCL's API that the host's code calls, on an emulated board.
#pragma once

#include <chrono>

#include "host_board.h"

namespace sdfg::fpga {

using cl_int = int32_t;
using cl_uint = uint32_t;
using cl_ulong = uint64_t;
using cl_mem_flags = uint64_t;
using cl_platform_id = void*;
using cl_device_id = void*;

struct Context {
    emulation::Board board;
};

struct Memory {
    std::shared_ptr<char> bytes;
    size_t size;
};

struct KernelObject {
    std::string name;
    const emulation::Board::Kernel* code;
    emulation::Board::Arguments arguments;
};

struct Event {
    Tasks* tasks;
    Tasks::Handle task;
    cl_ulong start, end;
    bool has_ended;
};

using cl_context = Context*;
using cl_program = Context*;
using cl_command_queue = Context*;
using cl_mem = Memory*;
using cl_kernel = KernelObject*;
using cl_event = Event*;

struct cl_buffer_region {
    size_t origin, size;
};

enum : cl_int { CL_SUCCESS = 0, CL_MEM_OBJECT_ALLOCATION_FAILURE = -4, CL_INVALID_VALUE = -30, CL_INVALID_KERNEL_NAME = -46 };
enum : cl_uint { CL_TRUE = 1, CL_MEM_READ_WRITE = 1, CL_QUEUE_PROFILING_ENABLE = 2, CL_BUFFER_CREATE_TYPE_REGION = 0x1220 };
enum : cl_uint { CL_PROFILING_COMMAND_START = 0x1282, CL_PROFILING_COMMAND_END };

inline cl_context clCreateContext(const void*, cl_uint, const cl_device_id*, const void*, void*, cl_int* status) {
    return *status = CL_SUCCESS, new Context;
}

// The binary is a function that puts the kernels on the board.
inline cl_program clCreateProgramWithBinary(cl_context context, cl_uint, const cl_device_id*, const size_t*,
                                            const unsigned char** binaries, cl_int*, cl_int* status) {
    void (*load)(emulation::Board&);
    std::memcpy(&load, binaries[0], sizeof load);
    load(context->board);
    return *status = CL_SUCCESS, context;
}

inline cl_int clBuildProgram(cl_program, cl_uint, const cl_device_id*, const char*, const void*, void*) { return CL_SUCCESS; }

inline cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id, cl_ulong, cl_int* status) {
    return *status = CL_SUCCESS, context;
}

inline cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
    const auto found = program->board.kernels.find(name);
    *status = found == program->board.kernels.end() ? CL_INVALID_KERNEL_NAME : CL_SUCCESS;
    return *status == CL_SUCCESS ? new KernelObject{name, &found->second, {}} : nullptr;
}

inline cl_mem clCreateBuffer(cl_context, cl_mem_flags, size_t size, void*, cl_int* status) {
    char* const bytes = static_cast<char*>(std::malloc(size));
    *status = bytes ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return bytes ? new Memory{{bytes, std::free}, size} : nullptr;
}

inline cl_mem clCreateSubBuffer(cl_mem whole, cl_mem_flags, cl_uint, const cl_buffer_region* region, cl_int* status) {
    return *status = CL_SUCCESS, new Memory{{whole->bytes, whole->bytes.get() + region->origin}, region->size};
}

inline cl_int clEnqueueWriteBuffer(cl_command_queue, cl_mem to, cl_uint, size_t at, size_t size, const void* from, cl_uint,
                                   const cl_event*, cl_event*) {
    return at + size > to->size ? CL_INVALID_VALUE : (std::memcpy(to->bytes.get() + at, from, size), CL_SUCCESS);
}

inline cl_int clEnqueueReadBuffer(cl_command_queue, cl_mem from, cl_uint, size_t at, size_t size, void* to, cl_uint,
                                  const cl_event*, cl_event*) {
    return at + size > from->size ? CL_INVALID_VALUE : (std::memcpy(to, from->bytes.get() + at, size), CL_SUCCESS);
}

inline cl_int clSetKernelArg(cl_kernel kernel, cl_uint at, size_t size, const void* value) {
    kernel->arguments.resize(std::max<size_t>(kernel->arguments.size(), at + 1));
    kernel->arguments[at].assign(static_cast<const char*>(value), static_cast<const char*>(value) + size);
    return CL_SUCCESS;
}

inline cl_int clSetKernelArg(cl_kernel kernel, cl_uint at, size_t, const cl_mem* buffer) {
    const char* const address = (*buffer)->bytes.get();
    return clSetKernelArg(kernel, at, sizeof address, &address);
}

inline cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* after, cl_event* event) {
    const auto now = [] { return cl_ulong(std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count()); };
    Event* const own = *event = new Event{&queue->board.tasks, {}, 0, 0, false};
    own->task = own->tasks->start(kernel->name, [=, launched = *kernel, after = std::vector<cl_event>(after, after + count)] {
        for (const cl_event earlier : after) own->tasks->wait({[earlier] { return earlier->has_ended; }});
        own->start = now();
        (*launched.code)(launched.arguments);
        own->end = now(), own->has_ended = true;
    });
    return CL_SUCCESS;
}

inline cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
    for (cl_uint at = 0; at < count; ++at) events[at]->tasks->join(events[at]->task);
    return CL_SUCCESS;
}

inline cl_int clGetEventProfilingInfo(cl_event event, cl_uint which, size_t, cl_ulong* time, size_t*) {
    return *time = which == CL_PROFILING_COMMAND_START ? event->start : event->end, CL_SUCCESS;
}

inline cl_int clFlush(cl_command_queue) { return CL_SUCCESS; }
inline cl_int clReleaseCommandQueue(cl_command_queue) { return CL_SUCCESS; }
inline cl_int clReleaseProgram(cl_program) { return CL_SUCCESS; }
inline cl_int clReleaseEvent(cl_event event) { return delete event, CL_SUCCESS; }
inline cl_int clReleaseKernel(cl_kernel kernel) { return delete kernel, CL_SUCCESS; }
inline cl_int clReleaseMemObject(cl_mem memory) { return delete memory, CL_SUCCESS; }
inline cl_int clReleaseContext(cl_context context) { return delete context, CL_SUCCESS; }

}  // namespace sdfg::fpga
