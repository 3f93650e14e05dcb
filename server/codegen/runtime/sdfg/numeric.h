// Arithmetic that C++ has no operator for.
#pragma once

#include <cstdint>
#include <type_traits>

namespace sdfg {

// With a NaN these give their second operand, as the processor's own instructions do.
template <class T>
constexpr T min(T a, T b) { return a < b ? a : b; }

template <class T>
constexpr T max(T a, T b) { return a > b ? a : b; }

template <class T>
constexpr T sign(T x) { return T(int(x > T(0)) - int(x < T(0))); }

template <class T>
constexpr bool is_negative(T x) {
    return x != T(0) && !(x > T(0));
}

template <class T>
constexpr T magnitude(T x) { return is_negative(x) ? T(T(0) - x) : x; }

// For integers: the quotient rounded down, and the remainder that goes with it.
template <class T>
constexpr T floor_div(T a, T b) { return a / b - T(a % b != 0 && is_negative(a) != is_negative(b)); }

template <class T>
constexpr T floor_mod(T a, T b) { return a - floor_div(a, b) * b; }

template <class T>
constexpr T int_ceil(T a, T b) { return T((a + b - 1) / b); }

template <class T>
constexpr T gcd(T a, T b) { return b == 0 ? magnitude(a) : gcd<T>(b, T(a % b)); }

template <class T>
constexpr T lcm(T a, T b) { return a == 0 || b == 0 ? T(0) : magnitude(T(a / gcd(a, b) * b)); }

// By repeated squaring. A negative power of an integer truncates.
template <class T, class Exponent>
constexpr T power(T base, Exponent exponent) {
    if (exponent == 0) return T(1);
    Exponent rest = exponent;
    for (; rest % 2 == 0; rest /= 2) base *= base;
    T result = base;
    while ((rest /= 2) != 0) {
        base *= base;
        if (rest % 2 != 0) result *= base;
    }
    if constexpr (std::is_integral<T>::value) {
        if (is_negative(exponent) && result == 0) return 0;
    }
    return is_negative(exponent) ? T(1) / result : result;
}

}  // namespace sdfg
