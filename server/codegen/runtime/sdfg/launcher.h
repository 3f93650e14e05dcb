// The functions behind a library's launch interface.
#pragma once

#include <new>

#include "launch_checks.h"

namespace sdfg::launch {

// A kernel's `internal`.
struct Code {
    Evaluate evaluate;
    // Makes the state if there is none. Returns why it cannot, or null.
    const char* (*call)(void** state, void* const* addresses, void* stream);
    int (*exit)(void* state);
};

// A handle's `internal`.
struct Memory {
    void** states;
    Size* values;
    Slot* slots;
    void** addresses;

    ~Memory() { delete[] states, delete[] values, delete[] slots, delete[] addresses; }
};

inline const Code& code_of(const sdfg_kernel& kernel) { return *static_cast<const Code*>(kernel.internal); }

inline sdfg_status open(const sdfg_library& library, sdfg_handle* handle) {
    if (!handle) return SDFG_NOT_INITIALISED;
    *handle = sdfg_handle{};
    int32_t room = 1;
    for (int32_t at = 0; at < library.kernel_count; ++at) {
        if (library.kernels[at].parameter_count > room) room = library.kernels[at].parameter_count;
    }
    auto* const memory = new (std::nothrow) Memory{new (std::nothrow) void*[library.kernel_count](), new (std::nothrow) Size[room],
                                                   new (std::nothrow) Slot[room], new (std::nothrow) void*[room]};
    if (!memory || !memory->states || !memory->values || !memory->slots || !memory->addresses) return delete memory, SDFG_UNAVAILABLE;
    *handle = sdfg_handle{&library, memory, nullptr, nullptr};
    return SDFG_OK;
}

inline sdfg_status close(const sdfg_library& library, sdfg_handle* handle) {
    if (!handle || handle->library != &library) return SDFG_NOT_INITIALISED;
    auto* const memory = static_cast<Memory*>(handle->internal);
    bool has_failed = false;
    for (int32_t at = 0; at < library.kernel_count; ++at) {
        if (memory->states[at]) has_failed |= code_of(library.kernels[at]).exit(memory->states[at]) != 0;
    }
    delete memory;
    *handle = sdfg_handle{};
    return has_failed ? SDFG_UNAVAILABLE : SDFG_OK;
}

// How many arguments, from the first, have their parameters' types.
inline int32_t matching(const sdfg_kernel& kernel, const sdfg_argument* arguments) {
    int32_t at = 0;
    while (at < kernel.parameter_count && has_type(kernel.parameters[at], arguments[at])) ++at;
    return at;
}

inline sdfg_status choose(const sdfg_library& library, const sdfg_handle& handle, const sdfg_argument* arguments, size_t count,
                          const sdfg_kernel*& best, Message& say) {
    if (count > size_t(library.most_arguments)) {
        return say("a launch of `%s` takes at most %d arguments, but got %zu", library.name, library.most_arguments, count).is(SDFG_WRONG_COUNT);
    }
    int32_t most = -1, ties = 0, expected = -1;
    for (const sdfg_kernel* kernel = library.kernels; kernel < library.kernels + library.kernel_count; ++kernel) {
        if (handle.kernel && handle.kernel != kernel) continue;
        expected = kernel->parameter_count;
        if (size_t(expected) != count || (count > 0 && !arguments)) continue;
        const int32_t matched = matching(*kernel, arguments);
        if (matched > most) best = kernel, most = matched, ties = 0;
        ties += matched == most;
    }
    if (expected < 0) return say("the handle's kernel is none of `%s`", library.name).is(SDFG_NOT_INITIALISED);
    if (most < 0) {
        return say("`%s` takes %d argument%s, but got %zu", library.name, expected, expected == 1 ? "" : "s", arguments ? count : 0).is(SDFG_WRONG_COUNT);
    }
    if (size_t(most) == count) {
        if (ties == 1) return SDFG_OK;
        return say("the arguments fit %d instances of `%s`; set the handle's kernel", ties, library.name).is(SDFG_WRONG_TYPE);
    }
    const sdfg_parameter& parameter = best->parameters[most];
    const char* const found = sdfg_dtype_name(arguments[most].dtype);
    if (ties > 1) return say("no instance of `%s` takes %s for `%s`", library.name, found, parameter.name).is(SDFG_WRONG_TYPE);
    say("`%s` is %s%s%s", parameter.name, parameter.type, *best->instance ? " for " : "", best->instance);
    return say(", but the argument is %s", found).is(SDFG_WRONG_TYPE);
}

// Calls the kernel, or with `sizes` only fills those in.
inline sdfg_status launch(const sdfg_library& library, sdfg_handle* handle, const sdfg_argument* arguments, size_t count,
                          int64_t* sizes, sdfg_error* error) {
    Message say(error);
    if (!handle || handle->library != &library) {
        return say("the kernel `%s` is not initialised: its handle is not open", library.name).is(SDFG_NOT_INITIALISED);
    }
    const sdfg_kernel* kernel = nullptr;
    if (const sdfg_status status = choose(library, *handle, arguments, count, kernel, say)) return status;
    const Memory& memory = *static_cast<Memory*>(handle->internal);
    const Code& code = code_of(*kernel);
    Checks checks{*kernel, code.evaluate, arguments, memory.values, memory.slots, memory.addresses, say};
    if (const sdfg_status status = checks.all(!sizes)) return status;
    for (int32_t at = 0; sizes && at < kernel->size_count; ++at) {
        const Size size = code.evaluate(at, memory.values);
        sizes[at] = size.is_known() ? size.value : -1;
    }
    const char* const failure = sizes ? nullptr : code.call(&memory.states[kernel - library.kernels], memory.addresses, handle->stream);
    return failure ? say("%s", failure).is(SDFG_UNAVAILABLE) : SDFG_OK;
}

}  // namespace sdfg::launch
