// Floats of 16 and 8 bits. They are only stored: arithmetic converts them to `float`.
#ifndef SDFG_NARROW_H  // a program may see the copies of several folders
#define SDFG_NARROW_H

#include <cstdint>
#include <limits>
#include <type_traits>

#include "anywhere.h"

namespace sdfg {

// Without infinities, the greatest exponent holds numbers too, and only its last pattern is NaN.
template <class Bits, int mantissa_bits, bool has_infinities>
struct NarrowFloat {
    static constexpr int sign_shift = 8 * sizeof(Bits) - 1;
    static constexpr int bias = (1 << (sign_shift - mantissa_bits - 1)) - 1;
    static constexpr uint32_t nan_bits = (1u << sign_shift) - 1;
    static constexpr uint32_t past_finite = has_infinities ? nan_bits >> mantissa_bits << mantissa_bits : nan_bits;

    Bits bits;

    NarrowFloat() = default;

    template <class Number, class = std::enable_if_t<std::is_arithmetic<Number>::value>>
    SDFG_ANYWHERE NarrowFloat(Number number) : bits(rounded(double(number))) {}

    SDFG_ANYWHERE static NarrowFloat from_bits(uint32_t bits) {
        NarrowFloat number;
        number.bits = Bits(bits);
        return number;
    }

    SDFG_ANYWHERE operator float() const {
        const uint32_t magnitude = bits & nan_bits;
        float value;
        if (magnitude >= past_finite) {
            value = has_infinities && magnitude == past_finite ? __builtin_inff() : __builtin_nanf("");
        } else {
            // As a float with the same exponent field, it is too small by the difference of the biases.
            value = as<float>(magnitude << (23 - mantissa_bits)) * as<float>(uint32_t(254 - bias) << 23);
        }
        return bits >> sign_shift ? -value : value;
    }

    SDFG_ANYWHERE NarrowFloat& operator+=(float other) { return *this = float(*this) + other; }
    SDFG_ANYWHERE NarrowFloat& operator-=(float other) { return *this = float(*this) - other; }
    SDFG_ANYWHERE NarrowFloat& operator*=(float other) { return *this = float(*this) * other; }
    SDFG_ANYWHERE NarrowFloat& operator/=(float other) { return *this = float(*this) / other; }

private:
    template <class To, class From>
    SDFG_ANYWHERE static To as(From from) {
        To to;
        __builtin_memcpy(&to, &from, sizeof to);
        return to;
    }

    // To the nearest, and to the even one of two.
    SDFG_ANYWHERE static Bits rounded(double number) {
        const uint64_t wide = as<uint64_t>(number), sign = wide >> 63 << sign_shift, one = 1;
        if (number != number) return Bits(sign | nan_bits);
        const int exponent = int(wide >> 52 & 0x7ff) - 1023 + bias;
        const int dropped = 52 - mantissa_bits + (exponent < 1 ? 1 - exponent : 0);
        if (dropped > 53) return Bits(sign);
        const uint64_t significand = (wide & ((one << 52) - 1)) | one << 52;
        const uint64_t kept = (significand + (one << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
        const uint64_t magnitude = (uint64_t(exponent < 1 ? 0 : exponent - 1) << mantissa_bits) + kept;
        return Bits(sign | (magnitude < past_finite ? magnitude : past_finite));
    }
};

using float16 = NarrowFloat<uint16_t, 10, true>;
using bfloat16 = NarrowFloat<uint16_t, 7, true>;
using float8_e4m3fn = NarrowFloat<uint8_t, 3, false>;
using float8_e5m2 = NarrowFloat<uint8_t, 2, true>;

}  // namespace sdfg

template <class Bits, int mantissa_bits, bool has_infinities>
struct std::numeric_limits<sdfg::NarrowFloat<Bits, mantissa_bits, has_infinities>> {
    using Number = sdfg::NarrowFloat<Bits, mantissa_bits, has_infinities>;

    static constexpr bool is_specialized = true, is_signed = true, is_integer = false, is_exact = false;
    static constexpr bool has_infinity = has_infinities, has_quiet_NaN = true;
    static constexpr int radix = 2, digits = mantissa_bits + 1;

    static Number max() { return Number::from_bits(Number::past_finite - 1); }
    static Number lowest() { return -max(); }
    static Number min() { return Number::from_bits(1 << mantissa_bits); }
    static Number denorm_min() { return Number::from_bits(1); }
    static Number epsilon() { return 1.0 / (1 << mantissa_bits); }
    static Number infinity() { return has_infinities ? Number::from_bits(Number::past_finite) : max(); }
    static Number quiet_NaN() { return Number::from_bits(Number::nan_bits); }
};

#endif
