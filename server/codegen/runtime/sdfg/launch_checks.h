// Holds the arguments of a launch against a kernel's table.
#pragma once

#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "launch.h"
#include "launch_size.h"

namespace sdfg::launch {

class Message {
public:
    explicit Message(sdfg_error* error) : error(error) {
        if (error) error->message[0] = '\0';
    }

    __attribute__((cold, noinline, format(printf, 2, 3))) Message& operator()(const char* format, ...) {
        if (!error) return *this;
        const size_t used = std::strlen(error->message);
        va_list values;
        va_start(values, format);
        std::vsnprintf(error->message + used, sizeof error->message - used, format, values);
        va_end(values);
        return *this;
    }

    sdfg_status is(sdfg_status status) const { return status; }

private:
    sdfg_error* error;
};

// What is known about one argument while it is checked.
struct Slot {
    // A symbol's value, in the symbol's type.
    union {
        int8_t i8;
        int16_t i16;
        int32_t i32;
        int64_t i64;
    };
    // The bytes that an array spans.
    uintptr_t begin, end;
};

inline bool is_absent(const sdfg_argument& argument) { return argument.dtype == SDFG_NO_DTYPE && !argument.data; }

// A symbol takes any integer that fits.
inline bool has_type(const sdfg_parameter& parameter, const sdfg_argument& argument) {
    return is_absent(argument) || argument.dtype == parameter.dtype ||
           (parameter.kind == SDFG_SYMBOL && sdfg_is_integer(parameter.dtype) && sdfg_is_integer(argument.dtype));
}

template <class T>
T value_at(const void* data) {
    T value;
    std::memcpy(&value, data, sizeof value);
    return value;
}

inline Size integer(const sdfg_argument& argument) {
    switch (argument.dtype) {
        case SDFG_INT8: return value_at<int8_t>(argument.data);
        case SDFG_INT16: return value_at<int16_t>(argument.data);
        case SDFG_INT32: return value_at<int32_t>(argument.data);
        case SDFG_INT64: return value_at<int64_t>(argument.data);
        case SDFG_UINT8: return value_at<uint8_t>(argument.data);
        case SDFG_UINT16: return value_at<uint16_t>(argument.data);
        case SDFG_UINT32: return value_at<uint32_t>(argument.data);
        case SDFG_UINT64: return value_at<int64_t>(argument.data) >= 0 ? value_at<int64_t>(argument.data) : Size(0, Size::invalid);
    }
    return {0, Size::undefined};
}

struct Checks {
    const sdfg_kernel& kernel;
    Evaluate evaluate;
    const sdfg_argument* arguments;
    // These three have room for each parameter.
    Size* values;
    Slot* slots;
    void** addresses;
    Message& say;

    // With `is_whole`, every argument that the kernel takes must be there.
    sdfg_status all(bool is_whole) {
        sdfg_status status = SDFG_OK;
        for (int32_t at = 0; at < kernel.parameter_count && !status; ++at) status = read(at, is_whole);
        if (status) return status;
        while (solve_from(extents) || solve_from(used_strides) || solve_from(unused_strides)) {
        }
        for (int32_t at = 0; at < kernel.parameter_count && !status; ++at) status = check_layout(at);
        for (int32_t at = 0; at < kernel.parameter_count && !status && is_whole; ++at) status = pass_symbol(at);
        return status ? status : check_overlap();
    }

private:
    enum Source { extents, used_strides, unused_strides };

    bool has_shape(int32_t at) const {
        return kernel.parameters[at].rank > 0 && !is_absent(arguments[at]) && !(arguments[at].flags & SDFG_UNCHECKED);
    }

    sdfg_status read(int32_t at, bool is_whole) {
        const sdfg_parameter& parameter = kernel.parameters[at];
        const sdfg_argument& argument = arguments[at];
        const char* const name = parameter.name;
        addresses[at] = argument.data;
        slots[at].begin = slots[at].end = 0;
        values[at] = Size(0, parameter.kind == SDFG_SYMBOL ? at : Size::undefined);
        if (is_absent(argument)) {
            const bool is_size = parameter.kind == SDFG_SYMBOL && sdfg_is_integer(parameter.dtype);
            return is_size || !is_whole || parameter.flags & SDFG_OPTIONAL ? SDFG_OK : say("`%s` is missing", name).is(SDFG_WRONG_VALUE);
        }
        bool is_empty = false;
        if (!(argument.flags & SDFG_UNCHECKED)) {
            const int32_t rank = argument.flags & SDFG_FLAT && parameter.rank > 0 ? 1 : parameter.rank;
            if (argument.rank != rank) {
                return say("`%s` is %s, but the argument has the rank %d", name, parameter.type, argument.rank).is(SDFG_WRONG_SHAPE);
            }
            if (rank > 0 && !argument.shape) return say("`%s` comes without its shape", name).is(SDFG_WRONG_SHAPE);
            for (int32_t axis = 0; axis < rank; ++axis) {
                if (argument.shape[axis] < 0) return say("`%s` has a negative size", name).is(SDFG_WRONG_SHAPE);
                is_empty |= argument.shape[axis] == 0;
            }
        }
        if (!argument.data && !is_empty) return say("the address of `%s` is null", name).is(SDFG_WRONG_VALUE);
        if (!is_empty && reinterpret_cast<uintptr_t>(argument.data) % sdfg_alignment(argument.dtype) != 0) {
            return say("`%s` is not aligned for %s", name, sdfg_dtype_name(argument.dtype)).is(SDFG_WRONG_VALUE);
        }
        if (argument.flags & SDFG_CONSTANT && parameter.flags & SDFG_WRITTEN) {
            return say("the kernel writes `%s`, which is read-only", name).is(SDFG_WRONG_VALUE);
        }
        if (parameter.kind != SDFG_ARRAY) values[at] = integer(argument);
        return SDFG_OK;
    }

    // In bytes.
    Size stride(int32_t at, int32_t axis) const {
        const sdfg_argument& argument = arguments[at];
        if (argument.strides) return argument.strides[axis];
        Size bytes = kernel.parameters[at].bytes;
        for (int32_t inner = axis + 1; inner < argument.rank; ++inner) bytes = bytes * argument.shape[inner];
        return bytes;
    }

    // No index multiplies the stride of a single row, or any of an empty array.
    bool uses_stride(int32_t at, int32_t axis) const {
        for (int32_t other = 0; other < arguments[at].rank; ++other) {
            if (arguments[at].shape[other] == 0) return false;
        }
        return arguments[at].shape[axis] > 1 && kernel.parameters[at].bytes > 0;
    }

    bool solve_from(Source source) {
        bool has_solved = false;
        const auto equate = [&](int32_t size, Size found) {
            const int32_t symbol = evaluate(size, values).lacks;
            has_solved |= symbol >= 0 && found.is_known() && solve(evaluate, size, symbol, found.value, values);
        };
        for (int32_t at = 0; at < kernel.parameter_count; ++at) {
            const sdfg_parameter& parameter = kernel.parameters[at];
            if (!has_shape(at)) continue;
            if (arguments[at].flags & SDFG_FLAT) {
                equate(parameter.layout[2 * parameter.rank], arguments[at].shape[0]);
                continue;
            }
            for (int32_t axis = 0; axis < parameter.rank; ++axis) {
                if (source == extents) {
                    equate(parameter.layout[axis], arguments[at].shape[axis]);
                } else if (uses_stride(at, axis) == (source == used_strides)) {
                    equate(parameter.layout[parameter.rank + axis], trunc_div(stride(at, axis), parameter.bytes));
                }
            }
        }
        return has_solved;
    }

    // A size that cannot be told is an error only if the kernel needs its symbol, which `pass_symbol` then says.
    static bool differs(Size expected, Size found) {
        return expected.lacks == Size::invalid || (expected.is_known() && (!found.is_known() || expected.value != found.value));
    }

    // Whether each stride steps over all that the smaller ones reach.
    bool has_distinct_elements(int32_t at) const {
        const sdfg_argument& argument = arguments[at];
        for (int32_t axis = 0; axis < argument.rank; ++axis) {
            if (!uses_stride(at, axis)) continue;
            int64_t reach = 0;
            for (int32_t other = 0; other < argument.rank; ++other) {
                const bool is_within = other != axis && uses_stride(at, other) && argument.strides[other] <= argument.strides[axis];
                reach += is_within ? (argument.shape[other] - 1) * argument.strides[other] : 0;
            }
            if (argument.strides[axis] <= reach) return false;
        }
        return true;
    }

    void say_size(int32_t size) {
        const Size value = evaluate(size, values);
        const char* const text = kernel.sizes[size];
        say("%s", text);
        if (value.is_known() && std::strspn(text, "-0123456789") < std::strlen(text)) say(" = %lld", (long long)value.value);
    }

    sdfg_status wrong_layout(int32_t at, const char* what, int32_t first, int32_t count, bool are_strides) {
        const sdfg_parameter& parameter = kernel.parameters[at];
        say("`%s` must have the %s [", parameter.name, what);
        for (int32_t axis = 0; axis < count; ++axis) say("%s", axis ? ", " : ""), say_size(parameter.layout[first + axis]);
        say("], but has [");
        for (int32_t axis = 0; axis < count; ++axis) {
            const double found = are_strides ? double(stride(at, axis).value) / parameter.bytes : double(arguments[at].shape[axis]);
            say("%s%.16g", axis ? ", " : "", found);
        }
        return say("]").is(SDFG_WRONG_SHAPE);
    }

    sdfg_status check_layout(int32_t at) {
        if (!has_shape(at)) return SDFG_OK;
        const sdfg_parameter& parameter = kernel.parameters[at];
        const sdfg_argument& argument = arguments[at];
        const int32_t rank = parameter.rank;
        const bool is_flat = argument.flags & SDFG_FLAT;
        Size last = 0;
        bool is_empty = false, is_negative = false;
        for (int32_t axis = 0; axis < rank; ++axis) {
            const Size extent = evaluate(parameter.layout[axis], values);
            if (!is_flat && differs(extent, argument.shape[axis])) return wrong_layout(at, "shape", 0, rank, false);
            is_negative |= extent.is_known() && extent.value < 0;
        }
        for (int32_t axis = 0; axis < rank; ++axis) {
            const Size extent = is_flat ? evaluate(parameter.layout[axis], values) : argument.shape[axis];
            const Size expected = evaluate(parameter.layout[rank + axis], values) * parameter.bytes;
            const Size step = is_flat ? expected : stride(at, axis);
            if (!is_flat && uses_stride(at, axis) && (differs(expected, step) || step.value < 0 || step.value % parameter.bytes)) {
                return wrong_layout(at, "strides", rank, rank, true);
            }
            is_empty |= extent.is_known() && extent.value == 0;
            is_negative |= is_flat && step.value < 0;
            last = last + (extent - 1) * step;
        }
        if (is_negative) return say("`%s` is %s, where a size is negative", parameter.name, parameter.type).is(SDFG_WRONG_SHAPE);
        const Size reach = is_empty ? Size(0) : last + parameter.bytes;
        const Size bytes = is_flat ? Size(argument.shape[0]) * parameter.bytes : reach;
        if (is_flat) {
            const Size total = evaluate(parameter.layout[2 * rank], values);
            if (differs(total, argument.shape[0]) || (reach.is_known() && reach.value > bytes.value)) {
                return wrong_layout(at, "length", 2 * rank, 1, false);
            }
        }
        if (!bytes.is_known()) return say("`%s` is larger than any memory", parameter.name).is(SDFG_WRONG_SHAPE);
        const bool must_be_distinct = (parameter.flags & (SDFG_WRITTEN | SDFG_MAY_ALIAS)) == SDFG_WRITTEN;
        if (must_be_distinct && !is_flat && argument.strides && !has_distinct_elements(at)) {
            return say("`%s`, which the kernel writes, has strides with which it overlaps itself", parameter.name).is(SDFG_OVERLAP);
        }
        slots[at].begin = reinterpret_cast<uintptr_t>(argument.data);
        slots[at].end = slots[at].begin + uintptr_t(bytes.value);
        return SDFG_OK;
    }

    sdfg_status pass_symbol(int32_t at) {
        const sdfg_parameter& parameter = kernel.parameters[at];
        if (parameter.kind != SDFG_SYMBOL || !sdfg_is_integer(parameter.dtype) || parameter.flags & SDFG_OPTIONAL) return SDFG_OK;
        if (arguments[at].dtype == parameter.dtype) return SDFG_OK;
        if (values[at].lacks == at) {
            return say("`%s` is not given, and no value of it, or more than one, fits the shapes", parameter.name).is(SDFG_WRONG_VALUE);
        }
        Slot& slot = slots[at];
        const int64_t value = values[at].value;
        switch (parameter.bytes) {
            case 1: slot.i8 = int8_t(value); break;
            case 2: slot.i16 = int16_t(value); break;
            case 4: slot.i32 = int32_t(value); break;
            default: slot.i64 = value;
        }
        addresses[at] = &slot.i64;
        if (values[at].is_known() && !differs(value, integer({addresses[at], nullptr, nullptr, parameter.dtype, 0, 0}))) return SDFG_OK;
        return say("the value of `%s` does not fit its type, %s", parameter.name, parameter.type).is(SDFG_WRONG_VALUE);
    }

    sdfg_status check_overlap() {
        for (int32_t at = 0; at < kernel.parameter_count; ++at) {
            const sdfg_parameter& written = kernel.parameters[at];
            if (!(written.flags & SDFG_WRITTEN) || slots[at].begin == slots[at].end) continue;
            for (int32_t other = 0; other < kernel.parameter_count; ++other) {
                const bool meet = slots[other].begin < slots[at].end && slots[at].begin < slots[other].end;
                if (!meet || other == at || slots[other].begin == slots[other].end) continue;
                const sdfg_parameter& second = kernel.parameters[other];
                if (second.flags & (SDFG_READ | SDFG_WRITTEN) && !(written.flags & second.flags & SDFG_MAY_ALIAS)) {
                    return say("`%s`, which the kernel writes, overlaps `%s`", written.name, second.name).is(SDFG_OVERLAP);
                }
            }
        }
        return SDFG_OK;
    }
};

}  // namespace sdfg::launch
