// Arithmetic on sizes whose symbols may not be known yet. It neither overflows nor divides by zero.
#pragma once

#include <cstdint>

namespace sdfg::launch {

struct Size {
    // An `undefined` one depends on more than the integer arguments. An `invalid` one overflows or divides by zero.
    enum : int32_t { nothing = -1, several = -2, undefined = -3, invalid = -4 };

    int64_t value = 0;
    // The position of the one symbol without which it cannot be told, or one of the four above.
    int32_t lacks = nothing;

    Size(int64_t value = 0, int32_t lacks = nothing) : value(value), lacks(lacks) {}
    bool is_known() const { return lacks == nothing; }
};

// `compute` stores the result, and returns whether there is one.
inline Size combine(Size a, Size b, bool (*compute)(int64_t, int64_t, int64_t&)) {
    if (a.lacks == Size::invalid || b.lacks == Size::invalid) return {0, Size::invalid};
    if (a.lacks == Size::undefined || b.lacks == Size::undefined) return {0, Size::undefined};
    if (!a.is_known() && !b.is_known()) return {0, a.lacks == b.lacks ? a.lacks : Size::several};
    if (!a.is_known() || !b.is_known()) return a.is_known() ? b : a;
    int64_t result = 0;
    return compute(a.value, b.value, result) ? Size(result) : Size(0, Size::invalid);
}

#define SDFG_SIZE_FUNCTION(name, body) \
    inline Size name(Size x, Size y) { return combine(x, y, [](int64_t a, int64_t b, int64_t& result) -> bool { return body; }); }

SDFG_SIZE_FUNCTION(operator+, !__builtin_add_overflow(a, b, &result))
SDFG_SIZE_FUNCTION(operator-, !__builtin_sub_overflow(a, b, &result))
SDFG_SIZE_FUNCTION(operator*, !__builtin_mul_overflow(a, b, &result))
SDFG_SIZE_FUNCTION(trunc_div, b != 0 && a != INT64_MIN && (result = a / b, true))
SDFG_SIZE_FUNCTION(floor_div, b != 0 && a != INT64_MIN && (result = a / b - (a % b != 0 && (a < 0) != (b < 0)), true))
SDFG_SIZE_FUNCTION(least, (result = a < b ? a : b, true))
SDFG_SIZE_FUNCTION(greatest, (result = a < b ? b : a, true))
SDFG_SIZE_FUNCTION(shift_left, b >= 0 && b < 63 && !__builtin_mul_overflow(a, int64_t(1) << b, &result))
SDFG_SIZE_FUNCTION(shift_right, b >= 0 && b < 64 && (result = a >> b, true))
SDFG_SIZE_FUNCTION(bit_and, (result = a & b, true))
SDFG_SIZE_FUNCTION(bit_or, (result = a | b, true))
SDFG_SIZE_FUNCTION(bit_xor, (result = a ^ b, true))
SDFG_SIZE_FUNCTION(less, (result = a < b, true))

#undef SDFG_SIZE_FUNCTION

inline Size operator-(Size a) { return Size(0) - a; }
inline Size times(Size a, Size b) { return a * b; }
inline Size trunc_rem(Size a, Size b) { return a - b * trunc_div(a, b); }
inline Size floor_rem(Size a, Size b) { return a - b * floor_div(a, b); }

inline Size power(Size base, Size exponent) {
    if (!base.is_known() || !exponent.is_known()) return base * exponent;
    if (exponent.value <= 0) return exponent.value == 0 ? Size(1) : Size(0, Size::invalid);
    const Size root = power(base, exponent.value / 2);
    return exponent.value % 2 ? root * root * base : root * root;
}

// The expression at a position of a kernel's `sizes`. The values are by the positions of its parameters.
using Evaluate = Size (*)(int32_t size, const Size* values);

// Sets the symbol to the one value with which the size is `found`, if there is just one.
inline bool solve(Evaluate evaluate, int32_t size, int32_t symbol, int64_t found, Size* values) {
    const auto at = [&](int64_t value) {
        values[symbol] = value;
        const Size result = evaluate(size, values);
        return result.is_known() ? result.value : INT64_MAX;
    };
    int64_t low = found < INT64_MAX ? found : 0;
    if (low < 0 || at(low) != found) {
        int64_t high = int64_t(1) << 48;
        const bool rises = at(1 << 16) >= at(1);
        for (low = 0; low < high;) {
            const int64_t middle = low + (high - low) / 2;
            if (rises ? at(middle) < found : at(middle) > found) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
    }
    const bool is_only = at(low + 1) != found && (low == 0 || at(low - 1) != found);
    if (is_only && at(low) == found) return true;
    values[symbol] = Size(0, symbol);
    return false;
}

}  // namespace sdfg::launch
